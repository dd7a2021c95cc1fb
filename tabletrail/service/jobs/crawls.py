"""A crawl as jobs. One holds the site and builds it, and hands each host's pages to a share that locks that host.

Shares go in rounds. Each walks the whole site, through the stored pages, and fetches only its own host's. After a
round, a walk that fetches nothing finds which hosts still have pages, as when one host's table links to another.
"""

from collections.abc import Callable

import msgspec
from msgspec.structs import asdict, replace

from tabletrail.config.settings import Settings
from tabletrail.crawler.gather import gather, reread
from tabletrail.crawler.report import Gathered, Progress
from tabletrail.errors import BusyError
from tabletrail.graph.links.scope import site_of
from tabletrail.runs import crawl as crawling
from tabletrail.runs.options import public, settle
from tabletrail.runs.report import Report
from tabletrail.service.jobs import check_start, host_lock, submit
from tabletrail.service.jobs.attempt import Attempt
from tabletrail.service.jobs.requests import CrawlRequest, ShareRequest
from tabletrail.store.jobs.log import Job
from tabletrail.store.pages.frontier import mark_paused
from tabletrail.store.pages.stored import list_pages
from tabletrail.store.runs import list_runs
from tabletrail.store.sites import find_site

_WORK_DONE = ("fetched", "unchanged", "tables", "rows")
"""The counts that add up over a share's attempts. The others describe the present."""


def run_crawl(attempt: Attempt, request: CrawlRequest) -> Report:
    check_start(attempt.connection, request)
    rounds = _Rounds(attempt, request)
    with attempt.divided():
        return crawling.crawl(
            request.run_options(),
            attempt.worker.url,
            accept_removals=request.accept_removals,
            retry_failed=request.retry_failed,
            refetch=request.refetch,
            allow_private=attempt.worker.allow_private,
            watch=rounds.watch,
            gather=rounds.gather,
        )


class _Rounds:
    def __init__(self, attempt: Attempt, request: CrawlRequest) -> None:
        self._attempt, self._request = attempt, request

    def watch(self, progress: Progress | None) -> None:
        """The job's progress is that of its shares, whatever its own walks count."""
        phase = "building" if progress is None else "fetching"
        self._attempt.report({"phase": phase, **asdict(_total(self._attempt.parts()))}, now=progress is None)

    def gather(
        self,
        url: str,
        site_id: int,
        run_id: int,
        settings: Settings,
        *,
        accept_removals: bool,
        retry_failed: bool,
        refetch: bool,
        allow_private: bool,
        progress: Callable[[Progress], None],
    ) -> Gathered:
        """Takes the place of `crawler.gather.gather`."""
        reread(url, site_id, settings, lambda: progress(Progress()))  # Once, or else every share would.
        if earlier := self._attempt.parts():  # The job is being resumed.
            mark_paused(self._attempt.connection, site_id, earlier[-1].request["run"])
        waiting = {*public(settings).start, *(self._pages(site_id, "failed") if retry_failed else ())}
        while True:
            self._attempt.wait_for(self._hand_out(waiting, run_id, settings), lambda: progress(Progress()))
            walked = gather(
                url, site_id, run_id, replace(settings, max_pages=0), allow_private=allow_private, progress=progress
            )
            before, waiting = waiting, self._pages(site_id, "queued")
            if not walked.cut_short or waiting == before or self._pages_left(settings) <= 0:
                break
        total = _total(self._attempt.parts())
        said = [notice for part in self._attempt.parts() for notice in (part.result or {}).get("notices", ())]
        notices = {notice.partition(" (")[0]: notice for notice in (*said, *walked.notices)}  # Examples differ.
        counts = {key: getattr(total, key) for key in _WORK_DONE}
        return replace(walked, notices=sorted(notices.values()), resumed=self._attempt.job.turn > 1, **counts)

    def _pages(self, site_id: int, state: str) -> set[str]:
        return {page.url for page in list_pages(self._attempt.connection, site_id, [state])}

    def _hand_out(self, urls: set[str], run_id: int, settings: Settings) -> list[Job]:
        pages = max(self._pages_left(settings), 1)
        hosts = list({site_of(url): url for url in sorted(urls)}.items())[:pages]
        attempt, crawl = self._attempt, msgspec.convert(asdict(self._request), CrawlRequest)
        return [
            submit(
                attempt.connection,
                ShareRequest(crawl=crawl, run=run_id, host=host, max_pages=pages // len(hosts)),
                "shares",
                site=attempt.job.site,
                lock=host_lock(url),
                parent=attempt.job,
            )
            for host, url in hosts
        ]

    def _pages_left(self, settings: Settings) -> int:
        total = _total(self._attempt.parts())
        return settings.max_pages - total.fetched


def _total(shares: list[Job]) -> Progress:
    total = Progress()
    latest = {share.request["host"]: share for share in shares if (share.progress or {}).get("url")}
    for share in shares:
        total = _add(total, _progress(share), _WORK_DONE)
    for share in latest.values():
        progress = _progress(share)
        total = _add(total, progress, ("failed", "skipped", "queued"))
        total.url = progress.url if share.state == "running" else total.url
    return total


def _progress(share: Job) -> Progress:
    return msgspec.convert(share.progress or {}, Progress)


def _add(ours: Progress, theirs: Progress, keys: tuple[str, ...]) -> Progress:
    return replace(ours, **{key: getattr(ours, key) + getattr(theirs, key) for key in keys})


def run_share(attempt: Attempt, request: ShareRequest) -> dict[str, list[str]]:
    # Credentials are not stored, so each worker takes them from its own copy of the site file.
    settings = settle(attempt.connection, request.crawl.run_options()).settings
    site, earlier = find_site(attempt.connection, settings.name), _progress(attempt.job)
    attempt.sleep(settings.delay or 0)  # The host's lock may have been freed only just now.
    if list_runs(attempt.connection, site, limit=1)[0].id != request.run:
        raise BusyError("Another run has taken over this site.")
    gathered = gather(
        attempt.worker.url,
        site.id,
        request.run,
        replace(settings, max_pages=request.max_pages - earlier.fetched),
        host=request.host,
        accept_removals=request.crawl.accept_removals,
        retry_failed=request.crawl.retry_failed,
        refetch=request.crawl.refetch,
        allow_private=attempt.worker.allow_private,
        progress=lambda progress: attempt.report(_add(progress, earlier, _WORK_DONE)),
    )
    last = msgspec.convert(gathered, Progress, from_attributes=True)
    attempt.report(_add(last, earlier, _WORK_DONE), now=True)
    return {"notices": gathered.notices}
