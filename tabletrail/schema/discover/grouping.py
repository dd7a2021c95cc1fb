"""Groups the record sets that list one kind of thing into a shape."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Set
from dataclasses import dataclass
from itertools import islice

from tabletrail.graph import url_patterns
from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.schema.discover.forms import Form, is_made, is_unnamed
from tabletrail.schema.discover.parts import Part
from tabletrail.schema.discover.shapes import Shape, in_order, template_sizes

SECTIONS = 8
"""Up to so many pages of one template may be a site's sections, which list different things in the same markup."""
SAMPLE = 20


@dataclass(eq=False)
class _Cluster:
    form: Form
    """Its commonest form. Others are compared with this, so that a chain of near misses cannot drift."""
    parts: list[Part]
    keys: set[str]
    marks: set[str]
    templates: set[str]
    pages: set[SitePage]
    link_pattern: str
    """On a section's page, the pattern of the URLs that its rows lead to."""

    def absorb(self, other: "_Cluster") -> None:
        self.keys |= other.keys
        self.marks |= other.marks
        self.templates |= other.templates
        self.pages |= other.pages
        self.parts += other.parts
        other.parts = []

    def is_near(self, other: "_Cluster") -> bool:
        return not (self.marks.isdisjoint(other.marks) and self.templates.isdisjoint(other.templates))


def group(parts: list[Part], graph: SiteGraph) -> list[Shape]:
    """Record sets have one shape when they are alike, and share a link column, URL pattern or page."""
    clusters = _equal_forms(parts, graph)
    fit = _Fit(graph, parts)
    by_key: dict[str, dict[_Cluster, None]] = defaultdict(dict)
    for new in clusters:
        near = {old: None for key in _index_keys(new.form) for old in by_key[key] if old.parts and old.is_near(new)}
        fits = {old: score for old in near if (score := fit(new, old))}
        best, *others = sorted(fits, key=fits.__getitem__, reverse=True) or [new]
        # These pages may tie together clusters that had no mark in common.
        for cluster in [new, *(other for other in others if fit(other, best))]:
            if cluster is not best:
                best.absorb(cluster)
            for key in _index_keys(cluster.form) if cluster.form.selector else cluster.keys:
                by_key[key][best] = None
    return in_order(Shape("table", {}, frozenset(cluster.marks)).with_parts(cluster.parts) for cluster in clusters)


def agreement(ours: Set[str], theirs: Set[str]) -> float:
    """The share of headers that two listings have in common, or 0 if that is not most of them."""
    if ours == theirs:
        return 1
    common = sum(not is_unnamed(key) for key in ours & theirs)
    most = max(len(ours), len(theirs))
    nested = common > 1 and (ours < theirs or theirs < ours)
    return common / most if 2 * common > most or (nested and 2 * common == most) else 0


def _index_keys(form: Form) -> tuple[str, ...]:
    return (form.selector, *form.keys) if form.selector else form.keys


def _equal_forms(parts: list[Part], graph: SiteGraph) -> list[_Cluster]:
    sizes = template_sizes(graph)
    alike = defaultdict(list)
    for part in parts:
        links = part.subject_links() if sizes[part.page.template] <= SECTIONS and not part.form.vertical else []
        pattern = url_patterns.pattern(links[len(links) // 2]) if links else ""
        alike[part.form, part.page.reached_by, part.page.template, pattern].append(part)
    return [
        _Cluster(form, members, set(form.keys), set(marks), {template}, {part.page.first for part in members}, pattern)
        for (form, marks, template, pattern), members in sorted(alike.items(), key=lambda item: -len(item[1]))
    ]


class _Fit:
    """Scores how well one cluster fits another: 0 if they list different things."""

    def __init__(self, graph: SiteGraph, parts: list[Part]) -> None:
        self._graph = graph
        self._contents: dict[SitePage, set[Hashable]] = defaultdict(set)
        for part in parts:
            if not part.secondary and part.page.depth:
                self._contents[part.page.first].add(part.form.selector or part.form.keys[:2])

    def __call__(self, new: _Cluster, old: _Cluster) -> float:
        if new.form.vertical != old.form.vertical:
            return 0
        if new.form.selector or old.form.selector:
            score = _list_fit(new, old)
        else:
            score = _key_value_fit(new, old) if new.form.vertical else _listing_fit(new, old)
        if not score or new.form.vertical:
            return score
        return 0 if self._lead_apart(new, old) or self._is_above(new, old) or self._is_above(old, new) else score

    def _linked(self, cluster: _Cluster) -> Iterator[SitePage]:
        links = (link for part in cluster.parts[:SAMPLE] for link in part.subject_links()[:SAMPLE])
        return (page.first for page in map(self._graph.page, links) if page)

    def _lead_apart(self, new: _Cluster, old: _Cluster) -> bool:
        """Whether their rows lead to unlike URLs, and to pages that hold nothing alike."""
        if not (new.link_pattern and old.link_pattern) or new.link_pattern == old.link_pattern:
            return False
        ours, theirs = (
            {held for page in islice(self._linked(cluster), SAMPLE) for held in self._contents.get(page, ())}
            for cluster in (new, old)
        )
        # Lists of bare links look alike whatever they list, so they need no more than that to be apart.
        is_index = any(each.form.selector and len(each.form.keys) <= 2 for each in (new, old))
        are_indexes = is_index and new.templates.isdisjoint(old.templates)
        return (bool(ours and theirs) or are_indexes) and ours.isdisjoint(theirs)

    def _is_above(self, upper: _Cluster, lower: _Cluster) -> bool:
        """Whether `lower` breaks down the rows of `upper`, as classes do packages. A sum over both counts twice.

        Levels with the same columns and at most one figure are one tree, as folders within folders are.
        """
        referrer = lower.parts[0].page.first.referrer
        if referrer is None or referrer.first not in upper.pages:
            return False
        is_same = upper.form is lower.form or bool(upper.form.selector)
        if is_same and len(upper.form.figures) < 2:
            return False
        links = (link for part in upper.parts if part.page is referrer for link in part.subject_links())
        leads_down = lower.parts[0].page.first in map(self._graph.page, links)
        return leads_down and not any(page in upper.pages or page in lower.pages for page in self._linked(lower))


def _list_fit(new: _Cluster, old: _Cluster) -> float:
    """Lists are matched by selector, or by their columns where they have several and no page has both."""
    if new.form.finder != old.form.finder:
        return 0
    if new.form.selector == old.form.selector:
        return 2
    ours, theirs = set(new.form.keys), set(old.form.keys)
    is_variant = len(ours & theirs) > 2 and new.form.name == old.form.name and new.pages.isdisjoint(old.pages)
    return agreement(ours, theirs) if is_variant and not new.templates.isdisjoint(old.templates) else 0


def _key_value_fit(new: _Cluster, old: _Cluster) -> float:
    """Key/value tables leave out what they do not know. Side by side on a page, though, they must agree well."""
    keys = set(new.form.keys)
    common = len(keys & old.keys)
    if new.pages.isdisjoint(old.pages):
        fewest = min(len(keys), len(old.form.keys))
        # On the pages of one template, a few keys in common are enough: a drill and a ladder share few measures.
        is_variant = common > 1 and 3 * common >= fewest and not new.templates.isdisjoint(old.templates)
        return common / len(keys) if is_variant or 2 * common > fewest else 0
    return common / len(keys) if 3 * common > 2 * len(keys) else 0


def _listing_fit(new: _Cluster, old: _Cluster) -> float:
    ours, theirs = ({key for key in each.form.keys if key != "<group>"} for each in (new, old))
    score = agreement(ours, theirs)
    if not score or ours == theirs:
        return score
    # One template may word a header in two ways, but tables side by side, or behind different links, differ on purpose.
    is_variant = new.pages.isdisjoint(old.pages) and not new.templates.isdisjoint(old.templates)
    subjects = {new.form.subject, old.form.subject}
    if any(key and not is_unnamed(key) and not is_made(key) for key in subjects - (ours & theirs)):
        return score if is_variant and len(ours) == len(theirs) and len(subjects) == len(ours ^ theirs) else 0
    return score if is_variant or ours < theirs or theirs < ours or 3 * score > 2 else 0
