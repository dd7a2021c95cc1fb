"""Rows, and the SQL console."""

import re
from typing import Literal

from aiohttp import web
from msgspec import Struct

from tabletrail.errors import DatabaseError, UsageError
from tabletrail.output.formats import to_text
from tabletrail.runs.browse import RowPage, column_types, key_labels
from tabletrail.runs.trace import parents
from tabletrail.schema.plan.model import Relation
from tabletrail.service.api import data
from tabletrail.service.failures import status_of
from tabletrail.service.pages import cells, chart
from tabletrail.service.pages.examples import examples
from tabletrail.service.rendering import render
from tabletrail.service.routing import Call, Id, Offset, Routes
from tabletrail.store.query.browse import row_versions
from tabletrail.store.query.filters import SIGN
from tabletrail.store.sites import StoredSite

routes = Routes()

PAGE_ROWS = 50
_CHILD_ROWS, _CONSOLE_ROWS = 10, 500
_FILTER = "f."


class Browsing(Struct):
    sort: str = ""
    offset: Offset = 0


class Typed(Struct):
    sql: str = ""
    format: Literal["csv", "jsonl", "xlsx"] | None = None


@routes.route("GET", "/sites/{name}/relations/{relation}")
def rows(call: Call, name: str, relation: str, query: Browsing) -> web.Response:
    site = call.site(name)
    found = call.relation(site, relation)
    types, labels = column_types(found), key_labels(site.published(), found)
    filters, where = _filters(call, site, found)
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
        labels={label.key: label for label in labels},
        filters=filters,
        where=where,
        sort=query.sort,
        step=PAGE_ROWS,
        problem=problem,
    )


def _filters(call: Call, site: StoredSite, relation: Relation) -> tuple[dict[str, str], list[str]]:
    """The filters' fields that are filled in, and the same as conditions. Without a sign, text is searched."""
    types = column_types(relation) | {label.name: label.type for label in key_labels(site.published(), relation)}
    fields = {key: text.strip() for key, text in call.request.query.items() if key.startswith(_FILTER) and text.strip()}
    where = []
    for key, typed in fields.items():
        column = key.removeprefix(_FILTER)
        usual = "~" if types.get(column) in ("text", "text[]", "jsonb") else "="
        where.append(column + typed if re.match(SIGN, typed) else f"{column}{usual} {typed}")
    return fields, where


@routes.route("GET", "/sites/{name}/relations/{relation}/counts/{column}", slow=True)
def value_counts(call: Call, name: str, relation: str, column: str) -> web.Response:
    site = call.site(name)
    found = call.relation(site, relation)
    filters, where = _filters(call, site, found)
    counts = call.browser.counts(site, found, column, where)
    return render(call.request, "counts.html", site=site, relation=found, column=column, counts=counts, filters=filters)


@routes.route("GET", "/sites/{name}/relations/{relation}/{row}")
def one_row(call: Call, name: str, relation: str, row: Id) -> web.Response:
    site = call.site(name)
    found = call.relation(site, relation)
    page = call.browser.rows(site, found, [f"_id={row}"])
    values, removed_at = (
        (dict(zip(page.columns, page.rows[0], strict=True)), None)
        if page.rows
        else data.last_version(call, name, relation, row)
    )
    labels = page.labels
    if removed_at:
        with call.connection() as connection:
            named = {(each.relation, each.id): each.name for each in parents(connection, site, found, [row])[row]}
        labels = {
            key.name: {id_: text for (to, id_), text in named.items() if to == key.references}
            for key in found.foreign_keys
        }
    return render(
        call.request,
        "row.html",
        site=site,
        relation=found,
        values=values,
        title=to_text(values.get(found.naming_column or "")) or f"Row {row}",
        labels=labels,
        removed_at=removed_at,
        children=_children(call, site, found, row),
        history=_history(call, site, found, row) if site.kind == "crawl" else [],
    )


def _children(call: Call, site: StoredSite, parent: Relation, row: int) -> list[dict[str, object]]:
    keys = [(r, key) for r in site.published().relations for key in r.foreign_keys if key.references == parent.name]
    pages = [(r, key, call.browser.rows(site, r, [f"{key.name}={row}"], limit=_CHILD_ROWS)) for r, key in keys]
    return [
        {"relation": child, "key": key.name, "page": page, "body": cells.relation_rows(site.name, child, page)}
        for child, key, page in pages
        if page.rows
    ]


def _history(call: Call, site: StoredSite, relation: Relation, row: int) -> list[tuple[object, ...]]:
    """When each cell changed, from what, and to what."""
    with call.connection() as connection:
        versions = row_versions(connection, site.name, relation.name, row)
    return [
        (at, column.name, old.get(column.name), new.get(column.name))
        for at, old, new in versions
        if new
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
    body = cells.result_rows(result.types, result.rows)
    return _console(call, name, form.sql, result=result, body=body, bars=chart.bars(result))


def _console(call: Call, name: str, sql: str, status: int = 200, **shown: object) -> web.Response:
    site = call.site(name)
    offered = examples(site)
    values = {"result": None, "problem": "", "sql": sql or next(iter(offered.values()), ""), **shown}
    return render(call.request, "sql.html", status, site=site, examples=offered, **values)
