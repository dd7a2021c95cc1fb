"""A page's lists as record sets."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import Struct
from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import TextReader, tidy
from tabletrail.extract.lists.blocks import Block
from tabletrail.extract.lists.calendars import month_events
from tabletrail.extract.lists.choice import choose
from tabletrail.extract.lists.chrome import Chrome, is_side_bar
from tabletrail.extract.lists.families import families
from tabletrail.extract.lists.listings import Listing, listing_of, listings
from tabletrail.extract.lists.named import NamedLists
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.lists.records import ListReader, record_set
from tabletrail.extract.lists.rules import ListRule
from tabletrail.extract.lists.selectors import selected, selector
from tabletrail.extract.lists.short import with_short_lists
from tabletrail.extract.model import RecordSet, Verdict, Vote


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
    votes: list[Vote] = field(default_factory=list)

    def have_first_h1(self) -> bool:
        """Whether the first <h1> is one of several that head a list's records, and so says nothing of the page."""
        tops = [each for each in self.outline.headings if each.tag == "h1"] if self.outline and self.listings else []
        lists = (each for each in self.listings if each.is_main) if len(tops) > 1 else ()
        return any(each.records[0].start <= tops[0].start < tops[1].start < each.end for each in lists)

    def record_around(self, table: LexborNode) -> tuple[int, int] | None:
        """The position in `record_sets` and the row of the main list's record that a data table is in, if any."""
        at = self.outline.tables.get(table.mem_id) if self.outline else None
        for each in self.listings:
            if at is not None and each.is_main and each.holds_tables and each.position is not None:
                row = bisect_right(each.records, at, key=lambda record: record.start) - 1
                if row >= 0 and at < each.records[row].end:
                    return each.position, row
        return None

    def mark_side_tables(self, tables: Sequence[tuple[RecordSet, LexborNode]]) -> None:
        """Makes secondary each table in a side bar that is small beside the page's other records.

        A key/value table there may describe the page's subject, so it is left as it is.
        """
        beside = {id(table) for table, node in tables if table.parent is None and self._is_in_side_bar(node)}
        main = (each for each in (*self.record_sets, *(table for table, _ in tables)) if not each.secondary)
        most = max((_cells(each) for each in main if id(each) not in beside and len(each.headers) > 1), default=0)
        for table, _ in tables:
            if id(table) in beside and table.layout != "vertical" and 2 * _cells(table) <= most:
                table.secondary = True

    def _is_in_side_bar(self, table: LexborNode) -> bool:
        if self.outline is None or (at := self.outline.tables.get(table.mem_id)) is None:
            return False
        block = self.outline.blocks[at]
        return any(map(is_side_bar, (block, *self.outline.ancestors(block))))

    def findings(self) -> list[ListFinding]:
        return [
            ListFinding(
                each.selector or selector(each.records, self.outline),
                len(each.records),
                tidy(each.records[0].text),
                each.passed_over,
                each.secondary,
            )
            for each in self.listings
            if self.outline
        ]


def _cells(records: RecordSet) -> int:
    return len(records.rows) * len(records.headers)


def find_lists(
    document: Document,
    reader: TextReader,
    taken: Collection[LexborNode],
    rules: Sequence[ListRule] = (),
    continued: Collection[str] = (),
    secondary: bool = True,
    verdicts: Mapping[str, Verdict] | None = None,
) -> FoundLists:
    """`taken` are the page's data tables. A page on which one of the `rules` selects something has no other lists.

    `continued` are the selectors of lists whose pager led here. A last page may have too few records to be seen as one.
    `verdicts` are given in a crawl, and say the same of the selectors that other pages have as lists.
    """
    if (body := document.tree.body) is None:
        return FoundLists()
    if rules and (named := NamedLists(document, reader, rules)).matches:
        return _named_lists(document, reader, body, named)
    outline = Outline(body, reader, {node.mem_id for node in taken})
    chrome = Chrome(outline)
    found = listings(families([outline.root]), outline, chrome)
    if events := month_events(outline, document.language):
        found = _with_calendar(events, found, chrome)
    found, votes = (found, []) if verdicts is None else with_short_lists(found, outline, chrome, verdicts)
    if any(not listing.passed_over for listing in found):
        choose(found, document, outline, chrome, taken)
    for css in continued:
        is_known = any(each.is_main and selector(each.records, outline) == css for each in found)
        if not is_known and (listing := _selected(css, document.tree.css(css), found, outline)):
            found = [each for each in found if each is not listing and not each.overlaps(listing)] + [listing]
    lists = ListReader(document, reader, outline)
    for listing in found:
        if listing.is_main or (secondary and not listing.passed_over):
            lists.add(listing)
    return FoundLists(lists.record_sets, found, outline, votes)


def _with_calendar(events: dict[Block, str], found: list[Listing], chrome: Chrome) -> list[Listing]:
    """The calendar's events in place of whatever else was made of its cells."""
    calendar = listing_of(list(events))
    if chrome.around(calendar.records):
        return found
    calendar.weight, calendar.dates, calendar.name = 3 * calendar.weight, list(events.values()), "event"
    return [calendar, *(each for each in found if not each.overlaps(calendar))]


def _named_lists(document: Document, reader: TextReader, body: LexborNode, named: NamedLists) -> FoundLists:
    nodes = [list(filter(None, map(named.node, matches))) for _, matches in named.matches]
    outline = Outline(body, reader, (), shown=[node for each in nodes for node in each])
    found = listings(families([outline.root]), outline, Chrome(outline))
    lists, chosen = ListReader(document, reader, outline), []
    for (rule, matches), records in zip(named.matches, nodes, strict=True):
        where = rule.css or rule.xpath
        if listing := _selected(where, records, found, outline):
            listing.name = rule.name
            chosen.append(listing)
        if rule.fields:
            lists.record_sets.append(record_set(named.columns(rule, matches), len(matches), where, rule.name))
        elif listing:
            lists.add(listing)
    return FoundLists(lists.record_sets, chosen, outline)


def _selected(where: str, nodes: list[LexborNode], found: list[Listing], outline: Outline) -> Listing | None:
    """The list that was found under this selector, or else one of the nodes that it selects."""
    listing = next((each for each in found if selector(each.records, outline) == where), None)
    if listing is None and (records := selected(nodes, outline)):
        listing = listing_of(records)
    if listing:
        listing.selector, listing.passed_over, listing.secondary = where, "", ""
    return listing
