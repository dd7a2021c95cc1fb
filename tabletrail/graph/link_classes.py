"""Sorts the links of one depth's pages into classes, and decides which classes lead to data.

A class is the links under one header, with one label or at one place, on the pages of one template. It is followed
as a whole or not at all, so that a relation never holds just the pages that were come upon by chance.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tabletrail.graph import url_patterns
from tabletrail.graph.model import SitePage
from tabletrail.graph.source import MOST_TABS, Follow

EVERY_RECORD_LINK = "*"
"""Among the classes that were followed earlier, this stands for all the links in records."""

Reason = Literal["", "depth", "prose", "rare", "content", "nothing new"]

_FEW_PAGES, _MANY_PAGES = 2, 10
_RECURRING_SHARE = 1 / 3
_OWN_SHARE = 0.8
_MOST_BELOW = 10


class LinkEdge(NamedTuple):
    referrer: SitePage
    link: Follow


@dataclass(eq=False)
class LinkClass:
    name: str
    kind: str
    label: str
    depth: int
    """Of the pages that the links lead to."""
    edges: list[LinkEdge] = field(default_factory=list)
    left: Reason = ""
    """Why it is not followed."""
    is_certain: bool = False
    """Whether the site file chose it or it has led to data before, so that it needs no trial."""

    def targets(self) -> dict[str, LinkEdge]:
        """The first link to each page."""
        edges: dict[str, LinkEdge] = {}
        for edge in self.edges:
            edges.setdefault(edge.link.url, edge)
        return edges

    def as_member(self, link: Follow) -> Follow:
        """A side list's link counts as a record's, once a class of those has taken it in."""
        return Follow(link.url, "row", self.label) if self.kind == "row" and link.kind == "content" else link


def classify(pages: list[SitePage], followed: Collection[str]) -> list[LinkClass]:
    """`pages` are of one depth. A class in `followed` stays followed, so that a site's relations do not come and go."""
    templates = defaultdict(list)
    for page in pages:
        templates[page.template].append(page)
    return [each for members in templates.values() for each in _Template(members, followed).classes()]


def templates_of(classes: list[LinkClass]) -> dict[LinkClass, str]:
    """Names the template that each class leads to. Classes that lead into one folder of their own share a template."""
    names: dict[object, str] = {}
    templates = {}
    for links in classes:
        family = url_patterns.family([edge.link.url for edge in links.edges])
        folder = family.prefix[: max(family.prefix.rfind("/"), family.prefix.rfind("?")) + 1]
        is_apart = len(links.edges) > 1 and not url_patterns.path_of(links.edges[0].referrer.url).startswith(folder)
        # The ending counts, since /team/5/squad and /team/5/results are of different kinds.
        kind = folder, family.slashes, family.suffix.strip("/").removesuffix("index.html").strip("/")
        templates[links] = names.setdefault(kind if is_apart else links.name, links.name)
    return templates


def listed_classes(sitemap: SitePage, followed: Collection[str]) -> list[LinkClass]:
    """A sitemap's links, by the part of the site that they are in."""
    classes: dict[str, LinkClass] = {}
    for link in sitemap.links("listed"):
        name = f"listed {url_patterns.section(link.url)}"
        if name not in classes:
            classes[name] = LinkClass(name, "listed", "", 0, is_certain=name in followed)
        classes[name].edges.append(LinkEdge(sitemap, link))
    return list(classes.values())


class _Template:
    def __init__(self, pages: list[SitePage], followed: Collection[str]) -> None:
        self._name, self._depth, self._followed = pages[0].template, pages[0].depth, followed
        self._size = len({page.first for page in pages})
        self._family = url_patterns.family({page.first.url for page in pages})
        self._edges: dict[str, list[LinkEdge]] = defaultdict(list)
        for page in pages:
            for link in page.outline.follow:
                self._edges[link.kind].append(LinkEdge(page, link))

    def classes(self) -> list[LinkClass]:
        return [*self._by_column("chosen"), *self._in_records(), *self._in_prose(), *self._in_content()]

    def _in_records(self) -> list[LinkClass]:
        classes = self._by_column("row")
        for each in classes:
            self._take_side_lists(each)
        rare = [each for each in classes if not each.is_certain and _spread(each.edges) <= _FEW_PAGES]
        if self._size < _MANY_PAGES or not rare:
            return classes
        # Headers may name each page's subject. Together such columns recur, and they lead to another kind of page.
        pooled = self._class("row", "", [edge for each in rare for edge in each.edges], "various")
        if not (pooled.is_certain or (self._recurs(pooled.edges) and self._lead_elsewhere(pooled.edges))):
            pooled.left = "rare"
        pooled_classes = set(rare)
        return [*(each for each in classes if each not in pooled_classes), pooled]

    def _take_side_lists(self, links: LinkClass) -> None:
        """A list that is main content on most pages may be too short to seem so on a few. Its links still count."""
        ending = f" {links.label}"  # The place of a side list's link ends with its column's header.
        alike = [edge for edge in self._edges["content"] if edge.link.place.endswith(ending)]
        if not alike or _spread(links.edges) < max(2, _spread(alike)):
            return
        family = url_patterns.family([edge.link.url for edge in links.edges])
        with_records = {edge.referrer for edge in links.edges}
        taken = dict.fromkeys(
            edge for edge in alike if edge.referrer not in with_records and family.holds(edge.link.url)
        )
        links.edges += taken
        self._edges["content"] = [edge for edge in self._edges["content"] if edge not in taken]

    def _in_prose(self) -> list[LinkClass]:
        classes = self._by_column("prose")
        for each in classes:
            each.left = "" if each.is_certain else "prose"
        return classes

    def _in_content(self) -> list[LinkClass]:
        """A tab has the same label on each page. Cards beside a table have only their place in common."""
        edges = self._edges["content"]
        classes = self._below_start(edges)
        taken = {edge for each in classes for edge in each.edges}
        edges = [edge for edge in edges if edge not in taken]
        labels = Counter(place for place, _ in {(edge.link.place, edge.link.column) for edge in edges})
        tabs = [edge for edge in edges if edge.link.column and labels[edge.link.place] <= MOST_TABS]
        for label, members in _grouped(tabs, lambda link: link.column).items():
            each = self._class("content", label, members, label)
            if each.is_certain or self._recurs(members):
                classes.append(self._judged(each))
                taken.update(members)
        places = _grouped([edge for edge in edges if edge not in taken], lambda link: link.place)
        return classes + [
            self._judged(self._class("content", "", each, f"at {place}")) for place, each in places.items()
        ]

    def _below_start(self, edges: list[LinkEdge]) -> list[LinkClass]:
        """A lone start page without a table may head a small section: a season's match days, and its final table."""
        if self._depth or self._size > 1:
            return []
        below = [edge for edge in edges if edge.referrer.link.kind == "start" and _is_just_below(edge)]
        if len(below) > _MOST_BELOW:
            return []
        return [self._class("content", edge.link.column, [edge], url_patterns.path_of(edge.link.url)) for edge in below]

    def _judged(self, links: LinkClass) -> LinkClass:
        edges = links.edges
        if not (links.is_certain or (self._recurs(edges) and _are_own(edges) and self._lead_elsewhere(edges))):
            links.left = "content"
        return links

    def _by_column(self, kind: str) -> list[LinkClass]:
        columns = _grouped(self._edges[kind], lambda link: link.column)
        return [self._class(kind, column, members, column) for column, members in columns.items()]

    def _class(self, kind: str, label: str, edges: list[LinkEdge], detail: str) -> LinkClass:
        # Links that a site file chooses from a column lead to the same template as they otherwise would.
        name = f"{self._name} > {'row' if kind == 'chosen' else kind} {detail}"
        is_in_records = kind in ("row", "prose")
        is_certain = name in self._followed or (is_in_records and EVERY_RECORD_LINK in self._followed)
        return LinkClass(name, kind, label, self._depth + 1, edges, is_certain=is_certain or kind == "chosen")

    def _recurs(self, edges: list[LinkEdge]) -> bool:
        return _spread(edges) >= max(2, self._size * _RECURRING_SHARE)

    def _lead_elsewhere(self, edges: list[LinkEdge]) -> bool:
        """False for "Next" and "See also", which lead to more pages of this same template."""
        return sum(map(self._is_sibling, edges)) * 2 < len(edges)

    def _is_sibling(self, edge: LinkEdge) -> bool:
        if not self._family.holds(edge.link.url):
            return False
        # ada-results.html has the form of ada.html, but is named after it.
        ours, theirs = self._family.own_part(edge.referrer.first.url), self._family.own_part(edge.link.url)
        return not any(f"{ours}{mark}" in theirs or f"{mark}{ours}" in theirs for mark in "-_.?&")


def _grouped(edges: list[LinkEdge], key: Callable[[Follow], str]) -> dict[str, list[LinkEdge]]:
    groups = defaultdict(list)
    for edge in edges:
        groups[key(edge.link)].append(edge)
    return groups


def _is_just_below(edge: LinkEdge) -> bool:
    """The whole site is below its home page, which therefore counts only if its list is nothing but links."""
    folder, outline = url_patterns.as_folder(edge.referrer.url), edge.referrer.outline
    if outline.is_tabular or not outline.records or (folder == "/" and not outline.is_index):
        return False
    target = url_patterns.as_folder(edge.link.url)
    return "?" not in edge.link.url and target.startswith(folder) and target.count("/") == folder.count("/") + 1


def _spread(edges: list[LinkEdge]) -> int:
    """How many pages have the links. The pages of one list count as one."""
    return len({edge.referrer.first for edge in edges})


def _are_own(edges: list[LinkEdge]) -> bool:
    """Whether each page's links lead where no other page's do, unlike those of a menu or a "related" box."""
    referrers = Counter(url for _, url in {(edge.referrer.first, edge.link.url) for edge in edges})
    return sum(count == 1 for count in referrers.values()) >= _OWN_SHARE * referrers.total()
