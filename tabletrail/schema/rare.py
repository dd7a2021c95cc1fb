"""Sets aside the shapes that only a page or two of a link column's many targets have."""

from collections import Counter

from tabletrail.extract.names import unique
from tabletrail.schema import naming
from tabletrail.schema.parts import Part, Shape
from tabletrail.schema.shapes import in_order
from tabletrail.schema.trail import Trail

FEW_PAGES = 2
MANY_TARGETS = 10
MOST_SHAPES = 100
"""One transaction can lock only a few thousand tables and indexes, with PostgreSQL's default settings."""


def set_aside(
    shapes: list[Shape], at_odds: list[Part], trail: Trail, promoted: set[str], taken: set[str]
) -> tuple[list[Shape], Shape, dict[Part, str]]:
    """The shapes that become relations, one shape for all other tables, and the name that promotes each of those."""
    sizes = Counter(
        mark for stop in trail.stops if stop.head is stop for mark in stop.marks if mark.startswith("link ")
    )
    other = Shape("other")
    names: dict[Part, str] = {}
    taken = set(taken)
    pages = {shape: {part.stop.head for part in shape.parts} for shape in shapes}
    commonest = set(sorted(shapes, key=lambda shape: (not shape.published, -len(pages[shape])))[:MOST_SHAPES])
    for shape, heads in pages.items():
        among_many = all(any(sizes[mark] >= MANY_TARGETS for mark in head.marks) for head in heads)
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
