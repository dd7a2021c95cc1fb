"""The command line."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from tabletrail import __version__
from tabletrail.base.memory import skip_last_collection
from tabletrail.base.system import require_unix
from tabletrail.errors import TabletrailError

# The modules of `commands/`, as the help and the reference list them.
_MODULES = {
    "Crawling a site": ("demo", "extract", "plan", "crawl", "pages"),
    "Using a site": ("query", "export", "sites", "history", "db"),
    "The service": ("service",),
    "Corpora": ("load", "corpus", "dataset"),
    "Teaching tabletrail": ("tag", "train"),
}
SECTIONS: dict[str, list[click.Command]] = {
    title: [command for module in modules for command in import_module(f"{__name__}.commands.{module}").COMMANDS]
    for title, modules in _MODULES.items()
}


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:<13}", each.get_short_help_str(limit=200)) for each in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            require_unix()
            return super().invoke(ctx)
        except TabletrailError as error:
            click.echo(f"tabletrail: {error}", err=True)
            ctx.exit(error.exit_status)
        except BrokenPipeError:
            raise  # Click ends quietly when a reader such as `head` has had enough.
        except OSError as error:
            click.echo(f"tabletrail: {error}", err=True)
            ctx.exit(1)


@click.group("tabletrail", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Turn a site's linked tables and lists into a typed, joinable PostgreSQL database.

    Start with `tabletrail demo`, or with `tabletrail crawl URL` and the address of a list.
    """
    skip_last_collection()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal may lack a character that a page has.
        sys.stdout.reconfigure(errors="backslashreplace")


for section in SECTIONS.values():
    for command in section:
        main.add_command(command)
