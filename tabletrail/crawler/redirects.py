"""What a redirect means: a loop, a detour for a cookie, a way off the site, or a page that has moved."""

from collections import defaultdict
from typing import Protocol

from tabletrail.config.settings import Settings
from tabletrail.crawler import verdicts
from tabletrail.crawler.download.client import LIMITS
from tabletrail.crawler.download.messages import REDIRECT_LOOP
from tabletrail.extract.media import is_unreadable_file
from tabletrail.graph.links.scope import SiteScope, site_of
from tabletrail.graph.navigator import Navigator
from tabletrail.store.pages.records import Known, PageRecord, Summary


class Settler(Protocol):
    """The crawl, as its redirects see it."""

    @property
    def navigator(self) -> Navigator: ...

    def settle(self, known: Known, page: PageRecord) -> None: ...

    def ask_again(self, key: str) -> None: ...


class Redirects:
    def __init__(self, crawl: Settler, settings: Settings, start: list[str], *, accept_removals: bool) -> None:
        self._crawl, self._scope, self._accept_removals = crawl, SiteScope(settings), accept_removals
        self.entrances = set(start)
        """The start URLs and those that they redirect through, which may lead to another host."""
        self.awaited: dict[str, list[tuple[Known, str]]] = defaultdict(list)
        """Pages that had data and now redirect, with their targets, by the page that will show whether they moved."""
        self._hops: dict[str, int] = {}
        self._asked_twice: set[str] = set()

    def may_follow(self, key: str, target: str) -> bool:
        if key in self.entrances:
            self.entrances.add(target)
            self._scope.sites.add(site_of(target))
            return True
        return self._scope.holds(target, key) and not is_unreadable_file(target)

    def redirected(self, known: Known, target: str) -> None:
        crawl, key = self._crawl, known.page.url
        chain, hops = crawl.navigator.chain(target), self._hops.get(key, 0)
        self._hops.setdefault(target, hops + 1)
        if key in chain and self._asked_twice.isdisjoint(chain) and not known.summary and key != target:
            # Some sites send a new visitor away for a cookie and then back, so the loop's first page is asked again.
            self._ask_twice(target)
            crawl.settle(known, PageRecord(key, state="redirect", redirect=target))
        elif key == target and key not in self._asked_twice:
            self._ask_twice(key)
        elif key in chain or hops >= LIMITS.redirects:
            crawl.settle(known, verdicts.failed(known, REDIRECT_LOOP))
        elif not self.may_follow(key, target):
            crawl.settle(known, verdicts.on_leaving(known, target, accept_removals=self._accept_removals))
        elif target != known.page.redirect and verdicts.had_data(known) and not self._accept_removals:
            self._await(chain[-1], known, target)
        else:
            crawl.settle(known, PageRecord(key, state="redirect", redirect=target))

    def judge_moves(self, page: PageRecord, summary: Summary | None) -> None:
        """Settles the pages that had data and now redirect to this one."""
        end = self._crawl.navigator.chain(page.url)[-1]
        for known, target in self.awaited.pop(page.url, ()):
            if end == known.page.url and end not in self._asked_twice:  # It went away for a cookie.
                self._ask_twice(end)
            elif end != page.url:
                self._await(end, known, target)
            else:
                self._crawl.settle(known, verdicts.on_move(known, target, page, summary))

    def give_up_one(self) -> list[Known]:
        """When nothing is under way, the pages that still wait are waiting for each other, or for the next run."""
        return [known for known, _ in self.awaited.pop(next(iter(self.awaited)))]

    def _await(self, end: str, known: Known, target: str) -> None:
        self.awaited[end].append((known, target))
        queue = self._crawl.navigator.queue
        queue.put_first(queue.asked.get(end) or queue.asked[known.page.url]._replace(key=end))

    def _ask_twice(self, key: str) -> None:
        self._asked_twice.add(key)
        self._crawl.ask_again(key)
