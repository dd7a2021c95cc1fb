"""Sends the login form that a site file describes, and again when the session ends. No message shows a value."""

import asyncio
import re

from scrapy import Request
from scrapy.http import Response

from tabletrail.config.settings import Login
from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.messages import Reply
from tabletrail.crawler.download.responses import PAGE_STATUSES, status_in_words
from tabletrail.crawler.download.spider import DownloadSpider
from tabletrail.crawler.download.submissions import form_request, parse_response
from tabletrail.errors import PageError
from tabletrail.extract.urls import absolute, without_fragment, without_query
from tabletrail.graph.forms import searching
from tabletrail.graph.forms.controls import PageControls
from tabletrail.graph.forms.fields import HtmlForm, Submission, kind_of

_PASSWORD_FIELD = re.compile(rb"""type\s*=\s*["']?password""", re.IGNORECASE)


class LoginSession:
    def __init__(self, spider: DownloadSpider, login: Login) -> None:
        self._spider, self._values = spider, login.values
        self._url = without_fragment(absolute("", login.url) or "")
        self._logging_in = asyncio.Lock()
        self._logins = 0
        self._failure = ""
        self._false_signs: set[str] = set()
        """Signs of being logged out that stayed after a new login, such as a page that is forbidden to this user."""

    async def get(self, key: str, headers: dict[str, str]) -> Reply:
        await self.ensure()
        logins, reply = self._logins, await self._spider.get(key, headers)
        if (sign := self._sign_of_logout(reply)) and sign not in self._false_signs:
            await self.ensure(again=logins == self._logins)
            reply = await self._spider.get(key, headers)
            if self._sign_of_logout(reply) == sign:
                self._false_signs.add(sign)
        return reply

    async def ensure(self, *, again: bool = False) -> None:
        """A login that failed is not tried again, which could lock the account."""
        logins = self._logins
        async with self._logging_in:
            if not self._failure and (not self._logins or (again and logins == self._logins)):
                try:
                    await self._log_in()
                except (PageError, Refused) as error:
                    self._failure = f"the login failed: {error}"
                self._logins += 1
        if self._failure:
            raise Refused(self._failure)

    def _sign_of_logout(self, reply: Reply) -> str:
        if reply.status in (401, 403):
            return str(reply.status)
        if without_query(reply.redirect) == without_query(self._url):
            return "redirect"
        return "form" if _PASSWORD_FIELD.search(reply.body) else ""

    async def _log_in(self) -> None:
        self._spider.cookies.clear()
        response = await self._download(Request(self._url, meta={"verbatim_url": True}))
        controls = PageControls(parse_response(response))
        if (form := searching.form_with(controls, self._values)) is None:
            raise PageError("its page has no form")
        request = form_request(controls.document, response.url, self._submission(form))
        if response.url.startswith("https:") and not request.url.startswith("https:"):
            raise PageError("its form would send the password unencrypted")
        request.meta["once"] = True
        after = PageControls(parse_response(await self._download(request)))
        if any(all(form.field(name) for name in self._values) for form in after.forms):
            raise PageError("the site showed the form again. Check the values under [request.login]")

    def _submission(self, form: HtmlForm) -> Submission:
        """With the first button after the last field that is filled in, as one form may span the whole page."""
        values = searching.fill_in(form, self._values)
        last = max((at for at, field in enumerate(form.fields) if field.attrs.get("name") in values), default=0)
        buttons = [field for field in form.fields[last:] if kind_of(field) in ("submit", "image")]
        return form.submit(values, next(iter(buttons or form.buttons), None))

    async def _download(self, request: Request) -> Response:
        response = await self._spider.follow(request, lambda url: self._spider.check_scope(url, self._url))
        if response.status not in PAGE_STATUSES:
            raise PageError(status_in_words(response.status))
        return response
