"""Tells unlabelled values apart by where they stand, so that one place holds the same field on every page."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from tabletrail.extract.fields.labels import PROSE_LENGTH, Recurrence
from tabletrail.extract.lists.kinds import kind_of
from tabletrail.extract.model import Line

_MOST_FIXED = 6
_SHORTEST_PROSE = 120
_MOST_VALUES = 20


class Place(NamedTuple):
    path: str
    after: str = ""
    """Where a page has the path in several places, the nearest text before this one that all pages have."""
    which: str = ""
    """Among several lines there, this one's position or kind."""


PROSE = Place("prose")
Free = list[tuple[int, Line]]
"""The lines that no label has claimed, each with its position on the page."""


class Places:
    def __init__(self, pages: Sequence[tuple[Sequence[Line], Free]], recurrence: Recurrence) -> None:
        self._recurrence = recurrence
        self._prose_path = self._longest_varying([free for _, free in pages])
        runs: dict[str, list[int]] = defaultdict(list)
        for _, free in pages:
            for path, count in Counter(run[0][1].path for run in _runs(free)).items():
                runs[path].append(count)
        self._scattered = {path for path, counts in runs.items() if median(counts) > 1}
        sizes: dict[Place, Counter[int]] = defaultdict(Counter)
        for lines, free in pages:
            for place, group in self._groups(lines, free).items():
                sizes[place][len(group)] += 1
        self._fixed = {
            place: size
            for place, counts in sizes.items()
            for size, count in counts.most_common(1)
            if 1 < size <= _MOST_FIXED and count >= 0.8 * counts.total()
        }
        """The places that nearly always have the same number of lines, which are then separate fields."""

    def values(self, lines: Sequence[Line], free: Free) -> Iterator[tuple[Place, Free]]:
        if prose := self._prose(free):
            yield PROSE, prose
            free = [(at, line) for at, line in free if not prose[0][0] <= at <= prose[-1][0]]
        for place, group in self._groups(lines, free).items():
            kinds = [kind_of(line.text) for _, line in group]
            if place in self._fixed:
                # Where a line is missing, the others would move up into the wrong fields.
                if len(group) == self._fixed[place]:
                    yield from ((place._replace(which=str(n)), [each]) for n, each in enumerate(group))
            elif len(_runs(group)) == 1 and len(group) <= _MOST_VALUES:
                for kind in dict.fromkeys(kinds) if len(set(kinds)) > 1 else ():
                    yield (
                        place._replace(which=kind),
                        [each for each, own in zip(group, kinds, strict=True) if own == kind],
                    )
                if len(set(kinds)) == 1:
                    yield place, group

    def _groups(self, lines: Sequence[Line], free: Free) -> dict[Place, Free]:
        groups: dict[Place, Free] = defaultdict(list)
        unclaimed, after = dict(free), ""
        for at, line in enumerate(lines):
            if self._recurrence.share(line.text) >= 0.95:
                after = line.text
            elif at in unclaimed:
                groups[Place(line.path, after if line.path in self._scattered else "")].append((at, line))
        return groups

    def _longest_varying(self, pages: list[Free]) -> str:
        lengths: dict[str, list[int]] = defaultdict(lambda: [0] * len(pages))
        for number, free in enumerate(pages):
            for _, line in free:
                if len(line.text) >= PROSE_LENGTH and not line.link and not self._recurrence.is_standard(line.text):
                    lengths[line.path][number] += len(line.text)
        path = max(lengths, key=lambda path: median(lengths[path]), default="")
        return path if path and median(lengths[path]) >= _SHORTEST_PROSE else ""

    def _prose(self, free: Free) -> Free:
        """The heaviest stretch of paragraphs in one element, with the subheadings and lists between them."""
        stretches: list[Free] = [[]]
        between: Free = []
        for at, line in free:
            current = stretches[-1]
            if current and line.shared < current[0][1].depth - 1:
                stretches.append(current := [])
            if line.path == self._prose_path and not self._recurrence.is_standard(line.text):
                current += [*between, (at, line)] if current else [(at, line)]
                between = []
            elif current:
                between.append((at, line))
            else:
                between = []
        prose = max(stretches, key=lambda stretch: sum(len(line.text) for _, line in stretch))
        # A first paragraph often has a class of its own, or no element at all.
        at, first = prose[0] if prose else (0, None)
        before = dict(free).get(at - 1)
        is_lead = before and first and first.shared >= first.depth - 1 and len(before.text) >= PROSE_LENGTH
        return [(at - 1, before), *prose] if before and is_lead else prose


def _runs(free: Free) -> list[Free]:
    """Lines of one path that follow each other."""
    runs: list[Free] = []
    for at, line in free:
        if runs and runs[-1][-1][0] == at - 1 and runs[-1][-1][1].path == line.path:
            runs[-1].append((at, line))
        else:
            runs.append([(at, line)])
    return runs
