"""Labels that a page writes once for many records: group rows, blanks under a first value, and ditto marks."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from tabletrail.extract.html.cell import ALT_TEXT, BACKGROUND, BOLD, CENTRED, ITALIC, LARGE, TH, Cell
from tabletrail.extract.tables.grid import CellGrid
from tabletrail.extract.tables.records.draft import BLANK, CellColumn, TableRecords, distinct, joined, own, row_text
from tabletrail.extract.tables.structure import Structure

_MAX_LEVELS = 3
_MOST_ROWS_A_NAME = 3
_RANK = TH | BOLD | ITALIC | LARGE | CENTRED | BACKGROUND
_DITTO = frozenset(('"', "〃", "”", "''", "ditto", "Ditto", "do.", "Do.", "同上", '-"-', "-//-"))
# Under a single character or a unit, a quotation mark is itself.
_SHORTEST_DITTOED = 3
_REMARK_HEADER = re.compile(
    r"(?:^| )(?:status|flags?|notes?|remarks?|comments?|warnings?|alerts?|new|title|prefix|salutation|honorific|badge"
    r"|hinweise?|bemerkung(?:en)?|anmerkung(?:en)?|titel|anrede|statut|remarques?|titre|civilité|notas?|título|статус)$",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_FEW_LABELS, _ROWS_THAT_SHOW_AN_ORDER = 3, 8
_NAME_OR_DATE = re.compile(r"[^\W\d_]{2}|^[^\W\d_]$|^(?:1[5-9]|20)\d\d(?:$|[-–/]\d)|^\d\d?[./-]\d\d?[./-]\d{2}")


def group_columns(runs: dict[int, list[Cell]], records: Sequence[Sequence[Cell]]) -> list[CellColumn]:
    """A column for each level of group. `runs` has the group rows that stand just above a record, by its number."""
    has_levels = sum(len(run) > 1 for run in runs.values()) > 1
    labels: list[tuple[Cell, ...]] = []
    current: tuple[Cell, ...] = ()
    indented = False
    for number, row in enumerate(records):
        if run := runs.get(number):
            current = _opened(current, run, has_levels)[-_MAX_LEVELS:]
            indented = row[0].indent > current[-1].indent
        elif indented and row[0].text:
            # The group's members were indented under it, so a row that is not has left it.
            current = tuple(label for label in current if label.indent < row[0].indent)
        labels.append(current)
    return [CellColumn("", cells, "group") for cells in zip_longest(*labels, fillvalue=BLANK)]


def _opened(current: tuple[Cell, ...], run: list[Cell], has_levels: bool) -> tuple[Cell, ...]:
    """The groups in force after a run of group rows, outermost first."""
    ranks = [_rank(label) for label in current]
    if has_levels and (len(set(ranks)) < len(ranks) or not current):
        # Nothing but their order tells the levels apart.
        return (*current[: -len(run)], *run)
    outer = current[: ranks.index(_rank(run[0]))] if _rank(run[0]) in ranks else current[: -len(run)]
    # Of two rows with one look, the first is an empty group.
    return tuple({_rank(label): label for label in (*outer, *run)}.values())


def title_as_group(draft: TableRecords, grid: CellGrid, structure: Structure, later: Cell) -> Cell | None:
    """Take the title from the draft and return it, if it looks just like a later group row and so is the first."""
    r = structure.row_labels.rfind("T", 0, structure.row_labels.find("D"))
    if r < 0 or len(cells := own(grid.rows[r], r)) != 1:
        return None
    [title] = cells
    if (_rank(title), title.look, title.colspan) != (_rank(later), later.look, later.colspan):
        return None
    draft.title = draft.title.removesuffix(row_text(grid.rows[r], r)).rstrip()
    return title


def _rank(label: Cell) -> tuple[int, int, int]:
    return label.flags & _RANK, label.indent, label.column


def fill_down(columns: list[CellColumn]) -> None:
    """Write out what blanks and ditto marks stand for."""
    for column in columns:
        if not _DITTO.isdisjoint([cell.text for cell in column.cells]):
            column.cells = _filled(column.cells, _DITTO, _SHORTEST_DITTOED)
    if columns and any(cell.text[-1:] == "," for cell in columns[0].cells[:2]):
        columns[0].cells = _with_names_joined(columns[0].cells)
    starts = {0}
    for position, column in enumerate(columns[:-1]):
        if column.role != "group":
            after = columns[position + 1 :]
            if not _is_grouping(column.cells, starts, after) or _is_sparse_attribute(column, after[0]):
                return
            column.cells = _filled(column.cells, frozenset(("",)), 1)
        starts.update(r for r, (above, cell) in enumerate(pairwise(column.cells), 1) if cell is not above)


def _with_names_joined(cells: Sequence[Cell]) -> Sequence[Cell]:
    """A name and its second line may stand beside several records, as "Ari Moss," and "Director" beside two years."""
    starts = [r for r, (cell, below) in enumerate(pairwise(cells)) if cell.text[-1:] == "," and below.text]
    starts = [r for r in starts if cells[r] is not cells[r + 1] and (not r or cells[r - 1].text[-1:] != ",")]
    if (
        len(starts) < 2
        or starts[0]
        or any(stop - start > _MOST_ROWS_A_NAME for start, stop in pairwise([*starts, len(cells)]))
    ):
        return cells
    runs = [cells[start:stop] for start, stop in pairwise([*starts, len(cells)])]
    if len(set(map(len, runs))) > 1 and any(sum(bool(cell.text) for cell in run) > 2 for run in runs):
        return cells
    return [name for run in runs for name in [joined(distinct(run), "\n")] * len(run)]


def _filled(cells: Sequence[Cell], marks: frozenset[str], shortest: int) -> list[Cell]:
    filled = [cells[0]]
    for cell in cells[1:]:
        filled.append(filled[-1] if cell.text in marks and len(filled[-1].text) >= shortest else cell)
    return filled


def _is_sparse_attribute(column: CellColumn, beside: CellColumn) -> bool:
    """Whether a column that could name groups more likely remarks on a few records, as "Revoked" does.

    Its header may say so. Or it has a few words, and the table is in the order of the next column's codes, not of them.
    """
    if _REMARK_HEADER.search(column.header):
        return True
    labels = [cell.text for cell in column.cells if cell.text]
    codes = [cell.text for cell in beside.cells]
    if len(labels) > _FEW_LABELS or len(codes) < _ROWS_THAT_SHOW_AN_ORDER or any(map(_DIGIT.search, labels)):
        return False
    return all(map(_DIGIT.search, codes)) and all((len(a), a) < (len(b), b) for a, b in pairwise(codes))


def _is_grouping(cells: Sequence[Cell], starts: set[int], after: list[CellColumn]) -> bool:
    """Whether the blanks in a leading column can only mean "as above", and not that a value is missing.

    Such a column opens every outer group, names each of its own groups once, and is blank in many rows, which are
    full records all the same.
    """
    named = [r for r, cell in enumerate(cells) if cell.text]
    blanks = len(cells) - len(named)
    if blanks < 2 or 3 * blanks < len(cells) or len(named) < 2 or not all(cells[r].text for r in starts):
        return False
    names = [cells[r].text for r in named]
    if any(cells[r].flags & ALT_TEXT or cells[r].rowspan > 1 for r in named):
        return False
    if sum(bool(_NAME_OR_DATE.search(name)) for name in names) < 0.9 * len(names):
        return False
    repeats = sum(one == other and r not in starts for (one, other), r in zip(pairwise(names), named[1:], strict=True))
    if repeats > 0.02 * len(names) or (len(starts) == 1 and len(set(names)) < 0.9 * len(names)):
        return False
    if sum(stop - start > 1 for start, stop in pairwise([*named, len(cells)])) < min(2, len(named) - 1):
        return False
    return any(sum(bool(cell.text) for cell in column.cells) >= 0.95 * len(cells) for column in after[:2])
