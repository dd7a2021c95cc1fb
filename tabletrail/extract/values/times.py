"""Reads a cell as a time of day or a duration.

`3:45` can be read under three conventions, `1:02:03` under two, and `2:30 PM` or `1h 30m` under one.
"""

import re
from datetime import timedelta
from decimal import Decimal

from tabletrail.extract.values.model import ANY, CellForm, CellReading

CLOCK, HOURS, MINUTES = "clock", "h:mm", "m:ss"
"""The conventions. A duration that can be read in only one way has ANY."""

_TWELVE_HOUR = r"(?i)(\d\d?)(?:[:.](\d\d)(?::(\d\d))?)? ?([ap])\.? ?m\.?"
_NAMED_CLOCK = r"(\d\d?)(?:[:.](\d\d))? ?(?:Uhr|uur)"
_FIELDS = r"([-+]?)(\d{1,4})(:| ?h ?)(\d\d)(?::(\d\d))?(?:[.,](\d{1,6}))?(?: ?(h|hrs?|hs|min)\.?)?"
_AND = r"\.?,? ?(?:and )?"
_WORDED = (
    rf"(?i)\+?(?=\d)(?:(\d{{1,5}}) ?(?:d|days?|tage?){_AND})?(?:(\d{{1,5}}) ?(?:h|hrs?|hours?|std|stunden?){_AND})?"
    rf"(?:(\d{{1,5}}) ?(?:(?-i:m)|mn|mins?|minute[ns]?){_AND})?"
    rf"(?:(\d{{1,5}}(?:\.\d{{1,6}})?) ?(?:s|secs?|seconds?|sek)\.?)?"
)
_ISO = r"P(?:(\d{1,5})D)?T(?=\d)(?:(\d{1,5})H)?(?:(\d{1,5})M)?(?:(\d{1,5}(?:\.\d{1,6})?)S)?"
_SECONDS = (86400, 3600, 60, 1)
_START = re.compile(r"(?i)[-+]?\d{1,5}(?:\.\d+)?(?::| ?[adhmpstu])|P[T\d]")
_NOT_A_TIME = CellReading(CellForm("text"))


class Duration(timedelta):
    """A timedelta that is written as PostgreSQL writes it: 26:03:45."""

    @classmethod
    def parse(cls, text: str) -> "Duration":
        hours, minutes, seconds = text.lstrip("-").split(":")
        microseconds = int((int(hours) * 3600 + int(minutes) * 60 + Decimal(seconds)) * 10**6)
        return cls(microseconds=-microseconds if text[0] == "-" else microseconds)

    def __str__(self) -> str:
        microseconds = self // timedelta(microseconds=1)
        return ("-" if microseconds < 0 else "") + _written(Decimal(abs(microseconds)) / 10**6)


def may_be(shape: str) -> bool:
    patterns = (_FIELDS, _TWELVE_HOUR, _NAMED_CLOCK, _WORDED, _ISO)
    return bool(_START.match(shape)) and any(re.fullmatch(pattern, shape.replace("\t", " ")) for pattern in patterns)


def is_worded(shape: str) -> bool:
    return bool(_START.match(shape) and re.fullmatch(_WORDED, shape.replace("\t", " ")))


def read(cell: str) -> CellReading:
    cell = cell.replace("\t", " ")
    if match := re.fullmatch(_FIELDS, cell):
        return _fields(*match.groups(""))
    if match := re.fullmatch(_TWELVE_HOUR, cell):
        hour, minute, second, half = match.groups("00")
        if int(hour) > 12:
            return _NOT_A_TIME
        return _reading(_clock(int(hour) % 12 + (12 if half in "pP" else 0), minute, second), {"twelve-hour"})
    if match := re.fullmatch(_NAMED_CLOCK, cell):
        return _reading(_clock(int(match[1]), match[2] or "00", "00"), {"24-hour"})
    if match := re.fullmatch(_WORDED, cell) or re.fullmatch(_ISO, cell):
        seconds = sum(
            (Decimal(field) * size for field, size in zip(match.groups("0"), _SECONDS, strict=True)), Decimal()
        )
        # Alone, 3d and 5s are as likely names.
        is_plain = cell[0] == "P" or sum(field is not None for field in match.groups()) > 1
        return _reading({ANY: _written(seconds)}, {"span"} if is_plain else set())
    return _NOT_A_TIME


def _fields(sign: str, first: str, mark: str, second: str, third: str, fraction: str, unit: str) -> CellReading:
    lead, minus, tail = int(first), sign.strip("+"), f".{fraction}" if fraction else ""
    if second > "59" or third > "59" or (fraction and not third and mark != ":"):
        return _NOT_A_TIME
    in_hours = minus + _written(Decimal(f"{lead * 3600 + int(second) * 60 + int(third or 0)}{tail}"))
    in_minutes = minus + _written(Decimal(f"{lead * 60 + int(second)}{tail}"))
    if not third and (fraction or (unit == "min" and mark == ":")):
        return _reading({ANY: in_minutes}, {"span", "seconds"})
    values = {ANY: in_hours} if third or unit or mark != ":" else {HOURS: in_hours, MINUTES: in_minutes}
    if not sign and len(first) <= 2:
        values |= _clock(lead, second, (third or "00") + tail)
    traits = {
        "bare": mark == ":",
        "24-hour": first[0] == "0" or lead > 12 or mark != ":",
        "round": not third and second[1] in "05",
        "seconds": bool(third),
        "one digit": len(first) == 1,
        "from 4": lead >= 4,
        "from 30": lead >= 30,
    }
    return _reading(values, {trait for trait, holds in traits.items() if holds})


def _clock(hour: int, minute: str, second: str) -> dict[str, str]:
    return {CLOCK: f"{hour:02}:{minute}:{second}"} if hour < 24 and minute < "60" and second < "60" else {}


def _written(seconds: Decimal) -> str:
    minutes, rest = divmod(seconds, 60)
    return f"{int(minutes) // 60:02}:{int(minutes) % 60:02}:{'0' if rest < 10 else ''}{rest:f}"


def _reading(values: dict[str, str], traits: set[str]) -> CellReading:
    return CellReading(CellForm("time", frozenset(values), frozenset(traits)), values) if values else _NOT_A_TIME
