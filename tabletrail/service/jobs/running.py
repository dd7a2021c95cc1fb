"""Runs the job behind a ticket, and records what came of it."""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from tabletrail.base.wording import printable
from tabletrail.errors import DatabaseError, TabletrailError, UsageError
from tabletrail.runs import plan
from tabletrail.runs.report import Report
from tabletrail.service.jobs import corpora, crawls, requests, schedules, taggers, webhooks
from tabletrail.service.jobs.attempt import Stopped, Turn, Worker
from tabletrail.store.jobs import log as jobs
from tabletrail.store.jobs import queue
from tabletrail.store.server.connection import Connection, connect

log = logging.getLogger(__name__)

RETRY_SECONDS = (60, 300, 1500)
_MOST_DEATHS = 5


class Kind(NamedTuple):
    request: type[requests.Request]
    run: Callable[[Turn, Any], object]
    retried: bool = False
    """For work that nobody is watching."""


def _run_preview(turn: Turn, request: requests.Preview) -> dict[str, object]:
    turn.sleep(request.delay or 0)
    found = plan.preview(request.run_options(), allow_private=turn.worker.allow_private)
    turn.report(now=True)
    examples = {
        relation.name: {
            column.name: found.examples.get((relation.name, column.name), "") for column in relation.columns
        }
        for relation in found.plan.relations
    }
    shown = {key: getattr(found, key) for key in ("plan", "links", "pages", "paginated", "notices")}
    return {"name": found.settings.name, "examples": examples, **shown}


KINDS = {
    "preview": Kind(requests.Preview, _run_preview),
    "crawl": Kind(requests.Crawl, crawls.run_crawl),
    "scheduled": Kind(requests.Scheduled, crawls.run_crawl, retried=True),
    "share": Kind(requests.Share, crawls.run_share),
    "wiki": Kind(requests.Wiki, corpora.run_load),
    "archive": Kind(requests.Archive, corpora.run_load),
    "chunk": Kind(requests.Chunk, corpora.run_chunk),
    "dataset": Kind(requests.Dataset, corpora.run_dataset),
    "learn": Kind(requests.Learn, taggers.run_learn),
    "tag": Kind(requests.Tag, taggers.run_tag),
    "webhook": Kind(requests.Webhook, webhooks.run_webhook, retried=True),
}


def run_job(worker: Worker, job_id: int, ticket: int, deaths: int) -> None:
    """`deaths` is how many workers have died while they held the ticket."""
    try:
        with connect(worker.url) as connection:
            if job := jobs.claim(connection, job_id, ticket, worker.name):
                _take(Turn(worker, connection, job), deaths)
    except DatabaseError as error:  # The housekeeping finds it without a ticket.
        log.warning("Job %d will be queued again. %s", job_id, error)


def _take(turn: Turn, deaths: int) -> None:
    job = turn.job
    try:
        turn.report(now=True)
        if deaths >= _MOST_DEATHS:
            raise UsageError(f"{deaths} workers died while they ran this job, perhaps for lack of memory.")
        kind = KINDS[job.kind]
        _succeed(turn, kind.run(turn, msgspec.convert(job.request, kind.request)))
    except Stopped as stop:
        jobs.end_turn(turn.connection, job, stop.state)
    except TabletrailError as error:
        _fail(turn, str(error), may_pass=not isinstance(error, UsageError))
    except Exception:
        if turn.connection.broken:
            raise
        log.exception("Job %d met an unexpected error.", job.id)
        _fail(turn, f"An unexpected error, which is in the log of the worker {turn.worker.name}.", may_pass=False)


def _succeed(turn: Turn, result: object) -> None:
    job = turn.job
    with turn.connection.transaction():
        if jobs.end_turn(turn.connection, job, "done", result=result) and isinstance(result, Report):
            webhooks.announce(turn, result)
    if not job.parent_id:
        log.info("Job %d (%s) is done.", job.id, " of ".join(filter(None, [job.kind, job.site])))


def _fail(turn: Turn, error: str, *, may_pass: bool) -> None:
    job, kind = turn.job, KINDS.get(turn.job.kind)
    log.warning("Job %d (%s) failed: %s", job.id, job.kind, printable(error))
    with turn.connection.transaction():
        if kind and kind.retried and may_pass and job.failures < len(RETRY_SECONDS):
            jobs.end_turn(turn.connection, job, "queued", error=error, wait=RETRY_SECONDS[job.failures])
        elif jobs.end_turn(turn.connection, job, "failed", error=error) and kind and kind.run is crawls.run_crawl:
            webhooks.announce(turn, None, error)


def keep_house(connection: Connection) -> None:
    """Every worker calls this often, so that none of them is special."""
    with connection.transaction():
        if queue.take_housekeeping(connection):
            queue.free_stalled(connection)
            jobs.tidy(connection)
            schedules.start_due(connection)
