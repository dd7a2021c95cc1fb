"""A planned site's rows, converted to their types and ready to load."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tabletrail.extract.values import convert
from tabletrail.schema.plan.batches import Batch, batches
from tabletrail.schema.plan.identity import RowKeys
from tabletrail.schema.plan.model import Relation
from tabletrail.schema.plan.planner import Planned
from tabletrail.schema.plan.sources import PARENT_ID, PARENT_RELATION, ColumnSource

ORIGIN = {
    "_number": "bigint",
    "_key": "uuid",
    "_snapshot": "bigint",
    "_position": "integer",
    "_row": "integer",
    "_beside": "integer[]",
}
"""What comes with each row besides its values. A foreign key holds the `_number` of the row that it leads to."""


@dataclass
class Records:
    """Some rows of a relation, column by column, as PostgreSQL's input text."""

    relation: Relation
    columns: dict[str, Sequence[str | None]]


def records(planned: Planned) -> Iterator[Records]:
    layout = planned.layout
    paired = {
        row
        for draft in layout.drafts
        if draft.shape.kind == "junction"
        for field in draft.fields
        if field.to
        for part in draft.shape.rows
        for row in field.read(part, {})
    }
    keys = RowKeys(layout.graph, paired)
    for batch in batches(layout, {draft: draft.fields for draft in layout.drafts}):
        relation = planned.relations[batch.draft]
        columns = _origins(batch) | _values(planned, batch, relation)
        yield Records(relation, columns | {"_key": keys.of(batch, relation.identity)})


def _origins(batch: Batch) -> dict[str, Sequence[str | None]]:
    start = batch.spans[0][0].start
    urls: list[str] = []
    snapshots: list[str] = []
    positions: list[str | None] = []
    rows: list[str] = []
    for segment, begin, end in batch.spans:
        part, spread = segment.part, segment.part.spread
        urls += [part.page.url] * (end - begin)
        snapshots += [str(part.page.snapshot)] * (end - begin)
        positions += [None if part.position is None else str(part.position)] * (end - begin)
        rows += map(str, segment.rows if spread == 1 else (row // spread for row in segment.rows))
    numbers = list(map(str, range(start, start + len(rows))))
    found: dict[str, Sequence[str | None]]
    found = {"_number": numbers, "_url": urls, "_snapshot": snapshots, "_position": positions, "_row": rows}
    if any(segment.part.beside for segment, _, _ in batch.spans):
        joined = (segment.part.beside for segment, begin, end in batch.spans for _ in range(begin, end))
        found["_beside"] = ["{" + ",".join(map(str, each)) + "}" if each else None for each in joined]
    return found


def _values(planned: Planned, batch: Batch, relation: Relation) -> dict[str, Sequence[str | None]]:
    names = {column.source: column.name for column in relation.columns}
    types, segments = planned.types[batch.draft], planned.layout.segments
    columns: dict[str, Sequence[str | None]] = {}
    for field in (field for field in batch.draft.fields if field.source in names):
        source, cells = field.source, batch.columns[field.source]
        if source in types:
            converted = convert(types[source], cells)
            columns[names[source]] = converted.values
            if converted.units:
                columns[names[ColumnSource("unit", of=source)]] = converted.units
            if converted.misfits:
                columns[names[ColumnSource("text", of=source)]] = converted.misfits
        elif source == PARENT_RELATION:
            relations = {given: name for given, (_, name) in planned.names.items()}
            columns[names[source]] = [row and relations.get(segments[row[0]].relation) for row in cells]
        elif field.to or source == PARENT_ID:
            numbers = {row: row and str(segments[row[0]].number(row[1])) for row in set(cells)}
            columns[names[source]] = list(map(numbers.__getitem__, cells))
        else:
            columns[names[source]] = cells
    return columns
