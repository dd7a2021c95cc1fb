"""The command line."""

import io
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import chain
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


def sections() -> dict[str, list[click.Command]]:
    return {title: list(_commands_in(modules)) for title, modules in _MODULES.items()}


def _commands_in(modules: Iterable[str]) -> Iterator[click.Command]:
    for module in modules:
        yield from import_module(f"{__name__}.commands.{module}").COMMANDS


class Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Imports no more modules than it must. For an unknown name that is all of them, which click suggests from."""
        for command in _commands_in(chain(*_MODULES.values())):
            self.add_command(command)
            if command.name == cmd_name:
                return command
        return None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(command.name or "" for command in _commands_in(chain(*_MODULES.values())))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in sections().items():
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
