"""Writes calendars.json, the names of months and weekdays in CLDR: `python -m tabletrail.extract.values.calendars`.

Loading these locales through Babel takes a quarter of a second in every process, and the file a millisecond.
"""

import json
import re
from collections.abc import Iterator
from itertools import product

from babel import Locale

from tabletrail.extract.values.locales import CALENDARS, Calendars

# A month's name keeps the languages of the first tier that has it. No later tier gives it another month.
TIERS = (
    "es de fr it pt nl",
    "af az bs ca cs cy da de_AT es_MX es_PE et eu fi fil fr_CA ga gl hr hu id is lt lv ms nb pl ro sk sl sq sr_Latn sv "
    "sw tr uz",
    "ru uk",
    "ar ar_DZ ar_MA ar_SY be bg bn el fa he hi hy ka kk mk mr sr ta te th ur",
)


def from_cldr() -> Calendars:
    months: dict[str, dict[str, int]] = {}
    weekdays: dict[str, set[int]] = {}
    for tier in TIERS:
        months = month_names(tier) | months
        for name, _, number in _names(tier, "days"):
            weekdays.setdefault(name, set()).add(number)
    return Calendars(months, {name: sorted(numbers) for name, numbers in weekdays.items()})


def month_names(tier: str) -> dict[str, dict[str, int]]:
    months: dict[str, dict[str, int]] = {}
    for name, language, number in _names(tier, "months"):
        months.setdefault(name, {})[language] = number
    return months


def _names(tier: str, kind: str) -> Iterator[tuple[str, str, int]]:
    locales = map(Locale.parse, tier.split())
    for locale, use, width in product(locales, ("format", "stand-alone"), ("wide", "abbreviated")):
        for number, name in getattr(locale, kind)[use][width].items():
            yield _key(name), locale.language, number


def _key(name: str) -> str:
    """A name as `dates` finds it in a cell: without points, Catalan's "de" or Hebrew's "day"."""
    return re.sub(r"^(?:de |d’|יום )|\.", "", name.lower()).replace("ʼ", "'")


if __name__ == "__main__":
    CALENDARS.write_text(json.dumps(from_cldr()._asdict(), ensure_ascii=False) + "\n", encoding="utf-8")
