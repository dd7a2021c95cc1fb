"""Calls to a MediaWiki's Action API, within its etiquette: one at a time, with a contact, yielding to lag."""

import os
import time
from collections.abc import Callable
from ipaddress import ip_address
from typing import TypeVar
from urllib.parse import urlencode, urlsplit

import msgspec
from msgspec import Struct

from tabletrail import __version__
from tabletrail.config.settings import Credentials, Settings
from tabletrail.crawler.download.client import LIMITS, Downloads, page_url
from tabletrail.crawler.download.messages import PageRequest, Reply
from tabletrail.crawler.processes import Inbox
from tabletrail.errors import CrawlError, PageError, UsageError
from tabletrail.extract.urls import without_query

T = TypeVar("T")

DELAY = 0.3
"""Wikimedia is reported to allow an identified client 200 requests a minute."""
_BUSY_CODES = ("maxlag", "ratelimited")
_BUSY_SECONDS, _BUSY_TRIES = 5.0, 20
_TICK_SECONDS = 0.1


class ApiError(PageError):
    def __init__(self, code: str, info: str) -> None:
        super().__init__(f"the wiki answers {code}: {info}")
        self.code = code


class _Refusal(Struct):
    code: str = ""
    info: str = ""


class _AnyReply(Struct):
    error: _Refusal | None = None


def user_agent(api_url: str, contact: str) -> str:
    """With the operator's contact, which only a wiki on this machine or its own network can do without."""
    contact = (contact or os.environ.get("TABLETRAIL_CONTACT", "")).strip()
    if not contact and not _is_local(urlsplit(api_url).hostname or ""):
        raise UsageError(
            "a wiki's operators need a way to reach you. Give your email address or web page with --contact, "
            "or in TABLETRAIL_CONTACT. It is sent in the User-Agent header."
        )
    return f"tabletrail/{__version__} ({contact or 'table crawler'})"


def _is_local(host: str) -> bool:
    try:
        return not ip_address(host).is_global
    except ValueError:
        return host == "localhost"


class WikiApi:
    def __init__(self, url: str, contact: str, delay: float | None, *, allow_private: bool) -> None:
        self.url = without_query(page_url(url))
        request = Credentials(headers={"User-Agent": user_agent(self.url, contact)})
        settings = Settings(start=[url], delay=DELAY if delay is None else delay, request=request)
        self.tick: Callable[[], None] = lambda: None
        """Called about ten times a second while a call waits."""
        self._inbox = Inbox()
        self._answers: list[Reply] = []
        self._downloads = Downloads(settings, self._inbox, self._answers.append, allow_private=allow_private)

    def close(self) -> None:
        self._downloads.close()

    def call(self, reply: type[T], parameters: dict[str, str | int]) -> T:
        """Raises PageError if this call fails, and CrawlError if the wiki asks to be left alone."""
        query = urlencode(parameters | {"format": "json", "formatversion": 2, "maxlag": 5})
        for _ in range(_BUSY_TRIES):
            answer = self._get(query)
            if (error := _decode(answer, _AnyReply).error) is None:
                return _decode(answer, reply)
            if error.code not in _BUSY_CODES:
                raise ApiError(error.code, error.info)
            if answer.retry_after > LIMITS.longest_wait_seconds:
                break
            self._sleep(max(answer.retry_after, _BUSY_SECONDS))
        raise CrawlError("the wiki is too busy, and asks to be left alone for now")

    def _get(self, query: str) -> Reply:
        for _ in range(LIMITS.redirects):
            self._downloads.order([PageRequest(f"{self.url}?{query}", api=True)])
            while not self._answers:
                self._inbox.wait(_TICK_SECONDS)
                self.tick()
            answer = self._answers.pop()
            if answer.trouble in ("postponed", "excluded"):
                raise CrawlError(f"{self.url} cannot be asked: {answer.reason}")
            if answer.trouble:
                raise PageError(answer.reason)
            if not answer.redirect:
                return answer
            target = without_query(answer.redirect)
            if _host(target) != _host(self.url):  # The contact and any credentials go only to the host that was named.
                raise PageError(f"it redirects to {target}")
            self.url = target
        raise PageError("it redirects in a loop")

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self._inbox.wait(min(left, _TICK_SECONDS))
            self.tick()


def _host(url: str) -> str:
    return urlsplit(url).netloc.removeprefix("www.")


def _decode(answer: Reply, reply: type[T]) -> T:
    try:
        return msgspec.json.decode(answer.body.removeprefix(b"\xef\xbb\xbf"), type=reply)
    except (ValueError, RecursionError):
        raise PageError("the answer is not that of a MediaWiki API") from None
