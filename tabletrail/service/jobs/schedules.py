"""When sites are recrawled."""

import difflib
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

from croniter import CroniterError, croniter
from msgspec import Struct
from msgspec.structs import replace

from tabletrail.config.checks import duration
from tabletrail.errors import BusyError, UsageError
from tabletrail.service.jobs import submit
from tabletrail.service.jobs.requests import ScheduledRequest
from tabletrail.service.jobs.webhooks import checked_webhook
from tabletrail.store.jobs.schedules import Schedule, all_schedules, database_time, due_schedules, save_schedule
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

_INTERVAL = re.compile(r"(\d{1,5}(?:\.\d+)?)? *(m|min|minute|h|hr|hour|d|day|w|week)s?", re.ASCII)
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class Timing(Struct, forbid_unknown_fields=True):
    """Give `every`, such as `6h` or `2 days`, or else `cron`, such as `30 6 * * mon-fri`, in `time_zone`."""

    every: str = ""
    cron: str = ""
    time_zone: str = "UTC"
    webhook: str = ""
    max_age: str = ""
    """As for `crawl --max-age`."""


def set_schedule(connection: Connection, site: StoredSite, timing: Timing) -> Schedule:
    every, cron = timing.every.strip().lower(), " ".join(timing.cron.split())
    if bool(every) == bool(cron):
        raise UsageError("A schedule needs an interval, such as 6h, or a cron line, such as 30 6 * * *, and not both.")
    site.as_kind("crawl").published()
    now = database_time(connection).replace(microsecond=0)
    schedule = Schedule(site.name, every, cron, _zone(timing.time_zone), checked_webhook(timing.webhook), now, None)
    if max_age := timing.max_age.strip():
        duration(max_age)
        schedule.max_age = max_age
    old = all_schedules(connection).get(site.name)
    keeps_time = old and (old.every, old.cron, old.time_zone) == (every, cron, schedule.time_zone)
    save_schedule(
        connection, replace(schedule, next_at=old.next_at if old and keeps_time else next_time(schedule, now))
    )
    return all_schedules(connection)[site.name]


def change_schedule(connection: Connection, site: StoredSite, changes: dict[str, str]) -> Schedule:
    """Keeps whatever is not named. An interval takes the place of a cron line, and the other way round."""
    old = all_schedules(connection).get(site.name)
    timing = Timing(old.every, old.cron, old.time_zone, old.webhook, old.max_age) if old else Timing()
    cleared = {"every": "", "cron": ""} if changes.keys() & {"every", "cron"} else {}
    return set_schedule(connection, site, replace(timing, **(cleared | changes)))


def start_due(connection: Connection) -> None:
    """However many times were missed, one crawl is started. A time at which the site is busy is skipped."""
    with connection.transaction():
        for schedule in due_schedules(connection):
            with suppress(BusyError):
                submit(
                    connection,
                    ScheduledRequest(name=schedule.site, max_age=schedule.max_age or None),
                    "runs",
                    site=schedule.site,
                )
            save_schedule(connection, replace(schedule, next_at=next_time(schedule, database_time(connection))))


def next_time(schedule: Schedule, after: datetime) -> datetime:
    """An interval keeps its rhythm, however late its last run began."""
    if schedule.cron:
        return _next_by_cron(schedule.cron, ZoneInfo(schedule.time_zone), after)
    step, last = _interval(schedule.every), schedule.next_at.astimezone(UTC)
    return last + step * ((after.astimezone(UTC) - last) // step + 1)


def _next_by_cron(line: str, zone: ZoneInfo, after: datetime) -> datetime:
    """By the clock on the wall: a time that summer time skips comes an hour late, and a repeated one comes once."""
    problem = (
        f"{line!r} is not a cron line that ever comes due. Give minute, hour, day, month and weekday: 30 6 * * mon"
    )
    if len(line.split()) != 5 and not line.startswith("@"):
        raise UsageError(problem)
    try:
        times = croniter(line, after.astimezone(zone).replace(tzinfo=None))
        while (moment := times.get_next(datetime).replace(tzinfo=zone).astimezone(UTC)) <= after:
            pass
    except (CroniterError, ValueError):
        raise UsageError(problem) from None
    assert isinstance(moment, datetime)
    return moment


def _interval(text: str) -> timedelta:
    if not (found := _INTERVAL.fullmatch(text)):
        raise UsageError(f"{text!r} is not an interval. Write it as 30m, 6h, 2d or 1w.")
    step = timedelta(**{_UNITS[found[2][0]]: float(found[1] or 1)})
    if not timedelta(minutes=1) <= step <= timedelta(days=3660):
        raise UsageError("An interval must be from a minute to ten years.")
    return step


def _zone(typed: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()}
    wanted = typed.strip().replace(" ", "_").lower()
    if wanted in zones:
        return zones[wanted]
    near = [key for key in sorted(zones) if key.endswith(f"/{wanted}")]
    # Abbreviations that look alike, as CEST and EST do, are hours apart.
    near += difflib.get_close_matches(wanted, [key for key in zones if "/" in key], 1)
    hint = f"Did you mean {zones[near[0]]}?" if near else "Name one such as Europe/Berlin."
    raise UsageError(f"There is no time zone {typed!r}. {hint}")
