"""Handlers are plain functions, run on threads. Their annotations say what to parse, and make the OpenAPI document."""

import asyncio
import inspect
import re
import threading
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Annotated, Any, TypeVar, get_type_hints

import msgspec
from aiohttp import web
from msgspec import Meta
from multidict import MultiMapping

from tabletrail.errors import UsageError
from tabletrail.output.formats import to_json
from tabletrail.runs.browse import Browser
from tabletrail.schema.plan.model import Relation
from tabletrail.store.server.pool import DatabasePool
from tabletrail.store.sites import StoredSite

Id = Annotated[int, Meta(ge=1, le=2**63 - 1)]
Offset = Annotated[int, Meta(ge=0, le=10**12)]
Limit = Annotated[int, Meta(ge=1, le=1000)]
F = TypeVar("F", bound=Callable[..., Any])

THREADS = 12
_SLOW_AT_ONCE = 4
_NOT_TEXT = "The request holds a NUL, or bytes that are not UTF-8."
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass
class Service:
    pool: DatabasePool
    browser: Browser
    threads: ThreadPoolExecutor = field(default_factory=partial(ThreadPoolExecutor, THREADS))
    slow: threading.Semaphore = field(default_factory=partial(threading.Semaphore, _SLOW_AT_ONCE))
    """Queries and exports may not take every thread from the pages."""
    closing: asyncio.Event = field(default_factory=asyncio.Event)


SERVICE = web.AppKey("service", Service)


class Call:
    def __init__(self, request: web.Request) -> None:
        self.request, self.service = request, request.app[SERVICE]
        self.url, self.browser = self.service.pool.url, self.service.browser
        self.connection = self.service.pool.connection

    def site(self, name: str) -> StoredSite:
        if site := self.browser.site(name):
            return site
        raise web.HTTPNotFound(text=f"There is no site named {name!r}.")

    def relation(self, site: StoredSite, name: str) -> Relation:
        for relation in site.plan.relations if site.plan else ():
            if relation.name == name:
                return relation
        raise web.HTTPNotFound(text=f"{site.name} has no relation {name!r}.")


@dataclass
class Route:
    method: str
    path: str
    function: Callable[..., Any]
    status: int
    slow: bool

    @cached_property
    def hints(self) -> dict[str, Any]:
        """Of the path's parts, `query`, `body` (JSON), `form` or a form's raw `fields`, and of what is returned."""
        hints = get_type_hints(self.function, include_extras=True)
        return {name: hint for name, hint in hints.items() if hint is not Call}

    async def handle(self, request: web.Request) -> web.StreamResponse:
        call = Call(request)
        work = partial(self.function, call, **await self._arguments(request))
        if inspect.iscoroutinefunction(self.function):
            response: web.StreamResponse = await work()
            return response
        return await in_thread(call, partial(self._answer, call, work))

    def _answer(self, call: Call, work: Callable[[], object]) -> web.StreamResponse:
        if self.slow and not call.service.slow.acquire(blocking=False):
            raise web.HTTPTooManyRequests(text="Other queries and exports are running. Try again in a moment.")
        try:
            result = work()
        finally:
            if self.slow:
                call.service.slow.release()
        if isinstance(result, web.StreamResponse):
            return result
        return web.Response(status=204) if result is None else json_response(result, self.status)

    async def _arguments(self, request: web.Request) -> dict[str, Any]:
        hints = self.hints
        _check_text(*request.match_info.values(), *request.query.keys(), *request.query.values())
        try:
            found = {key: msgspec.convert(text, hints[key], strict=False) for key, text in request.match_info.items()}
        except msgspec.ValidationError:
            raise web.HTTPNotFound() from None
        try:
            if "query" in hints:
                found["query"] = _from_fields(request.query, hints["query"])
            if "form" in hints:
                found["form"] = _from_fields(await request.post(), hints["form"])
            if "fields" in hints:
                fields = found["fields"] = await request.post()
                _check_text(*fields, *(value for value in fields.values() if isinstance(value, str)))
            if "body" in hints:
                raw = await request.read() or b"{}"
                if rb"\u0000" in raw.replace(b"\\\\", b""):
                    raise UsageError(_NOT_TEXT)
                found["body"] = msgspec.json.decode(raw, type=hints["body"])
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise UsageError(f"The request is not valid: {error}.") from None
        return found


class Routes(list[Route]):
    def route(self, method: str, path: str, *, status: int = 200, slow: bool = False) -> Callable[[F], F]:
        def register(function: F) -> F:
            self.append(Route(method, path, function, status, slow))
            return function

        return register


T = TypeVar("T")


def in_thread(call: Call, work: Callable[[], T]) -> Awaitable[T]:
    return asyncio.get_running_loop().run_in_executor(call.service.threads, work)


def json_response(value: object, status: int = 200) -> web.Response:
    return web.Response(text=to_json(value), status=status, content_type="application/json")


def _from_fields(given: MultiMapping[Any], kind: Any) -> Any:
    """A field that was left empty counts as not given."""
    lists = _list_fields(kind)
    values: Mapping[str, object] = {
        key: list(filter(None, given.getall(key))) if key in lists else given[key]
        for key in given
        if given[key] != "" and key != "csrf"
    }
    _check_text(*(value for value in given.values() if isinstance(value, str)))
    return msgspec.convert(values, kind, strict=False)


@cache
def _list_fields(kind: Any) -> set[str]:
    info = msgspec.inspect.type_info(kind)
    assert isinstance(info, msgspec.inspect.StructType)
    return {each.name for each in info.fields if isinstance(each.type, msgspec.inspect.ListType)}


def _check_text(*texts: str) -> None:
    if any(map(_UNSTORABLE.search, texts)):
        raise UsageError(_NOT_TEXT)
