"""What an element's CSS declarations mean for reading its text."""

import re
from functools import lru_cache

from msgspec import Struct

from tabletrail.extract.html.cell import BACKGROUND, BOLD, CENTRED, COLOURED, ITALIC, LARGE, RIGHT, SMALL
from tabletrail.extract.html.stylesheet import FOLDED, Declarations

SHOWN, SPOKEN, INVISIBLE, REMOVED = range(4)
"""SPOKEN text is for screen readers only. An INVISIBLE element keeps its place, and a REMOVED one does not."""

_LENGTH = re.compile(r"(-?\d{0,6}\.?\d{1,6})\s*(px|pt|r?em|ex|%|in|cm|mm)?")
_PIXELS = {"px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "ex": 8, "%": 0.16, "in": 96, "cm": 38, "mm": 3.8, None: 1}
_NO_BACKGROUND = frozenset(("", "none", "transparent", "inherit", "initial", "white", "#fff", "#ffffff", "ffffff"))
_NO_COLOUR = frozenset(("", "inherit", "initial", "black", "#000", "#000000", "000000", "windowtext"))
_INDENTING = ("padding-left", "margin-left", "text-indent")
_SPACING = ("margin", "margin-left", "margin-right", "padding", "padding-left", "padding-right")
_NEAR_BLACK = re.compile(r"#?(?:[0-3].){3}|#[0-3]{3}|rgb\((?:[0-5]?\d, ?){2}[0-5]?\d\)")
_SIZE_WORDS = {"xx-small": 9, "x-small": 10, "small": 12, "smaller": 12, "large": 20, "larger": 20, "x-large": 24}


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
    falling: bool = False
    """Its class names an arrow that points down."""
    colour: str = ""
    """Of its text, unless that is black or inherited."""
    size: float = 0
    """Of its type in pixels, unless that is inherited."""


PLAIN = Style()


@lru_cache(maxsize=4096)
def computed(items: tuple[tuple[str, str], ...]) -> Style:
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
