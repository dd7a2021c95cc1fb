"""A plan as people like to see it: a Mermaid diagram, and a JOIN to paste."""

from tabletrail.schema.plan.model import Column, Plan, Relation
from tabletrail.schema.plan.sources import SITE_TEXT
from tabletrail.schema.sql.ddl import quote

SHOWN_COLUMNS = 4


def mermaid(plan: Plan) -> str:
    lines = ["erDiagram"]
    for relation in plan.relations:
        lines += [f'    "{relation.name}" {{', "        bigint _id PK"]
        for column in relation.columns:
            keys = {"FK": bool(column.references), "UK": [column.source] in relation.unique}
            marks = [mark for mark, applies in keys.items() if applies]
            lines.append(f"        {column.sql} {column.name} {', '.join(marks)}".rstrip())
        lines.append("    }")
    for relation in plan.relations:
        for key in relation.foreign_keys:
            many = "o|" if [key.source] in relation.unique else "o{"
            lines.append(f'    "{key.references}" |o--{many} "{relation.name}" : "{key.name}"')
    return "\n".join(lines) + "\n"


def example_query(schema: str, plan: Plan) -> str:
    """A query over the largest relation that has a parent, or else over the largest."""
    relations = [relation for relation in plan.relations if relation.kind != "other" and not relation.vanished]
    child = max(relations or plan.relations, key=lambda r: (bool(r.foreign_keys), r.kind != "junction", r.rows))
    key = next((key for key in child.foreign_keys if not key.vanished), None)
    if key is None:
        return f"SELECT * FROM {quote(schema, child.name)} LIMIT 10"
    ours = [column.name for column in _shown(child)[:SHOWN_COLUMNS]]
    theirs = [column.name for column in _shown(plan.relation(key.references))[:2]]
    outputs = [f"p.{name}" + (f" AS parent_{name}" if name in ours else "") for name in theirs]
    return (
        f"SELECT {', '.join([*outputs, *(f'c.{name}' for name in ours)]) or '*'}\n"
        f"FROM {quote(schema, child.name)} c JOIN {quote(schema, key.references)} p ON p._id = c.{key.name}\n"
        "LIMIT 10"
    )


def _shown(relation: Relation) -> list[Column]:
    return [column for column in relation.columns if column.role in SITE_TEXT]
