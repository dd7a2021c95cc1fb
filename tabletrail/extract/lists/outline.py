"""A page reduced to what a reader sees: a tree of blocks, each measured once so that later steps need not descend."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import lru_cache
from zlib import crc32

from msgspec import Struct
from selectolax.lexbor import LexborNode

from tabletrail.extract.html import script_links
from tabletrail.extract.html.style import SHOWN, Attributes
from tabletrail.extract.html.text import TextReader

TEXT = "#text"
RUN = "#run"
"""The tag of a block that stands for several siblings with no wrapper."""
HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
BREAKS = frozenset(("br", "hr"))
INLINE = frozenset(
    "#text a abbr acronym b bdi big button cite code data del em font i img ins kbd label mark meta nobr q s samp "
    "small span strike strong sub sup time tt u var".split()
)

CONTROL = 1
"""The bit in a shape for a box to type in or choose from."""

_CONTROLS = frozenset(("input", "select", "textarea"))
_NOT_FOR_TYPING = frozenset(("button", "checkbox", "hidden", "image", "submit"))
_UNREAD = frozenset(
    "-comment audio canvas datalist dialog head iframe input map nav noscript object script select style svg "
    "template textarea video".split()
)
_UNREAD_ROLES = frozenset("dialog menu menubar navigation search tablist".split())
_WORDLESS = BREAKS | {"img"}
_EMPHASIS = frozenset("b br code em font i s small strong sub sup tt u".split())
_PAGER = re.compile(r"pager|pagin|paging|page-?(?:nav|numbers)|^pages$|load[-_]?more|nav-previous", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_NO_ATTRIBUTES: Attributes = {}
_FIRST_IDEOGRAPH = "\u2e80"
"""From here on, a character says about as much as three letters."""
_SHAPE_BITS = 1024
_MAX_DEPTH = 150
_PROSE_LENGTH = 90
"""A line with this much text outside its inline elements is running prose."""


class Block(Struct, eq=False, gc=False):
    """An element, a text node, or a run of siblings."""

    tag: str
    node: LexborNode
    start: int
    end: int
    """It and its descendants are `Outline.blocks[start:end]`."""
    parent: int
    attributes: Attributes
    kind: str
    """Its tag and first class, without digits."""
    children: "Sequence[Block]" = ()
    text: str = ""
    """The first text in it."""
    length: int = 0
    linked: int = 0
    prose: int = 0
    """How many characters it has: in all, in links outside prose, and in running prose."""
    own_prose: int = 0
    """The prose that is directly in it, or in its plain paragraphs."""
    pieces: int = 0
    """How many separate texts it has. A line of prose is one."""
    shape: int = 0
    """A bit for each kind of element in it."""
    href: str = ""
    """Where it leads, if it is a link."""
    first_href: str = ""

    @property
    def classes(self) -> str:
        return self.attributes.get("class") or ""


class Outline:
    """Leaves out hidden elements, controls, marked navigation and the tables in `taken`, but no node in `shown`."""

    def __init__(
        self, body: LexborNode, reader: TextReader, taken: Collection[int], shown: Collection[LexborNode] = ()
    ) -> None:
        self.blocks: list[Block] = []
        """In document order."""
        self.headings: list[Block] = []
        self.tables: dict[int, int] = {}
        """By the `mem_id` of each table in `taken`, the place in `blocks` of what it is in."""
        self.pagers: list[int] = []
        """The places in `blocks` that are marked as a pager, or have a link to page 2."""
        self._styles, self._taken = reader.styles, taken
        self._shown: set[int] = set()
        for each in shown:
            node: LexborNode | None = each
            while node is not None and node.mem_id not in self._shown:
                self._shown.add(node.mem_id)
                node = node.parent
        self.root = Block("body", body, 0, 0, -1, _NO_ATTRIBUTES, "body")
        self._fill(self.root, 0)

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
                    has_gaps = has_gaps or _is_empty(child)
            elif text := text.strip():
                at = len(blocks)
                child = Block(TEXT, node, at, at + 1, block.start, _NO_ATTRIBUTES, TEXT, (), text, len(text))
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
            _measure(block, children)

    def _element(self, node: LexborNode, parent: int, siblings: list[Block], depth: int) -> Block | None:
        tag = node.tag or ""
        is_wanted = bool(self._shown) and node.mem_id in self._shown
        if (tag in _UNREAD or node.mem_id in self._taken) and not is_wanted:
            if tag == "nav" and _PAGER.search((node.html or "")[:300]):
                self.pagers.append(len(self.blocks))
            if tag in _CONTROLS and node.attrs.get("type") not in _NOT_FOR_TYPING:
                self.blocks[parent].shape |= CONTROL
            elif node.mem_id in self._taken:
                self.tables[node.mem_id] = parent
            return None
        attributes = node.attributes
        kind = _kind(tag, attributes.get("class"))
        is_hidden = self._styles.of(node, tag, attributes).visibility != SHOWN and not is_wanted
        # A script may show a list a few records at a time, so what is hidden after its like is looked at.
        if is_hidden and not (siblings and siblings[-1].kind == kind and siblings[-1].pieces > 1):
            return None
        if _is_pager(attributes.get("class") or attributes.get("id")):
            self.pagers.append(len(self.blocks))
        if attributes.get("role") in _UNREAD_ROLES and not is_wanted:
            return None
        block = Block(tag, node, len(self.blocks), 0, parent, attributes, kind)
        self._fill(block, depth)
        if tag == "a" and (href := attributes.get("href")):
            block.href = script_links.link_target(href, attributes)
        elif "onclick" in attributes or "data-href" in attributes:
            block.href = script_links.row_target(attributes)
        if block.href:
            if block.text == "2" and block.href[0] != "#":
                self.pagers.append(len(self.blocks))
            block.linked, block.first_href = block.length, block.href
        if tag in ("sup", "sub"):
            block.pieces = 0
        elif block.href or tag in HEADINGS:
            block.prose = block.own_prose = 0
        if is_hidden and (block.shape != siblings[-1].shape or block.text == siblings[-1].text):
            del self.blocks[block.start :]
            del self.headings[bisect_left(self.headings, block.start, key=lambda heading: heading.start) :]
            return None
        if tag in HEADINGS and block.pieces:
            self.headings.append(block)
        return block


def _is_empty(block: Block) -> bool:
    return not (block.length or block.shape or block.href or block.tag in _WORDLESS or _states_a_value(block))


def _states_a_value(empty: Block) -> bool:
    """Whether an element with no text stands for a value, as a row of stars does."""
    attributes = empty.attributes
    if "itemprop" in attributes:
        return "content" in attributes or "datetime" in attributes
    return "aria-label" in attributes or "title" in attributes or "rating" in empty.classes


def run_of(siblings: list[Block]) -> Block:
    first = siblings[0]
    run = Block(RUN, first.node, first.start, siblings[-1].end, first.parent, _NO_ATTRIBUTES, RUN)
    _measure(run, siblings)
    return run


def opens_with_link(block: Block) -> bool:
    """Whether its first text is in a link."""
    first = next((child for child in block.children if child.length), None)
    return bool(block.href) or (first is not None and opens_with_link(first))


def siblings_of(block: Block) -> list[Block]:
    """The elements and texts that a run stands for; any other block alone."""
    return [each for child in block.children for each in siblings_of(child)] if block.tag == RUN else [block]


def _measure(block: Block, children: list[Block]) -> None:
    block.children = children
    bare = 0
    for child in children:
        block.length += child.length
        block.linked += child.linked
        block.prose += child.prose
        block.pieces += child.pieces
        block.text = block.text or child.text
        if child.tag == TEXT:
            bare += child.length
        else:
            block.first_href = block.first_href or child.first_href
            block.shape |= child.shape | _bit(child.kind)
            if child.kind in ("p", "blockquote", "font", "span"):
                block.own_prose += child.own_prose
    if bare >= _PROSE_LENGTH:
        for line in lines(children):
            _count_as_prose(block, line)


def _count_as_prose(block: Block, line: list[Block]) -> None:
    """If the line is prose, what lies between its first and last text is one piece."""
    texts = [at for at, child in enumerate(line) if child.tag == TEXT]
    if sum(line[at].length for at in texts) >= _PROSE_LENGTH:
        block.pieces += 1
        for child in line[texts[0] : texts[-1] + 1]:
            block.pieces -= child.pieces
            block.linked -= child.linked
            block.prose += child.length - child.prose
            block.own_prose += child.length - child.own_prose


def lines(siblings: list[Block]) -> list[list[Block]]:
    """Each line's inline blocks. Any other block is a line of its own, and a break is in none."""
    found: list[list[Block]] = []
    is_open = False
    for block in siblings:
        if is_open and block.tag in INLINE:
            found[-1].append(block)
        elif block.tag not in BREAKS:
            found.append([block])
        is_open = block.tag in INLINE
    return found


@lru_cache(maxsize=4096)
def _kind(tag: str, classes: str | None) -> str:
    names = classes.split(None, 1) if classes else None
    return f"{tag}.{_DIGITS.sub('', names[0])}" if names else tag


@lru_cache(maxsize=4096)
def _is_pager(name: str | None) -> bool:
    return name is not None and _PAGER.search(name) is not None


@lru_cache(maxsize=4096)
def _bit(kind: str) -> int:
    """Plain emphasis comes and goes with the wording, so it is no part of a shape."""
    return 0 if kind in _EMPHASIS else 2 << crc32(kind.encode()) % _SHAPE_BITS
