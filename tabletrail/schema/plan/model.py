"""A plan: the relations, columns, keys and views of a site. The catalogue keeps the published one as JSON."""

from typing import Literal

from msgspec import Struct

from tabletrail.schema.plan.sources import ColumnSource, Role, cell

OTHER_ROWS = "_other_rows"

Kind = Literal["table", "pages", "junction", "other"]
"""Where a relation's rows come from: the site's tables; linked pages, one row each; pairs of rows; rare shapes."""


class Column(Struct, omit_defaults=True):
    name: str
    source: ColumnSource
    sql: str
    given: str = ""
    """The name that tabletrail gave it, by which a site file refers to it."""
    header: str = ""
    unit: str = ""
    note: str = ""
    references: str = ""
    """The relation whose `_id` it holds."""
    undecided: bool = False
    """It is text for now, and may get a type later: its cells were empty or ambiguous, or it has lapsed."""
    lapsed: bool = False
    """It had a type, which too many of its cells no longer fit."""
    doubt: str = ""
    """Why its cells are ambiguous."""
    misfits: int = 0
    """How many cells keep their text in its companion column."""
    habits: list[str] = []
    """How its numbers and dates were written, for a run whose own cells leave that open."""
    vanished: bool = False
    reason: str = ""
    """Why it has its type."""

    @property
    def role(self) -> Role:
        return self.source.role


class Identity(Struct, omit_defaults=True):
    """What makes a row the same on the next run: its page, its own link, or else some columns within its parent."""

    page: bool = False
    link: str = ""
    sources: list[ColumnSource] = []
    natural: bool = False
    """Whether `sources` is a natural key, and not merely the row's content."""


class Relation(Struct, omit_defaults=True):
    name: str
    given: str
    kind: Kind
    columns: list[Column]
    identity: Identity
    marks: list[str] = []
    """Where on the site it is found. With its headers, these recognise it on the next run."""
    own_link: str = ""
    """The link column, if any, that leads from each row to its own page."""
    multiple: list[str] = []
    """The link columns that have a junction."""
    unique: list[list[ColumnSource]] = []
    """The sources of each unique constraint."""
    languages: list[str] | None = None
    """Those that its pages declare. None in the plans of release 0.2.0."""
    reshaping: str = ""
    """The merge, unpivot and parent that a site file gives it. Columns that a change of these leaves empty go."""
    note: str = ""
    rows: int = 0
    vanished: bool = False

    @property
    def foreign_keys(self) -> list[Column]:
        return [column for column in self.columns if column.references]

    @property
    def parent_keys(self) -> list[Column]:
        """The foreign keys to the rows that its own rows belong to."""
        return [key for key in self.foreign_keys if key.role in ("parent", "left", "right") and not key.vanished]

    def refers(self, key: str) -> bool:
        """Whether a foreign key holds the links of this column."""
        return any(c.role == "link" and c.source.key == key and not c.vanished for c in self.columns)

    def column(self, source: ColumnSource) -> Column:
        return next(column for column in self.columns if column.source == source)

    @property
    def naming_column(self) -> str | None:
        """The column that best names a row."""
        own = [column.name for column in self.columns if column.source == cell(self.own_link)]
        titles = [column.name for column in self.columns if column.role == "title"]
        cells = [column for column in self.columns if column.role == "cell"]
        keys = [column.name for column in cells if column.sql == "text" and column.name in self.natural_key]
        return next(iter([*own, *titles, *keys, *(column.name for column in cells[:1])]), None)

    @property
    def natural_key(self) -> list[str]:
        names = {column.source: column.name for column in self.columns}
        return [names[source] for source in self.identity.sources if source in names] if self.identity.natural else []


class Output(Struct, array_like=True):
    """A view's column, taken from the relation itself or through the foreign key `via`."""

    name: str
    via: ColumnSource | None
    column: ColumnSource


class View(Struct):
    """A relation joined to the rows that some of its foreign keys lead to."""

    name: str
    relation: str
    """The relation's given name."""
    keys: list[ColumnSource]
    outputs: list[Output]


class Plan(Struct, omit_defaults=True):
    relations: list[Relation]
    views: list[View] = []
    program: str = ""
    """The version of tabletrail that made it."""
    provisional: bool = False
    """Whether a first crawl published it while still going. The next build then starts afresh."""
    corrected: list[Relation] = []
    """The relations that a site file splits, merges or unpivots, as they were before."""

    def relation(self, name: str) -> Relation:
        return next(relation for relation in self.relations if relation.name == name)

    def given(self, given: str) -> Relation:
        return next(relation for relation in self.relations if relation.given == given)
