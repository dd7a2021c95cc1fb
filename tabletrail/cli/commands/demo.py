import textwrap
import threading
from contextlib import suppress

import click

from tabletrail.cli.options import INCOMPLETE, db_option

_TUTORIAL_PORT = 8000


@click.command()
@db_option
@click.option("--serve", is_flag=True, help="Only serve the site, until Ctrl-C, so that you can crawl it yourself.")
def demo(db: str | None, serve: bool) -> None:
    """Crawl a small bundled site, and join its tables. Needs no network."""
    if serve:
        _serve()
    else:
        _crawl_and_join(db)


def _serve() -> None:
    from tabletrail.demo.site import serving

    with suppress(KeyboardInterrupt), serving(_TUTORIAL_PORT) as start:
        click.echo(f"The demo site is at {start}\nPress Ctrl-C to stop it.")
        threading.Event().wait()


def _crawl_and_join(db: str | None) -> None:
    from msgspec.structs import replace

    from tabletrail.cli.render.report import live_progress, show_report
    from tabletrail.cli.render.rows import print_rows
    from tabletrail.demo import JOIN, QUESTION, crawl_demo
    from tabletrail.store.query.execute import query
    from tabletrail.store.server.connection import resolve

    url = resolve(db)
    click.echo(
        "Crawling a small site, served on this machine, about the lighthouses of some invented islands.\n", err=True
    )
    with live_progress() as watch:
        report = crawl_demo(url, watch)
    show_report(replace(report, example=""))
    if not report.complete:
        raise click.exceptions.Exit(INCOMPLETE)

    options = f"--name {report.name}" if db is None else f"--name {report.name} --db URL"
    click.echo(f"\nThe site stays until you run: tabletrail drop {options}", err=True)
    click.echo(f'\n{QUESTION}\n\n  tabletrail query {options} "\n{textwrap.indent(JOIN, "    ")}"\n')
    rows = query(url, JOIN, report.name)
    print_rows("table", rows.columns, rows)


COMMANDS = [demo]
