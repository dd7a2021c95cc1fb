"""One run of a pass: takes URLs from the walk, has them fetched and read, and tells the walk what they held."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import msgspec
from msgspec.structs import asdict, replace

from tabletrail.config.settings import Settings
from tabletrail.crawler import verdicts
from tabletrail.crawler.download.client import LIMITS, Fetcher, page_url
from tabletrail.crawler.download.messages import PageRequest, Reply
from tabletrail.crawler.processes import Inbox
from tabletrail.crawler.readers import Outcome, Readers, ReadTask, body_digest
from tabletrail.crawler.report import Gathered, Progress, Tally
from tabletrail.extract.urls import without_fragment
from tabletrail.graph.links.scope import Scope, is_file, site_of
from tabletrail.graph.source import Outline
from tabletrail.graph.walk import Walk
from tabletrail.store.pages.frontier import Frontier, Known
from tabletrail.store.pages.records import PageRecord, Reading, Summary

_TICK_SECONDS = 0.1
_COMMIT_SECONDS, _COMMIT_PAGES, _COMMIT_BYTES = 0.25, 128, 16 << 20
_REPLAYS_AT_ONCE = 256
_decode_outline = msgspec.json.Decoder(Outline).decode


class Crawl:
    def __init__(
        self, settings: Settings, frontier: Frontier, readers: Readers, *, accept_removals: bool, host: str = ""
    ) -> None:
        self._frontier, self._readers, self._accept_removals, self._host = frontier, readers, accept_removals, host
        self._start = [page_url(url) for url in settings.start]
        self._entrances = set(self._start)
        """The start URLs and those that they redirect through, which may lead to another host."""
        self._scope = Scope(settings)
        self._walk = Walk(self._start, settings.depth)
        self._budget = settings.max_pages
        self._tally = Tally()
        self._under_way: dict[str, Known] = {}
        """Pages being fetched or read, with what the catalogue held for them."""
        self._moved: dict[str, list[tuple[Known, str]]] = defaultdict(list)
        """Pages that had data and now redirect, with their targets, by the URL that will show whether they moved."""
        self._failed_earlier: dict[str, None] = {}
        self._tried: set[str] = set()
        """Pages that failed, or were asked for again, in this run."""
        self._again: set[str] = set()
        self._left: list[str] = []
        self._postponed = self._saw_empty_table = False
        self._unsaved_bytes = 0

    def run(self, downloads: Fetcher, inbox: Inbox, progress: Callable[[Progress], None]) -> Gathered:
        reported = committed = time.monotonic()
        while self._order(downloads):
            self._readers.dispatch()
            inbox.wait(_TICK_SECONDS if self._under_way else 0)
            now = time.monotonic()
            is_full = self._frontier.unsaved >= _COMMIT_PAGES or self._unsaved_bytes >= _COMMIT_BYTES
            if is_full or now - committed >= _COMMIT_SECONDS:
                self._readers.dispatch()
                self._frontier.commit()
                committed, self._unsaved_bytes = now, 0
            if now - reported >= _TICK_SECONDS:
                progress(self._counts())
                reported = now
        gathered = self._conclude()
        progress(self._counts())
        return gathered

    def _order(self, downloads: Fetcher) -> bool:
        """Keeps the downloader supplied. False when nothing is left to do."""
        window, busy = downloads.window, len(self._under_way)
        if busy and (busy > window * 3 // 4 or self._budget <= 0):
            return True  # Room is filled in batches, and a redirect may yet give some of the budget back.
        urls = self._walk.take(min(window - busy, self._budget) if self._budget > 0 else _REPLAYS_AT_ONCE)
        if not urls:
            return bool(busy) or self._take_up_leftovers()
        orders = (self._begin(known) for known in self._frontier.look_up(urls))
        downloads.order([order for order in orders if order])
        return True

    def _begin(self, known: Known) -> PageRequest | None:
        """Deals with a page from the catalogue if this pass has been there, and otherwise says how to ask for it."""
        page, url = known.page, known.page.url
        is_reached = page.pass_ == self._frontier.pass_ and page.state != "queued"
        if url in self._again:
            self._again.remove(url)
        elif self._host and site_of(url) != self._host and url not in self._moved:
            self._go_on(page if is_reached else PageRecord(url), known.summary if is_reached else None)
            return None
        elif is_reached:
            retry = page.state == "failed" and url not in self._tried and self._budget > 0
            if retry and url in self._entrances:
                self._budget += 1  # All else may hang on it, but one that always fails must not use up every run.
            elif not (page.state == "read" and self._needs_reading(known)):
                if retry:
                    self._failed_earlier[url] = None
                self._settle(known, page, replayed=True)
                return None
        if self._budget <= 0:
            self._leave_queued(known)
            return None
        self._budget -= 1
        self._under_way[url] = known
        return PageRequest(url) if self._needs_reading(known) else PageRequest(url, page.etag, page.last_modified)

    def _needs_reading(self, known: Known) -> bool:
        """Whether the same body would now give a different reading, or there is none."""
        summary = known.summary
        if summary is None or summary.fingerprint != self._readers.fingerprint:
            return True
        return self._walk.nodes[known.page.url].searched and not summary.searched and not verdicts.had_tables(known)

    def answered(self, answer: Reply) -> None:
        known = self._under_way[answer.url]
        self._tally.heard(answer.url, answer.notice)
        self._postponed |= answer.trouble == "postponed"
        if answer.redirect or answer.trouble == "excluded":
            self._budget += 1
        if answer.redirect:
            del self._under_way[answer.url]
            self._redirected(known, answer.redirect)
        elif answer.status == 304 and not self._needs_reading(known):
            self._unchanged(known, replace(known.page, state="read", reason=""))
        elif answer.trouble:
            del self._under_way[answer.url]
            self._settle(known, verdicts.on_trouble(known, answer, accept_removals=self._accept_removals))
        else:
            self._got_body(known, answer)

    def _got_body(self, known: Known, answer: Reply) -> None:
        page = PageRecord(
            answer.url,
            state="read",
            snapshot_id=known.page.snapshot_id,
            etag=answer.etag,
            last_modified=answer.last_modified,
        )
        is_same = known.summary and known.summary.digest == body_digest(answer.content_type, answer.body)
        if is_same and not self._needs_reading(known):
            self._unchanged(known, page)
        else:
            job = ReadTask(answer.url, answer.content_type, answer.body, self._walk.nodes[answer.url].searched)
            self._readers.submit(job, partial(self._read, known, page))

    def _unchanged(self, known: Known, page: PageRecord) -> None:
        del self._under_way[page.url]
        self._tally.fetched(unchanged=True)
        self._settle(known, page)

    def _read(self, known: Known, page: PageRecord, outcome: Outcome) -> None:
        del self._under_way[page.url]
        if isinstance(outcome, Reading) and (self._accept_removals or not verdicts.lost_data(known, outcome.summary)):
            unchanged = known.summary is not None and known.summary.reading_digest == outcome.summary.reading_digest
            self._tally.fetched(unchanged=unchanged, new=None if unchanged else outcome)
            self._unsaved_bytes += len(outcome.body) + sum(map(len, outcome.tables))
            self._settle(known, page, outcome)
        else:
            self._tally.fetched(unchanged=False)
            self._settle(known, verdicts.failed(known, outcome if isinstance(outcome, str) else verdicts.LOST_DATA))

    def _redirected(self, known: Known, location: str) -> None:
        url, target = known.page.url, without_fragment(location)
        chain = self._walk.chain(target)
        if url in chain and self._tried.isdisjoint(chain) and not known.summary:
            # Some sites send a new visitor away for a cookie and then back, so the loop's first page is asked again.
            self._settle(known, PageRecord(url, state="redirect", redirect=target))
            self._ask_again(target)
        elif url in chain or self._walk.nodes[url].hops >= LIMITS.redirects:
            self._settle(known, verdicts.failed(known, verdicts.LOOP))
        elif not self._may_follow(url, target):
            self._settle(known, verdicts.on_leaving(known, target, accept_removals=self._accept_removals))
        elif target != known.page.redirect and verdicts.had_data(known) and not self._accept_removals:
            self._moved[chain[-1]].append((known, target))
            self._walk.look_at(chain[-1], like=url)
        else:
            self._settle(known, PageRecord(url, state="redirect", redirect=target))

    def _ask_again(self, url: str) -> None:
        self._tried.add(url)
        self._again.add(url)
        self._walk.look_at(url, like=url)

    def _may_follow(self, url: str, target: str) -> bool:
        if url in self._entrances:
            self._entrances.add(target)
            self._scope.sites.add(site_of(target))
            return True
        return self._scope.holds(target, url) and not is_file(target)

    def _settle(
        self, known: Known, page: PageRecord, reading: Reading | None = None, *, replayed: bool = False
    ) -> None:
        """Saves what became of a page, and goes on from it. A page that failed goes on from its last good reading."""
        url, node = page.url, self._walk.nodes[page.url]
        if not replayed or (page.depth, page.searched) != (node.depth, node.searched):
            self._frontier.save(replace(page, depth=node.depth, searched=node.searched), known, reading)
        self._tally.settled(page)
        if page.state == "failed" and not replayed:
            self._tried.add(url)
        self._go_on(page, reading.summary if reading else known.summary if page.snapshot_id else None)

    def _go_on(self, page: PageRecord, summary: Summary | None) -> None:
        url = page.url
        if page.redirect and self._may_follow(url, page.redirect):
            self._walk.redirect(url, page.redirect)
        elif summary:
            outline = _decode_outline(summary.outline)
            for notice in (*outline.notices, *outline.page.refused):
                self._tally.notice(notice, url)
            self._saw_empty_table |= bool(outline.page.empty_tables)
            self._walk.settle(url, outline, summary.rows_digest)
        else:
            self._walk.settle(url, None)
        if url in self._moved:
            self._judge_moves(page, summary)

    def _judge_moves(self, page: PageRecord, summary: Summary | None) -> None:
        """Settles the pages that had data and now redirect to this one."""
        end = self._walk.chain(page.url)[-1]
        for known, target in self._moved.pop(page.url):
            if end == known.page.url and end not in self._tried:  # It went away for a cookie.
                self._walk.settle(end, None)
                self._ask_again(end)
            elif end != page.url:
                self._moved[end].append((known, target))
                self._walk.look_at(end, like=page.url)
            else:
                self._settle(known, verdicts.on_move(known, target, page, summary))

    def _leave_queued(self, known: Known) -> None:
        node = self._walk.nodes[known.page.url]
        self._left.append(known.page.url)
        self._frontier.save(
            replace(known.page, state="queued", reason="", depth=node.depth, searched=node.searched), known
        )
        self._walk.end_search()

    def _take_up_leftovers(self) -> bool:
        """When the walk stands still: redirects that wait for each other, then pages that failed in an earlier run."""
        if self._moved:
            for known, _ in self._moved.pop(next(iter(self._moved))):
                if self._left:
                    self._leave_queued(known)
                else:
                    self._settle(known, verdicts.failed(known, verdicts.LOOP))
            return True
        # They come last, so that pages which always fail cannot use up every run's budget.
        retries = list(self._failed_earlier)[: max(0, min(self._budget, _REPLAYS_AT_ONCE))]
        for url in retries:
            del self._failed_earlier[url]
            self._ask_again(url)
        return bool(retries)

    def _counts(self) -> Progress:
        return self._tally.progress(queued=self._walk.queued + len(self._under_way) + len(self._left))

    def _conclude(self) -> Gathered:
        counts, chains = self._counts(), map(self._walk.chain, self._start)
        start_failures = {chain[0]: reason for chain in chains if (reason := self._tally.first_reason(chain))}
        pages_with_tables = sum(node.has_tables for node in self._walk.nodes.values())
        # A host that asked to be left alone keeps the pass open, but only while runs get somewhere.
        if self._host or self._left or (self._postponed and counts.fetched):
            self._frontier.commit()
        elif pages_with_tables or self._saw_empty_table:
            self._frontier.finish(unlink=bool(pages_with_tables and not start_failures))
        else:
            self._frontier.withdraw(list(self._walk.nodes))
        return Gathered(
            **asdict(counts),
            pages_with_tables=pages_with_tables,
            problems=self._tally.problems(),
            notices=self._tally.notices() + self._walk.search.notices(),
            start_failures=start_failures,
            resumed=self._frontier.resumed,
            cut_short=bool(self._left),
            too_deep=self._walk.too_deep,
            changed=self._frontier.changed(),
        )
