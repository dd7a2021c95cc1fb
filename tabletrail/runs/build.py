"""The second phase of a run: plan a site from its stored pages, and publish it unless that would do harm."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime
from functools import partial

from msgspec.structs import replace

from tabletrail.base.wording import counted
from tabletrail.config.settings import Settings
from tabletrail.crawler.report import Gathered
from tabletrail.errors import CrawlError
from tabletrail.runs.report import Report, summarise
from tabletrail.schema.plan.existing import Existing
from tabletrail.schema.plan.planner import Planned, plan_site
from tabletrail.store.pages.stored import StoredPages
from tabletrail.store.publish.apply import Publication, Withheld, publish
from tabletrail.store.publish.existing import existing
from tabletrail.store.publish.provisional import can_discard, discard
from tabletrail.store.publish.removals import ACCEPT, Removals
from tabletrail.store.publish.waiting import patiently
from tabletrail.store.runs import last_crawl_pages
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite


def build_site(
    connection: Connection,
    site: StoredSite,
    settings: Settings,
    report: Report,
    *,
    tick: Callable[[], None] = lambda: None,
    waiting: Callable[[], None],
    accept_removals: bool = False,
    provisional: bool = False,
) -> datetime | None:
    """Call this in a transaction. Fills in the report, and returns the moment of publication if there was one.

    `tick` is called as it works, and `waiting` while other users' transactions hold it up. Either may raise to give up.
    """
    early = site.plan if site.plan and site.plan.provisional else None
    if early and not patiently(connection, site.name, partial(can_discard, connection, site.name, early), waiting):
        early = None
    found = Existing() if early else existing(connection, site)
    planned = plan_site(StoredPages(connection, site.id, tick), settings, found)
    planned.plan.provisional = provisional
    if not planned.relations and not (accept_removals and site.plan):
        kept = "\nThe earlier rows stay. " + ACCEPT if site.plan else ""
        raise CrawlError(no_tables(settings, report.pages) + kept)
    is_whole = _is_whole(planned, report.pages or last_crawl_pages(connection, site, Gathered))
    removals: Removals = "accepted" if accept_removals else "on evidence" if is_whole else "none"

    def work() -> Publication:
        if early:
            discard(connection, site.name, early)
        return publish(connection, site, planned, removals)

    try:
        publication = patiently(connection, site.name, work, waiting)
    except Withheld as reason:
        report.incomplete.append(f"Nothing was changed, because {reason}")
        summarise(report, found.plan)
        return None

    summarise(report, planned.plan)
    report.schema_changes = publication.schema_changes
    report.notes[:0] = [*publication.schema_changes, *publication.notes, *planned.notes]
    report.incomplete += publication.held
    if not report.pages:  # A crawl has already said this.
        report.incomplete += [f"Rows are missing: {reason}." for reason in planned.layout.graph.missing]
    report.relations = [replace(each, **asdict(publication.differences[each.name])) for each in report.relations]
    return publication.at


def no_tables(settings: Settings, pages: Gathered | None) -> str:
    first, *others = settings.start
    where = f"{first} or {counted(len(others), 'other start page')}" if others else first
    hints = [*pages.missing, *pages.notices] if pages else []
    return "\n".join(
        [f"Found no data table or list on {where}.", *hints, f"To see why: tabletrail extract --explain {first}"]
    )


def _is_whole(planned: Planned, pages: Gathered | None) -> bool:
    """Whether all lists were read. An unread detail page is no bar: its last good reading stands in."""
    return not planned.layout.graph.gaps and not (pages and (pages.cut_short or pages.start_failures))
