"""A cell's traits: its flags, and more bits for its text and spans.

Everything that the models know of a cell is in this one integer. Cells that look alike share it, so features are
worked out once for each distinct value.
"""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import accumulate
from operator import and_, or_

from tabletrail.extract.html import cell as flags
from tabletrail.extract.tables.structure import words
from tabletrail.extract.tables.structure.lexicon import Lexicon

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
_AMOUNTS = FIGURES | YEAR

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
_COUNTED = sum(BITS.values())
_LANE = {bit: lane for lane, bit in enumerate(BITS.values())}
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
_LONGEST_WORDS, _LONGEST_PHRASE, _LONGEST_PROSE = 24, 70, 240
_ENDINGS = dict.fromkeys(":：", COLON) | dict.fromkeys(".。!?", STOP)
_ONLY_DIGITS, _UNLIKE_LABELS = FIGURES | YEAR | DATE, MARK | PROSE | ESSAY
_THRESHOLDS = list(_LABEL_LEVELS)
_LABELS = list(accumulate(_LABEL_LEVELS.values(), initial=0))


def kind(text: str) -> int:
    """One of KINDS, for a text that is not empty."""
    length = len(text) * (2 if text[len(text) // 2] >= _FIRST_WIDE_CHARACTER else 1)
    if length > _LONGEST_PHRASE:
        return PROSE if length <= _LONGEST_PROSE else ESSAY
    return _kind_by_pattern(text) or (WORDS if length <= _LONGEST_WORDS else PHRASE)


@lru_cache(maxsize=4096)
def _kind_by_pattern(text: str) -> int:
    is_only_words = len(text) > 2 and text.replace(" ", "").isalpha()
    match = None if is_only_words else _KIND.fullmatch(text)
    return BITS[match.lastgroup or ""] if match else 0


def of_text(lexicon: Lexicon, text: str) -> int:
    found = kind(text)
    if found & _ONLY_DIGITS:
        return found | DIGITS
    if not found & _UNLIKE_LABELS:
        found |= _LABELS[bisect_left(_THRESHOLDS, lexicon.log_odds(text))]
    if found & (MARK | WORDS) and words.STEP.fullmatch(text):
        found |= STEP
    return found | _punctuation(text)


def _punctuation(text: str) -> int:
    first, last = text[0], text[-1]
    found = _ENDINGS.get(last, 0)
    if _DIGIT.search(text):
        found |= DIGITS
    if text.isupper():
        found |= CAPITALS
    if first.islower():
        found |= LOWER_CASE
    if first in "([（" and last in ")]）":
        found |= BRACKETED
    return found | LINES if "\n" in text else found


@lru_cache(maxsize=2048)
def of_look(look: str) -> int:
    name = look.rpartition("|")[2].lower()
    return VALUE_CLASS if words.VALUE_NAME.search(name) else KEY_CLASS if words.KEY_NAME.search(name) else 0


def unit(text: str) -> str:
    """What is left of a figure without its digits, signs and a remark in brackets."""
    return _NOT_A_UNIT.sub("", text)


def rank(traits: int) -> int:
    """The kind as a number: 0 for no text, then from MARK up to ESSAY."""
    return ((traits & KINDS) // MARK).bit_length()


def family(traits: int) -> int:
    """The kinds that one column mixes freely with this one."""
    return TEXT if traits & TEXT else _AMOUNTS if traits & _AMOUNTS else traits & KINDS


def label_level(traits: int) -> int:
    """From 0, for a text that reads like a value, to 4, for one that reads like a header."""
    return (traits & LABEL).bit_count()


def shares(cells: Sequence[int]) -> list[float]:
    """The share of the cells that have each trait in BITS."""
    if not (total := len(cells)):
        return [0.0] * len(BITS)
    return [count / total if count else 0.0 for count in _counts(cells)]


def majority(cells: Sequence[int]) -> int:
    """The traits that more than half of the cells have, and their median kind."""
    common, disputed = reduce(and_, cells), reduce(or_, cells)
    if common == disputed:
        return common
    if disputed := disputed & ~common & ~KINDS:
        counts = _counts(cells)
        common |= sum([bit for bit in _each(disputed) if 2 * counts[_LANE[bit]] > len(cells)])
    return common & _COUNTED & ~KINDS | sorted(map(KINDS.__and__, cells))[len(cells) // 2]


def _counts(cells: Sequence[int]) -> Sequence[int]:
    return array("I", sum(map(_lanes, cells)).to_bytes(4 * len(BITS), "little"))


@lru_cache(maxsize=8192)
def _lanes(traits: int) -> int:
    """Each trait in 32 bits of its own, so that one addition counts them all."""
    return sum([1 << 32 * _LANE[bit] for bit in _each(traits)])


def _each(traits: int) -> Iterator[int]:
    """Those of BITS that are set."""
    traits &= _COUNTED
    while traits:
        yield (bit := traits & -traits)
        traits ^= bit
