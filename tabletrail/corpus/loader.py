"""Takes pages from a source, has the new and changed ones read, and saves them in batches."""

import time
from collections import deque
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from tabletrail.corpus import worker
from tabletrail.corpus.profile import hashed, storable
from tabletrail.corpus.progress import LoadReport, Watcher
from tabletrail.crawler.pool import Pool
from tabletrail.crawler.processes import Inbox
from tabletrail.crawler.sources.model import Damage, Redirect, SourcePage
from tabletrail.errors import PageError, UsageError
from tabletrail.extract.urls import absolute
from tabletrail.store.corpus.records import CorpusPage, PageUpdate
from tabletrail.store.corpus.writer import PageWriter, StoredVersion

_TICK_SECONDS, _SAVE_SECONDS, _RATE_SECONDS = 0.1, 1, 30
_LISTED_PAGES, _LISTED_BYTES = 256, 4 << 20
_BUSY_PAGES, _BUSY_BYTES = 512, 16 << 20
_SAVE_PAGES, _SAVE_BYTES = 256, 2 << 20
_MOST_REASONS = 10
_MOST_CHUNKS = 100_000
# Links resolve only against a web address. A page that has none, such as a saved file, is read under this one.
_NO_HOST = "http://nowhere.invalid"


class Chunk(NamedTuple):
    """One of several equal shares of a source's pages, counted from 1. A page's chunk is the same on every machine."""

    number: int = 1
    of: int = 1

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    def check(self) -> None:
        if not 1 <= self.number <= self.of <= _MOST_CHUNKS:
            raise UsageError(f"there is no chunk {self}. Of three, the chunks are 1/3, 2/3 and 3/3.")


class Loader:
    """Fills in `report` as it goes, so that a load that is cut off has one too."""

    def __init__(
        self, report: LoadReport, watch: Watcher, writer: PageWriter, locale: str, chunk: Chunk, *, again: bool
    ) -> None:
        self._report, self._watch, self._writer, self._locale = report, watch, writer, locale
        self._chunk, self._again = chunk, again
        self._inbox = Inbox()
        self._pool = Pool[worker.LoadTask, PageUpdate](worker.__name__, locale, PageUpdate, self._inbox)
        self._unsaved: dict[int, PageUpdate] = {}
        self._unsaved_bytes = self._busy_bytes = self._begun = self._damages = 0
        self._share = 0.0
        self._first_failure = ""
        self._ticked = self._saved = time.monotonic()
        self._samples = deque([(self._ticked, 0)])

    def load(self, source: Iterable[SourcePage | Damage]) -> None:
        with closing(self._pool):
            try:
                self._take(source)
            except BaseException:
                with suppress(Exception):  # The first error is the one to report.
                    self._save()
                raise
            finally:
                self._conclude()
        self._share = 1
        self._tell(time.monotonic())

    def tick(self, wait: float = 0) -> None:
        """Keeps the workers, the catalogue and the watcher up to date. A source calls this while it waits."""
        self._pool.dispatch()
        self._inbox.wait(wait)
        now = time.monotonic()
        is_full = len(self._unsaved) >= _SAVE_PAGES or self._unsaved_bytes >= _SAVE_BYTES
        if is_full or now - self._saved >= _SAVE_SECONDS:
            self._pool.dispatch()
            self._save()
        if now - self._ticked >= _TICK_SECONDS:
            self._tell(now)

    def _take(self, source: Iterable[SourcePage | Damage]) -> None:
        listed: list[tuple[int, SourcePage]] = []
        size = 0
        for found in source:
            if isinstance(found, Damage):
                self._damages += 1
                if self._damages <= _MOST_REASONS:
                    self._report.incomplete.append(storable(found.message))
                continue
            key = hashed(found.identity)
            chunk_key = hashed(storable(found.file_name)) if found.file_name else key
            if chunk_key % self._chunk.of == self._chunk.number - 1:
                listed.append((key, found))
                size += found.held_bytes
            if len(listed) >= _LISTED_PAGES or size >= _LISTED_BYTES:
                self._begin(listed)
                listed, size = [], 0
            self.tick()
        self._begin(listed)
        while len(self._pool):
            self.tick(_TICK_SECONDS)
        self._save()

    def _begin(self, listed: list[tuple[int, SourcePage]]) -> None:
        known = self._writer.look_up([key for key, _ in listed])
        for key, entry in listed:
            self._begun += 1
            self._share, self._report.title = entry.share or self._share, storable(entry.title or entry.url)
            version = storable(f"{entry.version} {self._locale}")
            if key in known and self._is_current(known[key], entry, version):
                self._report.unchanged += known[key].present
                continue
            url, title, language = map(storable, (entry.url, entry.title, entry.language))
            page = CorpusPage(key, version, url, _request_key(url), entry.captured_at, entry.page_id, title, language)
            self._read(entry, page)
            self.tick()
            while len(self._pool) >= _BUSY_PAGES or self._busy_bytes >= _BUSY_BYTES:
                self.tick(_TICK_SECONDS)

    def _is_current(self, known: StoredVersion, entry: SourcePage, version: str) -> bool:
        if known.present and known.captured_at and entry.captured_at and known.captured_at > entry.captured_at:
            return True
        return known.version == version and not self._again

    def _read(self, entry: SourcePage, page: CorpusPage) -> None:
        try:
            content = entry.read()
        except PageError as error:
            self._done(page, 0, str(error))
            return
        if content is None:
            self._keep(PageUpdate(page))
        elif isinstance(content, Redirect):
            self._keep(PageUpdate(replace(page, redirect=_request_key(storable(content.url)))))
        else:
            self._busy_bytes += len(content.body)
            task = worker.LoadTask(page, page.request_key or _NO_HOST, *content)
            self._pool.submit(task, partial(self._done, page, len(content.body)))

    def _done(self, page: CorpusPage, size: int, outcome: PageUpdate | str) -> None:
        self._busy_bytes -= size
        if isinstance(outcome, str):
            outcome = PageUpdate(replace(page, version="", problem=storable(outcome)))
        report, page = self._report, outcome.page
        if page.problem:
            report.failed += 1
            self._first_failure = self._first_failure or f"{page.url}: {page.problem}"
        else:
            report.read += 1
        report.tables += len(outcome.tables)
        report.records += sum(profile.rows for profile, _ in outcome.tables.values())
        report.rejected += page.rejected
        self._keep(outcome)

    def _keep(self, update: PageUpdate) -> None:
        if update.page.key in self._unsaved:  # Another capture of the page. The catalogue knows which to keep.
            self._save()
        self._unsaved[update.page.key] = update
        if update.reading:
            self._unsaved_bytes += len(update.reading.body) + sum(map(len, update.reading.tables))

    def _save(self) -> None:
        self._writer.save(list(self._unsaved.values()))
        self._unsaved, self._unsaved_bytes, self._saved = {}, 0, time.monotonic()

    def _tell(self, now: float) -> None:
        report, samples, done = self._report, self._samples, self._begun - len(self._pool)
        samples.append((now, done))
        while len(samples) > 2 and now - samples[0][0] > _RATE_SECONDS:
            samples.popleft()
        report.rate = (done - samples[0][1]) / max(now - samples[0][0], _TICK_SECONDS)
        report.left = round(self._begun / self._share) - done if self._share else None
        self._ticked = now
        self._watch(replace(report))

    def _conclude(self) -> None:
        report = self._report
        if self._damages > _MOST_REASONS:
            report.incomplete.append(f"There are {self._damages - _MOST_REASONS:,} more such faults.")
        if report.failed:
            pages = "1 page was" if report.failed == 1 else f"{report.failed:,} pages were"
            report.incomplete.append(
                f"{pages} not read in full, such as {self._first_failure}. "
                f"To list them: tabletrail pages --name {report.name}"
            )


def _request_key(url: str) -> str | None:
    return absolute("", url if url.startswith(("http://", "https://")) else _NO_HOST + url.partition("://")[2])
