"""Runs a user's SQL, with a site's relations in reach by their bare names."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import psycopg
from psycopg import errors, sql

from tabletrail.base.wording import printable
from tabletrail.errors import DatabaseError, UsageError
from tabletrail.output.formats import Row
from tabletrail.output.frames import Rows
from tabletrail.store.server.adapters import BATCH_ROWS, load_exactly, load_for_writing, type_name
from tabletrail.store.server.connection import Connection, connect
from tabletrail.store.sites import all_sites, find_site

Parameters = Sequence[Any] | Mapping[str, Any] | None


class Stream(NamedTuple):
    columns: list[str] | None
    """None for a statement that returns no rows."""
    rows: Iterable[Row]
    status: str = ""
    """What such a statement did, such as `CREATE VIEW`."""


def query(url: str, statement: str, name: str | None = None, parameters: Parameters = None) -> Rows:
    """The whole result. Parameters fill `%s` or `%(name)s`; without any, a percent sign stands for itself."""
    with _session(url, statement, name) as connection:
        cursor = _execute(connection, statement, parameters)
        if cursor.description is None:
            return Rows([], [], [])
        types = [type_name(connection, column.type_code) for column in cursor.description]
        return Rows([column.name for column in cursor.description], types, cursor.fetchall())


@contextmanager
def stream(url: str, statement: str, name: str | None = None) -> Iterator[Stream]:
    """The result for printing, fetched as it is read, so that its size does not matter."""
    with _session(url, statement, name) as connection:
        load_for_writing(connection)
        with connection.transaction(), connection.cursor("result") as portal:
            if _declare(portal, statement):
                yield Stream([column.name for column in portal.description or []], portal)
                return
        cursor = _execute(connection, statement, None)
        if cursor.description is None:
            yield Stream(None, [], cursor.statusmessage or "")
        else:
            yield Stream([column.name for column in cursor.description], cursor)


def check_statement(statement: str) -> str:
    if not statement.strip():
        raise UsageError("the SQL is empty.")
    if re.search("[\0\ud800-\udfff]", statement):
        raise UsageError("the SQL holds a NUL or bytes that are not UTF-8.")
    return statement


@contextmanager
def _session(url: str, statement: str, name: str | None) -> Iterator[Connection]:
    check_statement(statement)
    with connect(url) as connection:
        load_exactly(connection)
        sites = [find_site(connection, name)] if name is not None else all_sites(connection)
        # With several sites and no name, SQL that spells out its schemas is still clear.
        chosen = sites[0].name if len(sites) == 1 else None
        if chosen:
            connection.execute(sql.SQL("SET search_path = {}, public").format(sql.Identifier(chosen)))
        try:
            yield connection
        except psycopg.Error as error:
            lines = _explain(error)
            if isinstance(error, errors.UndefinedTable):
                connection.rollback()
                lines.append(_what_exists(connection, chosen, [site.name for site in sites]))
            raise DatabaseError("\n".join(map(printable, lines))) from error


def _execute(connection: Connection, statement: str, parameters: Parameters) -> psycopg.Cursor[Any]:
    """Of several statements, the last gives the result."""
    return connection.execute(statement.encode(), parameters).set_result(-1)


def _declare(portal: psycopg.ServerCursor[Any], statement: str) -> bool:
    """False, with nothing run, unless it is one valid SELECT. A plain run then does the work or finds the fault."""
    portal.itersize = BATCH_ROWS
    # By default a cursor is planned for its first tenth of rows.
    portal.connection.execute("SET LOCAL cursor_tuple_fraction = 1")
    try:
        with portal.connection.transaction():
            portal.execute(statement.encode())
    except (errors.ProgrammingError, errors.NotSupportedError, errors.DataError):
        return False
    return True


def _explain(error: psycopg.Error) -> list[str]:
    """PostgreSQL's message, with a mark under the place that it means."""
    found = error.diag
    lines = [found.message_primary or str(error).strip()]
    if found.statement_position:
        lines += re.findall(r"^LINE \d+: .*$|^ +\^$", str(error), re.MULTILINE)[:2]
    return lines + [line for text in (found.message_detail, found.message_hint) if text for line in text.splitlines()]


def _what_exists(connection: Connection, chosen: str | None, sites: list[str]) -> str:
    if not sites:
        return "This database holds no site yet. Make one with: tabletrail crawl URL"
    if chosen is None:
        return f"Choose a site with --name: {', '.join(sites)}."
    listed = (
        "SELECT table_name FROM information_schema.tables WHERE table_schema = %s AND table_name !~ '^_' ORDER BY 1"
    )
    names = [name for (name,) in connection.execute(listed, [chosen])]
    return f"The site {chosen} has: {', '.join(names) or 'no relations yet'}."
