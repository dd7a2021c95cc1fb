"""Tables that are plainly not data, and why."""

import re
from itertools import pairwise

from tabletrail.extract.html.cell import ALL_LINK, CONTROL, LINK, LIST, NESTED, Cell
from tabletrail.extract.tables.elements import TableElement
from tabletrail.extract.tables.structure import traits, words
from tabletrail.extract.tables.structure.sheet import TraitGrid

_PANEL = CONTROL | NESTED | LIST
_MOST_LEVELS = 2
_MOST_NAVIGATION_ROWS, _MOST_NAVIGATION_COLUMNS = 3, 5
_WEEK, _SHORTEST_MONTH, _MOST_CALENDAR_ROWS = 7, 28, 10
_REFERENCE = re.compile(r"\[\d+\]|[↑^↩] ?\d*|\d+ ?[↑^↩]")
_NUMBERS_CHECKED = 10


def rules_out(element: TableElement) -> str:
    """Why the table cannot hold data, if that shows before its cells are read."""
    if element.levels > _MOST_LEVELS:
        return "it lays out a page: tables nest several levels deep in it"
    return ""


def names(element: TableElement) -> str:
    """What its author called the table."""
    get = element.attributes.get
    return f"{get('class') or ''} {get('id') or ''} {get('role') or ''} {(get('summary') or '')[:24]}".lower()


def rejection(sheet: TraitGrid) -> str:
    """Why the table holds no data, whatever its headers."""
    if not sheet.filled:
        return "it has no text"
    if len(sheet.filled) == 1 and not sheet.full:
        return "only one of its cells has text"
    if _is_calendar(sheet):
        return "it is a calendar"
    if _is_succession(sheet):
        return "it is navigation: it links to the previous and the next page"
    return ""


def furniture(sheet: TraitGrid) -> str:
    """Why a table without column headers is a part of the site and not of its content."""
    element = sheet.element
    cells = [cell for r in sheet.sample for cell in sheet.cells[r]]
    links = [cell for cell in cells if cell.flags & LINK]
    if links and element and is_named_navigation(element):
        return "it is marked as navigation"
    is_short = len(sheet.filled) <= _MOST_NAVIGATION_ROWS
    if links and is_short and 3 * sum(bool(words.STEP.fullmatch(cell.text)) for cell in links) > len(cells):
        return "it is navigation: its links turn the page"
    if links and (reason := _list_of_links([sheet.cells[r] for r in sheet.sample])):
        return reason
    rows = [sheet.grid.rows[r] for r in sheet.sample]
    with_controls = {at for at, row in enumerate(rows) for cell in row if cell.flags & CONTROL}
    if 2 * len(with_controls) > len(rows):
        # A price list with a quantity field in each row has figures too.
        figures = (cell for cell in cells if not cell.flags & CONTROL and traits.kind(cell.text) & traits.NUMERIC)
        if sheet.width <= 2 or 2 * len(list(figures)) < len(rows):
            return "it is a form"
    return ""


def _list_of_links(rows: list[list[Cell]]) -> str:
    """A number that only counts the rows, or leads back to the text, is no second attribute."""
    if any(len(cells) != 2 for cells in rows):
        return ""
    if all(mark.flags & LINK and _REFERENCE.fullmatch(mark.text) for mark, _ in rows):
        return "it holds footnotes"
    is_numbered = all(mark.text == f"{at}." for at, (mark, _) in enumerate(rows[:_NUMBERS_CHECKED], 1))
    if is_numbered and all(item.flags & ALL_LINK for _, item in rows):
        return "it is navigation: a numbered list of links"
    return ""


def formless(sheet: TraitGrid) -> str:
    """Why a table that its markup does not settle has too little of a table's form to be worth a classifier's time."""
    cells = [cell for r in sheet.sample for cell in sheet.cells[r]]
    if len(sheet.filled) == 1:
        has_figure = any(traits.kind(cell.text) & traits.NUMERIC for cell in cells)
        if not has_figure or any(cell.flags & _PANEL for cell in cells):
            return "it is a single row with no headers"
    if not sheet.full and (
        any(cell.flags & _PANEL for cell in cells) or not cells[0].flags & traits.STYLE & ~cells[-1].flags
    ):
        return "it only stacks its cells, under no header"
    return ""


def is_named_navigation(element: TableElement) -> bool:
    return element.landmark == "nav" or bool(words.NAVIGATION_NAME.search(names(element)))


def _is_calendar(sheet: TraitGrid) -> bool:
    """A week to a row, perhaps after its number, and the days of a month in order."""
    if sheet.width not in (_WEEK, _WEEK + 1) or len(sheet.filled) > _MOST_CALENDAR_ROWS:
        return False
    firsts = (cell.text.split(None, 1)[0] for row in sheet.grid.rows for cell in row[-_WEEK:] if cell.text.strip())
    days = [int(word) for word in firsts if word.isdecimal() and len(word) <= 2]
    return sum(b == a + 1 for a, b in pairwise(days)) >= _SHORTEST_MONTH - 1 and max(days) <= 31


def _is_succession(sheet: TraitGrid) -> bool:
    if len(sheet.filled) > _MOST_NAVIGATION_ROWS or not sheet.full or sheet.width > _MOST_NAVIGATION_COLUMNS:
        return False
    cells = sheet.cells[sheet.full[0]]
    is_linked = any(cell.flags & LINK for cell in sheet.cells[sheet.full[-1]])
    return is_linked and bool(words.BEFORE.match(cells[0].text) and words.AFTER.match(cells[-1].text))
