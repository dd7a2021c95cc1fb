"""The words before and after a table, within its section."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.style import SHOWN
from tabletrail.extract.html.text import TextReader, tidy
from tabletrail.extract.tables.elements import TABLE_ROLES

MAX_WORDS = 200
_MAX_CHARACTERS = 2000  # Some scripts put no spaces between words.
_MAX_STEPS = 500  # Otherwise a page of bare tables would be walked once for each.

_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_SECTIONS = frozenset("section article main body html".split())
_NOT_PROSE = frozenset(
    "-comment aside audio button dialog footer iframe nav noscript script select style svg table template textarea "
    "video".split()
)
_BOXES = frozenset("blockquote center details div dl form header ol tbody td tr ul".split())
_INLINE = frozenset("a abbr b cite code em font i kbd mark q small span strong sub time u".split())


class _Move(Enum):
    ENTER = auto()
    STOP = auto()


class Surroundings:
    """Reads the prose of one page. Other tables, menus and hidden text are left out."""

    def __init__(self, reader: TextReader) -> None:
        self._reader = reader
        self._known: dict[int, str | _Move] = {}

    def before(self, table: LexborNode) -> str:
        text = "".join(reversed(self._collect(table, forward=False)))
        return " ".join(tidy(text).split(" ")[-MAX_WORDS:])[-_MAX_CHARACTERS:]

    def after(self, table: LexborNode) -> str:
        text = "".join(self._collect(table, forward=True))
        return " ".join(tidy(text).split(" ")[:MAX_WORDS])[:_MAX_CHARACTERS]

    def _collect(self, table: LexborNode, *, forward: bool) -> list[str]:
        parts, words = [], 0
        for part in islice(self._walk(table, forward), _MAX_STEPS):
            parts.append(part)
            words += len(part.split())
            # A word that markup splits is counted twice, and the outermost word may be incomplete.
            if words > MAX_WORDS and len("".join(parts if forward else reversed(parts)).split()) > MAX_WORDS:
                break
        return parts

    def _walk(self, node: LexborNode, forward: bool) -> Iterator[str]:
        """Pieces of text, from the table outwards."""
        while True:
            if (neighbour := node.next if forward else node.prev) is None:
                if (parent := node.parent) is None or parent.tag in _SECTIONS:
                    return
                node = parent
                yield " "
                continue
            node = neighbour
            while (step := self._step(node)) is _Move.ENTER:
                yield " "
                node = (node.first_child if forward else node.last_child) or node
            if not isinstance(step, str):
                return
            yield step

    def _step(self, node: LexborNode) -> str | _Move:
        if (text := node.text_content) is not None:
            return text
        if node.mem_id not in self._known:
            self._known[node.mem_id] = self._judge(node, node.tag or "")
        return self._known[node.mem_id]

    def _judge(self, node: LexborNode, tag: str) -> str | _Move:
        if tag in _HEADINGS or tag in _SECTIONS:
            return _Move.STOP
        if tag in _NOT_PROSE or node.first_child is None:
            return " "
        attributes = node.attributes
        if attributes.get("role") in (*TABLE_ROLES, "navigation"):
            return " "
        if self._reader.styles.of(node, tag, attributes).visibility != SHOWN:
            return ""
        if tag == "sup":
            return "" if node.css_first("a") else self._reader.line(node)
        if tag in _BOXES or (tag != "p" and node.css_first("h1, h2, h3, h4, h5, h6")):
            return _Move.STOP if _is_heading_bar(node) else _Move.ENTER
        return _spaced(node, self._reader.line(node)) if tag in _INLINE else f" {self._reader.line(node)} "


def _is_heading_bar(node: LexborNode) -> bool:
    """Whether it holds a heading and, beside it, only such things as an edit link."""
    children = list(islice(node.iter(), 4))
    return any(child.tag in _HEADINGS for child in children) and all(
        child.tag in _HEADINGS or child.tag in ("a", "span") for child in node.iter()
    )


def _spaced(node: LexborNode, line: str) -> str:
    """The line, with the space that the element has at either end."""
    written = node.text()
    return (" " if written[:1].isspace() else "") + line + (" " if written[-1:].isspace() else "")
