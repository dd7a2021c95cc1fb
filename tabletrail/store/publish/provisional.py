"""Takes back what a first crawl published while it was still going, so that nothing of it shapes the final schema."""

from psycopg import errors

from tabletrail.schema.plan.model import Plan
from tabletrail.schema.sql.ddl import as_of_name, quote
from tabletrail.store.server.connection import Connection


def can_discard(connection: Connection, schema: str, plan: Plan) -> bool:
    """False if a user has built on the relations or added to their schema, which must then be kept."""
    try:
        with connection.transaction(force_rollback=True):
            discard(connection, schema, plan)
    except errors.DependentObjectsStillExist:
        return False
    return True


def discard(connection: Connection, schema: str, plan: Plan) -> None:
    """Call this in a transaction."""
    views = ["_cells", *(view.name for view in plan.views)]
    tables = ["_origins", "_history", *(relation.name for relation in plan.relations)]
    statements = [
        *(f"DROP FUNCTION IF EXISTS {quote(schema, as_of_name(each))}(timestamptz)" for each in plan.relations),
        f"DROP VIEW IF EXISTS {', '.join(quote(schema, name) for name in views)}",
        f"DROP TABLE IF EXISTS {', '.join(quote(schema, name) for name in tables)}",
        f"DROP SCHEMA IF EXISTS {quote(schema)}",
    ]
    connection.execute(";\n".join(statements))
