"""The first phase of a crawl: fetch and read a site's pages, and keep them in the catalogue."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from tabletrail.config.settings import Settings
from tabletrail.crawler.crawl import Crawl
from tabletrail.crawler.download.client import Downloads, Fetcher, page_url
from tabletrail.crawler.download.messages import Reply
from tabletrail.crawler.processes import Inbox
from tabletrail.crawler.readers import Outcome, Readers, ReadTask
from tabletrail.crawler.report import Gathered, Problem, Progress
from tabletrail.store.pages import snapshots
from tabletrail.store.pages.frontier import Frontier
from tabletrail.store.pages.records import Reading
from tabletrail.store.server.connection import Connection, connect

__all__ = ["Gathered", "Problem", "Progress", "gather", "reread"]

_REREADS_AT_ONCE, _REREAD_BYTES = 256, 32 << 20


def gather(
    db_url: str,
    site_id: int,
    run_id: int,
    settings: Settings,
    *,
    accept_removals: bool = False,
    retry_failed: bool = False,
    host: str = "",
    archive: Path | None = None,
    allow_private: bool = True,
    progress: Callable[[Progress], None] | None = None,
) -> Gathered:
    """Goes on with the site's unfinished pass, or begins another. The caller holds the site's lock.

    `retry_failed` goes back to the last pass for its failed pages, even if it was finished. Without `allow_private`,
    not even a start URL may be at a private address. `progress` is called about ten times a second, on this thread; an
    exception from it, like Ctrl-C, stops the run with its pages saved.

    With a `host`, only its pages are fetched and the pass stays open, so that one run's hosts can be gathered at once.
    With an `archive`, a WARC file or a folder, pages come from that and the network is not used.
    """
    inbox, report = Inbox(), progress or (lambda _: None)
    with ExitStack() as stack:
        readers = stack.enter_context(closing(Readers(settings, inbox)))
        downloads = _fetcher(settings, archive, inbox, lambda answer: crawl.answered(answer), allow_private)
        stack.enter_context(closing(downloads))
        readers.warm_up()
        connection = stack.enter_context(connect(db_url))
        _reread(connection, site_id, readers, inbox, lambda: report(Progress()))
        frontier = Frontier(connection, site_id, run_id, reopen=retry_failed)
        crawl = Crawl(settings, frontier, readers, accept_removals=accept_removals, host=host)
        try:
            return crawl.run(downloads, inbox, report)
        except BaseException:
            with suppress(Exception):  # The first error is the one to report.
                frontier.commit()
            raise


def _fetcher(
    settings: Settings, archive: Path | None, inbox: Inbox, answered: Callable[[Reply], None], allow_private: bool
) -> Fetcher:
    if archive is None:
        return Downloads(settings, inbox, answered, allow_private=allow_private)
    from tabletrail.crawler.sources.replay import Replay

    return Replay(archive, [page_url(url) for url in settings.start], inbox, answered)


def reread(db_url: str, site_id: int, settings: Settings) -> int:
    """Reads again, with no network, the stored pages that an older reader or other settings read. Returns how many."""
    inbox = Inbox()
    with connect(db_url) as connection, closing(Readers(settings, inbox)) as readers:
        return _reread(connection, site_id, readers, inbox, lambda: None)


def _reread(connection: Connection, site_id: int, readers: Readers, inbox: Inbox, tick: Callable[[], None]) -> int:
    same: list[tuple[int, Reading]] = []
    different: list[tuple[int, Reading]] = []

    def done(snapshot_id: int, old_digest: bytes, outcome: Outcome) -> None:
        if isinstance(outcome, Reading):  # Otherwise the old reading stays.
            (same if outcome.summary.reading_digest == old_digest else different).append((snapshot_id, outcome))

    def save() -> None:
        while len(readers):
            readers.dispatch()
            inbox.wait(0.1)
            tick()
        with connection.transaction():
            snapshots.refresh(connection, same)
            snapshots.supersede(connection, site_id, different)
        same.clear()
        different.clear()

    count = size = 0
    for count, stored in enumerate(snapshots.outdated(connection, site_id, readers.fingerprint), 1):
        job = ReadTask(stored.url, stored.content_type, stored.body, stored.searched)
        readers.submit(job, partial(done, stored.snapshot_id, stored.reading_digest))
        size += len(stored.body)
        if count % _REREADS_AT_ONCE == 0 or size > _REREAD_BYTES:
            save()
            size = 0
    save()
    return count
