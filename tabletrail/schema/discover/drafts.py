"""What discovery hands to the planner: each relation's rows, and how to read each of its columns."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from tabletrail.config.settings import RelationChoice
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.graph.source import Source
from tabletrail.schema.discover.parts import Part, Row
from tabletrail.schema.discover.restatements import FullerText
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.plan.model import Relation
from tabletrail.schema.plan.sources import ColumnSource

CellsByKey = Mapping[str, Sequence[str]]
"""One record set's columns."""
ReadField = Callable[[Part, CellsByKey], Sequence[Any]]
"""Gives a value for each row of a part."""


@dataclass(frozen=True, eq=False)
class Field:
    source: ColumnSource
    name: str
    read: ReadField
    header: str = ""
    sql: str = ""
    """Empty for the site's own text, whose type is inferred."""
    note: str = ""
    is_label: bool = False
    """It is the text of each row's own link."""
    to: str = ""
    """For a foreign key, the given name of the relation of the rows that `read` gives."""


def each_row(values: Mapping[Row, Any], missing: str | None = None) -> ReadField:
    return lambda part, _: [values.get((part, row), missing) for row in range(part.size)]


def each_part(value: Callable[[Part], Any]) -> ReadField:
    return lambda part, _: [value(part)] * part.size


class Segment(Struct, frozen=True, eq=False):
    """The rows that one part gives a relation."""

    part: Part
    rows: Sequence[int]
    relation: str
    """Its given name."""
    start: int
    """The number of the first of these rows within the relation, from 1."""
    label: str
    """Names their page, or its section, from run to run."""
    scope: str
    """The label, within which a row's key holds. It is empty for all start pages."""
    is_page: bool
    """Whether its one row stands for the page."""

    def number(self, row: int) -> int:
        return self.start + bisect_left(self.rows, row)


@dataclass(frozen=True, eq=False)
class Draft:
    """A relation before its columns have types."""

    shape: Shape
    fields: list[Field]
    own_link: str = ""
    """The key of the column whose link is the row's own."""
    multiple: Sequence[str] = ()
    """Its link columns that have a junction."""
    one_a_target: bool = False
    """Whether no page, or section of one, holds more than one of its rows."""


@dataclass(frozen=True)
class SiteLayout:
    source: Source
    graph: SiteGraph
    drafts: list[Draft]
    segments: dict[Part, Segment]
    fuller: FullerText
    rare_names: set[str]
    notes: list[str]
    corrected: Sequence[Relation] = ()
    """The relations that a site file splits or merges, as they were before."""
    piece_choices: Mapping[str, RelationChoice] = field(default_factory=dict)
    """What the site file says of each piece of a split, with what it says of the whole."""
