"""Picking a list, and teaching a field, by pointing at a stored page.

The page is never served. Its text is written out anew in plain boxes, which tell a script only their tag and classes.
"""

import re
from html import escape
from typing import Any

import msgspec
from aiohttp import web
from markupsafe import Markup
from msgspec import Struct
from multidict import MultiMapping
from selectolax.lexbor import LexborNode

from tabletrail.config.corrections import Document, merged
from tabletrail.errors import UsageError
from tabletrail.extract.html.document import parse
from tabletrail.extract.media import format_of
from tabletrail.output.formats import to_json
from tabletrail.runs.trial import StartPage
from tabletrail.service.api import data, jobs, sites
from tabletrail.service.jobs.requests import PreviewRequest, TrialRequest
from tabletrail.service.pages.corrections import link_columns
from tabletrail.service.pages.starting import to_job
from tabletrail.service.rendering import render
from tabletrail.service.routing import Call, Id, Routes
from tabletrail.store.jobs.log import Job
from tabletrail.store.query.browse import neighbouring_page
from tabletrail.store.query.origins import copy_body

routes = Routes()

_UNSHOWN = {"script", "style", "template", "noscript", "svg", "iframe", "object", "select", "textarea", "head"}
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_MOST_NODES = 50_000
_Examples = dict[str, dict[str, str]]


class Pointed(Struct):
    url: str
    then: str = "list"
    """The button that was pressed: `list`, `another` or `learn`."""
    css: str = ""
    list_name: str = ""
    column: str = ""
    values: list[tuple[str, str]] = []
    """Each field's name, and its value on this page."""


@routes.route("GET", "/sites/{name}/point", slow=True)
def point(call: Call, name: str, query: data.PageChoice) -> web.Response:
    return _page(call, name, Pointed(query.url), {})


@routes.route("POST", "/sites/{name}/point", slow=True)
def pointed(call: Call, name: str, fields: MultiMapping[Any]) -> web.Response:
    form = _read(fields)
    try:
        earlier = msgspec.json.decode(str(fields.get("earlier", "{}")), type=_Examples)
    except msgspec.DecodeError:
        raise UsageError("The earlier examples are damaged. Begin again.") from None
    try:
        corrections = sites.get_corrections(call, name)
        if form.then == "list":
            return to_job(sites.start_trial(call, name, TrialRequest(corrections=_with_list(corrections, form))))
        examples = _with_examples(earlier, form)
        if form.then == "learn":
            request = TrialRequest(corrections=corrections, column=form.column, examples=examples)
            return to_job(sites.start_trial(call, name, request))
        with call.connection() as connection:
            onward = neighbouring_page(connection, call.site(name).id, form.url, list(examples))
        if onward is None:
            raise UsageError("No other page like this one is stored. Learn from these.")
        empty = {field: "" for page in examples.values() for field in page}
        return _page(call, name, Pointed(onward, form.then, column=form.column, values=list(empty.items())), examples)
    except UsageError as error:
        return _page(call, name, form, earlier, str(error))


@routes.route("POST", "/jobs/{job}/point", slow=True)
def pointed_for_plan(call: Call, job: Id, fields: MultiMapping[Any]) -> web.Response:
    found, form = jobs.get_job(call, job), _read(fields)
    if found.kind != "copy" or not found.result:
        raise web.HTTPNotFound(text=f"Job {job} has no copy of a page.")
    request = msgspec.json.decode(to_json(found.request), type=PreviewRequest)
    try:
        request.corrections = _with_list(request.corrections, form)
        return to_job(sites.start_preview(call, request))
    except UsageError as error:
        return copy_page(call, found, form, str(error))


def _read(fields: MultiMapping[Any]) -> Pointed:
    texts = {key: str(fields.get(key, "")).strip() for key in ("url", "then", "css", "list_name", "column")}
    names, values = ([str(text).strip() for text in fields.getall(key, ())] for key in ("field", "value"))
    return Pointed(**texts, values=list(zip(names, values, strict=False)))


def _with_list(corrections: Document, form: Pointed) -> Document:
    if not form.css:
        raise UsageError("Click on a value in one of the list's records first.")
    others = [rule for rule in corrections.get("lists", []) if rule.get("css") != form.css]
    return corrections | {"lists": [*others, merged({"css": form.css}, {"name": form.list_name or None})]}


def _with_examples(earlier: _Examples, form: Pointed) -> _Examples:
    given = [(field, value) for field, value in form.values if value]
    if not given and not earlier:
        raise UsageError("Click on a value in the page first.")
    if not all(field for field, _ in given) or len(dict(given)) < len(given):
        raise UsageError("Give each value a name of its own.")
    return earlier | {form.url: dict(given)}


def _page(call: Call, name: str, form: Pointed, earlier: _Examples, problem: str = "") -> web.Response:
    site, copy = call.site(name), data.find_copy(call, name, form.url)
    with call.connection() as connection:
        shown = _shown(copy.url, *copy_body(connection, copy.snapshot))
    values = {"earlier": earlier, "link_columns": link_columns(site.plan), **shown}
    return render(call.request, "point.html", 400 if problem else 200, site=site, form=form, problem=problem, **values)


def failed_lesson_page(call: Call, job: Job) -> web.Response:
    """The last page that was pointed at, with all the examples that no tagger could be learnt from."""
    request = msgspec.convert(job.request, TrialRequest)
    url, values = request.examples.popitem()
    form = Pointed(url, "learn", column=request.column, values=list(values.items()))
    return _page(call, job.site or "", form, request.examples, job.error)


def copy_page(call: Call, job: Job, form: Pointed | None = None, problem: str = "") -> web.Response:
    """A site that is still being planned has only this one page, so only a list can be picked."""
    page = msgspec.convert(job.result, StartPage)
    values = {"form": form or Pointed(page.url), **_shown(page.url, page.body, page.content_type)}
    return render(call.request, "point.html", 400 if problem else 200, job=job, problem=problem, **values)


def _shown(url: str, body: bytes, content_type: str) -> dict[str, Any]:
    if format_of(body, url, content_type) != "html":
        raise UsageError("That is a data file and no web page, so there is nothing to point at.")
    root = parse(body, url, content_type).tree.body
    boxes, is_whole = _boxes(root) if root else (Markup(), True)
    return {"boxes": boxes, "is_whole": is_whole}


def _boxes(root: LexborNode) -> tuple[Markup, bool]:
    """The HTML, and whether it holds the whole page. Spans nest freely, so a browser builds the same tree from it."""
    parts: list[str] = []
    waiting: list[LexborNode | None] = [root]
    while waiting and len(parts) < _MOST_NODES:
        if (node := waiting.pop()) is None:
            parts.append("</span>")
        elif node.tag == "-text":
            parts.append(escape(node.text_content or ""))
        elif node.tag and _PLAIN_NAME.fullmatch(node.tag) and node.tag not in _UNSHOWN:
            classes, id_ = (_plain(node.attributes.get(key)) for key in ("class", "id"))
            parts.append(f'<span data-tag="{node.tag}" data-class="{classes}" data-id="{id_}">')
            waiting += [None, *reversed(list(node.iter(include_text=True)))]
    return Markup("".join(parts) + "</span>" * sum(node is None for node in waiting)), not waiting


def _plain(names: str | None) -> str:
    return " ".join(filter(_PLAIN_NAME.fullmatch, (names or "").split()))
