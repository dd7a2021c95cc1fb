"""The rows that the catalogue keeps for a corpus."""

from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import Struct

from tabletrail.extract.model import Finder, Layout
from tabletrail.store.pages.records import Reading

TablePart = Literal["header", "cell", "total", "note"]


class CorpusPage(Struct, gc=False):
    """A page as its source lists it."""

    key: int
    version: str
    """Empty if the page could not be read."""
    url: str
    request_key: str | None = None
    captured_at: datetime | None = None
    page_id: int | None = None
    title: str = ""
    language: str = ""
    redirect: str | None = None
    present: bool = False
    rejected: int = 0
    problem: str = ""
    """Why it, or one of its tables, was not read."""


class TableOrigin(Struct, gc=False):
    id: str
    page_key: int
    url: str
    page_id: int | None
    title: str
    language: str
    position: int
    """Among the page's record sets, from 0."""
    snapshot_id: int | None


class TableProfile(Struct, gc=False):
    """What follows from a table's own content."""

    caption: str
    heading: str
    layout: Layout
    kind: Finder
    rows: int
    columns: int
    headers: list[str]
    types: list[str]
    sparse_columns: int
    characters: dict[str, int]
    marks: list[int]
    """Hashes of the table, from the most particular to the most general."""


class TermList(NamedTuple):
    """Both have spaces between their parts."""

    terms: str
    to_stem: dict[str, str]
    """Words whose stems are terms too, by what those begin with."""


class TableIndex(NamedTuple):
    stemmer: str
    term_lists: list[TermList]
    values: dict[str, str]
    """By column, the hashes of its distinct values, written as an array."""


class PageUpdate(Struct, gc=False):
    page: CorpusPage
    tables: dict[int, tuple[TableProfile, TableIndex]] = {}
    """By position."""
    reading: Reading | None = None
    """The snapshot to store, unless a crawl has stored it as `snapshot_id`."""
    snapshot_id: int | None = None


class CellMatch(Struct):
    """Where a table has the words of a search. Rows and columns count from 0 within their part."""

    part: TablePart
    row: int
    column: int
    header: str
    text: str


class TableSummary(Struct):
    """A table without its cells."""

    id: str
    url: str
    page_id: int | None
    title: str
    position: int
    caption: str
    heading: str
    layout: Layout
    rows: int
    columns: int
    headers: list[str]
    types: list[str]
    kind: Finder
    match: CellMatch | None = None


class SizeLimits(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Limits on a table's records and columns. Each includes its own value."""

    min_rows: int | None = None
    max_rows: int | None = None
    min_columns: int | None = None
    max_columns: int | None = None

    def ranges(self) -> tuple[range, range]:
        """Of rows and of columns."""

        def between(least: int | None, most: int | None) -> range:
            return range(least or 0, 2**31 if most is None else most + 1)

        return between(self.min_rows, self.max_rows), between(self.min_columns, self.max_columns)
