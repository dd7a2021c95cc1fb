"""Parses the time of day and the zone in the shape of a timestamp."""

import re

from msgspec import Struct

# Only abbreviations with one meaning: CST, IST and BST each have several.
_ZONES_BY_OFFSET = {
    -8: "PST",
    -7: "PDT MST",
    -6: "MDT",
    -5: "EST CDT",
    -4: "EDT",
    0: "Z UT UTC GMT WET",
    1: "CET MEZ WEST",
    2: "CEST MESZ EET",
    3: "EEST",
    8: "HKT SGT",
    9: "JST",
    10: "AEST",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_ZONES = {name: offset for offset, names in _ZONES_BY_OFFSET.items() for name in names.split()}
_MORNING = ("am", "上午", "午前", "오전")
_TIME = rf"""(?x)
        (?:(?P<early>上午|下午|午前|午後|오전|오후)\ ?)?
        (?<![9:])(?P<hour>99?)
        (?:(?::|\ ?h\ ?|[時时시]\ ?)(?P<minute>99)[分분]?
           (?:(?::|(?<=[分분])\ ?)(?P<second>99)(?:[.,](?P<fraction>9{{1,9}}))?[秒초]?)?
          |(?=\ ?[AaPp]\.?[Mm]\b))
        (?![9:])
        (?:\ ?(?P<half>[AaPp]\.?\ ?[Mm]\b\.?)|\ ?(?:Uhr|uur|hrs|hs|h)\b\.?)?
        (?:\ ?\(?(?P<zone>{"|".join(sorted(_ZONES, key=len, reverse=True))})(?![A-Za-z])\)?)?
        (?:\ ?(?P<sign>[-+])(?P<hours>99|(?<=[TC][-+])9)(?::?(?P<minutes>99))?(?![9:./-]))?"""
_MICROSECONDS = 6
_MAX_OFFSET = 14


class Clock(Struct, frozen=True, gc=False):
    """Where the parts of a time are in its shape. A part that is absent has an empty slice."""

    span: tuple[int, int]
    hour: slice
    minute: slice
    second: slice
    fraction: slice
    half: int | None
    """The hours that a twelve-hour clock's a.m. or p.m. adds."""
    zone: str
    """A named zone's offset, or the sign of a written one; empty without either."""
    zone_hours: slice
    zone_minutes: slice

    def write(self, cell: str) -> str | None:
        """The time in ISO 8601, or None if there is no such time or PostgreSQL would round it."""
        hour, minute, second = int(cell[self.hour]), cell[self.minute] or "00", cell[self.second] or "00"
        if self.half is not None:
            if hour > 12:
                return None
            hour = hour % 12 + self.half
        fraction = cell[self.fraction]
        if hour > 23 or minute > "59" or second > "59" or fraction[_MICROSECONDS:].strip("0"):
            return None
        text = f"{hour:02}:{minute}:{second}{'.' if fraction else ''}{fraction[:_MICROSECONDS]}{self.zone}"
        if self.zone not in ("+", "-"):
            return text
        hours, minutes = int(cell[self.zone_hours]), cell[self.zone_minutes] or "00"
        return f"{text}{hours:02}:{minutes}" if hours <= _MAX_OFFSET and minutes in ("00", "30", "45") else None


def find(shape: str) -> Clock | None:
    """The time in a shape whose digits are all 9."""
    match = re.search(_TIME, shape)
    if not match:
        return None
    named = _ZONES.get(match["zone"])
    if match["sign"] and named:
        return None
    half = re.sub(r"[. ]", "", match["half"] or match["early"] or "").lower()

    def part(name: str) -> slice:
        return slice(*match.span(name))

    return Clock(
        match.span(),
        part("hour"),
        part("minute"),
        part("second"),
        part("fraction"),
        (0 if half in _MORNING else 12) if half else None,
        match["sign"] or ("" if named is None else f"{named:+03}:00"),
        part("hours"),
        part("minutes"),
    )
