"""Finds the lists that have too few records on one page to be seen as lists, such as a product's only review.

Lists vote as tables do. A list votes for its selector, and a block that could be a lone record votes against its own.
If the selector wins on a site, the crawl reads the pages with the lone records again.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from tabletrail.extract.lists.blocks import Block
from tabletrail.extract.lists.chrome import Chrome
from tabletrail.extract.lists.listings import Listing
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.lists.selectors import selector
from tabletrail.extract.lists.words import RECORD_WORDS, class_words

FEWEST_SEEN = 3
"""A list of this many records needs no help from other pages."""

_RECORD_TAGS = frozenset(("article", "li", "section"))
_RECORD_CLASSES = RECORD_WORDS | {"card", "entry", "item", "result", "row", "teaser"}


def short_lists(found: list[Listing], outline: Outline, chrome: Chrome) -> dict[str, list[Block]]:
    """By selector, the blocks outside the lists in `found` that could be records."""
    listed = {record for each in found if not each.passed_over for record in each.records}
    groups = defaultdict(list)
    for block in _candidates(outline.root, listed, outline.only_h1):
        groups[outline.blocks[block.parent].kind, block.kind].append(block)
    few = (blocks for blocks in groups.values() if len(blocks) < FEWEST_SEEN and not chrome.around(blocks))
    return {selector(blocks, outline): blocks for blocks in few if blocks[0].end <= blocks[-1].start or not blocks[1:]}


def _candidates(parent: Block, listed: set[Block], title: Block | None) -> Iterator[Block]:
    """What holds the page's title is its subject, and no record."""
    for block in parent.children:
        if (block.pieces > 1 or (block.pieces and block.tag in ("li", "ol", "ul"))) and block not in listed:
            if _is_called_a_record(block) and not (title and block.start <= title.start < block.end):
                yield block
            yield from _candidates(block, listed, title)


def _is_called_a_record(block: Block) -> bool:
    """A grid's cell goes by the card in it."""
    inner = block.children[0] if len(block.children) == 1 else block
    return block.tag in _RECORD_TAGS or _names_a_record(block.classes) or _names_a_record(inner.classes)


@lru_cache(maxsize=4096)
def _names_a_record(classes: str) -> bool:
    return any(words[-1] in _RECORD_CLASSES for words in map(class_words, classes.split()) if words)
