"""Holds the missing rows of lists that have lost a whole page, which are more likely broken than shortened."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from tabletrail.base.wording import counted
from tabletrail.schema.sql.ddl import any_of, literal, quote
from tabletrail.store.publish.sightings import UNTIL_CONFIRMED, Sightings
from tabletrail.store.publish.staging import Stage
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite


@dataclass
class _RowList:
    """The rows of one relation under one parent, which may go on over several pages."""

    parents: list[int | None]
    missing: dict[str, list[int]] = field(default_factory=dict)
    """For each page that it was published from, the rows that are now missing."""
    pages_now: int = 0


class _LostPage(NamedTuple):
    """A page that gave rows to a relation, and now gives none."""

    state: str
    depth: int
    read_at: datetime | None


def hold_broken_lists(
    connection: Connection, site: StoredSite, staged: Stage, stages: list[Stage], sightings: Sightings
) -> Iterator[str]:
    """Adds to the stage's `held`, and says why."""
    relation, lost = staged.relation, _lost_pages(connection, site, staged)
    gone = {each.relation.name: each.missing for each in stages}
    broken: list[str] = []
    for rows in _lists(connection, site, staged) if lost else ():
        if any(parent in gone[key.references] for key, parent in zip(relation.parent_keys, rows.parents, strict=True)):
            continue  # These rows go or stay with their parent.
        pages = {url: lost[url] for url in sorted(rows.missing) if url in lost}
        sign = [url for url in pages if rows.missing[url]]
        # An earlier reading, used again, is no second sighting.
        readings = [page.read_at for page in pages.values() if page.read_at and page.state in ("read", "failed")]
        if _looks_broken(rows, pages) and not sightings.confirm(relation.given, sign, min(readings, default=None)):
            staged.held.update(*rows.missing.values())
            broken += pages
    if broken:
        url = next((url for url in broken if lost[url].state != "unlinked"), broken[0])
        what = "is no longer linked" if lost[url].state == "unlinked" else "no longer shows any"
        others = f" ({counted(len(set(broken)), 'page')} lost in all)" if len(set(broken)) > 1 else ""
        rows_kept = f"Kept {counted(len(staged.held), 'missing row')} of {relation.name}"
        yield f"{rows_kept}, because {url} {what}{others}. {UNTIL_CONFIRMED}"


def _looks_broken(rows: _RowList, lost: dict[str, _LostPage]) -> bool:
    states = {page.state for page in lost.values()}
    if "gone" in states:  # A page counts as gone only when two runs have found it so.
        return False
    if "read" in states:
        return True
    # A list that has shrunk loses its last page too, but that page's rows are then on the one before it. And pages
    # that stand for something which rows link to, such as a port, come and go with those links.
    cut_off = any(rows.missing[url] and (any(rows.parents) or page.depth == 0) for url, page in lost.items())
    return cut_off and rows.pages_now < len(rows.missing)


def _lost_pages(connection: Connection, site: StoredSite, staged: Stage) -> dict[str, _LostPage]:
    """A page whose body is the same as when it was published is not lost: the site file or the reader has changed."""
    rows = connection.execute(f"""
        SELECT p.url, p.state, p.depth, p.read_at FROM (
            SELECT t._url, min(o.snapshot_id) AS snapshot_id FROM {quote(site.name, staged.relation.name)} t
            JOIN {quote(site.name, "_origins")} o ON o.relation = {literal(staged.relation.name)} AND o._id = t._id
            WHERE NOT EXISTS (SELECT FROM {staged.table} n WHERE n._url = t._url) GROUP BY 1
        ) lost
        CROSS JOIN LATERAL (
            SELECT * FROM _tabletrail.page WHERE site_id = {site.id} AND key = md5(lost._url)::uuid LIMIT 1
        ) p
        WHERE p.state <> 'read' OR (SELECT digest FROM _tabletrail.snapshot WHERE id = p.snapshot_id)
            IS DISTINCT FROM (SELECT digest FROM _tabletrail.snapshot WHERE id = lost.snapshot_id)""")
    return {url: _LostPage(*page) for url, *page in rows}


def _lists(connection: Connection, site: StoredSite, staged: Stage) -> list[_RowList]:
    """Those that miss a row."""
    parents = f"ARRAY[{', '.join(quote(key.name) for key in staged.relation.parent_keys)}]::bigint[]"
    missing = any_of(staged.missing - staged.moved)
    lists: dict[tuple[int | None, ...], _RowList] = {}
    for parent, url, ids in connection.execute(
        f"""SELECT {parents}, _url, array_agg(_id) FILTER (WHERE _id = {missing})
        FROM {quote(site.name, staged.relation.name)} GROUP BY 1, 2"""
    ):
        lists.setdefault(tuple(parent), _RowList(parent)).missing[url] = ids or []
    for parent, pages in connection.execute(f"SELECT {parents}, count(DISTINCT _url) FROM {staged.rows} n GROUP BY 1"):
        if tuple(parent) in lists:
            lists[tuple(parent)].pages_now = pages
    return [rows for rows in lists.values() if any(rows.missing.values())]
