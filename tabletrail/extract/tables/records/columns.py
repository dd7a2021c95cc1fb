"""The columns that a reader sees, which are fewer than the grid's where cells only space or align the values."""

import re
from collections.abc import Sequence
from itertools import takewhile

from msgspec.structs import replace

from tabletrail.extract.html.cell import ABSENT, BLOCK, IMAGE, RIGHT, Cell
from tabletrail.extract.tables.records.draft import BLANK, CellColumn, joined
from tabletrail.extract.tables.records.headers import header, labels

_PREFIX = re.compile(r"\(?(?:[A-Z]{0,2}[$£€¥₹₩₽₪￥])\(?|[(△▲]")
_SUFFIX = re.compile(r"\)? ?[%％]\)?|\)|[€円]")
_STARTS_AMOUNT = re.compile(r"[(\-−–—.]|\d")
_ENDS_AMOUNT = re.compile(r"[\d)\-–—]$")
_FRACTION = re.compile(r"\.\d+\)?%?")
_BULLETS = frozenset("•·・▪■►»|:")
_LONGEST_AFFIX = 4
# In a shorter table without headers, an empty column may be a field that other pages fill.
_ROWS_THAT_SHOW_A_SPACER = 10


def columns(head: Sequence[Sequence[Cell]], body: Sequence[Sequence[Cell]]) -> list[CellColumn]:
    """From the header rows and the rows of values."""
    stacks = [labels(stack) for stack in zip(*head, strict=True)] if head else [[]] * len(body[0])
    found = [
        CellColumn(header(stack), cells, "", position, stack)
        for position, (stack, cells) in enumerate(zip(stacks, zip(*body, strict=True), strict=True))
    ]
    headers = {column.header for column in found}
    if len(headers) == len(found) and "" not in headers:
        return found
    kept = found[:1]
    for column in found[1:]:
        if merged := _merged(kept[-1], column):
            kept[-1] = merged
        else:
            kept.append(column)
    return _without_spacers(kept, headed=any(headers))


def drop_repeated_labels(found: list[CellColumn]) -> None:
    """A table that stacks on a phone repeats the header in every cell, hidden by a stylesheet that is not read."""
    if not any(column.cells[0].pieces > 1 for column in found):
        return
    headed = [(column.header_cells[-1].text, column) for column in found if column.header_cells]
    labelled = [(label, column) for label, column in headed if all(_is_labelled(cell, label) for cell in column.cells)]
    # The cell that names the row, and one of buttons, often go without.
    if len(labelled) > max(1, len(headed) / 2):
        for label, column in labelled:
            column.cells = [replace(cell, text=cell.text[len(label) :].lstrip(":： \n")) for cell in column.cells]


def _is_labelled(cell: Cell, label: str) -> bool:
    """A label has an element of its own, which "Ward 1" under "Ward" has not."""
    return cell.text.startswith(label) and (cell.pieces > 1 or not cell.text[len(label) :].strip(":： "))


def split_paragraphs(column: CellColumn) -> list[CellColumn]:
    """Two columns from a table's only one, if its header and its cells each stack a name on a description."""
    if len(column.header_cells) != 1:
        return [column]
    [head] = column.header_cells
    stacked = sum(bool(cell.flags & BLOCK) and "\n" in cell.text for cell in column.cells)
    if not head.flags & BLOCK or head.text.count("\n") != 1 or 2 * stacked <= len(column.cells):
        return [column]
    halves = zip(*map(_halves, column.cells), strict=True)
    return [CellColumn(header([label]), cells) for label, cells in zip(_halves(head), halves, strict=True)]


def _halves(cell: Cell) -> tuple[Cell, Cell]:
    first, _, rest = cell.text.partition("\n")
    in_first = len(list(takewhile(lambda link: link[1] in first, cell.links)))
    return replace(cell, text=first, links=cell.links[:in_first]), replace(cell, text=rest, links=cell.links[in_first:])


def amount(cells: Sequence[Cell]) -> list[Cell]:
    """A row's cells, with each lone currency sign or bracket joined to its number."""
    result: list[Cell] = []
    for cell in cells:
        if result and _is_affixed(result[-1].text, cell.text):
            result[-1] = joined([result[-1], cell], "")
        else:
            result.append(cell)
    return result


def _is_affixed(left: str, right: str) -> bool:
    if len(left) <= _LONGEST_AFFIX and _PREFIX.fullmatch(left) and _STARTS_AMOUNT.match(right):
        return True
    return len(right) <= _LONGEST_AFFIX and bool(_SUFFIX.fullmatch(right) and _ENDS_AMOUNT.search(left[-1:]))


def _is_split_at_the_point(whole: Cell, fraction: Cell) -> bool:
    """Print-era tables align decimals by setting the two halves of a number against each other."""
    meet = whole.flags & RIGHT and not fraction.flags & RIGHT
    return bool(meet and _FRACTION.fullmatch(fraction.text) and whole.text[-1:].isdigit() and "." not in whole.text)


def _merged(left: CellColumn, right: CellColumn) -> CellColumn | None:
    """The two as one, if they share a header, no row has a value in each, and some value lies across both."""
    shorter, longer = sorted((left, right), key=lambda column: len(column.header_cells))
    if any(all(cell is not other for other in longer.header_cells) for cell in shorter.header_cells):
        return None
    cells, bridged = [], False
    for one, other in zip(left.cells, right.cells, strict=True):
        if one is other or _spans_into(one, other):
            bridged = bridged or bool(one.text)
            cells.append(one)
        elif not (other.text or other.links):
            cells.append(one)
        elif not (one.text or one.links):
            cells.append(other)
        elif _is_affixed(one.text, other.text) or _is_split_at_the_point(one, other):
            bridged = True
            cell = joined([one, other], "")
            cell.colspan = other.column + other.colspan - one.column
            cells.append(cell)
        else:
            return None
    return CellColumn(longer.header, cells, "", left.position, longer.header_cells) if bridged else None


def _spans_into(one: Cell, other: Cell) -> bool:
    """Whether `one` was joined from cells that include `other`."""
    return one.row == other.row and one.column < other.column < one.column + one.colspan and other.text in one.text


def _without_spacers(found: list[CellColumn], *, headed: bool) -> list[CellColumn]:
    empty = [_is_bullets(column) or not any(cell.text or cell.links for cell in column.cells) for column in found]
    if not headed and sum(empty) == 1 and not empty[-1] and _may_be_a_field(found[empty.index(True)]):
        return found
    labelled = {
        id(cell) for column, blank in zip(found, empty, strict=True) if not blank for cell in column.header_cells
    }
    kept = []
    for column, blank in zip(found, empty, strict=True):
        if not blank or any(id(cell) not in labelled for cell in column.header_cells):
            kept.append(column)
            labelled.update(map(id, column.header_cells))
    return kept


def _is_bullets(column: CellColumn) -> bool:
    return all(cell.text in _BULLETS and not cell.links for cell in column.cells)


def _may_be_a_field(column: CellColumn) -> bool:
    cells = column.cells
    if cells[0].text:
        return False
    return len(cells) < _ROWS_THAT_SHOW_A_SPACER and not any(c.flags & (IMAGE | ABSENT) or c.rowspan > 1 for c in cells)


def padded(cells: dict[int, Cell], records: int) -> list[Cell]:
    """A column from the cells of those records that have one."""
    return [cells.get(record, BLANK) for record in range(records)]
