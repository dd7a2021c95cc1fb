"""A site's data: rows, queries, exports, and the pages behind them."""

import io
import shutil
import tempfile
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from aiohttp import web
from msgspec import Meta, Struct, field

from tabletrail.errors import UsageError
from tabletrail.graph.requests import key_of
from tabletrail.output import formats
from tabletrail.runs.browse import RowPage
from tabletrail.runs.export import export_site
from tabletrail.runs.inspect import Inspected, inspect_page
from tabletrail.service.api.sites import Paging
from tabletrail.service.openapi import Media
from tabletrail.service.routing import Call, Routes, json_response
from tabletrail.store.query import browse, console
from tabletrail.store.query.console import Limits, Result
from tabletrail.store.sites import all_sites

routes = Routes()

LIMITS = Limits(seconds=30, rows=100_000, size=32 << 20)
_WRITERS: dict[str, formats.Writer] = {"csv": formats.write_csv, "jsonl": formats.write_jsonl}
_MEDIA = {"csv": "text/csv", "jsonl": "application/jsonl"}


class RowQuery(Paging):
    where: list[str] = field(default_factory=list)
    sort: str = ""


class SqlQuery(Struct, forbid_unknown_fields=True):
    sql: Annotated[str, Meta(max_length=100_000)]
    limit: Annotated[int, Meta(ge=1, le=LIMITS.rows)] = 1000
    seconds: Annotated[float, Meta(gt=0, le=LIMITS.seconds)] = 10
    format: Literal["json", "csv", "jsonl"] = "json"


class ExportQuery(Struct, forbid_unknown_fields=True):
    format: Literal["sqlite", "sql", "csv", "jsonl", "parquet"]
    relation: list[str] = []


class PageQuery(Paging):
    containing: str = ""


class PageChoice(Struct, forbid_unknown_fields=True):
    url: str


@routes.route("GET", "/api/sites/{name}/relations/{relation}/rows")
def list_rows(call: Call, name: str, relation: str, query: RowQuery) -> RowPage:
    """List a relation's rows.

    Each `where` is a column, one of `= != < <= > >= ~` (contains), and a value, as in `year>=1900`. With no value,
    `=` finds nulls and `!=` the rest. On a foreign key, `~` searches the names of the rows that it leads to.
    `sort` is a column, after a minus to descend.
    """
    site = call.site(name)
    return call.browser.rows(site, call.relation(site, relation), query.where, query.sort, query.offset, query.limit)


@routes.route("POST", "/api/sites/{name}/query", slow=True)
def run_query(call: Call, name: str, body: SqlQuery) -> Annotated[web.Response, Media(tuple(_MEDIA.values()), Result)]:
    """Run one SELECT, under a login that can read only crawled data.

    JSON says whether a limit cut the result short. CSV and JSON Lines cannot, so for them that is an error.
    """
    result = select(call, name, body)
    if body.format == "json":
        return json_response(result)
    if result.truncated:
        raise UsageError(
            f"The result has more than {body.limit:,} rows or {LIMITS.size >> 20} MB, so the file would be incomplete. "
            "Narrow the query, export whole relations, or use `tabletrail query`."
        )
    out = io.StringIO()
    _WRITERS[body.format](out, result.columns, result.rows)
    return web.Response(
        text=out.getvalue(), content_type=_MEDIA[body.format], headers=attachment(f"{name}-query.{body.format}")
    )


def select(call: Call, name: str, query: SqlQuery) -> Result:
    call.site(name).published()
    with call.connection() as connection:
        url = console.reader_url(connection, call.url, all_sites(connection))
    return console.select(url, name, query.sql, Limits(query.seconds, query.limit, LIMITS.size))


@routes.route("GET", "/api/sites/{name}/export", slow=True)
def export(call: Call, name: str, query: ExportQuery) -> Annotated[web.Response, Media(("application/octet-stream",))]:
    """Download a site, or some of its relations. Several CSV, JSON Lines or Parquet files come as one ZIP."""
    site = call.site(name)
    chosen = [call.relation(site, relation).name for relation in query.relation]
    is_one_file = len(chosen) == 1 or query.format in ("sqlite", "sql")
    with tempfile.TemporaryDirectory(prefix="tabletrail-") as folder:
        path = Path(folder, f"export.{query.format}" if is_one_file else "export")
        export_site(call.url, name, path, query.format, relations=chosen)
        return download(path, chosen[0] if len(chosen) == 1 else name)


def download(path: Path, stem: str) -> web.Response:
    """A folder is sent as a ZIP. The file is opened here, so it can be deleted before it is sent."""
    if path.is_dir():
        path = Path(shutil.make_archive(str(path), "zip", path))
    headers = attachment(stem + path.suffix)
    return web.Response(body=path.open("rb"), content_type="application/octet-stream", headers=headers)


def attachment(file_name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file_name, safe='')}"}


@routes.route("GET", "/api/sites/{name}/pages")
def list_pages(call: Call, name: str, query: PageQuery) -> list[browse.StoredPage]:
    """List a site's pages: failures first, then from the start page outwards."""
    site = call.site(name)
    with call.connection() as connection:
        return browse.stored_pages(connection, site.id, query.containing, query.offset, query.limit)


@routes.route("GET", "/api/sites/{name}/inspect", slow=True)
def inspect_tables(call: Call, name: str, query: PageChoice) -> list[Inspected]:
    """See how each table of a stored page is read: its row labels, header cells and column types."""
    site, url = call.site(name), key_of(query.url, routes=True)
    with call.connection() as connection:
        stored = browse.stored_body(connection, site.id, url)
    if stored is None:
        raise web.HTTPNotFound(text=f"{name} has no stored copy of that page.")
    return inspect_page(url, *stored, locale=site.settings.locale)
