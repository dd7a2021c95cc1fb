import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tabletrail.cli.options import INCOMPLETE, db_option, json_option, locale_option

if TYPE_CHECKING:
    from tabletrail.corpus import Load, LoadReport
    from tabletrail.corpus.progress import Watcher


def _chunk(context: click.Context, option: click.Parameter, text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text):
        return int(found[1]), int(found[2])
    raise click.BadParameter("write it as I/N, such as 2/3 for the second of three.")


def _date(context: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text.strip())
    except ValueError:
        raise click.BadParameter("give a date such as 2021-01-01, or a moment such as 2021-01-01T12:00Z.") from None


def _load_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--name", metavar="NAME", required=True, help="The corpus to fill."),
        db_option,
        click.option("--as-of", metavar="DATE", callback=_date, help="Read articles as they were then, in UTC."),
        click.option("--chunk", metavar="I/N", default="1/1", callback=_chunk, help="Only one of N equal shares."),
        locale_option,
        click.option("--again", is_flag=True, help="Read even the pages that are loaded and have not changed."),
        click.option("--merge", is_flag=True, help="Add a wiki to a corpus that holds another."),
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("api_url")
@_load_options
@click.option("--category", metavar="NAME", default="", help="Only the articles directly in this category.")
@click.option(
    "--titles", type=click.File(encoding="utf-8-sig"), metavar="FILE", help="Only these articles, one title a line."
)
@click.option(
    "--contact",
    metavar="EMAIL|URL",
    default="",
    help="How the wiki's operators can reach you. A public wiki needs it. Default: $TABLETRAIL_CONTACT.",
)
@click.option("--delay", type=click.FloatRange(0), metavar="SECONDS", help="Time between requests. Default: 0.3.")
def wiki(
    api_url: str, db: str | None, category: str, titles: Any, contact: str, delay: float | None, **given: Any
) -> None:
    """Load the tables of a MediaWiki's articles into a corpus.

    API_URL usually ends in /w/api.php. Ctrl-C pauses. Run again, it goes on where it stopped, or brings the corpus up
    to date.
    """
    from tabletrail.corpus import Wiki, load_wiki

    source = Wiki(api_url, category.strip(), _lines(titles) if titles else (), contact, delay)
    _run(lambda load, watch: load_wiki(source, load, db, progress=watch), **given)


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@_load_options
@click.option("--base-url", metavar="URL", default="", help="Where a folder's pages, or a dump's articles, are online.")
def load(paths: tuple[Path, ...], db: str | None, base_url: str, **given: Any) -> None:
    """Load the tables of archives into a corpus, with no network.

    It reads WARC and WACZ files, Wikimedia Enterprise HTML dumps, MediaWiki XML dumps, and HTML pages and data files
    or folders of them. Files may be compressed with gzip, bzip2, xz or Zstandard. Ctrl-C pauses, and the same command
    goes on.
    """
    from tabletrail.corpus import load_archives

    _run(lambda load, watch: load_archives(paths, load, db, base_url=base_url, progress=watch), **given)


def _lines(file: Any) -> list[str]:
    try:
        lines = list(dict.fromkeys(filter(None, map(str.strip, file))))
    except UnicodeError:
        raise click.BadParameter("save the file as UTF-8.", param_hint="--titles") from None
    if not lines:
        raise click.BadParameter("the file has no titles.", param_hint="--titles")
    return lines


def _run(
    work: Callable[["Load", "Watcher"], "LoadReport"],
    *,
    chunk: tuple[int, int],
    locale: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    from tabletrail.cli.render.corpus import load_progress, show_loaded
    from tabletrail.corpus import Chunk, Load, worker
    from tabletrail.crawler.pool import most_workers
    from tabletrail.crawler.processes import forked
    from tabletrail.output.formats import to_json

    try:
        with forked(worker.__name__, most_workers()), load_progress("Starting") as watch:
            report = work(Load(chunk=Chunk(*chunk), locale=locale or "", **given), watch)
    except KeyboardInterrupt:
        click.echo("Paused. Run the same command again to go on.", err=True)
        raise click.exceptions.Exit(INCOMPLETE) from None
    if as_json:
        click.echo(to_json(report))
    else:
        show_loaded(report)
    if report.incomplete:
        raise click.exceptions.Exit(INCOMPLETE)


COMMANDS = [wiki, load]
