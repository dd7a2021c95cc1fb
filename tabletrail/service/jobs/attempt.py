"""One worker's attempt at a job: reporting progress, stopping when asked, and waiting for the job's parts."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tabletrail.errors import TabletrailError
from tabletrail.store.jobs import log
from tabletrail.store.jobs.log import Job, State
from tabletrail.store.server.connection import Connection

_REPORT_SECONDS = 0.25
_POLL_SECONDS = 0.1
_REASONS = {"paused": "Paused.", "cancelled": "Cancelled.", "queued": "Left for another worker."}


class Stopped(BaseException):
    """The attempt ends early, and leaves the job in this state. Like Ctrl-C, it is no failure."""

    def __init__(self, state: State) -> None:
        super().__init__(_REASONS[state])
        self.state = state


@dataclass
class Worker:
    url: str
    allow_private: bool
    archives: Path | None
    """The one folder whose files jobs may read."""
    stopping: threading.Event = field(default_factory=threading.Event)
    name: str = field(default_factory=lambda: f"{socket.gethostname()}:{os.getpid()}")


class Attempt:
    def __init__(self, worker: Worker, connection: Connection, job: Job) -> None:
        self.worker, self.connection, self.job = worker, connection, job
        self._reported = 0.0

    def report(self, progress: object = None, *, now: bool = False) -> None:
        """May be called as often as is handy. Raises Stopped if the job should not go on."""
        if not now and time.monotonic() - self._reported < _REPORT_SECONDS:
            return
        self._reported = time.monotonic()
        wish = log.report(self.connection, self.job, progress)
        if wish in ("paused", "cancelled"):
            raise Stopped(wish)
        if wish or self.worker.stopping.is_set():
            raise Stopped("queued")

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, _POLL_SECONDS))
            self.report()

    def parts(self) -> list[Job]:
        """The jobs that this one has divided into, in this attempt and earlier ones."""
        return log.children(self.connection, self.job.id)

    def wait_for(self, wanted: list[Job], watch: Callable[[], None]) -> None:
        """Raises the error of the first of these parts to fail."""
        ids = {part.id for part in wanted}
        while True:
            parts = [part for part in self.parts() if part.id in ids]
            if failed := next((part for part in parts if part.state == "failed"), None):
                raise TabletrailError(failed.error)
            if any(part.state == "cancelled" for part in parts):
                raise Stopped("cancelled")
            if all(part.state == "done" for part in parts):
                return
            watch()
            time.sleep(_POLL_SECONDS)

    @contextmanager
    def divided(self) -> Iterator[None]:
        """No part outlives this block, and none of a dead worker's attempt reaches into it."""
        self._end_parts()
        try:
            yield
        finally:
            self._end_parts()

    def _end_parts(self) -> None:
        while unfinished := [part for part in self.parts() if not part.finished_at]:
            if log.report(self.connection, self.job, None) == "taken":
                return  # They are the parts of a later attempt.
            for part in unfinished:
                log.stop_job(self.connection, part.id, "cancelled")
            if self.worker.stopping.is_set():
                return  # The next attempt waits for them.
            time.sleep(_POLL_SECONDS)
