"""What each page says of itself: its title, without the site's own name, and the values outside its records."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.graph.source import Source
from tabletrail.schema.discover.page_fields import page_fields

TITLE_BREAK = re.compile(r"\s+[|·•–—-]\s+|\s*::\s*")
LEAST_PAGES = 3


class Description(NamedTuple):
    title: str
    facts: Mapping[str, str]


def site_names(graph: SiteGraph) -> set[str]:
    """The headings and pieces of titles that the start page shares with most of the pages behind its links."""
    linked = [page for page in graph.pages if page.depth and page.first is page]
    if len(linked) < LEAST_PAGES:
        return set()
    counts = Counter(text for page in linked for text in _titles(page))
    return {text for text in _titles(graph.pages[0]) if 2 * counts[text] > len(linked)}


def describe(source: Source, graph: SiteGraph, names_of_site: set[str]) -> dict[SitePage, Description]:
    counts = Counter(text for page in graph.pages if page.first is page for text in _titles(page))

    def title(page: SitePage) -> str:
        """Its heading, unless several pages have that and its <title> says something rarer."""
        texts = [text for text in _titles(page) if text not in names_of_site]
        return min(texts, key=lambda text: max(counts[text], LEAST_PAGES - 1), default="")

    facts = dict(page_fields(source, graph))
    described = {page: Description(title(page), facts.get(page, page.page.facts)) for page in graph.pages}
    # Where the title is seldom the heading, as for a car's several versions, the heading is a fact of its own.
    differing = Counter(page.template for page in facts if page.page.heading != described[page].title)
    sizes = Counter(page.template for page in facts)
    return described | {
        page: described[page]._replace(facts={**own, "heading": page.page.heading})
        for page, own in facts.items()
        if 2 * differing[page.template] > sizes[page.template] and page.page.heading not in names_of_site
    }


def _titles(page: SitePage) -> list[str]:
    return list(dict.fromkeys(filter(None, [page.page.heading, *TITLE_BREAK.split(page.page.title)])))
