"""Types a column of cells such as 3:45: times of day, durations, or neither, as scores and verses are."""

from tabletrail.extract.values import headers, locales
from tabletrail.extract.values.model import ANY, ColumnType, Context, Forms, having, only_under
from tabletrail.extract.values.times import CLOCK, HOURS, MINUTES

_UNITS = {HOURS: "hours and minutes", MINUTES: "minutes and seconds"}
_FEWEST_ROUND_TIMES = 3


def propose(times: Forms, context: Context) -> ColumnType | None:
    """None unless the cells or the header show them to be times."""
    header, total = context.header, sum(times.values())
    on_a_clock = sum(count for form, count in times.items() if CLOCK in form.conventions)
    if only_under(times, CLOCK) or (context.habit([CLOCK]) and on_a_clock):
        return time_of_day(times, context)
    if having(times, "span") or headers.names_duration(header) or context.habit(_UNITS):
        return duration(times, context)
    if headers.names_time_of_day(header):
        return time_of_day(times, context)
    if having(times, "seconds"):
        # Either type keeps such a cell's digits, so a wrong choice changes no value.
        is_clock = on_a_clock == total and not having(times, "one digit")
        return time_of_day(times, context) if is_clock else duration(times, context)
    # Timetables keep to multiples of five minutes, as races and scores do not.
    is_named = headers.names_time(header)
    if having(times, "round") == total == on_a_clock and total >= (1 if is_named else _FEWEST_ROUND_TIMES):
        return time_of_day(times, context)
    if is_named and having(times, "from 30"):
        return duration(times, context)
    reason = "a cell such as 14:32 may be a time of day or a duration; set the type to time, or convert it in SQL"
    return ColumnType(reason=reason, ambiguous=True) if is_named else None


def time_of_day(times: Forms, context: Context) -> ColumnType:
    """A bare 7:30 may be in the evening, unless something shows a 24-hour clock."""
    language = locales.base_language(context.locale or context.language)
    is_usual = language not in ("", "en") or context.habit([CLOCK])
    is_24_hour = having(times, "24-hour") or (is_usual and not having(times, "twelve-hour"))
    return ColumnType(
        "time", conventions=(CLOCK,), refused=() if is_24_hour or not having(times, "bare") else ("bare",)
    )


def duration(times: Forms, context: Context) -> ColumnType:
    if not any(HOURS in form.conventions for form in times):
        return ColumnType("interval")
    if units := headers.duration_units(context.header) or context.habit(_UNITS) or _shown_units(times, context.header):
        return ColumnType("interval", conventions=(ANY, units), reason=f"two fields are {_UNITS[units]}")
    reason = "a duration such as 3:45 may be hours and minutes or minutes and seconds; convert the column in SQL"
    return ColumnType("interval", reason=reason, ambiguous=True)


def _shown_units(times: Forms, header: str) -> str:
    """Beside 1:02:03, 58:10 is short of an hour. No race lasts thirty hours, and no film four."""
    is_race = having(times, "from 30") and headers.names_time(header) and not headers.names_duration(header)
    is_track = having(times, "from 4") and headers.names_length(header)
    return MINUTES if having(times, "seconds") or is_race or is_track else ""
