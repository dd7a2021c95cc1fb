"""Decides which occurrence of each value is the field.

A value often stands in a page several times, some of them by chance. The occurrences meant are those in a place that
holds the field's values on every page, and little else.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

from tabletrail.extract.html.style import SHOWN
from tabletrail.extract.tagger.features import Features
from tabletrail.extract.tagger.learn.matching import Occurrence
from tabletrail.extract.tagger.nodes import Node

_ASIDE = frozenset(("head", "nav", "footer", "aside", "select", "button"))
_HEADINGS = {"h1": 0.1, "h2": 0.03, "h3": 0.02}
_WORD = re.compile(r"[^\W\d_]{3,}")
_NEAR = 4


@dataclass(eq=False)
class Sample:
    """One page's examples of one field."""

    features: Features
    occurrences: list[Occurrence]


Alignment = dict[Sample, list[Occurrence]]


def alignments(name: str, samples: list[Sample]) -> Iterator[Alignment]:
    """The ways worth trying, the one to prefer first. A value may be a whole text by chance, and meant as a part."""
    if any(each.is_in_wrapper for sample in samples for each in sample.occurrences):
        yield _align(name, samples, lambda each: not each.is_in_wrapper)
    yield _align(name, samples, lambda each: each.is_whole and each.node.tag[0] != "@")
    yield _align(name, samples, lambda _: True)


def _align(name: str, samples: list[Sample], is_preferred: Callable[[Occurrence], bool]) -> Alignment:
    """An occurrence of each value, from as few places as can be. It is a preferred one if the value has any."""
    places: dict[Hashable, list[tuple[Sample, Occurrence, float]]] = defaultdict(list)
    holders: dict[Hashable, set[Node]] = defaultdict(set)
    for sample in samples:
        preferred = {each.example for each in sample.occurrences if is_preferred(each)}
        for each in sample.occurrences:
            if is_preferred(each) or each.example not in preferred:
                merit = _merit(name, sample.features, each)
                for place, worth in _places(sample.features, each.node):
                    places[place].append((sample, each, merit * worth))
                    holders[place].add(each.node)
    sizes = _sizes(samples, {each.node.path for sample in samples for each in sample.occurrences})
    precision = {place: len(nodes) / max(sizes[place], len(nodes)) for place, nodes in holders.items()}
    chosen: Alignment = {sample: [] for sample in samples}
    covered: set[tuple[Sample, str]] = set()
    paths: set[str] = set()

    def gain(place: Hashable) -> float:
        merits = {
            (sample, each.example): merit + 0.2 * (each.node.path in paths) for sample, each, merit in places[place]
        }
        return sum(merits.values()) * precision[place] ** 2

    while places:
        for sample, each, _ in places[max(places, key=gain)]:
            if (sample, each.example) not in covered:
                covered.add((sample, each.example))
                chosen[sample].append(each)
                paths.add(each.node.path)
        left = {place: [e for e in found if (e[0], e[1].example) not in covered] for place, found in places.items()}
        places = {place: found for place, found in left.items() if found}
    return chosen


def _places(features: Features, node: Node) -> Iterator[tuple[Hashable, float]]:
    """The ways to say where a node stands, each with how well it would carry over to another page."""
    where = node.path, node.name
    outer = node.parent.parent.name if node.parent and node.parent.parent else ""
    yield (node.path,), 1
    yield where, 1
    yield (where, "in", outer), 1
    yield (node.path, "label", features.label(node)), 1
    yield (node.path, "landmark", features.landmark(node)), 0.99
    yield (where, "after", features.text_at(node.start - 1)), 0.99
    yield (where, "index", node.index, node.element.index), 0.95
    yield (where, "ordinal", features.ordinal(node)), 0.95


def _sizes(samples: list[Sample], paths: set[str]) -> Counter[Hashable]:
    return Counter(
        place
        for sample in samples
        for node in sample.features.nodes.all
        if node.path in paths
        for place, _ in _places(sample.features, node)
    )


def _merit(name: str, features: Features, occurrence: Occurrence) -> float:
    """About 1. It decides between places that fit the examples equally well."""
    node, (start, end) = occurrence.node, occurrence.span
    nodes, lineage = features.nodes, list(node.lineage())
    merit = 1.0 if occurrence.is_whole else 0.7 + 0.15 * (end - start) / len(occurrence.text)
    hints = " ".join([features.label(node), *(each.name for each in lineage[:_NEAR])]).casefold()
    merit += 0.08 * any(word in hints for word in _WORD.findall(name.casefold()))
    merit += 0.03 * features.text_at(node.start - 1).endswith(":")
    merit += max(_HEADINGS.get(each.tag, 0) for each in lineage[:_NEAR])
    merit -= 0.15 * any(each.tag in _ASIDE for each in lineage) + 0.3 * (node.tag[0] == "@")
    styles = (nodes.reader.styles.of(each.dom, each.tag, each.attributes) for each in lineage if each.is_element)
    merit -= 0.05 * any(style.visibility != SHOWN for style in styles)
    # The innermost element, not its text: on another page the value may have a word in italics.
    merit += 0.01 * node.is_element + 0.001 * _is_innermost(node)
    return merit - 0.02 * node.start / (len(nodes.texts) + 1)


def _is_innermost(node: Node) -> bool:
    return not (node.last and node.last.is_element and not node.last.left)
