"""Finds the row that each row belongs to: the record around it, or the row that its page stands for."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from tabletrail.schema.discover.page_rows import PageRows
from tabletrail.schema.discover.parts import Part, Row
from tabletrail.schema.discover.shapes import Shape

K = TypeVar("K", bound=Hashable)
ParentRows = dict[Part, Sequence[Row | None]]
"""The parent of each row of some parts."""


def find_parents(
    pages: PageRows, records: ParentRows, chosen: Mapping[str, str]
) -> dict[Shape, dict[Shape, ParentRows]]:
    """By relation and parent relation. `chosen` has the parents that a site file names. Published keys stay."""
    named = {shape.given: shape for shape in pages.shapes if shape.given}
    parents = {}
    for shape in pages.shapes:
        nearest = {part: _nearest(part, pages, records) for part in shape.rows}
        nearest |= {part: page_parents(part, pages) for part in pages.added_to(shape)}
        published = shape.published.foreign_keys if shape.published else []
        kept = [named[key.source.to] for key in published if key.role == "parent" and key.source.to in named]
        if chosen.get(shape.given) in named:
            wanted = [named[chosen[shape.given]]]
        elif all(any(pages.shape_of[row[0]] in kept for row in rows) for rows in nearest.values() if rows):
            wanted = kept
        else:
            wanted = [*kept, *cover(nearest, pages.shape_of)]
        found = {parent: _rows_in(parent, nearest, pages, records) for parent in dict.fromkeys(wanted)}
        parents[shape] = {parent: rows for parent, rows in found.items() if rows}
    return parents


def page_parents(part: Part, pages: PageRows) -> list[Row]:
    """The rows that stand for the nearest target around a part, apart from its own."""
    for target in pages.enclosing(pages.target_of(part)):
        if rows := [row for row in pages.rows_for(target) if row[0] is not part]:
            return rows
    return []


def cover(choices: Mapping[K, list[Row]], shape_of: Mapping[Part, Shape]) -> dict[Shape, dict[K, Row]]:
    """Picks one row for each key, from as few relations as possible."""
    picked: dict[Shape, dict[K, Row]] = {}
    while counts := Counter(shape_of[row[0]] for rows in choices.values() for row in rows):
        best = max(counts, key=counts.__getitem__)
        found = {key: row for key, rows in choices.items() for row in rows[::-1] if shape_of[row[0]] is best}
        picked[best], choices = found, {key: rows for key, rows in choices.items() if key not in found}
    return picked


def _nearest(part: Part, pages: PageRows, records: ParentRows) -> list[Row]:
    if part in records:
        return list({row[0]: row for row in records[part] if row}.values())
    return page_parents(part, pages)


def _rows_in(parent: Shape, parts: Iterable[Part], pages: PageRows, records: ParentRows) -> ParentRows:
    def ancestor(starts: Iterable[Row]) -> Row | None:
        return next((row for row in _lineage(starts, pages, records) if pages.shape_of[row[0]] is parent), None)

    found: ParentRows = {}
    for part in parts:
        if part in records:
            ancestors = {record: ancestor([record]) for record in set(records[part]) if record}
            found[part] = [record and ancestors[record] for record in records[part]]
        else:
            found[part] = [ancestor(page_parents(part, pages))] * part.size
    return {part: rows for part, rows in found.items() if any(rows)}


def _lineage(starts: Iterable[Row], pages: PageRows, records: ParentRows) -> Iterator[Row]:
    """These rows, then their parents, and so on."""
    rows = list(starts)
    for part, row in rows:
        yield part, row
        above = [records[part][row]] if part in records else page_parents(part, pages)
        rows += [each for each in above if each and each not in rows]
