"""Tables whose shape alone shows that they only position things. Most tables on old pages are such, and go unread."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.alt_text import image_label
from tabletrail.extract.tables.elements import TableElement
from tabletrail.extract.tables.structure import words
from tabletrail.extract.tables.structure.screen import names

EMPTY = "it has no rows"
BOX = "it is only a box around other content"
STRIP = "it has at most one row of several cells, with no header or key"
FRAME = "it only frames other tables"
FORM = "it is a form"
NAVIGATION = "it is marked as navigation"
_WIDEST_FORM = 3
_FIELDS = "select, textarea, input:not([type=hidden i])"
_TYPED = "textarea, input:not([type]), input[type=text i], input[type=password i], input[type=email i]"
_LONGEST_KEY, _LONGEST_LABEL = 60, 300
_MOST_ELEMENTS_OF_AN_ICON = 6
_ICON_TAGS = frozenset("i input select span svg".split())
_LABELS = frozenset(("title", "aria-label"))
_BULLETS = frozenset("•·・‧▪■►»›|")
_DIGIT = re.compile(r"\d")
_MARKS = "b, strong, h1, h2, h3, h4, h5, h6, [rowspan]"


def why_layout(table: TableElement) -> str:
    """One of the reasons above; empty if the table may hold data. A STRIP or a FRAME may be part of a split table."""
    if table.index is None:
        return ""
    later = _rows(table)
    rows = list(islice(later, 3))
    if not rows:
        return EMPTY
    tags = list(map(_tags, rows))
    if len(rows) == 1 and (table.tables or tags[0].count("td") + tags[0].count("th") == 1):
        return BOX
    if _is_named_navigation(table) and not any(row.count("th") > 1 for row in tags):
        return NAVIGATION
    if any("th" in row for row in tags) or ((group := rows[0].parent) and group.tag == "thead"):
        return ""
    if len(rows) == 1:
        return "" if _has_keys(rows[0]) else STRIP
    wide = [row for row, cells in zip(rows, tags, strict=True) if len(cells) > 1 and _uses_several_cells(row)]
    for row in later if len(wide) < 2 else ():
        if "th" in (cells := _tags(row)):
            return ""
        wide += [row] if len(cells) > 1 and _uses_several_cells(row) else []
        if len(wide) > 1:
            break
    if table.tables:
        return FRAME if len(wide) < 2 or len(rows) == 2 else ""
    if len(wide) < 2:
        return "" if _may_be_marked(wide, rows) else STRIP
    return FORM if table.landmark == "form" and max(map(len, tags)) <= _WIDEST_FORM and _is_form(rows) else ""


def opens_with_several_cells(table: TableElement) -> bool:
    return any(len(_tags(row)) > 1 for row in islice(_rows(table), 1))


def _uses_several_cells(row: LexborNode) -> bool:
    """Whether it has two texts, a key whose value is blank, or a label and an icon. Bullets do not count."""
    only, textless = "", []
    for cell in row.iter():
        if not (text := cell.text_lexbor().strip()):
            textless.append(cell)
        elif only:
            return True
        elif text not in _BULLETS:
            only = text
            if textless and cell.css_first("a[href]") is not None:
                textless.clear()  # A picture before a link is its bullet.
    return 0 < len(only) <= _LONGEST_LABEL and (_is_key(only) or any(map(_may_be_an_icon, textless)))


def _is_key(text: str) -> bool:
    return len(text) <= _LONGEST_KEY and text.endswith((":", "："))


def _may_be_an_icon(cell: LexborNode) -> bool:
    """Whether something in a cell with no text may stand for a value, as a picture with a label does."""
    for node in islice(cell.traverse(), 1, _MOST_ELEMENTS_OF_AN_ICON):
        tag, attributes = node.tag or "", node.attributes
        if image_label(node, tag, attributes) if tag == "img" else tag in _ICON_TAGS or attributes.keys() & _LABELS:
            return True
    return False


def _is_named_navigation(table: TableElement) -> bool:
    return table.landmark == "nav" or _names_navigation(names(table))


@lru_cache(maxsize=256)
def _names_navigation(name: str) -> bool:
    return bool(words.NAVIGATION_NAME.search(name))


def _may_be_marked(wide: list[LexborNode], rows: list[LexborNode]) -> bool:
    """Whether its one wide row, or else its first, may be keys and values, or a header over or beside the others."""
    row = (wide or rows)[0]
    if _has_keys(row):
        return True
    if not wide and (len(rows) < 3 or rows[1].css_first("a[href]") is not None):
        return False  # A column of links under a title is left to the finder of lists.
    longest = max([len(cell.text_lexbor().strip()) for cell in row.iter()], default=0)
    return 0 < longest <= _LONGEST_KEY and row.css_first(_MARKS) is not None


def _has_keys(row: LexborNode) -> bool:
    """Keys of values, and not of form fields or menus."""
    for cell in row.iter():
        if _is_key(cell.text_lexbor().strip()):
            return row.css_first(f"li, {_FIELDS}") is None
    return False


def _is_form(rows: list[LexborNode]) -> bool:
    """Whether most rows have a field to type in. Rows of data may have a box to tick, or a quantity beside a price."""
    return 2 * sum(row.css_first(_TYPED) is not None and not _DIGIT.search(row.text()) for row in rows) > len(rows)


def _rows(table: TableElement) -> Iterator[LexborNode]:
    return (row for group in table.node.iter() for row in group.iter() if row.tag == "tr")


def _tags(row: LexborNode) -> list[str | None]:
    return [cell.tag for cell in row.iter()]
