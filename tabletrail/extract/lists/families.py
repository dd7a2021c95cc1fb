"""Groups a page's like blocks, level by level.

The children of all the members of a family are grouped together, so a list may span grid rows or dated sections.
"""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from tabletrail.extract.lists.blocks import BREAKS, RUN, TEXT, Block
from tabletrail.extract.lists.runs import cut_into_runs

_MOST_COMPARED = 12
"""A block is compared with this many of the latest groups, which keeps the work linear."""


class Family(Struct, eq=False):
    members: list[Block]
    """In document order."""
    repeats: bool
    """Whether some of them are siblings."""
    inner: "list[Family]"


def families(parents: list[Block]) -> list[Family]:
    """The families of the children of `parents`, each with those further in."""
    rows = [list(parent.children) for parent in parents if parent.pieces > 1]
    groups = alike(child for row in rows for child in row)
    if with_runs := cut_into_runs(rows, groups):
        rows = with_runs
        groups = alike(child for row in rows for child in row)
    row_of = {child: number for number, row in enumerate(rows) for child in row} if len(rows) > 1 else {}
    found = []
    for members in groups:
        if members[0].tag != TEXT and members[0].tag not in BREAKS:
            repeats = len(members) > (len({row_of[member] for member in members}) if row_of else 1)
            inner = families(members) if any(member.pieces > 1 for member in members) else []
            if repeats or inner:
                found.append(Family(members, repeats, inner))
    return found


def alike(blocks: Iterable[Block]) -> list[list[Block]]:
    """Groups of blocks that one part of a template could have made, in the order of their first members."""
    groups: list[list[Block]] = []
    by_tag: dict[str, list[list[Block]]] = {}
    by_form: dict[tuple[str, int], list[Block]] = {}
    for block in blocks:
        group = by_form.get((block.kind, block.shape))
        if group is None:
            rivals = by_tag.setdefault(block.tag, [])
            likeness, group = 0.0, None
            for rival in rivals[-_MOST_COMPARED:]:
                if (found := max(similarity(block, rival[0]), similarity(block, rival[-1]))) > likeness:
                    likeness, group = found, rival
            if group is None or likeness < 0.5:
                groups.append(group := [])
                rivals.append(group)
            by_form[block.kind, block.shape] = group
        group.append(block)
    return groups


def similarity(one: Block, other: Block) -> float:
    """From 0 to 1, by the kinds of element that both hold. Blocks of one tag are alike from 0.5."""
    shared, either = (one.shape & other.shape).bit_count(), (one.shape | other.shape).bit_count()
    if one.kind != other.kind and not _share_a_class(one, other):
        # Classes such as "odd" and "even" differ, so enough likeness within outweighs them.
        return shared / (either + (0.5 if one.tag in ("li", "tr") else 2)) - 0.1 if either else 0
    if one.kind != one.tag or one.tag in ("li", "article", "dl", RUN):
        return (shared + 1) / (either + 1) + 0.2
    return (shared + 1) / (either + 1)


def _share_a_class(one: Block, other: Block) -> bool:
    names = Counter(one.classes.split() + other.classes.split())
    return 2 * sum(uses > 1 for uses in names.values()) >= len(names) > 0
