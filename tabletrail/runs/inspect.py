"""A stored reading of a page, as the build took it, with the rows and columns of the database that came of it."""

from typing import NamedTuple

from msgspec import Struct

from tabletrail.config.models import table_models
from tabletrail.extract.model import SEPARATOR, RecordSet
from tabletrail.extract.reader import Reader
from tabletrail.schema.discover.forms import Forms
from tabletrail.schema.plan.model import Relation
from tabletrail.schema.plan.sources import LABELS
from tabletrail.store.pages.snapshots import StoredReadings
from tabletrail.store.pages.stored import StoredPages
from tabletrail.store.query.origins import PageCopy, copy_body, rows_from
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

_Published = dict[int, tuple[str, int]]
"""The relation and the `_id` that each record became."""


class InspectedCell(Struct):
    text: str
    is_header: bool = False
    colspan: int = 1


class InspectedRow(Struct):
    number: int | None
    """Of a record, from 1."""
    label: str
    """H for the headers, D for a record, A for a total and N for a note. Empty if the table was set aside."""
    cells: list[InspectedCell]
    published: tuple[str, int] | None = None
    """The relation and the `_id` of the row that was made from it."""


class InspectedColumn(Struct):
    position: int
    name: str
    type: str
    unit: str
    reason: str


class Inspected(Struct, kw_only=True):
    title: str
    headings: list[str] = []
    """The headings and the caption above it, the widest first."""
    rows: list[InspectedRow]
    height: int
    """How many rows there are to page through."""
    width: int
    records: int = 0
    index: int | None = None
    """Its place among the page's <table> elements."""
    layout: str = ""
    rejected: str = ""
    """Why it holds no data; empty if it does."""
    relation: str = ""
    columns: list[InspectedColumn] = []
    """Those of the relation that its cells fill."""


class Window(NamedTuple):
    """Which rows of each table are wanted."""

    start: int
    stop: int


def inspect_page(connection: Connection, site: StoredSite, copy: PageCopy, window: Window) -> list[Inspected]:
    """The page's record sets in their stored order, then the tables that were set aside."""
    stored = StoredReadings(connection, site.id)
    relations = {each.name: each for each in site.plan.relations if each.kind != "junction"} if site.plan else {}
    published = rows_from(connection, site.name, list(relations), copy.snapshot, *window) if relations else {}
    tables = []
    for position, records in enumerate(next(stored.tables([copy.snapshot]))):
        made = published.get(position, {})
        relation = next((relations[name] for name, _ in made.values()), None)
        tables.append(_records(records, window, made, relation))
    if copy.page.rejected or copy.page.refused:
        tables += _set_aside(stored, copy, *copy_body(connection, copy.snapshot), window)
    return tables


def _records(records: RecordSet, window: Window, made: _Published, relation: Relation | None) -> Inspected:
    height, width = len(records.rows), len(records.headers)
    rows = [_header(records.headers), *_numbered(records.rows, window, "D", made)]
    if window.start < height <= window.stop:
        rows += [InspectedRow(None, "A", list(map(InspectedCell, total))) for total in records.totals]
        rows += [InspectedRow(None, "N", [InspectedCell(note, colspan=width)]) for note in records.notes]
    filled = {column.source.key: column for column in relation.columns if column.role == "cell"} if relation else {}
    return Inspected(
        title=records.caption or records.heading or records.name,
        headings=list(dict.fromkeys(filter(None, (getattr(records, role) for role in LABELS)))),
        rows=rows,
        height=height,
        width=width,
        records=height,
        index=records.index,
        layout=records.layout,
        relation=relation.name if relation else "",
        columns=[
            InspectedColumn(position, column.name, column.sql, column.unit, column.reason)
            for position, key in enumerate(Forms().of(records).keys)
            if (column := filled.get(key))
        ],
    )


def _set_aside(
    stored: StoredReadings, copy: PageCopy, body: bytes, content_type: str, window: Window
) -> list[Inspected]:
    """A reading only counts these, so they are found again in the stored body."""
    reader = Reader(table_models(), frozenset(), verdicts=stored.verdicts())
    tables = []
    for finding in reader.read(body, copy.url, content_type, stylesheets=stored.stylesheets()).findings:
        grid = finding.grid
        if (reason := grid.refused or finding.structure.rejected) and not finding.is_absorbed:
            rows = _numbered([[cell.text for cell in row] for row in grid.rows], window, "", {})
            tables.append(
                Inspected(
                    title=grid.caption,
                    rows=rows,
                    height=len(grid.rows),
                    width=grid.width,
                    index=grid.element.index,
                    rejected=reason,
                )
            )
    return tables


def inspect_text(connection: Connection, site: StoredSite, copy: PageCopy, window: Window) -> Inspected:
    """What the page says outside its record sets, as one more table."""
    text = labelled_text(StoredPages(connection, site.id), copy)
    rows = [_header(["Label", "Text"]), *_numbered(text, window, "D", {})]
    return Inspected(title="The rest of the page", rows=rows, height=len(text), width=2)


def labelled_text(pages: StoredPages, copy: PageCopy) -> list[list[str]]:
    """The page's title, facts, tagged fields and lines. Each is a label, which may be empty, and a text."""
    page = copy.page
    rows = [["Title", page.title], ["Heading", page.heading], *map(list, page.facts.items())]
    rows += [[name, SEPARATOR.join(texts)] for tags in page.tags.values() for name, texts in tags.items()]
    lines = next(pages.lines([copy.snapshot]))
    return rows + [[line.text[: line.lead], line.text[line.lead :].strip()] for line in lines]


def _header(headers: list[str]) -> InspectedRow:
    return InspectedRow(None, "H", [InspectedCell(header, is_header=True) for header in headers])


def _numbered(rows: list[list[str]], window: Window, label: str, made: _Published) -> list[InspectedRow]:
    return [
        InspectedRow(row + 1, label, list(map(InspectedCell, rows[row])), made.get(row))
        for row in range(window.start, min(window.stop, len(rows)))
    ]
