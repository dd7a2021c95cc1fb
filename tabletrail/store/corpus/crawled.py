"""Stored pages as a corpus reads them: a crawl's, to index them, and its own, to answer a crawl."""

from collections.abc import Sequence

import msgspec

from tabletrail.extract.model import Page
from tabletrail.store.pages.records import decode_outline, decode_table, decompress
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite


def run_to_index(connection: Connection, dataset_id: int) -> int | None:
    """A crawled site's latest run that has ended, unless the index holds it already."""
    [(run,)] = connection.execute(
        """SELECT nullif((
            SELECT max(id) FROM _tabletrail.run WHERE site_id = d.site_id AND finished_at IS NOT NULL
        ), indexed_run) FROM _tabletrail.dataset AS d WHERE id = %s""",
        [dataset_id],
    )
    return int(run) if run else None


def mark_indexed(connection: Connection, dataset_id: int, run: int) -> None:
    connection.execute("UPDATE _tabletrail.dataset SET indexed_run = %s WHERE id = %s", [run, dataset_id])


def current_pages(connection: Connection, site: StoredSite) -> list[tuple[str, int]]:
    """The address and the snapshot of each page that is part of a crawled site."""
    return connection.execute(
        """SELECT url, snapshot_id FROM _tabletrail.page
        WHERE site_id = %s AND state <> 'unlinked' AND snapshot_id IS NOT NULL""",
        [site.id],
    ).fetchall()


def stored_pages(connection: Connection, snapshot_ids: Sequence[int]) -> dict[int, Page]:
    """With their record sets."""
    rows = connection.execute(
        """SELECT id, outline::text, ARRAY(
            SELECT content::text FROM _tabletrail.page_table WHERE snapshot_id = s.id ORDER BY position
        ) FROM _tabletrail.snapshot AS s WHERE id = ANY(%s::bigint[])""",
        [list(snapshot_ids)],
        binary=True,
    )
    return {id_: decoded_page(outline, tables) for id_, outline, tables in rows}


def decoded_page(outline: str | bytes, tables: Sequence[str | bytes]) -> Page:
    return msgspec.structs.replace(decode_outline(outline).page, tables=list(map(decode_table, tables)))


def stored_body(connection: Connection, snapshot_id: int) -> tuple[bytes, str] | None:
    """A page's body and content type, unless it has just been pruned."""
    query = "SELECT body, content_type FROM _tabletrail.snapshot WHERE id = %s"
    found = connection.execute(query, [snapshot_id], binary=True).fetchone()
    return (decompress(found[0]), found[1]) if found else None


def corpus_page(connection: Connection, dataset_id: int, request_key: str) -> tuple[int | None, str | None, str] | None:
    """What a corpus has for an address: its snapshot, where it redirects to, and why it could not be read."""
    return connection.execute(
        """WITH pages AS MATERIALIZED (SELECT * FROM _tabletrail.corpus_page WHERE request_key = %s)
        SELECT snapshot_id, redirect, problem FROM pages
        WHERE dataset_id = %s AND (present OR redirect IS NOT NULL OR problem <> '')
        ORDER BY snapshot_id DESC NULLS LAST LIMIT 1""",
        [request_key, dataset_id],
    ).fetchone()
