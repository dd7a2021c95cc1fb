"""The download process: answers each request of its parent, by a plain GET, through a form, or in the browser."""

import asyncio
import threading
from functools import cached_property
from typing import TYPE_CHECKING

from scrapy.crawler import AsyncCrawlerRunner
from scrapy.settings import Settings

from tabletrail.crawler.download import quick_import, scrapy_settings  # noqa: F401
from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.messages import DownloadSetup, PageRequest, Reply
from tabletrail.crawler.download.spider import DownloadSpider
from tabletrail.crawler.processes import ParentProcess
from tabletrail.graph.forms.selection import needs_browser
from tabletrail.graph.requests import is_form_key

if TYPE_CHECKING:
    from tabletrail.crawler.download.chains import Chains
    from tabletrail.crawler.download.login import LoginSession
    from tabletrail.crawler.render.renderer import Renderer

_BATCH_PAGES, _BATCH_SECONDS = 64, 0.02


class _Responder:
    def __init__(self, parent: ParentProcess, spider: DownloadSpider) -> None:
        self._parent, self._spider = parent, spider
        self._replies: list[Reply] = []
        self._under_way = 0

    async def run(self) -> None:
        batches: asyncio.Queue[list[PageRequest]] = asyncio.Queue()
        threading.Thread(target=self._listen, args=(asyncio.get_running_loop(), batches), daemon=True).start()
        async with asyncio.TaskGroup() as tasks:
            while batch := await batches.get():
                self._under_way += len(batch)
                for request in batch:
                    tasks.create_task(self._answer(request))

    def _listen(self, loop: asyncio.AbstractEventLoop, batches: asyncio.Queue[list[PageRequest]]) -> None:
        while True:
            loop.call_soon_threadsafe(batches.put_nowait, self._parent.receive(list[PageRequest]))

    async def _answer(self, request: PageRequest) -> None:
        try:
            reply = await self._fetch(request)
        except Refused as refusal:
            reply = Reply(request.url, trouble=refusal.trouble, reason=refusal.reason)
        except Exception as error:  # A request left unanswered would hang the crawl. The message may hold a secret.
            reply = Reply(request.url, trouble="failed", reason=f"the request failed ({type(error).__name__})")
        if self._spider.notices and not reply.notice:
            reply.notice = self._spider.notices.pop()
        self._replies.append(reply)
        self._under_way -= 1
        if len(self._replies) >= _BATCH_PAGES or not self._under_way:
            self._send()
        elif len(self._replies) == 1:
            asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._send)

    def _send(self) -> None:
        if self._replies:
            self._parent.send(self._replies)
            self._replies = []

    async def _fetch(self, request: PageRequest) -> Reply:
        if request.api or request.stylesheet:
            return await self._spider.get(request.url, {}, api=request.api, any_type=True)
        if not self._spider.setup.browser:
            return await self._download(request)
        # The browser starts from the last page on the way that can be fetched without it. That is asked for with no
        # validators, since a 304 says nothing of the data that its scripts load.
        *route, key = (each for each in (*request.route, request.url) if not needs_browser(each))
        reply = await self._download(PageRequest(key, route=tuple(route)))
        return await self._renderer.render(reply, request.url, is_start=request.is_start and not route)

    async def _download(self, request: PageRequest) -> Reply:
        if is_form_key(request.url):
            return await self._chains.fetch(request)
        validators = {"If-None-Match": request.etag, "If-Modified-Since": request.last_modified}
        headers = {name: value for name, value in validators.items() if value}
        return await (self._login or self._spider).get(request.url, headers)

    # What only some crawls need is imported on first use.

    @cached_property
    def _login(self) -> "LoginSession | None":
        if not self._spider.setup.login:
            return None
        from tabletrail.crawler.download.login import LoginSession

        return LoginSession(self._spider, self._spider.setup.login)

    @cached_property
    def _chains(self) -> "Chains":
        from tabletrail.crawler.download.chains import Chains

        return Chains(self._spider, self._login)

    @cached_property
    def _renderer(self) -> "Renderer":
        from tabletrail.crawler.render.renderer import Renderer

        return Renderer(self._spider)


def serve(parent: ParentProcess) -> None:
    settings = Settings()
    settings.setmodule(scrapy_settings)

    async def respond(spider: DownloadSpider) -> None:
        await _Responder(parent, spider).run()

    async def crawl() -> None:
        await AsyncCrawlerRunner(settings).crawl(DownloadSpider, parent.receive(DownloadSetup), respond)

    asyncio.run(crawl())
