"""Sites: finding, claiming, locking and dropping them."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import msgspec
from psycopg import errors, sql

from tabletrail.config.checks import check_name
from tabletrail.config.settings import Credentials, Settings
from tabletrail.errors import BusyError, TabletrailError, UsageError
from tabletrail.schema.plan.model import Plan
from tabletrail.schema.plan.stored import load_plan
from tabletrail.store.server.connection import Connection

LOCK_SPACE = 0x7474  # The first key of every site's advisory lock; the second is a hash of its name.
LOCK_WAIT = "3s"  # Long enough for PostgreSQL to notice that a killed holder has gone.
Kind = Literal["crawl", "corpus"]


@dataclass(frozen=True)
class StoredSite:
    id: int
    name: str
    kind: Kind
    settings: Settings
    """Those with which it was last published. Its next run starts from its corrections instead."""
    site_file: str | None
    plan: Plan | None
    """As last published; None until the first build."""

    def as_kind(self, kind: Kind) -> "StoredSite":
        if kind == "corpus" != self.kind:
            raise UsageError(f"{self.name} is a crawled site, not a corpus. Choose another --name.")
        if kind == "crawl" != self.kind:
            raise UsageError(
                f"{self.name} is a corpus, which is not crawled and keeps no history. "
                "Add to it with `tabletrail wiki` or `tabletrail load`. To build relations from one of its pages: "
                f"tabletrail crawl URL --archive corpus:{self.name} --name NEW_NAME"
            )
        return self

    def published(self) -> Plan:
        if self.plan is None:
            raise TabletrailError(
                f"{self.name} has no relations yet. To finish its crawl: tabletrail crawl --name {self.name}"
            )
        return self.plan


def all_sites(connection: Connection) -> list[StoredSite]:
    query = "SELECT id, name, kind, settings, site_file, plan FROM _tabletrail.site ORDER BY name"
    return [
        StoredSite(id, name, kind, msgspec.convert(settings, Settings), site_file, plan and load_plan(plan))
        for id, name, kind, settings, site_file, plan in connection.execute(query)
    ]


def find_site(connection: Connection, name: str | None) -> StoredSite:
    """The site of that name or, without a name, the only one."""
    sites = {site.name: site for site in all_sites(connection)}
    if name in sites:
        return sites[name]
    if not sites:
        raise TabletrailError("This database holds no site yet. Make one with: tabletrail crawl URL")
    if name is not None:
        nearest = difflib.get_close_matches(name, sites, n=1)
        hint = f"Did you mean {nearest[0]}?" if nearest else f"The sites are: {', '.join(sites)}."
        raise TabletrailError(f"There is no site named {name!r}. {hint}")
    if len(sites) > 1:
        raise UsageError(f"Choose a site with --name: {', '.join(sites)}.")
    return next(iter(sites.values()))


def schema_names(connection: Connection) -> set[str]:
    return {name for (name,) in connection.execute("SELECT nspname FROM pg_namespace")}


def claim_site(
    connection: Connection, settings: Settings, site_file: str | None = None, kind: Kind = "crawl"
) -> StoredSite:
    """The site named in `settings`, registered if it is new. A schema that tabletrail did not make is refused."""
    name = settings.name
    check_name(name)
    site = next((site for site in all_sites(connection) if site.name == name), None)
    if (site is None or site.plan is None) and name in schema_names(connection):
        raise TabletrailError(f"The schema {name} exists and tabletrail did not make it. Choose another --name.")
    if site is None:
        connection.execute(
            "INSERT INTO _tabletrail.site (name, kind, settings, site_file) VALUES (%s, %s, %s, %s) "
            "ON CONFLICT DO NOTHING",
            [name, kind, _without_credentials(settings), site_file],
        )
    return (site or find_site(connection, name)).as_kind(kind)


def save_settings(connection: Connection, site: StoredSite, settings: Settings, site_file: str | None) -> None:
    connection.execute(
        "UPDATE _tabletrail.site SET settings = %s, site_file = %s WHERE id = %s",
        [_without_credentials(settings), site_file, site.id],
    )


def save_plan(connection: Connection, site: StoredSite, plan: Plan) -> None:
    connection.execute(
        "UPDATE _tabletrail.site SET plan = %s WHERE id = %s", [msgspec.json.encode(plan).decode(), site.id]
    )


def _without_credentials(settings: Settings) -> str:
    return msgspec.json.encode(msgspec.structs.replace(settings, request=Credentials())).decode()


@contextmanager
def locked(connection: Connection, name: str, job: str = "") -> Iterator[None]:
    """Keeps other writers off a site. The lock ends with the connection, so a killed process leaves none.

    A writer that names its `job` shares the site with those that name another.
    """
    locks = {name: "_shared", f"{name} {job}": ""} if job else {name: ""}
    try:
        with connection.transaction():
            connection.execute("SELECT set_config('lock_timeout', %s, true)", [LOCK_WAIT])
            for key, mode in locks.items():
                connection.execute(f"SELECT pg_advisory_lock{mode}(%s, hashtext(%s))", [LOCK_SPACE, key])
    except errors.LockNotAvailable:
        raise BusyError(f"Another tabletrail is working on {name}. Wait for it to end, or stop it.") from None
    try:
        yield
    finally:
        for key, mode in locks.items() if not connection.closed else ():
            connection.execute(f"SELECT pg_advisory_unlock{mode}(%s, hashtext(%s))", [LOCK_SPACE, key])


def drop_site(connection: Connection, site: StoredSite) -> None:
    """Removes a site's schema, pages, history and jobs, but for a running crawl that gives up its own new site."""
    with connection.transaction():
        if site.plan is not None:
            connection.execute(sql.SQL("DROP SCHEMA IF EXISTS {} CASCADE").format(sql.Identifier(site.name)))
        connection.execute(
            "DELETE FROM _tabletrail.job "
            "WHERE site = %s AND parent_id IS NULL AND (queue, state) <> ('runs', 'running')",
            [site.name],
        )
        connection.execute("DELETE FROM _tabletrail.site WHERE id = %s", [site.id])
