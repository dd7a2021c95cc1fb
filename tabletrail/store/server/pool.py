"""Connections that a long-lived server reuses."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg_pool import ConnectionPool

from tabletrail.errors import DatabaseError
from tabletrail.store.server.adapters import load_exactly
from tabletrail.store.server.connection import Connection, connect

_WAIT_SECONDS = 5
_STATEMENT_SECONDS = 30


class DatabasePool:
    def __init__(self, url: str, size: int) -> None:
        with connect(url):  # Explains a bad URL or server, and prepares the catalogue.
            pass
        self.url = url
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            url,
            min_size=2,
            max_size=size,
            timeout=_WAIT_SECONDS,
            reconnect_timeout=_WAIT_SECONDS,  # The next request tries afresh, with no long back-off.
            open=True,
            configure=_configure,
            # A prepared statement fails once a recrawl has changed the type of one of its columns.
            kwargs={"autocommit": True, "client_encoding": "UTF8", "prepare_threshold": None},
        )

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        try:
            with self._pool.connection() as connection:
                yield connection
        except psycopg.Error as error:
            if isinstance(error, psycopg.OperationalError):
                self._pool.check()  # After a restart of the server, the idle ones are dead too.
            raise DatabaseError(f"PostgreSQL: {str(error).strip()}") from error

    def close(self) -> None:
        self._pool.close()


def _configure(connection: Connection) -> None:
    load_exactly(connection)
    connection.execute(f"SET DateStyle = ISO; SET jit = off; SET statement_timeout = '{_STATEMENT_SECONDS}s'")
