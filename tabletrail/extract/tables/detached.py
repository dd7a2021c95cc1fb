"""Scrolling grids put their header in one table and their rows in the next. A reader sees one table."""

from itertools import islice

from tabletrail.extract.html.cell import BOLD, NESTED, TH, THEAD, Cell
from tabletrail.extract.tables import boxes
from tabletrail.extract.tables.elements import TableElement, adjoins
from tabletrail.extract.tables.grid import Grid, GridReader, renumbered

_MAX_HEADER_ROWS = 3
_SAMPLE_ROWS = 5


class DetachedHeaders:
    """Is shown a page's tables in document order."""

    def __init__(self, reader: GridReader) -> None:
        self._reader = reader
        self._previous: TableElement | None = None
        self._previous_is_read = True
        self._in_force: Grid | None = None
        """The header that the previous table was put under."""

    def awaits(self, element: TableElement) -> bool:
        """Whether a header has been read that this table may belong under."""
        return self._previous_is_read and self._header_above(element) is not None

    def passed_over(self, element: TableElement) -> None:
        """Note a table that is worth reading only if it turns out to stand above rows without a header."""
        self._previous, self._previous_is_read, self._in_force = element, False, None

    def joined(self, grid: Grid) -> tuple[Grid, TableElement | None]:
        """The grid under its header and the table which that came from, or else the grid as it is."""
        header = self._header_above(grid.element) if self._previous and _lacks_a_header(grid) else None
        whole = _under_header(header, grid) if header else None
        self._previous, self._previous_is_read, self._in_force = grid.element, True, header if whole else None
        return (whole, header.element) if whole and header else (grid, None)

    def _header_above(self, element: TableElement) -> Grid | None:
        if (previous := self._previous) is None:
            return None
        if self._previous_is_read:
            header = self._in_force or _lone_header(self._reader.grid(previous))
            return header if header and _follows(previous, element) else None
        is_worth_reading = boxes.opens_with_several_cells(previous) and _follows(previous, element)
        return _lone_header(self._reader.grid(previous)) if is_worth_reading else None


def _lacks_a_header(grid: Grid) -> bool:
    for row in grid.rows:
        for cell in row:
            if cell.text:
                return not _is_marked([row])
    return False


def _follows(previous: TableElement, element: TableElement) -> bool:
    return (element.parent is previous and previous.tables == 1) or adjoins(previous.node, element.node)


def _lone_header(grid: Grid) -> Grid | None:
    """The table's rows, if they may be the header of the next table: one after it, or one in its last row."""
    rows = grid.rows
    if not 0 < len(rows) <= _MAX_HEADER_ROWS + 1 or grid.width < 2:
        return None
    if grid.element.tables == 1 and rows[-1][0].flags & NESTED and rows[-1][0] is rows[-1][-1]:
        rows = rows[:-1]
    labels = [cell for row in rows for cell in row if cell.text]
    if len({cell.text for cell in labels}) < 2 or any(cell.flags & NESTED for cell in labels):
        return None
    plain_labels = len(rows) == 1 and len(labels) > 2 and not any(c.flags & TH or _is_figure(c) for c in labels)
    if _is_marked(rows) or plain_labels:
        return Grid(grid.element, grid.caption, rows=rows)
    return None


def _under_header(header: Grid, body: Grid) -> Grid | None:
    """`body` with the rows of `header` on top, if they fit."""
    # A header may have one more, empty cell above the scroll bar.
    spare = header.width == body.width + 1 and not any(row[-1].text for row in header.rows)
    if not (spare or header.width == body.width):
        return None
    filled = list(islice((row for row in body.rows if any(cell.text for cell in row)), _SAMPLE_ROWS))
    # Unmarked words are a header only above a column of figures.
    has_figures = len(filled) > 1 and any(all(map(_is_figure, column)) for column in zip(*filled, strict=True))
    if not (has_figures or _is_marked(header.rows)):
        return None
    shift = len(header.rows)
    rows = renumbered([row[: body.width] for row in header.rows] + body.rows)
    for row in rows[:shift]:
        for cell in row:
            cell.flags |= TH
    return Grid(
        body.element,
        body.caption or header.caption,
        [r + shift for r in body.source_order or range(len(body.rows))],
        {anchor: r + shift for anchor, r in body.row_anchors.items()},
        {table: r + shift for table, r in body.row_of_table.items()},
        body.columns_dropped,
        body.notes,
        rows=rows,
    )


def _is_marked(rows: list[list[Cell]]) -> bool:
    marks = TH | THEAD | (BOLD if len(rows) == 1 else 0)
    return all(cell.flags & marks for row in rows for cell in row if cell.text)


def _is_figure(cell: Cell) -> bool:
    return 2 * sum(map(str.isdigit, cell.text)) > len(cell.text)
