"""The record of each job. The queue says who runs it and when; this says what it is, and how far it has got."""

from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct
from psycopg import errors

from tabletrail.errors import BusyError
from tabletrail.store.jobs import queue
from tabletrail.store.server.connection import Connection

State = Literal["queued", "running", "paused", "done", "failed", "cancelled"]
Wish = Literal["paused", "cancelled"]
Queue = Literal["runs", "shares", "errands"]
"""A run waits for its shares, so each has its own workers' slots. Errands are short, and wait for neither."""

KEPT_DAYS = 30
_ENCODER = msgspec.json.Encoder(decimal_format="number")


class Job(Struct):
    id: int
    kind: str
    site: str | None
    parent_id: int | None
    request: dict[str, Any]
    state: State
    wish: Wish | None
    """The state in which a running job has been asked to stop."""
    turn: int
    """How often a worker has taken it up."""
    failures: int
    worker: str
    progress: dict[str, Any] | None
    result: Any
    error: str
    created_at: datetime
    finished_at: datetime | None
    incomplete: bool
    """Whether it is done, but missed pages or held changes back. Its result says why."""


_INCOMPLETE = "CASE WHEN queue = 'runs' THEN coalesce(result ->> 'incomplete' <> '[]', false) ELSE false END"
_COLUMNS = ", ".join([*Job.__struct_fields__[:-1], _INCOMPLETE])
_SUMMARY = _COLUMNS.replace("result,", "NULL,")


def add_job(
    connection: Connection,
    kind: str,
    request: object,
    queue_name: Queue,
    *,
    site: str | None = None,
    lock: str | None = None,
    parent_id: int | None = None,
) -> Job:
    try:
        with connection.transaction():
            [row] = connection.execute(
                "INSERT INTO _tabletrail.job (kind, request, queue, site, lock, parent_id) "
                f"VALUES (%s, %s, %s, %s, %s, %s) RETURNING {_COLUMNS}",
                [kind, _json(request), queue_name, site, lock, parent_id],
            )
            _enqueue(connection, row[0])
    except errors.UniqueViolation:
        raise BusyError(f"{site} has a run that has not ended. Wait for it, or cancel it.") from None
    return Job(*row)


def repeat_job(connection: Connection, job: Job) -> Job:
    """A new job with this one's request."""
    [(queue_name, lock)] = connection.execute("SELECT queue, lock FROM _tabletrail.job WHERE id = %s", [job.id])
    return add_job(connection, job.kind, job.request, queue_name, site=job.site, lock=lock)


def _enqueue(connection: Connection, job_id: int, wait: float = 0) -> None:
    [(queue_name, lock)] = connection.execute("SELECT queue, lock FROM _tabletrail.job WHERE id = %s", [job_id])
    entry = queue.defer(connection, job_id, queue_name, lock, wait)
    connection.execute("UPDATE _tabletrail.job SET state = 'queued', ticket = %s WHERE id = %s", [entry, job_id])


def find_job(connection: Connection, job_id: int) -> Job | None:
    return next(iter(_select(connection, "id = %s", job_id)), None)


def children(connection: Connection, job_id: int) -> list[Job]:
    return _select(connection, "parent_id = %s ORDER BY id", job_id)


def open_runs(connection: Connection) -> dict[str | None, Job]:
    """The crawl or load that each site is waiting on, if any."""
    return {job.site: job for job in _select(connection, "queue = 'runs' AND finished_at IS NULL")}


def latest_job(connection: Connection, site: str, kind: str) -> Job | None:
    return next(iter(_select(connection, "site = %s AND kind = %s ORDER BY id DESC LIMIT 1", site, kind)), None)


def latest_preview(connection: Connection, start: list[str]) -> Job | None:
    """Of those that made a plan for these start URLs."""
    condition = "kind = 'preview' AND state = 'done' AND (request -> 'start')::jsonb = %s::jsonb"
    return next(iter(_select(connection, f"{condition} ORDER BY id DESC LIMIT 1", _json(start))), None)


def cancel_waiting(connection: Connection, site: str, kinds: list[str]) -> None:
    for job in _select(connection, "site = %s AND kind = ANY(%s) AND state = 'queued'", site, kinds):
        stop_job(connection, job.id, "cancelled")


def recent_jobs(connection: Connection, site: str | None, limit: int) -> list[Job]:
    """Those that were asked for, without their results: the unfinished ones, then the latest."""
    query = f"""
        SELECT {_SUMMARY} FROM _tabletrail.job WHERE parent_id IS NULL AND (%s OR site = %s)
        ORDER BY finished_at IS NULL DESC, id DESC LIMIT %s"""
    return [Job(*row) for row in connection.execute(query, [site is None, site, limit])]


def _select(connection: Connection, condition: str, *values: object) -> list[Job]:
    query = f"SELECT {_COLUMNS} FROM _tabletrail.job WHERE {condition}"
    return [Job(*row) for row in connection.execute(query, values)]


def claim(connection: Connection, job_id: int, entry: int, worker: str) -> Job | None:
    """None if the job was paused or cancelled, or given another queue entry, while this one waited."""
    row = connection.execute(
        f"""UPDATE _tabletrail.job SET state = 'running', turn = turn + 1, worker = %s
        WHERE id = %s AND ticket = %s AND state IN ('queued', 'running') RETURNING {_COLUMNS}""",
        [worker, job_id, entry],
    ).fetchone()
    return Job(*row) if row else None


def report(connection: Connection, job: Job, progress: object) -> Wish | Literal["taken"] | None:
    """Saves a job's progress, and says why it should stop, if it should."""
    row = connection.execute(
        "UPDATE _tabletrail.job SET progress = coalesce(%s, progress) "
        "WHERE id = %s AND turn = %s AND state = 'running' RETURNING wish",
        [_json(progress), job.id, job.turn],
    ).fetchone()
    return row[0] if row else "taken"


def end_attempt(
    connection: Connection, job: Job, state: State, *, result: object = None, error: str = "", wait: float = 0
) -> bool:
    """False, with nothing changed, if another worker has the job. A job left `queued` runs again after `wait` s."""
    with connection.transaction():
        ended = connection.execute(
            """UPDATE _tabletrail.job SET state = %(state)s, result = %(result)s, error = %(error)s,
                failures = failures + (%(error)s <> '')::integer,
                wish = CASE WHEN %(state)s = 'queued' THEN wish END,
                finished_at = CASE WHEN %(state)s NOT IN ('queued', 'paused') THEN now() END
            WHERE id = %(id)s AND turn = %(turn)s AND state = 'running'""",
            {"state": state, "result": _json(result), "error": _storable(error), "id": job.id, "turn": job.turn},
        ).rowcount
        if ended and state == "queued":
            _enqueue(connection, job.id, wait)
    return bool(ended)


def stop_job(connection: Connection, job_id: int, wish: Wish) -> bool:
    """A waiting job stops at once, and a running one when its worker next reports. False if it has ended."""
    return bool(
        connection.execute(
            """UPDATE _tabletrail.job SET
                wish = CASE WHEN state = 'running' THEN %(wish)s END,
                state = CASE WHEN state = 'running' THEN state ELSE %(wish)s END,
                finished_at = CASE WHEN state <> 'running' AND %(wish)s = 'cancelled' THEN now() END
            WHERE id = %(id)s AND finished_at IS NULL""",
            {"wish": wish, "id": job_id},
        ).rowcount
    )


def resume_job(connection: Connection, job_id: int) -> bool:
    with connection.transaction():
        paused = "SELECT FROM _tabletrail.job WHERE id = %s AND state = 'paused' FOR UPDATE"
        if not connection.execute(paused, [job_id]).rowcount:
            return False
        _enqueue(connection, job_id)
    return True


def tidy(connection: Connection) -> None:
    """Forgets old jobs, and mends what dead workers and lost connections left. Call this in a transaction."""
    orphans = connection.execute(
        """SELECT part.id FROM _tabletrail.job AS part JOIN _tabletrail.job AS whole ON whole.id = part.parent_id
        WHERE part.finished_at IS NULL AND part.wish IS NULL AND whole.state NOT IN ('queued', 'running')"""
    )
    for (job_id,) in orphans.fetchall():
        stop_job(connection, job_id, "cancelled")
    connection.execute(
        "DELETE FROM _tabletrail.job WHERE parent_id IS NULL AND finished_at < now() - make_interval(days => %s)",
        [KEPT_DAYS],
    )
    lost = connection.execute(
        """SELECT id FROM _tabletrail.job AS j WHERE finished_at IS NULL AND state <> 'paused'
            AND NOT EXISTS (SELECT FROM _tabletrail.procrastinate_jobs WHERE id = j.ticket)
        FOR UPDATE SKIP LOCKED"""
    )
    for (job_id,) in lost.fetchall():
        _enqueue(connection, job_id)


def _json(value: object) -> str | None:
    return None if value is None else _ENCODER.encode(value).decode()


def _storable(text: str) -> str:
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()
