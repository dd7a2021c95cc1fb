"""When a host may be asked next."""

import asyncio
import time
from email.utils import mktime_tz, parsedate_tz

from tabletrail.crawler.download.failures import Refused

_LEAST_ADAPTIVE_GAP, _MOST_ADAPTIVE_GAP = 0.25, 10.0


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
        self.timeouts = 0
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
        """Waits until the host may be asked, and returns the time."""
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
        self.failures = self.timeouts = 0
        self._penalty = self._penalty * 0.97 if self._penalty > 0.005 else 0.0

    def back_off(self, seconds: float) -> None:
        """Pauses the host, and slows it down afterwards. The requests of one burst count once."""
        now = time.monotonic()
        if now >= self._paused_until:
            self._penalty = min(max(self._penalty * 2, 0.05), _MOST_ADAPTIVE_GAP)
        self._paused_until = max(self._paused_until, now + seconds)

    def _next_start(self) -> float:
        return max(self._last_start + self.gap, self._paused_until)
