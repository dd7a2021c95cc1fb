"""Goes through the tables of a page, and makes a finding of each."""

from collections.abc import Iterator

from msgspec.structs import replace

from tabletrail.errors import PageError
from tabletrail.extract.html.document import parse
from tabletrail.extract.tables import boxes, captions, fixed_width, frozen, nested
from tabletrail.extract.tables.detached import DetachedHeaders
from tabletrail.extract.tables.elements import TableElement
from tabletrail.extract.tables.grid import MAX_CELLS, Grid, GridReader
from tabletrail.extract.tables.model import TableFinding
from tabletrail.extract.tables.records import drafts
from tabletrail.extract.tables.structure import Structure, analyse, rules_out
from tabletrail.extract.tables.structure.trained import Models
from tabletrail.extract.tables.trimming import trimmed

__all__ = ["TableFinding", "findings"]


def findings(reader: GridReader, models: Models, *, force_reef: bool = False) -> list[TableFinding]:
    """One for every table, in document order."""
    found = _own_findings(reader, models, force_reef)
    everything: list[TableFinding] = []
    for element in reader.elements:
        if not element.embeds:
            everything.append(found[element])
        elif element.node.tag != "pre":
            everything += _in_frame(element, reader, models, force_reef)
        elif not (element.parent and found[element.parent].drafts):
            everything += _in_text(element, reader, models, force_reef)
    captions.entitle(everything, reader.text)
    return everything


def _own_findings(reader: GridReader, models: Models, force_reef: bool) -> dict[TableElement, TableFinding]:
    found: dict[TableElement, TableFinding] = {}
    children: dict[TableElement, list[TableFinding]] = {}
    joined, headers = frozen.join(reader), DetachedHeaders(reader)
    for element in reader.elements:
        if element.embeds:
            continue
        reason = joined[element] if element in joined else rules_out(element) or boxes.why_layout(element)
        if reason and not (reason == boxes.STRIP and headers.awaits(element)):
            found[element] = TableFinding(Grid(element), Structure(reason))
            if reason in (boxes.STRIP, boxes.FRAME):
                headers.passed_over(element)
            continue
        grid, header = headers.joined(reader.grid(element))
        if header:
            found[header].reject("it is the header of the table after it")
        finding = found[element] = _finding(trimmed(grid), models, force_reef)
        if finding.drafts and (around := _data_around(element, found)):
            if nested.is_a_value(finding, found[around]):
                finding.reject("it is the value of a cell in the data table around it")
            else:
                children.setdefault(around, []).append(finding)
    for around, inner in children.items():
        if found[around].drafts:
            nested.adopt(found[around], [finding for finding in inner if finding.drafts], reader.text)
    return found


def _data_around(element: TableElement, found: dict[TableElement, TableFinding]) -> TableElement | None:
    around = element.parent
    if around and not found[around].drafts:
        around = around.parent  # A box may stand between the two.
    return around if around and found[around].drafts else None


def _finding(grid: Grid, models: Models, force_reef: bool) -> TableFinding:
    finding = TableFinding(grid, analyse(grid, models, force_reef=force_reef))
    if not finding.structure.rejected:
        finding.drafts = drafts(grid, finding.structure)
        if not finding.drafts:
            finding.reject("its records are empty")
        elif len(finding.drafts) * len(grid.rows) * grid.width > MAX_CELLS:
            # Each of its tables carries the labels of the whole grid.
            grid.refused = f"it starts again under other headers {len(finding.drafts):,} times, which is past the limit"
            finding.reject(grid.refused)
        elif grid.element.tables and nested.only_holds_tables(finding):
            finding.reject("it only sets out the tables in it")
        else:
            finding.drafts[0].notes += grid.notes
    return finding


def _in_text(pre: TableElement, reader: GridReader, models: Models, force_reef: bool) -> Iterator[TableFinding]:
    for rows in fixed_width.tables(pre.node):
        grid = Grid(pre, rows=rows, has_spans=False)
        reader.budget -= len(rows) * grid.width
        if reader.budget < 0:
            grid = Grid(pre, refused=f"it takes the page past the limit on cells ({MAX_CELLS:,})")
        yield _finding(grid, models, force_reef)


def _in_frame(frame: TableElement, reader: GridReader, models: Models, force_reef: bool) -> list[TableFinding]:
    """The tables of a page that is written out in an attribute. They stand where the frame does."""
    html = frame.attributes.get("srcdoc") or ""
    try:
        inner = GridReader(parse(html.encode(), "", "text/html; charset=utf-8"), reader.budget)
    except PageError as error:
        return [_finding(Grid(frame, refused=str(error)), models, force_reef)]
    inner.elements = [element for element in inner.elements if element.node.tag != "iframe"]
    found = findings(inner, models, force_reef=force_reef)
    reader.budget = inner.budget
    for finding in found:
        finding.grid = replace(finding.grid, element=frame, caption="")
    return found
