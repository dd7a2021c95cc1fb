"""Finds the cells that label values outside the header rows: a listing's row headers, and a vertical table's keys."""

from collections import Counter
from collections.abc import Iterable

from tabletrail.extract.cell import TH, Cell
from tabletrail.extract.structure import markup, traits
from tabletrail.extract.structure.cell_features import Describer
from tabletrail.extract.structure.model import Slot
from tabletrail.extract.structure.sheet import Sheet
from tabletrail.extract.structure.trees import Trees

MOST_ROWS = 60
"""The model judges this many rows, and the rest follow their columns."""
MOST_CELLS = 10
_MOST_KEY_COLUMNS = 3

Odds = dict[Slot, float]
"""For the slot in which a cell starts, the probability that it labels values."""


def may_label(found: int, place: int) -> bool:
    """Figures and prose label nothing, unless they open a row."""
    return place < 2 or not found & (traits.FIGURES | traits.MARK | traits.ESSAY)


def judge(sheet: Sheet, headers: list[int], body: list[int], vertical: bool, model: Trees) -> Odds:
    describer = Describer(sheet, headers, body, vertical)
    return {
        (r, sheet.cells[r][place].column): model.probability(describer.describe(at, place))
        for at, r in enumerate(body[:MOST_ROWS])
        for place, found in enumerate(sheet.traits(r)[:MOST_CELLS])
        if may_label(found, place)
    }


def marked_row_headers(sheet: Sheet, body: list[int]) -> list[Cell]:
    return [cell for r in body if sheet.cells[r][0].flags & TH for cell in _leading_th(sheet.cells[r])]


def _leading_th(cells: list[Cell]) -> list[Cell]:
    return cells[: next((place for place, cell in enumerate(cells) if not cell.flags & TH), 1)]


def likely(sheet: Sheet, body: list[int], odds: Odds) -> list[Cell]:
    """The cells that are more likely to label than not."""
    votes: Counter[int] = Counter()
    for (_, column), probability in odds.items():
        votes[column] += 1 if probability > 0.5 else -1
    judged = [cell for r in body[:MOST_ROWS] for cell in sheet.cells[r] if odds.get((r, cell.column), 0) > 0.5]
    return judged + [cell for r in body[MOST_ROWS:] for cell in sheet.cells[r] if votes[cell.column] > 0]


def marked_keys(sheet: Sheet) -> list[Cell]:
    """The keys of a table for which `markup.has_keys` holds."""
    keys: list[Cell] = []
    for r in sheet.filled:
        cells = sheet.cells[r]
        if len(cells) == 1:
            keys += cells if _has_room_for_value(sheet, cells[0]) and markup.is_key(cells[0]) else []
        else:
            keys += [cell for place, cell in enumerate(cells) if _is_marked_key(sheet, cells, place)]
    return keys


def _is_marked_key(sheet: Sheet, cells: list[Cell], place: int) -> bool:
    cell = cells[place]
    # A value may end in a colon too, so only a <th> makes a key of the cell after a key.
    follows_key = place % 2 and not cell.flags & TH
    return not place or (not follows_key and markup.is_key(cell) and _has_room_for_value(sheet, cell))


def _has_room_for_value(sheet: Sheet, cell: Cell) -> bool:
    end = cell.column + cell.colspan
    return end < sheet.width and not sheet.is_banner(cell.row)


def likely_keys(sheet: Sheet, odds: Odds) -> list[Cell]:
    """Every row of several cells opens with a key, so that no value is left without one."""
    chosen = {(cell.row, cell.column) for cell in likely(sheet, sheet.filled, odds)}
    first_column = min(sheet.cells[r][0].column for r in sheet.full)
    keys: list[Cell] = []
    for r in sheet.filled:
        for place, cell in enumerate(sheet.cells[r]):
            opens = not place and cell.column == first_column
            is_key = opens or cell.flags & TH or (r, cell.column) in chosen
            if is_key and _has_room_for_value(sheet, cell) and (opens or len(sheet.cells[r]) > place + 1 or place > 1):
                keys.append(cell)
    return keys


def key_columns(sheet: Sheet, rows: list[int], keys: Iterable[Cell]) -> int:
    """How many leading columns are keys in most of the rows."""
    counts = Counter(column for _, column in slots(keys))
    filled = (column for column in range(min(sheet.width - 1, _MOST_KEY_COLUMNS)) if 2 * counts[column] > len(rows))
    return next((at for at, column in enumerate([*filled, -1]) if at != column), 0)


def is_transposed(sheet: Sheet, keys: list[Cell], columns: int) -> bool:
    """Whether a vertical table has several values after each key, and no more keys among them."""
    if not columns or 4 * sum(cell.column >= columns for cell in keys) > len(sheet.full):
        return False
    return 2 * sum(sum(cell.column >= columns for cell in sheet.cells[r]) > 1 for r in sheet.full) > len(sheet.full)


def slots(cells: Iterable[Cell]) -> list[Slot]:
    return [
        (cell.row + down, cell.column + across)
        for cell in cells
        for down in range(cell.rowspan)
        for across in range(cell.colspan)
    ]
