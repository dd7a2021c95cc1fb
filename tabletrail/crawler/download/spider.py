"""The spider of the download process. It parses nothing, and holds what Scrapy's components share."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any
from urllib.parse import urljoin, urlsplit

from aiohttp import CookieJar
from scrapy import Request, Spider
from scrapy.http import Response
from w3lib.url import safe_url_string

from tabletrail.config.settings import Settings
from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.guard import AddressGuard
from tabletrail.crawler.download.messages import REDIRECT_LOOP, DownloadSetup, Reply
from tabletrail.crawler.download.pace import Pace
from tabletrail.crawler.download.responses import as_reply, location, refresh_target
from tabletrail.extract.urls import absolute, origin_of, without_fragment
from tabletrail.graph.links.scope import SiteScope

_KEEP_THE_METHOD = (307, 308)


def new_cookie_jar() -> CookieJar:
    return CookieJar(unsafe=True, quote_cookie=False)  # `unsafe` only lets a host that is an IP address set cookies.


class DownloadSpider(Spider):
    """Runs `work`, whose requests go straight to the downloader: the parent process is the scheduler.

    The components know these keys of a request's `meta`:

    - `robots`: it asks for a robots.txt.
    - `api`: it calls a wiki's API.
    - `any_type`: its body is wanted even in a format that has no records.
    - `resource`: a page in the browser asked for it, so its reply is wanted whatever the status and type.
    - `once`: it may change the server's session, so it must not be repeated after a failure.
    - `cookies`: the jar to use in place of the spider's.
    """

    name = "downloads"

    def __init__(self, setup: DownloadSetup, work: Callable[["DownloadSpider"], Awaitable[None]]) -> None:
        super().__init__()
        self.setup, self._work = setup, work
        hosts = (urlsplit(url).hostname or "" for url in setup.start)
        self.guard = AddressGuard(hosts, allow_private=setup.allow_private)
        self.scope = SiteScope(Settings(start=setup.start, scope=setup.scope))
        self.cookies = new_cookie_jar()
        self.notices: list[str] = []
        self._paces: dict[str, Pace] = {}

    async def start(self) -> AsyncIterator[Any]:
        await self._work(self)
        return
        yield  # Scrapy wants a generator.

    def pace(self, url: str) -> Pace:
        host = origin_of(url).partition("://")[2].removeprefix("www.")
        if host not in self._paces:
            self._paces[host] = Pace(self.setup.delay)
        return self._paces[host]

    def check_scope(self, url: str, page: str) -> None:
        """Raises Refused unless a form on `page` may be sent to `url`, or redirect there."""
        if not self.scope.holds(absolute("", url) or url, absolute("", page) or page):
            raise Refused("its form leads off the site, or outside [scope]", "excluded")

    async def download(self, request: Request) -> Response:
        """Through the middleware to the handler. The engine's own way adds queues and signals that nothing uses."""
        downloader = self.crawler.engine.downloader
        result: Request | Response = request
        while isinstance(result, Request):
            result = await downloader.middleware.download_async(downloader.handlers.download_request_async, result)
        return result

    async def get(self, key: str, headers: dict[str, str], *, api: bool = False, any_type: bool = False) -> Reply:
        """A page, or the other page that it redirects to, which the parent decides whether to ask for."""
        url = page = without_fragment(key)
        meta = {"verbatim_url": True, "api": api, "any_type": any_type}
        for _ in range(self.setup.limits.redirects):
            response = await self.download(Request(url, headers=headers, meta=meta))
            if not (href := location(response) or refresh_target(response)):
                return as_reply(key, response)
            if not (target := absolute(url, href)):
                raise Refused("redirects to something other than a web page", "skipped")
            if without_fragment(target) != page:
                # A browser carries a route over to a target that has no fragment of its own.
                return Reply(key, response.status, redirect=target if "#" in target else target + key[len(page) :])
            url = as_spelled(url, href)  # The same page, with a session perhaps: the site wants it asked for this way.
        raise Refused(REDIRECT_LOOP)

    async def follow(self, request: Request, admit: Callable[[str], None]) -> Response:
        """The response at the end of any redirects. `admit` raises Refused for a URL that must not be asked for."""
        for _ in range(self.setup.limits.redirects):
            admit(request.url)
            response = await self.download(request)
            if not (href := location(response)):
                return response
            url, headers = as_spelled(request.url, href), request.headers.copy()
            if origin_of(url) != origin_of(request.url):
                for name in set(headers) - {b"Accept", b"Content-Type"}:
                    del headers[name]
            headers.pop("Cookie", None)  # The jar has any that the redirect set.
            if response.status in _KEEP_THE_METHOD:
                request = request.replace(url=url, headers=headers)
            else:
                headers.pop("Content-Type", None)
                request = request.replace(url=url, headers=headers, method="GET", body=b"")
        raise Refused(REDIRECT_LOOP)


def as_spelled(base: str, href: str) -> str:
    """Where `href` leads, with only its origin in normal form, which would drop a session's id from the rest."""
    if not (normal := absolute(base, href)):
        raise Refused("it leads to something other than a web page", "excluded")
    rest = urlsplit(safe_url_string(urljoin(base, href)))
    return origin_of(normal) + rest._replace(scheme="", netloc="", path=rest.path or "/", fragment="").geturl()
