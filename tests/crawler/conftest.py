import itertools

import pytest

from tabletrail.crawler.download import client
from tabletrail.crawler.download.messages import DownloadLimits
from tests.crawler.support import StoredSite

_numbers = itertools.count(1)


@pytest.fixture(autouse=True)
def limits(monkeypatch):
    """Retries come quickly in every test, and `limits(page_bytes=...)` lowers other limits."""

    def lower(**values):
        monkeypatch.setattr(client, "LIMITS", DownloadLimits(retry_seconds=(0.01, 0.02), **values))

    lower()
    return lower


@pytest.fixture
def stored(db):
    """`stored(url, depth=1)` registers a site that can then be gathered, run after run."""
    return lambda *start, **settings: StoredSite(db, f"site{next(_numbers)}", start, settings)
