"""A block is a visible part of a page, measured once so that later steps need not descend into it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from zlib import crc32

from msgspec import Struct
from selectolax.lexbor import LexborNode

from tabletrail.extract.html.style import Attributes

TEXT = "#text"
RUN = "#run"
"""The tag of a block that stands for several siblings with no wrapper."""
HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
BREAKS = frozenset(("br", "hr"))
INLINE = frozenset(
    "#text a abbr acronym b bdi big button cite code data del em font i img ins kbd label mark meta nobr q s samp "
    "small span strike strong sub sup time tt u var".split()
)

COLONS = (":", "：")

CONTROL = 1
"""The bit in a shape for a box to type in or choose from."""

NO_ATTRIBUTES: Attributes = {}

_EMPHASIS = frozenset("b br code em font i s small strong sub sup tt u".split())
_SHAPE_BITS = 1024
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
    """The first text in it. That of a label is whole, and has its colon wherever the markup puts that."""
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
    """Where the first link in it leads."""

    @property
    def classes(self) -> str:
        return self.attributes.get("class") or ""


def run_of(siblings: list[Block]) -> Block:
    first = siblings[0]
    run = Block(RUN, first.node, first.start, siblings[-1].end, first.parent, NO_ATTRIBUTES, RUN)
    measure(run, siblings)
    return run


def opens_with_link(block: Block) -> bool:
    """Whether its first text is in a link."""
    if block.href or not block.first_href:
        return bool(block.href)
    first = next((child for child in block.children if child.length), None)
    return first is not None and opens_with_link(first)


def is_headword(block: Block) -> bool:
    """Whether it is a term with a link to itself, as in a glossary or a reference manual. A label has none."""
    return block.tag == "dt" and links_to_itself(block.node)


def links_to_itself(node: LexborNode) -> bool:
    return bool(node.id) and any(link.attrs.get("href") == f"#{node.id}" for link in node.css("a"))


def is_one_text(block: Block, around: Iterable[Block]) -> bool:
    """A headword has no fields. Nor has a definition within another, such as a function's list of parameters."""
    return is_headword(block) or (block.tag == "dd" and any(each.tag == "dd" for each in around))


def siblings_of(block: Block) -> list[Block]:
    """The elements and texts that a run stands for; any other block alone."""
    return [each for child in block.children for each in siblings_of(child)] if block.tag == RUN else [block]


def measure(block: Block, children: list[Block]) -> None:
    """Gives the block its children, and what they add up to."""
    bare = length = linked = prose = own_prose = pieces = 0
    text, first_href, shape = "", "", block.shape
    for child in children:
        text = text or child.text
        pieces += child.pieces
        if child.tag == TEXT:
            bare += child.length
            continue
        length += child.length
        shape |= child.shape | _bit(child.kind)
        if child.first_href:
            first_href = first_href or child.first_href
            linked += child.linked
        if child.prose:
            prose += child.prose
            own_prose += child.own_prose if child.kind in ("p", "blockquote", "font", "span") else 0
    block.children, block.text, block.first_href, block.shape = children, text, first_href, shape
    block.length, block.linked, block.pieces = length + bare, linked, pieces
    block.prose, block.own_prose = prose, own_prose
    if block.tag in INLINE and len(children) > 1 and children[-1].text.lstrip(") ") in COLONS and block.pieces < 3:
        block.text, block.pieces = "".join(child.text for child in children), 1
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
def _bit(kind: str) -> int:
    """Plain emphasis comes and goes with the wording, so it is no part of a shape."""
    return 0 if kind in _EMPHASIS else 2 << crc32(kind.encode()) % _SHAPE_BITS
