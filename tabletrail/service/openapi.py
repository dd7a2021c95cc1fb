"""The OpenAPI document, made from the API's own routes."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import msgspec

from tabletrail import __version__
from tabletrail.service.failures import Failure
from tabletrail.service.routing import Route

_REFERENCE = "#/components/schemas/{name}"


class Media(NamedTuple):
    """Annotates the answer of a handler that makes its own response."""

    types: tuple[str, ...]
    json: Any = None


def document(routes: Sequence[Route]) -> dict[str, Any]:
    types = [Failure, *(kind for route in routes for kind in _types(route))]
    listed, components = msgspec.json.schema_components(types, ref_template=_REFERENCE)
    schemas = dict(zip(types, listed, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, schemas, components)
    paths["/healthz"]["get"]["security"] = []
    return {
        "openapi": "3.1.0",
        "info": {"title": "tabletrail", "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _answer(route: Route) -> Media:
    returned = route.hints["return"]
    if get_origin(returned) is Annotated:
        media: Media = get_args(returned)[1]
        return media
    return Media((), None if returned is type(None) else returned)


def _types(route: Route) -> Iterator[Any]:
    yield from (hint for name, hint in route.hints.items() if name != "return")
    if kind := _answer(route).json:
        yield kind


def _operation(route: Route, schemas: dict[Any, Any], components: dict[str, Any]) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(route.function) or "").partition("\n\n")
    answer = _answer(route)
    content: dict[str, Any] = {media: {} for media in answer.types} | (
        _json(schemas[answer.json]) if answer.json else {}
    )
    success = {str(route.status): {"description": "Success", "content": content}}
    operation = {
        "operationId": route.function.__name__,
        "tags": [route.function.__module__.rpartition(".")[2]],
        "summary": summary,
        "description": description,
        "parameters": list(_parameters(route, schemas, components)),
        "responses": {
            **(success if content else {"204": {"description": "Done"}}),
            "default": {"description": "An error", "content": _json(schemas[Failure])},
        },
    }
    if "body" in route.hints:
        operation["requestBody"] = {"content": _json(schemas[route.hints["body"]])}
    return {key: value for key, value in operation.items() if value}


def _parameters(route: Route, schemas: dict[Any, Any], components: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for name, hint in route.hints.items():
        if f"{{{name}}}" in route.path:
            yield {"name": name, "in": "path", "required": True, "schema": schemas[hint]}
    if "query" in route.hints:
        fields = components[schemas[route.hints["query"]]["$ref"].rpartition("/")[2]]
        for name, schema in fields["properties"].items():
            yield {"name": name, "in": "query", "required": name in fields["required"], "schema": schema}


def _json(schema: object) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
