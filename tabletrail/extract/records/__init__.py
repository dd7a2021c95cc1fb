"""Turns a grid whose structure is known into records: one header and one cell for each column."""

from tabletrail.extract.grid import Grid
from tabletrail.extract.records.listing import listings
from tabletrail.extract.records.matrix import long_form
from tabletrail.extract.records.sheet import Column, Sheet, row_text
from tabletrail.extract.records.vertical import pairs, transposed
from tabletrail.extract.structure import Structure

__all__ = ["Column", "Sheet", "row_text", "sheets"]


def sheets(grid: Grid, structure: Structure) -> list[Sheet]:
    """One sheet, or several where a table starts again under other headers."""
    if structure.layout == "vertical":
        found = [transposed(grid, structure) if structure.transposed else pairs(grid, structure)]
    elif structure.layout == "matrix":
        found = [long_form(sheet, structure.key_columns) for sheet in listings(grid, structure)]
    else:
        found = listings(grid, structure)
    return [sheet for sheet in found if sheet.columns and sheet.columns[0].cells]
