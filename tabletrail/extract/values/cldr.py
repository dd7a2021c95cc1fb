"""Writes cldr.json, what `locales` needs of the Unicode CLDR: `python -m tabletrail.extract.values.cldr`.

Loading these locales through Babel takes a quarter of a second in every process, and the file a millisecond.
"""

import re
from collections.abc import Iterator
from itertools import product

import msgspec
from babel import Locale, UnknownLocaleError, localedata
from babel.core import get_global

from tabletrail.extract.values.locales import CLDR_FILE, Cldr, Conventions, longest_match

# A month's name keeps the languages of the first tier that has it. No later tier gives it another month.
TIERS = (
    "es de fr it pt nl",
    "af az bs ca cs cy da de_AT es_MX es_PE et eu fi fil fr_CA ga gl hr hu id is lt lv ms nb pl ro sk sl sq sr_Latn sv "
    "sw tr uz",
    "ru uk",
    "ar ar_DZ ar_MA ar_SY be bg bn el fa he hi hy ka kk mk mr sr ta te th ur",
)


def from_babel() -> Cldr:
    months: dict[str, dict[str, int]] = {}
    weekdays: dict[str, set[int]] = {}
    for tier in TIERS:
        months = month_names(tier) | months
        for name, _, number in _names(tier, "days"):
            weekdays.setdefault(name, set()).add(number)
    return Cldr(_conventions(), months, {name: sorted(numbers) for name, numbers in weekdays.items()})


def _conventions() -> dict[str, Conventions]:
    """For each locale, and for what pages write in its place: zh-TW for zh-Hant-TW, and iw for he."""
    tags = {tuple(name.split("_")[:3]) for name in localedata.locale_identifiers()}
    tags |= {(tag[0], tag[2]) for tag in tags if len(tag) == 3}
    for old, new in get_global("language_aliases").items():
        tags |= {(old,), *((old, *tag[1:]) for tag in tags if tag[0] == new)}
    known: dict[str, Conventions] = {}
    for tag in sorted(sorted(tags), key=len):
        name = "-".join(tag).lower()
        is_language = re.fullmatch(r"[a-z]{2,3}", tag[0]) and tag[0] not in ("und", "mul", "zxx")
        if is_language and (found := _of(tag)) and found != longest_match(name, known):
            known[name] = found
    return known | {"en-uk": known["en-gb"]}


def _of(tag: tuple[str, ...]) -> Conventions | None:
    try:
        locale = Locale.parse("_".join(tag))
    except (ValueError, UnknownLocaleError):
        return None
    symbols = locale.number_symbols["latn"]
    first_field = re.sub(r"'[^']*'|[^dMy]", "", locale.date_formats["short"].pattern)[0]
    # Babel answers a country that it has no data for with the likeliest one, which the page never named.
    is_any_english = locale.language == "en" and locale.territory not in tag
    order = "" if is_any_english else {"d": "dmy", "M": "mdy"}.get(first_field, "")
    return Conventions(symbols["decimal"], symbols["group"], order)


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
    CLDR_FILE.write_bytes(msgspec.json.encode(from_babel()) + b"\n")
