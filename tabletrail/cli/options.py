"""Options and exit statuses that several commands share."""

import os
from pathlib import Path

import click

from tabletrail.errors import UsageError

INCOMPLETE = 3


def _with_files_read(_context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [url for each in given for url in ([each] if "://" in each else _urls_in(each))]


def _urls_in(file: str) -> list[str]:
    from tabletrail.config.url_list import read_urls

    if file.endswith(".toml"):
        raise UsageError("a site file is given with --site, as in: tabletrail crawl --site site.toml")
    if not os.path.exists(file):  # noqa: PTH110  Path.exists raises for a long name.
        raise UsageError(
            f"{file.rpartition('@')[2]!r} is not a web address or a file. Write an address in full, "
            "as in https://example.org/list. A site that was crawled before is given with --name."
        )
    return read_urls(Path(file))


start_argument = click.argument("start", metavar="[URL|FILE]...", nargs=-1, callback=_with_files_read)
db_option = click.option(
    "--db", metavar="URL", help="A PostgreSQL server. Default: $TABLETRAIL_DB, else tabletrail's private cluster."
)
name_option = click.option("--name", metavar="NAME", help="The site. May be left out when there is only one.")
site_option = click.option("--site", "site_file", metavar="FILE", help="A site file, as `plan --write` makes.")
depth_option = click.option(
    "--depth", type=click.IntRange(0), metavar="N", help="How many links to go from the start page. Default: 2."
)
delay_option = click.option(
    "--delay",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="Time between requests. Default: polite and adaptive. 0 lifts that, but not robots.txt or Retry-After.",
)
locale_option = click.option(
    "--locale", metavar="LOCALE", help="How numbers and dates are written, such as en-GB, if the pages do not say."
)
render_option = click.option(
    "--render/--no-render", default=None, help="Read pages in Chromium, for tables that scripts build."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
