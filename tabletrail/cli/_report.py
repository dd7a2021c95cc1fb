"""Shows a run's progress and its report. Text from pages is never read as markup."""

import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tabletrail.crawler.report import Gathered, Progress
from tabletrail.crawling import Watcher
from tabletrail.formats import printable
from tabletrail.report import RelationReport, Report

LOG_SECONDS = 10
STATES = {"failed": "Failed", "gone": "Dead links", "skipped": "Skipped"}


def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if not made.is_terminal:
        made.width = 1000
    return made


def grid(title: str, headers: Sequence[str], rows: Sequence[Sequence[str]], numbers: Sequence[int] = ()) -> Table:
    table = Table(title=title or None, title_justify="left", title_style="bold cyan", box=None, pad_edge=False)
    for index, header in enumerate(headers):
        table.add_column(header, justify="right" if index in numbers else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def live_progress() -> Iterator[Watcher]:
    """One moving line on a terminal; in a log, a line now and then."""
    out, started = console(stderr=True), time.monotonic()
    logged = started

    def watch(progress: Progress | None) -> None:
        nonlocal logged
        now = time.monotonic()
        if out.is_terminal:
            status.update(_progress_line(progress, now - started))
        elif now - logged >= LOG_SECONDS:
            logged = now
            out.print(_progress_line(progress, now - started))

    with out.status("Starting") as status:
        yield watch


def _progress_line(progress: Progress | None, seconds: float) -> Text:
    if progress is None:
        return Text("Building the database")
    parts = [
        f"{count(progress.fetched, 'page')} ({progress.fetched / max(seconds, 1):,.1f}/s)",
        f"{progress.queued:,} to go",
        count(progress.rows, "row"),
        *[f"{progress.unchanged:,} unchanged"] * bool(progress.unchanged),
        *[f"{progress.failed:,} failed"] * bool(progress.failed),
    ]
    return Text.assemble(", ".join(parts), (f"  {printable(progress.url)}", "dim"), no_wrap=True, overflow="ellipsis")


def show_report(report: Report, db_given: bool = False) -> None:
    """The relations and a query go to stdout, and what needs attention to stderr."""
    out, err = console(), console(stderr=True)
    rows = sum(relation.rows for relation in report.relations)
    summary = f"{report.name}: {count(len(report.relations), 'relation')}, {count(rows, 'row')}"
    out.print(summary + (f", from {_pages(report.pages)}" if report.pages else ""), style="bold")
    out.print()
    lines = [[r.name, f"{r.rows:,}", _changes(r), ", ".join(r.natural_key), _keys(r)] for r in report.relations]
    out.print(grid("", ["Relation", "Rows", "This run", "Natural key", "Foreign keys (to _id)"], lines, [1]))

    remarks = [*(_skipped(report.pages) if report.pages else []), *report.notes]
    for remark in ["", *remarks] if remarks else []:
        err.print(printable(remark))
    if report.example:
        options = f"--name {shlex.quote(report.name)}" + " --db URL" * db_given
        query = shlex.quote(report.example).replace("\n", "\n    ")
        out.print(f"\nTry:\n  tabletrail query {options} {query}")
    for reason in report.incomplete:
        err.print(f"Incomplete: {printable(reason)}", style="yellow")


def _pages(pages: Gathered) -> str:
    details = [f"{pages.unchanged:,} unchanged"] * bool(pages.unchanged) + [
        "going on from the last run"
    ] * pages.resumed
    return count(pages.fetched, "page") + (f" ({'; '.join(details)})" if details else "")


def _changes(relation: RelationReport) -> str:
    counts = {"added": relation.added, "changed": relation.changed, "removed": relation.removed}
    return ", ".join(f"{number:,} {what}" for what, number in counts.items() if number) or "no change"


def _keys(relation: RelationReport) -> str:
    return ", ".join(f"{column} → {target}" for column, target in relation.foreign_keys.items())


def _skipped(pages: Gathered) -> Iterator[str]:
    for problem in pages.problems:
        example = f"{'such as ' * (problem.count > 1)}{problem.examples[0]}"
        yield f"{STATES[problem.state]}: {count(problem.count, 'page')}, {problem.reason} ({example})"
    if pages.too_deep:
        yield f"Not followed: {count(pages.too_deep, 'link')} past the depth limit (--depth)"
    yield from pages.notices
