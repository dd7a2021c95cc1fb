"""What is worked out once for each table, so that search and statistics need not read its cells."""

import re
from collections.abc import Sequence
from hashlib import blake2b

import msgspec

from tabletrail.corpus.scripts import characters
from tabletrail.corpus.terms import CELL, HEADER, TITLE, TRAIT, Stemmer, terms
from tabletrail.extract.model import RecordSet
from tabletrail.extract.typed import column_names
from tabletrail.extract.values import Evidence, decide
from tabletrail.store.corpus.joins import value_hashes
from tabletrail.store.corpus.records import TableIndex, TableOrigin, TableProfile
from tabletrail.store.corpus.stemmers import Stemmers, stemmer_for
from tabletrail.store.server.connection import Connection

NUMERIC = ("bigint", "numeric")
NEVER_KEYS = ("numeric", "boolean")
"""Columns of these types are not offered for joins."""
_MOSTLY_PERCENT = 70
_TSVECTOR_BYTES = 1_000_000
_LONGEST_TITLES = 20_000
_LETTERS = re.compile(r"[^\W\d_]{1,60}")
_encode = msgspec.json.Encoder().encode


class Profiler:
    """`joinable` is for a corpus's own tables. A dataset's are copies, and a crawled site offers its relations."""

    def __init__(self, connection: Connection, locale: str, *, joinable: bool = False) -> None:
        self.stemmers, self.locale, self._joinable = Stemmers(connection), locale, joinable

    def profile(self, table: RecordSet, title: str, language: str) -> tuple[TableProfile, TableIndex]:
        columns = list(zip(*table.rows, strict=True))
        types = [self.column_type(h, cells, language) for h, cells in zip(table.headers, columns, strict=True)]
        headers, cells = " ".join(table.headers), " ".join(map(" ".join, columns))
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
            characters=characters(f"{headers} {cells}"),
            marks=marks(table, cells),
        )
        stemmer = self.stemmer_name(table, title, language)
        values = {}
        if self._joinable:
            named = zip(column_names(table), types, columns, strict=True)
            values = {name: value_hashes(cells) for name, type_, cells in named if type_ not in NEVER_KEYS}
        return profile, TableIndex(stemmer, _term_lists(table, title, types, self.stemmers.named(stemmer)), values)

    def look_up_stems(self, tables: Sequence[RecordSet], title: str, language: str) -> None:
        """Has the words of a page's tables stemmed in one query, where `profile` would make three for each table."""
        if tables:
            rows = (row for table in tables for row in (titles(table, title), table.headers, *table.rows))
            stems = self.stemmers.named(self.stemmer_name(tables[0], title, language))
            stems(set(_LETTERS.findall(" ".join(map(" ".join, rows)).casefold())))

    def column_type(self, header: str, cells: Sequence[str], language: str) -> str:
        return decide(Evidence.enough_of(cells), header=header, language=language, locale=self.locale).sql

    def stemmer_name(self, table: RecordSet, title: str, language: str) -> str:
        """That of the page's language. If the page declares none, the locale or else the script decides."""
        if language or self.locale:
            return stemmer_for(language or self.locale)
        scripts = characters(" ".join([title, *table.headers, *table.rows[0]]))
        by_script = {"Latin": "en", "Cyrillic": "ru", "Greek": "el", "Arabic": "ar", "Devanagari": "hi"}
        return stemmer_for(by_script[max(by_script, key=lambda script: scripts.get(script, 0))])

    def stemmer(self, origin: TableOrigin, table: RecordSet) -> Stemmer:
        return self.stemmers.named(self.stemmer_name(table, origin.title, origin.language))


def titles(table: RecordSet, page_title: str) -> list[str]:
    return [page_title, table.heading, table.caption]


def is_mostly_empty(cells: Sequence[str]) -> bool:
    return 100 * cells.count("") > _MOSTLY_PERCENT * len(cells)


def hashed(*parts: object) -> int:
    """A number that fits a bigint and is never negative."""
    return int.from_bytes(blake2b(_encode(parts), digest_size=8).digest()) >> 1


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


def _term_lists(table: RecordSet, title: str, types: list[str], stems: Stemmer) -> list[str]:
    """One list, unless it would overflow a tsvector. Then each has the titles and headers, and a run of rows."""
    common = [
        *(TRAIT + trait for trait in {table.layout, table.finder, *types}),
        *(TITLE + term for term in terms("\n".join(titles(table, title))[:_LONGEST_TITLES], stems)),
        *(HEADER + term for term in terms("\n".join(table.headers)[:_LONGEST_TITLES], stems)),
    ]

    def lists(text: str) -> list[str]:
        listed = " ".join([*common, *(CELL + term for term in terms(text, stems))])
        if len(listed.encode()) < _TSVECTOR_BYTES or len(text) < _LONGEST_TITLES:
            return [listed]
        half = len(text) // 2
        middle = max(text.rfind("\n", half // 2, half), 0) or half
        return lists(text[:middle]) + lists(text[middle:])

    cells = dict.fromkeys(cell for row in (*table.rows, *table.totals, table.notes) for cell in row)
    return lists("\n".join(cell.replace("\n", " ") for cell in cells))
