"""The first phase of a crawl: fetch and read a site's pages, and keep them in the catalogue."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tabletrail.config.settings import Settings
from tabletrail.crawler.crawl import Crawl, CrawlOptions
from tabletrail.crawler.download.client import Downloads, Fetcher, page_url
from tabletrail.crawler.download.messages import Reply
from tabletrail.crawler.processes import Inbox
from tabletrail.crawler.report import Gathered, Problem, Progress
from tabletrail.crawler.rereading import SiteReaders
from tabletrail.crawler.sources.model import ArchivedPages
from tabletrail.store.pages.frontier import Frontier
from tabletrail.store.pages.protocols import PageStore
from tabletrail.store.pages.snapshots import StoredReadings
from tabletrail.store.server.connection import Connection, connect

__all__ = ["Gathered", "Problem", "Progress", "gather", "reread", "reread_on", "run_crawl"]


def gather(
    db_url: str,
    site_id: int,
    run_id: int,
    settings: Settings,
    *,
    accept_removals: bool = False,
    retry_failed: bool = False,
    refetch: bool = False,
    host: str = "",
    archive: Path | None = None,
    allow_private: bool = True,
    progress: Callable[[Progress], None] | None = None,
) -> Gathered:
    """Goes on with the site's unfinished pass, or begins another. The caller holds the site's lock.

    `retry_failed` goes back to the last pass for its failed pages, even if it was finished. `refetch` asks for every
    page whole. Without `allow_private`, not even a start URL may be at a private address. `progress` is called about
    ten times a second, on this thread; an exception from it, like Ctrl-C, stops the run with its pages saved.

    With a `host`, only its pages are fetched and the pass stays open, so that one run's hosts can be gathered at once.
    With an `archive`, a WARC file, a folder or `corpus:NAME`, pages come from that and the network is not used.
    """
    options = CrawlOptions(accept_removals=accept_removals, refetch=refetch, host=host)
    stored = ArchivedPages(archive, db_url) if archive else None
    with connect(db_url) as connection:
        frontier = Frontier(connection, site_id, run_id, reopen=retry_failed, shared=bool(host))
        try:
            crawl = run_crawl(settings, frontier, options, stored, allow_private, progress or (lambda _: None))
        except BaseException:
            with suppress(Exception):  # The first error is the one to report.
                frontier.commit()
            raise
        gathered = crawl.report()
        walk = crawl.walk
        if host:
            frontier.commit()
        elif gathered.cut_short or (crawl.was_postponed and gathered.fetched):
            frontier.pause()  # A host that asked to be left alone keeps the pass open only while runs get somewhere.
        elif gathered.pages_with_tables and not gathered.start_failures:
            frontier.finish(reached=crawl.reached(), followed=walk.fruitful())
        elif gathered.pages_with_tables or any(page.page.empty_tables for page in walk.pages):
            frontier.finish()
        else:
            frontier.withdraw(list(walk.navigator.visits))
        gathered.resumed, gathered.changed = frontier.resumed, frontier.changed()
        return gathered


def run_crawl(
    settings: Settings,
    store: PageStore,
    options: CrawlOptions,
    archive: ArchivedPages | None,
    allow_private: bool,
    progress: Callable[[Progress], None],
) -> Crawl:
    """Starts the processes that a crawl needs, runs it to its end, and stops them."""
    inbox = Inbox()
    counts: Callable[[], Progress] = Progress
    with (
        closing(SiteReaders(settings, store, inbox, lambda: progress(counts()))) as readers,
        _fetcher(settings, archive, inbox, lambda reply: crawl.answered(reply), allow_private) as downloads,
    ):
        readers.pool.warm_up()
        readers.reread()
        crawl = Crawl(settings, store, readers, options)
        counts = crawl.counts
        crawl.run(downloads, inbox, progress)
    progress(crawl.counts())
    return crawl


@contextmanager
def _fetcher(
    settings: Settings,
    archive: ArchivedPages | None,
    inbox: Inbox,
    answered: Callable[[Reply], None],
    allow_private: bool,
) -> Iterator[Fetcher]:
    fetcher: Fetcher
    if archive is None:
        fetcher = Downloads(settings, inbox, answered, allow_private=allow_private)
    else:
        from tabletrail.crawler.sources.replay import Replay

        fetcher = Replay(archive, [page_url(url) for url in settings.start], inbox, answered)
    with closing(fetcher):
        yield fetcher


def reread(db_url: str, site_id: int, settings: Settings, tick: Callable[[], None] = lambda: None) -> int:
    """Reads again, with no network, the stored pages that an older reader or other settings read. Returns how many."""
    with connect(db_url) as connection:
        return reread_on(connection, site_id, settings, tick)


def reread_on(connection: Connection, site_id: int, settings: Settings, tick: Callable[[], None]) -> int:
    """As `reread`, within the caller's transaction if there is one. `tick` may raise to give up."""
    with closing(SiteReaders(settings, store := StoredReadings(connection, site_id), Inbox(), tick)) as readers:
        if count := readers.reread():
            readers.agree(store.votes())
        return count
