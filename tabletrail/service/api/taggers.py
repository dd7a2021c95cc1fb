"""Taggers: fields outside tables, learnt from examples."""

from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from tabletrail.service.api.data import attachment
from tabletrail.service.jobs.requests import LearnRequest, TagRequest
from tabletrail.service.jobs.taggers import submit_tagging
from tabletrail.service.openapi import Media
from tabletrail.service.routing import Call, Routes
from tabletrail.store.jobs import taggers
from tabletrail.store.jobs.log import Job

routes = Routes()


class Pages(Struct, forbid_unknown_fields=True):
    urls: Annotated[list[str], Meta(min_length=1, max_length=1000)]


@routes.route("GET", "/api/taggers")
def list_taggers(call: Call) -> list[taggers.StoredTagger]:
    """List the taggers."""
    with call.connection() as connection:
        return taggers.all_taggers(connection)


@routes.route("POST", "/api/taggers", status=202)
def learn_tagger(call: Call, body: LearnRequest) -> Job:
    """Learn a tagger. The job's result says how sure it is of each field, and which examples were not found."""
    with call.connection() as connection:
        return submit_tagging(connection, body)


@routes.route("GET", "/api/taggers/{name}")
def get_tagger(call: Call, name: str) -> Annotated[web.Response, Media(("application/octet-stream",))]:
    """Download a tagger, for `tabletrail tag apply` or a site file."""
    return web.Response(body=_model(call, name), headers=attachment(f"{name}.tagger"))


@routes.route("POST", "/api/taggers/{name}/apply", status=202)
def apply_tagger(call: Call, name: str, body: Pages) -> Job:
    """Tag pages. The job's result has each page's fields."""
    _model(call, name)
    with call.connection() as connection:
        return submit_tagging(connection, TagRequest(tagger=name, urls=body.urls))


@routes.route("DELETE", "/api/taggers/{name}")
def remove_tagger(call: Call, name: str) -> None:
    """Remove a tagger."""
    _model(call, name)
    with call.connection() as connection:
        taggers.delete_tagger(connection, name)


def _model(call: Call, name: str) -> bytes:
    with call.connection() as connection:
        if model := taggers.tagger_model(connection, name):
            return model
    raise web.HTTPNotFound(text=f"There is no tagger named {name!r}.")
