"""Schedules."""

from aiohttp import web

from tabletrail.service.jobs import schedules
from tabletrail.service.jobs.schedules import Timing
from tabletrail.service.routing import Call, Routes
from tabletrail.store.jobs.schedules import Schedule, all_schedules, delete_schedule

routes = Routes()


@routes.route("GET", "/api/schedules")
def list_schedules(call: Call) -> list[Schedule]:
    """List the schedules."""
    with call.connection() as connection:
        return list(all_schedules(connection).values())


@routes.route("GET", "/api/sites/{name}/schedule")
def get_schedule(call: Call, name: str) -> Schedule:
    """Get a site's schedule."""
    site = call.site(name)
    if found := next((each for each in list_schedules(call) if each.site == site.name), None):
        return found
    raise web.HTTPNotFound(text=f"{name} has no schedule.")


@routes.route("PUT", "/api/sites/{name}/schedule")
def set_schedule(call: Call, name: str, body: Timing) -> Schedule:
    """Set or replace a site's schedule."""
    site = call.site(name)
    with call.connection() as connection:
        return schedules.set_schedule(connection, site, body)


@routes.route("DELETE", "/api/sites/{name}/schedule")
def remove_schedule(call: Call, name: str) -> None:
    """Remove a site's schedule."""
    site = call.site(name)
    with call.connection() as connection:
        delete_schedule(connection, site)
