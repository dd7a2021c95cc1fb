"""What a table's values settle where its markup does not."""

import re
from collections import Counter

from tabletrail.extract.html.cell import CONTROL, LINK, NESTED, Cell
from tabletrail.extract.tables.structure import markup, traits
from tabletrail.extract.tables.structure.sheet import TraitGrid

_LEAST_RECORDS = 3
_LEAST_UNITS = 3
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[\w.+-]+@[\w-]+\.[\w.-]+")


def is_register(sheet: TraitGrid) -> bool:
    """Whether its rows are unlinked text beside its date or its address, as in a chronology or a directory."""
    if len(sheet.full) < _LEAST_RECORDS or 4 * len(sheet.full) < 3 * len(sheet.filled):
        return False
    rows = [sheet.cells[r] for r in sheet.sample if len(sheet.cells[r]) > 1]
    if any(len(cells) != 2 or (cells[0].flags | cells[1].flags) & (CONTROL | NESTED) for cells in rows):
        return False
    if all(_ADDRESS.fullmatch(address.text) and not name.flags & LINK for name, address in rows):
        # "Website" and "E-mail" beside addresses are one thing's keys.
        return 2 * sum(" " in name.text and not markup.is_key(name) for name, _ in rows) > len(rows) + 1
    # Dated links are a side bar's latest news.
    is_dated = all(traits.kind(when.text) & (traits.YEAR | traits.DATE) for when, _ in rows)
    return is_dated and 2 * sum(bool(event.flags & LINK) for _, event in rows) < len(rows)


def measures_down_the_side(sheet: TraitGrid, headers: list[int]) -> list[Cell]:
    """The cells that open the rows, if units change from row to row and never along one."""
    # Rows in groups are more likely a statistical table's, where each group has its unit.
    if sheet.filled[sheet.filled.index(sheet.full[0]) :] != sheet.full:
        return []
    rows = [r for r in sheet.sample if r > headers[-1]]
    units: Counter[str] = Counter()
    for r in rows:
        found = [traits.unit(cell.text) for cell in sheet.cells[r][1:] if traits.kind(cell.text) & traits.NUMERIC]
        if len(set(found)) > 1:
            return []
        units.update(found[1:2])
    if len(units) < _LEAST_UNITS or 2 * units.total() <= len(rows):
        return []
    return [cell for r in sheet.full if r > headers[-1] and not (cell := sheet.cells[r][0]).column]
