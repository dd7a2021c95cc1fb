"""Recognises the shapes that already have a name."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tabletrail.schema.discover.grouping import agreement
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.plan.model import Plan, Relation

CANDIDATES = 20
"""How many of the relations with a header, the first ones, are worth comparing for that header's sake."""


def recognise(shapes: list[Shape], known: list[Relation], published: Plan) -> list[Shape]:
    """Pairs each shape with the relation that it continues, best matches first.

    Where a relation's rows now make several shapes, the one that has most of them continues it.
    """
    marked = [replace(shape, marks=shape.marks | _selectors(shape)) for shape in shapes]
    paired: dict[Shape, Relation] = {}
    taken = set()
    for _, shape, relation in sorted(_matches(marked, known), key=lambda match: match[0], reverse=True):
        if shape not in paired and relation.given not in taken:
            paired[shape] = relation
            taken.add(relation.given)
    current = {relation.given: relation for relation in published.relations}
    return [
        replace(shape, given=paired[shape].given, published=current.get(paired[shape].given))
        if shape in paired
        else shape
        for shape in marked
    ]


def _selectors(shape: Shape) -> set[str]:
    return {f"records {form.finder} {form.selector}" for form in shape.forms if form.selector}


def _matches(shapes: list[Shape], known: list[Relation]) -> Iterator[tuple[tuple[float, ...], Shape, Relation]]:
    relations = [relation for relation in known if relation.kind == "table"]
    keys = [{c.source.key for c in each.columns if c.role == "cell" and not c.vanished} for each in relations]
    marks = [set(relation.marks) for relation in relations]
    by_key = defaultdict(list)
    for number, own in enumerate(keys):
        for key in (*own, frozenset(own), *(mark for mark in marks[number] if mark.startswith("records "))):
            by_key[key].append(number)
    for shape in shapes:
        ours, selectors = shape.headers.keys(), _selectors(shape)
        near = Counter(number for key in ours for number in by_key.get(key, [])[:CANDIDATES])
        near.update(number for key in (frozenset(ours), *selectors) for number in by_key.get(key, ()))
        for number in near:
            theirs, shared = keys[number], shape.marks & marks[number]
            common, places = len(ours & theirs), len(shared - selectors)
            is_list = any(mark.startswith("records ") for mark in marks[number])
            is_same_list = bool(places and shared & selectors)
            is_alike = agreement(ours, theirs) or (places and common and 2 * common >= min(len(ours), len(theirs)))
            # Lists of unrelated things are often alike in having a title and no more.
            is_enough = (is_list == bool(selectors) and (places or not is_list)) or common > 2
            if is_same_list or (is_alike and is_enough):
                likeness = common / len(ours | theirs)
                closeness = -abs(shape.size - relations[number].rows)
                overlap = places / len(shape.marks | marks[number])
                is_most = bool(places) and ours <= theirs and 2 * shape.size > relations[number].rows >= shape.size
                score = places > 0, is_same_list, max(likeness, is_most), likeness, overlap, closeness
                yield score, shape, relations[number]
