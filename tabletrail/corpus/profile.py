"""What is worked out once for each table, so that search and statistics need not read its cells."""

from collections.abc import Sequence
from hashlib import blake2b

import msgspec

from tabletrail.corpus import words as fields
from tabletrail.corpus.scripts import characters
from tabletrail.corpus.words import words
from tabletrail.extract.model import RecordSet
from tabletrail.extract.values import Evidence, decide
from tabletrail.store.corpus.records import TableRecord

NUMERIC = ("bigint", "numeric")
_MOSTLY_PERCENT = 70
_encode = msgspec.json.Encoder().encode


def profile(table: RecordSet, title: str, language: str, locale: str) -> TableRecord:
    columns = list(zip(*table.rows, strict=True))
    types = [column_type(header, cells, language, locale) for header, cells in zip(table.headers, columns, strict=True)]
    headers, cells = " ".join(table.headers), " ".join(map(" ".join, columns))
    found = [
        *(fields.TITLE + word for word in words(titles(table, title))),
        *(fields.HEADER + word for word in words(headers)),
        *(fields.TYPE + type_ for type_ in set(types)),
        fields.LAYOUT + table.layout,
        *words(cells),
    ]
    return TableRecord(
        caption=table.caption,
        heading=table.heading,
        layout=table.layout,
        rows=len(table.rows),
        columns=len(table.headers),
        headers=table.headers,
        types=types,
        sparse_columns=sum(map(is_mostly_empty, columns)),
        characters=characters(f"{headers} {cells}"),
        marks=_marks(table, cells),
        words=" ".join(found),
        content=_encode(table),
    )


def titles(table: RecordSet, page_title: str) -> str:
    return f"{page_title}\n{table.heading}\n{table.caption}"


def column_type(header: str, cells: Sequence[str], language: str, locale: str) -> str:
    return decide(Evidence.enough_of(cells), header=header, language=language, locale=locale).sql


def is_mostly_empty(cells: Sequence[str]) -> bool:
    return 100 * cells.count("") > _MOSTLY_PERCENT * len(cells)


def hashed(*parts: object) -> int:
    """A number that fits a bigint and is never negative."""
    return int.from_bytes(blake2b(_encode(parts), digest_size=8).digest()) >> 1


def _marks(table: RecordSet, cells: str) -> list[int]:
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
