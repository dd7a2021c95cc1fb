"""Finds the tables, in any corpus or crawled site, that hold most of a column's values."""

import math
import random
from collections.abc import Sequence

from msgspec import Struct

from tabletrail.corpus.indexing import update_index
from tabletrail.corpus.profile import NEVER_KEYS
from tabletrail.corpus.progress import Watcher
from tabletrail.errors import UsageError
from tabletrail.extract.typed import column_names
from tabletrail.schema.plan.model import Relation
from tabletrail.store.corpus import joins as stored
from tabletrail.store.corpus.datasets import read_tables, whole_dataset
from tabletrail.store.corpus.joins import JoinSide
from tabletrail.store.corpus.terms import value_hashes
from tabletrail.store.server.connection import Connection, connect, resolve
from tabletrail.store.sites import StoredSite, all_sites, find_site

_GROUPS, _GROUP_MISS = 4, 0.005


class JoinableColumn(Struct):
    site: str
    table: str
    """A table's id, or a relation's name."""
    is_relation: bool
    title: str
    column: str
    shared: int
    """How many of the given column's distinct values it holds."""
    overlap: float
    """Their share of those values."""
    values: int
    """How many distinct values it has itself."""
    sql: str


def find_joins(
    table: str,
    column: str,
    name: str | None = None,
    db: str | None = None,
    *,
    min_overlap: float = 0.5,
    limit: int = 20,
    progress: Watcher | None = None,
) -> list[JoinableColumn]:
    """`table` is a relation's name or a table's id. The largest overlap comes first, and then the closest fit."""
    if not 0 < min_overlap <= 1 or limit < 0:
        raise UsageError("the least overlap must be above 0 and at most 1, such as 0.5, and the limit not negative.")
    with connect(resolve(db)) as connection:
        given, values = _given_column(connection, find_site(connection, name), table, column, progress)
        if not (hashes := value_hashes(values)):
            raise UsageError(f"the column {given.column} of {table} is empty.")
        for site in all_sites(connection):
            _update_columns(connection, site, progress)
        least = max(math.ceil(round(min_overlap * len(hashes), 6)), 1)
        found = stored.overlapping(connection, given, hashes, _samples(hashes, least), least, limit)
        _name_columns(connection, [given, *(side for side, *_ in found)])
        has_icu = stored.has_icu(connection)
        return [
            JoinableColumn(
                side.site,
                side.relation or side.table_id,
                bool(side.relation),
                title,
                side.column,
                shared,
                round(shared / len(hashes), 4),
                size,
                stored.join_sql(given, side, has_icu=has_icu),
            )
            for side, title, shared, size in found
        ]


def _samples(hashes: Sequence[int], least: int) -> list[list[int]]:
    """Groups of values. A column that holds `least` of all the values very likely holds one of each group.

    If it holds the share s of them, it misses m random ones with a chance of at most (1 - s) ** m. So the index can
    find the few columns whose overlap is worth counting, and loses at most 2% of those right at the limit.
    """
    shuffled = random.Random(0).sample(sorted(hashes), len(hashes))
    certain = len(hashes) - least + 1
    size = min(certain, math.ceil(math.log(_GROUP_MISS, 1 - least / len(hashes)))) if certain > 1 else 1
    return [shuffled[size * n : size * (n + 1)] for n in range(min(_GROUPS, len(hashes) // size))]


def _given_column(
    connection: Connection, site: StoredSite, table: str, column: str, progress: Watcher | None
) -> tuple[JoinSide, Sequence[str]]:
    dataset_id = whole_dataset(connection, site)
    if relation := next((each for each in site.published().relations if each.name == table), None):
        names = [each.name for each in relation.columns]
        column = names[_position(column, names, [each.header for each in relation.columns], table)]
        side = JoinSide(site.name, dataset_id, "", table, column)
        return side, stored.distinct_values(connection, site, table, column)
    update_index(connection, site, dataset_id, progress)
    plain = table.strip().lower()
    for origin, records in read_tables(connection, dataset_id, [plain] if plain.isalnum() else []):
        position = _position(column, names := column_names(records), records.headers, table)
        side = JoinSide(site.name, dataset_id, origin.id, "", names[position], is_in_view=site.kind == "corpus")
        return side, [row[position] for row in records.rows]
    raise UsageError(f"{site.name} has no relation or table {table!r}. To find a table's id: tabletrail search")


def _position(column: str, names: list[str], headers: list[str], table: str) -> int:
    """A column goes by its name in SQL, or by its header."""
    for spellings in (names, [header.casefold() for header in headers]):
        if column.casefold() in spellings:
            return spellings.index(column.casefold())
    raise UsageError(f"{table} has no column {column!r}. It has: {', '.join(names)}.")


def _name_columns(connection: Connection, sides: list[JoinSide]) -> None:
    """A table's part of a JOIN has to name each of its columns."""
    for dataset_id in {side.dataset_id for side in sides}:
        ours = [side for side in sides if side.table_id and side.dataset_id == dataset_id]
        tables = read_tables(connection, dataset_id, [side.table_id for side in ours])
        names = {origin.id: column_names(records) for origin, records in tables}
        for side in ours:
            side.columns = names.get(side.table_id, [])


def _update_columns(connection: Connection, site: StoredSite, progress: Watcher | None) -> None:
    """A corpus's columns are indexed as it is loaded, and a crawled site's here, once after each run."""
    dataset_id = whole_dataset(connection, site)
    if site.kind == "corpus":
        update_index(connection, site, dataset_id, progress)
    elif site.plan and stored.is_behind(connection, dataset_id):
        columns = (
            (relation.name, name, value_hashes(stored.distinct_values(connection, site, relation.name, name)))
            for relation in site.plan.relations
            for name in _key_columns(relation)
        )
        stored.replace_relations(connection, dataset_id, columns)


def _key_columns(relation: Relation) -> list[str]:
    """A foreign key's numbers mean nothing outside its own site."""
    return [each.name for each in relation.columns if not each.references and each.sql not in NEVER_KEYS]
