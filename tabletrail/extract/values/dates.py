"""Parses the shape of a date or timestamp, and reads the cells of that shape.

A date's convention is its order, `dmy` or `mdy`, or else the language of a month's name that has two meanings:
listopad is November in Polish and October in Croatian.
"""

import re
from datetime import date, datetime
from functools import cache

from msgspec import Struct

from tabletrail.extract.values import clock, locales
from tabletrail.extract.values.model import ANY, Form, Kind

# Patterns that most pages never need are left for `re` to compile on first use.
_TOKEN = r"9+|[年月日년월일]|[^9年月日년월일\s.,/()'|@·-]+(?:(?:-feira|\.[\u0e00-\u0e7f])\b)?"
_NUMERIC = r"(9{1,4})([-/]|\. ?| / )(99?)\2(9{1,4})(?![-/9]|\.9)"
_ORDINALS = frozenset(["st", "nd", "rd", "th", "er", "º", "°", "ª", "o", "e", "го", "ci", "a"])
# What joins the parts of a date: 5 de enero de 2024 a las 10:00, 5 января 2024 г.
_FILLERS = """
    t of the at on de del di d à a às las la les le el um am om den kl klo alle ore o u r m gada godine
    г год года году в р року ժ թ
"""
_SKIPPED = frozenset(_FILLERS.split())
_CJK_DATE = (
    r"(9999) ?[年년] ?(99?) ?[月월] ?(99?) ?[日일]"
    r"(?: ?\(?(?:[星期周週月火水木金土日曜一二三四五六天]{1,3}|.요일|[월화수목금토일])\)?)?"
)
_MONTH_ONLY = r"99?/9999|9999 ?[年년] ?99? ?[月월]"
_ISO = re.compile(r"\n*(\d{4}-\d\d-\d\d(?P<time>[ T]\d\d:\d\d:\d\d(?P<zone>Z)?)?)")
_FIRST_YEAR, _END_YEAR = "1500", "2400"
_ALL_NINES = bytes.maketrans(b"012345678", b"999999999")

_Fields = tuple[slice, slice | int, slice]
"""Where the year, month and day are. A month that was named is given by its number."""


class Reading(Struct, frozen=True, gc=False):
    form: Form
    values: dict[str, str] = {}
    """The cell in ISO 8601, under each convention that makes it a real date."""


class Date(Struct, frozen=True, gc=False):
    """Where the parts of a date are in its shape."""

    kind: Kind
    fields: dict[str, _Fields] = {}
    time: clock.Clock | None = None
    dotted: bool = False

    def read(self, cell: str) -> Reading:
        values = self._values(cell)
        return Reading(_form(self.kind, tuple(values), self.dotted), values)

    def _values(self, cell: str) -> dict[str, str]:
        time = self.time.write(cell) if self.time else ""
        if time is None:
            return {}
        values = {}
        for convention, (year, month, day) in self.fields.items():
            month_text = f"{month:02}" if isinstance(month, int) else cell[month].zfill(2)
            text = f"{cell[year]}-{month_text}-{cell[day].zfill(2)}"
            if _exists(text) and _is_gregorian(text, named=isinstance(month, int)):
                values[convention] = f"{text} {time}" if time else text
        if len(values) > 1 and len(set(values.values())) == 1:
            return {ANY: values.popitem()[1]}
        return values


@cache
def _form(kind: Kind, conventions: tuple[str, ...], dotted: bool) -> Form:
    if not conventions:
        return Form("text")
    return Form(kind, frozenset(conventions), frozenset(["dotted"] if dotted else []))


def _exists(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True


def _is_gregorian(text: str, *, named: bool) -> bool:
    """Whether the year is believable. 1403 and 2567 are this age in the Hijri and Buddhist calendars."""
    return ("1000" if named else _FIRST_YEAR) <= text < _END_YEAR or text in ("0001-01-01", "9999-12-31")


def read_iso(text: str) -> tuple[Form, list[str]] | None:
    """The form and values of lines that are blank or real ISO dates of one shape, which need next to no rewriting."""
    match = _ISO.match(text)
    if not match or not text.isascii():
        return None
    shapes = f"{text}\n".encode().translate(_ALL_NINES)
    if shapes.replace(shapes[match.start(1) : match.end(1)] + b"\n", b"").strip(b"\n"):
        return None
    text = text.replace("T", " ").replace("Z", "+00:00")
    values = text.split("\n")
    filled = list(filter(None, values))
    try:
        all(map(datetime.fromisoformat, filled))
    except ValueError:
        return None
    if " 24" in text or min(filled) < _FIRST_YEAR or max(filled) >= _END_YEAR:
        return None
    return _form("timestamptz" if match["zone"] else "timestamp" if match["time"] else "date", (ANY,), False), values


def parse(shape: str) -> Date | None:
    """`shape` has 9 for every digit, as a date's zeros say nothing."""
    shape = shape.replace("\t", " ")
    if re.fullmatch(_MONTH_ONLY, shape):
        return Date("month")
    if shape[0] == "-" or shape[-1] == "-":
        return None  # An open range.
    time = clock.find(shape)
    kind: Kind = "date"
    if time:
        kind = "timestamptz" if time.zone else "timestamp"
        shape = _blank(shape, time.span)
    if match := re.search(_CJK_DATE, shape):
        year, month, day = (slice(*match.span(group)) for group in (1, 2, 3))
        return Date(kind, {ANY: (year, month, day)}, time) if _says_no_more(_blank(shape, match.span())) else None
    if match := re.search(_NUMERIC, shape):
        return _numeric(match, kind, time) if _says_no_more(_blank(shape, match.span())) else None
    return _named(shape, kind, time)


def _blank(shape: str, span: tuple[int, int]) -> str:
    return shape[: span[0]] + " " * (span[1] - span[0]) + shape[span[1] :]


def _says_no_more(rest: str) -> bool:
    """Whether what surrounds a date is at most its weekday. "Before" or "c." would change it."""
    words = [word for word in re.findall(_TOKEN, rest.lower()) if word not in _SKIPPED]
    if "9" in rest or len(words) > 1:
        return False
    return not words or locales.is_weekday(words[0])


def _numeric(match: re.Match[str], kind: Kind, time: clock.Clock | None) -> Date | None:
    first, second, third = (slice(*match.span(group)) for group in (1, 3, 4))
    lengths = len(match[1]), len(match[4])
    dotted = match[2].startswith(".")
    if lengths[0] == 4 and lengths[1] <= 2:
        return Date(kind, {ANY: (first, second, third)}, time)
    if lengths[0] <= 2 and lengths[1] == 4:
        return Date(kind, {"dmy": (third, second, first), "mdy": (third, first, second)}, time, dotted)
    # 1.2.10 is a version, and 10-2-11 a record of wins, draws and losses.
    if lengths[0] <= 2 and lengths[1] == 2 and (match[2] == "/" or len(match[0]) == 8):
        return Date("short_year")
    return None


def _named(shape: str, kind: Kind, time: clock.Clock | None) -> Date | None:
    numbers: list[slice] = []
    words: list[str] = []
    for token in re.finditer(_TOKEN, shape):
        word = token[0].lower().replace(".", "")
        if word.isdigit():
            numbers.append(slice(*token.span()))
        elif word not in _SKIPPED and not (word in _ORDINALS and numbers):
            words.append(word)
    numbers.sort(key=lambda number: number.stop - number.start)
    lengths = [number.stop - number.start for number in numbers]
    if not 1 <= len(words) <= 2:
        return None
    if lengths not in ([1, 4], [2, 4]):
        # These stay text either way, so they are not worth loading other languages for.
        partial: Kind | None = "month" if lengths == [4] else "short_year" if lengths in ([1, 2], [2, 2]) else None
        return Date(partial) if partial and len(words) == 1 and locales.is_english_month(words[0]) else None
    months = _month(words)
    if not months:
        return None
    if len(set(months.values())) == 1:
        months = {ANY: next(iter(months.values()))}
    return Date(kind, {language: (numbers[1], month, numbers[0]) for language, month in months.items()}, time)


def _month(words: list[str]) -> dict[str, int]:
    """The month among a name and perhaps a weekday. The weekday is tried first: "mar" is a Tuesday in Spanish."""
    if len(words) == 1:
        return locales.months(words[0])
    for weekday, name in (words, words[::-1]):
        if (months := locales.months(name)) and locales.is_weekday(weekday):
            return months
    return {}
