"""Groups tables into shapes, and recognises the shapes that are already published."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass

from tabletrail.schema.parts import Form, Part, Shape, is_unnamed
from tabletrail.schema.plan import Relation


@dataclass(eq=False)
class _Cluster:
    form: Form
    """Its commonest form. Listings are compared with this, so that a chain of near misses cannot drift."""
    keys: set[str]
    marks: set[str]
    parts: list[Part]


def group(parts: list[Part]) -> list[Shape]:
    """Tables have one shape when most of their headers agree and they share a link column, URL pattern or page."""
    units = defaultdict(list)
    for part in parts:
        units[part.form, part.stop.marks].append(part)
    clusters: list[_Cluster] = []
    by_key: dict[str, dict[_Cluster, None]] = defaultdict(dict)
    for (form, marks), members in sorted(units.items(), key=lambda unit: -len(unit[1])):
        near = {
            cluster: None for key in form.keys for cluster in by_key[key] if cluster.parts and cluster.marks & marks
        }
        fits = sorted((cluster for cluster in near if _fit(form, cluster)), key=lambda cluster: -_fit(form, cluster))
        if not fits:
            fits = [_Cluster(form, set(), set(), [])]
            clusters += fits
        best = fits[0]
        best.keys.update(form.keys)
        best.marks |= marks
        best.parts += members
        for other in fits[1:]:  # These pages tie together two clusters that had no mark in common.
            if _fit(other.form, best):
                best.keys |= other.keys
                best.marks |= other.marks
                best.parts += other.parts
                other.parts = []
        for key in best.keys if len(fits) > 1 else form.keys:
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


def _fit(form: Form, cluster: _Cluster) -> float:
    keys = set(form.keys)
    if form.vertical != cluster.form.vertical:
        return 0
    if form.vertical:  # Key/value tables leave out what they do not know.
        common = len(keys & cluster.keys)
        least = min(len(keys), len(cluster.form.keys))
        return common / len(keys) if 2 * common > least or (2 * common == least and common > 1) else 0
    return agreement(keys, set(cluster.form.keys))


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
        (relation, {c.source.removeprefix("cell:") for c in relation.columns if c.role == "cell" and not c.vanished})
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
