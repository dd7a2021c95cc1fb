"""Which families of like blocks are lists of records, and which of those are the page's main content."""

from collections.abc import Collection
from statistics import median_low

from msgspec import Struct
from selectolax.lexbor import LexborNode

from tabletrail.extract.lists.families import Family, similarity
from tabletrail.extract.lists.outline import INLINE, RUN, Block, Outline
from tabletrail.extract.lists.words import class_words

_CHROME = frozenset(
    "ad ads advert advertisement aside banner blogroll breadcrumb breadcrumbs cloud complementary consent contentinfo "
    "cookie cookies crumbs dropdown facet facets filter filters foot footer header masthead megamenu menu menus modal "
    "nav navbar navbox navi navigation newsletter pager pagination paging popular popup recommendations recommended "
    "related share sharing side sidebar similar social sponsored submenu subnav tagcloud tags toc toolbar topbar "
    "trending".split()
)
_SHOWCASES = frozenset("carousel featured highlights slider slides slideshow swiper ticker".split())
"""Such a box mostly repeats some of the page's main list."""
_FULL_RECORD = 250
"""Text past this length makes a record no more of a record."""
_LEAST_SHARE = 0.4
"""A list is main content if it weighs this share of the heaviest."""


class Listing(Struct, eq=False):
    """A family that may be a list, and what was decided about it."""

    records: list[Block]
    weight: float
    """About how many characters of data it holds."""
    fields: int
    """How many texts its typical record has."""
    passed_over: str = ""
    """Why it gives no records, if it does not."""
    secondary: str = ""
    """Why it is not the page's main content, if it is not."""

    @property
    def is_main(self) -> bool:
        return not (self.passed_over or self.secondary)


def listings(outline: Outline, families: list[Family], tables: Collection[LexborNode]) -> list[Listing]:
    """In document order. `tables` are the page's data tables."""
    found = _merged([listing for family in families for listing in _best(family, outline)])
    content = [listing for listing in found if not listing.passed_over]
    table_length = sum(len(table.text(strip=True)) for table in tables) if content else 0
    heaviest = max((listing.weight for listing in content), default=0)
    in_lists = [record for listing in content if listing.fields > 1 for record in listing.records]
    for listing in content:
        if listing.weight < _LEAST_SHARE * heaviest:
            listing.secondary = "another list on the page is much larger"
        elif listing.weight * (2 if listing.fields > 1 else 0.5) < table_length:
            listing.secondary = "the page's tables hold more"
        elif listing.weight < _prose_around(listing, in_lists, outline):
            listing.secondary = "the page is mostly prose"
    return sorted(found, key=lambda listing: listing.records[0].start)


def _best(family: Family, outline: Outline) -> list[Listing]:
    """The family as one list, or else the lists inside its members."""
    inner = [listing for each in family.inner for listing in _best(each, outline)]
    own = _listing(family.members, outline) if family.repeats else None
    if own is None:
        return inner
    if _only_holds(own, [listing for listing in inner if not listing.passed_over]):
        return inner
    return [own, *inner] if own.passed_over and own.fields > 1 else [own]


def _listing(members: list[Block], outline: Outline) -> Listing | None:
    records = [member for member in members if member.pieces]
    if len(records) < 2:
        return None
    fields = median_low([record.pieces for record in records])
    linked = sum(record.linked > 0 for record in records) / len(records)
    if fields > 2 or (fields == 2 and linked > 0.8 and records[0].kind in ("p", RUN)):
        # A lone text among such records is a heading or a note.
        records = [record for record in records if record.pieces > 1 or record.linked]
    if len(records) < (2 if fields > 1 else 5 if records[0].tag in INLINE else 3):
        return None
    if fields < 2 and linked < 0.8 and records[0].tag != "li":
        return None
    listing = Listing(records, _weight(records, fields, linked), fields)
    length, prose = sum(record.length for record in records), sum(record.prose for record in records)
    names = _names_around(records[0], outline)
    if chrome := names & _CHROME:
        listing.passed_over = f'it is in a part of the page that is marked "{min(chrome)}"'
    elif prose > 0.6 * length and median_low([_short_pieces(record, outline) for record in records]) < 2:
        listing.passed_over = "it is running prose"
    elif median_low([record.length for record in records]) < 3:
        listing.passed_over = "its items are only numbers or letters"
    elif fields < 2 and 2 * len({record.text for record in records}) < len(records):
        listing.passed_over = "its items all say the same"
    elif len(records) < 5 and not _are_even(records):
        listing.passed_over = "its few items are too unlike each other"
    elif names & _SHOWCASES:
        listing.weight /= 4
    return listing


def _weight(records: list[Block], fields: int, linked: float) -> float:
    """Text counts for more where it is cut into fields, has links, and recurs more than twice."""
    weight = float(sum(min(record.length, _FULL_RECORD) + 15 * min(record.pieces - 1, 5) for record in records))
    if len(records) == 2:
        weight /= 3
    if fields < 2:
        return weight * (0.5 if linked >= 0.8 else 0.1)
    return weight if linked >= 0.5 else weight * 0.6


def _are_even(records: list[Block]) -> bool:
    """The columns of a page's layout may be written alike, but they hold different things."""
    pieces = [record.pieces - record.prose // 200 for record in records]
    shared, either = records[0].shape, 0
    for record in records:
        shared, either = shared & record.shape, either | record.shape
    return max(pieces) <= 2.5 * max(min(pieces), 2) and 2 * (shared.bit_count() + 1) >= either.bit_count()


def _short_pieces(record: Block, outline: Outline) -> int:
    """How many texts it has beside its prose, as far as that tells a teaser from a section. A link counts twice."""
    pending, count = [record], 0
    while pending and count < 2:
        block = pending.pop()
        if not block.prose:
            count += min(block.pieces, 1) + (block.linked > 0) if block.kind != "p" or block.linked else 0
        elif block.own_prose < block.length:
            pending += [child for child in block.children if not block.own_prose or child.tag != "#text"]
    return count


def _only_holds(outer: Listing, inner: list[Listing]) -> bool:
    """Whether the outer records are mere containers: sections, grid rows, or parts of the page's layout."""
    inner = [listing for listing in inner if _is_varied(listing)]
    held = [record for listing in inner for record in listing.records]
    if not held:
        return False
    if outer.passed_over or sum(listing.weight for listing in inner) > 2 * outer.weight:
        return True
    length = sum(record.length for record in outer.records)
    other_pieces = sum(record.pieces for record in outer.records) - sum(record.pieces for record in held)
    other_links = sum(record.linked for record in outer.records) - sum(record.linked for record in held)
    if all(listing.fields < 2 for listing in inner) and other_links > 5 * len(outer.records):
        return False
    return sum(record.length for record in held) > 0.6 * length and other_pieces <= 2.5 * len(outer.records)


def _is_varied(listing: Listing) -> bool:
    """False for the parts of records: labelled values, tags, and lines of text."""
    records = listing.records
    firsts = len({record.text for record in records})
    if listing.fields < 2:
        return all(record.linked for record in records[:3]) and firsts > 0.7 * len(records)
    if _are_halves(records):
        return False
    is_once_in_each = len({(record.parent, record.text) for record in records}) > 0.9 * len(records)
    return listing.fields > 2 or firsts > 0.5 * len(records) or not is_once_in_each


def _are_halves(blocks: list[Block]) -> bool:
    """Whether the first of them in each parent is unlike the rest, as the left side of a card is unlike its right."""
    firsts = {block.parent: block for block in reversed(blocks)}
    shapes = {block.shape for block in firsts.values()}
    return len(firsts) > 2 and all(block.shape not in shapes for block in blocks if firsts[block.parent] is not block)


def _names_around(record: Block, outline: Outline) -> set[str]:
    """The tags, roles and words of the elements that it is in. What holds most of the page is no part of it."""
    page = outline.root.length - outline.root.linked / 2
    names: set[str] = set()
    for block in outline.ancestors(record):
        if block.tag == "main" or block.length - block.linked / 2 > 0.6 * page:
            break
        get = block.attributes.get
        names.update((block.tag, get("role") or ""), class_words(block.classes), class_words(get("id") or ""))
    return names


def _merged(found: list[Listing]) -> list[Listing]:
    """Lists of like records are one list, wherever on the page they stand."""
    merged: list[Listing] = []
    by_kind: dict[tuple[str, str], Listing] = {}
    for listing in found:
        first = listing.records[0]
        other = by_kind.get((first.kind, listing.passed_over))
        if other and min(listing.fields, other.fields) > 1 and similarity(first, other.records[0]) > 0.9:
            other.records += listing.records
            other.weight += listing.weight
        else:
            by_kind[first.kind, listing.passed_over] = listing
            merged.append(listing)
    for listing in merged:
        listing.records.sort(key=lambda record: record.start)
    return merged


def _prose_around(listing: Listing, in_lists: list[Block], outline: Outline) -> float:
    """How much the prose outside all lists weighs against it. An article stands before the teasers that it offers."""
    start = listing.records[0].start
    before = 0
    for parent in outline.ancestors(listing.records[0]):
        before += sum(child.prose for child in parent.children if child.end <= start)
    before -= sum(record.prose for record in in_lists if record.end <= start)
    after = outline.root.prose - sum(record.prose for record in in_lists) - before
    return 4 * max(0, before - 500) + 0.5 * after
