"""The work behind `extract`: each page is read and written out as text, on every core if there are many."""

import gc
import io
import os
import signal
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath

from tabletrail.base.memory import without_collection
from tabletrail.errors import PageError, TabletrailError
from tabletrail.extract.names import identifier, unique
from tabletrail.extract.tables.findings import TableFinding
from tabletrail.extract.typed import TypedColumn
from tabletrail.output.formats import to_json, write_csv
from tabletrail.runs.extract import Loaded, Reading, TypedTable, is_url, load

_SMALLEST_BATCH, _LARGEST_BATCH = 4, 32
_PAGES_WORTH_A_POOL = 24


@dataclass(frozen=True)
class Options:
    form: str
    """`preview`, `json`, `csv` or `files`."""
    number: int | None
    explain: bool
    force_reef: bool
    locale: str
    render: bool
    hosts: tuple[str, ...]
    on_terminal: bool
    width: int


@dataclass
class Output:
    source: str
    text: str = ""
    files: dict[int, str] = field(default_factory=dict)
    """The CSV of each table, by its number."""
    problems: list[str] = field(default_factory=list)
    failed: bool = False


def outputs(sources: Sequence[str], options: Options) -> Iterator[Output]:
    """In the order of the sources."""
    gc.freeze()  # What was imported lives for good.
    gc.set_threshold(500_000)
    # Once glibc has freed a block this large, it reuses one page's memory for the next (mallopt(3), M_MMAP_THRESHOLD).
    bytes(16 * 2**20)
    pages = load(sources, render=options.render, hosts=options.hosts)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # Polite fetching is slower than one core reads, and its threads would not survive a fork.
    if cores > 1 and len(sources) >= _PAGES_WORTH_A_POOL and not any(map(is_url, sources)):
        return _in_parallel(pages, len(sources), options, min(cores, len(sources) // (2 * _SMALLEST_BATCH)))
    return (_output(page, options) for page in pages)


def _in_parallel(pages: Iterator[Loaded], count: int, options: Options, workers: int) -> Iterator[Output]:
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    # The first pages load the models and compile the patterns, once for all the forks.
    batches = _batches(pages, count, workers)
    yield from _batch(next(batches), options)
    gc.freeze()
    context = get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(workers, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    pending: deque[Future[list[Output]]] = deque()
    try:
        for batch in batches:
            pending.append(pool.submit(_batch, batch, options))
            if len(pending) > 2 * workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor as error:
        raise TabletrailError("a process that was reading pages was killed, perhaps for lack of memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(pages: Iterator[Loaded], left: int, workers: int) -> Iterator[list[Loaded]]:
    """Large ones cost less to hand out, and small ones at the end keep every worker busy. The first is small too."""
    size = _SMALLEST_BATCH
    while batch := list(islice(pages, size)):
        yield batch
        left -= size
        size = min(max(left // (3 * workers), _SMALLEST_BATCH), _LARGEST_BATCH)


def _batch(pages: list[Loaded], options: Options) -> list[Output]:
    return [_output(page, options) for page in pages]


@without_collection()
def _output(page: Loaded, options: Options) -> Output:
    # A file's name need not be valid UTF-8.
    source = page.source.encode(errors="backslashreplace").decode()
    try:
        reading = Reading(page, locale=options.locale, force_reef=options.force_reef)
        output = _written(source, reading, options)
        if options.render and page.notice and not reading.tables:
            output.problems.append(page.notice)
        return output
    except (PageError, MemoryError) as error:
        problem = str(error) or "there is not enough memory to read the page"
    line = to_json({"source": source, "tables": [], "error": problem}) + "\n"
    return Output(source, line if options.form == "json" else "", problems=[problem], failed=True)


def _written(source: str, reading: Reading, options: Options) -> Output:
    tables = {n: table for n, table in enumerate(reading.tables, 1) if options.number in (None, n)}
    if options.number and not tables:
        raise PageError(f"there is no data table {options.number}; the page has {len(reading.tables)}")
    output = Output(source, problems=reading.refused)
    if options.form == "json":
        output.text = to_json(_page_json(source, reading, list(tables.values()), options.explain)) + "\n"
    elif options.form == "files":
        output.files = {n: _csv(table, False) for n, table in tables.items()}
    elif options.form == "preview":
        from tabletrail.cli.render.page import preview

        output.text = preview(reading, tables, options.explain, options.on_terminal, options.width)
    elif len(tables) == 1:
        output.text = _csv(tables.popitem()[1], options.on_terminal)
    elif reading.tables:
        count = len(reading.tables)
        raise PageError(
            f"choose a data table with --table N, where N is 1 to {count}, or write them all with --csv-dir"
        )
    else:
        raise PageError(next(iter(reading.refused), "the page has no data table; --explain says why"))
    return output


def _page_json(source: str, reading: Reading, tables: list[TypedTable], explain: bool) -> dict[str, object]:
    line: dict[str, object] = {"source": source, "tables": [_table_json(table, explain) for table in tables]}
    if reading.refused:
        line["refused"] = reading.refused
    if explain:
        line["rejected"] = [_rejected_json(finding) for finding in reading.findings if not finding.drafts]
    return line


def _table_json(table: TypedTable, explain: bool) -> dict[str, object]:
    finding = table.finding
    optional = {"caption": table.caption, "totals": table.draft.totals, "notes": table.draft.notes}
    return {
        "index": finding.grid.element.index,
        "layout": finding.structure.layout,
        "simple": finding.structure.simple,
        "linked": table.linked,
        "row_labels": finding.row_labels,
        "header_cells": finding.header_cells,
        "columns": [_column_json(column, explain) for column in table.columns],
        "records": table.records(),
        **{key: value for key, value in optional.items() if value},
        **({"reasons": finding.structure.reasons} if explain else {}),
    }


def _column_json(column: TypedColumn, explain: bool) -> dict[str, str]:
    described = {"name": column.name, "header": column.header, "type": column.type.sql}
    if column.type.unit:
        described["unit"] = column.type.unit
    if explain or column.type.ambiguous:
        described["reason"] = column.type.reason
    return described


def _rejected_json(finding: TableFinding) -> dict[str, object]:
    return {"index": finding.grid.element.index, "reason": finding.structure.rejected, "row_labels": finding.row_labels}


def _csv(table: TypedTable, for_terminal: bool) -> str:
    out = io.StringIO()
    write_csv(out, [column.name for column in table.columns], table.records(), for_terminal=for_terminal)
    return out.getvalue()


def write_files(folder: Path, output: Output, taken: set[str]) -> Iterator[Path]:
    """Write `PAGE-N.csv` for each table. `taken` holds the names of the pages so far."""
    name = unique(identifier(PurePosixPath(output.source).stem, "page"), taken)
    taken.add(name)
    for number, text in output.files.items():
        path = folder / f"{name}-{number}.csv"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="")
        except OSError as error:
            raise TabletrailError(f"cannot write {path}: {error.strerror}") from error
        yield path
