"""Columns that stay put while the others scroll are a table of their own, or a copy. A reader sees one table."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise

from msgspec.structs import replace

from tabletrail.extract.html.cell import TH, THEAD, Cell
from tabletrail.extract.tables.boxes import NAVIGATION
from tabletrail.extract.tables.elements import TableElement, adjoins, ancestors
from tabletrail.extract.tables.grid import Grid, GridReader, renumbered
from tabletrail.extract.tables.structure import traits

_FROZEN_NAME = re.compile(r"frozen|freeze|pinned|(?<![a-z])locked|(?:fix(?:ed)?|sticky)[-_]*(?:left|right|col)")
_COPY_NAME = re.compile(r"clone|position: ?absolute")
_NAMING_ATTRIBUTES = ("class", "id", "style")
_WRAPPERS = 3
_MOST_FROZEN_COLUMNS = 3
_LEAST_RECORDS = 2
_ROWS_LOOKED_AT = 10


def join(reader: GridReader, layout: Mapping[TableElement, str]) -> dict[TableElement, str]:
    """Make one grid of the tables that stand side by side as one. `layout` says why each alone is layout, if it is.

    Returns the reason for rejecting each that is left over, and no reason for each that has taken in another.
    """
    reasons: dict[TableElement, str] = {}
    # Tables deep within tables lay out old pages, which have no frozen columns.
    tables = [table for table in layout if table.depth < 2 and not table.tables]
    kept: list[TableElement] = []
    for table in tables:
        # A frozen header may stand between the two bodies.
        may_be_data = layout[table] != NAVIGATION and not all(map(layout.get, (*kept[-2:], table)))
        for earlier in _adjoining(kept[-2:], table) if may_be_data else ():
            first, second = reader.grid(earlier), reader.grid(table)
            if len(first.rows) != len(second.rows) or not first.width or not second.width:
                continue
            if copy := _copy(first, second):
                reasons[copy] = "it is a copy of columns of the table beside it"
            elif earlier is kept[-1] and _are_halves(first, second):
                reader.substitute(_side_by_side(first, second))
                reasons[earlier] = ""
                reasons[table] = "it holds further columns of the table before it"
            else:
                continue
            break
        kept = [each for each in (*kept[-2:], table) if not reasons.get(each)]
    return reasons


def _adjoining(earlier: list[TableElement], table: TableElement) -> Iterator[TableElement]:
    """Nearest first."""
    for later, each in pairwise([table, *reversed(earlier)]):
        if each.parent is not later.parent:
            return
        # Tables that lay out an old page stand in other tables, and have no <th>.
        if table.parent and table.node.css_first("th") is None:
            return
        if not adjoins(each.node, later.node):
            return
        if (height := _height(each)) != _height(table):
            continue
        if (height > _LEAST_RECORDS and _has_columns(each, table)) or _is_named(each, table):
            yield each


def _has_columns(*tables: TableElement) -> bool:
    return any(table.index is None or table.node.css_first("td + td, th") is not None for table in tables)


def _is_named(*tables: TableElement) -> bool:
    return any(_FROZEN_NAME.search(names) or _COPY_NAME.search(names) for names in map(_names, tables))


def _height(table: TableElement) -> int:
    return len(table.node.css("tr" if table.index is not None else "[role=row]"))


def _names(table: TableElement) -> str:
    nodes = (table.node, *islice(ancestors(table.node), _WRAPPERS))
    return " ".join([each or "" for node in nodes for each in map(node.attributes.get, _NAMING_ATTRIBUTES)]).lower()


def _copy(first: Grid, second: Grid) -> TableElement | None:
    """The one whose text only repeats the other's. Whole tables that agree, as two days' timetables may, are two."""
    for part, whole in ((second, first), (first, second)):
        if part.width <= whole.width and (_repeats(part, whole, 0) or _repeats(part, whole, whole.width - part.width)):
            is_partial = _cells_with_text(part) < _cells_with_text(whole) and len(part.rows) > _LEAST_RECORDS
            if is_partial or _COPY_NAME.search(_names(part.element)):
                return part.element
    return None


def _repeats(part: Grid, whole: Grid, first_column: int) -> bool:
    rows = zip(part.rows, whole.rows, strict=True)
    slots = (pair for own, other in rows for pair in zip(own, other[first_column:], strict=False))
    return all(own.text in ("", other.text) for own, other in slots)


def _cells_with_text(grid: Grid) -> int:
    return sum(bool(cell.text) for row in grid.rows for cell in row)


def _are_halves(left: Grid, right: Grid) -> bool:
    """Whether a name says so, or the left only names the rows, and the right has figures that nothing names."""
    if left.caption and right.caption and left.caption != right.caption:
        return False
    if [cell.text for cell in left.rows[0]] == [cell.text for cell in right.rows[0]]:
        return False
    heads = _header_rows(left.rows)
    if heads != _header_rows(right.rows):
        return False
    named = [set(_FROZEN_NAME.findall(_names(grid.element))) for grid in (left, right)]
    if named[0] != named[1]:
        return True
    if len(left.rows) < heads + _LEAST_RECORDS or left.width > _MOST_FROZEN_COLUMNS or right.width < 2:
        return False
    rows = slice(heads, heads + _ROWS_LOOKED_AT)
    if heads and left.width == 1:
        return not _are_figures([row[0] for row in left.rows[rows]])
    names, values = [row[-1] for row in left.rows[rows]], [row[0] for row in right.rows[rows]]
    ranks = {cell.text.rstrip(".") for cell in values} >= {"1", "2"} and values[0].text.rstrip(".") == "1"
    return not _are_figures(names) and _are_figures(values) and _are_figures([*right.rows[rows][-1]]) and not ranks


def _header_rows(rows: list[list[Cell]]) -> int:
    return next((r for r, row in enumerate(rows) if not row[-1].flags & THEAD and not _is_th(row, r)), len(rows))


def _is_th(row: list[Cell], r: int) -> bool:
    """Below the top, a lone <th> heads its row."""
    return all(cell.flags & TH for cell in row) and (not r or len(row) > 1)


def _are_figures(cells: list[Cell]) -> bool:
    return 2 * sum(bool(cell.text and traits.kind(cell.text) & traits.NUMERIC) for cell in cells) > len(cells)


def _side_by_side(left: Grid, right: Grid) -> Grid:
    return replace(
        left,
        rows=renumbered([one + other for one, other in zip(left.rows, right.rows, strict=True)]),
        has_spans=left.has_spans or right.has_spans,
        caption=left.caption or right.caption,
        row_anchors=right.row_anchors | left.row_anchors,
    )
