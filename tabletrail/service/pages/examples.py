"""Queries to begin from, made for a site's own relations."""

from tabletrail.schema.plan.model import Column, Relation
from tabletrail.schema.plan.sources import SITE_TEXT
from tabletrail.schema.sql.ddl import as_of_name, literal, quote
from tabletrail.store.sites import StoredSite

_JOINS, _COLUMNS = 4, 5
_OF_A_CORPUS = {
    "The largest tables": "SELECT id, title, heading, rows, columns\nFROM tables\nORDER BY rows DESC\nLIMIT 50",
    "Common headers": "SELECT header, count(*)\nFROM tables, unnest(headers) header\nGROUP BY 1\nORDER BY 2 DESC",
    "Pages that were not read": "SELECT url, problem\nFROM pages\nWHERE problem IS NOT NULL",
}


def examples(site: StoredSite) -> dict[str, str]:
    """By title, the joins first."""
    if site.kind == "corpus":
        return _OF_A_CORPUS
    plan = site.published()
    relations = sorted((r for r in plan.relations if r.kind != "other"), key=lambda r: (r.kind == "junction", -r.rows))
    if not relations:
        return {}
    keys = [(child, key, plan.relation(key.references)) for child in relations for key in child.foreign_keys]
    found = {f"Join {child.name} to {parent.name}": _join(child, key, parent) for child, key, parent in keys[:_JOINS]}
    for child, key, parent in [each for each in keys if [each[1].source] not in each[0].unique][:1]:
        found[f"Count {child.name} by {key.name.removesuffix('_id')}"] = _count(child, key, parent)
    name = relations[0].name
    return found | {
        f"All of {name}": f"SELECT *\nFROM {quote(name)}\nLIMIT 100",
        f"{name} as of yesterday": f"SELECT *\nFROM {quote(as_of_name(relations[0]))}(now() - interval '1 day')",
        "Cells as the page had them": f"SELECT _id, url, headers, cells\nFROM _cells\nWHERE relation = {literal(name)}",
    }


def _join(child: Relation, key: Column, parent: Relation) -> str:
    ours = [column.name for column in child.columns if column.role in SITE_TEXT][:_COLUMNS]
    label = parent.naming_column or "_id"
    first = f"p.{quote(label)}" + (f" AS {quote(f'parent_{label}')}" if label in ours else "")
    outputs = ", ".join([first, *(f"c.{quote(name)}" for name in ours)])
    return f"SELECT {outputs}\nFROM {quote(child.name)} c\nJOIN {quote(parent.name)} p ON p._id = c.{quote(key.name)}"


def _count(child: Relation, key: Column, parent: Relation) -> str:
    return (
        f"SELECT p.{quote(parent.naming_column or '_id')}, count(c._id) AS {quote(child.name)}\n"
        f"FROM {quote(parent.name)} p\nLEFT JOIN {quote(child.name)} c ON c.{quote(key.name)} = p._id\n"
        "GROUP BY p._id\nORDER BY 2 DESC"
    )
