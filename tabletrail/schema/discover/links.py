"""The columns that hold links, and what each cell leads to."""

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


def leads_on(row: Row, target: Target) -> bool:
    """Whether a link leads deeper into the site, and not back."""
    page, here = target.page, row[0].page
    return page is None or page.depth > here.depth or (page is here.first and bool(target.fragment))
