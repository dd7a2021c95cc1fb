"""Streams a site's rows a batch at a time, column by column, so that memory stays flat."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from tabletrail.extract.model import RecordSet
from tabletrail.schema.discover.fields import Cells, Field
from tabletrail.schema.discover.layout import Draft, Layout
from tabletrail.schema.discover.parts import Part
from tabletrail.schema.plan.sources import ColumnSource

CELLS_AT_ONCE = 100_000


@dataclass
class Batch:
    """Some of a relation's kept rows, in order."""

    draft: Draft
    columns: dict[ColumnSource, list[Any]]
    spans: list[tuple[Part, int, int]] = field(default_factory=list)
    """Where each part's rows start and stop in the columns."""


def batches(layout: Layout, wanted: Mapping[Draft, list[Field]]) -> Iterator[Batch]:
    """The wanted fields of each draft. Junctions come last, after all the rows that they pair."""
    drafts = {draft.shape: draft for draft in wanted}
    for junctions in (False, True):
        parts = [part for shape in drafts if (shape.kind == "junction") == junctions for part in shape.parts]
        filling: dict[Draft, Batch] = {}
        size = 0
        for part, cells in _with_cells(layout, parts):
            draft = drafts[part.shape]
            if draft not in filling:
                filling[draft] = Batch(draft, {field.source: [] for field in wanted[draft]})
            size += _add(filling[draft], part, cells, wanted[draft])
            if size >= CELLS_AT_ONCE:
                yield from filling.values()
                filling, size = {}, 0
        yield from filling.values()


def _add(batch: Batch, part: Part, cells: Cells, fields: list[Field]) -> int:
    kept = part.kept
    for wanted, column in zip(fields, batch.columns.values(), strict=True):
        values = wanted.read(part, cells)
        column += [values[row] for row in kept] if part.dropped else values
    start = batch.spans[-1][2] if batch.spans else 0
    batch.spans.append((part, start, start + len(kept)))
    return len(kept) * (len(fields) + 1)


def _with_cells(layout: Layout, parts: list[Part]) -> Iterator[tuple[Part, Cells]]:
    by_stop = defaultdict(list)
    for part in parts:
        if part.kept:
            by_stop[part.stop].append(part)
    stops = sorted(by_stop, key=lambda stop: stop.order)
    tabled = {stop: stop.snapshot for stop in stops if any(part.position is not None for part in by_stop[stop])}
    stored = layout.source.tables(list(tabled.values()))
    for stop in stops:
        tables = next(stored) if stop in tabled else []
        for part in by_stop[stop]:
            yield part, {} if part.position is None else _cells(layout, part, tables[part.position])


def _cells(layout: Layout, part: Part, table: RecordSet) -> Cells:
    rows = table.rows
    if fuller := layout.fuller.get(part):
        rows = [[fuller.get((r, c), text) for c, text in enumerate(row)] for r, row in enumerate(rows)]
    return dict(zip(part.form.keys, zip(*rows, strict=True), strict=True))
