"""The columns that hold links, and what each cell leads to."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from tabletrail.schema.discover.parts import Row
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.discover.targets import Target, Targets

LinkCells = dict[Row, list[Target]]


@dataclass(frozen=True, eq=False)
class ColumnOfLinks:
    shape: Shape
    key: str
    cells: LinkCells
    """The narrowest target of each link."""
    around: LinkCells
    """The deeper pages around those targets that are fragments. They hold the tables that no fragment selects."""

    @property
    def header(self) -> str:
        return self.shape.headers[self.key]

    @cached_property
    def is_prose(self) -> bool:
        """Whether its links are mostly a few words within longer text."""
        return 2 * sum(self.key in part.prose for part, _ in self.cells) > len(self.cells)

    @property
    def has_published_key(self) -> bool:
        return self.shape.published is not None and self.shape.published.refers(self.key)

    @property
    def is_settled(self) -> bool:
        """Whether its relation is published with no foreign key for it, so that its pages are the rows' own."""
        return self.shape.published is not None and not self.has_published_key

    def link(self, row: Row) -> str:
        """A cell's first link, as it is written."""
        return row[0].links[self.key][row[1]][0]


def link_columns(shapes: list[Shape], targets: Targets) -> list[ColumnOfLinks]:
    columns = []
    for shape in shapes:
        for key in shape.link_keys:
            cells = {row: list(dict.fromkeys(map(targets.find, links))) for row, links in shape.links(key)}
            around = {}
            for row, found in cells.items():
                sections = (each for each in found if each.fragment and each not in targets.rows)
                if pages := [targets.whole(each.page) for each in sections if each.page and leads_on(row, each)]:
                    around[row] = list(dict.fromkeys(pages))
            if cells:
                columns.append(ColumnOfLinks(shape, key, cells, around))
    return columns


def are_parallel(one: ColumnOfLinks, other: ColumnOfLinks, targets: Targets) -> bool:
    """Whether two columns lead each to pages of its own, and all of one kind, as "Men" and "Women" do."""
    if one.shape is not other.shape or 2 * len(other.cells) < len(one.cells):
        return False
    ours, theirs = ([found[0] for found in column.cells.values() if found[0].page] for column in (one, other))
    if not (ours and theirs) or len({*ours, *theirs}) < len(ours) + len(theirs):
        return False

    def kind(found: list[Target]) -> Hashable:
        """What they mostly hold, or else their template."""
        held = (
            frozenset(part.form for part in targets.parts(each)) or (each.page and each.page.template) for each in found
        )
        return Counter(held).most_common(1)[0][0]

    return kind(ours) == kind(theirs)


def leads_on(row: Row, target: Target) -> bool:
    """Whether a link leads deeper into the site, and not back."""
    page, here = target.page, row[0].page
    return page is None or page.depth > here.depth or (page is here.first and bool(target.fragment))
