"""Lays a plan out for drawing: each relation a box, to the right of those that it refers to."""

from dataclasses import dataclass, field

from rich.cells import cell_len, set_cell_size

from tabletrail.schema.plan.model import Column, Plan, Relation

_MOST_BOXES, _MOST_LINES, _LONGEST_NAME = 30, 9, 24
_HEAD, _LINE, _FOOT, _CHARACTER = 38, 23, 8, 7.6
_GAP_X, _GAP_Y, _MARGIN, _STUB = 96, 22, 4, 14


@dataclass
class BoxLine:
    name: str
    type: str
    is_key: bool
    y: float = 0
    """Its middle, within the box."""


@dataclass
class Box:
    relation: Relation
    title: str
    lines: list[BoxLine]
    width: float
    height: float
    x: float = 0
    y: float = 0


@dataclass
class Edge:
    path: str
    many: bool
    title: str


@dataclass
class Diagram:
    boxes: list[Box]
    left_out: int
    width: float
    height: float
    edges: list[Edge] = field(default_factory=list)


def lay_out(plan: Plan, *, with_columns: bool = True) -> Diagram:
    """Of very many relations, the largest are drawn. Keys are drawn even without the other columns."""
    largest = {relation.name for relation in sorted(plan.relations, key=lambda each: -each.rows)[:_MOST_BOXES]}
    boxes = {relation.name: _box(relation, with_columns) for relation in plan.relations if relation.name in largest}
    x = float(_MARGIN)
    for column in _columns(boxes):
        width = max(box.width for box in column)
        _stack(column, boxes, x, width)
        x += width + _GAP_X
    edges = [
        _edge(box, key, boxes[key.references])
        for box in boxes.values()
        for key in box.relation.foreign_keys
        if key.references in boxes
    ]
    height = max((box.y + box.height for box in boxes.values()), default=0) + _MARGIN
    return Diagram(list(boxes.values()), len(plan.relations) - len(boxes), x - _GAP_X / 2, height, edges)


def _box(relation: Relation, with_columns: bool) -> Box:
    keys = relation.foreign_keys
    others = [column for column in relation.columns if not column.references and not column.vanished]
    room = max(_MOST_LINES - len(keys), 3)
    shown = others if len(others) <= room else others[: room - 1]
    if not with_columns:
        shown = []
    lines = [BoxLine("_id", "key", True), *(BoxLine(_cut(key.name), "ref", True) for key in keys)]
    lines += [BoxLine(_cut(column.name), column.sql, False) for column in shown]
    if len(shown) < len(others):
        lines.append(BoxLine("", f"{len(others) - len(shown)} more", False))
    for place, line in enumerate(lines):
        line.y = _HEAD + _FOOT / 2 + (place + 0.5) * _LINE
    title = _cut(relation.name)
    sizes = [cell_len(title) + len(f"{relation.rows:,}") + 6, *(cell_len(each.name + each.type) + 2 for each in lines)]
    return Box(relation, title, lines, round(max(sizes) * _CHARACTER) + 28, _HEAD + len(lines) * _LINE + _FOOT)


def _cut(name: str) -> str:
    return name if cell_len(name) <= _LONGEST_NAME else f"{set_cell_size(name, _LONGEST_NAME - 1)}…"


def _parents(box: Box, boxes: dict[str, Box]) -> list[Box]:
    return [boxes[key.references] for key in box.relation.foreign_keys if key.references in boxes]


def _columns(boxes: dict[str, Box]) -> list[list[Box]]:
    depths: dict[str, int] = {}

    def depth(box: Box) -> int:
        name = box.relation.name
        if name not in depths:
            depths[name] = -1  # A key that leads back to here counts for nothing.
            depths[name] = 1 + max(map(depth, _parents(box, boxes)), default=-1)
        return depths[name]

    joined = {each.relation.name for box in boxes.values() if (up := _parents(box, boxes)) for each in (box, *up)}
    deepest = max(map(depth, boxes.values()), default=0)
    columns = [
        [box for name, box in boxes.items() if name in joined and depths[name] == level]
        for level in range(max(deepest + 1, 3))
    ]
    for name in [name for name in boxes if name not in joined]:
        min(columns, key=lambda column: sum(box.height for box in column)).append(boxes[name])
    return [column for column in columns if column]


def _stack(column: list[Box], boxes: dict[str, Box], x: float, width: float) -> None:
    """In the order of their parents, so that few lines cross."""

    def wanted(box: Box) -> float:
        placed = [parent.y for parent in _parents(box, boxes) if parent.x]
        return sum(placed) / len(placed) if placed else float("inf")

    y = float(_MARGIN)
    for box in sorted(column, key=wanted):
        box.x, box.y, box.width = x, y, width
        y += box.height + _GAP_Y


def _edge(child: Box, key: Column, parent: Box) -> Edge:
    """From the key's line to the parent's `_id`. One that goes backwards loops round on the right."""
    y1, y2 = child.y + child.lines[1 + child.relation.foreign_keys.index(key)].y, parent.y + parent.lines[0].y
    is_forward = parent.x < child.x
    x1, x2 = child.x if is_forward else child.x + child.width, parent.x + parent.width
    way, bend = -1 if is_forward else 1, _GAP_X / 2 + _STUB / 2
    curve = f"C{x1 + way * bend:g} {y1:g} {x2 + bend:g} {y2:g} {x2 + _STUB:g} {y2:g}"
    path = f"M{x1:g} {y1:g}h{way * _STUB}{curve}h-{_STUB}"
    many, name = [key.source] not in child.relation.unique, child.relation.name
    title = f"{name}.{key.name} → {key.references}, {'many' if many else 'one'} to one"
    return Edge(path, many, title)
