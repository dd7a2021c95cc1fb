"""Types and names a relation's columns, changing what is already published as little as possible."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

from msgspec.structs import replace

from tabletrail.base.wording import singular
from tabletrail.config.settings import ColumnChoice
from tabletrail.extract.names import suffixed, unique
from tabletrail.extract.values import ColumnType, Evidence, decide
from tabletrail.extract.values.model import SqlType
from tabletrail.schema.discover.drafts import Field
from tabletrail.schema.plan.model import Column
from tabletrail.schema.plan.sources import ColumnSource

NARROWER: dict[str, set[str]] = {"numeric": {"bigint"}, "timestamp": {"date"}}
TYPES: dict[str, SqlType] = {sql: sql for sql in get_args(SqlType)}
COMPANIONS = {
    "unit": "The unit of each value of {}.",
    "text": "The text of each cell that does not fit the type of {}.",
}


@dataclass
class ColumnPlanner:
    """Plans one relation's columns, a field at a time."""

    published: list[Column]
    choices: dict[str, ColumnChoice]
    language: str
    locale: str
    pinned: dict[ColumnSource, str]
    """The columns whose type may not change, and why."""
    relations: Mapping[str, tuple[str, str]]
    """The published name of each relation, and the name that it is to have, by its given name."""
    years: set[int] = field(default_factory=set)
    """Those that the relation's pages show in full."""
    decimal_sign: str = ""
    """The one that the site's other columns prove. It settles a column whose own values leave a doubt."""
    types: dict[ColumnSource, ColumnType] = field(default_factory=dict)
    blocked: list[str] = field(default_factory=list)
    """A note for each pinned column that would have changed."""

    def __post_init__(self) -> None:
        self._old = {column.source: column for column in self.published}
        self._new: dict[ColumnSource, Column] = {}
        self._taken = {name for column in self.published for name in (column.name, column.given)}

    def add(self, field: Field, evidence: Evidence | None) -> None:
        column = self._column(field.source, field.name, field.sql, field.note)
        column.header, column.references = field.header, self.relations[field.to][1] if field.to else ""
        old = self._old.get(field.source)
        if field.to and not self.choices.get(column.given, ColumnChoice()).name:
            before, after = self.relations[field.to]
            column.name = self._after_rename(column.name, before if old else field.to, after)
        if evidence is None:
            return
        kind = self.types[field.source] = self._type(column, evidence, field.is_label)
        column.sql, column.unit, column.misfits, column.reason = kind.sql, kind.unit, kind.misfits, kind.reason
        # A column that one run's cells have forced into text returns to its type, and to its habits, when they allow.
        was_typed = old is not None and (old.sql != "text" or old.lapsed)
        column.lapsed = kind.sql == "text" and was_typed and not self._is_chosen(column)
        column.undecided = kind.sql == "text" and (kind.ambiguous or _is_empty(evidence) or column.lapsed)
        column.habits = list(kind.conventions) if kind.sql != "text" else old.habits if old and column.lapsed else []
        if kind.ambiguous:
            column.doubt = kind.reason
        # A column that changes its unit must not pass the new values off as the old kind.
        changed_unit = old is not None and bool(old.unit and kind.unit) and old.unit != kind.unit
        units, misfits = ColumnSource("unit", of=field.source), ColumnSource("text", of=field.source)
        if changed_unit or (kind.sql != "text" and units in self._old):
            self.types[field.source], column.unit = replace(kind, mixed_units=True, unit=""), ""
        for source, needed in ((units, self.types[field.source].mixed_units), (misfits, kind.misfits)):
            if needed or source in self._old:
                note = COMPANIONS[source.role].format(column.name)
                self._column(source, suffixed(column.given, source.role), "text", note)

    def columns(self) -> list[Column]:
        """Published columns keep their place, even those that the site no longer has."""
        kept = [self._new.get(old.source) or replace(old, vanished=True) for old in self.published]
        return kept + [column for column in self._new.values() if column.source not in self._old]

    def _column(self, source: ColumnSource, name: str, sql: str, note: str) -> Column:
        old = self._old.get(source)
        given = old.given if old else unique(name, self._taken)
        self._taken.add(given)
        name = self.choices.get(given, ColumnChoice()).name or (old.name if old else given)
        column = self._new[source] = Column(name, source, sql, given, note=note)
        return column

    def _is_chosen(self, column: Column) -> bool:
        return self.choices.get(column.given, ColumnChoice()).type is not None

    def _after_rename(self, key: str, before: str, after: str) -> str:
        """A foreign key that is named after its relation follows it: `ship_id` becomes `vessel_id`."""
        thing, _, suffix = key.rpartition("_")
        if before == after or thing not in (before, singular(before)) or singular(after) == thing:
            return key
        name = unique(suffixed(singular(after), suffix), self._taken)
        self._taken.add(name)
        return name

    def _type(self, column: Column, evidence: Evidence, is_label: bool) -> ColumnType:
        choice = self.choices.get(column.given, ColumnChoice())
        old = self._old.get(column.source)

        def decided(wanted: SqlType | None) -> ColumnType:
            alone = with_habits(wanted, old.habits if old else ())
            return with_habits(wanted, [self.decimal_sign]) if alone.ambiguous and self.decimal_sign else alone

        def with_habits(wanted: SqlType | None, habits: Sequence[str]) -> ColumnType:
            return decide(
                evidence,
                header=column.header,
                language=self.language,
                locale=choice.locale or self.locale,
                wanted=wanted,
                habits=habits,
                years=self.years,
            )

        best = decided(choice.type)
        if is_label and best.sql == "numeric" and not (choice.type or best.unit or best.mixed_units):
            best = decided("text")  # What names a page, such as 2.10 or 17,1, is a version or a key and no amount.
        if old and column.source in self.pinned:
            would_change = best.sql not in (old.sql, *NARROWER.get(old.sql, ())) and (choice.type or old.sql != "text")
            if would_change and not _is_empty(evidence):
                self.blocked.append(
                    f"{column.name} stays {old.sql}, not {best.sql}, because {self.pinned[old.source]}."
                )
            return decided(TYPES[old.sql])
        if old is None or choice.type or old.undecided or best.sql == old.sql or old.sql in NARROWER.get(best.sql, ()):
            return best
        if old.sql == "text" or _is_empty(evidence) or best.sql in NARROWER.get(old.sql, ()):
            return decided(TYPES[old.sql])
        return best if best.sql == "text" else decided("text")


def _is_empty(evidence: Evidence) -> bool:
    return all(form.kind in ("blank", "missing") for form in evidence.forms)
