"""A cell's traits: its flags, and more bits for its text and spans.

Everything that the models know of a cell is in this one integer. Cells that look alike share it, so features are
worked out once for each distinct value.
"""

import re
from array import array
from collections.abc import Sequence
from functools import lru_cache

from tabletrail.extract import cell as flags
from tabletrail.extract.structure import words
from tabletrail.extract.structure.lexicon import Lexicon

_FLAGS = """
    TH SCOPE_ROW SCOPE_COLUMN THEAD BOLD ITALIC LARGE SMALL COLOURED CENTRED RIGHT BACKGROUND ALL_LINK INDENTED LINK
    IMAGE CONTROL NESTED BLOCK HEADING LIST ALT_TEXT
""".split()
_FIRST = 32
BITS: dict[str, int] = {name.lower(): getattr(flags, name) for name in _FLAGS}
"""The traits that the models count, by name."""


def _trait(name: str) -> int:
    BITS[name] = 1 << _FIRST + len(BITS) - len(_FLAGS)
    return BITS[name]


# A text has one kind. They run from numbers to prose, so that a tree can split them by rank.
MARK = _trait("mark")
NUMBER = _trait("number")
INTEGER = _trait("integer")
YEAR = _trait("year")
DATE = _trait("date")
MEASURE = _trait("measure")
CODE = _trait("code")
WORDS = _trait("words")
PHRASE = _trait("phrase")
PROSE = _trait("prose")
ESSAY = _trait("essay")
KINDS = 2 * ESSAY - MARK
FIGURES = NUMBER | INTEGER
NUMERIC = FIGURES | YEAR | DATE | MEASURE
TEXT = WORDS | PHRASE | PROSE | ESSAY

DIGITS = _trait("digits")
COLON = _trait("colon")
STOP = _trait("stop")
CAPITALS = _trait("capitals")
LOWER_CASE = _trait("lower_case")
BRACKETED = _trait("bracketed")
LINES = _trait("lines")
STEP = _trait("step")
WIDE = _trait("wide")
TALL = _trait("tall")
KEY_CLASS = _trait("key_class")
VALUE_CLASS = _trait("value_class")

# One more of these is set at each threshold that the lexicon's log-odds pass.
_LABEL_LEVELS = {odds: _trait(f"label_{level}") for level, odds in enumerate((-2.0, -0.7, 0.5, 2.0), 1)}
LABEL = sum(_LABEL_LEVELS.values())
EMPHASIS = flags.TH | flags.BOLD | flags.LARGE | flags.HEADING

STYLE = EMPHASIS | flags.BACKGROUND | flags.CENTRED | flags.ITALIC | flags.COLOURED | flags.ALL_LINK

_KIND = re.compile(
    r"""(?P<mark>[\W_]+|\(?(?:n[./]?[ad]\.?|N[./]?[AD]\.?|[xXF])\)?|\([A-Z]\))
    |(?P<year>(?:1[89]|20)\d\d(?:\ ?[-–/]\ ?(?:\d\d){1,2})?(?:年度?|\ ?[a-z*]{1,2}|\ ?[(\\]\w\)?)?)
    |(?P<integer>\d{1,3}\.?)
    |(?P<date>\d{1,4}[-/.年]\ ?\d\d?[-/.月]\ ?\d{1,4}(?:\D.{0,16})?|\d\d?:\d\d.{0,9}
        |(?:\d\d?\S{0,2}[\ -])?[^\W\d]{3,10}\.?[\ -](?:\d\d?\w{0,2},?\ )?(?:1[89]|20)\d\d(?:\D.{0,12})?)
    |(?P<number>[^\w]{0,3}\d[\d.,'\ ]*+(?:[eE]-?\d+)?[^\w]{0,3}[A-Za-z]?\)?)
    |(?P<measure>[^\w]{0,3}\d.{0,20})
    |(?P<code>[!-~]*[\d_@][!-~]*)""",
    re.VERBOSE | re.DOTALL,
)
_NOT_A_UNIT = re.compile(r"(?<=\d) ?\(.*\)|[-−–+().,\s\d]")
_DIGIT = re.compile(r"\d")
_FIRST_WIDE_CHARACTER = "\u2e80"
_LONGEST = {WORDS: 24, PHRASE: 70, PROSE: 240}


def of_text(lexicon: Lexicon, text: str) -> int:
    length = len(text) * (2 if text[len(text) // 2] >= _FIRST_WIDE_CHARACTER else 1)
    match = _KIND.fullmatch(text) if length <= _LONGEST[PHRASE] else None
    if match:
        kind = BITS[match.lastgroup or ""]
    else:
        kind = next((kind for kind, longest in _LONGEST.items() if length <= longest), ESSAY)
    if kind & (FIGURES | YEAR | DATE):
        return kind | DIGITS
    found = kind | _punctuation(text)
    if not kind & (MARK | PROSE | ESSAY):
        odds = lexicon.log_odds(text)
        found |= sum(bit for least, bit in _LABEL_LEVELS.items() if odds > least)
    return found | STEP if kind & (MARK | WORDS) and words.STEP.fullmatch(text) else found


def _punctuation(text: str) -> int:
    first, last = text[0], text[-1]
    return (
        DIGITS * bool(_DIGIT.search(text))
        | COLON * (last in ":：")
        | STOP * (last in ".。!?")
        | CAPITALS * text.isupper()
        | LOWER_CASE * first.islower()
        | BRACKETED * (first in "([（" and last in ")]）")
        | LINES * ("\n" in text)
    )


@lru_cache(maxsize=2048)
def of_look(look: str) -> int:
    name = look.rpartition("|")[2].lower()
    return VALUE_CLASS if words.VALUE_NAME.search(name) else KEY_CLASS * bool(words.KEY_NAME.search(name))


def unit(text: str) -> str:
    """What is left of a figure without its digits, signs and a remark in brackets."""
    return _NOT_A_UNIT.sub("", text)


def rank(traits: int) -> int:
    """The kind as a number: 0 for no text, then from MARK up to ESSAY."""
    return ((traits & KINDS) // MARK).bit_length()


def label_level(traits: int) -> int:
    """From 0, for a text that reads like a value, to 4, for one that reads like a header."""
    return (traits & LABEL).bit_count()


def shares(cells: Sequence[int]) -> list[float]:
    """The share of the cells that have each trait in BITS."""
    counts = array("I", sum(map(_lanes, cells)).to_bytes(4 * len(BITS), "little"))
    total = len(cells) or 1
    return [count / total for count in counts]


@lru_cache(maxsize=8192)
def _lanes(traits: int) -> int:
    """Each trait in 32 bits of its own, so that one addition counts them all."""
    return sum(1 << 32 * lane for lane, bit in enumerate(BITS.values()) if traits & bit)
