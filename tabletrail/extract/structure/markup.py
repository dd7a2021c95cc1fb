"""What a table's markup settles without a model, so that every page of a template is read alike."""

from itertools import islice

from tabletrail.extract.cell import ALL_LINK, CONTROL, LINK, NESTED, SCOPE_ROW, TH, THEAD, Cell
from tabletrail.extract.structure import traits, words
from tabletrail.extract.structure.sheet import Sheet

_MOST_TITLE_ROWS = 4
_LONGEST_HEADER = 200
_LONGEST_KEY = 60
_LINKS_OF_A_MENU = 3


def is_header_row(cells: list[Cell]) -> bool:
    """Whether the cells with text are all in a <thead>, or all <th> and not row headers."""
    return bool(cells[0].flags & THEAD) or all(cell.flags & (TH | SCOPE_ROW) == TH for cell in cells)


def header_rows(sheet: Sheet) -> list[int]:
    """The rows that are marked as column headers, at the top of the table or under its titles."""
    if sheet.full and sheet.filled.index(sheet.full[0]) > _MOST_TITLE_ROWS:
        return []
    found: list[int] = []
    for r in sheet.filled:
        cells = sheet.cells[r]
        if _heads_columns(sheet, r):
            found.append(r)
        elif found or len(cells) > 1 or not sheet.full:
            return found
    # Where every row is marked, the marks tell nothing.
    return found if len(found) == 1 or _is_thead(sheet, found) else []


def _is_thead(sheet: Sheet, rows: list[int]) -> bool:
    return len(rows) <= _MOST_TITLE_ROWS and all(
        sheet.cells[r][0].flags & THEAD and sheet.cells[r][-1].flags & TH for r in rows
    )


def _heads_columns(sheet: Sheet, r: int) -> bool:
    cells = sheet.cells[r]
    if not is_header_row(cells) or any(len(cell.text) > _LONGEST_HEADER for cell in cells):
        return False
    row = sheet.grid.rows[r]
    if len(cells) > 1 or sheet.width == 1:
        # Keys whose values are all blank, or all form fields, are no header row.
        are_keys = len(row) == 2 * len(cells) and not any(cell.flags & (TH | THEAD) for cell in row[1::2])
        return not (are_keys and r + 1 < len(sheet.cells) and sheet.grid.rows[r + 1][0].flags & TH)
    # One header beside blank ones, as over a column of icons, and not a title or a key with no value.
    return cells[0].colspan == 1 and all(cell.flags & (TH | THEAD) for cell in row)


def is_listing(sheet: Sheet, headers: list[int]) -> bool:
    """Whether the header rows stand over records. With a blank corner, they may name things that are compared."""
    body = list(islice((r for r in sheet.full if r > headers[-1]), _MOST_TITLE_ROWS))
    firsts = [sheet.grid.rows[r][0] for r in body]
    if len(body) < 2 or sheet.grid.rows[headers[0]][0].text or len(headers) > 1:
        return True
    return not all(cell.text[:1].isalpha() and not cell.flags & LINK for cell in firsts)


def heads_pairs(sheet: Sheet, headers: list[int]) -> bool:
    """Whether the headers only say, as "Property" and "Value" do, that keys and values follow."""
    return sheet.width == 2 and bool(
        words.KEY_AND_VALUE.fullmatch("\t".join(cell.text for cell in sheet.cells[headers[-1]]))
    )


def is_plain_column(sheet: Sheet) -> bool:
    """Whether the cells under a single header are values, and not the menus or panels of a side bar."""
    return not any(_is_menu(sheet.cells[r][0]) for r in sheet.sample[1:]) or bool(
        sheet.cells[sheet.filled[0]][0].flags & THEAD
    )


def _is_menu(cell: Cell) -> bool:
    """Whether the cell holds a form, a table, or little but links."""
    if len(cell.links) >= _LINKS_OF_A_MENU and 2 * sum(len(text) for _, text in cell.links) > len(cell.text):
        return True
    return bool(cell.flags & (CONTROL | NESTED))


def is_key(cell: Cell) -> bool:
    """Whether the cell is a <th>, ends in a colon, or has a class that calls it a label."""
    if cell.flags & TH:
        return True
    return len(cell.text) <= _LONGEST_KEY and (cell.text[-1] in ":：" or traits.of_look(cell.look) == traits.KEY_CLASS)


def has_keys(sheet: Sheet) -> bool:
    """Whether every row that has several cells is marked keys, each before one value, and holds no menu or form."""
    if not sheet.full or sheet.grid.element.levels > 1:
        return False
    values: list[Cell] = []
    for r in sheet.full:
        cells = sheet.cells[r]
        if not is_key(cells[0]) or (len(cells) == 2 and is_key(cells[1]) and cells[1].text[-1] not in ":："):
            return False
        if len(cells) > 2 and not is_key(cells[2]) and not is_key(cells[1]):
            return False
        values.append(cells[1])
    # "1 star", "2 stars" and so on are a column of values, however they are marked.
    if len(sheet.full) > 2 and all(sheet.cells[r][0].text[0].isdigit() for r in sheet.full):
        return False
    menus = sum(map(_is_menu, values))
    linked = all(cell.flags & ALL_LINK for cell in values)
    keys = sum(is_key(sheet.cells[r][0]) and not sheet.is_banner(r) for r in sheet.sample)
    return 2 * menus < len(values) and (
        keys > 1 or (not linked and sheet.cells[sheet.full[0]][0].flags & (TH | LINK) == TH)
    )
