"""Applies a tagger to a page."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import NamedTuple

from tabletrail.extract.html.document import Document
from tabletrail.extract.tagger.features import Features
from tabletrail.extract.tagger.model import Tagger, TaggerField
from tabletrail.extract.tagger.nodes import VALUE_ATTRIBUTES, Node, Nodes

LIKELY = 0.0
_POSSIBLE = -1.0
"""The log-odds that suffice for the best node, if every example page had the field."""
_ANDS = frozenset("and und et en og och ve".split())


class Hit(NamedTuple):
    node: Node
    value: str


def find(tagger: Tagger, document: Document) -> dict[str, list[Hit]]:
    """Every field of the tagger, with its distinct values in document order."""
    endings = {cue.rpartition("/@")[2] for field in tagger.fields for cue in field.cues if "/@" in cue}
    features = Features(Nodes(document, [name for name in VALUE_ATTRIBUTES if name in endings]), tagger.template)
    found = {}
    for field in tagger.fields:
        odds = {node: _odds(field, features, node) for node in features.candidates(field.cues, field.label)}
        found[field.name] = hits(field, features.nodes, odds)
    features.nodes.unlink()
    return found


def values(found: dict[str, list[Hit]]) -> dict[str, list[str]]:
    return {name: [hit.value for hit in each] for name, each in found.items()}


def hits(field: TaggerField, nodes: Nodes, odds: dict[Node, float]) -> list[Hit]:
    """The values in the likeliest of the candidates."""
    distinct: dict[str, Hit] = {}
    for node in sorted(_chosen(field, nodes, odds), key=lambda node: node.start):
        for value in field.cut.values(node_text(nodes, node)):
            distinct.setdefault(value, Hit(node, value))
    return list(distinct.values())


def node_text(nodes: Nodes, node: Node) -> str:
    """A link is made absolute, so that it means the same away from its page."""
    if node.tag in ("@href", "@src"):
        return nodes.document.link(node.text) or node.text
    return nodes.text(node)


def list_mates(nodes: Nodes, node: Node) -> Iterator[Node]:
    """The like elements beside it, with nothing between but a sign or an "and"."""
    item, is_item = node, _is_item(node)
    while item.parent and not (item.left or item.right) and node.depth - item.depth < 2:
        item = item.parent
        is_item |= _is_item(item)
    if not is_item:
        return
    for side in ("left", "right"):
        sibling = getattr(item, side)
        while sibling:
            if sibling.is_element and (mate := _twin(sibling, node)):
                yield mate
            elif not _is_joiner(nodes.sample(sibling)):
                break
            sibling = getattr(sibling, side)


def _is_joiner(text: str) -> bool:
    word = text.strip(", ")
    return (len(word) <= 1 and word not in ("(", ":")) or word.casefold() in _ANDS


def _is_item(node: Node) -> bool:
    return node.tag in ("a", "li") or (node.tag == "span" and "class" in node.attributes)


def _twin(item: Node, node: Node) -> Node | None:
    while item.depth < node.depth and item.last and not item.last.left:
        item = item.last
    return item if (item.path, item.name) == (node.path, node.name) else None


def _odds(field: TaggerField, features: Features, node: Node) -> float:
    return field.bias + sum(
        sum(map(weights.get, features.at(node, steps), repeat(0.0))) for steps, weights in field.weights.items()
    )


def _chosen(field: TaggerField, nodes: Nodes, odds: dict[Node, float]) -> list[Node]:
    least = LIKELY if field.optional else _POSSIBLE
    ranked = sorted((node for node in odds if odds[node] > least), key=lambda node: -odds[node])
    wanted: Iterable[Node] = [node for node in ranked[1:] if odds[node] > LIKELY] if field.repeated else ()
    chosen: dict[Node, None] = {}
    taken: set[int] = set()
    for node in (*ranked[:1], *wanted):
        for each in (node, *list_mates(nodes, node)) if field.lists and node not in chosen else (node,):
            if taken.isdisjoint(places := range(each.start, each.end)):
                chosen[each] = None
                taken.update(places)
    return list(chosen)
