"""Records from rows of plain text that are known to hold data, as those of a CSV file or a worksheet are."""

from collections.abc import Sequence

from tabletrail.extract.html.cell import TH, Cell
from tabletrail.extract.html.text import leading_indent
from tabletrail.extract.model import RecordSet
from tabletrail.extract.tables.grid import CellGrid
from tabletrail.extract.tables.records import TableRecords, drafts
from tabletrail.extract.tables.structure import Structure, layouts
from tabletrail.extract.tables.structure.trained import Models
from tabletrail.extract.tables.structure.trait_grid import TraitGrid

Span = tuple[int, int, int, int]
"""A merged cell: its row, column, rowspan and colspan."""

_ROWS_JUDGED = 400
"""In a plain file, totals and notes are looked for among so many last rows."""


def records(rows: Sequence[Sequence[str]], spans: Sequence[Span], models: Models) -> list[RecordSet]:
    """One record set, or several where the rows start again under other headers. Rows may differ in length.

    A plain file opens with a full row. That is its header, and its records are taken as they are written.
    """
    width = max(map(len, rows), default=0)
    while width and not any(row[width - 1].strip() for row in rows if len(row) >= width):
        width -= 1
    if not width:
        return []
    texts = [[*row[:width], *[""] * (width - len(row))] for row in rows]
    if not spans and _is_full(texts[0]):
        return [_plain(texts, models)]
    grid = _grid(texts, spans)
    structure = layouts.listing(TraitGrid(grid, models.text_traits), [], models.rows, models.cells)
    if structure.rejected:
        structure = Structure(row_labels="D" * len(texts))
    return [_record_set(found, structure) for found in drafts(grid, structure)]


def _is_full(row: list[str]) -> bool:
    """The corner may be blank, as it is over a column of row numbers, and so may a few more."""
    named = sum(bool(text.strip()) for text in row[1:])
    return (named > 0 or bool(row[0].strip())) and 4 * named >= 3 * len(row[1:])


def _plain(texts: list[list[str]], models: Models) -> RecordSet:
    head, *body = texts
    body = [row for row in body if any(row)]
    last = body[-_ROWS_JUDGED:]
    grid = _grid([head, *last], ())
    for cell in grid.rows[0]:
        cell.flags |= TH
    found = layouts.listing(TraitGrid(grid, models.text_traits), [0], models.rows)
    labels = "D" * len(last) if found.rejected else found.row_labels[1:]
    # Only what follows the last record is set aside: among the records, a file has no style to tell a total by.
    kept = labels.rfind("D") + 1
    after = list(zip(labels[kept:], last[kept:], strict=True))
    return RecordSet(
        index=None,
        layout="horizontal",
        headers=[" ".join(text.split()) for text in head],
        rows=body[: len(body) - len(after)],
        totals=[row for label, row in after if label == "A"],
        notes=[" ".join(filter(None, row)) for label, row in after if label != "A"],
        finder="sheet",
    )


def _grid(texts: list[list[str]], spans: Sequence[Span]) -> CellGrid:
    rows = [
        [Cell(text.strip(), 0, "", r, c, indent=leading_indent(text)) for c, text in enumerate(row)]
        for r, row in enumerate(texts)
    ]
    grid = CellGrid(rows=rows, has_spans=bool(spans))
    for r, c, down, across in spans:
        covered = [cell for row in rows[r : r + down] for cell in row[c : c + across]]
        # A merge that would hide a value, or cut into another merge, is not made.
        if covered and all(
            cell.text in ("", covered[0].text) and cell.rowspan == cell.colspan == 1 for cell in covered
        ):
            cell = covered[0]
            cell.rowspan, cell.colspan = min(down, len(rows) - r), min(across, grid.width - c)
            for row in rows[r : r + down]:
                row[c : c + cell.colspan] = [cell] * cell.colspan
    return grid


def _record_set(found: TableRecords, structure: Structure) -> RecordSet:
    return RecordSet(
        index=None,
        layout=structure.layout,
        headers=found.headers(),
        rows=found.rows(),
        row_labels=structure.row_labels,
        made_columns=found.made_columns(),
        caption=found.title,
        totals=found.totals,
        notes=found.notes,
        simple=structure.simple,
        finder="sheet",
    )
