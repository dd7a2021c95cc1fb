"""The download process: a spider that fetches what its parent orders, and parses nothing."""

import asyncio
import re
import threading
import time
from collections.abc import AsyncIterator
from functools import cached_property
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin, urlsplit

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.http import Response
from scrapy.settings import Settings
from w3lib.html import get_meta_refresh
from w3lib.url import safe_url_string

from tabletrail.crawler.download import scrapy_settings
from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.guard import AddressGuard
from tabletrail.crawler.download.handler import PAGE_STATUSES
from tabletrail.crawler.download.messages import DownloadSetup, PageRequest, Reply
from tabletrail.crawler.download.politeness import Pace, header, retry_after
from tabletrail.crawler.processes import Parent
from tabletrail.extract.urls import absolute, origin_of, without_fragment

if TYPE_CHECKING:
    from tabletrail.crawler.render.renderer import Renderer

_REDIRECT_STATUSES = (301, 302, 303, 307, 308)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_BATCH_PAGES, _BATCH_SECONDS = 16, 0.02
_REFRESH_PAGE_BYTES, _REFRESH_SECONDS = 8192, 10
_REFRESH = re.compile(rb"http-equiv\s*=\s*[\"']?refresh", re.IGNORECASE)


class PageSpider(Spider):
    """Its requests go straight to the downloader: the parent is the scheduler, and worker processes read the pages."""

    name = "tabletrail"

    def __init__(self, parent: Parent, setup: DownloadSetup, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.setup = setup
        hosts = (urlsplit(url).hostname or "" for url in setup.start)
        self.guard = AddressGuard(hosts, allow_private=setup.allow_private)
        self.notices: list[str] = []
        self._parent = parent
        self._paces: dict[str, Pace] = {}
        self._answers: list[Reply] = []
        self._under_way = 0

    async def start(self) -> AsyncIterator[Any]:
        self.crawler.engine.pause()  # It would poll its empty scheduler after every download.
        orders: asyncio.Queue[list[PageRequest]] = asyncio.Queue()
        threading.Thread(target=self._listen, args=(asyncio.get_running_loop(), orders), daemon=True).start()
        async with asyncio.TaskGroup() as tasks:
            while batch := await orders.get():
                self._under_way += len(batch)
                for order in batch:
                    tasks.create_task(self._fill(order))
        return
        yield

    def pace(self, url: str) -> Pace:
        host = origin_of(url).partition("://")[2].removeprefix("www.")
        if host not in self._paces:
            self._paces[host] = Pace(self.setup.delay)
        return self._paces[host]

    async def download(
        self, url: str, headers: dict[str, str] | None = None, *, robots: bool = False, api: bool = False
    ) -> Response:
        request = Request(url, headers=headers, meta={"verbatim_url": True, "robots": robots, "api": api})
        return await self.crawler.engine.download_async(request)

    def _listen(self, loop: asyncio.AbstractEventLoop, orders: asyncio.Queue[list[PageRequest]]) -> None:
        while True:
            loop.call_soon_threadsafe(orders.put_nowait, self._parent.receive(list[PageRequest]))

    async def _fill(self, order: PageRequest) -> None:
        try:
            answer = await (self._render(order) if self.setup.browser and not order.api else self._fetch(order))
        except Refused as refusal:
            answer = Reply(order.url, trouble=refusal.trouble, reason=refusal.reason)
        except Exception as error:  # An order left unanswered would hang the crawl. The message may hold a secret.
            answer = Reply(order.url, trouble="failed", reason=f"the request failed ({type(error).__name__})")
        if self.notices and not answer.notice:
            answer.notice = self.notices.pop()
        self._answers.append(answer)
        self._under_way -= 1
        if len(self._answers) >= _BATCH_PAGES or not self._under_way:
            self._send()
        elif len(self._answers) == 1:
            asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._send)

    def _send(self) -> None:
        if self._answers:
            self._parent.send(self._answers)
            self._answers = []

    @cached_property
    def _renderer(self) -> "Renderer":
        from tabletrail.crawler.render.renderer import Renderer

        return Renderer(self.setup, self.crawler.engine.download_async)

    async def _render(self, order: PageRequest) -> Reply:
        """A 304 says nothing of the data that a page's scripts load, so no validator is sent."""
        return await self._renderer.render(await self._fetch(PageRequest(order.url)))

    async def _fetch(self, order: PageRequest) -> Reply:
        validators = {"If-None-Match": order.etag, "If-Modified-Since": order.last_modified}
        headers = {name: value for name, value in validators.items() if value}
        url = order.url
        for _ in range(self.setup.limits.redirects):
            response = await self.download(url, headers, api=order.api)
            if not (location := _location(response)):
                return _answer(order.url, response)
            if not (target := absolute(url, location)):
                raise Refused("redirects to something other than a web page", "skipped")
            if without_fragment(target) != order.url:
                return Reply(order.url, response.status, redirect=target)
            # The same page under another spelling, or with a session: the site wants to be asked its own way.
            spelling = urlsplit(safe_url_string(urljoin(url, location)))
            url = origin_of(order.url) + spelling._replace(scheme="", netloc="", fragment="").geturl()
        raise Refused("redirects in a loop")


def _location(response: Response) -> str:
    if response.status in _REDIRECT_STATUSES:
        return header(response, "Location")
    body = response.body
    if len(body) <= _REFRESH_PAGE_BYTES and _REFRESH.search(body) and b"<table" not in body.lower():
        seconds, target = get_meta_refresh(body.decode(errors="replace"), response.url)
        if target and seconds is not None and seconds <= _REFRESH_SECONDS and target != response.url:
            return target
    return ""


def _answer(url: str, response: Response) -> Reply:
    status = response.status
    if status not in PAGE_STATUSES:
        return Reply(url, status, trouble="failed", reason=f"HTTP {status} {_PHRASES.get(status, '')}".strip())
    modified = _plain(response, "Last-Modified")
    if modified and modified == header(response, "Date"):
        modified = ""  # The page can change again within that second, unseen (RFC 9110 §8.8.2.2).
    answer = Reply(url, status, _plain(response, "Content-Type"), response.body, "", _plain(response, "ETag"), modified)
    if response.request and response.request.meta["api"]:
        answer.retry_after = retry_after(header(response, "Retry-After"), header(response, "Date"), time.time()) or 0
    return answer


def _plain(response: Response, name: str) -> str:
    value = header(response, name)
    return value if value.isascii() and value.isprintable() else ""


def serve(parent: Parent) -> None:
    settings = Settings()
    settings.setmodule(scrapy_settings)

    async def crawl() -> None:
        await AsyncCrawlerRunner(settings).crawl(PageSpider, parent, parent.receive(DownloadSetup))

    asyncio.run(crawl())
