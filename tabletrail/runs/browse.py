"""Pages of a relation's rows, sorted and filtered, for many readers at once."""

import re
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from msgspec import Struct

from tabletrail.errors import UsageError
from tabletrail.output.formats import Row
from tabletrail.schema.plan.model import Plan, Relation
from tabletrail.schema.sql.ddl import quote
from tabletrail.store.query import browse, filters
from tabletrail.store.query.browse import Label, Selection, ValueCounts
from tabletrail.store.server.pool import DatabasePool
from tabletrail.store.sites import StoredSite, all_sites

T = TypeVar("T")

WINDOW = 1000
"""How many rows' ids one query finds. A sort reads the whole relation, whether it keeps fifty rows or these."""
_LARGE = 20_000
_ANSWERS_KEPT, _ANSWER_SECONDS = 512, 300
_WHERE = re.compile(f"(.+?)({filters.SIGN})(.*)", re.DOTALL)


class RowPage(Struct):
    columns: list[str]
    types: list[str]
    rows: list[Row]
    labels: dict[str, dict[int, str]]
    """For each foreign key, what best names each row that it leads to."""
    offset: int
    total: int
    more: bool


@dataclass
class _Answer:
    """A query's result, once there is one."""

    result: list[Any] = field(default_factory=list)
    made: float = field(default_factory=time.monotonic)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Browser:
    """Remembers each site's plan, and the answers to slow queries, until the site is next published."""

    def __init__(self, pool: DatabasePool) -> None:
        self._pool = pool
        self._sites: dict[str, tuple[str, StoredSite]] = {}
        self._answers: OrderedDict[tuple[object, ...], _Answer] = OrderedDict()
        self._lock = threading.Lock()

    def site(self, name: str) -> StoredSite | None:
        with self._pool.connection() as connection:
            if (version := browse.site_version(connection, name)) is None:
                return None
            if self._sites.get(name, ("",))[0] != version:
                self._sites |= {site.name: (version, site) for site in all_sites(connection) if site.name == name}
        return self._sites[name][1] if name in self._sites else None

    def rows(
        self,
        site: StoredSite,
        relation: Relation,
        where: Sequence[str] = (),
        sort: str = "",
        offset: int = 0,
        limit: int = 50,
    ) -> RowPage:
        types, chosen = column_types(relation), selection(site, relation, where, sort)
        ids = self._ids(site, relation, chosen, offset, limit + 1)
        total = self._total(site, relation, where) if where else relation.rows
        with self._pool.connection() as connection:
            found = browse.rows_by_id(connection, chosen, list(types), ids[:limit])
        names = {}
        for place, label in enumerate(chosen.labels, len(types)):
            key = list(types).index(label.key)
            names[label.key] = {row[key]: row[place] for row in found if row[place] is not None}
        rows: list[Row] = [row[: len(types)] for row in found]
        return RowPage(list(types), list(types.values()), rows, names, offset, total, len(ids) > limit)

    def counts(self, site: StoredSite, relation: Relation, column: str, where: Sequence[str] = ()) -> ValueCounts:
        chosen = selection(site, relation, where)
        with self._pool.connection() as connection:
            return browse.value_counts(connection, chosen, _operand(column, relation, chosen.labels)[0])

    def _ids(self, site: StoredSite, relation: Relation, chosen: Selection, offset: int, count: int) -> list[int]:
        ids: list[int] = []
        for start in range(offset - offset % WINDOW, offset + count, WINDOW):
            window = self._ask(site, _is_slow(relation, chosen), browse.row_ids, chosen, start, WINDOW)
            ids += window[max(offset - start, 0) : offset + count - start]
        return ids

    def _total(self, site: StoredSite, relation: Relation, where: Sequence[str]) -> int:
        """People try one value after another in a column, so its tally is kept, and answers them all."""
        chosen, tally = selection(site, relation, where), None
        if (is_slow := _is_slow(relation, chosen)) and (column := _compared_column(relation, where)):
            tally = self._ask(site, is_slow, browse.tally, site.name, relation.name, column)
        return self._ask(site, is_slow, browse.row_count, chosen, tally)

    def _ask(self, site: StoredSite, is_slow: bool, query: Callable[..., T], *arguments: object) -> T:
        """The result of a slow query is kept, and readers who want the same one wait for the first."""
        answer = self._kept((self._sites[site.name][0], query, *arguments)) if is_slow else _Answer()
        with answer.lock:
            if not answer.result:
                with self._pool.connection() as connection:
                    answer.result.append(query(connection, *arguments))
        return cast(T, answer.result[0])

    def _kept(self, key: tuple[object, ...]) -> _Answer:
        with self._lock:
            answer = self._answers.pop(key, None)
            if answer is None or time.monotonic() - answer.made > _ANSWER_SECONDS:  # Users can edit rows too.
                answer = _Answer()
            self._answers[key] = answer
            if len(self._answers) > _ANSWERS_KEPT:
                self._answers.popitem(last=False)
        return answer


def _is_slow(relation: Relation, chosen: Selection) -> bool:
    indexed = tuple(f"_row.{quote(name)} = " for name in ("_id", *(key.name for key in relation.foreign_keys)))
    return relation.rows >= _LARGE and not any(each.startswith(indexed) for each in chosen.conditions)


def _compared_column(relation: Relation, where: Sequence[str]) -> str:
    """The column of single values that all the filters compare, if there is one. A search can tell 1.5 from 1.50."""
    names = {"" if sign == "~" else name for name, sign, _ in map(_parts, where)}
    return next((each.name for each in relation.columns if {each.name} == names and "[]" not in each.sql), "")


def column_types(relation: Relation) -> dict[str, str]:
    return {"_id": "bigint", **{column.name: column.sql for column in relation.columns}, "_url": "text"}


def key_labels(plan: Plan, relation: Relation) -> tuple[Label, ...]:
    parents = ((key, plan.relation(key.references)) for key in relation.foreign_keys)
    return tuple(
        Label(key.name, parent.name, column, column_types(parent)[column])
        for key, parent in parents
        if (column := parent.naming_column)
    )


def selection(site: StoredSite, relation: Relation, where: Sequence[str] = (), sort: str = "") -> Selection:
    """Each of `where` is as `year>=1900` or `name~light`. `sort` is a column, after a minus to descend.

    In both, `ship_id.name` is the column that names the row to which the key `ship_id` leads.
    """
    labels, column = key_labels(site.published(), relation), sort.removeprefix("-")
    conditions = tuple(_condition(text, relation, labels) for text in where)
    order = "" if column in ("", "_id") else _operand(column, relation, labels)[0]
    return Selection(site.name, relation.name, labels, conditions, order, sort.startswith("-"))


def _parts(text: str) -> tuple[str, str, str]:
    """A filter's column, sign and value."""
    if not (found := _WHERE.fullmatch(text)):
        raise UsageError(f"{text!r} is not a filter. Write a column, one of = != < <= > >= ~, and a value: year>=1900")
    return found[1].strip(), found[2], found[3].strip()


def _condition(text: str, relation: Relation, labels: Sequence[Label]) -> str:
    name, sign, value = _parts(text)
    if sign == "~":
        name = next((label.name for label in labels if label.key == name), name)
    column, kind = _operand(name, relation, labels)
    try:
        return filters.condition(column, kind, sign, value)
    except UsageError as error:
        raise UsageError(f"The filter on {name} does not fit its column: {error}") from None


def _operand(name: str, relation: Relation, labels: Sequence[Label]) -> tuple[str, str]:
    """A column's SQL and its type."""
    known = {column: (f"_row.{quote(column)}", kind) for column, kind in column_types(relation).items()}
    known |= {label.name: (label.sql, label.type) for label in labels}
    if name not in known:
        raise UsageError(f"{relation.name} has no column {name!r}. It has: {', '.join(known)}.")
    return known[name]
