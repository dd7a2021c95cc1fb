"""The header row of a list that is drawn as a table."""

import re
from bisect import bisect_left

from tabletrail.extract.html.text import tidy
from tabletrail.extract.lists.blocks import HEADINGS, TEXT, Block
from tabletrail.extract.lists.outline import Outline

_HEADER_CLASS = re.compile(r"(?<![a-z])(?:t?head|header|heading|headers|labels|titles|th)(?![a-z])", re.IGNORECASE)
_LONGEST = 30
_SAMPLE = 20


def header_row(records: list[Block], outline: Outline) -> Block | None:
    """The first record, or the block just before it, if that is short words over the other records' fields."""
    first, others = records[0], records[1:_SAMPLE]
    if len(others) > 1 and _is_short_words(first, outline):
        is_marked = _HEADER_CLASS.search(first.classes) and not _HEADER_CLASS.search(others[0].classes)
        has_figures = all(record.linked or _has_digit(record, outline) for record in others)
        is_apart = has_figures and not first.linked and len(others) > 3 and first.pieces > 2
        if is_marked or (is_apart and any(record.pieces == first.pieces for record in others)):
            return first
    for block in (first, *outline.ancestors(first)[:2]):
        siblings = outline.blocks[block.parent].children if block.parent >= 0 else ()
        at = bisect_left(siblings, block.start, key=lambda sibling: sibling.start)
        if before := [sibling for sibling in siblings[max(0, at - 3) : at] if sibling.length]:
            row = before[-1]
            return row if _HEADER_CLASS.search(row.classes) and _is_short_words(row, outline) else None
    return None


def texts(block: Block, outline: Outline) -> list[str]:
    return [tidy(each.text) for each in outline.blocks[block.start : block.end] if each.tag == TEXT and each.pieces]


def _is_short_words(block: Block, outline: Outline) -> bool:
    if block.pieces < 2 or block.length > _LONGEST * block.pieces or _has_digit(block, outline):
        return False
    return not any(each.tag in HEADINGS for each in outline.blocks[block.start : block.end])


def _has_digit(block: Block, outline: Outline) -> bool:
    return any(map(str.isdigit, "".join(texts(block, outline))))
