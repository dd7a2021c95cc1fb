"""Prints rows in the format that the user chose."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import click

format_option = click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json", "jsonl"]), default="table", show_default=True
)


def print_rows(form: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from tabletrail.base.wording import counted
    from tabletrail.output import formats

    on_terminal = sys.stdout.isatty()
    writers: dict[str, formats.Writer] = {
        "table": partial(formats.write_table, width=shutil.get_terminal_size().columns if on_terminal else None),
        "csv": partial(formats.write_csv, for_terminal=on_terminal),
        "json": formats.write_json,
        "jsonl": formats.write_jsonl,
    }
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as out:
        count = writers[form](out, columns, rows)
    if form == "table":
        click.echo(f"({counted(count, 'row')})", err=True)
