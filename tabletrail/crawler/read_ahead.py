"""Fetches and reads the next pages of a list before the walk asks for them.

The walk learns of a list's next page by reading the one before, which leaves all the readers but one idle. So once it
has taken a few pages' "Next", the crawl follows the later ones at a glance. That stops at a page which brings much less
new text than the one before, as an empty or repeated page does, and the walk decides whether the list ends there.

What comes is only held until the walk asks for it, so nothing here changes what is stored.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from tabletrail.crawler.download.messages import PageRequest, Reply
from tabletrail.crawler.readers import Outcome, Readers, ReadTask
from tabletrail.crawler.rereading import SiteReaders
from tabletrail.graph.requests import is_form_key

_MOST_AHEAD = 16
_LARGEST_PAGE = 1 << 20
_PAGES_FOR_TRUST = 2
_LEAST_NEW_SHARE = 0.75
_HTML_TEXT = re.compile(rb">([^<]+)")


@dataclass
class _EarlyReading:
    pool: Readers
    task: ReadTask
    outcome: Outcome | None = None
    done: Callable[[Outcome], None] | None = None

    def finish(self, outcome: Outcome) -> None:
        self.outcome = outcome
        if self.done:
            self.done(outcome)


class _Trail:
    """The latest pages, as far as each came by the "Next" of the one before. `task` is that of the last."""

    def __init__(self) -> None:
        self.task = ReadTask("", "", b"", search=False)
        self.route: tuple[str, ...] = ()
        self.following = ""
        self.full_pages = self._new_texts = 0
        self._first = self._last = set[bytes]()

    def add(self, task: ReadTask, route: tuple[str, ...], reply: Reply) -> None:
        """Past its end, a list may show its last page again, or its first."""
        is_small = len(task.body) <= _LARGEST_PAGE
        texts = set(_HTML_TEXT.findall(task.body) or task.body.split(b",")) if is_small else set()
        new_texts = len(texts - self._last - self._first)
        if task.url != self.following:  # The page before may have been this list's first.
            self.full_pages, self._first = 0, self._last | texts
        else:
            self.full_pages = self.full_pages + 1 if new_texts > _LEAST_NEW_SHARE * self._new_texts else 0
        self.task, self.route, self._last, self._new_texts = task, route, texts, new_texts
        self.following = _following(reply) if is_small and not task.search else ""

    def next_route(self) -> tuple[str, ...]:
        return (*self.route, self.task.url) if is_form_key(self.following) else ()


class ReadAhead:
    """`may_ask` is given a page's key, and how many pages are already ahead of the walk."""

    def __init__(
        self, readers: SiteReaders, order: Callable[[list[PageRequest]], None], may_ask: Callable[[str, int], bool]
    ) -> None:
        self._readers, self._order, self._may_ask = readers, order, may_ask
        self._replies: dict[str, Reply | None] = {}
        self._readings: dict[str, _EarlyReading] = {}
        self._trail = _Trail()

    def order(self, requests: list[PageRequest]) -> list[Reply]:
        """Orders those of the walk's requests that were not sent early. Returns the replies held for the others."""
        self._order([request for request in requests if request.url not in self._replies])
        return [reply for request in requests if (reply := self._replies.pop(request.url, None))]

    def holds(self, reply: Reply) -> bool:
        """Keeps a reply, and has it read as the page before was, if the walk has yet to ask for it."""
        if reply.url not in self._replies:
            return False
        self._replies[reply.url] = reply
        if reply.body:
            task = replace(self._trail.task, url=reply.url, content_type=reply.content_type, body=reply.body)
            task.reply_headers = reply.headers
            self._trail.add(task, self._trail.next_route(), reply)
            self._go_on()
            early = self._readings[reply.url] = _EarlyReading(self._readers.pool, task)
            early.pool.submit(task, early.finish)
        return True

    def read(self, task: ReadTask, done: Callable[[Outcome], None]) -> None:
        """Has a page of the walk read, unless that was begun early in just the same way."""
        early = self._readings.pop(task.url, None)
        if not early or early.pool is not self._readers.pool or early.task != task:
            self._readers.pool.submit(task, done)
        elif early.outcome:
            done(early.outcome)
        else:
            early.done = done

    def look_past(self, task: ReadTask, route: tuple[str, ...], reply: Reply) -> None:
        """For a page that is the only one which the walk waits for."""
        if not (self._replies or task.url in self._readings):
            self._trail.add(task, route, reply)
        self._go_on()

    def _go_on(self) -> None:
        trail, ahead = self._trail, len(self._replies)
        is_due = trail.following and trail.following not in self._replies and trail.full_pages >= _PAGES_FOR_TRUST
        if is_due and ahead < _MOST_AHEAD and self._may_ask(trail.following, ahead):
            self._replies[trail.following] = None
            self._order([PageRequest(trail.following, route=trail.next_route())])


def _following(reply: Reply) -> str:
    if is_form_key(reply.url):
        return reply.following
    from tabletrail.graph.pagers.glance import next_at_a_glance

    try:
        return next_at_a_glance(reply.body, reply.url, reply.content_type, reply.headers)
    except Exception:  # What is wrong with a page is for its reader to report.
        return ""
