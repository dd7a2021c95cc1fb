"""Going to the page of the job that a button started."""

from collections.abc import Callable
from datetime import timedelta

from aiohttp import web

from tabletrail.errors import BusyError
from tabletrail.service.rendering import path, see_other
from tabletrail.service.routing import Call
from tabletrail.store.jobs.log import Job, open_runs
from tabletrail.store.jobs.schedules import database_time

_JUST_NOW = timedelta(seconds=10)


def to_job(job: Job) -> web.Response:
    return see_other(path("jobs", job.id))


def start_once(call: Call, site: str, start: Callable[[], Job]) -> web.Response:
    """If the site's run began just now, as after a double click, that one is shown."""
    try:
        return to_job(start())
    except BusyError:
        with call.connection() as connection:
            job = open_runs(connection).get(site)
            if job and database_time(connection) - job.created_at < _JUST_NOW:
                return to_job(job)
        raise
