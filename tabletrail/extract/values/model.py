"""What is known of one cell (its form) and what is decided for a whole column (its type)."""

from collections.abc import Container, Mapping
from typing import Literal

from msgspec import Struct

SqlType = Literal["text", "bigint", "numeric", "boolean", "date", "timestamp", "timestamptz", "time", "interval"]

Kind = Literal[
    "blank",
    "missing",  # n/a, a dash: null in a typed column
    "placeholder",  # TBA, none: says something, but nothing against the column's type
    "text",
    "boolean",
    "number",
    "digit_code",  # 007, +4930123456, a twenty-digit id
    "letter_code",  # 12B, PA-504
    "version",  # 1.2.3
    "number_list",  # 3,9,41
    "date",
    "timestamp",
    "timestamptz",
    "time",  # 14:30, 1h 30m
    "month",  # March 2024
]

ANY = ""
"""The convention of a cell that means the same under all of them."""

REFUSALS = {
    "bracketed": "brackets may mean a negative number or a remark",
    "two triples": "a cell such as 100 200 may hold one number or two",
    "billion": "a billion is not the same in all languages",
    "scaled": "a word such as million may hold for the cells without it too",
    "△": "a triangle may mean a rise or a negative number",
    "▲": "a triangle may mean a rise or a negative number",
    "m for million": "m may mean metres or millions",
    "out of": "a cell such as 3/5 may be a score, a fraction or a date",
    "short scale": "a cell such as 5k may be an amount or a name",
    "decade": "a cell such as 80s may be seconds or a decade",
    "short year": "the page does not show the century of two-digit years",
    "bare": "a time such as 7:30 may be in the morning or the evening",
}
"""The traits for which a column may refuse a cell, and why."""


class CellForm(Struct, frozen=True, cache_hash=True, gc=False):
    """All that typing needs to know of a cell. Every field has few values, so a column has few forms."""

    kind: Kind
    conventions: frozenset[str] = frozenset({ANY})
    """Those under which it can be read: a decimal sign, `dmy` or `mdy`, or the language of a month's name."""
    traits: frozenset[str] = frozenset()
    unit: str = ""
    fractional: frozenset[str] = frozenset()
    """The conventions under which a number is not written as a bigint is."""
    short_date: tuple[int, int] | None = None
    """The first and last numbers of a date with a two-digit year."""


class CellReading(Struct, frozen=True, gc=False):
    """A cell whose form only its digits can tell."""

    form: CellForm
    values: dict[str, str] = {}
    """As PostgreSQL reads it, under each convention that makes it a real date or time."""


Forms = Mapping[CellForm, int]
"""How many of a column's cells have each form."""


class Context(Struct, frozen=True, gc=False):
    """What is known of a column besides its cells."""

    header: str
    language: str
    locale: str
    habits: tuple[str, ...]
    years: frozenset[int]
    """Those that its pages show in full."""

    def habit(self, choices: Container[str]) -> str:
        """The convention among `choices` by which the column was read before, or ANY."""
        return next((habit for habit in self.habits if habit in choices), ANY)


class ColumnType(Struct, frozen=True, cache_hash=True, omit_defaults=True, gc=False):
    sql: SqlType = "text"
    unit: str = ""
    """The unit or currency of the whole column."""
    mixed_units: bool = False
    """Cells differ in unit, so each needs its own."""
    misfits: int = 0
    """How many cells do not fit, and keep their text beside a null."""
    reason: str = ""
    ambiguous: bool = False
    """Cells could be read in two ways, and were left as text. `reason` says how to settle it."""
    conventions: tuple[str, ...] = (ANY,)
    """How to read a cell: the first of these that it allows."""
    refused: tuple[str, ...] = ()
    """Traits that make a cell a misfit in this column."""
    last_year: int = 0
    """The end of the hundred years that two-digit years lie in."""

    def convention(self, form: CellForm) -> str | None:
        """The convention by which a cell of this form is converted, or None if it does not fit."""
        if self.sql == "interval" and "duration" in form.traits:
            return ANY
        if form.kind not in _KINDS[self.sql] or not form.traits.isdisjoint(self.refused):
            return None
        for convention in self.conventions:
            if convention in form.conventions:
                has_fraction = convention in form.fractional and "whole amount" not in form.traits
                return None if self.sql == "bigint" and has_fraction else convention
        return None


_KINDS: dict[SqlType, tuple[Kind, ...]] = {
    "text": (),
    "bigint": ("number",),
    "numeric": ("number",),
    "boolean": ("boolean",),
    "date": ("date",),
    "timestamp": ("date", "timestamp"),
    "timestamptz": ("timestamptz",),
    "time": ("time",),
    "interval": ("time",),
}


def having(forms: Forms, trait: str) -> int:
    """How many cells have a trait."""
    return sum([count for form, count in forms.items() if trait in form.traits])


def only_under(forms: Forms, convention: str) -> dict[CellForm, int]:
    """The forms that no other convention can read."""
    return {form: count for form, count in forms.items() if form.conventions == {convention}}
