"""Finds the simplest cut that takes the examples' values out of their nodes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, product

from msgspec.structs import replace

from tabletrail.extract.tagger.cuts import NUMBER, Cut, shape_of
from tabletrail.extract.tagger.learn.matching import Occurrence, folded

_TOKEN = re.compile(r"[^\S\n]*(?:\w+|[^\w ])")
_SEPARATORS = (",", ";", "|", "/", "·", "•", "\n", " - ", " – ", "、", "，")
_MARK_TOKENS, _MARKS_TRIED, _LONGEST_MARK = 3, 5, 60
_PIECES = (None, 0, -1, 1, -2, 2, -3)
_MOST_TEXTS = 60

Goals = dict[str, set[str]]
"""The folded values to be had from each text."""


def best_cut(occurrences: list[Occurrence]) -> Cut:
    if all(each.is_whole for each in occurrences):
        return Cut()
    by_text: dict[str, list[Occurrence]] = defaultdict(list)
    for each in occurrences:
        by_text[each.text].append(each)
    groups = [sorted(group, key=lambda each: each.span) for group in by_text.values()][:_MOST_TEXTS]
    goals = {group[0].text: {each.value for each in group} for group in groups}
    # Where all the texts end alike, the end is the template's, and it is the value that may hold one more comma.
    is_tail_fixed = len({group[0].text.split()[-1] for group in groups}) == 1 < len(groups)
    # A step has to mend more than chance would, and of two cuts that fit, the simpler carries over better.
    return max(_cuts(groups), key=lambda cut: _fit(cut, goals) - 0.004 * _cost(cut, is_tail_fixed))


def _cuts(groups: list[list[Occurrence]]) -> Iterator[Cut]:
    befores = [group[0].text[: group[0].span[0]] for group in groups]
    afters = [group[0].text[group[-1].span[1] :] for group in groups]
    starts = [Cut(), *(Cut(mark, after_optional=o) for mark in _marks(befores, -1) for o in (False, True))]
    ends = [("", 0), *_ends(afters)]
    for start, (until, count), (separators, shape) in product(starts, ends, _divisions(groups)):
        for piece in _PIECES if separators or shape else (None,):
            yield replace(start, until=until, from_end=count, separators=separators, shape=shape, piece=piece)


def _ends(afters: list[str]) -> Iterator[tuple[str, int]]:
    for mark in _marks(afters, 1):
        usual = Counter(after.count(mark) for after in afters if mark in after).most_common(1)[0][0]
        yield from ((mark, 0), (mark, min(usual, 9)))


def _marks(texts: list[str], direction: int) -> list[str]:
    """The words and signs that most often stand next to the values, on one side."""
    counts: Counter[str] = Counter()
    for text in texts:
        tokens = _TOKEN.findall(text)[::direction][:_MARK_TOKENS]
        marks = ["".join(tokens[:size][::direction]) for size in range(1, len(tokens) + 1)]
        # With its space, " -" is told from a hyphen in the value.
        counts.update(mark for mark in marks if len(mark) <= _LONGEST_MARK)
    return [mark for mark, count in counts.most_common(_MARKS_TRIED) if count > 1 or _may_recur(mark, texts)]


def _may_recur(mark: str, texts: list[str]) -> bool:
    """For a mark that was seen once."""
    return not any(map(str.isdigit if len(texts) == 1 else str.isalnum, mark))


def _divisions(groups: list[list[Occurrence]]) -> list[tuple[tuple[str, ...], str]]:
    """Ways to divide a text: by separators, or by the shape of its values."""
    gaps = {a.text[a.span[1] : b.span[0]] for group in groups for a, b in pairwise(group)}
    between = tuple(sorted(set(_separators(gaps)), key=lambda mark: (-len(mark), mark))[:8])
    singles = [(mark,) for mark in _SEPARATORS if 2 * sum(mark in group[0].text for group in groups) >= len(groups)]
    shapes = Counter(shape_of(each.text[slice(*each.span)]) for group in groups for each in group)
    return [
        ((), ""),
        *((separators, "") for separators in dict.fromkeys([between, *singles[:3]]) if separators),
        *(((), shape) for shape, _ in shapes.most_common(1) if len(shape) <= _LONGEST_MARK),
    ]


def _separators(gaps: Iterable[str]) -> Iterator[str]:
    for gap in gaps:
        if gap.strip(" ") in _SEPARATORS:
            yield gap.strip(" ")
        elif 0 < len(gap) <= 8:
            yield gap


def _fit(cut: Cut, goals: Goals) -> float:
    right = total = 0
    for text, goal in goals.items():
        got = {folded(value) for value in cut.values(text)}
        right += 2 * len(got & goal)
        total += len(got) + len(goal)
    return right / total


def _cost(cut: Cut, is_tail_fixed: bool) -> float:
    """A word is a surer mark than a sign, and a number is a surer shape than a count of words."""
    marks = [mark for mark in (cut.after, cut.until) if mark]
    costs = [1 + 0.01 * len(mark) + (0 if any(map(str.isalpha, mark)) else 0.2) for mark in marks]
    if cut.shape:
        costs.append(1.5 if NUMBER in cut.shape else 4)
    if cut.piece is not None:
        costs.append(1 + 0.1 * abs(cut.piece))
    if cut.from_end:
        costs.append(-0.1 if is_tail_fixed else 0.1)
    return sum(costs) + (1 if cut.separators else 0) + (0.1 if cut.after_optional else 0)
