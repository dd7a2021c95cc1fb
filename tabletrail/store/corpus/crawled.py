"""A crawled site's stored pages, as the source of its search index."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tabletrail.store.pages.records import decompress
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import LOCK_SPACE, Site

_INDEXING = LOCK_SPACE + 0x103


class CrawledPage(NamedTuple):
    url: str
    snapshot_id: int
    has_tables: bool


@contextmanager
def indexing(connection: Connection, site: Site, dataset_id: int) -> Iterator[bool]:
    """Whether the index is behind the site's runs. If so, it counts as current once the block has ended well.

    A second caller waits for the first. A crawl waits for neither.
    """
    latest = _run_to_index(connection, site, dataset_id)
    if latest is None:
        yield False
        return
    connection.execute("SELECT pg_advisory_lock(%s, %s)", [_INDEXING, dataset_id])
    try:
        latest = _run_to_index(connection, site, dataset_id)
        yield latest is not None
        if latest:
            connection.execute("UPDATE _tabletrail.dataset SET indexed_run = %s WHERE id = %s", [latest, dataset_id])
    finally:
        if not connection.closed:
            connection.execute("SELECT pg_advisory_unlock(%s, %s)", [_INDEXING, dataset_id])


def _run_to_index(connection: Connection, site: Site, dataset_id: int) -> int | None:
    """The latest run that has ended, or 0 if none has. None if the index holds it already."""
    [(latest, indexed)] = connection.execute(
        """SELECT coalesce(max(id), 0), (SELECT indexed_run FROM _tabletrail.dataset WHERE id = %s)
        FROM _tabletrail.run WHERE site_id = %s AND finished_at IS NOT NULL""",
        [dataset_id, site.id],
    )
    return None if latest == indexed else int(latest)


def crawled_pages(connection: Connection, site: Site) -> list[CrawledPage]:
    rows = connection.execute(
        """SELECT url, snapshot_id, EXISTS (SELECT FROM _tabletrail.page_table t WHERE t.snapshot_id = p.snapshot_id)
        FROM _tabletrail.page p WHERE site_id = %s AND state <> 'unlinked' AND snapshot_id IS NOT NULL""",
        [site.id],
    )
    return [CrawledPage(*row) for row in rows]


def stored_body(connection: Connection, snapshot_id: int) -> tuple[bytes, str] | None:
    """A page's body and content type, unless it has just been pruned."""
    query = "SELECT body, content_type FROM _tabletrail.snapshot WHERE id = %s"
    found = connection.execute(query, [snapshot_id], binary=True).fetchone()
    return (decompress(found[0]), found[1]) if found else None
