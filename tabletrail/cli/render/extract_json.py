"""A page as the line that `extract --json` prints."""

from tabletrail.extract.reader import PageContent
from tabletrail.extract.tables.findings import TableFinding
from tabletrail.extract.typed import TypedColumn
from tabletrail.extract.urls import without_fragment
from tabletrail.runs.extract import TypedTable


def page_json(
    source: str, content: PageContent, tables: dict[int, TypedTable], facts: TypedTable | None, explain: bool
) -> dict[str, object]:
    described = [_table_json(number, table, content, explain) for number, table in tables.items()]
    line: dict[str, object] = {
        "source": source,
        "tables": [each for each in described if each["finder"] == "table"],
        "lists": [each for each in described if each["finder"] != "table"],
    }
    if facts:
        line["facts"] = dict(zip((column.name for column in facts.columns), facts.records()[0], strict=True))
    if content.page.refused:
        line["refused"] = content.page.refused
    if explain:
        line["rejected"] = [_rejected_json(finding) for finding in content.findings if not finding.drafts]
        line["passed_over"] = [
            {"selector": each.selector, "items": each.records, "reason": reason}
            for each in (content.lists.findings() if content.lists else ())
            if (reason := each.passed_over or each.secondary)
        ]
    return line


def _table_json(number: int, table: TypedTable, content: PageContent, explain: bool) -> dict[str, object]:
    source, finding = table.source, content.finding_of(table.source)
    optional = {
        "caption": source.caption,
        "totals": source.totals,
        "notes": source.notes,
        "name": source.name,
        "selector": source.selector,
        "secondary": source.secondary,
        "parent": source.parent is not None and source.parent + 1,
        "parent_rows": source.parent_rows,
        "reasons": explain and finding and finding.structure.reasons,
    }
    return {
        "number": number,
        "finder": source.finder,
        "index": source.index,
        "layout": source.layout,
        "simple": source.simple,
        "linked": any("#" not in link.url or not _is_here(link.url, content) for link in source.links),
        "row_labels": source.row_labels,
        "header_cells": source.header_cells,
        "columns": [_column_json(column, explain) for column in table.columns],
        "records": table.records(),
        "links": table.links(),
        **{key: value for key, value in optional.items() if value},
    }


def _is_here(url: str, content: PageContent) -> bool:
    return without_fragment(url) == content.page.url


def _column_json(column: TypedColumn, explain: bool) -> dict[str, str]:
    described = {"name": column.name, "header": column.header, "type": column.type.sql}
    if column.type.unit:
        described["unit"] = column.type.unit
    if explain or column.type.ambiguous:
        described["reason"] = column.type.reason
    return described


def _rejected_json(finding: TableFinding) -> dict[str, object]:
    return {"index": finding.grid.element.index, "reason": finding.structure.rejected, "row_labels": finding.row_labels}
