"""Describes a node in words such as `class=price`. They key a model's weights, so are part of its format."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property, lru_cache
from itertools import compress, count, islice
from operator import attrgetter

from tabletrail.extract.html.cell import BACKGROUND, BOLD, COLOURED, ITALIC, LARGE, SMALL
from tabletrail.extract.tagger.nodes import Node, Nodes

PARENT, LEFT, RIGHT = STEPS = "PLR"

_NOUGHTS = str.maketrans("123456789", "000000000")
_NUMBER = re.compile(r"\d+")
_LETTER = re.compile(r"[^\W\d_]")
_WORDS = re.compile(r"[^\W\d_]+(?:\s[^\W\d_]+)*")
_AFTER_A_FOLDER = re.compile("[/?#=:]")
_KINDS = {
    "money": re.compile(r"[$€£¥₹]\s?0|0\s?(?:[$€£¥₹]|(?:usd|eur|gbp|chf)\b)"),
    "date": re.compile(
        r"\b0{1,4}[-./]00?[-./]0{1,4}\b|\b00?\S* [^\W\d]{3,}\S* 0000\b|[^\W\d]{3,}\.? (?:00?\S* )?0000\b"
    ),
    "number": re.compile(r"^[-+0., ]*0[ %]*$"),
    "phone": re.compile(r"000\)?[ ./-]*000[ ./-]*000"),
    "address": re.compile(r"https?://|www\.|\w@\w"),
    "label": re.compile(r"[:：]$"),
}
_LOOKS = {"bold": BOLD, "italic": ITALIC, "large": LARGE, "small": SMALL, "coloured": COLOURED, "shaded": BACKGROUND}
_NAMING_ATTRIBUTES = ("itemprop", "property", "rel", "name", "role", "headers", "aria-label", "title", "width", "align")
_LABEL_TAGS = frozenset(("b", "dt", "label", "strong", "th"))
_SHORT, _STEM = 48, 6
_NEAR_ANCESTORS, _NEAR_TEXTS = 3, 40


def plain(text: str) -> str:
    """A text as labels are compared. A site writes "Author:" over one name and "Authors:" over two."""
    text = text[:_SHORT].casefold()
    return f"{text[:-2]}:" if text.endswith("s:") else text.removesuffix("s")


def _pattern(text: str) -> str:
    return _NUMBER.sub("0", text[:_SHORT].casefold())


class Features:
    """`template` holds the texts that most of the site's pages have, in `plain` form."""

    def __init__(self, nodes: Nodes, template: Collection[str]) -> None:
        self.nodes, self.template = nodes, template
        self._attributes: dict[Node, list[str]] = {}
        self._contexts: dict[Node, list[str]] = {}
        self._ordinals: dict[Node, int] = {}
        self._surroundings: dict[Node, frozenset[str]] = {}

    def cues(self, node: Node) -> list[str]:
        """A node is a candidate for a field only if it has one of these in common with an example."""
        cues = [f"path={node.path}", f"name={node.name}"]
        return [*cues, f"label={tie}"] if (tie := self._tie(node)) else cues

    def candidates(self, cues: Collection[str], stem: str = "") -> list[Node]:
        """The nodes that have any of the cues, and that stem if one is given, in document order."""
        by_kind: dict[str, set[str]] = {"path": set(), "name": set(), "label": set()}
        for cue in cues:
            kind, _, value = cue.partition("=")
            by_kind.get(kind, set()).add(value)
        paths, names, ties = by_kind.values()
        labels = {tie.partition(" ")[2] for tie in ties}
        cued = {node for path in paths for node in self._by_path.get(path, ())}
        cued.update(node for name in names for node in self._by_name.get(name, ()))
        for place in compress(count(), map(labels.__contains__, self._plain)) if labels else ():
            cued.update(node for node in self.nodes.starting_at(place + 1) if self._tie(node) in ties)
        ordered = sorted(cued, key=lambda node: node.order)
        return [node for node in ordered if self.stem(node) == stem] if stem else ordered

    def at(self, node: Node, steps: str) -> list[str]:
        """The features of the node to which the steps lead. With no steps, those of its context too."""
        if not steps:
            return self._context(node)
        reached: Node | None = node
        for step in steps:
            reached = reached and (
                reached.parent if step == PARENT else reached.left if step == LEFT else reached.right
            )
        return self._own(reached) if reached else ["tag="]

    def text_at(self, place: int) -> str:
        return self._plain[place] if 0 <= place < len(self._plain) else ""

    def label(self, node: Node) -> str:
        """The nearest words before it that are not an earlier item of its own list."""
        texts = self.nodes.texts
        own = texts[node.start].name if node.start < node.end else ""
        for place in range(node.start - 1, max(node.start - _NEAR_TEXTS, -1), -1):
            text = self._plain[place]
            if _LETTER.search(text) and (texts[place].name != own or self._is_label(text)):
                return text
        return ""

    def stem(self, node: Node) -> str:
        return self.label(node)[:_STEM]

    def is_labelled(self, node: Node) -> bool:
        """Whether what stands just before it is plainly its label."""
        holder, _, text = self._tie(node).partition(" ")
        return text.endswith((":", "：")) or not _LABEL_TAGS.isdisjoint(holder.split("/"))

    def landmark(self, node: Node, direction: int = -1) -> str:
        """The nearest words of the template before it, or after it."""
        edge = node.start if direction < 0 else node.end
        nearest = bisect_left(self._landmarks, edge) - (direction < 0)
        if 0 <= nearest < len(self._landmarks) and abs(self._landmarks[nearest] - edge) <= _NEAR_TEXTS:
            return self._plain[self._landmarks[nearest]]
        return ""

    def ordinal(self, node: Node) -> int:
        """How many nodes of the same path and name come before it."""
        if node not in self._ordinals:
            likes = (other for other in self._by_name[node.name] if other.path == node.path)
            self._ordinals.update(zip(likes, count(), strict=False))
        return self._ordinals[node]

    @cached_property
    def _by_path(self) -> dict[str, list[Node]]:
        return _grouped(self.nodes.all, attrgetter("path"))

    @cached_property
    def _by_name(self) -> dict[str, list[Node]]:
        return _grouped(self.nodes.all, attrgetter("name"))

    @cached_property
    def _landmarks(self) -> list[int]:
        return [place for place, text in enumerate(self._plain) if text in self.template]

    @cached_property
    def _plain(self) -> list[str]:
        return [plain(text.text) for text in self.nodes.texts]

    def _tie(self, node: Node) -> str:
        """The label just before it, with the tags that lead up from the label to an element that holds them both."""
        if not self._is_label(before := self.text_at(node.start - 1)):
            return ""
        tags = []
        for holder in islice(self.nodes.texts[node.start - 1].element.lineage(), _NEAR_ANCESTORS + 1):
            tags.append(holder.tag)
            if holder.end > node.start:
                return f"{'/'.join(tags)} {before}" if holder.depth > 1 or len(tags) < 3 else ""
        return ""

    def _is_label(self, text: str) -> bool:
        return text in self.template or (text.endswith((":", "：")) and len(text) > 1)

    def _own(self, node: Node) -> list[str]:
        if node not in self._attributes:
            place = [f"index={min(node.index, 9)}", f"final={node.right is None}"]
            self._attributes[node] = [f"tag={node.tag}", *place, *self._markup(node.element), *self._wording(node)]
        return self._attributes[node]

    def _markup(self, element: Node) -> list[str]:
        attributes = element.attributes
        features = list(_named("class=", "", *_naming(element)))
        for name, value in attributes.items():
            if name in _NAMING_ATTRIBUTES or name.startswith("data-"):
                features += (f"has={name}", f"attribute={name} {_pattern(value or '')}")
        if href := attributes.get("href"):
            folders = _pattern(href.partition("://")[2].partition("/")[2] or href).lstrip("./")
            features.append(f"href={_AFTER_A_FOLDER.split(folders, maxsplit=1)[0]}")
        style = self.nodes.reader.styles.of(element.dom, element.tag, attributes)
        features += [f"style={look}" for look, flag in _LOOKS.items() if style.sets & flag]
        return [*features, f"visibility={style.visibility}"] if style.visibility else features

    def _wording(self, node: Node) -> list[str]:
        text = self.nodes.sample(node)[:200].casefold().translate(_NOUGHTS)
        return [f"texts={(node.end - node.start).bit_length()}", *_worded(text)]

    def _context(self, node: Node) -> list[str]:
        if node not in self._contexts:
            text, label = self.nodes.sample(node), self.label(node)
            features = self._contexts[node] = [
                *self._own(node),
                *self._around(node.element),
                f"depth={node.depth}",
                f"path={node.path}",
                f"name={node.name}",
                f"tail={'/'.join(node.path.rsplit('/', 3)[1:])}",
                f"ordinal={min(self.ordinal(node), 9)}",
                f"after={self.text_at(node.start - 1)}",
                f"before={self.text_at(node.end)}",
                f"label={label}",
                f"stem={label[:_STEM]}",
                f"landmark={self.landmark(node)}",
                f"until={self.landmark(node, 1)}",
                f"titled={len(text) > 2 and text.casefold() in self.nodes.title}",
                f"fixed={plain(text) in self.template}",
            ]
            for distance, above in enumerate(islice(node.element.lineage(), 1, _NEAR_ANCESTORS + 1), 1):
                features += _near(distance, above.index if above.index < 9 else 9, above.tag, *_naming(above))
        return self._contexts[node]

    def _around(self, element: Node) -> frozenset[str]:
        """The tags, classes and ids of an element and its ancestors."""
        if element not in self._surroundings:
            outer = self._around(element.parent) if element.parent else frozenset()
            names = _named("in=", element.tag, *_naming(element)) if element.depth > 1 else ()
            self._surroundings[element] = outer.union(names)
        return self._surroundings[element]


@lru_cache(maxsize=4096)
def _worded(text: str) -> tuple[str, ...]:
    """With their digits made noughts, the prices or dates of a page are only a few texts."""
    if not (tokens := text.split()):
        return ()
    return (
        f"tokens={len(tokens).bit_length()}",
        f"first={_pattern(tokens[0])}",
        f"last={_pattern(tokens[-1])}",
        f"text={_pattern(text)}",
        f"shape={_pattern(_WORDS.sub('a', text))[:12]}",
        f"digits={'0' in text}",
        f"figures={min(text.count('0'), 20)}",
        *(f"kind={kind}" for kind, pattern in _KINDS.items() if pattern.search(text)),
    )


@lru_cache(maxsize=4096)
def _near(distance: int, index: int, tag: str, classes: str | None, identifier: str | None) -> tuple[str, ...]:
    """The features of an ancestor."""
    return (*_named(f"near={distance} ", tag, classes, identifier), f"place={distance} {index}")


def _grouped(nodes: list[Node], key: Callable[[Node], str]) -> dict[str, list[Node]]:
    groups = defaultdict(list)
    for name, node in zip(map(key, nodes), nodes, strict=True):
        groups[name].append(node)
    return groups


def _naming(element: Node) -> tuple[str | None, str | None]:
    return element.attributes.get("class"), element.attributes.get("id")


@lru_cache(maxsize=4096)
def _named(prefix: str, tag: str, classes: str | None, identifier: str | None) -> tuple[str, ...]:
    """A feature for each of the tag, the classes and the id."""
    names = [
        tag,
        *(f".{name}" for name in (classes or "").split()[:12]),
        identifier and f"#{_NUMBER.sub('0', identifier)}",
    ]
    return tuple(prefix + name for name in names if name)
