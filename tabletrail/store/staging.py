"""Loads a site's new rows into temporary tables by COPY, and matches them with the published rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tabletrail.schema.ddl import literal, quote
from tabletrail.schema.plan import Column, Plan, Relation
from tabletrail.schema.records import ORIGIN, Records
from tabletrail.store.connection import Connection

ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


@dataclass
class Stage:
    """A relation's rows as they should now be."""

    relation: Relation
    known: int
    """The highest `_id` that the relation has ever given out."""
    rows: str
    """A subquery that gives them with their lasting `_id`s, in their own column and in foreign keys."""
    columns: list[str]
    """The quoted names of the columns that the site fills."""


def stage(connection: Connection, schema: str, old: Plan, plan: Plan, records: Iterable[Records]) -> list[Stage]:
    """Call this in a transaction: the temporary tables end with it."""
    tables = {relation.name: f"_stage_{n}" for n, relation in enumerate(plan.relations)}
    for relation in plan.relations:
        types = ORIGIN | {"_url": "text"} | {column.name: column.sql for column in _filled(relation)}
        columns = ", ".join(f"{quote(name)} {sql}" for name, sql in types.items())
        connection.execute(f"CREATE TEMP TABLE {tables[relation.name]} ({columns}) ON COMMIT DROP")
    with connection.cursor() as cursor:
        for batch in records:
            names = ", ".join(map(quote, batch.columns))
            with cursor.copy(f"COPY {tables[batch.relation.name]} ({names}) FROM STDIN") as copy:
                copy.write("\n".join(map("\t".join, zip(*map(_escaped, batch.columns.values()), strict=True))) + "\n")
    identities = {relation.given: relation.identity for relation in old.relations}
    for relation in plan.relations:
        if identities.get(relation.given, relation.identity) != relation.identity:
            _rekey(connection, schema, relation.name, tables[relation.name])
    known, renumbered = _assign_ids(connection, schema, tables)
    return [_stage(relation, tables[relation.name], known[relation.name], renumbered) for relation in plan.relations]


def _filled(relation: Relation) -> list[Column]:
    """A vanished column keeps its last values, but a vanished foreign key is emptied: its rows may go."""
    return [column for column in relation.columns if not column.vanished or column.references]


def _escaped(values: Sequence[str | None]) -> Sequence[str]:
    """A column in COPY's text format. Most need no change, which one look at the whole column shows."""
    present = list(filter(None, values))
    joined = "".join(present)
    if "\\" in joined or "\t" in joined or "\n" in joined or "\r" in joined:
        return [value.translate(ESCAPES) if value else "\\N" for value in values]
    return present if len(present) == len(values) else [value or "\\N" for value in values]


def _rekey(connection: Connection, schema: str, name: str, table: str) -> None:
    """When a relation's key changes, the rows from the very same cells keep their `_id`."""
    origins = quote(schema, "_origins")
    connection.execute(f"""
        UPDATE {origins} o SET key = s._key FROM {table} s
        WHERE o.relation = {literal(name)} AND (o.snapshot_id, o.position, o.row) = (_snapshot, _position, _row)
            AND NOT EXISTS (SELECT FROM {origins} k WHERE k.relation = {literal(name)} AND k.key = s._key)""")


def _assign_ids(connection: Connection, schema: str, tables: dict[str, str]) -> tuple[dict[str, int], set[str]]:
    """Gives a row seen before its old `_id`, and a new one the next free.

    `_ids` lists only the rows whose `_id` is not their `_number`, so a first load needs no look-ups at all.
    Returns each relation's highest earlier `_id`, and the relations that have rows in `_ids`.
    """
    connection.execute('CREATE TEMP TABLE _ids (relation text COLLATE "C", number bigint, id bigint) ON COMMIT DROP')
    origins = quote(schema, "_origins")
    known, renumbered = {}, set()
    for name, table in tables.items():
        mine = literal(name)
        [(last,)] = connection.execute(f"SELECT max(_id) FROM {origins} WHERE relation = {mine}").fetchall()
        known[name] = last or 0
        if last is None:
            continue
        matched = f"""
            SELECT s._number, coalesce(o._id, {last} + count(*) FILTER (WHERE o._id IS NULL) OVER (ORDER BY s._number))
            FROM {table} s LEFT JOIN {origins} o ON o.relation = {mine} AND o.key = s._key"""
        insert = f"INSERT INTO _ids SELECT {mine}, * FROM ({matched}) m (number, id) WHERE number <> id"
        if connection.execute(insert).rowcount:
            renumbered.add(name)
    if renumbered:
        connection.execute("ANALYZE _ids")
    return known, renumbered


def _stage(relation: Relation, table: str, known: int, renumbered: set[str]) -> Stage:
    joins: list[str] = []

    def lasting(column: str, target: str) -> str:
        """`target` is SQL for the name of the relation whose row `column` gives by number."""
        alias = f"i{len(joins)}"
        joins.append(f" LEFT JOIN _ids {alias} ON {alias}.relation = {target} AND {alias}.number = s.{column}")
        return f"coalesce({alias}.id, s.{column})"

    outputs = {"_id": lasting("_number", literal(relation.name)) if relation.name in renumbered else "s._number"}
    outputs |= {name: f"s.{name}" for name in (*ORIGIN, "_url")}
    for column in _filled(relation):
        name = quote(column.name)
        if column.source == "any:":
            outputs[name] = lasting(name, f"s.{quote(relation.column('relation:').name)}")
        else:
            outputs[name] = (
                lasting(name, literal(column.references)) if column.references in renumbered else f"s.{name}"
            )
    select = ", ".join(f"{value} AS {name}" for name, value in outputs.items())
    rows = f"(SELECT {select} FROM {table} s{''.join(joins)})"
    return Stage(relation, known, rows, [quote(column.name) for column in _filled(relation)])
