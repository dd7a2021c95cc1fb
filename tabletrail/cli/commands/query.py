import re
import sys

import click

from tabletrail.cli.options import db_option, name_option
from tabletrail.cli.render.rows import format_option, print_rows


# SQL may begin with a comment, which looks like an option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("statement", metavar="SQL")
@name_option
@db_option
@format_option
def query(statement: str, name: str | None, db: str | None, form: str) -> None:
    """Run SQL on a site's relations. With - for SQL, read it from standard input."""
    from tabletrail.store.query.execute import stream
    from tabletrail.store.server.connection import resolve

    if re.fullmatch(r"--?\S+", statement):
        raise click.NoSuchOption(statement)
    if statement == "-":
        statement = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    with stream(resolve(db), statement, name) as result:
        if result.columns is None:
            click.echo(result.status, err=True)
        else:
            print_rows(form, result.columns, result.rows)


COMMANDS = [query]
