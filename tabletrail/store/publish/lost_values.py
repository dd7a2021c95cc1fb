"""Holds the values of rows whose own page has lost all of its fields at once, as an error page has."""

from collections import defaultdict
from collections.abc import Iterator

from tabletrail.base.wording import counted
from tabletrail.schema.plan.model import Column, Relation
from tabletrail.schema.sql.ddl import any_of, quote
from tabletrail.store.publish.sightings import UNTIL_CONFIRMED, Sightings
from tabletrail.store.publish.staging import Stage
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

LEAST_VALUES = 2
"""A page that had only one may well have withdrawn it."""


def hold_lost_values(connection: Connection, site: StoredSite, staged: Stage, sightings: Sightings) -> Iterator[str]:
    """Copies the published values into the staged rows, and says why."""
    relation, table = staged.relation, quote(site.name, staged.relation.name)
    for via, columns in _by_page(relation).items() if staged.published else ():
        fields = [quote(column.name) for column in columns if column.role != "title" and not column.source.of]
        if len(fields) < LEAST_VALUES:
            continue
        new = [quote(column.name) for column in columns if (column.source.of or column.source).role != "title"]
        rows = connection.execute(f"""
            SELECT _id, link, p.read_at FROM (
                SELECT _id, n.{_link(relation, via)} AS link FROM {table} t JOIN {staged.rows} n USING (_id)
                WHERE num_nonnulls(t.{", t.".join(fields)}) >= {LEAST_VALUES} AND num_nonnulls(n.{", n.".join(new)}) = 0
            ) lost
            LEFT JOIN LATERAL (
                SELECT * FROM _tabletrail.page WHERE site_id = {site.id} AND key = md5(link)::uuid LIMIT 1
            ) p ON true
            WHERE p.state IS DISTINCT FROM 'gone' ORDER BY _id""").fetchall()
        held = {
            id: link
            for id, link, read_at in rows
            if sightings.may_be_fault(relation.given, [str(id), via])
            if not sightings.confirm(relation.given, [str(id), via], read_at)
        }
        if held:
            assignments = ", ".join(f"{name} = t.{name}" for name in (quote(column.name) for column in columns))
            connection.execute(f"""
                UPDATE {staged.table} s SET {assignments} FROM {table} t JOIN {staged.rows} n USING (_id)
                WHERE n._number = s._number AND _id = {any_of(held)}""")
            example = next((f", such as {link}," for link in held.values() if link), "")
            yield (
                f"Kept the values of {counted(len(held), 'row')} of {relation.name}, "
                f"because their pages{example} no longer show any. {UNTIL_CONFIRMED}"
            )


def _by_page(relation: Relation) -> dict[str, list[Column]]:
    """The columns that come from each page that describes a row, by the link column that leads there."""
    roles = ("title", "fact", "tag", "cell") if relation.identity.page else ("title", "fact", "tag")
    pages = defaultdict(list)
    for column in relation.columns:
        source = column.source
        while source.of:
            source = source.of
        if source.role in roles:
            pages[source.via].append(column)
    return pages


def _link(relation: Relation, via: str) -> str:
    """The column with that page's address or, if there is none, with the address of the row's page."""
    keys = (via,) if via else ("", relation.own_link)
    urls = (column.name for column in relation.columns if column.role == "url" and column.source.key in keys)
    return quote(next(urls, "_url"))
