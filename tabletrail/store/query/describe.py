"""A site as it stands at one moment, described from PostgreSQL's own catalogue."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from psycopg import errors, sql
from psycopg.abc import Buffer
from psycopg.adapt import Loader

from tabletrail.errors import BusyError, TabletrailError, UsageError
from tabletrail.extract.values.times import Duration
from tabletrail.output.datasets import SQL_TYPES, Column, Dataset, Digits, ForeignKey, View
from tabletrail.output.formats import Row
from tabletrail.schema.plan.model import OTHER_ROWS
from tabletrail.store.server.adapters import BATCH_ROWS, load_exactly, type_name
from tabletrail.store.server.connection import Connection, connect
from tabletrail.store.sites import find_site

_WAIT_SECONDS = 60
# A user may add columns of any type. These lose nothing in one of ours, and all others become text.
_WIDENED = {"smallint": "bigint", "integer": "bigint", "json": "jsonb"}
# Python has no time 24:00 and no duration of a month. A column that holds one is exported as text.
_BEYOND_PYTHON = {"time": "^24", "interval": "^(?!-?[0-9]+:[0-9]{2}:)"}

_TABLES = """
SELECT c.relname, c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = %s AND c.relkind = 'r' AND (c.relname !~ '^_' OR c.relname = %s)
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
FROM (SELECT abs({column}) FROM {table} WHERE {column} IS NOT NULL) numbers (n)
"""


@dataclass(frozen=True)
class Snapshot:
    name: str
    datasets: list[Dataset]
    views: list[View]


@contextmanager
def snapshot(url: str, name: str | None, only: Sequence[str] = ()) -> Iterator[Snapshot]:
    """The site's relations, or `only` some. Their rows can be read until the block ends, and a crawl changes none."""
    with connect(url) as connection:
        site = find_site(connection, name).name
        load_exactly(connection)
        connection.execute(sql.SQL("SET TimeZone = UTC; SET search_path = {}").format(sql.Identifier(site)))
        tables = _freeze(connection, site, only)
        datasets = [_dataset(connection, site, oid, tables) for oid in tables]
        views = [View(*row) for row in connection.execute(_VIEWS, [site, list(tables)])]
        yield Snapshot(site, datasets, views)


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
    found: dict[str, int] = dict(connection.execute(_TABLES, [site, OTHER_ROWS]).fetchall())
    if not found:
        raise TabletrailError(f"the site {site} has no relations yet. For its tables: tabletrail export-tables")
    if unknown := [name for name in only if name not in found]:
        raise UsageError(f"the site {site} has no relation {unknown[0]!r}. It has: {', '.join(found)}.")
    return {oid: name for name, oid in found.items() if name in only or not only}


def _dataset(connection: Connection, site: str, oid: int, tables: dict[int, str]) -> Dataset:
    table = sql.Identifier(site, tables[oid])
    columns = {}
    for number, name, type_oid, required, comment in connection.execute(_COLUMNS, [oid]):
        kind = type_name(connection, type_oid)
        kind = kind if kind in SQL_TYPES else _WIDENED.get(kind, "text")
        if kind in _BEYOND_PYTHON and _any_matches(connection, table, name, _BEYOND_PYTHON[kind]):
            kind = "text"
        digits = _digits(connection, table, name) if kind == "numeric" else None
        columns[number] = Column(name, kind, required, comment, digits)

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


def _rows(connection: Connection, table: sql.Identifier, columns: list[Column], order: list[str]) -> Iterator[Row]:
    values = (sql.SQL("t.{}::{}").format(sql.Identifier(column.name), sql.SQL(column.type)) for column in columns)
    select = sql.SQL("SELECT {} FROM {} t").format(sql.SQL(", ").join(values), table)
    if order:
        select += sql.SQL(" ORDER BY ") + sql.SQL(", ").join(sql.Identifier("t", name) for name in order)
    with connection.cursor("rows") as portal:
        portal.itersize = BATCH_ROWS
        portal.adapters.register_loader("interval", _DurationLoader)
        yield from portal.execute(select)
