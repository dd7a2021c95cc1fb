"""What is made of each table of a page: its structure and records, or why it holds no data."""

from msgspec import Struct
from msgspec.structs import replace

from tabletrail.extract.html.cell import BOLD, TH, THEAD
from tabletrail.extract.tables import boxes
from tabletrail.extract.tables.captions import outside_caption
from tabletrail.extract.tables.detached import DetachedHeaders
from tabletrail.extract.tables.elements import TableElement
from tabletrail.extract.tables.grid import MAX_CELLS, Grid, GridReader
from tabletrail.extract.tables.records import TableRecords, drafts
from tabletrail.extract.tables.records.headers import undecorated
from tabletrail.extract.tables.structure import Structure, analyse, rules_out
from tabletrail.extract.tables.structure.trained import Models

# A table up to this size in a record's cell is that cell's value, and not a table of its own.
_MAX_SLOTS_IN_A_VALUE = 16


class TableFinding(Struct):
    grid: Grid
    structure: Structure
    drafts: list[TableRecords] = []
    """Empty if the table is rejected."""

    @property
    def row_labels(self) -> str:
        """A letter for each of the table's own rows, in source order."""
        labels, order = self.structure.row_labels, self.grid.source_order
        return "".join(labels[r] for r in order) if order and labels else labels

    @property
    def header_cells(self) -> list[tuple[int, int]]:
        """On the table's own rows, in source order."""
        if not self.grid.source_order:
            return list(self.structure.header_cells)
        source_row = {r: position for position, r in enumerate(self.grid.source_order)}
        return sorted((source_row[r], c) for r, c in self.structure.header_cells if r in source_row)


def findings(reader: GridReader, models: Models, *, force_reef: bool = False) -> list[TableFinding]:
    """One for every table, in document order."""
    found: dict[TableElement, TableFinding] = {}
    headers = DetachedHeaders(reader)
    for element in reader.elements:
        reason = rules_out(element) or boxes.why_layout(element)
        if reason and not (reason == boxes.STRIP and headers.awaits(element)):
            found[element] = TableFinding(Grid(element), Structure(reason))
            if reason in (boxes.STRIP, boxes.FRAME):
                headers.passed_over(element)
            continue
        grid, header = headers.joined(reader.grid(element))
        if header:
            _reject(found[header], "it is the header of the table after it")
        found[element] = _finding(grid, force_reef, models)
        if element.parent and found[element].drafts and _is_a_value(grid, found[element.parent]):
            _reject(found[element], "it is the value of a cell in the data table around it")
    for finding in found.values():
        for draft in finding.drafts:
            _entitle(draft, finding.grid, reader)
    return list(found.values())


def _entitle(draft: TableRecords, grid: Grid, reader: GridReader) -> None:
    if grid.caption and draft.title:
        draft.notes.insert(0, draft.title)
    draft.title = undecorated(grid.caption or draft.title or outside_caption(grid.element, reader.text))


def _finding(grid: Grid, force_reef: bool, models: Models) -> TableFinding:
    finding = TableFinding(grid, analyse(grid, models, force_reef=force_reef))
    if not finding.structure.rejected:
        finding.drafts = drafts(grid, finding.structure)
        if not finding.drafts:
            _reject(finding, "its records are empty")
        elif len(finding.drafts) * len(grid.rows) * grid.width > MAX_CELLS:
            # Each of its tables carries the labels of the whole grid.
            grid.refused = f"it starts again under other headers {len(finding.drafts):,} times, which is past the limit"
            _reject(finding, grid.refused)
        elif grid.element.tables and _only_holds_tables(finding):
            _reject(finding, "it only sets out the tables in it")
    return finding


def _only_holds_tables(finding: TableFinding) -> bool:
    """Whether most records are tables, and either there is nothing beside them or only they have marked headers."""
    grid, structure = finding.grid, finding.structure
    records = {r for r, label in enumerate(structure.row_labels) if label == "D"}
    if 2 * len(records.intersection(grid.row_of_table.values())) < len(records):
        return False
    if all(len(draft.columns) == 1 for draft in finding.drafts):
        return True
    is_marked = any(grid.rows[r][c].flags & (TH | THEAD | BOLD) for r, c in structure.header_cells)
    return not is_marked and any(table.node.css_first("th") for table in grid.row_of_table)


def _reject(finding: TableFinding, reason: str) -> None:
    finding.structure = replace(finding.structure, rejected=reason, row_labels="", header_cells=())
    finding.drafts = []


def _is_a_value(grid: Grid, around: TableFinding) -> bool:
    if not around.drafts or len(grid.rows) * grid.width > _MAX_SLOTS_IN_A_VALUE:
        return False
    row = around.grid.row_of_table.get(grid.element)
    return row is not None and around.structure.row_labels[row] == "D"
