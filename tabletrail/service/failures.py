"""Every error in one shape: JSON for the API, and a page for people."""

import logging
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec import Struct

from tabletrail.errors import BusyError, DatabaseError, TabletrailError, UsageError
from tabletrail.service.rendering import render, stylesheet
from tabletrail.service.routing import json_response
from tabletrail.service.security import CSRF, style_nonce

log = logging.getLogger(__name__)

_STATUSES = {UsageError: 400, BusyError: 409, DatabaseError: 503, TabletrailError: 422}
_CODES = {
    400: "invalid",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    421: "wrong_host",
    422: "failed",
    429: "busy",
    503: "unavailable",
}
_HEADERS_KEPT = ("Allow", "WWW-Authenticate")


class Error(Struct):
    status: int
    code: str
    message: str


class Failure(Struct):
    """The body of every answer with a status from 400 up."""

    error: Error


def status_of(error: TabletrailError) -> int:
    return next(status for kind, status in _STATUSES.items() if isinstance(error, kind))


@web.middleware
async def explain(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPError as error:
        is_plain = error.text == f"{error.status}: {error.reason}"
        message = f"{HTTPStatus(error.status).description}." if is_plain else error.text or ""
        response = _answer(request, error.status, message)
        response.headers.update({name: error.headers[name] for name in _HEADERS_KEPT if name in error.headers})
        return response
    except TabletrailError as error:
        return _answer(request, status_of(error), str(error))
    except ConnectionError:  # The client has gone.
        return web.Response(status=400)
    except Exception:
        log.exception("Unexpected error in %s %s", request.method, request.rel_url.raw_path)
        return _answer(request, 500, "An unexpected error, which is in the service's log.")


def _answer(request: web.Request, status: int, message: str) -> web.Response:
    if request.path.startswith("/api/") or "text/html" not in request.headers.get("Accept", ""):
        return json_response(Failure(Error(status, _CODES.get(status, "internal"), message)), status)
    if CSRF in request or status == 403:
        return render(request, "error.html", status=status, phrase=HTTPStatus(status).phrase, message=message)
    return render(request, "gate.html", status=status, message=message, css=stylesheet(), nonce=style_nonce(request))
