"""Prints rows in the format that the user chose."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any

import click

format_option = click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json", "jsonl"]), default="table", show_default=True
)


def print_rows(
    form: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], *, if_none: str = "", fit: bool = True
) -> None:
    """`if_none` is said in place of an empty table. With `fit`, a table's text is cut to the terminal's width."""
    from tabletrail.base.wording import counted
    from tabletrail.output import formats

    if if_none and form == "table":
        rest = iter(rows)
        if (first := next(rest, None)) is None:
            click.echo(if_none, err=True)
            return
        rows = chain([first], rest)
    on_terminal = sys.stdout.isatty()
    width = shutil.get_terminal_size().columns if fit and on_terminal else None
    writers: dict[str, formats.Writer] = {
        "table": partial(formats.write_table, width=width),
        "csv": partial(formats.write_csv, for_terminal=on_terminal),
        "json": formats.write_json,
        "jsonl": formats.write_jsonl,
    }
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as out:
        count = writers[form](out, columns, rows)
    if form == "table":
        click.echo(f"({counted(count, 'row')})", err=True)
