"""Why a family of like blocks may be no list of records, from a sample of its members."""

from collections import Counter
from collections.abc import Iterator
from statistics import median_low

from tabletrail.extract.lists.blocks import COLONS, CONTROL, HEADINGS, INLINE, RUN, TEXT, Block, lines, opens_with_link
from tabletrail.extract.lists.kinds import kind_of
from tabletrail.extract.lists.words import class_words

LABELLED_VALUES = "it is a block of labelled values, which are the page's fields"
MOST_FIELDS = 80
"""A block with more texts than this is a whole section of a page."""

_FLOW = frozenset("blockquote ol p table ul".split())
_LONGEST_ENTRY = 400
"""A heading over more prose than this is a section of an article, and not an entry in a glossary."""
_LONGEST_ITEM = 1500
"""An item that is longer than this, and than all the others together, is an article among boxes."""
_MOST_LABELS = 30
_LONGEST_LABEL = 40
_MOST_TILES = 8


def doubt(sample: list[Block], count: int, fields: int, linked: float) -> str:
    """Nothing if there is none. `fields` is the typical number of texts, and `linked` the share that have a link."""
    length = median_low([record.length for record in sample])
    if length < 3 and not (linked > 0.8 and sample[0].classes and sample[0].shape and "page" not in sample[0].kind):
        return "its items are only numbers or letters"
    if fields < 2 and len({record.text for record in sample}) < 3:
        return "its items all say the same"
    if _is_a_fact_sheet(sample):
        return LABELLED_VALUES
    if sum(record.pieces for record in sample) > MOST_FIELDS * len(sample):
        return "its items are whole sections of the page"
    if linked < 0.8 and 2 * sum(record.shape & CONTROL > 0 for record in sample) >= len(sample):
        return "it is a form"
    if _are_labelled_values(sample, count, fields):
        return LABELLED_VALUES
    if _are_prose(sample, fields, length):
        return "it is running prose"
    return "" if _are_even(sample, fields) else "its items are too unlike each other"


def _is_a_fact_sheet(sample: list[Block]) -> bool:
    """Records have the same labels as each other. The sections of a fact sheet each have several of their own."""
    if len(sample) > _MOST_TILES and sum(record.pieces for record in sample) < 2 * _MOST_LABELS:
        return False
    labels = [set(_labels_in(record)) for record in sample]
    uses = Counter(label for each in labels for label in each)
    own = {label for label, count in uses.items() if count == 1}
    are_sections = len(sample) <= _MOST_TILES and all(labels) and not any(map(opens_with_link, sample))
    if are_sections and 3 * sum(len(each) > 1 and each <= own for each in labels) >= len(sample):
        return True
    return len(own) > max(_MOST_LABELS, 1.5 * len(sample), uses.total() / 2)


def _labels_in(block: Block) -> Iterator[str]:
    if block.pieces == 1 and block.length < _LONGEST_LABEL and (block.text.endswith(COLONS) or block.tag == "dt"):
        yield block.text
    elif block.pieces > 1:
        for child in block.children:
            yield from _labels_in(child)


def _are_labelled_values(sample: list[Block], count: int, fields: int) -> bool:
    """Whether each is one label with its value, or a figure with its caption."""
    if count > _MOST_LABELS:
        return False
    labelled = list(filter(_opens_with_label, sample))
    labels = {record.text for record in labelled if record.text.endswith(COLONS)}
    if len(labels) > max(2, 0.4 * len(sample)) and len({record.shape for record in sample}) > max(2, len(sample) / 3):
        return True  # The values may have any number of texts, if they are marked up in many ways.
    is_glossary = count > _MOST_TILES and 2 * sum(record.prose > 0 for record in sample) > count
    if fields > 3 or is_glossary:
        return False
    if len(labelled) >= 0.7 * len(sample):
        return fields < 3 or sample[0].children[0].tag == "dt"
    are_tiles = fields > 1 and count <= _MOST_TILES and not any(record.linked for record in sample)
    return are_tiles and all(record.tag != "li" and _is_tile(record) for record in sample)


def _opens_with_label(record: Block) -> bool:
    if opens_with_link(record) or record.text[0].isdigit():
        return False
    return record.children[0].tag in ("dt", "th") or any(colon in record.text[:40] for colon in ":：")


def _is_tile(record: Block) -> bool:
    """A figure with a label above or below it."""
    has_label = any("label" in class_words(child.classes) for child in record.children)
    return has_label or kind_of(record.text) == "number"


def _are_prose(sample: list[Block], fields: int, length: int) -> bool:
    whole = sum(record.length for record in sample)
    if 2 * sum(record.prose for record in sample) <= whole:
        return False
    first = sample[0]
    is_loose = first.tag == RUN and first.children[0].tag in HEADINGS
    is_long = whole > 2 * _LONGEST_ENTRY * len(sample) and 2 * sum(record.own_prose for record in sample) > whole
    if is_loose and is_long and 2 * first.children[0].linked < first.children[0].length:
        return True
    if fields == 2 and length < _LONGEST_ENTRY and len(sample) > (9 if is_loose else 4) and first.tag != "p":
        return False
    return median_low([_marked_fields(record) for record in sample]) < 2


def _marked_fields(block: Block) -> int:
    """How many fields it has that a section of an article would not. A link counts twice."""
    if not block.prose:
        if not block.pieces or block.tag in ("figure", "pre") or (block.kind in _FLOW and not _is_short_fact(block)):
            return 0
        has_more = 2 * block.linked > block.length or (block.pieces > 1 and block.tag not in HEADINGS)
        return 2 if has_more else 1
    count = 0
    for number, line in enumerate(lines(list(block.children))):
        if line[0].tag not in INLINE or not any(child.tag == TEXT for child in line) or not block.own_prose:
            count += sum(map(_marked_fields, line))
        elif number == 0 and line[0].tag != TEXT:
            count += sum(_marked_fields(child) for child in line[:2] if child.tag != TEXT)
        elif _is_short_fact(line[0]):
            count += 1
    return count


def _is_short_fact(block: Block) -> bool:
    return block.linked == block.length or ":" in block.text[:30] or kind_of(block.text) != ""


def _are_even(records: list[Block], fields: int) -> bool:
    """The boxes of a page's layout may be written alike, but they hold different things."""
    shared, either = records[0].shape, 0
    for record in records:
        shared, either = shared & record.shape, either | record.shape
    in_common = (shared.bit_count() + 1) / (either.bit_count() + 1)
    usual = sum(fields / 2 - 1 <= record.pieces <= 2 * fields + 1 + record.prose // 100 for record in records)
    longest = max(record.length for record in records)
    if longest > max(_LONGEST_ITEM, 0.6 * sum(record.length for record in records)):
        return in_common > 0.4 and shared.bit_count() > 5
    if len(records) < 5:
        return in_common >= 0.5 and (usual == len(records) or shared.bit_count() > 7)
    return usual > 0.7 * len(records) or shared.bit_count() > 4 or in_common > 0.6
