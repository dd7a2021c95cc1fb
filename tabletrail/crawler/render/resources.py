"""Fetches what a page asks for, under the crawl's scope, robots rules, pace, credentials and address guard."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from scrapy import Request
from scrapy.http import Response
from w3lib.url import safe_url_string

from tabletrail.config.settings import Settings
from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.messages import DownloadSetup
from tabletrail.crawler.download.responses import header
from tabletrail.extract.urls import absolute, origin_of
from tabletrail.graph.links.scope import Scope, site_of

_REDIRECTS = (301, 302, 303, 307, 308)
_KEEP_THE_METHOD = (307, 308)
_OWN_HEADERS = (
    "accept-encoding",
    "connection",
    "content-length",
    "cookie",
    "host",
    "if-",
    "range",
    "sec-",
    "user-agent",
)
"""The crawler says these for itself, and a validator would bring a 304 with nothing to show."""
_CACHE_BYTES = 64 << 20


class Wish(NamedTuple):
    """A request as the browser made it."""

    url: str
    method: str
    headers: dict[str, str]
    body: bytes


class Resources:
    def __init__(self, setup: DownloadSetup, download: Callable[[Request], Awaitable[Response]]) -> None:
        self._setup, self._download = setup, download
        self._scope = Scope(Settings(start=setup.start, scope=setup.scope))
        self._shared: dict[tuple[str, str], asyncio.Task[Response]] = {}
        self._shared_bytes = 0

    async def shared(self, wish: Wish, page: str) -> Response:
        """For scripts and stylesheets, which a site's pages have in common: each is fetched once a run."""
        key = origin_of(page), wish.url
        if key not in self._shared:
            if self._shared_bytes > _CACHE_BYTES:
                self._shared, self._shared_bytes = {}, 0
            task = self._shared[key] = asyncio.create_task(self.fetch(wish, page))
            task.add_done_callback(lambda _: self._account_for(key, task))
        return await asyncio.shield(self._shared[key])

    async def fetch(self, wish: Wish, page: str) -> Response:
        """Redirects are followed here, since the browser would follow them past Playwright's interception."""
        url, method, body = wish.url, wish.method, wish.body
        headers = {name: value for name, value in wish.headers.items() if not name.startswith(_OWN_HEADERS)}
        for _ in range(self._setup.limits.redirects):
            url = self._admitted(url, page)
            meta = {"verbatim_url": True, "resource": True}
            response = await self._download(Request(url, method=method, headers=headers, body=body, meta=meta))
            if response.status >= 500 or response.status == 429:
                raise Refused(f"HTTP {response.status}")
            if response.status not in _REDIRECTS or not (location := header(response, "Location")):
                return response
            if response.status not in _KEEP_THE_METHOD:
                method, body = "GET", b""
            url, before = safe_url_string(urljoin(url, location)), url
            if origin_of(absolute("", url) or "") != origin_of(before):
                headers = {name: value for name, value in headers.items() if name in ("accept", "content-type")}
        raise Refused("redirects in a loop")

    def _admitted(self, url: str, page: str) -> str:
        """The URL as the page spelled it, with its origin in normal form."""
        if not (normal := absolute("", url)):
            raise Refused("it is not a web address", "excluded")
        origin, credentials = origin_of(normal), self._setup.headers
        if not self._scope.holds(normal, page):
            is_on_site = site_of(normal) in (*self._scope.sites, site_of(page))
            fix = (
                "[scope] allow or deny leaves it out"
                if is_on_site
                else "add it to [scope] hosts, or to extract with --host"
            )
            raise Refused(f"{site_of(normal)} is outside the scope; {fix}", "excluded")
        if credentials.get(origin) and credentials.get(origin) != credentials.get(origin_of(page)):
            raise Refused(f"a page on {site_of(page)} may not use the credentials for {site_of(normal)}", "excluded")
        return origin + urlsplit(url)._replace(scheme="", netloc="", fragment="").geturl()

    def _account_for(self, key: tuple[str, str], task: asyncio.Task[Response]) -> None:
        if task.cancelled() or task.exception():
            self._shared.pop(key, None)
        else:
            self._shared_bytes += len(task.result().body)
