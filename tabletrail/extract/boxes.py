"""Tables whose shape alone shows that they only position things. Most tables on old pages are such, and go unread."""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from tabletrail.extract.elements import TableElement

BOX = "it is only a box around other content"
STRIP = "it is one row, with no header or key"
FRAME = "it only frames other tables"
_ROWS_LOOKED_AT = 20


def why_layout(table: TableElement) -> str:
    """BOX, STRIP or FRAME; empty if the table may hold data. The last two may still be part of a split table."""
    if table.index is None:
        return ""
    rows = list(islice(_rows(table), _ROWS_LOOKED_AT if table.tables else 2))
    if len(rows) > 1 and not table.tables:
        return ""
    tags = [[cell.tag for cell in row.iter() if cell.tag in ("td", "th")] for row in rows]
    if len(rows) == 1 and (table.tables or len(tags[0]) == 1):
        return BOX
    if not rows or any("th" in row for row in tags):
        return ""
    if table.tables:
        return FRAME if len(rows) == 2 or max(map(len, tags)) == 1 else ""
    text = rows[0].text()
    return "" if ":" in text or "：" in text else STRIP


def _rows(table: TableElement) -> Iterator[LexborNode]:
    return (row for group in table.node.iter() for row in group.iter() if row.tag == "tr")
