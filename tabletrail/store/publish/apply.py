"""Applies a planned site to its schema, in place and in one transaction."""

from dataclasses import dataclass, field
from datetime import datetime

from psycopg import errors

from tabletrail.errors import DatabaseError
from tabletrail.schema.plan.model import Plan
from tabletrail.schema.plan.planner import Planned
from tabletrail.schema.plan.records import records
from tabletrail.schema.sql.ddl import any_of, constraints, literal, quote, retire
from tabletrail.schema.sql.migration import migrate
from tabletrail.store.publish import history
from tabletrail.store.publish.moves import follow_moves
from tabletrail.store.publish.numbering import number_rows
from tabletrail.store.publish.removals import ACCEPT, Removals, hold, mass_loss
from tabletrail.store.publish.retyping import retype
from tabletrail.store.publish.staging import Stage, stage
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite, save_plan

# Temporary tables have no statistics, and every join here is over whole tables.
TUNING = "SET LOCAL enable_nestloop = off; SET LOCAL jit = off; SET LOCAL work_mem = '32MB'"
KEYS = """
    SELECT conname::text FROM pg_constraint c JOIN pg_namespace n ON n.oid = connamespace WHERE nspname = %(schema)s
    UNION ALL SELECT indexname::text FROM pg_indexes WHERE schemaname = %(schema)s"""
GRANTS = """
    SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, is_grantable
    FROM pg_class, aclexplode(relacl) WHERE oid = %s::regclass"""


# What only something that a user has added to the schema can cause.
_OBSTACLES = (
    errors.IntegrityError,
    errors.DependentObjectsStillExist,
    errors.FeatureNotSupported,
    errors.RaiseException,
)


class Withheld(Exception):
    """Publishing would do harm, so the caller must undo it. The message says why, to follow "because"."""


@dataclass
class Difference:
    added: int = 0
    changed: int = 0
    removed: int = 0
    first_new_id: int = 0


@dataclass
class Publication:
    at: datetime
    differences: dict[str, Difference] = field(default_factory=dict)
    schema_changes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    """Why rows that the pages no longer show were kept."""


def publish(connection: Connection, site: StoredSite, planned: Planned, removals: Removals) -> Publication:
    """Call this in a transaction. Raises `Withheld`."""
    try:
        return _publish(connection, site, planned, removals)
    except _OBSTACLES as error:
        cause = " ".join(filter(None, (f"{error.diag.message_primary}.", error.diag.message_detail)))
        raise DatabaseError(
            f"Nothing was changed, because something that was added to the database is in the way: {cause}\n"
            f"Change or drop it. The pages are stored, so then run: tabletrail build --name {site.name}"
        ) from error
    except errors.OutOfMemory as error:
        raise DatabaseError(
            f"Nothing was changed, because the server cannot write {len(planned.plan.relations):,} relations in one "
            f"transaction: {error.diag.message_primary}. Leave some out with a site file, or raise the server's "
            "max_locks_per_transaction."
        ) from error


def _publish(connection: Connection, site: StoredSite, planned: Planned, removals: Removals) -> Publication:
    schema, plan, old = site.name, planned.plan, planned.published
    connection.execute(TUNING)
    own_keys = history.prepare(connection, schema)
    [(now,)] = connection.execute("SELECT now()")

    migration = migrate(schema, old, plan)
    grants = _grants(connection, schema, migration.remade_views)
    _run(connection, migration.before)
    for relation, was, column in migration.retyped:
        retype(connection, schema, relation, was, column)

    stages = stage(connection, old, plan, records(planned))
    number_rows(connection, schema, stages)
    moves = follow_moves(connection, schema, stages, migration.copies)
    if removals != "accepted":
        _check_harmless(planned, stages)
    holds = hold(connection, site, stages, removals)
    broken = _drop_broken_keys(connection, schema, plan, stages)
    publication = Publication(
        now, schema_changes=migration.notes, notes=moves + holds.notes + broken, held=holds.reasons
    )

    connection.execute("CREATE TEMP TABLE _differences (_id bigint, kind text) ON COMMIT DROP")
    connection.execute("SET CONSTRAINTS ALL DEFERRED")
    for staged in stages:
        difference = _update(connection, schema, staged) if staged.known else _fill(connection, schema, staged)
        difference.first_new_id = staged.known + 1
        publication.differences[staged.relation.name] = difference
    connection.execute("SET CONSTRAINTS ALL IMMEDIATE")

    # Keys come last, since they are checked and their indexes built faster in bulk.
    present = {name for (name,) in connection.execute(KEYS, {"schema": schema})}
    keys = [create for name, (create, _) in constraints(schema, plan).items() if name not in present]
    _run(connection, [*own_keys, *keys, *migration.after, *grants])
    for staged in stages:
        staged.relation.rows += len(staged.held)
    save_plan(connection, site, plan)
    return publication


def _check_harmless(planned: Planned, stages: list[Stage]) -> None:
    if loss := mass_loss(stages):
        raise Withheld(f"{loss}. {ACCEPT}")
    shifted = next((staged.relation.name for staged in stages if staged.shifted), None)
    if shifted and planned.has_old_readings:
        raise Withheld(
            f"the links of {shifted} now lead to other rows, so the last reading of a page that was not read may "
            "belong to another row. Run again with --retry-failed."
        )


def _run(connection: Connection, statements: list[str]) -> None:
    if statements:
        connection.execute(";\n".join(statements))


def _grants(connection: Connection, schema: str, views: dict[str, str]) -> list[str]:
    """The statements that give users back their rights on views that are about to be made again."""
    return [
        f"GRANT {right} ON {quote(schema, now)} TO {role}{' WITH GRANT OPTION' if grantable else ''}"
        for was, now in views.items()
        for right, role, grantable in connection.execute(GRANTS, [quote(schema, was)]).fetchall()
    ]


def _drop_broken_keys(connection: Connection, schema: str, plan: Plan, stages: list[Stage]) -> list[str]:
    """Gives up the unique keys that the rows break, and says so: cells that differ as text can be equal as values."""
    planned, notes = constraints(schema, plan), []
    for staged in stages:
        relation = staged.relation
        for key in list(relation.unique):
            columns = ", ".join(quote(relation.column(source).name) for source in key)
            rows = f"SELECT {columns} FROM {staged.rows} n"
            if staged.held:
                table = quote(schema, relation.name)
                rows += f" UNION ALL SELECT {columns} FROM {table} t WHERE _id = {any_of(staged.held)}"
            twice = f"SELECT FROM ({rows}) r WHERE r IS NOT NULL GROUP BY {columns} HAVING count(*) > 1"
            if connection.execute(f"SELECT EXISTS ({twice})").fetchall()[0][0]:
                relation.unique.remove(key)
                if key == relation.identity.sources:
                    notes.append(f"The key of {relation.name} is not unique: rows share a value of {columns}.")
    sound = constraints(schema, plan)
    _run(connection, [drop for name, (_, drop) in planned.items() if name not in sound])
    return notes


def _fill(connection: Connection, schema: str, staged: Stage, only: str = "") -> Difference:
    """Inserts the staged rows, or those that the condition `only` picks, and notes where the new ones are from."""
    columns = ", ".join(["_id", *staged.columns, "_url"])
    insert = f"INSERT INTO {quote(schema, staged.relation.name)} ({columns}) SELECT {columns} FROM {staged.rows} n"
    added = connection.execute(f"{insert} {only}").rowcount
    connection.execute(
        f"INSERT INTO {quote(schema, '_origins')} "
        f"SELECT {literal(staged.relation.name)}, _id, _key, now(), _snapshot, _position, _row, _beside "
        f"FROM {staged.rows} n WHERE _id > {staged.known}"
    )
    return Difference(added=added)


def _update(connection: Connection, schema: str, staged: Stage) -> Difference:
    """Touches only the rows that differ, and keeps their earlier versions."""
    table, origins, mine = quote(schema, staged.relation.name), quote(schema, "_origins"), literal(staged.relation.name)
    differs = " OR ".join(f"t.{column} IS DISTINCT FROM n.{column}" for column in staged.columns) or "false"
    connection.execute(f"""
        INSERT INTO _differences
        SELECT _id, CASE WHEN t._id IS NULL THEN 'added'
                         WHEN n._id IS NULL THEN 'removed'
                         WHEN {differs} THEN 'changed' ELSE 'on another page' END
        FROM {staged.rows} n FULL JOIN {table} t USING (_id)
        WHERE (t._url IS DISTINCT FROM n._url OR {differs}) AND NOT _id = {any_of(staged.held)}""")
    counts: dict[str, int] = dict(
        connection.execute("SELECT kind, count(*) FROM _differences GROUP BY kind").fetchall()
    )

    def among(*kinds: str) -> str:
        return f"_id IN (SELECT _id FROM _differences WHERE kind IN ({', '.join(map(literal, kinds))}))"

    assignments = ", ".join(f"{column} = n.{column}" for column in (*staged.columns, "_url"))
    if counts:
        _run(
            connection,
            [
                retire(schema, staged.relation.name, "t." + among("changed", "removed")),
                f"DELETE FROM {table} WHERE {among('removed')}",
                f"UPDATE {table} t SET {assignments} FROM {staged.rows} n "
                f"WHERE n._id = t._id AND n.{among('changed', 'on another page')}",
                f"UPDATE {origins} SET valid_from = now() WHERE relation = {mine} AND {among('added')}",
            ],
        )
        _fill(connection, schema, staged, f"WHERE {among('added')}")
    connection.execute(f"""
        UPDATE {origins} o SET snapshot_id = _snapshot, position = _position, row = _row, beside = _beside
        FROM {staged.rows} n
        WHERE o.relation = {mine} AND o._id = n._id
            AND (o.snapshot_id, o.position, o.row, o.beside) IS DISTINCT FROM (_snapshot, _position, _row, _beside);
        TRUNCATE _differences""")
    return Difference(*(counts.get(kind, 0) for kind in ("added", "changed", "removed")))
