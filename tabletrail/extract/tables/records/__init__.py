"""Turns a grid whose structure is known into records: one header and one cell for each column."""

from tabletrail.extract.tables.grid import CellGrid
from tabletrail.extract.tables.records.draft import CellColumn, TableRecords
from tabletrail.extract.tables.records.listing import listings
from tabletrail.extract.tables.records.matrix import long_form
from tabletrail.extract.tables.records.signs import restore_signs
from tabletrail.extract.tables.records.vertical import pairs, transposed
from tabletrail.extract.tables.structure import Structure

__all__ = ["CellColumn", "TableRecords", "drafts"]


def drafts(grid: CellGrid, structure: Structure) -> list[TableRecords]:
    """One draft, or several where a table starts again under other headers."""
    if structure.layout == "vertical":
        found = [transposed(grid, structure) if structure.transposed else pairs(grid, structure)]
    elif structure.layout == "matrix":
        found = [long_form(draft, structure.key_columns) for draft in listings(grid, structure)]
    else:
        found = listings(grid, structure)
    for draft in found:
        for column in draft.columns:
            restore_signs(column)
    return [draft for draft in found if draft.columns and draft.columns[0].cells]
