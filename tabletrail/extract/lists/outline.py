"""A page reduced to what a reader sees, as a tree of blocks."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache

from selectolax.lexbor import LexborNode

from tabletrail.extract.html import script_links
from tabletrail.extract.html.style import SHOWN, Attributes
from tabletrail.extract.html.text import TextReader
from tabletrail.extract.lists.blocks import (
    BREAKS,
    COLONS,
    CONTROL,
    HEADINGS,
    INLINE,
    NO_ATTRIBUTES,
    TEXT,
    Block,
    measure,
)

_CONTROLS = frozenset(("input", "select", "textarea"))
_NOT_FOR_TYPING = frozenset(("button", "checkbox", "hidden", "image", "submit"))
_UNREAD = _CONTROLS | frozenset(
    "-comment audio canvas datalist dialog head iframe map noscript object script style svg template video".split()
)
_NAVIGATION_ROLES = frozenset("contentinfo dialog menu menubar navigation search tablist".split())
_WORDLESS = BREAKS | {"img"}
_PAGER = re.compile(r"pager|pagin|paging|page-?(?:nav|numbers)|^pages$|load[-_]?more|nav-previous", re.IGNORECASE)
_SECOND_PAGE = 'a[href*="page=2"], a[href*="/page/2"]'
_DIGITS = re.compile(r"\d+")
_FIRST_IDEOGRAPH = "\u2e80"
"""From here on, a character says about as much as three letters."""
_MAX_DEPTH = 150


class Outline:
    """Leaves out hidden elements, controls, marked navigation and the tables in `taken`, but no node in `shown`."""

    def __init__(
        self, body: LexborNode, reader: TextReader, taken: Collection[int], shown: Iterable[LexborNode] = ()
    ) -> None:
        self.blocks: list[Block] = []
        """In document order."""
        self.tables: dict[int, int] = {}
        """By the `mem_id` of each table in `taken`, the place in `blocks` of what it is in."""
        self._pagers: list[int] = []
        self._navigation: list[tuple[int, LexborNode]] = []
        self._styles, self._taken, self._shown = reader.styles, taken, _with_ancestors(shown)
        self.root = Block("body", body, 0, 0, -1, NO_ATTRIBUTES, "body")
        self._fill(self.root, 0)

    @cached_property
    def pagers(self) -> list[int]:
        """The places in `blocks` that are marked as a pager, or have a link to page 2. Only a list asks for them."""
        return sorted(self._pagers + [place for place, node in self._navigation if _holds_pager(node)])

    @cached_property
    def headings(self) -> list[Block]:
        return [block for block in self.blocks if block.tag in HEADINGS and block.pieces]

    @cached_property
    def only_h1(self) -> Block | None:
        found = [block for block in self.headings if block.tag == "h1"]
        return found[0] if len(found) == 1 else None

    def ancestors(self, block: Block) -> list[Block]:
        """Nearest first."""
        found = []
        while block.parent >= 0:
            found.append(block := self.blocks[block.parent])
        return found

    def _fill(self, block: Block, depth: int) -> None:
        blocks = self.blocks
        blocks.append(block)
        children: list[Block] = []
        has_gaps = False
        node = block.node.first_child if depth < _MAX_DEPTH else None
        while node is not None:
            text = node.text_content
            if text is None:
                if child := self._element(node, block.start, children, depth + 1):
                    children.append(child)
                    has_gaps = has_gaps or (not child.length and _is_empty(child))
            elif text := text.strip():
                if text[0] in COLONS and children and children[-1].tag in INLINE and children[-1].tag != TEXT:
                    children[-1].text += ":"
                at = len(blocks)
                child = Block(TEXT, node, at, at + 1, block.start, NO_ATTRIBUTES, TEXT, (), text, len(text))
                if not text.isascii() and text[len(text) // 2] >= _FIRST_IDEOGRAPH:
                    child.length *= 3
                child.pieces = len(text) > 3 or any(map(str.isalnum, text))
                blocks.append(child)
                children.append(child)
            node = node.next
        block.end = len(blocks)
        if has_gaps:
            # An empty cell keeps its place among those like it, or the cells after it would shift.
            filled = {child.kind for child in children if child.length and child.tag != "p"}
            children = [child for child in children if child.kind in filled or not _is_empty(child)]
        if children:
            measure(block, children)

    def _element(self, node: LexborNode, parent: int, siblings: list[Block], depth: int) -> Block | None:
        tag = node.tag or ""
        if tag in _UNREAD:
            if tag in _CONTROLS and node.attrs.get("type") not in _NOT_FOR_TYPING:
                self.blocks[parent].shape |= CONTROL
            return None
        if self._taken and node.mem_id in self._taken:
            self.tables[node.mem_id] = parent
            return None
        attributes = node.attributes
        kind, is_pager, only_class = _kind(tag, attributes.get("class") or "")
        if attributes == only_class:
            attributes = only_class  # Shared, since a long list has a great many.
        style = (not attributes and self._styles.bare.get(tag)) or self._styles.of(node, tag, attributes)
        is_hidden = style.visibility != SHOWN
        is_site_footer = tag == "footer" and (depth == 1 or (siblings and siblings[-1].tag == "main"))
        is_navigation = tag == "nav" or is_site_footer or attributes.get("role") in _NAVIGATION_ROLES
        if is_pager:
            self._pagers.append(len(self.blocks))
        elif is_navigation:
            self._navigation.append((len(self.blocks), node))
        if (is_hidden or is_navigation) and node.mem_id in self._shown:
            is_hidden = is_navigation = False
        # A script may show a list a few records at a time, so what is hidden after its like is looked at.
        if is_navigation or (is_hidden and not (siblings and siblings[-1].kind == kind and siblings[-1].pieces > 1)):
            return None
        block = Block(tag, node, len(self.blocks), 0, parent, attributes, kind)
        self._fill(block, depth)
        if is_hidden and (block.shape != siblings[-1].shape or block.text == siblings[-1].text):
            del self.blocks[block.start :]
            return None
        if href := "" if attributes is only_class else _target(tag, attributes):
            block.href, block.first_href, block.linked = href, href, block.length
            if block.text == "2" and href[0] != "#":
                self._pagers.append(len(self.blocks))
        if href or tag in HEADINGS:
            block.prose = block.own_prose = 0
        elif tag in ("sup", "sub"):
            block.pieces = 0
        return block


def _with_ancestors(nodes: Iterable[LexborNode | None]) -> set[int]:
    found: set[int] = set()
    for node in nodes:
        while node is not None and node.mem_id not in found:
            found.add(node.mem_id)
            node = node.parent
    return found


def _target(tag: str, attributes: Attributes) -> str:
    """Where a click on it leads, if anywhere."""
    if tag == "a" and (href := attributes.get("href")):
        return script_links.link_target(href, attributes)
    return script_links.row_target(attributes) if "onclick" in attributes or "data-href" in attributes else ""


def _holds_pager(navigation: LexborNode) -> bool:
    names = [
        navigation.attrs.get("aria-label"),
        *(child.attrs.get("class") for child in navigation.iter() if child.is_element_node),
    ]
    return any(_PAGER.search(name) for name in names if name) or bool(navigation.css_first(_SECOND_PAGE))


def _is_empty(block: Block) -> bool:
    return not (block.length or block.shape or block.href or block.tag in _WORDLESS or _states_a_value(block))


def _states_a_value(empty: Block) -> bool:
    """Whether an element with no text stands for a value, as a row of stars does."""
    attributes = empty.attributes
    if "itemprop" in attributes:
        return "content" in attributes or "datetime" in attributes
    return "aria-label" in attributes or "title" in attributes or "rating" in empty.classes


@lru_cache(maxsize=4096)
def _kind(tag: str, classes: str) -> tuple[str, bool, Attributes]:
    """An element's kind, whether its classes call it a pager, and its attributes if it has no others."""
    names = classes.split(None, 1)
    kind = f"{tag}.{_DIGITS.sub('', names[0])}" if names else tag
    return kind, _PAGER.search(classes) is not None, {"class": classes} if classes else NO_ATTRIBUTES
