"""Finds the cells that label values outside the header rows: a listing's row headers, and a vertical table's keys."""

from collections import Counter
from collections.abc import Iterable
from itertools import compress, product

from tabletrail.extract.html.cell import LINK, TH, Cell
from tabletrail.extract.tables.structure import markup, traits
from tabletrail.extract.tables.structure.cell_features import Describer
from tabletrail.extract.tables.structure.model import Slot
from tabletrail.extract.tables.structure.trait_grid import TraitGrid
from tabletrail.extract.tables.structure.trees import Trees

_ROWS_OF_A_SHAPE = 3
MOST_CELLS = 10
_MOST_KEY_COLUMNS = 3
_VALUES = traits.FIGURES | traits.MEASURE | traits.MARK


def may_label(found: int, place: int) -> bool:
    """Past the start of a row, only what reads or looks like a label can be one."""
    if place < 2:
        return not place or not found & traits.FIGURES
    return bool(found & traits.TEXT and (traits.label_level(found) > 1 or found & (traits.EMPHASIS | traits.COLON)))


def likely(
    table: TraitGrid, headers: list[int], body: list[int], model: Trees, *, vertical: bool = False
) -> list[Cell]:
    """The cells in the rows `body` that the model takes for labels.

    Rows whose cells start in the same columns are taken to be alike, so that only the first few need the model.
    """
    describer = Describer(table, headers, body, vertical)
    found: list[Cell] = []
    votes: dict[tuple[int, ...], list[list[bool]]] = {}
    for at, r in enumerate(body):
        cells = table.cells[r][:MOST_CELLS]
        earlier = votes.setdefault(tuple(cell.column for cell in cells), [])
        if len(earlier) < _ROWS_OF_A_SHAPE:
            marks = [
                may_label(each, place) and model.says_yes(describer.describe(at, place))
                for place, each in enumerate(table.traits(r)[:MOST_CELLS])
            ]
            earlier.append(marks)
        else:
            marks = [2 * sum(column) > len(column) for column in zip(*earlier, strict=True)]
        found += compress(cells, marks)
    return found


def is_irregular(table: TraitGrid, body: list[int]) -> bool:
    """Whether a listing has spans, or more text after its first column: otherwise a rule finds its row headers."""
    rows = [r for r in body[:_ROWS_OF_A_SHAPE] if len(table.cells[r]) > 1]
    has_spans = any(cell.rowspan > 1 or cell.colspan > 1 for r in body[:MOST_CELLS] for cell in table.cells[r])
    openings = (table.traits(r)[:2] for r in rows)
    return has_spans or not rows or any(second & traits.TEXT and not first & LINK for first, second in openings)


def plain_row_headers(table: TraitGrid, body: list[int]) -> list[Cell]:
    """The <th> cells that open the rows or, failing those, a first column of words beside figures."""
    marked = [cell for r in body if table.cells[r][0].flags & TH for cell in _leading_th(table.cells[r])]
    first = next((r for r in body if len(table.cells[r]) > 1), None)
    if 2 * len(marked) > len(body) or first is None:
        return marked
    label, *values = table.cells[first][:MOST_CELLS]
    if label.flags & LINK or not any(traits.kind(cell.text) & _VALUES for cell in values):
        return marked
    if traits.kind(label.text) & (traits.FIGURES | traits.CODE):
        return marked
    return marked + [cell for r in body for cell in table.cells[r][:2] if cell.column <= label.column]


def _leading_th(cells: list[Cell]) -> list[Cell]:
    return cells[: next((place for place, cell in enumerate(cells) if not cell.flags & TH), 1)]


def marked_keys(table: TraitGrid) -> list[Cell]:
    """The keys of a table for which `markup.has_keys` holds."""
    keys: list[Cell] = []
    for r in table.filled:
        cells = table.cells[r]
        if len(cells) == 1:
            keys += cells if _has_room_for_value(table, cells[0]) and markup.is_lone_key(cells[0]) else []
        else:
            keys += [cell for place, cell in enumerate(cells) if _is_marked_key(table, cells, place)]
    return keys


def keys_under_titles(table: TraitGrid) -> list[Cell]:
    """The keys of a table for which `markup.titles_pairs` holds. A row of <th> cells there heads a section."""
    rows = (table.cells[r] for r in table.filled if not table.is_one_wide_cell(r))
    return [cells[0] for cells in rows if not cells[0].column and (len(cells) > 1 or not markup.is_header_row(cells))]


def _is_marked_key(table: TraitGrid, cells: list[Cell], place: int) -> bool:
    cell = cells[place]
    # A value may end in a colon too, so only a <th> makes a key of the cell after a key.
    follows_key = place % 2 and not cell.flags & TH
    if not place or follows_key:
        return not place
    # Class names are loose: "header" may name a whole panel, figures and all.
    is_figure = table.traits_of(cell) & traits.NUMERIC and not cell.flags & TH and cell.text[-1] not in ":："
    return markup.is_key(cell) and not is_figure and _has_room_for_value(table, cell)


def _has_room_for_value(table: TraitGrid, cell: Cell) -> bool:
    end = cell.column + cell.colspan
    return end < table.width and not table.is_one_wide_cell(cell.row)


def likely_keys(table: TraitGrid, model: Trees) -> list[Cell]:
    """Every row of several cells opens with a key, so that no value is left without one. Bare numbers are no keys."""
    openers = [table.traits(r)[0] for r in table.sample]
    if 2 * sum(bool(found & traits.FIGURES and not found & TH) for found in openers) >= len(openers):
        return []
    first_column = min(table.cells[r][0].column for r in table.full)
    # Where each row is one key and one value, the model has nothing to add.
    are_pairs = all(len(table.cells[r]) == 2 and table.cells[r][0].column == first_column for r in table.full)
    found = [] if are_pairs else likely(table, [], table.filled, model, vertical=True)
    chosen = {(cell.row, cell.column) for cell in found}
    if chosen and not table.grid.has_spans:
        # Without spans, pairs line up: a column in which half of the cells are keys has only keys.
        uses = Counter(column for _, column in chosen if column % 2 == 0)
        filled = Counter(cell.column for r in table.full for cell in table.cells[r])
        chosen |= {(r, column) for r in table.full for column, count in uses.items() if 2 * count >= filled[column]}
    keys: list[Cell] = []
    for r in table.filled:
        for place, cell in enumerate(table.cells[r]):
            opens = not place and cell.column == first_column
            is_key = opens or cell.flags & TH or (r, cell.column) in chosen
            if is_key and _has_room_for_value(table, cell) and (opens or len(table.cells[r]) > place + 1 or place > 1):
                keys.append(cell)
    return keys


def key_columns(table: TraitGrid, rows: list[int], keys: Iterable[Slot]) -> int:
    """How many leading columns are keys in most of the rows."""
    columns = [column for _, column in keys]
    count = 0
    while count < min(table.width - 1, _MOST_KEY_COLUMNS) and 2 * columns.count(count) > len(rows):
        count += 1
    return count


def is_transposed(table: TraitGrid, keys: list[Cell], columns: int) -> bool:
    """Whether a vertical table has several values after each key, and no more keys among them."""
    inner = sum(cell.column >= columns and cell.row > table.full[0] for cell in keys)
    if not columns or len(table.full) < 2 or 4 * inner > len(table.full):
        return False
    return 2 * sum(sum(cell.column >= columns for cell in table.cells[r]) > 1 for r in table.full) > len(table.full)


def column_names(table: TraitGrid, key_columns: int) -> list[Cell]:
    """The top row of a transposed table, if it has no key: it then names the records."""
    top = table.cells[table.full[0]]
    return top if top[0].column >= key_columns else []


def slots(cells: Iterable[Cell]) -> tuple[Slot, ...]:
    """Every slot that the cells cover, in reading order."""
    covered: list[Slot] = []
    for cell in cells:
        if cell.rowspan == cell.colspan == 1:
            covered.append((cell.row, cell.column))
        else:
            covered += product(range(cell.row, cell.row + cell.rowspan), range(cell.column, cell.column + cell.colspan))
    return merged(covered)


def merged(covered: Iterable[Slot]) -> tuple[Slot, ...]:
    """In reading order, and each once. They mostly come in order, which a set would lose."""
    return tuple(dict.fromkeys(sorted(covered)))
