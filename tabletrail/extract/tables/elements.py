"""Finds the elements that make up a page's tables, in HTML or in ARIA roles, without reading their text."""

from collections.abc import Iterator

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

TABLE_ROLES = ("table", "grid", "treegrid")
_CELL_ROLES = ("cell", "gridcell", "columnheader", "rowheader")
_LANDMARKS = frozenset(("nav", "header", "footer", "aside", "form"))


class TableElement(Struct, eq=False):
    node: LexborNode
    index: int | None
    """Its place among the page's <table> elements; None for other markup."""
    attributes: dict[str, str | None]
    parent: "TableElement | None"
    """The table that it is in."""
    landmark: str
    """The nearest <nav>, <header>, <footer>, <aside> or <form> around it, if any."""
    depth: int = 0
    """How many tables it is in."""
    tables: int = 0
    """How many tables are directly in it."""
    levels: int = 0
    """How many levels of tables are in it."""


class RowGroup(Struct):
    node: LexborNode | None
    """None in an ARIA table."""
    tag: str
    rows: list[LexborNode]


def find_tables(tree: LexborHTMLParser) -> list[TableElement]:
    """In document order."""
    found: list[TableElement] = []
    # What surrounds the children of each node met so far, so that no ancestor is visited twice.
    surroundings: dict[int, tuple[TableElement | None, str]] = {}
    index = 0
    # Each selector in a list is tried on every element, so one for each role would be twice as slow.
    for node in tree.css("table, [role]"):
        is_html, attributes = node.tag == "table", node.attributes
        if not (is_html or attributes.get("role") in TABLE_ROLES) or node.mem_id in surroundings:  # It may match twice.
            continue
        parent, landmark = _surroundings(node, surroundings)
        element = TableElement(node, index if is_html else None, attributes, parent, landmark)
        index += is_html
        if parent:
            element.depth = parent.depth + 1
            parent.tables += 1
        surroundings[node.mem_id] = element, landmark
        found.append(element)
    for element in reversed(found):
        if element.parent:
            element.parent.levels = max(element.parent.levels, element.levels + 1)
    return found


def _surroundings(
    node: LexborNode, known: dict[int, tuple[TableElement | None, str]]
) -> tuple[TableElement | None, str]:
    path = []
    ancestor = node.parent
    while ancestor is not None and ancestor.mem_id not in known:
        path.append(ancestor)
        ancestor = ancestor.parent
    table, landmark = known[ancestor.mem_id] if ancestor is not None else (None, "")
    for ancestor in reversed(path):
        if (tag := ancestor.tag) in _LANDMARKS:
            landmark = tag or ""
        known[ancestor.mem_id] = table, landmark
    return table, landmark


def row_groups(table: TableElement) -> tuple[LexborNode | None, list[RowGroup]]:
    """The caption, and the table's own rows in source order."""
    if table.index is None:
        return None, [RowGroup(None, "tbody", list(_with_role(table.node, ("row",))))]
    caption, groups = None, []
    for child in table.node.iter():
        tag = child.tag
        if tag == "tbody" or tag == "thead" or tag == "tfoot":
            groups.append(RowGroup(child, tag, [row for row in child.iter() if row.tag == "tr"]))
        elif tag == "caption" and caption is None:
            caption = child
    return caption, groups


def aria_cells(row: LexborNode) -> Iterator[LexborNode]:
    return _with_role(row, _CELL_ROLES)


def _with_role(root: LexborNode, roles: tuple[str, ...]) -> Iterator[LexborNode]:
    """The outermost descendants with one of the roles, leaving out those of other tables."""
    pending = [root.iter()]
    while pending:
        node = next(pending[-1], None)
        if node is None:
            pending.pop()
        elif (role := node.attributes.get("role")) in roles:
            yield node
        elif role not in TABLE_ROLES and node.tag != "table":
            pending.append(node.iter())
