"""Finds the rows that have left one relation for another, as when a relation is split or two are merged."""

from dataclasses import dataclass

from tabletrail.base.wording import counted
from tabletrail.schema.plan.matching import RowDigest, likeness, pair_by
from tabletrail.schema.plan.model import Column, Relation
from tabletrail.schema.sql.ddl import any_of, literal, quote
from tabletrail.store.publish.numbering import assign_ids, digest_sql, telling_columns
from tabletrail.store.publish.staging import Stage
from tabletrail.store.server.connection import Connection

_ALIKE = 0.5

Moves = dict[int, str]
"""The `_id` of each row that has moved, and its key in the relation that it has moved to."""


@dataclass(frozen=True, eq=False)
class _Donor:
    """A relation that has lost rows."""

    relation: Relation
    table: str
    """Where its published rows can be read."""
    width: int
    missing: set[int]
    moved: set[int]


def follow_moves(connection: Connection, schema: str, stages: list[Stage], copies: dict[str, Relation]) -> list[str]:
    """Marks such rows as moved, and says so. They get a copy of their history, and keep their `_id` if it is free.

    `copies` has the relations that this run drops or reshapes, by the temporary table that holds their rows.
    """
    notes = []
    donors = _donors(connection, schema, stages, copies)
    for target in (staged for staged in stages if donors and (staged.fresh or copies or not staged.published)):
        arrivals: dict[_Donor, Moves] = {}
        for donor in (donor for donor in donors if donor.relation.given != target.relation.given):
            claimed = {key for moves in arrivals.values() for key in moves.values()}
            if moves := _moves(connection, schema, donor, target, claimed):
                arrivals[donor] = moves
                donor.moved.update(moves)
                _keep_ids(connection, schema, donor, target, moves)
        for donor, moves in arrivals.items():
            same = _copy_history(connection, schema, donor, target, moves)
            route = f"from {donor.relation.name} to {target.relation.name}"
            if same:
                notes.append(f"Moved {counted(same, 'row')} {route}, with the same _ids and their history.")
            if others := len(moves) - same:
                notes.append(f"Moved {counted(others, 'row')} {route}, with their history but with other _ids.")
    for staged in stages:
        if staged.published and staged.published.reshaping != staged.relation.reshaping:
            staged.moved |= _on_pages_that_remain(connection, schema, staged)
    return notes


def _donors(connection: Connection, schema: str, stages: list[Stage], copies: dict[str, Relation]) -> list[_Donor]:
    by_given = {staged.relation.given: staged for staged in stages}
    tables = {staged.relation.given: (staged.relation, quote(schema, staged.relation.name)) for staged in stages}
    tables |= {relation.given: (relation, table) for table, relation in copies.items()}
    donors = []
    for given, (relation, table) in tables.items():
        if staged := by_given.get(given):
            donor = _Donor(relation, table, _width(staged.published or relation), staged.missing, staged.moved)
        else:
            ids = {id for (id,) in connection.execute(f"SELECT _id FROM {table}")}
            donor = _Donor(relation, table, _width(relation), ids, set())
        donors += [donor] if donor.missing else []
    return donors


def _width(relation: Relation) -> int:
    return len(telling_columns(relation.columns))


def _shared(donor: _Donor, target: Stage) -> list[tuple[Column, Column]]:
    """The columns that both have, with one type. A published column counts even if no row is left that fills it."""
    theirs = {column.source: column for column in donor.relation.columns}
    ours = telling_columns(target.relation.columns)
    return [(theirs[c.source], c) for c in ours if c.source in theirs and theirs[c.source].sql == c.sql]


def _moves(connection: Connection, schema: str, donor: _Donor, target: Stage, claimed: set[str]) -> Moves:
    """A row that has moved is on the same page, with like values."""
    shared, missing = _shared(donor, target), donor.missing - donor.moved
    if not missing or 2 * len(shared) <= min(donor.width, _width(target.published or target.relation)) or not shared:
        return {}

    def digests(columns: list[Column], select: str, rows: str) -> list[RowDigest]:
        names = [column.name for column in columns]
        name = [column.name for column in columns if column.sql == "text"][:1] or names
        query = f"SELECT {select}, {digest_sql('t', ['_url'], name, names)}, '' FROM {rows} ORDER BY 1"
        return [RowDigest(*row) for row in connection.execute(query)]

    is_new = f"NOT EXISTS (SELECT FROM {quote(schema, target.relation.name)} p WHERE p._id = t._id)"
    old = digests([was for was, _ in shared], "_id, ''", f"{donor.table} t WHERE _id = {any_of(missing)}")
    new = digests([now for _, now in shared], "_number, _key::text", f"{target.rows} t WHERE {is_new}")
    pairs = pair_by(lambda row: row.label, old, [row for row in new if row.key not in claimed])
    return {was.id: now.key for was, now in pairs.items() if likeness(was, now) > _ALIKE}


def _as_table(moves: Moves) -> str:
    return f"""(VALUES {", ".join(f"({id}, {literal(key)}::uuid)" for id, key in moves.items())}) AS moves (_id, key)"""


def _keep_ids(connection: Connection, schema: str, donor: _Donor, target: Stage, moves: Moves) -> None:
    """A row that comes back to a relation has its earlier `_id` there."""
    origins, ours = quote(schema, "_origins"), literal(target.relation.name)
    kept = connection.execute(f"""
        INSERT INTO {origins}
        SELECT {ours}, _id, moves.key, now(), snapshot_id, position, row, beside
        FROM {origins} JOIN {_as_table(moves)} USING (_id)
        WHERE relation = {literal(donor.relation.name)} AND _id > {target.known}
            AND NOT EXISTS (SELECT FROM {origins} o WHERE o.relation = {ours} AND o.key = moves.key)
        RETURNING _id""").fetchall()
    if kept:
        [target.known] = max(kept)
        connection.execute(f"DELETE FROM _ids WHERE relation = {ours}")
        assign_ids(connection, schema, target)


def _copy_history(connection: Connection, schema: str, donor: _Donor, target: Stage, moves: Moves) -> int:
    """Copies the versions that the target lacks, and counts the rows whose `_id` is the same in both."""
    origins, history = quote(schema, "_origins"), quote(schema, "_history")
    theirs, ours = literal(donor.relation.name), literal(target.relation.name)
    earlier = {column.source: column for column in donor.relation.columns}
    names = {c.name: earlier[c.source].name for c in target.relation.columns if _holds_same(earlier.get(c.source), c)}
    renaming = ", ".join(f"({literal(now)}, {literal(was)})" for now, was in (names | {"_url": "_url"}).items())
    [(same,)] = connection.execute(f"""
        WITH ids (_id, new_id) AS (
            SELECT moves._id, n._id FROM {_as_table(moves)} JOIN {target.rows} n ON n._key = moves.key
        ), versions AS (
            SELECT _id, valid_from, valid_to, cells FROM {history} WHERE relation = {theirs}
            UNION ALL
            SELECT t._id, o.valid_from, now(), to_jsonb(t.*) FROM {donor.table} t
            JOIN {origins} o ON o.relation = {theirs} AND o._id = t._id WHERE o.valid_from < now()
        ), copied AS (
            INSERT INTO {history}
            SELECT {ours}, new_id, valid_from, valid_to, jsonb_build_object('_id', new_id)
                || (SELECT jsonb_object_agg(now, cells -> was) FROM (VALUES {renaming}) AS names (now, was))
            FROM versions v JOIN ids USING (_id)
            WHERE NOT EXISTS (
                SELECT FROM {history} h WHERE h.relation = {ours} AND h._id = new_id AND h.valid_to > v.valid_from
            )
        )
        SELECT count(*) FROM ids WHERE _id = new_id""")
    return int(same)


def _holds_same(was: Column | None, now: Column) -> bool:
    return was is not None and now.sql in (was.sql, "text")


def _on_pages_that_remain(connection: Connection, schema: str, staged: Stage) -> set[int]:
    """The missing rows whose pages still give rows. Undoing an unpivot folds such rows into others."""
    query = f"""SELECT _id FROM {quote(schema, staged.relation.name)}
        WHERE _id = {any_of(staged.missing)} AND _url IN (SELECT _url FROM {staged.table})"""
    return {id for (id,) in connection.execute(query)}
