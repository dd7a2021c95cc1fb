"""Pages of a relation's rows, sorted and filtered, for many readers at once."""

import re
import threading
import time
from array import array
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from tabletrail.errors import UsageError
from tabletrail.output.formats import Row
from tabletrail.schema.plan.model import Plan, Relation
from tabletrail.schema.sql.ddl import quote
from tabletrail.store.query import browse, filters
from tabletrail.store.query.browse import Label, Selection, ValueCounts
from tabletrail.store.server.pool import DatabasePool
from tabletrail.store.sites import StoredSite, all_sites

WINDOW = 1000
"""How many rows' ids one query finds. A sort reads the whole relation, whether it keeps fifty rows or these."""
_LARGE = 20_000
_WINDOWS_KEPT, _WINDOW_SECONDS = 256, 300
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
class _Window:
    ids: Sequence[int] | None = None
    total: int | None = None
    """How many rows the selection has. Only its first window knows."""
    made: float = field(default_factory=time.monotonic)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Browser:
    """Remembers each site's plan, and the order of large relations' rows, until the site is next published."""

    def __init__(self, pool: DatabasePool) -> None:
        self._pool = pool
        self._sites: dict[str, tuple[str, StoredSite]] = {}
        self._windows: OrderedDict[tuple[object, ...], _Window] = OrderedDict()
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
        total = self._total(site, relation, chosen) if where else relation.rows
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
            window = self._window(site, relation, chosen, start)
            with window.lock:  # Readers who want the same window wait for one query.
                if window.ids is None:
                    with self._pool.connection() as connection:
                        window.ids = array("q", browse.row_ids(connection, chosen, start, WINDOW))
            ids += window.ids[max(offset - start, 0) : offset + count - start]
        return ids

    def _total(self, site: StoredSite, relation: Relation, chosen: Selection) -> int:
        unsorted = chosen._replace(sort="", descending=False)
        window = self._window(site, relation, unsorted, 0)
        with window.lock:
            if window.total is None:
                with self._pool.connection() as connection:
                    window.total = browse.row_count(connection, unsorted)
            return window.total

    def _window(self, site: StoredSite, relation: Relation, chosen: Selection, start: int) -> _Window:
        """One that is quick to fill is not kept."""
        indexed = tuple(f"_row.{quote(name)} = " for name in ("_id", *(key.name for key in relation.foreign_keys)))
        is_quick = relation.rows < _LARGE or any(each.startswith(indexed) for each in chosen.conditions)
        return _Window() if is_quick else self._kept(site, chosen, start)

    def _kept(self, site: StoredSite, chosen: Selection, start: int) -> _Window:
        key = (self._sites[site.name][0], chosen, start)
        with self._lock:
            window = self._windows.pop(key, None)
            if window is None or time.monotonic() - window.made > _WINDOW_SECONDS:  # Users can edit rows too.
                window = _Window()
            self._windows[key] = window
            if len(self._windows) > _WINDOWS_KEPT:
                self._windows.popitem(last=False)
        return window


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


def _condition(text: str, relation: Relation, labels: Sequence[Label]) -> str:
    if not (found := _WHERE.fullmatch(text)):
        raise UsageError(f"{text!r} is not a filter. Write a column, one of = != < <= > >= ~, and a value: year>=1900")
    name, sign, value = found[1].strip(), found[2], found[3].strip()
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
