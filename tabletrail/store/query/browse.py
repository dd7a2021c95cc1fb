"""The queries behind browsing: a site's present state, its rows in some order, and its stored pages."""

from array import array
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Struct
from psycopg import errors

from tabletrail.errors import UsageError
from tabletrail.output.formats import Row
from tabletrail.schema.sql.ddl import any_of, literal, quote
from tabletrail.store.server.connection import Connection

_MOST_VALUES = 200
_MOST_TALLIED = 50_000
"""A tally travels with each count, so it must stay under a megabyte or so."""


class Label(NamedTuple):
    """The column of another relation that names the row to which a foreign key leads."""

    key: str
    relation: str
    column: str
    type: str

    @property
    def name(self) -> str:
        return f"{self.key}.{self.column}"

    @property
    def sql(self) -> str:
        """As it is written in a `Selection`."""
        return quote(self.key, self.column)


class Selection(NamedTuple):
    """Rows of one relation, in an order that ties cannot disturb. Its SQL calls the relation `_row`."""

    schema: str
    relation: str
    labels: tuple[Label, ...] = ()
    conditions: tuple[str, ...] = ()
    sort: str = ""
    descending: bool = False

    @property
    def source(self) -> str:
        """PostgreSQL leaves out the joins that a query makes no use of."""
        joins = (
            f"LEFT JOIN {quote(self.schema, parent)} {quote(key)} ON {quote(key)}._id = _row.{quote(key)}"
            for key, parent, *_ in self.labels
        )
        where = " AND ".join(self.conditions) or "true"
        return f"FROM {quote(self.schema, self.relation)} _row {' '.join(joins)} WHERE {where}"

    def query(self, outputs: str = "_row.*") -> str:
        direction = "DESC" if self.descending else "ASC"
        order = f"{self.sort} {direction} NULLS LAST, _row._id" if self.sort else f"_row._id {direction}"
        return f"SELECT {outputs} {self.source} ORDER BY {order}"


class ValueCounts(Struct):
    distinct: int
    values: list[tuple[str | None, int]]
    """The commonest, as text, each with its number of rows."""


class StoredPage(Struct):
    url: str
    state: str
    depth: int
    reason: str
    tables: int | None
    """How many tables and lists were read from it. Null if it was never read."""
    checked_at: datetime


def site_version(connection: Connection, name: str) -> str | None:
    """Changes whenever the site is published or its settings are saved. None if there is no such site."""
    row = connection.execute("SELECT id || '.' || xmin FROM _tabletrail.site WHERE name = %s", [name]).fetchone()
    return row[0] if row else None


def row_ids(connection: Connection, selection: Selection, offset: int, limit: int) -> Sequence[int]:
    query = f"SELECT array({selection.query('_row._id')} OFFSET {offset:d} LIMIT {limit:d})"
    return array("q", _filtered(connection, query)[0][0])


def row_count(connection: Connection, selection: Selection, tally: str | None) -> int:
    """With the `tally` of the one column that the conditions compare, no row is read."""
    if tally:
        query = f"SELECT coalesce(sum(_count), 0) FROM {tally} WHERE {' AND '.join(selection.conditions)}"
    else:
        query = f"SELECT count(*) {selection.source}"
    return int(_filtered(connection, query)[0][0])


def tally(connection: Connection, schema: str, relation: str, column: str) -> str | None:
    """SQL for a table `_row` of each value that the column has, with the `_count` of its rows.

    None unless the planner's statistics show that there are few. A negative `n_distinct` is a share of the rows.
    """
    query = f"""
        SELECT format('unnest(%L::%s, %L::bigint[])', array_agg(value), pg_typeof(array_agg(value)), array_agg(n))
        FROM (SELECT {quote(column)}, count(*) FROM {quote(schema, relation)} GROUP BY 1) AS counts (value, n)
        WHERE EXISTS (
            SELECT FROM pg_stats WHERE n_distinct BETWEEN 1 AND {_MOST_TALLIED}
                AND (schemaname, tablename, attname) = ({literal(schema)}, {literal(relation)}, {literal(column)})
        ) HAVING count(*) BETWEEN 1 AND {_MOST_TALLIED} AND sum(length(value::text)) <= {20 * _MOST_TALLIED}"""
    row = connection.execute(query).fetchone()
    return f"{row[0]} AS _row ({quote(column)}, _count)" if row else None


def value_counts(connection: Connection, selection: Selection, column: str) -> ValueCounts:
    query = f"""
        SELECT {column}::text, count(*), count(*) OVER () {selection.source}
        GROUP BY {column} ORDER BY 2 DESC, {column} LIMIT {_MOST_VALUES}"""
    rows = _filtered(connection, query)
    return ValueCounts(rows[0][2] if rows else 0, [(value, count) for value, count, _ in rows])


def _filtered(connection: Connection, query: str) -> list[Any]:
    try:
        return connection.execute(query, binary=True).fetchall()
    except (errors.DataError, errors.UndefinedFunction) as error:
        raise UsageError(f"A filter does not fit its column: {error.diag.message_primary}.") from None


def rows_by_id(connection: Connection, selection: Selection, columns: list[str], ids: Sequence[int]) -> list[Row]:
    """In the order of the ids: the columns, then the labels."""
    outputs = [*(f"_row.{quote(column)}" for column in columns), *(f"{label.sql}::text" for label in selection.labels)]
    source = selection._replace(conditions=(f"_row._id = {any_of(ids)}",)).source
    found = {row[0]: row for row in connection.execute(f"SELECT {', '.join(outputs)} {source}").fetchall()}
    return [found[id_] for id_ in ids if id_ in found]


def row_versions(
    connection: Connection, schema: str, relation: str, id_: int
) -> list[tuple[datetime, dict[str, Any], dict[str, Any] | None]]:
    """Each moment at which a row changed, the latest first, with its cells before and after."""
    query = f"""
        SELECT h.valid_to, h.cells, lag(h.cells, 1, to_jsonb(t.*)) OVER (ORDER BY h.valid_to DESC)
        FROM {quote(schema, "_history")} h LEFT JOIN {quote(schema, relation)} t USING (_id)
        WHERE h.relation = {literal(relation)} AND _id = {id_:d} ORDER BY 1 DESC LIMIT 50"""
    return connection.execute(query).fetchall()


def stored_pages(
    connection: Connection, site_id: int, word: str, state: str, offset: int, limit: int
) -> list[StoredPage]:
    """Those with the word in their URL, in this state or any: failures first, then from the start page outwards."""
    query = """
        SELECT url, state, depth, reason, CASE WHEN snapshot_id IS NOT NULL THEN (
            SELECT count(*) FROM _tabletrail.page_table WHERE snapshot_id = p.snapshot_id
        ) END, checked_at
        FROM (
            SELECT * FROM _tabletrail.page
            WHERE site_id = %s AND strpos(lower(url), lower(%s)) > 0 AND %s IN ('', state)
            ORDER BY state <> 'failed', depth, url OFFSET %s LIMIT %s
        ) AS p"""
    return [StoredPage(*row) for row in connection.execute(query, [site_id, word, state, offset, limit])]


def neighbouring_page(connection: Connection, site_id: int, url: str, besides: list[str]) -> str | None:
    """A stored page of the same depth whose address is among the nearest in order, and so likely of its template."""
    row = connection.execute(
        """SELECT url FROM _tabletrail.page
        WHERE site_id = %(site)s AND snapshot_id IS NOT NULL AND url <> ALL(%(seen)s)
            AND depth = (SELECT depth FROM _tabletrail.page WHERE site_id = %(site)s AND key = md5(%(url)s)::uuid)
        ORDER BY starts_with(url, %(folder)s) DESC, url > %(url)s DESC, url LIMIT 1""",
        {"site": site_id, "url": url, "seen": besides, "folder": url.rstrip("/").rpartition("/")[0]},
    ).fetchone()
    return row[0] if row else None
