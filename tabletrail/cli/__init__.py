"""The command line."""

import io
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from tabletrail import __version__
from tabletrail.base.system import require_unix
from tabletrail.cli import commands
from tabletrail.errors import TabletrailError


class Commands(click.Group):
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
    """Turn a site's linked tables and lists into a typed, joinable PostgreSQL database."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal may lack a character that a page has.
        sys.stdout.reconfigure(errors="backslashreplace")


for module in pkgutil.iter_modules(commands.__path__):
    for command in import_module(f"{commands.__name__}.{module.name}").COMMANDS:
        main.add_command(command)
