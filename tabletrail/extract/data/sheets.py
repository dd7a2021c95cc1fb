"""CSV files and workbooks as rows of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import islice, takewhile, zip_longest
from typing import NamedTuple

from tabletrail.errors import PageError
from tabletrail.extract.html.text import tidy
from tabletrail.extract.model import MAX_CELLS
from tabletrail.extract.values.machine import unambiguous

_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)
_FIGURE = re.compile(r"-?\d[\d.,]*")
_DIGITS_APART = re.compile(r"\d[.,]\d")
_WITH_DECIMAL_COMMA = re.compile(r"-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
_SURE_DECIMAL_COMMA = re.compile(r",\d\d?$")
_SAMPLE_ROWS = 60
_EXCEL_DIGITS = 15
_NO_DATE = time(0)
"""What calamine gives for a date before the first that Excel can show."""


class Worksheet(NamedTuple):
    name: str
    rows: list[list[str]]
    """All of one length."""
    spans: list[tuple[int, int, int, int]]
    """The row, column, height and width of each merged range."""


def csv_sheet(text: str) -> Worksheet:
    if declared := _DECLARED_DELIMITER.match(text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _evenness(text, each))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    try:
        rows = [list(map(_cell, row)) for row in reader]
    except csv.Error as error:
        raise PageError(f"the CSV file is not valid at line {reader.line_num}: {error}") from None
    width = max(map(len, rows), default=0)
    # Short lines above a blank one are a title, whose commas part no cells.
    above = list(takewhile(lambda row: 0 < len(row) < width, rows))
    if rows[len(above) : len(above) + 1] == [[]]:
        rows[: len(above)] = [[f"{delimiter} ".join(filter(None, row))] for row in above]
    _check_size(len(rows) * width)
    rows = [row + [""] * (width - len(row)) for row in rows]
    if delimiter == ";":
        rows = list(map(list, zip(*map(_with_decimal_points, zip(*rows, strict=True)), strict=True)))
    return Worksheet("", rows, [])


def _with_decimal_points(cells: Sequence[str]) -> Sequence[str]:
    """A spreadsheet writes semicolons where the comma marks decimals. A site's other files may use a point."""
    figures = [cell for cell in cells if _FIGURE.fullmatch(cell) or _DIGITS_APART.search(cell)]
    if not any(map(_SURE_DECIMAL_COMMA.search, figures)) or not all(map(_WITH_DECIMAL_COMMA.fullmatch, figures)):
        return cells
    return unambiguous([cell.replace(".", "").replace(",", ".") if _FIGURE.fullmatch(cell) else cell for cell in cells])


def _evenness(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows a delimiter cuts into equally many fields, and how many fields those are.

    `csv.Sniffer` needs all rows to agree, which a title or a note above the header defeats.
    """
    sample = io.StringIO(text[: csv.field_size_limit()], newline="")
    widths = Counter(len(row) for row in islice(csv.reader(sample, delimiter=delimiter), _SAMPLE_ROWS) if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _cell(text: str) -> str:
    return "\n".join(filter(None, map(tidy, text.splitlines()))) if "\n" in text else tidy(text)


def workbook_sheets(body: bytes, *, is_ods: bool) -> Iterator[Worksheet]:
    """The visible sheets of an XLSX, XLS or ODS file. A formula gives the value that was saved with it."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    cells = 0
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(body))
        for listed in workbook.sheets_metadata:
            if listed.typ != SheetTypeEnum.WorkSheet or listed.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(listed.name, load_merged_cells=not is_ods)
            _check_size(cells := cells + sheet.height * sheet.width)
            if sheet.start is None:
                continue
            top, left = sheet.start
            merged = None if is_ods else sheet.merged_cell_ranges  # calamine does not read those of ODS.
            spans = [
                (row - top, column - left, last_row - row + 1, last_column - column + 1)
                for (row, column), (last_row, last_column) in merged or ()
                if row >= top and column >= left
            ]
            columns = map(_column, zip_longest(*sheet.to_python(), fillvalue=""))
            yield Worksheet(listed.name, list(map(list, zip(*columns, strict=True))), spans)
    except CalamineError as error:
        raise PageError(f"the workbook cannot be read: {error}") from None


def _column(values: tuple[object, ...]) -> list[str]:
    texts = list(map(_text, values))
    if _NO_DATE in values and any(isinstance(value, date) for value in values):
        texts = ["before 1900" if value == _NO_DATE else text for value, text in zip(values, texts, strict=True)]
    return unambiguous(texts) if any(isinstance(value, float) for value in values) else texts


def _text(value: object) -> str:
    match value:
        case str():
            return _cell(value)
        case bool():
            return str(value).lower()
        case float():
            # A spreadsheet shows 0.1 + 0.2 as 0.3, since it keeps 15 digits.
            return str(int(value)) if value.is_integer() else f"{value:.{_EXCEL_DIGITS}g}"
        case datetime() | date() | time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise PageError(f"it has more than the limit of {MAX_CELLS:,} cells")
