"""Checks of values that may come from a site file, the command line or the environment."""

import re
from datetime import timedelta
from urllib.parse import urlsplit

from tabletrail.errors import UsageError
from tabletrail.extract.urls import absolute

SITE_NAME = re.compile(r"(?!_|pg_)\w[\w-]*")
_DURATION = re.compile(r"(\d{1,9}(?:\.\d+)?) ?(s|sec|second|m|min|minute|h|hour|d|day|w|week)s?", re.ASCII)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_LONGEST_SECONDS = 100 * 365 * 86_400


def duration(text: str) -> timedelta:
    if text.strip() == "0":
        return timedelta()
    found = _DURATION.fullmatch(text.strip().lower())
    if not found or found[0].endswith("ms"):
        raise UsageError(f"{text!r} is not a length of time. Write a number and a unit, as in 30m, 12h, 7d or 2w.")
    return timedelta(seconds=min(float(found[1]) * _SECONDS[found[2][0]], _LONGEST_SECONDS))


def check_name(name: str) -> None:
    if not SITE_NAME.fullmatch(name) or len(name.encode()) > 63:
        raise UsageError(
            f"{name!r} cannot name a site. Use letters, digits and underscores, at most 63 bytes, "
            "and do not begin with _ or pg_."
        )


def proxy_url(given: str) -> str:
    url = given.strip() if "://" in given else f"http://{given.strip()}"
    if not absolute("", url) or urlsplit(url).path not in ("", "/"):
        raise UsageError("the proxy must be an HTTP or HTTPS one, written as http://[USER:PASSWORD@]HOST:PORT")
    return url
