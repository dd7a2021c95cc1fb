"""Options and exit statuses that several commands share."""

import click

INCOMPLETE = 3

db_option = click.option(
    "--db", metavar="URL", help="A PostgreSQL server. Default: $TABLETRAIL_DB, else tabletrail's private cluster."
)
name_option = click.option("--name", metavar="NAME", help="The site. May be left out when there is only one.")
