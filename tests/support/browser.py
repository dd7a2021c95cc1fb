"""Tests in a real browser are skipped where there is none, except in CI, which installs one."""

import os

import pytest

from tabletrail.crawler.render.chromium import find_chromium
from tabletrail.errors import CrawlError


def _is_missing():
    try:
        return not find_chromium()
    except CrawlError:
        return not os.environ.get("CI")


needs_chromium = pytest.mark.skipif(_is_missing(), reason="needs Chromium")
