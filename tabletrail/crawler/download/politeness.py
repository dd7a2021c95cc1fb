"""Each host's pace, and retries."""

import asyncio
import time
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING, Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from tabletrail.crawler.download.failures import Dropped, Refused, Unreachable
from tabletrail.crawler.download.messages import DownloadLimits

if TYPE_CHECKING:
    from tabletrail.crawler.download.spider import PageSpider

_PASSING_STATUSES = {408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524}
_LEAST_ADAPTIVE_GAP, _MOST_ADAPTIVE_GAP = 0.25, 10.0
_RETRIES_WHEN_ASKED_TO_WAIT = 5
_FAILURES_THAT_END_RETRIES = 10
_SILENCES_THAT_END_A_HOST = 20


def retry_after(value: str, date: str, now: float) -> float | None:
    """The seconds that a Retry-After header asks for (RFC 9110 §10.2.3). A date counts from the server's own clock."""
    value = value.strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return float(value)
    try:
        if until := parsedate_tz(value):
            sent = parsedate_tz(date)
            return max(0.0, mktime_tz(until) - (mktime_tz(sent) if sent else now))
    except (OverflowError, ValueError):
        pass
    return None


class Pace:
    """When one host may be asked next. `delay` is the user's: None adapts to the host, and 0 does not wait."""

    def __init__(self, delay: float | None) -> None:
        self.crawl_delay = 0.0
        self.failures = 0
        """Pages in a row that failed despite retries."""
        self.silences = 0
        """The same, counting only those that got no answer, or HTTP 429."""
        self.abandoned: Refused | None = None
        self._delay = delay
        self._latency = self._penalty = self._paused_until = 0.0
        self._last_start = float("-inf")
        self._connections = asyncio.Semaphore(16 if delay == 0 else 2)
        self._queue = asyncio.Lock()

    @property
    def gap(self) -> float:
        """Seconds from the start of one request to the start of the next."""
        adaptive = min(max(self._latency, _LEAST_ADAPTIVE_GAP), _MOST_ADAPTIVE_GAP)
        return max(adaptive if self._delay is None else self._delay, self.crawl_delay, self._penalty)

    async def enter(self) -> float:
        """Waits for the host's turn, and returns the time."""
        await self._connections.acquire()
        async with self._queue:
            while not self.abandoned and (wait := self._next_start() - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            if self.abandoned:
                self._connections.release()
                raise Refused(self.abandoned.reason, self.abandoned.trouble)
            self._last_start = time.monotonic()
            return self._last_start

    def leave(self, started: float) -> None:
        self._connections.release()
        self._latency += (time.monotonic() - started - self._latency) / 3

    def succeeded(self) -> None:
        self.failures = self.silences = 0
        self._penalty = self._penalty * 0.97 if self._penalty > 0.005 else 0.0

    def back_off(self, seconds: float) -> None:
        """Pauses the host, and slows it down afterwards. The requests of one burst count once."""
        now = time.monotonic()
        if now >= self._paused_until:
            self._penalty = min(max(self._penalty * 2, 0.05), _MOST_ADAPTIVE_GAP)
        self._paused_until = max(self._paused_until, now + seconds)

    def _next_start(self) -> float:
        return max(self._last_start + self.gap, self._paused_until)


class PolitenessMiddleware:
    def __init__(self, spider: "PageSpider") -> None:
        self._spider = spider
        self._limits: DownloadLimits = spider.setup.limits

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast("PageSpider", crawler.spider))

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
            _note_silence(pace, Refused(f"not asked, as the host had stopped answering: {exception.reason}"))
        return retry

    async def _retry(self, request: Request, pace: Pace) -> Request | None:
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
        _note_silence(pace, Refused("not asked, as the host kept refusing requests as too many", "postponed"), 5)
        return None


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode(errors="replace")


def _again(request: Request) -> Request:
    return request.replace(meta=request.meta | {"tries": request.meta.get("tries", 0) + 1})


def _note_silence(pace: Pace, verdict: Refused, weight: int = 1) -> None:
    pace.silences += weight
    if pace.silences >= _SILENCES_THAT_END_A_HOST:
        pace.abandoned = pace.abandoned or verdict
