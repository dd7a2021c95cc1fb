"""Tells apart the fields that share a label, and leaves out the labels of a list's entries."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from tabletrail.extract.fields.labels import Labelled
from tabletrail.extract.model import Line

_Use = tuple[str, str]
"""A label and its path."""


class LabelNames:
    def __init__(self, pages: Sequence[tuple[Sequence[Line], list[Labelled]]]) -> None:
        self._shared = {label for lines, pairs in pages for label, _ in _repeated(lines, pairs)}
        repeats = Counter(use for lines, pairs in pages for use in _repeated(lines, self._qualified(pairs)))
        self._listed = {use for use, count in repeats.items() if 4 * count > len(pages)}
        """Those that repeat on many pages belong to a list, even on a page where it has one entry."""

    def of_the_subject(self, lines: Sequence[Line], pairs: list[Labelled]) -> list[Labelled]:
        qualified = self._qualified(pairs)
        listed = self._listed | _repeated(lines, qualified)
        return [pair for pair in qualified if (pair.label, lines[pair.start].path) not in listed]

    def _qualified(self, pairs: list[Labelled]) -> list[Labelled]:
        """An owner's "Name" and an agent's each take the name of their section."""
        return [
            pair._replace(label=f"{pair.section} / {pair.label}")
            if pair.section and pair.label in self._shared
            else pair
            for pair in pairs
        ]


def _repeated(lines: Sequence[Line], pairs: list[Labelled]) -> set[_Use]:
    """The labels that have different values on one page."""
    values: dict[_Use, set[str]] = defaultdict(set)
    for pair in pairs:
        values[pair.label, lines[pair.start].path].add(pair.values[0].text)
    return {use for use, texts in values.items() if len(texts) > 1}
