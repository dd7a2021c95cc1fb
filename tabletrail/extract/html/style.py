"""How an element looks, from its tag, its attributes, its inline CSS and the page's stylesheets."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from tabletrail.extract.html import stylesheet
from tabletrail.extract.html.cell import BACKGROUND, BOLD, CENTRED, COLOURED, ITALIC, LARGE, RIGHT, SMALL
from tabletrail.extract.html.stylesheet import FOLDED, Declarations, Rule

Attributes = dict[str, str | None]

SHOWN, SPOKEN, INVISIBLE, REMOVED = range(4)
"""SPOKEN text is for screen readers only. An INVISIBLE element keeps its place, and a REMOVED one does not."""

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
    r"^(?:mso|grame$|spelle$|apple-|hl$|gap$|nowrap$)|textrun|highl|hilite|match$|search-?(?:term|word|hit)|digit$"
    r"|thousand|caps?$|initial$|first-?letter",
    re.IGNORECASE,
)
_SHOWN_WHEN_WIDE = re.compile(r"\bd-(?:sm|md|lg|xl)-(?!none)|\b(?:sm|md|lg|xl):(?:block|inline|table|flex|grid)")
_LENGTH = re.compile(r"(-?\d{0,6}\.?\d{1,6})\s*(px|pt|r?em|ex|%|in|cm|mm)?")
_PIXELS = {"px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "ex": 8, "%": 0.16, "in": 96, "cm": 38, "mm": 3.8, None: 1}
_FONT_SIZES = {"1": "small", **dict.fromkeys(("4", "5", "6", "7"), "large")}
_NO_BACKGROUND = frozenset(("", "none", "transparent", "inherit", "initial", "white", "#fff", "#ffffff", "ffffff"))
_NO_COLOUR = frozenset(("", "inherit", "initial", "black", "#000", "#000000", "000000", "windowtext"))
_INDENTING = ("padding-left", "margin-left", "text-indent")
_SPACING = ("margin", "margin-left", "margin-right", "padding", "padding-left", "padding-right")
_NEAR_BLACK = re.compile(r"#?(?:[0-3].){3}|#[0-3]{3}|rgb\((?:[0-5]?\d, ?){2}[0-5]?\d\)")
_SIZE_WORDS = {"xx-small": 9, "x-small": 10, "small": 12, "smaller": 12, "large": 20, "larger": 20, "x-large": 24}
_CONTAINERS = frozenset("article body dd div dl fieldset figure form html li main ol section table tbody tr ul".split())
_HIDDEN = {"display": "none", "visibility": "hidden"}
_NOUGHTS = frozenset(("0", "0px", "0pt", "0em", "0%", "0.0"))
_MAX_CONTEXTS = 200
_STRENGTH = attrgetter("priority", "position")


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
    boxed: bool = False
    """It may be drawn apart from the text that it touches."""
    flex: bool = False
    """Each of its children is a box."""
    folded: bool = False
    """A container that a linked stylesheet hides. It may hold records, but is no part of the text around it."""
    colour: str = ""
    """Of its text, unless that is black or inherited."""
    size: float = 0
    """Of its type in pixels, unless that is inherited."""


PLAIN = Style()


_Rarer = tuple[str | None, str | None, str | None, str | None, bool]
"""An element's `id` if a rule names that, its `bgcolor`, `color` and `size`, and whether it is `hidden`."""
_Written = tuple[str, str | None, str | None, str | None, _Rarer | None]
"""All of an element that bears on its style: its tag, `class`, `style` and `align`, and any rarer attributes."""


class Styles:
    """The styles of one page's elements."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self._sheet = stylesheet.parsed("\n".join([each.text() for each in tree.tags("style") if _is_in_force(each)]))
        self.bare: dict[str, Style] = {}
        """By tag, what `of` has found for elements with none of STYLING_ATTRIBUTES."""
        self._known: dict[object, Style] = {}
        self._contextual: dict[_Written, list[Rule]] = {}
        """The rules for those elements whose style also depends on their ancestors."""
        self._matches: dict[str, set[int]] = {}

    @cached_property
    def links_stylesheets(self) -> bool:
        return self._tree.css_first('link[rel~="stylesheet" i]') is not None

    def of(self, node: LexborNode, tag: str, attributes: Attributes) -> Style:
        """Elements that are written alike share one result."""
        if not attributes or STYLING_ATTRIBUTES.isdisjoint(attributes):
            return self.bare.get(tag) or self._of_bare(node, tag)
        rarer = None if _RARER_ATTRIBUTES.isdisjoint(attributes) else self._rarer(attributes)
        written = (tag, attributes.get("class"), attributes.get("style"), attributes.get("align"), rarer)
        return self._known.get(written) or self._resolve(written, node)

    def _rarer(self, attributes: Attributes) -> _Rarer:
        get = attributes.get
        identifier = get("id")
        if identifier and f"#{identifier}" not in self._sheet.names:
            identifier = None
        return identifier, get("bgcolor"), get("color"), get("size"), "hidden" in attributes

    def _of_bare(self, node: LexborNode, tag: str) -> Style:
        written = (tag, None, None, None, None)
        style = self._resolve(written, node)
        if written not in self._contextual:
            self.bare[tag] = style
        return style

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
            self._matches[selector] = {node.mem_id for node in self._tree.css(selector)}
        return bool(self._matches.get(selector))


@lru_cache(maxsize=4096)
def _unfamiliar(classes: str) -> list[str]:
    names = classes.split()
    return [] if any(map(_JOINING_CLASS.search, names)) else [f".{name}" for name in names]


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
    if was_hidden or tag not in _CONTAINERS:
        declared.update({name: value for name, value in _HIDDEN.items() if declared.get(name) == FOLDED})
    # On a block, these only prepare a fade-in or close the gaps between its children.
    if tag == "span" and (declared.get("opacity") in _NOUGHTS or declared.get("font-size") in _NOUGHTS):
        declared["visibility"] = "hidden"
    style = _style(tuple(declared.items())) if declared else PLAIN
    return replace(style, look=" ".join((*classes, style.look)).rstrip()) if classes else style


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


@lru_cache(maxsize=4096)
def _style(items: tuple[tuple[str, str], ...]) -> Style:
    declared = dict(items)
    background = declared.get("background-color") or declared.get("background", "")
    background = "" if background in _NO_BACKGROUND else background
    colour = "" if declared.get("color", "") in _NO_COLOUR else declared["color"]
    sets, clears = _flags(declared)
    display, size = declared.get("display", "inline"), declared.get("font-size", "")
    is_struck = "line-through" in declared.get("text-decoration-line", declared.get("text-decoration", ""))
    style = Style(
        sets=sets | (BACKGROUND if background else 0) | (COLOURED if colour else 0),
        keeps=~clears,
        visibility=_visibility(declared),
        indent=max(0, round(sum([_pixels(declared[name]) for name in _INDENTING if name in declared]))),
        look=f"{background} {colour}".strip(),
        # A struck-out value stands apart from the one that replaces it.
        block=is_struck or display in (FOLDED, "block", "list-item", "flex", "grid"),
        raised=_is_raised(declared),
        boxed=is_struck or display != "inline" or declared.get("float", "none") != "none" or _is_spaced(declared),
        flex=display.endswith(("flex", "grid")),
        folded=FOLDED in (display, declared.get("visibility")),
        colour="" if _NEAR_BLACK.fullmatch(colour) else colour,
        size=_SIZE_WORDS.get(size) or _pixels(size),
    )
    return PLAIN if style == PLAIN else style


def _flags(declared: Declarations) -> tuple[int, int]:
    """The flags that the font and the alignment turn on, and the inherited ones that they turn off."""
    sets = clears = 0
    if (weight := declared.get("font-weight") or declared.get("font")) and weight != "inherit":
        sets |= BOLD if "bold" in weight or weight in ("600", "700", "800", "900") else 0
        clears |= BOLD
    if "italic" in declared.get("font-style", declared.get("font", "")):
        sets |= ITALIC
    if alignment := declared.get("text-align"):
        sets |= {"center": CENTRED, "middle": CENTRED, "right": RIGHT, "end": RIGHT}.get(alignment, 0)
        clears |= CENTRED | RIGHT
    if size := declared.get("font-size"):
        pixels = _pixels(size) or 16
        sets |= LARGE if "large" in size or pixels > 17 else SMALL if "small" in size or pixels < 11 else 0
    return sets, clears


def _is_spaced(declared: Declarations) -> bool:
    """A gap of a quarter of an em is a thin space, with which typesetters group digits."""
    lengths = [length for name in _SPACING if name in declared for length in declared[name].split()]
    return any(_pixels(length) > 0 and length.lstrip("0") != ".25em" for length in lengths)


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
    match = _LENGTH.match(length) if length else None
    return float(match[1]) * _PIXELS[match[2]] if match else 0
