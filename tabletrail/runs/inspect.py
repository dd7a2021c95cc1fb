"""How each table of a page was understood, cell by cell, for people to check."""

from msgspec import Struct

from tabletrail.extract.html.cell import ABSENT
from tabletrail.extract.tables.findings import TableFinding
from tabletrail.runs.extract import Loaded, Reading, TypedTable

_FIRST_ROWS, _LAST_ROWS, _COLUMNS, _CHARACTERS = 30, 5, 40, 200


class InspectedCell(Struct):
    text: str
    is_header: bool
    colspan: int


class InspectedRow(Struct):
    number: int
    """From 1. The middle of a long table is left out."""
    label: str
    """T, H, G, D, A or N; empty if the table was rejected."""
    cells: list[InspectedCell]


class InspectedColumn(Struct):
    name: str
    type: str
    unit: str
    reason: str


class Inspected(Struct):
    index: int | None
    title: str
    rejected: str
    """Why it holds no data; empty if it does."""
    layout: str
    reasons: list[str]
    height: int
    width: int
    records: int
    rows: list[InspectedRow]
    columns: list[InspectedColumn]


def inspect_page(url: str, body: bytes, content_type: str, *, locale: str = "") -> list[Inspected]:
    reading = Reading(Loaded(url, body, url, content_type), locale=locale)
    return [
        _inspected(reading, finding, [table for table in reading.tables if table.finding is finding])
        for finding in reading.findings
    ]


def _inspected(reading: Reading, finding: TableFinding, tables: list[TypedTable]) -> Inspected:
    grid, structure = finding.grid, finding.structure
    height, headers = len(grid.rows), set(structure.header_cells)
    shown = [*range(min(height, _FIRST_ROWS)), *range(max(_FIRST_ROWS, height - _LAST_ROWS), height)]
    return Inspected(
        index=grid.element.index,
        title=tables[0].caption or reading.heading(tables[0]) if tables else grid.caption,
        rejected=grid.refused or structure.rejected,
        layout=structure.layout,
        reasons=list(structure.reasons),
        height=height,
        width=grid.width,
        records=sum(len(table.columns[0].values) for table in tables),
        rows=[InspectedRow(r + 1, structure.row_labels[r : r + 1], _cells(finding, r, headers)) for r in shown],
        columns=[
            InspectedColumn(column.name, column.type.sql, column.type.unit, column.type.reason)
            for table in tables
            for column in table.columns
        ],
    )


def _cells(finding: TableFinding, r: int, headers: set[tuple[int, int]]) -> list[InspectedCell]:
    """A cell that spans rows is repeated in each, as it is in the records."""
    row, cells = finding.grid.rows[r][:_COLUMNS], list[InspectedCell]()
    for c, cell in enumerate(row):
        if c and cell is row[c - 1] and not cell.flags & ABSENT:
            cells[-1].colspan += 1
        else:
            text = cell.text if len(cell.text) <= _CHARACTERS else f"{cell.text[:_CHARACTERS]}…"
            cells.append(InspectedCell(text, (r, c) in headers, 1))
    return cells
