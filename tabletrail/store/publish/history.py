"""Where each row is from, its earlier versions, and what a run changed."""

from collections.abc import Generator, Iterator, Mapping
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from tabletrail.output.formats import to_text
from tabletrail.schema.plan.model import Relation
from tabletrail.schema.sql.ddl import literal, quote
from tabletrail.store.server.adapters import load_exactly
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

ChangeKind = Literal["added", "changed", "removed", "returned"]
Version = dict[str, Any]

BOOKKEEPING = """
    CREATE SCHEMA IF NOT EXISTS {schema};
    CREATE TABLE {schema}._origins (
        relation text COLLATE "C" NOT NULL,
        _id bigint NOT NULL,
        key uuid NOT NULL,
        valid_from timestamptz NOT NULL,
        snapshot_id bigint NOT NULL,
        position integer,
        row integer NOT NULL,
        beside integer[]  -- the positions of the other key/value tables that make the row
    );
    COMMENT ON TABLE {schema}._origins IS
        'Every row that was ever published: its identity, since when its values hold, and its place on its page.';
    CREATE TABLE {schema}._history (
        relation text COLLATE "C" NOT NULL,
        _id bigint NOT NULL,
        valid_from timestamptz NOT NULL,
        valid_to timestamptz NOT NULL,
        cells jsonb NOT NULL,
        PRIMARY KEY (relation, _id, valid_from)
    );
    CREATE INDEX _history_valid_to ON {schema}._history (valid_to);
    COMMENT ON TABLE {schema}._history IS 'The earlier versions of changed and removed rows.';
    CREATE VIEW {schema}._cells AS
        SELECT o.relation, o._id, s.url, s.created_at AS read_at, (t.content ->> 'index')::integer AS table_index,
            coalesce(j.headers, t.content -> 'headers') AS headers,
            coalesce(j.cells, t.content -> 'rows' -> o.row) AS cells,
            t.content -> 'totals' AS totals, t.content -> 'notes' AS notes
        FROM {schema}._origins o
        JOIN _tabletrail.snapshot s ON s.id = o.snapshot_id
        JOIN _tabletrail.page_table t ON (t.snapshot_id, t.position) = (o.snapshot_id, o.position)
        LEFT JOIN LATERAL (
            SELECT json_agg(h.header ORDER BY b.position, h.n) AS headers,
                json_agg(b.content -> 'rows' -> 0 -> (h.n::integer - 1) ORDER BY b.position, h.n) AS cells
            FROM _tabletrail.page_table b, json_array_elements(b.content -> 'headers') WITH ORDINALITY h (header, n)
            WHERE o.beside IS NOT NULL AND b.snapshot_id = o.snapshot_id AND b.position = ANY(o.position || o.beside)
        ) j ON true;
    COMMENT ON VIEW {schema}._cells IS 'The text of each row as it stood on its page.'"""

# A row's version that ended at a moment, beside the one that began then.
CHANGES = """
    WITH before AS (
        SELECT _id, cells FROM {history} WHERE relation = {name} AND valid_to = {at}
    ), after AS (
        SELECT _id, cells FROM {history} WHERE relation = {name} AND valid_from = {at}
        UNION ALL
        SELECT t._id, to_jsonb(t.*) FROM {table} t JOIN {origins} o ON o.relation = {name} AND o._id = t._id
        WHERE o.valid_from = {at}
    ), earlier AS (
        SELECT DISTINCT _id FROM {history} WHERE relation = {name} AND valid_to < {at}
    )
    SELECT _id, before.cells, after.cells, earlier._id IS NOT NULL
    FROM before FULL JOIN after USING (_id) LEFT JOIN earlier USING (_id) ORDER BY _id"""


class Change(Struct, gc=False):
    """One cell that a run changed. A row that came or went has one for each of its values."""

    relation: str
    id: int
    row: str
    """The value that best names the row."""
    change: ChangeKind
    column: str
    old: Any
    new: Any


def prepare(connection: Connection, schema: str) -> list[str]:
    """Makes a site's schema and its bookkeeping tables, unless they exist. Returns what to run once they are filled."""
    if connection.execute("SELECT to_regclass(%s)", [quote(schema, "_origins")]).fetchall()[0][0]:
        return []
    connection.execute(BOOKKEEPING.format(schema=quote(schema)))
    return [f"ALTER TABLE {quote(schema, '_origins')} ADD PRIMARY KEY (relation, _id)"]


def changes(
    connection: Connection,
    site: StoredSite,
    relations: list[Relation],
    at: datetime,
    counts: Mapping[str, Mapping[str, int]],
) -> Generator[Change]:
    """What the publication at that moment changed. `counts` are from its report, by relation.

    Once the versions that it replaced have been pruned, only the rows that it added are known.
    """
    load_exactly(connection)
    history, moment = quote(site.name, "_history"), f"{literal(at.isoformat())}::timestamptz"
    replaced = connection.execute(f"SELECT FROM {history} WHERE valid_to = {moment} LIMIT 1").rowcount
    is_pruned = not replaced and any(each.get("changed") or each.get("removed") for each in counts.values())
    for relation in relations:
        query = CHANGES.format(
            history=history,
            origins=quote(site.name, "_origins"),
            table=quote(site.name, relation.name),
            name=literal(relation.name),
            at=moment,
        )
        naming, first_new = relation.naming_column or "", counts.get(relation.name, {}).get("first_new_id")
        for id, before, after, seen_earlier in connection.cursor().stream(query):
            is_new = id >= first_new if first_new else not (seen_earlier or is_pruned)
            if is_new or not is_pruned:
                arrival: ChangeKind = "added" if is_new else "returned"
                kind: ChangeKind = "removed" if not after else "changed" if before else arrival
                yield from _cells(relation, naming, id, kind, before or {}, after or {})


def _cells(
    relation: Relation, naming: str, id: int, kind: ChangeKind, before: Version, after: Version
) -> Iterator[Change]:
    label = to_text((after or before).get(naming))
    for column in relation.columns:
        old, new = _value(before, column.name), _value(after, column.name)
        if old != new and (None in (old, new) or to_text(old) != to_text(new)):
            yield Change(relation.name, id, label, kind, column.name, old, new)


def _value(version: Version, column: str) -> Any:
    """A value that did not fit the type that its column later got is kept under "name (type)"."""
    if column in version:
        return version[column]
    return next((value for name, value in version.items() if name.startswith(f"{column} (")), None)


def prune(connection: Connection, site: StoredSite, before: datetime) -> int:
    """Forgets the versions that ended before a moment, and counts them."""
    query = f"DELETE FROM {quote(site.name, '_history')} WHERE valid_to < %s"
    return connection.execute(query, [before]).rowcount if site.plan else 0
