"""Which of a page's lists are its main content, by their weight beside its other lists, its tables and its prose."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from itertools import accumulate

from selectolax.lexbor import LexborNode

from tabletrail.extract.lists.chrome import Chrome
from tabletrail.extract.lists.listings import Listing
from tabletrail.extract.lists.outline import TEXT, Block, Outline, siblings_of

_LEAST_SHARE = 0.4
"""A list is main content if it weighs this share of the heaviest."""
_INTRODUCTION = 500
"""This much prose may stand before a list without making the page an article."""
_ARTICLE = 5000
"""With this much prose, a page's unclassed lists are its author's and not its template's."""
_SHOWCASE = re.compile(r"carousel|featured|highlights|slide|swiper|ticker", re.IGNORECASE)
_COMMENTS = re.compile(r"comment|disqus|kommentar|comentario", re.IGNORECASE)
_MANY = 15
_LEVELS_UP = 4


def choose(found: list[Listing], outline: Outline, chrome: Chrome, tables: Collection[LexborNode]) -> None:
    """Says of each list that is not main content why it is not. `tables` are the page's data tables."""
    content = [listing for listing in found if not listing.passed_over]
    records = [record for listing in content if listing.fields > 1 for record in listing.records]
    passages = sorted(_prose(outline.root, {block for record in records for block in siblings_of(record)}, chrome))
    places, totals = [at for at, _ in passages], [0, *accumulate(length for _, length in passages)]
    title = _title(outline, records)
    weights = {listing: listing.weight * _prominence(listing, title, outline) for listing in content}
    heaviest = max(weights.values(), default=0)
    lengths = {table.mem_id: len(table.text(strip=True)) for table in tables}
    for listing, weight in weights.items():
        if weight < _LEAST_SHARE * heaviest:
            listing.secondary = "another list on the page is much larger"
            continue
        before = totals[bisect_left(places, listing.records[0].start)]
        within = _tables_within(listing, outline)
        listing.holds_tables = bool(within)
        table_length = sum(length for table, length in lengths.items() if table not in within)
        if listing.fields < 2 and not listing.records[0].linked and len(listing.records) < _MANY:
            listing.secondary = "it is a few plain bullet points"
        elif listing.is_paged and weight == heaviest and weight > table_length / 4:
            continue
        elif weight * (2 if listing.fields > 1 else 0.5) < table_length:
            listing.secondary = "the page's tables hold more"
        elif _is_outweighed(listing, weight, before, totals[-1] - before, outline):
            listing.secondary = "the page is mostly prose"
    for listing in content if totals[-1] > _ARTICLE else ():
        if listing.secondary and not listing.records[0].classes and listing.records[0].tag != "tr":
            listing.passed_over = "it is a part of an article's text"


def _tables_within(listing: Listing, outline: Outline) -> set[int]:
    """The tables that are parts of its records. One under a mere heading, or in a part of the layout, is not."""
    records = listing.records
    within = {table for table, at in outline.tables.items() if records[0].start <= at < listing.end}
    is_usual = 2 * len(within) > len(records) > 2 or len(records) > _MANY
    return within if is_usual and (listing.fields > 2 or listing.linked > 0.8) else set()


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


def _is_outweighed(listing: Listing, weight: float, before: int, after: int, outline: Outline) -> bool:
    """An article stands before its comments and teasers, while a shop puts its essay after its goods."""
    if before > _INTRODUCTION and _is_marked(listing.records[0], _COMMENTS, outline):
        return True
    return weight < 2 * max(0, before - _INTRODUCTION) + 2 * max(0, before - 2 * _INTRODUCTION) + 0.5 * after


def _prose(block: Block, records: set[Block], chrome: Chrome) -> Iterator[tuple[int, int]]:
    """The place and length of each passage outside the records and the chrome."""
    if block.prose and block not in records and not chrome.within(block.start):
        if (own := block.prose - sum(child.prose for child in block.children)) > 0:
            texts = [child for child in block.children if child.tag == TEXT and child not in records]
            if texts:
                yield max(texts, key=lambda text: text.length).start, min(own, 2 * sum(text.length for text in texts))
        for child in block.children:
            yield from _prose(child, records, chrome)


def _is_marked(record: Block, words: re.Pattern[str], outline: Outline) -> bool:
    around = outline.ancestors(record)[:-1][:_LEVELS_UP]
    return any(words.search(f"{block.kind} {block.attributes.get('id')}") for block in (record, *around))
