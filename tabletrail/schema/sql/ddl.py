"""The SQL that declares a plan's tables, keys, views and comments."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import blake2b

from psycopg import sql

from tabletrail.extract.names import MAX_BYTES, identifier, suffixed
from tabletrail.schema.plan.model import Column, Plan, Relation, View

BOOKKEEPING = {"_id", "_url", "_other_rows", "_origins", "_history", "_cells"}


@lru_cache(maxsize=4096)
def quote(*names: str) -> str:
    """A dotted name, with quotes only where they are needed."""
    plain = (name in BOOKKEEPING or identifier(name, "") == name for name in names)
    return ".".join(name if ok else sql.Identifier(name).as_string() for name, ok in zip(names, plain, strict=True))


def literal(text: str) -> str:
    return sql.quote(text).strip()


def any_of(ids: Iterable[int]) -> str:
    """For `_id = ...`. It is no parameter, since a quoted name in the same statement may hold a percent sign."""
    return f"ANY('{{{','.join(map(str, ids))}}}'::bigint[])"


def create_table(schema: str, relation: Relation) -> str:
    columns = ["_id bigint NOT NULL", *(f"{quote(c.name)} {c.sql}" for c in relation.columns), "_url text NOT NULL"]
    return f"CREATE TABLE {quote(schema, relation.name)} (\n    " + ",\n    ".join(columns) + "\n)"


def constraints(schema: str, plan: Plan) -> dict[str, tuple[str, str]]:
    """The statements that make and drop each key and index, by name, primary keys first."""
    found = {}

    def add(relation: Relation, name: str, definition: str) -> None:
        change = f"ALTER TABLE {quote(schema, relation.name)}"
        found[name] = (f"{change} ADD CONSTRAINT {name} {definition}", f"{change} DROP CONSTRAINT IF EXISTS {name}")

    for relation in plan.relations:
        add(relation, _key_name(relation, [], "pkey"), "PRIMARY KEY (_id)")
    for relation in plan.relations:
        # Deferrable constraints are checked after a statement or transaction, so rows can be updated in any order.
        for columns in ([relation.column(source) for source in key] for key in relation.unique):
            names = ", ".join(quote(column.name) for column in columns)
            add(relation, _key_name(relation, columns, "key"), f"UNIQUE ({names}) DEFERRABLE")
        for key in relation.foreign_keys:
            definition = f"FOREIGN KEY ({quote(key.name)}) REFERENCES {quote(schema, key.references)} DEFERRABLE"
            add(relation, _key_name(relation, [key], "fkey"), definition)
            if not any(unique[0] == key.source for unique in relation.unique):
                name = _key_name(relation, [key], "idx")
                create = f"CREATE INDEX {name} ON {quote(schema, relation.name)} ({quote(key.name)})"
                found[name] = (create, f"DROP INDEX IF EXISTS {quote(schema)}.{name}")
    return found


def _key_name(relation: Relation, columns: list[Column], kind: str) -> str:
    """Indexes share a namespace with tables, so these names begin with an underscore. Renaming leaves them be."""
    parts = [relation.given, *(column.given for column in columns)]
    mark = blake2b(" ".join(parts).encode(), digest_size=3).hexdigest()
    words = "_".join(parts).encode()[: MAX_BYTES - 14].decode(errors="ignore")
    return f"_{words}_{mark}_{kind}"


def create_view(schema: str, plan: Plan, view: View) -> str:
    relation = plan.given(view.relation)
    keys = [relation.column(source) for source in view.keys]
    parents = {key.source: (f"p{n}", plan.relation(key.references)) for n, key in enumerate(keys, 1)}
    outputs = ["t._id"]
    for output in view.outputs:
        alias, table = parents[output.via] if output.via else ("t", relation)
        column = table.column(output.column).name
        outputs.append(f"{alias}.{quote(column)}" + (f" AS {quote(output.name)}" if output.name != column else ""))
    joins = "".join(
        f"\nLEFT JOIN {quote(schema, key.references)} p{n} ON p{n}._id = t.{quote(key.name)}"
        for n, key in enumerate(keys, 1)
    )
    select = f"SELECT {', '.join(outputs)}\nFROM {quote(schema, relation.name)} t{joins}"
    return f"CREATE OR REPLACE VIEW {quote(schema, view.name)} AS\n{select}"


def as_of_name(relation: Relation) -> str:
    return suffixed(relation.name, "as_of") if relation.kind != "other" else "_other_rows_as_of"


def create_as_of(schema: str, relation: Relation) -> str:
    """A function that gives a relation's rows as they stood at a moment."""
    table, name = quote(schema, relation.name), literal(relation.name)
    body = f"""
    SELECT t.* FROM {table} t JOIN {quote(schema, "_origins")} o ON o.relation = {name} AND o._id = t._id
    WHERE o.valid_from <= $1
    UNION ALL
    SELECT old.* FROM {quote(schema, "_history")} h, jsonb_populate_record(NULL::{table}, h.cells) old
    WHERE h.relation = {name} AND h.valid_from <= $1 AND $1 < h.valid_to
"""
    function = quote(schema, as_of_name(relation))
    return f"CREATE OR REPLACE FUNCTION {function}(timestamptz) RETURNS SETOF {table} LANGUAGE sql STABLE AS $${body}$$"


def retire(schema: str, relation: str, condition: str) -> str:
    """Copies to the history the rows `t` that are about to change, at most once in a transaction."""
    origins, name = quote(schema, "_origins"), literal(relation)
    return f"""
        WITH retired AS (
            INSERT INTO {quote(schema, "_history")}
            SELECT o.relation, o._id, o.valid_from, now(), to_jsonb(t.*)
            FROM {quote(schema, relation)} t JOIN {origins} o ON o.relation = {name} AND o._id = t._id
            WHERE {condition} AND o.valid_from < now() RETURNING _id
        )
        UPDATE {origins} o SET valid_from = now() FROM retired WHERE o.relation = {name} AND o._id = retired._id"""


def comments(schema: str, plan: Plan) -> Iterator[str]:
    for relation in plan.relations:
        yield f"COMMENT ON TABLE {quote(schema, relation.name)} IS {literal(_table_comment(relation))}"
        notes = {column.name: _column_comment(relation, column) for column in relation.columns}
        for name, note in (notes | {"_url": "The page that this row is from."}).items():
            yield f"COMMENT ON COLUMN {quote(schema, relation.name, name)} IS {literal(note)}"


def _table_comment(relation: Relation) -> str:
    key = f"Natural key{_scope(relation)}: {', '.join(relation.natural_key)}. " if relation.natural_key else ""
    return key + ("No longer on the site. " if relation.vanished else "") + relation.note


def _scope(relation: Relation) -> str:
    parents = [key.name for key in relation.foreign_keys if key.role == "parent"]
    return f" within {', '.join(parents)}" if parents and not relation.identity.page else ""


def _column_comment(relation: Relation, column: Column) -> str:
    sentences = [
        column.header and f'Header: "{column.header}".',
        column.unit and f"Unit: {column.unit}.",
        column.note,
        column.name in relation.natural_key and f"Natural key{_scope(relation)}.",
        column.doubt and f"Left as text: {column.doubt}.",
        column.vanished and "No longer on the site.",
    ]
    return " ".join(sentence for sentence in sentences if sentence)


def script(schema: str, plan: Plan) -> str:
    """All of a site's DDL, for people to read."""
    sections = [
        [f"CREATE SCHEMA {quote(schema)}"],
        *([create_table(schema, relation)] for relation in plan.relations),
        [create for create, _ in constraints(schema, plan).values()],
        *([create_view(schema, plan, view)] for view in plan.views),
        [comment for comment in comments(schema, plan) if not comment.endswith(" IS ''")],
    ]
    return "\n".join("".join(f"{statement};\n" for statement in section) for section in sections)
