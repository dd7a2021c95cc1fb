"""From a value in the database back to the text that it was read from, in the stored reading that the build used."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from tabletrail.extract.model import SEPARATOR, RecordSet
from tabletrail.graph.requests import key_of
from tabletrail.output.formats import to_text
from tabletrail.schema.discover.forms import Forms, header_key
from tabletrail.schema.plan.model import Column, Relation
from tabletrail.store.pages.stored import StoredPages
from tabletrail.store.query.origins import PageCopy, RowOrigin, RowVersion, last_versions, published_copy, row_origin
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

_AROUND = 5
"""How many rows are shown on either side of the marked one."""


class Trace(Struct):
    """A few rows of a page as they were read, around one cell."""

    url: str
    read_at: datetime
    title: str
    headers: list[str]
    rows: list[list[str]]
    first: int
    """The place of the first of these rows among them all, from 0."""
    height: int
    row: int | None
    column: int | None
    text: str | None
    """As the page had it. None if no one cell holds the value."""


class Parent(NamedTuple):
    relation: str
    id: int
    name: str


def trace(
    connection: Connection, site: StoredSite, relation: Relation, version: RowVersion, column: Column
) -> Trace | None:
    """None if the page's copy has been pruned."""
    if not (origin := row_origin(connection, site.name, relation.name, version.values["_id"])):
        return None
    pages, source = StoredPages(connection, site.id), column.source
    while source.of:
        source = source.of
    whole = next((each for each in relation.columns if each.source == source), column)
    stored = to_text(version.values.get(whole.name))
    records = None if origin.position is None else next(pages.tables([origin.copy.snapshot]))[origin.position]
    keys = Forms().of(records).keys if records else ()
    if records and source.role in ("title", "fact", "tag") and (key := source.via or relation.own_link) in keys:
        [link, *_] = _links(records, origin.row, keys.index(key)) or [origin.copy.url]
        address = key_of(link, routes=site.settings.render)
        copy = published_copy(connection, site.id, address, version.removed_at)
        return copy and _on_page(pages, copy, whole, stored)
    if records is None or source.role in ("title", "fact", "tag"):
        return _on_page(pages, origin.copy, whole, stored)
    if source.role in ("heading", "caption"):
        return _in_records(origin, records, None, getattr(records, source.role))
    key = source.key or (relation.own_link if source.role == "url" else "")
    if key in keys and source.role in ("url", "urls"):
        return _in_records(origin, records, keys.index(key), "\n".join(_links(records, origin.row, keys.index(key))))
    if key in keys:
        place: int | None = keys.index(key)
    elif source.role != "cell":
        place = None
    elif stored and stored in records.headers:  # A header that became a value.
        return _in_records(origin, records, records.headers.index(stored), stored)
    else:
        place = _moved(records, origin.row, stored, map(to_text, version.values.values()))
    return _in_records(origin, records, place, None if place is None else records.rows[origin.row][place])


def _links(records: RecordSet, row: int, column: int) -> list[str]:
    return [link.url for link in records.links if (link.row, link.column) == (row, column)]


def _moved(records: RecordSet, row: int, stored: str, others: Iterable[str]) -> int | None:
    """The cell of a column that has no header here: the one under a header that the row holds, or the only like one."""
    named = {header_key(text) for text in others if text}
    under = [place for place, header in enumerate(records.headers) if header_key(header) in named]
    alike = [place for place, text in enumerate(records.rows[row]) if stored and text == stored]
    return next((places[0] for places in (alike, under) if len(places) == 1), None)


def _in_records(origin: RowOrigin, records: RecordSet, column: int | None, text: str | None) -> Trace:
    title = records.caption or records.heading or records.name
    return _around(origin.copy, title, records.headers, records.rows, origin.row, column, text)


def _on_page(pages: StoredPages, copy: PageCopy, column: Column, stored: str) -> Trace:
    """A value that stands in no record: under a label, or else in the page's text."""
    page = copy.page
    rows = [["Title", page.title], ["Heading", page.heading], *map(list, page.facts.items())]
    rows += [[name, SEPARATOR.join(texts)] for tags in page.tags.values() for name, texts in tags.items()]
    for records in next(pages.tables([copy.snapshot])):
        if len(records.rows) == 1:
            rows += map(list, zip(records.headers, records.rows[0], strict=True))
    rows += [[line.text[: line.lead], line.text[line.lead :].strip()] for line in next(pages.lines([copy.snapshot]))]
    label = header_key(column.header) or None
    places = (
        [place for place, (name, _) in enumerate(rows) if header_key(name) == label],
        [place for place, (_, text) in enumerate(rows) if stored and text == stored],
        [place + 1 for place, (_, text) in enumerate(rows[:-1]) if stored and header_key(text) == label],
        [place for place, (_, text) in enumerate(rows) if stored and stored in text],
        [place for place, (_, text) in enumerate(rows) if stored and label and header_key(text).startswith(label)],
        [place for place, (_, text) in enumerate(rows) if stored and text == stored.partition(SEPARATOR)[0]],
    )
    row = next((found[0] for found in places if found), None)
    return _around(copy, page.title, ["Label", "Text"], rows, row, 1, None if row is None else rows[row][1])


def _around(
    copy: PageCopy,
    title: str,
    headers: list[str],
    rows: list[list[str]],
    row: int | None,
    column: int | None,
    text: str | None,
) -> Trace:
    first = max((row or 0) - _AROUND, 0)
    shown = rows[first : first + 2 * _AROUND + 1]
    return Trace(copy.url, copy.read_at, title, headers, shown, first, len(rows), row, column, text)


def parents(
    connection: Connection, site: StoredSite, relation: Relation, ids: Collection[int]
) -> dict[int, list[Parent]]:
    """The rows that each of these belongs to, even if it or they have been removed."""
    found: dict[int, list[Parent]] = {id_: [] for id_ in ids}
    rows = last_versions(connection, site.name, relation.name, ids) if relation.parent_keys else {}
    for key in relation.parent_keys:
        parent = site.published().relation(key.references)
        wanted = {id_: row.values[key.name] for id_, row in rows.items() if row.values.get(key.name)}
        theirs = last_versions(connection, site.name, parent.name, set(wanted.values()))
        for id_, parent_id in wanted.items():
            name = theirs[parent_id].values.get(parent.naming_column or "") if parent_id in theirs else None
            found[id_].append(Parent(parent.name, parent_id, to_text(name) or f"Row {parent_id}"))
    return found
