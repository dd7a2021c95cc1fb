"""A site's pass: which pages it has reached, and what became of each.

A page, its snapshot and its links are committed together, and no page's row depends on another's. What is left to
fetch is therefore always the stored links that lead to no page of this pass, however a run ended.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from tabletrail.errors import BusyError
from tabletrail.store.pages import snapshots
from tabletrail.store.pages.records import PageRecord, Reading, Summary
from tabletrail.store.server.connection import Connection

PAGE_COLUMNS = (
    "p.url, p.pass, p.state, p.depth, p.searched, p.reason, p.redirect, p.snapshot_id, p.etag, p.last_modified"
)

_OPEN = """
INSERT INTO _tabletrail.frontier AS f (site_id, run_id) VALUES (%(site)s, %(run)s)
ON CONFLICT (site_id) DO UPDATE
SET run_id = excluded.run_id, pass = f.pass + (f.finished AND NOT %(reopen)s)::integer, finished = false
RETURNING pass, EXISTS (SELECT FROM _tabletrail.page AS p WHERE p.site_id = f.site_id AND p.pass = f.pass)
"""
# LATERAL with LIMIT keeps to the indexes even while the tables grow faster than their statistics.
_LOOK_UP = f"""
SELECT {PAGE_COLUMNS}, s.digest, s.fingerprint, s.searched, s.reading_digest, s.rows_digest,
    convert_to(s.headers::text, 'UTF8'), convert_to(s.outline::text, 'UTF8')
FROM json_array_elements_text(%s::json) AS wanted (url)
CROSS JOIN LATERAL (SELECT * FROM _tabletrail.page WHERE site_id = %s AND key = md5(wanted.url)::uuid LIMIT 1) AS p
LEFT JOIN LATERAL (SELECT * FROM _tabletrail.snapshot WHERE id = p.snapshot_id LIMIT 1) AS s ON true
"""
_SAVE = f"""
INSERT INTO _tabletrail.page (site_id, key, {PAGE_COLUMNS.replace("p.", "")})
SELECT %s, md5(p.url)::uuid, {PAGE_COLUMNS} FROM json_populate_recordset(NULL::_tabletrail.page, %s::json) AS p
ON CONFLICT (site_id, key) DO UPDATE
SET pass = excluded.pass, state = excluded.state, depth = excluded.depth, searched = excluded.searched,
    reason = excluded.reason, redirect = excluded.redirect, snapshot_id = excluded.snapshot_id, etag = excluded.etag,
    last_modified = excluded.last_modified, checked_at = now()
"""
_HOLD = """
SELECT FROM _tabletrail.frontier AS f
WHERE site_id = %s AND run_id = %s
    AND NOT EXISTS (SELECT FROM _tabletrail.run WHERE site_id = f.site_id AND id > f.run_id)
FOR UPDATE
"""


class Known(NamedTuple):
    """What the catalogue holds for a URL."""

    page: PageRecord
    summary: Summary | None = None
    behind: Summary | None = None
    """Of the page that it redirects to."""


class _Entry(NamedTuple):
    page: PageRecord
    old_snapshot_id: int | None
    reading: Reading | None


class Frontier:
    """Resumes the site's unfinished pass, or begins the next. `reopen` resumes even a finished one."""

    def __init__(self, connection: Connection, site_id: int, run_id: int, *, reopen: bool = False) -> None:
        self._connection, self._site_id, self._run_id = connection, site_id, run_id
        opened = connection.execute(_OPEN, {"site": site_id, "run": run_id, "reopen": reopen}).fetchone()
        assert opened
        self.pass_: int = opened[0]
        self.resumed: bool = opened[1]
        self._batch: dict[str, _Entry] = {}
        # A build between two runs of one pass saw its later pages as unread.
        self._changed = self.resumed

    @property
    def unsaved(self) -> int:
        return len(self._batch)

    def look_up(self, urls: Sequence[str]) -> list[Known]:
        if not self._batch.keys().isdisjoint(urls):
            self.commit()
        found = self._stored(urls)
        asked, latest = set(urls), found
        while targets := {url for page, *_ in latest.values() if (url := page.redirect) and url not in asked}:
            asked |= targets
            found |= (latest := self._stored(list(targets)))
        return [_with_what_is_behind(found[url], found) if url in found else Known(PageRecord(url)) for url in urls]

    def save(self, page: PageRecord, before: Known, reading: Reading | None = None) -> None:
        """Keeps a page for the next commit. A reading unlike that of its last snapshot becomes a new one."""
        old = before.page
        if reading and not (before.summary and before.summary.reading_digest == reading.summary.reading_digest):
            page.snapshot_id, self._changed = None, True
        self._changed |= _as_planned(page) != _as_planned(old)
        page.pass_ = self.pass_
        self._batch[page.url] = _Entry(page, old.snapshot_id, reading)

    def commit(self) -> None:
        # The batch is let go first, so that an interruption cannot make the next commit store it again.
        batch, self._batch = list(self._batch.values()), {}
        if not batch:
            return
        new = [(page, reading) for page, _, reading in batch if reading and not page.snapshot_id]
        same = [(page.snapshot_id, reading) for page, _, reading in batch if reading and page.snapshot_id]
        with self._transaction():
            ids = snapshots.add(self._connection, self._site_id, [reading for _, reading in new])
            for (page, _), id_ in zip(new, ids, strict=True):
                page.snapshot_id = id_
            snapshots.refresh(self._connection, same)
            snapshots.retire(self._connection, [old for page, old, _ in batch if old and old != page.snapshot_id])
            self._connection.execute(_SAVE, [self._site_id, _json([entry.page for entry in batch])])
            if self._changed:
                snapshots.note_change(self._connection, self._site_id)

    def finish(self, *, unlink: bool) -> None:
        """Ends the pass. With `unlink`, the pages that it did not reach are no longer part of the site."""
        self.commit()
        with self._transaction():
            self._connection.execute(
                "UPDATE _tabletrail.frontier SET finished = true WHERE site_id = %s", [self._site_id]
            )
            missed = "site_id = %s AND pass < %s AND state <> 'unlinked'"
            statement = (
                f"UPDATE _tabletrail.page SET state = 'unlinked', reason = '', checked_at = now() WHERE {missed}"
                if unlink
                else f"SELECT FROM _tabletrail.page WHERE {missed} LIMIT 1"
            )
            if self._connection.execute(statement, [self._site_id, self.pass_]).rowcount or self._changed:
                snapshots.note_change(self._connection, self._site_id)

    def withdraw(self, urls: Sequence[str]) -> None:
        """Takes back a run that found nothing at these URLs, as after a typo, and leaves the pass as it was before."""
        self.commit()
        with self._transaction():
            self._connection.execute(
                "UPDATE _tabletrail.page SET pass = %s WHERE site_id = %s AND url = ANY(%s)",
                [self.pass_ - 1, self._site_id, list(urls)],
            )
            if not self.resumed:
                self._connection.execute(
                    "UPDATE _tabletrail.frontier SET pass = pass - 1, finished = true WHERE site_id = %s",
                    [self._site_id],
                )

    def changed(self) -> bool:
        """Whether anything that the planner sees has changed since the site was last published."""
        published = self._connection.execute(
            """SELECT FROM _tabletrail.run JOIN _tabletrail.frontier USING (site_id)
            WHERE site_id = %s AND published_at IS NOT NULL AND id > changed_since LIMIT 1""",
            [self._site_id],
        )
        return not published.rowcount

    def _stored(self, urls: Sequence[str]) -> dict[str, Known]:
        rows = self._connection.execute(_LOOK_UP, [_json(urls), self._site_id], binary=True).fetchall()
        return {row[0]: Known(PageRecord(*row[:10]), Summary(*row[10:]) if row[10] else None) for row in rows}

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._connection.transaction():
            # The site's lock dies with its connection, perhaps unnoticed, so each write checks that no run came after.
            if not self._connection.execute(_HOLD, [self._site_id, self._run_id]).rowcount:
                raise BusyError("another run has taken over this site, or the site was dropped")
            # A server crash may lose the last few batches, whole, and they are then fetched again.
            self._connection.execute("SET LOCAL synchronous_commit = off")
            yield


def _with_what_is_behind(known: Known, found: dict[str, Known]) -> Known:
    end, passed = known, set()
    while (url := end.page.redirect) and url in found and url not in passed:
        passed.add(url)
        end = found[url]
    return known._replace(behind=end.summary) if passed else known


def _as_planned(page: PageRecord) -> tuple[object, ...]:
    return page.snapshot_id, page.redirect, page.searched, page.unread, page.state == "unlinked"


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
