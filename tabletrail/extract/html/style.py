"""How an element looks, from its tag, its attributes, its inline CSS and the page's stylesheets."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from operator import attrgetter

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from tabletrail.extract.html import arrows, stylesheet
from tabletrail.extract.html.computed import INVISIBLE, PLAIN, REMOVED, SHOWN, SPOKEN, Style, computed
from tabletrail.extract.html.document import Document
from tabletrail.extract.html.stylesheet import FOLDED, Declarations, Rule

__all__ = ["INVISIBLE", "PLAIN", "REMOVED", "SHOWN", "SPOKEN", "STYLING_ATTRIBUTES", "Attributes", "Style", "Styles"]

Attributes = dict[str, str | None]

_RARER_ATTRIBUTES = frozenset(("id", "bgcolor", "color", "size", "hidden"))
STYLING_ATTRIBUTES = _RARER_ATTRIBUTES | {"class", "style", "align"}
_TAG_DEFAULTS: dict[str, Declarations] = {
    **{tag: {"font-weight": "bold"} for tag in ("b", "strong", "h4", "h5", "h6")},
    **{tag: {"font-weight": "bold", "font-size": "large"} for tag in ("h1", "h2", "h3")},
    **{tag: {"font-style": "italic"} for tag in ("i", "em", "cite")},
    **{tag: {"display": "inline-block"} for tag in ("button", "data", "ins", "kbd", "label", "output", "time")},
    "sup": {"vertical-align": "super"},
    "big": {"font-size": "large"},
    "small": {"font-size": "small"},
    "center": {"text-align": "center"},
}
# A linked stylesheet may be missing, but the common frameworks agree on what these classes mean.
_HIDING_CLASSES = frozenset("hidden hide d-none is-hidden sortkey mw-editsection headerlink permalink".split())
_SPOKEN_CLASSES = frozenset(
    "sr-only visually-hidden visuallyhidden screen-reader-text show-for-sr element-invisible wb-inv".split()
)
# These fonts draw a word, such as "check", as a picture.
_ICON_FONT = re.compile(r"material-(?:icons|symbols)")
_RAISING_CLASSES = frozenset("sup superscript footnote-ref footnote-reference fnref".split())
# Word processors, search results, counters and typesetters cut up one word or number with these.
_JOINING_CLASS = re.compile(
    r"(?<!\S)(?:mso|apple-|(?:grame|spelle|hl|gap|nowrap)(?!\S))|(?:match|digit|caps?|initial)(?!\S)"
    r"|textrun|highl|hilite|search-?(?:term|word|hit)|thousand|first-?letter"
)
_SHOWN_WHEN_WIDE = re.compile(r"\bd-(?:sm|md|lg|xl)-(?!none)|\b(?:sm|md|lg|xl):(?:block|inline|table|flex|grid)")
_FONT_SIZES = {"1": "small", **dict.fromkeys(("4", "5", "6", "7"), "large")}
_CONTAINERS = frozenset("article body dd div dl fieldset figure form html li main ol section table tbody tr ul".split())
_HIDDEN = {"display": "none", "visibility": "hidden"}
_NOUGHTS = frozenset(("0", "0px", "0pt", "0em", "0%", "0.0"))
_MAX_CONTEXTS = 200
_STRENGTH = attrgetter("priority", "position")


_Rarer = tuple[str | None, str | None, str | None, str | None, bool]
"""An element's `id` if a rule names that, its `bgcolor`, `color` and `size`, and whether it is `hidden`."""
_Written = tuple[str, str | None, str | None, str | None, _Rarer | None]
"""All of an element that bears on its style: its tag, `class`, `style` and `align`, and any rarer attributes."""


class Styles:
    """The styles of one page's elements."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._sheet = stylesheet.parsed(
            "\n".join([each.text() for each in document.notable.style if _is_in_force(each)])
        )
        self.bare: dict[str, Style] = {}
        """By tag, what `of` has found for elements with none of STYLING_ATTRIBUTES."""
        self._known: dict[object, Style] = {}
        self._contextual: dict[_Written, list[Rule]] = {}
        """The rules for those elements whose style also depends on their ancestors."""
        self._matches: dict[str, set[int]] = {}

    @cached_property
    def links_stylesheets(self) -> bool:
        relations = (link.attributes.get("rel") or "" for link in self._document.link_elements)
        return any("stylesheet" in each.lower().split() for each in relations)

    def of(self, node: LexborNode, tag: str, attributes: Attributes) -> Style:
        """Elements that are written alike share one result."""
        rarer = None if _RARER_ATTRIBUTES.isdisjoint(attributes) else self._rarer(attributes)
        written = (tag, attributes.get("class"), attributes.get("style"), attributes.get("align"), rarer)
        return self._known.get(written) or self._resolve(written, node)

    def _rarer(self, attributes: Attributes) -> _Rarer:
        get = attributes.get
        identifier = get("id")
        if identifier and f"#{identifier}" not in self._sheet.names:
            identifier = None
        return identifier, get("bgcolor"), get("color"), get("size"), "hidden" in attributes

    def _resolve(self, written: _Written, node: LexborNode) -> Style:
        key: object = written
        rules = self._contextual.get(written) or self._candidates(written)
        if written in self._contextual:
            place = node.mem_id
            rules = [rule for rule in rules if not rule.context or place in self._matches[rule.context]]
            key = (written, *map(id, rules))
            if key in self._known:
                return self._known[key]
        style = _cascade(written, _declared(rules) if rules else ())
        if (classes := written[1]) and not style.boxed and self._may_set_apart(classes):
            style = replace(style, boxed=True)
        self._known[key] = style
        if key == (written[0], None, None, None, None):
            self.bare[written[0]] = style
        return style

    def _may_set_apart(self, classes: str) -> bool:
        """Whether the page does not say how one of these classes looks."""
        return any(name not in self._sheet.names for name in _unfamiliar(classes))

    def _candidates(self, written: _Written) -> list[Rule]:
        """The rules that may apply to such an element, weakest first."""
        if not self._sheet.names:
            return []
        tag, classes, _, _, rarer = written
        names = {tag, *map(".".__add__, classes.split())} if classes else {tag}
        if rarer and rarer[0]:
            names.add(f"#{rarer[0]}")
        if self._sheet.names.isdisjoint(names):
            return []
        rules = [rule for name in self._sheet.names & names for rule in self._sheet.rules(name) if rule.needs <= names]
        rules.sort(key=_STRENGTH)
        own = [rule for rule in rules if not rule.context]
        if len(own) == len(rules):
            return own
        # Matching ancestors takes a pass over the page, so it is done only if some outcome could differ.
        style = _cascade(written, ruled := _declared(own))
        if all(_cascade(written, ruled + _declared([rule])) == style for rule in rules if rule.context):
            return own
        rules = [rule for rule in rules if not rule.context or self._matches_any(rule.context)]
        if len(rules) > len(own):
            self._contextual[written] = rules
        return rules

    def _matches_any(self, selector: str) -> bool:
        if selector not in self._matches and len(self._matches) < _MAX_CONTEXTS:
            self._matches[selector] = {node.mem_id for node in self._document.tree.css(selector)}
        return bool(self._matches.get(selector))


@lru_cache(maxsize=4096)
def _unfamiliar(classes: str) -> list[str]:
    return [] if _JOINING_CLASS.search(classes.lower()) else [f".{name}" for name in classes.split()]


def _declared(rules: Sequence[Rule]) -> tuple[tuple[str, str], ...]:
    return tuple({name: value for rule in rules for name, value in rule.declarations.items()}.items())


@lru_cache(maxsize=8192)
def _cascade(written: _Written, ruled: tuple[tuple[str, str], ...]) -> Style:
    """From how an element is written, and what the stylesheets declare for it, weakest first."""
    tag, class_names, inline, align, rarer = written
    classes = class_names.split() if class_names else ()
    declared = _implied(tag, align, rarer)
    if class_names:
        declared.update(_implied_by_classes(class_names, classes))
    was_hidden = declared.get("display") == "none"
    declared.update(ruled)
    if inline:
        declared.update(stylesheet.declarations(inline))
    if FOLDED in declared.values() and (was_hidden or tag not in _CONTAINERS):
        declared.update({name: value for name, value in _HIDDEN.items() if declared.get(name) == FOLDED})
    # On a block, these only prepare a fade-in or close the gaps between its children.
    if tag == "span" and (declared.get("opacity") in _NOUGHTS or declared.get("font-size") in _NOUGHTS):
        declared["visibility"] = "hidden"
    style = computed(tuple(declared.items())) if declared else PLAIN
    if not class_names or not classes:
        return style
    return replace(style, look=" ".join((*classes, style.look)).rstrip(), falling=arrows.points_down(class_names))


def _is_in_force(sheet: LexborNode) -> bool:
    media = sheet.attributes.get("media")
    return not media or stylesheet.applies_on_screen(media)


def _implied(tag: str, align: str | None, rarer: _Rarer | None) -> Declarations:
    """What the tag and its presentational attributes amount to in CSS."""
    declared = _TAG_DEFAULTS[tag].copy() if tag in _TAG_DEFAULTS else {}
    if "-" in tag:  # A custom element has styles of its own.
        declared["display"] = "inline-block"
    if align:
        declared["text-align"] = align.lower()
    if rarer:
        _, background, colour, size, hidden = rarer
        if background:
            declared["background"] = background.lower()
        if colour:
            declared["color"] = colour.lower()
        if size and tag == "font":
            declared["font-size"] = _FONT_SIZES.get(size) or {"+": "large", "-": "small"}.get(size[0], "")
        if hidden:
            declared["display"] = "none"
    return declared


def _implied_by_classes(written: str, classes: Sequence[str]) -> Declarations:
    declared = {}
    if not _HIDING_CLASSES.isdisjoint(classes) and not _SHOWN_WHEN_WIDE.search(written):
        declared["display"] = "none"
    if not _SPOKEN_CLASSES.isdisjoint(classes) or _ICON_FONT.search(written):
        declared["clip"] = "rect(0 0 0 0)"
    if not _RAISING_CLASSES.isdisjoint(classes):
        declared["vertical-align"] = "super"
    return declared
