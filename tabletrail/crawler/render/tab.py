"""One page in the browser: answers its requests, and runs its clock until it has settled."""

import asyncio
import re
import time
from contextlib import suppress
from importlib.resources import files

from playwright.async_api import BrowserContext, Error, Page, Request, Route
from scrapy.http import Response
from selectolax.lexbor import LexborNode
from w3lib.encoding import html_to_unicode
from yarl import URL

from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.messages import Reply
from tabletrail.crawler.download.responses import header
from tabletrail.crawler.download.spider import DownloadSpider
from tabletrail.crawler.render.paged_json import PagedJson
from tabletrail.crawler.render.resources import BrowserRequest, Exchange, Resources
from tabletrail.crawler.render.view import PageView
from tabletrail.extract.tables.elements import ancestors
from tabletrail.extract.urls import absolute, without_fragment, without_query
from tabletrail.graph.forms.fields import attribute, option_value
from tabletrail.graph.forms.selection import position
from tabletrail.graph.links.scope import site_of
from tabletrail.graph.requests import is_form_key

_SNAPSHOT, _SCROLL = (
    files(__package__).joinpath(name).read_text(encoding="utf-8") for name in ("snapshot.js", "scroll.js")
)
_PRESS = """([number, option]) => {
  const control = window.tabletrailControls[number];
  if (option === null) return control.click();
  control.value = option;
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
}"""
_NUMBER_OF_CONTROL = "data-tabletrail"
_SHARED, _DATA = ("script", "stylesheet"), ("fetch", "xhr")
# The crawler has undone the encodings and kept the cookies, and a policy would keep the snapshot from running.
_HEADERS_WITHHELD = ("content-encoding", "content-length", "transfer-encoding", "set-cookie", "content-security-policy")
_MOST_REQUESTS = 300
_MALFORMED = Refused("its address is malformed", "excluded")
# The page's clock stands still except for these steps, so a polite wait trips none of its timeouts, and its own delays
# cost no real time.
_STEP_MS, _LONGEST_MS = 250, 15_000
QUIET_MS, BRIEFLY_QUIET_MS = 3_000, 500
_PAUSE_SECONDS = 0.015


class Tab:
    def __init__(self, reply: Reply, spider: DownloadSpider, resources: Resources) -> None:
        self._reply, self._spider, self._resources = reply, spider, resources
        self.url = reply.headers.get("Content-Location") or reply.url
        self.is_form_reply = is_form_key(reply.url)
        self.is_later_page = position(reply.url)[1] > 1
        """Whether a pager that is followed without the browser led to it."""
        self.refusals: dict[str, None] = {}
        """Why things that the page asked for were not loaded."""
        self.failure: Refused | None = None
        """Something that it needs could not be had, so what it shows may be incomplete."""
        self.leaves_for = ""
        """Where a script or a refresh would have taken the browser."""
        self.has_posted_form = False
        """Whether it set out to post a form, which is sent only without the browser."""
        self.fetched: set[str] = set()
        """The addresses of all the data that it asked for."""
        self.json_answers: list[Exchange] = []
        """The JSON that it got since it was loaded, pressed or scrolled."""
        self.batch: PagedJson | None = None
        """What answers its next request for more of its list."""
        self.actions = 0
        """How often it was pressed or scrolled."""
        self.progress = 0
        """Counts those, and the pages of a batch. The limits on time hold for each."""
        self._posted_to: set[str] = set()
        self._may_post_anywhere = True
        self.has_scripts = False
        self._requests = self._under_way = 0
        self._is_served = False
        self._all_answered = asyncio.Event()
        self._all_answered.set()
        self._page: Page

    @property
    def is_waiting(self) -> bool:
        return not self._all_answered.is_set()

    async def load(self, context: BrowserContext) -> None:
        await context.route("**/*", self._route)
        await context.clock.install(time=time.time() - 60)
        await context.clock.pause_at(time.time())
        page = self._page = await context.new_page()
        page.on("websocket", lambda _: self.refusals.setdefault("websockets are not opened"))
        await self._show_cookies()
        await page.goto(self.url, wait_until="commit", timeout=0)
        # Playwright's wait for the load event never ends on a page that sets out to leave while it loads.
        while await page.evaluate("document.readyState") != "complete":
            await asyncio.sleep(_PAUSE_SECONDS)
        self.has_scripts = await page.evaluate("!!document.querySelector('script, [onload]')")
        await self.settle(QUIET_MS if self.has_scripts else 0)

    async def snapshot(self) -> str:
        """The page as HTML. Each thing that can be pressed has its number in `data-tabletrail`."""
        return str(await self._page.evaluate(_SNAPSHOT, without_fragment(self.url)))

    async def view(self, before: PageView | None = None) -> PageView:
        """`before` itself if nothing has changed."""
        html = await self.snapshot()
        return before if before and before.html == html else PageView(html, without_fragment(self.url))

    async def press(self, control: LexborNode) -> bool:
        """For a control, or an option of a drop-down list, in the latest view. False if a visitor cannot see it.

        The script of a drop-down list might save the choice, so it may post only to where the page has posted before.
        """
        is_option = control.tag == "option"
        holder = next((each for each in ancestors(control) if each.tag == "select"), control) if is_option else control
        if not (number := attribute(holder, _NUMBER_OF_CONTROL)).isdecimal():
            return False
        self._begin_action()
        self._may_post_anywhere = not is_option
        await self._page.evaluate(_PRESS, [int(number), option_value(control) if is_option else None])
        return True

    async def scroll(self) -> bool:
        """Returns whether anything moved."""
        self._begin_action()
        return bool(await self._page.evaluate(_SCROLL))

    async def settle(self, quiet_ms: int) -> None:
        """Runs the page until it has asked for nothing for this long, by its own clock."""
        quiet = 0
        for _ in range(_LONGEST_MS // _STEP_MS):
            if quiet >= quiet_ms or self.failure:
                return
            requests, was_waiting = self._requests, self.is_waiting
            await self._all_answered.wait()
            with suppress(Error):  # It passes on what a timer of the page's throws.
                await self._page.clock.run_for(_STEP_MS)
            await asyncio.sleep(_PAUSE_SECONDS)
            quiet = 0 if was_waiting or self.is_waiting or self._requests != requests else quiet + _STEP_MS

    def _begin_action(self) -> None:
        self.actions, self.progress = self.actions + 1, self.progress + 1
        self._requests, self.json_answers, self._may_post_anywhere = 0, [], True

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
            await route.fulfill(body=self._reply.body, content_type=_content_type(self._reply))
            return
        with suppress(Error):  # A new window's first request has no frame.
            if request.method == "GET" and request.frame.parent_frame is None and not await request.frame.page.opener():
                self.leaves_for = self.leaves_for or request.url
        self.has_posted_form |= request.method == "POST"
        await route.fulfill(status=204)  # The browser stays where it is.

    async def _load(self, route: Route, request: Request) -> None:
        asked = BrowserRequest(request.url, request.method, dict(request.headers), request.post_data_buffer or b"")
        batch = self.batch if self.batch and self.batch.answers(asked) else None
        if batch and batch.is_asked_for:
            return  # It is left waiting, since it would bring rows of the batch again.
        if batch:
            batch.is_asked_for = True
        self._requests += 1
        self._under_way += 1
        self._all_answered.clear()
        try:
            if self._requests > _MOST_REQUESTS:
                raise Refused(f"it makes more than {_MOST_REQUESTS} requests")
            if request.resource_type in _SHARED:
                response = await self._resources.shared(asked, self.url)
            else:
                response = await (batch.answer(asked, self._fetch_for_batch) if batch else self._fetch_data(asked))
            headers = {name.decode().lower(): header(response, name.decode()) for name in response.headers}
            passed_on = {name: value for name, value in headers.items() if name not in _HEADERS_WITHHELD}
            await route.fulfill(status=response.status, body=response.body, headers=passed_on)
        except (Refused, ValueError) as error:
            if not batch:
                self._note(request, error if isinstance(error, Refused) else _MALFORMED)
            await route.abort()
        finally:
            self._under_way -= 1
            if not self._under_way:
                self._all_answered.set()

    async def _fetch_for_batch(self, request: BrowserRequest) -> Response:
        self.progress += 1
        return await self._fetch_data(request)

    async def _fetch_data(self, request: BrowserRequest) -> Response:
        if request.method == "POST":
            if not (self._may_post_anywhere or without_query(request.url) in self._posted_to):
                raise Refused("a drop-down list sends a POST that might save its choice", "excluded")
            self._posted_to.add(without_query(request.url))
        if cookies := await self._page.context.cookies(request.url):
            request.headers["cookie"] = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies)
        self.fetched.add(absolute("", request.url) or "")
        response = await self._resources.fetch(request, self.url)
        if "Set-Cookie" in response.headers:
            await self._show_cookies()
        if response.body.lstrip().startswith((b"{", b"[")):
            self.json_answers.append((request, response))
        return response

    async def _show_cookies(self) -> None:
        """Gives the browser the site's cookies that scripts may read, such as a token against forged requests."""
        url = URL(without_fragment(self.url), encoded=True)
        hidden = {cookie.key for cookie in self._spider.cookies if cookie["httponly"]}
        for name, cookie in self._spider.cookies.filter_cookies(url).items():
            if name not in hidden:
                with suppress(Error):  # The browser refuses a malformed one.
                    where = str(url.origin())
                    await self._page.context.add_cookies([{"name": name, "value": cookie.coded_value, "url": where}])

    def _note(self, request: Request, refusal: Refused) -> None:
        if refusal.trouble == "excluded":
            self.refusals[refusal.reason] = None
        elif not self._resources.is_on_site(request.url, self.url):  # It is as likely an advertisement as a library.
            self.refusals[f"{site_of(request.url)}: {refusal.reason}"] = None
        elif not self.failure:
            reason = f"a script, stylesheet or data that it loads failed: {refusal.reason}"
            self.failure = Refused(reason, refusal.trouble)


def without_numbers(html: str) -> str:
    """A snapshot as it is stored."""
    return re.sub(rf' {_NUMBER_OF_CONTROL}="\d+"', "", html)


def _content_type(reply: Reply) -> str:
    """A browser does not assume UTF-8 of a page that declares nothing, as the rest of tabletrail does."""
    if html_to_unicode(reply.content_type or None, reply.body)[0] == "utf-8":
        return "text/html; charset=utf-8"
    return "text/html" + "".join(reply.content_type.partition(";")[1:])
