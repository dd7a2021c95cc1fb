"""Credentials, from the settings, the environment and the start URLs. No message from here shows a value."""

import os
import re
from base64 import b64encode
from urllib.parse import unquote

from tabletrail import __version__
from tabletrail.config.checks import proxy_url
from tabletrail.config.settings import Settings
from tabletrail.errors import UsageError
from tabletrail.extract.urls import absolute, origin_of

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_USERINFO = re.compile(r"\s*https?://([^/?#]*)@", re.IGNORECASE)


def headers_by_origin(settings: Settings) -> dict[str, dict[str, str]]:
    """The headers to add for each origin: those of the start URLs, with or without www, and their HTTPS twins."""
    shared = _shared_headers(settings)
    found: dict[str, dict[str, str]] = {}
    for typed in settings.start:
        if not (url := absolute("", typed)):
            continue
        own = {}
        if userinfo := _USERINFO.match(typed):
            username, _, password = userinfo[1].partition(":")
            own = _basic(unquote(username), unquote(password))
        scheme, _, host = origin_of(url).partition("://")
        bare = host.removeprefix("www.")
        for origin in {f"{each}://{name}" for each in (scheme, "https") for name in (bare, f"www.{bare}")}:
            found[origin] = found.get(origin, shared) | own
    return found


def user_agent() -> str:
    """With the operator's contact if one is set, which sites such as Wikipedia ask for."""
    contact = os.environ.get("TABLETRAIL_CONTACT", "").strip()
    if not contact.isprintable():
        raise UsageError("TABLETRAIL_CONTACT holds a line break or another control character")
    return f"tabletrail/{__version__} ({contact or 'table crawler'})"


def proxy(settings: Settings) -> str:
    given = settings.request.proxy or os.environ.get("TABLETRAIL_PROXY", "")
    return proxy_url(given) if given else ""


def _shared_headers(settings: Settings) -> dict[str, str]:
    request, headers = settings.request, {}
    for line in filter(str.strip, os.environ.get("TABLETRAIL_HEADERS", "").splitlines()):
        name, colon, value = line.partition(":")
        if not colon:
            raise UsageError("each line of TABLETRAIL_HEADERS must be written as NAME: VALUE")
        headers[name.strip().title()] = value.strip()
    cookies = "; ".join(f"{name}={value}" for name, value in request.cookies.items())
    if cookies := cookies or os.environ.get("TABLETRAIL_COOKIES", "").strip():
        headers["Cookie"] = cookies
    username = request.username or os.environ.get("TABLETRAIL_USERNAME", "")
    password = request.password or os.environ.get("TABLETRAIL_PASSWORD", "")
    if username or password:
        headers |= _basic(username, password)
    headers |= {name.title(): value.strip() for name, value in request.headers.items()}
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise UsageError("a request header's name may hold only letters, digits and marks such as - and _")
        if not value.isprintable():
            raise UsageError(f"the request header {name} holds a line break or another control character")
    return headers


def _basic(username: str, password: str) -> dict[str, str]:
    pair = f"{username}:{password}".encode(errors="surrogateescape")
    return {"Authorization": f"Basic {b64encode(pair).decode()}"}
