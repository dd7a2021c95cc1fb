"""Tells an arrow that points down, which may be a figure's only minus sign."""

import re
from collections.abc import Mapping

from selectolax.lexbor import LexborNode

_DOWN_ICON = re.compile(
    r"(?<![a-z])(?<!drop[-_])(?<!count[-_])"
    r"(?:(?:arrow(?:[-_]drop[-_])?|caret|trend)?down(?:ward|arrow)?|decrease)(?![a-z])"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DOWN = re.compile(
    r"(?:arrow[ _](?:drop[ _])?|trending[ _])?down(?: arrow|ward)?|decreased?|negative(?: decrease)?|fall|loss|[▼↓]"
)


def points_down(names: str) -> bool:
    """Whether a class, or the name of a picture, is that of an arrow that points down."""
    lower = names.lower()
    return ("down" in lower or "decrease" in lower) and bool(_DOWN_ICON.search(_CAMEL_HUMP.sub("_", names).lower()))


def image_points_down(node: LexborNode, tag: str, attributes: Mapping[str, str | None]) -> bool:
    get = attributes.get
    if tag == "img":
        return points_down(f"{get('class')} {(get('src') or '').rpartition('/')[2][:80]}")
    symbol = node.css_first("use")
    return points_down(f"{get('class')} {get('data-icon')} {get('data-testid')} {symbol.attributes if symbol else ''}")


def says_down(labels: list[str]) -> bool:
    return any(_DOWN.fullmatch(label.strip().lower()) for label in labels if label)
