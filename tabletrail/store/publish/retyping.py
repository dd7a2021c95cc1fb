"""Gives a column a type that its published values need not fit, in the rows and in their history alike."""

import json

from tabletrail.extract.values import Evidence, convert, decide
from tabletrail.schema.plan.columns import TYPES
from tabletrail.schema.plan.model import Column, Relation
from tabletrail.schema.sql.ddl import literal, quote, retire
from tabletrail.store.server.connection import Connection


def retype(connection: Connection, schema: str, relation: Relation, old: Column, new: Column) -> None:
    """A value that does not fit goes to the column's `_text` companion, or else stays in the history under
    `name (type)`. All others are converted, so that their rows do not count as changed.
    """
    table, history = quote(schema, relation.name), quote(schema, "_history")
    name, key, mine = quote(new.name), literal(new.name), f"relation = {literal(relation.name)}"
    published = connection.execute(f"""
        SELECT value #>> '{{}}', jsonb_typeof(value) = 'number' FROM (
            SELECT to_jsonb({name}) FROM {table} UNION SELECT cells -> {key} FROM {history} WHERE {mine}
        ) AS published (value) WHERE value <> 'null'""").fetchall()
    converted = _converted(new, [text for text, is_number in published if not is_number], new.habits)
    converted |= _converted(new, [text for text, is_number in published if is_number], ["."])
    values = f"{literal(json.dumps(converted))}::jsonb"
    text = f"(to_jsonb({name}) #>> '{{}}')"
    misfit = f"NOT {values} ? {text}"
    companion = next((c.name for c in relation.columns if c.role == "text" and c.source.of == new.source), None)
    connection.execute(
        f"UPDATE {table} SET {quote(companion)} = {text} WHERE {misfit}"
        if companion
        else retire(schema, relation.name, f"NOT {values} ? (to_jsonb(t.{name}) #>> '{{}}')")
    )
    aside = literal(companion or f"{new.name} ({old.sql})")
    connection.execute(f"""
        UPDATE {history} SET cells = CASE WHEN {values} ? (cells ->> {key})
            THEN cells || jsonb_build_object({key}, ({values} ->> (cells ->> {key}))::{new.sql})
            ELSE cells - {key} || jsonb_build_object({aside}, cells -> {key}) END
        WHERE {mine} AND cells -> {key} <> 'null';
        ALTER TABLE {table} ALTER COLUMN {name} TYPE {new.sql} USING ({values} ->> {text})::{new.sql}""")


def _converted(column: Column, texts: list[str], habits: list[str]) -> dict[str, str | None]:
    """The texts that fit the column's type, with their values. One in another unit than the column's does not fit."""
    evidence = Evidence()
    evidence.add(texts)
    kind = decide(evidence, header=column.header, wanted=TYPES[column.sql], habits=habits)
    cells, blanks = convert(kind, texts), [None] * len(texts)
    units = cells.units or [kind.unit] * len(texts)
    return {
        text: value
        for text, value, unit, misfit in zip(texts, cells.values, units, cells.misfits or blanks, strict=True)
        if not misfit and (value is None or not unit or unit == column.unit)
    }
