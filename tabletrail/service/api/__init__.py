"""The HTTP API. Each handler's first sentence is its summary in the OpenAPI document."""

from functools import cache
from typing import Any

from aiohttp import web
from msgspec import Struct

from tabletrail.errors import DatabaseError
from tabletrail.service import openapi
from tabletrail.service.api import corpora, data, jobs, schedules, sites, taggers
from tabletrail.service.routing import Call, Routes
from tabletrail.store.jobs.queue import has_workers

routes = Routes()


class Health(Struct):
    status: str
    workers: bool
    """Whether any worker is alive."""


@routes.route("GET", "/healthz")
def health(call: Call) -> Health:
    """Check that the service can reach its database. Needs no token."""
    try:
        with call.connection() as connection:
            return Health("ok", has_workers(connection))
    except DatabaseError:  # Its message is not for strangers.
        raise web.HTTPServiceUnavailable(text="The database cannot be reached.") from None


@routes.route("GET", "/openapi.json")
def describe(call: Call) -> dict[str, Any]:
    """Get this document."""
    return _document()


@cache
def _document() -> dict[str, Any]:
    return openapi.document(ROUTES)


ROUTES = [*routes, *sites.routes, *jobs.routes, *schedules.routes, *data.routes, *corpora.routes, *taggers.routes]
