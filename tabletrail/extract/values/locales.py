"""What CLDR knows of a language: its separators, its order of day and month, and its names for months and days.

Babel takes longer to import than a page takes to read, so it is loaded only when a column needs it.
"""

import json
import re
from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tabletrail.errors import UsageError

if TYPE_CHECKING:
    from babel import Locale

CALENDARS = Path(__file__).with_name("calendars.json")
_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_ENGLISH_DAYS = "monday tuesday wednesday thursday friday saturday sunday"


class Calendars(NamedTuple):
    months: dict[str, dict[str, int]]
    """The month that each name means, by language."""
    weekdays: dict[str, list[int]]


def base_language(tag: str) -> str:
    return re.split(r"[-_.,; ]", tag.strip().lower(), maxsplit=1)[0]


def check_locale(tag: str) -> None:
    """Raises UsageError unless CLDR knows the locale that a user named."""
    if _locale(tag) is None:
        raise UsageError(f"The locale {tag!r} is unknown. Use a language tag such as de, en-GB or pt-BR.")


@lru_cache(maxsize=256)
def separators(tag: str) -> tuple[str, str]:
    """The decimal sign and the group sign; empty for an unknown language."""
    if tag == "en":
        return ".", ","
    locale = _locale(tag)
    if locale is None:
        return "", ""
    symbols = locale.number_symbols["latn"]
    return symbols["decimal"], symbols["group"]


@lru_cache(maxsize=256)
def date_order(tag: str) -> str:
    """`dmy` or `mdy`; empty where the year comes first, and for English without a country, which has both."""
    locale = _locale(tag)
    if locale is None or (locale.language == "en" and not locale.territory):
        return ""
    fields = re.sub(r"'[^']*'|[^dMy]", "", locale.date_formats["short"].pattern)
    return {"d": "dmy", "M": "mdy"}.get(fields[0], "")


def months(word: str) -> dict[str, int]:
    """The month that a lower-case word names, by language. Most words name the same month in all that have them."""
    if is_english_month(word):
        return {"en": _english()[0][word]}
    word = word.removeprefix("ב")  # Hebrew joins "in" to the month.
    return calendars().months.get(word, {})


def is_english_month(word: str) -> bool:
    return word in _english()[0]


def is_weekday(word: str, among: Collection[int] = range(7)) -> bool:
    """Whether a lower-case word names one of these days of the week in some language. Monday is 0."""
    if _english()[1].get(word) in among:
        return True
    return any(day in among for day in calendars().weekdays.get(word, ()))


@cache
def calendars() -> Calendars:
    return Calendars(**json.loads(CALENDARS.read_bytes()))


@cache
def _english() -> tuple[dict[str, int], dict[str, int]]:
    month_names = {name[:cut]: number for number, name in enumerate(_ENGLISH_MONTHS.split(), 1) for cut in (3, None)}
    day_names = {name[:cut]: number for number, name in enumerate(_ENGLISH_DAYS.split()) for cut in (3, 4, 5, None)}
    return month_names | {"sept": 9}, day_names


@lru_cache(maxsize=256)
def _locale(tag: str) -> "Locale | None":
    """The locale of a tag as pages write them: en_us, de-DE-1996, "fr, en"."""
    from babel import Locale, UnknownLocaleError

    parts = re.split(r"[-_]", re.split(r"[.,; ]", tag.strip(), maxsplit=1)[0])[:3]
    if not re.fullmatch(r"[a-z]{2,3}", parts[0].lower()) or parts[0].lower() in ("und", "mul", "zxx"):
        return None
    for length in range(len(parts), 0, -1):
        try:
            locale = Locale.parse("_".join(parts[:length]))
        except (ValueError, UnknownLocaleError):
            continue
        # Babel answers a country that it has no data for with the likeliest one, which the page never named.
        if not locale.territory or locale.territory in map(str.upper, parts[1:]) or locale.language != "en":
            return locale
    return None
