"""Looks at a site's schema as it really is: users may have added to it, built on it or dropped parts of it."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from tabletrail.schema.plan.existing import SAMPLE_ROWS, Existing
from tabletrail.schema.plan.model import Plan, Relation
from tabletrail.schema.plan.sources import ColumnSource
from tabletrail.schema.sql.ddl import quote
from tabletrail.store.publish.dependents import pinned_columns
from tabletrail.store.server.adapters import load_exactly
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

COLUMNS = """
    SELECT relname::text, array(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped)
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = %s"""


def existing(connection: Connection, site: StoredSite) -> Existing:
    actual = {table: set(columns) for table, columns in connection.execute(COLUMNS, [site.name])}
    plan = _still_there(site.plan or Plan([]), actual)
    ours = {each.name for each in plan.views} | {each.name for each in plan.relations}
    pinned = pinned_columns(connection, site.name, plan) if plan.relations else {}
    return Existing(plan, actual.keys() - ours, pinned, partial(_first_values, connection, site.name))


def _first_values(connection: Connection, schema: str, relation: Relation) -> dict[ColumnSource, Sequence[object]]:
    load_exactly(connection)
    names = ", ".join(quote(column.name) for column in relation.columns)
    query = f"SELECT {names} FROM {quote(schema, relation.name)} ORDER BY _id LIMIT {SAMPLE_ROWS}"
    rows = connection.execute(query).fetchall()
    return {column.source: [row[place] for row in rows] for place, column in enumerate(relation.columns)}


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
