"""Finds the one-line records among a list's longer ones, such as "Withdrawn".

They have too little markup to be grouped with the others, so they are known by standing where a record would.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from tabletrail.extract.lists.blocks import COLONS, HEADINGS, INLINE, RUN, TEXT, Block, lines, run_of, siblings_of
from tabletrail.extract.lists.columns import ListColumn
from tabletrail.extract.lists.headers import texts
from tabletrail.extract.lists.kinds import date_in, is_only_a_date, kind_of
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.lists.sections import LONGEST_LINE, is_line

_ITEM_TAGS = ("li", "article")
_NO_RECORD = re.compile(r"head|title|label|divid|separat|group|section|categor|letter|more|promo|advert|\bads?\b")


def one_line_records(records: list[Block], outline: Outline) -> set[Block]:
    like = records[len(records) // 2]
    if len(records) < (3 if _is_marked(like) else 4) or like.pieces < 2 or like.tag in INLINE:
        return set()
    classes = {record.classes for record in records}
    by_form: dict[object, list[tuple[Block, str]]] = defaultdict(list)
    beside = [(line, place) for line, place in _beside(records, outline) if line.length <= LONGEST_LINE]
    dated = {line: place for line, place in beside if any(map(date_in, texts(line, outline)))}
    dated_headings = dated if "before" in dated.values() else {}
    for line, place in beside:
        has_class = line.classes in classes or _has_a_like_class(line, like)
        if has_class and line not in dated_headings and _may_be_a_record(line, like):
            by_form[line.classes, line.shape, _markup(line)].append((line, place))
    found = {
        line
        for alike in by_form.values()
        if not _are_headings(alike)
        for line, place in alike
        # At either end of a list stand its title and its link to more.
        if place == "between" or (line.classes in classes and _is_marked(line) and not line.first_href)
    }
    return found if len(found) < len(records) else set()


def title_column(line: Block, columns: list[ListColumn]) -> ListColumn | None:
    """That of the records' titles, if the line is written as those are."""
    markup, start = _markup(line), 0 if line.tag == RUN else 1
    titles = (column for column in columns if column.header in ("title", "name") and markup and line.pieces == 1)
    return next((each for each in titles if markup == tuple(b.kind for b in each.path[start:])[: len(markup)]), None)


def _beside(records: list[Block], outline: Outline) -> Iterator[tuple[Block, str]]:
    """What stands `between` the records of each parent, just `before` them and just `after` them."""
    taken = {block for record in records for block in siblings_of(record)}
    for parent in {record.parent for record in records if record.parent >= 0}:
        siblings = list(outline.blocks[parent].children)
        if records[0].tag == RUN:
            siblings = [line[0] if not taken.isdisjoint(line[:1]) else run_of(line) for line in lines(siblings)]
        places = [at for at, block in enumerate(siblings) if block in taken]
        for one, other in pairwise(places):
            yield from ((block, "between") for block in siblings[one + 1 : other])
        if places:
            yield from ((block, "before") for block in siblings[: places[0]][-1:])
            yield from ((block, "after") for block in siblings[places[-1] + 1 :][:1])


def _may_be_a_record(line: Block, like: Block) -> bool:
    if line.tag != like.tag or not line.pieces or line.length < 3 or not _is_one_line(line):
        return False
    if line.text.endswith(COLONS) or is_only_a_date(line.text) or kind_of(line.text) == "year":
        return False
    if line.shape & ~like.shape and any(kind[:2] in HEADINGS for kind in _markup(line)):
        return False
    return not (like.prose and like.kind == "p")  # In a text, it would be a subheading or a short paragraph.


def _has_a_like_class(line: Block, like: Block) -> bool:
    """As `lot-withdrawn` and `lot sold` are like `lot`. An item may have any class that does not say otherwise."""
    usual, own = like.classes.split(), line.classes.split()
    is_like = line.tag in _ITEM_TAGS or any(name.startswith(first) for name in own for first in usual[:1])
    return is_like and not any(_NO_RECORD.search(name.lower()) for name in own if name not in usual)


def _is_one_line(block: Block) -> bool:
    inner = [child for child in block.children if child.length]
    return is_line(block) or (len(inner) == 1 and _is_one_line(inner[0]))


def _are_headings(alike: list[tuple[Block, str]]) -> bool:
    """Headings differ from each other, and the first records have one too."""
    return len({line.text for line, _ in alike}) == len(alike) > 1 and any(place == "before" for _, place in alike)


def _is_marked(block: Block) -> bool:
    """Whether its markup says that it is one of several."""
    return block.classes != "" or block.tag in _ITEM_TAGS


def _markup(line: Block) -> tuple[str, ...]:
    """The kinds of the elements around its first text."""
    child = next((child for child in line.children if child.pieces), None)
    return (child.kind, *_markup(child)) if child and child.tag != TEXT else ()
