"""The statements that take a published schema to a new plan in place, and what to tell the user of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from tabletrail.schema.plan.columns import NARROWER
from tabletrail.schema.plan.model import Column, Plan, Relation, View
from tabletrail.schema.plan.sources import SITE_TEXT, ColumnSource
from tabletrail.schema.sql import ddl
from tabletrail.schema.sql.ddl import literal, quote


@dataclass
class Migration:
    before: list[str] = field(default_factory=list)
    """To run before the rows change."""
    after: list[str] = field(default_factory=list)
    """To run once the rows and keys are in place."""
    notes: list[str] = field(default_factory=list)
    remade_views: dict[str, str] = field(default_factory=dict)
    """The old and new names of views that must be dropped and made again."""
    retyped: list[tuple[Relation, Column, Column]] = field(default_factory=list)
    """Columns, old and new, whose values SQL alone cannot convert. They are retyped after `before`."""
    copies: dict[str, Relation] = field(default_factory=dict)
    """By name, temporary copies of the relations that are dropped or reshaped, since their rows may go on elsewhere."""


def migrate(schema: str, old: Plan, new: Plan) -> Migration:
    migration = Migration()
    olds = {relation.given: relation for relation in old.relations}
    news = {relation.given: relation for relation in new.relations}
    old_keys, new_keys = ddl.constraints(schema, old), ddl.constraints(schema, new)
    views = {(view.relation, *view.keys): view for view in new.views}
    before = migration.before

    renames = []
    for view in old.views:
        successor = views.get((view.relation, *view.keys))
        if successor and _signature(new, successor)[: len(view.outputs)] == _signature(old, view):
            renames.append((view, successor))
        else:
            before.append(f"DROP VIEW {quote(schema, view.name)}")
            migration.remade_views |= {view.name: successor.name} if successor else {}
    before += [drop for name, (_, drop) in reversed(old_keys.items()) if name not in new_keys]
    for relation in old.relations:
        if relation.given not in news:
            _set_aside(schema, relation, migration)
            before += _drop(schema, relation)
            migration.notes.append(f"Dropped {relation.name}, as the site file asks.")
    kept = [(olds[given], relation) for given, relation in news.items() if given in olds]
    renaming = _rename(schema, kept, renames)
    before += renaming
    for was, now in kept:
        if was.reshaping != now.reshaping:
            names = {column.source: column.name for column in now.columns}
            renamed = [replace(column, name=names.get(column.source, column.name)) for column in was.columns]
            _set_aside(schema, replace(was, name=now.name, columns=renamed), migration)
        _alter(schema, was, now, migration)
    for relation in (relation for given, relation in news.items() if given not in olds):
        before.append(ddl.create_table(schema, relation))
        migration.notes += [f"New relation {relation.name}."] if old.relations else []

    standing = replace(old, views=[view for view, _ in renames])
    done = set() if renaming else set(_declarations(schema, standing))
    migration.after += [statement for statement in _declarations(schema, new) if statement not in done]
    return migration


def _declarations(schema: str, plan: Plan) -> Iterator[str]:
    yield from (ddl.create_view(schema, plan, view) for view in plan.views)
    yield from (ddl.create_as_of(schema, relation) for relation in plan.relations)
    yield from ddl.comments(schema, plan)


def _signature(plan: Plan, view: View) -> list[tuple[ColumnSource | None, ColumnSource, str]]:
    relation = plan.given(view.relation)
    tables = {None: relation} | {key: plan.relation(relation.column(key).references) for key in view.keys}
    return [(output.via, output.column, tables[output.via].column(output.column).sql) for output in view.outputs]


def _set_aside(schema: str, relation: Relation, migration: Migration) -> None:
    """Keeps all of a relation's values, in its history and in a temporary copy."""
    copy = f"_copy_{len(migration.copies)}"
    migration.copies[copy] = relation
    migration.before += [
        f"CREATE TEMP TABLE {copy} ON COMMIT DROP AS TABLE {quote(schema, relation.name)}",
        ddl.retire(schema, relation.name, "true"),
    ]


def _drop(schema: str, relation: Relation) -> list[str]:
    function = quote(schema, ddl.as_of_name(relation))
    return [f"DROP FUNCTION IF EXISTS {function}(timestamptz)", f"DROP TABLE {quote(schema, relation.name)}"]


def _rename(schema: str, relations: list[tuple[Relation, Relation]], views: list[tuple[View, View]]) -> list[str]:
    """Every name passes through a spare one, so that two can be swapped."""
    history, origins = quote(schema, "_history"), quote(schema, "_origins")

    def table(was: str, now: str) -> list[str]:
        return [f"ALTER TABLE {quote(schema, was)} RENAME TO {quote(now)}"]

    def relation(was: str, now: str) -> list[str]:
        change = f"SET relation = {literal(now)} WHERE relation = {literal(was)}"
        return [*table(was, now), f"UPDATE {history} {change}", f"UPDATE {origins} {change}"]

    def function(was: str, now: str) -> list[str]:
        return [f"ALTER FUNCTION {quote(schema, was)}(timestamptz) RENAME TO {quote(now)}"]

    moves = [(relation, was.name, now.name) for was, now in relations]
    moves += [(function, ddl.as_of_name(was), ddl.as_of_name(now)) for was, now in relations]
    moves += [(table, was.name, now.name) for was, now in views]
    moves = [move for move in moves if move[1] != move[2]]
    statements = [step for n, (move, was, _) in enumerate(moves) for step in move(was, f"_moving_{n}")]
    statements += [step for n, (move, _, now) in enumerate(moves) for step in move(f"_moving_{n}", now)]
    for old, new in relations:
        names = {column.source: column.name for column in new.columns}
        pairs = [(column.name, names[column.source]) for column in old.columns if column.source in names]
        statements += _rename_columns(schema, new.name, pairs, in_history=True)
    for old_view, new_view in views:
        pairs = [(a.name, b.name) for a, b in zip(old_view.outputs, new_view.outputs, strict=False)]
        statements += _rename_columns(schema, new_view.name, pairs, in_history=False)
    return statements


def _rename_columns(schema: str, table: str, pairs: list[tuple[str, str]], *, in_history: bool) -> Iterator[str]:
    pairs = [(was, now) for was, now in pairs if was != now]
    away = [(was, f"_moving_{n}") for n, (was, _) in enumerate(pairs)]
    for was, now in away + [(f"_moving_{n}", now) for n, (_, now) in enumerate(pairs)]:
        yield f"ALTER TABLE {quote(schema, table)} RENAME COLUMN {quote(was)} TO {quote(now)}"
        if in_history:
            yield _move_in_history(schema, table, was, now)


def _move_in_history(schema: str, relation: str, was: str, now: str) -> str:
    return (
        f"UPDATE {quote(schema, '_history')} "
        f"SET cells = cells - {literal(was)} || jsonb_build_object({literal(now)}, cells -> {literal(was)}) "
        f"WHERE relation = {literal(relation)} AND cells -> {literal(was)} <> 'null'"
    )


def _alter(schema: str, was: Relation, now: Relation, migration: Migration) -> None:
    table = f"ALTER TABLE {quote(schema, now.name)}"
    olds = {column.source: column for column in was.columns}
    sources = {column.source for column in now.columns}
    migration.before += [f"{table} DROP COLUMN {quote(c.name)}" for c in was.columns if c.source not in sources]
    migration.notes += [
        f"Dropped {now.name}.{c.name}, as the site file asks." for c in was.columns if c.source not in sources
    ]
    if was.name != now.name:
        migration.notes.append(f"Renamed {was.name} to {now.name}.")
    if now.vanished and not was.vanished:
        migration.notes.append(f"The site no longer has {now.name}. The relation is kept.")
    for column in now.columns:
        old, name = olds.get(column.source), f"{now.name}.{column.name}"
        if old is None:
            migration.before.append(f"{table} ADD COLUMN {quote(column.name)} {column.sql}")
            if column.role == "unit" and column.source.of:
                migration.before += _earlier_units(schema, now, olds.get(column.source.of), column)
            belongs = f", as its rows now belong to those of {column.references}. They keep their _ids"
            migration.notes.append(f"New column {name}{belongs if column.role == 'parent' else ''}.")
            continue
        if old.sql != column.sql:
            if column.sql == "text" or old.sql in NARROWER.get(column.sql, ()):
                cast = f"{quote(column.name)}::{column.sql}"
                migration.before.append(f"{table} ALTER COLUMN {quote(column.name)} TYPE {column.sql} USING {cast}")
            else:
                migration.retyped.append((now, old, column))
            migration.notes.append(f"{name} changed from {old.sql} to {column.sql}.")
        if old.name != column.name:
            migration.notes.append(f"Renamed {now.name}.{old.name} to {column.name}.")
        if column.vanished and not old.vanished:
            migration.notes.append(f"The site no longer has {name}. It is emptied, and its values are in the history.")
        if column.role in SITE_TEXT and old.header.casefold() != column.header.casefold():
            migration.notes.append(f'{name} goes on under the header "{column.header}", which was "{old.header}".')
        if (order := _order(column)) and _order(old) not in ("", order):
            migration.notes.append(f"{name} is now read with the {order} first, as its values or the locale show.")


def _order(column: Column) -> str:
    return "day" if "dmy" in column.habits else "month" if "mdy" in column.habits else ""


def _earlier_units(schema: str, relation: Relation, amounts: Column | None, units: Column) -> list[str]:
    """Gives a new column of units, in the rows and their history, the one unit that the amounts had so far."""
    if amounts is None or not amounts.unit:
        return []
    name, unit = relation.column(amounts.source).name, literal(amounts.unit)
    return [
        f"UPDATE {quote(schema, relation.name)} SET {quote(units.name)} = {unit} WHERE {quote(name)} IS NOT NULL",
        f"UPDATE {quote(schema, '_history')} SET cells = cells || jsonb_build_object({literal(units.name)}, {unit}) "
        f"WHERE relation = {literal(relation.name)} AND cells -> {literal(name)} <> 'null'",
    ]
