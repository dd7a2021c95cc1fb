"""Rows, and the SQL console."""

import re
from typing import Literal

from aiohttp import web
from msgspec import Struct

from tabletrail.errors import DatabaseError, UsageError
from tabletrail.output.formats import to_text
from tabletrail.runs.browse import RowPage, column_types
from tabletrail.schema.plan.model import Relation
from tabletrail.service.api import data
from tabletrail.service.failures import status_of
from tabletrail.service.pages import cells
from tabletrail.service.pages.examples import examples
from tabletrail.service.rendering import render
from tabletrail.service.routing import Call, Id, Offset, Routes
from tabletrail.store.query.browse import row_versions
from tabletrail.store.sites import Site

routes = Routes()

PAGE_ROWS = 50
_CHILD_ROWS, _CONSOLE_ROWS = 10, 500
_FILTER = "f."
_HAS_SIGN = re.compile(r"!=|[=<>~]")


class Browsing(Struct):
    sort: str = ""
    offset: Offset = 0


class Typed(Struct):
    sql: str = ""
    format: Literal["csv", "jsonl"] | None = None


@routes.route("GET", "/sites/{name}/relations/{relation}")
def rows(call: Call, name: str, relation: str, query: Browsing) -> web.Response:
    site = call.site(name)
    found = call.relation(site, relation)
    types, given = column_types(found), call.request.query
    typed = {key.removeprefix(_FILTER): given[key].strip() for key in given if key.startswith(_FILTER)}
    keys = {key.name for key in found.foreign_keys}
    where = [_where(column, text, types.get(column), column in keys) for column, text in typed.items() if text]
    try:
        page, problem = call.browser.rows(site, found, where, query.sort, query.offset, PAGE_ROWS), ""
    except UsageError as error:
        page, problem = RowPage(list(types), list(types.values()), [], {}, 0, 0, False), str(error)
    return render(
        call.request,
        "rows.html",
        400 if problem else 200,
        site=site,
        relation=found,
        page=page,
        body=cells.relation_rows(name, found, page),
        typed=typed,
        filtered=bool(where),
        sort=query.sort,
        step=PAGE_ROWS,
        problem=problem,
    )


def _where(column: str, typed: str, kind: str | None, is_key: bool) -> str:
    """Without a sign, text is searched, as are the names that a foreign key leads to. Other values must be equal."""
    is_search = kind in ("text", "jsonb") or (is_key and not typed.isdecimal())
    return column + ("" if _HAS_SIGN.match(typed) else "~" if is_search else "=") + typed


@routes.route("GET", "/sites/{name}/relations/{relation}/{row}")
def one_row(call: Call, name: str, relation: str, row: Id) -> web.Response:
    site = call.site(name)
    found = call.relation(site, relation)
    page = call.browser.rows(site, found, [f"_id={row}"])
    if not page.rows:
        raise web.HTTPNotFound(text=f"{relation} has no row {row}. A later run may have removed it.")
    values = dict(zip(page.columns, page.rows[0], strict=True))
    return render(
        call.request,
        "row.html",
        site=site,
        relation=found,
        values=values,
        title=to_text(values.get(found.naming_column or "")) or f"Row {row}",
        labels=page.labels,
        children=_children(call, site, found, row),
        history=_history(call, site, found, row) if site.kind == "crawl" else [],
    )


def _children(call: Call, site: Site, parent: Relation, row: int) -> list[dict[str, object]]:
    keys = [(r, key) for r in site.published().relations for key in r.foreign_keys if key.references == parent.name]
    pages = [(r, key, call.browser.rows(site, r, [f"{key.name}={row}"], limit=_CHILD_ROWS)) for r, key in keys]
    return [
        {"relation": child, "key": key.name, "page": page, "body": cells.relation_rows(site.name, child, page)}
        for child, key, page in pages
        if page.rows
    ]


def _history(call: Call, site: Site, relation: Relation, row: int) -> list[tuple[object, ...]]:
    """When each cell changed, from what, and to what."""
    with call.connection() as connection:
        versions = row_versions(connection, site.name, relation.name, row)
    return [
        (at, column.name, old.get(column.name), new.get(column.name))
        for at, old, new in versions
        for column in relation.columns
        if old.get(column.name) != new.get(column.name)
    ]


@routes.route("GET", "/sites/{name}/sql")
def console(call: Call, name: str, query: Typed) -> web.Response:
    """A link may fill in the console, and only its form runs it."""
    return _console(call, name, query.sql)


@routes.route("POST", "/sites/{name}/sql", slow=True)
def run_sql(call: Call, name: str, form: Typed) -> web.Response:
    try:
        if form.format:
            whole = data.SqlQuery(form.sql, data.LIMITS.rows, data.LIMITS.seconds, form.format)
            return data.run_query(call, name, whole)
        result = data.select(call, name, data.SqlQuery(form.sql, _CONSOLE_ROWS, data.LIMITS.seconds))
    except (UsageError, DatabaseError) as error:
        return _console(call, name, form.sql, status=status_of(error), problem=str(error))
    return _console(call, name, form.sql, result=result, body=cells.result_rows(result.types, result.rows))


def _console(call: Call, name: str, sql: str, status: int = 200, **shown: object) -> web.Response:
    site = call.site(name)
    offered = examples(site)
    values = {"result": None, "problem": "", "sql": sql or next(iter(offered.values()), ""), **shown}
    return render(call.request, "sql.html", status, site=site, examples=offered, **values)
