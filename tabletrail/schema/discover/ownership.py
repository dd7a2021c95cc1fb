"""Decides which column holds each row's own link, and which linked pages describe one row alone."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

from tabletrail.schema.discover.links import ColumnOfLinks, LinkCells, are_parallel, leads_on
from tabletrail.schema.discover.parts import Row
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.discover.targets import Target, Targets
from tabletrail.schema.discover.words import stem, telling

NEARLY_ALL = 0.9
"""An own link survives a few cells with a second link and, once published, a few rows that share a page."""


@dataclass(frozen=True)
class Ownership:
    own_links: dict[Shape, ColumnOfLinks]
    owners: dict[Target, tuple[Row, ColumnOfLinks]]
    """The one row that each target describes, and the column that links there."""


def find_owners(columns: list[ColumnOfLinks], targets: Targets, known: dict[Target, Row]) -> Ownership:
    """A listing's first unique link column is each row's own. Another owns only pages that nothing else links to.

    `known` has the targets that are rows already. Where several lists lead to the same pages, the longest owns them.
    """
    own_links: dict[Shape, ColumnOfLinks] = {}
    for column in sorted(columns, key=_is_sparse):
        if column.shape not in own_links and _is_own(column, columns, targets, known):
            own_links[column.shape] = column
    owners: dict[Target, tuple[Row, ColumnOfLinks]] = {}
    for column in sorted(own_links.values(), key=lambda column: (not column.is_settled, -len(column.cells))):
        owners = _claims(column, column.cells, targets, known) | owners

    linkers: dict[Target, set[Row]] = defaultdict(set)
    for column in columns:
        for row, found in (*column.cells.items(), *column.around.items()):
            for target in found:
                if target not in owners and targets.parts(target) and targets.of(row[0]) is not target:
                    linkers[target].add(row)
    for column in columns:
        for cells in (column.cells, column.around):
            free = {row: found for row, found in cells.items() if any(target in linkers for target in found)}
            alone = all(len(found) == 1 and len(linkers[found[0]]) == 1 for found in free.values())
            if free and alone and _mostly_leads_on(cells, owners | known) and not _is_reference(column, free, targets):
                owners = _claims(column, free, targets, known) | owners
    return Ownership(own_links, owners)


def _is_sparse(column: ColumnOfLinks) -> bool:
    """A link that few cards have, such as one on a badge, comes after their titles' links."""
    return column.shape.form.finder == "list" and 2 * len(column.cells) < column.shape.size


def _mostly_leads_on(cells: LinkCells, taken: Container[Target]) -> bool:
    return 2 * sum(leads_on(row, found[0]) and found[0] not in taken for row, found in cells.items()) > len(cells)


def _is_own(column: ColumnOfLinks, columns: list[ColumnOfLinks], targets: Targets, known: dict[Target, Row]) -> bool:
    shape, cells = column.shape, column.cells
    # Dead links may all redirect to one page, so only pages with records are compared after redirects.
    distinct = {
        target if targets.parts(target) and leads_on(row, target) else column.link(row)
        for row, (target, *_) in cells.items()
    }
    single = sum(len(found) == 1 for found in cells.values())
    if shape.published and shape.published.own_link == column.key:
        return min(single, len(distinct)) >= NEARLY_ALL * len(cells)
    if shape.one_a_page or _is_reference(column, cells, targets):
        return False
    if telling(stem(column.header)) and any(are_parallel(column, other, targets) for other in columns):
        return False
    onward = {row: found for row, found in cells.items() if known.get(found[0]) != row}
    return len(distinct) == len(cells) and single >= NEARLY_ALL * len(cells) and _mostly_leads_on(onward, known)


def _is_reference(column: ColumnOfLinks, cells: LinkCells, targets: Targets) -> bool:
    """Whether a column's pages are rows in their own right, however few rows link to each."""
    shape = column.shape
    if shape.published and shape.published.own_link != column.key and column.has_published_key:
        return True
    return shape.one_a_page and any(part in shape.rows for found in cells.values() for part in targets.parts(found[0]))


def _claims(
    column: ColumnOfLinks, cells: LinkCells, targets: Targets, known: Container[Target]
) -> dict[Target, tuple[Row, ColumnOfLinks]]:
    claims: dict[Target, tuple[Row, ColumnOfLinks]] = {}
    for row, (target, *_) in cells.items():
        is_start = target.page is not None and target.page.depth == 0 and not target.fragment
        if not (target in known or is_start or targets.of(row[0]) is target):
            claims.setdefault(target, (row, column))
    return claims
