"""Checks that what a site file says of relations and columns fits the site."""

import difflib
from collections import Counter
from collections.abc import Collection

from tabletrail.config.settings import RelationChoice, Settings
from tabletrail.errors import UsageError
from tabletrail.extract.names import column_key
from tabletrail.schema.plan.model import Column, Plan
from tabletrail.schema.plan.sources import ColumnSource


def check_choices(settings: Settings, plan: Plan, also_known: set[str]) -> None:
    relations = {relation.given: relation for relation in plan.relations}
    for given in settings.relations:
        where = f"relations.{given}"
        require(given, {*relations, *also_known}, where, "relation")
        columns = relations[given].columns if given in relations else []
        _distinct([column.name for column in columns], f"{where}.columns", "columns")
    _distinct([relation.name for relation in plan.relations], "relations", "relations")


def unknown_link_columns(settings: Settings, headers: set[str]) -> list[str]:
    """A note for each column under [links] that no table has. It is no error, as its pages may be yet to come."""
    known = set(map(column_key, headers))
    return [
        f"site file, links.{kind}.columns: no table has a column {name}. {_hint(column_key(name), known)}"
        for kind in settings.links.__struct_fields__
        for name in getattr(settings.links, kind).columns
        if column_key(name) not in known
    ]


def without_unwanted(columns: list[Column], choice: RelationChoice, given: str) -> list[Column]:
    """Without the columns that a site file leaves out, and their companions."""
    by_name = {column.given: column for column in columns}
    unwanted = set()
    for name, wish in choice.columns.items():
        where = f"relations.{given}.columns.{name}"
        require(name, by_name, where, "column")
        if not wish.keep:
            if by_name[name].references or by_name[name].role in ("any", "relation", "unit", "text"):
                raise UsageError(f"site file, {where}: only a column of the site's own can be left out.")
            unwanted.add(by_name[name].source)

    def is_unwanted(source: ColumnSource | None) -> bool:
        return source is not None and (source in unwanted or is_unwanted(source.of))

    return [column for column in columns if not is_unwanted(column.source)]


def key_sources(names: list[str], columns: list[Column], given: str) -> list[ColumnSource]:
    """The sources of the columns that a site file names as a key."""
    sources = {name: c.source for c in columns if not c.references and not c.vanished for name in (c.given, c.name)}
    for name in names:
        require(name, sources, f"relations.{given}.key", "column")
    return [sources[name] for name in names]


def require(name: str, known: Collection[str], where: str, kind: str) -> None:
    if name not in known:
        raise UsageError(f"site file, {where}: the site has no {kind} {name}. {_hint(name, known)}")


def _hint(name: str, known: Collection[str]) -> str:
    nearest = difflib.get_close_matches(name, known, n=1)
    return f"Did you mean {nearest[0]}?" if nearest else f"There are: {', '.join(sorted(known))}."


def _distinct(names: list[str], where: str, kind: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise UsageError(f"site file, {where}: two {kind} would be named {name}. Choose another name.")
