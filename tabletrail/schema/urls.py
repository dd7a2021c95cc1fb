"""What the form of a URL says about its page."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

NUMBER = re.compile(r"\d+")
SUFFIX = re.compile(r"\.\w{2,5}$")


def pattern(url: str) -> str:
    """The URL with what usually names one entity blanked: numbers, and its last query value or path segment."""
    parts = urlsplit(url)
    if parts.query:
        *pairs, (last, _) = parse_qsl(parts.query, keep_blank_values=True) or [("", "")]
        form = f"{parts.path}?{''.join(f'{key}={value}&' for key, value in pairs)}{last}=*"
    else:
        form = parts.path.rstrip("/").rpartition("/")[0] + "/*"
    return NUMBER.sub("0", form)


def origin(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def without_query(url: str) -> str:
    return url.partition("?")[0]


def last_word(url: str) -> str:
    """The last path segment that says something, or else the host."""
    parts = urlsplit(url)
    segments = [SUFFIX.sub("", unquote(segment)) for segment in parts.path.split("/")]
    words = [word for word in segments if word.strip("0123456789") and word.lower() not in ("index", "default", "page")]
    return words[-1] if words else parts.hostname or ""
