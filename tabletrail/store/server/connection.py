"""Finding the database and connecting to it. No message from here holds a password."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import TupleRow

from tabletrail.errors import DatabaseError, UsageError
from tabletrail.store.server import catalogue

if TYPE_CHECKING:
    from tabletrail.store.server.cluster import Cluster

Connection = psycopg.Connection[TupleRow]

_CONNECT_SECONDS = 10
_SQLALCHEMY_SCHEME = re.compile(r"^postgresql\+\w+://")
# libpq ends the password at the first "@" and gives up on it at a "/". What is left of it would be taken for a host
# or a database, sent to a resolver, and quoted in the error.
_UNESCAPED_PASSWORD = re.compile(r"^postgres(ql)?://([^@/]*[@/][^?]*@|[^@/:]*\?[^@/]*@)")


def named_server(db: str | None) -> str | None:
    """The server that the user named, by argument or else in $TABLETRAIL_DB."""
    url = db if db is not None else os.environ.get("TABLETRAIL_DB") or None
    if url is None:
        return None
    url = _SQLALCHEMY_SCHEME.sub("postgresql://", url.strip())
    _parameters(url)
    return url


def resolve(db: str | None) -> str:
    """The URL to connect to: the server that the user named, or else the private cluster, started if need be."""
    return named_server(db) or private_cluster().start()


def private_cluster() -> "Cluster":
    if os.name != "posix":
        raise UsageError("the private cluster needs Linux, macOS or WSL. Name a server with --db or TABLETRAIL_DB.")
    from tabletrail.store.server.cluster import Cluster

    return Cluster.default()


@contextmanager
def connect(url: str) -> Iterator[Connection]:
    """An autocommit connection with the catalogue ready. Driver errors in the block become `DatabaseError`."""
    try:
        with _open(url) as connection:
            _check_server(connection)
            catalogue.prepare(connection, lambda: _open(url))
            yield connection
    except psycopg.Error as error:
        raise DatabaseError(f"PostgreSQL: {str(error).strip()}") from error


def keep_to_indexes(connection: Connection) -> None:
    """For a session whose statements all have an index, where the planner's estimates cannot be trusted."""
    connection.execute("SET enable_seqscan = off; SET jit = off")


def tune_for_pages(connection: Connection) -> None:
    """For a session that saves pages in batches.

    Its tables grow faster than their statistics, so PostgreSQL would scan them for each page and each check of a
    foreign key. Commits do not wait for the disk: a server crash may lose the last batches, whole, to be read again.
    """
    keep_to_indexes(connection)
    connection.execute("SET synchronous_commit = off")


def describe(url: str) -> str:
    """Where a URL leads, without its password."""
    found = _parameters(url)
    user = f"{found['user']}@" if "user" in found else ""
    port = f":{found['port']}" if "port" in found else ""
    return f"{user}{found.get('host') or found.get('service') or 'the default host'}{port}/{found.get('dbname', '')}"


def server_version(connection: Connection) -> str:
    return (connection.info.parameter_status("server_version") or "").partition(" ")[0]


def _parameters(url: str) -> dict[str, str]:
    try:
        found = {key: str(value) for key, value in conninfo_to_dict(url).items()}
    except (psycopg.Error, UnicodeError):
        found = None  # libpq's message quotes the URL, so it must not even be the context of ours.
    if (
        found is not None
        and url
        and not _UNESCAPED_PASSWORD.match(url)
        and re.fullmatch(r"[\d,]*", found.get("port", ""))
    ):
        return found
    raise UsageError(
        "the database URL is malformed (it is not shown, as it may hold a password). Write it as "
        "postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with %40 for any @, %2F for / and %25 for % in the password."
    )


def _open(url: str) -> Connection:
    given = _parameters(url)
    timeout = given.get("connect_timeout") or os.environ.get("PGCONNECT_TIMEOUT") or _CONNECT_SECONDS
    try:
        connection = psycopg.connect(
            url,
            autocommit=True,
            client_encoding="UTF8",
            connect_timeout=timeout,
            fallback_application_name="tabletrail",
        )
    except (psycopg.Error, UnicodeError) as error:
        reason = str(error).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
    else:
        # The driver reads dates and times in no other style.
        if not (connection.info.parameter_status("DateStyle") or "").startswith("ISO"):
            connection.execute("SET DateStyle = ISO")
        return connection
    raise DatabaseError(f"cannot connect to PostgreSQL at {describe(url)}: {reason}")


def _check_server(connection: Connection) -> None:
    if connection.info.server_version < catalogue.OLDEST_MAJOR * 10_000:
        raise DatabaseError(
            f"the server runs PostgreSQL {server_version(connection)}, "
            f"and tabletrail needs {catalogue.OLDEST_MAJOR} or later."
        )
    encoding = connection.info.parameter_status("server_encoding")
    if encoding != "UTF8":
        raise DatabaseError(
            f'the database "{connection.info.dbname}" is encoded in {encoding}, and pages need UTF-8. '
            "Make one with: CREATE DATABASE tabletrail ENCODING 'UTF8' TEMPLATE template0"
        )
