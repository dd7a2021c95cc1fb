"""Writing a corpus's pages. A page and its tables are committed together, so a load can be cut off at any point."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec

from tabletrail.store.corpus.identity import identify
from tabletrail.store.corpus.records import PageUpdate, TableOrigin
from tabletrail.store.corpus.tables import ProfiledTable, TableWriter
from tabletrail.store.pages import snapshots
from tabletrail.store.server.connection import Connection, tune_for_pages
from tabletrail.store.sites import StoredSite

# Rows are locked in order of key, so that loads which overlap wait for each other and never deadlock.
_PAGES = """
INSERT INTO _tabletrail.corpus_page AS old (dataset_id, source, listed_at,
    key, version, url, request_key, redirect, captured_at, page_id, title, present, rejected, problem)
SELECT %(dataset)s, %(source)s, %(now)s,
    key, version, url, request_key, redirect, captured_at, page_id, title, present, rejected, problem
FROM json_populate_recordset(NULL::_tabletrail.corpus_page, %(pages)s::json) ORDER BY key
ON CONFLICT (dataset_id, key) DO UPDATE
SET source = excluded.source, listed_at = greatest(old.listed_at, excluded.listed_at), version = excluded.version,
    url = excluded.url, request_key = excluded.request_key, redirect = excluded.redirect, page_id = excluded.page_id,
    problem = excluded.problem,
    -- A page that fails keeps its last good reading.
    (present, captured_at, title, rejected) = (
        SELECT old.present, old.captured_at, old.title, old.rejected WHERE excluded.version = '' UNION ALL
        SELECT excluded.present, excluded.captured_at, excluded.title, excluded.rejected WHERE excluded.version <> '')
WHERE (excluded.captured_at < old.captured_at AND old.present) IS NOT TRUE
RETURNING key, snapshot_id
"""
_SNAPSHOTS = """
WITH replaced AS (DELETE FROM _tabletrail.snapshot WHERE id = ANY(%(old)s::bigint[]))
UPDATE _tabletrail.corpus_page SET snapshot_id = (%(ids)s::bigint[])[array_position(%(keys)s::bigint[], key)]
WHERE dataset_id = %(dataset)s AND key = ANY(%(keys)s::bigint[])
"""
_EARLIER = """
WITH gone AS (
    DELETE FROM _tabletrail.corpus_table WHERE dataset_id = %s AND page_key = ANY(%s::bigint[])
    RETURNING page_key, position, id, marks
) SELECT page_key, id, marks FROM gone ORDER BY position
"""
_LOOK_UP = """
SELECT key, version, captured_at, present FROM unnest(%(keys)s::bigint[]) AS wanted,
LATERAL (SELECT * FROM _tabletrail.corpus_page WHERE dataset_id = %(dataset)s AND key = wanted LIMIT 1) AS p
"""
_LISTED = """
UPDATE _tabletrail.corpus_page SET source = %(source)s, listed_at = greatest(listed_at, %(now)s)
WHERE dataset_id = %(dataset)s AND key IN (
    SELECT key FROM _tabletrail.corpus_page WHERE dataset_id = %(dataset)s AND key = ANY(%(keys)s::bigint[])
    ORDER BY key FOR UPDATE)
"""
_SWEEP = """
WITH pages AS (
    DELETE FROM _tabletrail.corpus_page
    WHERE dataset_id = %(dataset)s AND source = %(source)s AND listed_at < %(now)s AND mod(key, %(of)s) = %(remainder)s
    RETURNING key, present, snapshot_id
), tables AS (
    DELETE FROM _tabletrail.corpus_table WHERE dataset_id = %(dataset)s AND page_key IN (SELECT key FROM pages)
), snapshots AS (
    DELETE FROM _tabletrail.snapshot WHERE id IN (SELECT snapshot_id FROM pages)
) SELECT count(*) FROM pages WHERE present
"""


class StoredVersion(NamedTuple):
    version: str
    captured_at: datetime | None
    present: bool


class PageWriter:
    """`source` names the wiki or crawl whose whole list of pages is being loaded. Otherwise it is empty."""

    def __init__(self, connection: Connection, site: StoredSite, dataset_id: int, source: str) -> None:
        self._connection, self._site, self._dataset_id, self._source = connection, site, dataset_id, source
        [(now,)] = connection.execute("SELECT clock_timestamp()")
        self._scope = {"dataset": dataset_id, "source": source, "now": now}
        self._tables = TableWriter(connection, dataset_id)
        tune_for_pages(connection)

    def look_up(self, keys: list[int]) -> dict[int, StoredVersion]:
        """What is stored of these pages. It also notes that their source still lists them."""
        found = self._connection.execute(_LOOK_UP, self._scope | {"keys": keys})
        known = {key: StoredVersion(*rest) for key, *rest in found}
        if self._source and known:
            self._connection.execute(_LISTED, self._scope | {"keys": list(known)})
        return known

    def save(self, updates: Sequence[PageUpdate]) -> None:
        """Each page may come once. A page without a version has failed, and keeps its snapshot and its tables."""
        if not updates:
            return
        pages = msgspec.json.encode([update.page for update in updates]).decode()
        with self._connection.transaction():
            stored = self._connection.execute(_PAGES, self._scope | {"pages": pages})
            old_snapshots: dict[int, int | None] = dict(stored.fetchall())
            updates = [update for update in updates if update.page.key in old_snapshots and update.page.version]
            keys = [update.page.key for update in updates]
            if self._site.kind == "corpus":
                self._replace_snapshots(updates, [id_ for key in keys if (id_ := old_snapshots[key])])
            earlier: dict[int, dict[str, list[int]]] = defaultdict(dict)
            for key, id_, marks in self._connection.execute(_EARLIER, [self._dataset_id, keys]):
                earlier[key][id_] = marks
            self._tables.add([table for update in updates for table in _identified(update, earlier[update.page.key])])

    def sweep(self, remainder: int = 0, of: int = 1) -> int:
        """Removes the pages that the source no longer lists, among those whose key leaves this remainder."""
        [(count,)] = self._connection.execute(_SWEEP, self._scope | {"remainder": remainder, "of": of})
        return int(count)

    def _replace_snapshots(self, updates: Sequence[PageUpdate], old: list[int]) -> None:
        """A corpus keeps no history, so only each page's latest snapshot stays."""
        ids = iter(snapshots.add(self._connection, self._site.id, [each.reading for each in updates if each.reading]))
        for update in updates:
            update.snapshot_id = next(ids) if update.reading else None
        keys, new = [update.page.key for update in updates], [update.snapshot_id for update in updates]
        self._connection.execute(_SNAPSHOTS, self._scope | {"old": old, "keys": keys, "ids": new})


def _identified(update: PageUpdate, earlier: dict[str, list[int]]) -> Iterator[ProfiledTable]:
    page = update.page
    ids = identify(page.key, [profile.marks for profile, _ in update.tables.values()], earlier)
    for id_, (position, (profile, index)) in zip(ids, update.tables.items(), strict=True):
        origin = TableOrigin(
            id_, page.key, page.url, page.page_id, page.title, page.language, position, update.snapshot_id
        )
        yield origin, profile, index
