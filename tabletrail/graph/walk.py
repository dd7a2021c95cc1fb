"""The walk from the start URLs: which pages are wanted, at what depth, and in what order.

It is told what each URL held, in any order, and ends with the same pages at the same depths. It keeps no page's
links: one that turns out to lie less deep than it seemed is simply asked for again, and comes from the catalogue.
"""

import re
from collections import Counter, deque
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from tabletrail.graph.links.address import address
from tabletrail.graph.search import Finding, Search
from tabletrail.graph.source import Follow, Outline

_NEVER = 1 << 30
_SEARCH, _URGENT = "\0search", "\0urgent"  # Every other lane is a link column's header.
_ONE_NUMBER = re.compile(r"(\w+://[^/]*/\D*)\d+(\D*)")


class Claim(NamedTuple):
    """A reason to go on from a page, and at what depth."""

    depth: int
    series: frozenset[str] | None = None
    """A pager's claim holds only for a page that is in one of these series..."""
    rows_digest: bytes = b""
    """...and has other rows, since some sites answer every number past the end with the last page."""

    def holds_for(self, series: list[str], rows_digest: bytes) -> bool:
        return self.series is None or (not self.series.isdisjoint(series) and rows_digest != self.rows_digest)


class Node(Struct, gc=False):
    depth: int
    """The least at which a link to it was found."""
    lane: str
    claims: tuple[Claim, ...] = ()
    expanded_at: int = _NEVER
    searched: bool = False
    queued: bool = False
    taken: bool = False
    has_tables: bool = False
    redirect: str | None = None
    hops: int = 0
    """How many redirects led to it when it was first found."""


class Walk:
    def __init__(self, start: Iterable[str], depth_limit: int) -> None:
        self.nodes: dict[str, Node] = {}
        self.queued = 0
        self._depth_limit = depth_limit
        self._too_deep: set[int] = set()
        self._lanes: dict[str, deque[str]] = {}
        self._tries, self._hits = Counter[str](), Counter[str]()
        self._families: set[tuple[str, ...]] = set()
        start = list(dict.fromkeys(start))
        self.search = Search(start)
        self._searching = True
        self._search_links: dict[str, list[str]] = {}
        self._searches_open = 0
        self._begin_round(start)

    @property
    def too_deep(self) -> int:
        return len(self._too_deep.difference(map(hash, self.nodes)))

    def take(self, most: int) -> list[str]:
        """The next URLs to deal with: the search, then pagers, then the link columns that have yielded tables."""
        urls: list[str] = []
        while len(urls) < most and (lane := self._best_lane()) is not None:
            queue = self._lanes[lane]
            while queue and len(urls) < most:
                node = self.nodes[url := queue.popleft()]
                if node.queued:
                    node.queued, node.taken = False, True
                    self.queued -= 1
                    urls.append(url)
            if not queue:
                del self._lanes[lane]
        return urls

    def settle(self, url: str, outline: Outline | None, rows_digest: bytes = b"") -> None:
        """A URL that was taken holds this page, or none."""
        node = self.nodes[url]
        node.redirect, node.has_tables = None, bool(outline and outline.tables)
        self._tries[node.lane] += 1
        self._hits[node.lane] += node.has_tables
        self._release(node)
        if not outline:
            return
        if node.searched and self._searching:
            self._search_links[url] = [link.url for link in outline.follow if link.kind == "search"]
        depths = [claim.depth for claim in node.claims if claim.holds_for(outline.series, rows_digest)]
        node.expanded_at = min(depths, default=_NEVER)
        if depths:
            self._expand(url, node.expanded_at, outline, rows_digest)

    def redirect(self, url: str, target: str) -> None:
        """A URL that was taken stands for another."""
        node = self.nodes[url]
        node.redirect, node.has_tables = target, False
        node.expanded_at = _NEVER
        if target not in self.nodes or (node.searched and not self.nodes[target].searched):
            self.look_at(target, like=url)
        for claim in node.claims:
            self._find(target, claim, _URGENT)
        self._release(node)

    def look_at(self, url: str, like: str) -> None:
        """Asks for a URL, even one that was settled, on behalf of another, with no claim to go on from it."""
        model = self.nodes[like]
        node = self.nodes.setdefault(url, Node(model.depth, model.lane, hops=model.hops + 1))
        self._enqueue(url, node, _SEARCH if model.searched and self._searching else _URGENT)

    def chain(self, url: str) -> list[str]:
        """A URL and those that it is known to redirect through, as far as any loop."""
        urls = [url]
        while (node := self.nodes.get(urls[-1])) and node.redirect and node.redirect not in urls:
            urls.append(node.redirect)
        return urls

    def end_search(self) -> None:
        self._searching = False
        self._search_links.clear()

    def _expand(self, url: str, depth: int, outline: Outline, rows_digest: bytes) -> None:
        deeper, onward = Claim(depth + 1), Claim(depth, frozenset(outline.series), rows_digest)
        links = [link for link in outline.follow if link.kind in ("row", "chosen")]
        if depth < self._depth_limit:
            self._note_families(links)
            for link in links:
                self._find(link.url, deeper, link.column)
        else:
            self._too_deep.update(hash(link.url) for link in links)
        for link in outline.follow:
            if link.kind == "pager" and not (depth and self._are_siblings(url, link.url)):
                self._find(link.url, onward, _URGENT)

    def _find(self, url: str, claim: Claim, lane: str) -> None:
        node = self.nodes.get(url)
        if node is None:
            node = self.nodes[url] = Node(claim.depth, lane)
        if claim.depth < node.expanded_at and (claims := _with_claim(node.claims, claim)) is not node.claims:
            node.claims, node.depth = claims, min(node.depth, claim.depth)
            self._enqueue(url, node, lane)

    def _enqueue(self, url: str, node: Node, lane: str) -> None:
        is_open = node.queued or node.taken
        if lane == _SEARCH and not (is_open and node.searched):
            node.searched = True
            self._searches_open += 1
        elif is_open and (lane != _URGENT or node.searched):
            return
        elif node.searched and self._searching:
            lane = _SEARCH
            self._searches_open += 1
        if not node.taken:
            self.queued += not node.queued
            node.queued = True
            self._lanes.setdefault(lane, deque()).append(url)

    def _release(self, node: Node) -> None:
        node.taken = False
        if node.searched and self._searching:
            self._searches_open -= 1

    def _begin_round(self, urls: list[str]) -> None:
        for url in urls:
            node = self.nodes.setdefault(url, Node(0, _SEARCH))
            node.claims, node.depth = (Claim(0),), 0
            self._enqueue(url, node, _SEARCH)
        if not urls:
            self.end_search()

    def _finding(self, url: str) -> Finding:
        end = self.chain(url)[-1]
        return Finding(self.nodes[end].has_tables, self._search_links.pop(end, []))

    def _best_lane(self) -> str | None:
        if self._searching and not self._searches_open:
            self._begin_round(self.search.next_round(self._finding))
        if self._searching:  # Nothing else goes meanwhile, so each page is known to be searched before it is read.
            return _SEARCH if _SEARCH in self._lanes else None
        if _URGENT in self._lanes:
            return _URGENT
        return max(self._lanes, key=lambda lane: (self._hits[lane] + 1) / (self._tries[lane] + 1), default=None)

    def _note_families(self, links: list[Follow]) -> None:
        """Remembers where a column's links differ in nothing but their one number, as /ship/5 and /ship/6 do."""
        members = Counter[tuple[str, tuple[str, ...]]]()
        for link in links:
            if form := _ONE_NUMBER.fullmatch(link.url):
                members[link.column, form.groups()] += 1
        self._families.update(form for (_, form), count in members.items() if count > 1)

    def _are_siblings(self, url: str, other: str) -> bool:
        """Whether "Next" on a detail page leads to the next record, and not to more of this one."""
        ours, theirs = _ONE_NUMBER.fullmatch(url), _ONE_NUMBER.fullmatch(other)
        if not (ours and theirs and ours.groups() == theirs.groups() and ours.groups() in self._families):
            return False
        return address(url).stem != address(other).stem


def _with_claim(claims: tuple[Claim, ...], new: Claim) -> tuple[Claim, ...]:
    """The same tuple if the new claim adds nothing."""
    for old in claims:
        if old.depth <= new.depth and old.series in (None, new.series):
            if old.rows_digest in (b"", new.rows_digest):
                return claims
            if old.depth == new.depth:  # No page has the rows of both, so one of the two claims holds.
                return tuple(each._replace(rows_digest=b"") if each is old else each for each in claims)
    return (*claims, new)
