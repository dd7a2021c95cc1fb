"""Fetches what a page asks for, under the crawl's scope, robots rules, pace, credentials and address guard."""

import asyncio
from typing import NamedTuple

from scrapy import Request
from scrapy.http import Response

from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.spider import DownloadSpider, as_spelled, new_cookie_jar
from tabletrail.extract.urls import absolute, origin_of
from tabletrail.graph.links.scope import compile_patterns, site_of

# The crawler says these for itself, and a validator would bring a 304 with nothing to show.
_OWN_HEADERS = ("accept-encoding", "connection", "content-length", "host", "if-", "range", "sec-", "user-agent")
_CACHE_BYTES = 64 << 20


class BrowserRequest(NamedTuple):
    url: str
    method: str
    headers: dict[str, str]
    body: bytes


Exchange = tuple[BrowserRequest, Response]


class Resources:
    def __init__(self, spider: DownloadSpider) -> None:
        self._spider = spider
        self._denied = compile_patterns(spider.setup.scope.deny)
        self._shared: dict[tuple[str, str], asyncio.Task[Response]] = {}
        self._shared_bytes = 0

    async def shared(self, request: BrowserRequest, page: str) -> Response:
        """For scripts and stylesheets, which a site's pages have in common: each is fetched once a run."""
        key = origin_of(page), request.url
        if key not in self._shared:
            if self._shared_bytes > _CACHE_BYTES:
                self._shared, self._shared_bytes = {}, 0
            task = self._shared[key] = asyncio.create_task(self.fetch(request, page, any_host=True))
            task.add_done_callback(lambda _: self._account_for(key, task))
        return await asyncio.shield(self._shared[key])

    async def fetch(self, request: BrowserRequest, page: str, *, any_host: bool = False) -> Response:
        """Redirects are followed here, since the browser would follow them past Playwright's interception."""
        url = as_spelled(page, request.url)
        headers = {name: value for name, value in request.headers.items() if not name.startswith(_OWN_HEADERS)}
        meta: dict[str, object] = {"verbatim_url": True, "resource": True}
        if not self.is_on_site(url, page):
            headers, meta["cookies"] = {"accept": headers.get("accept", "*/*")}, new_cookie_jar()
        sent = Request(url, method=request.method, headers=headers, body=request.body, meta=meta)
        response = await self._spider.follow(sent, lambda hop: self._admit(hop, page, any_host=any_host))
        if response.status >= 500 or response.status == 429:
            raise Refused(f"HTTP {response.status}")
        return response

    def is_on_site(self, url: str, page: str) -> bool:
        return bool((normal := absolute("", url)) and self._spider.scope.is_on_site(normal, page))

    def _admit(self, spelled: str, page: str, *, any_host: bool) -> None:
        url, credentials = absolute("", spelled) or spelled, self._spider.setup.headers
        if self.is_on_site(url, page):
            is_allowed = self._spider.scope.holds(url, page)
        elif any_host:
            is_allowed = not any(pattern.search(url) for pattern in self._denied)
        else:
            fix = "add it to [scope] hosts, or to extract with --host"
            raise Refused(f"{site_of(url)} is outside the scope; {fix}", "excluded")
        if not is_allowed:
            raise Refused(f"[scope] allow or deny leaves out something on {site_of(url)}", "excluded")
        if credentials.get(origin_of(url)) and credentials.get(origin_of(url)) != credentials.get(origin_of(page)):
            raise Refused(f"a page on {site_of(page)} may not use the credentials for {site_of(url)}", "excluded")

    def _account_for(self, key: tuple[str, str], task: asyncio.Task[Response]) -> None:
        # A host that a page can do without is not asked again after a failure, which may have taken long.
        if task.cancelled() or (task.exception() and self.is_on_site(key[1], f"{key[0]}/")):
            self._shared.pop(key, None)
        elif not task.exception():
            self._shared_bytes += len(task.result().body)
