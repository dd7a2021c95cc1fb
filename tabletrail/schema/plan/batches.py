"""Streams a site's rows a batch at a time, column by column, so that memory stays flat."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from tabletrail.extract.model import RecordSet
from tabletrail.schema.discover.drafts import CellsByKey, Draft, Field, Segment, SiteLayout
from tabletrail.schema.discover.parts import Part, read_pages
from tabletrail.schema.plan.sources import ColumnSource

CELLS_AT_ONCE = 25_000


@dataclass
class Batch:
    """Some of a relation's rows, in order."""

    draft: Draft
    columns: dict[ColumnSource, list[Any]]
    spans: list[tuple[Segment, int, int]] = field(default_factory=list)
    """Where each segment's rows start and stop in the columns."""


def batches(layout: SiteLayout, wanted: Mapping[Draft, list[Field]]) -> Iterator[Batch]:
    """The wanted fields of each draft. Junctions come last, after all the rows that they pair."""
    for junctions in (False, True):
        drafts = {
            p: draft for draft in wanted if (draft.shape.kind == "junction") == junctions for p in draft.shape.rows
        }
        filling: dict[Draft, Batch] = {}
        size = 0
        for part, cells in _with_cells(layout, drafts):
            draft = drafts[part]
            if draft not in filling:
                filling[draft] = Batch(draft, {field.source: [] for field in wanted[draft]})
            size += _add(filling[draft], layout.segments[part], cells, wanted[draft])
            if size >= CELLS_AT_ONCE:
                yield from filling.values()
                filling, size = {}, 0
        yield from filling.values()


def _add(batch: Batch, segment: Segment, cells: CellsByKey, fields: list[Field]) -> int:
    part, rows = segment.part, segment.rows
    for wanted, column in zip(fields, batch.columns.values(), strict=True):
        values = wanted.read(part, cells)
        column += values if len(rows) == part.size else [values[row] for row in rows]
    start = batch.spans[-1][2] if batch.spans else 0
    batch.spans.append((segment, start, start + len(rows)))
    return len(rows) * (len(fields) + 1)


def _with_cells(layout: SiteLayout, parts: Iterable[Part]) -> Iterator[tuple[Part, CellsByKey]]:
    ordered = sorted(parts, key=lambda part: part.place)
    pages = read_pages(layout.source, (part.page for part in ordered if part.position is not None))
    page = None
    stored: list[RecordSet] = []
    for part in ordered:
        if part.position is None:
            yield part, {}
            continue
        if part.page is not page:
            page, stored = next(pages)
        rows = part.records(stored).rows
        if fuller := layout.fuller.get(part):
            rows = [[fuller.get((r, c), text) for c, text in enumerate(row)] for r, row in enumerate(rows)]
        yield part, dict(zip(part.form.keys, zip(*rows, strict=True), strict=True))
