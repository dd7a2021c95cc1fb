"""Counter-examples that the example pages do not show by themselves."""

from collections.abc import Collection, Iterator

from tabletrail.extract.tagger.features import Features
from tabletrail.extract.tagger.nodes import Node, Nodes

_REPLACEMENTS = 12
_BYSTANDERS = 30


def replacements(features: Features, meant: Collection[Node], cues: Collection[str]) -> Iterator[tuple[Features, Node]]:
    """The candidates that move into a value's place on a page that lacks it, or lacks both it and its label.

    Without these, a field that every example has would take whatever stands there.
    """
    nodes, start, end = features.nodes, min(node.start for node in meant), max(node.end for node in meant)
    values = {nodes.sample(node) for node in meant}
    for first in (start, start - 1) if start < end else ():
        gone = {text.dom.mem_id for node in meant for text in nodes.texts[node.start : node.end]}
        gone |= {text.dom.mem_id for text in nodes.texts[first:start]}
        lacking = Features(Nodes(nodes.document, without=gone), features.template)
        nearest = sorted(lacking.candidates(cues), key=lambda node: abs(node.start - first))[:_REPLACEMENTS]
        yield from ((lacking, node) for node in nearest if lacking.nodes.sample(node) not in values)


def bystanders(nodes: Nodes, excluded: Collection[Node]) -> list[Node]:
    """Nodes from all over the page. They show which of a value's features any node might have."""
    others = [node for node in nodes.all if node.start < node.end and node not in excluded]
    return others[:: len(others) // _BYSTANDERS + 1]


def telling_label(pages: list[tuple[Features, set[Node]]]) -> str:
    """The stem of the label that every example has, if nodes just like them stand under other labels.

    No example shows the labels that other pages may have in that place, so a classifier could not learn to refuse them.
    """
    stems = {features.stem(node) for features, meant in pages for node in meant}
    if len(stems) > 1 or not all(any(map(features.is_labelled, meant)) for features, meant in pages):
        return ""
    likes = {(node.path, node.name) for _, meant in pages for node in meant}
    others = (
        (features, node) for features, _ in pages for node in features.nodes.all if (node.path, node.name) in likes
    )
    has_rival = any(features.stem(node) not in stems and features.is_labelled(node) for features, node in others)
    return stems.pop() if has_rival else ""
