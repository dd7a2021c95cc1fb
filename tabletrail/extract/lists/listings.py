"""Which families of like blocks are lists of records, and which only hold such lists or are no lists at all."""

from bisect import bisect_left
from functools import reduce
from operator import and_
from statistics import median_low

from msgspec import Struct

from tabletrail.extract.lists.blocks import COLONS, INLINE, RUN, Block, opens_with_link
from tabletrail.extract.lists.chrome import Chrome
from tabletrail.extract.lists.doubts import LABELLED_VALUES, doubt
from tabletrail.extract.lists.families import Family, similarity
from tabletrail.extract.lists.kinds import kind_of
from tabletrail.extract.lists.outline import Outline

_FULL_RECORD = 250
"""Text past this length makes a record no more of a record."""
_FIELD_WEIGHT = 15
"""Each field of a record counts as this many characters."""
_NEAR = 16
"""Things that are this many blocks apart stand together."""
_SAMPLE = 30


class Listing(Struct, eq=False):
    """A family that may be a list, and what was decided about it."""

    records: list[Block]
    weight: float
    """About how many characters of data it holds."""
    fields: int
    """How many texts its typical record has."""
    linked: float
    """The share of its records that have a link."""
    end: int
    """Where its last record ends."""
    is_paged: bool = False
    """Whether a pager follows it, which outweighs most doubts."""
    passed_over: str = ""
    """Why it gives no records, if it does not."""
    secondary: str = ""
    """Why it is not the page's main content, if it is not."""
    holds_tables: bool = False
    """Whether the data tables in its records are parts of them."""
    selector: str = ""
    name: str = ""
    """These two are given where they are not to be taken from the markup."""
    dates: list[str] = []
    """For the events of a calendar."""
    position: int | None = None
    """Its place among the page's lists, once it is read."""

    @property
    def is_main(self) -> bool:
        return not (self.passed_over or self.secondary)

    @property
    def is_linked(self) -> bool:
        return self.linked >= 0.8

    def overlaps(self, other: "Listing") -> bool:
        return self.records[0].start < other.end and other.records[0].start < self.end


def listing_of(records: list[Block]) -> Listing:
    fields = median_low([record.pieces for record in records])
    linked = sum(record.first_href != "" for record in records) / len(records)
    return Listing(records, _weight(records, fields, linked), fields, linked, records[-1].end)


def listings(families: list[Family], outline: Outline, chrome: Chrome) -> list[Listing]:
    """In document order."""
    found = [listing for family in families for listing in _best(family, outline, chrome)]
    return _merged(sorted(found, key=lambda listing: listing.records[0].start), outline)


def _best(family: Family, outline: Outline, chrome: Chrome) -> list[Listing]:
    """The family as one list, or else the lists inside its members."""
    inner = [listing for each in family.inner for listing in _best(each, outline, chrome)]
    own = _listing(family.members, outline, chrome) if family.repeats else None
    if own is None:
        return inner
    lists = [listing for listing in inner if not listing.passed_over and _is_varied(listing)]
    if own.passed_over == LABELLED_VALUES:
        return [own, *(each for each in lists if each.is_linked and not each.records[0].text.endswith(COLONS))]
    if own.passed_over:
        return [own, *lists]
    return inner if _only_holds(own, lists) else [own]


def _listing(members: list[Block], outline: Outline, chrome: Chrome) -> Listing | None:
    """None if they are too few, or too plain, to be worth a reason."""
    records = _without_notes(_trimmed([member for member in members if member.pieces]))
    if len(records) < 2:
        return None
    listing = listing_of(records)
    if listing.fields < 2:
        fewest = 5 if records[0].tag in INLINE else 3
        if len(records) < fewest or not (listing.is_linked or records[0].tag == "li"):
            return None
    length, link_length = sum(record.length for record in records), sum(record.linked for record in records)
    pagers = outline.pagers if length > _FULL_RECORD else []
    at = bisect_left(pagers, listing.end)
    listing.is_paged = at < len(pagers) and pagers[at] <= listing.end + _NEAR
    is_no_menu = listing.fields > 1 and link_length < 0.9 * length
    fills_page = length - link_length > 0.3 * outline.root.length
    title = outline.only_h1
    follows_title = title is not None and 0 <= records[0].start - title.end <= _NEAR
    is_content = (
        is_no_menu and len(records) > 4 and (fills_page or follows_title or (listing.is_paged and listing.is_linked))
    )
    if name := chrome.notes(records) or ("" if is_content else chrome.around(records)):
        listing.passed_over = f'it is in a part of the page that is marked "{name}"'
    else:
        sample = records[:: len(records) // _SAMPLE + 1]
        listing.passed_over = doubt(sample, len(records), listing.fields, listing.linked)
    return listing


def _without_notes(records: list[Block]) -> list[Block]:
    """A lone text among records of several is a heading or a note, unless it has their class."""
    if not records:
        return []
    middle, fields = records[len(records) // 2], median_low([record.pieces for record in records])
    if fields < 2 or (fields == 2 and not (middle.linked and middle.kind in ("p", RUN))):
        return records
    return [each for each in records if each.pieces > 1 or each.linked or _has_class_of(each, middle)]


def _has_class_of(block: Block, other: Block) -> bool:
    return block.classes != "" and block.classes == other.classes


def _weight(records: list[Block], fields: int, linked: float) -> float:
    """Text counts for more where it is cut into fields, has links, and recurs more than twice."""
    weight = float(sum(min(each.length, _FULL_RECORD) + _FIELD_WEIGHT * min(each.pieces - 1, 5) for each in records))
    if len(records) == 2:
        weight /= 3
    if fields < 2:
        return weight * (0.5 if linked >= 0.8 else 0.1)
    return weight if linked >= 0.5 else weight * 0.6


def _only_holds(outer: Listing, inner: list[Listing]) -> bool:
    """Whether the outer records are mere containers: sections, grid rows, or parts of the page's layout."""
    inner = [listing for listing in inner if listing.fields > 1 or listing.is_linked]
    held, count = [record for listing in inner for record in listing.records], len(outer.records)
    if not held:
        return False
    if count < 4 and sum(listing.weight for listing in inner) > 2 * outer.weight:
        return True
    own_pieces = sum(record.pieces for record in outer.records) - sum(record.pieces for record in held)
    own_links = sum(record.linked for record in outer.records) - sum(record.linked for record in held)
    # More than a heading is a record's own, and so are two parts that each has, such as the teams of a match.
    if own_pieces > 2.5 * count or (count > 3 and own_pieces >= count and len(held) == 2 * count):
        return False
    if own_pieces >= count and len(held) < 2 * count and held[0].tag in ("p", RUN):
        return False  # Some of the records have several paragraphs.
    if all(listing.fields < 2 for listing in inner):
        # Links that each record has, such as "Agenda" and "Minutes", are its fields. Those under a year are an archive.
        are_named = len({record.text for record in held}) > max(0.7 * len(held), 1.4 * count)
        are_years = all(kind_of(record.text) == "year" for record in outer.records[:_SAMPLE])
        return (are_named or are_years or len(held) > 4 * count) and own_links <= 5 * count
    if not own_links and len(held) > 2 * count and all(listing.is_linked for listing in inner):
        return True
    return sum(record.length for record in held) > 0.6 * sum(record.length for record in outer.records)


def _is_varied(listing: Listing) -> bool:
    """False for the parts of records: labelled values, tags, and lines of text."""
    records = listing.records
    firsts = len({record.text for record in records})
    if listing.fields < 2:
        return len({(record.first_href, record.text) for record in records}) > 0.7 * len(records)
    if _are_halves(records):
        return False
    is_once_in_each = len({(record.parent, record.text) for record in records}) > 0.9 * len(records)
    return (
        listing.fields > 2
        or all(map(opens_with_link, records[:_SAMPLE]))
        or firsts > 0.5 * len(records)
        or not is_once_in_each
    )


def _are_halves(blocks: list[Block]) -> bool:
    """Whether the first of them in each parent is unlike the rest, as the left side of a card is unlike its right."""
    firsts = {block.parent: block for block in reversed(blocks)}
    shapes = {block.shape for block in firsts.values()}
    others = [block.shape for block in blocks if firsts[block.parent] is not block]
    are_few = len(firsts) > 2 * len(shapes) and len(blocks) <= 3 * len(firsts)
    return are_few and 4 * sum(shape in shapes for shape in others) <= len(others)


def _trimmed(records: list[Block]) -> list[Block]:
    """Without a tool bar or a pager at either end, which has the records' tag but little else of theirs."""
    middle = records[1:-1][:_SAMPLE]
    if len(middle) < 3:
        return records
    usual = reduce(and_, (record.shape for record in middle))

    def belongs(record: Block) -> bool:
        has_parts = 2 * (record.shape & usual).bit_count() >= usual.bit_count()
        return has_parts or usual.bit_count() < 2 or (record.classes != "" and record.kind == middle[0].kind)

    start, end = 0 if belongs(records[0]) else 1, None if belongs(records[-1]) else -1
    return records[start:end]


def _merged(found: list[Listing], outline: Outline) -> list[Listing]:
    """Lists of like records are one list, wherever on the page they stand."""
    merged: list[Listing] = []
    by_kind: dict[tuple[str, str], Listing] = {}
    for listing in found:
        first = listing.records[0]
        other = by_kind.get((first.kind, listing.passed_over))
        if other and _continues(other, listing, outline):
            other.records += listing.records
            other.weight += listing.weight
            other.end = max(other.end, listing.end)
            other.is_paged |= listing.is_paged
        else:
            by_kind[first.kind, listing.passed_over] = listing
            merged.append(listing)
    for listing in merged:
        listing.records.sort(key=lambda record: record.start)
    return merged


def _continues(earlier: Listing, later: Listing, outline: Outline) -> bool:
    """A bare tag with little in it could be anything, so such lists must also stand together."""
    one, other = earlier.records[0], later.records[0]
    if similarity(one, other) <= 0.9 or (earlier.fields > 1) != (later.fields > 1):
        return False
    if earlier.fields < 2 and outline.blocks[one.parent].kind != outline.blocks[other.parent].kind:
        return False
    is_distinct = earlier.fields > 1 and (one.kind != one.tag or one.shape.bit_count() > 2)
    return is_distinct or other.start <= earlier.end + _NEAR
