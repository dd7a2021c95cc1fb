from typing import TYPE_CHECKING, Any

import click

from tabletrail.cli.options import (
    INCOMPLETE,
    db_option,
    delay_option,
    depth_option,
    json_option,
    locale_option,
    name_option,
    render_option,
    site_option,
    start_argument,
)

if TYPE_CHECKING:
    from tabletrail.runs.report import Report

accept_option = click.option(
    "--accept-removals", is_flag=True, help="Remove missing rows even if most are missing or pages look broken."
)


@click.command()
@start_argument
@click.option("--name", metavar="NAME", help="The PostgreSQL schema to fill. Default: made from the URL.")
@db_option
@site_option
@depth_option
@click.option("--max-pages", type=click.IntRange(1), metavar="N", help="Pages to fetch in this run. Default: 10,000.")
@delay_option
@locale_option
@render_option
@click.option("--archive", metavar="PATH", help="Read pages from this WARC file, folder or corpus:NAME, not the site.")
@click.option("--retry-failed", is_flag=True, help="Fetch only the pages that failed last time.")
@click.option(
    "--max-age",
    metavar="DURATION",
    help="Read an unchanged row's page only if it is older than this, such as 7d. Default: read every page.",
)
@click.option("--refetch", is_flag=True, help="Fetch every page whole, even if the site says that it is unchanged.")
@accept_option
@json_option
def crawl(
    db: str | None, retry_failed: bool, refetch: bool, accept_removals: bool, as_json: bool, **given: Any
) -> None:
    """Crawl a site into PostgreSQL, or bring it up to date.

    Run again, it goes on with a crawl that was interrupted or cut short, or else recrawls. Without a URL, it crawls
    the site given by --name as it was last crawled. A FILE holds a URL on each line.
    """
    from tabletrail.base.memory import tune_for_many_pages, without_collection
    from tabletrail.crawler import download, processes

    if not (given["start"] or given["name"] or given["site_file"]):
        raise click.UsageError("Give a URL to crawl, or the --name of a site to recrawl.")
    with processes.head_start(download.PROCESS, needed=given["archive"] is None):
        with without_collection():
            from tabletrail.cli.render.report import live_progress
            from tabletrail.crawler.readers import forked_readers
            from tabletrail.runs import crawl as crawling
            from tabletrail.runs.options import RunOptions

            tune_for_many_pages()
        with forked_readers(), live_progress() as watch:
            report = crawling.crawl(
                RunOptions(**given),
                db,
                accept_removals=accept_removals,
                retry_failed=retry_failed,
                refetch=refetch,
                watch=watch,
            )
    _conclude(report, db, as_json)


@click.command()
@name_option
@db_option
@site_option
@locale_option
@accept_option
@json_option
def build(db: str | None, accept_removals: bool, as_json: bool, **given: Any) -> None:
    """Build a site again from its stored pages, with no network.

    Use it after you change the site file, the models or tabletrail itself.
    """
    from tabletrail.runs import crawl as crawling
    from tabletrail.runs.options import RunOptions

    _conclude(crawling.build(RunOptions(**given), db, accept_removals=accept_removals), db, as_json)


def _conclude(report: "Report", db: str | None, as_json: bool) -> None:
    from tabletrail.cli.render.report import show_report
    from tabletrail.output.formats import to_json

    if as_json:
        click.echo(to_json(report))
    else:
        show_report(report, db_given=db is not None)
    if not report.complete:
        raise click.exceptions.Exit(INCOMPLETE)


COMMANDS = [crawl, build]
