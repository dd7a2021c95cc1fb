"""A plain SQL dump, which `psql -f` loads in one transaction. pg_dump may be absent, or older than the server."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from tabletrail.output.datasets import Dataset, ExportView
from tabletrail.output.formats import to_json, to_text
from tabletrail.output.quoting import literal, name, names
from tabletrail.output.report import Exported

# If the transaction fails, psql must stop: it would otherwise read the rows after a refused COPY as commands.
_OPENING = """\
-- Exported by tabletrail. Load it with: psql DATABASE -f FILE
\\set ON_ERROR_STOP on
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
BEGIN;
CREATE SCHEMA {schema};
SET LOCAL search_path = {schema};
"""


def write_dump(
    path: Path, schema: str, datasets: Sequence[Dataset], views: Sequence[ExportView], report: Exported
) -> None:
    with path.open("w", encoding="utf-8", newline="") as out:
        out.write(_OPENING.format(schema=name(schema)))
        for dataset in datasets:
            table = f"{name(schema)}.{name(dataset.name)}"
            out.writelines(["\n", *(f"{statement};\n" for statement in _definition(table, dataset))])
            report.rows[dataset.name] = _copy(out, table, dataset)
        for view in views:
            out.write(f"\nCREATE VIEW {name(schema)}.{name(view.name)} AS\n{view.definition}\n")
        # Keys come last: PostgreSQL names their indexes around the names taken, and foreign keys may run in a circle.
        out.write("\n")
        for statements in (_keys, _links):
            out.writelines(f"{line};\n" for dataset in datasets for line in statements(name(schema), dataset))
        out.write("\nCOMMIT;\n")


def _definition(table: str, dataset: Dataset) -> Iterator[str]:
    lines = [f"{name(column.name)} {column.type}{' NOT NULL' if column.required else ''}" for column in dataset.columns]
    yield "CREATE TABLE {} (\n    {}\n)".format(table, ",\n    ".join(lines))
    if dataset.comment:
        yield f"COMMENT ON TABLE {table} IS {literal(dataset.comment)}"
    for column in dataset.columns:
        if column.comment:
            yield f"COMMENT ON COLUMN {table}.{name(column.name)} IS {literal(column.comment)}"


def _keys(schema: str, dataset: Dataset) -> Iterator[str]:
    table = f"{schema}.{name(dataset.name)}"
    if dataset.primary_key:
        yield f"ALTER TABLE {table} ADD PRIMARY KEY ({names(dataset.primary_key)})"
    for columns in dataset.unique:
        yield f"ALTER TABLE {table} ADD UNIQUE ({names(columns)})"
    for columns in dataset.indexes:
        yield f"CREATE INDEX ON {table} ({names(columns)})"


def _links(schema: str, dataset: Dataset) -> Iterator[str]:
    for key in dataset.foreign_keys:
        yield (
            f"ALTER TABLE {schema}.{name(dataset.name)} ADD FOREIGN KEY ({names(key.columns)}) "
            f"REFERENCES {schema}.{name(key.target)} ({names(key.target_columns)})"
        )


def _copy(out: TextIO, table: str, dataset: Dataset) -> int:
    spellers = [{"jsonb": to_json, "text[]": _array}.get(column.type, to_text) for column in dataset.columns]
    out.write(f"COPY {table} FROM stdin;\n")
    count = 0
    for row in dataset.rows():
        cells = zip(spellers, row, strict=True)
        out.write("\t".join("\\N" if value is None else _escaped(spell(value)) for spell, value in cells))
        out.write("\n")
        count += 1
    out.write("\\.\n")
    return count


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r")


def _array(value: Any) -> str:
    if isinstance(value, list):
        return "{" + ",".join(map(_array, value)) + "}"
    return "NULL" if value is None else '"{}"'.format(value.replace("\\", "\\\\").replace('"', '\\"'))
