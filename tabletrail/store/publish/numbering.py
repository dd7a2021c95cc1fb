"""Gives each staged row its lasting `_id`: that of the published row which it continues, or else the next free one."""

from collections.abc import Sequence

from tabletrail.schema.plan.matching import KeyFacts, Pairs, RowDigest, match
from tabletrail.schema.plan.model import Column
from tabletrail.schema.plan.sources import LABELS, SITE_TEXT
from tabletrail.schema.sql.ddl import any_of, literal, quote
from tabletrail.store.publish.staging import Stage
from tabletrail.store.server.connection import Connection

NO_KEY = "00000000-0000-0000-0000-000000000000"
"""In `_origins`, for a row whose key has passed to another."""
_TELLING_ROLES = (*SITE_TEXT, *LABELS, "cells")


def number_rows(connection: Connection, schema: str, stages: list[Stage]) -> None:
    """Parents come first, since a row is matched within its parent."""
    by_name, begun = {staged.relation.name: staged for staged in stages}, set[Stage]()
    numbered: dict[str, Stage] = {}

    def visit(staged: Stage) -> None:
        if staged not in begun:
            begun.add(staged)
            for key in staged.relation.parent_keys:
                visit(by_name[key.references])
            if _note_known(connection, schema, staged):
                _Matcher(connection, schema, staged, numbered).run()
                assign_ids(connection, schema, staged)
            else:
                staged.fresh = staged.relation.rows
            numbered[staged.relation.name] = staged

    for staged in stages:
        visit(staged)
    if stages and stages[0].renumbered:
        connection.execute("ANALYZE _ids")


def _note_known(connection: Connection, schema: str, staged: Stage) -> int:
    query = f"SELECT max(_id) FROM {quote(schema, '_origins')} WHERE relation = {literal(staged.relation.name)}"
    staged.known = connection.execute(query).fetchall()[0][0] or 0
    return staged.known


def assign_ids(connection: Connection, schema: str, staged: Stage) -> None:
    """By the keys in `_origins`."""
    mine, known = literal(staged.relation.name), staged.known
    if staged.relation.name in staged.renumbered:
        connection.execute(f"DELETE FROM _ids WHERE relation = {mine}")
    [(differs, staged.fresh)] = connection.execute(f"""
        WITH matched (number, id) AS (
            SELECT s._number,
                coalesce(o._id, {known} + count(*) FILTER (WHERE o._id IS NULL) OVER (ORDER BY s._number))
            FROM {staged.table} s LEFT JOIN {quote(schema, "_origins")} o ON o.relation = {mine} AND o.key = s._key
        ), listed AS (
            INSERT INTO _ids SELECT {mine}, * FROM matched WHERE number <> id
        )
        SELECT bool_or(number <> id), count(*) FILTER (WHERE id > {known}) FROM matched""").fetchall()
    if differs:
        staged.renumbered.add(staged.relation.name)


def telling_columns(columns: Sequence[Column]) -> list[Column]:
    """Those that hold what the site says of a row."""
    return [column for column in columns if column.role in _TELLING_ROLES and not column.vanished]


def digest_sql(alias: str, parent: Sequence[str], name: Sequence[str], cells: Sequence[str]) -> str:
    """The SQL for a `RowDigest`'s parent, name and cells, from the named columns."""

    def row(names: Sequence[str]) -> str:
        return f"ROW({', '.join(f'{alias}.{quote(each)}' for each in names)})::text" if names else "''"

    hashes = ", ".join(f"hashtextextended(coalesce({alias}.{quote(each)}::text, ''), 0)" for each in cells)
    return f"{row(parent)}, md5({row(name)}), ARRAY[{hashes}]::bigint[]"


class _Matcher:
    """Brings the keys in `_origins` up to date with one relation's staged rows, and finds its missing rows."""

    def __init__(self, connection: Connection, schema: str, staged: Stage, numbered: dict[str, Stage]) -> None:
        self._connection, self._schema, self._staged = connection, schema, staged
        relation = staged.relation
        was = staged.published or relation
        self._table, self._origins = quote(schema, relation.name), quote(schema, "_origins")
        self._mine = literal(relation.name)

        earlier = {column.source for column in was.columns if not column.vanished}
        cells = [column for column in telling_columns(relation.columns) if column.source in earlier]
        keys = [key for key in relation.parent_keys if key.references in numbered]
        self._parents_shifted = any(numbered[key.references].shifted for key in keys)
        reparented = {key.source for key in was.parent_keys} != {key.source for key in relation.parent_keys}
        self._parent = ["_url"] if reparented else [key.name for key in keys]
        self._cells = [column.name for column in cells]
        name = [column.name for column in cells if column.source in relation.identity.sources]
        one_a_parent = self._parent and not relation.identity.sources
        self._name = name if name or one_a_parent else self._cells
        old, new = was.identity, relation.identity
        self._redefined = reparented or (old.page, old.link, old.sources) != (new.page, new.link, new.sources)

    def run(self) -> None:
        staged, identity = self._staged, self._staged.relation.identity
        old, new = self._unsettled()
        keys = {row.key for row in old}
        unknown = [row for row in new if row.key not in keys]
        pairs: Pairs = {}
        if new:
            old += self._removed([row.id for row in unknown]) if unknown else []
            mostly_new = 2 * len(unknown) > staged.relation.rows
            facts = KeyFacts(bool(identity.page or identity.link), self._redefined, mostly_new, self._parents_shifted)
            pairs, staged.shifted = match(old, new, facts)
        staged.missing = {row.id for row in old if not row.removed and row not in pairs}
        in_use = {row.key for row in new}
        changes = {row.id: NO_KEY for row in old if row.key in in_use and row not in pairs}
        changes |= {was.id: now.key for was, now in pairs.items() if was.key != now.key}
        if changes:
            self._connection.execute(
                f"""UPDATE {self._origins} o SET key = c.key FROM unnest(%s::bigint[], %s::uuid[]) AS c (id, key)
                WHERE o.relation = %s AND o._id = c.id""",
                [list(changes), list(changes.values()), staged.relation.name],
            )

    def _unsettled(self) -> tuple[list[RowDigest], list[RowDigest]]:
        """The published and the staged rows, but for those that agree in their key, parent and values."""
        compared = [quote(name) for name in (*self._parent, *self._cells)]
        differs = "".join(f" OR t.{name} IS DISTINCT FROM n.{name}" for name in compared)
        rows = self._connection.execute(f"""
            SELECT t._id, t._key::text, {self._digest("t")}, t._place,
                n._number, n._key::text, {self._digest("n")}, ROW(n._snapshot, n._position, n._row)::text
            FROM (
                SELECT t.*, o.key AS _key, ROW(o.snapshot_id, o.position, o.row)::text AS _place
                FROM {self._table} t JOIN {self._origins} o ON o.relation = {self._mine} AND o._id = t._id
            ) t FULL JOIN {self._staged.rows} n ON n._key = t._key
            WHERE t._id IS NULL OR n._number IS NULL{differs}""").fetchall()
        old = sorted((RowDigest(*row[:6]) for row in rows if row[0] is not None), key=lambda row: row.id)
        for row in old:
            row.key = "" if row.key == NO_KEY else row.key
        return old, sorted((RowDigest(*row[6:]) for row in rows if row[6] is not None), key=lambda row: row.id)

    def _removed(self, numbers: list[int]) -> list[RowDigest]:
        """The removed rows whose keys these staged rows have, unless their history has been pruned."""
        rows = self._connection.execute(f"""
            SELECT t._id, h.key::text, {self._digest("t")}, '', true FROM (
                SELECT DISTINCT ON (o._id) o.key, h.cells FROM {self._staged.table} s
                JOIN {self._origins} o ON o.relation = {self._mine} AND o.key = s._key
                JOIN {quote(self._schema, "_history")} h ON h.relation = {self._mine} AND h._id = o._id
                WHERE s._number = {any_of(numbers)} ORDER BY o._id, h.valid_from DESC
            ) h, jsonb_populate_record(NULL::{self._table}, h.cells) t""")
        return [RowDigest(*row) for row in rows]

    def _digest(self, alias: str) -> str:
        return digest_sql(alias, self._parent, self._name, self._cells)
