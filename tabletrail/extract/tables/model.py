"""What is made of one table: its structure and records, or why it holds no data."""

from msgspec import Struct
from msgspec.structs import replace

from tabletrail.extract.model import Vote
from tabletrail.extract.tables.grid import Grid
from tabletrail.extract.tables.records import TableRecords
from tabletrail.extract.tables.structure import Structure


class TableFinding(Struct):
    grid: Grid
    structure: Structure
    drafts: list[TableRecords] = []
    """Empty if the table is rejected."""
    is_absorbed: bool = False
    """Whether it is rejected because its cells are in another table's records."""
    vote: Vote | None = None

    @property
    def row_labels(self) -> str:
        """A letter for each of the table's own rows, in source order."""
        labels, order = self.structure.row_labels, self.grid.source_order
        return "".join(labels[r] for r in order) if order and labels else labels

    @property
    def header_cells(self) -> list[tuple[int, int]]:
        """On the table's own rows, in source order."""
        grid, slots = self.grid, self.structure.header_cells
        if not grid.source_order and not grid.columns_dropped:
            return list(slots)
        source_row = {r: position for position, r in enumerate(grid.source_order or range(len(grid.rows)))}
        return sorted((source_row[r], c + grid.columns_dropped) for r, c in slots if r in source_row)

    def reject(self, reason: str, *, is_absorbed: bool = False) -> None:
        self.structure = replace(self.structure, rejected=reason, row_labels="", header_cells=())
        self.drafts, self.is_absorbed = [], is_absorbed
