"""Decides which of the missing rows stay for now. A row is removed only on evidence that the site has removed it."""

from collections import defaultdict
from typing import Literal, NamedTuple

from tabletrail.base.wording import counted
from tabletrail.schema.plan.sources import PARENT_ID, PARENT_RELATION
from tabletrail.schema.sql.ddl import any_of, literal, quote
from tabletrail.store.publish.dependents import references_from_outside
from tabletrail.store.publish.lost_pages import hold_broken_lists
from tabletrail.store.publish.lost_values import hold_lost_values
from tabletrail.store.publish.sightings import Sightings
from tabletrail.store.publish.staging import Stage
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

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


def hold(connection: Connection, site: StoredSite, stages: list[Stage], removals: Removals) -> Holds:
    """Fills in each stage's `held`, and gives back to staged rows the values that a broken page took from them."""
    holds, losing = Holds([], []), [staged for staged in stages if staged.missing]
    sightings = Sightings(connection, site)
    if removals == "none":
        for staged in losing:
            staged.held = staged.missing - staged.moved
        if count := sum(len(staged.held) for staged in losing):
            holds.reasons.append(f"Kept {counted(count, 'missing row')}, which may be on the pages that were not read.")
    elif removals == "on evidence":
        for staged in losing:
            holds.reasons.extend(hold_broken_lists(connection, site, staged, stages, sightings))
    if removals != "accepted":
        for staged in stages:
            holds.reasons.extend(hold_lost_values(connection, site, staged, sightings))
    sightings.save()
    for staged in losing:
        _hold_referenced(connection, site, staged, removals, holds)
    if any(staged.held for staged in losing):
        _hold_related(connection, site, losing)
    return holds


def _hold_referenced(connection: Connection, site: StoredSite, staged: Stage, removals: Removals, holds: Holds) -> None:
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


def _hold_related(connection: Connection, site: StoredSite, losing: list[Stage]) -> None:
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
