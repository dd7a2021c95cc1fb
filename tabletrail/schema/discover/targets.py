"""Resolves links to targets, and shares out each page's record sets among the fragments that rows link to."""

from collections import defaultdict
from urllib.parse import unquote

from msgspec import Struct

from tabletrail.graph.model import SitePage
from tabletrail.graph.requests import is_form_key
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.schema.discover.parts import Part, Row
from tabletrail.schema.discover.shapes import Shape


class Target(Struct, frozen=True, eq=False):
    """What a link leads to: a page with its continuations, or the section or row that a fragment selects."""

    url: str
    fragment: str
    page: SitePage | None
    """None if it was not read."""


class Targets:
    """Hands out the one `Target` for each page and fragment."""

    def __init__(self, graph: SiteGraph, shapes: list[Shape]) -> None:
        self.graph = graph
        self.rows: dict[Target, Row] = {}
        """The targets that are one row of a record set."""
        self._targets: dict[tuple[str, str], Target] = {}
        self._by_link: dict[str, Target] = {}
        self._of: dict[Part, Target] = {}
        self._parts: dict[Target, list[Part]] = defaultdict(list)
        self._anchored: dict[tuple[str, str], Target] = {}
        selecting = {each for shape in shapes for key in shape.link_keys for each in self._fragments(shape, key)}
        for part in (part for shape in shapes for part in shape.rows):
            self._assign(part, selecting)
        for url, fragment, page in selecting:
            self._get(url, fragment, page)

    def find(self, link: str) -> Target:
        """The narrowest target that a link names."""
        target = self._by_link.get(link)
        if target is None:
            url, fragment, page = self._split(link)
            target = self._targets.get((url, fragment)) or self._anchored.get((url, fragment))
            target = self._by_link[link] = target or self._get(url, "", page)
        return target

    def whole(self, page: SitePage) -> Target:
        """A page as a target. It holds the record sets that no fragment selects."""
        return self._get(page.first.url, "", page.first)

    def of(self, part: Part) -> Target:
        return self._of.get(part) or self.whole(part.page)

    def parts(self, target: Target) -> list[Part]:
        return self._parts.get(target, [])

    def _split(self, link: str) -> tuple[str, str, SitePage | None]:
        page = self.graph.page(link)
        url, _, fragment = link.partition("#")
        if is_form_key(link) or (page and "#" in page.url):
            url, fragment = link, ""
        return (page.first.url if page else self.graph.resolve(url)), unquote(fragment), page and page.first

    def _get(self, url: str, fragment: str, page: SitePage | None) -> Target:
        target = self._targets.get((url, fragment))
        if target is None:
            target = self._targets[url, fragment] = Target(url, fragment, page)
        return target

    def _fragments(self, shape: Shape, key: str) -> list[tuple[str, str, SitePage | None]]:
        """The fragments of a column's links that may take record sets from their page.

        They count only in a column that uses them to tell things on one page apart: `#top` on every link does not.
        """
        if not any("#" in link for _, links in shape.links(key) for link in links):
            return []
        found = [(part, *self._split(link)) for (part, _), links in shape.links(key) for link in links]
        by_page = defaultdict(set)
        for _, url, fragment, _ in found:
            by_page[url].add(fragment)
        tells_apart = any(len(fragments) > 1 for fragments in by_page.values())
        selecting = []
        for part, url, fragment, page in found:
            is_on_own_page = page is part.page.first and fragment not in part.anchors
            if fragment and (is_on_own_page or (tells_apart and (page is None or page.depth > part.page.depth))):
                selecting.append((url, fragment, page))
        return selecting

    def _assign(self, part: Part, selecting: set[tuple[str, str, SitePage | None]]) -> None:
        page = part.page.first
        fragment = next((anchor for anchor in part.anchors if (page.url, anchor, page) in selecting), "")
        target = self._of[part] = self._get(page.url, fragment, page)
        self._parts[target].append(part)
        for anchor in part.anchors:
            self._anchored.setdefault((page.url, anchor), target)
        for anchor, row in (part.row_anchors or {}).items():
            self.rows.setdefault(self._get(page.url, anchor, page), (part, row))
