from pathlib import Path

import click

from tabletrail.cli.options import db_option, name_option


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@name_option
@db_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["sqlite", "sql", "xlsx", "parquet", "csv", "jsonl"]),
    help="Default: as the suffix of PATH says.",
)
@click.option(
    "--relation", "relations", metavar="NAME", multiple=True, help="Only this relation or view. May be repeated."
)
@click.option("--query", metavar="SQL", help="The result of this SELECT, in place of relations.")
@click.option("--overwrite", is_flag=True, help="Replace files of the same name.")
def export(
    path: Path,
    name: str | None,
    db: str | None,
    form: str | None,
    relations: tuple[str, ...],
    query: str | None,
    overwrite: bool,
) -> None:
    """Write a site to Excel, SQLite, a SQL dump, Parquet, CSV or JSON Lines.

    \b
      tabletrail export site.xlsx
      tabletrail export site.sqlite
      tabletrail export folder --format parquet
      tabletrail export ships.csv --relation ships
      tabletrail export old.xlsx --query "SELECT * FROM ships WHERE built < 1900"
    """
    from tabletrail.base.wording import printable
    from tabletrail.runs.export import choose_format, export_site
    from tabletrail.store.server.connection import resolve

    form = choose_format(path, form)
    report = export_site(resolve(db), name, path, form, relations=relations, query=query, overwrite=overwrite)
    counts = ", ".join(f"{relation} ({count:,})" for relation, count in report.rows.items())
    for line in (f"Wrote {path} with the rows of {counts}.", *report.notes):
        click.echo(printable(line), err=True)


COMMANDS = [export]
