"""A matrix in long form: a record for each value, with its row's keys and its column's."""

from tabletrail.extract.html.cell import Cell
from tabletrail.extract.tables.records.draft import CellColumn, TableRecords
from tabletrail.extract.tables.records.headers import undecorated
from tabletrail.extract.tables.structure.words import is_only_total


def long_form(wide: TableRecords, key_columns: int) -> TableRecords:
    keys = [column for column in wide.columns if column.role or 0 <= column.position < max(key_columns, 1)]
    measures = [column for column in wide.columns[len(keys) :] if not _is_total(column)]
    if not keys or not measures:
        return wide
    slots = [
        (r, m)
        for r in range(len(keys[0].cells))
        for m, measure in enumerate(measures)
        if measure.cells[r].text or measure.cells[r].links
    ]
    columns = [
        CellColumn(key.header, [key.cells[r] for r, _ in slots], key.role or ("" if key.header else "row"))
        for key in keys
    ]
    columns += [CellColumn("", [level[m] for _, m in slots], "column") for level in _column_keys(measures)]
    columns.append(CellColumn("", [measures[m].cells[r] for r, m in slots], "value"))
    return TableRecords(columns, {}, wide.title, _totals(wide, len(keys)), wide.notes)


def _is_total(column: CellColumn) -> bool:
    return any(is_only_total(cell.text) for cell in column.header_cells)


def _totals(wide: TableRecords, keys: int) -> list[list[str]]:
    """The total rows and columns in long form too. Among the records, they would count each value again."""
    totals = [
        [*row[:keys], column.header, text]
        for row in wide.totals
        for column, text in zip(wide.columns[keys:], row[keys:], strict=True)
    ]
    for column in filter(_is_total, wide.columns[keys:]):
        for r, cell in enumerate(column.cells):
            totals.append([*(key.cells[r].text for key in wide.columns[:keys]), column.header, cell.text])
    return [total for total in totals if total[-1]]


def _column_keys(measures: list[CellColumn]) -> list[list[Cell]]:
    """For each level of the column headers, the key of each measure. Uneven levels are joined into one."""
    if len({len(measure.header_cells) for measure in measures}) == 1 and measures[0].header_cells:
        levels = zip(*(measure.header_cells for measure in measures), strict=True)
        return [[_key(undecorated(cell.text), cell.links) for cell in level] for level in levels]
    return [[_key(measure.header, ()) for measure in measures]]


def _key(text: str, links: tuple[tuple[str, str], ...]) -> Cell:
    return Cell(text, 0, "", -1, -1, links=links)
