"""Query parameters that carry no meaning, such as a session's id or a cache buster."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from tabletrail.extract.urls import without_fragment
from tabletrail.graph.source import PageOutline

_TOKEN = re.compile(r"[?&]([^=&#]+)=((?=[^&#]*\d)(?:[0-9a-fA-F]{6,}|[\w-]{12,}|0\.\d{6,}))(?=[&#]|$)")
_USUAL_NAME = re.compile(r"_+\w*|s|t|r|ts|cb|\w*(?:sid|sess|token|nonce|cache|ra?nd|stamp)\w*", re.IGNORECASE)


def without_parameters(url: str, names: Collection[str]) -> str:
    address, hash_sign, fragment = url.partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair.partition("=")[0] not in names)
    return f"{path}?{kept}{hash_sign}{fragment}" if kept else f"{path}{hash_sign}{fragment}"


class Suspects:
    """Finds the parameters worth testing: those that look random, and that links do not need to be told apart."""

    def __init__(self, start: list[str]) -> None:
        self._settled = {name for url in start for name, _ in _TOKEN.findall(url)}
        self._first_seen: dict[tuple[str, str], str] = {}

    def note(self, earlier: PageOutline) -> None:
        """Remembers the links that a page had in the last crawl."""
        for name, urls in _by_parameter(earlier).items():
            for url in urls:
                self._first_seen.setdefault((name, without_parameters(url, [name])), url)

    def in_page(self, outline: PageOutline) -> Iterator[tuple[str, str]]:
        """Each parameter once, with a link that has it."""
        for name, urls in _by_parameter(outline).items():
            bare = {without_parameters(url, [name]): url for url in urls}
            if name in self._settled or len(bare) * 2 <= len(urls):
                continue
            has_changed = any(self._first_seen.setdefault((name, key), url) != url for key, url in bare.items())
            # Without its only parameter, a lone URL may show a default record, which could be this very one.
            is_testable = len(bare) > 1 or "?" in next(iter(bare))
            if is_testable and (has_changed or _USUAL_NAME.fullmatch(name)):
                self._settled.add(name)
                yield name, next(iter(urls))


def _by_parameter(outline: PageOutline) -> dict[str, dict[str, None]]:
    urls: dict[str, dict[str, None]] = defaultdict(dict)
    for link in outline.follow:
        if link.kind in ("row", "pager", "chosen") and "?" in link.url:
            for name, _ in _TOKEN.findall(without_fragment(link.url)):
                urls[name][link.url] = None
    return urls
