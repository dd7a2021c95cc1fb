"""Where a published row was read, and the last version of rows that may have gone."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from tabletrail.extract.model import Page
from tabletrail.schema.sql.ddl import literal, quote
from tabletrail.store.pages.records import decompress
from tabletrail.store.server.connection import Connection

_MOST_REDIRECTS = 10
_COPY = "s.id, s.url, s.created_at, (s.outline -> 'page')::text"


class PageCopy(NamedTuple):
    snapshot: int
    url: str
    read_at: datetime
    page: Page
    """Without its record sets and lines."""


class RowOrigin(NamedTuple):
    copy: PageCopy
    position: int | None
    """Of its record set on the page. None if the row stands for the page itself."""
    row: int


class RowVersion(NamedTuple):
    values: dict[str, Any]
    removed_at: datetime | None


def row_origin(connection: Connection, schema: str, relation: str, id_: int) -> RowOrigin | None:
    """None once the page's copy has been pruned."""
    query = f"""
        SELECT o.position, o.row, {_COPY} FROM {quote(schema, "_origins")} o
        JOIN _tabletrail.snapshot s ON s.id = o.snapshot_id
        WHERE o.relation = {literal(relation)} AND o._id = {id_:d}"""
    found = connection.execute(query).fetchone()
    return RowOrigin(_copy(*found[2:]), found[0], found[1]) if found else None


def published_copy(connection: Connection, site_id: int, url: str, before: datetime | None) -> PageCopy | None:
    """The copy of the page behind a link that the last publication used, or the last one `before` a moment.

    Of a page that no such publication used, it is the latest copy.
    """
    redirect = "SELECT redirect FROM _tabletrail.page WHERE site_id = %s AND key = md5(%s)::uuid AND redirect <> ''"
    for _ in range(_MOST_REDIRECTS):
        if not (onward := connection.execute(redirect, [site_id, url]).fetchone()):
            break
        url = onward[0]
    query = f"""
        SELECT {_COPY} FROM _tabletrail.snapshot s WHERE site_id = %(site)s AND url = %(url)s ORDER BY created_at <= (
            SELECT max(published_at) FROM _tabletrail.run
            WHERE site_id = %(site)s AND published_at < coalesce(%(before)s::timestamptz, 'infinity')
        ) DESC, id DESC LIMIT 1"""
    found = connection.execute(query, {"site": site_id, "url": url, "before": before}).fetchone()
    return _copy(*found) if found else None


def page_copy(connection: Connection, snapshot: int) -> PageCopy:
    [found] = connection.execute(f"SELECT {_COPY} FROM _tabletrail.snapshot s WHERE id = %s", [snapshot])
    return _copy(*found)


def copy_body(connection: Connection, snapshot: int) -> tuple[bytes, str]:
    """With its content type."""
    query = "SELECT body, content_type FROM _tabletrail.snapshot WHERE id = %s"
    [(body, content_type)] = connection.execute(query, [snapshot])
    return decompress(body), content_type


def rows_from(
    connection: Connection, schema: str, relations: list[str], snapshot: int, start: int, stop: int
) -> dict[int, dict[int, tuple[str, int]]]:
    """The relation and `_id` of the first row made from each of these records, by record set and place in it."""
    query = f"""
        SELECT DISTINCT ON (o.position, o.row) o.position, o.row, relation, _id FROM {quote(schema, "_origins")} o
        WHERE snapshot_id = %s AND relation = ANY(%s) AND o.position IS NOT NULL AND o.row >= %s AND o.row < %s
        ORDER BY o.position, o.row, relation, _id"""
    found: dict[int, dict[int, tuple[str, int]]] = {}
    for position, row, relation, id_ in connection.execute(query, [snapshot, relations, start, stop]):
        found.setdefault(position, {})[row] = relation, id_
    return found


def _copy(snapshot: int, url: str, read_at: datetime, page: str) -> PageCopy:
    return PageCopy(snapshot, url, read_at, msgspec.json.decode(page, type=Page))


def last_versions(connection: Connection, schema: str, relation: str, ids: Collection[int]) -> dict[int, RowVersion]:
    """Each row as it stands, or as it stood when it was removed."""
    wanted = "ANY('{" + ",".join(f"{id_:d}" for id_ in ids) + "}')"
    query = f"""
        SELECT DISTINCT ON (_id) * FROM (
            SELECT _id, to_jsonb(t.*), NULL AS valid_to FROM {quote(schema, relation)} t WHERE _id = {wanted}
            UNION ALL
            SELECT _id, cells, valid_to FROM {quote(schema, "_history")}
            WHERE relation = {literal(relation)} AND _id = {wanted}
        ) AS versions ORDER BY _id, valid_to DESC NULLS FIRST"""
    return {id_: RowVersion(values, removed_at) for id_, values, removed_at in connection.execute(query)}
