"""The second phase of a run: plan a site from its stored pages, and publish it unless that would do harm."""

from datetime import datetime

from tabletrail.config.settings import Settings
from tabletrail.crawler.report import Gathered
from tabletrail.errors import CrawlError
from tabletrail.runs.report import Report, describe, doubts
from tabletrail.schema.plan.model import Plan
from tabletrail.schema.plan.planner import Planned, plan_site
from tabletrail.schema.sql.diagram import example_query
from tabletrail.store.pages.stored import StoredPages
from tabletrail.store.publish.apply import publish
from tabletrail.store.publish.existing import existing
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import Site

SIZEABLE = 10
"""Below this many rows, one relation losing most of them is ordinary change."""
ACCEPT = "If the site has really removed them, run again with --accept-removals."


def build_site(
    connection: Connection, site: Site, settings: Settings, report: Report, *, accept_removals: bool
) -> datetime | None:
    """Call this in a transaction. Fills in the report, and returns the moment of publication if there was one."""
    found = existing(connection, site)
    planned = plan_site(StoredPages(connection, site.id), settings, found)
    if not planned.relations and not (accept_removals and site.plan):
        kept = "\nThe earlier rows stay. " + ACCEPT if site.plan else ""
        raise CrawlError(no_tables(settings, report.pages) + kept)
    if not accept_removals and (loss := _mass_loss(found.plan, planned.plan)):
        report.incomplete.append(f"Nothing was changed, because {loss}. {ACCEPT}")
        summarise(report, found.plan)
        return None

    remove = accept_removals or _is_whole(planned, report.pages)
    publication = publish(connection, site, found.plan, planned, remove=remove)
    summarise(report, planned.plan)
    report.notes[:0] = [*publication.notes, *planned.notes]
    for relation in report.relations:
        difference = publication.differences[relation.name]
        relation.added, relation.changed, relation.removed = difference.added, difference.changed, difference.removed
    if held := sum(difference.held for difference in publication.differences.values()):
        report.incomplete.append(f"{held:,} rows were not seen and are kept, since they may be on the unread pages.")
    return publication.at


def summarise(report: Report, plan: Plan) -> None:
    report.relations = [describe(relation) for relation in plan.relations]
    report.example = example_query(report.name, plan) if plan.relations else ""
    report.notes += doubts(plan)


def no_tables(settings: Settings, pages: Gathered | None) -> str:
    searched = f" or the {pages.fetched - 1:,} pages searched from it" if pages and pages.fetched > 1 else ""
    hints = [*(pages.notices if pages else []), f"To see why: tabletrail extract --explain {settings.start[0]}"]
    return "\n".join([f"Found no data table on {', '.join(settings.start)}{searched}.", *hints])


def _is_whole(planned: Planned, pages: Gathered | None) -> bool:
    """Whether a missing row is surely gone. An unread detail page is no bar: its last good reading stands in."""
    return not planned.layout.trail.gaps and not (pages and (pages.cut_short or pages.start_failures))


def _mass_loss(old: Plan, new: Plan) -> str:
    """Says how most rows would be lost, if they would: more often a broken site than a real change."""
    rows = {relation.given: relation.rows for relation in new.relations}
    relations = [relation for relation in old.relations if relation.kind == "table" and relation.given in rows]
    sizes = [(r.name, r.rows, rows[r.given]) for r in relations if r.rows >= SIZEABLE]
    sizes.append(("the site", sum(r.rows for r in relations), sum(rows[r.given] for r in relations)))
    losses = (f"{name} would go from {was:,} rows to {now:,}" for name, was, now in sizes if 2 * now < was)
    return next(losses, "")
