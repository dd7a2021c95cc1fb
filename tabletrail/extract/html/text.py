"""The text that a reader sees in an element, with its links and what else it holds."""

from collections.abc import Callable, Iterable
from functools import cached_property

from selectolax.lexbor import LexborNode

from tabletrail.extract.html import alt_text, arrows, marks, mathml, script_links, seams
from tabletrail.extract.html.cell import (
    ALL_LINK,
    ALT_TEXT,
    BLOCK,
    BOLD,
    CONTROL,
    FALLING,
    HEADING,
    IMAGE,
    INDENTED,
    LINK,
    LIST,
    NESTED,
    OF_ALL_TEXT,
    Cell,
)
from tabletrail.extract.html.document import Document
from tabletrail.extract.html.seams import BREAK, GAP, PLAIN_INK
from tabletrail.extract.html.spacing import leading_indent, tidy, tidy_lines
from tabletrail.extract.html.style import PLAIN, REMOVED, SHOWN, SPOKEN, STYLING_ATTRIBUTES, Attributes, Style, Styles
from tabletrail.extract.tables.elements import TABLE_ROLES

__all__ = ["CellReader", "NestedRows", "TextReader", "leading_indent", "tidy"]

NestedRows = Callable[[LexborNode], Iterable[list[Cell]]]
"""Gives the rows of a table in a cell, if they are part of the cell's text."""

_BLOCKS = {
    **dict.fromkeys("address article aside blockquote center details div fieldset figcaption figure".split(), BLOCK),
    **dict.fromkeys("footer form header hr legend main nav p pre section summary caption td th tr".split(), BLOCK),
    **dict.fromkeys("dd dl dt li menu ol ul".split(), BLOCK | LIST),
    **dict.fromkeys("h1 h2 h3 h4 h5 h6".split(), BLOCK | HEADING),
}
# A struck-out value stands apart from the one that replaces it.
_BLOCKS |= dict.fromkeys(("del", "s", "strike"), 0)
_TEXTLESS = frozenset("-comment annotation audio br datalist iframe noscript rp rt script style template video".split())
_CONTROLS = frozenset(("input", "select", "textarea"))
_SPECIAL = _CONTROLS | {"img", "math", "svg", "table"}

_ORDINARY = dict.fromkeys("a abbr b code em font i nobr small span strong time tt u".split(), 0)
_ORDINARY |= {"div": BLOCK, "p": BLOCK}
_NAMING_ATTRIBUTES = frozenset(("id", "name", "role"))
_NOTABLE_ATTRIBUTES = STYLING_ATTRIBUTES | _NAMING_ATTRIBUTES
_STARTS_OF_A_FIGURE = "0123456789$€£¥"
_NO_CELL = Cell("", 0, "", 0, 0)
_LONGEST_LABEL = 40
_LONGEST_MARK = 40
# An element takes up to five Python frames, and a table in a cell as many again.
_MAX_RECURSION = 70


class TextReader:
    """Reads the elements of one page."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @cached_property
    def styles(self) -> Styles:
        return Styles(self.document)

    def line(self, node: LexborNode) -> str:
        """An element's text on one line."""
        return self.lines(node).replace("\n", " ")

    def lines(self, node: LexborNode, nested: NestedRows = lambda _: ()) -> str:
        cell = Cell("", 0, "", 0, 0)
        CellReader(self, nested).fill(cell, node.first_child)
        return cell.text

    def between(self, first: LexborNode, last: LexborNode) -> Cell:
        """The text and links of the siblings from `first` to `last`. A table among them is read as lines of text."""
        cell = Cell("", 0, "", 0, 0)
        self._siblings.walk(cell, first, last.mem_id)
        self._siblings.anchors.clear()
        return cell

    @cached_property
    def _siblings(self) -> "CellReader":
        return CellReader(self, None)


class CellReader:
    """Reads cells one after another, each in one pass over its descendants."""

    def __init__(self, reader: TextReader, nested: NestedRows | None) -> None:
        self.anchors: list[str] = []
        """Those met so far."""
        # It keeps no reference to `reader`, since a cycle would hold the page's tree in memory.
        self._nested, self._styles, self._document = nested, reader.styles, reader.document
        self._cell = _NO_CELL
        self._parts: list[str] = []
        self._labels: list[str] = []
        """Alt texts and the like, which count only in a cell with no other text."""
        self._links: list[tuple[str, str]] = []
        self._link_end = -1
        self._common = -1
        """The flags that all the cell's text so far has."""
        self._pieces = 0
        self._ink = PLAIN_INK
        self._last_flags, self._last_ink = 0, PLAIN_INK
        self._seam = seams.NONE
        """The strongest edge passed since the last piece of text."""

    def fill(self, cell: Cell, first: LexborNode | None) -> None:
        """Give `cell` the content of `first` and the siblings after it."""
        if first is None or first.text_content is not None or not self._fill_at_a_glance(cell, first):
            self.walk(cell, first)

    def _fill_at_a_glance(self, cell: Cell, node: LexborNode) -> bool:
        """A short cut for text in one ordinary element. Returns False if the cell needs the walk."""
        tag, child, after = node.tag or "", node.first_child, node.next
        if tag not in _ORDINARY or child is None or child.next is not None:
            return False
        if after is not None and not (after.next is None and after.is_empty_text_node):
            return False
        written, attributes = child.text_content, node.attributes
        if not written or written[0].isspace() or not _NAMING_ATTRIBUTES.isdisjoint(attributes):
            return False
        style, text = self._styles.of(node, tag, attributes), tidy(written)
        if not text or cell.indent or style.visibility or style.indent or style.raised or style.folded or style.falling:
            return False
        flags = cell.flags & style.keeps | style.sets | _ORDINARY[tag]
        if tag == "a" and (href := attributes.get("href")):
            if "#" in href or script_links.link_target(href, attributes) is not href:
                return False
            flags |= LINK | ALL_LINK
            cell.links = ((href, text),)
        cell.text, cell.flags = text, flags
        return True

    def walk(self, cell: Cell, first: LexborNode | None, last: int = 0) -> None:
        """As `fill`, but it stops after the sibling whose `mem_id` is `last`."""
        self._cell, self._common, self._pieces = cell, -1, 0
        parts = self._parts = []
        self._children(first, cell.flags & OF_ALL_TEXT, 0, last)
        flags = cell.flags
        written = parts[0] if len(parts) == 1 else "".join(parts)
        if GAP in written:
            written = seams.without_gaps(written)
        if BREAK in written:
            written = written.lstrip(BREAK)
            text = tidy_lines(written)
        else:
            text = tidy(written)
        if text:
            if self._common != -1:
                flags = flags & ~OF_ALL_TEXT | self._common & OF_ALL_TEXT
            if written[0].isspace() and not cell.images:
                cell.indent += leading_indent(written)
            if cell.indent:
                flags |= INDENTED
            cell.pieces = self._pieces
        if self._labels:
            if text:
                flags |= FALLING if text[0] in _STARTS_OF_A_FIGURE and arrows.says_down(self._labels) else 0
            elif text := tidy_lines(alt_text.together(self._labels, BREAK)):
                flags |= ALT_TEXT | (ALL_LINK if self._links else 0)
            self._labels = []
        if self._links:
            flags |= LINK
            cell.links = tuple(self._links)
            self._links = []
        cell.text, cell.flags = text, flags

    def _children(self, node: LexborNode | None, flags: int, depth: int, last: int = 0) -> None:
        """Read `node` and the siblings after it."""
        while node is not None:
            text = node.text_content
            if text is None:
                if (tag := node.tag or "") not in _TEXTLESS:
                    self._element(node, tag, flags, depth + 1)
                elif tag == "br":
                    self._parts.append(BREAK)
            elif text.isspace():
                self._parts.append(text)
            elif text:
                self._piece(text, flags)
            if last and node.mem_id == last:
                return
            node = node.next

    def _piece(self, text: str, flags: int) -> None:
        parts = self._parts
        if self._pieces and parts[-1] != BREAK:
            if flags & BOLD & ~self._last_flags and len(text) < _LONGEST_LABEL and text.rstrip()[-1] == ":":
                text = BREAK + text  # A bold label starts a line of its own.
            elif text.lstrip()[0].isdigit() or not (text[0].isspace() or parts[-1][-1:].isspace()):
                seam = self._seam or seams.between_looks(self._last_flags ^ flags, self._last_ink, self._ink)
                text = seams.separator(parts, text, seam) + text
        parts.append(text)
        self._common &= flags
        self._pieces += 1
        self._seam, self._last_flags, self._last_ink = seams.NONE, flags, self._ink

    def _element(self, node: LexborNode, tag: str, flags: int, depth: int) -> None:
        attributes = node.attributes
        if attributes and not _NOTABLE_ATTRIBUTES.isdisjoint(attributes):
            style = self._styles.of(node, tag, attributes)
            if "id" in attributes or "name" in attributes or "role" in attributes:
                if anchor := attributes.get("id") or (tag == "a" and attributes.get("name")):
                    self.anchors.append(anchor)
                if attributes.get("role") in TABLE_ROLES:
                    tag = "table"
        else:
            style = self._styles.bare.get(tag) or self._styles.of(node, tag, attributes)
        if style.visibility != SHOWN and not mathml.holds_formula(node):
            self._unseen(node, style)
        elif tag in _SPECIAL and (tag != "table" or self._nested):
            self._special(node, tag, attributes, flags)
        elif depth > _MAX_RECURSION:
            self._parts += (BREAK, node.text(separator="\n").replace("\n", BREAK), BREAK)
        elif "aria-hidden" in attributes and mathml.is_drawing(node):
            return
        elif style is not PLAIN:
            self._styled(node, tag, attributes, style, flags, depth)
        else:
            if tag == "span" and self._pieces and not attributes and self._is_one_of_several(node):
                self._seam = seams.BOX_START
            self._content(node, tag, attributes, style, flags, depth)

    def _unseen(self, node: LexborNode, style: Style) -> None:
        if style.visibility == SPOKEN:
            self._labels.append(node.text())
            self._parts.append(" ")  # It may be the "+" of a mixed number, whose parts must not run together.
        if style.visibility != REMOVED:
            self._seam = self._seam or seams.RESTYLED

    def _is_one_of_several(self, span: LexborNode) -> bool:
        """Bare spans side by side are there to be set apart, if the page has any styles that could do so."""
        before, parent = span.prev, span.parent
        if before is None or parent is None or before.tag != "span":
            return False
        return self._styles.links_stylesheets or self._styles.of(parent, parent.tag or "", parent.attributes).boxed

    def _styled(self, node: LexborNode, tag: str, attributes: Attributes, style: Style, flags: int, depth: int) -> None:
        if style.folded:
            self._labels.append(node.text(separator=" "))
            return
        ink = self._ink
        if style.indent and not self._pieces:
            self._cell.indent += style.indent
        if style.colour or style.size > 0:
            self._ink = (style.colour or ink[0], style.size if style.size > 0 else ink[1])
        if style.boxed:
            self._seam = seams.BOX_START
        if style.falling:
            self._cell.flags |= FALLING
        self._content(node, tag, attributes, style, flags & style.keeps | style.sets, depth)
        self._ink = ink
        if style.boxed:
            self._seam = self._seam or seams.BOX_END

    def _content(
        self, node: LexborNode, tag: str, attributes: Attributes, style: Style, flags: int, depth: int
    ) -> None:
        child = node.first_child
        if tag == "a" and (href := attributes.get("href")):
            if style.raised and "#" in href:
                self._seam = self._seam or seams.RESTYLED
            else:
                self._link(child, script_links.link_target(href, attributes), flags, depth)
        elif tag in _BLOCKS or style.block:
            self._cell.flags |= _BLOCKS.get(tag, 0)
            self._parts.append(BREAK)
            start = len(self._parts)
            (self._boxes if style.flex else self._children)(child, flags, depth)
            if tag == "pre":
                self._parts[start:] = ["".join(self._parts[start:]).replace("\n", BREAK)]
            self._parts.append(BREAK)
        elif tag == "sub" or (style.raised and (self._pieces or tag == "sup")):
            self._shifted(node, tag, depth)
        elif child is not None:
            (self._boxes if style.flex else self._children)(child, flags, depth)
        elif label := attributes.get("aria-label") or attributes.get("title") or alt_text.icon_label(node, style.look):
            self._labels.append(label)

    def _boxes(self, node: LexborNode | None, flags: int, depth: int) -> None:
        """Read `node` and the siblings after it, each as a box of its own."""
        while node is not None:
            self._seam = seams.BOX_START
            self._children(node, flags, depth, node.mem_id)
            node = node.next

    def _link(self, child: LexborNode | None, href: str, flags: int, depth: int) -> None:
        parts = self._parts
        if len(parts) == self._link_end and self._links and self._links[-1][0] != href:
            parts.append(BREAK)  # Links that touch are set apart by styles, as tags and buttons are.
        start, pieces, common = len(parts), self._pieces, self._common
        self._children(child, flags | ALL_LINK, depth)
        text = tidy((parts[start] if len(parts) == start + 1 else "".join(parts[start:])).replace(BREAK, " "))
        if "#" in href:
            is_mark = (pieces and marks.is_footnote_link(parts[start - 1], href, text)) or marks.is_lone_mark(child)
        else:
            is_mark = not text and marks.is_lone_mark(child)
        if is_mark:
            del parts[start:]
            self._common, self._pieces, self._seam = common, pieces, seams.RESTYLED
        else:
            self._links.append((href, text))
            self._link_end = len(parts)

    def _shifted(self, node: LexborNode, tag: str, depth: int) -> None:
        if tag != "sub" and marks.wraps_a_footnote_link(node):
            self._seam = self._seam or seams.RESTYLED
            return
        start, links, pieces, look = (
            len(self._parts),
            len(self._links),
            self._pieces,
            (self._last_flags, self._last_ink),
        )
        self._children(node.first_child, -1, depth)
        self._last_flags, self._last_ink = look
        text = "".join(self._parts[start:])
        if not marks.is_badge(text.removeprefix(BREAK)):
            text = text.removeprefix(BREAK)
        before = tidy("".join(self._parts[max(0, start - 4) : start]).rpartition(BREAK)[2][-_LONGEST_MARK:])
        if tag == "sub":
            text = marks.lowered(before, text)
        elif marks.is_numerator(node):
            text = marks.superscript(text)
        elif len(text) < _LONGEST_MARK and any("#" in href for href, _ in self._links[links:]):
            text = ""
        else:
            text = marks.raised(before, text, self._document.explained_marks)
        self._parts[start:] = [text]
        if not text:
            del self._links[links:]
            self._pieces = pieces
        if not text or text[-1].isdecimal():
            self._seam = seams.RESTYLED

    def _special(self, node: LexborNode, tag: str, attributes: Attributes, flags: int) -> None:
        cell = self._cell
        self._seam = seams.BOX_START
        if tag == "table":
            self._table(node)
        elif tag == "math":
            if formula := mathml.formula(node):
                self._piece(formula, flags)
                self._seam = seams.BOX_END
        elif tag in _CONTROLS:
            if (attributes.get("type") or "").lower() != "hidden":
                cell.flags |= CONTROL
                cell.controls += 1
                self._labels.append(alt_text.control_value(node, tag, attributes))
        else:
            cell.flags |= IMAGE | FALLING if arrows.image_points_down(node, tag, attributes) else IMAGE
            cell.images += 1
            self._parts.append(" ")
            self._labels.append(alt_text.image_label(node, tag, attributes))

    def _table(self, node: LexborNode) -> None:
        self._cell.flags |= NESTED
        self._parts.append(BREAK)
        for row in self._nested(node) if self._nested else ():
            for cell in row:
                self._cell.flags |= cell.flags & (IMAGE | CONTROL)
                self._links += cell.links
                if cell.flags & ALT_TEXT:
                    self._labels.append(cell.text)
                elif cell.text:
                    # A space between two numbers would read as a thousands separator.
                    self._parts += (cell.text.replace("\n", BREAK), BREAK if cell.text[-1].isdigit() else " ")
                    self._common &= cell.flags
                    self._pieces += 1
            self._parts.append(BREAK)
