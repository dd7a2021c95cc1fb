import math
import struct
import time
from datetime import UTC, datetime
from pathlib import Path

import procrastinate
import pytest

from tabletrail.errors import UsageError
from tabletrail.schema.plan.model import Plan
from tabletrail.service.jobs.running import keep_house
from tabletrail.service.jobs.schedules import Timing, next_time, set_schedule
from tabletrail.store.jobs.schedules import Schedule
from tabletrail.store.server.connection import connect
from tabletrail.store.sites import find_site, save_plan
from tests.service.support import Service, fleet, until
from tests.support.postgres import register_site, sql


@pytest.fixture
def connection(db):
    with connect(db) as opened:
        save_plan(opened, register_site(db, "fleet"), Plan([]))
        yield opened


def times(after, count, *, every="", cron="", zone="UTC", last="2026-01-01 00:00"):
    def parse(text):
        return datetime.fromisoformat(text).replace(tzinfo=UTC)

    schedule, found = Schedule("fleet", every, cron, zone, "", parse(last), None), [parse(after)]
    for _ in range(count):
        found.append(next_time(schedule, found[-1]))
    return [f"{moment:%m-%d %H:%M}" for moment in found[1:]]


def test_an_interval_keeps_its_rhythm():
    assert times("2026-01-09 07:15", 2, every="6 hours") == ["01-09 12:00", "01-09 18:00"]
    assert times("2026-01-01 00:00", 1, every="1.5d") == ["01-02 12:00"]


def test_cron_runs_once_on_the_days_when_the_clocks_change():
    berlin = {"cron": "30 2 * * *", "zone": "Europe/Berlin"}
    assert times("2026-03-28 00:00", 3, **berlin) == ["03-28 01:30", "03-29 01:30", "03-30 00:30"]
    assert times("2026-10-24 00:00", 3, **berlin) == ["10-24 00:30", "10-25 00:30", "10-26 01:30"]
    assert times("2026-10-25 01:10", 1, **berlin) == ["10-26 01:30"]


@pytest.mark.parametrize(
    ("timing", "words"),
    [
        (Timing(), "needs an interval"),
        (Timing("1h", "0 * * * *"), "not both"),
        (Timing("30"), "not an interval"),
        (Timing("1 month"), "not an interval"),
        (Timing("0m"), "from a minute"),
        (Timing(cron="0 0 31 2 *"), "ever comes due"),
        (Timing(cron="* * * * * *"), "not a cron line"),
        (Timing(cron="@sometimes"), "not a cron line"),
        (Timing(cron="0 6 * * *", time_zone="berlin"), "Did you mean Europe/Berlin?"),
        (Timing(cron="0 6 * * *", time_zone="../UTC"), "no time zone"),
        (Timing("1h", max_age="soon"), "not a length of time"),
        (Timing("1h", webhook="hook"), "web address"),
    ],
)
def test_mistakes_are_explained(connection, timing, words):
    with pytest.raises(UsageError, match=words):
        set_schedule(connection, find_site(connection, "fleet"), timing)


def test_downtime_is_made_up_once_and_runs_never_overlap(db, connection):
    set_schedule(connection, find_site(connection, "fleet"), Timing("1h", max_age="7d"))
    keep_house(connection)
    assert sql(db, "SELECT 1 FROM _tabletrail.job") == []
    for _ in range(2):
        sql(db, "UPDATE _tabletrail.schedule SET next_at = now() - interval '9 days'")
        keep_house(connection)
        keep_house(connection)
        assert sql(db, "SELECT kind, state, request ->> 'max_age' FROM _tabletrail.job") == [
            ("scheduled", "queued", "7d")
        ]
        assert sql(db, "SELECT next_at - now() BETWEEN '0' AND '1 hour' FROM _tabletrail.schedule") == [(True,)]


def zone_file(change, offset):
    """A time zone in the TZif format (RFC 8536), whose summer time begins at `change`. Both are in seconds."""
    header = struct.pack(">4s16x6i", b"TZif", 0, 0, 0, 1, 2, 8)
    return header + struct.pack(">iBiBBiBB", change, 1, offset, 0, 0, offset + 3600, 1, 4) + b"WIN\0SUM\0"


def test_a_schedule_keeps_its_hour_when_summer_time_begins(db, serve, tmp_path):
    """The clocks are real. The zone is made up, so that they go forward just before half past six, in a few seconds."""
    with Service(db, "--allow-private", env={"PYTHONTZPATH": str(tmp_path)}) as service:
        service.crawl("fleet", serve(fleet()).url("/"), depth=0)
        due = int(time.time()) + 8
        in_winter = round(math.remainder(5.5 * 3600 - due, 86400))  # By which it would then be half past five.
        (tmp_path / "Soon").write_bytes(zone_file(due - 1, in_winter))
        service.send("PUT", "/api/sites/fleet/schedule", {"cron": "30 6 * * *", "time_zone": "Soon"}).json()
        next_at = "SELECT extract(epoch FROM next_at) FROM _tabletrail.schedule"
        assert sql(db, next_at) == [(due,)]
        [job] = until(lambda: [job for job in service.get("/api/jobs").json() if job["kind"] == "scheduled"])
        assert datetime.fromisoformat(service.reaches(job, "done")["created_at"]).timestamp() >= due
        assert sql(db, next_at) == [(due + 86400,)]


def test_the_command_sets_changes_lists_and_removes(db, connection, cli, hook):
    def schedule(*options):
        return cli("schedule", "--db", db, "--format", "json", *options)

    [first] = schedule("--cron", "0 6 * * mon", "--time-zone", "asia/tokyo").json()
    assert (first["time_zone"], first["webhook"]) == ("Asia/Tokyo", False)
    assert schedule("--webhook", hook.url).json() == [first | {"webhook": True}]
    result = schedule("--every", "2d")
    assert [(each["every"], each["cron"], each["webhook"]) for each in result.json()] == [("2d", None, True)]
    assert "No worker is running" in result.stderr
    assert (schedule("--off").status, schedule().json()) == (0, [])


def test_the_queue_s_tables_are_those_that_the_catalogue_was_made_with():
    """When Procrastinate changes its schema, the catalogue needs a revision that applies the change."""
    changes = sorted(path.name for path in (Path(procrastinate.__file__).parent / "sql/migrations").glob("*.sql"))
    assert changes[-1].startswith("03.04.00_50")
