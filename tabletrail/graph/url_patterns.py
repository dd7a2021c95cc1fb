"""What the form of a URL says about its page."""

import re
from urllib.parse import unquote, urlsplit

from tabletrail.extract.urls import origin_of

NUMBER = re.compile(r"\d+")
SUFFIX = re.compile(r"\.\w{2,5}$")


def pattern(url: str) -> str:
    """The URL with what usually names one entity blanked: numbers, and its last query value or path segment."""
    path, _, query = url[len(origin_of(url)) :].partition("?")
    if query:
        return NUMBER.sub("0", f"{path}?{query.rpartition('=')[0]}=*")
    return NUMBER.sub("0", path.rstrip("/").rpartition("/")[0] + "/*")


def without_query(url: str) -> str:
    return url.partition("?")[0]


def last_word(url: str) -> str:
    """The last path segment that says something, or else the host."""
    parts = urlsplit(url)
    segments = [SUFFIX.sub("", unquote(segment)) for segment in parts.path.split("/")]
    words = [word for word in segments if word.strip("0123456789") and word.lower() not in ("index", "default", "page")]
    return words[-1] if words else parts.hostname or ""
