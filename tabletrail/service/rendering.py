"""Templates, and how values look in them. Everything that a template prints is escaped."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from aiohttp import web
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tabletrail.base.wording import counted
from tabletrail.corpus.display import readable_address
from tabletrail.output.formats import to_text
from tabletrail.service.advice import remedy, without_commands
from tabletrail.service.security import CSRF

_FOLDER = Path(__file__).parent
NUMBERS = ("bigint", "integer", "smallint", "numeric", "real", "double precision")
_SPANS = (("day", 86400), ("hour", 3600), ("minute", 60))


def render(request: web.Request, template: str, /, status: int = 200, **values: Any) -> web.Response:
    text = _ENVIRONMENT.get_template(template).render(values, request=request, csrf=request.get(CSRF), status=status)
    return web.Response(text=text, status=status, content_type="text/html")


def see_other(location: str) -> web.Response:
    return web.Response(status=303, headers={"Location": location})


@cache
def stylesheet() -> Markup:
    return Markup("".join((_FOLDER / "static" / name).read_text("utf-8") for name in ("base.css", "parts.css")))


def path(*parts: object, **query: object) -> str:
    given = {key: value for key, value in query.items() if value not in (None, "")}
    return "".join(f"/{quote(str(part), safe='')}" for part in parts) + (
        f"?{urlencode(given, doseq=True)}" if given else ""
    )


def changed(request: web.Request, **changes: object) -> str:
    """This page's address with other parameters, from its first row unless an offset is among them."""
    query = {key: value for key, value in {**request.query, "offset": 0, **changes}.items() if value}
    return request.rel_url.raw_path + (f"?{urlencode(query)}" if query else "")


def is_web_address(text: object) -> bool:
    return isinstance(text, str) and text.startswith(("http://", "https://")) and len(text.split()) == 1


def without_host(url: str) -> str:
    """For a narrow cell, in which the host would hide what tells one address from the next."""
    host, _, rest = url.partition("//")[2].partition("/")
    return f"…/{readable_address(rest)}" if rest else host


def moment(when: datetime) -> Markup:
    seconds = (when - datetime.now(UTC)).total_seconds()
    span = next((counted(round(abs(seconds) / size), unit) for unit, size in _SPANS if abs(seconds) >= size), "")
    words = (f"in {span or 'a moment'}") if seconds > 1 else f"{span} ago" if span else "just now"
    exact = f"{when.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(when.isoformat(timespec="seconds"), exact, words)


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(_FOLDER / "templates"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.globals.update(path=path, changed=changed)
_ENVIRONMENT.filters.update(
    text=to_text,
    number="{:,}".format,
    counted=counted,
    moment=moment,
    without_host=without_host,
    readable=readable_address,
    without_commands=without_commands,
    remedy=remedy,
)
_ENVIRONMENT.tests.update(web_address=is_web_address, numeric=NUMBERS.__contains__)
