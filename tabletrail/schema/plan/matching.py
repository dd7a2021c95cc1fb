"""Decides which published row each row of a run continues, where its key alone does not settle that.

A key can pass to another thing: a link such as `?row=4` names a place in a list, and namesakes are told apart by their
order. So keys are checked against the rows' values.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import eq

from msgspec import Struct

_MOST_COMPARISONS = 2500
"""Among namesakes. Beyond this they are paired by key and order."""


class RowDigest(Struct, eq=False, gc=False):
    """What matching needs to know of a row. Values are hashed."""

    id: int
    """A published row's `_id`, or a new row's number in this run."""
    key: str
    parent: str
    name: str
    """The values that identify it within its parent."""
    cells: list[int]
    place: str
    """The stored table and the row in it."""
    removed: bool = False
    """An earlier run removed it, so these are its last values."""

    @property
    def label(self) -> tuple[str, str]:
        return self.parent, self.name


Pairs = dict[RowDigest, RowDigest]
"""Published rows, and the new rows that continue them."""


@dataclass(frozen=True)
class KeyFacts:
    """What is known of a relation's keys in this run."""

    from_links: bool
    """They come from links or pages, and so outlast a change of every value."""
    redefined: bool
    """They are computed in another way than the published ones."""
    mostly_new: bool
    """As when the site has changed all its addresses."""
    parents_shifted: bool


def match(old: Sequence[RowDigest], new: Sequence[RowDigest], keys: KeyFacts) -> tuple[Pairs, bool]:
    """Pairs the rows that are not plainly unchanged. Also says whether links have passed to other rows."""
    current = [row for row in old if not row.removed]
    by_label = pair_by(lambda row: row.label, current, new)
    shifted = keys.parents_shifted or (keys.from_links and _have_shifted(by_label, current, new))
    pairs: Pairs = {}

    def add(by: Callable[[RowDigest], Hashable], fits: Callable[[RowDigest, RowDigest], bool]) -> None:
        taken = set(pairs.values())
        found = pair_by(by, [row for row in old if row not in pairs], [row for row in new if row not in taken])
        pairs.update((was, now) for was, now in found.items() if fits(was, now))

    if keys.redefined:
        add(lambda row: row.place, lambda was, now: not was.removed)
    if shifted or not keys.from_links:
        add(lambda row: row.label, lambda was, now: True)
    add(lambda row: row.key, lambda was, now: not (shifted or was.removed) or _could_be(was, now))
    # A row that has lost its key to another can be found by its values alone.
    add(lambda row: row.label, lambda was, now: keys.redefined or not was.key)
    if keys.mostly_new:
        add(lambda row: (row.parent, *row.cells), lambda was, now: bool(was.parent or was.cells))
    return pairs, shifted


def pair_by(by: Callable[[RowDigest], Hashable], old: Sequence[RowDigest], new: Sequence[RowDigest]) -> Pairs:
    """Pairs rows that agree in `by`. Where several do, those that are most alike."""
    groups: dict[Hashable, tuple[list[RowDigest], list[RowDigest]]] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((old, new)):
        for row in rows:
            groups[by(row)][side].append(row)
    pairs: Pairs = {}
    for olds, news in groups.values():
        if len(olds) == len(news) == 1:
            pairs[olds[0]] = news[0]
        elif olds and news:
            pairs |= _pair_namesakes(olds, news)
    return pairs


def _pair_namesakes(olds: list[RowDigest], news: list[RowDigest]) -> Pairs:
    if len(olds) * len(news) <= _MOST_COMPARISONS:
        candidates = [(was, now) for was in olds for now in news]
        candidates.sort(key=lambda pair: (-likeness(*pair), pair[0].removed, pair[0].key != pair[1].key))
    else:
        by_key, by_cells = {row.key: row for row in news}, {tuple(row.cells): row for row in news}
        candidates = [(was, by_cells[tuple(was.cells)]) for was in olds if tuple(was.cells) in by_cells]
        candidates += [(was, by_key[was.key]) for was in olds if was.key in by_key]
    pairs: Pairs = {}
    taken = set()
    for was, now in candidates:
        if was not in pairs and now not in taken:
            pairs[was] = now
            taken.add(now)
    rest = [row for row in olds if row not in pairs], [row for row in news if row not in taken]
    return pairs | dict(zip(*rest, strict=False))


def _have_shifted(by_label: Pairs, old: Sequence[RowDigest], new: Sequence[RowDigest]) -> bool:
    """Whether rows have taken over each other's keys. One such row among many that changed otherwise is chance."""
    old_holders, new_holders = {row.key: row for row in old}, {row.key: row for row in new}

    def is_displaced(was: RowDigest, now: RowDigest) -> bool:
        rivals = (was, new_holders.get(was.key)), (now, old_holders.get(now.key))
        return any(
            holder and holder.label != row.label and likeness(was, now) >= likeness(row, holder)
            for row, holder in rivals
        )

    displaced = sum(is_displaced(was, now) for was, now in by_label.items())
    relabelled = sum(row.key in new_holders and new_holders[row.key].label != row.label for row in old)
    return displaced > 0 and 3 * displaced >= relabelled


def _could_be(was: RowDigest, now: RowDigest) -> bool:
    return was.parent == now.parent and (was.name == now.name or likeness(was, now) > 0.5)


def likeness(one: RowDigest, other: RowDigest) -> float:
    """The share of their cells that are equal."""
    return sum(map(eq, one.cells, other.cells)) / len(one.cells) if one.cells else 1
