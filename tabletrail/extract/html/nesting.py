"""What a page's tree would cost, estimated from its tags before the parser pays it.

lexbor's time is quadratic in the depth of nesting. And as in any browser, a formatting element that is left open is
copied into each later paragraph, so a small page can make millions of elements.
"""

import re
from collections import defaultdict

from stringzilla import count

_FORMATTING = frozenset(b"b big code em font i s small strike strong tt u".split())
# Looking at two letters first makes the search twice as quick.
_FORMATTING_TAG = re.compile(
    rb"<(?=[bcefistuBCEFISTU][\s/imotIMOT])(?i:%b)[\s/][^<>]*+" % b"|".join(sorted(_FORMATTING))
)
# Comments and raw text are matched whole, so that their tags do not count. So is a run of rows and cells of bare text.
_TAG = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)|(/)?((t[dhr](?=[\s>]))|[a-z][^\s/<>]*+)([^<>]*+)>"
    rb"(?(4)(?:[^<]*+</?t[dhr](?:>|\s[^<>]*+>)){0,1000}+|(?(2)|([^<]*+</\3>)?)))",
    re.DOTALL | re.IGNORECASE,
)
_NEVER_NESTED = frozenset(
    b"area base body br col colgroup embed form frame head hr html img input link meta param source track wbr".split()
)
_TABLE_PARTS = frozenset(b"caption tbody td tfoot th thead tr".split())
_CLOSED_BY_THE_NEXT = frozenset(b"a button dd dt li nobr optgroup option p rp rt".split())
_LISTS = frozenset(b"dl ol ul".split())
_BLOCKS = _LISTS | frozenset(b"article aside blockquote center dd div dt li main nav p section select svg".split())
# This many tags take lexbor a second at worst, however they nest.
_TAGS_SAFE_AT_ANY_DEPTH = 20_000
# WHATWG HTML 13.2.4.3 keeps at most three open formatting elements that are written alike.
_COPIES_ALIKE = 3


class _Scope:
    """A simplified stack of the elements open in one table cell, or outside all tables."""

    def __init__(self, depth: int) -> None:
        self.depth = depth
        """That of the cell."""
        self.open: list[tuple[bytes, bytes]] = []
        """Names and attributes."""
        self.counts: dict[bytes, int] = defaultdict(int)
        self.left_open: set[tuple[bytes, bytes]] = set()

    def start(self, name: bytes, attributes: bytes) -> None:
        if name in _CLOSED_BY_THE_NEXT and self.counts[name] and self.open[-1][0] not in _LISTS:
            self.end(name)
        self.open.append((name, attributes))
        self.counts[name] += 1

    def end(self, name: bytes) -> None:
        if not self.counts[name]:
            self.left_open.discard(next((tag for tag in self.left_open if tag[0] == name), (b"", b"")))
            return
        # An inline element's end tag cannot close a block.
        while name in _BLOCKS or self.open[-1][0] not in _BLOCKS:
            closed = self.open.pop()
            self.counts[closed[0]] -= 1
            if closed[0] == name:
                return
            if closed[0] in _FORMATTING:
                self.left_open.add(closed)
        self.open.remove(next(tag for tag in self.open if tag[0] == name))
        self.counts[name] -= 1


def _may_copy_more(html: bytes, tags: int, limit: int) -> bool:
    # At worst, half of the start tags are left open and the other half copy them.
    starts = tags - count(html, b"</") if (tags // 2) ** 2 > limit else tags
    return (starts // 2) ** 2 > limit and starts * len(set(_FORMATTING_TAG.findall(html))) * _COPIES_ALIKE > limit


def nests_too_much(html: bytes, tags: int, max_depth: int, max_copies: int) -> bool:
    """Whether the page is past either limit. A table with its row and cell counts as one level."""
    if tags <= _TAGS_SAFE_AT_ANY_DEPTH and not _may_copy_more(html, tags, max_copies):
        return False
    scopes, copies = [_Scope(0)], 0
    for tag in _TAG.finditer(html):
        _, slash, name, _, attributes, closed_at_once = tag.groups()
        if not name or (name := name.lower()) in _NEVER_NESTED:
            continue
        scope = scopes[-1]
        if name in _TABLE_PARTS:
            if (scope.open or scope.left_open) and len(scopes) > 1:
                scopes[-1] = _Scope(scope.depth)
            continue
        if closed_at_once:
            copies += len(scope.left_open) * _COPIES_ALIKE
        elif name == b"table":
            if not slash:
                scopes.append(_Scope(scope.depth + len(scope.open) + 1))
            elif len(scopes) > 1:
                scopes.pop()
        elif slash:
            scope.end(name)
        elif not (attributes.endswith(b"/") and (scope.counts[b"svg"] or scope.counts[b"math"] or name == b"svg")):
            scope.start(name, attributes)
            copies += len(scope.left_open) * _COPIES_ALIKE
        if copies > max_copies or scope.depth + len(scope.open) + len(scope.left_open) > max_depth:
            return True
    return False
