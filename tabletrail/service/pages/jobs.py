"""From a pasted URL to a finished crawl."""

from typing import Any, Literal

import msgspec
from aiohttp import web
from msgspec.structs import replace

from tabletrail.errors import BusyError, UsageError
from tabletrail.schema.plan.stored import load_plan
from tabletrail.service.api import jobs, sites
from tabletrail.service.failures import status_of
from tabletrail.service.jobs.requests import CrawlRequest, PreviewRequest
from tabletrail.service.pages.diagram import lay_out
from tabletrail.service.rendering import path, render, see_other
from tabletrail.service.routing import Call, Id, Routes
from tabletrail.store.jobs.log import Job
from tabletrail.store.jobs.queue import has_workers

routes = Routes()


class Pasted(msgspec.Struct):
    url: str = ""


@routes.route("GET", "/")
def home(call: Call, query: Pasted) -> web.Response:
    return _home(call, query.url)


def _home(call: Call, url: str, problem: str = "") -> web.Response:
    found = sites.list_sites(call)
    return render(call.request, "home.html", 400 if problem else 200, sites=found, url=url, problem=problem)


@routes.route("POST", "/previews")
def preview(call: Call, form: Pasted) -> web.Response:
    # People leave the scheme out, as their browser lets them.
    start = [url if "://" in url else f"https://{url}" for url in form.url.split()]
    if not start:
        return _home(call, "", "Paste the address of a page that has a table.")
    try:
        return to_job(sites.start_preview(call, PreviewRequest(start=start)))
    except UsageError as error:
        return _home(call, form.url, str(error))


@routes.route("POST", "/jobs/{job}/crawl")
def crawl(call: Call, job: Id, form: CrawlRequest) -> web.Response:
    try:
        return to_job(sites.start_site(call, replace(form, name=form.name and form.name.strip())))
    except (UsageError, BusyError) as error:
        return _job_page(call, job, status_of(error), given=form, problem=str(error))


def to_job(job: Job) -> web.Response:
    return see_other(path("jobs", job.id))


@routes.route("GET", "/jobs")
def activity(call: Call) -> web.Response:
    return render(call.request, "jobs.html", jobs=jobs.list_jobs(call, jobs.JobQuery()), workers=_has_workers(call))


@routes.route("GET", "/jobs/{job}")
def job_page(call: Call, job: Id) -> web.Response:
    return _job_page(call, job, 200, given=None, problem="")


def _job_page(call: Call, job_id: int, status: int, **values: Any) -> web.Response:
    job = jobs.get_job(call, job_id)
    if job.kind == "preview" and job.result:
        plan = load_plan(job.result["plan"])
        return render(call.request, "plan.html", status, job=job, plan=plan, diagram=lay_out(plan), **values)
    # A share of each round is its own job, and only a host's latest is of interest.
    parts = {part.request.get("host") or part.request["number"]: part for part in jobs.list_parts(call, job_id)}
    return render(call.request, "job.html", job=job, parts=list(parts.values()), workers=_has_workers(call))


def _has_workers(call: Call) -> bool:
    with call.connection() as connection:
        return has_workers(connection)


@routes.route("POST", "/jobs/{job}/{action}")
def steer(call: Call, job: Id, action: Literal["pause", "resume", "cancel"]) -> web.Response:
    return to_job({"pause": jobs.pause_job, "resume": jobs.resume_job, "cancel": jobs.cancel_job}[action](call, job))
