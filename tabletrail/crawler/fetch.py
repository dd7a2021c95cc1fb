"""Fetching given pages with a crawl's manners and guards, and with no database."""

import sys
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from tabletrail.config.settings import Settings
from tabletrail.crawler.download import client
from tabletrail.crawler.download.client import Downloads, page_url
from tabletrail.crawler.download.messages import REDIRECT_LOOP, PageRequest, Reply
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
    inbox, replies = Inbox(), defaultdict[str, deque[Reply]](deque)
    downloads = Downloads(
        replace(settings, start=start),
        inbox,
        lambda reply: replies[reply.url].append(reply),
        allow_private=allow_private,
        limits=replace(client.LIMITS, batch_records=sys.maxsize),  # No further page will be asked for.
    )

    def complete(page: Fetched) -> None:
        for redirects in range(client.LIMITS.redirects + 1):
            if redirects:
                downloads.order([PageRequest(page.url, is_start=True)])
            while not replies[page.url]:
                inbox.wait(1)
            reply = replies[page.url].popleft()
            if not reply.redirect:
                page.status, page.content_type, page.body = reply.status, reply.content_type, reply.body
                page.error, page.notice = reply.reason, reply.notice
                return
            page.url = key_of(reply.redirect, routes=settings.render)
        page.error = REDIRECT_LOOP

    waiting, under_way = deque(_unfetched(url, settings.render) for url in urls), deque[Fetched]()
    with closing(downloads):
        while waiting or under_way:
            while waiting and len(under_way) < downloads.window:
                under_way.append(page := waiting.popleft())
                downloads.order([] if page.error else [PageRequest(page.url, is_start=True)])
            if not (page := under_way.popleft()).error:
                complete(page)
            yield page


def _unfetched(source: str, routes: bool) -> Fetched:
    try:
        return Fetched(source, page_url(source, routes=routes))
    except UsageError as error:
        return Fetched(source, "", error=str(error))
