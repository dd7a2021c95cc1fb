"""Reading back the pages that crawls have stored."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import TypeVar

import msgspec

from tabletrail.extract.model import Line, RecordSet
from tabletrail.graph.source import Visit
from tabletrail.store.pages.records import PageRecord, decode_outline, decode_table
from tabletrail.store.server.connection import Connection

T = TypeVar("T")

PAGE_COLUMNS = ", ".join(f"p.{column}" for column in PageRecord.__struct_encode_fields__)

_SNAPSHOTS_AT_ONCE = 200
_BYTES_KEPT = 8 << 20
"""A build goes through the cells three times, so this much of their JSON is decoded only once."""
_decode_lines = msgspec.json.Decoder(list[Line]).decode


class StoredPages:
    """A site's pages as a `Source`. No query is left open, so the connection is free between items.

    `tick` is called before each batch of pages is read, and may raise to give up.
    """

    def __init__(self, connection: Connection, site_id: int, tick: Callable[[], None] = lambda: None) -> None:
        self._connection, self._site_id, self._tick = connection, site_id, tick
        self._kept: dict[int, list[RecordSet]] = {}
        self._room = _BYTES_KEPT

    def visits(self) -> Iterator[Visit]:
        pass_ = self._frontier("pass", 0)
        pages = [page for page in list_pages(self._connection, self._site_id) if page.state != "unlinked"]
        outlines = self._column("outline", [page.snapshot_id for page in pages if page.snapshot_id])
        for page in pages:
            outline = decode_outline(next(outlines)) if page.snapshot_id else None
            is_unread = page.unread or page.pass_ < pass_
            yield Visit(page.url, page.redirect, page.snapshot_id, outline, is_unread, page.state == "skipped")

    def is_finished(self) -> bool:
        return self._frontier("finished", True)

    def followed(self) -> frozenset[str]:
        return frozenset(self._frontier("followed", list[str]()))

    def lines(self, snapshots: Sequence[int]) -> Iterator[list[Line]]:
        return map(_decode_lines, self._column("lines", snapshots))

    def tables(self, snapshots: Sequence[int]) -> Iterator[list[RecordSet]]:
        """Callers must not change them, as they may be given out again."""
        for batch in self._batches(snapshots):
            contents = self._contents(set(batch) - self._kept.keys())
            for id_ in batch:
                if (tables := self._kept.get(id_)) is None:
                    tables = list(map(decode_table, encoded := contents.get(id_, [])))
                    self._room -= sum(map(len, encoded))
                    if self._room > 0:
                        self._kept[id_] = tables
                yield tables

    def _contents(self, snapshots: set[int]) -> dict[int, list[bytes]]:
        query = """SELECT id, convert_to(content::text, 'UTF8') FROM unnest(%b::bigint[]) AS id,
            LATERAL (SELECT content FROM _tabletrail.page_table WHERE snapshot_id = id ORDER BY position) AS t"""
        rows = self._connection.execute(query, [list(snapshots)], binary=True).fetchall() if snapshots else []
        return {id_: [row[1] for row in group] for id_, group in groupby(rows, itemgetter(0))}

    def _frontier(self, column: str, default: T) -> T:
        query = f"SELECT {column} FROM _tabletrail.frontier WHERE site_id = %s"
        row = self._connection.execute(query, [self._site_id]).fetchone()
        return row[0] if row else default

    def _column(self, column: str, snapshots: Sequence[int]) -> Iterator[bytes]:
        """A JSON column of each snapshot."""
        for batch in self._batches(snapshots):
            rows = self._connection.execute(
                f"""SELECT wanted, convert_to({column}::text, 'UTF8') FROM unnest(%b::bigint[]) AS wanted,
                LATERAL (SELECT {column} FROM _tabletrail.snapshot WHERE id = wanted LIMIT 1) AS s""",
                [list(batch)],
                binary=True,
            )
            values: dict[int, bytes] = dict(rows.fetchall())
            yield from (values[id_] for id_ in batch)

    def _batches(self, ids: Sequence[int]) -> Iterator[Sequence[int]]:
        for first in range(0, len(ids), _SNAPSHOTS_AT_ONCE):
            self._tick()
            yield ids[first : first + _SNAPSHOTS_AT_ONCE]


def list_pages(connection: Connection, site_id: int, states: Sequence[str] = ()) -> list[PageRecord]:
    """A site's pages in order of URL: those in the given states, or all."""
    rows = connection.execute(
        f"""SELECT {PAGE_COLUMNS} FROM _tabletrail.page AS p
        WHERE site_id = %s AND (%s OR state = ANY(%s)) ORDER BY url COLLATE "C" """,
        [site_id, not states, list(states)],
    )
    return [PageRecord(*row) for row in rows]


def prune_snapshots(connection: Connection, site_id: int, before: datetime) -> int:
    """Deletes the snapshots that were replaced, or whose pages were last linked, before a moment. Returns how many.

    Snapshots that were still current at the last publication stay, since published rows refer to them.
    """
    with connection.transaction():
        cutoff = connection.execute(
            """SELECT least(%s::timestamptz, coalesce(max(published_at), 'infinity'))::text
            FROM _tabletrail.run WHERE site_id = %s""",
            [before, site_id],
        ).fetchall()[0][0]
        return connection.execute(
            """WITH forgotten AS (
                DELETE FROM _tabletrail.page
                WHERE site_id = %(site)s AND state = 'unlinked' AND checked_at < %(cutoff)s::timestamptz
                RETURNING snapshot_id
            )
            DELETE FROM _tabletrail.snapshot WHERE site_id = %(site)s
                AND (replaced_at < %(cutoff)s::timestamptz OR id IN (SELECT snapshot_id FROM forgotten))""",
            {"site": site_id, "cutoff": cutoff},
        ).rowcount
