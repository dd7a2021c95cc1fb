"""Turns links, and the rows that their targets stand for, into foreign keys and junctions."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from tabletrail.schema.discover.ownership import LinkColumn
from tabletrail.schema.discover.parts import Part, Row, Shape, Target, original
from tabletrail.schema.discover.targets import Targets

K = TypeVar("K", bound=Hashable)
COMMON = 0.1


@dataclass(eq=False)
class Junction:
    """Pairs of rows. Each part of `shape` holds the pairs that one table gave."""

    shape: Shape
    left: Shape
    right: Shape
    column: LinkColumn | None
    """None where the pairs come from pages that list known rows."""
    pairs: dict[Part, list[tuple[Row, Row, int]]]
    """The two rows, and the link's place in its cell."""


@dataclass
class Joins:
    parents: dict[Shape, dict[Shape, dict[Part, Row]]] = field(default_factory=dict)
    """By relation and parent relation: the row that each table belongs to."""
    references: dict[LinkColumn, dict[Shape, dict[Row, Row]]] = field(default_factory=lambda: defaultdict(dict))
    """By link column and the relation that it leads to: the row that each row links to."""
    unresolved: set[LinkColumn] = field(default_factory=set)
    """Columns with links that no foreign key holds."""
    junctions: list[Junction] = field(default_factory=list)


def find_joins(
    shapes: list[Shape], columns: list[LinkColumn], listed_again: list[tuple[Part, Row]], targets: Targets
) -> Joins:
    joins = Joins()
    for shape in shapes:
        joins.parents[shape] = _cover({part: _parents(part, targets) for part in shape.parts if part.kept})
    for column in columns:
        _follow(column, joins)
    _relist(listed_again, columns, targets, joins)
    return joins


def rows_for(target: Target) -> list[Row]:
    """The rows that can stand for a target, its owner first."""
    rows = (original(row) for row in (target.owner, target.entity) if row)
    return [row for row in rows if row[0].shape.kind != "other"]


def _parents(part: Part, targets: Targets) -> list[Row]:
    rows = rows_for(part.target) or rows_for(targets.page(part.target))
    return [row for row in rows if row[0] is not part]


def _cover(choices: dict[K, list[Row]]) -> dict[Shape, dict[K, Row]]:
    """Picks one row for each key, from as few relations as possible."""
    picked: dict[Shape, dict[K, Row]] = {}
    while counts := Counter(row[0].shape for rows in choices.values() for row in rows):
        best = max(counts, key=counts.__getitem__)
        found = picked[best] = {key: row for key, rows in choices.items() for row in rows[::-1] if row[0].shape is best}
        choices = {key: rows for key, rows in choices.items() if key not in found}
    return picked


def _follow(column: LinkColumn, joins: Joins) -> None:
    choices = {}
    for row, place, target in _links(column):
        rows = rows_for(target)
        if rows and (row not in rows or column.key != column.shape.own_link):
            choices[row, place, target] = rows
    held: set[tuple[Row, int]] = set()
    to_own_page: set[tuple[Row, int]] = set()
    for right, picked in _cover(choices).items():
        if all(other == row or other in rows_for(row[0].target) for (row, _, _), other in picked.items()):
            to_own_page |= {(row, place) for row, place, _ in picked}
            continue
        if _is_incidental(column, len(picked), bool(held)):
            continue
        held |= {(row, place) for row, place, _ in picked}
        pairs = list({(row, other): (row, other, place) for (row, place, _), other in picked.items()}.values())
        published = column.shape.published
        several = len({row for row, _, _ in pairs}) < len(pairs) or bool(published and column.key in published.multiple)
        # A published foreign key goes on holding each cell's first link when a junction arrives.
        if not several or (published and published.refers(column.key)):
            joins.references[column][right] = {row: other for row, other, _ in reversed(pairs)}
        if several:
            found = [(pair[0][0], pair) for pair in pairs]
            joins.junctions.append(_junction(column.shape, right, column, found))
    held |= to_own_page
    first = 2 if column.key == column.shape.own_link else 1  # An own link always has its URL column.
    if not all((row, n) in held for row, found in column.cells.items() for n in range(first, len(found) + 1)):
        joins.unresolved.add(column)


def _is_incidental(column: LinkColumn, links: int, has_key: bool) -> bool:
    """Links within prose earn one key, and only if they are common. The rest stay URLs."""
    shape, published = column.shape, column.shape.published
    if published and (published.refers(column.key) or column.key in published.multiple) and not has_key:
        return False
    return column.is_prose and (has_key or links < COMMON * sum(len(part.kept) for part in shape.parts))


def _links(column: LinkColumn) -> Iterator[tuple[Row, int, Target]]:
    for cells in (column.cells, column.pages):
        for row, found in cells.items():
            for place, target in enumerate(found, 1):
                yield row, place, target


def _relist(listed_again: list[tuple[Part, Row]], columns: list[LinkColumn], targets: Targets, joins: Joins) -> None:
    """Ties a page's row to the known rows that the page lists, unless their own links already do."""
    if not listed_again:
        return
    linked = {(row, target) for column in columns for row, _, target in _links(column)}
    choices = {(part, original(row)): _parents(part, targets) for part, row in listed_again}
    for left, picked in _cover(choices).items():
        by_shape = defaultdict(list)
        places: Counter[Part] = Counter()
        for (part, row), parent in picked.items():
            places[part] += 1
            by_shape[row[0].shape].append((part, (parent, row, places[part])))
        for right, found in by_shape.items():
            if not all((row, part.target) in linked for part, (_, row, _) in found):
                joins.junctions.append(_junction(left, right, None, found))


def _junction(
    left: Shape, right: Shape, column: LinkColumn | None, found: list[tuple[Part, tuple[Row, Row, int]]]
) -> Junction:
    by_table = defaultdict(list)
    for table, pair in found:
        by_table[table].append(pair)
    junction = Junction(Shape("junction"), left, right, column, {})
    for table, pairs in by_table.items():
        part = Part(table.stop, len(pairs))
        part.shape, part.target = junction.shape, table.target
        junction.shape.parts.append(part)
        junction.pairs[part] = pairs
    return junction
