import shutil
import sys
from pathlib import Path

import click

from tabletrail.base.memory import tune_for_many_pages, without_collection
from tabletrail.cli.options import INCOMPLETE, locale_option
from tabletrail.errors import TabletrailError


@click.command()
@click.argument("sources", metavar="PATH|URL...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each page.")
@click.option("--csv", "as_csv", is_flag=True, help="Print one table as CSV.")
@click.option("--csv-dir", type=click.Path(file_okay=False, path_type=Path), help="Write a CSV file for each table.")
@click.option("--table", "number", type=click.IntRange(1), metavar="N", help="Only the Nth table or list of each page.")
@click.option("--tables-only", is_flag=True, help="Leave out a page's lists, embedded JSON and facts.")
@click.option("--explain", is_flag=True, help="Show row labels, roles, types and the reasons, and rejected tables.")
@click.option("--reef", "force_reef", is_flag=True, help="Find every table's headers by coral-reef clustering.")
@locale_option
@click.option("--render", is_flag=True, help="Read URLs in a browser, for tables that scripts build.")
@click.option("--host", "hosts", metavar="HOST", multiple=True, help="With --render, let pages load from it too.")
def extract(
    sources: tuple[str, ...],
    as_json: bool,
    as_csv: bool,
    csv_dir: Path | None,
    number: int | None,
    tables_only: bool,
    explain: bool,
    force_reef: bool,
    locale: str | None,
    render: bool,
    hosts: tuple[str, ...],
) -> None:
    """Show the tables, lists and facts of saved pages, data files or URLs.

    Needs no database. With - for PATH, read standard input.
    """
    with without_collection():
        from tabletrail.base.wording import printable
        from tabletrail.cli.render.extract import outputs, write_files
        from tabletrail.cli.render.extract_options import ExtractOptions
        from tabletrail.extract.values.locales import check_locale
        from tabletrail.runs.extract import load

        tune_for_many_pages()
    if as_json + as_csv + bool(csv_dir) > 1 or (explain and (as_csv or csv_dir)):
        raise click.UsageError("choose one of --json, --csv and --csv-dir; --explain goes only with the first")
    if as_csv and len(sources) > 1:
        raise click.UsageError("--csv prints one table; for several pages, use --csv-dir")
    if locale:
        check_locale(locale)
    form = "json" if as_json else "csv" if as_csv else "files" if csv_dir else "preview"
    width = shutil.get_terminal_size((160, 0)).columns
    on_terminal = sys.stdout.isatty()
    options = ExtractOptions(form, number, tables_only, explain, force_reef, locale or "", render, on_terminal, width)
    failed = incomplete = 0
    written: set[str] = set()
    for output in outputs(load(sources, render=render, hosts=hosts), sources, options):
        sys.stdout.buffer.write(output.text.encode(errors="backslashreplace"))
        if csv_dir:
            for path in write_files(csv_dir, output, written):
                click.echo(printable(str(path)))
        for problem in output.problems:
            sys.stdout.flush()
            click.echo(printable(f"tabletrail: {output.source}: {problem}"), err=True)
        failed += output.failed
        incomplete += bool(output.problems)
    sys.stdout.flush()
    if incomplete:
        sys.exit(TabletrailError.exit_status if failed == len(sources) else INCOMPLETE)


COMMANDS = [extract]
