"""Each <table> and ARIA table of a page as a rectangle of cells."""

import operator
from collections.abc import Iterable, Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from tabletrail.errors import PageError
from tabletrail.extract.html import script_links
from tabletrail.extract.html.cell import ABSENT, HIDDEN_ROW, INDENTED, SCOPE_COLUMN, SCOPE_ROW, TFOOT, TH, THEAD, Cell
from tabletrail.extract.html.document import Document
from tabletrail.extract.html.style import INVISIBLE, PLAIN, REMOVED, SPOKEN, Attributes
from tabletrail.extract.html.text import CellReader, NestedRows, TextReader, leading_indent, tidy
from tabletrail.extract.model import MAX_CELLS
from tabletrail.extract.tables import spans
from tabletrail.extract.tables.elements import RowGroup, TableElement, find_tables, row_groups

_ROLE_FLAGS = {"columnheader": TH | SCOPE_COLUMN, "rowheader": TH | SCOPE_ROW, "cell": 0, "gridcell": 0}
_SECTION_FLAGS = {"thead": THEAD, "tfoot": TFOOT}
_STRUCTURAL_ATTRIBUTES = frozenset(("colspan", "rowspan", "aria-colspan", "aria-rowspan", "scope", "role", "id"))
_SCOPE_FLAGS = {"row": SCOPE_ROW, "rowgroup": SCOPE_ROW, "col": SCOPE_COLUMN, "colgroup": SCOPE_COLUMN}
# A table that holds more levels of tables than this lays out a page, and its text is not part of a cell.
_MAX_LEVELS_IN_A_CELL = 1


class CellGrid(Struct, kw_only=True):
    """A rectangle of cells, from a page or from a file."""

    rows: list[list[Cell]] = []
    """All of one length, in the order shown: a <tfoot> is last wherever it is written."""
    has_spans: bool = True
    """False only if each slot is known to hold a cell of its own."""
    possible_toggles: set[int] = set()
    """The rows that have a <tbody> to themselves, and hold a button or no heading."""

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0


class Grid(CellGrid):
    """The cells of a table in a page."""

    element: TableElement
    """The table's attributes and its place in the page."""
    caption: str = ""
    source_order: list[int] = []
    """The rows in the order of the source, if that differs."""
    row_anchors: dict[str, int] = {}
    row_of_table: dict[TableElement, int] = {}
    """The row of each table whose text is part of a cell's."""
    columns_dropped: int = 0
    """How many of the table's first columns are not among the rows' cells."""
    notes: list[str] = []
    """The text of cells that were taken out of the rows."""
    refused: str = ""
    """Why the table was not read, if it is past a limit. It then has no rows."""


def renumbered(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Copies of rearranged cells, each with the place and the spans of the slots that it now fills."""
    copies: dict[int, Cell] = {}
    result: list[list[Cell]] = []
    for r, row in enumerate(rows):
        result.append([])
        for c, cell in enumerate(row):
            if (copy := copies.get(id(cell))) is None:
                copy = copies[id(cell)] = replace(cell, row=r, column=c, rowspan=1, colspan=1)
            copy.rowspan, copy.colspan = r - copy.row + 1, max(copy.colspan, c - copy.column + 1)
            result[r].append(copy)
    return result


class GridReader:
    """Reads the tables of one page on demand, each once."""

    def __init__(self, document: Document, budget: int = MAX_CELLS) -> None:
        self.elements = find_tables(document)
        self.text = TextReader(document)
        self._by_node = {element.node.mem_id: element for element in self.elements if element.parent}
        self._grids: dict[TableElement, Grid] = {}
        self.budget = budget
        """How many more cells may be read."""

    def grid(self, element: TableElement) -> Grid:
        if element not in self._grids:
            try:
                grid = self._read(element)
            except PageError as error:
                grid = Grid(element, refused=f"{error} ({MAX_CELLS:,})")
            self.budget -= len(grid.rows) * grid.width
            self._grids[element] = grid
        return self._grids[element]

    def substitute(self, grid: Grid) -> None:
        """From now on, give this grid for its element."""
        self._grids[grid.element] = grid

    def _nested_rows(self, around: Grid, node: LexborNode) -> Iterator[list[Cell]]:
        element = self._by_node.get(node.mem_id)
        if element and element.levels <= _MAX_LEVELS_IN_A_CELL:
            around.row_of_table[element] = len(around.rows)
            for r, row in enumerate(self.grid(element).rows):
                yield [cell for c, cell in enumerate(row) if cell.row == r and cell.column == c]

    def _read(self, element: TableElement) -> Grid:
        grid = Grid(element)
        caption, groups = row_groups(element)
        grid.caption = self.text.line(caption) if caption else tidy(element.attributes.get("aria-label") or "")
        shown = sorted(groups, key=lambda group: group.tag == "tfoot") if len(groups) > 1 else groups
        rows = _RowReader(grid, self.text, partial(self._nested_rows, grid))
        for group in shown:
            rows.read_group(group)
        if shown is not groups and not all(map(operator.is_, shown, groups)):
            number = {row.mem_id: r for r, row in enumerate(row for group in shown for row in group.rows)}
            grid.source_order = [number[row.mem_id] for group in groups for row in group.rows]
        if rows.removed:
            grid.rows = _without(rows.removed, grid.rows)
        grid.has_spans = rows.spanned
        if rows.spanned or rows.removed or len(set(map(len, grid.rows))) > 1:
            grid.rows = spans.expand(grid.rows, self.budget)
        spans.check(len(grid.rows) * grid.width, self.budget)
        return grid


class _RowReader:
    """Adds rows to one grid, each as the cells that are written in it."""

    def __init__(self, grid: Grid, text: TextReader, nested: NestedRows) -> None:
        self._grid, self._content = grid, CellReader(text, nested)
        self._style_of, self._bare = text.styles.of, text.styles.bare
        self._group_end = 0
        self.spanned = False
        self.removed: set[int] = set()
        """The `id` of each cell that is styled out of the layout."""

    def read_group(self, group: RowGroup) -> None:
        grid = self._grid
        shared = self._style_of(group.node, group.tag, group.node.attributes) if group.node else PLAIN
        section = _SECTION_FLAGS.get(group.tag, 0) | shared.sets
        self._group_end = len(grid.rows) + len(group.rows)
        if len(group.rows) == 1 and group.tag == "tbody" and grid.rows and _may_toggle(group.rows[0]):
            grid.possible_toggles.add(len(grid.rows))
        for position, row in enumerate(group.rows):
            attributes = row.attributes
            style = (not attributes and self._bare.get("tr")) or self._style_of(row, "tr", attributes)
            if attributes and (anchor := attributes.get("id")):
                grid.row_anchors.setdefault(anchor, len(grid.rows))
            flags = section & style.keeps | style.sets
            if style.visibility > SPOKEN or shared.visibility > SPOKEN:
                flags |= HIDDEN_ROW
            grid.rows.append(self._read_row(row.iter() if group.node else group.cells[position], flags, style.look))
            if attributes and (href := script_links.row_target(attributes)):
                _link_row(grid.rows[-1], href)

    def _read_row(self, nodes: Iterable[LexborNode | None], flags: int, look: str) -> list[Cell]:
        """The innermost loop of reading a page, hence the short cuts for bare cells and for plain text."""
        r = len(self._grid.rows)
        cells: list[Cell] = []
        style_of, bare, content = self._style_of, self._bare, self._content
        for node in nodes:
            if node is None:
                cells.append(Cell("", ABSENT, "", r, len(cells)))
                continue
            tag = node.tag or ""
            attributes = node.attributes
            if tag != "td" and tag != "th" and attributes.get("role") not in _ROLE_FLAGS:
                continue
            style = (not attributes and bare.get(tag)) or style_of(node, tag, attributes)
            own = flags | TH if tag == "th" else flags
            if style is PLAIN:
                cell = Cell("", own, look, r, len(cells))
            else:
                own_look = f"{look}|{style.look}" if style.look else look
                cell = Cell("", own & style.keeps | style.sets, own_look, r, len(cells), 1, 1, style.indent)
                if style.visibility == REMOVED:
                    self.removed.add(id(cell))
            cells.append(cell)
            if attributes and not _STRUCTURAL_ATTRIBUTES.isdisjoint(attributes):
                self._describe(cell, attributes)
            child = node.first_child
            if child is None or style.visibility == INVISIBLE:
                continue
            text = child.text_content
            if text is not None and child.next is None:
                cell.text = shown = tidy(text)
                if shown and (style.indent or text[0].isspace()):
                    cell.indent += leading_indent(text)
                    cell.flags |= INDENTED if cell.indent else 0
            else:
                content.fill(cell, child)
                if content.anchors:
                    self._take_anchors(r)
        return cells

    def _take_anchors(self, r: int) -> None:
        for anchor in self._content.anchors:
            self._grid.row_anchors.setdefault(anchor, r)
        self._content.anchors.clear()

    def _describe(self, cell: Cell, attributes: Attributes) -> None:
        get = attributes.get
        if across := get("colspan") or get("aria-colspan"):
            cell.colspan = spans.colspan(across)
        if down := get("rowspan") or get("aria-rowspan"):
            cell.rowspan = min(spans.rowspan(down), self._group_end - cell.row)
        if cell.colspan > 1 or cell.rowspan > 1:
            self.spanned = True
        if scope := get("scope"):
            cell.flags |= _SCOPE_FLAGS.get(scope.lower(), 0)
        if role := get("role"):
            cell.flags |= _ROLE_FLAGS.get(role, 0)
        if anchor := get("id"):
            self._grid.row_anchors.setdefault(anchor, cell.row)


def _may_toggle(row: LexborNode) -> bool:
    return row.css_first("th, b, strong") is None or row.css_first("button, [aria-expanded]") is not None


def _link_row(cells: list[Cell], href: str) -> None:
    """A clickable row's link goes to its first cell with plain text, unless a cell has it already."""
    plain = next((cell for cell in cells if cell.text and not cell.links), None)
    if plain and all(href != other for cell in cells for other, _ in cell.links):
        plain.links = ((href, plain.text),)


def _without(removed: set[int], rows: list[list[Cell]]) -> list[list[Cell]]:
    """The rows with their removed cells left out, as in a browser."""
    shown = [[cell for cell in row if id(cell) not in removed] for row in rows]
    for row, kept in zip(rows, shown, strict=True):
        if not kept:
            # Some scripts collapse a row by hiding each of its cells.
            for cell in row:
                cell.flags |= HIDDEN_ROW
            kept += row
    if _is_ragged(shown) and not _is_ragged(rows) and all(cell.rowspan == 1 for row in rows for cell in row):
        # The rest of the column is hidden by a rule that is not known here. Values must stay under their headers.
        for row in rows:
            for cell in row:
                if id(cell) in removed and not cell.flags & HIDDEN_ROW:
                    cell.text, cell.links = "", ()
        return rows
    return shown


def _is_ragged(rows: list[list[Cell]]) -> bool:
    return len({sum(cell.colspan for cell in row) for row in rows if len(row) > 1}) > 1
