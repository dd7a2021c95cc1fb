"""Tables whose shape alone shows that they only position things. Most tables on old pages are such, and go unread."""

import re
from collections.abc import Iterator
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
_WIDEST_FORM = 3
_FIELDS = "select, textarea, input:not([type=hidden i])"
_TYPED = "textarea, input:not([type]), input[type=text i], input[type=password i], input[type=email i]"
_DIGIT = re.compile(r"\d")
_MARKS = "b, strong, h1, h2, h3, h4, h5, h6, [rowspan]"


def why_layout(table: TableElement) -> str:
    """One of the reasons above; empty if the table may hold data. A STRIP or a FRAME may be part of a split table."""
    if table.index is None:
        return ""
    later = _rows(table)
    rows = list(islice(later, 3))
    if len(rows) == 1 and table.tables:
        return BOX
    tags = list(map(_tags, rows))
    if not rows or (len(rows) == 1 and tags[0].count("td") + tags[0].count("th") == 1):
        return BOX if rows else ""
    if _is_named_navigation(table) and not any(row.count("th") > 1 for row in tags):
        return NAVIGATION
    if any("th" in row for row in tags) or ((group := rows[0].parent) and group.tag == "thead"):
        return ""
    wide = [row for row, cells in zip(rows, tags, strict=True) if cells.count("td") > 1]
    for row in later if len(wide) < 2 else ():
        if "th" in (cells := _tags(row)) or (cells.count("td") > 1 and wide):
            return ""
        wide += [row] if cells.count("td") > 1 else []
    if table.tables:
        return FRAME if len(wide) < 2 or len(rows) == 2 else ""
    if len(wide) < 2:
        return "" if _may_be_marked((wide or rows)[0], is_alone=len(rows) == 1) else STRIP
    return FORM if table.landmark == "form" and max(map(len, tags)) <= _WIDEST_FORM and _is_form(rows) else ""


def opens_with_several_cells(table: TableElement) -> bool:
    return any(len(_tags(row)) > 1 for row in islice(_rows(table), 1))


def _is_named_navigation(table: TableElement) -> bool:
    return table.landmark == "nav" or bool(words.NAVIGATION_NAME.search(names(table)))


def _may_be_marked(row: LexborNode, *, is_alone: bool) -> bool:
    """Whether the row may be a key and its value, or a header over the other rows or beside them."""
    text = row.text()
    if ":" in text or "：" in text:
        return row.css_first(f"li, {_FIELDS}") is None
    return not is_alone and row.css_first(_MARKS) is not None


def _is_form(rows: list[LexborNode]) -> bool:
    """Whether most rows have a field to type in. Rows of data may have a box to tick, or a quantity beside a price."""
    return 2 * sum(row.css_first(_TYPED) is not None and not _DIGIT.search(row.text()) for row in rows) > len(rows)


def _rows(table: TableElement) -> Iterator[LexborNode]:
    return (row for group in table.node.iter() for row in group.iter() if row.tag == "tr")


def _tags(row: LexborNode) -> list[str | None]:
    return [cell.tag for cell in row.iter()]
