"""Runs the job that a queue entry names, and records what came of it."""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from tabletrail.base.wording import printable
from tabletrail.errors import DatabaseError, TabletrailError, UsageError
from tabletrail.runs.report import Report
from tabletrail.service.jobs import corpora, corrections, crawls, requests, schedules, taggers, webhooks
from tabletrail.service.jobs.attempt import Attempt, Stopped, Worker
from tabletrail.store.jobs import log as jobs
from tabletrail.store.jobs import queue
from tabletrail.store.server.connection import Connection, connect

log = logging.getLogger(__name__)

RETRY_SECONDS = (60, 300, 1500)
_MOST_DEATHS = 5


class Kind(NamedTuple):
    request: type[requests.JobRequest]
    run: Callable[[Attempt, Any], object]
    retried: bool = False
    """For work that nobody is watching."""


KINDS = {
    "preview": Kind(requests.PreviewRequest, corrections.run_preview),
    "copy": Kind(requests.CopyRequest, corrections.run_copy),
    "trial": Kind(requests.TrialRequest, corrections.run_trial),
    "build": Kind(requests.BuildRequest, corrections.run_build),
    "crawl": Kind(requests.CrawlRequest, crawls.run_crawl),
    "scheduled": Kind(requests.ScheduledRequest, crawls.run_crawl, retried=True),
    "share": Kind(requests.ShareRequest, crawls.run_share),
    "wiki": Kind(requests.WikiRequest, corpora.run_load),
    "archive": Kind(requests.ArchiveRequest, corpora.run_load),
    "chunk": Kind(requests.ChunkRequest, corpora.run_chunk),
    "dataset": Kind(requests.DatasetRequest, corpora.run_dataset),
    "learn": Kind(requests.LearnRequest, taggers.run_learn),
    "tag": Kind(requests.TagRequest, taggers.run_tag),
    "webhook": Kind(requests.WebhookRequest, webhooks.run_webhook, retried=True),
}


def run_job(worker: Worker, job_id: int, entry: int, deaths: int) -> None:
    """`deaths` is how many workers have died while they were running it."""
    try:
        with connect(worker.url) as connection:
            if job := jobs.claim(connection, job_id, entry, worker.name):
                _take(Attempt(worker, connection, job), deaths)
    except DatabaseError as error:  # The housekeeping finds it without a queue entry.
        log.warning("Job %d will be queued again. %s", job_id, error)


def _take(attempt: Attempt, deaths: int) -> None:
    job = attempt.job
    try:
        attempt.report(now=True)
        if deaths >= _MOST_DEATHS:
            raise UsageError(f"{deaths} workers died while they ran this job, perhaps for lack of memory.")
        kind = KINDS[job.kind]
        _succeed(attempt, kind.run(attempt, msgspec.convert(job.request, kind.request)))
    except Stopped as stop:
        jobs.end_attempt(attempt.connection, job, stop.state)
    except TabletrailError as error:
        _fail(attempt, str(error), may_pass=not isinstance(error, UsageError))
    except Exception:
        if attempt.connection.broken:
            raise
        log.exception("Job %d met an unexpected error.", job.id)
        _fail(attempt, f"An unexpected error, which is in the log of the worker {attempt.worker.name}.", may_pass=False)


def _succeed(attempt: Attempt, result: object) -> None:
    job = attempt.job
    with attempt.connection.transaction():
        if jobs.end_attempt(attempt.connection, job, "done", result=result) and isinstance(result, Report):
            webhooks.announce(attempt, result)
    if not job.parent_id:
        log.info("Job %d (%s) is done.", job.id, " of ".join(filter(None, [job.kind, job.site])))


def _fail(attempt: Attempt, error: str, *, may_pass: bool) -> None:
    job, kind = attempt.job, KINDS.get(attempt.job.kind)
    log.warning("Job %d (%s) failed: %s", job.id, job.kind, printable(error))
    with attempt.connection.transaction():
        if kind and kind.retried and may_pass and job.failures < len(RETRY_SECONDS):
            jobs.end_attempt(attempt.connection, job, "queued", error=error, wait=RETRY_SECONDS[job.failures])
        elif jobs.end_attempt(attempt.connection, job, "failed", error=error) and kind and kind.run is crawls.run_crawl:
            webhooks.announce(attempt, None, error)


def keep_house(connection: Connection) -> None:
    """Every worker calls this often, so that none of them is special."""
    with connection.transaction():
        if queue.take_housekeeping(connection):
            queue.free_stalled(connection)
            jobs.tidy(connection)
            schedules.start_due(connection)
