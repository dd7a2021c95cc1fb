"""The queries behind browsing: a site's present state, its rows in some order, and its stored pages."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from psycopg import errors

from tabletrail.errors import UsageError
from tabletrail.output.formats import Row
from tabletrail.schema.sql.ddl import literal, quote
from tabletrail.store.pages.records import decompress
from tabletrail.store.server.connection import Connection

Operator = Literal["=", "!=", "<", "<=", ">", ">=", "contains", "empty", "filled"]


class Label(NamedTuple):
    """The column of another relation that names the row to which a foreign key leads."""

    key: str
    relation: str
    column: str


class Condition(NamedTuple):
    column: str
    operator: Operator
    value: str = ""
    label: Label | None = None
    """For a foreign key: the column of its parent that is to be tested in its place."""


class Selection(NamedTuple):
    """Rows of one relation, in an order that ties cannot disturb."""

    schema: str
    relation: str
    conditions: tuple[Condition, ...] = ()
    sort: str = "_id"
    descending: bool = False


class StoredPage(Struct):
    url: str
    state: str
    depth: int
    reason: str
    tables: int | None
    """How many data tables it has. Null if it was never read."""
    checked_at: datetime


def site_version(connection: Connection, name: str) -> str | None:
    """Changes whenever the site is published or its settings are saved. None if there is no such site."""
    row = connection.execute("SELECT id || '.' || xmin FROM _tabletrail.site WHERE name = %s", [name]).fetchone()
    return row[0] if row else None


def row_ids(connection: Connection, selection: Selection, offset: int, limit: int) -> list[int]:
    conditions = " AND ".join(_condition(selection.schema, each) for each in selection.conditions) or "true"
    direction = "DESC" if selection.descending else "ASC"
    order = f"_id {direction}" if selection.sort == "_id" else f"{quote(selection.sort)} {direction} NULLS LAST, _id"
    query = f"""
        SELECT array(SELECT _id FROM {quote(selection.schema, selection.relation)} WHERE {conditions}
        ORDER BY {order} OFFSET {offset:d} LIMIT {limit:d})"""
    try:
        ids: list[int] = connection.execute(query, binary=True).fetchall()[0][0]
    except (errors.DataError, errors.UndefinedFunction) as error:
        raise UsageError(f"A filter does not fit its column: {error.diag.message_primary}.") from None
    return ids


def _condition(schema: str, condition: Condition) -> str:
    column = quote(condition.column)
    if label := condition.label:
        passes = _condition(schema, Condition(label.column, condition.operator, condition.value))
        return f"{column} IN (SELECT _id FROM {quote(schema, label.relation)} WHERE {passes})"
    match condition.operator:
        case "empty":
            return f"{column} IS NULL"
        case "filled":
            return f"{column} IS NOT NULL"
        case "contains":
            return f"strpos(lower({column}::text), lower({literal(condition.value)})) > 0"
        case "!=":
            return f"{column} IS DISTINCT FROM {literal(condition.value)}"
    return f"{column} {condition.operator} {literal(condition.value)}"


def rows_by_id(
    connection: Connection, schema: str, relation: str, columns: list[str], labels: list[Label], ids: Sequence[int]
) -> list[Row]:
    """In the order of the ids: the columns, then the labels."""
    outputs = [f"t.{quote(column)}" for column in columns] + [
        f"(SELECT p.{quote(column)}::text FROM {quote(schema, parent)} p WHERE p._id = t.{quote(key)})"
        for key, parent, column in labels
    ]
    wanted = ",".join(f"{id_:d}" for id_ in ids)
    query = f"SELECT {', '.join(outputs)} FROM {quote(schema, relation)} t WHERE _id = ANY('{{{wanted}}}')"
    found = {row[0]: row for row in connection.execute(query).fetchall()}
    return [found[id_] for id_ in ids if id_ in found]


def row_versions(
    connection: Connection, schema: str, relation: str, id_: int
) -> list[tuple[datetime, dict[str, Any], dict[str, Any]]]:
    """Each moment at which a row changed, the latest first, with its cells before and after."""
    query = f"""
        SELECT h.valid_to, h.cells, lag(h.cells, 1, to_jsonb(t.*)) OVER (ORDER BY h.valid_to DESC)
        FROM {quote(schema, "_history")} h JOIN {quote(schema, relation)} t USING (_id)
        WHERE h.relation = {literal(relation)} AND _id = {id_:d} ORDER BY 1 DESC LIMIT 50"""
    return connection.execute(query).fetchall()


def stored_pages(connection: Connection, site_id: int, word: str, offset: int, limit: int) -> list[StoredPage]:
    """Those with the word in their URL: failures first, then from the start page outwards."""
    query = """
        SELECT url, state, depth, reason,
            (SELECT json_array_length(headers) FROM _tabletrail.snapshot WHERE id = snapshot_id), checked_at
        FROM (
            SELECT * FROM _tabletrail.page WHERE site_id = %s AND strpos(lower(url), lower(%s)) > 0
            ORDER BY state <> 'failed', depth, url OFFSET %s LIMIT %s
        ) AS p"""
    return [StoredPage(*row) for row in connection.execute(query, [site_id, word, offset, limit])]


def stored_body(connection: Connection, site_id: int, url: str) -> tuple[bytes, str] | None:
    """The body and content type of a page's last good reading."""
    row = connection.execute(
        """SELECT body, content_type FROM _tabletrail.page AS p JOIN _tabletrail.snapshot AS s ON s.id = snapshot_id
        WHERE p.site_id = %s AND key = md5(%s)::uuid""",
        [site_id, url],
    ).fetchone()
    return (decompress(row[0]), row[1]) if row else None
