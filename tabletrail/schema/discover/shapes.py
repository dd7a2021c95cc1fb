"""Groups tables into shapes, and recognises the shapes that are already published."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass

from tabletrail.graph.model import SitePage
from tabletrail.schema.discover.parts import Form, Part, Shape, is_unnamed
from tabletrail.schema.plan.model import Relation


@dataclass(eq=False)
class _Cluster:
    form: Form
    """Its commonest form. Listings are compared with this, so that a chain of near misses cannot drift."""
    keys: set[str]
    marks: set[str]
    parts: list[Part]
    stops: set[SitePage]

    def absorb(self, other: "_Cluster") -> None:
        self.keys |= other.keys
        self.marks |= other.marks
        self.stops |= other.stops
        self.parts += other.parts
        other.parts = []


def group(parts: list[Part]) -> list[Shape]:
    """Tables have one shape when most of their headers agree and they share a link column, URL pattern or page."""
    alike = defaultdict(list)
    for part in parts:
        alike[part.form, part.stop.reached_by].append(part)
    clusters = [
        _Cluster(form, set(form.keys), set(marks), members, {part.stop for part in members})
        for (form, marks), members in sorted(alike.items(), key=lambda item: -len(item[1]))
    ]
    by_key: dict[str, dict[_Cluster, None]] = defaultdict(dict)
    for new in clusters:
        near = {old: None for key in new.form.keys for old in by_key[key] if old.parts and old.marks & new.marks}
        best, *others = sorted((old for old in near if _fit(new, old)), key=lambda old: -_fit(new, old)) or [new]
        # These pages may tie together clusters that had no mark in common.
        for cluster in [new, *(other for other in others if _fit(other, best))]:
            if cluster is not best:
                best.absorb(cluster)
            for key in cluster.keys:
                by_key[key][best] = None
    return in_order([Shape("table", cluster.parts, cluster.marks) for cluster in clusters])


def in_order(shapes: list[Shape]) -> list[Shape]:
    """The shapes that have parts, in the order of the trail, with each part told its shape."""
    for shape in shapes:
        shape.parts.sort(key=_place)
        for part in shape.parts:
            part.shape = shape
    return sorted((shape for shape in shapes if shape.parts), key=lambda shape: _place(shape.parts[0]))


def _place(part: Part) -> tuple[int, int]:
    return part.stop.order, -1 if part.position is None else part.position


def _fit(new: _Cluster, old: _Cluster) -> float:
    keys = set(new.form.keys)
    if new.form.vertical != old.form.vertical:
        return 0
    if not new.form.vertical:
        return agreement(keys, set(old.form.keys))
    # Key/value tables leave out what they do not know. Side by side on a page, though, they must agree well.
    common = len(keys & old.keys)
    if new.stops.isdisjoint(old.stops):
        return common / len(keys) if 2 * common > min(len(keys), len(old.form.keys)) else 0
    return common / len(keys) if 3 * common > 2 * len(keys) else 0


def agreement(ours: Set[str], theirs: Set[str]) -> float:
    """The share of headers that two listings have in common, or 0 if that is not most of them."""
    if ours == theirs:
        return 1
    common = sum(not is_unnamed(key) for key in ours & theirs)
    most = max(len(ours), len(theirs))
    nested = common > 1 and (ours < theirs or theirs < ours)
    return common / most if 2 * common > most or (nested and 2 * common == most) else 0


def recognise(shapes: list[Shape], published: list[Relation]) -> None:
    """Pairs each shape with the published relation that it continues, best matches first."""
    known = [
        (relation, {c.source.key for c in relation.columns if c.role == "cell" and not c.vanished})
        for relation in published
        if relation.kind == "table"
    ]
    matches = []
    for shape in shapes:
        keys = shape.headers().keys()
        for relation, theirs in known:
            common, marks = len(keys & theirs), len(shape.marks.intersection(relation.marks))
            if agreement(keys, theirs) or (marks and 2 * common >= min(len(keys), len(theirs)) and common):
                matches.append(((marks > 0, common / len(keys | theirs), marks), shape, relation))
    taken = set()
    for _, shape, relation in sorted(matches, key=lambda match: match[0], reverse=True):
        if shape.published is None and relation.name not in taken:
            shape.published = relation
            taken.add(relation.name)
