"""What a crawl leaves behind for the planner."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, Protocol

from msgspec import Struct

from tabletrail.extract.model import Page, RecordSet


class Follow(Struct, array_like=True, frozen=True, gc=False):
    """A link that a crawl follows. `url` is the key of a request."""

    url: str
    kind: Literal["row", "pager", "part", "search", "chosen"]
    """`row`: from a record's cell, at one depth more. `pager`: at the same depth, and it counts only if the two pages
    share a series. `search`: from a page without tables on the way to the first ones, at the same depth. `chosen`:
    named by the site file, at one depth more. `part`: more of this same page, such as a frame or a form's results."""
    column: str = ""
    """The header over a `row` link."""


class Outline(Struct, omit_defaults=True):
    """A page without its tables' cells."""

    page: Page
    """`page.tables` is empty here."""
    tables: int = 0
    follow: list[Follow] = []
    series: list[str] = []
    """A mark for each table's shape and heading, which the pages of one paginated list have in common."""
    notices: list[str] = []
    """What a user should know of this page, such as a pager that cannot be followed."""
    missing: list[str] = []
    """Why rows that the site shows are known to be out of reach. They make a crawl incomplete."""
    total: int = 0
    """How many rows the page says that its list has, over all its pages."""


class Visit(Struct):
    """What is known of one URL: where it redirects, or the last good reading of it, or neither."""

    url: str
    redirect: str | None = None
    snapshot: int | None = None
    outline: Outline | None = None
    unread: bool = False
    """The latest crawl meant to read it and could not, so the reading, if any, is an older one."""


class Source(Protocol):
    """A site's pages, in the catalogue or in memory."""

    def visits(self) -> Iterable[Visit]: ...

    def tables(self, snapshots: Sequence[int]) -> Iterator[list[RecordSet]]:
        """The tables of each snapshot, in the order asked."""
