"""Converts a batch of cells to a column's type."""

from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache, partial

from msgspec import Struct
from msgspec.structs import replace

from tabletrail.extract.values import centuries, dates, dotted, times
from tabletrail.extract.values.forms import FORMS, NUMBERS, READINGS
from tabletrail.extract.values.model import ColumnType, SqlType
from tabletrail.extract.values.shapes import Memo, lines, mask

_NULL = ("blank", "missing")
_READERS: dict[SqlType, Callable[[str], object]] = {
    "text": str,
    "bigint": int,
    "numeric": Decimal,
    "boolean": "true".__eq__,
    "date": date.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "timestamptz": datetime.fromisoformat,
    "time": time.fromisoformat,
    "interval": times.Duration.parse,
}
_COMMA_TO_POINT = bytes.maketrans(b",", b".")
_CLUTTER = {sign: bytes(set(range(256)) - set(f"0123456789-\n{sign}".encode())) for sign in ".,"}


class Converted(Struct, gc=False):
    """Lists as long as the batch."""

    values: list[str | None]
    """As PostgreSQL reads them; None for a blank, a missing-value mark or a misfit."""
    units: list[str | None] | None = None
    """Each cell's unit, if the column has mixed units."""
    misfits: list[str | None] | None = None
    """The text of each cell that does not fit; None if neither the column nor this batch has such a cell."""


def convert(column_type: ColumnType, cells: Sequence[str]) -> Converted:
    if column_type.sql == "text":
        return Converted([cell or None for cell in _storable(cells)])
    if not cells:
        return Converted([], [] if column_type.mixed_units else None, [] if column_type.misfits else None)
    text = lines(cells)
    if (iso := dates.read_iso(text)) and iso[0].kind == column_type.sql:
        return Converted(
            [value or None for value in iso[1]], None, [None] * len(cells) if column_type.misfits else None
        )
    shapes = mask(text).split("\n")
    if column_type.sql in ("bigint", "numeric"):
        values = _numbers(column_type, text, shapes)
    elif column_type.sql == "boolean":
        values = [_boolean(shape) for shape in shapes]
    else:
        values = list(map(_dates_and_times(column_type).__getitem__, text.split("\n")))
    return Converted(values, _units(column_type, shapes, values), _misfits(column_type, cells, shapes, values))


def to_python(sql: SqlType, values: Sequence[str | None]) -> list[object]:
    """Converted values as str, int, Decimal, bool, date, datetime, time or timedelta."""
    if sql == "text":
        return list(values)
    read = _READERS[sql]
    if all(values):
        return list(map(read, filter(None, values)))
    return [None if value is None else read(value) for value in values]


def _storable(cells: Sequence[str]) -> Sequence[str]:
    """PostgreSQL's text cannot hold NUL, so it becomes the replacement character, as in an HTML attribute."""
    return [cell.replace("\0", "\ufffd") for cell in cells] if "\0" in "".join(cells) else cells


def _numbers(column: ColumnType, text: str, shapes: list[str]) -> list[str | None]:
    """Strips the whole batch down to its digits at once, then mends the cells for which that is not enough."""
    values: list[str | None] = [*_strip(text, column.conventions[-1]).split("\n")]
    strippable = _strippable(column.sql, column.conventions, column.refused)
    if not all(map(strippable.__getitem__, shapes)):
        for at, (cell, shape) in enumerate(zip(text.split("\n"), shapes, strict=True)):
            if not strippable[shape]:
                values[at] = _number(column, cell, shape)
    return values


def _strip(text: str, sign: str) -> str:
    return text.encode(errors="surrogatepass").translate(_COMMA_TO_POINT, _CLUTTER[sign or "."]).decode()


@lru_cache(maxsize=16)
def _strippable(sql: SqlType, conventions: tuple[str, ...], refused: tuple[str, ...]) -> Memo[bool]:
    """A shape is itself a number, so it can show whether stripping gives what reading gives."""
    column = ColumnType(sql, conventions=conventions, refused=refused)
    return Memo(lambda shape: _number(column, shape, shape) == _strip(shape, conventions[-1]), False)


def _number(column: ColumnType, cell: str, shape: str) -> str | None:
    convention = column.convention(FORMS[shape])
    number = None if convention is None else NUMBERS[shape]
    if number is None or convention is None:
        return None
    text = number.write(cell, convention)
    return text.partition(".")[0] if column.sql == "bigint" else text  # Only zeros can follow the point.


def _boolean(shape: str) -> str | None:
    form = FORMS[shape]
    return None if form.kind != "boolean" else "true" if "true" in form.traits else "false"


def _dates_and_times(column: ColumnType) -> Memo[str | None]:
    """Columns that are read alike share what has been converted."""
    return _memo(replace(column, reason="", misfits=0))


@lru_cache(maxsize=8)
def _memo(column: ColumnType) -> Memo[str | None]:
    return Memo(partial(_time if column.sql in ("time", "interval") else _date, column), None)


def _date(column: ColumnType, cell: str) -> str | None:
    reading = READINGS[cell]
    convention = column.convention(reading.form)
    if convention is None:
        return None
    value = reading.values[convention]
    if reading.form.short_date:
        value = f"{centuries.in_full(reading.form.short_date[1], column.last_year)}{value[4:]}"
    return value if reading.form.kind == column.sql else f"{value} 00:00:00"


def _time(column: ColumnType, cell: str) -> str | None:
    if "." in column.conventions and dotted.CELL.match(cell):
        cell = cell.replace(".", ":")
    convention = column.convention(READINGS[cell].form)
    return None if convention is None else times.read(cell).values[convention]


def _units(column: ColumnType, shapes: list[str], values: list[str | None]) -> list[str | None] | None:
    if not column.mixed_units:
        return None
    return [FORMS[shape].unit or None if value else None for shape, value in zip(shapes, values, strict=True)]


def _misfits(
    column: ColumnType, cells: Sequence[str], shapes: list[str], values: list[str | None]
) -> list[str | None] | None:
    if all(values):
        return [None] * len(cells) if column.misfits else None
    misfits = [
        None if value or FORMS[shape].kind in _NULL else cell
        for cell, shape, value in zip(_storable(cells), shapes, values, strict=True)
    ]
    return misfits if column.misfits or any(misfits) else None
