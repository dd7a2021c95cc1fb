import re
import shutil
import sys
from functools import partial

import click

from tabletrail.cli._options import db_option, name_option


# SQL may begin with a comment, which looks like an option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("statement", metavar="SQL")
@name_option
@db_option
@click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json", "jsonl"]), default="table", show_default=True
)
def query(statement: str, name: str | None, db: str | None, form: str) -> None:
    """Run SQL on a site's relations. With - for SQL, read it from standard input."""
    from tabletrail import formats
    from tabletrail.store.connection import resolve
    from tabletrail.store.query import stream

    if re.fullmatch(r"--?\S+", statement):
        raise click.NoSuchOption(statement)
    if statement == "-":
        statement = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    on_terminal = sys.stdout.isatty()
    writers: dict[str, formats.Writer] = {
        "table": partial(formats.write_table, width=shutil.get_terminal_size().columns if on_terminal else None),
        "csv": partial(formats.write_csv, for_terminal=on_terminal),
        "json": formats.write_json,
        "jsonl": formats.write_jsonl,
    }
    with (
        stream(resolve(db), statement, name) as result,
        open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as out,
    ):
        if result.columns is None:
            click.echo(result.status, err=True)
            return
        count = writers[form](out, result.columns, result.rows)
    if form == "table":
        click.echo(f"({count:,} row{'' if count == 1 else 's'})", err=True)


COMMANDS = [query]
