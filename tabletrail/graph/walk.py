"""The one set of rules for walking a site, which gathering, building and `plan` all follow.

The walk goes one depth at a time and looks at pages in a fixed order, so its result does not depend on the order in
which they arrive. Its caller takes requests from it and settles each with what the page held: a crawl from the
network, and a build from the catalogue.
"""

from collections import defaultdict
from collections.abc import Collection

from tabletrail.graph import trial, url_patterns
from tabletrail.graph.continuations import Continuations
from tabletrail.graph.link_classes import EVERY_RECORD_LINK, LinkClass, LinkEdge, classify, listed_classes, templates_of
from tabletrail.graph.links.sitemaps import may_be_sitemap
from tabletrail.graph.model import SitePage
from tabletrail.graph.navigator import Navigator, Steps
from tabletrail.graph.requests import Request
from tabletrail.graph.search import MOST_PAGES, DataSearch
from tabletrail.graph.source import Follow, Visit

SEARCH = "search"
"""Among the classes that were followed earlier, this says that the site's data was found by searching."""

_MOST_SEARCHED_STARTS = 10  # More start URLs than this are a list of the very pages that are wanted.
_SAMPLED_SEARCH = 20

_Level = dict[SitePage, set[str]]
"""The first pages of one depth, each with the link columns that lead to it."""


class Walk:
    """With `sample`, only so many links of each class are followed, and so many pages of each list."""

    def __init__(
        self, start: list[str], depth_limit: int, followed: Collection[str] = (), *, sample: int | None = None
    ) -> None:
        self.navigator = Navigator()
        self.pages: list[SitePage] = []
        """By depth, with each list's pages together."""
        self.gaps: list[str] = []
        """Pages of lists that could not be read. Rows may have moved to them."""
        self.classes: list[LinkClass] = []
        """All that were met, whether or not they were followed."""
        self.reach: dict[str, set[str]] = defaultdict(set)
        """The keys of the read pages that each link column leads to."""
        self.search = DataSearch(self.navigator, _SAMPLED_SEARCH if sample else MOST_PAGES)
        self._start, self.depth_limit, self._followed, self.sample = start, depth_limit, followed, sample
        self._digests: set[str] = set()
        self._found: set[str] = set()
        self._shared: dict[frozenset[str], frozenset[str]] = {}
        self._steps = self._walk()
        self._awaited = next(self._steps, None)

    def take(self, most: int) -> list[Request]:
        return self.navigator.queue.take(most)

    def settle(self, visit: Visit) -> None:
        """Says what became of a request that was taken, and goes on as far as the known pages allow."""
        self.navigator.arrive(visit)
        while self._awaited in self.navigator.visits:
            self._awaited = next(self._steps, None)

    def fruitful(self) -> set[str]:
        """The classes that led to data, for later walks to follow."""
        with_data = {key for page in self.pages if trial.has_content(page.outline) for key in (page.url, page.link.url)}
        followed = (links for links in self.classes if not links.left)
        names = {links.name for links in followed if any(edge.link.url in with_data for edge in links.edges)}
        return names | {SEARCH for page in self.pages if page.link.kind == "search"}

    def _walk(self) -> Steps[None]:
        given, found = yield from self._starting_pages()
        # A sitemap lists details beside their lists. A page that rows link to is a detail, however it was found.
        # In a site that was stored before lists were read, only tables say so, which keeps its pages at their depths.
        linked = {
            self.navigator.chain(link.url)[-1]
            for page in (*given, *found)
            if page.outline.is_tabular or EVERY_RECORD_LINK not in self._followed
            for link in page.links("row", "chosen")
        }
        self._found = {page.url for page in found}
        # Pages that only link to each other start a second round.
        for roots in ([*given, *(page for page in found if page.url not in linked)], found):
            level: _Level = {page: {"start"} for page in roots if page.depth < 0}
            depth = 0
            while level:
                pages = yield from self._place(level, depth)
                depth += 1
                level = yield from self._next_level(pages, depth)

    def _starting_pages(self) -> Steps[tuple[list[SitePage], list[SitePage]]]:
        """The start pages, and those that a sitemap or a search leads to from them."""
        links = [Follow(url, "start") for url in self._start]
        for link in links:
            self.navigator.want(link, None, 0, searched=True)
        given: dict[SitePage, None] = {}
        for link in links:
            if page := (yield from self.navigator.open(link, None)):
                given[page] = None
            if self.navigator.is_unread(link.url):
                self.gaps.append(link.url)
        without_data = []
        for page in given if len(links) <= _MOST_SEARCHED_STARTS or SEARCH in self._followed else ():
            if page.links("search") and (SEARCH in self._followed or not (yield from self._has_records(page))):
                without_data.append(page)
        searched = yield from self.search.run(without_data)
        self.gaps += self.search.unread
        listed = yield from self._listed(list(given))
        return list(given), [page for page in dict.fromkeys(searched + listed) if page not in given]

    def _has_records(self, page: SitePage) -> Steps[bool]:
        """Whether it has a main list, itself or in one of its first parts."""
        if page.outline.records:
            return True
        for link in page.links("part")[:3]:
            self.navigator.want(link, page, 0, searched=True)
            part = yield from self.navigator.open(link, page)
            if part and part.outline.records:
                return True
        return False

    def _listed(self, sitemaps: list[SitePage]) -> Steps[list[SitePage]]:
        """The pages that sitemaps list, and that the sitemaps among those list in turn."""
        found: dict[SitePage, None] = dict.fromkeys(sitemaps)
        for sitemap in sitemaps:
            classes = listed_classes(sitemap, self._followed)
            for (_, link), links in (yield from self._follow(classes)):
                page = yield from self.navigator.open(link, sitemap)
                if self.navigator.is_unread(link.url):
                    self.gaps.append(link.url)
                if page and page not in found:
                    found[page], page.template = None, links.name
                    if page.links("listed"):
                        sitemaps.append(page)
        return list(found)

    def _place(self, level: _Level, depth: int) -> Steps[list[SitePage]]:
        """Adds one depth's pages to the walk, each followed by the pages that continue it."""
        for page, columns in level.items():
            reached_by = frozenset({*columns, f"url {url_patterns.pattern(page.url)}"})
            page.depth, page.reached_by = depth, self._shared.setdefault(reached_by, reached_by)
        most = self.sample and (1 if depth else self.sample)
        lists = Continuations(self.navigator, list(level), most=most, rows=not most and depth < self.depth_limit)
        pages = yield from lists.run()
        self.gaps += lists.gaps
        for page in pages:
            page.order = len(self.pages)
            self.pages.append(page)
        self._digests.update(page.outline.digest for page in pages if page.outline.digest)
        return pages

    def _next_level(self, pages: list[SitePage], depth: int) -> Steps[_Level]:
        classes = classify(pages, self._followed)
        if depth > self.depth_limit:
            for each in classes:
                each.left = each.left or "depth"
        followed = dict((yield from self._follow(classes)))
        for each in classes if self._found else ():  # Pages that are already in hand cost no depth.
            if each.left and each.kind in ("row", "chosen"):
                followed.update((edge, each) for edge in each.edges if edge.link.url in self._found)
        in_use = set(followed.values())
        templates = templates_of([each for each in classes if each in in_use])
        level: _Level = {}
        for referrer in pages if followed else ():
            pattern = url_patterns.pattern(referrer.first.url)
            for found in referrer.outline.follow:
                links = followed.get(LinkEdge(referrer, found))
                if not (links and (page := (yield from self.navigator.open(found, referrer)))):
                    continue
                link = links.as_member(found)
                column = f"link {pattern} {link.column if link.kind != 'content' else templates[links]}"
                self.reach[column].add(link.url)
                if page.depth < 0:
                    if page not in level:
                        page.link, page.referrer, page.template = link, referrer, templates[links]
                    level.setdefault(page, set()).add(column)
        return level

    def _follow(self, classes: list[LinkClass]) -> Steps[list[tuple[LinkEdge, LinkClass]]]:
        """Asks for the links of the classes that are to be followed, after a trial of those in doubt."""
        self.classes += classes
        trials = {
            links: trial.spread_sample(links, min(size, self.sample or size))
            for links in classes
            if not links.left and (size := trial.trial_size(links))
        }
        for links, edges in trials.items():
            self._want(edges, links)
        chosen: list[tuple[LinkEdge, LinkClass]] = []
        for links in sorted(classes, key=lambda links: links in trials):
            sample = []
            for edge in trials.get(links, ()):
                sample.append((yield from self.navigator.visit(edge.link)))
            if sample and trial.gives_nothing_new(links, sample, self._digests):
                links.left = "nothing new"
            if not links.left:
                edges = self._sampled(links) if self.sample else links.edges
                self._want(edges, links)
                chosen += [(edge, links) for edge in edges]
        return chosen

    def _sampled(self, links: LinkClass) -> list[LinkEdge]:
        urls = {edge.link.url for edge in trial.spread_sample(links, self.sample or 0)}
        return [edge for edge in links.edges if edge.link.url in urls]

    def _want(self, edges: list[LinkEdge], links: LinkClass) -> None:
        for referrer, link in edges:
            self.navigator.want(
                link, referrer, links.depth, searched=link.kind == "listed" and may_be_sitemap(link.url)
            )
