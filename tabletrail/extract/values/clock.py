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
_TIME = r"""(?x)
    (?:(?P<early>上午|下午|午前|午後|오전|오후)\ ?)?
    (?<![9:])(?P<hour>99?)
    (?:(?::|\ ?h\ ?|[時时시]\ ?|\.(?=99\ ?(?:[AaPp]\.?[Mm]\b|Uhr|uur)))(?P<minute>99)[分분]?
       (?:(?::|(?<=[分분])\ ?)(?P<second>99)(?:[.,](?P<fraction>9{1,9}))?[秒초]?)?
      |(?=\ ?[AaPp]\.?[Mm]\b))
    (?![9:])
    (?:\ ?(?P<half>[AaPp]\.?\ ?[Mm]\b\.?)|\ ?(?:Uhr|uur|hrs|hs|h)\b\.?)?
"""
_AFTER_AN_HOUR = re.compile(r"9(?:[:時时시]| ?(?:h|[AaPp]\.?[Mm]|Uhr|uur))")
"""Every time has this, which is far quicker to look for."""
_ZONE = rf"""(?x)
    (?:\ ?\(?(?P<name>{"|".join(_ZONES)})(?![A-Za-z]))?
    (?:\ ?(?P<sign>[-+])(?P<hours>99|(?<=[TC][-+])9)(?::?(?P<minutes>99))?(?![9:./-]))?
"""
_MICROSECONDS = 6
_MAX_OFFSET = 14


class Clock(Struct, frozen=True, gc=False):
    """Where the parts of a time are in its shape. A part that is absent has an empty slice."""

    spans: tuple[tuple[int, int], ...]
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
    time = re.search(_TIME, shape) if _AFTER_AN_HOUR.search(shape) else None
    zone = _zone(shape, time) if time else None
    if not time or not zone:
        return None
    named = _ZONES.get(zone["name"])
    half = re.sub(r"[. ]", "", time["half"] or time["early"] or "").lower()
    return Clock(
        (time.span(), zone.span()),
        slice(*time.span("hour")),
        slice(*time.span("minute")),
        slice(*time.span("second")),
        slice(*time.span("fraction")),
        (0 if half in _MORNING else 12) if half else None,
        zone["sign"] or ("" if named is None else f"{named:+03}:00"),
        slice(*zone.span("hours")),
        slice(*zone.span("minutes")),
    )


def _zone(shape: str, time: re.Match[str]) -> re.Match[str] | None:
    """The zone after the time or in brackets after the date. An empty match if there is none; None if it is unclear."""
    pattern = re.compile(_ZONE)
    zone = pattern.match(shape, time.end())
    if zone and not zone[0] and shape.rfind("(") > time.end():
        last = pattern.match(shape, shape.rfind("("))
        zone = last if last and last["name"] else zone
    if not zone or not zone["sign"]:
        return zone
    if zone["name"]:
        return None if _ZONES[zone["name"]] else zone
    # 09:00-11:00 is two hours of a morning, unless a machine wrote it.
    machine_written = time["second"] or shape[: time.start()].endswith("T")
    return zone if machine_written or zone["sign"] == "+" else None
