"""One table's records as named, typed columns, from that table alone. A crawl types a column from all its pages."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from tabletrail.extract.names import identifier, suffixed, unique
from tabletrail.extract.tables.records import CellColumn, TableRecords
from tabletrail.extract.values import ColumnType, Evidence, convert, decide


class TypedColumn(Struct, gc=False):
    name: str
    header: str
    type: ColumnType
    values: Sequence[str | None]
    """As PostgreSQL reads them."""


def typed_columns(draft: TableRecords, language: str, locale: str) -> list[TypedColumn]:
    """A column with mixed units, or with cells that do not fit its type, is followed by a column of those."""
    names: set[str] = set()
    uses: dict[str, int] = {}
    columns = []
    for place, column in enumerate(draft.columns, 1):
        name = identifier(column.header or column.role, f"column_{place}")
        use = uses[name] = uses.get(name, 0) + 1
        name = unique(suffixed(name, str(use)) if use > 1 else name, names)
        for typed in _typed(column, name, language, locale):
            typed.name = unique(typed.name, names)
            names.add(typed.name)
            columns.append(typed)
    return columns


def _typed(column: CellColumn, name: str, language: str, locale: str) -> Iterator[TypedColumn]:
    cells = [cell.text for cell in column.cells]
    kind = decide(Evidence.enough_of(cells), header=column.header, language=language, locale=locale)
    converted = convert(kind, cells)
    yield TypedColumn(name, column.header, kind, converted.values)
    if converted.units is not None:
        reason = f"the unit of each value of {name}"
        yield TypedColumn(suffixed(name, "unit"), column.header, ColumnType(reason=reason), converted.units)
    if converted.misfits is not None:
        reason = f"the cells that do not fit {name}"
        yield TypedColumn(suffixed(name, "text"), column.header, ColumnType(reason=reason), converted.misfits)
