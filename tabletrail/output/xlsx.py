"""An Excel workbook with a sheet for each dataset. Numbers and dates are typed, and text is never a formula."""

import re
import sys
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

import xlsxwriter

from tabletrail.output.datasets import Dataset, ExportColumn
from tabletrail.output.floats import is_in_range, with_exact_text
from tabletrail.output.formats import to_json, to_text
from tabletrail.output.report import Exported

# Excel's own limits.
MOST_ROWS = 1_048_576
_LONGEST_TEXT = 32_767
_LONGEST_SHEET_NAME = 31
_FIRST_DAY = date(1900, 3, 1)
"""Excel has no earlier years, and counts a 29 February 1900 that other programs do not."""

_NUMBER_FORMATS = {
    "bigint": "0",
    "date": "yyyy-mm-dd",
    "timestamp": "yyyy-mm-dd hh:mm:ss",
    "timestamptz": "yyyy-mm-dd hh:mm:ss",
    "time": "[hh]:mm:ss",
    "interval": "[h]:mm:ss",
    "text": "@",
}
_NARROWEST, _WIDEST = 12, 40

_Write = Callable[[Any, int, int, Any], object]
"""Takes a sheet, a row, a column and a value."""


def write_xlsx(path: Path, datasets: Sequence[Dataset], report: Exported) -> None:
    options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
    with xlsxwriter.Workbook(path, options) as book:
        writer = _BookWriter(book, report)
        for dataset in datasets:
            writer.add(with_exact_text(dataset, report, sys.float_info.dig))


class _BookWriter:
    def __init__(self, book: Any, report: Exported) -> None:
        self._book, self._report = book, report
        self._formats = {kind: book.add_format({"num_format": text}) for kind, text in _NUMBER_FORMATS.items()}
        self._bold = book.add_format({"bold": True})
        self._sheet_names = {"history"}  # Excel reserves it.
        self._continued = 0

    def add(self, dataset: Dataset) -> None:
        writers = [self._writer(dataset, column) for column in dataset.columns]
        sheet, row, count = self._sheet(dataset.name, dataset.column_names), 0, 0
        for values in dataset.rows():
            if (row := row + 1) == MOST_ROWS:
                sheet, row = self._sheet(dataset.name, dataset.column_names), 1
                self._note(f"{dataset.name} has more rows than a sheet holds, and goes on in {sheet.name}.")
            for column, (write, value) in enumerate(zip(writers, values, strict=True)):
                if value is not None:
                    write(sheet, row, column, value)
            count += 1
        self._report.rows[dataset.name] = count

    def _sheet(self, wanted: str, headers: list[str]) -> Any:
        base = re.sub(r"[\[\]:*?/\\']", "_", wanted)
        name, number = base[:_LONGEST_SHEET_NAME], 1
        while name.lower() in self._sheet_names:
            suffix = f" ({(number := number + 1)})"
            name = base[: _LONGEST_SHEET_NAME - len(suffix)] + suffix
        self._sheet_names.add(name.lower())
        sheet = self._book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        for column, header in enumerate(headers):
            sheet.set_column(column, column, min(max(len(header) + 2, _NARROWEST), _WIDEST))
            sheet.write_string(0, column, header, self._bold)
        return sheet

    def _writer(self, dataset: Dataset, column: ExportColumn) -> _Write:
        style, place = self._formats.get(column.type), f"{dataset.name}.{column.name}"

        def number(sheet: Any, row: int, at: int, value: int | Decimal) -> None:
            if isinstance(value, int) and abs(value) >= 10**sys.float_info.dig:
                self._note(f"{place} has whole numbers of over 15 digits, which are written as text.")
                self._text(sheet, row, at, value)
            else:
                sheet.write_number(row, at, float(value), style)

        def moment(sheet: Any, row: int, at: int, value: date | time | timedelta) -> None:
            if isinstance(value, datetime) and value.tzinfo:
                value = value.astimezone(UTC).replace(tzinfo=None)
            if isinstance(value, date) and value.toordinal() < _FIRST_DAY.toordinal():
                self._note(f"{place} has dates before March 1900, which are written as text.")
                self._text(sheet, row, at, value)
            elif isinstance(value, timedelta):
                sheet.write_number(row, at, value / timedelta(days=1), style)
            else:
                sheet.write_datetime(row, at, value, style)

        if column.type == "bigint" or (column.digits and is_in_range(column.digits)):
            return number
        if column.type == "boolean":
            return lambda sheet, row, at, value: sheet.write_boolean(row, at, value)
        if column.type == "jsonb":
            return lambda sheet, row, at, value: self._text(sheet, row, at, to_json(value))
        if column.type == "numeric":
            self._report.note_text_numbers(dataset.name, column.name)
        return moment if style and column.type != "text" else self._text

    def _text(self, sheet: Any, row: int, column: int, value: object) -> None:
        text, style = to_text(value), self._formats["text"]
        sheet.write_string(row, column, text[:_LONGEST_TEXT], style)
        for start in range(_LONGEST_TEXT, len(text), _LONGEST_TEXT):
            self._continued += 1
            place = f"{sheet.name}!{xlsxwriter.utility.xl_rowcol_to_cell(row, column)}"
            self._text(self._continuations, self._continued, 0, place)
            self._text(self._continuations, self._continued, 1, text[start : start + _LONGEST_TEXT])

    @cached_property
    def _continuations(self) -> Any:
        sheet = self._sheet("long texts", ["cell", "goes on with"])
        self._note(f"Texts of over {_LONGEST_TEXT:,} characters go on in the sheet {sheet.name!r}.")
        return sheet

    def _note(self, note: str) -> None:
        if note not in self._report.notes:
            self._report.notes.append(note)
