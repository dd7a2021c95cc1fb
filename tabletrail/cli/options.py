"""Options and exit statuses that several commands share."""

import click

INCOMPLETE = 3

db_option = click.option(
    "--db", metavar="URL", help="A PostgreSQL server. Default: $TABLETRAIL_DB, else tabletrail's private cluster."
)
name_option = click.option("--name", metavar="NAME", help="The site. May be left out when there is only one.")
site_option = click.option("--site", "site_file", metavar="FILE", help="A site file, as `plan --write` makes.")
depth_option = click.option(
    "--depth", type=click.IntRange(0), metavar="N", help="How many links to go from the start page. Default: 2."
)
locale_option = click.option(
    "--locale", metavar="LOCALE", help="How numbers and dates are written, such as de_DE, if the pages do not say."
)
render_option = click.option(
    "--render/--no-render", default=None, help="Read pages in Chromium, for tables that scripts build."
)
