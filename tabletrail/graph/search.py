"""The bounded search for tables from start pages that have none.

It goes in rounds, and plans a round only when the last is complete, so the pages that it tries do not depend on the
order in which answers arrive.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

MOST_PAGES = 100
_ROUND_PAGES = 20
_MOST_HOPS = 4
_HOP_COST = 10  # A page's first link is tried about when its parent's tenth-next is.


class Lead(NamedTuple):
    rank: int
    url: str
    hops: int
    source: str


class Finding(NamedTuple):
    has_tables: bool
    links: list[str]


class Search:
    """Past `MOST_PAGES` it goes on only down the links of a page, such as an index, that mostly led to tables."""

    def __init__(self, start: Iterable[str]) -> None:
        self._round = [Lead(0, url, 0, "") for url in start]
        self._seen = {lead.url for lead in self._round}
        self._leads: list[Lead] = []
        self._tried = 0
        self._balance: Counter[str] = Counter()
        self._untried = 0

    def next_round(self, finding: Callable[[str], Finding]) -> list[str]:
        """`finding` tells what a URL of the last round led to. The search is over when this returns nothing."""
        for lead in self._round:
            has_tables, links = finding(lead.url)
            self._balance[lead.source] += 1 if has_tables else -1
            if lead.hops < _MOST_HOPS and self._tried <= MOST_PAGES:
                fresh = [url for url in links if url not in self._seen]
                self._seen.update(fresh)
                for place, url in enumerate(fresh):
                    heapq.heappush(self._leads, Lead(lead.rank + _HOP_COST + place, url, lead.hops + 1, lead.url))
        self._round = []
        while self._leads and len(self._round) < _ROUND_PAGES:
            lead = heapq.heappop(self._leads)
            if self._tried < MOST_PAGES or self._balance[lead.source] > 0:
                self._tried += 1
                self._round.append(lead)
            else:
                self._untried += 1
        return [lead.url for lead in self._round]

    def notices(self) -> list[str]:
        stopped = f"the search for tables stopped after {MOST_PAGES} pages, with {self._untried:,} links untried"
        return [f"{stopped}; start from the pages that hold the tables"] if self._untried else []
