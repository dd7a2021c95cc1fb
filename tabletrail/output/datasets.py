"""A table on its way out: all that an export needs to know, wherever the rows come from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from tabletrail.extract.values.model import SqlType
from tabletrail.output.formats import Row

SQL_TYPES = {*get_args(SqlType), "text[]", "jsonb"}
BEYOND_PYTHON = {"time": "^24", "interval": "^(?!-?[0-9]+:[0-9]{2}:)"}
"""Python has no time 24:00 and no duration of a month. A column with a value that matches is exported as text."""
_WIDENED = {
    "smallint": "bigint",
    "integer": "bigint",
    "real": "numeric",
    "double precision": "numeric",
    "json": "jsonb",
}


def exported_type(sql_type: str) -> str:
    """Queries and users' own columns have any type. Those that lose nothing in one of ours take it; others are text."""
    return sql_type if sql_type in SQL_TYPES else _WIDENED.get(sql_type, "text")


class Digits(NamedTuple):
    """The most digits that any number of a column has: before the point, after it, and without outer zeros."""

    whole: int
    fraction: int
    significant: int


@dataclass(frozen=True)
class ExportColumn:
    name: str
    type: str
    """One of `SQL_TYPES`."""
    required: bool = False
    comment: str = ""
    digits: Digits | None = None
    """For `numeric`, unless it holds NaN or an infinity. With it, a format can choose a type that loses nothing."""


@dataclass(frozen=True)
class ForeignKey:
    columns: list[str]
    target: str
    target_columns: list[str]


@dataclass(frozen=True)
class Dataset:
    name: str
    columns: list[ExportColumn]
    rows: Callable[[], Iterable[Row]]
    comment: str = ""
    primary_key: list[str] = field(default_factory=list)
    unique: list[list[str]] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def indexes(self) -> list[list[str]]:
        """What joins need besides the primary and unique keys."""
        keys = [self.primary_key, *self.unique]
        wanted = dict.fromkeys(tuple(key.columns) for key in self.foreign_keys)
        return [list(columns) for columns in wanted if not any(tuple(key[: len(columns)]) == columns for key in keys)]


class ExportView(NamedTuple):
    name: str
    definition: str
    """A SELECT in PostgreSQL's dialect, naming datasets without a schema."""
