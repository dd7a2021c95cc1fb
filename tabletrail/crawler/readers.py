"""A pool of processes that read pages. A page that kills its reader fails alone."""

import os
import signal
from collections import deque
from collections.abc import Callable
from functools import cache, partial
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct

from tabletrail.crawler.links.scope import Scope, starts_midway
from tabletrail.crawler.processes import Child, Inbox
from tabletrail.errors import CrawlError
from tabletrail.extract.urls import absolute
from tabletrail.settings import Request, Settings
from tabletrail.store.records import Reading

PAGE_SECONDS = 120
_MOST_WORKERS = 8
_BATCH_PAGES, _BATCH_BYTES = 16, 512 << 10
_BATCHES_AHEAD = 3
_DEATHS_FORGIVEN = 2

Outcome = Reading | str
"""A reading, or why there is none."""


class Job(Struct, array_like=True, gc=False):
    url: str
    content_type: str
    body: bytes
    search: bool
    deaths: int = 0
    """How many workers have died while they had it."""


class Brief(Struct):
    settings: Settings
    fingerprint: str
    page_seconds: int


def body_digest(content_type: str, body: bytes) -> bytes:
    digest = sha256(content_type.encode() + b"\n")
    digest.update(body)
    return digest.digest()[:16]


def fingerprint(settings: Settings) -> str:
    """Changes whenever the same body might be read otherwise."""
    relevant = msgspec.json.encode(
        [sorted(Scope(settings).sites), starts_midway(settings), settings.scope, settings.links]
    )
    return sha256(_reader_digest() + relevant).hexdigest()[:16]


@cache
def _reader_digest() -> bytes:
    """Of the reader's own code and models, so that no release can forget to raise a version number."""
    package = Path(__file__).parent.parent
    files = [*package.glob("extract/**/*.*"), *package.glob("crawler/links/*.py"), package / "crawler/reading.py"]
    digest = sha256()
    for file in sorted(files):
        if file.is_file() and "__pycache__" not in file.parts and package / "extract/values" not in file.parents:
            digest.update(file.read_bytes())
    return digest.digest()


class _Worker:
    def __init__(self, pool: "Readers", inbox: Inbox, brief: Brief) -> None:
        self.batches: deque[list[Job]] = deque()
        self.has_answered = False
        received, ended = partial(pool.received, self), partial(pool.ended, self)
        self.child = Child("tabletrail.crawler.worker", list[Outcome], inbox, received, ended)
        self.child.send(brief)


class Readers:
    """Gives each job's outcome to `done`, through the inbox. Workers are added while there is a backlog."""

    def __init__(self, settings: Settings, inbox: Inbox) -> None:
        self.fingerprint = fingerprint(settings)
        without_secrets = msgspec.structs.replace(
            settings, request=Request(), start=[absolute("", url) or "" for url in settings.start]
        )
        self._brief = Brief(without_secrets, self.fingerprint, PAGE_SECONDS)
        self._inbox = inbox
        self._backlog: deque[Job] = deque()
        self._waiting: dict[str, Callable[[Outcome], None]] = {}
        self._workers: list[_Worker] = []
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._most_workers = min(cores, _MOST_WORKERS)

    def __len__(self) -> int:
        return len(self._waiting)

    def warm_up(self) -> None:
        """Starts a worker now, so that it is ready when the first page comes."""
        if not self._workers:
            self._add_worker()

    def submit(self, job: Job, done: Callable[[Outcome], None]) -> None:
        self._waiting[job.url] = done
        self._backlog.append(job)

    def dispatch(self) -> None:
        if self._backlog:
            self.warm_up()
        while self._backlog:
            worker = min(self._workers, key=lambda each: (len(each.batches), not each.has_answered))
            if len(worker.batches) >= _BATCHES_AHEAD:
                if len(self._workers) < self._most_workers and all(each.has_answered for each in self._workers):
                    self._add_worker()
                    continue
                return
            worker.batches.append(self._next_batch())
            worker.child.send(worker.batches[-1])

    def close(self) -> None:
        for worker in self._workers:
            worker.child.close()

    def received(self, worker: _Worker, outcomes: list[Outcome]) -> None:
        worker.has_answered = True
        for job, outcome in zip(worker.batches.popleft(), outcomes, strict=True):
            self._waiting.pop(job.url)(outcome)

    def ended(self, worker: _Worker) -> None:
        status, cause = worker.child.cause_of_death()
        self._workers.remove(worker)
        worker.child.close()
        if status >= 0:
            raise CrawlError(f"a process that reads pages stopped ({cause})")
        suspects = worker.batches.popleft() if worker.batches else []
        self._backlog.extend(job for batch in worker.batches for job in batch)
        too_slow = status == -signal.SIGALRM
        for job in suspects:
            job.deaths += 1
            if job.deaths > _DEATHS_FORGIVEN or (too_slow and len(suspects) == 1):
                reason = f"took over {PAGE_SECONDS} s to read" if too_slow else f"its reader was {cause}"
                self._waiting.pop(job.url)(reason)
            else:
                self._backlog.appendleft(job)

    def _add_worker(self) -> None:
        self._workers.append(_Worker(self, self._inbox, self._brief))

    def _next_batch(self) -> list[Job]:
        """A job that has seen a worker die goes alone, to show whether it was the cause."""
        batch = [self._backlog.popleft()]
        size = len(batch[0].body)
        while self._backlog and len(batch) < _BATCH_PAGES and size < _BATCH_BYTES:
            if batch[0].deaths or self._backlog[0].deaths:
                break
            batch.append(self._backlog.popleft())
            size += len(batch[-1].body)
        return batch
