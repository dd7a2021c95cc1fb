"""Finds the lists that have too few records on one page to be seen as lists, such as a product's only review.

Lists vote as tables do. A list votes for its selector, and a block that could be a lone record votes against its own.
If the selector wins on a site, the crawl reads the pages with the lone records again.
"""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

from tabletrail.extract.lists.blocks import Block
from tabletrail.extract.lists.chrome import Chrome
from tabletrail.extract.lists.doubts import MOST_FIELDS
from tabletrail.extract.lists.listings import Listing, listing_of
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.lists.selectors import selector
from tabletrail.extract.lists.words import RECORD_WORDS, class_words
from tabletrail.extract.model import Verdict, Vote

_FEWEST_SEEN = 3
"""A list of this many records needs no help from other pages."""
_RECORD_TAGS = frozenset(("article", "li", "section"))
_RECORD_CLASSES = RECORD_WORDS | {"card", "entry", "item", "result", "row", "teaser"}


def with_short_lists(
    found: list[Listing], outline: Outline, chrome: Chrome, verdicts: Mapping[str, Verdict]
) -> tuple[list[Listing], list[Vote]]:
    """The lists, with the short ones that have won their vote, and the page's own votes."""
    lists = [each for each in found if not each.passed_over]
    votes = [Vote(_template(each.records, outline), "listing", min(len(each.records), _FEWEST_SEEN)) for each in lists]
    groups = defaultdict(list)
    for block in _candidates(outline.root, {record for each in lists for record in each.records}, outline.only_h1):
        groups[block.parent, block.kind].append(block)
    taken_until = 0
    for blocks in groups.values():
        if len(blocks) < _FEWEST_SEEN and not chrome.around(blocks):
            votes.append(Vote(_template(blocks, outline), "none", 1))
            if verdicts.get(votes[-1].template) == "listing" and blocks[0].start >= taken_until:
                short = listing_of(blocks)
                short.selector, taken_until = selector(blocks, outline), short.end
                found = [each for each in found if not blocks[0].start <= each.records[0].start < short.end]
                insort(found, short, key=lambda each: each.records[0].start)
    return found, list(dict.fromkeys(votes))


def _template(records: list[Block], outline: Outline) -> str:
    """A site may write its lists of links and its lists of plain texts alike."""
    return f"{selector(records, outline)}{' a' if records[0].first_href else ''}"


def _candidates(parent: Block, listed: set[Block], title: Block | None) -> Iterator[Block]:
    """What holds the page's title is its subject, and no record."""
    for block in parent.children:
        if (block.pieces > 1 or (block.pieces and block.tag in ("li", "ol", "ul"))) and block not in listed:
            is_whole = block.pieces > MOST_FIELDS or (title and block.start <= title.start < block.end)
            if not is_whole and _is_called_a_record(block):
                yield block
            yield from _candidates(block, listed, title)


def _is_called_a_record(block: Block) -> bool:
    """A grid's cell goes by the card in it."""
    inner = block.children[0] if len(block.children) == 1 else block
    return block.tag in _RECORD_TAGS or _names_a_record(block.classes) or _names_a_record(inner.classes)


@lru_cache(maxsize=4096)
def _names_a_record(classes: str) -> bool:
    return any(words[-1] in _RECORD_CLASSES for words in map(class_words, classes.split()) if words)
