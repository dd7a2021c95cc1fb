"""Tables whose shape alone shows that they only position things. Most tables on old pages are such, and go unread."""

from itertools import islice

from selectolax.lexbor import LexborNode

from tabletrail.extract.tables.elements import TableElement
from tabletrail.extract.tables.structure import words
from tabletrail.extract.tables.structure.screen import names

BOX = "it is only a box around other content"
STRIP = "it has at most one row of several cells, with no header or key"
FRAME = "it only frames other tables"
FORM = "it is a form"
NAVIGATION = "it is marked as navigation"
_ROWS_LOOKED_AT = 20
_WIDEST_FORM = 3
_FIELDS = "select, textarea, input:not([type=hidden i])"
_EMPHASIS = "b, strong, h1, h2, h3, h4, h5, h6"


def why_layout(table: TableElement) -> str:
    """One of the reasons above; empty if the table may hold data. A STRIP or a FRAME may be part of a split table."""
    if table.index is None or not (rows := _first_rows(table)):
        return ""
    if len(rows) == 1 and table.tables:
        return BOX
    tags = [[cell.tag for cell in row.iter()] for row in rows[:3]]
    if len(rows) == 1 and tags[0].count("td") + tags[0].count("th") == 1:
        return BOX
    if _is_named_navigation(table) and not any(row.count("th") > 1 for row in tags):
        return NAVIGATION
    if any("th" in row for row in tags) or ((group := rows[0].parent) and group.tag == "thead"):
        return ""
    tags += [[cell.tag for cell in row.iter()] for row in rows[3:]]
    if any("th" in row for row in tags):
        return ""
    wide = [row for row, cells in zip(rows, tags, strict=True) if cells.count("td") > 1]
    if table.tables:
        return FRAME if len(wide) < 2 or len(rows) == 2 else ""
    if len(wide) < 2 and len(rows) < _ROWS_LOOKED_AT:
        return "" if _may_be_marked(wide[0] if wide else rows[0], is_alone=len(rows) == 1) else STRIP
    is_narrow = max(row.count("td") for row in tags) <= _WIDEST_FORM
    return FORM if is_narrow and _is_form(table, rows) else ""


def opens_with_several_cells(table: TableElement) -> bool:
    return any(len(list(row.iter())) > 1 for row in _first_rows(table)[:1])


def _is_named_navigation(table: TableElement) -> bool:
    return table.landmark == "nav" or bool(words.NAVIGATION_NAME.search(names(table)))


def _may_be_marked(row: LexborNode, *, is_alone: bool) -> bool:
    """Whether the row may be a key and its value, or a header over the other rows."""
    text = row.text()
    if ":" in text or "：" in text:
        return row.css_first(f"li, {_FIELDS}") is None
    return not is_alone and row.css_first(_EMPHASIS) is not None


def _is_form(table: TableElement, rows: list[LexborNode]) -> bool:
    """Whether most rows have a field to type in. Rows of data may have a box to tick, or a quantity beside a price."""
    if table.landmark != "form":
        return False
    typed = "select, textarea, input:not([type]), input[type=text i], input[type=password i], input[type=email i]"
    return 2 * len(table.node.css(typed)) > len(rows) and not any(map(str.isdigit, rows[len(rows) // 2].text()))


def _first_rows(table: TableElement) -> list[LexborNode]:
    rows = (row for group in table.node.iter() for row in group.iter() if row.tag == "tr")
    return list(islice(rows, _ROWS_LOOKED_AT))
