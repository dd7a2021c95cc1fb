"""The rows that the catalogue keeps for a corpus."""

from datetime import datetime

from msgspec import Struct

from tabletrail.extract.model import Layout


class PageRecord(Struct, gc=False):
    key: int
    version: str
    """Empty if the page could not be read."""
    captured_at: datetime | None
    url: str
    page_id: int | None
    title: str
    language: str = ""
    present: bool = False
    problem: str = ""
    """Why it, or one of its tables, was not read."""


class TableRecord(Struct, array_like=True, gc=False):
    """What follows from a table's own content, encoded and ready to copy."""

    caption: str
    heading: str
    layout: Layout
    rows: int
    columns: int
    headers: list[str]
    types: list[str]
    sparse_columns: int
    characters: dict[str, int]
    marks: list[int]
    """Hashes of the table, from the most particular to the most general."""
    words: str
    content: bytes


class Place(Struct, gc=False):
    """Where a table is from."""

    id: str
    page_key: int
    url: str
    page_id: int | None
    title: str
    language: str
    position: int
    """Among the page's data tables, from 0."""


class Hit(Struct, gc=False):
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


class Size(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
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
