"""The data tables of a page as record sets."""

from operator import attrgetter
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.cell import Cell
from tabletrail.extract.html.context import PageContext
from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import TextReader
from tabletrail.extract.model import Link, RecordSet
from tabletrail.extract.tables.captions import is_position
from tabletrail.extract.tables.findings import TableFinding
from tabletrail.extract.tables.records import TableRecords
from tabletrail.extract.tables.records.columns import columns


class FoundTables(NamedTuple):
    record_sets: list[RecordSet]
    findings: list[TableFinding]
    """One for every table, whether or not it holds data."""
    sources: list[TableFinding]
    """The finding behind each record set."""

    @property
    def empty(self) -> list[list[str]]:
        """The headers of tables that have a header row and no records."""
        lone = filter(None, map(_lone_headers, self.findings))
        return [headers for headers in lone if all(headers != each.headers for each in self.record_sets)]

    @property
    def taken(self) -> list[LexborNode]:
        """The tables in which no other finder is to look."""
        kept = (
            each
            for each in self.findings
            if each.drafts or each.is_absorbed or each.grid.refused or _lone_headers(each)
        )
        return [finding.grid.element.node for finding in kept]

    @property
    def refused(self) -> list[str]:
        return [_refusal(finding) for finding in self.findings if finding.grid.refused]


def find_table_records(document: Document, found: list[TableFinding]) -> FoundTables:
    pairs = [(finding, draft) for finding in found for draft in finding.drafts]
    record_sets = [_table(*pair, document) for pair in pairs]
    positions = {id(draft): position for position, (_, draft) in enumerate(pairs)}
    for records, (_, draft) in zip(record_sets, pairs, strict=True):
        if draft.parent:
            records.parent, records.parent_rows = positions[id(draft.parent)], [draft.parent_row] * len(records.rows)
    return FoundTables(record_sets, found, [finding for finding, _ in pairs])


def add_context(found: FoundTables, document: Document, text: TextReader) -> str:
    """Gives each record set the heading above it and the fragments that select it. Returns the page's first <h1>."""
    context = PageContext(document.tree, text, [finding.grid.element for finding in found.findings if finding.drafts])
    for table, finding in zip(found.record_sets, found.sources, strict=True):
        table.heading, table.outer_heading = context.headings(finding.grid.element)
        table.anchors = list(dict.fromkeys(table.anchors + context.anchors(finding.grid.element)))
    return context.first_heading


def _refusal(finding: TableFinding) -> str:
    index = finding.grid.element.index
    return f"{'a table' if index is None else f'table {index}'} was not read: {finding.grid.refused}"


def _table(finding: TableFinding, draft: TableRecords, document: Document) -> RecordSet:
    grid, structure = finding.grid, finding.structure
    own_anchors, row_anchors = [], {}
    for anchor, row in grid.row_anchors.items():
        if row in draft.record_of_row:
            row_anchors[anchor] = draft.record_of_row[row]
        elif structure.row_labels[row] in "TH" or structure.layout != "horizontal":
            own_anchors.append(anchor)
    return RecordSet(
        index=grid.element.index,
        layout=structure.layout,
        headers=draft.headers(),
        rows=draft.rows(),
        links=_links(draft, document),
        row_labels=finding.row_labels,
        header_cells=finding.header_cells,
        made_columns=draft.made_columns(),
        caption="" if is_position(draft.title) else draft.title,
        anchors=own_anchors,
        row_anchors=row_anchors,
        totals=draft.totals,
        notes=draft.notes,
        simple=structure.simple,
    )


def _links(draft: TableRecords, document: Document) -> list[Link]:
    links = [
        Link(r, c, url, text)
        for c, column in enumerate(draft.columns)
        for r, cell in enumerate(column.cells)
        if cell.links
        for url, text in _targets(cell, document).items()
    ]
    return sorted(links, key=attrgetter("row"))


def _targets(cell: Cell, document: Document) -> dict[str, str]:
    """Each URL once. Beside text links, an image link is a flag or a thumbnail, and not what the cell names."""
    links = cell.links
    if len(links) > 1:
        links = tuple([link for link in links if link[1]]) or links
    targets: dict[str, str] = {}
    for href, text in links:
        # A bare "#" is a handle for a script.
        if href != "#" and (url := document.link(href)):
            targets.setdefault(url, text or cell.text)
    return targets


def _lone_headers(finding: TableFinding) -> list[str]:
    """The headers of a table that has no records, as a search that finds nothing does."""
    labels = finding.structure.row_labels
    if finding.drafts or "D" in labels or "H" not in labels:
        return []
    head = [row for label, row in zip(labels, finding.grid.rows, strict=True) if label == "H"]
    return [column.header for column in columns(head, head[-1:]) if column.header]
