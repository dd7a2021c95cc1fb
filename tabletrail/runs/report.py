"""What a crawl or a build did. The catalogue keeps this with each run."""

from msgspec import Struct

from tabletrail.crawler.report import Gathered
from tabletrail.schema.plan.model import Plan, Relation
from tabletrail.schema.plan.sources import ColumnSource
from tabletrail.schema.sql.diagram import example_query


class RelationReport(Struct, omit_defaults=True):
    name: str
    rows: int
    columns: int
    natural_key: list[str] = []
    foreign_keys: dict[str, str] = {}
    """Each column, and the relation whose `_id` it holds."""
    added: int = 0
    changed: int = 0
    removed: int = 0
    first_new_id: int = 0
    """Rows with this `_id` or a higher one were first published in this run."""


class Report(Struct):
    name: str
    run: int
    relations: list[RelationReport]
    example: str
    """A query to try."""
    pages: Gathered | None = None
    """None for a build from stored pages."""
    notes: list[str] = []
    """Changes to the schema, and values that need a look."""
    incomplete: list[str] = []
    """Why the database may not match the site. Empty when it does."""
    schema_changes: list[str] = []
    """Those of the notes that tell of a change to relations or columns."""

    @property
    def complete(self) -> bool:
        return not self.incomplete

    @property
    def changed(self) -> bool:
        return any(relation.added or relation.changed or relation.removed for relation in self.relations)


def summarise(report: Report, plan: Plan) -> None:
    report.relations = [describe(relation) for relation in plan.relations]
    report.example = example_query(report.name, plan) if plan.relations else ""
    report.notes += doubts(plan)


def describe(relation: Relation) -> RelationReport:
    keys = {key.name: key.references for key in relation.foreign_keys}
    return RelationReport(relation.name, relation.rows, len(relation.columns), relation.natural_key, keys)


def doubts(plan: Plan) -> list[str]:
    """Where values did not simply go into a typed column."""
    notes = []
    for relation in plan.relations:
        if relation.kind == "other" and relation.rows:
            notes.append(f"{relation.rows:,} rows of rare table shapes are in {relation.name}.")
        for column in (column for column in relation.columns if not column.vanished):
            name = f"{relation.name}.{column.name}"
            if column.doubt:
                notes.append(f"{name} is ambiguous: {column.doubt}.")
            if column.misfits:
                companion = relation.column(ColumnSource("text", of=column.source)).name
                notes.append(f"{name}: {column.misfits:,} not {column.sql}, kept as text in {companion}.")
            if column.role == "more":
                notes.append(f"{name}: {column.note}")
    return notes
