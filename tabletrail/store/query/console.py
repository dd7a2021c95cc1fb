"""Runs a stranger's SQL: one SELECT, under a login that can read only crawled data, within limits that it cannot lift.

A read-only transaction alone would confine nothing, since SQL can end it. So the statement is only ever the body of a
cursor, on a connection of its own that is never committed, and its time is kept by this process.
"""

import datetime
import re
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from decimal import Decimal
from typing import Any

import psycopg
from msgspec import Struct
from psycopg import errors, sql
from psycopg.conninfo import make_conninfo

from tabletrail.errors import DatabaseError, UsageError
from tabletrail.extract.values.times import Duration
from tabletrail.output.datasets import BEYOND_PYTHON, Dataset, Digits, ExportColumn, exported_type
from tabletrail.output.formats import Row, distinct
from tabletrail.store.server.adapters import load_exactly, load_for_writing, type_name
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

_DECLARE = "DECLARE result NO SCROLL CURSOR FOR "
_BOOKKEEPING = {"crawl": ("_origins", "_history", "_cells"), "corpus": ("pages", "tables")}
_LONGEST_MESSAGE = 5000
_GRANT_LOCK = 0x7474636F6E736F6C  # "ttconsol"
_UNGRANTED = """
SELECT relname FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace
WHERE nspname = %s AND relname = ANY(%s) AND NOT has_table_privilege(%s, c.oid, 'SELECT')"""


class Limits(Struct, frozen=True):
    seconds: float
    rows: int
    size: int
    """In bytes of text."""


class Result(Struct):
    columns: list[str]
    types: list[str]
    rows: list[Row]
    truncated: bool
    """Whether a limit on rows or size cut the result short."""
    seconds: float

    def dataset(self, name: str) -> Dataset:
        """For a download."""
        typed = [
            _typed(title, exported_type(kind), [row[place] for row in self.rows])
            for place, (title, kind) in enumerate(zip(distinct(self.columns), self.types, strict=True))
        ]
        columns, values = zip(*typed, strict=True)
        return Dataset(name, list(columns), lambda: zip(*values, strict=True))


def _typed(name: str, kind: str, values: list[Any]) -> tuple[ExportColumn, list[Any]]:
    """Times and durations were loaded as text, so that the page shows even those that Python lacks."""
    given = [value for value in values if value is not None]
    if kind not in BEYOND_PYTHON:
        return ExportColumn(name, kind, digits=_digits(given) if kind == "numeric" else None), values
    if any(re.match(BEYOND_PYTHON[kind], text) for text in given):
        return ExportColumn(name, "text"), values
    parse = datetime.time.fromisoformat if kind == "time" else Duration.parse
    return ExportColumn(name, kind), [text and parse(text) for text in values]


def _digits(numbers: list[Decimal]) -> Digits | None:
    if not all(number.is_finite() for number in numbers):
        return None
    parts = [f"{number:f}".lstrip("-0").partition(".") for number in numbers]
    counts = [(len(whole), len(fraction), len((whole + fraction).strip("0"))) for whole, _, fraction in parts]
    return Digits(*map(max, zip((0, 0, 0), *counts, strict=True))) if counts else Digits(0, 0, 0)


def reader_url(connection: Connection, url: str, sites: list[StoredSite]) -> str:
    """The URL of the console's login, which is made if need be, and allowed to read these sites."""
    try:
        with connection.transaction():
            connection.execute("SELECT pg_advisory_xact_lock(%s)", [_GRANT_LOCK])
            role, password = _stored_login(connection) or _new_login(connection)
            for site in sites:
                _grant(connection, role, site)
    except errors.InsufficientPrivilege as error:
        raise DatabaseError(
            f"The SQL console needs a login of its own, and the role {connection.info.user} cannot set one up: "
            f"{error.diag.message_primary}. Give that role CREATEROLE."
        ) from None
    return make_conninfo(url, user=role, password=password, dbname=connection.info.dbname)


def _stored_login(connection: Connection) -> tuple[str, str] | None:
    # A database that was restored on another server has the row and not the role.
    query = "SELECT role, password FROM _tabletrail.console JOIN pg_roles ON rolname = role"
    return connection.execute(query).fetchone()


def _new_login(connection: Connection) -> tuple[str, str]:
    role, password = f"tabletrail_console_{secrets.token_hex(6)}", secrets.token_urlsafe(32)
    hashed = connection.pgconn.encrypt_password(password.encode(), role.encode()).decode()  # The server may log it.
    connection.execute(
        sql.SQL(
            "CREATE ROLE {role} LOGIN NOINHERIT PASSWORD {hashed}; GRANT CONNECT ON DATABASE {db} TO {role}"
        ).format(role=sql.Identifier(role), hashed=hashed, db=sql.Identifier(connection.info.dbname))
    )
    connection.execute("DELETE FROM _tabletrail.console")
    connection.execute("INSERT INTO _tabletrail.console (role, password) VALUES (%s, %s)", [role, password])
    return role, password


def _grant(connection: Connection, role: str, site: StoredSite) -> None:
    """Only what tabletrail made: users may keep tables of their own in a site's schema."""
    if site.plan is None:
        return
    ours = [*(relation.name for relation in site.plan.relations), *(view.name for view in site.plan.views)]
    missing = connection.execute(_UNGRANTED, [site.name, [*ours, *_BOOKKEEPING[site.kind]], role]).fetchall()
    if missing:
        # The lock keeps a GRANT from meeting a crawl's ALTER TABLE, which would fail one of the two.
        statements = """
            LOCK {tables} IN ACCESS SHARE MODE;
            GRANT USAGE ON SCHEMA {schema} TO {role};
            GRANT SELECT ON {tables} TO {role}"""
        tables = sql.SQL(", ").join(sql.Identifier(site.name, name) for (name,) in missing)
        connection.execute(
            sql.SQL(statements).format(tables=tables, schema=sql.Identifier(site.name), role=sql.Identifier(role))
        )


def select(url: str, schema: str, statement: str, limits: Limits) -> Result:
    """`url` is from `reader_url`. Whatever is wrong with the statement is a UsageError."""
    if not statement.strip() or "\0" in statement:
        raise UsageError("The SQL is empty, or holds a NUL.")
    with closing(_open(url)) as connection, _deadline(connection, limits.seconds):
        try:
            path = sql.Identifier(schema)
            connection.execute(sql.SQL("SET search_path = {}; SET DateStyle = ISO; SET jit = off").format(path))
            return _fetch(connection, statement, limits)
        except errors.QueryCanceled:
            raise UsageError(f"The query was stopped after {limits.seconds:g} seconds.") from None
        except RecursionError:
            raise UsageError("A JSON value is nested too deeply to show. Cast it to text.") from None
        except psycopg.Error as error:
            raise UsageError(_explain(error, statement)) from None


def _open(url: str) -> Connection:
    try:
        connection = psycopg.connect(url, client_encoding="UTF8", connect_timeout=10)
    except psycopg.Error as error:
        reason = str(error).partition("\n")[0].rpartition("failed: ")[2]
        raise DatabaseError(f"The SQL console's login cannot connect: {reason}") from None
    connection.read_only = True
    load_exactly(connection)
    load_for_writing(connection)
    return connection


@contextmanager
def _deadline(connection: Connection, seconds: float) -> Iterator[None]:
    done = threading.Event()

    def cancel() -> None:
        wait = seconds
        while not done.wait(wait):
            with suppress(psycopg.Error):
                connection.cancel_safe()
            wait = 0.1  # One that arrives between two statements is lost.

    watcher = threading.Thread(target=cancel, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _fetch(connection: Connection, statement: str, limits: Limits) -> Result:
    started = time.monotonic()
    # This proves it to be one whole SELECT, so that it cannot reach out of the brackets that it is put in next.
    _declare(connection, statement)
    described = connection.pgconn.describe_portal(b"result")
    columns = [(described.fname(place) or b"").decode() for place in range(described.nfields)]
    types = [type_name(connection, described.ftype(place)) for place in range(described.nfields)]
    if not columns:
        raise UsageError("The query selects no column.")
    connection.execute("CLOSE result")
    _declare_bounded(connection, statement, len(columns), limits)
    fetched = connection.execute("FETCH ALL FROM result").fetchall()
    rows: list[Row] = [row[1:] for row in fetched[: limits.rows] if row[0]]
    return Result(columns, types, rows, len(rows) < len(fetched), round(time.monotonic() - started, 3))


def _declare(connection: Connection, query: str) -> None:
    # A prepared statement cannot be several, and without parameters a percent sign stands for itself.
    connection.execute((_DECLARE + query).encode(), prepare=True)


def _declare_bounded(connection: Connection, statement: str, width: int, limits: Limits) -> None:
    """The server adds up the rows' sizes and holds back what is too much: one value can be a gigabyte."""
    names = [f"c{place}" for place in range(width)]
    before = f"""
        SELECT fits, {", ".join(f"CASE WHEN fits THEN {name} END" for name in names)} FROM (
            SELECT *, sum(octet_length(ROW(q.*)::text)) OVER (ROWS UNBOUNDED PRECEDING) <= {limits.size} AS fits
            FROM (SELECT * FROM ("""
    after = f"\n) AS given LIMIT {limits.rows + 1}) AS q ({', '.join(names)})) AS measured"
    try:
        with connection.transaction():
            _declare(connection, before + statement + after)
    except errors.SyntaxError as error:  # It points at the statement's closing semicolon.
        end = int(error.diag.statement_position or 0) - len(_DECLARE + before) - 1
        _declare(connection, before + statement[:end] + after)


def _explain(error: psycopg.Error, statement: str) -> str:
    """PostgreSQL's message, with a mark under the place that it means."""
    found = error.diag
    lines = [found.message_primary or str(error).strip()]
    place = int(found.statement_position or 0) - len(_DECLARE) - 1
    if 0 <= place <= len(statement):
        start = statement.rfind("\n", 0, place) + 1
        lines += [statement[start:].partition("\n")[0].rstrip(), " " * (place - start) + "^"]
    is_first_word = isinstance(error, errors.SyntaxError) and place >= 0 and not statement[:place].strip()
    if is_first_word or "multiple commands" in lines[0]:
        lines.append("The console runs one SELECT at a time, and changes nothing.")
    return "\n".join(filter(None, [*lines, found.message_detail, found.message_hint]))[:_LONGEST_MESSAGE]
