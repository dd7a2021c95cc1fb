"""White space as a browser shows it."""

import re

from tabletrail.extract.html.seams import BREAK

_ZERO_WIDTH = re.compile(
    "[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
)
_SPACE_WIDTH = 4


def tidy(text: str) -> str:
    """Text on one line, with single spaces and no invisible characters."""
    text = text.strip()
    # Of all white space, only the ASCII space is printable.
    if text.isprintable() and "  " not in text:
        return text
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_ZERO_WIDTH.sub("", text).split())


def tidy_lines(text: str) -> str:
    """Tidy text with a newline for each run of breaks."""
    lines = list(filter(None, map(str.strip, text.split(BREAK))))
    if (whole := " ".join(lines)).isprintable() and "  " not in whole:
        return "\n".join(lines)
    return "\n".join(filter(None, map(tidy, lines)))


def leading_indent(text: str) -> int:
    """The width of the spaces before text. White space that only lays out the source has no width."""
    spaces = text.removesuffix(text.lstrip())
    if spaces.isascii():
        return 0 if len(spaces) < 2 or spaces.strip(" ") else len(spaces) * _SPACE_WIDTH
    return len(spaces.strip(" \t\r\n")) * _SPACE_WIDTH
