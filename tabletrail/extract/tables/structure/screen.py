"""Tables that are plainly not data, and why."""

from itertools import pairwise

from tabletrail.extract.html.cell import CONTROL, LIST, NESTED
from tabletrail.extract.tables.elements import TableElement
from tabletrail.extract.tables.structure import traits
from tabletrail.extract.tables.structure.trait_grid import TraitGrid

_PANEL = CONTROL | NESTED | LIST
_MOST_LEVELS = 2
_WEEK, _SHORTEST_MONTH, _MOST_CALENDAR_ROWS = 7, 28, 10


def rules_out(element: TableElement) -> str:
    """Why the table cannot hold data, if that shows before its cells are read."""
    if element.levels > _MOST_LEVELS:
        return "it lays out a page: tables nest several levels deep in it"
    return ""


def names(element: TableElement) -> str:
    """What its author called the table."""
    get = element.attributes.get
    return f"{get('class') or ''} {get('id') or ''} {get('role') or ''} {(get('summary') or '')[:24]}".lower()


def rejection(table: TraitGrid) -> str:
    """Why the table holds no data, whatever its headers."""
    if not table.filled:
        return "it has no text"
    if len(table.filled) == 1 and not table.full:
        return "only one of its cells has text"
    if _is_calendar(table):
        return "it is a calendar"
    return ""


def formless(table: TraitGrid) -> str:
    """Why a table that its markup does not settle has too little of a table's form to be worth a classifier's time."""
    cells = [cell for r in table.sample for cell in table.cells[r]]
    if len(table.filled) == 1:
        has_figure = any(traits.kind(cell.text) & traits.NUMERIC for cell in cells)
        if not has_figure or any(cell.flags & _PANEL for cell in cells):
            return "it is a single row with no headers"
    if not table.full and (
        any(cell.flags & _PANEL for cell in cells) or not cells[0].flags & traits.STYLE & ~cells[-1].flags
    ):
        return "it only stacks its cells, under no header"
    return ""


def _is_calendar(table: TraitGrid) -> bool:
    """A week to a row, perhaps after its number, and the days of a month in order."""
    if table.width not in (_WEEK, _WEEK + 1) or len(table.filled) > _MOST_CALENDAR_ROWS:
        return False
    firsts = (cell.text.split(None, 1)[0] for row in table.grid.rows for cell in row[-_WEEK:] if cell.text.strip())
    days = [int(word) for word in firsts if word.isdecimal() and len(word) <= 2]
    return sum(b == a + 1 for a, b in pairwise(days)) >= _SHORTEST_MONTH - 1 and max(days) <= 31
