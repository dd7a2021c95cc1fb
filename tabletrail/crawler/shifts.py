"""Finds the lists whose rows moved from one page to another while they were read.

A row added above pushes another onto the next page, where it is read twice. A row deleted above pulls one back onto a
page that was already read, where it is never seen. Both show at the boundary between two pages.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from tabletrail.extract.model import RecordSet
from tabletrail.graph.model import SitePage
from tabletrail.store.pages.protocols import PageStore

KEEPS_MOVING = "the rows of its list kept moving between pages"

_MOST_REREADS = 2
_LETTER = re.compile(r"[^\W\d_]")
_Rows = list[int]
"""For each row of a page, a hash of what says which row it is."""


class ShiftCheck:
    def __init__(self, store: PageStore) -> None:
        self.replaced: dict[str, int | None] = {}
        """The pages that this run found new or changed, each with the snapshot that it had before."""
        self.unsteady: set[str] = set()
        """For each list that never held still, its second page, which is to count as unread."""
        self._store = store
        self._checked: dict[str, _Rows] = {}
        self._by_snapshot: dict[int, _Rows] = {}
        self._rereads = Counter[str]()

    def pages_to_read_again(self, pages: list[SitePage]) -> list[str]:
        """Call this whenever a walk has ended, until it returns nothing.

        It first asks for the page before each doubtful boundary. Only if that has moved does it ask for the whole list.
        """
        lists = defaultdict(list)
        for page in pages:
            if page.first is page or page.link.kind == "pager":
                lists[page.first].append(page)
        changed = (each for each in lists.values() if len(each) > 1 and any(page.url in self.replaced for page in each))
        return [key for each in changed for key in self._check(each)]

    def _check(self, pages: list[SitePage]) -> list[str]:
        keys = [page.url for page in pages]
        snapshots = [known.page.snapshot_id for known in self._store.look_up(keys)]
        now = dict(zip(keys, self._rows(snapshots), strict=True))
        if any(self._checked.get(key, rows) != rows for key, rows in now.items()):
            for key in keys:
                self._checked.pop(key, None)
            self._rereads[keys[0]] += 1
            if self._rereads[keys[0]] <= _MOST_REREADS:
                return keys
            self.unsteady.add(keys[1])
        if keys[1] in self.unsteady:
            return []
        earlier = [self.replaced.get(key, snapshot) for key, snapshot in zip(keys, snapshots, strict=True)]
        before = [row for rows in self._rows(earlier) for row in rows]
        doubtful = [key for key in _doubtful(pages, now, before) if key not in self._checked]
        self._checked.update((key, now[key]) for key in doubtful)
        return doubtful

    def _rows(self, snapshots: list[int | None]) -> list[_Rows]:
        new = [snapshot for snapshot in snapshots if snapshot and snapshot not in self._by_snapshot]
        self._by_snapshot.update(zip(new, map(_identities, self._store.tables(new)), strict=True))
        return [self._by_snapshot[snapshot] if snapshot else [] for snapshot in snapshots]


def _doubtful(pages: list[SitePage], now: dict[str, _Rows], before: _Rows) -> Iterator[str]:
    """The pages after which a row is doubled, a row of the last crawl is missing, or the stated total changes."""
    present = {row for rows in now.values() for row in rows}
    after_a_loss = {row for lost, row in pairwise(before) if lost not in present}
    for page, following in pairwise(pages):
        rows, next_rows = now[page.url], now[following.url]
        is_doubled = bool(next_rows) and rows.count(next_rows[0]) == 1 and next_rows[0] != rows[0]
        if is_doubled or not after_a_loss.isdisjoint(next_rows[:1]) or page.outline.total != following.outline.total:
            yield page.url


def _identities(tables: list[RecordSet]) -> _Rows:
    """A row is known by its first link, or else its words. Its figures may change, or merely count the rows."""
    main = max((table for table in tables if not table.secondary), key=lambda table: len(table.rows), default=None)
    if main is None:
        return []
    links = {link.row: link.url for link in reversed(main.links)}
    if len(set(links.values())) == len(main.rows):
        return [hash(links[row]) for row in range(len(main.rows))]
    words = [tuple(filter(_LETTER.search, row)) for row in main.rows]
    return list(map(hash, words if len(set(words)) == len(words) else map(tuple, main.rows)))
