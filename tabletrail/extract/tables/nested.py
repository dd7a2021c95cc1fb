"""Tables in the cells of a data table: a cell's value, or records that belong to the record around them."""

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.cell import BOLD, NESTED, TH, THEAD
from tabletrail.extract.html.text import TextReader
from tabletrail.extract.tables.elements import ancestors, row_groups
from tabletrail.extract.tables.model import TableFinding
from tabletrail.extract.tables.records import TableRecords

# A table up to this size with no header of its own is its cell's value.
_MAX_SLOTS_IN_A_VALUE = 16


def is_a_value(inner: TableFinding, around: TableFinding) -> bool:
    grid = inner.grid
    is_headed = inner.structure.layout != "vertical" and "H" in inner.structure.row_labels
    if is_headed or not around.drafts or len(grid.rows) * grid.width > _MAX_SLOTS_IN_A_VALUE:
        return False
    row = around.grid.row_of_table.get(grid.element)
    return row is not None and around.structure.row_labels[row] == "D"


def only_holds_tables(finding: TableFinding) -> bool:
    """Whether most records are tables, and either there is nothing beside them or only they have marked headers."""
    grid, structure = finding.grid, finding.structure
    records = {r for r, label in enumerate(structure.row_labels) if label == "D"}.difference(structure.continuations)
    if 2 * len(records.intersection(grid.row_of_table.values())) < len(records):
        return False
    if all(len(draft.columns) == 1 for draft in finding.drafts):
        return True
    is_marked = any(grid.rows[r][c].flags & (TH | THEAD | BOLD) for r, c in structure.header_cells)
    return not is_marked and any(table.node.css_first("th") for table in grid.row_of_table)


def adopt(around: TableFinding, children: list[TableFinding], text: TextReader) -> None:
    """Give each of the tables its parent record, and take their text and links out of that record's cell."""
    grid = around.grid
    written = [row.mem_id for group in row_groups(grid.element)[1] for row in group.rows]
    row_numbers = dict(zip(written, grid.source_order or range(len(written)), strict=True))
    owners = _owners(around)
    in_row: dict[int, list[tuple[TableFinding, LexborNode]]] = {}
    for child in children:
        cell = child.grid.element.node
        for ancestor in ancestors(cell):
            if (r := row_numbers.get(ancestor.mem_id)) is not None:
                in_row.setdefault(r, []).append((child, cell))
                break
            cell = ancestor
    for r, found in in_row.items():
        if r in owners:
            for child, _ in found:
                for records in child.drafts:
                    records.parent, records.parent_row = owners[r]
            _empty_cell(around, r, found, text)
    for records in around.drafts:
        _drop_emptied_columns(records)


def _drop_emptied_columns(records: TableRecords) -> None:
    """A column that only held the tables, under no header, has nothing left to say."""
    has_total = {c for total in records.totals for c, text in enumerate(total) if text}
    kept = [
        c
        for c, column in enumerate(records.columns)
        if column.header or c in has_total or any(cell.text or cell.links for cell in column.cells)
    ]
    if kept:
        records.columns = [records.columns[c] for c in kept]
        records.totals = [[text for c, text in enumerate(total) if c in kept] for total in records.totals]


def _owners(around: TableFinding) -> dict[int, tuple[TableRecords, int]]:
    """For each row of the grid, the record that it is a part of or hangs under."""
    labels, first = around.structure.row_labels, around.drafts[0]
    if around.structure.layout == "vertical":
        return dict.fromkeys(range(len(labels)), (first, 0)) if len(first.columns[0].cells) == 1 else {}
    owners = {r: (records, number) for records in around.drafts for r, number in records.record_of_row.items()}
    for r, label in enumerate(labels):
        if label in "ND" and r not in owners and r - 1 in owners:
            owners[r] = owners[r - 1]
    return owners


def _empty_cell(around: TableFinding, r: int, found: list[tuple[TableFinding, LexborNode]], text: TextReader) -> None:
    """Only where the row has one cell with tables, and all of those are records of their own."""
    cells = {id(cell): cell for cell in around.grid.rows[r] if cell.flags & NESTED}
    node = found[0][1]
    if len(cells) != 1 or len(node.css("table")) != sum(1 + child.grid.element.tables for child, _ in found):
        return
    [cell] = cells.values()
    taken = {link for child, _ in found for row in child.grid.rows for inner in row for link in inner.links}
    said = cell.text.replace("\n", " ")
    cell.text, cell.links = text.lines(node), tuple(link for link in cell.links if link not in taken)
    for records in around.drafts if around.structure.row_labels[r] == "N" else ():
        records.notes = [note for note in records.notes if note != said]
