"""Decides which of the missing rows stay for now. A row is removed only on evidence that the site has removed it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tabletrail.base.wording import counted
from tabletrail.schema.plan.sources import PARENT_ID, PARENT_RELATION
from tabletrail.schema.sql.ddl import literal, quote
from tabletrail.store.publish.dependents import references_from_outside
from tabletrail.store.publish.staging import Stage, any_of
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import Site

Removals = Literal["accepted", "on evidence", "none"]
"""Which missing rows to remove. `none` is for a crawl that could not read all of its lists."""

ACCEPT = "If the site has really removed them, run again with --accept-removals."
SIZEABLE = 10
"""Below this many rows, one relation losing most of them is ordinary change."""


def mass_loss(stages: list[Stage]) -> str:
    """Says how most rows would be lost, if they would: more often a broken site than a real change."""
    sizes = [
        (old.name, old.rows, staged.relation.rows + len(staged.moved))
        for staged in stages
        if (old := staged.published) and old.kind == "table"
    ]
    whole = ("the site", sum(was for _, was, _ in sizes), sum(now for _, _, now in sizes))
    for name, was, now in [*(size for size in sizes if size[1] >= SIZEABLE), whole]:
        if 2 * now < was:
            return f"{name} would go from {was:,} rows to {now:,}"
    return ""


class Holds(NamedTuple):
    reasons: list[str]
    """Why rows were held back."""
    notes: list[str]
    """What the removals do to the user's own tables."""


def hold(connection: Connection, site: Site, stages: list[Stage], removals: Removals) -> Holds:
    """Fills in each stage's `held`, and remembers which lists await a second look."""
    earlier = connection.execute(
        """DELETE FROM _tabletrail.held_removal h USING _tabletrail.frontier f
        WHERE h.site_id = %s AND f.site_id = h.site_id RETURNING relation, pages, f.finished AND f.pass > h.pass""",
        [site.id],
    ).fetchall()
    holds, losing = Holds([], []), [staged for staged in stages if staged.missing]
    if removals == "none":
        for staged in losing:
            staged.held = staged.missing - staged.moved
        if count := sum(len(staged.held) for staged in losing):
            holds.reasons.append(f"Kept {counted(count, 'missing row')}, which may be on the pages that were not read.")
    elif removals == "on evidence":
        confirmed = {(relation, *pages) for relation, pages, is_looked_at_again in earlier if is_looked_at_again}
        for staged in losing:
            holds.reasons.extend(_hold_broken_lists(connection, site, staged, stages, confirmed))
    for staged in losing:
        _hold_referenced(connection, site, staged, removals, holds)
    if any(staged.held for staged in losing):
        _hold_related(connection, site, losing)
    return holds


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


def _hold_broken_lists(
    connection: Connection, site: Site, staged: Stage, stages: list[Stage], confirmed: set[tuple[str, ...]]
) -> Iterator[str]:
    """A list that has lost a whole page is more likely broken than shortened, until a later pass finds the same."""
    relation, lost = staged.relation, _lost_pages(connection, site, staged)
    gone = {each.relation.name: each.missing for each in stages}
    broken: list[str] = []
    for rows in _lists(connection, site, staged) if lost else ():
        if any(parent in gone[key.references] for key, parent in zip(relation.parent_keys, rows.parents, strict=True)):
            continue  # These rows go or stay with their parent.
        pages = {url: lost[url] for url in sorted(rows.missing) if url in lost}
        sign = [url for url in pages if rows.missing[url]]
        is_confirmed = (relation.given, *sign) in confirmed and all(page.state != "failed" for page in pages.values())
        if _looks_broken(rows, pages) and not is_confirmed:
            staged.held.update(*rows.missing.values())
            broken += pages
            connection.execute(
                """INSERT INTO _tabletrail.held_removal
                SELECT site_id, %s, %s, pass FROM _tabletrail.frontier WHERE site_id = %s""",
                [relation.given, sign, site.id],
            )
    if broken:
        url = next((url for url in broken if lost[url].state != "unlinked"), broken[0])
        what = "is no longer linked" if lost[url].state == "unlinked" else "no longer shows any"
        others = f" ({counted(len(set(broken)), 'page')} lost in all)" if len(set(broken)) > 1 else ""
        yield (
            f"Kept {counted(len(staged.held), 'missing row')} of {relation.name}, because {url} {what}{others}. "
            "They are removed if the next crawl finds the same, or now with --accept-removals."
        )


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


def _lost_pages(connection: Connection, site: Site, staged: Stage) -> dict[str, _LostPage]:
    """A page whose body is the same as when it was published is not lost: the site file or the reader has changed."""
    rows = connection.execute(f"""
        SELECT p.url, p.state, p.depth FROM (
            SELECT t._url, min(o.snapshot_id) AS snapshot_id FROM {quote(site.name, staged.relation.name)} t
            JOIN {quote(site.name, "_origins")} o ON o.relation = {literal(staged.relation.name)} AND o._id = t._id
            WHERE NOT EXISTS (SELECT FROM {staged.table} n WHERE n._url = t._url) GROUP BY 1
        ) lost
        CROSS JOIN LATERAL (
            SELECT * FROM _tabletrail.page WHERE site_id = {site.id} AND key = md5(lost._url)::uuid LIMIT 1
        ) p
        WHERE p.state <> 'read' OR (SELECT digest FROM _tabletrail.snapshot WHERE id = p.snapshot_id)
            IS DISTINCT FROM (SELECT digest FROM _tabletrail.snapshot WHERE id = lost.snapshot_id)""")
    return {url: _LostPage(state, depth) for url, state, depth in rows}


def _lists(connection: Connection, site: Site, staged: Stage) -> list[_RowList]:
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


def _hold_referenced(connection: Connection, site: Site, staged: Stage, removals: Removals, holds: Holds) -> None:
    """Rows that the user's own tables refer to. Their ON DELETE actions run only when removals are accepted."""
    name = staged.relation.name
    for reference in references_from_outside(connection, site.name, name, staged.missing - staged.held):
        rows = f"{counted(len(reference.ids), 'missing row')} of {name}"
        if reference.action and removals == "accepted":
            holds.notes.append(f"Removed {rows} that {reference.table} refers to: {reference.action} ran there.")
            continue
        staged.held |= reference.ids
        remedy = f", or let {reference.action} run with --accept-removals" if reference.action else ""
        holds.reasons.append(
            f"Kept {rows}, because your table {reference.table} refers to them. "
            f"Delete those references or drop the foreign key {reference.name}{remedy}."
        )


def _hold_related(connection: Connection, site: Site, losing: list[Stage]) -> None:
    """A missing row stays if a foreign key joins it, either way, to a row that stays."""
    stages = {staged.relation.name: staged for staged in losing}
    neighbours: dict[tuple[str, int], list[tuple[str, int]]] = defaultdict(list)
    for name, staged in stages.items():
        keys = [(literal(key.references), quote(key.name)) for key in staged.relation.foreign_keys]
        if any(column.source == PARENT_ID for column in staged.relation.columns):
            relation = staged.relation
            keys.append((quote(relation.column(PARENT_RELATION).name), quote(relation.column(PARENT_ID).name)))
        for target, key in keys:
            query = f"SELECT _id, {target}, {key} FROM {quote(site.name, name)} WHERE _id = {any_of(staged.missing)}"
            for id, other, other_id in connection.execute(query):
                if other in stages and other_id in stages[other].missing:
                    neighbours[name, id].append((other, other_id))
                    neighbours[other, other_id].append((name, id))
    pending = [(name, id) for name, staged in stages.items() for id in staged.held]
    while pending:
        for name, id in neighbours.pop(pending.pop(), ()):
            stages[name].held.add(id)
            pending.append((name, id))
