"""Fetches the pages that only a form leads to, each from the live page before it.

A server may keep a list's position in the visitor's session, and a page's tokens may be good only until the next. So
one chain runs at a time, a step is sent only from a page that is still current, and anything else is reached by
replaying its route from the start in a new session.
"""

import asyncio
import re
from dataclasses import dataclass, field

from aiohttp import CookieJar
from scrapy import Request
from scrapy.http import Response
from w3lib.encoding import html_to_unicode

from tabletrail.crawler.download.failures import Dropped, Refused
from tabletrail.crawler.download.login import LoginSession
from tabletrail.crawler.download.messages import PageRequest, Reply
from tabletrail.crawler.download.responses import PAGE_STATUSES, as_reply, header, status_in_words
from tabletrail.crawler.download.spider import DownloadSpider, new_cookie_jar
from tabletrail.crawler.download.submissions import form_request, parse_response
from tabletrail.errors import PageError
from tabletrail.extract.urls import absolute, without_fragment, without_query
from tabletrail.graph.forms import selection
from tabletrail.graph.forms.controls import PageControls, label_of
from tabletrail.graph.forms.fields import shown_text
from tabletrail.graph.forms.fragments import as_fragment, is_whole_page, with_fragment
from tabletrail.graph.forms.rows import drop_repeated_list, row_controls
from tabletrail.graph.forms.steps import FormStep, find_step
from tabletrail.graph.pagers.api import next_link

_EXPIRED = re.compile(
    r"ViewExpired|(?:session|sesi[oó]n|sessão|sessione|sessie|sitzung|сессия) (?:[^\W\d]+ ){0,2}"
    r"(?:expired|expirée?|expirad[oa]|expirou|timed out|abgelaufen|caducad[oa]|scaduta|verlopen|истекла)",
    re.IGNORECASE,
)
_SHORT_PAGE = 3_000


class _SessionLost(Refused):
    """A step brought an error, or a page that is not the one asked for. A replay may do better."""


@dataclass
class _LivePage:
    key: str
    response: Response
    controls: PageControls
    text: str
    steps: dict[str, FormStep] = field(default_factory=dict)
    """Those that have been found on it, by the key that each leads to."""

    @classmethod
    def of(cls, key: str, response: Response) -> "_LivePage":
        document = parse_response(response)
        return cls(key, response, PageControls(document), shown_text(document))


class Chains:
    def __init__(self, spider: DownloadSpider, login: LoginSession | None) -> None:
        self._spider, self._login = spider, login
        self._one_at_a_time = asyncio.Lock()
        self._cookies: CookieJar = spider.cookies
        self._current: list[_LivePage] = []
        """The list's page that the session is at, then any row that is opened from it."""
        self._passed: set[int] = set()
        """Hashes of the text of the pages that the chain has left behind."""

    async def fetch(self, request: PageRequest) -> Reply:
        if not request.route:
            raise Refused("it can only be reached through a form on another page", "skipped")
        async with self._one_at_a_time:
            try:
                page = await self._reach([*request.route, request.url], is_replay=False)
            except (_SessionLost, Dropped):
                self._current = []
                page = await self._reach([*request.route, request.url], is_replay=True)
        reply = as_reply(request.url, page.response)
        reply.etag = reply.last_modified = ""
        reply.headers["Content-Location"] = without_fragment(absolute("", page.response.url) or "")
        reply.following = self._following(page)
        return reply

    def _following(self, page: _LivePage) -> str:
        list_name, number = selection.position(page.key)
        if number == 1 or row_controls(page.controls).openers:
            return ""
        key = selection.paged(page.key, list_name, number + 1)
        try:
            self._find_step(page, key)
        except PageError:
            return ""
        return key

    def _find_step(self, page: _LivePage, key: str) -> FormStep:
        if key not in page.steps:
            page.steps[key] = find_step(page.controls, page.key, key, self._spider.setup.form)
        return page.steps[key]

    async def _reach(self, keys: list[str], *, is_replay: bool) -> _LivePage:
        while self._current and self._current[-1].key not in keys[:-1]:
            self._current.pop()
        try:
            if not self._current:
                await self._begin(keys[0], is_replay=is_replay)
            for key in keys[keys.index(self._current[-1].key) + 1 :]:
                await self._step(key, is_last_try=is_replay and key == keys[-1])
        except PageError as error:
            raise _SessionLost(str(error)) from None
        return self._current[-1]

    async def _begin(self, key: str, *, is_replay: bool) -> None:
        if self._login:  # A second login might end the first.
            await self._login.ensure(again=is_replay)
        self._cookies = self._spider.cookies if self._login else new_cookie_jar()
        response = await self._download(Request(without_fragment(key)), key, once=False)
        if response.status not in PAGE_STATUSES and not self._login:  # It may need a cookie from an earlier page.
            self._cookies = self._spider.cookies
            response = await self._download(Request(without_fragment(key)), key, once=False)
        self._current, self._passed = [_LivePage.of(key, _checked(response))], set()

    async def _step(self, key: str, *, is_last_try: bool) -> None:
        parent = self._current[-1]
        step = self._find_step(parent, key)
        is_posted = step.submission.posted is not None
        if step.kind == "page" or (step.kind != "row" and is_posted):
            self._current.pop()  # Whatever comes of it, the session may no longer be at the parent.
        request = form_request(parent.controls.document, parent.response.url, step.submission)
        response = await self._download(request, parent.response.url, once=True)
        page = _LivePage.of(key, _whole_page(parent, step, response))
        if step.kind == "choice" and page.text == parent.text:
            raise Refused("choosing it does not change the list", "skipped")
        if self._went_astray(page, parent, step, is_last_try=is_last_try):
            raise _SessionLost("the site showed another page in its place, even in a new session")
        if step.kind == "row" and drop_repeated_list(page.controls, parent.controls):
            page = _LivePage.of(key, _with_html(page, page.controls.document.tree.html or ""))
        if step.kind != "row":
            self._passed.add(hash(parent.text))
        self._current.append(page)
        self._spider.cookies = self._cookies  # The plain links on its page may need this session.

    async def _download(self, request: Request, page: str, *, once: bool) -> Response:
        request.meta.update(verbatim_url=True, once=once, any_type=True, cookies=self._cookies)
        return await self._spider.follow(request, lambda url: self._spider.check_scope(url, page))

    def _went_astray(self, page: _LivePage, parent: _LivePage, step: FormStep, *, is_last_try: bool) -> bool:
        """Past its end, "Next" may lead round to the first page or to one without the list. So does a lost session,
        which a replay rules out."""
        if len(page.text) < _SHORT_PAGE and _EXPIRED.search(page.text) and not _EXPIRED.search(parent.text):
            return True
        is_earlier, is_same = hash(page.text) in self._passed, page.text == parent.text
        if step.kind == "row":  # A row with nothing to show leaves the list as it is. A new session shows its start.
            return not is_last_try and not self._passed if is_same else is_earlier
        if step.kind != "page":
            return False
        has_list = bool(step.submission.headers) or not _lacks_the_list(page, parent)
        # A page with a number is known to exist, and a guess has to prove itself on the second page.
        if (step.control and label_of(step.control).isdecimal()) or (step.is_guess and step.number == 2):
            return is_earlier or is_same or not has_list
        if has_list:
            return is_earlier and not is_last_try
        return is_earlier or not is_last_try or _path(page) != _path(parent)


def _whole_page(parent: _LivePage, step: FormStep, response: Response) -> Response:
    """Puts a piece that a script would fetch into its page."""
    if step.submission.headers and step.kind == "page" and response.status in (204, 404):
        return _with_html(parent, "")  # That is how some scripts find the end.
    _, text = html_to_unicode(header(response, "Content-Type") or None, _checked(response).body)
    is_for_script = step.submission.headers or (
        step.kind == "page" and is_whole_page(parent.response.body.decode("latin-1"))
    )
    if step.kind == "row" or not is_for_script:
        return response
    if not (fragment := as_fragment(text)):  # After pieces of HTML, JSON that holds none is the end.
        return response if is_whole_page(text) or step.number <= 2 else _with_html(parent, "")
    fragment = fragment._replace(next_url=fragment.next_url or next_link(header(response, "Link")))
    return _with_html(parent, with_fragment(parent.controls.document, fragment, step))


def _with_html(page: _LivePage, html: str) -> Response:
    encoding = page.controls.document.encoding  # Its forms must still be sent in this.
    body = html.encode(encoding, errors="xmlcharrefreplace")
    return page.response.replace(body=body, headers={"Content-Type": f"text/html; charset={encoding}"})


def _checked(response: Response) -> Response:
    if response.status not in PAGE_STATUSES:
        raise _SessionLost(status_in_words(response.status))
    return response


def _path(page: _LivePage) -> str:
    return without_query(page.controls.document.url)


def _lacks_the_list(page: _LivePage, parent: _LivePage) -> bool:
    before, now = ({cell.text() for cell in each.controls.document.tree.tags("th")} for each in (parent, page))
    return bool(before) and before.isdisjoint(now)
