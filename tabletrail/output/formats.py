"""Writes rows as text, as they come. Numbers keep every digit, and a page's text never becomes a formula or a code."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import chain, islice
from typing import Any, TextIO

import msgspec
from rich.cells import cell_len, set_cell_size

from tabletrail.base.wording import HIGH_CONTROLS, printable
from tabletrail.extract.names import unique

Row = Sequence[Any]
Writer = Callable[[TextIO, Sequence[str], Iterable[Row]], int]
"""Takes a file, the column names and the rows, and returns how many rows it wrote."""

# What a terminal would act on, besides the ASCII controls that JSON escapes anyway: C1 codes and bidi overrides.
_HIGH_CONTROL = re.compile(f"[{HIGH_CONTROLS}]")

# Apostrophes are skipped so that the guard can be undone: a text that already looks guarded gets one more.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")
_HARMLESS = re.compile(r"-+|\+|-\d+(\.\d+)?")
# Quotes also tell an empty text from NULL, and a code from a number. Some locales split cells at semicolons.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^[\d\s\\]|^$')

_TEXTUAL = (str, list, tuple, dict)
_SAMPLE_ROWS = _CSV_BATCH_ROWS = 1000
_NARROWEST = 12


def to_json(value: object) -> str:
    """Compact JSON, with decimals as exact numbers and dates as ISO text."""
    text = _JSON.encode(value).decode()
    return text if text.isprintable() else _HIGH_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _json_number(number: Decimal) -> object:
    return msgspec.Raw(f"{number:f}") if number.is_finite() else str(number)


_JSON = msgspec.json.Encoder(decimal_format=_json_number, enc_hook=str)


_SPELLINGS: dict[type, Callable[[Any], str]] = {
    type(None): lambda _: "",
    bool: lambda value: "true" if value else "false",
    Decimal: "{:f}".format,
    list: to_json,
    tuple: to_json,
    dict: to_json,
}


def to_text(value: object) -> str:
    return _SPELLINGS.get(type(value), str)(value)


def distinct(columns: Sequence[str]) -> list[str]:
    """Names that can be keys. `SELECT *` over a join repeats some, and none of their values may be lost."""
    names: list[str] = []
    for name in columns:
        names.append(unique(name, {*columns, *names}) if name in names else name)
    return names


def write_json(out: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> int:
    """An array of objects."""
    keys, count = distinct(columns), 0
    for count, row in enumerate(rows, 1):
        out.write(("[\n" if count == 1 else ",\n") + to_json(dict(zip(keys, row, strict=True))))
    out.write("\n]\n" if count else "[]\n")
    return count


def write_jsonl(out: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> int:
    """An object on each line."""
    keys, count = distinct(columns), 0
    for row in rows:
        out.write(to_json(dict(zip(keys, row, strict=True))) + "\n")
        count += 1
    return count


def write_csv(out: TextIO, columns: Sequence[str], rows: Iterable[Row], *, for_terminal: bool = False) -> int:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front. NULL is an empty, unquoted field."""
    count, rows = -1, iter(rows)
    batch: list[Row] = [columns]
    while batch:
        fields = zip(*map(_csv_column, zip(*batch, strict=True)), strict=True) if columns else [()] * len(batch)
        # Readers skip a blank line, and with it a row whose only value is NULL.
        lines = [line or '""' for line in map(",".join, fields)]
        out.write("\n".join(map(printable, lines) if for_terminal else lines) + "\n")
        count += len(batch)
        batch = list(islice(rows, _CSV_BATCH_ROWS))
    return count


def _csv_column(values: Sequence[Any]) -> Iterable[str]:
    """Values of one type are spelt without asking each for its type, and a text that repeats is checked once."""
    kinds = set(map(type, values))
    if kinds <= {str, type(None)}:
        return map({value: _csv_field(value) for value in set(values)}.__getitem__, values)
    if len(kinds) == 1 and not isinstance(values[0], _TEXTUAL):
        return map(_SPELLINGS.get(kinds.pop(), str), values)
    return map(_csv_field, values)


def _csv_field(value: object) -> str:
    text = to_text(value)
    if not isinstance(value, _TEXTUAL):
        return text
    if _FORMULA.match(text) and not _HARMLESS.fullmatch(text):
        text = f"'{text}"
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def write_table(out: TextIO, columns: Sequence[str], rows: Iterable[Row], width: int | None = None) -> int:
    """Aligned columns, sized by the first rows. To fit a `width`, long text is cut short; other values never are."""
    rows = iter(rows)
    sample = list(islice(rows, _SAMPLE_ROWS))
    sizes, floors, to_right = [], [], []
    for index, name in enumerate(columns):
        values = [row[index] for row in sample if row[index] is not None]
        sizes.append(max(cell_len(printable(to_text(value))) for value in (name, *values)))
        uncut = (cell_len(to_text(value)) for value in values if not isinstance(value, _TEXTUAL))
        floors.append(max(_NARROWEST, cell_len(printable(name)), *uncut))
        to_right.append(bool(values) and all(type(value) in (int, float, Decimal) for value in values))
    limits = _share(sizes, floors, width - 2 * (len(columns) - 1)) if width else sizes

    def line(row: Row) -> str:
        cells = zip(row, sizes, limits, to_right, strict=True)
        return "  ".join(_cell(value, limit, right, cut=limit < size) for value, size, limit, right in cells).rstrip()

    out.write(f"{line(columns)}\n{'  '.join('─' * limit for limit in limits)}\n")
    count = 0
    for row in chain(sample, rows):
        out.write(line(row) + "\n")
        count += 1
    return count


def _share(sizes: list[int], floors: list[int], room: int) -> list[int]:
    """The widest sizes that fit the room, taking from the widest columns first."""
    limits = sizes
    for cap in range(max(room, 1), 0, -1):
        limits = [min(size, max(cap, floor)) for size, floor in zip(sizes, floors, strict=True)]
        if sum(limits) <= room:
            break
    return limits


def _cell(value: object, size: int, right: bool, *, cut: bool) -> str:
    text = printable(to_text(value))
    spare = size - cell_len(text)
    if spare < 0 and cut and isinstance(value, _TEXTUAL):
        return set_cell_size(text, size - 1) + "…"
    return " " * spare + text if right else text + " " * spare
