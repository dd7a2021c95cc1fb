"""A bar for each row of a result that names things and gives a number for each."""

from decimal import Decimal
from typing import NamedTuple

from tabletrail.output.formats import to_text
from tabletrail.service.rendering import NUMBERS
from tabletrail.store.query.console import Result

_MOST_BARS = 100


class Bar(NamedTuple):
    label: str
    value: str
    start: float
    width: float
    """Both in percent of the chart's width."""


def bars(result: Result) -> list[Bar]:
    """Of the last column, labelled by the others. There are none unless it holds numbers, in a few rows."""
    if not (len(result.columns) in (2, 3) and result.types[-1] in NUMBERS and 1 < len(result.rows) <= _MOST_BARS):
        return []
    numbers = [Decimal(row[-1] or 0) for row in result.rows]
    if not all(number.is_finite() for number in numbers) or not any(numbers):
        return []
    least, most = min(Decimal(), *numbers), max(Decimal(), *numbers)
    scale = 100 / (most - least)
    return [
        Bar(
            " · ".join(map(to_text, row[:-1])),
            to_text(row[-1]),
            float((min(number, Decimal()) - least) * scale),
            float(abs(number) * scale),
        )
        for row, number in zip(result.rows, numbers, strict=True)
    ]
