"""A page that a walk has reached."""

from dataclasses import dataclass, field

from tabletrail.extract.model import Page
from tabletrail.graph.source import Follow, PageOutline

START_TEMPLATE = "start"


@dataclass(slots=True, eq=False)
class SitePage:
    url: str
    snapshot: int
    outline: PageOutline
    unread: bool
    """Whether the latest crawl could not read it, so that this is an older reading."""
    link: Follow
    """The link that first led here."""
    referrer: "SitePage | None" = None
    """The page that has that link. A start page has none."""
    depth: int = -1
    order: int = -1
    template: str = START_TEMPLATE
    """The same for all the pages that one class of links leads to."""
    reached_by: frozenset[str] = frozenset()
    """Its URL pattern, and every link column of the depth above that leads to it."""
    first: "SitePage" = field(init=False)
    """The first page of its paginated list, or the page that it is a part of; otherwise itself."""

    def __post_init__(self) -> None:
        self.first = self

    @property
    def page(self) -> Page:
        return self.outline.page

    @property
    def tables(self) -> int:
        return self.outline.tables

    @property
    def pagers(self) -> list[str]:
        return [link.url for link in self.links("pager")]

    def links(self, *kinds: str) -> list[Follow]:
        return [link for link in self.outline.follow if link.kind in kinds]
