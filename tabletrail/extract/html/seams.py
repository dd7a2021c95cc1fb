"""Whether two pieces of text that meet in the markup are one number or word to a reader.

They are if they look alike and no element between them may be drawn as a box of its own. An element with a class is
such a box unless the page shows how the class looks, since a stylesheet or a script may set it apart.
"""

import re

from tabletrail.extract.html.cell import ALL_LINK, BACKGROUND, BOLD, ITALIC

NONE, RESTYLED, BOX_END, BOX_START = range(4)
"""What lies between two pieces, weakest first: a change of type or colour, or the edge of a box."""

# The parser never leaves a NUL in text, so it can stand for a line break until white space has been collapsed.
BREAK = "\0"
GAP = "\x01"
"""Marks a space between two numbers until all the digits after it are known."""

Ink = tuple[str, float]
"""The colour of type, and its size in pixels."""
PLAIN_INK: Ink = ("", 16)

_TYPEFACE = BOLD | ITALIC | BACKGROUND | ALL_LINK
# Word processors vary the size of type within a line by less than this factor.
_OTHER_SIZE = 1.22
_GAP_BEFORE_THREE_DIGITS = re.compile(rf"{GAP}(?=\s*\d{{3}}(?!\d))")
_SIGNED_FIGURE = re.compile(r"[+−$€£¥] ?\d|-\d+[.,%]")
_TIME = re.compile(r"\d\d?:\d\d")
_ENDS_A_DATE = re.compile(r"\d[-/. ]\d\d(?:\d\d)?$|[^\W\d] \d{4}$")
_ENDS_AN_AMOUNT = "%€£$"
# Thai, Lao, Khmer, Chinese and Japanese put no space between words, or between a number and its unit.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def between_looks(changed_flags: int, one: Ink, other: Ink) -> int:
    """The seam between two pieces with no box between them."""
    if one is not other and one[1] > _OTHER_SIZE * other[1]:
        return BOX_START  # Smaller type is for remarks and badges.
    is_alike = one is other or (one[0] == other[0] and other[1] < _OTHER_SIZE * one[1])
    return NONE if is_alike and not changed_flags & _TYPEFACE else RESTYLED


def separator(parts: list[str], after: str, seam: int) -> str:
    """BREAK, GAP or nothing, to stand between the text so far and the next piece."""
    start = len(parts) - 1
    while start and not parts[start].strip():
        start -= 1
    before = "".join(parts[start:]) or " "
    if before[-1].isspace() or after[0].isspace():
        return GAP if seam and before.rstrip()[-1:].isdigit() and after.lstrip()[0].isdigit() else ""
    return BREAK if _are_apart(before, after, seam) else ""


def without_gaps(text: str) -> str:
    """A gap becomes a line break where its space would be read as a thousands separator."""
    return _GAP_BEFORE_THREE_DIGITS.sub(BREAK, text).replace(GAP, "")


def _are_apart(before: str, after: str, seam: int) -> bool:
    left, right = before[-1], after[0]
    if left.isdigit() and right.isdigit():
        return bool(seam or (_TIME.match(after) and _ENDS_A_DATE.search(before[-8:])))
    if not seam:
        return False
    if not right.isalnum():
        return seam > RESTYLED and (left.isalnum() or left in _ENDS_AN_AMOUNT) and bool(_SIGNED_FIGURE.match(after))
    if not left.isalnum():
        return left in _ENDS_AN_AMOUNT and before[-3:].rstrip(f" {left}")[-1:].isdigit()
    return _are_two_words(before, after, seam)


def _are_two_words(before: str, after: str, seam: int) -> bool:
    left, right = before[-1], after[0]
    if all(char.isdigit() or _UNSPACED.match(char) for char in (left, right)):
        return False
    if seam == RESTYLED:
        return left.islower() and right.isupper()
    if right.islower() and (left.isdigit() or seam == BOX_END):
        return False  # A unit or an ending: 12kg, 3rd, apples.
    is_initial = left.isupper() and not before[-2:-1].isalnum()
    is_symbol = left.isdigit() and not after[1:2].isalnum()  # 1.2M
    return not (is_initial or is_symbol)
