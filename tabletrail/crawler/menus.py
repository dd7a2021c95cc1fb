"""Cuts the plain links and small print out of a site's menus, which are often most of a page, before it is parsed.

A menu here is a <nav> before the page's <main>, or the <footer> right after it. Nothing in one is data, and a crawl
follows only its pagers. Each menu is looked through once, however many pages repeat it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import unescape

from stringzilla import find

from tabletrail.graph.pagers.markup import is_ordinary

_MAIN = re.compile(rb"<main[\s>]")
_NAV = re.compile(rb"<nav[\s>]")
_FOOTER = re.compile(rb"</main>(?:\s|</div>)*+(?=<footer[\s>])")
_ATTRIBUTES = rb'(?:\s+(?:class|id|title|target|aria-current)="[^"<>]*")*+'
_ITEM = re.compile(rb'<li%b>\s*<a%b\s+href="([^"<>#]+)"%b>([^<>]+)</a>\s*</li>' % ((_ATTRIBUTES,) * 3))
_SMALL_PRINT = re.compile(rb"<p%b>[^<>\d]{80,}+</p>" % _ATTRIBUTES)
_YEAR = re.compile(r"\d{4}")


def with_thin_menus(body: bytes) -> bytes:
    parts, done = list[bytes](), 0
    for start, end in _menus(body):
        parts += body[done:start], _thinned(body[start:end])
        done = end
    return b"".join([*parts, body[done:]])


def _menus(body: bytes) -> Iterator[tuple[int, int]]:
    """Where each starts and ends."""
    if not (main := _MAIN.search(body)):
        return
    end = 0
    while (nav := _NAV.search(body, end, main.start())) and (end := find(body, b"</nav>", nav.end(), main.start())) > 0:
        yield nav.start(), end
    if (footer := _FOOTER.search(body, main.end())) and (end := find(body, b"</footer>", footer.end())) > 0:
        yield footer.end(), end


@lru_cache(maxsize=32)
def _thinned(menu: bytes) -> bytes:
    """A class or an id that says "next" makes a pager of the only link in it, and a table is read wherever it is."""
    if b"next" in (lowered := menu.lower()) or b"<table" in lowered:
        return menu
    return _ITEM.sub(lambda item: b"" if _is_plain(item) else item[0], _SMALL_PRINT.sub(b"", menu))


def _is_plain(item: re.Match[bytes]) -> bool:
    """A label that is not UTF-8 cannot be judged here, and a year in one may give the page's dates their century."""
    href, label = (unescape(group.decode(errors="replace")) for group in item.groups())
    is_script = "javascript:" in href.lower()
    return not (is_script or "\ufffd" in label or _YEAR.search(label)) and is_ordinary(label, href)
