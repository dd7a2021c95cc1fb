"""Removes the site's own name from its pages' titles and headings, so that what is left names the page."""

import re
from collections import Counter

from tabletrail.graph.model import SitePage
from tabletrail.schema.discover.parts import Part

TITLE_BREAK = re.compile(r"\s+[|·•–—-]\s+|\s*::\s*")
LEAST_PAGES = 3


def remove_banners(stops: list[SitePage], parts: list[Part]) -> None:
    """A banner is text that the start page shares with most pages behind its links."""
    heads = [stop for stop in stops if stop.first is stop]
    counts = Counter(text for stop in heads if stop.depth for text in _texts(stop))
    linked = sum(stop.depth > 0 for stop in heads)
    banners = {text for text in _texts(heads[0]) if 2 * counts[text] > linked >= LEAST_PAGES} if heads else set()
    for page in (stop.page for stop in stops):
        page.title = next((piece for piece in TITLE_BREAK.split(page.title) if piece not in banners), "")
        if page.heading in banners or not page.heading:
            page.heading = page.title
    for part in parts:
        if part.heading in banners:
            part.heading = ""


def _texts(stop: SitePage) -> set[str]:
    return {stop.page.heading, *TITLE_BREAK.split(stop.page.title)} - {""}
