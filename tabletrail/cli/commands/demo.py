import textwrap

import click

from tabletrail.cli.options import INCOMPLETE, db_option


@click.command()
@db_option
def demo(db: str | None) -> None:
    """Crawl a small bundled site, and join its tables. Needs no network."""
    from msgspec.structs import replace

    from tabletrail.cli.render.report import live_progress, show_report
    from tabletrail.cli.render.rows import print_rows
    from tabletrail.demo import QUESTION, crawl_demo, join_for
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

    options = f"--name {report.name}" + " --db URL" * (db is not None)
    join = join_for(report)
    click.echo(f"\nThe site stays until you run: tabletrail drop {options}", err=True)
    click.echo(f'\n{QUESTION}\n\n  tabletrail query {options} "\n{textwrap.indent(join, "    ")}"\n')
    rows = query(url, join, report.name)
    print_rows("table", rows.columns, rows)


COMMANDS = [demo]
