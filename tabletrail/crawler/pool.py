"""A pool of processes that read pages. A page that kills its reader fails alone."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

from tabletrail.base.memory import without_collection
from tabletrail.base.steps import Steps
from tabletrail.crawler.processes import Child, Inbox, ParentProcess, forked
from tabletrail.errors import NO_MEMORY, CrawlError, PageError, TabletrailError

PAGE_SECONDS = 120
_MOST_WORKERS = 8
_BATCH_PAGES, _BATCH_BYTES = 32, 2 << 20
_BATCHES_AHEAD = 3
_DEATHS_FORGIVEN = 2


class HasBody(Protocol):
    body: bytes


J = TypeVar("J", bound=HasBody)
R = TypeVar("R")


@dataclass(slots=True)
class _Task:
    job: HasBody
    done: Callable[[Any], None]
    size: int
    """Of its page, in bytes."""
    deaths: int = 0
    """How many workers have died while they had it."""


class _Worker:
    def __init__(self, pool: "Pool[Any, Any]", module: str, reply: Any, inbox: Inbox) -> None:
        self.batches: deque[list[_Task]] = deque()
        self.has_answered = False
        self.child = Child(module, reply, inbox, partial(pool.received, self), partial(pool.ended, self))


class Pool(Generic[J, R]):
    """Gives each job's result, or the reason why it has none, to `done`, through the inbox.

    Each worker runs `module.serve`, which receives `brief` and then calls `serve_jobs`. Workers are added while there
    is a backlog.
    """

    def __init__(self, module: str, brief: object, result: type[R], inbox: Inbox) -> None:
        self._module, self._brief, self._inbox = module, brief, inbox
        self._reply = list[result | str]  # type: ignore[valid-type]
        self._backlog: deque[_Task] = deque()
        self._waiting = 0
        self._workers: list[_Worker] = []
        self._most_workers = most_workers()

    def __len__(self) -> int:
        return self._waiting

    def warm_up(self) -> None:
        """Starts a worker now, so that it is ready when the first page comes."""
        if not self._workers:
            self._add_worker()

    def submit(self, job: J, done: Callable[[R | str], None], size: int = 0) -> None:
        """`size` is that of a page which the worker is to load itself."""
        self._waiting += 1
        self._backlog.append(_Task(job, done, size or len(job.body)))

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
            worker.child.send([task.job for task in worker.batches[-1]])

    def close(self) -> None:
        while self._workers:
            self._workers.pop().child.close()

    def received(self, worker: _Worker, outcomes: list[R | str]) -> None:
        worker.has_answered = True
        for task, outcome in zip(worker.batches.popleft(), outcomes, strict=True):
            self._finish(task, outcome)

    def ended(self, worker: _Worker) -> None:
        if worker not in self._workers:  # The pool was closed, and its inbox is still in use.
            return
        status, cause = worker.child.cause_of_death()
        self._workers.remove(worker)
        worker.child.close()
        if status >= 0:
            raise CrawlError(f"a process that reads pages stopped ({cause})")
        suspects = worker.batches.popleft() if worker.batches else []
        self._backlog.extend(task for batch in worker.batches for task in batch)
        too_slow = status == -signal.SIGALRM
        for task in suspects:
            task.deaths += 1
            if task.deaths > _DEATHS_FORGIVEN or (too_slow and len(suspects) == 1):
                self._finish(task, f"took over {PAGE_SECONDS} s to read" if too_slow else f"its reader was {cause}")
            else:
                self._backlog.appendleft(task)

    def _finish(self, task: _Task, outcome: R | str) -> None:
        self._waiting -= 1
        task.done(outcome)

    def _add_worker(self) -> None:
        self._workers.append(worker := _Worker(self, self._module, self._reply, self._inbox))
        worker.child.send(self._brief)
        worker.child.send(PAGE_SECONDS)

    def _next_batch(self) -> list[_Task]:
        """A job that has seen a worker die goes alone, to show whether it was the cause."""
        batch = [self._backlog.popleft()]
        size = batch[0].size
        while self._backlog and len(batch) < _BATCH_PAGES and size < _BATCH_BYTES:
            if batch[0].deaths or self._backlog[0].deaths:
                break
            batch.append(self._backlog.popleft())
            size += batch[-1].size
        return batch


def in_order(
    module: str, brief: object, jobs: Iterator[J], result: type[R], size_of: Callable[[J], int]
) -> Generator[tuple[J, R | str], None, None]:
    """Each job with its outcome, from a pool of this process's forks."""
    inbox, waiting = Inbox(), deque[tuple[J, list[R | str]]]()
    ahead = most_workers() * (_BATCHES_AHEAD + 1) * _BATCH_PAGES
    with forked(module, most_workers()), closing(Pool[J, R](module, brief, result, inbox)) as pool:
        while True:
            for job in islice(jobs, ahead - len(waiting)):
                outcome: list[R | str] = []
                waiting.append((job, outcome))
                pool.submit(job, outcome.append, size_of(job))
            if not waiting:
                return
            pool.dispatch()
            inbox.wait(1)
            while waiting and waiting[0][1]:
                job, [done] = waiting.popleft()
                yield job, done


def most_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS)


def serve_jobs(parent: ParentProcess, job: type[J], work: Callable[[J], Steps[object]]) -> None:
    """A worker's side of the pool. The jobs of a batch take their steps in turn.

    They share one page's time. If that runs out, the pool gives each of them all of it, alone.
    """
    seconds = parent.receive(int)
    while batch := list(map(work, parent.receive(list[job]))):  # type: ignore[valid-type]
        outcomes: list[object] = [None] * len(batch)
        signal.alarm(seconds)  # Unhandled, it ends the process even inside a parser's C code.
        with without_collection():
            while None in outcomes:
                outcomes = [done or _step(steps) for done, steps in zip(outcomes, batch, strict=True)]
        signal.alarm(0)
        parent.send(outcomes)


def _step(steps: Steps[object]) -> object:
    """The job's result after its last step, the reason if it fails, and otherwise None."""
    try:
        return next(steps)
    except StopIteration as end:
        return end.value
    except PageError as error:
        return str(error)
    except MemoryError:
        return NO_MEMORY
    except TabletrailError as error:  # Such as missing models, which every page would meet.
        sys.exit(str(error))
    except Exception as error:  # A fault that one page brings out must not cost the rest of the run.
        return f"tabletrail could not read it: {ascii(error)[:200]}"
