"""robots.txt by RFC 9309. Scrapy's middleware parses error pages as rules, and allows everything after a failure."""

import asyncio
import time
from typing import NamedTuple, Self, cast

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler

from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.responses import location
from tabletrail.crawler.download.spider import DownloadSpider
from tabletrail.extract.urls import absolute, origin_of, without_fragment

_AGENT = "tabletrail"
_REDIRECTS = 5  # §2.3.1.2
_RULES_SECONDS = 24 * 3600  # §2.4
_FAILURE_SECONDS = 60


class _Robots(NamedTuple):
    expires: float
    rules: Protego | None = None
    failure: Refused | None = None


class RobotsMiddleware:
    def __init__(self, spider: DownloadSpider) -> None:
        self._spider = spider
        self._robots: dict[str, asyncio.Task[_Robots]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(DownloadSpider, crawler.spider))

    async def process_request(self, request: Request) -> None:
        if request.meta.get("robots"):
            return
        origin = origin_of(request.url)
        task = self._robots.get(origin)
        if task is None or (task.done() and task.result().expires < time.monotonic()):
            task = self._robots[origin] = asyncio.create_task(self._load(origin))
        _, rules, failure = await task
        if failure:
            raise Refused(failure.reason, failure.trouble)
        # Wikis list their APIs here to keep search engines out, so only a ban on the whole site covers an API.
        if rules and not rules.can_fetch(f"{origin}/" if request.meta.get("api") else request.url, _AGENT):
            raise Refused("forbidden by robots.txt", "excluded")

    async def _load(self, origin: str) -> _Robots:
        try:
            rules = await self._download(f"{origin}/robots.txt")
            if rules and (delay := rules.crawl_delay(_AGENT)):
                self._slow_down(origin, delay)
        except Refused as failure:  # §2.3.1.4: if it is unreachable, everything is forbidden.
            return _Robots(time.monotonic() + _FAILURE_SECONDS, failure=failure)
        return _Robots(time.monotonic() + _RULES_SECONDS, rules)

    async def _download(self, url: str) -> Protego | None:
        for _ in range(_REDIRECTS + 1):
            response = await self._spider.download(Request(url, meta={"robots": True, "verbatim_url": True}))
            if response.status >= 500 or response.status == 429:
                raise Refused(f"robots.txt answers HTTP {response.status}, which forbids crawling for now")
            if 200 <= response.status < 300:
                return Protego.parse(response.body.decode("utf-8-sig", errors="replace"))
            if not (target := location(response) and absolute(url, location(response))):
                break
            url = without_fragment(target)
        return None  # §2.3.1.3: if there is none, everything is allowed.

    def _slow_down(self, origin: str, delay: float) -> None:
        asked = f"robots.txt of {origin} asks for {delay:g} s between requests"
        if delay > self._spider.setup.limits.longest_wait_seconds:
            raise Refused(f"{asked}, which is too long to crawl it")
        pace = self._spider.pace(f"{origin}/")
        if delay > pace.gap:
            self._spider.notices.append(asked)
        pace.crawl_delay = delay
