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
from tabletrail.store.query import browse
from tabletrail.store.query.browse import Condition, Label, Operator, Selection
from tabletrail.store.server.pool import DatabasePool
from tabletrail.store.sites import Site, all_sites

WINDOW = 1000
"""How many rows' ids one query finds. A sort reads the whole relation, whether it keeps fifty rows or these."""
_LARGE = 20_000
_WINDOWS_KEPT, _WINDOW_SECONDS = 256, 300
_WHERE = re.compile(r"([^=!<>~]+)(!=|<=|>=|[=<>~])(.*)", re.DOTALL)
_OPERATORS: dict[str, Operator] = {"=": "=", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">=", "~": "contains"}


class RowPage(Struct):
    columns: list[str]
    types: list[str]
    rows: list[Row]
    labels: dict[str, dict[int, str]]
    """For each foreign key, what best names each row that it leads to."""
    offset: int
    total: int | None
    """Null if the filters pass too many rows to have counted them yet."""
    more: bool


@dataclass
class _Window:
    ids: Sequence[int] | None = None
    made: float = field(default_factory=time.monotonic)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Browser:
    """Remembers each site's plan, and the order of large relations' rows, until the site is next published."""

    def __init__(self, pool: DatabasePool) -> None:
        self._pool = pool
        self._sites: dict[str, tuple[str, Site]] = {}
        self._windows: OrderedDict[tuple[object, ...], _Window] = OrderedDict()
        self._lock = threading.Lock()

    def site(self, name: str) -> Site | None:
        with self._pool.connection() as connection:
            if (version := browse.site_version(connection, name)) is None:
                return None
            if self._sites.get(name, ("",))[0] != version:
                self._sites |= {site.name: (version, site) for site in all_sites(connection) if site.name == name}
        return self._sites[name][1] if name in self._sites else None

    def rows(
        self,
        site: Site,
        relation: Relation,
        where: Sequence[str] = (),
        sort: str = "",
        offset: int = 0,
        limit: int = 50,
    ) -> RowPage:
        """Each of `where` is as `year>=1900` or `name~light`. `sort` is a column, after a minus to descend."""
        types = column_types(relation)
        labels = _labels(site.published(), relation)
        conditions = tuple(_condition(text, relation.name, types, labels) for text in where)
        order = _known(sort.removeprefix("-") or "_id", relation.name, types)
        selection = Selection(site.name, relation.name, conditions, order, sort.startswith("-"))
        ids, total = self._ids(site, relation, selection, offset, limit + 1)
        with self._pool.connection() as connection:
            found = browse.rows_by_id(connection, site.name, relation.name, list(types), labels, ids[:limit])
        names = {}
        for place, label in enumerate(labels, len(types)):
            key = list(types).index(label.key)
            names[label.key] = {row[key]: row[place] for row in found if row[place] is not None}
        rows: list[Row] = [row[: len(types)] for row in found]
        total = total if conditions else relation.rows
        return RowPage(list(types), list(types.values()), rows, names, offset, total, len(ids) > limit)

    def _ids(
        self, site: Site, relation: Relation, selection: Selection, offset: int, count: int
    ) -> tuple[list[int], int | None]:
        """The ids, and how many rows there are in all if a window reached their end."""
        ids: list[int] = []
        for start in range(offset - offset % WINDOW, offset + count, WINDOW):
            window = self._window(site, relation, selection, start)
            ids += window[max(offset - start, 0) : offset + count - start]
            if len(window) < WINDOW:
                return ids, start + len(window) if window or not start else None
        return ids, None

    def _window(self, site: Site, relation: Relation, selection: Selection, start: int) -> Sequence[int]:
        indexed = {"_id", *(key.name for key in relation.foreign_keys)}
        is_quick = any(each.operator == "=" and each.column in indexed for each in selection.conditions)
        window = _Window() if is_quick or relation.rows < _LARGE else self._kept(site, selection, start)
        with window.lock:  # Readers who want the same window wait for one query.
            if window.ids is None:
                with self._pool.connection() as connection:
                    window.ids = array("q", browse.row_ids(connection, selection, start, WINDOW))
            return window.ids

    def _kept(self, site: Site, selection: Selection, start: int) -> _Window:
        key = (self._sites[site.name][0], selection, start)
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


def _labels(plan: Plan, relation: Relation) -> list[Label]:
    named = ((key, plan.relation(key.references).naming_column) for key in relation.foreign_keys)
    return [Label(key.name, key.references, column) for key, column in named if column]


def _condition(text: str, relation: str, types: dict[str, str], labels: list[Label]) -> Condition:
    if not (found := _WHERE.fullmatch(text)):
        raise UsageError(f"{text!r} is not a filter. Write a column, one of = != < <= > >= ~, and a value: year>=1900")
    column, sign, value = _known(found[1].strip(), relation, types), found[2], found[3].strip()
    if not value and sign in ("=", "!="):
        return Condition(column, "empty" if sign == "=" else "filled")
    label = next((label for label in labels if label.key == column and sign == "~"), None)
    return Condition(column, _OPERATORS[sign], value, label)


def _known(column: str, relation: str, types: dict[str, str]) -> str:
    if column not in types:
        raise UsageError(f"{relation} has no column {column!r}. It has: {', '.join(types)}.")
    return column
