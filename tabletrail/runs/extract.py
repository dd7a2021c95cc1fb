"""Reads the tables of single pages, from files or URLs, with no database."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tabletrail.base.memory import without_collection
from tabletrail.config.models import table_models
from tabletrail.config.settings import Scope, Settings
from tabletrail.errors import PageError, UsageError
from tabletrail.extract.html.context import Context
from tabletrail.extract.html.document import MAX_BYTES, parse
from tabletrail.extract.model import Layout
from tabletrail.extract.page import refusal
from tabletrail.extract.tables.findings import TableFinding, findings
from tabletrail.extract.tables.grid import GridReader
from tabletrail.extract.tables.records import TableRecords
from tabletrail.extract.typed import TypedColumn, typed_columns
from tabletrail.extract.values import to_python
from tabletrail.extract.values.locales import check_locale
from tabletrail.output.frames import Rows

_URL = re.compile(r"https?://", re.IGNORECASE)
_OTHER_FORMATS = {b"%PDF": "a PDF file", b"PK\3\4": "a ZIP or Office file", b"\x1f\x8b": "compressed with gzip"}


@dataclass(repr=False)
class PageTable(Rows):
    """A data table of one page, typed. `to_pandas()` and `to_polars()` give it as a data frame."""

    headers: list[str]
    """The page's own wording of each column."""
    units: list[str]
    """The unit or currency of each column that has one throughout."""
    index: int | None
    """Its place among the page's <table> elements; None for other markup."""
    layout: Layout
    caption: str
    heading: str
    totals: list[list[str]]
    """The text of its total rows, which are not among the records."""
    notes: list[str]


def read_tables(
    source: str | os.PathLike[str], *, locale: str = "", force_reef: bool = False, render: bool = False
) -> list[PageTable]:
    """The data tables of a saved page or a URL, in document order.

    `locale`, such as `de-CH`, says how numbers and dates are written where the page's language is missing or wrong.
    `render` reads a URL in a browser, for tables that scripts build.
    Raises PageError if the page cannot be read, or one of its tables is past a limit.
    """
    if locale:
        check_locale(locale)
    [page] = load([os.fspath(source)], render=render)
    try:
        with without_collection():
            reading = Reading(page, locale=locale, force_reef=force_reef)
            tables = [reading.page_table(table) for table in reading.tables]
    except PageError as error:
        raise PageError(f"{page.source}: {error}") from error
    if reading.refused:
        raise PageError(f"{page.source}: {reading.refused[0]}")
    return tables


@dataclass
class Loaded:
    """A page to read. A file's body is left for the process that reads it."""

    source: str
    body: bytes | None = None
    url: str = ""
    content_type: str = ""
    error: str = ""
    notice: str = ""


def is_url(source: str) -> bool:
    return _URL.match(source) is not None


def load(
    sources: Sequence[str], *, render: bool = False, hosts: Sequence[str] = (), allow_private: bool = True
) -> Iterator[Loaded]:
    """In the order given. A source is a path, a URL, or - for standard input.

    `hosts` are those, besides its own, that a rendered page may load from.
    Without `allow_private`, nothing of this machine or its network is read: only URLs at public addresses.
    """
    urls = [source for source in sources if is_url(source)]
    if not allow_private and len(urls) < len(sources):
        raise UsageError("a page must be a URL that begins with http:// or https://")
    if render and len(urls) < len(sources):
        raise UsageError("only a URL can be rendered in a browser, not a saved page")
    fetched = _fetch(urls, Settings(render=render, scope=Scope(hosts=list(hosts))), allow_private)
    for source in sources:
        if is_url(source):
            yield next(fetched)
        else:
            yield Loaded(source, sys.stdin.buffer.read(MAX_BYTES + 1) if source == "-" else None)


def _fetch(urls: list[str], settings: Settings, allow_private: bool) -> Iterator[Loaded]:
    from tabletrail.crawler.fetch import fetch

    for url, page in zip(urls, fetch(urls, settings, allow_private=allow_private), strict=True):
        yield Loaded(url, page.body, page.url, page.content_type, page.error, page.notice)


def body_of(page: Loaded) -> bytes:
    """Raises PageError if there is none, or it is plainly not HTML."""
    if page.error:
        raise PageError(page.error)
    body = _read_file(page.source) if page.body is None else page.body
    for signature, kind in _OTHER_FORMATS.items():
        if body.startswith(signature):
            raise PageError(f"this is {kind}, not an HTML page")
    return body


def _read_file(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            # Asking for the limit outright would allocate it for every page.
            size = os.fstat(file.fileno()).st_size or MAX_BYTES
            return file.read(min(size, MAX_BYTES) + 1)
    except FileNotFoundError as error:
        looks_like_url = re.match(r"\w+://|www\.|[\w.-]+\.[a-z]{2,}/", path)
        raise PageError(
            "no such file" + "; a URL must begin with http:// or https://" * bool(looks_like_url)
        ) from error
    except OSError as error:
        raise PageError(f"cannot read the file: {error.strerror}") from error


@dataclass
class TypedTable:
    finding: TableFinding
    draft: TableRecords
    columns: list[TypedColumn]

    @property
    def caption(self) -> str:
        return self.draft.title

    @property
    def linked(self) -> bool:
        """Whether any record has a link to another page."""
        cells = (cell for column in self.draft.columns for cell in column.cells if cell.links)
        return any(not href.startswith(("#", "javascript:", "mailto:")) for cell in cells for href, _ in cell.links)

    def records(self, limit: int | None = None) -> list[tuple[object, ...]]:
        return list(zip(*(to_python(column.type.sql, column.values[:limit]) for column in self.columns), strict=True))


class Reading:
    """All that is made of one page: a finding for every table, and the data tables typed."""

    def __init__(self, page: Loaded, *, locale: str = "", force_reef: bool = False) -> None:
        self.source = page.source
        self._document = parse(body_of(page), page.url, page.content_type)
        self._reader = GridReader(self._document)
        self.findings = findings(self._reader, table_models(), force_reef=force_reef)
        self.refused = [refusal(finding) for finding in self.findings if finding.grid.refused]
        self.tables = [
            TypedTable(finding, draft, typed_columns(draft, self._document.language, locale))
            for finding in self.findings
            for draft in finding.drafts
        ]

    @cached_property
    def _context(self) -> Context:
        return Context(self._document.tree, self._reader.text, [table.finding.grid.element for table in self.tables])

    def heading(self, table: TypedTable) -> str:
        return self._context.heading(table.finding.grid.element)

    def page_table(self, table: TypedTable) -> PageTable:
        return PageTable(
            columns=[column.name for column in table.columns],
            types=[column.type.sql for column in table.columns],
            rows=table.records(),
            headers=[column.header for column in table.columns],
            units=[column.type.unit for column in table.columns],
            index=table.finding.grid.element.index,
            layout=table.finding.structure.layout,
            caption=table.caption,
            heading=self.heading(table),
            totals=table.draft.totals,
            notes=table.draft.notes,
        )
