"""From a pasted URL to a finished crawl."""

import re
from contextlib import suppress
from typing import Literal

import msgspec
from aiohttp import web

from tabletrail.errors import BusyError, UsageError
from tabletrail.runs.options import free_name
from tabletrail.service.api import jobs, sites
from tabletrail.service.jobs import checked_urls
from tabletrail.service.jobs.requests import PreviewRequest
from tabletrail.service.pages.corrections import last_plan, plan_page
from tabletrail.service.pages.pointing import copy_page, failed_lesson_page
from tabletrail.service.pages.starting import start_once, to_job
from tabletrail.service.rendering import render
from tabletrail.service.routing import Call, Id, Routes
from tabletrail.store.jobs.log import Job, repeat_job
from tabletrail.store.jobs.queue import has_workers

routes = Routes()


class Pasted(msgspec.Struct):
    url: str = ""
    as_another: bool = False
    """Whether to plan it even if a site starts there."""


class Retry(msgspec.Struct):
    render: bool = False
    point: bool = False


@routes.route("GET", "/")
def home(call: Call, query: Pasted) -> web.Response:
    return _home(call, query.url)


def _home(call: Call, url: str, problem: str = "", known: sites.SiteSummary | None = None) -> web.Response:
    values = {"sites": sites.list_sites(call), "url": url, "problem": problem, "known": known}
    return render(call.request, "home.html", 400 if problem else 200, **values)


@routes.route("POST", "/previews")
def preview(call: Call, form: Pasted) -> web.Response:
    # People leave the scheme out, as their browser lets them.
    start = [url if "://" in url else f"https://{url}" for url in form.url.split()]
    if not start:
        return _home(call, "", "Paste the address of a page that has a table or a list.")
    try:
        start = checked_urls(start)
        known = next((site for site in sites.list_sites(call) if _places(site.start) == _places(start)), None)
        if known and not form.as_another:
            return _home(call, form.url, known=known)
        with call.connection() as connection:
            name = free_name(connection, start[0])
        return to_job(sites.start_preview(call, PreviewRequest(start=start, name=name)))
    except UsageError as error:
        return _home(call, form.url, str(error))


def _places(urls: list[str]) -> set[str]:
    """Without the parts that people vary when they mean the same page."""
    return {re.sub(r"^https?://(www\.)?|/(index\.\w+)?$", "", url) for url in urls}


@routes.route("GET", "/jobs")
def activity(call: Call) -> web.Response:
    return render(call.request, "jobs.html", jobs=jobs.list_jobs(call, jobs.JobQuery()), workers=_has_workers(call))


@routes.route("GET", "/jobs/{job}")
def job_page(call: Call, job: Id) -> web.Response:
    found = jobs.get_job(call, job)
    if found.state == "failed" and found.kind == "trial" and found.request.get("examples"):
        return failed_lesson_page(call, found)
    if found.finished_at and (found.kind == "trial" or (found.kind == "preview" and last_plan(call, found))):
        return plan_page(call, found)
    if found.kind == "copy" and found.result:
        return copy_page(call, found)
    # A share of each round is its own job, and only a host's latest is of interest.
    parts = {part.request.get("host") or part.request["number"]: part for part in jobs.list_parts(call, job)}
    values = {"parts": list(parts.values()), "has_site": found.site and call.browser.site(found.site)}
    return render(call.request, "job.html", 200, job=found, workers=_has_workers(call), **values)


def _has_workers(call: Call) -> bool:
    with call.connection() as connection:
        return has_workers(connection)


@routes.route("POST", "/jobs/{job}/again")
def try_again(call: Call, job: Id, query: Retry) -> web.Response:
    old = jobs.get_job(call, job)
    if old.parent_id or old.state not in ("failed", "cancelled"):
        return to_job(old)
    if query.render and old.kind == "preview":
        old.request["corrections"] = old.request.get("corrections", {}) | {"render": True}
    if query.point and old.kind == "preview":
        old.kind = "copy"

    def repeat() -> Job:
        with call.connection() as connection:
            return repeat_job(connection, old)

    return start_once(call, old.site or "", repeat)


@routes.route("POST", "/jobs/{job}/{action}")
def steer(call: Call, job: Id, action: Literal["pause", "resume", "cancel"]) -> web.Response:
    with suppress(BusyError):  # After a double click, or a job that has just ended, its page shows how things stand.
        {"pause": jobs.pause_job, "resume": jobs.resume_job, "cancel": jobs.cancel_job}[action](call, job)
    return to_job(jobs.get_job(call, job))
