"""Loads a site's new rows into temporary tables by COPY, and matches them with the published rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tabletrail.schema.plan.model import Column, Plan, Relation
from tabletrail.schema.plan.records import ORIGIN, Records
from tabletrail.schema.plan.sources import PARENT_ID, PARENT_RELATION
from tabletrail.schema.sql.ddl import literal, quote
from tabletrail.store.server.connection import Connection

ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_TELLING_ROLES = ("cell", "fact", "tag", "title", "heading", "caption", "parent", "left", "right")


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
    published = {relation.given: relation for relation in old.relations}
    numbering = _Numbering(connection, schema)
    for relation in plan.relations:
        table, was = tables[relation.name], published.get(relation.given, relation)
        if was.identity != relation.identity:
            _rekey(connection, schema, relation.name, table)
        earlier = set(numbering.known)
        fresh = numbering.assign(relation.name, table)
        if 2 * fresh > relation.rows and _relink(connection, schema, was, numbering.staged(relation, table), earlier):
            numbering.assign(relation.name, table)
    if numbering.renumbered:
        connection.execute("ANALYZE _ids")
    return [numbering.staged(relation, tables[relation.name]) for relation in plan.relations]


def _filled(relation: Relation) -> list[Column]:
    """A vanished column keeps its last values. An optional one is emptied, and so is a key, whose rows may go."""
    return [column for column in relation.columns if not column.vanished or column.optional or column.references]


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


def _relink(connection: Connection, schema: str, was: Relation, staged: Stage, numbered_before: set[str]) -> bool:
    """When most rows seem new, as after a site changes its URLs, one with a lost row's values and parent is that row.

    Returns whether there were any.
    """
    relation, sources = staged.relation, {column.source for column in _filled(was)}
    columns = [column for column in _filled(relation) if column.source in sources and column.role in _TELLING_ROLES]
    # A parent's `_id` is known only once its relation has been numbered.
    parents = {column.references for column in columns if column.references}
    if not columns or not parents <= numbered_before:
        return False
    origins, mine = quote(schema, "_origins"), literal(relation.name)
    values = f"md5(ROW({', '.join(f't.{quote(column.name)}' for column in columns)})::text)"
    numbered = f"{values} AS said, row_number() OVER (PARTITION BY {values} ORDER BY t._id) AS occurrence"
    return bool(
        connection.execute(f"""
            WITH lost AS (
                SELECT t._id, {numbered} FROM {quote(schema, relation.name)} t
                WHERE NOT EXISTS (SELECT FROM {staged.rows} n WHERE n._id = t._id)
            ), fresh AS (
                SELECT t._key, {numbered} FROM {staged.rows} t WHERE t._id > {staged.known}
            )
            UPDATE {origins} o SET key = fresh._key FROM lost JOIN fresh USING (said, occurrence)
            WHERE o.relation = {mine} AND o._id = lost._id""").rowcount
    )


class _Numbering:
    """Gives a row seen before its old `_id`, and a new one the next free.

    `_ids` lists only the rows whose `_id` is not their `_number`, so a first load needs no look-ups at all.
    """

    def __init__(self, connection: Connection, schema: str) -> None:
        self._connection, self._origins = connection, quote(schema, "_origins")
        self.known: dict[str, int] = {}
        """The highest earlier `_id` of each relation that has been numbered."""
        self.renumbered: set[str] = set()
        """The relations that have rows in `_ids`."""
        connection.execute(
            'CREATE TEMP TABLE _ids (relation text COLLATE "C", number bigint, id bigint) ON COMMIT DROP'
        )

    def assign(self, name: str, table: str) -> int:
        """Numbers a relation's staged rows. Unless it is its first load, returns how many are new."""
        execute, mine = self._connection.execute, literal(name)
        if name in self.renumbered:
            execute(f"DELETE FROM _ids WHERE relation = {mine}")
        [(last,)] = execute(f"SELECT max(_id) FROM {self._origins} WHERE relation = {mine}").fetchall()
        self.known[name] = last or 0
        if last is None:
            return 0
        [(moved, fresh)] = execute(f"""
            WITH matched (number, id) AS (
                SELECT s._number,
                    coalesce(o._id, {last} + count(*) FILTER (WHERE o._id IS NULL) OVER (ORDER BY s._number))
                FROM {table} s LEFT JOIN {self._origins} o ON o.relation = {mine} AND o.key = s._key
            ), moved AS (
                INSERT INTO _ids SELECT {mine}, * FROM matched WHERE number <> id
            )
            SELECT bool_or(number <> id), count(*) FILTER (WHERE id > {last}) FROM matched""").fetchall()
        if moved:
            self.renumbered.add(name)
        return int(fresh)

    def staged(self, relation: Relation, table: str) -> Stage:
        return _stage(relation, table, self.known[relation.name], self.renumbered)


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
        if column.source == PARENT_ID:
            outputs[name] = lasting(name, f"s.{quote(relation.column(PARENT_RELATION).name)}")
        else:
            outputs[name] = (
                lasting(name, literal(column.references)) if column.references in renumbered else f"s.{name}"
            )
    select = ", ".join(f"{value} AS {name}" for name, value in outputs.items())
    rows = f"(SELECT {select} FROM {table} s{''.join(joins)})"
    return Stage(relation, known, rows, [quote(column.name) for column in _filled(relation)])
