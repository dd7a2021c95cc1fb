"""The columns of `_other_rows`, which holds the rows of all the rare shapes."""

from collections.abc import Mapping

from tabletrail.schema.discover.drafts import CellsByKey, Field, each_part
from tabletrail.schema.discover.fields import as_json
from tabletrail.schema.discover.links import ColumnOfLinks
from tabletrail.schema.discover.page_rows import PageRows
from tabletrail.schema.discover.parts import Part, Row
from tabletrail.schema.discover.targets import Target
from tabletrail.schema.plan.sources import CELLS, HEADING, PARENT_ID, PARENT_RELATION, ColumnSource


def other_fields(names: Mapping[Part, str], columns: list[ColumnOfLinks], pages: PageRows) -> list[Field]:
    """A table's parent is the row that its page stands for, or else one that links there."""
    linkers: dict[Target, Row] = {}
    for column in columns:
        for row, found in (*column.cells.items(), *column.around.items()):
            for target in found:
                linkers.setdefault(target, row)

    def parent(part: Part) -> Row | None:
        around = pages.enclosing(pages.target_of(part))
        return next(filter(None, (next(iter(pages.rows_for(t)), None) or linkers.get(t) for t in around)), None)

    def cells(part: Part, columns: CellsByKey) -> list[str]:
        form = part.form
        labels = [h if h and form.headers.count(h) == 1 else k for h, k in zip(form.headers, form.keys, strict=True)]
        return [as_json(labels, row) for row in zip(*columns.values(), strict=True)]

    shape_note = "The name by which a site file promotes it."
    return [
        Field(
            PARENT_RELATION, "parent_relation", each_part(parent), sql="text", note="The relation of the parent row."
        ),
        Field(PARENT_ID, "parent_id", each_part(parent), sql="bigint", note="The _id of the parent row."),
        Field(ColumnSource("shape"), "shape", each_part(names.get), sql="text", note=shape_note),
        Field(HEADING, "heading", each_part(lambda part: part.caption or part.heading or None), sql="text"),
        Field(CELLS, "cells", cells, sql="jsonb", note="The row's text, by header."),
    ]
