"""The headings above a list, and between its records."""

from bisect import bisect_left
from collections import Counter
from itertools import pairwise

from tabletrail.extract.lists.blocks import HEADINGS, INLINE, Block
from tabletrail.extract.lists.kinds import date_in, is_only_a_date
from tabletrail.extract.lists.outline import Outline

_IN_A_LINE = INLINE | {"br"}
LONGEST_LINE = 120
_MOST_BLOCKS_BEFORE = 40
_MOST_HEADINGS_BEFORE = 30


class Sections:
    """The headings of one page."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline

    def heading(self, record: Block) -> Block | None:
        """The nearest one above it that is not the heading of some other box. Above a heading, it outranks that."""
        for heading in self._above(record):
            boxes = (box for box in self._outline.ancestors(heading) if box.length > heading.length + LONGEST_LINE)
            outranks = record.tag not in HEADINGS or heading.tag < record.tag
            if outranks and next(boxes, self._outline.root).end > record.start:
                return heading
        return None

    def date(self, record: Block) -> str:
        """The date that stands alone just above it, or in its heading."""
        above = self._lines(max(0, record.start - _MOST_BLOCKS_BEFORE), record.start)[-1:]
        heading = self.heading(record)
        dates = [line.text for line in above if line.pieces == 1 and is_only_a_date(line.text)]
        return next(filter(None, map(date_in, [*dates, heading.text if heading else ""])), "")

    def dividers(self, records: list[Block]) -> list[list[Block | None]]:
        """For each level of heading that divides the records, widest first, the heading that each record is under."""
        gaps = [self._lines(one.end, other.start) if one.end < other.start else [] for one, other in pairwise(records)]
        if not any(gaps):
            return []
        first = self._lines(max(0, records[0].start - _MOST_BLOCKS_BEFORE), records[0].start)
        tags = sorted({line.tag for gap in gaps for line in gap if line.tag in HEADINGS})
        levels = [self._under_headings(records, gaps, tag) for tag in tags[-2:]]
        lasts = Counter(gap[-1].kind for gap in [first, *gaps] if gap and gap[-1].tag not in HEADINGS)
        for kind, count in lasts.most_common(1):
            if count > 1 and 2 * count > sum(map(bool, gaps)):
                level = _carried([gap[-1:] for gap in [first, *gaps]], kind)
                # Lines that are written as the records are, and leave the first of them out, are remarks.
                if level[0] or kind != records[0].kind or (level[-1] and date_in(level[-1].text)):
                    levels.append(level)
        return levels

    def _above(self, record: Block) -> list[Block]:
        """The headings before it, nearest first."""
        headings = self._outline.headings
        at = bisect_left(headings, record.start, key=lambda heading: heading.start)
        return headings[max(0, at - _MOST_HEADINGS_BEFORE) : at][::-1]

    def _under_headings(self, records: list[Block], gaps: list[list[Block]], tag: str) -> list[Block | None]:
        above = next((heading for heading in self._above(records[0]) if heading.tag <= tag), None)
        found = []
        for gap in [[], *gaps]:
            above = next((line for line in reversed(gap) if line.tag in HEADINGS and line.tag <= tag), above)
            found.append(above if above and above.tag == tag else None)
        return found

    def _lines(self, start: int, end: int) -> list[Block]:
        """The short texts in this stretch of the page, each as the widest element that holds only its line."""
        blocks, found = self._outline.blocks, []
        while start < end:
            block = blocks[start]
            if block.end <= end and is_line(block):
                if block.pieces and block.length <= LONGEST_LINE:
                    found.append(block)
                start = block.end
            else:
                start += 1
        return found


def is_line(block: Block) -> bool:
    return block.tag in HEADINGS or block.pieces == 1 or all(child.tag in _IN_A_LINE for child in block.children)


def _carried(gaps: list[list[Block]], kind: str) -> list[Block | None]:
    found: list[Block | None] = []
    above = None
    for gap in gaps:
        if gap:
            above = gap[0] if gap[0].kind == kind or date_in(gap[0].text) else None
        found.append(above)
    return found
