"""One table's records as named, typed columns, from that table alone. A crawl types a column from all its pages."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from tabletrail.extract.model import RecordSet
from tabletrail.extract.names import identifier, suffixed, unique
from tabletrail.extract.values import ColumnType, Evidence, convert, decide, parts


class TypedColumn(Struct, gc=False):
    name: str
    header: str
    type: ColumnType
    values: Sequence[str | None]
    """As PostgreSQL reads them."""
    position: int = -1
    """The column of the record set that it is made from."""


class _Hints(NamedTuple):
    language: str
    locale: str
    years: Collection[int]


def typed_columns(records: RecordSet, language: str, locale: str, years: Collection[int] = ()) -> list[TypedColumn]:
    """A column is followed by columns of its mixed units, its misfits, or the parts that its cells share."""
    names: set[str] = set()
    columns, hints = [], _Hints(language, locale, years)
    named = zip(records.headers, column_names(records), zip(*records.rows, strict=True), strict=True)
    for position, (header, plain_name, cells) in enumerate(named):
        name = unique(plain_name, names)
        for typed in _with_parts(header, cells, name, hints):
            typed.name = unique(typed.name, names)
            typed.position = position
            names.add(typed.name)
            columns.append(typed)
    return columns


def _with_parts(header: str, cells: Sequence[str], name: str, hints: _Hints) -> Iterator[TypedColumn]:
    yield from (whole := list(_typed(header, cells, name, hints)))
    if whole[0].type.sql == "text" and (keys := parts.shared_parts(cells)):
        for key, part_name in parts.part_names(name, keys, cells).items():
            yield from _typed(parts.part_header(header, key), parts.part_cells(key, cells), part_name, hints)


def column_names(records: RecordSet) -> list[str]:
    """Each column's name in SQL. No two are the same."""
    names: dict[str, None] = {}
    uses: dict[str, int] = {}
    for position, header in enumerate(records.headers):
        name = identifier(header or records.made_columns.get(position, ""), f"column_{position + 1}")
        use = uses[name] = uses.get(name, 0) + 1
        names[unique(suffixed(name, str(use)) if use > 1 else name, names)] = None
    return list(names)


def _typed(header: str, cells: Sequence[str], name: str, hints: _Hints) -> Iterator[TypedColumn]:
    kind = decide(
        Evidence.enough_of(cells), header=header, language=hints.language, locale=hints.locale, years=hints.years
    )
    converted = convert(kind, cells)
    yield TypedColumn(name, header, kind, converted.values)
    if converted.units is not None:
        reason = f"the unit of each value of {name}"
        yield TypedColumn(suffixed(name, "unit"), header, ColumnType(reason=reason), converted.units)
    if converted.misfits is not None:
        reason = f"the cells that do not fit {name}"
        yield TypedColumn(suffixed(name, "text"), header, ColumnType(reason=reason), converted.misfits)
