"""Sorts the pages that were read into kinds, each of which is one kind of thing: teams, say, whatever links to them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field

from tabletrail.graph import url_patterns
from tabletrail.graph.model import SitePage
from tabletrail.schema.discover.links import ColumnOfLinks, LinkCells
from tabletrail.schema.discover.ownership import Ownership
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.discover.targets import Target, Targets

MENTIONED = "mentioned"
Contents = Callable[[Target], list[Shape]]
"""Gives the shape of each record set on a target."""


@dataclass(eq=False)
class PageKind:
    targets: list[Target] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)
    reach: Counter[str] = field(default_factory=Counter)
    """How many of them each link column leads to, by its header."""

    @property
    def headers(self) -> list[str]:
        """Of the columns that lead to many of them. "Director" does not say what all the people of a film site are."""
        most = max(self.reach.values(), default=0)
        return [header for header, count in self.reach.items() if 2 * count > most]


def linked_kinds(columns: list[ColumnOfLinks], ownership: Ownership, contents: Contents) -> list[PageKind]:
    """A column's pages join the kind that has most of them, or whose pages are like them, and are else a new one."""
    kind_of: dict[Target, PageKind] = {}
    by_likeness: dict[Hashable, PageKind] = {}
    own = set(ownership.own_links.values())
    for column in sorted(columns, key=lambda column: (column.is_prose, column not in own)):
        for cells in filter(None, (column.cells, column.around)):
            linked = _read(cells)
            overlaps = Counter(kind_of[target] for target in linked if target in kind_of)
            kind = next((k for k, n in overlaps.most_common() if 2 * n > min(len(linked), len(k.targets))), None)
            if column.is_prose:
                kind = by_likeness.setdefault(MENTIONED, PageKind())
            elif linked:
                likeness = _likeness(column, linked, contents)
                kind = kind or by_likeness.get(likeness) or PageKind()
                by_likeness.setdefault(likeness, kind)
            else:
                continue
            kind.marks.add(MENTIONED if column.is_prose else f"link {column.key}")
            if cells is column.cells and not column.is_prose and column not in own:
                kind.reach[column.header] = max(kind.reach[column.header], len(linked))
            for target in linked:
                if target not in kind_of:
                    kind_of[target] = kind
                    kind.targets.append(target)
    return list(dict.fromkeys(kind_of.values()))


def _read(cells: LinkCells) -> list[Target]:
    return list(dict.fromkeys(target for found in cells.values() for target in found if target.page))


def _likeness(column: ColumnOfLinks, linked: list[Target], contents: Contents) -> Hashable:
    """What the pages of two columns have in common if they are one kind: their usual shape, or else their folder."""
    shapes = Counter(shape for target in linked for shape in dict.fromkeys(contents(target)))
    [(pattern, _)] = Counter(url_patterns.pattern(target.url) for target in linked).most_common(1)
    for shape, count in shapes.most_common(1):
        if 2 * count > len(linked):
            return shape, pattern, bool(linked[0].fragment)
    # On a wiki every page is in the folder of the list, whatever it is about.
    is_telling = pattern not in ("/*", url_patterns.pattern(column.shape.first.page.url))
    return (pattern, bool(linked[0].fragment)) if is_telling else column


def find_sections(pages: list[SitePage], targets: Targets, contents: Contents) -> set[SitePage]:
    """Those of the pages that go on with what their referrer is about, as a "Results" tab does.

    Each is the only one of its template and shapes that its referrer leads to.
    """
    traits = {page: {page.template, *contents(targets.whole(page))} for page in pages if page.depth and page.referrer}
    counts = Counter((referrer_of(page), trait) for page, held in traits.items() for trait in held)
    return {page for page, held in traits.items() if all(counts[referrer_of(page), trait] == 1 for trait in held)}


def referrer_of(page: SitePage) -> SitePage | None:
    return page.referrer.first if page.referrer and page.depth else None


def unlinked_kinds(
    pages: Iterable[SitePage], sections: set[SitePage], targets: Targets, contents: Contents
) -> list[PageKind]:
    """The kinds of pages that no record links to: those that share a shape, or have none and share a template."""
    below: dict[SitePage | None, list[Shape]] = defaultdict(list)
    for section in sorted(sections, key=lambda page: page.order):
        below[referrer_of(section)] += contents(targets.whole(section))
    kind_of: dict[Hashable, PageKind] = {}
    for page in pages:
        target = targets.whole(page)
        traits: list[Hashable] = [*contents(target), *below[page]]
        if not traits and page.link.kind != "search":
            traits = [(page.template, url_patterns.pattern(page.url))]
        if traits and page not in sections:
            kind = next((kind_of[trait] for trait in traits if trait in kind_of), None) or PageKind()
            kind.targets.append(target)
            kind.marks.add(f"url {url_patterns.pattern(page.url)}")
            for trait in traits:
                kind_of.setdefault(trait, kind)
    return [kind for kind in dict.fromkeys(kind_of.values()) if len(kind.targets) > 1]
