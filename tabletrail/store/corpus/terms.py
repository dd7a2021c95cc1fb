"""What the indexes hold: a text's words, their stems and each pair of neighbours, and the hashes of a column's values.

Words are cut here, since PostgreSQL's own parser depends on the database's locale. Only the stems are PostgreSQL's.
"""

import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable
from itertools import pairwise

import regex

Stemmer = Callable[[Iterable[str]], Iterable[str]]
"""Gives the stem of each word, without its accents."""

TITLE, HEADER, CELL, TRAIT = "^", "#", "", "="
"""What a stored term begins with, by where it is from. A trait is a layout, a kind or a column's type."""

IGNORED_IN_JOINS = r"[\s\u0300-\u036f]"
"""Spaces, and the accents of decomposed letters. Python and PostgreSQL read this pattern alike."""

_LONGEST_WORD = 60
_SPACELESS_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
SPACELESS = regex.compile(rf"[{_SPACELESS_SCRIPTS}]")
"""Where a word's ends do not show, each character counts as a word."""
_NUMBER = r"(?<!\d\.)\d{1,30}\.\d{1,30}(?!\.?\d)|\d{1,60}"
_ASCII_WORD = re.compile(rf"[a-z]{{1,{_LONGEST_WORD}}}|{_NUMBER}|\n")
_WORD = regex.compile(
    rf"(?V1)[\p{{L}}--[{_SPACELESS_SCRIPTS}]][\p{{L}}\p{{M}}--[{_SPACELESS_SCRIPTS}]]{{,{_LONGEST_WORD - 1}}}"
    rf"|{_NUMBER}|[{_SPACELESS_SCRIPTS}]|\n"
)
_GROUPED_DIGITS = re.compile(r"[1-9](?<![\d.,].)\d{0,2}([.,'’])(?:\d{2,3}\1)*\d{3}(?!\1?\d)")
_SPACED_DIGITS = re.compile(r"[1-9](?<![\d.].)\d{0,2}(?: \d{3})+(?:\.\d{1,30})?(?!\d)")
_RAISED_DIGIT_OR_FRACTION = regex.compile(r"(?=\p{No})")
# Accents, and the vowel signs of Hebrew and Arabic, are mostly left out in typing. Other scripts' marks are letters.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u0652]+")


def terms(text: str, stems: Stemmer) -> set[str]:
    found, to_stem = unstemmed_terms(text)
    return found.union(stems(to_stem))


def unstemmed_terms(text: str) -> tuple[set[str], set[str]]:
    """All but the stems, and the words to be stemmed. No pair spans two lines."""
    text = normalised(text)
    written = _split(text)
    plain = written if text.isascii() else without_accents(" ".join(written)).split(" ")
    found = {pair(first, second) for first, second in pairwise(plain) if first != "\n" != second}
    found.update(plain, (number.replace(" ", "")[:_LONGEST_WORD] for number in _SPACED_DIGITS.findall(text)))
    found -= {"", "\n"}
    return found, {word for word in set(written) if word[0].isalpha()}


def value_hashes(values: Iterable[str]) -> list[int]:
    """One for each distinct value that is not empty, whatever its case, spacing and accents. They fit an integer."""
    folded = re.sub(IGNORED_IN_JOINS, "", unicodedata.normalize("NFD", "\0".join(values))).lower()
    return [zlib.crc32(value) - 2**31 for value in set(folded.encode().split(b"\0")) if value]


def words(text: str) -> list[str]:
    """In order, and with their accents, which stemming needs. Letters and digits are words apart, as in km²."""
    return _split(normalised(text))


def pair(first: str, second: str) -> str:
    return f"+{first}+{second}"


def normalised(text: str) -> str:
    """In lower case, and with each number in one spelling: 1,200.5 and 1.200,5 are 1200.5."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _RAISED_DIGIT_OR_FRACTION.sub(" ", text))
    return _GROUPED_DIGITS.sub(lambda number: number[0].replace(number[1], ""), text.casefold()).replace(",", ".")


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", text)))


def _split(text: str) -> list[str]:
    found: list[str] = (_ASCII_WORD if text.isascii() else _WORD).findall(text)
    return found
