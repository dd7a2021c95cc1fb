"""Counter-examples that the example pages do not show by themselves."""

from collections.abc import Collection, Iterator

from tabletrail.extract.tagger.features import Features
from tabletrail.extract.tagger.nodes import Node, Nodes

_STAND_INS = 12
_BYSTANDERS = 30


def stand_ins(features: Features, meant: Collection[Node], cues: Collection[str]) -> Iterator[tuple[Features, Node]]:
    """The candidates that move into a value's place on a page that lacks it, or lacks both it and its label.

    Without these, a field that every example has would take whatever stands there.
    """
    nodes, start, end = features.nodes, min(node.start for node in meant), max(node.end for node in meant)
    values = {nodes.sample(node) for node in meant}
    for first in (start, start - 1) if start < end else ():
        gone = {text.dom.mem_id for node in meant for text in nodes.texts[node.start : node.end]}
        gone |= {text.dom.mem_id for text in nodes.texts[first:start]}
        lacking = Features(Nodes(nodes.document, without=gone), features.template)
        nearest = sorted(lacking.candidates(cues), key=lambda node: abs(node.start - first))[:_STAND_INS]
        yield from ((lacking, node) for node in nearest if lacking.nodes.sample(node) not in values)


def bystanders(nodes: Nodes, excluded: Collection[Node]) -> list[Node]:
    """Nodes from all over the page. They show which of a value's features any node might have."""
    others = [node for node in nodes.all if node.start < node.end and node not in excluded]
    return others[:: len(others) // _BYSTANDERS + 1]
