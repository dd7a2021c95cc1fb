"""The download process, as its parent sees it."""

from collections.abc import Callable, Sequence
from typing import Protocol

from tabletrail.config.settings import Settings
from tabletrail.crawler.download import PROCESS, credentials
from tabletrail.crawler.download.messages import DownloadLimits, DownloadSetup, PageRequest, Reply
from tabletrail.crawler.processes import Child, Inbox
from tabletrail.crawler.render.chromium import find_chromium
from tabletrail.errors import CrawlError, UsageError
from tabletrail.extract.urls import absolute
from tabletrail.graph.requests import key_of

LIMITS = DownloadLimits()
_BYTES_IN_FLIGHT = 32 << 20


def page_url(typed: str, *, routes: bool = False) -> str:
    """A URL that a user gave, in normal form: no user name, password or fragment. `routes` keeps `#/` and `#!`."""
    if url := absolute("", typed):
        return key_of(url, routes=routes)
    shown = typed.rpartition("@")[2]
    raise UsageError(f"{shown!r} is not a web address. Write it in full, as in https://example.org/list")


class Fetcher(Protocol):
    """Answers each request exactly once, in any order, through the inbox."""

    @property
    def window(self) -> int: ...

    def order(self, requests: Sequence[PageRequest]) -> None: ...

    def close(self) -> None: ...


class Downloads:
    """The `Fetcher` that asks the live site."""

    def __init__(
        self,
        settings: Settings,
        inbox: Inbox,
        answered: Callable[[Reply], None],
        *,
        allow_private: bool,
        limits: DownloadLimits | None = None,
    ) -> None:
        setup = DownloadSetup(
            start=[page_url(url) for url in settings.start],
            user_agent=credentials.user_agent(),
            delay=settings.delay,
            allow_private=allow_private,
            headers=credentials.headers_by_origin(settings),
            proxy=credentials.proxy(settings),
            limits=limits or LIMITS,
            browser=find_chromium() if settings.render else "",
            scope=settings.scope,
            form=settings.form,
            login=settings.request.login,
        )
        self._answered = answered
        is_unpaced = settings.delay == 0 and not settings.render
        self._most, self._widest = (128, 512) if is_unpaced else (16, 16)
        """The window widens by a page with each reply, as the size of the site's pages becomes known."""
        self._large_page = 0.0
        self._child = Child(PROCESS, list[Reply], inbox, self._received, self._ended)
        self._child.send(setup)

    @property
    def window(self) -> int:
        """How many pages should be under way at once: enough to keep every process busy, and fewer if they are big."""
        return max(2, min(self._most, int(_BYTES_IN_FLIGHT / (self._large_page + 1))))

    def order(self, requests: Sequence[PageRequest]) -> None:
        if requests:
            self._child.send(requests)

    def close(self) -> None:
        self._child.close()

    def _received(self, replies: list[Reply]) -> None:
        for reply in replies:
            self._large_page = max(len(reply.body), self._large_page * 0.95)
            self._most = min(self._most + 1, self._widest)
            self._answered(reply)

    def _ended(self) -> None:
        raise CrawlError(f"the download process stopped ({self._child.cause_of_death()[1]}). Run the command again.")
