"""Counts characters by their Unicode script."""

from collections import Counter
from functools import cache
from string import ascii_letters, digits, whitespace

import regex

from tabletrail.errors import UsageError

SCRIPTS = (
    "Latin Cyrillic Greek Arabic Hebrew Han Hiragana Katakana Hangul Devanagari Bengali Gurmukhi Gujarati Oriya Tamil "
    "Telugu Kannada Malayalam Sinhala Thai Lao Khmer Myanmar Tibetan Mongolian Armenian Georgian Ethiopic Syriac "
    "Thaana Tifinagh Nko Ol_Chiki Meetei_Mayek Cherokee Canadian_Aboriginal Bopomofo Yi"
).split()
DIGITS, OTHER = "digits", "other"
"""The latter is punctuation, symbols and the rarer scripts."""

_ASCII = bytes(range(128))
_ASCII_KINDS = {"Latin": ascii_letters.encode(), DIGITS: digits.encode(), "": whitespace.encode()}


def script_named(typed: str) -> str:
    names = {script.lower(): script for script in SCRIPTS}
    if found := names.get(typed.strip().lower().replace(" ", "_")):
        return found
    raise UsageError(f"there is no script named {typed!r}. The scripts are: {', '.join(SCRIPTS)}.")


def characters(text: str) -> dict[str, int]:
    """White space is not counted."""
    counts: Counter[str] = Counter()
    rest = text.encode("ascii", "ignore")
    for kind, members in _ASCII_KINDS.items():
        size, rest = len(rest), rest.translate(None, members)
        counts[kind] = size - len(rest)
    counts[OTHER] = len(rest)
    if not text.isascii():
        for character, count in Counter(text.encode().translate(None, _ASCII).decode()).items():
            counts[_kind(character)] += count
    return {kind: count for kind, count in counts.items() if kind and count}


@cache
def _kind(character: str) -> str:
    if character.isspace():
        return ""
    if character.isdecimal():
        return DIGITS
    found = _any_script().match(character)
    return str(found.lastgroup) if found else OTHER


@cache
def _any_script() -> "regex.Pattern[str]":
    return regex.compile("|".join(rf"(?P<{script}>\p{{Script={script}}})" for script in SCRIPTS))
