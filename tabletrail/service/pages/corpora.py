"""Searching tables, their statistics, and datasets."""

from collections.abc import Mapping
from datetime import datetime
from math import ceil, log1p
from typing import Annotated, Any, get_args

import msgspec
from aiohttp import web
from msgspec import Meta, Struct
from multidict import MultiMapping

from tabletrail.corpus import Filters, read_table
from tabletrail.corpus.datasets import check_dataset
from tabletrail.errors import BusyError, UsageError
from tabletrail.extract.model import Finder, Layout
from tabletrail.extract.typed import column_names
from tabletrail.extract.values.model import SqlType
from tabletrail.service.api import corpora, sites
from tabletrail.service.failures import status_of
from tabletrail.service.jobs.requests import LONGEST_CONTACT, ArchiveRequest, DatasetRequest, WikiRequest
from tabletrail.service.pages.starting import start_once, to_job
from tabletrail.service.rendering import path, render, see_other
from tabletrail.service.routing import Call, Offset, Routes
from tabletrail.store.corpus.records import TablePart

routes = Routes()

_SHADES, _TABLE_ROWS = 8, 200
_FILTER_LABELS = {
    "min_rows": "Least rows",
    "max_rows": "Most rows",
    "min_columns": "Least columns",
    "max_columns": "Most columns",
    "allow_titles": "Title has one of",
    "deny_titles": "Title has none of",
    "allow_headers": "Headers have one of",
    "deny_headers": "Headers have none of",
    "clean": "Removed from every cell",
    "drop_numeric_columns": "Columns of numbers",
    "drop_link_columns": "Columns of links",
    "drop_script_columns": "Dropped columns in the scripts",
    "drop_empty_columns": "Mostly empty columns",
    "drop_empty_rows": "Mostly empty rows",
    "min_script_share": "Least share of its letters",
}


class DatasetForm(Filters, kw_only=True):
    """Its lists of words come as one text each, with commas."""

    name: str
    script: str = ""
    percent: float = 70


class LoadForm(Struct, forbid_unknown_fields=True):
    """For a wiki or for archives. A link fills it in, to update a corpus."""

    name: str = ""
    api_url: str = ""
    category: str = ""
    contact: str = ""
    paths: str = ""
    """One on each line."""
    base_url: str = ""
    as_of: datetime | None = None
    merge: bool = False


class TablePosition(corpora.DatasetChoice):
    """A page of a table's rows, or the cell to open it at."""

    offset: Offset = 0
    part: TablePart | None = None
    row: Offset = 0
    column: Offset = 0


class JoinForm(Struct, forbid_unknown_fields=True):
    table: str
    column: str = ""
    percent: Annotated[int, Meta(ge=1, le=100)] = 50


@routes.route("GET", "/wiki")
def wiki(call: Call, query: LoadForm) -> web.Response:
    return render(call.request, "wiki.html", given=query, problem="")


@routes.route("POST", "/wiki")
def load_wiki(call: Call, form: LoadForm) -> web.Response:
    try:
        if not 0 < len(form.contact.strip()) <= LONGEST_CONTACT:
            raise UsageError(f"Give your email address or web page, in at most {LONGEST_CONTACT} characters.")
        request = WikiRequest(
            name=form.name.strip(),
            api_url=form.api_url,
            contact=form.contact.strip(),
            category=form.category,
            as_of=form.as_of,
            merge=form.merge,
        )
        return start_once(call, request.name, lambda: corpora.load_wiki(call, request))
    except (UsageError, BusyError) as error:
        return render(call.request, "wiki.html", status_of(error), given=form, problem=str(error))


@routes.route("GET", "/archives")
def archives(call: Call, query: LoadForm) -> web.Response:
    return render(call.request, "archives.html", given=query, problem="")


@routes.route("POST", "/archives")
def load_archives(call: Call, form: LoadForm) -> web.Response:
    try:
        if not (paths := [line.strip() for line in form.paths.splitlines() if line.strip()]):
            raise UsageError("Name at least one file or folder.")
        request = ArchiveRequest(
            name=form.name.strip(), paths=paths, base_url=form.base_url, as_of=form.as_of, merge=form.merge
        )
        return start_once(call, request.name, lambda: corpora.load_archives(call, request))
    except (UsageError, BusyError) as error:
        return render(call.request, "archives.html", status_of(error), given=form, problem=str(error))


@routes.route("GET", "/sites/{name}/tables", slow=True)
def search(call: Call, name: str, query: corpora.TableSearch) -> web.Response:
    try:
        found, problem = corpora.search(call, name, query), ""
    except UsageError as error:
        found, problem = None, str(error)
    values: dict[str, Any] = {
        "query": query,
        "found": found,
        "problem": problem,
        "datasets": corpora.list_datasets(call, name),
    }
    for key, choices in {"layouts": Layout, "kinds": Finder, "types": SqlType}.items():
        values[key] = [("", "Any"), *((choice, choice) for choice in get_args(choices))]
    return render(call.request, "search.html", 400 if problem else 200, site=call.site(name), **values)


@routes.route("GET", "/sites/{name}/tables/{table}", slow=True)
def one_table(call: Call, name: str, table: str, query: TablePosition) -> web.Response:
    """Cells are shown as the page wrote them, since a typed value leaves out its unit and its marks."""
    site = call.site(name)
    found = read_table(table, site.name, call.url, dataset=query.dataset)
    described = {column["name"]: column for column in found.metadata["columns"]}
    columns = [described[name] for name in column_names(found.cells)]
    row = min(query.row if query.part == "cell" else query.offset, len(found) - 1)
    values = {"table": found, "columns": columns, "offset": row - row % _TABLE_ROWS, "step": _TABLE_ROWS}
    return render(call.request, "table.html", 200, site=site, query=query, **values)


@routes.route("GET", "/sites/{name}/joins", slow=True)
def joins(call: Call, name: str, query: JoinForm) -> web.Response:
    site = call.site(name)
    if relation := next((each for each in site.published().relations if each.name == query.table), None):
        columns = [column.name for column in relation.columns if not column.references]
    else:
        columns = column_names(read_table(query.table, site.name, call.url).cells)
    found, problem = [], ""
    if query.column:
        try:
            found = corpora.find_joins(call, name, corpora.JoinQuery(query.table, query.column, query.percent / 100))
        except UsageError as error:
            problem = str(error)
    values = {"is_relation": bool(relation), "columns": columns, "found": found, "problem": problem}
    return render(call.request, "joins.html", 400 if problem else 200, site=site, query=query, **values)


@routes.route("POST", "/sites/{name}/tables/{table}/promote", slow=True)
def promote(call: Call, name: str, table: str, form: corpora.Promotion) -> web.Response:
    return see_other(path("sites", name, "relations", corpora.promote_table(call, name, table, form).relation))


@routes.route("GET", "/sites/{name}/stats", slow=True)
def stats(call: Call, name: str, query: corpora.DatasetChoice) -> web.Response:
    return _stats_page(call, name, query, {})


def _stats_page(
    call: Call, name: str, query: corpora.DatasetChoice, typed: Mapping[str, Any], problem: str = ""
) -> web.Response:
    found = corpora.get_stats(call, name, query)
    datasets = corpora.list_datasets(call, name)
    filters = next((each.filters for each in datasets if each.name == query.dataset), {})
    most = max(map(max, found.distribution.tables))
    return render(
        call.request,
        "stats.html",
        400 if problem else 200,
        typed=typed,
        problem=problem,
        site=call.site(name),
        summary=sites.get_site(call, name),
        stats=found,
        datasets=datasets,
        filters=[(_FILTER_LABELS[key], _filter_value(value)) for key, value in filters.items()],
        # Logarithmic, since a few sizes hold most of any corpus.
        shade=lambda count: count and ceil(_SHADES * log1p(count) / log1p(most)),
    )


def _filter_value(value: object) -> str:
    match value:
        case bool():
            return "dropped"
        case dict():
            return ", ".join(f"{script} {share:.0%}" for script, share in value.items())
        case list():
            return ", ".join(value)
    return str(value)


@routes.route("POST", "/sites/{name}/datasets")
def make_dataset(call: Call, name: str, form: DatasetForm, fields: MultiMapping[Any]) -> web.Response:
    given = {key: getattr(form, key) for key in Filters.__struct_fields__}
    for key in ("allow_titles", "deny_titles", "allow_headers", "deny_headers"):
        given[key] = [words.strip() for text in given[key] for words in text.split(",") if words.strip()]
    given["min_script_share"] = {form.script.strip(): form.percent / 100} if form.script else {}
    request = DatasetRequest(name=form.name.strip(), filters=msgspec.convert(given, Filters))
    try:
        with call.connection() as connection:
            check_dataset(connection, request.name, request.filters)
        if any(each.name == request.name for each in corpora.list_datasets(call, name)):
            raise UsageError(f"{name} already has a dataset {request.name}. Choose another name.")
    except UsageError as error:
        return _stats_page(call, name, corpora.DatasetChoice(), fields, str(error))
    return to_job(corpora.make_dataset(call, name, request))


@routes.route("POST", "/sites/{name}/datasets/{dataset}/drop")
def drop_dataset(call: Call, name: str, dataset: str) -> web.Response:
    corpora.drop_dataset(call, name, dataset)
    return see_other(path("sites", name, "stats"))
