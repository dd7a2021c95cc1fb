"""The cells of a grid of rows. A page has hundreds, and a template's macro would take most of its time."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from markupsafe import Markup

from tabletrail.output.formats import Row, to_text
from tabletrail.runs.browse import RowPage
from tabletrail.schema.plan.model import Relation
from tabletrail.service.rendering import NUMBERS, is_web_address, path, without_host

Cell = Callable[[Any], str]
"""Makes the HTML of a value that is not null."""

_LONGEST = 400
_NULL = '<td class="null"></td>'


def result_rows(types: Sequence[str], rows: Sequence[Row]) -> Markup:
    return _rows([_plain(kind) for kind in types], rows)


def relation_rows(site: str, relation: Relation, page: RowPage) -> Markup:
    """Without the last column, the page's URL, which each row's own page shows."""
    cells = dict(zip(page.columns, map(_plain, page.types), strict=True))
    cells["_id"] = _link(path("sites", site, "relations", relation.name), {}, "id")
    for key in relation.foreign_keys:
        cells[key.name] = _link(path("sites", site, "relations", key.references), page.labels.get(key.name, {}), "key")
    return _rows(list(cells.values())[:-1], page.rows)


def _rows(cells: list[Cell], rows: Sequence[Row]) -> Markup:
    lines = (
        "".join([_NULL if value is None else cell(value) for cell, value in zip(cells, row, strict=False)])
        for row in rows
    )
    return Markup("".join(f"<tr>{line}</tr>\n" for line in lines))


def _plain(kind: str) -> Cell:
    if kind in NUMBERS:
        return lambda value: f'<td class="number">{escape(to_text(value))}</td>'
    return _text


def _text(value: object) -> str:
    text = to_text(value)
    if is_web_address(text):
        url, shown = escape(text), escape(without_host(text))
        return f'<td class="url"><a href="{url}" title="{url}" rel="noreferrer">{shown}</a></td>'
    shown = escape(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…")
    return f"<td>{shown}</td>" if len(text) < 40 else f'<td class="long"><div title="{shown}">{shown}</div></td>'


def _link(base: str, labels: dict[int, str], style: str) -> Cell:
    return lambda id_: (
        f'<td class="{style}"><a href="{base}/{id_:d}">{escape(labels.get(id_, "")[:60]) or id_}</a></td>'
    )
