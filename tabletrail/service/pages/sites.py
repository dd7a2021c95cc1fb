"""A site's overview, runs, schedule and pages."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from aiohttp import web
from msgspec import Struct
from msgspec.structs import replace

from tabletrail.errors import UsageError
from tabletrail.runs.trace import Parent, parents
from tabletrail.service.api import data, schedules, sites
from tabletrail.service.jobs.requests import BuildRequest, RecrawlRequest
from tabletrail.service.jobs.schedules import Timing, next_time
from tabletrail.service.pages.diagram import lay_out
from tabletrail.service.pages.starting import start_once
from tabletrail.service.rendering import path, render, see_other
from tabletrail.service.routing import Call, Id, Routes
from tabletrail.store.jobs.log import latest_job

routes = Routes()

_MOST_ROWS_COMPARED = 50_000
"""A run that touched more is listed only for a chosen relation, since finding its changes takes seconds."""


@dataclass
class ChangedRow:
    relation: str
    id: int
    name: str
    change: str
    cells: list[dict[str, Any]]
    parents: list[Parent] = field(default_factory=list)


class Confirmation(Struct):
    name: str = ""


class ScheduleForm(Timing):
    by: str = "every"


@routes.route("GET", "/sites/{name}")
def overview(call: Call, name: str) -> web.Response:
    site = call.site(name)
    if site.kind == "corpus":
        return see_other(path("sites", name, "stats"))
    diagram = lay_out(site.plan) if site.plan else None
    return render(call.request, "site.html", site=site, summary=sites.get_site(call, name), diagram=diagram)


@routes.route("POST", "/sites/{name}/runs")
def recrawl(call: Call, name: str, form: RecrawlRequest) -> web.Response:
    return start_once(call, name, lambda: sites.start_run(call, name, form))


@routes.route("POST", "/sites/{name}/builds")
def rebuild(call: Call, name: str, form: BuildRequest) -> web.Response:
    return start_once(call, name, lambda: sites.start_build(call, name, form))


@routes.route("POST", "/sites/{name}/drop")
def drop(call: Call, name: str, form: Confirmation) -> web.Response:
    if form.name.strip() != name:
        raise UsageError(f"Nothing was removed. To remove the site, type its name: {name}")
    with suppress(web.HTTPNotFound):  # A second click.
        sites.drop_site(call, name)
    return see_other("/")


@routes.route("GET", "/sites/{name}/runs")
def runs(call: Call, name: str, query: sites.Paging) -> web.Response:
    found = sites.list_runs(call, name, replace(query, limit=query.limit + 1))
    return render(call.request, "runs.html", site=call.site(name), runs=found, query=query)


@routes.route("GET", "/sites/{name}/runs/{run}", slow=True)
def changes(call: Call, name: str, run: Id, query: sites.ChangeQuery) -> web.Response:
    found = sites.get_run(call, name, run)
    relations = (found.report or {}).get("relations", ())
    touched = sum(each.get(kind, 0) for each in relations for kind in ("added", "changed", "removed"))
    is_listed = found.published_at and touched and (query.relation or touched <= _MOST_ROWS_COMPARED)
    query = replace(query, limit=500)
    listed = sites.list_changes(call, name, run, query) if is_listed else sites.Changes([], False)
    groups = groupby(listed.changes, itemgetter("relation", "_id", "row", "change"))
    rows = [ChangedRow(key[0], key[1], key[2], key[3], list(cells)) for key, cells in groups]
    _add_parents(call, name, rows)
    values = {"run": found, "rows": rows, "more": listed.more, "query": query, "touched": touched}
    return render(call.request, "run.html", 200, site=call.site(name), **values)


def _add_parents(call: Call, name: str, rows: list[ChangedRow]) -> None:
    site = call.site(name)
    for relation, group in groupby(rows, attrgetter("relation")):
        by_id = {row.id: row for row in group}
        with call.connection() as connection:
            for id_, found in parents(connection, site, call.relation(site, relation), by_id).items():
                by_id[id_].parents = found


@routes.route("GET", "/sites/{name}/schedule")
def schedule(call: Call, name: str) -> web.Response:
    return _schedule_page(call, name)


def _schedule_page(call: Call, name: str, given: Timing | None = None, problem: str = "") -> web.Response:
    summary, times = sites.get_site(call, name), []
    if found := summary.schedule:
        times = [found.next_at.astimezone(ZoneInfo(found.time_zone))]
        while len(times) < 4:
            times.append(next_time(found, times[-1]).astimezone(ZoneInfo(found.time_zone)))
    with call.connection() as connection:
        webhook = latest_job(connection, name, "webhook")
    return render(
        call.request,
        "schedule.html",
        400 if problem else 200,
        site=call.site(name),
        summary=summary,
        timing=given or found or Timing(every="1 day"),
        times=times,
        webhook=webhook,
        zones=sorted(zone for zone in available_timezones() if "/" in zone or zone == "UTC"),
        problem=problem,
    )


@routes.route("POST", "/sites/{name}/schedule")
def save_schedule(call: Call, name: str, form: ScheduleForm) -> web.Response:
    timing = replace(form, every="") if form.by == "cron" else replace(form, cron="")
    try:
        schedules.set_schedule(call, name, timing)
    except UsageError as error:
        return _schedule_page(call, name, timing, str(error))
    return see_other(path("sites", name, "schedule"))


@routes.route("POST", "/sites/{name}/schedule/off")
def remove_schedule(call: Call, name: str) -> web.Response:
    schedules.remove_schedule(call, name)
    return see_other(path("sites", name, "schedule"))


@routes.route("GET", "/sites/{name}/pages")
def pages(call: Call, name: str, query: data.PageQuery) -> web.Response:
    found = data.list_pages(call, name, replace(query, limit=query.limit + 1))
    return render(call.request, "pages.html", site=call.site(name), pages=found, query=query)
