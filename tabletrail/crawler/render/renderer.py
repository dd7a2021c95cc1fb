"""Turns a page as it was fetched into the page that a browser shows."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from playwright.async_api import Browser, Error, Playwright, async_playwright
from scrapy import Request
from scrapy.http import Response

from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.messages import DownloadSetup, Reply
from tabletrail.crawler.render import chromium
from tabletrail.crawler.render.resources import Resources
from tabletrail.crawler.render.visit import Visit
from tabletrail.extract.urls import absolute, without_fragment
from tabletrail.graph.links.sitemaps import is_sitemap

_PAGES_AT_ONCE = 4
_TICK_SECONDS = 0.25
_REFUSALS_NAMED = 4


class Renderer:
    """The browser ends with this process: Playwright's driver closes it when its pipe does."""

    def __init__(self, setup: DownloadSetup, download: Callable[[Request], Awaitable[Response]]) -> None:
        self._setup, self._resources = setup, Resources(setup, download)
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._launching = asyncio.Lock()
        self._places = asyncio.Semaphore(_PAGES_AT_ONCE)

    async def render(self, answer: Reply) -> Reply:
        """The result has no validators: they are those of the page before its scripts ran."""
        if answer.trouble or answer.redirect or answer.url.endswith(".xml.gz") or is_sitemap(answer.body):
            return answer
        visit = Visit(answer, self._resources)
        async with self._places:
            try:
                body = (await self._html(visit)).encode(errors="replace")
            except Error as error:
                raise Refused(f"the browser could not show it ({_cause(error)})") from None
        target = absolute("", visit.leaves_for)
        if target and without_fragment(target) != answer.url and b"<table" not in body:
            return Reply(answer.url, answer.status, redirect=target)
        if visit.failure:
            raise visit.failure
        if len(body) > (most := self._setup.limits.page_bytes):
            raise Refused(f"larger than {most / (1 << 20):g} MiB in the browser")
        refusals = "; ".join(f"({reason})" for reason in sorted(visit.refusals)[:_REFUSALS_NAMED])
        notice = refusals and f"the browser was not given all that a page asked for {refusals}"
        return Reply(answer.url, answer.status, "text/html; charset=utf-8", body, notice=notice)

    async def _html(self, visit: Visit) -> str:
        """Each page has a context of its own, so that none depends on those before it."""
        browser = await self._running_browser()
        context = await browser.new_context(
            viewport={"width": 1920, "height": 1080}, service_workers="block", accept_downloads=False
        )
        task = asyncio.create_task(visit.html(context))
        try:
            await self._watch(task, visit)
            return task.result()
        finally:
            task.cancel()
            with suppress(Error):
                await context.close()

    async def _watch(self, task: asyncio.Task[str], visit: Visit) -> None:
        """Waits for the task. The time that the crawler takes to fetch things does not count against its scripts."""
        limits, busy, total = self._setup.limits, 0.0, 0.0
        while not (await asyncio.wait([task], timeout=_TICK_SECONDS))[0]:
            total += _TICK_SECONDS
            busy += 0 if visit.is_waiting else _TICK_SECONDS
            if busy > limits.script_seconds:
                raise Refused(f"its scripts ran for over {limits.script_seconds:g} s")
            if total > limits.longest_wait_seconds:
                raise Refused(f"it was still loading things after {limits.longest_wait_seconds:g} s")

    async def _running_browser(self) -> Browser:
        async with self._launching:
            if self._browser is None or not self._browser.is_connected():
                self._playwright = self._playwright or await async_playwright().start()
                try:
                    self._browser = await self._playwright.chromium.launch(
                        executable_path=self._setup.browser,
                        args=chromium.ARGUMENTS,
                        chromium_sandbox=chromium.can_sandbox(),
                    )
                except Error as error:
                    raise Refused(f"the browser {self._setup.browser} did not start ({_cause(error)})") from None
            return self._browser


def _cause(error: Error) -> str:
    """Playwright's messages begin with its own method's name, and go on with logs."""
    if "sandbox" in error.message.partition("<launching>")[0].lower():
        return "this system does not let it use its sandbox"
    return error.message.partition("\n")[0].split(": ", 1)[-1][:120]
