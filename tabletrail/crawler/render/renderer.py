"""Turns a page as it was fetched into the page that a browser shows."""

import asyncio
import re
from contextlib import suppress

from playwright.async_api import Browser, Error, Playwright, async_playwright

from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.messages import Reply
from tabletrail.crawler.download.spider import DownloadSpider
from tabletrail.crawler.render import chromium
from tabletrail.crawler.render.resources import Resources
from tabletrail.crawler.render.tab import Tab, without_numbers
from tabletrail.crawler.render.whole_list import BatchNotDrawn, WholeList
from tabletrail.errors import PageError
from tabletrail.extract.media import format_of
from tabletrail.extract.urls import absolute, without_fragment
from tabletrail.graph.forms import rendered

_SCRIPT_OR_STYLE = re.compile(rb"<script|<style|stylesheet|onload|shadowroot", re.IGNORECASE)
_PAGES_AT_ONCE = 4
_TICK_SECONDS = 0.25
_REFUSALS_NAMED = 4


class Renderer:
    """The browser ends with this process: Playwright's driver closes it when its pipe does."""

    def __init__(self, spider: DownloadSpider) -> None:
        self._spider, self._setup, self._resources = spider, spider.setup, Resources(spider)
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._launching = asyncio.Lock()
        self._places = asyncio.Semaphore(_PAGES_AT_ONCE)

    async def render(self, reply: Reply, key: str, *, is_start: bool) -> Reply:
        """`key` may ask for more than `reply` does: an option that a script lists, or a batch of the list's JSON.

        The result has no validators, since those are of the page before its scripts ran.
        """
        if reply.trouble or reply.redirect or not _needs_browser(reply):
            if key != reply.url:
                raise Refused(reply.reason or "the page that led to it has changed", reply.trouble or "failed")
            return reply
        async with self._places:
            try:
                return await self._rendered(reply, key, is_start=is_start, tries_json=True)
            except BatchNotDrawn:
                return await self._rendered(reply, key, is_start=is_start, tries_json=False)

    async def _rendered(self, reply: Reply, key: str, *, is_start: bool, tries_json: bool) -> Reply:
        tab = Tab(reply, self._spider, self._resources)
        whole_list = WholeList(tab, self._setup.limits, is_start=is_start, tries_json=tries_json)
        try:
            body = (await self._html(tab, whole_list, *rendered.wanted(key, reply.url))).encode(errors="replace")
        except Error as error:
            raise Refused(f"the browser could not show it ({_cause(error)})") from None
        if whole_list.source and key == reply.url:
            notice = "a page shows only the start of its list, so the JSON that it loads was read in its place"
            return Reply(key, reply.status, redirect=whole_list.source, notice=notice)
        target = absolute("", tab.leaves_for)
        leaves = target and without_fragment(target) != without_fragment(reply.url) and not tab.is_form_reply
        if target and leaves and b"<table" not in body:
            return Reply(key, reply.status, redirect=target)
        if tab.failure:
            raise tab.failure
        if len(body) > (most := self._setup.limits.page_bytes):
            raise Refused(f"larger than {most / (1 << 20):g} MiB in the browser")
        refusals = "; ".join(f"({reason})" for reason in sorted(tab.refusals)[:_REFUSALS_NAMED])
        notice = refusals and f"the browser was not given all that a page asked for {refusals}"
        headers = reply.headers if key == reply.url else {"Content-Location": without_fragment(tab.url)}
        return Reply(key, reply.status, "text/html; charset=utf-8", body, notice=notice, headers=headers)

    async def _html(self, tab: Tab, whole_list: WholeList, choices: dict[str, str], position: str) -> str:
        """Each page has a context of its own, so that none depends on those before it."""
        browser = await self._running_browser()
        context = await browser.new_context(
            viewport={"width": 1920, "height": 1080}, service_workers="block", accept_downloads=False
        )

        async def whole_page() -> str:
            await tab.load(context)
            return without_numbers(await whole_list.html(choices, position))

        task = asyncio.create_task(whole_page())
        try:
            await self._watch(task, tab)
            return task.result()
        finally:
            task.cancel()
            with suppress(Error):
                await context.close()

    async def _watch(self, task: asyncio.Task[str], tab: Tab) -> None:
        """Waits for the task. The time that the crawler takes to fetch things does not count against its scripts."""
        limits, busy, total, progress = self._setup.limits, 0.0, 0.0, 0
        while not (await asyncio.wait([task], timeout=_TICK_SECONDS))[0]:
            if tab.progress > progress:
                busy, total, progress = 0, 0, tab.progress
            total += _TICK_SECONDS
            busy += 0 if tab.is_waiting else _TICK_SECONDS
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


def _needs_browser(reply: Reply) -> bool:
    """Whether it is HTML that a script or a style could change."""
    if not _SCRIPT_OR_STYLE.search(reply.body):
        return False
    try:
        return format_of(reply.body, reply.url, reply.content_type) == "html" and "text/plain" not in reply.content_type
    except PageError:  # Whoever reads it says why.
        return False


def _cause(error: Error) -> str:
    """Playwright's messages begin with its own method's name, and go on with logs."""
    if "sandbox" in error.message.partition("<launching>")[0].lower():
        return "this system does not let it use its sandbox"
    return error.message.partition("\n")[0].split(": ", 1)[-1][:120]
