"""What a table's markup settles without a model, so that every page of a template is read alike."""

import re
from functools import lru_cache
from itertools import islice

from tabletrail.extract.html.cell import (
    ALL_LINK,
    ALT_TEXT,
    BACKGROUND,
    BOLD,
    CONTROL,
    LINK,
    NESTED,
    SCOPE_ROW,
    TH,
    THEAD,
    Cell,
)
from tabletrail.extract.tables.structure import traits, words
from tabletrail.extract.tables.structure.trait_grid import TraitGrid

_DIGITS = re.compile(r"\d+")
_FIGURE = re.compile(r"[-+−]?\d(?:[\d.,' ]*\d)?")
_LETTER = re.compile(r"[^\W\d]")
_TIME = re.compile(r"\d\d?[:.h][0-5]\d\D{0,5}")
_NO_STOP = re.compile(r"\W+|\w")
_KEY_STYLES = TH | BOLD | BACKGROUND
_MOST_CELLS = 12
_MOST_TITLE_ROWS = 4
_LONGEST_HEADER = 200
_LONGEST_KEY = 60
_LONGEST_VALUE = 400
_MOST_BOLD_KEYS = 60
_LINKS_OF_A_MENU = 3
_ROWS_UNDER_A_TITLE = 6


def is_header_row(cells: list[Cell]) -> bool:
    """Whether the cells with text are all in a <thead>, or all <th> and not row headers."""
    return bool(cells[0].flags & THEAD) or all(cell.flags & (TH | SCOPE_ROW) == TH for cell in cells)


def header_rows(table: TraitGrid) -> list[int]:
    """The rows that tags or styles mark as column headers."""
    rows = _tagged_headers(table) or _styled_header(table)
    return [] if rows and is_record(table, rows[0]) else rows


def is_record(table: TraitGrid, r: int) -> bool:
    """Whether a row at the top, however it is marked, has dates, amounts or codes just where the rows below have them.

    The headers of a matrix are figures too, but are all of one form, and have words or nothing in their corner.
    """
    cells = table.cells[r][:_MOST_CELLS]
    if len(cells) < 2 or cells[0].column or not _DIGITS.search("".join([cell.text for cell in cells])):
        return False
    if not _is_flat(cells):
        return False
    below = list(islice((table.grid.rows[other] for other in table.full if other > r), _MOST_TITLE_ROWS))
    forms = []
    for cell in cells:
        usual = [_form(row[cell.column].text) for row in below if row[cell.column].text]
        form = _form(cell.text)
        if usual and 2 * usual.count(form) <= len(usual) and (form or all(usual)):
            return False
        forms.append(form if usual else "")
    if len(set(forms[1:])) == 1 and len(forms) > 2 and not forms[0]:
        return False
    return any(form and form not in ("0", "year") for form in forms) or (
        "0" in forms and len(forms) - forms.count("") < 3
    )


@lru_cache(maxsize=1024)
def _form(text: str) -> str:
    """How a value with figures in it is written. Empty for words."""
    kind = traits.kind(text) if _DIGITS.search(text) else 0
    if kind & (traits.YEAR | traits.DATE):
        return "year" if kind & traits.YEAR else "date"
    return _FIGURE.sub("0", text) if kind & (traits.NUMERIC | traits.CODE) else ""


def _tagged_headers(table: TraitGrid) -> list[int]:
    """They are at the top of the table, or under its titles."""
    if table.full and table.filled.index(table.full[0]) > _MOST_TITLE_ROWS:
        return []
    found: list[int] = []
    for r in table.filled:
        cells = table.cells[r]
        if _heads_columns(table, r):
            found.append(r)
        elif found or len(cells) > 1 or not table.full:
            return found
    # Where every row is marked, the marks tell nothing.
    return found if len(found) == 1 or _is_thead(table, found) else []


def _is_thead(table: TraitGrid, rows: list[int]) -> bool:
    ends = [cell for r in rows for cell in (table.cells[r][0], table.cells[r][-1])]
    return len(rows) <= _MOST_TITLE_ROWS and all(cell.flags & (THEAD | TH) == THEAD | TH for cell in ends)


def _styled_header(table: TraitGrid) -> list[int]:
    """The top row, if its style alone sets it over plain records that fill the same columns."""
    if len(table.full) < 2 or table.filled.index(table.full[0]) > 1:
        return []
    top, *body = [table.cells[r] for r in table.full[: 1 + _MOST_TITLE_ROWS]]
    if not (top[-1].flags & (BOLD | BACKGROUND) or top[-1].look):
        return []
    below = [cell for cells in body for cell in cells]
    if not _is_flat(top) or not _is_flat(body[0]) or any(len(cell.text) > _LONGEST_KEY for cell in top):
        return []
    if top[0].column or top[0].text[-1] in ":：" or any(map(_is_menu, top + body[0])):
        return []
    is_bold = all(cell.flags & BOLD for cell in top) and not all(cell.flags & BOLD for cell in body[0])
    is_shaded = all(cell.flags & BACKGROUND for cell in top) and not any(cell.flags & BACKGROUND for cell in below)
    is_called = all(traits.of_look(cell.look) == traits.KEY_CLASS for cell in top) and not any(map(is_key, below))
    is_words = not any(cell.text[0].isdigit() for cell in top) and not all(cell.text[-1].isdigit() for cell in top)
    # Over a single record, shading may only be the first of two colours that take turns.
    is_styled = is_bold or is_called or (is_shaded and len(body) > 1)
    return table.full[:1] if is_styled and is_words and len(body[0]) <= len(top) else []


def _is_flat(cells: list[Cell]) -> bool:
    return all(cell.colspan == cell.rowspan == 1 for cell in cells)


def _heads_columns(table: TraitGrid, r: int) -> bool:
    cells = table.cells[r]
    if not is_header_row(cells) or any(len(cell.text) > _LONGEST_HEADER for cell in cells):
        return False
    row = table.grid.rows[r]
    if len(cells) > 1 or table.width == 1:
        # Keys whose values are all blank, or all form fields, are no header row.
        are_keys = len(row) == 2 * len(cells) and not any(cell.flags & (TH | THEAD) for cell in row[1::2])
        return not (are_keys and r + 1 < len(table.cells) and table.grid.rows[r + 1][0].flags & TH)
    # One header beside blank ones, as over a column of icons, and not a title or a key with no value.
    return cells[0].colspan == 1 and all(cell.flags & (TH | THEAD) for cell in row)


def is_listing(table: TraitGrid, headers: list[int]) -> bool:
    """Whether the header rows stand over records. With a blank corner, they may name things that are compared."""
    body = list(islice((r for r in table.full if r > headers[-1]), _MOST_TITLE_ROWS))
    firsts = [table.grid.rows[r][0] for r in body]
    if len(body) < 2 or table.grid.rows[headers[0]][0].text or len(headers) > 1:
        return True
    return not all(cell.text[:1].isalpha() and not cell.flags & LINK for cell in firsts)


def heads_records(table: TraitGrid, headers: list[int]) -> bool:
    """Whether the header rows stand over values, and not mostly over menus, form fields or the columns of a page."""
    if not headers or not table.full:
        return False
    rows = islice((r for r in table.filled if r > headers[-1]), _MOST_TITLE_ROWS)
    cells = [cell for r in rows for cell in table.cells[r]]
    panels = sum(_is_menu(cell) or len(cell.text) > _LONGEST_VALUE for cell in cells)
    return 2 * panels <= len(cells) or bool(table.cells[headers[0]][0].flags & THEAD)


def heads_pairs(table: TraitGrid, headers: list[int]) -> bool:
    """Whether the headers only say, as "Property" and "Value" do, that keys and values follow."""
    texts = [cell.text for cell in table.cells[headers[-1]]]
    is_repeated = len(texts) == table.width and texts == texts[:2] * (len(texts) // 2)
    return is_repeated and bool(words.KEY_AND_VALUE.fullmatch("\t".join(texts[:2])))


def alternating_keys(table: TraitGrid) -> list[Cell]:
    """The keys, if each row has several, each before its value.

    Two of three things must show it: the keys' style, their wording, and values that differ in form down a column.
    """
    rows = [r for r in table.sample if len(table.cells[r]) > 1]
    if table.width < 4 or not rows or len(table.cells[rows[0]]) < 4:
        return []
    columns = sorted({cell.column for r in rows for cell in table.cells[r]})
    keys, values = (
        [cell for r in rows for cell in table.cells[r] if cell.column in side] for side in (columns[::2], columns[1::2])
    )
    if len(columns) % 2 or len({cell.text for cell in keys}) < len(keys) or len(values) > len(keys):
        return []
    if any(cell.flags & LINK or len(cell.text) > _LONGEST_KEY or not _LETTER.search(cell.text) for cell in keys):
        return []
    key_looks, value_looks = ({(cell.flags & _KEY_STYLES, cell.look) for cell in side} for side in (keys, values))
    is_styled = len({flags for flags, _ in key_looks}) == 1 and key_looks.isdisjoint(value_looks)
    is_worded = sum(traits.label_level(table.traits_of(cell)) for cell in keys) >= 2.5 * len(keys)
    forms = {(cell.column, _DIGITS.sub("0", cell.text) if _form(cell.text) else "") for cell in values}
    is_mixed = len(forms) > len(columns[1::2]) and any(_form(cell.text) for cell in table.cells[rows[0]][1::2])
    if is_styled + is_worded + is_mixed < 2:
        return []
    return [cell for r in table.full for cell in table.cells[r] if cell.column in columns[::2]]


def opens_a_section(table: TraitGrid, r: int) -> bool:
    """Whether a row's only <th> runs down the side of the rows below, which makes it a row like them."""
    first, *others = table.cells[r]
    is_tall = first.rowspan > 1 and first.flags & (TH | THEAD) == TH
    return is_tall and bool(others) and not any(cell.flags & (TH | BOLD) or cell.colspan > 1 for cell in others)


def keys_beside_title(table: TraitGrid) -> list[Cell]:
    """The title and the keys, if one <th> runs down the whole side of words and values of several forms."""
    if table.width != 3 or not table.full or not opens_a_section(table, table.full[0]):
        return []
    title = table.cells[table.full[0]][0]
    keys, values = ([cell for cells in table.cells for cell in cells if cell.column == at] for at in (1, 2))
    forms = {_form(cell.text) for cell in values}
    is_whole = title.row + title.rowspan > table.filled[-1] and not any(_form(cell.text) for cell in keys)
    return [title, *keys] if is_whole and keys and (len(forms) > 1 or forms == {""}) else []


def titles_pairs(table: TraitGrid, headers: list[int]) -> bool:
    """Whether the only header is a title that was not made to span the table, over keys that end in colons."""
    if table.width != 2 or len(headers) != 1 or table.grid.rows[headers[0]][1].text:
        return False
    colons = [table.cells[r][0].text[-1] in ":：" for r in table.full[:_ROWS_UNDER_A_TITLE]]
    return len(colons) > 1 and 2 * sum(colons) > len(colons)


def is_plain_column(table: TraitGrid) -> bool:
    """Whether the cells under a single header are values, and not the menus or panels of a side bar."""
    return not any(_is_menu(table.cells[r][0]) for r in table.sample[1:]) or bool(
        table.cells[table.filled[0]][0].flags & THEAD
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


def is_lone_key(cell: Cell) -> bool:
    """Whether the only text in a row of a key/value table is a key that has no value."""
    return is_key(cell) or (bool(cell.flags & BOLD) and not cell.column)


def is_keyed(table: TraitGrid) -> bool:
    """Whether every row that has several cells is marked keys, each before one value."""
    rows = [table.cells[r] for r in table.full]
    return bool(rows) and (all(map(_is_pairs, rows)) or _has_bold_keys(rows)) and not opens_with_figures(table)


def opens_with_figures(table: TraitGrid) -> bool:
    """Rows that open with "1 star", "2 stars" and so on have a column of values there, however it is marked."""
    rows = table.full
    if len(rows) > 3 and words.find_total(table.cells[rows[-1]][0].text) >= 0:
        rows = rows[:-1]
    return len(rows) > 2 and all(table.cells[r][0].text[0].isdigit() for r in rows)


def is_timetable(table: TraitGrid) -> bool:
    """Whether several places each open a row of times. They are things, however they are marked, and not attributes."""
    values = [cell.text for r in table.sample for cell in table.cells[r][1:] if not _NO_STOP.fullmatch(cell.text)]
    return len(table.full) > 2 and bool(values) and all(map(_TIME.fullmatch, values))


def has_keys(table: TraitGrid) -> bool:
    """Whether the table is keyed, and its values are not mostly menus, form fields or tables."""
    if (table.element and table.element.levels > 1) or not is_keyed(table):
        return False
    rows = [table.cells[r] for r in table.full]
    if not any(_LETTER.search(cells[0].text) for cells in rows):  # Marks such as "[1]" name nothing.
        return False
    if 2 * sum(_is_menu(cells[1]) and not _is_enumeration(*cells[:2]) for cells in rows) >= len(rows):
        return False
    key, value, *_ = rows[0]
    if len(rows) > 1 or (key.flags & (TH | LINK) == TH and not value.flags & ALL_LINK):
        return True
    return any(is_lone_key(table.cells[r][0]) and not table.is_one_wide_cell(r) for r in table.sample if r != key.row)


def _is_enumeration(key: Cell, value: Cell) -> bool:
    """Whether the row reads as "Authors: Ash, Birch, Cole" does. A menu does not part its links with commas."""
    is_plain = not value.flags & (CONTROL | NESTED)
    return is_plain and key.text[-1] in ":：" and value.text.count(", ") >= len(value.links) // 2


def _is_pairs(cells: list[Cell]) -> bool:
    if not is_key(cells[0]):
        return False
    if len(cells) == 2:
        return not is_key(cells[1]) or cells[1].text[-1] in ":："
    return is_key(cells[1]) or is_key(cells[2])


def _has_bold_keys(rows: list[list[Cell]]) -> bool:
    """A longer table, or one with links there, is more likely a list of things with their names in bold."""
    if len(rows) > _MOST_BOLD_KEYS or any(len(cells) > 2 for cells in rows):
        return False
    are_keys = (
        key.flags & (BOLD | LINK) == BOLD and key.text[0].isalpha() and len(key.text) <= _LONGEST_KEY for key, _ in rows
    )
    return all(are_keys) and 2 * sum(bool(value.flags & BOLD) for _, value in rows) < len(rows)


def is_plain(table: TraitGrid, headers: list[int]) -> bool:
    """Whether a table with marked headers or keys is beyond doubt. Forms and link directories are marked so too."""
    if headers and table.cells[headers[0]][0].flags & THEAD:
        return True
    body = [r for r in table.sample if r not in headers]
    ends = body[:2] + body[-2:]
    if any(cell.flags & CONTROL for r in ends for cell in table.grid.rows[r]):
        return False
    if headers:
        # The columns of a directory are lists of links, each as long as it happens to be.
        cells = [cell for r in ends for cell in table.cells[r]]
        is_ragged = len({len(table.cells[r]) for r in ends}) > 1
        return not all(cell.flags & LINK for cell in cells) or not (is_ragged or any(map(_is_menu, cells)))
    values = [cell for r in body[:_ROWS_UNDER_A_TITLE] for cell in table.cells[r][1:]]
    return len(table.full) > 1 and 2 * sum(not cell.flags & (LINK | NESTED | ALT_TEXT) for cell in values) >= len(
        values
    )
