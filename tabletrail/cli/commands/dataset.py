from typing import Any

import click

from tabletrail.cli.commands.corpus import size_options
from tabletrail.cli.options import db_option, name_option
from tabletrail.cli.render.rows import format_option, print_rows


@click.group()
def dataset() -> None:
    """Filter a site's tables into named datasets."""


def _shares(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    try:
        pairs = [text.split("=") for text in given]
        return {script: float(share.rstrip("%")) / (100 if "%" in share else 1) for script, share in pairs}
    except ValueError:
        raise click.BadParameter("write it as SCRIPT=SHARE, such as Cyrillic=0.7.") from None


@dataset.command()
@click.argument("dataset_name", metavar="DATASET")
@name_option
@db_option
@click.option("--allow-title", "allow_titles", metavar="WORDS", multiple=True, help="Only tables so titled.")
@click.option("--deny-title", "deny_titles", metavar="WORDS", multiple=True, help="No tables so titled.")
@click.option("--allow-header", "allow_headers", metavar="WORDS", multiple=True, help="Only tables with such a header.")
@click.option("--deny-header", "deny_headers", metavar="WORDS", multiple=True, help="No tables with such a header.")
@click.option("--clean", metavar="PATTERN", multiple=True, help="Remove what this regular expression matches in cells.")
@click.option("--drop-numeric-columns", is_flag=True, help="Leave out columns of numbers.")
@click.option("--drop-link-columns", is_flag=True, help="Leave out columns that hold only links.")
@click.option("--drop-script-columns", metavar="SCRIPT", multiple=True, help="Leave out columns only in this script.")
@click.option("--drop-empty-columns", is_flag=True, help="Leave out columns that are over 70% empty.")
@click.option("--drop-empty-rows", is_flag=True, help="Leave out rows that are over 70% empty.")
@click.option(
    "--min-script-share", metavar="SCRIPT=SHARE", multiple=True, callback=_shares, help="Such as Cyrillic=0.7."
)
@size_options
@click.option("--overwrite", is_flag=True, help="Replace a dataset of the same name.")
def make(dataset_name: str, name: str | None, db: str | None, overwrite: bool, **filters: Any) -> None:
    """Copy the tables that pass the filters, with no network.

    The filters apply in the order below, and those that take words, patterns or scripts may be repeated. `search`,
    `stats` and `export-tables` then take --dataset.
    """
    import msgspec

    from tabletrail import corpus
    from tabletrail.base.wording import counted
    from tabletrail.cli.render.corpus import load_progress

    chosen = msgspec.convert(filters, corpus.Filters)
    with load_progress("Filtering") as watch:
        made = corpus.make_dataset(dataset_name, chosen, name, db, overwrite=overwrite, progress=watch)
    click.echo(f"{made.name}: {counted(made.tables, 'table')}, {counted(made.records, 'record')}")


@dataset.command("list")
@name_option
@db_option
@format_option
def list_(name: str | None, db: str | None, form: str) -> None:
    """List a site's datasets, and the filters that made them."""
    from tabletrail import corpus

    rows = [
        (each.name, each.tables, each.records, each.created_at.replace(microsecond=0), each.filters)
        for each in corpus.list_datasets(name, db)
    ]
    print_rows(form, ["dataset", "tables", "records", "made", "filters"], rows)


@dataset.command()
@click.argument("dataset_name", metavar="DATASET")
@name_option
@db_option
def drop(dataset_name: str, name: str | None, db: str | None) -> None:
    """Delete a dataset. The site's own tables stay."""
    from tabletrail import corpus

    corpus.drop_dataset(dataset_name, name, db)
    click.echo(f"Dropped the dataset {dataset_name}.", err=True)


COMMANDS = [dataset]
