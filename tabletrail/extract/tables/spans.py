"""Places cells on a grid by the WHATWG table model (HTML 4.9.12.1)."""

import re
from functools import lru_cache

from tabletrail.errors import PageError
from tabletrail.extract.html.cell import ABSENT, Cell

MAX_COLSPAN = 1_000
MAX_ROWSPAN = 65_534
_LEADING_DIGITS = re.compile(r"\s*\+?0*(\d{1,9})", re.ASCII)
# Each slot of a span repeats the cell's text, so long text counts as several slots.
_CHARACTERS_A_SLOT = 32
_GAP = Cell("", ABSENT, "", 0, 0)


@lru_cache(maxsize=256)
def colspan(value: str | None) -> int:
    match = _LEADING_DIGITS.match(value or "")
    return min(int(match[1]), MAX_COLSPAN) or 1 if match else 1


@lru_cache(maxsize=256)
def rowspan(value: str | None) -> int:
    """Zero reaches the end of the row group, as the largest span does."""
    match = _LEADING_DIGITS.match(value or "")
    return min(int(match[1]), MAX_ROWSPAN) or MAX_ROWSPAN if match else 1


def expand(rows: list[list[Cell]], budget: int) -> list[list[Cell]]:
    """Rows of equal length, each cell in every slot that it spans. No rowspan may reach past the last row.

    Columns after the last in which a cell starts are left out: `colspan="100"` only means "to the edge".
    Raises PageError, before using the memory, if there would be more than `budget` slots.
    """
    width = _place(rows, budget)
    spanning = [cell for row in rows for cell in row if cell.colspan > 1 or cell.rowspan > 1]
    repeats = 0
    for cell in spanning:
        if cell.column + cell.colspan > width:
            cell.colspan = width - cell.column
        repeats += (cell.colspan * cell.rowspan - 1) * (1 + len(cell.text) // _CHARACTERS_A_SLOT)
    check(max(repeats, width * len(rows)), budget)

    slots = [[_GAP] * width for _ in rows]
    # Where cells overlap, each keeps the slot in which it starts, so that no text is lost.
    for cell in spanning:
        for line in slots[cell.row : cell.row + cell.rowspan]:
            line[cell.column : cell.column + cell.colspan] = [cell] * cell.colspan
    for r, line in enumerate(slots):
        for cell in rows[r]:
            line[cell.column] = cell
        if len(rows[r]) < width:
            line[:] = [Cell("", ABSENT, "", r, c) if cell is _GAP else cell for c, cell in enumerate(line)]
    return slots


def check(slots: int, budget: int) -> None:
    if slots > budget:
        raise PageError("with its spans expanded, it takes the page past the limit on cells")


def _place(rows: list[list[Cell]], budget: int) -> int:
    """Give each cell its column, and return the number of columns."""
    taken_until: dict[int, int] = {}
    width = claimed = 0
    for r, row in enumerate(rows):
        column = 0
        for cell in row:
            while taken_until and taken_until.get(column, 0) > r:
                column += 1
            cell.column = column
            if cell.rowspan > 1:
                claimed += cell.colspan
                check(claimed, budget)
                for covered in range(column, column + cell.colspan):
                    taken_until[covered] = max(taken_until.get(covered, 0), r + cell.rowspan)
            column += cell.colspan
        if row and row[-1].column >= width:
            width = row[-1].column + 1
            check(width * len(rows), budget)
    return width
