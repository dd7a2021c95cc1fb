"""What is worked out once for each table, so that search and statistics need not read its cells."""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import chain

import msgspec

from tabletrail.corpus.scripts import characters
from tabletrail.extract.model import Page, RecordSet
from tabletrail.extract.typed import column_names
from tabletrail.extract.values import Evidence, decide
from tabletrail.store.corpus.records import CorpusPage, PageUpdate, TableIndex, TableOrigin, TableProfile, TermList
from tabletrail.store.corpus.stemmers import stemmer_for
from tabletrail.store.corpus.terms import CELL, HEADER, TITLE, TRAIT, unstemmed_terms, value_hashes

NUMERIC = ("bigint", "numeric")
NEVER_KEYS = ("numeric", "boolean")
"""Columns of these types are not offered for joins."""
_MOSTLY_PERCENT = 70
_MOST_TERM_BYTES = 500_000
"""Half of what a tsvector holds, which leaves room for the stems."""
_LONGEST_TITLES = 20_000
_encode = msgspec.json.Encoder().encode


def page_update(page: CorpusPage, read: Page, locale: str, *, joinable: bool = False) -> PageUpdate:
    """Completes `page` from its reading."""
    page.title, page.language = page.title or read.title or read.heading, page.language or read.language
    page.present, page.rejected = True, read.rejected
    tables = {at: table for at, table in enumerate(read.tables) if _stands_alone(table)}
    return PageUpdate(page, {at: profiled(table, page, locale, joinable=joinable) for at, table in tables.items()})


def _stands_alone(records: RecordSet) -> bool:
    """A bare list of links, a box beside the main content or a lone JSON object is of use only to a crawl."""
    if records.finder in ("table", "sheet"):
        return bool(records.rows)
    return not records.secondary and len(records.rows) > 1 and len(records.headers) > 1


def profiled(
    table: RecordSet, page: CorpusPage | TableOrigin, locale: str, *, joinable: bool = False
) -> tuple[TableProfile, TableIndex]:
    """`joinable` is for a corpus's own tables. A dataset's are copies, and a crawled site offers its relations."""
    columns = list(zip(*table.rows, strict=True))
    types = [column_type(*each, page.language, locale) for each in zip(table.headers, columns, strict=True)]
    cells = " ".join(map(" ".join, columns))
    profile = TableProfile(
        caption=table.caption,
        heading=table.heading,
        layout=table.layout,
        kind=table.finder,
        rows=len(table.rows),
        columns=len(table.headers),
        headers=table.headers,
        types=types,
        sparse_columns=sum(map(is_mostly_empty, columns)),
        characters=characters(" ".join([*table.headers, cells])),
        marks=marks(table, cells),
    )
    named = zip(column_names(table), types, columns, strict=True) if joinable else ()
    values = {name: _array(value_hashes(column)) for name, type_, column in named if type_ not in NEVER_KEYS}
    return profile, TableIndex(stemmer_of(table, page, locale), _term_lists(table, page.title, types), values)


def column_type(header: str, cells: Sequence[str], language: str, locale: str) -> str:
    return decide(Evidence.enough_of(cells), header=header, language=language, locale=locale).sql


def stemmer_of(table: RecordSet, page: CorpusPage | TableOrigin, locale: str) -> str:
    """That of the page's language. If the page declares none, the locale or else the script decides."""
    if page.language or locale:
        return stemmer_for(page.language or locale)
    scripts = characters(" ".join([page.title, *table.headers, *table.rows[0]]))
    by_script = {"Latin": "en", "Cyrillic": "ru", "Greek": "el", "Arabic": "ar", "Devanagari": "hi"}
    return stemmer_for(by_script[max(by_script, key=lambda script: scripts.get(script, 0))])


def titles(table: RecordSet, page_title: str) -> list[str]:
    return [page_title, table.heading, table.caption]


def is_mostly_empty(cells: Sequence[str]) -> bool:
    return 100 * cells.count("") > _MOSTLY_PERCENT * len(cells)


def hashed(*parts: object) -> int:
    """A number that fits a bigint and is never negative."""
    return int.from_bytes(blake2b(_encode(parts), digest_size=8).digest()) >> 1


def storable(text: str) -> str:
    """PostgreSQL takes no NUL, and a file's name need not be Unicode."""
    return text if text.isprintable() else text.encode(errors="replace").decode().replace("\0", "\ufffd")


def marks(table: RecordSet, cells: str) -> list[int]:
    """A table is the same one if it is unchanged, or else starts or ends alike, or else is labelled alike."""
    headers, labels, content = table.headers, (table.heading, table.caption), hashed(table.headers, cells)
    return [
        hashed(content, labels),
        content,
        hashed(headers, labels, table.rows[0]),
        hashed(headers, labels, table.rows[-1]),
        hashed(headers, labels, table.rows[0][0]),
        hashed(headers, labels),
        hashed(headers, table.rows[0]),
        hashed(labels, [row[0] for row in table.rows]),
    ]


def _array(numbers: list[int]) -> str:
    """As PostgreSQL reads it. The driver would take several times as long."""
    return "{" + _encode(numbers)[1:-1].decode() + "}"


def _term_lists(table: RecordSet, title: str, types: list[str]) -> list[TermList]:
    """One list, unless it would overflow a tsvector. Then each has the titles and headers, and a run of rows."""
    common, to_stem = [TRAIT + trait for trait in {table.layout, table.finder, *types}], {}
    for place, texts in ((TITLE, titles(table, title)), (HEADER, table.headers)):
        terms, words = unstemmed_terms("\n".join(texts)[:_LONGEST_TITLES])
        common += [place + term for term in terms]
        to_stem[place] = " ".join(words)

    def lists(text: str) -> list[TermList]:
        terms, words = unstemmed_terms(text)
        listed = " ".join([*common, *terms])  # A cell's terms have no prefix.
        if len(listed.encode()) < _MOST_TERM_BYTES or len(text) < _LONGEST_TITLES:
            return [TermList(listed, to_stem | {CELL: " ".join(words)})]
        half = len(text) // 2
        middle = max(text.rfind("\n", half // 2, half), 0) or half
        return lists(text[:middle]) + lists(text[middle:])

    cells = dict.fromkeys(chain(*table.rows, *table.totals, table.notes))
    return lists("\n".join([cell.replace("\n", " ") for cell in cells]))
