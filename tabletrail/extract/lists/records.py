"""Makes record sets of the blocks that were chosen as lists."""

from collections import Counter

from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import TextReader
from tabletrail.extract.lists.blocks import Block
from tabletrail.extract.lists.cleaning import cleaned
from tabletrail.extract.lists.columns import Aligner, ListColumn, places
from tabletrail.extract.lists.headers import header_row, texts
from tabletrail.extract.lists.kinds import date_in, is_only_a_date, kind_of
from tabletrail.extract.lists.listings import Listing
from tabletrail.extract.lists.naming import record_name
from tabletrail.extract.lists.one_line import one_line_records, title_column
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.lists.sections import Sections
from tabletrail.extract.lists.selectors import selector
from tabletrail.extract.model import Link, RecordSet

_FEW = 15
_FULL_FIELD = 40
"""Text past this length makes a field no more of a field."""


class ListReader:
    """Reads the lists of one page."""

    def __init__(self, document: Document, reader: TextReader, outline: Outline) -> None:
        self.record_sets: list[RecordSet] = []
        self._outline = outline
        self._aligner = Aligner(document, reader, outline)
        self._sections = Sections(outline)

    def add(self, listing: Listing) -> None:
        """Adds the list's record set, and those of its children. A header row is taken out of its records."""
        header = header_row(listing.records, self._outline)
        if header is listing.records[0]:
            del listing.records[0]
        whole, position = listing.records, len(self.record_sets)
        lines = set() if listing.dates else one_line_records(whole, self._outline) - {header}
        records = sorted([*whole, *lines], key=lambda record: record.start) if lines else whole
        slot = [(row, record) for row, record in enumerate(records) if record not in lines]
        aligned = self._aligner.align(slot, may_have_children=not listing.secondary)
        own = cleaned(aligned.columns, len(whole), texts(header, self._outline) if header else [])
        if not own or not (listing.selector or _are_regular(own, listing, has_children=bool(aligned.children))):
            listing.passed_over = "its items have too few fields in common"
            return
        if len(own) == 1 and len(records) < _FEW and not (own[0].links or aligned.children or listing.selector):
            listing.secondary = listing.secondary or "it is a few plain texts"
        self._add_lines({row: record for row, record in enumerate(records) if record in lines}, own)
        levels = [] if listing.dates else self._sections.dividers(records)
        groups = {"date": dict(enumerate(listing.dates))} if listing.dates else self._sections_of(records, levels, own)
        taken = {column.header for column in own}
        made = [ListColumn(v, {}, (), header=f"{k} heading" if k in taken else k) for k, v in groups.items()]
        found = self._record_set(made + own, whole, len(records))
        found.made_columns = dict.fromkeys(range(len(made)), "group")
        found.selector, found.name = listing.selector or found.selector, listing.name or found.name
        found.secondary = bool(listing.secondary)
        if heading := self._sections.heading((levels[0][0] if levels else None) or records[0]):
            found.heading = self._line(heading)
        listing.records, listing.selector, listing.position = records, found.selector, position
        listing.end = max(listing.end, records[-1].end)
        self.record_sets.append(found)
        for part in aligned.children:
            self._add_child(part.slot, position)

    def _add_lines(self, lines: dict[int, Block], columns: list[ListColumn]) -> None:
        """A one-line record has only a title or a note."""
        is_taken = any(column.header.lower() == "note" for column in columns)
        notes = ListColumn({}, {}, (), header="other note" if is_taken else "note")
        for row, line in lines.items():
            column = title_column(line, columns) or notes
            column.texts[row], column.links[row] = self._aligner.whole(line)
        if notes.texts:
            columns.append(notes)

    def _add_child(self, slot: list[tuple[int, Block]], parent: int) -> None:
        records, position = [block for _, block in slot], len(self.record_sets)
        aligned = self._aligner.align(
            list(enumerate(records)), may_have_children=self.record_sets[parent].parent is None
        )
        if columns := cleaned(aligned.columns, len(records), []):
            found = self._record_set(columns, records, len(records))
            found.parent, found.parent_rows = parent, [row for row, _ in slot]
            self.record_sets.append(found)
            for part in aligned.children:
                self._add_child(part.slot, position)

    def _record_set(self, columns: list[ListColumn], records: list[Block], count: int) -> RecordSet:
        name = record_name(records[0], self._outline.ancestors(records[0]))
        return record_set(columns, count, selector(records, self._outline), name)

    def _sections_of(
        self, records: list[Block], levels: list[list[Block | None]], own: list[ListColumn]
    ) -> dict[str, dict[int, str]]:
        """The headings that divide the records, and the date that they state if the records do not."""
        found: dict[str, dict[int, str]] = {}
        is_dated = any(kind_of(next(iter(column.texts.values()))) == "date" for column in own)
        for level in levels:
            words = {block: self._line(block) for block in set(level) if block}
            if len(set(words.values())) < 2:
                continue
            dates = {block: self._first_date(block) for block in words}
            has_dates = not is_dated and sum(map(bool, dates.values())) >= 0.8 * len(dates)
            if has_dates:
                found["date"] = {row: dates[block] for row, block in enumerate(level) if block}
            if not (has_dates and all(map(is_only_a_date, words.values()))):
                header = "subsection" if "section" in found else "section"
                sizes = Counter(level)  # "Ayes (6)" is the same section as "Ayes (9)" on the next page.
                names = {block: text.removesuffix(f" ({sizes[block]})") for block, text in words.items()}
                found[header] = {row: names[block] for row, block in enumerate(level) if block}
        if not is_dated and not found and (date := self._sections.date(records[0])):
            found["date"] = dict.fromkeys(range(len(records)), date)
        return found

    def _first_date(self, heading: Block) -> str:
        """A heading may have several lines, such as when a batch was filed and when it takes effect."""
        text = self._aligner.text(heading)
        return next(filter(None, map(date_in, [text, *text.split("\n")])), "")

    def _line(self, block: Block) -> str:
        return self._aligner.text(block).replace("\n", " ")


def _are_regular(columns: list[ListColumn], listing: Listing, *, has_children: bool) -> bool:
    """Whether most of the text is in fields that have a label, or that most records have.

    A long main list may have rows of several kinds, such as cases and the rulings on them.
    """
    count = len(listing.records)
    is_long = listing.is_paged or count > 2 * _FEW
    usual = [column for column in columns if len(column.texts) > 0.6 * count]
    lengths = {column: sum(min(len(text), _FULL_FIELD) for text in column.texts.values()) for column in columns}
    steady = sum(length for column, length in lengths.items() if column.label or column in usual)
    return has_children or (listing.is_main and is_long) or 2 * steady > sum(lengths.values())


def record_set(columns: list[ListColumn], count: int, where: str, name: str) -> RecordSet:
    """`where` is the selector of its `count` records."""
    linked = [(place, column.links) for place, column in enumerate(columns) if column.links]
    return RecordSet(
        index=None,
        layout="horizontal",
        headers=[column.header for column in columns],
        rows=[[column.texts.get(row, "") for column in columns] for row in range(count)],
        links=[
            Link(row, place, url, text)
            for row in range(count)
            for place, links in linked
            for url, text in links.get(row, {}).items()
        ],
        finder="list",
        places=places(columns),
        selector=where,
        name=name,
    )
