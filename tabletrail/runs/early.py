"""Publishes a long first crawl as it goes, so that there is something to query before it ends."""

import logging
import time
from contextlib import suppress

from tabletrail.base.memory import without_collection
from tabletrail.base.wording import counted
from tabletrail.config.settings import Settings
from tabletrail.crawler.report import Progress
from tabletrail.errors import BusyError, TabletrailError
from tabletrail.runs.build import build_site
from tabletrail.runs.report import Report
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import find_site

FIRST_SECONDS = 20.0
_FIRST_PAGES = 5_000  # A fast crawl publishes sooner, while the build is still small.
_GROWTH = 4  # Each wait is so much longer than the last, which keeps all the builds to a small share of the crawl.
_MOST_PAGES = 10_000  # The crawl stands still during a build, and the two of them hold their pages in memory at once.


class EarlyPublisher:
    def __init__(self, connection: Connection, settings: Settings, run_id: int) -> None:
        self._connection, self._settings, self._run_id = connection, settings, run_id
        self._started, self._due, self._is_first = time.monotonic(), FIRST_SECONDS, True

    def watch(self, progress: Progress) -> None:
        seconds = time.monotonic() - self._started
        if seconds < self._due and not (self._is_first and progress.fetched >= _FIRST_PAGES):
            return
        self._due, self._is_first = seconds * _GROWTH, False
        # Those that are still paging through a list cannot tell how much is left.
        is_nearly_done = progress.queued > 1 and progress.queued * 4 < progress.fetched
        if progress.fetched <= _MOST_PAGES and not is_nearly_done:
            # Too few pages may have no data yet, and a reader may hold a lock. The final build reports what matters.
            with suppress(TabletrailError):
                self._publish()

    def _publish(self) -> None:
        connection, name = self._connection, self._settings.name
        report = Report(name, self._run_id, [], "")
        with connection.transaction(), without_collection():
            site = find_site(connection, name)
            published = build_site(connection, site, self._settings, report, waiting=_give_up, provisional=True)
        if published:
            rows = counted(sum(relation.rows for relation in report.relations), "row")
            logging.getLogger("tabletrail").warning("The first %s can be queried in %s. The crawl goes on.", rows, name)


def _give_up() -> None:
    raise BusyError("the site's tables are in use")
