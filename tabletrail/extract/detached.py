"""Scrolling grids put their header in one table and their rows in the next. A reader sees one table."""

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from tabletrail.extract.cell import BOLD, TH, THEAD, Cell
from tabletrail.extract.grid import Grid

_MAX_HEADER_ROWS = 3
_MAX_NODES_BETWEEN = 40


def is_header_only(grid: Grid) -> bool:
    if not 0 < len(grid.rows) <= _MAX_HEADER_ROWS or grid.width < 2:
        return False
    marks = TH | THEAD | (BOLD if len(grid.rows) == 1 else 0)
    labels = [cell for row in grid.rows for cell in row if cell.text]
    return len({cell.text for cell in labels}) > 1 and all(cell.flags & marks for cell in labels)


def under_header(header: Grid, above: Grid, body: Grid) -> Grid | None:
    """`body` with the rows of `header` on top, if it has no header and directly follows `above`."""
    # A header may have one more, empty cell above the scroll bar.
    spare = header.width == body.width + 1 and not any(row[-1].text for row in header.rows)
    if not (spare or header.width == body.width) or _has_header(body):
        return None
    if not _adjoins(above.element.node, body.element.node):
        return None
    shift = len(header.rows)
    moved = {id(cell): replace(cell, row=cell.row + shift) for row in body.rows for cell in row}
    return Grid(
        body.element,
        [row[: body.width] for row in header.rows] + [[moved[id(cell)] for cell in row] for row in body.rows],
        body.caption or header.caption,
        [r + shift for r in body.source_order or range(len(body.rows))],
        {anchor: r + shift for anchor, r in body.row_anchors.items()},
        {table: r + shift for table, r in body.row_of_table.items()},
    )


def _has_header(grid: Grid) -> bool:
    first: list[Cell] = next((row for row in grid.rows if any(cell.text for cell in row)), [])
    return all(cell.flags & (TH | THEAD | BOLD) for cell in first if cell.text)


def _adjoins(first: LexborNode, second: LexborNode) -> bool:
    """Whether no text stands between the end of one element and the start of the other."""
    node: LexborNode | None = first
    entered = True
    for _ in range(_MAX_NODES_BETWEEN):
        if node is None or (node.text_content or "").strip():
            return False
        if node.mem_id == second.mem_id:
            return True
        if not entered and node.first_child is not None and node.tag not in ("script", "style"):
            node = node.first_child
        elif node.next is not None:
            node, entered = node.next, False
        else:
            node, entered = node.parent, True
    return False
