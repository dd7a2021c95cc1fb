"""Parses the shape of a date or timestamp, and reads the cells of that shape.

A date's convention is its order, `dmy` or `mdy`, or else the language of a month's name that has two meanings:
listopad is November in Polish and October in Croatian.
"""

import re
from datetime import UTC, date, datetime, timedelta, timezone
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from tabletrail.extract.values import clock, locales
from tabletrail.extract.values.model import ANY, CellForm, CellReading, Kind

# Patterns that most pages never need are left for `re` to compile on first use.
_TOKEN = r"9+|\bd(?=')|[^9\s.,/()\[\]'|@·•—-]+(?:-feira\b|\.[\u0e00-\u0e7f]\b|'[а-я]+)?"
# Languages that number their months, and mark each field.
_MARKED_CJK = r"(?P<year>9999) ?[年년] ?(?P<month>99?) ?[月월] ?(?P<day>99?) ?[日일]"
_MARKED_VIETNAMESE = (
    r"(?i:(?:thứ \w+, |chủ nhật, )?(?:ngày )?(?P<day>99?) (?:thg|tháng) (?P<month>99?),? (?:năm )?(?P<year>9999))"
)
# The day before the month, or punctuation. Without either, "Set 1 2020" and "Gen 2 2020" are names, not Italian dates.
_DATE_IN_ANY_LANGUAGE = r"9[^9]*[^\W\d][^9]*9999|9[.,] |9 m\. |9-\w+-99"
_SHORT_IN_ANY_LANGUAGE = r"99?(?:\. [^\W\d]{3,}\.? |-[^\W\d]{3,}-)99"
_CJK_WEEKDAY = r"\([月火水木金土日一二三四五六월화수목금토일]\)|\D曜日?|(?:星期|[周週])[一二三四五六日天]|\D요일"
_MONTH_ONLY = re.compile(r"99?/9999|9999 ?[年년] ?99? ?[月월]")
_ORDINALS = frozenset(["st", "nd", "rd", "th", "er", "º", "°", "ª", "o", "e", "го"])
# What joins the parts of a date: 5 de enero de 2024, 5 января 2024 г.
_JOINERS = frozenset("of the on de del di d le el am den r m gada godine г год года году р року ժ թ יום".split())
# These join a time to a date, and without a time mean something else: "um 1850" is "about 1850".
_TIME_JOINERS = _JOINERS.union("t at a à às las la les um om kl klo alle ore o u в о".split())
_NUMERIC = re.compile(r"(9{1,4})([-/]|\. ?| / )(99?)\2(9{1,4})(?![-/9]|\.9)")
_NUMBER = re.compile("9+")
_ISO = re.compile(r"\n*(\d{4}-\d\d-\d\d(?P<time>[ T]\d\d:\d\d:\d\d(?P<zone>Z)?)?)")
# As ASP.NET writes JSON: milliseconds since 1970, and perhaps the writer's zone.
_EPOCH = r"/Date\((-?\d{1,13})(?:([-+](?:0\d|1[0-4]))([0-5]\d))?\)/"
_ZONE_IN_WORDS = r"(?<=[-+]9999) \([A-Za-z ]+ Time\)$"
_DAYS = r"9 ?[-/,] ?99?\W*[^\W\d]|9 ?[-/] ?9"  # 5-12 March, March 5-12
_FIRST_YEAR, _END_YEAR = "1500", "2400"
_ALL_NINES = bytes.maketrans(b"012345678", b"999999999")

_Fields = tuple[slice, slice | int, slice]
"""Where the year, month and day are. A month that was named is given by its number."""


class Date(Struct, frozen=True, gc=False):
    """Where the parts of a date are in its shape."""

    kind: Kind
    fields: dict[str, _Fields] = {}
    time: clock.Clock | None = None
    dotted: bool = False
    dashed: bool = False
    weekday: str = ""
    """Its name, if it is given. A reading that falls on another day is no reading."""

    def read(self, cell: str) -> CellReading:
        """A two-digit year is given as one of this century, for conversion to correct."""
        values = self._values(cell)
        form = _form(self.kind, tuple(values), self.dotted)
        year, *others = next(iter(self.fields.values()))
        if values and year.stop - year.start == 2:
            first = min((field for field in others if isinstance(field, slice)), key=lambda field: field.start)
            traits = form.traits | ({"short year", "dashed"} if self.dashed else {"short year"})
            form = replace(form, traits=traits, short_date=(int(cell[first]), int(cell[year])))
        return CellReading(form, values)

    def _values(self, cell: str) -> dict[str, str]:
        time = self.time.write(cell) if self.time else ""
        if time is None:
            return {}
        values = {}
        for convention, (year, month, day) in self.fields.items():
            month_text = f"{month:02}" if isinstance(month, int) else cell[month].zfill(2)
            text = f"{cell[year]}-{month_text}-{cell[day].zfill(2)}"
            if year.stop - year.start == 2:
                text = f"20{text}" if _exists(f"20{text}", self.weekday) or not self.weekday else f"19{text}"
            if _exists(text, self.weekday) and _is_gregorian(text, named=isinstance(month, int), kind=self.kind):
                values[convention] = f"{text} {time}" if time else text
        if len(values) > 1 and len(set(values.values())) == 1:
            return {ANY: values.popitem()[1]}
        return values


@cache
def _form(kind: Kind, conventions: tuple[str, ...], dotted: bool) -> CellForm:
    if not conventions:
        return CellForm("text")
    return CellForm(kind, frozenset(conventions), frozenset(["dotted"] if dotted else []))


def _exists(text: str, weekday: str) -> bool:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        return False
    return not weekday or locales.is_weekday(weekday, [day.weekday()])


def _is_gregorian(text: str, *, named: bool, kind: Kind) -> bool:
    """Whether the year is believable. 1403 and 2567 are this age in the Hijri and Buddhist calendars."""
    if text in ("0001-01-01", "9999-12-31"):
        return kind != "timestamptz"  # In another zone, it falls in a year that Python does not have.
    return ("1000" if named else _FIRST_YEAR) <= text < _END_YEAR


def is_epoch(text: str) -> bool:
    return text.startswith("/Date(")


def read_epoch(cell: str) -> CellReading:
    if not (match := re.fullmatch(_EPOCH, cell)):
        return CellReading(CellForm("text"))
    milliseconds, hours, minutes = match.groups("+0")
    zone = timezone(timedelta(hours=int(hours), minutes=-int(minutes) if hours[0] == "-" else int(minutes)))
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=int(milliseconds))
    return CellReading(_form("timestamptz", (ANY,), False), {ANY: moment.astimezone(zone).isoformat(" ")})


def read_iso(text: str) -> tuple[CellForm, list[str]] | None:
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
    if shape.endswith("Time)"):
        shape = re.sub(_ZONE_IN_WORDS, "", shape)
    if _MONTH_ONLY.fullmatch(shape):
        return Date("month")
    if shape[0] == "-" or shape[-1] == "-":
        return None  # An open range.
    time = clock.find(shape)
    blank = Date("timestamptz" if time.zone else "timestamp", time=time) if time else Date("date")
    if time:
        shape = _without(shape, *time.spans)
    if not shape.isascii():
        shape = _without(shape, *(weekday.span() for weekday in re.finditer(_CJK_WEEKDAY, shape)))
    if match := _NUMERIC.search(shape):
        found = _numeric(match, blank)
    elif match := _marked(shape):
        year, month, day = (slice(*match.span(field)) for field in ("year", "month", "day"))
        found = replace(blank, fields={ANY: (year, month, day)})
    else:
        return _named(shape, blank)
    numbers, words = _tokens(_without(shape, match.span()), timed=bool(time))
    if not found or numbers or len(words) > 1 or not all(map(_is_weekday, words)):
        return None  # A word such as "before" would change the date.
    return replace(found, weekday="".join(words))


def _marked(shape: str) -> re.Match[str] | None:
    match = None if shape.isascii() else re.search(_MARKED_CJK, shape)
    return match or (re.search(_MARKED_VIETNAMESE, shape) if " th" in shape.lower() else None)


def _without(shape: str, *spans: tuple[int, int]) -> str:
    for start, stop in spans:
        shape = shape[:start] + " " * (stop - start) + shape[stop:]
    return shape


def _tokens(shape: str, *, timed: bool) -> tuple[list[slice], list[str]]:
    """Where the numbers are, and the words that do more than join them."""
    joiners = _TIME_JOINERS if timed else _JOINERS
    numbers: list[slice] = []
    words: list[str] = []
    for token in re.finditer(_TOKEN, shape):
        word = token[0].lower().replace(".", "")
        if word[0] == "9":
            numbers.append(slice(*token.span()))
        elif word not in joiners and not (word in _ORDINALS and numbers):
            words.append(word)
    return numbers, words


def _is_weekday(word: str) -> bool:
    # Some languages shorten a weekday to what means "about" or "until" in English.
    return len(word) > 1 and word not in ("ca", "pre", "to") and locales.is_weekday(word)


def _numeric(match: re.Match[str], blank: Date) -> Date | None:
    first, second, third = (slice(*match.span(group)) for group in (1, 3, 4))
    lengths = len(match[1]), len(match[4])
    if lengths[0] == 4 and lengths[1] <= 2:
        return replace(blank, fields={ANY: (first, second, third)})
    # 1.2.10 is a version, and 10-2-11 a record of wins, draws and losses.
    is_short = lengths[1] == 2 and (match[2] == "/" or match[0] in ("99.99.99", "99-99-99"))
    if lengths[0] <= 2 and (lengths[1] == 4 or is_short):
        fields: dict[str, _Fields] = {"dmy": (third, second, first), "mdy": (third, first, second)}
        return replace(blank, fields=fields, dotted=match[2].startswith("."), dashed=match[2] == "-")
    return None


def _named(shape: str, blank: Date) -> Date | None:
    if not 0 < len(_NUMBER.findall(shape)) <= 2 or "99999" in shape:
        return None
    numbers, words = _tokens(shape, timed=bool(blank.time))
    numbers.sort(key=lambda number: number.stop - number.start)
    lengths = [number.stop - number.start for number in numbers]
    if lengths not in ([1, 4], [2, 4]):
        # These are not worth loading other languages for.
        if not any(map(locales.is_english_month, words)) and not re.fullmatch(_SHORT_IN_ANY_LANGUAGE, shape):
            return None
        if lengths == [4] and len(words) == 1:
            return Date("month")
        if lengths not in ([1, 2], [2, 2]) or numbers[1].start < numbers[0].start or re.search(_DAYS, shape):
            return None
    if len(words) not in (1, 2) or not all(word[0].isalpha() for word in words):
        return None
    if " " not in shape and min(map(len, words)) < 3:
        return None  # A code such as 25A-PL-1733.
    if not re.search(_DATE_IN_ANY_LANGUAGE, shape) and not any(map(locales.is_english_month, words)):
        return None
    # The weekday is tried in first place first, as "mar" is both a Tuesday and a month in Spanish.
    for name, *weekday in (words[::-1], words):
        if (months := locales.months(name)) and all(map(_is_weekday, weekday)):
            if len(set(months.values())) == 1:
                months = {ANY: next(iter(months.values()))}
            fields: dict[str, _Fields] = {key: (numbers[1], month, numbers[0]) for key, month in months.items()}
            return replace(blank, fields=fields, weekday="".join(weekday))
    return None
