"""Moves a row of units, such as ",°C,mm", from a sheet's records into its headers."""

import re

from tabletrail.extract.model import RecordSet
from tabletrail.extract.values.units import CURRENCIES, unit_after

_FIGURE = re.compile(r"[-+−<>]?\s?[.,]?\d")
_BRACKETED = re.compile(r"\((.+)\)|\[(.+)\]")
_ROW_LABEL = re.compile(r"(?:units?|einheit(?:en)?|unités?|unidad(?:es)?|unità|eenheid|enhet|単位):?", re.IGNORECASE)
_SAMPLE = 20


def lift_units(records: RecordSet) -> None:
    """The first row is one of units if it has only words, all of them over figures, and some are known as units."""
    first, *below = records.rows[:_SAMPLE]
    is_labelled = _ROW_LABEL.fullmatch(first[0]) is not None
    units = {
        column: _bare(text) for column, text in enumerate(first) if text.strip("-–") and (column or not is_labelled)
    }
    if not all(records.headers[column] and not _FIGURE.match(unit) for column, unit in units.items()):
        return
    is_known = is_labelled or any(unit in CURRENCIES or unit_after(unit, spaced=True) for unit in units.values())
    if is_known and all(_are_figures([row[column] for row in below]) for column in units) and below:
        del records.rows[0]
        for column, unit in units.items():
            records.headers[column] += f" ({unit})"


def _bare(text: str) -> str:
    return (found[1] or found[2]) if (found := _BRACKETED.fullmatch(text)) else text


def _are_figures(cells: list[str]) -> bool:
    return 2 * sum(_FIGURE.match(cell) is not None for cell in cells) >= sum(map(bool, cells))
