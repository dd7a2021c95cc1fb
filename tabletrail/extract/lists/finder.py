"""A page's lists as record sets."""

from collections.abc import Collection
from dataclasses import dataclass, field

from msgspec import Struct
from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import TextReader, tidy
from tabletrail.extract.lists.choice import choose
from tabletrail.extract.lists.chrome import Chrome
from tabletrail.extract.lists.cleaning import cleaned
from tabletrail.extract.lists.columns import Aligner, ListColumn
from tabletrail.extract.lists.families import families
from tabletrail.extract.lists.headers import header_row, texts
from tabletrail.extract.lists.kinds import date_in, is_only_a_date, kind_of
from tabletrail.extract.lists.listings import Listing, listings
from tabletrail.extract.lists.naming import record_name
from tabletrail.extract.lists.outline import Block, Outline, siblings_of
from tabletrail.extract.lists.sections import Sections
from tabletrail.extract.lists.selectors import selector
from tabletrail.extract.model import Link, RecordSet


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
        header = header_row(records, self._outline) if parent is None else None
        records = records[1:] if header is records[0] else records
        is_grandchild = parent is not None and self.record_sets[parent].parent is not None
        aligned = self._aligner.align(records, may_have_children=not (secondary or is_grandchild))
        own = cleaned(aligned.columns, len(records), texts(header, self._outline) if header else [])
        if not own:
            return None
        groups = self._section_columns(records, own) if parent is None else []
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
            name=record_name(records[0], self._outline.ancestors(records[0])),
            parent=parent,
            secondary=secondary,
        )
        position = len(self.record_sets)
        self.record_sets.append(record_set)
        for part in aligned.children:
            if child := self.add([block for _, block in part.slot], secondary=secondary, parent=position):
                child.parent_rows = [row for row, _ in part.slot]
        return record_set

    def _section_columns(self, records: list[Block], own: list[ListColumn]) -> list[ListColumn]:
        """The headings that divide the records, and the date that they state if the records do not."""
        found: dict[str, dict[int, str]] = {}
        is_dated = any(kind_of(next(iter(column.texts.values()))) == "date" for column in own)
        for level in self._sections.dividers(records):
            words = {block: self._aligner.text(block).replace("\n", " ") for block in set(level) if block}
            if len(set(words.values())) < 2:
                continue
            dates = {block: date_in(text) for block, text in words.items()}
            has_dates = not is_dated and sum(map(bool, dates.values())) >= 0.8 * len(dates)
            if has_dates:
                found["date"] = {row: dates[block] for row, block in enumerate(level) if block}
            if not (has_dates and all(map(is_only_a_date, words.values()))):
                header = "subsection" if "section" in found else "section"
                found[header] = {row: words[block] for row, block in enumerate(level) if block}
        if not is_dated and not found and (date := self._sections.date(records[0])):
            found["date"] = dict.fromkeys(range(len(records)), date)
        taken = {column.header for column in own}
        return [
            ListColumn(values, {}, (), header=f"heading {header}" if header in taken else header)
            for header, values in found.items()
        ]
