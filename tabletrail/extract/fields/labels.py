"""Pairs the labels in a page's lines with their values. A label is a short text that a template's pages repeat."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tabletrail.extract.lists.blocks import COLONS, INLINE
from tabletrail.extract.lists.labels import prefix
from tabletrail.extract.model import IN_A_ROW, Line

_WORDS = re.compile(r"\W{0,3}[^\W\d]\D*(?:\b\d{1,3}\b\D*)?")
"""A label may hold one small number, as "Price per 100 g" does. With more it is a date or a score."""
_FIGURE = re.compile(r"\W{0,3}\d.{0,24}")
_HEADING = re.compile(r"(?:^| )(?:h[2-6]|dt|th|label|legend|summary)\b")
_TITLE = re.compile(r"\bh1\b")
_LONGEST_LABEL, _MOST_WORDS = 45, 6
_MOST_WRAPPERS = 3
_MOST_LOOSE_LINES = 3
_OPENING = 28
_SENTENCE = 40
PROSE_LENGTH = 80
LEAST_LABELLED = 0.15
"""The share of a template's pages that must have a label."""


class Labelled(NamedTuple):
    label: str
    is_marked: bool
    """Whether a colon says that it is a label."""
    start: int
    end: int
    """The label and its value are `lines[start:end]`."""
    values: list[Line]
    section: str = ""
    """The nearest label above it that has no value of its own, such as "Area" above "land" and "water"."""


class LabelSplit(NamedTuple):
    """A line as a label and the rest. Either may be empty."""

    label: str
    is_marked: bool
    rest: str


class Recurrence:
    """On what share of a template's pages each text stands, and which texts are labels."""

    def __init__(self, pages: Sequence[Sequence[Line]]) -> None:
        self._pages = len(pages)
        self._counts = Counter(
            text for lines in pages for text in {text for line in lines for text in _beginnings(line)}
        )
        lines = [line for lines in pages for line in lines if not line.link and _could_label(line.text)]
        sure = Counter(line.path for line in lines if line.text.endswith(COLONS) or self.share(line.text) >= 0.8)
        total = Counter(line.path for lines in pages for line in lines)
        self._label_paths = {path for path, count in sure.items() if count >= 0.5 * total[path] > self._pages / 2}
        splits = [[(self._split(line), line) for line in lines] for lines in pages]
        found = [{(split.label, line.path, line.lead > 0) for split, line in page} for page in splits]
        self.one_line = {split.label for page in splits for split, _ in page if split.rest and split.is_marked}
        """The labels that some page has on one line with their value. Alone on its line, such a label has none."""
        uses = Counter(label for page in found for label in {label for label, *_ in page})
        least = min(self._pages, max(2, LEAST_LABELLED * self._pages))
        self._labels = {label for label, count in uses.items() if count >= least}
        self._usual_labels = {label for label, count in uses.items() if count >= 0.8 * self._pages}
        self._styles = {
            (path, leads) for page in found for label, path, leads in page if label and uses[label] > self._pages / 2
        }
        """How the common labels are written. A rare one counts only if it is written so too."""

    def share(self, text: str) -> float:
        """Nothing recurs on one page."""
        count = self._counts[text]
        return count / self._pages if count > 1 else 0.0

    def is_standard(self, text: str) -> bool:
        """Whether a sentence is the template's own, even if it goes on to name the page's subject."""
        return self.share(text[:_OPENING]) >= 0.5

    def split(self, line: Line) -> LabelSplit:
        found = self._split(line)
        is_styled = found.is_marked and (line.lead or not found.rest) and (line.path, line.lead > 0) in self._styles
        # A colon within a link is more often part of another page's title.
        labels = self._usual_labels if line.link and found.rest and not line.lead else self._labels
        return found if found.label in labels or is_styled else LabelSplit("", False, line.text)

    def _split(self, line: Line) -> LabelSplit:
        text = line.text
        if text.endswith(COLONS) and _could_label(text):
            return LabelSplit(text[:-1].strip(), True, "")
        label, rest = prefix(text)
        if label and not _TITLE.search(line.path) and label.count(" ") < _MOST_WORDS:
            return LabelSplit(label, True, rest)
        if line.lead and _could_label(lead := text[: line.lead]):
            is_marked = lead.endswith(COLONS) or text[line.lead :].lstrip().startswith(COLONS)
            if is_marked or self.share(lead) >= 0.4:
                return LabelSplit(
                    lead.rstrip(":： "), is_marked, re.sub(r"^[\s:：]*(?:[–-]\s+)?", "", text[line.lead :])
                )
        share = 0 if line.link or IN_A_ROW in line.path else self.share(text)
        is_placed = share and (share >= 0.8 or line.path in self._label_paths or _HEADING.search(line.path))
        return LabelSplit(text, False, "") if is_placed and _could_label(text) else LabelSplit("", False, text)


def labelled(lines: Sequence[Line], recurrence: Recurrence) -> Iterator[Labelled]:
    """Each label that has a value: beside it, after it, or above it as in a tile that shows one figure."""
    splits = list(map(recurrence.split, lines))
    free, section, section_depth = 0, "", 0
    for at, split in enumerate(splits):
        if lines[at].shared < section_depth:
            section = ""
        if not split.label or at < free:
            continue
        if split.is_marked and not split.rest and split.label in recurrence.one_line and _ends_its_line(lines, at):
            continue
        if found := _with_value(lines, splits, at, is_free_above=free < at):
            free = found.end
            yield found._replace(section=section)
        elif _shared(lines, at + 1) >= lines[at].shared or split.is_marked:
            section, section_depth = split.label, _shared(lines, at + 1)


def _ends_its_line(lines: Sequence[Line], at: int) -> bool:
    """False for a label in bold with an element beside it, such as a link, which is a line of its own here."""
    label, after = lines[at], _shared(lines, at + 1)
    is_inline = label.path.rpartition(" ")[2].partition(".")[0] in INLINE
    return not (is_inline and after == label.depth - 1 < lines[at + 1].depth)


def _with_value(lines: Sequence[Line], splits: list[LabelSplit], at: int, *, is_free_above: bool) -> Labelled | None:
    (label, is_marked, rest), line, after = splits[at], lines[at], _shared(lines, at + 1)
    if rest:
        end = _end_of_wrapped(lines, splits, at)
        own = Line(line.path, rest, line.depth, line.shared, 0, line.link, line.parts)
        return Labelled(label, is_marked, at, end, [own, *lines[at + 1 : end]])
    if not is_marked and line.shared > after:
        is_tile = is_free_above and _is_under_a_figure(lines, splits, at)
        return Labelled(label, False, at - 1, at + 1, [lines[at - 1]]) if is_tile else None
    if after >= max(0, line.depth - _MOST_WRAPPERS) and (end := _end_of_value(lines, splits, at)) > at + 1:
        return Labelled(label, is_marked, at, end, list(lines[at + 1 : end]))
    return None


def _is_under_a_figure(lines: Sequence[Line], splits: list[LabelSplit], at: int) -> bool:
    """Whether a line is a label for the figure above it."""
    if at >= len(lines) or not splits[at].label or splits[at].is_marked or splits[at].rest:
        return False
    return _is_a_pair(lines, at - 1) and _FIGURE.fullmatch(lines[at - 1].text) is not None


def _is_a_pair(lines: Sequence[Line], at: int) -> bool:
    """Whether this line and the next are in an element that holds nothing else."""
    return _shared(lines, at + 1) > max(lines[at].shared, _shared(lines, at + 2))


def _beginnings(line: Line) -> tuple[str, ...]:
    return line.text, line.text[: line.lead], line.text[:_OPENING]


def _shared(lines: Sequence[Line], at: int) -> int:
    return lines[at].shared if at < len(lines) else -1


def _end_of_wrapped(lines: Sequence[Line], splits: list[LabelSplit], at: int) -> int:
    """A value beside its label goes on over the next lines of its element, if a label or the element's end is near."""
    line, end = lines[at], at + 1
    while _shared(lines, end) == line.depth == lines[end].depth and not splits[end].label:
        end += 1
    is_followed = _shared(lines, end) >= line.depth and splits[end].is_marked
    is_alone = line.shared < line.depth and _shared(lines, end) < line.depth
    return end if (is_followed or is_alone) and end - at <= _MOST_LOOSE_LINES + 1 else at + 1


def _end_of_value(lines: Sequence[Line], splits: list[LabelSplit], at: int) -> int:
    """The value is what follows the label in the element that holds both, if that is one thing."""
    label, first = lines[at], lines[at + 1]

    def opens_another(n: int) -> bool:
        """A value that most pages share, such as "In stock", looks like a label, but has no value of its own."""
        line, split = lines[n], splits[n]
        if n == at + 1 and _is_a_pair(lines, at) and not (split.is_marked or split.rest):
            return False
        if not split.label or split.is_marked or split.rest or line.path == label.path or _HEADING.search(line.path):
            return bool(split.label)
        has_value = _shared(lines, n + 1) >= line.shared and lines[n + 1].path not in (line.path, label.path)
        return has_value or (_is_a_pair(lines, n) and " li" not in line.path)

    end = at + 1
    while _shared(lines, end) >= first.shared and not (
        opens_another(end) or _is_under_a_figure(lines, splits, end + 1)
    ):
        end += 1
    values = lines[at + 1 : end]
    if not splits[at].is_marked and (any(_TITLE.search(line.path) for line in values) or _are_items(label, first)):
        return at + 1
    alike = next((n for n in range(at + 1, end) if lines[n].path != first.path), end)
    in_sentences = sum(len(line.text) for line in values if len(line.text) >= _SENTENCE and not line.link)
    if alike == end or (2 * in_sentences > sum(len(line.text) for line in values) and _HEADING.search(label.path)):
        return end
    is_tight = _shared(lines, end) < first.shared or lines[end].path == label.path
    return alike if splits[at].is_marked or (is_tight and len(values) <= _MOST_LOOSE_LINES) else at + 1


def _are_items(one: Line, other: Line) -> bool:
    """Whether two lines are entries of one list, of which the first only happens to be common."""
    return one.path == other.path and " li" in one.path and other.shared < other.depth


def _could_label(text: str) -> bool:
    is_short = len(text) <= _LONGEST_LABEL and text.count(" ") < _MOST_WORDS
    return is_short and _WORDS.fullmatch(text) is not None and not text.endswith(("!", "…", "..."))
