"""Shows a load's progress and report, and a corpus's statistics."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from tabletrail.base.wording import counted, printable
from tabletrail.cli.render.terminal import console, grid, moving_line
from tabletrail.corpus.display import readable_address
from tabletrail.corpus.progress import LoadProgress, LoadReport, Watcher

if TYPE_CHECKING:
    from tabletrail.corpus import CorpusTable, Stats
    from tabletrail.store.corpus.records import TableSummary

_BAR_WIDTH = 40


@contextmanager
def load_progress(opening: str) -> Iterator[Watcher]:
    with moving_line(opening) as show:
        yield lambda progress: show(_progress_line(progress))


def _progress_line(progress: LoadProgress) -> Text:
    seconds = progress.seconds_left
    parts = [
        f"{counted(progress.read + progress.unchanged + progress.failed, 'page')} ({progress.rate:,.1f}/s)",
        *([f"about {progress.left:,} left"] if progress.left is not None else []),
        *([f"{timedelta(seconds=round(seconds))} to go"] if seconds is not None else []),
        counted(progress.tables, "table"),
        *([f"{progress.failed:,} failed"] if progress.failed else []),
    ]
    return Text.assemble(", ".join(parts), (f"  {printable(progress.title)}", "dim"), no_wrap=True, overflow="ellipsis")


def show_loaded(report: LoadReport) -> None:
    others = {"already loaded": report.unchanged, "removed": report.removed, "failed": report.failed}
    details = "; ".join(f"{number:,} {what}" for what, number in others.items() if number)
    found = (
        f"{counted(report.tables, 'table')}, {counted(report.records, 'record')}, from {counted(report.read, 'page')}"
    )
    console().print(f"{report.name}: {found}" + (f" ({details})" if details else ""), style="bold")
    err, name = console(stderr=True), shlex.quote(report.name)
    if report.rejected:
        err.print(f"Left out {counted(report.rejected, 'table')} with no data, such as those for layout or navigation.")
    if report.tables:
        err.print(f"\nTry:\n  tabletrail stats --name {name}\n  tabletrail search --name {name} WORDS")
    for reason in report.incomplete:
        err.print(f"Incomplete: {printable(reason)}", style="yellow")


def hit_row(hit: "TableSummary") -> tuple[object, ...]:
    page, headers = hit.title or readable_address(hit.url), ", ".join(filter(None, hit.headers))
    match = hit.match.text if hit.match else None
    return hit.id, hit.rows, hit.columns, page, hit.caption or hit.heading, headers, match


def table_remarks(table: "CorpusTable") -> list[str]:
    """What a table says that its typed rows do not."""
    units = [f"{column['name']} in {column['unit']}" for column in table.metadata["columns"] if column["unit"]]
    lines = [
        *([f"Units: {', '.join(units)}"] if units else []),
        *(f"Total: {' | '.join(filter(None, total))}" for total in table.cells.totals),
        *(f"Note: {note}" for note in table.cells.notes),
    ]
    return list(map(printable, lines))


def show_stats(stats: "Stats") -> None:
    out = console()
    out.print(stats.name + (f", dataset {stats.dataset}" if stats.dataset else ""), style="bold")
    for status in stats.sources:
        out.print(f"From {printable(str(status.source))}, loaded {status.loaded_at:%Y-%m-%d}")
        for reason in status.incomplete:
            out.print(f"Incomplete: {printable(reason)}", style="yellow")
    for section in [_totals(stats), *(_details(stats) if stats.tables else ())]:
        out.print()
        out.print(section)


def _totals(stats: "Stats") -> Table:
    shares = f"{stats.numeric_column_share:.0%} numeric, {stats.mostly_empty_column_share:.0%} mostly empty"
    rows = [
        ("Pages", stats.pages, f"{stats.pages_with_tables:,} with tables"),
        ("Tables", stats.tables, f"{stats.tables_per_page:,.1f} a page"),
        ("Left out", stats.rejected_tables, "tables with no data"),
        ("Records", stats.records, f"{stats.records_per_table:,.1f} a table"),
        ("Columns", stats.columns, f"{stats.columns_per_table:,.1f} a table; {shares}"),
        ("Cells", stats.cells, f"{stats.cells_per_table:,.1f} a table"),
        ("Characters", sum(stats.characters.values()), f"{stats.characters_per_cell:,.1f} a cell"),
    ]
    table = grid("", ["", "", ""], [(what, f"{number:,}", remark) for what, number, remark in rows], [1])
    table.show_header = False
    return table


def _details(stats: "Stats") -> Iterator[Table]:
    spread = stats.distribution
    yield _bars("Rows", "Tables", list(zip(spread.rows, map(sum, spread.tables), strict=True)))
    yield _bars("Columns", "Tables", list(zip(spread.columns, map(sum, zip(*spread.tables, strict=True)), strict=True)))
    yield _bars("Commonest sizes", "Tables", [(f"{s.rows:,} × {s.columns}", s.tables) for s in stats.commonest_sizes])
    yield _bars("Kind", "Tables", list(stats.kinds.items()))
    yield _bars("Layout", "Tables", list(stats.layouts.items()))
    yield _bars("Type", "Columns", list(stats.types.items()))
    yield _bars("Script", "Characters", list(stats.characters.items()))
    yield _bars("Commonest headers", "Columns", list(stats.commonest_headers.items()))
    largest = [(t.id, f"{t.rows:,} × {t.columns}", t.title or readable_address(t.url)) for t in stats.largest_tables]
    yield grid("", ["Largest tables", "Size", "Page"], largest, [1])
    richest = [(page.title or readable_address(page.url), f"{page.tables:,}") for page in stats.richest_pages]
    yield grid("", ["Table-richest pages", "Tables"], richest, [1])


def _bars(subject: str, unit: str, counts: Sequence[tuple[str, int]]) -> Table:
    while counts and not counts[-1][1]:
        counts = counts[:-1]
    most = max((number for _, number in counts), default=1)
    rows = [(label, f"{number:,}", "█" * round(_BAR_WIDTH * number / most)) for label, number in counts]
    return grid("", [subject, unit, ""], rows, [1])
