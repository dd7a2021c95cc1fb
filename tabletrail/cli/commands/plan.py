from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tabletrail.cli.options import delay_option, depth_option, locale_option, render_option, site_option, start_argument
from tabletrail.errors import UsageError

if TYPE_CHECKING:
    from tabletrail.runs.plan import Preview
    from tabletrail.schema.plan.model import Column, Relation


@click.command()
@start_argument
@click.option("--name", metavar="NAME", help="The name to put in the site file.")
@site_option
@depth_option
@delay_option
@locale_option
@render_option
@click.option(
    "--sample", type=click.IntRange(1), metavar="N", default=4, show_default=True, help="Links to try of each kind."
)
@click.option("--write", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Write a site file.")
def plan(sample: int, write: Path | None, **given: Any) -> None:
    """Sample a few pages, and show what a crawl would make. Stores nothing."""
    from tabletrail.crawler import download, processes

    if write and write.exists():
        raise UsageError(f"{write} exists. Give another name, or remove it.")
    with processes.head_start(download.PROCESS):
        from tabletrail.cli.render.terminal import console
        from tabletrail.runs.options import RunOptions
        from tabletrail.runs.plan import preview

        with console(stderr=True).status("Sampling pages"):
            found = preview(RunOptions(**given), sample)
    _show(found)
    if write:
        try:
            write.write_text(found.site_file(), encoding="utf-8")
        except OSError as error:
            raise UsageError(f"cannot write {write}: {error.strerror}.") from None
        click.echo(f"Wrote {write}. Edit it, then: tabletrail crawl --site {write}", err=True)


def _show(found: "Preview") -> None:
    from tabletrail.base.wording import counted, printable
    from tabletrail.cli.render.terminal import console, grid
    from tabletrail.runs.report import doubts

    out = console()
    out.print(f"{found.settings.name}: planned from {counted(found.pages, 'page')}", style="bold")
    for relation in found.plan.relations:
        rows = [
            [c.name, _type(c), _key(relation, c), c.header, _short(found.examples.get((relation.name, c.name), ""))]
            for c in relation.columns
        ]
        title = f"{relation.name} ({counted(relation.rows, 'row')} in the sample)"
        out.print("", grid(title, ["Column", "Type", "Key", "Header", "Example"], rows), sep="\n")
    links = [
        [str(c.depth), c.header or "(no header)", f"{c.links:,}", f"{c.with_tables} of {c.sampled}", c.example]
        for c in found.links
    ]
    if links:
        headers = ["Depth", "Column", "Links", "With data", "Example"]
        out.print("", grid("Links that a crawl would follow", headers, links, [0, 2, 3]), sep="\n")
    if found.paginated:
        out.print("\nThe list goes on over more pages, which a crawl would follow.")
    for note in (*doubts(found.plan), *(f"Not followed: {links}" for links in found.left), *found.notices):
        console(stderr=True).print(printable(note))


def _type(column: "Column") -> str:
    return f"{column.sql}, {column.unit}" if column.unit else column.sql


def _key(relation: "Relation", column: "Column") -> str:
    if column.references:
        return f"→ {column.references}"
    return "natural" if column.name in relation.natural_key else ""


def _short(text: str) -> str:
    return text if len(text) <= 50 else text[:49] + "…"


COMMANDS = [plan]
