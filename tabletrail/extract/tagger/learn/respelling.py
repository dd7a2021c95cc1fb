"""Finds a date or a number by its value, since a spreadsheet saves those in its own spelling and not the page's."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache

from tabletrail.extract.tagger.cuts import Span
from tabletrail.extract.values import Evidence, convert, decide, to_python

Meaning = tuple[object, str]
"""A value and its unit."""

_LOCALES = ("en-US", "en-GB", "de-DE")  # Between them, both orders of day and month, and both decimal signs.
_SHORT_YEAR = re.compile(r"^(\w{1,3}([-/.])\w+\2)(\d\d)\b")
_DAY_NUMBER, _DAY_ZERO = re.compile(r"[1-6]\d{4}"), date(1899, 12, 30)  # A date cell that lost its format.
_WORD = re.compile(r"[^\s(\[]*[^\s.,;:)\]]")
_NUMBER = re.compile(r"\d+(?:[.,'’]\d+|\s\d{3}\b)*")
_MOST_WORDS = 7  # As in "Friday, 3 March 2024 at 10:30 pm".


def meanings(text: str, language: str) -> frozenset[Meaning]:
    """All that a saved example may mean. Which one it is shows in the place where the pages have it."""
    spellings = {_SHORT_YEAR.sub(rf"\g<1>{century}\3", text) for century in (19, 20)}
    if _DAY_NUMBER.fullmatch(text):
        spellings.add(str(_DAY_ZERO + timedelta(int(text))))
    return frozenset().union(*(_meanings(spelling, language) for spelling in spellings))


def span_of(wanted: frozenset[Meaning], text: str, language: str) -> Span | None:
    """The shortest part of the text that has one of these meanings."""
    return next((span for span in _spans(text) if wanted & _meanings(text[slice(*span)], language)), None)


def _spans(text: str) -> Iterator[Span]:
    """The numbers, and then ever longer runs of words."""
    if numbers := [found.span() for found in _NUMBER.finditer(text)]:
        yield from numbers
        words = [found.span() for found in _WORD.finditer(text)]
        for more in range(_MOST_WORDS):
            yield from ((start, end) for (start, _), (_, end) in zip(words, words[more:], strict=False))


@lru_cache(maxsize=1 << 14)
def _meanings(text: str, language: str) -> frozenset[Meaning]:
    if not _NUMBER.search(text):
        return frozenset()
    evidence = Evidence.enough_of([text])
    types = {decide(evidence, language=language, locale=locale) for locale in ("", *_LOCALES)}
    return frozenset(
        (value, each.unit)
        for each in types
        if each.sql != "text"
        for value in to_python(each.sql, convert(each, [text]).values)
        if value is not None
    )
