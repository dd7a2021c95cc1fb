"""From a value in the database back to the text that it was read from, in the stored reading that the build used."""

from collections.abc import Collection, Iterator
from datetime import datetime
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from tabletrail.extract.model import SEPARATOR, RecordSet
from tabletrail.graph.requests import key_of
from tabletrail.output.formats import to_text
from tabletrail.runs.inspect import labelled_text
from tabletrail.schema.discover.fact_sheets import label_of, with_label
from tabletrail.schema.discover.forms import Forms, header_key, is_made
from tabletrail.schema.plan.model import Column, Relation
from tabletrail.schema.plan.sources import LABELS
from tabletrail.store.pages.stored import StoredPages
from tabletrail.store.query.origins import PageCopy, RowOrigin, RowVersion, last_versions, published_copy, row_origin
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

_COMPARED = 200
"""How many characters of two texts show how alike they are."""


class Trace(Struct):
    """The place of a value in the stored reading of a page."""

    url: str
    read_at: datetime
    snapshot: int
    table: int | None
    """Its position among the page's record sets, from 0. None for the rest of the page's text."""
    row: int | None
    column: int | None
    header: str
    text: str | None
    """As the page had it. None if no one cell holds the value."""
    in_header: bool = False
    """Whether the value is the column's header, and not the cell under it."""


class _Labelled(NamedTuple):
    label: str
    text: str
    table: int | None
    row: int
    column: int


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
    if source.role == "section":
        return _over_link(connection, site, relation, version, stored) or _on_page(pages, origin.copy, whole, stored)
    records = _records_of(pages, origin)
    keys = Forms().of(records).keys if records else ()
    if records and records.layout == "vertical" and (wanted := source.via or source.key) not in keys:
        origin, records, keys = _joined_table(pages, origin, wanted) or (origin, records, keys)
    if records and source.role in ("title", "fact", "tag") and (key := source.via or relation.own_link) in keys:
        [link, *_] = _links(records, origin.row, keys.index(key)) or [origin.copy.url]
        address = key_of(link, routes=site.settings.render)
        copy = published_copy(connection, site.id, address, version.removed_at)
        return copy and _on_page(pages, copy, whole, stored)
    if records is None or source.role in ("title", "fact", "tag"):
        return _on_page(pages, origin.copy, whole, stored)
    if source.role in LABELS:
        return _in_records(origin, records, None, getattr(records, source.role))
    if not (key := source.key or (relation.own_link if source.role == "url" else "")):
        return _in_records(origin, records, None, None)
    label_key, label = _unpivoted_label(relation, version, keys)
    place = keys.index(key) if key in keys else _moved(records, origin.row, key, label, stored)
    if place is None:
        return _in_records(origin, records, None, None)
    if label and key == label_key:
        return _in_header(origin, records, place)
    if source.role in ("url", "urls"):
        return _in_records(origin, records, place, "\n".join(_links(records, origin.row, place)))
    return _in_records(origin, records, place, records.rows[origin.row][place])


def _records_of(pages: StoredPages, origin: RowOrigin) -> RecordSet | None:
    return None if origin.position is None else next(pages.tables([origin.copy.snapshot]))[origin.position]


def _joined_table(
    pages: StoredPages, origin: RowOrigin, key: str
) -> tuple[RowOrigin, RecordSet, tuple[str, ...]] | None:
    """Of the key/value tables that make one row, the one with this column. Its key may have the table's label."""
    for position, records in enumerate(next(pages.tables([origin.copy.snapshot]))):
        if records.layout == "vertical" and len(records.rows) == 1:
            label = label_of(records, origin.copy.page)
            keys = tuple(key if header_key(with_label(own, label)) == key else own for own in Forms().of(records).keys)
            if key in keys:
                return origin._replace(position=position), records, keys
    return None


def _links(records: RecordSet, row: int, column: int) -> list[str]:
    return [link.url for link in records.links if (link.row, link.column) == (row, column)]


def _over_link(
    connection: Connection, site: StoredSite, relation: Relation, version: RowVersion, header: str
) -> Trace | None:
    """The header over the link that leads to a row's page. It stands in the table of the row's parent."""
    for key in relation.parent_keys:
        parent = version.values.get(key.name)
        origin = parent and row_origin(connection, site.name, key.references, parent)
        records = origin and _records_of(StoredPages(connection, site.id), origin)
        if origin and records and header in records.headers:
            return _in_header(origin, records, records.headers.index(header))
    return None


def _unpivoted_label(relation: Relation, version: RowVersion, keys: Collection[str]) -> tuple[str, str]:
    """If columns were turned into rows: the key of the column that holds their headers, and this row's header."""
    for column in relation.columns:
        key, text = column.source.key, to_text(version.values.get(column.name))
        if column.role == "cell" and is_made(key) and key not in keys and text:
            return key, text
    return "", ""


def _moved(records: RecordSet, row: int, key: str, label: str, stored: str) -> int | None:
    """The cell of a column that has no header here: one under the unpivoted `label`, or else the only like one."""
    headers, label = list(map(header_key, records.headers)), header_key(label)
    alike = [place for place, text in enumerate(records.rows[row]) if stored and text == stored]
    under = [place for place, header in enumerate(headers) if label and label in header]
    if under := [place for place in under if is_made(key) or key in headers[place]]:
        return min(under, key=lambda place: len(headers[place]))
    return alike[0] if len(alike) == 1 else None


def _in_records(origin: RowOrigin, records: RecordSet, column: int | None, text: str | None) -> Trace:
    copy, header = origin.copy, "" if column is None else records.headers[column]
    return Trace(copy.url, copy.read_at, copy.snapshot, origin.position, origin.row, column, header, text)


def _in_header(origin: RowOrigin, records: RecordSet, column: int) -> Trace:
    return replace(_in_records(origin, records, column, records.headers[column]), in_header=True)


def _on_page(pages: StoredPages, copy: PageCopy, column: Column, stored: str) -> Trace:
    """A value that stands in no list: under a label, in a table of one record, or else in the page's text."""
    values = [
        _Labelled(header, text, table, 0, place)
        for table, records in enumerate(next(pages.tables([copy.snapshot])))
        if len(records.rows) == 1
        for place, (header, text) in enumerate(zip(records.headers, records.rows[0], strict=True))
    ]
    values += [_Labelled(name, text, None, row, 1) for row, (name, text) in enumerate(labelled_text(pages, copy))]
    if not (found := next(_likely(values, column, stored), None)):
        return Trace(copy.url, copy.read_at, copy.snapshot, None, None, None, "", None)
    text = found.text
    for value in values[values.index(found) + 1 :]:  # Several lines may make one value.
        joined = (text + between + value.text for between in (SEPARATOR, "\n") if value.text)
        text = next(filter(stored.startswith, joined), text)
    return Trace(copy.url, copy.read_at, copy.snapshot, found.table, found.row, found.column, found.label, text)


def _likely(values: list[_Labelled], column: Column, stored: str) -> Iterator[_Labelled]:
    """Those that may be the stored value, the surest first. A label may stand with its value, above it or below it."""
    label = header_key(column.header) or None
    near = [value for value in values if header_key(value.label) == label]
    if not stored:
        yield from near
        return
    for upper, lower in pairwise(values):
        near += [value for value, other in ((lower, upper), (upper, lower)) if header_key(other.text) == label]
    near.sort(key=lambda value: -SequenceMatcher(None, stored[:_COMPARED], value.text[:_COMPARED]).ratio())
    if column.sql == "text":  # Any other value may be written in another way on the page.
        yield from (value for value in near if stored in value.text)
        yield from (value for value in values if value.text == stored)
        yield from (value for value in values if stored.startswith((value.text + SEPARATOR, value.text + "\n")))
    yield from near
    yield from (value for value in values if value.text == stored)
    yield from (value for value in values if stored in value.text)
    yield from (value for value in values if label and header_key(value.text).startswith(label))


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
