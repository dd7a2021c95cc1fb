"""How each table of a page was understood, cell by cell, for people to check."""

from collections import defaultdict

from msgspec import Struct

from tabletrail.config.models import table_models
from tabletrail.config.settings import Settings
from tabletrail.extract.html.cell import ABSENT
from tabletrail.extract.reader import Reader
from tabletrail.extract.tables.findings import TableFinding
from tabletrail.runs.extract import TypedTable, typed_tables
from tabletrail.store.pages.snapshots import StoredReadings

_FIRST_ROWS, _LAST_ROWS, _COLUMNS, _CHARACTERS = 30, 5, 250, 200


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


def inspect_page(site: StoredReadings, settings: Settings, url: str, body: bytes, content_type: str) -> list[Inspected]:
    """Reads it as the site's crawl does."""
    reader = Reader(table_models(), settings.finders.wanted(), list_rules=settings.lists, verdicts=site.verdicts())
    content = reader.read(body, url, content_type, stylesheets=site.stylesheets())
    by_finding: dict[int, list[TypedTable]] = defaultdict(list)
    others: list[TypedTable] = []
    for table in typed_tables(content.page, settings.locale):
        finding = content.finding_of(table.source)
        (by_finding[id(finding)] if finding else others).append(table)
    return [_table(finding, by_finding[id(finding)]) for finding in content.findings] + list(map(_list, others))


def _table(finding: TableFinding, tables: list[TypedTable]) -> Inspected:
    grid, structure = finding.grid, finding.structure
    headers = set(structure.header_cells)
    return Inspected(
        index=grid.element.index,
        title=tables[0].source.caption or tables[0].source.heading if tables else grid.caption,
        rejected=grid.refused or structure.rejected,
        layout=structure.layout,
        reasons=list(structure.reasons),
        height=len(grid.rows),
        width=grid.width,
        records=sum(len(table.source.rows) for table in tables),
        rows=[
            InspectedRow(r + 1, structure.row_labels[r : r + 1], _cells(finding, r, headers))
            for r in _shown(len(grid.rows))
        ],
        columns=[column for table in tables for column in _columns(table)],
    )


def _list(table: TypedTable) -> Inspected:
    """Records that are no HTML table are shown as they were read, under their headers."""
    source = table.source
    rows = [source.headers, *source.rows]
    return Inspected(
        index=None,
        title=source.caption or source.heading or source.name,
        rejected="",
        layout=source.layout,
        reasons=[f"its records are at {source.selector}"] if source.selector else [],
        height=len(rows),
        width=len(source.headers),
        records=len(source.rows),
        rows=[
            InspectedRow(r + 1, "D" if r else "H", [_cell(text, not r) for text in rows[r][:_COLUMNS]])
            for r in _shown(len(rows))
        ],
        columns=_columns(table),
    )


def _shown(height: int) -> list[int]:
    return [*range(min(height, _FIRST_ROWS)), *range(max(_FIRST_ROWS, height - _LAST_ROWS), height)]


def _columns(table: TypedTable) -> list[InspectedColumn]:
    return [InspectedColumn(each.name, each.type.sql, each.type.unit, each.type.reason) for each in table.columns]


def _cell(text: str, is_header: bool) -> InspectedCell:
    return InspectedCell(text if len(text) <= _CHARACTERS else f"{text[:_CHARACTERS]}…", is_header, 1)


def _cells(finding: TableFinding, r: int, headers: set[tuple[int, int]]) -> list[InspectedCell]:
    """A cell that spans rows is repeated in each, as it is in the records."""
    row, cells = finding.grid.rows[r][:_COLUMNS], list[InspectedCell]()
    for c, cell in enumerate(row):
        if c and cell is row[c - 1] and not cell.flags & ABSENT:
            cells[-1].colspan += 1
        else:
            cells.append(_cell(cell.text, (r, c) in headers))
    return cells
