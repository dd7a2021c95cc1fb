import click

from tabletrail.cli.options import db_option, name_option
from tabletrail.cli.render.rows import format_option, print_rows

_PROBLEMS = ("failed", "gone", "skipped")
_STATES = (*_PROBLEMS, "queued", "read", "redirect", "unlinked")


@click.command()
@name_option
@db_option
@click.option(
    "--state",
    "states",
    type=click.Choice([*_STATES, "all"]),
    multiple=True,
    help="May be repeated. Default: failed, gone and skipped.",
)
@format_option
def pages(name: str | None, db: str | None, states: tuple[str, ...], form: str) -> None:
    """List the pages that a crawl could not read or left out, and why."""
    from tabletrail.store.corpus.loads import problem_pages
    from tabletrail.store.pages.stored import list_pages
    from tabletrail.store.server.connection import connect, resolve
    from tabletrail.store.sites import find_site

    with connect(resolve(db)) as connection:
        site = find_site(connection, name)
        if site.kind == "corpus" and states:
            raise click.UsageError(f"{site.name} is a corpus. For all its pages, query the view `pages`.")
        found = list_pages(connection, site.id, () if "all" in states else states or _PROBLEMS)
        unread = problem_pages(connection, site) if site.kind == "corpus" else []
    columns = ["url", "state", "reason", "depth", "redirect"]
    rows = [
        *((page.url, page.state, page.reason or None, page.depth, page.redirect) for page in found),
        *((url, "failed", reason, None, None) for url, reason in unread),
    ]
    print_rows(form, columns, rows, if_none="No such pages." if states else "No page failed or was skipped.", fit=False)


COMMANDS = [pages]
