"""Resolves links to targets, and shares out each page's tables among the fragments that rows link to."""

from collections import defaultdict
from urllib.parse import unquote

from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.schema.discover.parts import Part, Row, Shape, Target


class Targets:
    def __init__(self, trail: SiteGraph, shapes: list[Shape]) -> None:
        self.trail = trail
        self._targets: dict[tuple[str, str], Target] = {}
        self._anchored: dict[tuple[SitePage, str], Part] = {}
        self._rows: dict[tuple[SitePage, str], Row] = {}
        selecting: set[tuple[str, str]] = set()
        for shape in shapes:
            for key in shape.link_keys():
                selecting |= self._note_fragments(shape, key)
        for shape in shapes:
            for part in shape.parts:
                self._assign(part, selecting)

    def find(self, link: str) -> Target:
        """The narrowest target that a link names."""
        url, fragment, stop = self._split(link)
        if stop and (stop, fragment) in self._rows:
            target = self._get(url, fragment, stop)
            target.entity = self._rows[stop, fragment]
            return target
        if (url, fragment) in self._targets:
            return self._targets[url, fragment]
        if stop and (stop, fragment) in self._anchored:
            return self._anchored[stop, fragment].target
        return self._get(url, "", stop)

    def page(self, target: Target) -> Target:
        """The whole page of a target, which holds the tables that no fragment selects."""
        return self._get(target.url, "", target.stop)

    def _split(self, link: str) -> tuple[str, str, SitePage | None]:
        url, _, fragment = link.partition("#")
        stop = self.trail.page(url)
        return (stop.first.url if stop else self.trail.resolve(url)), unquote(fragment), stop and stop.first

    def _get(self, url: str, fragment: str, stop: SitePage | None) -> Target:
        target = self._targets.get((url, fragment))
        if target is None:
            label = self.trail.local(f"{url}#{fragment}" if fragment else url)
            target = self._targets[url, fragment] = Target(url, fragment, stop, label=label)
        return target

    def _note_fragments(self, shape: Shape, key: str) -> set[tuple[str, str]]:
        """Makes targets of a column's fragments, and returns those that may take tables from their page.

        Fragments count only in a column that uses them to tell things on one page apart: `#top` on every link does not.
        """
        if not any("#" in link for _, links in shape.links(key) for link in links):
            return set()
        found = [(part, *self._split(link)) for (part, _), links in shape.links(key) for link in links]
        by_page = defaultdict(set)
        for _, url, fragment, _ in found:
            by_page[url].add(fragment)
        if all(len(fragments) == 1 for fragments in by_page.values()):
            found = [link for link in found if link[3] is link[0].stop.first]
        selecting = set()
        for part, url, fragment, stop in found:
            on_own_page = stop is part.stop.first and fragment not in part.anchors
            if fragment and (stop is None or on_own_page or stop.depth > part.stop.depth):
                self._get(url, fragment, stop)
                selecting.add((url, fragment))
        return selecting

    def _assign(self, part: Part, selecting: set[tuple[str, str]]) -> None:
        head = part.stop.first
        fragment = next((anchor for anchor in part.anchors if (head.url, anchor) in selecting), "")
        part.target = self._get(head.url, fragment, head)
        part.target.parts.append(part)
        for anchor in part.anchors:
            self._anchored.setdefault((head, anchor), part)
        for anchor, row in (part.row_anchors or {}).items():
            self._rows.setdefault((head, anchor), (part, row))
