"""Making a relation of one table."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from tabletrail.schema.plan.model import Plan, Relation
from tabletrail.schema.sql import ddl
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite, find_site, save_plan


def taken_names(connection: Connection, site: StoredSite) -> set[str]:
    """Call this in the transaction that adds a relation. Others that would add one wait for its end."""
    connection.execute("SELECT FROM _tabletrail.site WHERE id = %s FOR NO KEY UPDATE", [site.id])
    listed = "SELECT relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = %s"
    return {name for (name,) in connection.execute(listed, [site.name])}


def add_relation(
    connection: Connection, site: StoredSite, relation: Relation, rows: Iterable[Sequence[object]]
) -> None:
    """Each row is `_id`, the relation's columns and `_url`."""
    alone = Plan([relation])
    connection.execute(ddl.create_table(site.name, relation).encode())
    with connection.cursor().copy(f"COPY {ddl.quote(site.name, relation.name)} FROM STDIN".encode()) as copy:
        for row in rows:
            copy.write_row(row)
    keys = [create for create, _ in ddl.constraints(site.name, alone).values()]
    for statement in (*keys, *ddl.comments(site.name, alone)):
        connection.execute(statement.encode())
    # A crawl's plan is what its next build keeps current. To that, this relation is one of the user's own.
    if site.kind == "corpus":
        plan = find_site(connection, site.name).published()
        others = [other for other in plan.relations if other.name != relation.name]
        save_plan(connection, site, replace(plan, relations=[*others, relation]))
