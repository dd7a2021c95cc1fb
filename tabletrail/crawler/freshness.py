"""When a stored page must be asked for again, and when its validators may be used."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from zlib import crc32

from tabletrail.graph.requests import Request
from tabletrail.store.pages.records import PageRecord

VALIDATOR_LIFE = timedelta(days=30)
"""A server may answer 304 for a page that has changed, so every page is fetched whole at least this often."""


class Freshness:
    """`max_age` spares detail pages that were read within it, except those `in_doubt`.

    With `refetch` nothing stored is trusted.
    """

    def __init__(self, max_age: timedelta | None, in_doubt: Collection[str], *, refetch: bool) -> None:
        self._now = datetime.now(UTC)
        self._in_doubt = in_doubt
        self._max_age, self._refetch = None if refetch else max_age, refetch

    def is_recent(self, page: PageRecord, request: Request) -> bool:
        """Whether a page needs no request in this crawl. The caller knows whether it is a list."""
        if self._max_age is None or request.version is None or request.searched or page.url in self._in_doubt:
            return False
        is_settled = page.state in ("read", "redirect", "gone", "skipped")
        return is_settled and page.version == request.version and self._is_within(page.read_at, self._max_age, page.url)

    def trusts_validators(self, page: PageRecord) -> bool:
        return not self._refetch and self._is_within(page.body_at, VALIDATOR_LIFE, page.url)

    def _is_within(self, moment: datetime | None, limit: timedelta, url: str) -> bool:
        """Each page has its own limit, from half the given one up, so that they do not all fall due in one run."""
        share = 1 - crc32(url.encode()) / 2**33
        return moment is not None and self._now - moment < limit * share
