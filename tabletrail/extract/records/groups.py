"""Labels that a page writes once for many records: group rows, blanks under a first value, and ditto marks."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tabletrail.extract.cell import ALT_TEXT, BACKGROUND, BOLD, CENTRED, ITALIC, LARGE, TH, Cell
from tabletrail.extract.records.sheet import BLANK, Column

_MAX_LEVELS = 3
_RANK = TH | BOLD | ITALIC | LARGE | CENTRED | BACKGROUND
_DITTO = frozenset(('"', "〃", "”", "''", "ditto", "Ditto", "do.", "Do.", "同上", '-"-', "-//-"))
_NAME_OR_DATE = re.compile(r"[^\W\d_]{2}|^[^\W\d_]$|^(?:1[5-9]|20)\d\d(?:$|[-–/]\d)|^\d\d?[./-]\d\d?[./-]\d{2}")


class Groups:
    """The group rows in force as a table is read downwards, outermost first."""

    def __init__(self) -> None:
        self._open: tuple[Cell, ...] = ()
        self._waiting: list[Cell] = []
        self._indented = False
        self._of_record: list[tuple[Cell, ...]] = []
        self._all: list[Cell] = []

    def start(self, label: Cell) -> None:
        self._waiting.append(label)
        self._all.append(label)

    def add_record(self, row: Sequence[Cell]) -> None:
        if self._waiting:
            self._open = self._opened(self._waiting)
            self._waiting = []
            self._indented = row[0].indent > self._open[-1].indent
        elif self._indented and row[0].text:
            # The group's members were indented under it, so a row that is not has left it.
            self._open = tuple(label for label in self._open if label.indent < row[0].indent)
        self._of_record.append(self._open)

    def _opened(self, run: list[Cell]) -> tuple[Cell, ...]:
        """Group rows that follow each other are levels, and replace as many of the innermost open ones."""
        if not self._open:
            return tuple(run[-_MAX_LEVELS:])
        ranks = [_rank(label) for label in self._open]
        if len(set(ranks)) == len(ranks) and _rank(run[0]) in ranks:
            # Each level has its own look, so a look says which level a row is, and a level may be empty.
            levels = {_rank(label): label for label in (*self._open[: ranks.index(_rank(run[0]))], *run)}
            return tuple(levels.values())[-_MAX_LEVELS:]
        return (*self._open[: -len(run)], *run)[-_MAX_LEVELS:]

    def columns(self) -> list[Column]:
        levels = max(map(len, self._of_record), default=0) if self._all else 0
        return [
            Column("", [labels[level] if level < len(labels) else BLANK for labels in self._of_record], "group")
            for level in range(levels)
        ]

    def unused(self) -> list[str]:
        """The labels with no record under them."""
        used = {id(label) for labels in self._of_record for label in labels} if self._all else ()
        return [label.text for label in self._all if id(label) not in used]


def _rank(label: Cell) -> tuple[int, int, int]:
    return label.flags & _RANK, label.indent, label.column


def fill_down(columns: list[Column]) -> None:
    """Write out what blanks and ditto marks stand for."""
    for column in columns:
        if not _DITTO.isdisjoint([cell.text for cell in column.cells]):
            column.cells = _filled(column.cells, _DITTO)
    starts = {0}
    for position, column in enumerate(columns[:-1]):
        if column.role != "group":
            if not _is_grouping(column.cells, starts, columns[position + 1 :]):
                return
            column.cells = _filled(column.cells, frozenset(("",)))
        starts.update(r for r, (above, cell) in enumerate(pairwise(column.cells), 1) if cell is not above)


def _filled(cells: Sequence[Cell], marks: frozenset[str]) -> list[Cell]:
    filled = [cells[0]]
    for cell in cells[1:]:
        filled.append(filled[-1] if cell.text in marks and filled[-1].text else cell)
    return filled


def _is_grouping(cells: Sequence[Cell], starts: set[int], after: list[Column]) -> bool:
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
