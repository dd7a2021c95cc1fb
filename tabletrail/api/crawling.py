"""Crawls and previews. Most imports wait until the download process has been started, to go on beside its own."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabletrail.base.memory import without_collection
from tabletrail.crawler import download, processes

if TYPE_CHECKING:
    from tabletrail.api.site import Site
    from tabletrail.config.sitefile import SiteFile
    from tabletrail.crawler.report import Progress
    from tabletrail.runs.plan import Preview


def crawl(
    start: str | Path | Sequence[str] = (),
    *,
    name: str | None = None,
    db: str | None = None,
    site_file: "SiteFile | None" = None,
    depth: int | None = None,
    max_pages: int | None = None,
    delay: float | None = None,
    locale: str | None = None,
    render: bool | None = None,
    archive: str | Path | None = None,
    accept_removals: bool = False,
    retry_failed: bool = False,
    max_age: str | None = None,
    refetch: bool = False,
    progress: Callable[["Progress"], None] | None = None,
) -> "Site":
    """Crawls a site into PostgreSQL, or brings it up to date. The arguments are those of `tabletrail crawl`."""

    def watch(counts: "Progress | None") -> None:
        if progress and counts:
            progress(counts)

    with processes.head_start(download.PROCESS, needed=archive is None):
        with without_collection():
            from tabletrail.api.site import Site
            from tabletrail.crawler.readers import forked_readers
            from tabletrail.runs import crawl as crawling
            from tabletrail.runs.options import RunOptions

        options = RunOptions(_urls(start), name, site_file, depth, max_pages, delay, locale, render, archive, max_age)
        with forked_readers():
            report = crawling.crawl(
                options, db, accept_removals=accept_removals, retry_failed=retry_failed, refetch=refetch, watch=watch
            )
    return Site(report.name, db, report)


def plan(
    start: str | Path | Sequence[str] = (),
    *,
    name: str | None = None,
    site_file: "SiteFile | None" = None,
    depth: int | None = None,
    delay: float | None = None,
    locale: str | None = None,
    render: bool | None = None,
    sample: int = 4,
) -> "Preview":
    """Samples a few pages and says what a crawl would make, as `tabletrail plan` does. Stores nothing."""
    with processes.head_start(download.PROCESS):
        from tabletrail.runs.options import RunOptions
        from tabletrail.runs.plan import preview

        return preview(RunOptions(_urls(start), name, site_file, depth, None, delay, locale, render), sample)


def _urls(start: str | Path | Sequence[str]) -> Sequence[str]:
    """A `Path` is a file of URLs."""
    if isinstance(start, Path):
        from tabletrail.config.url_list import read_urls

        return read_urls(start)
    return [start] if isinstance(start, str) else start


async def crawl_async(start: str | Path | Sequence[str] = (), **options: Any) -> "Site":
    """`crawl`, leaving the event loop free. Cancelling it stops the crawl, which the next one resumes."""
    import asyncio

    cancelled, progress = threading.Event(), options.pop("progress", None)

    def watch(counts: "Progress") -> None:
        if cancelled.is_set():
            raise asyncio.CancelledError
        if progress:
            progress(counts)

    try:
        return await asyncio.to_thread(crawl, start, progress=watch, **options)
    finally:
        cancelled.set()
