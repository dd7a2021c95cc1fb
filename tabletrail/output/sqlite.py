"""A SQLite database with the datasets' keys, and their comments in its schema."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from tabletrail.base.wording import printable
from tabletrail.errors import TabletrailError
from tabletrail.extract.names import unique
from tabletrail.output.datasets import Dataset, ExportColumn
from tabletrail.output.floats import is_in_range, with_exact_text
from tabletrail.output.formats import to_json, to_text
from tabletrail.output.quoting import name, names
from tabletrail.output.report import Exported

# Any number of this many digits fits a signed 64-bit integer.
_INTEGER_DIGITS = 18


def write_sqlite(path: Path, datasets: Sequence[Dataset], report: Exported) -> None:
    datasets = [with_exact_text(dataset, report, _INTEGER_DIGITS) for dataset in datasets]
    try:
        with closing(sqlite3.connect(path)) as database:
            # The file is a draft until it is whole, so it needs no journal.
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF")
            for dataset in datasets:
                _write_table(database, dataset, report)
            _write_indexes(database, datasets)
            database.commit()
    except sqlite3.Error as error:
        raise TabletrailError(f"cannot write {report.path}: {error}.") from error


def _write_table(database: sqlite3.Connection, dataset: Dataset, report: Exported) -> None:
    table = _table_name(dataset.name)
    if table != dataset.name:
        report.notes.append(f"{dataset.name} is named {table}: SQLite reserves names that begin with sqlite_.")
    types, converters = zip(*map(_storage, dataset.columns), strict=True)
    for column, kind in zip(dataset.columns, types, strict=True):
        if column.type == "numeric" and kind == "TEXT":
            report.note_text_numbers(dataset.name, column.name)
    database.execute(_definition(dataset, types))
    rows = (
        [None if value is None else convert(value) for convert, value in zip(converters, row, strict=True)]
        for row in dataset.rows()
    )
    insert = f"INSERT INTO {name(table)} VALUES ({', '.join('?' * len(types))})"
    report.rows[dataset.name] = database.executemany(insert, rows).rowcount


def _table_name(dataset: str) -> str:
    return f"_{dataset}" if dataset.lower().startswith("sqlite_") else dataset


def _storage(column: ExportColumn) -> tuple[str, Callable[[Any], Any]]:
    if column.type in ("bigint", "boolean"):
        return "INTEGER", int
    if digits := column.digits:
        if digits.fraction == 0 and digits.whole <= _INTEGER_DIGITS:
            return "INTEGER", int
        if is_in_range(digits):
            return "REAL", float
    return "TEXT", to_json if column.type == "jsonb" else to_text


def _definition(dataset: Dataset, types: Sequence[str]) -> str:
    lines = [
        _remark(column.comment) + f"{name(column.name)} {kind}{' NOT NULL' if column.required else ''}"
        for column, kind in zip(dataset.columns, types, strict=True)
    ]
    if dataset.primary_key:
        lines.append(f"PRIMARY KEY ({names(dataset.primary_key)})")
    lines += [f"UNIQUE ({names(columns)})" for columns in dataset.unique]
    lines += [
        f"FOREIGN KEY ({names(key.columns)}) REFERENCES {name(_table_name(key.target))} ({names(key.target_columns)})"
        for key in dataset.foreign_keys
    ]
    body = _remark(dataset.comment) + ",\n    ".join(lines)
    return f"CREATE TABLE {name(_table_name(dataset.name))} (\n    {body}\n)"


def _remark(comment: str) -> str:
    return f"-- {printable(comment)}\n    " if comment else ""


def _write_indexes(database: sqlite3.Connection, datasets: Sequence[Dataset]) -> None:
    taken = {_table_name(dataset.name) for dataset in datasets}
    for dataset in datasets:
        for columns in dataset.indexes:
            index = unique("_".join(["by", dataset.name, *columns]), taken)
            taken.add(index)
            database.execute(f"CREATE INDEX {name(index)} ON {name(_table_name(dataset.name))} ({names(columns)})")
