"""The log of a site's runs."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, TypeVar

import msgspec

from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

Pages = TypeVar("Pages")
Status = Literal["running", "complete", "incomplete", "failed", "interrupted"]


@dataclass(frozen=True)
class Run:
    id: int
    status: Status
    started_at: datetime
    finished_at: datetime | None
    published_at: datetime | None
    report: dict[str, Any] | None


def start_run(connection: Connection, site: StoredSite) -> int:
    """Call this with the site locked, when any run still marked as running must have been killed."""
    connection.execute(
        "UPDATE _tabletrail.run SET status = 'interrupted' WHERE site_id = %s AND status = 'running'", [site.id]
    )
    cursor = connection.execute("INSERT INTO _tabletrail.run (site_id) VALUES (%s) RETURNING id", [site.id])
    return int(cursor.fetchall()[0][0])


def finish_run(
    connection: Connection, run_id: int, status: Status, report: object, published_at: datetime | None = None
) -> None:
    connection.execute(
        "UPDATE _tabletrail.run SET status = %s, report = %s, published_at = %s, finished_at = clock_timestamp() "
        "WHERE id = %s",
        [status, msgspec.json.encode(report).decode(), published_at, run_id],
    )


def last_crawl_pages(connection: Connection, site: StoredSite, form: type[Pages]) -> Pages | None:
    """What the latest crawl that ran to its end reported of the pages."""
    query = """
        SELECT report -> 'pages' FROM _tabletrail.run
        WHERE site_id = %s AND status IN ('complete', 'incomplete') AND report -> 'pages' <> 'null'
        ORDER BY id DESC LIMIT 1"""
    row = connection.execute(query, [site.id]).fetchone()
    return msgspec.convert(row[0], form) if row else None


def list_runs(connection: Connection, site: StoredSite, limit: int | None = None) -> list[Run]:
    """The latest first."""
    query = """
        SELECT id, status, started_at, finished_at, published_at, report FROM _tabletrail.run
        WHERE site_id = %s ORDER BY id DESC LIMIT %s"""
    return [Run(*row) for row in connection.execute(query, [site.id, limit])]
