"""Tells a matrix from a listing with a row key: one measure throughout, under the values of one dimension."""

import re
from collections import Counter

from tabletrail.extract.tables.structure import traits, words
from tabletrail.extract.tables.structure.trait_grid import TraitGrid

_NUMBERS = re.compile(r"[\d.,\s]*\d")
_STATUS = re.compile("[A-Z]{2,3}")
_GIVES_UNIT = re.compile(r"[(（][^A-Z]{1,20}[)）]$|[%$£€]")
_LEAST_SHARE_OF_A_UNIT = 0.95
_MONTHS = (
    "jan feb mar apr may jun jul aug sep oct nov dec", "jan feb mär apr mai jun jul aug sep okt nov dez",
    "jan fév mar avr mai jui jui aoû sep oct nov déc", "ene feb mar abr may jun jul ago sep oct nov dic",
)  # fmt: skip
# Under a named corner, a few columns such as 2023 and 2024 are more often a record's attributes.
_LEAST_COLUMNS_UNMARKED = 4
_ROWS_CHECKED = 30


def reason(table: TraitGrid, labels: str) -> str:
    """Why a listing with one column of row keys is a matrix; empty if it is not."""
    header = labels.rfind("H", 0, labels.index("D"))
    if header < 0 or table.width < 3:
        return ""
    slots = table.grid.rows
    columns = [cell.text for cell in slots[header][1:] if not words.is_only_total(cell.text)]
    if len(columns) < 2 or not all(columns) or len(set(columns)) < len(columns):
        return ""
    records = [r for r in table.full[: header + _ROWS_CHECKED] if labels[r] == "D"]
    keys = [slots[r][0] for r in records]
    dimension = _dimension(table, header, columns, {cell.text for cell in keys})
    corner = slots[header][0].text
    is_series = bool(dimension)
    if not dimension and not corner and len(columns) < table.width - 1:
        dimension = "the parts of a total"
    if not dimension or not records or not all(cell.text for cell in keys):
        return ""
    has_row_headers = not corner or "\\" in corner or all(cell.flags & traits.EMPHASIS for cell in keys)
    is_scale = all(found & traits.MEASURE for found in table.traits(header)[1:])
    is_crossed = has_row_headers or is_scale or len(columns) >= _LEAST_COLUMNS_UNMARKED
    if is_crossed and _is_one_measure(table, records, is_series):
        return f"it has one measure throughout, and its column headers are {dimension}"
    return ""


def _dimension(table: TraitGrid, header: int, columns: list[str], keys: set[str]) -> str:
    if 2 * len(keys.intersection(columns)) > len(columns):
        return "its row headers again"
    if _NUMBERS.search(columns[0]) and len({_NUMBERS.sub("0", text.replace(" ", "")) for text in columns}) == 1:
        is_value = all(
            found & traits.NUMERIC or found & traits.CODE
            for found in table.traits(header)[1:-1] or table.traits(header)[-1:]
        )
        return "a series" if is_value else ""
    periods = [text for text in columns if not words.END_OF_SERIES.fullmatch(text)]
    if len(periods) >= _LEAST_COLUMNS_UNMARKED and all(map(words.PERIOD.fullmatch, periods)):
        return "numbered periods" if len({_NUMBERS.sub("", text) for text in periods}) == 1 else ""
    months = " ".join(text[:3].lower() for text in columns)
    return "months" if len(columns) > 2 and any(months in year for year in _MONTHS) else ""


def _is_one_measure(table: TraitGrid, records: list[int], is_series: bool) -> bool:
    """Figures with one unit, bar remarks, marks such as "DNF" and a few odd cells, and row keys that give no units."""
    units: Counter[str | None] = Counter()
    marks: Counter[int] = Counter()
    with_figures: set[int] = set()
    for r in records:
        if _GIVES_UNIT.search(table.cells[r][0].text):
            return False
        for cell, found in zip(table.cells[r][1:], table.traits(r)[1:], strict=True):
            if found & traits.NUMERIC:
                units[traits.unit(cell.text)] += 1
                with_figures.add(cell.column)
            elif found & traits.WIDE or _STATUS.fullmatch(cell.text):
                marks[cell.column] += 1
            elif not found & traits.MARK:
                units[None] += 1
    # Outside a series, a column of nothing but codes is an attribute.
    if not is_series:
        units[None] += sum(count for column, count in marks.items() if column not in with_figures)
    return any(unit is not None and count >= _LEAST_SHARE_OF_A_UNIT * units.total() for unit, count in units.items())
