"""Loads a site's new rows into temporary tables by COPY."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tabletrail.schema.plan.model import Plan, Relation
from tabletrail.schema.plan.records import ORIGIN, Records
from tabletrail.schema.plan.sources import PARENT_ID, PARENT_RELATION
from tabletrail.schema.sql.ddl import literal, quote
from tabletrail.store.server.connection import Connection

ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


@dataclass(eq=False)
class Stage:
    """A relation's rows as they should now be, and how they stand to the published ones."""

    relation: Relation
    published: Relation | None
    table: str
    renumbered: set[str]
    """The site's relations in which some row's `_id` is not its `_number`. Only such rows are listed in `_ids`, so a
    first load needs no look-ups at all."""
    known: int = 0
    """The highest `_id` that the relation has ever given out."""
    fresh: int = 0
    """How many rows have never been published."""
    shifted: bool = False
    """Whether the links that identify its rows have passed to other rows."""
    missing: set[int] = field(default_factory=set)
    """The published rows that are not among the new ones."""
    moved: set[int] = field(default_factory=set)
    """Of those, the ones that are now in another relation."""
    held: set[int] = field(default_factory=set)
    """Of those, the ones that stay."""

    @property
    def columns(self) -> list[str]:
        return [quote(column.name) for column in self.relation.columns]

    @property
    def rows(self) -> str:
        """A subquery that gives the rows with their lasting `_id`s, in their own column and in foreign keys."""
        relation, joins = self.relation, list[str]()

        def lasting(column: str, target: str) -> str:
            """`target` is SQL for the name of the relation whose row `column` gives by number."""
            alias = f"i{len(joins)}"
            joins.append(f" LEFT JOIN _ids {alias} ON {alias}.relation = {target} AND {alias}.number = s.{column}")
            return f"coalesce({alias}.id, s.{column})"

        is_renumbered = relation.name in self.renumbered
        outputs = {"_id": lasting("_number", literal(relation.name)) if is_renumbered else "s._number"}
        outputs |= {name: f"s.{name}" for name in (*ORIGIN, "_url")}
        for column, name in zip(relation.columns, self.columns, strict=True):
            if column.source == PARENT_ID:
                outputs[name] = lasting(name, f"s.{quote(relation.column(PARENT_RELATION).name)}")
            elif column.references in self.renumbered:
                outputs[name] = lasting(name, literal(column.references))
            else:
                outputs[name] = f"s.{name}"
        select = ", ".join(f"{value} AS {name}" for name, value in outputs.items())
        return f"(SELECT {select} FROM {self.table} s{''.join(joins)})"


def stage(connection: Connection, old: Plan, plan: Plan, records: Iterable[Records]) -> list[Stage]:
    """Call this in a transaction: the temporary tables end with it."""
    published, renumbered = {relation.given: relation for relation in old.relations}, set[str]()
    stages = {
        relation.name: Stage(relation, published.get(relation.given), f"_stage_{n}", renumbered)
        for n, relation in enumerate(plan.relations)
    }
    connection.execute('CREATE TEMP TABLE _ids (relation text COLLATE "C", number bigint, id bigint) ON COMMIT DROP')
    for staged in stages.values():
        types = ORIGIN | {"_url": "text"} | {column.name: column.sql for column in staged.relation.columns}
        columns = ", ".join(f"{quote(name)} {sql}" for name, sql in types.items())
        connection.execute(f"CREATE TEMP TABLE {staged.table} ({columns}) ON COMMIT DROP")
    with connection.cursor() as cursor:
        for batch in records:
            names = ", ".join(map(quote, batch.columns))
            with cursor.copy(f"COPY {stages[batch.relation.name].table} ({names}) FROM STDIN") as copy:
                copy.write("\n".join(map("\t".join, zip(*map(_escaped, batch.columns.values()), strict=True))) + "\n")
    return list(stages.values())


def _escaped(values: Sequence[str | None]) -> Sequence[str]:
    """A column in COPY's text format. Most need no change, which one look at the whole column shows."""
    present = list(filter(None, values))
    joined = "".join(present)
    if "\\" in joined or "\t" in joined or "\n" in joined or "\r" in joined:
        return [value.translate(ESCAPES) if value else "\\N" for value in values]
    return present if len(present) == len(values) else [value or "\\N" for value in values]
