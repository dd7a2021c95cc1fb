"""Which of a page's lists are its main content, by their weight beside its other lists, its tables and its prose."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from itertools import accumulate

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import tidy
from tabletrail.extract.lists.blocks import TEXT, Block, siblings_of
from tabletrail.extract.lists.chrome import Chrome, is_related_box
from tabletrail.extract.lists.listings import Listing
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.lists.sections import Sections

_LEAST_SHARE = 0.4
"""A list is main content if it weighs this share of the heaviest."""
_INTRODUCTION = 500
"""This much prose may stand before a list without making the page an article."""
_HEADLINE = 55
_LONG_ARTICLE = 5000
"""With this much prose, a page's unclassed lists are its author's and not its template's."""
_SLIDER = re.compile(r"carousel|slide|swiper|ticker", re.IGNORECASE)
_SHOWCASE = re.compile(rf"{_SLIDER.pattern}|featured|highlights", re.IGNORECASE)
_COMMENTS = re.compile(r"comment|disqus|kommentar|comentario", re.IGNORECASE)
_MANY = 15
_LEVELS_UP = 4


def choose(
    found: list[Listing], document: Document, outline: Outline, chrome: Chrome, tables: Collection[LexborNode]
) -> None:
    """Says of each list that is not main content why it is not. `tables` are the page's data tables."""
    sections = Sections(outline)
    for listing in found:
        heading = None if listing.passed_over or listing.is_paged else sections.heading(listing.records[0])
        if heading and heading.tag != "h1" and is_related_box(heading.text):
            listing.passed_over = f'it is under the heading "{tidy(heading.text)}"'
    content = [listing for listing in found if not listing.passed_over]
    records = [record for listing in content if listing.fields > 1 for record in listing.records]
    title = _title(outline, records)
    prose = _Prose(outline, records, chrome, is_article=_is_article(document, title))
    weights = {listing: listing.weight * _prominence(listing, title, outline) for listing in content}
    heaviest = max(weights.values(), default=0)
    lengths = {table.mem_id: len(table.text(strip=True)) for table in tables}
    for listing, weight in weights.items():
        if weight < _LEAST_SHARE * heaviest:
            listing.secondary = "another list on the page is much larger"
        else:
            within = _tables_within(listing, outline)
            listing.holds_tables = bool(within)
            # A heading with a line or so is no record unless it outweighs its tables too.
            own = within if listing.fields > 2 or listing.is_linked else set()
            table_length = sum(length for table, length in lengths.items() if table not in own)
            listing.secondary = _why_secondary(listing, weight, table_length, prose, outline)
        first = listing.records[0]
        if listing.secondary and prose.total > _LONG_ARTICLE and not first.classes and first.tag != "tr":
            listing.passed_over = "it is a part of an article's text"


class _Prose:
    """The prose of a page that is outside its lists and its chrome."""

    def __init__(self, outline: Outline, records: list[Block], chrome: Chrome, *, is_article: bool) -> None:
        passages = sorted(_passages(outline.root, {block for each in records for block in siblings_of(each)}, chrome))
        self._places = [at for at, _ in passages]
        self._totals = [0, *accumulate(length for _, length in passages)]
        self._is_article = is_article
        self.total = self._totals[-1]

    def before(self, listing: Listing) -> int:
        return self._totals[bisect_left(self._places, listing.records[0].start)]

    def weight_against(self, listing: Listing) -> float:
        """An article stands before its teasers, while a shop puts its essay after its goods."""
        before = self.before(listing)
        if self._is_article and before > _INTRODUCTION:
            return 10 * before
        long = max(0, before - _INTRODUCTION) + max(0, before - 2 * _INTRODUCTION)
        return 2 * long + 0.5 * (self.total - before)


def _why_secondary(listing: Listing, weight: float, table_length: int, prose: _Prose, outline: Outline) -> str:
    first, count = listing.records[0], len(listing.records)
    if prose.before(listing) > _INTRODUCTION / 2 and _is_marked(first, _COMMENTS, outline):
        return "it is the comments on the page's text"
    if listing.is_paged and (listing.fields > 1 or count >= 10) and weight > table_length / 4:
        return ""
    if _is_marked(first, _SLIDER, outline):
        return "it is a slider"
    if weight * (2 if listing.fields > 1 else 0.5) < table_length:
        return "the page's tables hold more"
    return "the page is mostly prose" if weight < prose.weight_against(listing) else ""


def _is_article(document: Document, title: Block | None) -> bool:
    """Whether the page has a date of publication, or a title as long as a headline."""
    head = document.tree.head
    is_dated = head is not None and head.css_first('meta[property="article:published_time"]') is not None
    return is_dated or (title is not None and title.length > _HEADLINE)


def _tables_within(listing: Listing, outline: Outline) -> set[int]:
    """The tables that are parts of its records. One in a part of the layout is not."""
    records = listing.records
    within = {table for table, at in outline.tables.items() if records[0].start <= at < listing.end}
    is_usual = (len(records) > 2 and 2 * len(within) > len(records)) or len(records) > _MANY
    return within if is_usual else set()


def _title(outline: Outline, records: list[Block]) -> Block | None:
    """The page's last <h1> that is not a record's. Earlier ones tend to name the site."""
    headings = [block for block in outline.headings if block.tag == "h1"]
    if len(headings) > 3:
        return None
    outside = (h for h in reversed(headings) if not any(each.start <= h.start < each.end for each in records))
    return next(outside, None)


def _prominence(listing: Listing, title: Block | None, outline: Outline) -> float:
    """A slider repeats some of the main list, and what stands above the page's title is not what the title names."""
    if _is_marked(listing.records[0], _SHOWCASE, outline):
        return 0.25
    if listing.is_paged:
        return 2
    return 0.5 if title and listing.records[-1].end <= title.start else 1


def _passages(block: Block, records: set[Block], chrome: Chrome) -> Iterator[tuple[int, int]]:
    """The place and length of each passage outside the records and the chrome."""
    if block.prose and block not in records and not chrome.within(block.start):
        if (own := block.prose - sum(child.prose for child in block.children)) > 0:
            texts = [child for child in block.children if child.tag == TEXT and child not in records]
            if texts:
                yield max(texts, key=lambda text: text.length).start, min(own, 2 * sum(text.length for text in texts))
        for child in block.children:
            yield from _passages(child, records, chrome)


def _is_marked(record: Block, words: re.Pattern[str], outline: Outline) -> bool:
    around = outline.ancestors(record)[:-1][:_LEVELS_UP]
    return any(words.search(f"{block.kind} {block.attributes.get('id')}") for block in (record, *around))
