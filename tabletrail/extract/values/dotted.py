"""Tells decimals from the other things that are written with one point: 8.30, 10.2023, 3.10 and 18.060."""

import re
from collections import Counter
from collections.abc import Collection

from tabletrail.extract.values import headers

CELL = re.compile(r"^\d{1,4}\.\d{1,4}$", re.MULTILINE)
MOST_CELLS = 1500
"""A column with more different ones than a day has minutes holds decimals."""

_FEWEST_TIMES = 15
_TIME = re.compile(r"(?:[01]?\d|2[0-3])\.[0-5]\d|24\.00")
_MONTH_FIRST = re.compile(r"(?:0?[1-9]|1[0-2])\.(?:19|20)\d\d")
_YEAR_FIRST = re.compile(r"(?:19|20)\d\d\.(?:0?[1-9]|1[0-2])")
_DAY_AND_MONTH = re.compile(r"(?:[012]?\d|3[01])\.(?:[012]?\d|3[01])")


def are_times(cells: Collection[str], header: str) -> bool:
    """10.45 may be seconds under "Time" and a price under "Closing", so there the minutes must be round as well."""
    if not all(map(_TIME.fullmatch, cells)) or headers.names_duration(header):
        return False
    if headers.names_only_time_of_day(header):
        return True
    is_round = len(cells) > 2 and all(cell[-1] in "05" for cell in cells)
    if headers.names_time_of_day(header) or headers.names_time(header):
        return is_round
    return is_round and headers.may_name_hours(header) and any(cell[-2:] in ("15", "30", "45") for cell in cells)


def why_no_decimals(cells: Counter[str], header: str, *, alone: bool) -> str:
    """`alone` says that the column has no other numbers."""
    if alone and _are_dates(cells, header):
        return "months or days, such as 10.2023"
    if alone and _is_timetable(cells) and not headers.names_amount(header):
        return "no cell is past .59, so these may be times; set the type to time or numeric"
    if len(set(map(len, cells))) == 1:
        return ""
    padded = {cell for cell in cells if cell[-1] == "0" and cell[-2] != "."}
    if not padded:
        return ""
    if all(cell.endswith(".10") for cell in padded) and any(cell[-2] == "." for cell in cells):
        is_short = all(len(cell) <= 5 and len(cell.partition(".")[0]) <= 2 for cell in cells)
        return "versions: 3.10 beside 3.9 is no decimal" if is_short else ""
    # Amounts that are padded unevenly repeat sooner or later, and codes do not.
    is_key = alone and cells.total() == len(cells) and not headers.names_amount(header)
    if is_key and any(cell[:-1] in cells for cell in padded):
        return "codes: 18.06 and 18.060 would be one number"
    return ""


def _is_timetable(cells: Collection[str]) -> bool:
    """Of decimals that spread over several whole numbers, two in five would be past .59."""
    if len(cells) < _FEWEST_TIMES or not all(map(_TIME.fullmatch, cells)):
        return False
    return len({cell[:-3] for cell in cells}) > 4 and len({cell[-2:] for cell in cells} - {"00", "25", "50"}) > 2


def _are_dates(cells: Collection[str], header: str) -> bool:
    is_named = headers.names_period(header)
    if all(map(_MONTH_FIRST.fullmatch, cells)):
        # An exchange rate may stay near 1.2020.
        return is_named or len({cell[:-5] for cell in cells}) > 2
    if all(map(_YEAR_FIRST.fullmatch, cells)):
        return is_named or (len(cells) > 2 and all(len(cell) == 7 for cell in cells))
    return is_named and all(map(_DAY_AND_MONTH.fullmatch, cells)) and headers.names_date(header)
