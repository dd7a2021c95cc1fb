"""Reading back the pages that crawls have stored."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter

import msgspec

from tabletrail.extract.model import RecordSet
from tabletrail.graph.source import Outline, Visit
from tabletrail.store.pages.frontier import PAGE_COLUMNS
from tabletrail.store.pages.records import PageRecord
from tabletrail.store.server.connection import Connection

_SNAPSHOTS_AT_ONCE = 200
_decode_outline = msgspec.json.Decoder(Outline).decode
_decode_table = msgspec.json.Decoder(RecordSet).decode


class StoredPages:
    """A site's pages as a `Source`. No query is left open, so the connection is free between items."""

    def __init__(self, connection: Connection, site_id: int) -> None:
        self._connection, self._site_id = connection, site_id

    def visits(self) -> Iterator[Visit]:
        frontier = self._connection.execute(
            "SELECT pass, finished FROM _tabletrail.frontier WHERE site_id = %s", [self._site_id]
        ).fetchone()
        if not frontier:
            return
        pass_, finished = frontier
        pages = {page.url: page for page in list_pages(self._connection, self._site_id) if page.state != "unlinked"}
        outlines = self._outlines([page.snapshot_id for page in pages.values() if page.snapshot_id])
        queued: set[str] = set()
        for page in pages.values():
            outline = next(outlines) if page.snapshot_id else None
            if outline and not outline.tables:
                # The search for tables is bounded, so only the links that it took count.
                outline.follow = [
                    link
                    for link in outline.follow
                    if link.kind != "search" or (pages[link.url].searched if link.url in pages else not finished)
                ]
            if not finished:
                targets = [link.url for link in outline.follow] if outline else [page.redirect]
                queued.update(url for url in targets if url and url not in pages)
            yield Visit(page.url, page.redirect, page.snapshot_id, outline, page.unread or page.pass_ < pass_)
        yield from (Visit(url, unread=True) for url in sorted(queued))

    def tables(self, snapshots: Sequence[int]) -> Iterator[list[RecordSet]]:
        for batch in _batches(snapshots):
            rows = self._connection.execute(
                """SELECT id, convert_to(content::text, 'UTF8') FROM unnest(%b::bigint[]) AS id,
                LATERAL (SELECT content FROM _tabletrail.page_table WHERE snapshot_id = id ORDER BY position) AS t""",
                [list(set(batch))],
                binary=True,
            ).fetchall()
            contents = {id_: [row[1] for row in group] for id_, group in groupby(rows, itemgetter(0))}
            for id_ in batch:
                yield [_decode_table(content) for content in contents.get(id_, ())]

    def _outlines(self, snapshots: Sequence[int]) -> Iterator[Outline]:
        for batch in _batches(snapshots):
            rows = self._connection.execute(
                """SELECT wanted, convert_to(outline::text, 'UTF8') FROM unnest(%b::bigint[]) AS wanted,
                LATERAL (SELECT outline FROM _tabletrail.snapshot WHERE id = wanted LIMIT 1) AS s""",
                [list(batch)],
                binary=True,
            )
            outlines: dict[int, bytes] = dict(rows.fetchall())
            yield from (_decode_outline(outlines[id_]) for id_ in batch)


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


def _batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[first : first + _SNAPSHOTS_AT_ONCE] for first in range(0, len(ids), _SNAPSHOTS_AT_ONCE))
