"""How an element looks, from its tag, its attributes, its inline CSS and the page's stylesheets."""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from tabletrail.extract import stylesheet
from tabletrail.extract.cell import BACKGROUND, BOLD, CENTRED, COLOURED, ITALIC, LARGE, RIGHT, SMALL
from tabletrail.extract.stylesheet import Declarations, Rule

Attributes = dict[str, str | None]

SHOWN, SPOKEN, INVISIBLE, REMOVED = range(4)
"""SPOKEN text is for screen readers only. An INVISIBLE element keeps its place, and a REMOVED one does not."""

_RARER_ATTRIBUTES = frozenset(("id", "bgcolor", "color", "size", "hidden"))
_STYLING_ATTRIBUTES = _RARER_ATTRIBUTES | {"class", "style", "align"}
_TAG_DEFAULTS: dict[str, Declarations] = {
    **{tag: {"font-weight": "bold"} for tag in ("b", "strong", "h4", "h5", "h6")},
    **{tag: {"font-weight": "bold", "font-size": "large"} for tag in ("h1", "h2", "h3")},
    **{tag: {"font-style": "italic"} for tag in ("i", "em", "cite")},
    "sup": {"vertical-align": "super"},
    "big": {"font-size": "large"},
    "small": {"font-size": "small"},
    "center": {"text-align": "center"},
}
# Linked stylesheets are not fetched, but the common frameworks agree on what these classes mean.
_HIDING_CLASSES = frozenset("hidden hide d-none is-hidden sortkey mw-editsection headerlink permalink".split())
_SPOKEN_CLASSES = frozenset(
    "sr-only visually-hidden visuallyhidden screen-reader-text show-for-sr element-invisible wb-inv".split()
)
# These fonts draw a word, such as "check", as a picture.
_ICON_FONT = re.compile(r"material-(?:icons|symbols)")
_RAISING_CLASSES = frozenset("sup superscript footnote-ref footnote-reference fnref".split())
_SHOWN_WHEN_WIDE = re.compile(r"\bd-(?:sm|md|lg|xl)-(?!none)|\b(?:sm|md|lg|xl):(?:block|inline|table|flex|grid)")
_LENGTH = re.compile(r"(-?\d{0,6}\.?\d{1,6})\s*(px|pt|r?em|ex|%|in|cm|mm)?")
_PIXELS = {"px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "ex": 8, "%": 0.16, "in": 96, "cm": 38, "mm": 3.8, None: 1}
_FONT_SIZES = {"1": "small", **dict.fromkeys(("4", "5", "6", "7"), "large")}
_NO_BACKGROUND = frozenset(("", "none", "transparent", "inherit", "initial", "white", "#fff", "#ffffff", "ffffff"))
_NO_COLOUR = frozenset(("", "inherit", "initial", "black", "#000", "#000000", "000000", "windowtext"))
_NOUGHTS = frozenset(("0", "0px", "0pt", "0em", "0%", "0.0"))
_MAX_CONTEXTS = 200


class Style(Struct, frozen=True, gc=False):
    sets: int = 0
    """The cell flags that it turns on."""
    keeps: int = -1
    """The inherited flags that it leaves on."""
    visibility: int = SHOWN
    indent: int = 0
    look: str = ""
    block: bool = False
    raised: bool = False


PLAIN = Style()


class Styles:
    """The styles of one page's elements."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        sheets = (sheet for sheet in tree.tags("style") if _is_in_force(sheet))
        self._sheet = stylesheet.parsed("\n".join(sheet.text() for sheet in sheets))
        self._known: dict[object, Style] = {}
        self._contextual: dict[object, list[Rule]] = {}
        """The rules for those elements whose style also depends on their ancestors."""
        self._matches: dict[str, set[int]] = {}

    def of(self, node: LexborNode, tag: str, attributes: Attributes) -> Style:
        """Elements that are written alike share one result."""
        key: object = tag
        if attributes and not _STYLING_ATTRIBUTES.isdisjoint(attributes):
            get = attributes.get
            key = (tag, get("class"), get("style"), get("align"))
            if not _RARER_ATTRIBUTES.isdisjoint(attributes):
                identifier = get("id") if f"#{get('id')}" in self._sheet.names else None
                key = (key, identifier, get("bgcolor"), get("color"), get("size"), "hidden" in attributes)
        return self._known.get(key) or self._resolve(key, node, tag, attributes)

    def has_rules_for(self, *tags: str) -> bool:
        return not self._sheet.names.isdisjoint(tags)

    def _resolve(self, key: object, node: LexborNode, tag: str, attributes: Attributes) -> Style:
        if (rules := self._contextual.get(key)) is None:
            rules = self._candidates(tag, attributes) if self._sheet.names else []
        if rules and any(rule.context for rule in rules):
            self._contextual[key] = rules
            rules = [rule for rule in rules if not rule.context or node.mem_id in self._matches[rule.context]]
            key = (key, *(rule.position for rule in rules), *(rule.context for rule in rules))
        if key not in self._known:
            styling = tuple([item for item in attributes.items() if item[0] in _STYLING_ATTRIBUTES and item[0] != "id"])
            self._known[key] = _cascade(tag, styling, tuple([item for r in rules for item in r.declarations.items()]))
        return self._known[key]

    def _candidates(self, tag: str, attributes: Attributes) -> list[Rule]:
        names = {tag, f"#{attributes.get('id') or ''}", *(f".{n}" for n in (attributes.get("class") or "").split())}
        if self._sheet.names.isdisjoint(names):
            return []
        rules = (rule for name in names & self._sheet.names for rule in self._sheet.rules(name) if rule.needs <= names)
        applicable = (rule for rule in rules if not rule.context or self._matches_any(rule.context))
        return sorted(applicable, key=lambda rule: (rule.priority, rule.position))

    def _matches_any(self, selector: str) -> bool:
        if selector not in self._matches and len(self._matches) < _MAX_CONTEXTS:
            self._matches[selector] = {node.mem_id for node in self._tree.css(selector)}
        return bool(self._matches.get(selector))


@lru_cache(maxsize=4096)
def _cascade(tag: str, styling: tuple[tuple[str, str | None], ...], ruled: tuple[tuple[str, str], ...]) -> Style:
    """From an element's styling attributes and what the stylesheets declare for it, weakest first."""
    attributes = dict(styling)
    classes = (attributes.get("class") or "").split()
    declared = _implied(tag, attributes, classes)
    declared.update(ruled)
    if inline := attributes.get("style"):
        declared.update(stylesheet.declarations(inline))
    # On a block, these only prepare a fade-in or close the gaps between its children.
    if tag == "span" and not _NOUGHTS.isdisjoint((declared.get("opacity"), declared.get("font-size"))):
        declared["visibility"] = "hidden"
    style = _style(tuple(declared.items())) if declared else PLAIN
    return replace(style, look=" ".join((*classes, style.look)).rstrip()) if classes else style


def _is_in_force(sheet: LexborNode) -> bool:
    return stylesheet.applies_on_screen(sheet.attributes.get("media") or "")


def _implied(tag: str, attributes: Attributes, classes: list[str]) -> Declarations:
    """What the tag, its presentational attributes and its well-known classes amount to in CSS."""
    declared = dict(_TAG_DEFAULTS.get(tag, ()))
    for attribute, name in (("align", "text-align"), ("bgcolor", "background"), ("color", "color")):
        if value := attributes.get(attribute):
            declared[name] = value.lower()
    if tag == "font" and (size := attributes.get("size")):
        declared["font-size"] = _FONT_SIZES.get(size) or {"+": "large", "-": "small"}.get(size[0], "")
    hidden_by_class = not _HIDING_CLASSES.isdisjoint(classes) and not _SHOWN_WHEN_WIDE.search(" ".join(classes))
    if hidden_by_class or "hidden" in attributes:
        declared["display"] = "none"
    if not _SPOKEN_CLASSES.isdisjoint(classes) or _ICON_FONT.search(attributes.get("class") or ""):
        declared["clip"] = "rect(0 0 0 0)"
    if not _RAISING_CLASSES.isdisjoint(classes):
        declared["vertical-align"] = "super"
    return declared


@lru_cache(maxsize=4096)
def _style(items: tuple[tuple[str, str], ...]) -> Style:
    declared = dict(items)
    background = declared.get("background-color") or declared.get("background", "")
    colour = declared.get("color", "")
    sets = BACKGROUND * (background not in _NO_BACKGROUND) | COLOURED * (colour not in _NO_COLOUR)
    clears = 0
    if weight := declared.get("font-weight") or declared.get("font"):
        sets |= BOLD * ("bold" in weight or weight in ("600", "700", "800", "900"))
        clears |= BOLD * (weight != "inherit")
    if "italic" in declared.get("font-style", declared.get("font", "")):
        sets |= ITALIC
    if alignment := declared.get("text-align"):
        sets |= {"center": CENTRED, "middle": CENTRED, "right": RIGHT, "end": RIGHT}.get(alignment, 0)
        clears |= CENTRED | RIGHT
    if size := declared.get("font-size"):
        pixels = _pixels(size) or 16
        sets |= LARGE * ("large" in size or pixels > 17) | SMALL * ("small" in size or pixels < 11)
    indent = sum(_pixels(declared.get(name, "")) for name in ("padding-left", "margin-left", "text-indent"))
    look = " ".join(filter(None, (background if sets & BACKGROUND else "", colour if sets & COLOURED else "")))
    block = declared.get("display") in ("block", "list-item", "flex", "grid")
    style = Style(sets, ~clears, _visibility(declared), max(0, round(indent)), look, block, _is_raised(declared))
    return PLAIN if style == PLAIN else style


def _is_raised(declared: Declarations) -> bool:
    position = declared.get("vertical-align", "")
    lifted = position.endswith("top") or _pixels(declared.get("top", "")) < -2
    return position == "super" or (lifted and "font-size" in declared)


def _visibility(declared: Declarations) -> int:
    if declared.get("display") == "none":
        return REMOVED
    if declared.get("visibility") in ("hidden", "collapse") or declared.get("color") == "transparent":
        return INVISIBLE
    off_screen = min(_pixels(declared.get("left", "")), _pixels(declared.get("text-indent", ""))) <= -999
    return SPOKEN if off_screen or declared.get("clip", "").startswith(("rect(0", "rect(1px")) else SHOWN


def _pixels(length: str) -> float:
    match = _LENGTH.match(length)
    return float(match[1]) * _PIXELS[match[2]] if match else 0
