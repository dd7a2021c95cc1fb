"""Finds the elements that make up a page's tables, in HTML or in ARIA roles, without reading their text."""

from collections.abc import Iterator

from msgspec import Struct
from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document

TABLE_ROLES = ("table", "grid", "treegrid")
_CELL_ROLES = ("cell", "gridcell", "columnheader", "rowheader")
_MAX_NODES_BETWEEN = 60
_SPANS = frozenset(("aria-colspan", "aria-rowspan"))
_LANDMARKS = frozenset(("nav", "header", "footer", "aside", "form"))


class TableElement(Struct, eq=False):
    node: LexborNode
    index: int | None
    """Its place among the page's <table> elements; None for other markup."""
    attributes: dict[str, str | None]
    parent: "TableElement | None"
    """The table that it is in."""
    landmark: str
    """The nearest <nav>, <header>, <footer>, <aside> or <form> around it, if any."""
    depth: int = 0
    """How many tables it is in."""
    tables: int = 0
    """How many tables are directly in it."""
    levels: int = 0
    """How many levels of tables are in it."""
    embeds: bool = False
    """Whether it is a <pre> or an <iframe srcdoc>, whose text may hold any number of tables."""


class RowGroup(Struct):
    node: LexborNode | None
    """None in an ARIA table."""
    tag: str
    rows: list[LexborNode]
    cells: list[list[LexborNode | None]] = []
    """In an ARIA table, those of each row. None stands for a column that the row leaves out."""


def find_tables(document: Document) -> list[TableElement]:
    """In document order."""
    found: list[TableElement] = []
    # What surrounds the children of each node met so far, so that no ancestor is visited twice.
    surroundings: dict[int, tuple[TableElement | None, str]] = {}
    index = 0
    for node in document.notable.possible_tables:
        tag, attributes = node.tag, node.attributes
        is_html = tag == "table"
        if not is_html and attributes.get("role") not in TABLE_ROLES:
            if tag == "pre" or attributes.get("srcdoc"):
                found.append(TableElement(node, None, attributes, *_surroundings(node, surroundings), embeds=True))
            continue
        parent, landmark = _surroundings(node, surroundings)
        element = TableElement(node, index if is_html else None, attributes, parent, landmark)
        index += is_html
        if parent:
            element.depth = parent.depth + 1
            parent.tables += 1
        surroundings[node.mem_id] = element, landmark
        found.append(element)
    for element in reversed(found):
        if element.parent and not element.embeds:
            element.parent.levels = max(element.parent.levels, element.levels + 1)
    return found


def _surroundings(
    node: LexborNode, known: dict[int, tuple[TableElement | None, str]]
) -> tuple[TableElement | None, str]:
    path = []
    ancestor = node.parent
    while ancestor is not None and ancestor.mem_id not in known:
        path.append(ancestor)
        ancestor = ancestor.parent
    table, landmark = known[ancestor.mem_id] if ancestor is not None else (None, "")
    for ancestor in reversed(path):
        if (tag := ancestor.tag) in _LANDMARKS:
            landmark = tag or ""
        known[ancestor.mem_id] = table, landmark
    return table, landmark


def row_groups(table: TableElement) -> tuple[LexborNode | None, list[RowGroup]]:
    """The caption, and the table's own rows in source order."""
    if table.index is None:
        return None, [_aria_rows(table.node)]
    caption, groups = None, []
    for child in table.node.iter():
        tag = child.tag
        if tag == "tbody" or tag == "thead" or tag == "tfoot":
            groups.append(RowGroup(child, tag, [row for row in child.iter() if row.tag == "tr"]))
        elif tag == "caption" and caption is None:
            caption = child
    return caption, groups


def _aria_rows(table: LexborNode) -> RowGroup:
    """A grid with pinned columns writes each row in parts, which share an `aria-rowindex`."""
    rows = list(_with_role(table, ("row",)))
    numbers = [_number(row, "aria-rowindex") for row in rows]
    parts: dict[int, list[LexborNode]] = {}
    for position, (row, number) in enumerate(zip(rows, numbers, strict=True)):
        parts.setdefault(number or -position, []).append(row)
    # Rows that a script places on the screen are written in any order.
    ordered = [parts[number] for number in (sorted(parts) if all(numbers) else parts)]
    cells = [[cell for part in row for cell in _with_role(part, _CELL_ROLES)] for row in ordered]
    return RowGroup(None, "tbody", [row[0] for row in ordered], _in_columns(cells))


def _in_columns(rows: list[list[LexborNode]]) -> list[list[LexborNode | None]]:
    """The cells in the order of their `aria-colindex`, where they all have their own."""
    placed = [{_number(cell, "aria-colindex"): cell for cell in row} for row in rows]
    columns = sorted({column for row in placed for column in row})
    cells = [cell for row in rows for cell in row]
    # Gaps are kept only in a grid that is mostly full, and in which no span explains them.
    has_gaps = len(columns) * len(rows) <= 2 * len(cells) and _SPANS.isdisjoint(
        name for cell in cells for name in cell.attributes
    )
    return [
        [*row]
        if 0 in by_column or len(by_column) < len(row)
        else [by_column.get(column) for column in (columns if has_gaps and row and columns[0] else sorted(by_column))]
        for row, by_column in zip(rows, placed, strict=True)
    ]


def _number(node: LexborNode, attribute: str) -> int:
    """Zero if there is none."""
    value = (node.attributes.get(attribute) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else 0


def _with_role(root: LexborNode, roles: tuple[str, ...]) -> Iterator[LexborNode]:
    """The outermost descendants with one of the roles, leaving out those of other tables."""
    pending = [root.iter()]
    while pending:
        node = next(pending[-1], None)
        if node is None:
            pending.pop()
        elif (role := node.attributes.get("role")) in roles:
            yield node
        elif role not in TABLE_ROLES and node.tag != "table":
            pending.append(node.iter())


def adjoins(first: LexborNode, second: LexborNode) -> bool:
    """Whether no text but that of other tables stands between the end of one element and the start of the other."""
    node: LexborNode | None = first
    entered = True
    for _ in range(_MAX_NODES_BETWEEN):
        if node is None or (node.text_content or "").strip():
            return False
        if node.mem_id == second.mem_id:
            return True
        if not entered and node.first_child is not None and node.tag not in ("script", "style", "table"):
            node = node.first_child
        elif node.next is not None:
            node, entered = node.next, False
        else:
            node, entered = node.parent, True
    return False


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """Nearest first."""
    while (parent := node.parent) is not None and parent.is_element_node:
        yield (node := parent)
