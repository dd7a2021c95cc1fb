"""Writing a corpus's pages. A page and its tables are committed together, so a load can be cut off at any point."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec

from tabletrail.store.corpus.datasets import add_tables, note_growth
from tabletrail.store.corpus.identity import identify
from tabletrail.store.corpus.records import PageRecord, Place, TableRecord
from tabletrail.store.server.connection import Connection

# Rows are locked in order of key, so that loads which overlap wait for each other and never deadlock.
_PAGES = """
INSERT INTO _tabletrail.corpus_page AS old
    (dataset_id, source, listed_at, key, version, captured_at, present, url, page_id, title, problem)
SELECT %s, %s, %s, key, version, captured_at, present, url, page_id, title, problem
FROM json_populate_recordset(NULL::_tabletrail.corpus_page, %s::json) ORDER BY key
ON CONFLICT (dataset_id, key) DO UPDATE
SET source = excluded.source, listed_at = greatest(old.listed_at, excluded.listed_at), version = excluded.version,
    url = excluded.url, page_id = excluded.page_id, problem = excluded.problem,
    -- A page that fails keeps its last good reading.
    (present, captured_at, title) = (
        SELECT old.present, old.captured_at, old.title WHERE excluded.version = ''
        UNION ALL SELECT excluded.present, excluded.captured_at, excluded.title WHERE excluded.version <> '')
WHERE (excluded.captured_at < old.captured_at AND old.present) IS NOT TRUE
RETURNING key, xmax <> 0
"""
_EARLIER = """
WITH gone AS (
    DELETE FROM _tabletrail.corpus_table WHERE dataset_id = %s AND page_key = ANY(%s::bigint[])
    RETURNING page_key, position, id, marks
) SELECT page_key, id, marks FROM gone ORDER BY position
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
    WHERE dataset_id = %(dataset)s AND source = %(source)s AND listed_at < %(now)s AND mod(key, %(of)s) = %(lot)s
    RETURNING key, present
), tables AS (
    DELETE FROM _tabletrail.corpus_table WHERE dataset_id = %(dataset)s AND page_key IN (SELECT key FROM pages)
) SELECT count(*) FROM pages WHERE present
"""

Reading = tuple[PageRecord, list[TableRecord]]


class Known(NamedTuple):
    version: str
    captured_at: datetime | None
    present: bool


class Shelf:
    """`source` names the wiki or crawl whose whole list of pages is being loaded. Otherwise it is empty."""

    def __init__(self, connection: Connection, dataset_id: int, source: str) -> None:
        self._connection, self._dataset_id, self._source = connection, dataset_id, source
        [(self._now,)] = connection.execute("SELECT clock_timestamp()")
        # A server crash may lose the last few batches, whole, and they are then read again.
        connection.execute("SET synchronous_commit = off")
        # Tables grow faster than their statistics, and every statement here has an index.
        connection.execute("SET enable_seqscan = off; SET jit = off")

    def note_growth(self, tables: int) -> None:
        note_growth(self._connection, tables)

    def look_up(self, keys: list[int]) -> dict[int, Known]:
        """What is stored of these pages. It also notes that their source still lists them."""
        found = self._connection.execute(
            """SELECT key, version, captured_at, present FROM unnest(%s::bigint[]) AS wanted,
            LATERAL (SELECT * FROM _tabletrail.corpus_page WHERE dataset_id = %s AND key = wanted LIMIT 1) AS p""",
            [keys, self._dataset_id],
        )
        known = {key: Known(*rest) for key, *rest in found}
        if self._source and known:
            self._connection.execute(_LISTED, self._scope() | {"keys": list(known)})
        return known

    def save(self, readings: Sequence[Reading]) -> None:
        """Each page may come once. A page without a version has failed."""
        if not readings:
            return
        pages = msgspec.json.encode([page for page, _ in readings]).decode()
        with self._connection.transaction():
            stored = self._connection.execute(_PAGES, [self._dataset_id, self._source, self._now, pages])
            existed: dict[int, bool] = dict(stored.fetchall())
            readings = [(page, tables) for page, tables in readings if page.key in existed and page.version]
            earlier = self._take_tables([page.key for page, _ in readings if existed[page.key]])
            placed = [pair for page, tables in readings for pair in _placed(page, tables, earlier[page.key])]
            add_tables(self._connection, self._dataset_id, placed)

    def sweep(self, lot: int, of: int) -> int:
        """Removes the pages that the source no longer lists, among those whose key leaves this remainder."""
        [(count,)] = self._connection.execute(_SWEEP, self._scope() | {"lot": lot, "of": of})
        return int(count)

    def close(self) -> None:
        self._connection.execute("RESET synchronous_commit; RESET enable_seqscan; RESET jit")

    def _take_tables(self, keys: list[int]) -> dict[int, dict[str, list[int]]]:
        earlier: dict[int, dict[str, list[int]]] = defaultdict(dict)
        for key, id_, marks in self._connection.execute(_EARLIER, [self._dataset_id, keys]) if keys else ():
            earlier[key][id_] = marks
        return earlier

    def _scope(self) -> dict[str, object]:
        return {"dataset": self._dataset_id, "source": self._source, "now": self._now}


def _placed(
    page: PageRecord, tables: list[TableRecord], earlier: dict[str, list[int]]
) -> list[tuple[Place, TableRecord]]:
    ids = identify(page.key, [table.marks for table in tables], earlier)
    return [
        (Place(id_, page.key, page.url, page.page_id, page.title, page.language, position), table)
        for position, (id_, table) in enumerate(zip(ids, tables, strict=True))
    ]
