"""A run: gather a site's pages or replay the stored ones, then build, and log how it went."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from tabletrail import __version__
from tabletrail.base.memory import free_walk, without_collection
from tabletrail.base.wording import counted
from tabletrail.config.corrections import Corrections
from tabletrail.config.settings import Credentials, Settings
from tabletrail.crawler.gather import gather, reread
from tabletrail.crawler.report import Gathered, Progress
from tabletrail.crawler.verdicts import LOST_DATA, REDIRECTS_AWAY, UNCONFIRMED
from tabletrail.errors import CrawlError, UsageError
from tabletrail.runs.options import RunOptions, public, settle
from tabletrail.runs.report import Report, summarise
from tabletrail.store.corrections import save_corrections
from tabletrail.store.publish.existing import existing
from tabletrail.store.runs import Status, finish_run, list_runs, start_run
from tabletrail.store.server.connection import Connection, connect, resolve
from tabletrail.store.sites import StoredSite, claim_site, drop_site, find_site, locked, save_settings

_MOST_NAMED = 5

Watcher = Callable[[Progress | None], None]
"""Told of a crawl's progress, and given None now and then while it builds. An exception from it stops the run."""


@dataclass
class _OpenRun:
    url: str
    connection: Connection
    site: StoredSite
    settings: Settings
    corrections: Corrections
    site_file: str | None
    report: Report


def crawl(
    options: RunOptions,
    db: str | None = None,
    *,
    accept_removals: bool = False,
    retry_failed: bool = False,
    refetch: bool = False,
    allow_private: bool = True,
    watch: Watcher = lambda _: None,
    gather: Callable[..., Gathered] = gather,
) -> Report:
    """`gather` may be replaced by one that divides the fetching among machines."""
    if options.archive is not None:
        gather = partial(gather, archive=Path(options.archive))
    with _running(options, db) as run:
        early = None
        if run.site.plan is None or run.site.plan.provisional:
            from tabletrail.runs.early import EarlyPublisher

            early = EarlyPublisher(run.connection, public(run.settings), run.report.run)

        def progress(counts: Progress) -> None:
            watch(counts)
            if early:
                early.watch(counts)

        pages = run.report.pages = gather(
            run.url,
            run.site.id,
            run.report.run,
            run.settings,
            accept_removals=accept_removals,
            retry_failed=retry_failed,
            refetch=refetch,
            allow_private=allow_private,
            progress=progress,
        )
        if early:
            run.site = find_site(run.connection, run.site.name)
        if len(pages.start_failures) == len(public(run.settings).start):
            failures = "; ".join(f"{url}: {reason}" for url, reason in list(pages.start_failures.items())[:_MOST_NAMED])
            raise CrawlError(f"Could not read {failures}." + (" Nothing was changed." if run.site.plan else ""))
        run.report.incomplete += _shortcomings(pages)
        watch(None)
        free_walk(pages.pages_with_tables)
        needed = pages.changed or accept_removals or not _is_up_to_date(run)
        _finish(run, accept_removals, needed=needed, tick=lambda: watch(None))
        return run.report


def build(
    options: RunOptions,
    db: str | None = None,
    *,
    accept_removals: bool = False,
    tick: Callable[[], None] = lambda: None,
) -> Report:
    """Reads the stored pages again with today's models and site file, and builds from them. Needs no network.

    `tick` is called now and then, and may raise to stop the build with nothing published.
    """
    with _running(options, db, must_exist=True) as run:
        reread(run.url, run.site.id, run.settings, tick)
        _finish(run, accept_removals, needed=True, tick=tick)
        return run.report


@contextmanager
def _running(options: RunOptions, db: str | None, *, must_exist: bool = False) -> Iterator[_OpenRun]:
    options.check()
    url = resolve(db)
    with connect(url) as connection:
        settings, corrections, site_file = settle(connection, options)
        if must_exist:
            find_site(connection, settings.name)
        with locked(connection, settings.name):
            site = claim_site(connection, public(settings), site_file)
            if site.plan is None:  # An interrupted first crawl can then be resumed by its name alone.
                save_corrections(connection, site, corrections)
            report = Report(site.name, start_run(connection, site), [], "")
            run = _OpenRun(url, connection, site, settings, corrections, site_file, report)
            try:
                yield run
            except BaseException as error:
                with suppress(Exception):  # The first error is the one to report.
                    _abandon(run, error)
                raise


def _abandon(run: _OpenRun, error: BaseException) -> None:
    """Logs a run that failed. A new site that turned out to hold nothing is forgotten instead."""
    pages = run.report.pages
    is_empty = not (pages.pages_with_tables or pages.cut_short) if pages else isinstance(error, UsageError)
    if is_empty and run.site.plan is None and len(list_runs(run.connection, run.site, limit=2)) == 1:
        drop_site(run.connection, run.site)
    else:
        run.report.incomplete.append(str(error) or "Interrupted.")
        status: Status = "failed" if isinstance(error, Exception) else "interrupted"
        finish_run(run.connection, run.report.run, status, run.report)


def _shortcomings(pages: Gathered) -> list[str]:
    starts = list(pages.start_failures.items())
    reasons = [f"Could not read the start page {url}: {reason}." for url, reason in starts[:_MOST_NAMED]]
    if more := len(starts[_MOST_NAMED:]):
        reasons.append(f"Could not read {counted(more, 'more start page')}. To list them: tabletrail pages")
    unconfirmed = sum(problem.count for problem in pages.problems if problem.reason.endswith(UNCONFIRMED))
    if unconfirmed:
        reasons.append(
            f"Kept the data of {counted(unconfirmed, 'page')} that the site no longer shows. "
            "It is removed if the next crawl finds the same, or now with --accept-removals."
        )
    if failed := pages.failed - unconfirmed:
        is_emptied = any(problem.reason in (LOST_DATA, REDIRECTS_AWAY) for problem in pages.problems)
        remedy = ", or with --accept-removals if the data is really gone" if is_emptied else ""
        reasons.append(
            f"{counted(failed, 'page')} failed. Any earlier rows stay. Run again with --retry-failed{remedy}."
        )
    reasons += [f"Rows are missing: {reason}." for reason in pages.missing]
    if pages.outdated and not pages.cut_short:
        reasons.append(
            f"The page limit left {counted(pages.outdated, 'page')} as an earlier run read them. "
            "To read the whole site in one run, raise --max-pages."
        )
    if pages.cut_short:
        reasons.append(f"The page limit left {counted(pages.queued, 'page')} to fetch. Run the same command to go on.")
    return reasons


def _is_up_to_date(run: _OpenRun) -> bool:
    """Whether building again from the same pages would give what is published."""
    plan, stored = run.site.plan, run.site.settings
    pace = {key: getattr(stored, key) for key in ("delay", "max_pages", "max_age")}
    now = replace(public(run.settings), request=Credentials(), **pace)
    earlier = list_runs(run.connection, run.site, limit=2)[1:]
    if not (plan and plan.program == __version__ and now == stored and earlier and earlier[0].status == "complete"):
        return False
    return existing(run.connection, run.site).plan == plan


def _finish(run: _OpenRun, accept_removals: bool, *, needed: bool, tick: Callable[[], None]) -> None:
    connection, site, report, settings = run.connection, run.site, run.report, public(run.settings)
    published = None
    with connection.transaction(), without_collection():
        if needed or site.plan is None:
            from tabletrail.runs.build import build_site  # A recrawl that finds no change does without the planner.

            published = build_site(
                connection, site, settings, report, accept_removals=accept_removals, tick=tick, waiting=tick
            )
            tick()
        else:
            summarise(report, site.plan)
        save_corrections(connection, site, run.corrections)
        save_settings(connection, site, settings if published or not needed else site.settings, run.site_file)
        finish_run(connection, report.run, "complete" if report.complete else "incomplete", report, published)
