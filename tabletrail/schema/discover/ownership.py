"""Decides which row each linked page describes: the one row that links to it, or else a row of its own."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from tabletrail.schema.discover.parts import Part, Row, Shape, Target, original
from tabletrail.schema.discover.targets import Targets
from tabletrail.schema.plan.sources import ColumnSource

Cells = dict[Row, list[Target]]
NEARLY_ALL = 0.9
"""An own link survives a few cells with a second link and, once published, a few rows that share a page."""


@dataclass(eq=False)
class LinkColumn:
    shape: Shape
    key: str
    header: str
    cells: Cells
    """The narrowest target of each link."""
    pages: Cells
    """The deeper pages around those targets that are fragments. They hold the tables that no fragment selects."""

    @property
    def is_prose(self) -> bool:
        """Whether its links are mostly a few words within longer text."""
        return 2 * sum(self.key in part.prose for part, _ in self.cells) > len(self.cells)


def link_columns(shapes: list[Shape], targets: Targets) -> list[LinkColumn]:
    columns = []
    for shape in shapes:
        for key in shape.link_keys():
            cells = {row: list(dict.fromkeys(map(targets.find, links))) for row, links in shape.links(key)}
            pages = {}
            for row, found in cells.items():
                if around := [targets.page(t) for t in found if t.fragment and t.stop and _is_deeper(t, row)]:
                    pages[row] = list(dict.fromkeys(around))
            if cells:
                columns.append(LinkColumn(shape, key, shape.headers()[key], cells, pages))
    return columns


def find_owners(columns: list[LinkColumn], targets: Targets) -> None:
    """A listing's first unique link column is each row's own. Another owns only pages that nothing else links to."""
    for column in columns:
        if not column.shape.own_link and _is_own(column):
            column.shape.own_link = column.key
            _claim(column, column.cells, targets)
    linkers: dict[Target, set[Row]] = defaultdict(set)
    for column in columns:
        for cells in (column.cells, column.pages):
            for row, found in cells.items():
                for target in found:
                    if target.owner is None and target.parts and row[0].target is not target:
                        linkers[target].add(row)
    for column in columns:
        for cells in (column.cells, column.pages):
            free = {row: found for row, found in cells.items() if any(target in linkers for target in found)}
            alone = all(len(found) == 1 and len(linkers[found[0]]) == 1 for found in free.values())
            if alone and _leads_on(cells) and not _is_reference(column, free):
                _claim(column, free, targets)


def _is_deeper(target: Target, row: Row) -> bool:
    """Whether a link leads on, and not back to something known."""
    stop, here = target.stop, row[0].stop
    if target.owner or target.entity:
        return False
    return stop is None or stop.depth > here.depth or (stop is here.first and bool(target.fragment))


def _leads_on(cells: Cells) -> bool:
    return 2 * sum(_is_deeper(found[0], row) for row, found in cells.items()) > len(cells)


def _is_own(column: LinkColumn) -> bool:
    shape, cells = column.shape, column.cells
    # Dead links may all redirect to one page, so only pages with tables are compared after redirects.
    distinct = {
        found[0] if found[0].parts and _is_deeper(found[0], row) else row[0].links[column.key][row[1]][0]
        for row, found in cells.items()
    }
    single = sum(len(found) == 1 for found in cells.values())
    if shape.published and shape.published.own_link == column.key:
        return min(single, len(distinct)) >= NEARLY_ALL * len(cells)
    if shape.one_a_page or _is_reference(column, cells):
        return False
    onward = {row: found for row, found in cells.items() if not _is_row(found[0], row)}
    return len(distinct) == len(cells) and single >= NEARLY_ALL * len(cells) and _leads_on(onward)


def _is_row(target: Target, row: Row) -> bool:
    return target.entity is not None and original(target.entity) == row


def _is_reference(column: LinkColumn, cells: Cells) -> bool:
    """Whether a column's pages are rows in their own right, however few rows link to each."""
    shape = column.shape
    published = shape.published
    if published and published.own_link != column.key and published.refers(column.key):
        return True
    return shape.one_a_page and any(part.shape is shape for found in cells.values() for part in found[0].parts)


def _claim(column: LinkColumn, cells: Cells, targets: Targets) -> None:
    for row, (target, *_) in cells.items():
        is_start = target.stop is not None and target.stop.depth == 0 and not target.fragment
        if not (target.owner or target.entity or is_start or row[0].target is target):
            target.owner = row
            if cells is column.cells:
                target.label = targets.trail.local(row[0].links[column.key][row[1]][0])


def find_entities(columns: list[LinkColumn], also_wanted: set[Target]) -> list[Shape]:
    """Gives a row to each linked page that holds data and has no owner. Returns the relations made for that alone."""
    made: dict[str, Shape] = {}
    for column in columns:
        for cells in (column.cells, column.pages):
            linked = list(dict.fromkeys(target for found in cells.values() for target in found if target.stop))
            stated = stated_facts(linked)
            holding = [t for t in linked if t in also_wanted or _holds_data(t, stated)]
            if all(target.owner or target.entity for target in holding):
                continue
            shape = _entity_shape(holding)
            if shape is None:
                mark = "mentioned" if column.is_prose else f"link {column.key}"
                shape = made.setdefault(mark, Shape("pages", marks={mark}))
            if cells is column.cells and not column.is_prose:
                shape.called = shape.called or column.header
            _give_rows(shape, holding)
    return list(made.values())


def stated_facts(targets: Collection[Target]) -> list[ColumnSource]:
    """The facts that recur on these pages, if most pages state one, and every field that a tagger found.

    What all the pages state alike is about the site.
    """
    pages = [target.stop.page for target in targets if target.stop and not target.fragment]
    values = defaultdict(list)
    for page in pages:
        for name, value in page.facts.items():
            values[name].append(value)
    counts = {name: len(found) for name, found in values.items() if len(set(found)) > 1 or len(found) < len(pages)}
    least = max(2, len(pages) // 100) if 2 * max(counts.values(), default=0) > len(pages) else len(pages) + 1
    facts = [ColumnSource("fact", name) for name, count in counts.items() if count >= least]
    return facts + list({ColumnSource("tag", name): None for target in targets for name in target.tags})


def _holds_data(target: Target, stated: list[ColumnSource]) -> bool:
    if any(part.kept and part.shape.kind == "table" for part in target.parts):
        return True
    return bool(stated) and not target.fragment and target.stop is not None and target.stop.depth > 0


def _entity_shape(targets: list[Target]) -> Shape | None:
    """The relation that already has a row for most of these pages, or whose tables give each of them one."""
    counts: Counter[Shape] = Counter()
    for target in targets:
        if target.entity:
            counts[target.entity[0].shape] += 1
        else:
            once = Counter(part.shape for part in target.parts if part.shape.kind == "table")
            counts.update(shape for shape, times in once.items() if times == 1)
    for shape, count in counts.most_common():
        stands_for_pages = any(part.target.entity == (part, 0) for part in shape.parts)
        if 2 * count >= len(targets) and (stands_for_pages or shape.one_a_target):
            return shape
    return None


def _give_rows(shape: Shape, targets: list[Target]) -> None:
    if shape.one_a_target:
        for part in shape.parts:
            part.target.entity = part.target.entity or (part, 0)
    for target in targets:
        if not (target.owner or target.entity) and target.stop and (target.stop.depth or target.fragment):
            stub = Part(target.stop, 1)
            stub.shape, stub.target, target.entity = shape, target, (stub, 0)
            shape.parts.append(stub)
