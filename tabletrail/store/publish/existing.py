"""Looks at a site's schema as it really is: users may have added to it, built on it or dropped parts of it."""

from msgspec.structs import replace

from tabletrail.schema.plan.model import Plan, Relation
from tabletrail.schema.plan.planner import Existing
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import Site

COLUMNS = """
    SELECT relname::text, array(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped)
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = %s"""

# Each view, anywhere, with the columns of this schema that it reads. Column 0 stands for a whole row.
READERS = """
    SELECT DISTINCT vn.nspname = n.nspname, v.relname::text, t.relname::text, a.attname::text
    FROM pg_depend d
    JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
    JOIN pg_class v ON v.oid = r.ev_class
    JOIN pg_namespace vn ON vn.oid = v.relnamespace
    JOIN pg_class t ON d.refclassid = 'pg_class'::regclass AND t.oid = d.refobjid AND t.oid <> v.oid
    JOIN pg_namespace n ON n.oid = t.relnamespace
    LEFT JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = d.refobjsubid
    WHERE n.nspname = %s"""


def existing(connection: Connection, site: Site) -> Existing:
    actual = {table: set(columns) for table, columns in connection.execute(COLUMNS, [site.name])}
    plan = _still_there(site.plan or Plan([]), actual)
    views = {view.name for view in plan.views}
    ours = views | {relation.name for relation in plan.relations}
    reads = connection.execute(READERS, [site.name]).fetchall()
    theirs = {(table, column) for here, view, table, column in reads if not (here and view in views)}
    # Retyping a column means dropping our views of it, which a user's view of those would block too.
    built_on = {table for table, _ in theirs} & views
    pinned = theirs | {(table, column) for here, view, table, column in reads if here and view in built_on}
    return Existing(plan, actual.keys() - ours, pinned)


def _still_there(plan: Plan, actual: dict[str, set[str]]) -> Plan:
    def remaining(relation: Relation) -> Relation:
        columns = [column for column in relation.columns if column.name in actual[relation.name]]
        sources = {column.source for column in columns}
        return replace(
            relation,
            columns=[c if c.references in actual else replace(c, references="") for c in columns],
            unique=[key for key in relation.unique if sources.issuperset(key)],
        )

    relations = [remaining(relation) for relation in plan.relations if relation.name in actual]
    return replace(plan, relations=relations, views=[view for view in plan.views if view.name in actual])
