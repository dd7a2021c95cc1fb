"""What `extract` prints for each page. Many saved pages are read by the crawl's pool of processes."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from msgspec import Struct

from tabletrail.base.memory import without_collection
from tabletrail.base.steps import Steps, finished
from tabletrail.cli.render.extract_json import page_json
from tabletrail.cli.render.extract_options import ExtractOptions
from tabletrail.config.models import table_models
from tabletrail.errors import NO_MEMORY, PageError, TabletrailError
from tabletrail.extract.names import identifier, unique
from tabletrail.extract.reader import ALL_FINDERS, PageContent, Reader
from tabletrail.output.formats import to_json, write_csv
from tabletrail.runs.extract import RawPage, TypedTable, body_of, is_url, size_of, typed_facts, typed_tables

if TYPE_CHECKING:
    from tabletrail.crawler.processes import ParentProcess

_PAGES_WORTH_A_POOL = 24


class PageOutput(Struct):
    source: str
    text: str = ""
    files: dict[int, str] = {}
    """The CSV of each table, by its number."""
    problems: list[str] = []
    failed: bool = False


def outputs(pages: Iterator[RawPage], sources: Sequence[str], options: ExtractOptions) -> Iterator[PageOutput]:
    """In the order of the sources."""
    # Polite fetching is slower than one core reads.
    if len(sources) < _PAGES_WORTH_A_POOL or any(map(is_url, sources)):
        yield from (_output(options, page) for page in pages)
        return
    from tabletrail.crawler.pool import in_order

    # The first page loads the models and compiles the patterns, once for all the workers.
    yield _output(options, next(pages))
    with closing(in_order(__name__, options, pages, PageOutput, size_of)) as results:
        for page, result in results:
            yield _failure(page.source, result, options) if isinstance(result, str) else result


def serve(parent: "ParentProcess") -> None:
    from tabletrail.crawler.pool import serve_jobs

    options = parent.receive(ExtractOptions)
    serve_jobs(parent, RawPage, partial(_steps, options))


@without_collection()
def _output(options: ExtractOptions, page: RawPage) -> PageOutput:
    try:
        return finished(_steps(options, page))
    except (PageError, MemoryError) as error:
        return _failure(page.source, str(error) or NO_MEMORY, options)


def _steps(options: ExtractOptions, raw: RawPage) -> Steps[PageOutput]:
    finders = frozenset() if options.tables_only else ALL_FINDERS
    headings = options.form == "preview" or not options.tables_only
    reader = Reader(table_models(), finders, force_reef=options.force_reef, headings=headings)
    body = body_of(raw)
    yield
    content = yield from reader.steps(body, raw.url, raw.content_type, name=raw.source)
    yield
    typed = typed_tables(content.page, options.locale)
    yield
    return _written(options, raw, content, typed)


def _failure(source: str, problem: str, options: ExtractOptions) -> PageOutput:
    line = to_json({"source": source, "tables": [], "lists": [], "error": problem}) + "\n"
    return PageOutput(source, line if options.form == "json" else "", problems=[problem], failed=True)


def _written(options: ExtractOptions, raw: RawPage, content: PageContent, typed: list[TypedTable]) -> PageOutput:
    source, page = raw.source, content.page
    tables = {n: table for n, table in enumerate(typed, 1) if options.number in (None, n)}
    if options.number and not tables:
        raise PageError(f"there is no data table {options.number}; the page has {len(page.tables)}")
    facts = None if options.number else typed_facts(page, options.locale)
    main = {n: table for n, table in tables.items() if options.number or not table.source.is_side_list}
    output = PageOutput(source, problems=page.refused)
    if options.form == "json":
        output.text = to_json(page_json(source, content, tables, facts, options.explain)) + "\n"
    elif options.form == "files":
        output.files = {n: _csv(table, False) for n, table in main.items()}
    elif options.form == "csv":
        output.text = _csv(_only_one(list(main.values()), content), options.on_terminal)
    else:
        from tabletrail.cli.render.page import preview

        output.text = preview(source, content, tables, facts, options)
    if options.render and raw.notice and not page.tables:
        output.problems.append(raw.notice)
    return output


def _only_one(tables: list[TypedTable], content: PageContent) -> TypedTable:
    """A table comes before a list, and records before their children."""
    chosen = [table for table in tables if table.source.finder == "table"]
    chosen = chosen or [table for table in tables if table.source.parent is None] or tables
    if len(chosen) == 1:
        return chosen[0]
    if not chosen:
        raise PageError(next(iter(content.page.refused), "the page has no data table; --explain says why"))
    count = len(content.page.tables)
    raise PageError(f"choose a data table with --table N, where N is 1 to {count}, or write them all with --csv-dir")


def _csv(table: TypedTable, for_terminal: bool) -> str:
    out = io.StringIO()
    write_csv(out, [column.name for column in table.columns], table.records(), for_terminal=for_terminal)
    return out.getvalue()


def write_files(folder: Path, output: PageOutput, taken: set[str]) -> Iterator[Path]:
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
