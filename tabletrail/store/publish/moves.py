"""Finds the rows that have left one relation for another, as when a relation is split or two are merged."""

from tabletrail.base.wording import counted
from tabletrail.schema.plan.matching import RowDigest, likeness, pair_by
from tabletrail.schema.plan.model import Column
from tabletrail.schema.sql.ddl import literal, quote
from tabletrail.store.publish.numbering import assign_ids, digest_sql, telling_columns
from tabletrail.store.publish.staging import Stage, any_of
from tabletrail.store.server.connection import Connection

_ALIKE = 0.5


def follow_moves(connection: Connection, schema: str, stages: list[Stage]) -> list[str]:
    """Marks such rows as moved, and says so. One whose `_id` is free there keeps it, with a copy of its history."""
    notes = []
    sources = [staged for staged in stages if staged.missing]
    for target in (staged for staged in stages if staged.fresh and sources):
        for source in (source for source in sources if source is not target):
            moves = _moves(connection, schema, source, target)
            source.moved |= moves.keys()
            route = f"from {source.relation.name} to {target.relation.name}"
            if carried := {id: key for id, key in moves.items() if id > target.known}:
                _carry_over(connection, schema, source, target, carried)
                notes.append(f"Moved {counted(len(carried), 'row')} {route}, with the same _ids and their history.")
            if others := len(moves) - len(carried):
                notes.append(f"Moved {counted(others, 'row')} {route}, with new _ids, since theirs are taken there.")
    return notes


def _shared(source: Stage, target: Stage) -> list[tuple[Column, Column]]:
    """The columns that both have, with one type. A published column counts even if no row is left that fills it."""
    theirs = {column.source: column for column in source.relation.columns}
    ours = telling_columns(target.relation.columns)
    return [(theirs[c.source], c) for c in ours if c.source in theirs and theirs[c.source].sql == c.sql]


def _moves(connection: Connection, schema: str, source: Stage, target: Stage) -> dict[int, str]:
    """The `_id` of each row that has moved, and its key in the target. It is on the same page, with like values."""
    shared, missing = _shared(source, target), source.missing - source.moved
    widths = (len(telling_columns((staged.published or staged.relation).columns)) for staged in (source, target))
    if not missing or 2 * len(shared) <= min(widths) or not shared:
        return {}

    def digests(columns: list[Column], select: str, rows: str) -> list[RowDigest]:
        names = [column.name for column in columns]
        name = [column.name for column in columns if column.sql == "text"][:1] or names
        query = f"SELECT {select}, {digest_sql('t', ['_url'], name, names)}, '' FROM {rows} ORDER BY 1"
        return [RowDigest(*row) for row in connection.execute(query)]

    table = quote(schema, source.relation.name)
    old = digests([was for was, _ in shared], "_id, ''", f"{table} t WHERE _id = {any_of(missing)}")
    new = digests([now for _, now in shared], "_number, _key::text", f"{target.rows} t WHERE _id > {target.known}")
    pairs = pair_by(lambda row: row.label, old, new)
    return {was.id: now.key for was, now in pairs.items() if likeness(was, now) > _ALIKE}


def _carry_over(connection: Connection, schema: str, source: Stage, target: Stage, moves: dict[int, str]) -> None:
    origins, history = quote(schema, "_origins"), quote(schema, "_history")
    theirs, ours = literal(source.relation.name), literal(target.relation.name)
    earlier = {column.source: column for column in source.relation.columns}
    names = {c.name: earlier[c.source].name for c in target.relation.columns if _holds_same(earlier.get(c.source), c)}
    renaming = ", ".join(
        f"({literal(now)}, {literal(was)})" for now, was in (names | {"_id": "_id", "_url": "_url"}).items()
    )
    keys = ", ".join(f"({id}, {literal(key)}::uuid)" for id, key in moves.items())
    connection.execute(f"""
        INSERT INTO {origins}
        SELECT {ours}, _id, moves.key, now(), snapshot_id, position, row
        FROM {origins} JOIN (VALUES {keys}) AS moves (_id, key) USING (_id) WHERE relation = {theirs};
        INSERT INTO {history}
        SELECT {ours}, _id, valid_from, valid_to,
            (SELECT jsonb_object_agg(now, cells -> was) FROM (VALUES {renaming}) AS names (now, was))
        FROM (
            SELECT _id, valid_from, valid_to, cells FROM {history} WHERE relation = {theirs}
            UNION ALL
            SELECT t._id, o.valid_from, now(), to_jsonb(t.*) FROM {quote(schema, source.relation.name)} t
            JOIN {origins} o ON o.relation = {theirs} AND o._id = t._id WHERE o.valid_from < now()
        ) versions WHERE _id = {any_of(moves)}""")
    target.known = max(moves)
    assign_ids(connection, schema, target)


def _holds_same(was: Column | None, now: Column) -> bool:
    return was is not None and now.sql in (was.sql, "text")
