"""The bounded search for data from start pages that have none.

It goes in rounds, and plans a round only when the last is complete, so the pages that it tries do not depend on the
order in which answers arrive.
"""

import heapq
from collections import Counter
from typing import NamedTuple

from tabletrail.graph.model import SitePage
from tabletrail.graph.navigator import Navigator, Steps
from tabletrail.graph.source import Follow

MOST_PAGES = 100
_ROUND_PAGES = 20
_MOST_HOPS = 4
_HOP_COST = 10  # A page's first link is tried about when its parent's tenth-next is.
_LEAST_LIST = 10  # A shorter list with no pager is as likely a box of teasers.


class _Lead(NamedTuple):
    rank: int
    url: str
    hops: int
    referrer: SitePage


class DataSearch:
    """Past its limit it goes on only down the links of a page, such as an index, that mostly led to tables."""

    def __init__(self, navigator: Navigator, limit: int = MOST_PAGES) -> None:
        self.tried = 0
        self.untried = 0
        self.unread: list[str] = []
        self._navigator, self._limit = navigator, limit
        self._candidates: list[_Lead] = []
        self._seen: set[str] = set()
        self._balance = Counter[SitePage]()
        """For each page, how many more of its links led to tables than did not."""

    def run(self, start: list[SitePage]) -> Steps[list[SitePage]]:
        """The pages with data."""
        self._seen.update(page.url for page in start)
        for each in start:
            self._add_links(each, rank=0, hops=0)
        found: dict[SitePage, None] = {}
        while candidates := self._next_round():
            for candidate in candidates:
                self._navigator.want(Follow(candidate.url, "search"), candidate.referrer, 0, searched=True)
            for rank, url, hops, referrer in candidates:
                page = yield from self._navigator.open(Follow(url, "search"), referrer)
                self._balance[referrer] += 1 if page and page.outline.is_tabular else -1
                if self._navigator.is_unread(url):
                    self.unread.append(url)
                if page:
                    found[page] = None
                    self._add_links(page, rank, hops)
        return _with_data(_in_reading_order(start, found))

    def _add_links(self, page: SitePage, rank: int, hops: int) -> None:
        if hops < _MOST_HOPS and self.tried <= self._limit:
            fresh = [link.url for link in page.links("search", "listed") if link.url not in self._seen]
            self._seen.update(fresh)
            for place, url in enumerate(fresh):
                heapq.heappush(self._candidates, _Lead(rank + _HOP_COST + place, url, hops + 1, page))

    def _next_round(self) -> list[_Lead]:
        chosen: list[_Lead] = []
        while self._candidates and len(chosen) < _ROUND_PAGES:
            candidate = heapq.heappop(self._candidates)
            if self.tried < self._limit or self._balance[candidate.referrer] > 0:
                self.tried += 1
                chosen.append(candidate)
            else:
                self.untried += 1
        return chosen


def _in_reading_order(start: list[SitePage], found: dict[SitePage, None]) -> list[SitePage]:
    """Breadth first, as a reader would come to them."""
    by_url = {url: page for page in found for url in (page.url, page.link.url)}
    pages, seen = list(start), set(start)
    for page in pages:
        for link in page.links("search", "listed"):
            if (target := by_url.get(link.url)) and target not in seen:
                seen.add(target)
                pages.append(target)
    return [*pages[len(start) :], *(page for page in found if page not in seen)]


def _with_data(pages: list[SitePage]) -> list[SitePage]:
    """The pages with tables, and the longest list if no table is longer. Most pages of a site have some list."""
    longest = max(pages, key=_length, default=None)
    return [
        page
        for page in pages
        if page.outline.is_tabular
        or page.page.empty_tables
        or page.links("chosen")
        or (page is longest and _length(page) >= _LEAST_LIST)
    ]


def _length(page: SitePage) -> int:
    """A guess at the rows of the whole list."""
    return page.outline.total or page.outline.records * (_LEAST_LIST if page.pagers else 1)
