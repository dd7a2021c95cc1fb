"""Sets aside the shapes that only a page or two of a link column's many targets have."""

from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.schema.discover.shapes import Shape

FEW_PAGES = 2
FEW_IN = 100
"""One page in so many is few as well."""
MANY_TARGETS = 10
MOST_SHAPES, MOST_ON_START_PAGES = 100, 200
"""One transaction can lock only a few thousand tables and indexes, with PostgreSQL's default settings."""


def rare_shapes(shapes: list[Shape], graph: SiteGraph) -> list[Shape]:
    """A shape that already has a name is never rare."""
    mentioned = _only_mentioned(shapes, graph)
    ranked = sorted(shapes, key=lambda shape: (not shape.given, -len(shape.pages), -shape.size))
    on_start = [shape for shape in ranked if not shape.first.page.depth]
    surplus = set(on_start[MOST_ON_START_PAGES:]) | (set(ranked[MOST_SHAPES:]) - set(on_start))

    def is_rare(shape: Shape) -> bool:
        if not shape.first.page.depth:
            return False
        peers = min(MANY_TARGETS if page in mentioned else _peers(page, graph) for page in shape.pages)
        return peers >= MANY_TARGETS and len(shape.pages) <= max(FEW_PAGES, peers // FEW_IN)

    return [shape for shape in shapes if not shape.given and (shape in surplus or is_rare(shape))]


def _peers(page: SitePage, graph: SiteGraph) -> int:
    return max((len(graph.reach.get(mark, ())) for mark in page.reached_by), default=0)


def _only_mentioned(shapes: list[Shape], graph: SiteGraph) -> set[SitePage]:
    """The pages that only links within prose lead to, or links on such pages: a "see also", and not a row's detail."""
    parts = sorted((part for shape in shapes for part in shape.rows if part.links), key=lambda part: part.place)
    mentioned: dict[SitePage, bool] = {}
    for part in parts if any(part.prose for part in parts) else ():
        aside = mentioned.get(part.page.first, False)
        for key, column in part.links.items():
            for page in (graph.page(link) for links in column.values() for link in links):
                if page and page.depth > part.page.depth:
                    mentioned[page.first] = mentioned.get(page.first, True) and (aside or key in part.prose)
    return {page for page, only in mentioned.items() if only}
