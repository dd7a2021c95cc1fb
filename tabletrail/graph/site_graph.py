"""A site's stored pages, walked from the start URLs, as the planner sees them."""

from collections import defaultdict

from tabletrail.config.settings import Settings
from tabletrail.extract.urls import origin_of, without_fragment
from tabletrail.graph.left_out import missing_rows
from tabletrail.graph.model import SitePage
from tabletrail.graph.requests import key_of
from tabletrail.graph.source import Source, Visit
from tabletrail.graph.walk import Walk

_AT_ONCE = 1000


class SiteGraph:
    def __init__(self, source: Source, settings: Settings) -> None:
        self._visits = {visit.url: visit for visit in source.visits()}
        self._join_canonical()
        self._routes = settings.render
        start = [key_of(url, routes=self._routes) for url in settings.start]
        self._origins = {origin_of(url) for url in (*start, *map(self.resolve, start))}

        walk, is_finished = Walk(start, settings.depth, source.followed()), source.is_finished()
        while requests := walk.take(_AT_ONCE):
            for key, *_ in requests:
                walk.settle(self._visits.get(key) or Visit(key, unread=not is_finished))

        self.pages = walk.pages
        """Those within reach of the start URLs: by depth, with each list's pages together."""
        self.reach = walk.reach
        """The keys of the read pages that each link column leads to, by its mark in `SitePage.reached_by`."""
        self.missing = missing_rows(walk)
        """Why rows that the site shows are known to be out of reach, with the pages that show it."""
        self.gaps = [*walk.gaps, *(url for urls in self.missing.values() for url in urls)]
        """Pages of lists that were not read, or not to the end. Rows may have moved there."""
        self._by_key = {page.url: page for page in walk.pages}

    def resolve(self, key: str) -> str:
        """Where a request ends up after redirects."""
        passed = set()
        while (visit := self._visits.get(key)) and visit.redirect and key not in passed:
            passed.add(key)
            key = visit.redirect
        return key

    def page(self, link: str) -> SitePage | None:
        """The page that a link leads to, if the walk reached it."""
        return self._by_key.get(self.resolve(key_of(link, routes=self._routes)))

    def local(self, url: str) -> str:
        """The URL without the site's own origin, so that rows keep their identity when the site moves."""
        origin = origin_of(url)
        return url[len(origin) :] if origin in self._origins else url

    def _join_canonical(self) -> None:
        """Makes one page of those that name the same canonical URL on their site and hold equal records."""
        groups = defaultdict(list)
        for url, visit in self._visits.items():
            if visit.outline and visit.outline.digest and not visit.redirect and url == without_fragment(url):
                canonical = visit.outline.page.canonical
                is_same_site = canonical and origin_of(canonical) == origin_of(url)
                groups[self.resolve(canonical) if is_same_site else url, visit.outline.digest].append(url)
        for (canonical, _), urls in groups.items():
            kept, *copies = sorted(urls, key=lambda url: (url != canonical, url))
            for url in copies:
                self._visits[url] = Visit(url, redirect=kept, unread=self._visits[url].unread)
