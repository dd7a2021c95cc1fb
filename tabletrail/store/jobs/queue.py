"""Procrastinate's queue, whose tables are in the catalogue. An entry holds only the number of a job."""

from datetime import UTC, datetime, timedelta
from typing import Any

from procrastinate import PsycopgConnector, SyncPsycopgConnector
from procrastinate.jobs import Job as QueueEntry
from procrastinate.manager import JobManager
from psycopg import AsyncConnection

from tabletrail.store.server.connection import Connection

TASK = "job"
STALLED_SECONDS = 15
"""A worker that has been silent for this long is taken for dead."""

_HOUSEKEEPING_LOCK = 0x7474686F75736573  # "tthouses"


def connector(url: str) -> PsycopgConnector:
    async def configure(connection: AsyncConnection[Any]) -> None:
        await connection.execute("SET search_path = _tabletrail; SET DateStyle = ISO")
        await connection.commit()

    return PsycopgConnector(conninfo=url, configure=configure, min_size=1, max_size=3, timeout=5, reconnect_timeout=5)


def defer(connection: Connection, job_id: int, queue: str, lock: str | None, wait: float) -> int:
    """Call this in a transaction, so that the entry and its job appear together. Returns the entry's number."""
    connection.execute("SET LOCAL search_path = _tabletrail")
    entry = QueueEntry(
        queue=queue,
        lock=lock,
        queueing_lock=None,
        task_name=TASK,
        task_kwargs={"job_id": job_id},
        scheduled_at=datetime.now(UTC) + timedelta(seconds=wait) if wait else None,
    )
    deferred = _manager().defer_job(entry, connection=connection)
    assert deferred.id
    return deferred.id


def free_stalled(connection: Connection) -> None:
    """Puts the entries of dead workers back in the queue, which also frees their locks. Call this in a transaction."""
    connection.execute("SET LOCAL search_path = _tabletrail")
    connection.execute(
        """SELECT procrastinate_retry_job_v2(id, now(), NULL, NULL, NULL) FROM (
            SELECT id FROM procrastinate_jobs AS j WHERE status = 'doing' AND NOT EXISTS (
                SELECT FROM procrastinate_workers
                WHERE id = j.worker_id AND last_heartbeat > now() - make_interval(secs => %s)
            ) FOR UPDATE
        ) AS stalled""",
        [STALLED_SECONDS],
    )


def take_housekeeping(connection: Connection) -> bool:
    """Whether this transaction is the one that does the housekeeping just now."""
    return bool(connection.execute("SELECT pg_try_advisory_xact_lock(%s)", [_HOUSEKEEPING_LOCK]).fetchall()[0][0])


def has_workers(connection: Connection) -> bool:
    alive = "SELECT FROM _tabletrail.procrastinate_workers WHERE last_heartbeat > now() - make_interval(secs => %s)"
    return bool(connection.execute(alive, [STALLED_SECONDS]).rowcount)


def _manager() -> JobManager:
    return JobManager(SyncPsycopgConnector())
