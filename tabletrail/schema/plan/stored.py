"""Reads a plan from the JSON in which the catalogue keeps it."""

from typing import Any

import msgspec

from tabletrail.schema.plan.model import Plan

Json = dict[str, Any]


def load_plan(stored: Json) -> Plan:
    """Plans from release 0.2.0 spell each column's source as text, such as `cell:name` or `link:port>ports`."""
    sources: dict[str, Json] = {}
    for relation in stored["relations"]:
        spelt = [column["source"] for column in relation["columns"] if isinstance(column["source"], str)]
        cells = [text.removeprefix("cell:") for text in spelt if text.startswith("cell:")]
        sources |= {text: _parse(text, cells) for text in spelt}
    return msgspec.convert(_respelt(stored, sources) if sources else stored, Plan)


def _parse(text: str, cells: list[str]) -> Json:
    role, _, detail = text.partition(":")
    if role in ("unit", "text"):
        return {"role": role, "of": _parse(detail, cells)}
    if role == "parent":
        return {"role": role, "to": detail}
    if role == "link":
        key, _, to = detail.rpartition(">")
        return {"role": role, "key": key, "to": to}
    if role in ("title", "fact", "tag"):
        # A name may itself hold a "<", so only one before a column's key counts.
        via = max((key for key in cells if detail.endswith(f"<{key}")), key=len, default="")
        return {"role": role, "key": detail.removesuffix(f"<{via}") if via else detail, "via": via}
    return {"role": role, "key": detail}


def _respelt(plan: Json, sources: dict[str, Json]) -> Json:
    def each(texts: list[str]) -> list[Json]:
        return [sources.get(text) or _parse(text, []) for text in texts]

    relations = [
        {
            **relation,
            "columns": [{**column, "source": sources[column["source"]]} for column in relation["columns"]],
            "identity": {**relation["identity"], "sources": each(relation["identity"].get("sources", []))},
            "unique": [each(key) for key in relation.get("unique", [])],
        }
        for relation in plan["relations"]
    ]
    views = [
        {
            **view,
            "keys": each(view["keys"]),
            "outputs": [[name, sources.get(via), sources[column]] for name, via, column in view["outputs"]],
        }
        for view in plan.get("views", [])
    ]
    return {**plan, "relations": relations, "views": views}
