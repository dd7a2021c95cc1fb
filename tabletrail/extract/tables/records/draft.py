"""Records while they are still made of cells."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from tabletrail.extract.html.cell import ABSENT, Cell

BLANK = Cell("", ABSENT, "", -1, -1)


class CellColumn(Struct):
    header: str
    cells: Sequence[Cell]
    """One for each record."""
    role: str = ""
    """`group`, `row`, `column` or `value`, if the page has no header for it."""
    position: int = -1
    """Its column in the grid, if it has one."""
    header_cells: Sequence[Cell] = ()


class TableRecords(Struct):
    """The records of one table, column by column, and what was set aside from them."""

    columns: list[CellColumn]
    record_of_row: dict[int, int] = {}
    """For each row of the grid that belongs to one record."""
    title: str = ""
    totals: list[list[str]] = []
    notes: list[str] = []
    parent: "TableRecords | None" = None
    """The records of the table that this one is in."""
    parent_row: int = 0
    """With `parent`, the record there that these belong to."""

    def headers(self) -> list[str]:
        return [column.header for column in self.columns]

    def rows(self) -> list[list[str]]:
        return list(map(list, zip(*([cell.text for cell in column.cells] for column in self.columns), strict=True)))

    def made_columns(self) -> dict[int, str]:
        """The role of each column that the page has no header for, by its position."""
        return {position: column.role for position, column in enumerate(self.columns) if column.role}


def distinct(cells: Iterable[Cell]) -> list[Cell]:
    """The cells that hold text or a link, each once however many slots it spans."""
    return list({id(cell): cell for cell in cells if cell.text or cell.links}.values())


def own(row: Sequence[Cell], r: int) -> list[Cell]:
    """The cells with text that start in row `r`."""
    return [cell for c, cell in enumerate(row) if cell.text and cell.row == r and cell.column == c]


def row_text(row: Sequence[Cell], r: int) -> str:
    return " ".join(cell.text for cell in own(row, r)).replace("\n", " ")


def joined(cells: Sequence[Cell], separator: str) -> Cell:
    """One cell with the text and the links of several."""
    if len(cells) < 2:
        return cells[0] if cells else BLANK
    first = cells[0]
    text = separator.join(cell.text for cell in cells if cell.text)
    links = tuple(link for cell in cells for link in cell.links)
    return Cell(text, first.flags, first.look, first.row, first.column, indent=first.indent, links=links)
