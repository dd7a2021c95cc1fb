"""The pages under way: from each reply, through a reader if the body is new, to what became of the page."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from msgspec.structs import replace

from tabletrail.crawler import verdicts
from tabletrail.crawler.download.messages import Reply
from tabletrail.crawler.read_ahead import ReadAhead
from tabletrail.crawler.readers import Outcome, ReadTask
from tabletrail.crawler.report import Tally
from tabletrail.crawler.rereading import SiteReaders
from tabletrail.crawler.stylesheets import Stylesheets
from tabletrail.graph.requests import Request
from tabletrail.store.pages.records import Known, PageRecord, Reading

Settle = Callable[[Known, PageRecord, Reading | None], None]


class Replies:
    """`settle` is told of each page in the end, with its reading if it was read."""

    def __init__(
        self,
        readers: SiteReaders,
        ahead: ReadAhead,
        stylesheets: Stylesheets,
        tally: Tally,
        settle: Settle,
        *,
        accept_removals: bool,
    ) -> None:
        self.under_way: dict[str, tuple[Request, Known]] = {}
        """Pages being fetched or read, with what the store held for them."""
        self._readers, self._stylesheets, self._tally, self._settle = readers, stylesheets, tally, settle
        self._ahead, self._accept_removals = ahead, accept_removals

    def needs_reading(self, request: Request, known: Known) -> bool:
        """Whether the same body would now give a different reading, or there is none."""
        summary = known.summary
        if summary is None or summary.fingerprint != self._readers.pool.fingerprint:
            return True
        return request.searched and not summary.searched

    def take(self, reply: Reply) -> None:
        """For any reply but a redirect."""
        request, known = self.under_way[reply.url]
        if reply.status == 304 and not self.needs_reading(request, known):
            self._tally.fetched(reply.url, unchanged=True)
            self._finish(replace(known.page, state="read", reason=""))
        elif reply.trouble:
            self._finish(verdicts.on_trouble(known, reply, accept_removals=self._accept_removals))
        else:
            self._stylesheets.with_sheets(reply, partial(self._got_body, reply))

    def _got_body(self, reply: Reply, sheets: dict[str, str]) -> None:
        request, known = self.under_way[reply.url]
        page = PageRecord(reply.url, state="read", etag=reply.etag, last_modified=reply.last_modified)
        page.snapshot_id, page.body_at = known.page.snapshot_id, datetime.now(UTC)
        task = ReadTask(
            reply.url, reply.content_type, reply.body, request.searched, reply.headers, sheets, request.continued
        )
        if known.summary and known.summary.digest == task.digest() and not self.needs_reading(request, known):
            self._tally.fetched(reply.url, unchanged=True)
            self._finish(page)
        else:
            if len(self.under_way) == 1:
                self._ahead.look_past(task, request.route, reply)
            self._ahead.read(task, partial(self._read, known, page))

    def _read(self, known: Known, page: PageRecord, outcome: Outcome) -> None:
        if isinstance(outcome, str):
            self._tally.fetched(page.url, unchanged=False)
            self._finish(verdicts.on_unreadable(known, outcome))
        elif verdicts.lost_data(known, outcome.summary) and not self._accept_removals:
            self._tally.fetched(page.url, unchanged=False)
            self._finish(verdicts.failed(known, verdicts.LOST_DATA))
        else:
            unchanged = known.reads_as(outcome)
            self._tally.fetched(page.url, unchanged=unchanged, new=None if unchanged else outcome)
            self._finish(page, outcome)

    def _finish(self, page: PageRecord, reading: Reading | None = None) -> None:
        _, known = self.under_way.pop(page.url)
        self._settle(known, page, reading)
