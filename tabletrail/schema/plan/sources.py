"""What fills a column. This, not its name or place, identifies the column from run to run."""

from typing import Literal

from msgspec import Struct

Role = Literal[
    "cell",  # A column of the site's records.
    "heading",  # The heading above a row's table.
    "outer_heading",  # The heading of the section which that heading is in.
    "caption",
    "section",  # The header of the column that links to a row's page, where its parent has several such pages.
    "title",  # The title of a page that describes the row.
    "fact",  # A value that such a page states outside its records.
    "tag",  # A value that a tagger found on such a page.
    "more",  # The fields that are too rare or too many to be columns, as JSON.
    "url",  # The first link in a cell.
    "urls",  # Every link in a cell.
    "link",  # A foreign key to the row that a cell links to.
    "parent",  # A foreign key to the row that this one belongs to.
    "left",  # A junction's two foreign keys, and the link's place in its cell.
    "right",
    "place",
    "relation",  # In `_other_rows`: the parent's relation and `_id`, the table's name, and the row as JSON.
    "any",
    "shape",
    "cells",
    "part",  # One of the parts that the cells of another column share.
    "unit",  # The unit of each value of another column.
    "text",  # The cells that do not fit another column's type.
]
SITE_TEXT: tuple[Role, ...] = ("cell", "title", "fact", "tag")
"""The roles of columns that hold what the site says of a row."""
LABELS: tuple[Role, ...] = ("outer_heading", "heading", "caption")
"""The roles of columns that hold what stands above a row's table. Each is also a field of its record set."""


class ColumnSource(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    role: Role
    key: str = ""
    """Which one of its role: a cell's header in lower case, the name of a fact or tag, or a part's key."""
    via: str = ""
    """The link column that leads to the page with this title, fact or tag. Empty for the row's own page."""
    to: str = ""
    """The given name of the relation that a `link` or `parent` refers to."""
    of: "ColumnSource | None" = None
    """The column that a `part`, `unit` or `text` accompanies."""


def cell(key: str) -> ColumnSource:
    return ColumnSource("cell", key)


HEADING, CAPTION, MORE = ColumnSource("heading"), ColumnSource("caption"), ColumnSource("more")
OUTER_HEADING, SECTION = ColumnSource("outer_heading"), ColumnSource("section")
LEFT, RIGHT, PLACE = ColumnSource("left"), ColumnSource("right"), ColumnSource("place")
PARENT_RELATION, PARENT_ID, CELLS = ColumnSource("relation"), ColumnSource("any"), ColumnSource("cells")
