"""A grid as the rules and models see it: the cells of each row that say something."""

from collections.abc import Callable
from functools import cached_property
from operator import attrgetter

from tabletrail.extract.html.cell import Cell
from tabletrail.extract.tables.grid import CellGrid, Grid
from tabletrail.extract.tables.structure import traits

_SAMPLE_HEAD, _SAMPLE_TAIL = 14, 2
_TYPICAL_ROWS = 8
# Nothing after this many characters changes a text's traits enough to matter, and cache keys stay small.
_TEXT_KEPT = 250
_TEXT = attrgetter("text")


class TraitGrid:
    def __init__(self, grid: CellGrid, text_traits: Callable[[str], int]) -> None:
        self.grid = grid
        self.element = grid.element if isinstance(grid, Grid) else None
        """None for the rows of a file."""
        self.width = grid.width
        self.cells = [
            [cell for c, cell in enumerate(row) if cell.text and cell.column == c and cell.row == r]
            if grid.has_spans
            else list(filter(_TEXT, row))
            for r, row in enumerate(grid.rows)
        ]
        """For each row, the cells that start in it and have text."""
        self.filled = [r for r, cells in enumerate(self.cells) if cells]
        """The rows that have such cells."""
        self.full = [r for r in self.filled if len(self.cells[r]) > 1]
        """The rows that have several. The others are lone rows."""
        self.sample = self.filled[:_SAMPLE_HEAD] + self.filled[_SAMPLE_HEAD:][-_SAMPLE_TAIL:]
        """The first and last filled rows, which stand for a table of any length."""
        self._text_traits = text_traits
        self._traits: dict[int, tuple[int, ...]] = {}
        self._emphasis: dict[int, int] = {}

    def traits(self, r: int) -> tuple[int, ...]:
        """Of each of `cells[r]`."""
        if r not in self._traits:
            self._traits[r] = tuple(map(self.traits_of, self.cells[r]))
        return self._traits[r]

    def traits_of(self, cell: Cell) -> int:
        found = cell.flags
        if cell.text:
            found |= self._text_traits(cell.text[:_TEXT_KEPT])
        if cell.look:
            found |= traits.of_look(cell.look)
        if cell.colspan > 1:
            found |= traits.WIDE
        return found | traits.TALL if cell.rowspan > 1 else found

    def is_one_wide_cell(self, r: int) -> bool:
        """Whether the row is one cell that runs across most of the table."""
        cells = self.cells[r]
        return len(cells) == 1 and cells[0].colspan > 1 and 2 * cells[0].colspan > self.width

    def stands_out(self, r: int) -> bool:
        """Whether the row opens with an emphasis that its columns usually lack."""
        for cell in self.cells[r][:2]:
            if (emphasis := cell.flags & traits.EMPHASIS) and emphasis & ~self._usual_emphasis(cell.column):
                return True
        return False

    def _usual_emphasis(self, column: int) -> int:
        """As in `usual`, but with no need to read any text."""
        if column not in self._emphasis:
            cells = (self.grid.rows[r][column] for r in self._typical_rows)
            marks = [cell.flags & traits.EMPHASIS for cell in cells if cell.text and cell.column == column]
            self._emphasis[column] = traits.majority(marks) if marks else 0
        return self._emphasis[column]

    def is_tied(self, r: int) -> bool:
        """Whether a cell from a row above reaches into this one."""
        return self.grid.has_spans and any(cell.row < r for cell in self.grid.rows[r])

    @cached_property
    def _typical_rows(self) -> list[int]:
        """Rows spread over the table, past those that may be headers."""
        rows = self.full or self.filled
        rows = rows[len(rows) // 4 + 1 :] or rows
        return rows[:: len(rows) // _TYPICAL_ROWS + 1]

    @cached_property
    def usual(self) -> dict[int, int]:
        """For each column, the traits that most of its records have."""
        columns: dict[int, list[int]] = {}
        for r in self._typical_rows:
            for cell, found in zip(self.cells[r], self.traits(r), strict=True):
                columns.setdefault(cell.column, []).append(found)
        return {column: traits.majority(cells) for column, cells in columns.items()}

    @cached_property
    def first_column(self) -> int:
        """Where its records start."""
        return min((self.cells[r][0].column for r in self._typical_rows), default=0)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether its records are mostly figures, as in a statistical table."""
        values = [found for _, found in sorted(self.usual.items())][1:]
        return 2 * sum(bool(found & (traits.FIGURES | traits.MARK)) for found in values) >= max(len(values), 1)
