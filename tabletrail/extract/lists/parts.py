"""Splits like blocks into their parts, and says which parts are the same field.

A label outranks a class, and a class outranks a position, since optional fields shift positions.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain

from msgspec import Struct

from tabletrail.extract.lists.blocks import BREAKS, INLINE, RUN, TEXT, Block, run_of
from tabletrail.extract.lists.families import alike
from tabletrail.extract.lists.inner_labels import cut_at_labels
from tabletrail.extract.lists.kinds import kind_of
from tabletrail.extract.lists.labels import Labels
from tabletrail.extract.lists.words import class_words, icon_of

Slot = list[tuple[int, Block]]
"""The blocks that stand at one place in a template, each with the number of its record."""

_Forms = Counter[tuple[str, ...]]
"""How many blocks have each sequence of children, by their keys."""

_KEYLESS = BREAKS | {TEXT, "sub", "sup"}
_WORDING = frozenset("a abbr b big code em font i mark nobr q s small span strong tt u".split())
_VAGUE = frozenset("badge button col column detail field icon info item link meta price row stat".split())
_DIVIDERS = frozenset("|·•")
_DIGITS = re.compile(r"\d+")
_FEW, _USUAL, _MOST, _NEARLY_ALL = 0.1, 0.6, 0.8, 0.95
"""Shares of a list's records."""
_MOST_POSITIONS = 12


class RecordPart(Struct):
    """One field of like blocks, or a group of fields."""

    slot: Slot
    label: str = ""
    repeats: bool = False
    """Whether a record has any number of it."""
    is_text: bool = False
    """Whether it is text that is not to be split further."""


def parts(slot: Slot, labels: Labels) -> list[RecordPart]:
    """In the order in which the records show them."""
    keys = _keys(slot)
    forms = Counter(tuple([keys.get(child, child.tag) for child in block.children]) for _, block in slot)
    is_free = _is_free_text(slot, forms)
    if unsteady := _wording_keys(forms, is_free=is_free):
        keys = {child: key for child, key in keys.items() if key not in unsteady}
    children, inner = cut_at_labels([block.children for _, block in slot])
    labels.known |= inner
    rows = [_segments(row, keys) for row in children]
    wording = {block for row in rows for block in row if block.tag in (TEXT, RUN)}
    found: dict[tuple[str, str], Slot] = defaultdict(list)
    for at, fields in enumerate(labels.attach(rows, is_free=is_free)):
        previous = ""
        for label, block in fields:
            # Text has no class, so it is known by the field before it.
            found[label, "" if label else keys.get(block) or f"after {previous}"].append((at, block))
            previous = label or keys.get(block) or previous
    result = []
    for (label, key), members in found.items():
        if label:
            result.append(RecordPart(members, label, is_text=all(block in wording for _, block in members)))
        elif key.startswith("after "):
            split = _dates_apart(members) if is_free else _told_apart(members, labels)
            result += [RecordPart(part.slot, is_text=True) for part in split]
        elif _are_items(members, slot):
            result.append(RecordPart(members, repeats=True))
        else:
            result += _told_apart(members, labels)
    result = _in_order(result)
    for part in result:
        part.slot = [(slot[at][0], block) for at, block in part.slot]
    return result


def _are_items(members: Slot, slot: Slot) -> bool:
    """Whether their parent is named for them, as `talks` is for each `talk`. There may be any number of them."""
    at, block = members[0]
    noun = class_words(block.kind)[1:]
    around = slot[at][1]
    holder = around.node.parent if around.tag == "tbody" else around.node
    plural = (holder.attributes.get("class") or "").lower().partition(" ")[0] if holder and around.tag != RUN else ""
    return bool(noun) and noun[0] not in _VAGUE and plural == f"{noun[0]}s" and noun[1:] in ((), ("item",))


def _keys(slot: Slot) -> dict[Block, str]:
    """Each child element's tag, with those of its classes that most records have there, or else its first.

    One class is enough if no sibling shares it. The others may vary, as `wide` does on a card that has no picture.
    """
    elements = [[child for child in block.children if child.tag not in _KEYLESS] for _, block in slot]
    rows = [tuple([(each.tag, each.attributes.get("itemprop") or each.classes) for each in row]) for row in elements]
    uses: Counter[tuple[str, str]] = Counter()
    shared: set[tuple[str, str]] = set()
    for row, count in Counter(rows).items():
        times = Counter((tag, name) for tag, names in row for name in set(names.split()))
        uses.update(dict.fromkeys(times, count))
        shared.update(name for name in times if times[name] > 1)
    keys = {}
    for tag, names in {written for row in rows for written in row}:
        usual = [name for name in names.split() if uses[tag, name] >= _USUAL * len(slot)]
        own = sorted((-uses[tag, name], name) for name in usual if (tag, name) not in shared)
        keys[tag, names] = ".".join([tag, *([own[0][1]] if own else usual or _DIGITS.sub("", names).split()[:1])])
    return {child: keys[written] for child, written in zip(chain(*elements), chain(*rows), strict=True)}


def _is_free_text(slot: Slot, forms: _Forms) -> bool:
    """Whether an author wrote what these blocks hold: it is mostly prose, or text whose markup keeps changing."""
    if 2 * sum(block.own_prose for _, block in slot) > sum(block.length for _, block in slot):
        return True
    has_lines = sum(count for form, count in forms.items() if "br" in form or "p" in form)
    has_text = sum(count for form, count in forms.items() if TEXT in form or "p" in form)
    return len(forms) > max(3, 0.3 * len(slot)) and has_text > 0.8 * len(slot) and has_lines > 0.2 * len(slot)


def _wording_keys(forms: _Forms, *, is_free: bool) -> set[str]:
    """The keys of the elements that come and go with the wording of a text, and so are no fields."""
    holders, several = Counter[str](), Counter[str]()
    for form, count in forms.items():
        for key, times in Counter(form).items():
            holders[key] += count
            several[key] += count if times > 1 else 0
    rare = {key for key, count in holders.items() if count < _USUAL * forms.total()}
    if is_free:
        return rare | {"p"} | {key for key in _WORDING if several[key] > 0.2 * forms.total()}
    return rare & _WORDING


def _segments(children: Sequence[Block], keys: dict[Block, str]) -> list[Block]:
    """The children, with the wording of each line as one block."""
    found: list[Block] = []
    wording: list[Block] = []
    for child in (*children, None):
        is_break = (
            child is None
            or child.tag in BREAKS
            or (child.tag != TEXT and child.length == 1 and child.text in _DIVIDERS)
        )
        if child and not is_break and child.tag in INLINE and child not in keys and not child.text.endswith(":"):
            wording.append(child)
            continue
        if any(each.pieces or not each.length for each in wording):
            found.append(wording[0] if len(wording) == 1 else run_of(wording))
        wording = []
        if child and not is_break:
            found.append(child)
    return found


def _told_apart(members: Slot, labels: Labels) -> list[RecordPart]:
    """Blocks of one key that a parent has several of are told apart by label; and then by position if every parent
    has as many, or else by icon, by shape and by kind of value first."""
    if _are_single(members):
        return [RecordPart(members)]
    found = []
    for group in _grouped(members, labels.leading(members)):
        groups = [group]
        if not _are_single(group) and not _usual_count(group, _NEARLY_ALL):
            for marks in (_icons, _shapes, _kinds):
                groups = [each for same in groups for each in _grouped(same, marks(same))]
        for each in groups:
            found += [RecordPart(each)] if _are_single(each) else _by_position(each)
    return found


def _are_single(members: Slot) -> bool:
    return len({at for at, _ in members}) == len(members)


def _usual_count(members: Slot, share: float) -> int:
    """How many of them that share of their parents have, if there is such a number."""
    counts = Counter(at for at, _ in members)
    [(usual, parents)] = Counter(counts.values()).most_common(1)
    return usual if parents >= share * len(counts) and 1 < usual <= _MOST_POSITIONS else 0


def _grouped(members: Slot, marks: Iterable[Hashable]) -> list[Slot]:
    groups: dict[Hashable, Slot] = defaultdict(list)
    for mark, member in zip(marks, members, strict=True):
        groups[mark].append(member)
    return list(groups.values())


def _icons(members: Slot) -> list[str]:
    return [icon_of(block.node) if block.pieces == 1 else "" for _, block in members]


def _shapes(members: Slot) -> list[int]:
    """The markup of prose is its author's, and says nothing."""
    blocks = [block for _, block in members]
    if any(block.own_prose for block in blocks):
        return [0] * len(blocks)
    numbers = {block: number for number, group in enumerate(alike(blocks)) for block in group}
    return [numbers[block] for block in blocks]


def _kinds(members: Slot) -> list[str]:
    """A name may look like a number or a code, so those do not count."""
    if _are_single(members):
        return [""] * len(members)
    kinds = (kind_of(block.text) if block.pieces == 1 else "" for _, block in members)
    return ["" if kind in ("number", "year", "code") else kind for kind in kinds]


def _dates_apart(lines: Slot) -> list[RecordPart]:
    """Free text stays together, but for a date that most records open it with."""
    firsts = dict(reversed(lines))
    dates = {block for block in firsts.values() if kind_of(block.text) == "date"}
    if len(dates) < _USUAL * len(firsts):
        return [RecordPart(lines)]
    slots = [line for line in lines if line[1] in dates], [line for line in lines if line[1] not in dates]
    return [RecordPart(slot) for slot in slots if slot]


def _by_position(members: Slot) -> list[RecordPart]:
    """One part for each position, or one that repeats if they are tags or records themselves.

    Where only a few records have several, those are joined, so that one odd record does not change the columns.
    """
    blocks, rows = [block for _, block in members], _grouped(members, (at for at, _ in members))
    if sum(len(row) > 1 for row in rows) < _FEW * len(rows):
        return [RecordPart(members)]
    repeated, usual = [RecordPart(members, repeats=True)], _usual_count(members, _MOST)
    are_plain = all(block.pieces == 1 for block in blocks)
    size = usual or (max(map(len, rows)) if are_plain and not any(block.linked for block in blocks) else 0)
    are_rich = all(block.pieces > 2 and (block.classes or block.tag in ("li", "tr")) for block in blocks)
    if not 0 < size <= _MOST_POSITIONS or all(block.prose for block in blocks):
        return repeated
    if size > 2 and are_rich and len(alike(blocks)) == 1:
        return repeated
    whole = [row for row in rows if len(row) == size]
    places = defaultdict(set)
    for text, place in {(block.text, place) for row in whole for place, (_, block) in enumerate(row)}:
        places[text].add(place)
    # Tags change places from record to record, and fields do not.
    may_be_tags = not usual or (are_plain and blocks[0].tag in ("a", "li"))
    if may_be_tags and any(len(seen) > 1 and not kind_of(text) for text, seen in places.items()):
        return repeated
    found = [RecordPart([]) for _ in range(size)]
    for row in rows:
        for member, place in zip(row, _positions(row, size, places), strict=True):
            found[place].slot.append(member)
    is_shown = len(whole) > 2 and any(_is_vocabulary(part.slot, len(rows)) for part in found)
    return found if usual or is_shown else repeated


def _positions(row: Slot, size: int, places: dict[str, set[int]]) -> Iterator[int]:
    """In a record that lacks a field, each value goes where the whole records have it."""
    place = -1
    for number, (_, block) in enumerate(row):
        room = range(place + 1, size - len(row) + number + 1)
        place = next((each for each in room if each in places.get(block.text, ())), min(place + 1, size - 1))
        yield place


def _is_vocabulary(slot: Slot, records: int) -> bool:
    """Whether every record has it, and with one of a few values, as a contract's type does."""
    return len(slot) == records >= 2 * len({block.text for _, block in slot})


def _in_order(found: list[RecordPart]) -> list[RecordPart]:
    """A part that the first record lacks goes after the part that it follows where it first appears."""
    starts: dict[int, list[tuple[int, int]]] = defaultdict(list)
    firsts = {part.slot[0][0] for part in found}
    for number, part in enumerate(found):
        for at, block in part.slot:
            if at in firsts:
                starts[at].append((block.start, number))
    ranks: dict[int, tuple[int, ...]] = {}
    for at in sorted(starts):
        rank: tuple[int, ...] = ()
        for place, (_, number) in enumerate(sorted(starts[at])):
            rank = ranks.setdefault(number, (*rank[:1], at, place) if at else (place,))
    return [found[number] for number in sorted(ranks, key=ranks.__getitem__)]
