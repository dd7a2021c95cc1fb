"""Reads a parsed page: its data tables, and what it says of itself."""

from collections.abc import Iterator

from tabletrail.extract.html.cell import Cell
from tabletrail.extract.html.context import Context
from tabletrail.extract.html.document import Document
from tabletrail.extract.html.surroundings import Surroundings
from tabletrail.extract.html.text import tidy
from tabletrail.extract.model import Link, Page, RecordSet
from tabletrail.extract.tables.captions import is_position
from tabletrail.extract.tables.findings import TableFinding, findings
from tabletrail.extract.tables.grid import GridReader
from tabletrail.extract.tables.records import TableRecords
from tabletrail.extract.tables.records.columns import columns
from tabletrail.extract.tables.structure.trained import Models, load


def read(
    document: Document, models: Models | None = None, *, force_reef: bool = False, surroundings: bool = False
) -> Page:
    reader = GridReader(document)
    found = findings(reader, models or load(), force_reef=force_reef)
    accepted = [finding for finding in found if finding.drafts]
    context = Context(document.tree, reader.text, [finding.grid.element for finding in accepted])
    tables = [_table(finding, draft, context, document) for finding in accepted for draft in finding.drafts]
    if surroundings:
        words = Surroundings(reader.text)
        for table, node in zip(tables, (f.grid.element.node for f in accepted for _ in f.drafts), strict=True):
            table.before, table.after = words.before(node), words.after(node)
    title = document.tree.css_first("title")
    return Page(
        url=document.url,
        title=tidy(title.text()) if title else "",
        heading=context.first_heading,
        language=document.language,
        canonical=_canonical(document),
        tables=tables,
        empty_tables=[h for finding in found if (h := _lone_headers(finding)) and all(h != t.headers for t in tables)],
        refused=[refusal(finding) for finding in found if finding.grid.refused],
    )


def refusal(finding: TableFinding) -> str:
    index = finding.grid.element.index
    return f"{'an ARIA table' if index is None else f'table {index}'} was not read: {finding.grid.refused}"


def _table(finding: TableFinding, draft: TableRecords, context: Context, document: Document) -> RecordSet:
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
        headers=[column.header for column in draft.columns],
        rows=list(map(list, zip(*([cell.text for cell in column.cells] for column in draft.columns), strict=True))),
        links=sorted(_links(draft, document), key=lambda link: link.row),
        row_labels=finding.row_labels,
        header_cells=finding.header_cells,
        made_columns={position: column.role for position, column in enumerate(draft.columns) if column.role},
        caption="" if is_position(draft.title) else draft.title,
        heading=context.heading(grid.element),
        anchors=list(dict.fromkeys(own_anchors + context.anchors(grid.element))),
        row_anchors=row_anchors,
        totals=draft.totals,
        notes=draft.notes,
        simple=structure.simple,
    )


def _links(draft: TableRecords, document: Document) -> Iterator[Link]:
    for c, column in enumerate(draft.columns):
        for r, cell in enumerate(column.cells):
            if cell.links:
                for url, text in _targets(cell, document).items():
                    yield Link(r, c, url, text)


def _targets(cell: Cell, document: Document) -> dict[str, str]:
    """Each URL once. Beside text links, an image link is a flag or a thumbnail, and not what the cell names."""
    links = [link for link in cell.links if link[1]] or [(href, cell.text) for href, _ in cell.links]
    targets: dict[str, str] = {}
    for href, text in links:
        # A bare "#" is a handle for a script.
        if href != "#" and (url := document.link(href)):
            targets.setdefault(url, text)
    return targets


def _lone_headers(finding: TableFinding) -> list[str]:
    """The headers of a table that has no records, as a search that finds nothing does."""
    labels = finding.structure.row_labels
    if finding.drafts or "D" in labels or "H" not in labels:
        return []
    head = [row for label, row in zip(labels, finding.grid.rows, strict=True) if label == "H"]
    return [column.header for column in columns(head, head[-1:]) if column.header]


def _canonical(document: Document) -> str:
    for link in document.tree.tags("link"):
        attributes = link.attributes
        if "canonical" in (attributes.get("rel") or "").lower().split() and (href := attributes.get("href")):
            return document.link(href) or ""
    return ""
