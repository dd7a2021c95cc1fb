"""The events in a month's grid. Each is a record, with the date of its cell."""

import re
from collections import Counter
from datetime import date, timedelta

from tabletrail.extract.lists.blocks import INLINE, TEXT, Block, run_of
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.values import Evidence, convert, decide

_DAYS = frozenset(f"{day:{width}}" for day in range(1, 32) for width in ("", "02"))
_MONTH = re.compile(r"[^\W\d]{3,12}\.?,? (?:de )?(?:19|20)\d\d")
_CALENDAR = re.compile(r"calend|kalend|month", re.IGNORECASE)
_WEEK, _SHORTEST_MONTH, _MOST_CELLS = 7, 28, 42
_MOST_BLOCKS_BEFORE = 150


def month_events(outline: Outline, language: str) -> dict[Block, str]:
    """Each event of the page's first month's grid, with its date."""
    numbers: dict[str, list[Block]] = {}
    for block in outline.blocks:
        if block.tag == TEXT and block.text in _DAYS:
            numbers.setdefault(outline.blocks[block.parent].tag, []).append(block)
    if sum(map(len, numbers.values())) < _SHORTEST_MONTH:
        return {}
    for days in (*numbers.values(), sorted((day for each in numbers.values() for day in each), key=lambda d: d.start)):
        if month := _month(days):
            grid, first = month
            cells = _cells(grid, outline)
            if _is_grid(cells, outline) and (start := _first_date(cells[0], outline, language)):
                return {event: str(start + timedelta(at - first)) for at, event in _events(cells, grid, outline)}
    return {}


def _month(numbers: list[Block]) -> tuple[list[Block], int] | None:
    """The days from 1 to the month's end, with those of the months on either side, and the place of its first."""
    values = [int(block.text) for block in numbers]
    for first in range(len(values)):
        if values[first] == 1 and values[first : first + _SHORTEST_MONTH] == list(range(1, _SHORTEST_MONTH + 1)):
            start, end = first, first + _SHORTEST_MONTH
            while start and first - start < _WEEK and _follows(values[start - 1], values[start]):
                start -= 1
            while end < min(len(values), start + _MOST_CELLS) and _follows(values[end - 1], values[end]):
                end += 1
            return numbers[start:end], first - start
    return None


def _follows(day: int, next_day: int) -> bool:
    return next_day == day + 1 or (next_day == 1 and day >= _SHORTEST_MONTH)


def _cells(days: list[Block], outline: Outline) -> list[Block]:
    """The widest element around each number that holds no other."""
    around = [[day, *outline.ancestors(day)] for day in days]
    holders = Counter(block for blocks in around for block in blocks)
    return [[block for block in blocks if holders[block] == 1 and block.tag != "tr"][-1] for blocks in around]


def _is_grid(cells: list[Block], outline: Outline) -> bool:
    """A top thirty is numbered too, but it is not set out by weeks, nor called a calendar."""
    if max(Counter(cell.parent for cell in cells).values()) == _WEEK:
        return True
    return any(_CALENDAR.search(block.classes) for block in (cells[_WEEK], *outline.ancestors(cells[_WEEK])[:2]))


def _events(cells: list[Block], days: list[Block], outline: Outline) -> list[tuple[int, Block]]:
    """The elements that some day has several of, if they hold the text; else all that each day holds."""
    contents = [_beside(day, cell) for day, cell in zip(days, cells, strict=True)]
    inside = [
        (at, block)
        for at, blocks in enumerate(contents)
        for each in blocks
        for block in outline.blocks[each.start : each.end]
        if block.pieces and (block.tag not in INLINE or block.href)
    ]
    whole = sum(block.length for blocks in contents for block in blocks)
    for (kind, _), count in Counter((block.kind, block.parent) for _, block in inside).items():
        if count > 1:
            events = [(at, block) for at, block in inside if block.kind == kind]
            if 0.8 * whole <= sum(block.length for _, block in events) <= whole:
                return events
    return [(at, blocks[0] if len(blocks) == 1 else run_of(blocks)) for at, blocks in enumerate(contents) if blocks]


def _beside(day: Block, cell: Block) -> list[Block]:
    """What follows the day's number in its cell."""
    if after := [child for child in cell.children if child.start > day.start and child.pieces]:
        return [child for child in cell.children if after[0].start <= child.start <= after[-1].start]
    return next((_beside(day, child) for child in cell.children if child.start <= day.start < child.end), [])


def _first_date(cell: Block, outline: Outline, language: str) -> date | None:
    """The first of the month that is named above the grid."""
    before = outline.blocks[max(0, cell.start - _MOST_BLOCKS_BEFORE) : cell.start]
    # Links above a calendar name the months on either side.
    texts = (block.text for block in reversed(before) if block.tag == TEXT and not outline.blocks[block.parent].href)
    for month in filter(None, map(_MONTH.search, texts)):
        cells = [f"1 {month[0].replace(',', '')}"]
        kind = decide(Evidence.enough_of(cells), language=language)
        if kind.sql == "date" and (value := convert(kind, cells).values[0]):
            return date.fromisoformat(value)
    return None
