"""Where a table stands in its page: the heading above it, and the fragments that select it."""

from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tabletrail.extract.html.text import TextReader
from tabletrail.extract.tables.elements import TableElement, ancestors
from tabletrail.extract.tables.records.headers import undecorated

_RANKS = {f"h{rank}": rank for rank in range(1, 7)}
_APART = frozenset(("nav", "aside", "dialog"))
_PANELS = frozenset(("section", "article", "details", "fieldset", "figure", "li", "td"))
_MAX_ANCHORS_BEFORE = 8


@dataclass(eq=False)
class _Heading:
    node: LexborNode
    rank: int
    outer: "_Heading | None"
    """The heading of higher rank whose section it is in."""
    reader: TextReader
    first_table: LexborNode | None = None

    def has_ended_before(self, table: LexborNode) -> bool:
        """Whether it heads a panel of its own with an earlier table, and this table is outside that panel."""
        if self.first_table is None:
            return False
        panel = next(node for node in ancestors(self.first_table) if node.mem_id in self.ancestors)
        is_closed = panel.tag in _PANELS or panel.attributes.get("role") == "tabpanel"
        return is_closed and all(node.mem_id != panel.mem_id for node in ancestors(table))

    @cached_property
    def text(self) -> str:
        text = undecorated(self.reader.line(self.node))
        return text.removesuffix(" #").removeprefix("# ")

    @cached_property
    def ancestors(self) -> set[int]:
        return {node.mem_id for node in ancestors(self.node)}

    @cached_property
    def anchors(self) -> list[str]:
        """Its own, those in it, and those just before it or on an element that only wraps it."""
        found = [anchor for node in self.node.traverse() if (anchor := _anchor(node))]
        node = self.node
        if (parent := node.parent) and (parent.tag == "a" or _only_wraps(parent, node)):
            found += [*_anchors_before(node), *filter(None, [_anchor(parent)])]
            node = parent
        return found + _anchors_before(node)


class PageContext:
    """The outline of one page. Headings in its data tables, menus and side bars open no section."""

    def __init__(self, tree: LexborHTMLParser, reader: TextReader, tables: list[TableElement]) -> None:
        self._above: dict[int, _Heading | None] = {}
        self._first: _Heading | None = None
        data = {table.node.mem_id for table in tables}
        selector = ", ".join([*_RANKS, "table"]) if tables else "h1"
        if any(table.index is None for table in tables):
            selector += ", [role], pre, iframe"
        current: _Heading | None = None
        apart: dict[int, bool] = dict.fromkeys(data, True)
        for node in tree.css(selector):
            if node.mem_id in data:
                while current and current.outer and current.has_ended_before(node):
                    current = current.outer
                self._above[node.mem_id] = current
                if current and current.first_table is None:
                    current.first_table = node
            elif rank := _RANKS.get(node.tag or ""):
                heading = _Heading(node, rank, current, reader)
                if rank == 1 and not (self._first and self._first.text):
                    self._first = heading
                if tables and not _is_apart(node, apart):
                    while heading.outer and heading.outer.rank >= rank:
                        heading.outer = heading.outer.outer
                    current = heading

    @property
    def first_heading(self) -> str:
        """The text of the first <h1> that has any."""
        return self._first.text if self._first else ""

    def headings(self, table: TableElement) -> tuple[str, str]:
        """The nearest, and the one of higher rank above that, unless that is the page's own."""
        found, heading = list[str](), self._above[table.node.mem_id]
        while heading and not (found and heading is self._first):
            if heading.text:
                found.append(heading.text)
            heading = heading.outer
        nearest, outer, *_ = *found, "", ""
        return nearest, outer

    def anchors(self, table: TableElement) -> list[str]:
        """Narrowest first: a section is narrower than an element around both its heading and the table."""
        found = [*filter(None, [_anchor(table.node)]), *_anchors_before(table.node)]
        heading = self._above[table.node.mem_id]
        for ancestor in ancestors(table.node):
            while heading and ancestor.mem_id in heading.ancestors:
                found += heading.anchors
                heading = heading.outer
            if anchor := _anchor(ancestor):
                found.append(anchor)
        return found


def _is_apart(node: LexborNode, known: dict[int, bool]) -> bool:
    path = []
    apart = False
    while (parent := node.parent) is not None:
        node = parent
        if node.mem_id in known or node.tag in _APART:
            apart = known.get(node.mem_id, True)
            break
        path.append(node.mem_id)
    known.update(dict.fromkeys(path, apart))
    return apart


def _anchor(node: LexborNode) -> str | None:
    return node.id or (node.attributes.get("name") if node.tag == "a" else None)


def _only_wraps(parent: LexborNode, heading: LexborNode) -> bool:
    """Whether the heading opens an element that holds nothing else but links and marks."""
    return all(child.mem_id == heading.mem_id or child.tag in ("a", "span", "-comment") for child in parent.iter())


def _anchors_before(node: LexborNode) -> list[str]:
    """Those of the empty elements just before it."""
    found: list[str] = []
    sibling = node.prev
    for _ in range(_MAX_ANCHORS_BEFORE):
        if sibling is None or sibling.tag not in ("a", "span", "p", "div", "hr", "br", "-text", "-comment"):
            break
        if _has_content(sibling):
            break
        if sibling.is_element_node:
            found += [anchor for inner in sibling.traverse() if (anchor := _anchor(inner))]
        sibling = sibling.prev
    return found


def _has_content(node: LexborNode) -> bool:
    return any((inner.text_content or "").strip() or inner.tag == "table" for inner in node.traverse(include_text=True))
