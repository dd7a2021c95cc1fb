"""Sets aside the shapes that only a page or two of a link column's many targets have."""

from collections import Counter

from tabletrail.extract.names import unique
from tabletrail.schema import naming
from tabletrail.schema.parts import Part, Shape
from tabletrail.schema.shapes import in_order
from tabletrail.schema.trail import Trail

FEW_PAGES = 2
MANY_TARGETS = 10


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
    for shape in shapes:
        heads = {part.stop.head for part in shape.parts}
        among_many = (head.depth and any(sizes[mark] >= MANY_TARGETS for mark in head.marks) for head in heads)
        if shape.published or len(heads) > FEW_PAGES or not all(among_many):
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
