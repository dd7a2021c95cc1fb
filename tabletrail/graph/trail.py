"""Walks the stored pages from the start URLs, so that depth and order owe nothing to the order of fetching."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tabletrail.extract.model import Page
from tabletrail.extract.urls import origin_of, without_fragment
from tabletrail.graph import url_patterns
from tabletrail.graph.source import Source, Visit


@dataclass(slots=True, eq=False)
class Stop:
    """A page that has been read."""

    url: str
    snapshot: int
    page: Page
    tables: int
    series: tuple[str, ...]
    pagers: tuple[str, ...]
    searches: tuple[str, ...]
    links: tuple[tuple[str, str], ...]
    """The URL and the column of each link that costs one depth."""
    unread: bool
    depth: int = -1
    order: int = -1
    marks: frozenset[str] = frozenset()
    """Its URL pattern and the link columns that lead to it."""
    head: "Stop" = field(init=False)
    """The first page of its paginated list; itself if it continues none."""

    def __post_init__(self) -> None:
        self.head = self


class Trail:
    """The pages within reach of the start URLs, in `stops`: by depth, each list's pages together."""

    def __init__(self, source: Source, start: list[str], depth: int) -> None:
        self.stops: list[Stop] = []
        self.gaps: list[str] = []
        """Pages of lists that the latest crawl could not read. Rows may have moved to them."""
        self.reach: dict[str, set[str]] = defaultdict(set)
        """The URLs of the read pages that each link column leads to, by its mark."""
        self._known: dict[str, Stop] = {}
        self._redirects: dict[str, str] = {}
        self._unread: set[str] = set()
        self._marks: dict[frozenset[str], frozenset[str]] = {}
        for visit in source.visits():
            self._note(visit)
        self._join_canonical(source)
        self._origins = {origin_of(url) for url in (*start, *map(self.resolve, start))}
        self._walk([without_fragment(url) for url in start], depth)

    def resolve(self, url: str) -> str:
        """Where a URL ends up after redirects."""
        passed = set()
        while url in self._redirects and url not in passed:
            passed.add(url)
            url = self._redirects[url]
        return url

    def stop(self, url: str) -> Stop | None:
        """The page on the trail that a URL leads to."""
        stop = self._known.get(self.resolve(url))
        return stop if stop and stop.depth >= 0 else None

    def local(self, url: str) -> str:
        """The URL without the site's own origin, so that rows keep their identity when the site moves."""
        origin = origin_of(url)
        return url[len(origin) :] if origin in self._origins else url

    def _note(self, visit: Visit) -> None:
        url, outline = sys.intern(visit.url), visit.outline
        if visit.unread:
            self._unread.add(url)
        if visit.redirect:
            self._redirects[url] = visit.redirect
        elif outline and visit.snapshot is not None:
            outline.page.url = url
            self._known[url] = Stop(
                url,
                visit.snapshot,
                outline.page,
                outline.tables,
                series=tuple(map(sys.intern, outline.series)),
                pagers=tuple(sys.intern(link.url) for link in outline.follow if link.kind == "pager"),
                searches=tuple(link.url for link in outline.follow if link.kind == "search"),
                links=tuple(
                    (sys.intern(link.url), sys.intern(link.column))
                    for link in outline.follow
                    if link.kind in ("row", "chosen")
                ),
                unread=visit.unread,
            )

    def _join_canonical(self, source: Source) -> None:
        """Makes one page of those that name the same canonical URL on their site and hold equal tables."""
        groups = defaultdict(list)
        for stop in self._known.values():
            canonical = stop.page.canonical
            same_site = canonical and origin_of(canonical) == origin_of(stop.url)
            if stop.tables:
                groups[self.resolve(canonical) if same_site else stop.url].append(stop)
        for canonical, stops in groups.items():
            if len(stops) > 1:
                stops.sort(key=lambda stop: (stop.url != canonical, stop.url))
                firsts: dict[int, str] = {}
                for stop, tables in zip(stops, source.tables([stop.snapshot for stop in stops]), strict=True):
                    first = firsts.setdefault(hash(repr([(table.headers, table.rows) for table in tables])), stop.url)
                    if first != stop.url:
                        self._redirects[stop.url] = first

    def _walk(self, start: list[str], limit: int) -> None:
        given = list(self._unplaced(start))
        found = self._search(start)
        # A sitemap lists details beside their lists. A page that rows link to is a detail, however it was found.
        linked = {self.resolve(url) for stop in found for url, _ in stop.links if self.resolve(url) != stop.url}
        roots = [stop for stop in found if stop in given or stop.url not in linked]
        beyond_limit = set(found)
        for candidates in (roots, found):
            level = {stop: {"start"} for stop in candidates if stop.depth < 0}
            depth = 0
            while level:
                placed = self._place(level, depth)
                depth += 1
                level = {
                    stop: marks
                    for stop, marks in self._linked_from(placed).items()
                    if depth <= limit or stop in beyond_limit
                }

    def _search(self, start: list[str]) -> list[Stop]:
        """The start pages, and the pages that were searched for from those without tables."""
        self.gaps += filter(self._is_unread, start)
        found = list(dict.fromkeys(self._unplaced(start)))
        seen = set(found)
        for stop in found:
            self.gaps += filter(self._is_unread, stop.searches)
            for other in self._unplaced(stop.searches):
                if other not in seen:
                    seen.add(other)
                    found.append(other)
        return found

    def _linked_from(self, stops: list[Stop]) -> dict[Stop, set[str]]:
        level: dict[Stop, set[str]] = defaultdict(set)
        for stop in stops:
            origin = url_patterns.pattern(stop.head.url) if stop.links else ""
            for url, column in stop.links:
                mark = f"link {origin} {column}"
                if self.resolve(url) in self._known:
                    self.reach[mark].add(url)
                for target in self._unplaced([url]):
                    level[target].add(mark)
        return level

    def _place(self, level: dict[Stop, set[str]], depth: int) -> list[Stop]:
        """Puts one depth's pages on the trail, each followed by the pages that continue it."""
        for head, marks in level.items():
            head.depth = depth
            both = frozenset({*marks, f"url {url_patterns.pattern(head.url)}"})
            head.marks = self._marks.setdefault(both, both)
        identifying = _identifying_numbers(level) if depth else {}
        first = len(self.stops)
        for head in level:
            self._paginate(head, identifying.get(head.marks, set()))
        return self.stops[first:]

    def _paginate(self, head: Stop, identifying: set[int]) -> None:
        pending = [head]  # Depth first, which puts numbered pages in their natural order.
        while pending:
            stop = pending.pop()
            if stop.order >= 0:
                continue
            stop.depth, stop.head, stop.marks, stop.order = head.depth, head, head.marks, len(self.stops)
            self.stops.append(stop)
            pagers = [url for url in stop.pagers if not _is_sibling(head.url, url, identifying)]
            self.gaps += filter(self._is_unread, [stop.url, *pagers] if pagers else [])
            pending += [other for other in self._unplaced(reversed(pagers)) if set(other.series) & set(stop.series)]

    def _unplaced(self, links: Iterable[str]) -> Iterator[Stop]:
        for url in links:
            stop = self._known.get(self.resolve(url))
            if stop and stop.depth < 0:
                yield stop

    def _is_unread(self, url: str) -> bool:
        return url in self._unread or self.resolve(url) in self._unread


def _numbers(url: str) -> list[str]:
    return url_patterns.NUMBER.findall(url)[::-1]


def _identifying_numbers(heads: Iterable[Stop]) -> dict[frozenset[str], set[int]]:
    """For each kind of detail page, which numbers in its URL, counted from the end, tell one from another."""
    firsts: dict[frozenset[str], list[str]] = {}
    varying: dict[frozenset[str], set[int]] = defaultdict(set)
    for head in heads:
        numbers = _numbers(head.url)
        first = firsts.setdefault(head.marks, numbers)
        varying[head.marks] |= {
            place for place, pair in enumerate(zip(first, numbers, strict=False)) if pair[0] != pair[1]
        }
    return varying


def _is_sibling(detail: str, url: str, identifying: set[int]) -> bool:
    """Whether a detail page's "Next" leads to another entity (/invoice/6) and not to more of this one (?page=2)."""
    if not identifying or url_patterns.NUMBER.sub("0", detail) != url_patterns.NUMBER.sub("0", url):
        return False
    pairs = enumerate(zip(_numbers(detail), _numbers(url), strict=True))
    return any(place in identifying and ours != theirs for place, (ours, theirs) in pairs)
