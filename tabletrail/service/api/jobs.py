"""Following and steering jobs."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import Annotated

from aiohttp import web
from msgspec import Struct

from tabletrail.errors import BusyError, TabletrailError
from tabletrail.output.formats import to_json
from tabletrail.service.openapi import Media
from tabletrail.service.routing import Call, Id, Limit, Routes, in_thread
from tabletrail.store.jobs import log
from tabletrail.store.jobs.log import Job, Wish

routes = Routes()

_EVENT_SECONDS = 0.3


class JobQuery(Struct, forbid_unknown_fields=True):
    site: str | None = None
    limit: Limit = 100


@routes.route("GET", "/api/jobs")
def list_jobs(call: Call, query: JobQuery) -> list[Job]:
    """List the unfinished jobs and then the latest, without their results."""
    with call.connection() as connection:
        return log.recent_jobs(connection, query.site, query.limit)


@routes.route("GET", "/api/jobs/{job}")
def get_job(call: Call, job: Id) -> Job:
    """Get a job, with its progress and its result."""
    with call.connection() as connection:
        if found := log.find_job(connection, job):
            return found
    raise web.HTTPNotFound(text=f"There is no job {job}. Jobs are kept for {log.KEPT_DAYS} days.")


@routes.route("GET", "/api/jobs/{job}/parts")
def list_parts(call: Call, job: Id) -> list[Job]:
    """List the jobs that a job was divided into."""
    get_job(call, job)
    with call.connection() as connection:
        return log.children(connection, job)


@routes.route("GET", "/api/jobs/{job}/events")
async def follow_job(call: Call, job: Id) -> Annotated[web.StreamResponse, Media(("text/event-stream",))]:
    """Follow a job as server-sent events: the whole job whenever it changes, until it ends."""
    look = partial(get_job, call, job)
    found, sent = await in_thread(call, look), None
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(call.request)
    with suppress(TabletrailError, web.HTTPError):  # It is too late for a status. The client asks again, and gets one.
        while not call.service.closing.is_set():
            await response.write(b":\n\n" if found == sent else f"data: {to_json(found)}\n\n".encode())
            if found.finished_at:
                break
            await asyncio.sleep(_EVENT_SECONDS)
            sent, found = found, await in_thread(call, look)
    return response


@routes.route("POST", "/api/jobs/{job}/pause")
def pause_job(call: Call, job: Id) -> Job:
    """Pause a job. The pages that it has fetched are kept."""
    return _stop(call, job, "paused")


@routes.route("POST", "/api/jobs/{job}/cancel")
def cancel_job(call: Call, job: Id) -> Job:
    """Cancel a job. A crawl then publishes nothing, and the next one goes on from its pages."""
    return _stop(call, job, "cancelled")


@routes.route("POST", "/api/jobs/{job}/resume")
def resume_job(call: Call, job: Id) -> Job:
    """Resume a paused job."""
    found = get_job(call, job)
    with call.connection() as connection:
        if not log.resume_job(connection, job):
            raise BusyError(f"Job {job} is {found.state}, and only a paused job can be resumed.")
    return get_job(call, job)


def _stop(call: Call, job: int, wish: Wish) -> Job:
    if parent := get_job(call, job).parent_id:
        raise BusyError(f"Job {job} is a part of job {parent}. Pause or cancel that.")
    with call.connection() as connection:
        if not log.stop_job(connection, job, wish):
            raise BusyError(f"Job {job} has ended.")
    return get_job(call, job)
