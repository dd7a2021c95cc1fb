"""Each <table> and ARIA table of a page as a rectangle of cells."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from tabletrail.errors import PageError
from tabletrail.extract import spans
from tabletrail.extract.cell import HIDDEN_ROW, INDENTED, SCOPE_COLUMN, SCOPE_ROW, TFOOT, TH, THEAD, Cell
from tabletrail.extract.document import Document
from tabletrail.extract.elements import RowGroup, TableElement, find_tables, row_groups
from tabletrail.extract.style import PLAIN, REMOVED, SHOWN, SPOKEN, Attributes, Style, Styles
from tabletrail.extract.text import TextReader, leading_indent, tidy

MAX_CELLS = 3_000_000
"""In all the tables of a page, with spans expanded."""

_ROLE_FLAGS = {"columnheader": TH | SCOPE_COLUMN, "rowheader": TH | SCOPE_ROW, "cell": 0, "gridcell": 0}
_SCOPE_FLAGS = {"row": SCOPE_ROW, "rowgroup": SCOPE_ROW, "col": SCOPE_COLUMN, "colgroup": SCOPE_COLUMN}
# A table that holds more levels of tables than this lays out a page, and its text is not part of a cell.
_MAX_LEVELS_IN_A_CELL = 1


@dataclass(slots=True)
class Grid:
    element: TableElement
    """The table's attributes and its place in the page."""
    rows: list[list[Cell]] = field(default_factory=list)
    """All of one length, in the order shown: a <tfoot> is last wherever it is written."""
    caption: str = ""
    source_order: list[int] = field(default_factory=list)
    """The rows in the order of the source, if that differs."""
    row_anchors: dict[str, int] = field(default_factory=dict)
    row_of_table: dict[TableElement, int] = field(default_factory=dict)
    """The row of each table whose text is part of a cell's."""
    refused: str = ""
    """Why the table was not read, if it is past a limit. It then has no rows."""

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0


def grids(document: Document) -> Iterator[Grid]:
    """The grid of every table, in document order."""
    reader = GridReader(document)
    return map(reader.grid, reader.elements)


class GridReader:
    """Reads the tables of one page on demand, each once."""

    def __init__(self, document: Document) -> None:
        self.elements = find_tables(document.tree)
        self._styles = Styles(document.tree)
        self.text = TextReader(document.tree, self._styles, self._nested_rows)
        self._by_node = {element.node.mem_id: element for element in self.elements}
        self._grids: dict[TableElement, Grid] = {}
        self._being_read: list[Grid] = []
        self._budget = MAX_CELLS

    def grid(self, element: TableElement) -> Grid:
        if element not in self._grids:
            self._being_read.append(grid := Grid(element))
            try:
                self._read(grid)
            except PageError as error:
                grid = Grid(element, refused=f"{error} ({MAX_CELLS:,})")
            self._being_read.pop()
            self._budget -= len(grid.rows) * grid.width
            self._grids[element] = grid
        return self._grids[element]

    def _nested_rows(self, node: LexborNode) -> Iterator[list[Cell]]:
        element = self._by_node.get(node.mem_id)
        if element and element.levels <= _MAX_LEVELS_IN_A_CELL:
            if self._being_read:
                around = self._being_read[-1]
                around.row_of_table[element] = len(around.rows)
            for r, row in enumerate(self.grid(element).rows):
                yield [cell for c, cell in enumerate(row) if cell.row == r and cell.column == c]

    def _read(self, grid: Grid) -> None:
        element = grid.element
        caption, groups = row_groups(element)
        grid.caption = self.text.line(caption) if caption else tidy(element.attributes.get("aria-label") or "")
        spanned = False
        placed: dict[int, range] = {}
        for position, group in sorted(enumerate(groups), key=lambda item: item[1].tag == "tfoot"):
            placed[position] = range(len(grid.rows), len(grid.rows) + len(group.rows))
            spanned |= self._read_group(grid, group)
        if list(placed) != sorted(placed):
            grid.source_order = [r for position in sorted(placed) for r in placed[position]]
        if spanned or len(set(map(len, grid.rows))) > 1:
            grid.rows = spans.expand(grid.rows, self._budget)
        spans.check(len(grid.rows) * grid.width, self._budget)

    def _read_group(self, grid: Grid, group: RowGroup) -> bool:
        """Add the group's rows, and return whether any cell spans."""
        shared = self._styles.of(group.node, group.tag, group.node.attributes) if group.node else PLAIN
        section = {"thead": THEAD, "tfoot": TFOOT}.get(group.tag, 0) | shared.sets
        end = len(grid.rows) + len(group.rows)
        spanned = False
        for row, nodes in group.rows:
            attributes = row.attributes
            style = self._styles.of(row, "tr", attributes)
            if attributes and (anchor := attributes.get("id")):
                grid.row_anchors.setdefault(anchor, len(grid.rows))
            flags = section & style.keeps | style.sets
            if style.visibility > SPOKEN or shared.visibility > SPOKEN:
                flags |= HIDDEN_ROW
            spanned |= self._read_row(grid, nodes, flags, style.look, end)
        return spanned

    def _read_row(self, grid: Grid, nodes: Iterator[LexborNode], flags: int, look: str, group_end: int) -> bool:
        """The innermost loop of reading a page, hence the short cuts for bare cells and for plain text."""
        r = len(grid.rows)
        cells: list[Cell] = []
        removed: list[Cell] = []
        spanned = False
        style_of = self._styles.of
        for node in nodes:
            tag = node.tag or ""
            attributes = node.attributes
            if tag != "td" and tag != "th" and attributes.get("role") not in _ROLE_FLAGS:
                continue
            style = style_of(node, tag, attributes)
            cell = Cell("", flags | TH if tag == "th" else flags, look, r, len(cells))
            if attributes or style is not PLAIN:
                _describe(cell, attributes, style, group_end - r)
                spanned = spanned or cell.colspan > 1 or cell.rowspan > 1
                if anchor := attributes.get("id"):
                    grid.row_anchors.setdefault(anchor, r)
            (removed if style.visibility == REMOVED else cells).append(cell)
            child = node.first_child
            if child is None or style.visibility not in (SHOWN, SPOKEN, REMOVED):
                continue
            text = child.text_content
            if text is not None and child.next is None:
                cell.text = tidy(text)
                if cell.text and (cell.indent or text[0].isspace()):
                    cell.indent += leading_indent(text)
                    cell.flags |= INDENTED if cell.indent else 0
            else:
                for anchor in self.text.fill(cell, node):
                    grid.row_anchors.setdefault(anchor, r)
        if removed and not cells:
            # Some scripts collapse a row by hiding each of its cells.
            for column, cell in enumerate(removed):
                cell.column, cell.flags = column, cell.flags | HIDDEN_ROW
        grid.rows.append(cells or removed)
        return spanned


def _describe(cell: Cell, attributes: Attributes, style: Style, rows_left: int) -> None:
    cell.flags = cell.flags & style.keeps | style.sets
    cell.indent = style.indent
    if style.look:
        cell.look = f"{cell.look}|{style.look}"
    get = attributes.get
    if across := get("colspan") or get("aria-colspan"):
        cell.colspan = spans.colspan(across)
    if down := get("rowspan") or get("aria-rowspan"):
        cell.rowspan = min(spans.rowspan(down), rows_left)
    if scope := get("scope"):
        cell.flags |= _SCOPE_FLAGS.get(scope.lower(), 0)
    if role := get("role"):
        cell.flags |= _ROLE_FLAGS.get(role, 0)
