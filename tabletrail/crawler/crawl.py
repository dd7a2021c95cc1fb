"""One run of a pass: takes requests from the walk, has them fetched and read, and tells the walk what they held.

A walk that has ended may need a second look at some pages. If one of them then reads differently, the walk starts
over, from the pages already stored.
"""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

import msgspec
from msgspec.structs import replace

from tabletrail.config.settings import Settings
from tabletrail.crawler import verdicts
from tabletrail.crawler.download.client import Fetcher, page_url
from tabletrail.crawler.download.messages import REDIRECT_LOOP, PageRequest, Reply
from tabletrail.crawler.freshness import Freshness
from tabletrail.crawler.probes import ParameterProbes
from tabletrail.crawler.processes import Inbox
from tabletrail.crawler.read_ahead import ReadAhead
from tabletrail.crawler.redirects import Redirects
from tabletrail.crawler.replies import Replies
from tabletrail.crawler.report import Gathered, Progress, Tally
from tabletrail.crawler.rereading import SiteReaders
from tabletrail.crawler.shifts import KEEPS_MOVING, ShiftCheck
from tabletrail.crawler.stylesheets import Stylesheets
from tabletrail.extract.model import Vote
from tabletrail.graph.links.choices import is_given
from tabletrail.graph.links.scope import SiteScope, site_of
from tabletrail.graph.navigator import Navigator
from tabletrail.graph.requests import Request, key_of
from tabletrail.graph.source import Visit
from tabletrail.graph.walk import Walk
from tabletrail.store.pages.protocols import PageStore
from tabletrail.store.pages.records import Known, PageRecord, Reading, Summary, decode_outline

_TICK_SECONDS = 0.1
_REPLAYS_AT_ONCE = 256


class CrawlOptions(msgspec.Struct, frozen=True, kw_only=True):
    accept_removals: bool = False
    refetch: bool = False
    host: str = ""
    """If given, only its pages are fetched."""
    sample: int | None = None
    """If given, only so many links of each class are followed."""


class Crawl:
    def __init__(self, settings: Settings, store: PageStore, readers: SiteReaders, options: CrawlOptions) -> None:
        self._start = [page_url(url, routes=settings.render) for url in settings.start]
        self._left: set[str] = set()
        """The pages that the page limit left unread."""
        self.was_postponed = False
        """Whether a host asked to be left alone."""
        self._settings, self._store, self._readers, self._options = settings, store, readers, options
        self._tally, self._scope = Tally(), SiteScope(settings)
        self._budget = settings.max_pages
        self._freshness = Freshness(
            settings.age_limit, store.in_doubt() if settings.max_age else (), refetch=options.refetch
        )
        self._redirects = Redirects(self, settings, self._start, accept_removals=options.accept_removals)
        self._probes, self._shifts = ParameterProbes(self._start), ShiftCheck(store)
        self._stylesheets = Stylesheets(store, lambda requests: self._downloads.order(requests))
        self._ahead = ReadAhead(readers, lambda requests: self._downloads.order(requests), self._may_ask_early)
        self._replies = Replies(
            readers, self._ahead, self._stylesheets, self._tally, self.settle, accept_removals=options.accept_removals
        )
        self._again: set[str] = set()
        """Pages to ask the site for, even if this pass has been there."""
        self._meaningless: list[str] = []
        self._begin_walk()

    @property
    def navigator(self) -> Navigator:
        return self.walk.navigator

    def run(self, downloads: Fetcher, inbox: Inbox, progress: Callable[[Progress], None]) -> None:
        self._downloads, reported = downloads, time.monotonic()
        while self._supply(downloads, inbox):
            self._readers.pool.dispatch()
            inbox.wait(_TICK_SECONDS if self._replies.under_way else 0)
            if self._store.is_commit_due():
                self._readers.pool.dispatch()
                self._store.commit()
            if (now := time.monotonic()) - reported >= _TICK_SECONDS:
                progress(self.counts())
                reported = now

    def counts(self) -> Progress:
        return self._tally.progress(queued=len(self.navigator.queue) + len(self._replies.under_way) + len(self._left))

    def reached(self) -> set[str]:
        return (self.navigator.visits.keys() - self._probes.extra).union(page.url for page in self.walk.pages)

    def report(self) -> Gathered:
        outdated = sum(page.state != "failed" for page in self._outdated.values())
        return self._tally.report(self.counts(), self.walk, self._start, cut_short=bool(self._left), outdated=outdated)

    def _begin_walk(self) -> None:
        self.walk = Walk(self._start, self._settings.depth, self._store.followed(), sample=self._options.sample)
        self._outdated: dict[str, PageRecord] = {}
        """Pages that an earlier run of the pass failed to read, or read too long ago."""
        self._is_walk_outdated = False
        self._left.clear()
        self._tally.forget_pages()

    def _supply(self, downloads: Fetcher, inbox: Inbox) -> bool:
        """Keeps the downloader supplied. False when nothing is left to do."""
        window, busy = downloads.window, len(self._replies.under_way)
        if busy and (busy > window * 3 // 4 or self._budget <= 0 or self._meaningless):
            return True  # Room is filled in batches, and a redirect may yet give some of the budget back.
        if self._meaningless:
            self._readers.ignore(self._meaningless)
            self._meaningless = []
            self._probes.extra.clear()
            self._redirects.awaited.clear()
            self._begin_walk()
        requests = self.walk.take(min(window - busy, self._budget) if self._budget > 0 else _REPLAYS_AT_ONCE)
        if not requests:
            return bool(busy) or self._take_second_look()
        stored = self._store.look_up([request.key for request in requests])
        for reply in self._ahead.order(list(filter(None, map(self._begin, requests, stored)))):
            inbox.put(partial(self.answered, reply))
        return True

    def _may_ask_early(self, key: str, ahead: int) -> bool:
        """Only for a new page that the walk will want. With a delay there is no gain: pages are read as it passes."""
        settings = self._settings
        is_chosen = is_given(settings.links.skip) or is_given(settings.links.pager) or self._options.sample
        if settings.delay != 0 or settings.render or is_chosen or ahead >= self._budget:
            return False
        is_new = key not in self.navigator.queue.asked and not self._store.look_up([key])[0].page.pass_
        return is_new and self._scope.holds(key, key)

    def _begin(self, request: Request, known: Known) -> PageRequest | None:
        """Settles a page from the store if that will do, and otherwise says how to ask for it."""
        page, key = known.page, request.key
        is_reached = page.pass_ == self._store.pass_ and page.state not in ("queued", "unlinked")
        needs_reading = self._replies.needs_reading(request, known)
        if key in self._again:
            self._again.remove(key)
        elif self._options.host and site_of(key) != self._options.host and key not in self._redirects.awaited:
            self._go_on(page if is_reached else PageRecord(key), known.summary if is_reached else None)
            return None
        elif not (page.state == "read" and needs_reading) and self._settle_from_store(request, known, is_reached):
            return None
        if self._budget <= 0:
            self._leave_queued(known)
            return None
        self._budget -= 1
        self._replies.under_way[key] = request, known
        wanted = PageRequest(key, route=request.route, is_start=(*request.route, key)[0] in self._redirects.entrances)
        if not needs_reading and self._freshness.trusts_validators(page):
            wanted.etag, wanted.last_modified = page.etag, page.last_modified
        return wanted

    def _settle_from_store(self, request: Request, known: Known, is_reached: bool) -> bool:
        page = known.page
        is_recent = self._freshness.is_recent(page, request) and not self._is_list(known)
        if not (is_reached or is_recent):
            return False
        if page.run_id != self._store.run_id and not is_recent:
            if page.state == "failed" and page.url in self._redirects.entrances and self._budget > 0:
                self._budget += 1  # All else may hang on it, but one that always fails must not use up every run.
                return False
            if page.state == "failed" or page.run_id < self._store.fresh_from or self._options.refetch:
                self._outdated[page.url] = page
        if not is_reached or (page.depth, page.searched) != (request.depth, request.searched):
            self._store.save(replace(page, depth=request.depth, searched=request.searched), known)
        if page.url not in self._probes.extra:
            self._tally.settled(page, is_spared=not is_reached)
        self._go_on(page, known.summary)
        return True

    def _is_list(self, known: Known) -> bool:
        """Whether a page has a pager, other than a "Next" that leads to another row's page."""
        follow = decode_outline(known.summary.outline).follow if known.summary else []
        asked = self.navigator.queue.asked
        return any(link.kind == "pager" and asked.get(link.url, Request("")).version is None for link in follow)

    def _request(self, known: Known) -> Request:
        return self.navigator.queue.asked[known.page.url]

    def answered(self, reply: Reply) -> None:
        if self._stylesheets.answered(reply) or self._ahead.holds(reply):
            return
        self._tally.heard(reply.url, reply.notice)
        self.was_postponed |= reply.trouble == "postponed"
        if reply.redirect or reply.trouble == "excluded":
            self._budget += 1
        if reply.redirect:
            _, known = self._replies.under_way.pop(reply.url)
            self._redirects.redirected(known, key_of(reply.redirect, routes=self._settings.render))
        else:
            self._replies.take(reply)

    def settle(self, known: Known, page: PageRecord, reading: Reading | None = None) -> None:
        """Saves what the site answered, and goes on from it. A page that failed goes on from its last good reading."""
        request = self._request(known)
        page = replace(page, depth=request.depth, searched=request.searched, run_id=self._store.run_id)
        if not page.unread:
            page.read_at, page.version = datetime.now(UTC), request.version
        summary = reading.summary if reading else known.summary if page.snapshot_id else None
        if reading and not known.reads_as(reading):
            self._shifts.replaced.setdefault(page.url, known.page.snapshot_id)
        self._store.save(page, known, reading)
        if page.url not in self._probes.extra:
            self._tally.settled(page)
        self._go_on(page, summary, known.summary)

    def _go_on(self, page: PageRecord, summary: Summary | None, earlier: Summary | None = None) -> None:
        key, navigator = page.url, self.navigator
        visit = Visit(key, unread=page.unread, skipped=page.state == "skipped")
        if page.redirect and self._redirects.may_follow(key, page.redirect):
            visit.redirect = page.redirect
        elif summary:
            visit.outline = decode_outline(summary.outline)
            visit.outline.page.facts.clear()  # The walk keeps every outline, and has no use for these.
        self._is_walk_outdated |= navigator.visits.get(key, visit) != visit
        self.walk.settle(visit)
        if visit.outline and self._probes.wants(navigator.queue.asked[key]):
            self._probes.begin(visit.outline, decode_outline(earlier.outline) if earlier else None, navigator)
        self._meaningless += self._probes.meaningless(navigator)
        if key in self._redirects.awaited:
            self._redirects.judge_moves(page, summary)

    def ask_again(self, key: str) -> None:
        """Asks the site for a page once more, and has the walk wait for the answer."""
        self.navigator.visits.pop(key, None)
        self.navigator.queue.release(key)
        self._read_again([key])

    def _read_again(self, keys: list[str]) -> None:
        self._again.update(keys)
        for key in reversed(keys):
            self.navigator.queue.put_first(self.navigator.queue.asked[key])

    def _leave_queued(self, known: Known) -> None:
        request = self._request(known)
        self._left.add(request.key)
        page = replace(known.page, state="queued", reason="", depth=request.depth, searched=request.searched)
        self._store.save(page, known)
        self.walk.settle(Visit(request.key, unread=True))

    def _take_second_look(self) -> bool:
        """Finds what is left to do when nothing is under way or queued. False if that is nothing."""
        if self._redirects.awaited:
            for known in self._redirects.give_up_one():
                if self._left:
                    self._leave_queued(known)
                else:
                    self.settle(known, verdicts.failed(known, REDIRECT_LOOP))
        elif self._outdated and self._budget > 0:
            # They come last, so that every run gets further, even if some pages always fail.
            keys = list(self._outdated)[: self._budget]
            for key in keys:
                del self._outdated[key]
            self._read_again(keys)
        elif self._is_walk_outdated or self._readers.agree(self._votes()):
            self._begin_walk()
        elif self._left or self._options.sample:
            return False
        else:
            return self._check_for_shifts()
        return True

    def _votes(self) -> list[tuple[int, list[Vote]]]:
        asked, visits = self.navigator.queue.asked, self.navigator.visits
        return [(asked[key].depth, visit.outline.page.votes) for key, visit in visits.items() if visit.outline]

    def _check_for_shifts(self) -> bool:
        keys = self._shifts.pages_to_read_again(self.walk.pages)
        self._read_again(keys)
        for known in self._store.look_up(sorted(self._shifts.unsteady)) if not keys else ():
            self.settle(known, verdicts.failed(known, KEEPS_MOVING))
        return bool(keys)
