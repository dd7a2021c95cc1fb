"""Finds the record that a record set stands inside, or follows, on its page."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from tabletrail.schema.discover.parts import Part, Row
from tabletrail.schema.discover.repeats import Repeats
from tabletrail.schema.discover.shapes import Shape, by_part
from tabletrail.schema.discover.targets import Target, Targets

NEARLY_ALL = 0.9


def enclosing_records(
    shapes: list[Shape], targets: Targets, repeats: Repeats, chosen: Mapping[str, str]
) -> dict[Part, Sequence[Row | None]]:
    """The record that each row of a part belongs to. `chosen` has the parents that a site file names."""
    shape_of = by_part(shapes)
    return _followers(shapes, shape_of, targets, chosen) | _inside(shape_of, repeats)


def _inside(shape_of: dict[Part, Shape], repeats: Repeats) -> dict[Part, Sequence[Row | None]]:
    children = [part for part in shape_of if part.parent is not None]
    wanted = {(part.page, part.parent) for part in children}
    kept = [(part, shape.rows[part]) for part, shape in shape_of.items() if (part.page, part.position) in wanted]
    kept += [(part, [0]) for part in repeats.restated.rows if (part.page, part.position) in wanted]
    records = {
        (part.page, part.position, row // part.spread): repeats.original((part, row))
        for part, rows in kept
        for row in reversed(rows)
    }
    found = {part: [records.get((part.page, part.parent, row)) for row in part.parent_rows] for part in children}
    return {part: rows for part, rows in found.items() if any(rows)}


def _followers(
    shapes: list[Shape], shape_of: dict[Part, Shape], targets: Targets, chosen: Mapping[str, str]
) -> dict[Part, Sequence[Row | None]]:
    """Where one-record tables alternate with tables of another shape, each of those belongs to the record above it."""
    on_target: dict[Target, list[Part]] = defaultdict(list)
    for part in sorted((part for part in shape_of if not part.form.selector), key=lambda part: part.place):
        on_target[targets.of(part)].append(part)
    named = {shape.given: shape for shape in shapes}
    forced = {named[child]: named[parent] for child, parent in chosen.items() if child in named and parent in named}
    leaders = {shape for shape in shapes if shape.one_a_page and len(shape.rows) > len(shape.pages)}
    leaders |= {parent for parent in forced.values() if parent.one_a_page}
    if not leaders:
        return {}

    above: dict[tuple[Shape, Shape], dict[Part, Part]] = defaultdict(dict)
    alternating = set()
    for parts in on_target.values():
        latest: dict[Shape, Part] = {}
        first_above: dict[tuple[Shape, Shape], Part] = {}
        for part in parts:
            shape = shape_of[part]
            for leader, record in latest.items():
                if leader is not shape:
                    above[shape, leader][part] = record
                    if first_above.setdefault((shape, leader), record) is not record:
                        alternating.add((shape, leader))
            if shape in leaders:
                latest[shape] = part

    # Of several records above, it is the one that tells most of the tables apart, and else the outermost.
    best: dict[Shape, tuple[tuple[bool, int], dict[Part, Part]]] = {}
    for (shape, leader), pairs in above.items():
        is_forced = forced.get(shape) is leader
        if is_forced or ((shape, leader) in alternating and len(pairs) >= NEARLY_ALL * len(shape.rows)):
            score = is_forced, len(Counter(pairs.values()))
            if shape not in best or score > best[shape][0]:
                best[shape] = score, pairs
    return {part: [(record, 0)] * part.size for _, pairs in best.values() for part, record in pairs.items()}
