"""Where a published row was read, and the last version of rows that may have gone."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from tabletrail.extract.model import Page
from tabletrail.schema.sql.ddl import literal, quote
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
    """The copy of the page behind a link that the last publication used, or the last one `before` a moment."""
    redirect = "SELECT redirect FROM _tabletrail.page WHERE site_id = %s AND key = md5(%s)::uuid AND redirect <> ''"
    for _ in range(_MOST_REDIRECTS):
        if not (onward := connection.execute(redirect, [site_id, url]).fetchone()):
            break
        url = onward[0]
    query = f"""
        SELECT {_COPY} FROM _tabletrail.snapshot s WHERE site_id = %(site)s AND url = %(url)s AND created_at <= (
            SELECT max(published_at) FROM _tabletrail.run
            WHERE site_id = %(site)s AND published_at < coalesce(%(before)s::timestamptz, 'infinity')
        ) ORDER BY id DESC LIMIT 1"""
    found = connection.execute(query, {"site": site_id, "url": url, "before": before}).fetchone()
    return _copy(*found) if found else None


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
