"""What users have built on a site's relations: views, indexes, functions, constraints and foreign keys."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from tabletrail.schema.plan.model import Plan
from tabletrail.schema.sql.ddl import any_of, quote
from tabletrail.store.server.connection import Connection

# Each object that a change of a column's type could break, with the table or view and the column that it reads.
# PostgreSQL itself rebuilds plain indexes and unique constraints, so they are left out.
_READERS = """
    SELECT DISTINCT t.relname::text, a.attname::text,
        CASE WHEN v.relnamespace = n.oid THEN v.relname::text END,
        CASE WHEN v.oid IS NULL THEN pg_describe_object(d.classid, d.objid, 0)
             ELSE pg_describe_object('pg_class'::regclass, v.oid, 0) END
    FROM pg_depend d
    JOIN pg_class t ON d.refclassid = 'pg_class'::regclass AND t.oid = d.refobjid AND t.relkind IN ('r', 'v')
    JOIN pg_namespace n ON n.oid = t.relnamespace
    LEFT JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = d.refobjsubid
    LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
    LEFT JOIN pg_class v ON v.oid = r.ev_class
    LEFT JOIN pg_index i ON d.classid = 'pg_class'::regclass AND i.indexrelid = d.objid
    LEFT JOIN pg_constraint c ON d.classid = 'pg_constraint'::regclass AND c.oid = d.objid
    WHERE n.nspname = %s AND d.deptype IN ('n', 'a') AND v.oid IS DISTINCT FROM t.oid
        AND (i.indexrelid IS NULL OR i.indexprs IS NOT NULL OR i.indpred IS NOT NULL
            OR EXISTS (SELECT FROM pg_opclass WHERE oid = ANY(i.indclass) AND NOT opcdefault))
        AND (c.oid IS NULL OR c.contype IN ('c', 'f', 'x'))
    ORDER BY 4"""

_FOREIGN_KEYS = """
    SELECT conname::text, conrelid::regclass::text, confdeltype::text,
        (SELECT string_agg(format('t.%%I = u.%%I', t.attname, u.attname), ' AND ')
         FROM unnest(confkey, conkey) AS pair (ours, theirs)
         JOIN pg_attribute t ON (t.attrelid, t.attnum) = (confrelid, pair.ours)
         JOIN pg_attribute u ON (u.attrelid, u.attnum) = (conrelid, pair.theirs))
    FROM pg_constraint
    WHERE contype = 'f' AND confrelid = %s::regclass AND conparentid = 0 AND conname !~ '^_.*_[0-9a-f]{6}_fkey$'
        AND has_table_privilege(conrelid, 'SELECT')
    ORDER BY 1"""
_ACTIONS = {"c": "ON DELETE CASCADE", "n": "ON DELETE SET NULL", "d": "ON DELETE SET DEFAULT"}


def pinned_columns(connection: Connection, schema: str, plan: Plan) -> dict[tuple[str, str], str]:
    """The relations and columns whose type may not change, each with an object of the user's that reads it."""
    views = {view.name for view in plan.views}
    reads = connection.execute(_READERS, [schema]).fetchall()
    pinned = {(table, column): reader for table, column, view, reader in reads if view not in views}
    # Retyping a column means dropping our views of it, which anything built on those would block too.
    built_on = {table: reader for (table, _), reader in pinned.items() if table in views}
    return {(table, column): built_on[view] for table, column, view, _ in reads if view in built_on} | pinned


class OutsideReference(NamedTuple):
    """A foreign key in a table of the user's."""

    name: str
    table: str
    action: str
    """What a removal would do there. Empty if it would be refused."""
    ids: set[int]


def references_from_outside(
    connection: Connection, schema: str, relation: str, ids: Set[int]
) -> Iterator[OutsideReference]:
    """Those that refer to some of these rows."""
    table = quote(schema, relation)
    for name, theirs, action, condition in connection.execute(_FOREIGN_KEYS, [table]).fetchall():
        query = f"SELECT DISTINCT t._id FROM {table} t JOIN {theirs} u ON {condition} WHERE t._id = {any_of(ids)}"
        if found := {id for (id,) in connection.execute(query)}:
            yield OutsideReference(name, theirs, _ACTIONS.get(action, ""), found)
