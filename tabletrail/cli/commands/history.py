from datetime import timedelta

import click

from tabletrail.cli.options import db_option, name_option
from tabletrail.cli.render.rows import format_option, print_rows


@click.command()
@name_option
@db_option
@format_option
def runs(name: str | None, db: str | None, form: str) -> None:
    """List a site's runs, the latest first."""
    from tabletrail.store.runs import list_runs
    from tabletrail.store.server.connection import connect, resolve
    from tabletrail.store.sites import find_site

    with connect(resolve(db)) as connection:
        found = list_runs(connection, find_site(connection, name))
    rows = []
    for run in found:
        report = run.report or {}
        counts = [sum(r.get(kind, 0) for r in report.get("relations", ())) for kind in ("added", "changed", "removed")]
        why = " ".join(report.get("incomplete", ())) or None
        published = run.published_at
        if published and form == "table":  # Rounded up, so that a query as of this moment sees the run's rows.
            published = published.replace(microsecond=0) + timedelta(seconds=1)
        rows.append((run.id, run.started_at.replace(microsecond=0), run.status, *counts, published, why))
    print_rows(form, ["run", "started", "status", "added", "changed", "removed", "published", "why"], rows)


@click.command()
@name_option
@db_option
@click.option("--run", "run_id", type=click.IntRange(1), metavar="N", help="A run from `runs`. Default: the latest.")
@click.option("--relation", metavar="NAME", help="Only this relation.")
@format_option
def changes(name: str | None, db: str | None, run_id: int | None, relation: str | None, form: str) -> None:
    """Show what a run changed, cell by cell."""
    from tabletrail.runs import history

    with history.changes(db, name, run_id, relation) as (run, rows):
        click.echo(f"Run {run.id}, {run.started_at:%Y-%m-%d %H:%M %Z}, {run.status}", err=True)
        print_rows(form, list(history.COLUMNS), rows, if_none="No value changed.")


@click.command()
@name_option
@db_option
@click.option("--before", required=True, metavar="DATE|AGE", help="Such as 2026-03-31, or 90d.")
def prune(name: str | None, db: str | None, before: str) -> None:
    """Forget the row versions and stored pages that were replaced before a date. Current ones stay."""
    from tabletrail.runs import history

    versions, pages = history.prune(db, name, before)
    click.echo(f"Forgot {versions:,} row versions and {pages:,} stored pages.", err=True)


COMMANDS = [runs, changes, prune]
