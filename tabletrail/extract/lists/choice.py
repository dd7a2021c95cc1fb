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
from tabletrail.extract.lists.kinds import kind_of
from tabletrail.extract.lists.listings import Listing
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.lists.sections import Sections

_LEAST_SHARE = 0.4
"""A list is main content if it weighs this share of the heaviest."""
_INTRODUCTION = 500
"""This much prose may stand before a list without making the page an article."""
_HEADLINE, _SHORT_HEADLINE = 55, 35
"""A title that is shorter than the first counts as a headline only beside a list of other headlines."""
_SITE_NAME = 25
"""A heading this short may be the name of the site, which every <title> repeats."""
_LONG_ARTICLE = 5000
"""With this much prose, a page's unclassed lists are its author's and not its template's."""
_SLIDER = re.compile(r"carousel|slide(?![-_]?(?:in|up|down))|swiper|ticker", re.IGNORECASE)
_SHOWCASE = re.compile(rf"{_SLIDER.pattern}|featured|highlights", re.IGNORECASE)
_COMMENTS = re.compile(r"com+ent|disqus|kommentar", re.IGNORECASE)
_MENU_ITEM = 20
"""The length of a long entry in a menu."""
_SUBMENU = 5
"""A record with more texts than this, nearly all of them links, is a branch of a menu."""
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
    records = {block for each in content if each.fields > 1 for one in each.records for block in siblings_of(one)}
    title = _title(document, outline, records)
    prose = _Prose(outline, records, chrome, title, is_dated=_is_dated(document))
    weights = {listing: listing.weight * _prominence(listing, outline) for listing in content}
    ranks = {each: weight / 4 if _is_like_a_menu(each, outline) else weight for each, weight in weights.items()}
    heaviest = max(ranks.values(), default=0)
    lengths = sorted((outline.tables.get(table.mem_id, -1), len(table.text(strip=True))) for table in tables)
    all_tables = sum(length for _, length in lengths)
    for listing, weight in weights.items():
        if ranks[listing] < _LEAST_SHARE * heaviest:
            listing.secondary = "another list on the page is much larger"
        else:
            within = _tables_within(listing, lengths)
            listing.holds_tables = bool(within)
            # A heading with a line or so is no record unless it outweighs its tables too.
            table_length = all_tables - (sum(within) if listing.fields > 2 or listing.is_linked else 0)
            listing.secondary = _why_secondary(listing, weight, table_length, prose, outline)
        first = listing.records[0]
        if listing.secondary and prose.total > _LONG_ARTICLE and not first.classes and first.tag != "tr":
            listing.passed_over = "it is a part of an article's text"


class _Prose:
    """The prose of a page that is outside its lists and its chrome."""

    def __init__(
        self, outline: Outline, records: set[Block], chrome: Chrome, title: Block | None, *, is_dated: bool
    ) -> None:
        passages = sorted(_passages(outline.root, records, chrome))
        self._places = [at for at, _ in passages]
        self._totals = [0, *accumulate(length for _, length in passages)]
        self.title, self._is_dated = title, is_dated
        self.total = self._totals[-1]

    def before(self, listing: Listing) -> int:
        return self._totals[bisect_left(self._places, listing.records[0].start)]

    def story(self, listing: Listing) -> int:
        """The length of the article that the list stands after, or whose headline it stands above, if there is one."""
        title, records = self.title, listing.records
        are_headlines = listing.is_linked and listing.fields < 4 and records[len(records) // 2].linked > _SHORT_HEADLINE
        least = _SHORT_HEADLINE if are_headlines and not listing.is_paged else _HEADLINE
        headline = title if title and title.length > least else None
        length = self.total if headline and listing.end <= headline.start else self.before(listing)
        return length if (headline or self._is_dated) and length > _INTRODUCTION else 0

    def weight_against(self, listing: Listing) -> float:
        """An article outweighs its teasers by far, and a long introduction counts for more than an afterword."""
        before = self.before(listing)
        long = max(0, before - _INTRODUCTION) + max(0, before - 2 * _INTRODUCTION)
        is_slight = listing.fields < 2 or len(listing.records) < 5
        return 10 * self.story(listing) or (2 * long if is_slight else long) + 0.5 * (self.total - before)


def _why_secondary(listing: Listing, weight: float, table_length: int, prose: _Prose, outline: Outline) -> str:
    first, count = listing.records[0], len(listing.records)
    if prose.before(listing) > _INTRODUCTION / 3 and _is_marked(first, _COMMENTS, outline):
        return "it is the comments on the page's text"
    is_long = listing.is_paged and (listing.fields > 1 or count >= 10)
    if is_long and weight > max(table_length / 4, 2 * prose.story(listing)):
        return ""
    if _is_marked(first, _SLIDER, outline):
        return "it is a slider"
    if weight * (2 if listing.fields > 1 else 0.5) < table_length:
        return "the page's tables hold more"
    if weight >= prose.weight_against(listing):
        return ""
    is_shop = not prose.story(listing) and _are_goods(listing, prose.title, outline)
    return "" if is_shop else "the page is mostly prose"


def _are_goods(listing: Listing, title: Block | None, outline: Outline) -> bool:
    """A shop's essay is written for search engines. A page about one product states its own price first."""

    def has_price(start: int, end: int) -> bool:
        return any(kind_of(block.text) == "price" for block in outline.blocks[start:end] if block.tag == TEXT)

    records = listing.records
    if title is None or len(records) < _MANY / 2 or has_price(title.end, records[0].start):
        return False
    return listing.is_linked and all(has_price(each.start, each.end) for each in records[:3])


def _is_dated(document: Document) -> bool:
    head = document.tree.head
    return head is not None and head.css_first('meta[property="article:published_time"]') is not None


def _tables_within(listing: Listing, tables: list[tuple[int, int]]) -> list[int]:
    """The lengths of those that are parts of its records, and not of the layout. `tables` are places and lengths."""
    count = len(listing.records)
    within = tables[bisect_left(tables, (listing.records[0].start, 0)) : bisect_left(tables, (listing.end, 0))]
    is_usual = (count > 2 and 2 * len(within) > count) or count > _MANY
    return [length for _, length in within] if is_usual else []


def _title(document: Document, outline: Outline, records: set[Block]) -> Block | None:
    """The longest heading that the page's <title> repeats, or else its last <h1>, as earlier ones name the site.

    A record's heading is neither.
    """
    element = document.tree.css_first("title")
    stated = tidy(element.text()) if element else ""
    repeated = [each for each in outline.headings if len(each.text) > _SITE_NAME and tidy(each.text) in stated]
    firsts = [each for each in outline.headings if each.tag == "h1"]
    headings = [*sorted(repeated, key=lambda each: -each.length), *(reversed(firsts) if len(firsts) < 4 else ())]
    return next((each for each in headings if records.isdisjoint((each, *outline.ancestors(each)))), None)


def _prominence(listing: Listing, outline: Outline) -> float:
    """A slider repeats some of the main list."""
    return 0.25 if _is_marked(listing.records[0], _SHOWCASE, outline) else 2 if listing.is_paged else 1


def _is_like_a_menu(listing: Listing, outline: Outline) -> bool:
    """Whether nearly every text in it is a link: one of a word or two, or one of many. Dates and numbers are data."""
    blocks = [block for each in listing.records[:_MANY] for block in outline.blocks[each.start : each.end]]
    texts = sum(block.tag == TEXT and block.pieces for block in blocks)
    links = [block for block in blocks if block.href and block.pieces and not any(map(str.isdigit, block.text))]
    are_short = sum(link.length for link in links) < _MENU_ITEM * len(links)
    return len(links) > 0.7 * texts and (are_short or listing.fields > _SUBMENU)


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
