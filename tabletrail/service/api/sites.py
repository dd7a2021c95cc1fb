"""Sites, their schemas, and their runs."""

from itertools import islice
from typing import Any

from aiohttp import web
from msgspec import Struct
from msgspec.structs import asdict

from tabletrail.errors import BusyError
from tabletrail.runs import corrections, history
from tabletrail.runs.report import RelationReport, describe
from tabletrail.schema.plan.model import Plan
from tabletrail.schema.sql import ddl
from tabletrail.schema.sql.diagram import mermaid
from tabletrail.service import jobs
from tabletrail.service.jobs.corrections import checked_for, submit_trial
from tabletrail.service.jobs.requests import BuildRequest, CrawlRequest, PreviewRequest, RecrawlRequest, TrialRequest
from tabletrail.service.routing import Call, Id, Limit, Offset, Routes
from tabletrail.store import runs, sites
from tabletrail.store.jobs.log import Job, open_runs
from tabletrail.store.jobs.schedules import Schedule, all_schedules

routes = Routes()


class SiteSummary(Struct):
    name: str
    kind: sites.Kind
    start: list[str]
    relations: list[RelationReport]
    last_run: runs.Run | None
    schedule: Schedule | None
    job: Job | None
    """Its crawl or load that has not ended, if it has one."""


class Schema(Struct):
    plan: Plan
    ddl: str
    mermaid: str


class Paging(Struct, forbid_unknown_fields=True):
    offset: Offset = 0
    limit: Limit = 100


class ChangeQuery(Paging):
    relation: str | None = None


class Changes(Struct):
    changes: list[dict[str, Any]]
    """One for each cell, with relation, _id, row, change, column, old and new."""
    more: bool


@routes.route("GET", "/api/sites")
def list_sites(call: Call) -> list[SiteSummary]:
    """List the sites."""
    with call.connection() as connection:
        found = sites.all_sites(connection)
    return _summaries(call, found)


@routes.route("GET", "/api/sites/{name}")
def get_site(call: Call, name: str) -> SiteSummary:
    """Get a site."""
    return _summaries(call, [call.site(name)])[0]


def _summaries(call: Call, found: list[sites.StoredSite]) -> list[SiteSummary]:
    with call.connection() as connection:
        schedules, under_way = all_schedules(connection), open_runs(connection)
        return [
            SiteSummary(
                site.name,
                site.kind,
                site.settings.start,
                [describe(relation) for relation in (site.plan.relations if site.plan else ())],
                next(iter(runs.list_runs(connection, site, limit=1)), None),
                schedules.get(site.name),
                under_way.get(site.name),
            )
            for site in found
        ]


@routes.route("POST", "/api/previews", status=202)
def start_preview(call: Call, body: PreviewRequest) -> Job:
    """Plan a site from a sample of its pages. The plan is the job's result."""
    with call.connection() as connection:
        return jobs.submit_preview(connection, body)


@routes.route("POST", "/api/sites", status=202)
def start_site(call: Call, body: CrawlRequest) -> Job:
    """Crawl a new site. The report is the job's result."""
    with call.connection() as connection:
        return jobs.submit_crawl(connection, body)


@routes.route("DELETE", "/api/sites/{name}")
def drop_site(call: Call, name: str) -> None:
    """Remove a site with its relations, pages, history, schedule and jobs."""
    site = call.site(name)
    with call.connection() as connection:
        if name in open_runs(connection):
            raise BusyError(f"{name} has a run that has not ended. Cancel it first.")
        with sites.locked(connection, name):
            sites.drop_site(connection, site)


@routes.route("GET", "/api/sites/{name}/schema")
def get_schema(call: Call, name: str) -> Schema:
    """Get a site's relations, columns, keys and views."""
    plan = call.site(name).published()
    return Schema(plan, ddl.script(name, plan), mermaid(plan))


@routes.route("GET", "/api/sites/{name}/corrections")
def get_corrections(call: Call, name: str) -> dict[str, Any]:
    """Get a site's corrections, in the structure of a site file."""
    site = call.site(name).as_kind("crawl")
    with call.connection() as connection:
        return corrections.read(connection, site)


@routes.route("PUT", "/api/sites/{name}/corrections")
def set_corrections(call: Call, name: str, body: dict[str, Any]) -> dict[str, Any]:
    """Replace a site's corrections. They take effect in its next build or crawl."""
    site = call.site(name)
    with call.connection() as connection:
        corrections.replace(connection, site, checked_for(connection, site, body))
    return get_corrections(call, name)


@routes.route("POST", "/api/sites/{name}/trials", status=202)
def start_trial(call: Call, name: str, body: TrialRequest) -> Job:
    """Try corrections on a site's stored pages. The job's result has the plan and sample rows."""
    site = call.site(name)
    with call.connection() as connection:
        return submit_trial(connection, site, body)


@routes.route("POST", "/api/sites/{name}/builds", status=202)
def start_build(call: Call, name: str, body: BuildRequest) -> Job:
    """Build a site again from its stored pages. The report is the job's result."""
    site = call.site(name).as_kind("crawl")
    with call.connection() as connection:
        return jobs.submit(connection, body, "runs", site=site.name)


@routes.route("GET", "/api/sites/{name}/runs")
def list_runs(call: Call, name: str, query: Paging) -> list[runs.Run]:
    """List a site's runs, the latest first."""
    site = call.site(name)
    with call.connection() as connection:
        return runs.list_runs(connection, site, query.offset + query.limit)[query.offset :]


@routes.route("POST", "/api/sites/{name}/runs", status=202)
def start_run(call: Call, name: str, body: RecrawlRequest) -> Job:
    """Recrawl a site, or go on with a crawl that was cut short."""
    return start_site(call, CrawlRequest(name=call.site(name).name, **asdict(body)))


@routes.route("GET", "/api/sites/{name}/runs/{run}")
def get_run(call: Call, name: str, run: Id) -> runs.Run:
    """Get a run and its report."""
    site = call.site(name)
    with call.connection() as connection:
        if found := next((each for each in runs.list_runs(connection, site) if each.id == run), None):
            return found
    raise web.HTTPNotFound(text=f"{name} has no run {run}.")


@routes.route("GET", "/api/sites/{name}/runs/{run}/changes", slow=True)
def list_changes(call: Call, name: str, run: Id, query: ChangeQuery) -> Changes:
    """List what a run changed, cell by cell."""
    get_run(call, name, run)
    with history.changes(call.url, name, run, query.relation) as (_, rows):
        found = list(islice(rows, query.offset, query.offset + query.limit + 1))
    return Changes(
        [dict(zip(history.COLUMNS, row, strict=True)) for row in found[: query.limit]], len(found) > query.limit
    )
