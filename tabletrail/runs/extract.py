"""Reads the tables of single pages, from files or URLs, with no database."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from tabletrail.base.memory import without_collection
from tabletrail.config.models import table_models
from tabletrail.errors import PageError, UsageError
from tabletrail.extract.html.document import MAX_BYTES
from tabletrail.extract.model import Layout, Page, RecordSet
from tabletrail.extract.reader import Reader
from tabletrail.extract.typed import TypedColumn, typed_columns
from tabletrail.extract.values import to_python
from tabletrail.extract.values.locales import check_locale
from tabletrail.output.frames import Rows

_URL = re.compile(r"https?://", re.IGNORECASE)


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
    source: str | os.PathLike[str],
    *,
    lists: bool = False,
    locale: str = "",
    force_reef: bool = False,
    render: bool = False,
) -> list[PageTable]:
    """The data tables of a saved page or a URL, in document order; or the records of JSON, a feed or a data file.

    With `lists`, a page's cards, lists and embedded JSON follow its tables.
    `locale`, such as `de-CH`, says how numbers and dates are written where the page's language is missing or wrong.
    `render` reads a URL in a browser, for tables that scripts build.
    Raises PageError if the page cannot be read, or one of its tables is past a limit.
    """
    if locale:
        check_locale(locale)
    [raw] = load([os.fspath(source)], render=render)
    reader = Reader(table_models(), frozenset(("lists", "embedded") if lists else ()), force_reef=force_reef)
    try:
        with without_collection():
            page = reader.read(body_of(raw), raw.url, raw.content_type, name=raw.source).page
            tables = [_page_table(table) for table in typed_tables(page, locale) if not table.source.is_side_list]
    except PageError as error:
        raise PageError(f"{raw.source}: {error}") from error
    if page.refused:
        raise PageError(f"{raw.source}: {page.refused[0]}")
    return tables


class RawPage(Struct):
    """A page to read."""

    source: str
    body: bytes = b""
    path: bytes = b""
    """A file's body is left for the process that reads it. Its name, being bytes, need not be valid UTF-8."""
    url: str = ""
    content_type: str = ""
    error: str = ""
    notice: str = ""


def is_url(source: str) -> bool:
    return _URL.match(source) is not None


def load(
    sources: Sequence[str], *, render: bool = False, hosts: Sequence[str] = (), allow_private: bool = True
) -> Iterator[RawPage]:
    """In the order given. A source is a path, a URL, or - for standard input.

    `hosts` are those, besides its own, that a rendered page may load from.
    Without `allow_private`, nothing of this machine or its network is read: only URLs at public addresses.
    """
    urls = [source for source in sources if is_url(source)]
    if not allow_private and len(urls) < len(sources):
        raise UsageError("a page must be a URL that begins with http:// or https://")
    if render and len(urls) < len(sources):
        raise UsageError("only a URL can be rendered in a browser, not a saved page")
    fetched = _fetch(urls, render, hosts, allow_private)
    for source in sources:
        if is_url(source):
            yield next(fetched)
        elif source == "-":
            yield RawPage(source, sys.stdin.buffer.read(MAX_BYTES + 1))
        else:
            yield RawPage(source.encode(errors="backslashreplace").decode(), path=os.fsencode(source))


def _fetch(urls: list[str], render: bool, hosts: Sequence[str], allow_private: bool) -> Iterator[RawPage]:
    from tabletrail.config.settings import Scope, Settings
    from tabletrail.crawler.fetch import fetch

    settings = Settings(render=render, scope=Scope(hosts=list(hosts)))
    for url, page in zip(urls, fetch(urls, settings, allow_private=allow_private), strict=True):
        yield RawPage(url, page.body, b"", page.url, page.content_type, page.error, page.notice)


def body_of(page: RawPage) -> bytes:
    """Raises PageError if there is none."""
    if page.error:
        raise PageError(page.error)
    return _read_file(os.fsdecode(page.path)) if page.path else page.body


def size_of(page: RawPage) -> int:
    """In bytes. A file that cannot be read has none."""
    try:
        return os.stat(page.path).st_size if page.path else len(page.body)  # noqa: PTH116  The name is bytes.
    except OSError:
        return 0


def _read_file(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            # Asking for the limit outright would allocate it for every page.
            size = os.fstat(file.fileno()).st_size or MAX_BYTES
            return file.read(min(size, MAX_BYTES) + 1)
    except FileNotFoundError as error:
        looks_like_url = re.match(r"\w+://|www\.|[\w.-]+\.[a-z]{2,}/", path)
        hint = "; a URL must begin with http:// or https://" if looks_like_url else ""
        raise PageError(f"no such file{hint}") from error
    except OSError as error:
        raise PageError(f"cannot read the file: {error.strerror}") from error


@dataclass
class TypedTable:
    """A record set with its columns typed, from its own page alone."""

    source: RecordSet
    columns: list[TypedColumn]

    def records(self, limit: int | None = None) -> list[tuple[object, ...]]:
        return list(zip(*(to_python(column.type.sql, column.values[:limit]) for column in self.columns), strict=True))

    def links(self) -> list[list[tuple[str, ...]]]:
        """The URLs in each cell. They go with the first of the columns that are made from one of the page's."""
        first = {column.position: place for place, column in reversed(list(enumerate(self.columns)))}
        empty: list[tuple[str, ...]] = [()] * len(self.columns)
        links = [empty] * len(self.source.rows)
        for link in self.source.links:
            if links[link.row] is empty:
                links[link.row] = empty.copy()
            links[link.row][first[link.column]] += (link.url,)
        return links


def typed_tables(page: Page, locale: str) -> list[TypedTable]:
    return [TypedTable(each, typed_columns(each, page.language, locale, page.years)) for each in page.tables]


def typed_facts(page: Page, locale: str) -> TypedTable | None:
    """The page's facts and labelled fields as one record. A crawl finds more fields, by comparing pages."""
    facts = page.facts
    if page.lines:
        from tabletrail.extract.fields.template import FieldTemplate

        facts = facts | FieldTemplate([page]).read(page.lines)
    if not facts:
        return None
    record = RecordSet(None, "vertical", list(facts), [list(facts.values())])
    return TypedTable(record, typed_columns(record, page.language, locale, page.years))


def _page_table(table: TypedTable) -> PageTable:
    source = table.source
    return PageTable(
        columns=[column.name for column in table.columns],
        types=[column.type.sql for column in table.columns],
        rows=table.records(),
        headers=[column.header for column in table.columns],
        units=[column.type.unit for column in table.columns],
        index=source.index,
        layout=source.layout,
        caption=source.caption,
        heading=source.heading,
        totals=source.totals,
        notes=source.notes,
    )
