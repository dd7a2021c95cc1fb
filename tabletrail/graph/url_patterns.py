"""What the form of a URL says about its page."""

import re
from collections.abc import Collection
from os.path import commonprefix
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from tabletrail.extract.urls import without_query

NUMBER = re.compile(r"\d+")
SUFFIX = re.compile(r"\.\w{2,5}$")
_INDEX_FILE = re.compile(r"(?<=/)index\.html?$")
_QUERY_VALUE = re.compile(r"=[^&]*")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]")
_TOKEN = re.compile(r"[^\W_]+|.")


class UrlFamily(NamedTuple):
    """What some URLs have in common, from their paths on."""

    prefix: str
    suffix: str
    slashes: frozenset[int]

    def __str__(self) -> str:
        return f"{self.prefix}…{self.suffix}"

    def holds(self, url: str) -> bool:
        path = path_of(url)
        return path.startswith(self.prefix) and path.endswith(self.suffix) and path.count("/") in self.slashes

    def own_part(self, url: str) -> str:
        """What tells one of the URLs from the others."""
        return path_of(url).removeprefix(self.prefix).removesuffix(self.suffix)

    def regex(self) -> str:
        return f"//[^/]+{re.escape(self.prefix)}.+{re.escape(self.suffix)}$"


def family(urls: Collection[str]) -> UrlFamily:
    paths = [path_of(url) for url in urls]
    prefix = "".join(commonprefix([_TOKEN.findall(min(paths)), _TOKEN.findall(max(paths))]))  # noqa: RUF071
    endings = [path[len(prefix) :][::-1] for path in paths]
    suffix = "".join(commonprefix([_TOKEN.findall(min(endings)), _TOKEN.findall(max(endings))]))  # noqa: RUF071
    return UrlFamily(prefix, suffix[::-1], frozenset(path.count("/") for path in paths))


def section(url: str) -> str:
    """A rough key for URLs of one kind: the first folder, the number of segments, and the parameters' names."""
    path, _, query = path_of(url).partition("?")
    segments = _INDEX_FILE.sub("", path).strip("/").split("/")
    folder = blank_numbers(segments[0]) if len(segments) > 1 or query else ""
    return f"{folder} {len(segments)} {_QUERY_VALUE.sub('', query)}"


def as_folder(url: str) -> str:
    """The path that the pages below this one begin with."""
    return _INDEX_FILE.sub("", without_query(path_of(url))).rstrip("/") + "/"


def path_of(url: str) -> str:
    """With the query."""
    return url[url.index("/", 8) :]


def pattern(url: str) -> str:
    """The URL with what usually names one entity blanked: numbers, and its last query value or path segment."""
    path, _, query = path_of(url).partition("?")
    if query:
        return blank_numbers(f"{path}?{query.rpartition('=')[0]}=*")
    return blank_numbers(path.rstrip("/").rpartition("/")[0] + "/*")


def blank_numbers(text: str) -> str:
    return NUMBER.sub("0", text)


def squeezed(text: str) -> str:
    """Its letters and digits in lower case, so that nextPage, next_page and "Next page" are equal."""
    return _NOT_ALPHANUMERIC.sub("", text.lower())


def last_word(url: str) -> str:
    """The last path segment that says something, or else the host."""
    parts = urlsplit(url)
    segments = [SUFFIX.sub("", unquote(segment)) for segment in parts.path.split("/")]
    words = [word for word in segments if word.strip("0123456789") and word.lower() not in ("index", "default", "page")]
    return words[-1] if words else parts.hostname or ""
