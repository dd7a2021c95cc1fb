"""Each site's schedule."""

from datetime import datetime

from msgspec import Struct

from tabletrail.store.jobs.log import cancel_waiting
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite


class Schedule(Struct):
    site: str
    every: str
    cron: str
    time_zone: str
    webhook: str
    next_at: datetime
    last_success: datetime | None
    """When the site's latest complete run ended, whoever started it."""
    max_age: str = ""


_SELECT = """
SELECT name, every, cron, time_zone, webhook, next_at,
    (SELECT max(finished_at) FROM _tabletrail.run WHERE site_id = s.site_id AND status = 'complete'), max_age
FROM _tabletrail.schedule AS s JOIN _tabletrail.site ON id = site_id"""


def all_schedules(connection: Connection) -> dict[str, Schedule]:
    return {row[0]: Schedule(*row) for row in connection.execute(f"{_SELECT} ORDER BY name")}


def due_schedules(connection: Connection) -> list[Schedule]:
    """Call this in a transaction, which then holds them."""
    return [Schedule(*row) for row in connection.execute(f"{_SELECT} WHERE next_at <= now() FOR UPDATE OF s")]


def save_schedule(connection: Connection, schedule: Schedule) -> None:
    connection.execute(
        """INSERT INTO _tabletrail.schedule SELECT id, %s, %s, %s, %s, %s, %s FROM _tabletrail.site WHERE name = %s
        ON CONFLICT (site_id) DO UPDATE SET (every, cron, time_zone, webhook, next_at, max_age) = (
            excluded.every, excluded.cron, excluded.time_zone, excluded.webhook, excluded.next_at, excluded.max_age
        )""",
        [
            schedule.every,
            schedule.cron,
            schedule.time_zone,
            schedule.webhook,
            schedule.next_at,
            schedule.max_age,
            schedule.site,
        ],
    )


def delete_schedule(connection: Connection, site: StoredSite) -> bool:
    """Its crawls and messages that wait to be tried again go with it."""
    with connection.transaction():
        cancel_waiting(connection, site.name, ["scheduled", "webhook"])
        return bool(connection.execute("DELETE FROM _tabletrail.schedule WHERE site_id = %s", [site.id]).rowcount)


def database_time(connection: Connection) -> datetime:
    """The one clock that every machine shares."""
    moment: datetime = connection.execute("SELECT now()").fetchall()[0][0]
    return moment
