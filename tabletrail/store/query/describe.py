"""A site as it stands at one moment, described from PostgreSQL's own catalogue."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from psycopg import errors, sql
from psycopg.abc import Buffer
from psycopg.adapt import Loader

from tabletrail.errors import BusyError, TabletrailError, UsageError
from tabletrail.extract.values.times import Duration
from tabletrail.output.datasets import (
    BEYOND_PYTHON,
    Dataset,
    Digits,
    ExportColumn,
    ExportView,
    ForeignKey,
    exported_type,
)
from tabletrail.output.formats import Row, distinct
from tabletrail.schema.plan.model import OTHER_ROWS
from tabletrail.store.query.execute import check_statement
from tabletrail.store.server.adapters import BATCH_ROWS, load_exactly, type_name
from tabletrail.store.server.connection import Connection, connect
from tabletrail.store.sites import find_site

_WAIT_SECONDS = 60

_TABLES = """
SELECT c.relname, c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = %s AND (c.relkind = 'r' OR c.relkind = 'v' AND c.relname = ANY(%s))
    AND (c.relname !~ '^_' OR c.relname = %s)
ORDER BY c.relname ~ '^_', c.relname
"""
_COLUMNS = """
SELECT attnum, attname, atttypid, attnotnull, coalesce(col_description(attrelid, attnum), '')
FROM pg_attribute WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""
_KEYS = """
SELECT indisprimary, indkey[0:indnkeyatts - 1] FROM pg_index
WHERE indrelid = %s AND indisunique AND indisvalid AND indexprs IS NULL AND indpred IS NULL ORDER BY indexrelid
"""
_FOREIGN_KEYS = """
SELECT conkey, confrelid,
    ARRAY(SELECT attname::text FROM unnest(confkey) WITH ORDINALITY k (number, place)
          JOIN pg_attribute ON attrelid = confrelid AND attnum = number ORDER BY place)
FROM pg_constraint WHERE conrelid = %s AND contype = 'f' ORDER BY conkey
"""
# Built-in functions and types leave no dependency, so these views need nothing but the exported tables.
_VIEWS = """
SELECT c.relname, pg_get_viewdef(c.oid, true) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = %s AND c.relkind = 'v' AND NOT EXISTS (
    SELECT FROM pg_rewrite r JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
    WHERE r.ev_class = c.oid
        AND NOT (d.refclassid = 'pg_class'::regclass AND (d.refobjid = c.oid OR d.refobjid = ANY (%s::oid[]))))
ORDER BY c.relname
"""
_DIGITS = """
SELECT bool_or(scale(n) IS NULL), max(length(ltrim(trunc(n)::text, '0'))), max(scale(n)),
    max(length(btrim(replace(n::text, '.', ''), '0')))
FROM (SELECT abs({column}::text::numeric) FROM {table} WHERE {column} IS NOT NULL) numbers (n)
"""


@dataclass(frozen=True)
class Snapshot:
    name: str
    datasets: list[Dataset]
    views: list[ExportView]


@contextmanager
def snapshot(url: str, name: str | None, only: Sequence[str] = ()) -> Iterator[Snapshot]:
    """The site's relations, or `only` some relations and views. A crawl changes none of their rows within the block."""
    with _opened(url, name) as (connection, site):
        tables = _freeze(connection, site, only)
        datasets = [_dataset(connection, site, oid, tables) for oid in tables]
        views = [ExportView(*row) for row in connection.execute(_VIEWS, [site, list(tables)])]
        yield Snapshot(site, datasets, [view for view in views if view.name not in only])


@contextmanager
def query_snapshot(url: str, name: str | None, query: str, title: str) -> Iterator[Snapshot]:
    """The result of one SELECT, as a relation called `title`. It runs with the rights of this login."""
    body = sql.SQL(f"({check_statement(query).strip().rstrip(';')}\n) AS query")
    with _opened(url, name) as (connection, site):
        try:  # A prepared statement cannot be several.
            described = connection.execute(sql.SQL("SELECT * FROM {} LIMIT 0").format(body), prepare=True).description
            columns = sql.SQL(", ").join(map(sql.Identifier, distinct([column.name for column in described or ()])))
            copy = sql.SQL("CREATE TEMPORARY TABLE _result ({}) AS SELECT * FROM {}").format(columns, body)
            connection.execute(copy, prepare=True)
        except errors.Error as error:
            raise UsageError(f"the query must be one SELECT that runs: {error.diag.message_primary}.") from None
        [(oid,)] = connection.execute("SELECT 'pg_temp._result'::regclass::oid")
        with connection.transaction():
            yield Snapshot(site, [replace(_dataset(connection, "pg_temp", oid, {oid: "_result"}), name=title)], [])


@contextmanager
def _opened(url: str, name: str | None) -> Iterator[tuple[Connection, str]]:
    with connect(url) as connection:
        site = find_site(connection, name).name
        load_exactly(connection)
        connection.execute(sql.SQL("SET TimeZone = UTC; SET search_path = {}, public").format(sql.Identifier(site)))
        yield connection, site


def _freeze(connection: Connection, site: str, only: Sequence[str]) -> dict[int, str]:
    """Open the transaction, which ends with the connection, and return the tables by oid.

    Locks come first, because a table that is rewritten after a snapshot looks empty to it. They are not waited for,
    because a deadlock might cost the crawl that is publishing, and not this export.
    """
    deadline = time.monotonic() + _WAIT_SECONDS
    while time.monotonic() < deadline:
        tables = _tables(connection, site, only)
        connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            names = sql.SQL(", ").join(sql.Identifier(site, table) for table in tables.values())
            connection.execute(sql.SQL("LOCK {} IN ACCESS SHARE MODE NOWAIT").format(names))
            if _tables(connection, site, only) == tables:
                return tables
        except (errors.LockNotAvailable, errors.UndefinedTable):
            time.sleep(0.1)
        connection.execute("ROLLBACK")
    raise BusyError(f"the relations of {site} are being rebuilt. Export them when that has ended.")


def _tables(connection: Connection, site: str, only: Sequence[str]) -> dict[int, str]:
    found: dict[str, int] = dict(connection.execute(_TABLES, [site, list(only), OTHER_ROWS]).fetchall())
    if not found:
        raise TabletrailError(f"the site {site} has no relations yet. For its tables: tabletrail export-tables")
    if unknown := [name for name in only if name not in found]:
        raise UsageError(f"the site {site} has no relation {unknown[0]!r}. It has: {', '.join(found)}.")
    return {oid: name for name, oid in found.items() if name in only or not only}


def _dataset(connection: Connection, site: str, oid: int, tables: dict[int, str]) -> Dataset:
    table = sql.Identifier(site, tables[oid])
    columns = {}
    for number, name, type_oid, required, comment in connection.execute(_COLUMNS, [oid]):
        kind = exported_type(type_name(connection, type_oid))
        if kind in BEYOND_PYTHON and _any_matches(connection, table, name, BEYOND_PYTHON[kind]):
            kind = "text"
        digits = _digits(connection, table, name) if kind == "numeric" else None
        columns[number] = ExportColumn(name, kind, required, comment, digits)

    def names(numbers: list[int]) -> list[str]:
        return [columns[number].name for number in numbers]

    keys = connection.execute(_KEYS, [oid]).fetchall()
    primary_key = next((names(numbers) for primary, numbers in keys if primary), [])
    [(comment,)] = connection.execute("SELECT coalesce(obj_description(%s, 'pg_class'), '')", [oid])
    return Dataset(
        name=tables[oid],
        columns=list(columns.values()),
        rows=partial(_rows, connection, table, list(columns.values()), primary_key),
        comment=comment,
        primary_key=primary_key,
        unique=[names(numbers) for primary, numbers in keys if not primary],
        foreign_keys=[
            ForeignKey(names(numbers), tables[target], target_columns)
            for numbers, target, target_columns in connection.execute(_FOREIGN_KEYS, [oid])
            if target in tables
        ],
    )


def _digits(connection: Connection, table: sql.Identifier, column: str) -> Digits | None:
    [(endless, *counts)] = connection.execute(sql.SQL(_DIGITS).format(column=sql.Identifier(column), table=table))
    return None if endless else Digits(*(count or 0 for count in counts))


def _any_matches(connection: Connection, table: sql.Identifier, column: str, pattern: str) -> bool:
    select = sql.SQL("SELECT FROM {} WHERE {}::text ~ {} LIMIT 1").format(table, sql.Identifier(column), pattern)
    return connection.execute(select).fetchone() is not None


class _DurationLoader(Loader):
    def load(self, data: Buffer) -> Duration:
        return Duration.parse(bytes(data).decode())


def _rows(
    connection: Connection, table: sql.Identifier, columns: list[ExportColumn], order: list[str]
) -> Iterator[Row]:
    # A float becomes a numeric with all of its digits only by way of text.
    casts = {column.name: "text::numeric" if column.type == "numeric" else column.type for column in columns}
    values = (sql.SQL("t.{}::{}").format(sql.Identifier(name), sql.SQL(cast)) for name, cast in casts.items())
    select = sql.SQL("SELECT {} FROM {} t").format(sql.SQL(", ").join(values), table)
    if order:
        select += sql.SQL(" ORDER BY ") + sql.SQL(", ").join(sql.Identifier("t", name) for name in order)
    with connection.cursor("rows") as portal:
        portal.itersize = BATCH_ROWS
        portal.adapters.register_loader("interval", _DurationLoader)
        yield from portal.execute(select)
