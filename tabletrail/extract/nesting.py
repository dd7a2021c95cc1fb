"""How deep a page's elements nest, estimated from its tags before a parser pays for the depth."""

import re
from collections import Counter

# Comments and raw text are matched whole, so that the tags in them do not count.
_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)|(?!/(?:td|th|tr)>)(/?)([a-z][^\s/<>]*)[^<>]*(?<!/)>"
    r"|(div|span|table|ul|ol|section|b|i|font)\b[^<>]*/>)",
    re.DOTALL | re.IGNORECASE,
)
_NEVER_NESTED = frozenset(
    "area base body br col colgroup embed form frame head hr html img input link meta param source track wbr".split()
)
_TABLE_PARTS = frozenset("caption tbody td tfoot th thead tr".split())
_CLOSED_BY_THE_NEXT = frozenset("a button dd dt li nobr optgroup option p rp rt".split())
_LISTS = frozenset("dl ol ul".split())
_BLOCKS = _LISTS | frozenset("article aside blockquote center dd div dt li main nav p section select svg".split())


class _OpenElements:
    """A simplified stack of open elements (WHATWG HTML 13.2.4.3): a list of names for each open table."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.counts: Counter[str] = Counter()
        self.outer: list[tuple[list[str], Counter[str]]] = []
        self.outer_depth = 0

    def start(self, name: str) -> None:
        if name == "table":
            self.outer.append((self.names, self.counts))
            self.outer_depth += len(self.names) + 1
            self.names, self.counts = [], Counter()
        elif name in _TABLE_PARTS:
            if self.names and self.outer:
                self.names, self.counts = [], Counter()
        elif name not in _NEVER_NESTED:
            if name in _CLOSED_BY_THE_NEXT and self.counts[name] and self.names[-1] not in _LISTS:
                self.end(name)
            self.names.append(name)
            self.counts[name] += 1

    def end(self, name: str) -> None:
        if name == "table" and self.outer:
            self.names, self.counts = self.outer.pop()
            self.outer_depth -= len(self.names) + 1
        elif self.counts.get(name):
            # An inline element's end tag cannot close a block.
            while name in _BLOCKS or self.names[-1] not in _BLOCKS:
                closed = self.names.pop()
                self.counts[closed] -= 1
                if closed == name:
                    return
            self.names.remove(name)
            self.counts[name] -= 1


def nests_deeper(html: str, limit: int) -> bool:
    """Whether more than `limit` elements are ever open at once. A table with its row and cell counts as one."""
    elements = _OpenElements()
    for tag in _TAG.finditer(html):
        _, slash, name, falsely_self_closed = tag.groups()
        if slash:
            elements.end(name.lower())
        elif name := name or falsely_self_closed:
            elements.start(name.lower())
            if elements.outer_depth + len(elements.names) > limit:
                return True
    return False
