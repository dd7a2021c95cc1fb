"""Turns links, and the rows that their targets stand for, into foreign keys and junctions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tabletrail.schema.discover.links import ColumnOfLinks
from tabletrail.schema.discover.page_rows import PageRows
from tabletrail.schema.discover.parents import cover, page_parents
from tabletrail.schema.discover.parts import Part, Row
from tabletrail.schema.discover.repeats import Repeats
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.discover.targets import Target

COMMON = 0.1
Pair = tuple[Row, Row, int]
"""Two rows, and the place of the second among those that the first is paired with."""


@dataclass(frozen=True, eq=False)
class Junction:
    left: Shape
    right: Shape
    column: ColumnOfLinks | None
    """None where the pairs come from pages that list known rows."""
    pairs: dict[Part, list[Pair]]
    """A part of its own for the pairs that each record set gave."""


@dataclass(frozen=True)
class Join:
    """What one link column gives."""

    keys: dict[Shape, dict[Row, Row]]
    """By the relation that it leads to: the row that each row links to."""
    junctions: list[Junction]
    is_resolved: bool
    """Whether these hold all its links."""


def join(column: ColumnOfLinks, pages: PageRows) -> Join:
    is_own = pages.own_links.get(column.shape) is column
    choices = {}
    for row, place, target in _links(column):
        rows = pages.rows_for(target)
        if rows and not (is_own and row in rows):
            choices[row, place, target] = rows
    keys: dict[Shape, dict[Row, Row]] = {}
    junctions: list[Junction] = []
    held: set[tuple[Row, int]] = set()
    published = column.shape.published
    is_multiple = published is not None and column.key in published.multiple
    for right, picked in cover(choices, pages.shape_of).items():
        if not all(_is_own_page(row, other, pages) for (row, _, _), other in picked.items()):
            has_key = bool(keys or junctions)
            is_wanted = (column.has_published_key or is_multiple) and not has_key
            # Links within prose earn one key, and only if they are common. The rest stay URLs.
            if column.is_prose and not is_wanted and (has_key or len(picked) < COMMON * column.shape.size):
                continue
            pairs = list({(row, other): (row, other, place) for (row, place, _), other in picked.items()}.values())
            several = is_multiple or len({row for row, _, _ in pairs}) < len(pairs)
            # A published foreign key goes on holding each cell's first link when a junction arrives.
            if not several or column.has_published_key:
                keys[right] = {row: other for row, other, _ in reversed(pairs)}
            if several:
                junctions.append(_junction(column.shape, right, column, ((pair[0][0], pair) for pair in pairs)))
        held.update((row, place) for row, place, _ in picked)
    first = 2 if is_own else 1  # An own link always has its URL column.
    is_resolved = all((row, n) in held for row, found in column.cells.items() for n in range(first, len(found) + 1))
    return Join(keys, junctions, is_resolved)


def relisting_junctions(repeats: Repeats, columns: list[ColumnOfLinks], pages: PageRows) -> Iterator[Junction]:
    """Ties a page's row to the known rows that the page lists, unless their own links already do."""
    if not repeats.listed_again:
        return
    linked = {(row, target) for column in columns for row, _, target in _links(column)}
    listed = [(part, repeats.original(row)) for part, row in repeats.listed_again]
    choices = {(part, row): page_parents(part, pages) for part, row in listed if row[0] in pages.shape_of}
    for left, picked in cover(choices, pages.shape_of).items():
        by_shape = defaultdict(list)
        places: Counter[Part] = Counter()
        for (part, row), parent in picked.items():
            places[part] += 1
            by_shape[pages.shape_of[row[0]]].append((part, (parent, row, places[part])))
        for right, found in by_shape.items():
            if not all((row, pages.target_of(part)) in linked for part, (_, row, _) in found):
                yield _junction(left, right, None, found)


def _is_own_page(row: Row, other: Row, pages: PageRows) -> bool:
    return other == row or other in pages.rows_for(pages.target_of(row[0]))


def _links(column: ColumnOfLinks) -> Iterator[tuple[Row, int, Target]]:
    for cells in (column.cells, column.around):
        for row, found in cells.items():
            for place, target in enumerate(found, 1):
                yield row, place, target


def _junction(left: Shape, right: Shape, column: ColumnOfLinks | None, found: Iterable[tuple[Part, Pair]]) -> Junction:
    by_table = defaultdict(list)
    for table, pair in found:
        by_table[table].append(pair)
    return Junction(left, right, column, {Part(table.page, len(pairs)): pairs for table, pairs in by_table.items()})
