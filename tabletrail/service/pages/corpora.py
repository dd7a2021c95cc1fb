"""Searching tables, their statistics, and datasets."""

from math import ceil, log1p

import msgspec
from aiohttp import web

from tabletrail.corpus import Filters
from tabletrail.errors import BusyError, UsageError
from tabletrail.service.api import corpora, sites
from tabletrail.service.failures import status_of
from tabletrail.service.jobs.requests import Dataset, Wiki
from tabletrail.service.pages import cells
from tabletrail.service.pages.jobs import to_job
from tabletrail.service.rendering import path, render, see_other
from tabletrail.service.routing import Call, Routes

routes = Routes()

_SHADES, _TABLE_ROWS = 8, 500


class DatasetForm(Filters, kw_only=True):
    """Its lists of words come as one text each, with commas."""

    name: str
    script: str = ""
    percent: float = 70


@routes.route("GET", "/wiki")
def wiki(call: Call) -> web.Response:
    return render(call.request, "wiki.html", given=None, problem="")


@routes.route("POST", "/wiki")
def load_wiki(call: Call, form: Wiki) -> web.Response:
    try:
        return to_job(corpora.load_wiki(call, form))
    except (UsageError, BusyError) as error:
        return render(call.request, "wiki.html", status_of(error), given=form, problem=str(error))


@routes.route("GET", "/sites/{name}/tables", slow=True)
def search(call: Call, name: str, query: corpora.Search) -> web.Response:
    try:
        found, problem = corpora.search(call, name, query), ""
    except UsageError as error:
        found, problem = None, str(error)
    values = {"query": query, "found": found, "problem": problem, "datasets": corpora.list_datasets(call, name)}
    return render(call.request, "search.html", 400 if problem else 200, site=call.site(name), **values)


@routes.route("GET", "/sites/{name}/tables/{table}", slow=True)
def one_table(call: Call, name: str, table: str, query: corpora.Source) -> web.Response:
    found = corpora.get_table(call, name, table, query)
    shown = found.rows[:_TABLE_ROWS]
    values = {"table": found, "body": cells.result_rows(found.types, shown), "shown": len(shown)}
    return render(call.request, "table.html", 200, site=call.site(name), dataset=query.dataset, **values)


@routes.route("POST", "/sites/{name}/tables/{table}/promote", slow=True)
def promote(call: Call, name: str, table: str, form: corpora.Promotion) -> web.Response:
    return see_other(path("sites", name, "relations", corpora.promote_table(call, name, table, form).relation))


@routes.route("GET", "/sites/{name}/stats", slow=True)
def stats(call: Call, name: str, query: corpora.Source) -> web.Response:
    found = corpora.get_stats(call, name, query)
    most = max(map(max, found.distribution.tables))
    return render(
        call.request,
        "stats.html",
        site=call.site(name),
        summary=sites.get_site(call, name),
        stats=found,
        datasets=corpora.list_datasets(call, name),
        # Logarithmic, since a few sizes hold most of any corpus.
        shade=lambda count: count and ceil(_SHADES * log1p(count) / log1p(most)),
    )


@routes.route("POST", "/sites/{name}/datasets")
def make_dataset(call: Call, name: str, form: DatasetForm) -> web.Response:
    given = {key: getattr(form, key) for key in Filters.__struct_fields__}
    for key in ("allow_titles", "deny_titles", "allow_headers", "deny_headers"):
        given[key] = [words.strip() for text in given[key] for words in text.split(",") if words.strip()]
    given["min_script_share"] = {form.script.strip(): form.percent / 100} if form.script else {}
    return to_job(corpora.make_dataset(call, name, Dataset(name=form.name, filters=msgspec.convert(given, Filters))))


@routes.route("POST", "/sites/{name}/datasets/{dataset}/drop")
def drop_dataset(call: Call, name: str, dataset: str) -> web.Response:
    corpora.drop_dataset(call, name, dataset)
    return see_other(path("sites", name, "stats"))
