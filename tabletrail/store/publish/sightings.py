"""Remembers the losses that look like faults of the site. A loss is confirmed when a later pass sees it again."""

from collections.abc import Sequence
from datetime import datetime

from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

UNTIL_CONFIRMED = "They are removed if the next crawl finds the same, or now with --accept-removals."

_Loss = tuple[str, tuple[str, ...]]
"""A relation's given name, and what it is missing."""


class Sightings:
    """Call `save` at the end. It forgets the losses that were not seen this time."""

    def __init__(self, connection: Connection, site: StoredSite) -> None:
        self._connection, self._site = connection, site
        frontier = """
            SELECT pass, finished, now(), NOT EXISTS (
                SELECT FROM _tabletrail.run WHERE site_id = f.site_id AND id >= f.run_id AND published_at IS NOT NULL
            ) FROM _tabletrail.frontier f WHERE site_id = %s"""
        [(self._pass, self._is_finished, self._now, self._has_new_pages)] = connection.execute(frontier, [site.id])
        earlier = "SELECT relation, missing, pass, seen_at FROM _tabletrail.held_removal WHERE site_id = %s"
        self._earlier: dict[_Loss, tuple[int, datetime]] = {
            (relation, tuple(missing)): (pass_, seen_at)
            for relation, missing, pass_, seen_at in connection.execute(earlier, [site.id])
        }
        self._unconfirmed: dict[_Loss, tuple[int, datetime]] = {}

    def may_be_fault(self, relation: str, missing: Sequence[str]) -> bool:
        """A loss that shows with no crawl since the last publication comes from the site file or the reader."""
        return self._has_new_pages or (relation, tuple(missing)) in self._earlier

    def confirm(self, relation: str, missing: Sequence[str], read_at: datetime | None) -> bool:
        """Notes a loss, and says whether it is now confirmed. `read_at` is when the page that shows it was read."""
        loss = relation, tuple(missing)
        pass_, seen_at = self._earlier.get(loss, (self._pass, self._now))
        if self._is_finished and self._pass > pass_ and (read_at is None or read_at > seen_at):
            return True
        self._unconfirmed[loss] = pass_, seen_at
        return False

    def save(self) -> None:
        site = self._site.id
        with self._connection.cursor() as cursor:
            cursor.execute("DELETE FROM _tabletrail.held_removal WHERE site_id = %s", [site])
            cursor.executemany(
                "INSERT INTO _tabletrail.held_removal VALUES (%s, %s, %s, %s, %s)",
                [(site, relation, list(missing), *seen) for (relation, missing), seen in self._unconfirmed.items()],
            )
