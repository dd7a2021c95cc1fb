"""Options and exit statuses that several commands share."""

import os
from pathlib import Path

import click

INCOMPLETE = 3


def _with_files_read(_context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> list[str]:
    urls = []
    for each in given:
        if "://" not in each and os.path.exists(each):  # noqa: PTH110  Path.exists raises for a long name.
            from tabletrail.config.url_list import read_urls

            urls += read_urls(Path(each))
        else:
            urls.append(each)
    return urls


start_argument = click.argument("start", metavar="[URL|FILE]...", nargs=-1, callback=_with_files_read)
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
