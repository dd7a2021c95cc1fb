"""A page's lists as record sets."""

from collections.abc import Collection
from dataclasses import dataclass, field

from msgspec import Struct
from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import TextReader, tidy
from tabletrail.extract.lists.choice import choose
from tabletrail.extract.lists.chrome import Chrome
from tabletrail.extract.lists.listings import Listing, listings
from tabletrail.extract.lists.cleaning import cleaned
from tabletrail.extract.lists.columns import Aligner, ListColumn
from tabletrail.extract.lists.families import families
from tabletrail.extract.lists.kinds import date_in
from tabletrail.extract.lists.naming import record_name
from tabletrail.extract.lists.outline import Block, Outline, siblings_of
from tabletrail.extract.lists.sections import Sections
from tabletrail.extract.lists.selectors import selector
from tabletrail.extract.model import Link, RecordSet

_WEEKDAY = len("Wednesday, :")


class ListFinding(Struct):
    """What was made of one group of like elements."""

    selector: str
    records: int
    example: str
    """The first text of its first record."""
    passed_over: str
    """Why it gave no records, if it did not."""
    secondary: str
    """Why it is not the page's main content, if it is not."""


@dataclass
class FoundLists:
    record_sets: list[RecordSet] = field(default_factory=list)
    """In document order, each child set after its parent."""
    listings: list[Listing] = field(default_factory=list)
    outline: Outline | None = None

    def main_nodes(self) -> set[int]:
        """The `mem_id` of each node that is a record of a main list, or one of the siblings that make up a record."""
        records = (record for each in self.listings if each.is_main for record in each.records)
        return {block.node.mem_id for record in records for block in siblings_of(record)}

    def findings(self) -> list[ListFinding]:
        return [
            ListFinding(
                selector(each.records, self.outline),
                len(each.records),
                tidy(each.records[0].text),
                each.passed_over,
                each.secondary,
            )
            for each in self.listings
            if self.outline
        ]


def find_lists(document: Document, reader: TextReader, taken: Collection[LexborNode]) -> FoundLists:
    """`taken` are the page's data tables."""
    if document.tree.body is None:
        return FoundLists()
    outline = Outline(document.tree.body, reader, {node.mem_id for node in taken})
    chrome = Chrome(outline)
    found = listings(families([outline.root]), outline, chrome)
    if any(not listing.passed_over for listing in found):
        choose(found, outline, chrome, sum(len(table.text(strip=True)) for table in taken))
    lists = _ListReader(document, reader, outline)
    for listing in found:
        if not listing.passed_over:
            lists.add(listing.records, secondary=bool(listing.secondary))
    return FoundLists(lists.record_sets, found, outline)


class _ListReader:
    def __init__(self, document: Document, reader: TextReader, outline: Outline) -> None:
        self.record_sets: list[RecordSet] = []
        self._outline = outline
        self._aligner = Aligner(document, reader, outline)
        self._sections = Sections(outline)

    def add(self, records: list[Block], *, secondary: bool, parent: int | None = None) -> RecordSet | None:
        name = record_name(records[0], self._outline.ancestors(records[0]))
        aligned = self._aligner.align(records)
        own = cleaned(aligned.columns, len(records))
        if not own:
            return None
        groups = self._section_columns(records, {column.header for column in own}) if parent is None else []
        columns = groups + own
        heading = self._sections.heading(records[0])
        record_set = RecordSet(
            index=None,
            layout="horizontal",
            headers=[column.header for column in columns],
            rows=[[column.texts.get(row, "") for column in columns] for row in range(len(records))],
            links=[
                Link(row, place, url, text)
                for row in range(len(records))
                for place, column in enumerate(columns)
                for url, text in column.links.get(row, {}).items()
            ],
            made_columns=dict.fromkeys(range(len(groups)), "group"),
            heading=self._aligner.text(heading).replace("\n", " ") if heading and parent is None else "",
            finder="list",
            selector=selector(records, self._outline),
            name=name,
            parent=parent,
            secondary=secondary,
        )
        position = len(self.record_sets)
        self.record_sets.append(record_set)
        for part in aligned.children:
            if child := self.add([block for _, block in part.slot], secondary=secondary, parent=position):
                child.parent_rows = [row for row, _ in part.slot]
        return record_set

    def _section_columns(self, records: list[Block], taken: set[str]) -> list[ListColumn]:
        columns = []
        for level in self._sections.dividers(records):
            texts = {block: self._aligner.text(block).replace("\n", " ") for block in set(level) if block}
            if len(set(texts.values())) > 1:
                dates = {block: date_in(text) for block, text in texts.items()}
                is_dated = "date" not in taken and sum(map(bool, dates.values())) >= 0.8 * len(dates)
                found = {"date": dates} if is_dated else {}
                if not is_dated or any(len(text) > len(dates[block]) + _WEEKDAY for block, text in texts.items()):
                    found["subsection" if "section" in taken else "section"] = texts
                for header, values in found.items():
                    taken.add(header)
                    by_row = {row: values[block] for row, block in enumerate(level) if block}
                    columns.append(ListColumn(by_row, {}, (), header=header))
        return columns
