"""What CLDR knows of a language: its separators, its order of day and month, and its names for months and days."""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from tabletrail.errors import UsageError

CLDR_FILE = Path(__file__).with_name("cldr.json")
_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_ENGLISH_DAYS = "monday tuesday wednesday thursday friday saturday sunday"


class Conventions(msgspec.Struct, array_like=True, frozen=True):
    decimal: str = ""
    group: str = ""
    date_order: str = ""


class Cldr(msgspec.Struct):
    conventions: dict[str, Conventions]
    """By lower-case tag. A script or a country is listed only where it departs from the shorter tag."""
    months: dict[str, dict[str, int]]
    """The month that each name means, by language."""
    weekdays: dict[str, list[int]]


_UNKNOWN = Conventions()


def base_language(tag: str) -> str:
    return re.split(r"[-_.,; ]", tag.strip().lower(), maxsplit=1)[0]


def check_locale(tag: str) -> None:
    """Raises UsageError unless CLDR knows the locale that a user named."""
    if _conventions(tag) is _UNKNOWN:
        raise UsageError(f"The locale {tag!r} is unknown. Use a language tag such as de, en-GB or pt-BR.")


def separators(tag: str) -> tuple[str, str]:
    """The decimal sign and the group sign; empty for an unknown language."""
    found = _conventions(tag)
    return found.decimal, found.group


def date_order(tag: str) -> str:
    """`dmy` or `mdy`; empty where the year comes first, and for English without a country, which has both."""
    return _conventions(tag).date_order


def months(word: str) -> dict[str, int]:
    """The month that a lower-case word names, by language. Most words name the same month in all that have them."""
    if is_english_month(word):
        return {"en": _english()[0][word]}
    word = word.removeprefix("ב")  # Hebrew joins "in" to the month.
    return cldr().months.get(word, {})


def is_english_month(word: str) -> bool:
    return word in _english()[0]


def is_weekday(word: str, among: Collection[int] = range(7)) -> bool:
    """Whether a lower-case word names one of these days of the week in some language. Monday is 0."""
    if _english()[1].get(word) in among:
        return True
    return any(day in among for day in cldr().weekdays.get(word, ()))


@cache
def cldr() -> Cldr:
    return msgspec.json.decode(CLDR_FILE.read_bytes(), type=Cldr)


@cache
def _english() -> tuple[dict[str, int], dict[str, int]]:
    month_names = {name[:cut]: number for number, name in enumerate(_ENGLISH_MONTHS.split(), 1) for cut in (3, None)}
    day_names = {name[:cut]: number for number, name in enumerate(_ENGLISH_DAYS.split()) for cut in (3, 4, 5, None)}
    return month_names | {"sept": 9}, day_names


@lru_cache(maxsize=256)
def _conventions(tag: str) -> Conventions:
    """Those of a tag as pages write them: en_us, de-DE-1996, "fr, en"."""
    return longest_match(re.split(r"[.,; ]", tag.strip().lower(), maxsplit=1)[0], cldr().conventions)


def longest_match(tag: str, known: dict[str, Conventions]) -> Conventions:
    parts = re.split(r"[-_]", tag)[:3]
    # The second part may be a script, and the country the third.
    tags = map("-".join, (parts, parts[:2], parts[::2], parts[:1]))
    return next((known[each] for each in tags if each in known), _UNKNOWN)
