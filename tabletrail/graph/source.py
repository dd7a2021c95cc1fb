"""What is kept of each page for the walk. Outlines are stored as JSON, so field names are part of the format."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, Protocol

from msgspec import Struct

from tabletrail.extract.model import Line, Page, RecordSet

LinkKind = Literal["start", "search", "listed", "pager", "guess", "part", "row", "prose", "content", "chosen"]
"""These lead to depth 0: a `start` URL, a link tried in a `search` for data, and one that is `listed` in a sitemap.

These lead to more of the same page: a `pager`, if the two pages share a series, and a `part`, such as a frame or a
form's results. A `guess` is taken as the pager if those before it brought nothing new.

These lead one depth further: a link in a `row`, one in a cell's running `prose`, one in the main `content` outside
the records, and one `chosen` by the site file.
"""

MOST_TABS = 15
"""More `content` links than this at one place are not a row of tabs."""


class Follow(Struct, array_like=True, frozen=True, gc=False):
    """A link that a crawl may follow. `url` is the key of a request."""

    url: str
    kind: LinkKind
    column: str = ""
    """The header over a link in a record, or the label of one in the content."""
    place: str = ""
    """Where in the markup a `content` link stands."""
    version: int = 0
    """Changes when the link's row does, or its date in a sitemap."""


class PageOutline(Struct, omit_defaults=True):
    """A page without the cells of its record sets."""

    page: Page
    """`page.tables` is empty here, and so is `page.lines` once it is stored."""
    tables: int = 0
    """How many record sets it has, of any kind."""
    follow: list[Follow] = []
    series: list[str] = []
    """A mark for each table's shape and heading, which the pages of one paginated list have in common."""
    notices: list[str] = []
    """What a user should know of this page."""
    missing: list[str] = []
    """Why rows that the site shows are known to be out of reach. They make a crawl incomplete."""
    total: int = 0
    """How many rows the page says that its list has, over all its pages."""
    records: int = 0
    """How many rows its main record sets have."""
    digest: str = ""
    """Of those rows. Empty if there are none."""
    is_tabular: bool = False
    """Whether any of them are in a table or a data file, and not just in repeated markup."""
    is_index: bool = False
    """Whether they are nothing but links."""
    list_selectors: list[str] = []
    """Those of its main lists, if it has a pager. The last page may have too few records to be seen as a list."""
    continued: list[str] = []
    """The `list_selectors` of the page before, with which it was read."""
    text_digest: str = ""
    """Of what it states besides those rows. Empty if that is nothing."""
    labelled: int = 0
    """How many of those statements have a label."""


class Visit(Struct):
    """What is known of one request: where it redirects, or the last good reading of it, or neither."""

    url: str
    redirect: str | None = None
    snapshot: int | None = None
    outline: PageOutline | None = None
    unread: bool = False
    """The latest crawl meant to read it and could not, so the reading, if any, is an older one."""
    skipped: bool = False
    """It was left on purpose, being a file, off the site, or forbidden."""


class Source(Protocol):
    """A site's pages, in the catalogue or in memory."""

    def visits(self) -> Iterable[Visit]: ...

    def tables(self, snapshots: Sequence[int]) -> Iterator[list[RecordSet]]:
        """The record sets of each snapshot, in the order asked."""

    def lines(self, snapshots: Sequence[int]) -> Iterator[list[Line]]:
        """The text of each snapshot outside its record sets, in the order asked."""

    def is_finished(self) -> bool:
        """If not, a page that has no visit is yet to be read."""

    def followed(self) -> Collection[str]:
        """The names of the classes of links that led earlier crawls to data."""
