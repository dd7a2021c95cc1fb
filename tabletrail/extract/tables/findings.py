"""Goes through the tables of a page, and makes a finding of each."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from tabletrail.base.steps import Steps, finished
from tabletrail.errors import PageError
from tabletrail.extract.html.document import parse
from tabletrail.extract.model import MAX_CELLS
from tabletrail.extract.tables import boxes, captions, frozen, nested, templates
from tabletrail.extract.tables.detached import DetachedHeaders
from tabletrail.extract.tables.elements import TableElement
from tabletrail.extract.tables.grid import Grid, GridReader
from tabletrail.extract.tables.model import TableFinding
from tabletrail.extract.tables.records import drafts
from tabletrail.extract.tables.structure import Structure, analyse, as_decided, rules_out
from tabletrail.extract.tables.structure.trained import Models
from tabletrail.extract.tables.trimming import trimmed

__all__ = ["TableFinding", "TableJudge"]


@dataclass(frozen=True)
class TableJudge:
    models: Models
    force_reef: bool = False
    verdicts: templates.Verdicts | None = None
    """In a crawl, those of the site's templates. Tables then vote, too."""

    def findings(self, reader: GridReader) -> Steps[list[TableFinding]]:
        """One for every table, in document order."""
        found = yield from self._own_findings(reader)
        everything: list[TableFinding] = []
        for element in reader.elements:
            if not element.embeds:
                everything.append(found[element])
            elif element.node.tag != "pre":
                everything += self._in_frame(element, reader)
            elif not (element.parent and found[element.parent].drafts):
                everything += self._in_text(element, reader)
        captions.entitle(everything, reader.text)
        return everything

    def _own_findings(self, reader: GridReader) -> Steps[dict[TableElement, TableFinding]]:
        tables = (element for element in reader.elements if not element.embeds)
        reasons = {element: rules_out(element) or boxes.why_layout(element) for element in tables}
        reasons |= (joined := frozen.join(reader, reasons))
        yield
        grids, headers = _grids(reader, reasons)
        yield
        found: dict[TableElement, TableFinding] = {}
        for element, reason in reasons.items():
            if element in grids:
                found[element] = self._judged(grids[element])
            elif reason == boxes.STRIP and self.verdicts is not None:
                found[element] = self._judged(reader.grid(element), reason)  # It may be a list of one record.
            else:
                found[element] = TableFinding(Grid(element), Structure(reason), is_absorbed=element in joined)
        yield
        for finding in found.values():
            _make_records(finding)
        for header in headers:
            found[header].reject("it is the header of the table after it", is_absorbed=True)
        _place_nested([found[element] for element in grids], found, reader)
        return found

    def _finding(self, grid: Grid) -> TableFinding:
        _make_records(finding := self._judged(grid))
        return finding

    def _judged(self, grid: Grid, rejected: str = "") -> TableFinding:
        """`rejected` is a reason that only the verdict of the table's template can overrule."""
        structure = Structure(rejected) if rejected else analyse(grid, self.models, force_reef=self.force_reef)
        finding = TableFinding(grid, structure)
        if self.verdicts is not None and (vote := templates.vote(grid, structure)):
            finding.vote = vote
            if (verdict := self.verdicts.get(vote.template, vote.verdict)) != vote.verdict:
                finding.structure = as_decided(grid, verdict, self.models)
        return finding

    def _in_text(self, pre: TableElement, reader: GridReader) -> Iterator[TableFinding]:
        from tabletrail.extract.tables import fixed_width

        try:
            for rows in fixed_width.tables(pre.node, reader.budget):
                reader.budget -= len(rows) * len(rows[0])
                yield self._finding(Grid(pre, rows=rows, has_spans=False))
        except PageError as error:
            yield self._finding(Grid(pre, refused=f"{error} ({MAX_CELLS:,})"))

    def _in_frame(self, frame: TableElement, reader: GridReader) -> list[TableFinding]:
        """The tables of a page that is written out in an attribute. They stand where the frame does."""
        html = frame.attributes.get("srcdoc") or ""
        try:
            inner = GridReader(parse(html.encode(), "", "text/html; charset=utf-8"), reader.budget)
        except PageError as error:
            return [self._finding(Grid(frame, refused=str(error)))]
        inner.elements = [element for element in inner.elements if element.node.tag != "iframe"]
        found = finished(self.findings(inner))
        reader.budget = inner.budget
        for finding in found:
            finding.grid = replace(finding.grid, element=frame, caption="")
        return found


def _grids(reader: GridReader, reasons: dict[TableElement, str]) -> tuple[dict[TableElement, Grid], list[TableElement]]:
    """The grids of the tables that may hold data, and the tables that are only the headers of those."""
    grids, headers, detached = {}, [], DetachedHeaders(reader)
    for element, reason in reasons.items():
        if not reason or (reason == boxes.STRIP and detached.awaits(element)):
            grid, header = detached.joined(reader.grid(element))
            grids[element] = trimmed(grid)
            headers += [header] if header else []
        elif reason in (boxes.STRIP, boxes.FRAME):
            detached.passed_over(element)
    return grids, headers


def _make_records(finding: TableFinding) -> None:
    if finding.structure.rejected:
        return
    grid = finding.grid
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


def _place_nested(read: list[TableFinding], found: dict[TableElement, TableFinding], reader: GridReader) -> None:
    """A data table inside another is the value of a cell there, or a child of that record."""
    children: dict[TableElement, list[TableFinding]] = {}
    for finding in read:
        if finding.drafts and (around := _data_around(finding.grid.element, found)):
            if nested.is_a_value(finding, found[around]):
                finding.reject("it is the value of a cell in the data table around it", is_absorbed=True)
            else:
                children.setdefault(around, []).append(finding)
    for around, inner in children.items():
        nested.adopt(found[around], inner, reader.text)


def _data_around(element: TableElement, found: dict[TableElement, TableFinding]) -> TableElement | None:
    around = element.parent
    if around and not found[around].drafts:
        around = around.parent  # A box may stand between the two.
    return around if around and found[around].drafts else None
