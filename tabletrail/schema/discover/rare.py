"""Sets aside the shapes that only a page or two of a link column's many targets have."""

from tabletrail.extract.names import unique
from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.schema.discover import naming
from tabletrail.schema.discover.parts import Part, Shape
from tabletrail.schema.discover.shapes import in_order

FEW_PAGES = 2
MANY_TARGETS = 10
MOST_SHAPES = 100
"""One transaction can lock only a few thousand tables and indexes, with PostgreSQL's default settings."""


def set_aside(
    shapes: list[Shape], at_odds: list[Part], trail: SiteGraph, promoted: set[str], taken: set[str]
) -> tuple[list[Shape], Shape, dict[Part, str]]:
    """The shapes that become relations, one shape for all other tables, and the name that promotes each of those."""
    mentioned = _only_mentioned(shapes, trail)
    other = Shape("other")
    names: dict[Part, str] = {}
    taken = set(taken)
    pages = {shape: {part.stop.first for part in shape.parts} for shape in shapes}
    commonest = set(sorted(shapes, key=lambda shape: (not shape.published, -len(pages[shape])))[:MOST_SHAPES])
    for shape, heads in pages.items():
        among_many = all(head in mentioned or _is_among_many(head, trail) for head in heads)
        is_rare = (len(heads) <= FEW_PAGES and among_many) or shape not in commonest
        if shape.published or not is_rare or any(head.depth == 0 for head in heads):
            continue
        name = unique(naming.own_name(shape) or naming.first_headers(shape), taken)
        taken.add(name)
        if name in promoted:
            shape.given = name
        else:
            names |= dict.fromkeys(shape.parts, name)
            other.parts += shape.parts
            shape.parts = []
    for echo in at_odds:
        copy = Part(echo.stop, echo.size, echo.form, echo.position, echo.caption, echo.heading, links=echo.links)
        copy.target = echo.target
        other.parts.append(copy)
    in_order([other])
    return in_order(shapes), other, names


def _is_among_many(head: SitePage, trail: SiteGraph) -> bool:
    return any(len(trail.reach.get(mark, ())) >= MANY_TARGETS for mark in head.reached_by)


def _only_mentioned(shapes: list[Shape], trail: SiteGraph) -> set[SitePage]:
    """The pages that only links within prose lead to, or links on such pages: a "see also", and not a row's detail."""
    parts = sorted((part for shape in shapes for part in shape.parts if part.links), key=lambda part: part.stop.order)
    mentioned: dict[SitePage, bool] = {}
    for part in parts if any(part.prose for part in parts) else ():
        aside = mentioned.get(part.stop.first, False)
        for key, column in part.links.items():
            for stop in (trail.page(link) for links in column.values() for link in links):
                if stop and stop.depth > part.stop.depth:
                    mentioned[stop.first] = mentioned.get(stop.first, True) and (aside or key in part.prose)
    return {stop for stop, only in mentioned.items() if only}
