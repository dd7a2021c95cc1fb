"""Checks of values that may come from a site file, the command line or the environment."""

import re
from urllib.parse import urlsplit

from tabletrail.errors import UsageError
from tabletrail.extract.urls import absolute

SITE_NAME = re.compile(r"(?!_|pg_)\w[\w-]*")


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
