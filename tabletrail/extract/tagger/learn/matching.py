"""Finds an example's value in its page, however it was spaced, cased or quoted."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from tabletrail.extract.tagger.cuts import Span
from tabletrail.extract.tagger.finding import node_text
from tabletrail.extract.tagger.learn.respelling import meanings, span_of
from tabletrail.extract.tagger.nodes import Node, Nodes
from tabletrail.extract.tagger.report import Example

_TYPED_AS = str.maketrans("‘’‚′“”„″‐‑‒–—−", "''''\"\"\"\"------")
_GROUPING = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_CONTEXT = 300
"""How much more text than the longest example an element may hold, and still be searched."""
_FIRST_UNSPACED_SCRIPT = "\u0e00"


class Occurrence(NamedTuple):
    node: Node
    example: str
    """In `folded` form."""
    text: str
    """The node's."""
    span: Span
    is_in_wrapper: bool = False

    @property
    def value(self) -> str:
        """As the page spells it, in `folded` form."""
        return folded(self.text[slice(*self.span)])

    @property
    def is_whole(self) -> bool:
        return self.span == (0, len(self.text))


def folded(text: str) -> str:
    return "".join(map(_fold, _GROUPING.sub("", text)))


class ExampleFinder:
    def __init__(self, nodes: Nodes, longest: int, language: str) -> None:
        self._language = language
        lengths = [0, *accumulate(len(text.text) for text in nodes.texts)]
        short = (n for n in nodes.all if not n.is_element or lengths[n.end] - lengths[n.start] <= longest + _CONTEXT)
        texts = ((node, node_text(nodes, node)) for node in short if node.text or node.start < node.end)
        fold = lru_cache(maxsize=None)(folded)
        self._texts = [(node, text, fold(text)) for node, text in texts]

    def find(self, example: Example) -> list[Occurrence]:
        """Text copied from the page's source may still have its entities, and a number may have lost its noughts."""
        spellings = [example.text, html.unescape(example.text)]
        if re.fullmatch(r"\d+(\.\d)?", example.text):
            spellings.append(f"{example.text}0" if "." in example.text else f"{example.text}.00")
        found = [each for value in dict.fromkeys(map(folded, spellings)) if value for each in self._occurrences(value)]
        found = found or self._respelt(example.text)
        if example.within:
            inside = [each for each in found if any(n.dom.mem_id == example.within for n in each.node.lineage())]
            found = inside or found
        return [each._replace(is_in_wrapper=each.node.element.dom.mem_id == example.wrapper) for each in found]

    def _respelt(self, example: str) -> list[Occurrence]:
        if not (wanted := meanings(example, self._language)):
            return []
        return [
            Occurrence(node, folded(example), text, span)
            for node, text, _ in self._texts
            if node.tag[0] != "@" and (span := span_of(wanted, text, self._language))
        ]

    def _occurrences(self, value: str) -> Iterator[Occurrence]:
        for node, text, whole in self._texts:
            if whole == value:
                yield Occurrence(node, value, text, (0, len(text)))
            elif value in whole and node.tag[0] != "@" and (span := _span(text, whole, value)):
                yield Occurrence(node, value, text, span)


@lru_cache(maxsize=4096)
def _fold(character: str) -> str:
    letters = unicodedata.normalize("NFKD", character).casefold().translate(_TYPED_AS)
    return "".join(letter for letter in letters if letter.isprintable() and not letter.isspace())


def _span(text: str, whole: str, value: str) -> Span | None:
    """Where the value first stands in the text, other than inside a word or a number."""
    dropped = {match.start() for match in _GROUPING.finditer(text)}
    places = [place for place, character in enumerate(text) if place not in dropped for _ in _fold(character)]
    for match in re.finditer(re.escape(value), whole):
        start, end = places[match.start()], places[match.end() - 1] + 1
        if _is_boundary(text, start) and _is_boundary(text, end):
            return start, end
    return None


def _is_boundary(text: str, place: int) -> bool:
    if place in (0, len(text)):
        return True
    before, after = text[place - 1], text[place]
    if before.isalpha() and after.isalpha():
        return max(before, after) >= _FIRST_UNSPACED_SCRIPT
    return not any(match.start() < place < match.end() for match in re.finditer(r"\d+(?:[.,]\d+)*", text))
