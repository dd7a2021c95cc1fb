"""Fetches the stylesheets that a site's pages link on their own host, as they may hide text.

A page waits for its sheets before it is read, so the order in which pages and sheets arrive changes nothing.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from tabletrail.crawler.download.messages import PageRequest, Reply
from tabletrail.extract.html.document import Document, stylesheet_links
from tabletrail.extract.html.stylesheet import essentials
from tabletrail.extract.urls import without_fragment, without_query
from tabletrail.store.pages.protocols import PageStore

MOST_STYLESHEETS = 50
"""In one run. A site that gives each page a sheet of its own must not double the crawl."""

_MOST_REDIRECTS = 3
_HEAD_BYTES = 128 << 10
_TAG = re.compile(rb"<(?:(?i:base)\s|(?i:link)\s(?=[^<>]*(?i:stylesheet)))[^<>]*>")


def sheets_of(body: bytes, url: str, known: Mapping[str, str]) -> dict[str, str]:
    """Those of the known sheets that a page links."""
    return {sheet: known[sheet] for sheet in linked_urls(body, url) if known.get(sheet)} if known else {}


def linked_urls(body: bytes, url: str) -> tuple[str, ...]:
    """This runs for every page in the crawl's one loop, so it parses only the tags that matter."""
    tags = b"".join(_TAG.findall(body, 0, _HEAD_BYTES))
    return _linked(tags, without_query(without_fragment(url)).rpartition("/")[0] + "/") if tags else ()


@lru_cache(maxsize=256)
def _linked(tags: bytes, folder: str) -> tuple[str, ...]:
    document = Document(LexborHTMLParser(tags.decode(errors="replace")), folder, "utf-8")
    urls = filter(None, map(document.link, stylesheet_links(document)))
    return tuple(url for url in dict.fromkeys(urls) if _on_one_host(url, folder))


def _on_one_host(one: str, other: str) -> bool:
    return urlsplit(one).netloc == urlsplit(other).netloc


class Stylesheets:
    """Asks for each sheet once a run. One that cannot be had stays as it was stored."""

    def __init__(self, store: PageStore, order: Callable[[list[PageRequest]], None]) -> None:
        self._store, self._order = store, order
        self._known = store.stylesheets()
        self._asked: set[str] = set()
        self._pending: dict[str, list[str]] = {}
        """For each sheet under way, the addresses at which it has been asked for."""
        self._waiting: list[tuple[tuple[str, ...], Callable[[], None]]] = []

    def with_sheets(self, page: Reply, go_on: Callable[[dict[str, str]], None]) -> None:
        """Calls `go_on` with the page's sheets, at once or when the last of them has come."""
        urls = linked_urls(page.body, page.url)
        for url in urls:
            if url not in self._asked and len(self._asked) < MOST_STYLESHEETS:
                self._asked.add(url)
                self._ask(url, without_fragment(url))
        self._waiting.append((urls, lambda: go_on({url: self._known[url] for url in urls if self._known.get(url)})))
        self._release(len(self._waiting) - 1)

    def answered(self, reply: Reply) -> bool:
        """False if the reply is not to a request for a sheet."""
        url = next((url for url, hops in self._pending.items() if hops[-1] == reply.url), None)
        if url is None:
            return False
        if reply.redirect and _on_one_host(reply.redirect, url) and len(self._pending[url]) <= _MOST_REDIRECTS:
            self._ask(url, without_fragment(reply.redirect))
            return True
        del self._pending[url]
        if not (reply.trouble or reply.redirect or reply.body.lstrip().startswith(b"<")):
            self._known[url] = essentials(reply.body.decode("utf-8-sig", "replace").replace("\0", ""))
            self._store.save_stylesheet(url, self._known[url])
        self._release(0)
        return True

    def _ask(self, url: str, address: str) -> None:
        self._pending.setdefault(url, []).append(address)
        self._order([PageRequest(address, stylesheet=True)])

    def _release(self, start: int) -> None:
        waiting, self._waiting[start:] = self._waiting[start:], []
        for urls, go_on in waiting:
            if self._pending.keys().isdisjoint(urls):
                go_on()
            else:
                self._waiting.append((urls, go_on))
