"""Tables whose shape alone shows that they only position things. Most tables on old pages are such, and go unread."""

from selectolax.lexbor import LexborNode

from tabletrail.extract.tables.elements import TableElement
from tabletrail.extract.tables.structure.screen import is_named_navigation

BOX = "it is only a box around other content"
STRIP = "it is one row, with no header or key"
FRAME = "it only frames other tables"
STACK = "it only stacks its cells, under no header"
NAVIGATION = "it is marked as navigation"
_ROWS_LOOKED_AT = 20
_PANELS = "li, select, textarea, input:not([type=hidden i])"


def why_layout(table: TableElement) -> str:
    """One of the reasons above; empty if the table may hold data. A STRIP or a FRAME may be part of a split table."""
    if table.index is None:
        return ""
    rows = _first_rows(table, _ROWS_LOOKED_AT if table.tables else 2)
    if not rows:
        return ""
    if is_named_navigation(table) and not any(_tags(row).count("th") > 1 for row in _first_rows(table, 3)):
        return NAVIGATION
    if len(rows) > 1 and not table.tables:
        return STACK if _is_stack(table, rows[0]) else ""
    if len(rows) == 1 and table.tables:
        return BOX
    widest = 0
    for row in rows:
        tags = _tags(row)
        width = tags.count("td") + tags.count("th")
        if len(rows) == width == 1:
            return BOX
        if "th" in tags or (len(rows) > 2 and width > 1):
            return ""
        widest = max(widest, width)
    if table.tables:
        return FRAME if len(rows) == 2 or widest == 1 else ""
    text = rows[0].text()
    return "" if (":" in text or "：" in text) and not rows[0].css_first(_PANELS) else STRIP


def _tags(row: LexborNode) -> list[str | None]:
    return [cell.tag for cell in row.iter()]


def _is_stack(table: TableElement, top: LexborNode) -> bool:
    """Whether it has one column, and nothing in its first row could mark a header."""
    if _tags(top) != ["td"] or (top.parent and top.parent.tag == "thead"):
        return False
    return table.node.css_first("td + td, th") is None and top.css_first("b, strong, h1, h2, h3, h4, h5, h6") is None


def opens_with_several_cells(table: TableElement) -> bool:
    return any(len(list(row.iter())) > 1 for row in _first_rows(table, 1))


def _first_rows(table: TableElement, most: int) -> list[LexborNode]:
    rows = []
    for group in table.node.iter():
        for row in group.iter():
            if row.tag == "tr":
                rows.append(row)
                if len(rows) == most:
                    return rows
    return rows
