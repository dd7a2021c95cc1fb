"""A site's pass: which pages it has reached, and what became of each.

A page, its snapshot and its links are committed together, and no page's row depends on another's. What is left to
fetch is therefore always the stored links that lead to no page of this pass, however a run ended.
"""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from tabletrail.errors import BusyError
from tabletrail.extract.model import Verdict
from tabletrail.store.pages import snapshots
from tabletrail.store.pages.records import Known, PageRecord, Reading, Summary
from tabletrail.store.pages.stored import PAGE_COLUMNS
from tabletrail.store.server.connection import Connection, tune_for_pages

_COMMIT_SECONDS, _COMMIT_PAGES, _COMMIT_BYTES = 0.25, 128, 16 << 20
_FIELDS = PageRecord.__struct_encode_fields__

# A run that goes on with a pass trusts the pages already read only if it follows within the hour, and they were read
# by a first crawl or by a run that stopped at its limit. After a cancelled recrawl, any of them may have changed.
_OPEN = """
INSERT INTO _tabletrail.frontier AS f (site_id, run_id) VALUES (%(site)s, %(run)s)
ON CONFLICT (site_id) DO UPDATE
SET run_id = excluded.run_id, pass = f.pass + (f.finished AND NOT %(reopen)s)::integer, finished = false,
    paused = false, fresh_from = CASE
        WHEN f.finished OR f.run_id = excluded.run_id THEN f.fresh_from
        WHEN (f.paused OR f.pass = 1) AND EXISTS (
            SELECT FROM _tabletrail.page WHERE site_id = f.site_id AND checked_at > now() - interval '1 hour'
        ) THEN f.fresh_from
        ELSE excluded.run_id
    END
RETURNING pass, fresh_from, EXISTS (SELECT FROM _tabletrail.page AS p WHERE p.site_id = f.site_id AND p.pass = f.pass),
    EXISTS (SELECT FROM _tabletrail.page AS p WHERE p.site_id = f.site_id)
"""
# LATERAL with LIMIT keeps the planner to the indexes, even where its statistics say that a table is empty.
_LOOK_UP = f"""
SELECT {PAGE_COLUMNS}, s.digest, s.fingerprint, s.searched, s.reading_digest,
    convert_to(s.headers::text, 'UTF8'), convert_to(s.outline::text, 'UTF8')
FROM json_array_elements_text(%s::json) AS wanted (url)
CROSS JOIN LATERAL (SELECT * FROM _tabletrail.page WHERE site_id = %s AND key = md5(wanted.url)::uuid LIMIT 1) AS p
LEFT JOIN LATERAL (SELECT * FROM _tabletrail.snapshot WHERE id = p.snapshot_id LIMIT 1) AS s ON true
"""
_SAVE = f"""
INSERT INTO _tabletrail.page (site_id, key, {PAGE_COLUMNS.replace("p.", "")})
SELECT %s, md5(p.url)::uuid, {PAGE_COLUMNS} FROM json_populate_recordset(NULL::_tabletrail.page, %s::json) AS p
ON CONFLICT (site_id, key) DO UPDATE
SET {", ".join(f"{field} = excluded.{field}" for field in _FIELDS)}, checked_at = now()
"""
_ANY_MISSED = "SELECT FROM _tabletrail.page WHERE site_id = %s AND pass < %s AND state <> 'unlinked' LIMIT 1"
_UNLINK = """
UPDATE _tabletrail.page SET state = 'unlinked', reason = '', checked_at = now() WHERE site_id = %(site)s
AND key = ANY(ARRAY(
    SELECT key FROM _tabletrail.page WHERE site_id = %(site)s AND state <> 'unlinked'
    EXCEPT SELECT md5(value)::uuid FROM json_array_elements_text(%(reached)s::json)
))
"""
# The pages that were new or changed in the run which first held a removal, or since.
_IN_DOUBT = """
SELECT url FROM _tabletrail.snapshot WHERE site_id = %(site)s AND replaced_at IS NULL AND created_at >= (
    SELECT max(started_at) FROM _tabletrail.run WHERE site_id = %(site)s
        AND started_at <= (SELECT min(seen_at) FROM _tabletrail.held_removal WHERE site_id = %(site)s)
)
"""
_HOLD = """
SELECT FROM _tabletrail.frontier AS f
WHERE site_id = %s AND run_id = %s
    AND NOT EXISTS (SELECT FROM _tabletrail.run WHERE site_id = f.site_id AND id > f.run_id)
FOR UPDATE
"""


def mark_paused(connection: Connection, site_id: int, run_id: int) -> None:
    """Lets the next run trust the pages of this one, which was interrupted, as if it had stopped at its limit."""
    update = "UPDATE _tabletrail.frontier SET paused = true WHERE site_id = %s AND run_id = %s AND NOT finished"
    connection.execute(update, [site_id, run_id])


class _Unsaved(NamedTuple):
    page: PageRecord
    old_snapshot_id: int | None
    reading: Reading | None


class Frontier(snapshots.StoredReadings):
    """Resumes the site's unfinished pass, or begins the next. `reopen` resumes even a finished one.

    The connection must be its own, as it changes the session's settings. It is `shared` if others gather the same run.
    """

    def __init__(
        self, connection: Connection, site_id: int, run_id: int, *, reopen: bool = False, shared: bool = False
    ) -> None:
        super().__init__(connection, site_id)
        self.run_id = run_id
        tune_for_pages(connection)
        opened = connection.execute(_OPEN, {"site": site_id, "run": run_id, "reopen": reopen}).fetchone()
        assert opened
        self.pass_: int = opened[0]
        self.fresh_from: int = opened[1]
        self.resumed: bool = opened[2]
        self._unsaved_bytes, self._committed = 0, time.monotonic()
        self._batch: dict[str, _Unsaved] = {}
        # A build between two runs of one pass saw its later pages as unread.
        self._changed = self.resumed
        self._saved = None if opened[3] or shared else set[str]()
        """The site's only pages, if it had none before and nobody else is adding any. Others need no look-up."""

    def is_commit_due(self) -> bool:
        is_full = len(self._batch) >= _COMMIT_PAGES or self._unsaved_bytes >= _COMMIT_BYTES
        return is_full or time.monotonic() - self._committed >= _COMMIT_SECONDS

    def ignore(self, parameters: Sequence[str]) -> None:
        self.commit()  # Pages that wait to be saved have the parameters in their links, too.
        super().ignore(parameters)

    def save_verdicts(self, verdicts: dict[str, Verdict]) -> None:
        self.commit()  # Pages that wait to be saved must be read again, too.
        super().save_verdicts(verdicts)

    def look_up(self, keys: Sequence[str]) -> list[Known]:
        if not self._batch.keys().isdisjoint(keys):
            self.commit()
        found = self._stored(keys) if self._saved is None or not self._saved.isdisjoint(keys) else {}
        asked, latest = set(keys), found
        while targets := {url for page, *_ in latest.values() if (url := page.redirect) and url not in asked}:
            asked |= targets
            found |= (latest := self._stored(list(targets)))
        return [_with_what_is_behind(found[url], found) if url in found else Known(PageRecord(url)) for url in keys]

    def save(self, page: PageRecord, before: Known, reading: Reading | None = None) -> None:
        """Keeps a page for the next commit. A reading unlike that of its last snapshot becomes a new one."""
        old = before.page
        if reading and not before.reads_as(reading):
            page.snapshot_id, self._changed = None, True
        self._changed |= _as_planned(page) != _as_planned(old)
        if reading:
            self._unsaved_bytes += len(reading.body) + sum(map(len, reading.tables))
        if self._saved is not None:
            self._saved.add(page.url)
        page.pass_ = self.pass_
        self._batch[page.url] = _Unsaved(page, old.snapshot_id, reading)

    def commit(self) -> None:
        # The batch is let go first, so that an interruption cannot make the next commit store it again.
        batch, self._batch = list(self._batch.values()), {}
        self._unsaved_bytes, self._committed = 0, time.monotonic()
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

    def in_doubt(self) -> set[str]:
        return {url for (url,) in self._connection.execute(_IN_DOUBT, {"site": self._site_id})}

    def pause(self) -> None:
        """Leaves the pass for the next run to go on with."""
        self.commit()
        with self._transaction():
            self._connection.execute(
                "UPDATE _tabletrail.frontier SET paused = true WHERE site_id = %s", [self._site_id]
            )

    def finish(self, *, reached: Collection[str] | None = None, followed: Collection[str] = ()) -> None:
        """Ends the pass. If `reached` is given, all other pages are no longer part of the site.

        `followed` are classes of links for later walks to follow.
        """
        self.commit()
        with self._transaction():
            self._connection.execute(
                "UPDATE _tabletrail.frontier SET finished = true, followed = %s WHERE site_id = %s",
                [sorted(self.followed().union(followed)), self._site_id],
            )
            if reached is None:
                missed = self._connection.execute(_ANY_MISSED, [self._site_id, self.pass_])
            else:
                missed = self._connection.execute(_UNLINK, {"site": self._site_id, "reached": _json(list(reached))})
            if missed.rowcount or self._changed:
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
        split = len(_FIELDS)
        return {row[0]: Known(PageRecord(*row[:split]), Summary(*row[split:]) if row[split] else None) for row in rows}

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._connection.transaction():
            # The site's lock dies with its connection, perhaps unnoticed, so each write checks that no run came after.
            if not self._connection.execute(_HOLD, [self._site_id, self.run_id]).rowcount:
                raise BusyError("another run has taken over this site, or the site was dropped")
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
