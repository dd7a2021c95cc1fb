"""Holds each request until its host may be asked, and tries again after a passing failure."""

import asyncio
import time
from typing import Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from tabletrail.crawler.download.failures import Dropped, Refused, Unreachable
from tabletrail.crawler.download.pace import Pace, retry_after
from tabletrail.crawler.download.responses import header
from tabletrail.crawler.download.spider import DownloadSpider

_PASSING_STATUSES = {408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524}
_RETRIES_WHEN_ASKED_TO_WAIT = 5
_FAILURES_THAT_END_RETRIES = 10
_TIMEOUTS_THAT_END_A_HOST = 20


class PolitenessMiddleware:
    def __init__(self, spider: DownloadSpider) -> None:
        self._spider = spider
        self._limits = spider.setup.limits

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(DownloadSpider, crawler.spider))

    async def process_request(self, request: Request) -> None:
        request.meta["started"] = await self._spider.pace(request.url).enter()

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        pace = self._spider.pace(request.url)
        pace.leave(request.meta.pop("started"))
        if response.status not in _PASSING_STATUSES:
            pace.succeeded()
            return response
        asked = retry_after(header(response, "Retry-After"), header(response, "Date"), time.time())
        if asked is None and response.status != 429:
            return await self._retry(request, pace) or response
        return self._retry_later(request, pace, asked) or response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if "started" not in request.meta:
            return None
        pace = self._spider.pace(request.url)
        pace.leave(request.meta.pop("started"))
        retry = await self._retry(request, pace) if isinstance(exception, Dropped) else None
        if not retry and isinstance(exception, Unreachable):
            _note_timeout(pace, Refused(f"not asked, as the host had stopped answering: {exception.reason}"))
        return retry

    async def _retry(self, request: Request, pace: Pace) -> Request | None:
        if request.meta.get("once"):
            return None
        tries, waits = request.meta.get("tries", 0), self._limits.retry_seconds
        if tries >= len(waits) or pace.failures >= _FAILURES_THAT_END_RETRIES:
            pace.failures += 1
            return None
        await asyncio.sleep(waits[tries])
        return _again(request)

    def _retry_later(self, request: Request, pace: Pace, asked: float | None) -> Request | None:
        tries = request.meta.get("tries", 0)
        if asked is not None and asked > self._limits.longest_wait_seconds:
            pace.abandoned = Refused(f"the host asks for a wait of {asked:,.0f} s (Retry-After)", "postponed")
            raise Refused(pace.abandoned.reason, "postponed")
        pace.back_off(self._limits.retry_seconds[0] * 2**tries if asked is None else asked)
        if tries < _RETRIES_WHEN_ASKED_TO_WAIT and pace.failures < _FAILURES_THAT_END_RETRIES:
            return _again(request)
        pace.failures += 1
        # Each such page has already held the whole host up several times.
        _note_timeout(pace, Refused("not asked, as the host kept refusing requests as too many", "postponed"), 5)
        return None


def _again(request: Request) -> Request:
    return request.replace(meta=request.meta | {"tries": request.meta.get("tries", 0) + 1})


def _note_timeout(pace: Pace, reason: Refused, weight: int = 1) -> None:
    pace.timeouts += weight
    if pace.timeouts >= _TIMEOUTS_THAT_END_A_HOST:
        pace.abandoned = pace.abandoned or reason
