"""Takes out of a grid what only surrounds its data: a spreadsheet's letters and numbers, or a photograph."""

import re
from itertools import pairwise

from msgspec.structs import replace

from tabletrail.extract.html.cell import ABSENT, ALT_TEXT, BOLD, IMAGE, TH, Cell
from tabletrail.extract.tables.grid import Grid, renumbered
from tabletrail.extract.tables.structure import traits

_LETTERS = re.compile("[A-Z]{1,2}")
_ROWS_LOOKED_AT = 6
_MOST_TITLE_ROWS = 2
_LEAST_ROWS_BESIDE_A_CAPTION = 3


def trimmed(grid: Grid) -> Grid:
    if len(grid.rows) < 2 or grid.width < 2:
        return grid
    if _has_column_letters(grid):
        return _without_letters(grid)
    if grid.has_spans and grid.width > 2 and (photograph := _photograph(grid)):
        return _without_photograph(grid, photograph)
    return grid


def _has_column_letters(grid: Grid) -> bool:
    """Whether A, B, C stand over the real header. Over plain values they are the only names that the columns have."""
    top, *below = grid.rows[:_ROWS_LOOKED_AT]
    if "A" not in (top[0].text, top[1].text):
        return False
    letters = [(len(cell.text), cell.text) for cell in top if cell.text]
    if len(letters) < 2 or not all(map(_LETTERS.fullmatch, (text for _, text in letters))):
        return False
    if letters != sorted(set(letters)) or (letters[1][1] != "B" and not _has_row_numbers(grid)):
        return False
    rows = [cells for row in below if len(cells := [cell for cell in row[not top[0].text :] if cell.text]) > 1]
    if len(rows) < 2 or any(traits.kind(cell.text) & traits.FIGURES for cell in rows[0]):
        return False
    if not any(len(cell.text) > 1 and traits.kind(cell.text) & traits.TEXT for cell in rows[0]):
        return False
    is_marked = all(cell.flags & (BOLD | TH) for cell in rows[0])
    return _has_row_numbers(grid) or is_marked or any(traits.kind(cell.text) & traits.NUMERIC for cell in rows[-1])


def _has_row_numbers(grid: Grid) -> bool:
    texts = [row[0].text for row in grid.rows[:_ROWS_LOOKED_AT] if row[0].text]
    if grid.rows[0][0].text or not texts or not all(text.isdecimal() and len(text) < 10 for text in texts):
        return False
    return all(int(above) < int(below) for above, below in pairwise(texts))


def _without_letters(grid: Grid) -> Grid:
    dropped = int(_has_row_numbers(grid))
    blank = [Cell("", ABSENT, "", 0, c) for c in range(dropped, grid.width)]
    return replace(grid, rows=renumbered([blank, *(row[dropped:] for row in grid.rows[1:])]), columns_dropped=dropped)


def _photograph(grid: Grid) -> Cell | None:
    """The one picture that stands at the side of the first rows of keys and values."""
    rows = grid.rows
    top = next((row for row in rows[: _MOST_TITLE_ROWS + 1] if row[0] is not row[-1]), None)
    cell = next((cell for cell in (top[0], top[-1]) if cell.flags & IMAGE and cell.rowspan > 1), None) if top else None
    if cell is None or (cell.text and not cell.flags & ALT_TEXT and cell.rowspan < _LEAST_ROWS_BESIDE_A_CAPTION):
        return None
    if any(row[cell.column].flags & IMAGE and row[cell.column].rowspan > 1 for row in rows[cell.row + cell.rowspan :]):
        return None
    return cell if grid.width - cell.colspan in (2, 4) else None


def _without_photograph(grid: Grid, photograph: Cell) -> Grid:
    """The cell beside it widens to take its place, or the row closes up if the rows below it do not fill the table."""
    below = grid.rows[photograph.row + photograph.rowspan :]
    is_left, across = not photograph.column, photograph.colspan
    closes_up = all(row[-1].flags & ABSENT or row[-1] is row[-1 - across] for row in below)
    rows = []
    for row in grid.rows:
        rest = [cell for cell in row if cell is not photograph]
        if closes_up:
            rows.append(rest[: grid.width - across])
        else:
            gap = grid.width - len(rest)
            rows.append([rest[0]] * gap + rest if is_left else rest + [rest[-1]] * gap)
    notes = [] if photograph.flags & ALT_TEXT or not photograph.text else [photograph.text]
    dropped = across if is_left and closes_up else 0
    return replace(grid, rows=renumbered(rows), notes=notes, columns_dropped=dropped)
