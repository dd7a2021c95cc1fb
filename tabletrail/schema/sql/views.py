"""A ready joined view for each parent and child."""

from tabletrail.extract.names import identifier, unique
from tabletrail.schema.plan.model import Column, Output, Plan, Relation, View
from tabletrail.schema.plan.sources import ColumnSource

MOST_OUTPUTS = 1000


def plan_views(plan: Plan, published: Plan, taken: set[str]) -> list[View]:
    """Published views and their columns keep their order, as PostgreSQL can only add columns at a view's end."""
    wanted = {}
    for relation in plan.relations:
        keys = tuple(key.source for key in relation.foreign_keys)
        for group in [keys] if relation.kind == "junction" else [(key,) for key in keys]:
            wanted[relation.given, group] = relation
    earlier = {(view.relation, tuple(view.keys)): view.outputs for view in published.views}
    taken = taken | {relation.name for relation in plan.relations}
    views = []
    for given, keys in dict.fromkeys([*filter(wanted.__contains__, earlier), *wanted]):
        relation = wanted[given, keys]
        ending = "joined" if relation.kind == "junction" else f"with_{_thing(relation.column(keys[0]))}"
        name = unique(identifier(f"{relation.name}_{ending}", ""), taken)
        taken.add(name)
        views.append(
            View(name, given, list(keys), _outputs(plan, relation, list(keys), earlier.get((given, keys), [])))
        )
    return views


def _thing(key: Column) -> str:
    return key.name.removesuffix("_id").removesuffix("_ref")


def _outputs(plan: Plan, relation: Relation, keys: list[ColumnSource], earlier: list[Output]) -> list[Output]:
    names: dict[tuple[ColumnSource | None, ColumnSource], str] = {(None, c.source): c.name for c in relation.columns}
    for key in map(relation.column, keys):
        thing = _thing(key)
        for column in plan.relation(key.references).columns:
            plain = column.name.startswith(thing) and column.name not in names.values()
            names[key.source, column.source] = column.name if plain else identifier(f"{thing}_{column.name}", "")
    order = dict.fromkeys([*((output.via, output.column) for output in earlier), *names])
    outputs: dict[str, Output] = {}
    for via, source in [place for place in order if place in names][:MOST_OUTPUTS]:
        name = unique(names[via, source], outputs)
        outputs[name] = Output(name, via, source)
    return list(outputs.values())
