"""A page as the tagger sees it: its texts, and the elements that hold any."""

from collections.abc import Collection, Iterator
from functools import cached_property

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.cell import Cell
from tabletrail.extract.html.document import Document
from tabletrail.extract.html.style import Attributes
from tabletrail.extract.html.text import TextReader, tidy

TEXT = "#text"
VALUE_ATTRIBUTES = ("alt", "content", "datetime", "href", "src", "title", "value")
"""Those in which a value is looked for. Such a node's tag is `@` and the name."""

_UNREAD = frozenset("datalist iframe noembed noframes noscript script style svg template".split())
_LANDMARKS = frozenset("address article dl h1 main time".split())
_NO_ATTRIBUTES: Attributes = {}
_MAX_DEPTH = 200
_SAMPLE_TEXTS = 8


class Node:
    """An element, a text or an attribute. `left` and `right` are its siblings that hold text."""

    __slots__ = "attributes depth dom end index last left name order parent path right start tag text".split()

    path: str
    depth: int
    name: str
    """The path from the nearest element that has a class or an id, or is a landmark."""

    def __init__(self, dom: LexborNode, tag: str, parent: "Node | None", page: "Nodes", text: str = "") -> None:
        self.dom, self.tag, self.parent = dom, tag, parent
        self.order = len(page.all)
        page.all.append(self)
        self.start = self.end = len(page.texts)
        """Its part of the page's `texts`."""
        if parent is None:
            self.path, self.name, self.depth = tag, tag, 0
        else:
            self.path, self.name, self.depth = f"{parent.path}/{tag}", f"{parent.name}/{tag}", parent.depth + 1
        self.attributes = _NO_ATTRIBUTES
        self.text = text
        self.index = 0
        self.left: Node | None = None
        self.right: Node | None = None
        self.last: Node | None = None

    @property
    def is_element(self) -> bool:
        return self.tag[0] not in "#@"

    @property
    def element(self) -> "Node":
        """Itself, or the element that a text or an attribute is in."""
        return self if self.is_element or self.parent is None else self.parent

    def lineage(self) -> Iterator["Node"]:
        """Itself, then its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


class Nodes:
    """The nodes of one page, in document order, with a node for each of the `attributes` that an element has.

    `without` holds the `mem_id` of texts to pass over.
    """

    def __init__(self, document: Document, attributes: Collection[str] = (), without: Collection[int] = ()) -> None:
        self.document = document
        self.reader = TextReader(document)
        self.all: list[Node] = []
        self.texts: list[Node] = []
        self._elements: dict[int, Node | None] = {}
        if (root := document.tree.root) is None:
            return
        self._elements[root.mem_id] = Node(root, "html", None, self)
        for dom in root.traverse(include_text=True, skip_empty=True):
            if (written := dom.text_content) is not None:
                if dom.mem_id not in without and (text := tidy(written)) and (parent := self._element(dom.parent)):
                    self._add_text(dom, parent, text)
            elif attributes and dom.is_element_node:
                self._add_attributes(dom, attributes)
        for node in reversed(self.all):
            if node.last:
                node.end = node.last.end

    def text(self, node: Node) -> str:
        """What a reader sees in it, with a newline between lines."""
        return self.reader.lines(node.dom, self._rows) if node.is_element else node.text

    def sample(self, node: Node) -> str:
        """The beginning of its text, roughly, at a cost that does not grow with the element."""
        if not node.is_element:
            return node.text
        return " ".join([text.text for text in self.texts[node.start : min(node.end, node.start + _SAMPLE_TEXTS)]])

    def starting_at(self, place: int) -> list[Node]:
        """The nodes between a text and the one before it, and that text."""
        return (
            self.all[self.texts[place - 1].order + 1 : self.texts[place].order + 1] if place < len(self.texts) else []
        )

    def unlink(self) -> None:
        """Breaks the cycles among the nodes, which would keep the page's tree until a garbage collection."""
        for node in self.all:
            node.last = node.right = None

    @cached_property
    def title(self) -> str:
        title = self.document.tree.css_first("title")
        return tidy(title.text()).casefold() if title else ""

    def _rows(self, table: LexborNode) -> Iterator[list[Cell]]:
        yield [Cell(tidy(table.text(separator=" ")), 0, "", 0, 0)]

    def _element(self, dom: LexborNode | None) -> Node | None:
        """None for an element whose content is not read."""
        elements, unknown, node = self._elements, [], None
        while dom is not None:
            if (key := dom.mem_id) in elements:
                node = elements[key]
                break
            unknown.append((key, dom))
            dom = dom.parent
        while unknown:
            key, dom = unknown.pop()
            tag = dom.tag or ""
            if node is None or tag in _UNREAD or node.depth > _MAX_DEPTH:
                node = None
            else:
                node = Node(dom, tag, node, self)
                node.attributes = attributes = dom.attributes
                if attributes and (name := attributes.get("class") or attributes.get("id")):
                    node.name = f"{tag}.{name.strip()[:80]}"
                elif tag in _LANDMARKS:
                    node.name = tag
            elements[key] = node
        return node

    def _add_text(self, dom: LexborNode, holder: Node, text: str) -> None:
        node = Node(dom, TEXT, holder, self, text)
        node.end += 1
        self.texts.append(node)
        while (parent := node.parent) and parent.last is not node:
            if left := parent.last:
                node.left, left.right, node.index = left, node, left.index + 1
            parent.last = node
            node = parent

    def _add_attributes(self, dom: LexborNode, names: Collection[str]) -> None:
        present = dom.attributes
        for name in names:
            if (text := tidy(present.get(name) or "")) and (element := self._element(dom)):
                Node(dom, f"@{name}", element, self, text)
