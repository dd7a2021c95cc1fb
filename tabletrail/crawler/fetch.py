"""Fetching given pages with a crawl's manners and guards, and with no database."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing

import msgspec
from msgspec import Struct

from tabletrail.config.settings import Settings
from tabletrail.crawler.download.client import LIMITS, Downloads, page_url
from tabletrail.crawler.download.messages import PageRequest, Reply
from tabletrail.crawler.processes import Inbox
from tabletrail.errors import UsageError
from tabletrail.extract.urls import absolute
from tabletrail.graph.requests import key_of


class Fetched(Struct):
    source: str
    """The URL as it was given."""
    url: str
    """Where it led, after redirects, as a page's key."""
    status: int = 0
    content_type: str = ""
    body: bytes = b""
    error: str = ""
    """Why there is no page; empty if there is one."""
    notice: str = ""


def fetch(urls: Sequence[str], settings: Settings, *, allow_private: bool = True) -> Iterator[Fetched]:
    """One result for each URL, in order.

    Credentials and the address guard go by `settings.start`, or by the URLs themselves if that is empty.
    """
    start = settings.start or [url for url in urls if absolute("", url)]
    with closing(_Fetching(msgspec.structs.replace(settings, start=start), allow_private=allow_private)) as session:
        yield from session.fetch(urls)


class _Fetching:
    def __init__(self, settings: Settings, *, allow_private: bool) -> None:
        self._inbox, self._routes = Inbox(), settings.render
        self._replies: dict[str, deque[Reply]] = {}
        self._downloads = Downloads(settings, self._inbox, self._answered, allow_private=allow_private)

    def fetch(self, urls: Sequence[str]) -> Iterator[Fetched]:
        """One result for each URL, in order."""
        waiting, under_way = deque(_unfetched(url, self._routes) for url in urls), deque[tuple[Fetched, int]]()
        while waiting or under_way:
            while waiting and len(under_way) < self._downloads.window:
                under_way.append((page := waiting.popleft(), 0))
                self._downloads.order([] if page.error else [PageRequest(page.url)])
            page, redirects = under_way.popleft()
            while not page.error and not self._replies.get(page.url):
                self._inbox.wait(1)
            if not page.error:
                reply = self._replies[page.url].popleft()
                if reply.redirect and redirects < LIMITS.redirects:
                    page.url = key_of(reply.redirect, routes=self._routes)
                    self._downloads.order([PageRequest(page.url)])
                    under_way.appendleft((page, redirects + 1))
                    continue
                page.status, page.content_type, page.body = reply.status, reply.content_type, reply.body
                page.notice = reply.notice
                page.error = "redirects in a loop" if reply.redirect else reply.reason
            yield page

    def close(self) -> None:
        self._downloads.close()

    def _answered(self, reply: Reply) -> None:
        self._replies.setdefault(reply.url, deque()).append(reply)


def _unfetched(source: str, routes: bool) -> Fetched:
    try:
        return Fetched(source, page_url(source, routes=routes))
    except UsageError as error:
        return Fetched(source, "", error=str(error))
