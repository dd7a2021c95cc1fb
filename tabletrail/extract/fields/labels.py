"""Pairs the labels in a page's lines with their values. A label is a short text that a template's pages repeat."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tabletrail.extract.model import Line

_PREFIX = re.compile(r"\W{0,3}([^\W\d][^:：\n]{0,39}?)\s?(?::\s|：)\s*(?=\S)")
_WORDS = re.compile(r"\W{0,3}[^\W\d](?:\D|\b\d{1,3}\b)*")
_FIGURE = re.compile(r"\W{0,3}\d.{0,24}")
_COLONS = (":", "：")
_HEADING = re.compile(r"(?:^| )(?:h[2-6]|dt|th|label|legend|summary)\b")
_LONGEST_LABEL, _MOST_WORDS = 45, 6
_MOST_WRAPPERS = 3
_MOST_LOOSE_LINES = 3
PROSE_LENGTH = 80


class Labelled(NamedTuple):
    label: str
    is_marked: bool
    """Whether a colon says that it is a label."""
    start: int
    end: int
    """The label and its value are `lines[start:end]`."""
    values: list[Line]


class Recurrence:
    """On what share of a template's pages each text stands, and which paths hold labels."""

    def __init__(self, pages: Sequence[Sequence[Line]]) -> None:
        self._pages = len(pages)
        self._counts = Counter(
            text for lines in pages for text in {text for line in lines for text in (line.text, line.text[: line.lead])}
        )
        lines = [line for lines in pages for line in lines if _could_label(line.text) and not line.link]
        sure = Counter(line.path for line in lines if line.text.endswith(_COLONS) or self.share(line.text) >= 0.8)
        total = Counter(line.path for lines in pages for line in lines)
        self._label_paths = {path for path, count in sure.items() if count >= 0.5 * total[path] > self._pages / 2}
        self._labels = Counter(label for lines in pages for label in {self.split(line)[0] for line in lines})

    def share(self, text: str) -> float:
        """Nothing recurs on one page."""
        count = self._counts[text]
        return count / self._pages if count > 1 else 0.0

    def knows(self, label: str) -> bool:
        """Whether several pages have the label, if there are several."""
        return self._pages == 1 or self._labels[label] > 1

    def split(self, line: Line) -> tuple[str, bool, str]:
        """A line's label, whether a colon marks it, and the rest of the line. The label is empty if it has none."""
        text = line.text
        if text.endswith(_COLONS) and _could_label(text):
            return text[:-1].strip(), True, ""
        if (found := _PREFIX.match(text)) and "h1" not in line.path and found[1].count(" ") < _MOST_WORDS:
            return found[1], True, text[found.end() :]
        if line.lead and _could_label(lead := text[: line.lead]):
            is_marked = lead.endswith(_COLONS) or text[line.lead :].lstrip().startswith(_COLONS)
            if is_marked or self.share(lead) >= 0.4:
                return lead.rstrip(":： "), is_marked, text[line.lead :].lstrip(":：–- \n")
        share = self.share(text)
        if share and not line.link and _could_label(text):
            if share >= 0.8 or line.path in self._label_paths or _HEADING.search(line.path):
                return text, False, ""
        return "", False, text


def labelled(lines: Sequence[Line], recurrence: Recurrence) -> Iterator[Labelled]:
    """Each label that has a value: beside it, after it, or above it as in a tile that shows one figure."""
    splits = list(map(recurrence.split, lines))
    free = 0
    for at, (label, is_marked, rest) in enumerate(splits):
        if not label or at < free:
            continue
        line, after = lines[at], lines[at + 1].shared if at + 1 < len(lines) else -1
        if rest:
            end = _end_of_wrapped(lines, splits, at)
            own = Line(line.path, rest, line.depth, line.shared, 0, line.link, line.parts)
            found = Labelled(label, is_marked, at, end, [own, *lines[at + 1 : end]])
        elif not is_marked and line.shared > after:
            is_tile = free < at and not splits[at - 1][0] and lines[at - 1].shared < line.shared
            if not (is_tile and _FIGURE.fullmatch(lines[at - 1].text)):
                continue
            found = Labelled(label, False, at - 1, at + 1, [lines[at - 1]])
        elif after >= line.depth - _MOST_WRAPPERS and (end := _end_of_value(lines, splits, at)) > at + 1:
            found = Labelled(label, is_marked, at, end, list(lines[at + 1 : end]))
        else:
            continue
        free = found.end
        yield found


_Splits = list[tuple[str, bool, str]]


def _end_of_wrapped(lines: Sequence[Line], splits: _Splits, at: int) -> int:
    """A value beside its label goes on over the next lines of its element, if a label or the element's end is near."""
    line, end = lines[at], at + 1
    while end < len(lines) and lines[end].shared == lines[end].depth == line.depth and not splits[end][0]:
        end += 1
    is_followed = end < len(lines) and splits[end][1] and lines[end].shared >= line.depth
    is_alone = line.shared < line.depth and (end == len(lines) or lines[end].shared < line.depth)
    return end if (is_followed or is_alone) and end - at <= _MOST_LOOSE_LINES + 1 else at + 1


def _end_of_value(lines: Sequence[Line], splits: _Splits, at: int) -> int:
    """The value is what follows the label in the element that holds both, if that is one thing."""
    label, first = lines[at], lines[at + 1]
    end = at + 1
    while end < len(lines) and lines[end].shared >= first.shared and not splits[end][0]:
        end += 1
    if end == at + 1:
        # A value that most pages share, such as "In stock", looks like a label that has no value.
        is_last = end + 1 == len(lines) or lines[end + 1].shared < first.shared or lines[end + 1].path == label.path
        return end + 1 if not splits[end][1] and not splits[end][2] and is_last and first.path != label.path else end
    alike = next((n for n in range(at + 1, end) if lines[n].path != first.path), end)
    values = lines[at + 1 : end]
    is_prose = sum(len(line.text) for line in values if len(line.text) >= PROSE_LENGTH) * 2 > sum(
        len(line.text) for line in values
    )
    if alike == end or (is_prose and _HEADING.search(label.path)):
        return end
    is_tight = end == len(lines) or lines[end].shared < first.shared or lines[end].path == label.path
    return alike if splits[at][1] or (is_tight and len(values) <= _MOST_LOOSE_LINES) else at + 1


def _could_label(text: str) -> bool:
    is_short = len(text) <= _LONGEST_LABEL and text.count(" ") < _MOST_WORDS
    return is_short and _WORDS.fullmatch(text) is not None and not text.endswith(("!", "…", "..."))
