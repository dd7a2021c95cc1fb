import os
import sys
from pathlib import Path

import click

from tabletrail.cli.options import db_option, name_option
from tabletrail.cli.render.rows import format_option, print_rows

private_option = click.option(
    "--allow-private",
    is_flag=True,
    envvar="TABLETRAIL_ALLOW_PRIVATE",
    help="Let jobs crawl and call private addresses, such as this machine and its network.",
)
archives_option = click.option(
    "--archives",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    envvar="TABLETRAIL_ARCHIVES",
    help="Let jobs load the archives in this folder.",
)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8720, show_default=True, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="The address to listen on.")
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    envvar="TABLETRAIL_ALLOW_HOST",
    help="Another name by which the service is reached, such as that of a proxy in front of it.",
)
@db_option
@private_option
@archives_option
@click.option("--worker/--no-worker", "with_worker", default=True, help="Whether to run a worker too. Default: yes.")
def serve(
    port: int,
    host: str,
    names: tuple[str, ...],
    db: str | None,
    allow_private: bool,
    archives: Path | None,
    with_worker: bool,
) -> None:
    """Run the web page, the API, the scheduler and a worker.

    Every request needs the token in $TABLETRAIL_TOKEN. Without that, one is made and printed in a link.
    """
    from tabletrail.service.server import ServerOptions, run
    from tabletrail.store.server.connection import resolve

    _log_to_stderr()
    token = os.environ.pop("TABLETRAIL_TOKEN", "").strip()
    allowed = ["--allow-private"] if allow_private else []
    if archives:
        allowed.append(f"--archives={archives}")
    run(ServerOptions(resolve(db), host, port, names, token, allowed if with_worker else None))


@click.command()
@db_option
@click.option(
    "--concurrency", type=click.IntRange(1, 64), default=4, show_default=True, help="How many hosts to crawl at once."
)
@private_option
@archives_option
@click.option("--attached", is_flag=True, hidden=True, help="Stop when standard input ends.")
def worker(db: str | None, concurrency: int, allow_private: bool, archives: Path | None, attached: bool) -> None:
    """Run jobs and schedules, on any machine that reaches the database."""
    from tabletrail.service.jobs.attempt import Worker
    from tabletrail.service.worker import work
    from tabletrail.store.server.connection import resolve

    _log_to_stderr()
    work(Worker(resolve(db), allow_private, archives), concurrency, attached=attached)


def _log_to_stderr() -> None:
    import logging

    logging.basicConfig(stream=sys.stderr, level=logging.ERROR, format="%(asctime)s %(message)s", datefmt="%F %T")
    logging.getLogger("tabletrail").setLevel(logging.INFO)
    # While the database is away these report every attempt to reach it, and the service says so itself.
    for library in ("psycopg", "procrastinate"):
        logging.getLogger(library).setLevel(logging.CRITICAL)


@click.command()
@name_option
@db_option
@click.option("--every", default="", metavar="INTERVAL", help="Such as 30m, 6h, 2d or 1w.")
@click.option("--cron", default="", metavar="LINE", help="Such as '30 6 * * mon-fri'.")
@click.option("--time-zone", metavar="ZONE", help="Of the cron line, such as Europe/Berlin. Default: UTC.")
@click.option("--webhook", metavar="URL", help="Told when a run changes something, or fails. '' removes it.")
@click.option("--max-age", metavar="DURATION", help="As for `crawl`, in every scheduled run. '' removes it.")
@click.option("--off", is_flag=True, help="Remove the site's schedule.")
@format_option
def schedule(name: str | None, db: str | None, off: bool, form: str, **given: str | None) -> None:
    """Recrawl a site at set times or, given no change to make, list the schedules.

    `tabletrail serve` or `tabletrail worker` must be running when a time comes.
    """
    from tabletrail.service.jobs.schedules import change_schedule
    from tabletrail.store.jobs.queue import has_workers
    from tabletrail.store.jobs.schedules import all_schedules, delete_schedule
    from tabletrail.store.server.connection import connect, resolve
    from tabletrail.store.sites import find_site

    changes = {
        key: value for key, value in given.items() if value or (key in ("webhook", "max_age") and value is not None)
    }
    if off and changes:
        raise click.UsageError("--off cannot go with a change to the schedule.")
    with connect(resolve(db)) as connection:
        site = find_site(connection, name) if name or off or changes else None
        if site and off:
            had_one = delete_schedule(connection, site)
            click.echo(f"{site.name} {'is no longer' if had_one else 'was not'} on a schedule.", err=True)
            return
        if site and changes:
            change_schedule(connection, site, changes)
        found = [each for each in all_schedules(connection).values() if site is None or each.site == site.name]
        rows = [
            (
                s.site,
                s.every or None,
                s.cron or None,
                s.time_zone,
                bool(s.webhook),
                s.next_at,
                s.last_success and s.last_success.replace(microsecond=0),
                s.max_age or None,
            )
            for s in found
        ]
        columns = ["site", "every", "cron", "time_zone", "webhook", "next", "last_success", "max_age"]
        print_rows(form, columns, rows, if_none="There is no schedule. Make one with --every or --cron.")
        if found and not has_workers(connection):
            click.echo("No worker is running. Start one with: tabletrail serve, or tabletrail worker", err=True)


COMMANDS = [serve, worker, schedule]
