"""Takes pages from a source, has the new and changed ones read, and saves them in batches."""

import time
from collections import deque
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from tabletrail.corpus.jobs import PageJob, PageReading
from tabletrail.corpus.profile import hashed
from tabletrail.corpus.progress import Loaded, Watcher
from tabletrail.crawler.pool import Pool
from tabletrail.crawler.processes import Inbox
from tabletrail.crawler.sources.model import Damage, Entry
from tabletrail.errors import PageError, UsageError
from tabletrail.store.corpus.records import PageRecord
from tabletrail.store.corpus.writer import Known, Reading, Shelf

_TICK_SECONDS, _SAVE_SECONDS, _RATE_SECONDS = 0.1, 1, 30
_LISTED_PAGES, _LISTED_BYTES = 256, 4 << 20
_BUSY_PAGES, _BUSY_BYTES = 512, 16 << 20
_SAVE_PAGES, _SAVE_BYTES = 256, 1 << 20
_MOST_REASONS = 10
_MOST_CHUNKS = 100_000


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

    def __init__(self, report: Loaded, watch: Watcher, locale: str, chunk: Chunk, *, again: bool = False) -> None:
        self._report, self._watch, self._locale, self._chunk, self._again = report, watch, locale, chunk, again
        self._inbox = Inbox()
        self._pool: Pool[PageJob, PageReading] = Pool("tabletrail.corpus.worker", locale, PageReading, self._inbox)
        self._shelf: Shelf | None = None
        self._unsaved: dict[int, Reading] = {}
        self._unsaved_bytes = self._busy_bytes = self._begun = self._damages = 0
        self._share = 0.0
        self._first_failure = ""
        self._ticked = self._saved = time.monotonic()
        self._samples = deque([(self._ticked, 0)])

    def load(self, source: Iterable[Entry | Damage], shelf: Shelf) -> None:
        self._shelf = shelf
        with closing(self._pool):
            try:
                self._take(source, shelf)
            except BaseException:
                with suppress(Exception):  # The first error is the one to report.
                    self._save()
                raise
            finally:
                self._conclude()
        shelf.note_growth(self._report.tables)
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

    def _take(self, source: Iterable[Entry | Damage], shelf: Shelf) -> None:
        listed: list[tuple[int, Entry]] = []
        size = 0
        for found in source:
            if isinstance(found, Damage):
                self._damages += 1
                self._report.incomplete += [_storable(found.message)] * (self._damages <= _MOST_REASONS)
                continue
            key = hashed(found.identity)
            lot = hashed(_storable(found.file_name)) if found.file_name else key
            if lot % self._chunk.of == self._chunk.number - 1:
                listed.append((key, found))
                size += found.held_bytes
            if len(listed) >= _LISTED_PAGES or size >= _LISTED_BYTES:
                self._begin(listed, shelf)
                listed, size = [], 0
            self.tick()
        self._begin(listed, shelf)
        while len(self._pool):
            self.tick(_TICK_SECONDS)
        self._save()

    def _begin(self, listed: list[tuple[int, Entry]], shelf: Shelf) -> None:
        known = shelf.look_up([key for key, _ in listed])
        for key, entry in listed:
            self._begun += 1
            self._share, self._report.title = entry.share, _storable(entry.title or entry.url)
            version = _storable(f"{entry.version} {self._locale}")
            if key in known and self._is_current(known[key], entry, version):
                self._report.unchanged += known[key].present
                continue
            url, title, language = map(_storable, (entry.url, entry.title, entry.language))
            self._read(entry, PageRecord(key, version, entry.captured_at, url, entry.page_id, title, language))
            self.tick()
            while len(self._pool) >= _BUSY_PAGES or self._busy_bytes >= _BUSY_BYTES:
                self.tick(_TICK_SECONDS)

    def _is_current(self, known: Known, entry: Entry, version: str) -> bool:
        if known.present and known.captured_at and entry.captured_at and known.captured_at > entry.captured_at:
            return True
        return known.version == version and not self._again

    def _read(self, entry: Entry, page: PageRecord) -> None:
        try:
            content = entry.read()
        except PageError as error:
            self._done(page, 0, str(error))
            return
        if content is None:
            self._keep((page, []))
        elif not content.body:
            self._done(page, 0, PageReading(page.title, page.language, []))
        else:
            self._busy_bytes += len(content.body)
            job = PageJob(page.url, content.content_type, content.body, page.title, page.language)
            self._pool.submit(job, partial(self._done, page, len(content.body)))

    def _done(self, page: PageRecord, size: int, outcome: PageReading | str) -> None:
        report = self._report
        self._busy_bytes -= size
        problem = _storable(outcome if isinstance(outcome, str) else outcome.refused)
        if problem:
            report.failed += 1
            self._first_failure = self._first_failure or f"{page.url}: {problem}"
        if isinstance(outcome, str):
            self._keep((replace(page, version="", problem=problem), []))
            return
        report.read += not problem
        report.tables += len(outcome.tables)
        report.records += sum(table.rows for table in outcome.tables)
        self._unsaved_bytes += sum(len(table.content) for table in outcome.tables)
        page = replace(page, title=outcome.title, language=outcome.language, present=True, problem=problem)
        self._keep((page, outcome.tables))

    def _keep(self, reading: Reading) -> None:
        if reading[0].key in self._unsaved:  # Another capture of the page. The catalogue knows which to keep.
            self._save()
        self._unsaved[reading[0].key] = reading

    def _save(self) -> None:
        if self._shelf:
            self._shelf.save(list(self._unsaved.values()))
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


def _storable(text: str) -> str:
    """PostgreSQL takes no NUL, and a file's name need not be Unicode."""
    return text if text.isprintable() else text.encode(errors="replace").decode().replace("\0", "\ufffd")
