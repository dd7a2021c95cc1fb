"""Correcting the plan of a new site, or the settings of a known one, and seeing the effect first."""

import re
from typing import Any, Literal, get_args

import msgspec
from aiohttp import web
from msgspec import Struct
from multidict import MultiMapping

from tabletrail.config import sitefile
from tabletrail.config.corrections import Document
from tabletrail.errors import BusyError, UsageError
from tabletrail.extract.values.model import SqlType
from tabletrail.output.formats import to_json, to_text
from tabletrail.runs.plan import SAMPLE_ROWS, Samples
from tabletrail.schema.plan.model import Plan
from tabletrail.schema.plan.sources import LABELS, SITE_TEXT
from tabletrail.schema.plan.stored import load_plan
from tabletrail.service.api import data, jobs, sites
from tabletrail.service.failures import status_of
from tabletrail.service.jobs.requests import (
    BuildRequest,
    CopyRequest,
    CrawlRequest,
    PreviewRequest,
    RecrawlRequest,
    TrialRequest,
)
from tabletrail.service.pages.correction_form import corrected, flattened, in_force
from tabletrail.service.pages.diagram import lay_out
from tabletrail.service.pages.starting import start_once, to_job
from tabletrail.service.rendering import render
from tabletrail.service.routing import Call, Id, Routes
from tabletrail.store.jobs.log import Job, latest_preview
from tabletrail.store.sites import StoredSite

routes = Routes()

_TYPED_ROLES = (*SITE_TEXT, *LABELS, "section", "part")
_NAMING_THE_FILE = re.compile(r"^site file, |^the site file has .*\n")


class NextStep(Struct):
    then: Literal["try", "point", "crawl", "build"] = "try"


def corrections_of(job: Job) -> Document:
    """Those that a preview or a trial shows the effect of, or was asked to."""
    if job.kind not in ("preview", "trial"):
        raise web.HTTPNotFound(text=f"Job {job.id} has made no plan.")
    result = job.result or {}
    options = {key: job.request[key] for key in ("start", "depth", "delay", "locale") if key in job.request}
    asked = (
        job.request.get("corrections", {})
        | options
        | {"name": job.site or result.get("name") or job.request.get("name")}
    )
    # The service's connections load numbers as decimals, which a site file does not have.
    return msgspec.json.decode(to_json(result.get("corrections", asked)), type=Document)


def last_plan(call: Call, preview: Job) -> Any:
    """Its result. One that ended without any has its corrections shown on the plan that they were made on."""
    if preview.result or not preview.request.get("corrections"):
        return preview.result
    with call.connection() as connection:
        earlier = latest_preview(connection, preview.request["start"])
    return earlier and earlier.result


def plan_page(
    call: Call, job: Job, typed: Document | None = None, problem: str = "", status: int = 200
) -> web.Response:
    """The form with a preview's or a trial's corrections in it, also if the job has failed or was cancelled."""
    document = corrections_of(job)
    if not problem and not job.result:
        problem = job.error or "This was cancelled, so the rows below do not show the effect."
    if job.site and not job.result:
        return _settings_page(call, job.site, document, typed, problem, status, job)
    if not (found := last_plan(call, job)):
        raise web.HTTPNotFound(text=f"Job {job.id} has made no plan.")
    plan = load_plan(found["plan"])
    values = _editor(plan, found.get("samples", {}), document, typed, problem)
    values |= {"job": job, "found": found, "left_out": found.get("left", [])}
    if job.site:
        return render(call.request, "settings.html", status, site=call.site(job.site), **values)
    return render(call.request, "plan.html", status, diagram=lay_out(plan, with_columns=False), **values)


def link_columns(plan: Plan | None) -> list[str]:
    """The headers of the columns that hold links."""
    headers = []
    for relation in plan.relations if plan else ():
        linked = {relation.own_link, *relation.multiple}
        linked |= {column.source.key for column in relation.columns if column.role in ("link", "url", "urls")}
        headers += [each.header for each in relation.columns if each.role == "cell" and each.source.key in linked]
    return list(dict.fromkeys(filter(None, headers)))


def _editor(
    plan: Plan | None, samples: Samples, document: Document, typed: Document | None, problem: str
) -> dict[str, Any]:
    return {
        "plan": plan,
        "samples": samples,
        "values": flattened(document if typed is None else typed),
        "in_force": in_force(document),
        "problem": _NAMING_THE_FILE.sub("", problem),
        "link_columns": link_columns(plan),
        "types": get_args(SqlType),
        "roles": (*_TYPED_ROLES, "url"),
        "typed_roles": _TYPED_ROLES,
        "split_roles": ("cell", *LABELS),
    }


@routes.route("POST", "/jobs/{job}/corrections")
def correct_plan(call: Call, job: Id, query: NextStep, fields: MultiMapping[Any]) -> web.Response:
    found = jobs.get_job(call, job)
    shown, typed = corrections_of(found), None
    try:
        typed = corrected(shown, fields)
        if not found.site:
            return _go_on_with_new_site(call, found, typed, query.then)
        # Nothing is applied before its effect has been shown.
        if query.then not in ("build", "crawl") or typed != shown or not found.result:
            return to_job(sites.start_trial(call, found.site, TrialRequest(corrections=typed)))
        return _apply(call, found.site, shown, query.then)
    except (UsageError, BusyError) as error:
        return plan_page(call, found, None if "file" in fields else typed, str(error), status_of(error))


def _go_on_with_new_site(call: Call, preview: Job, typed: Document, then: str) -> web.Response:
    start, name = preview.request["start"], str(typed.get("name") or corrections_of(preview)["name"])
    if then in ("try", "point"):
        kind = PreviewRequest if then == "try" else CopyRequest
        return to_job(sites.start_preview(call, kind(start=start, name=name, corrections=typed)))
    if known := call.browser.site(name):
        job = sites.get_site(call, name).job
        if job and job.request.get("start") == start:  # A second click.
            return to_job(job)
        if known.plan or known.settings.start != start:
            raise UsageError(f"A site named {name} exists. Choose another name, or change that site in its settings.")
    request = CrawlRequest(start=start, name=name, corrections=typed)
    return start_once(call, name, lambda: sites.start_site(call, request))


def _apply(call: Call, name: str, document: Document, then: str) -> web.Response:
    if sites.get_corrections(call, name) != document:
        if sites.get_site(call, name).job:
            raise BusyError(f"{name} has a run that has not ended. Apply the corrections after it.")
        sites.set_corrections(call, name, document)
    if then == "crawl":
        return start_once(call, name, lambda: sites.start_run(call, name, RecrawlRequest()))
    return start_once(call, name, lambda: sites.start_build(call, name, BuildRequest()))


@routes.route("GET", "/sites/{name}/settings")
def settings(call: Call, name: str) -> web.Response:
    return _settings_page(call, name, sites.get_corrections(call, name))


def _settings_page(
    call: Call,
    name: str,
    document: Document,
    typed: Document | None = None,
    problem: str = "",
    status: int = 200,
    job: Job | None = None,
) -> web.Response:
    """The form on the published rows. `job` is a trial that has none of its own to show."""
    site = call.site(name)
    values = _editor(site.plan, _published_rows(call, site), document, typed, problem)
    run = sites.get_site(call, name).last_run
    values["left_out"] = ((run and run.report and run.report.get("pages")) or {}).get("left", [])
    return render(call.request, "settings.html", status, site=site, job=job, found=None, **values)


def _published_rows(call: Call, site: StoredSite) -> Samples:
    relations = site.plan.relations if site.plan else []
    pages = {relation.name: call.browser.rows(site, relation, limit=SAMPLE_ROWS) for relation in relations}
    return {
        name: [
            {column: to_text(value) for column, value in zip(page.columns, row, strict=True) if value is not None}
            for row in page.rows
        ]
        for name, page in pages.items()
    }


@routes.route("POST", "/sites/{name}/corrections")
def correct_site(call: Call, name: str, fields: MultiMapping[Any]) -> web.Response:
    stored, typed = sites.get_corrections(call, name), None
    try:
        typed = corrected(stored, fields)
        return to_job(sites.start_trial(call, name, TrialRequest(corrections=typed)))
    except UsageError as error:
        return _settings_page(call, name, stored, None if "file" in fields else typed, str(error), 400)


@routes.route("GET", "/sites/{name}/site-file")
def site_file(call: Call, name: str) -> web.Response:
    return _as_file(sites.get_corrections(call, name))


@routes.route("GET", "/jobs/{job}/site-file")
def planned_site_file(call: Call, job: Id) -> web.Response:
    return _as_file(corrections_of(jobs.get_job(call, job)))


def _as_file(document: Document) -> web.Response:
    headers = data.attachment(f"{document['name']}.toml")
    return web.Response(text=sitefile.to_toml(document), content_type="application/toml", headers=headers)
