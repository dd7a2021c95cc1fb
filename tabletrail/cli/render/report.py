"""Shows a run's progress and its report."""

import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from rich.text import Text

from tabletrail.base.wording import counted, printable
from tabletrail.cli.render.terminal import console, grid, moving_line
from tabletrail.crawler.report import Gathered, Progress
from tabletrail.runs.crawl import Watcher
from tabletrail.runs.report import RelationReport, Report

_STATES = {"failed": "Failed", "gone": "Dead links", "skipped": "Skipped"}


@contextmanager
def live_progress() -> Iterator[Watcher]:
    started = time.monotonic()
    with moving_line("Starting") as show:
        yield lambda progress: show(_progress_line(progress, time.monotonic() - started))


def _progress_line(progress: Progress | None, seconds: float) -> Text:
    if progress is None:
        return Text("Building the database")
    parts = [
        f"{counted(progress.fetched, 'page')} ({progress.fetched / max(seconds, 1):,.1f}/s)",
        f"{progress.queued:,} to go",
        counted(progress.rows, "row"),
    ]
    others = {"unchanged": progress.unchanged, "failed": progress.failed}
    parts += [f"{number:,} {what}" for what, number in others.items() if number]
    return Text.assemble(", ".join(parts), (f"  {printable(progress.url)}", "dim"), no_wrap=True, overflow="ellipsis")


def show_report(report: Report, db_given: bool = False) -> None:
    """The relations and a query go to stdout, and what needs attention to stderr."""
    out, err = console(), console(stderr=True)
    rows = sum(relation.rows for relation in report.relations)
    summary = f"{report.name}: {counted(len(report.relations), 'relation')}, {counted(rows, 'row')}"
    out.print(summary + (f", from {_pages(report.pages)}" if report.pages else ""), style="bold")
    out.print()
    lines = [[r.name, f"{r.rows:,}", _changes(r), ", ".join(r.natural_key), _keys(r)] for r in report.relations]
    out.print(grid("", ["Relation", "Rows", "This run", "Natural key", "Foreign keys (to _id)"], lines, [1]))

    remarks = [*(_skipped(report.pages) if report.pages else []), *report.notes]
    for remark in ["", *remarks] if remarks else []:
        err.print(printable(remark))
    if report.example:
        options = f"--name {shlex.quote(report.name)}" + (" --db URL" if db_given else "")
        query = shlex.quote(report.example).replace("\n", "\n    ")
        out.print(f"\nTry:\n  tabletrail query {options} {query}")
    for reason in report.incomplete:
        err.print(f"Incomplete: {printable(reason)}", style="yellow")


def _pages(pages: Gathered) -> str:
    details = [f"{pages.unchanged:,} unchanged"] if pages.unchanged else []
    if pages.resumed:
        details.append("going on from the last run")
    return counted(pages.fetched, "page") + (f" ({'; '.join(details)})" if details else "")


def _changes(relation: RelationReport) -> str:
    counts = {"added": relation.added, "changed": relation.changed, "removed": relation.removed}
    return ", ".join(f"{number:,} {what}" for what, number in counts.items() if number) or "no change"


def _keys(relation: RelationReport) -> str:
    return ", ".join(f"{column} → {target}" for column, target in relation.foreign_keys.items())


def _age(age: timedelta) -> str:
    units = {"day": timedelta(days=1), "hour": timedelta(hours=1), "minute": timedelta(minutes=1)}
    return next((counted(age // unit, name) for name, unit in units.items() if age >= unit), "under a minute")


def _skipped(pages: Gathered) -> Iterator[str]:
    for problem in pages.problems:
        example = f"such as {problem.examples[0]}" if problem.count > 1 else problem.examples[0]
        yield f"{_STATES[problem.state]}: {counted(problem.count, 'page')}, {problem.reason} ({example})"
    for links in pages.left:
        yield f"Not followed: {links}"
    if pages.oldest:
        age = _age(datetime.now(UTC) - pages.oldest)
        yield f"Not read again (--max-age): {counted(pages.spared, 'page')}. The oldest was read {age} ago."
    for notice in pages.notices:
        yield f"Note: {notice}"
