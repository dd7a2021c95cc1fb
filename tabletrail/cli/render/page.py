"""A page's tables for a person to read, and with `--explain` how they were understood."""

import io
from collections.abc import Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tabletrail.base.wording import counted, printable
from tabletrail.cli.render.extract_options import ExtractOptions
from tabletrail.extract.model import Page, RecordSet
from tabletrail.extract.reader import PageContent
from tabletrail.extract.tables.findings import TableFinding
from tabletrail.graph.links.scripted import needs_scripts
from tabletrail.output.formats import to_text
from tabletrail.runs.extract import TypedTable

_RECORDS_SHOWN = 10
_ROWS_EXPLAINED = 30
_ROWS_OF_REJECTED = 4
_WIDEST_CELL = 40
_NARROWEST_CELL = 14
_GAP = 3
_LABELS = {"T": "title", "H": "header", "G": "group", "D": "data", "A": "total", "N": "note"}
_KINDS = {"table": "Table", "list": "List", "json": "JSON", "feed": "Feed", "sheet": "Sheet"}


def preview(
    source: str, content: PageContent, tables: dict[int, TypedTable], facts: TypedTable | None, options: ExtractOptions
) -> str:
    out, explain = io.StringIO(), options.explain
    console = Console(
        file=out, width=options.width, force_terminal=options.on_terminal, highlight=False, markup=False, emoji=False
    )
    console.print(Text.assemble((printable(source), "bold"), f": {_summary(content.page, explain)}\n"))
    is_empty = all(each.secondary for each in content.page.tables) and not options.render
    if is_empty and content.document and needs_scripts(content.document, content.page, is_start=True):
        console.print("The page needs scripts to show its rows. Add --render to run them.\n")
    for number, table in tables.items():
        if explain or options.number or not table.source.is_side_list:
            _show(console, number, table, content.finding_of(table.source), explain)
    if facts:
        console.print(Text("Facts about the page", "bold"))
        _show_fields(console, facts)
        console.print()
    for finding in content.findings if explain else ():
        if not finding.drafts:
            console.print(Text.assemble((f"Rejected {_place(finding)}", "bold"), f": {finding.structure.rejected}"))
            _show_grid(console, finding, _ROWS_OF_REJECTED)
            console.print()
    for each in content.lists.findings() if explain and content.lists else ():
        if reason := each.passed_over or each.secondary:
            verdict = "Passed over" if each.passed_over else "Not the main content"
            console.print(Text.assemble((verdict, "bold"), printable(f": {reason}")))
            console.print(printable(f'  {counted(each.records, "item")}, from "{each.example[:_WIDEST_CELL]}"'))
            console.print(printable(f"  selector: {each.selector}"), end="\n\n", soft_wrap=True)
    return out.getvalue()


def _summary(page: Page, explain: bool) -> str:
    main = [each for each in page.tables if not each.is_side_list]
    tables = sum(each.finder == "table" for each in main)
    parts = [counted(tables, "data table")] if tables or not main else []
    if len(main) > tables:
        parts.append(counted(len(main) - tables, "list"))
    if passed_over := page.rejected + len(page.tables) - len(main):
        parts.append(f"{passed_over:,} rejected" if explain else f"{passed_over:,} rejected (--explain says why)")
    return ", ".join(parts)


def _show(console: Console, number: int, table: TypedTable, finding: TableFinding | None, explain: bool) -> None:
    source, size = table.source, len(table.source.rows)
    title = f"{_KINDS[source.finder]} {number}  {source.caption or source.heading or source.name}"
    console.print(
        Text.assemble((printable(title).strip(), "bold"), f"  ({', '.join(_traits(source, finding, explain))})")
    )
    if explain and finding:
        _show_grid(console, finding, _ROWS_EXPLAINED)
        for reason in finding.structure.reasons:
            console.print(printable(f"  {reason}"))
        console.print()
    elif explain and source.selector:
        console.print(printable(f"  selector: {source.selector}"), soft_wrap=True)
    (_show_fields if size == 1 and source.layout == "vertical" else _show_records)(console, table)
    aside = [counted(size - _RECORDS_SHOWN, "more record")] if size > _RECORDS_SHOWN else []
    aside += [
        f"{counted(len(rows), kind)} set aside"
        for kind, rows in (("total", source.totals), ("note", source.notes))
        if rows
    ]
    if aside:
        console.print(Text(f"  {'; '.join(aside)}", "dim"))
    for column in table.columns:
        if (explain and column.type.reason != "text") or column.type.ambiguous:
            console.print(printable(f"  {column.name} is {column.type.sql}: {column.type.reason}"))
    console.print()


def _traits(source: RecordSet, finding: TableFinding | None, explain: bool) -> Iterator[str]:
    yield counted(len(source.rows), "record")
    if finding:
        yield source.layout
        yield "simple" if source.simple else "complex"
    if source.links:
        yield "linked"
    if source.parent is not None:
        yield f"inside the records of {source.parent + 1}"
    if source.secondary:
        yield "beside the main content"
    if finding and explain:
        yield _place(finding)


def _show_records(console: Console, table: TypedTable) -> None:
    records = table.records(_RECORDS_SHOWN)
    columns = [[Text.assemble(c.name, "\n", (_kind(c.type.sql, c.type.unit), "dim not bold"))] for c in table.columns]
    for column, values in zip(columns, zip(*records, strict=True), strict=True):
        column += map(_text, values)
    numeric = [column.type.sql in ("bigint", "numeric") for column in table.columns]
    shown = _print_columns(console, columns, numeric, headed=True)
    if rest := [column.name for column in table.columns[shown:]]:
        console.print(Text(f"  {counted(len(rest), 'more column')}: {', '.join(rest)}", "dim"))


def _show_fields(console: Console, table: TypedTable) -> None:
    """A single record reads better downwards."""
    names = [Text(column.name, "bold") for column in table.columns]
    kinds = [Text(_kind(column.type.sql, column.type.unit), "dim") for column in table.columns]
    _print_columns(console, [names, kinds, list(map(_text, table.records()[0]))], [False] * 3, headed=False)


def _show_grid(console: Console, finding: TableFinding, most: int) -> None:
    """The first and last rows as the page has them, each with its label, and each header cell in [brackets]."""
    rows, labels = finding.grid.rows, finding.structure.row_labels
    headers = set(finding.structure.header_cells)
    shown = (
        range(len(rows)) if len(rows) <= most else [*range(most - most // 4), None, *range(len(rows))[-(most // 4) :]]
    )
    columns = [[Text("⋮" if r is None else _LABELS[labels[r]] if labels else "", "dim") for r in shown]]
    for c in range(min(finding.grid.width, console.width // _GAP)):
        texts = [("", False) if r is None else (rows[r][c].text, (r, c) in headers) for r in shown]
        columns.append([_text(f"[{text}]", "bold") if is_header else _text(text) for text, is_header in texts])
    if rows:
        _print_columns(console, columns, [False] * len(columns), headed=False)


def _print_columns(console: Console, columns: list[list[Text]], numeric: list[bool], *, headed: bool) -> int:
    """Print as many columns as fit, and return how many. Text may be cut short, but a number never is."""
    natural = [max(cell_len(line) for text in column for line in text.plain.split("\n")) for column in columns]
    for cap in (console.width, *range(_WIDEST_CELL, _NARROWEST_CELL - 1, -2)):
        widths = [size if whole else min(size, cap) for size, whole in zip(natural, numeric, strict=True)]
        if sum(widths) + _GAP * len(widths) <= console.width:
            break
    while len(widths) > 1 and sum(widths) + _GAP * len(widths) > console.width:
        widths.pop()
    table = Table(box=box.SIMPLE_HEAD, show_header=headed, show_edge=False)
    for column, size, right in zip(columns, widths, numeric, strict=False):
        table.add_column(column[0], width=size, no_wrap=True, justify="right" if right else "left")
    for row in list(zip(*columns[: len(widths)], strict=True))[headed:]:
        table.add_row(*row)
    console.print(table)
    return len(widths)


def _text(value: object, style: str = "") -> Text:
    return Text(printable(to_text(value)[:400].replace("\n", " ↵ ")), style)


def _kind(sql: str, unit: str) -> str:
    return printable(f"{sql}, {unit}") if unit else sql


def _place(finding: TableFinding) -> str:
    index = finding.grid.element.index
    return "ARIA table" if index is None else f"<table> {index}"
