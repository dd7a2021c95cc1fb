"""Cuts the plain links out of a site's menus, which are often most of a page's elements, before the page is parsed.

A menu here is a <nav> before the page's <main>. Nothing in one is data, and a crawl follows only its pagers. Each menu
is looked through once, however many pages repeat it.
"""

import re
from functools import lru_cache
from html import unescape

from tabletrail.graph.pagers.markup import is_ordinary

_MAIN = re.compile(rb"<main[\s>]")
_NAV = re.compile(rb"<nav[\s>]")
_ATTRIBUTES = rb'(?:\s+(?:class|id|title|target|aria-current)="[^"<>]*")*+'
_ITEM = re.compile(rb'<li%b>\s*<a%b\s+href="([^"<>#]+)"%b>([^<>]+)</a>\s*</li>' % ((_ATTRIBUTES,) * 3))
_YEAR = re.compile(r"\d{4}")


def without_menu_links(body: bytes) -> bytes:
    if not (main := _MAIN.search(body)):
        return body
    parts, done = list[bytes](), 0
    while (nav := _NAV.search(body, done, main.start())) and (end := body.find(b"</nav>", nav.end(), main.start())) > 0:
        parts += body[done : nav.start()], _thinned(body[nav.start() : end])
        done = end
    return b"".join([*parts, body[done:]])


@lru_cache(maxsize=32)
def _thinned(menu: bytes) -> bytes:
    """A class or an id that says "next" makes a pager of the only link in it, so such a menu stays whole."""
    return menu if b"next" in menu.lower() else _ITEM.sub(lambda item: b"" if _is_plain(item) else item[0], menu)


def _is_plain(item: re.Match[bytes]) -> bool:
    """A label that is not UTF-8 cannot be judged here, and a year in one may give the page's dates their century."""
    href, label = (unescape(group.decode(errors="replace")) for group in item.groups())
    is_script = "javascript:" in href.lower()
    return not (is_script or "\ufffd" in label or _YEAR.search(label)) and is_ordinary(label, href)
