"""The stored reading of a page: opened from its address, or at the cell that a value came from."""

from typing import Any

from aiohttp import web
from msgspec import Struct

from tabletrail.runs.inspect import Window, inspect_page, inspect_text
from tabletrail.runs.trace import Trace
from tabletrail.service.api import data
from tabletrail.service.rendering import render
from tabletrail.service.routing import Call, Id, Offset, Routes
from tabletrail.store.query.origins import PageCopy, page_copy

routes = Routes()

_ROWS = 100


class Position(Struct):
    url: str = ""
    table: Id | None = None
    """From 1. The rest of the page's text is the last."""
    offset: Offset = 0


@routes.route("GET", "/sites/{name}/inspect", slow=True)
def inspect(call: Call, name: str, query: Position) -> web.Response:
    shown = _reading(call, name, data.find_copy(call, name, query.url), query, None)
    return render(call.request, "inspect.html", site=call.site(name), **shown)


@routes.route("GET", "/sites/{name}/relations/{relation}/{row}/source/{column}", slow=True)
def source(call: Call, name: str, relation: str, row: Id, column: str, query: Position) -> web.Response:
    traced, site = data.trace_value(call, name, relation, row, column), call.site(name)
    found = call.relation(site, relation)
    [chosen] = (each for each in found.columns if each.name == column)
    shown: dict[str, Any] = {"copy": None}
    if trace := traced.source:
        with call.connection() as connection:
            copy = page_copy(connection, trace.snapshot)
        shown = _reading(call, name, copy, query, trace)
    return render(call.request, "trace.html", site=site, relation=found, id=row, column=chosen, traced=traced, **shown)


def _reading(call: Call, name: str, copy: PageCopy, position: Position, trace: Trace | None) -> dict[str, Any]:
    """Until the reader turns to another table or page, that of the traced cell is shown."""
    site, offset = call.site(name), position.offset
    if trace and trace.row and not position.table:
        offset = trace.row - trace.row % _ROWS
    window = Window(offset, offset + _ROWS)
    with call.connection() as connection:
        tables = [*inspect_page(connection, site, copy, window), inspect_text(connection, site, copy, window)]
    traced = trace and (len(tables) if trace.table is None else trace.table + 1)
    first = next((number for number, table in enumerate(tables, 1) if table.relation), 1)
    number = min(position.table or traced or first, len(tables))
    mark = trace if number == traced else None
    return {"copy": copy, "tables": tables, "number": number, "mark": mark, "offset": offset, "step": _ROWS}
