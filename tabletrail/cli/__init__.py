"""The command line. Each public module here lists its commands in `COMMANDS`, and imports heavy code only when run."""

import pkgutil
from importlib import import_module
from typing import Any

import click

from tabletrail import __version__
from tabletrail.errors import TabletrailError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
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
    """Turn a site's linked HTML tables into a typed, joinable PostgreSQL database."""


for module in pkgutil.iter_modules(__path__):
    if not module.name.startswith("_"):
        for command in import_module(f"{__name__}.{module.name}").COMMANDS:
            main.add_command(command)
