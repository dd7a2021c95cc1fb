from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tabletrail.cli.options import db_option, name_option
from tabletrail.cli.render.rows import format_option, print_rows

if TYPE_CHECKING:
    from tabletrail.corpus.progress import Watcher

_TYPES = ["text", "bigint", "numeric", "boolean", "date", "timestamp", "timestamptz", "time", "interval"]
_limit_option = click.option(
    "--limit", type=click.IntRange(1), metavar="N", default=20, show_default=True, help="The most results to show."
)
_dataset_option = click.option("--dataset", metavar="NAME", default="", help="One of the site's datasets.")


def _source_options(command: Callable[..., None]) -> Callable[..., None]:
    return name_option(db_option(_dataset_option(command)))


def size_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in ("--max-columns", "--min-columns", "--max-rows", "--min-rows"):
        bound, what = option.removeprefix("--").split("-")
        meaning = f"Only tables with at {'most' if bound == 'max' else 'least'} this many {what}."
        command = click.option(option, type=click.IntRange(0), metavar="N", help=meaning)(command)
    return command


def _indexing() -> AbstractContextManager["Watcher"]:
    from tabletrail.cli.render.corpus import load_progress

    return load_progress("Working")


@click.command()
@click.argument("words", metavar="[WORD]...", nargs=-1)
@_source_options
@click.option(
    "--in", "within", type=click.Choice(["any", "title", "headers", "cells"]), default="any", help="Where to look."
)
@size_options
@click.option("--layout", type=click.Choice(["horizontal", "vertical", "matrix"]), help="Only tables laid out so.")
@click.option(
    "--kind", type=click.Choice(["table", "list", "json", "feed", "sheet"]), help="Where its records are from."
)
@click.option(
    "--type", "types", type=click.Choice(_TYPES), multiple=True, help="It has such a column. May be repeated."
)
@_limit_option
@format_option
def search(
    words: tuple[str, ...], name: str | None, db: str | None, dataset: str, limit: int, form: str, **wanted: Any
) -> None:
    """Find tables, in a corpus or a crawled site, that have all the words.

    A word finds its other forms too. popul* is a prefix, and '"New York"' a phrase. Tables with the words in their
    title come first, then in their headers, then in their cells.
    """
    from msgspec.structs import astuple

    from tabletrail import corpus
    from tabletrail.cli.render.corpus import hit_row
    from tabletrail.store.corpus.records import TableSummary

    with _indexing() as watch:
        query = corpus.Query(words=" ".join(words), **wanted)
        found = corpus.search(query, name, db, dataset=dataset, limit=limit, progress=watch)
    if form != "table":
        print_rows(form, TableSummary.__struct_fields__, map(astuple, found.hits))
    elif found.hits:
        columns = ["id", "rows", "columns", "page", "table", "headers", "match"][: None if words else -1]
        print_rows(form, columns, [hit_row(hit)[: len(columns)] for hit in found.hits])
    if not found.hits:
        click.echo("No table matches.", err=True)
    elif found.capped or found.total > len(found.hits):
        click.echo(f"{'Over ' if found.capped else ''}{found.total:,} tables match. See more with --limit.", err=True)


@click.command()
@click.argument("table_id", metavar="ID")
@_source_options
@click.option("--metadata", is_flag=True, help="Print its source, structure and surrounding words instead, as JSON.")
@format_option
def show(table_id: str, name: str | None, db: str | None, dataset: str, metadata: bool, form: str) -> None:
    """Print a table that `search` found."""
    from tabletrail import corpus
    from tabletrail.cli.render.corpus import table_remarks
    from tabletrail.output.formats import to_json

    with _indexing() as watch:
        table = corpus.read_table(table_id, name, db, dataset=dataset, progress=watch)
    if metadata:
        click.echo(to_json(table.metadata))
    else:
        print_rows(form, table.columns, table.rows)
        for line in table_remarks(table) if form == "table" else ():
            click.echo(line, err=True)


@click.command()
@click.argument("table", metavar="RELATION|ID")
@click.argument("column")
@name_option
@db_option
@click.option(
    "--min-overlap",
    type=click.FloatRange(0, 1, min_open=True),
    metavar="SHARE",
    default=0.5,
    show_default=True,
    help="The least share of the column's distinct values.",
)
@_limit_option
@format_option
def joins(table: str, column: str, name: str | None, db: str | None, form: str, **limits: Any) -> None:
    """Find the tables, in any corpus or site, that hold most of a column's values.

    The column is of a relation, or of a table that `search` found. The JOIN with the best match is printed, and the
    other formats have one for every match.
    """
    from msgspec.structs import astuple

    from tabletrail import corpus
    from tabletrail.base.wording import printable

    with _indexing() as watch:
        found = corpus.find_joins(table, column, name, db, progress=watch, **limits)
    if form != "table":
        print_rows(form, corpus.JoinableColumn.__struct_fields__, map(astuple, found))
    elif found:
        rows = [(f"{c.overlap:.0%}", c.shared, c.values, c.site, c.table, c.column, c.title) for c in found]
        print_rows(form, ["overlap", "shared", "values", "site", "table", "column", "title"], rows)
        click.echo("\n" + "\n".join(map(printable, found[0].sql.splitlines())))
    if not found:
        click.echo("No other table has enough of its values. Try a lower --min-overlap.", err=True)


@click.command()
@click.argument("table_id", metavar="ID")
@_source_options
@click.option("--as", "relation", metavar="NAME", default="", help="The relation's name. Default: from its title.")
def promote(table_id: str, name: str | None, db: str | None, dataset: str, relation: str) -> None:
    """Make a typed relation of a table that `search` found, and print its name."""
    from tabletrail import corpus

    with _indexing() as watch:
        relation = corpus.promote(table_id, name, db, relation=relation, dataset=dataset, progress=watch)
    click.echo(relation)


@click.command()
@_source_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.svg", help="Draw the sizes too.")
@click.option("--overwrite", is_flag=True, help="Replace a plot of the same name.")
def stats(name: str | None, db: str | None, dataset: str, as_json: bool, plot: Path | None, overwrite: bool) -> None:
    """Describe the tables of a corpus or a crawled site in figures."""
    from tabletrail import corpus
    from tabletrail.cli.render.corpus import show_stats
    from tabletrail.corpus.plot import write_plot
    from tabletrail.output.formats import to_json

    with _indexing() as watch:
        found = corpus.stats(name, db, dataset=dataset, progress=watch)
    if plot:
        write_plot(found, plot, overwrite)
    if as_json:
        click.echo(to_json(found))
    else:
        show_stats(found)


@click.command("export-tables")
@click.argument("folder", type=click.Path(path_type=Path))
@_source_options
@click.option("--format", "form", type=click.Choice(["csv", "jsonl", "parquet"]), default="csv", show_default=True)
@click.option("--overwrite", is_flag=True, help="Replace files of the same name.")
def export_tables(folder: Path, name: str | None, db: str | None, dataset: str, form: str, overwrite: bool) -> None:
    """Write every table of a corpus, a dataset or a crawled site, with its metadata.

    The folders of different chunks combine by copying.
    """
    from tabletrail import corpus
    from tabletrail.base.wording import counted, printable

    with _indexing() as watch:
        written = corpus.export_tables(folder, form, name, db, dataset=dataset, overwrite=overwrite, progress=watch)
    click.echo(printable(f"Wrote {counted(written, 'table')} to {folder}."), err=True)


COMMANDS = [search, show, joins, promote, stats, export_tables]
