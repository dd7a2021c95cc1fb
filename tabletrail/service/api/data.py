"""A site's data: rows, queries, exports, and the pages behind them."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

from aiohttp import web
from msgspec import Meta, Struct, field

from tabletrail.errors import UsageError
from tabletrail.graph.requests import key_of
from tabletrail.output.report import Exported
from tabletrail.runs.browse import RowPage, selection
from tabletrail.runs.export import export_site, write_file
from tabletrail.runs.inspect import Inspected, Window, inspect_page
from tabletrail.runs.trace import Trace, trace
from tabletrail.service.api.sites import Paging
from tabletrail.service.openapi import Media
from tabletrail.service.routing import Call, Id, Routes, json_response
from tabletrail.store.query import browse, console
from tabletrail.store.query.console import Limits, Result
from tabletrail.store.query.describe import Snapshot
from tabletrail.store.query.origins import PageCopy, RowVersion, last_versions, published_copy
from tabletrail.store.sites import all_sites

routes = Routes()

LIMITS = Limits(seconds=30, rows=100_000, size=32 << 20)
_MEDIA = {
    "csv": "text/csv",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class RowQuery(Paging):
    where: list[str] = field(default_factory=list)
    sort: str = ""


class SqlQuery(Struct, forbid_unknown_fields=True):
    sql: Annotated[str, Meta(max_length=100_000)]
    limit: Annotated[int, Meta(ge=1, le=LIMITS.rows)] = 1000
    seconds: Annotated[float, Meta(gt=0, le=LIMITS.seconds)] = 10
    format: Literal["json", "csv", "jsonl", "xlsx"] = "json"


class ExportQuery(Struct, forbid_unknown_fields=True):
    format: Literal["sqlite", "sql", "xlsx", "csv", "jsonl", "parquet"]
    relation: list[str] = []
    where: list[str] = []
    sort: str = ""


class CountQuery(Struct, forbid_unknown_fields=True):
    where: list[str] = []


class PageQuery(Paging):
    containing: str = ""
    state: str = ""


class TracedValue(Struct):
    value: Any
    type: str
    reason: str
    """For the column's type."""
    source: Trace | None
    """Null if the page's copy has been pruned."""


class PageChoice(Paging, kw_only=True):
    url: str


@routes.route("GET", "/api/sites/{name}/relations/{relation}/rows")
def list_rows(call: Call, name: str, relation: str, query: RowQuery) -> RowPage:
    """List a relation's rows.

    Each `where` is a column, one of `= != < <= > >= ~` (contains), and a value, as in `year>=1900`. With no value,
    `=` finds nulls and `!=` the rest. On a foreign key, `~` searches the names of the rows that it leads to.
    `10..20` is a range, and a year or a month stands for all of its days. `sort` is a column, after a minus to descend.
    """
    site = call.site(name)
    return call.browser.rows(site, call.relation(site, relation), query.where, query.sort, query.offset, query.limit)


@routes.route("GET", "/api/sites/{name}/relations/{relation}/counts/{column}", slow=True)
def count_values(call: Call, name: str, relation: str, column: str, query: CountQuery) -> browse.ValueCounts:
    """Count the rows that have each of a column's commonest values."""
    site = call.site(name)
    return call.browser.counts(site, call.relation(site, relation), column, query.where)


@routes.route("GET", "/api/sites/{name}/relations/{relation}/rows/{row}/source/{column}")
def trace_value(call: Call, name: str, relation: str, row: Id, column: str) -> TracedValue:
    """Trace a value, even of a removed row, to the text on the stored page that it was read from."""
    site = call.site(name).as_kind("crawl")
    found, version = call.relation(site, relation), last_version(call, name, relation, row)
    if not (chosen := next((each for each in found.columns if each.name == column), None)):
        raise web.HTTPNotFound(text=f"{relation} has no column {column!r}.")
    with call.connection() as connection:
        source = trace(connection, site, found, version, chosen)
    return TracedValue(version.values.get(column), chosen.sql, chosen.reason or chosen.note, source)


def last_version(call: Call, name: str, relation: str, row: int) -> RowVersion:
    site = call.site(name)
    found = call.relation(site, relation)
    with call.connection() as connection:
        if site.kind == "crawl" and (version := last_versions(connection, name, found.name, [row]).get(row)):
            return version
    raise web.HTTPNotFound(text=f"{relation} has no row {row}.")


@routes.route("POST", "/api/sites/{name}/query", slow=True)
def run_query(call: Call, name: str, body: SqlQuery) -> Annotated[web.Response, Media(tuple(_MEDIA.values()), Result)]:
    """Run one SELECT, under a login that can read only crawled data.

    JSON says whether a limit cut the result short. A file cannot, so there that is an error.
    """
    result = select(call, name, body)
    if body.format == "json":
        return json_response(result)
    if result.truncated:
        raise UsageError(
            f"The result has more than {body.limit:,} rows or {LIMITS.size >> 20} MB, so the file would be incomplete. "
            "Narrow the query, or download whole relations."
        )
    with tempfile.TemporaryDirectory(prefix="tabletrail-") as folder:
        path = Path(folder, f"query.{body.format}")
        write_file(Snapshot(name, [result.dataset("query")], []), Exported(path, body.format))
        return download(path, f"{name}-query", _MEDIA[body.format])


def select(call: Call, name: str, query: SqlQuery) -> Result:
    call.site(name).published()
    with call.connection() as connection:
        url = console.reader_url(connection, call.url, all_sites(connection))
    return console.select(url, name, query.sql, Limits(query.seconds, query.limit, LIMITS.size))


@routes.route("GET", "/api/sites/{name}/export", slow=True)
def export(call: Call, name: str, query: ExportQuery) -> Annotated[web.Response, Media(("application/octet-stream",))]:
    """Download a site, or some of its relations and views.

    One relation can be filtered and sorted as its rows are listed. Several CSV, JSON Lines or Parquet files are a ZIP.
    """
    site = call.site(name)
    views = [view.name for view in site.published().views] if site.plan else []
    chosen = [each if each in views else call.relation(site, each).name for each in query.relation]
    is_one_file = len(chosen) == 1 or query.format in ("sqlite", "sql", "xlsx")
    with tempfile.TemporaryDirectory(prefix="tabletrail-") as folder:
        path = Path(folder, f"export.{query.format}" if is_one_file else "export")
        if not (query.where or query.sort):
            export_site(call.url, name, path, query.format, relations=chosen)
        elif len(chosen) == 1:
            rows = selection(site, call.relation(site, chosen[0]), query.where, query.sort)
            export_site(call.url, name, path, query.format, query=rows.query(), title=chosen[0])
        else:
            raise UsageError("To filter or sort a download, name one relation.")
        return download(path, chosen[0] if len(chosen) == 1 else name)


def download(path: Path, stem: str, media: str = "application/octet-stream") -> web.Response:
    """A folder is sent as a ZIP. The file is opened here, so it can be deleted before it is sent."""
    if path.is_dir():
        path = Path(shutil.make_archive(str(path), "zip", path))
    headers = attachment(stem + path.suffix)
    return web.Response(body=path.open("rb"), content_type=media, headers=headers)


def attachment(file_name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file_name, safe='')}"}


@routes.route("GET", "/api/sites/{name}/pages")
def list_pages(call: Call, name: str, query: PageQuery) -> list[browse.StoredPage]:
    """List a site's pages: failures first, then from the start page outwards."""
    site = call.site(name)
    with call.connection() as connection:
        return browse.stored_pages(connection, site.id, query.containing, query.state, query.offset, query.limit)


@routes.route("GET", "/api/sites/{name}/inspect", slow=True)
def inspect_tables(call: Call, name: str, query: PageChoice) -> list[Inspected]:
    """See the stored reading of a page's tables and lists, and the rows and columns that were made from it.

    `offset` and `limit` choose among each table's records.
    """
    site, copy = call.site(name), find_copy(call, name, query.url)
    with call.connection() as connection:
        return inspect_page(connection, site, copy, Window(query.offset, query.offset + query.limit))


def find_copy(call: Call, name: str, address: str) -> PageCopy:
    site = call.site(name).as_kind("crawl")
    with call.connection() as connection:
        if copy := published_copy(connection, site.id, key_of(address, routes=True), None):
            return copy
    raise web.HTTPNotFound(text=f"{name} has no stored copy of that page.")
