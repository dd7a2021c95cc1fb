"""One page in the browser: answers its requests, and runs its clock until it has settled."""

import asyncio
import time
from contextlib import suppress
from importlib.resources import files

from playwright.async_api import BrowserContext, Error, Page, Request, Route
from w3lib.encoding import html_to_unicode

from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.messages import Reply
from tabletrail.crawler.download.responses import header
from tabletrail.crawler.render.resources import Resources, Wish

_SNAPSHOT = files(__package__).joinpath("snapshot.js").read_text(encoding="utf-8")
_SHARED, _DATA = ("script", "stylesheet"), ("fetch", "xhr")
_MOST_REQUESTS = 300
# The page's clock stands still except for these steps, so a polite wait trips none of its timeouts, and its own delays
# cost no real time.
_STEP_MS, _QUIET_MS, _LONGEST_MS = 250, 3_000, 15_000
_BREATH_SECONDS = 0.015


class Visit:
    def __init__(self, answer: Reply, resources: Resources) -> None:
        self._answer, self._resources = answer, resources
        self.refusals: dict[str, None] = {}
        """Why things that the page asked for were not loaded."""
        self.failure: Refused | None = None
        """Something that it needs could not be had, so what it shows may be incomplete."""
        self.leaves_for = ""
        """Where a script or a refresh would have taken the browser."""
        self._requests = self._under_way = 0
        self._is_served = False
        self._idle = asyncio.Event()
        self._idle.set()

    @property
    def is_waiting(self) -> bool:
        return not self._idle.is_set()

    async def html(self, context: BrowserContext) -> str:
        await context.route("**/*", self._route)
        await context.clock.install(time=time.time() - 60)
        await context.clock.pause_at(time.time())
        page = await context.new_page()
        page.on("websocket", lambda _: self.refusals.setdefault("websockets are not opened"))
        await page.goto(self._answer.url, wait_until="commit", timeout=0)
        await self._settle(page)
        return str(await page.evaluate(_SNAPSHOT, self._answer.url))

    async def _settle(self, page: Page) -> None:
        # Playwright's wait for the load event never ends on a page that sets out to leave while it loads.
        while await page.evaluate("document.readyState") != "complete":
            await asyncio.sleep(_BREATH_SECONDS)
        quiet = 0 if await page.evaluate("!!document.querySelector('script, [onload]')") else _QUIET_MS
        for _ in range(_LONGEST_MS // _STEP_MS):
            if quiet >= _QUIET_MS or self.failure:
                return
            requests, was_waiting = self._requests, self.is_waiting
            await self._idle.wait()
            with suppress(Error):  # It passes on what a timer of the page's throws.
                await page.clock.run_for(_STEP_MS)
            await asyncio.sleep(_BREATH_SECONDS)
            quiet = 0 if was_waiting or self._requests != requests else quiet + _STEP_MS

    async def _route(self, route: Route, request: Request) -> None:
        with suppress(Error):  # The page may have been closed meanwhile.
            if request.is_navigation_request():
                await self._navigate(route, request)
            elif request.resource_type in _SHARED + _DATA and request.method in ("GET", "HEAD", "POST"):
                await self._load(route, request)
            else:
                await route.abort()

    async def _navigate(self, route: Route, request: Request) -> None:
        if not self._is_served:
            self._is_served = True
            await route.fulfill(body=self._answer.body, content_type=_content_type(self._answer))
            return
        with suppress(Error):  # A new window's first request has no frame.
            if request.method == "GET" and request.frame.parent_frame is None and not await request.frame.page.opener():
                self.leaves_for = self.leaves_for or request.url
        await route.fulfill(status=204)  # The browser stays where it is.

    async def _load(self, route: Route, request: Request) -> None:
        self._requests += 1
        self._under_way += 1
        self._idle.clear()
        try:
            if self._requests > _MOST_REQUESTS:
                raise Refused(f"it makes more than {_MOST_REQUESTS} requests")
            wish = Wish(request.url, request.method, request.headers, request.post_data_buffer or b"")
            fetch = self._resources.shared if request.resource_type in _SHARED else self._resources.fetch
            response = await fetch(wish, self._answer.url)
            kind = header(response, "Content-Type") or None
            await route.fulfill(status=response.status, body=response.body, content_type=kind)
        except (Refused, ValueError) as error:
            self._note(error if isinstance(error, Refused) else Refused("its address is malformed", "excluded"))
            await route.abort()
        finally:
            self._under_way -= 1
            if not self._under_way:
                self._idle.set()

    def _note(self, refusal: Refused) -> None:
        if refusal.trouble == "excluded":
            self.refusals[refusal.reason] = None
        elif not self.failure:
            self.failure = Refused(
                f"a script, stylesheet or data that it loads failed: {refusal.reason}", refusal.trouble
            )


def _content_type(answer: Reply) -> str:
    """A browser does not assume UTF-8 of a page that declares nothing, as the rest of tabletrail does."""
    if html_to_unicode(answer.content_type or None, answer.body)[0] == "utf-8":
        return "text/html; charset=utf-8"
    return "text/html" + "".join(answer.content_type.partition(";")[1:])
