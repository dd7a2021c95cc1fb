"""Turns columns into rows."""

from typing import NamedTuple

from msgspec.structs import replace

from tabletrail.extract.model import Link, RecordSet


class Unpivot(NamedTuple):
    """Each row becomes one row for each group of columns, with the group's label as a value."""

    label: str
    """The role of the column that holds the labels."""
    groups: dict[str, dict[str, int]]
    """By label: the position of each of its columns, by the header that it gets. An empty header is `value`."""


def unpivoted(records: RecordSet, unpivot: Unpivot) -> RecordSet:
    groups = list(unpivot.groups.values())
    moved = {column for group in groups for column in group.values()}
    fixed = [column for column in range(len(records.headers)) if column not in moved]
    shared = list(dict.fromkeys(header for group in groups for header in group))
    made = {place: records.made_columns[old] for place, old in enumerate(fixed) if old in records.made_columns}
    made[len(fixed)] = unpivot.label
    if "" in shared:
        made[len(fixed) + 1 + shared.index("")] = "value"
    # For each group, the old position of each new column.
    layouts = [[*fixed, None, *map(group.get, shared)] for group in groups]
    rows = [
        [label if place == len(fixed) else "" if old is None else row[old] for place, old in enumerate(layout)]
        for row in records.rows
        for label, layout in zip(unpivot.groups, layouts, strict=True)
    ]
    links = [
        Link(link.row * len(groups) + number, layout.index(link.column), link.url, link.text)
        for link in records.links
        for number, layout in enumerate(layouts)
        if link.column in layout
    ]
    return replace(
        records,
        headers=[*(records.headers[column] for column in fixed), "", *shared],
        rows=rows,
        links=links,
        made_columns=made,
        row_anchors={anchor: row * len(groups) for anchor, row in records.row_anchors.items()},
        parent_rows=[row for row in records.parent_rows for _ in groups],
    )
