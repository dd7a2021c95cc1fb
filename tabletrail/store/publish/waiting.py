"""Lets a publication wait for other users' transactions without keeping new readers waiting behind it."""

import logging
from collections.abc import Callable
from time import monotonic, sleep
from typing import TypeVar

from psycopg import errors

from tabletrail.errors import BusyError
from tabletrail.store.server.connection import Connection

Result = TypeVar("Result")

LOCK_TIMEOUT = "1s"
"""The longest that new readers queue behind one attempt."""
PAUSE_SECONDS, PATIENCE_SECONDS = 3.0, 900.0

_HOLDERS = """
    SELECT DISTINCT pid FROM pg_locks l JOIN pg_class c ON c.oid = l.relation
    WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = %s) AND pid <> pg_backend_pid()
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) ORDER BY 1"""


def patiently(connection: Connection, schema: str, work: Callable[[], Result], tick: Callable[[], None]) -> Result:
    """Call this in a transaction. `work` is undone and begun again whenever it cannot get a lock at once.

    `tick` is called between attempts, and may raise to give up.
    """
    connection.execute("SELECT set_config('lock_timeout', %s, true)", [LOCK_TIMEOUT])
    deadline = None
    while True:
        try:
            with connection.transaction():
                return work()
        except (errors.LockNotAvailable, errors.DeadlockDetected):
            pids = ", ".join(str(pid) for (pid,) in connection.execute(_HOLDERS, [schema]))
        blocker = f"other transactions that use {schema}" + (f" (PostgreSQL process {pids})" if pids else "")
        if deadline is None:
            deadline = monotonic() + PATIENCE_SECONDS
            logging.getLogger("tabletrail").warning("Waiting for %s to end. Readers can go on meanwhile.", blocker)
        if monotonic() >= deadline:
            raise BusyError(
                f"Gave up waiting for {blocker}. Nothing was changed, and the pages are stored. "
                f"When they have ended: tabletrail build --name {schema}"
            )
        tick()
        sleep(PAUSE_SECONDS)
