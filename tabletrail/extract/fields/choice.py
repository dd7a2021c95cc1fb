"""Chooses, among the texts that vary on a template's pages, those that are fields of the pages' subjects."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

from tabletrail.extract.fields.labels import LEAST_LABELLED, PROSE_LENGTH
from tabletrail.extract.fields.naming import is_named
from tabletrail.extract.fields.places import PROSE, Place
from tabletrail.extract.model import Page, RecordSet

_MOST_FIELDS, _FEWEST_OTHERS, _MOST_SURE = 36, 12, 300
"""A busy page has many texts that vary. Only those that are surely fields may pass the first limit."""
_LEAST_UNLABELLED = 0.5
"""The share of pages that must have a value with no label."""
_NEAR_THE_TITLE = 14
"""Within this many lines of the title, a value is about the page's subject even if nothing names it."""
_NEIGHBOUR = re.compile(r"\W*(?:prev(?:ious)?|next|older|newer)\b", re.IGNORECASE)
_TITLE_TAG = re.compile(r"\bh[12]\b")
_WORD = re.compile(r"[^\W\d]+")
_ABOUT_OTHERS = re.compile(
    r"\b(?:related|similar|recommended|also|more (?:from|like|by|in)|prev(?:ious)?$|next$|popular|latest|recent|share"
    r"|comments?$|sort|you are here|copyright|retrieved from|who viewed|links)",
    re.IGNORECASE,
)


class FieldKey(NamedTuple):
    label: str = ""
    place: Place | None = None
    part: str = ""
    """The name of the element within the value, if it is only that."""


class FoundValue(NamedTuple):
    text: str
    link: str
    position: int
    path: str
    label: str = ""
    is_marked: bool = False


@dataclass(eq=False)
class FieldSample:
    key: FieldKey
    found: dict[int, FoundValue] = field(default_factory=dict)
    """By page."""

    @property
    def path(self) -> str:
        return next(iter(self.found.values())).path

    @property
    def texts(self) -> list[str]:
        return [each.text for each in self.found.values()]

    @property
    def is_a_link(self) -> bool:
        """Whether its text is always the same, as "Website" is, and only its address varies."""
        return len(set(self.texts)) == 1 and len({each.link for each in self.found.values()}) > 1

    @property
    def values(self) -> dict[int, str]:
        is_a_link = self.is_a_link
        return {page: each.link if is_a_link else each.text for page, each in self.found.items()}


def choose(samples: Iterable[FieldSample], pages: Sequence[Page]) -> list[FieldSample]:
    """The labelled fields first, each kind in the order of the page."""
    title = median(map(_title_position, pages))
    fields = [each for each in samples if _is_a_field(each, len(pages)) and not _is_furniture(each, title)]
    # A value that never varies is chrome, unless it is written like those that do.
    varying = {each.path for each in fields if len(set(each.values.values())) > 1 or len(pages) == 1}
    fields = [each for each in fields if each.path in varying]
    ranked = _without_repeats(sorted(fields, key=lambda each: _rank(each, title, len(pages))), pages)
    sure = [each for each in ranked if _is_sure(each, len(pages))][:_MOST_SURE]
    others = [each for each in ranked if not _is_sure(each, len(pages))]
    kept = sure + others[: max(_MOST_FIELDS - len(sure), _FEWEST_OTHERS)]
    return sorted(kept, key=lambda each: (not each.key.label, _position(each)))


def _is_a_field(sample: FieldSample, pages: int) -> bool:
    found = list(sample.found.values())
    if _ABOUT_OTHERS.search(found[0].label or (sample.key.place.after if sample.key.place else "")):
        return False
    if pages == 1:
        return found[0].is_marked and not sample.key.part
    least = LEAST_LABELLED if sample.key.label else _LEAST_UNLABELLED
    if len(found) < max(2, least * pages):
        return False
    if sample.is_a_link:
        # Within the site, such a link is a tab or a button.
        return len({urlsplit(each.link).netloc or each.link for each in found}) > 1
    return len(set(sample.texts)) > 1 or (found[0].is_marked and not sample.key.part and not found[0].link)


def _is_sure(sample: FieldSample, pages: int) -> bool:
    is_marked = all(each.is_marked for each in sample.found.values())
    return is_marked and not sample.key.part and 2 * len(sample.found) >= pages and len(set(sample.texts)) > 1


def _is_furniture(sample: FieldSample, title: float) -> bool:
    """Whether it varies only because the template puts the subject's name, or other pages' names, into its wording."""
    if sample.key.place == PROSE or sample.is_a_link:
        return False
    found, texts = list(sample.found.values()), sample.texts
    are_links = 2 * sum(bool(each.link) for each in found) > len(found)
    if are_links and not found[0].is_marked and median(map(len, texts)) > PROSE_LENGTH:
        return True
    if sample.key.label:
        return False
    if are_links and all(map(_NEIGHBOUR.match, texts)):
        return True
    uses = Counter(word for text in texts for word in set(_WORD.findall(text)))
    fixed = sum(count >= 0.9 * len(texts) for count in uses.values())
    if fixed >= 4:
        return True
    is_near = -3 <= _position(sample) - title <= _NEAR_THE_TITLE
    return not (is_near or sample.key.part or is_named(sample.path, texts))


def _position(sample: FieldSample) -> float:
    return median(each.position for each in sample.found.values())


def _title_position(page: Page) -> int:
    """Where the line stands that says the most of the page's title, a heading before any other."""
    found = [
        (_TITLE_TAG.search(line.path) is not None, len(line.text), -at)
        for at, line in enumerate(page.lines)
        if line.text in page.title or (page.title and page.title in line.text)
    ]
    return -max(found)[2] if found else 0


def _rank(sample: FieldSample, title: float, pages: int) -> tuple[bool, float]:
    """The prose first, and then by nearness to the title. A label, or being on every page, counts as nearness."""
    distance = abs(_position(sample) - title) + 40 * (1 - len(sample.found) / pages)
    return sample.key.place != PROSE, distance / 4 if sample.key.label and len(set(sample.texts)) > 1 else distance


def _is_elsewhere(found: FoundValue, page: Page) -> bool:
    """Whether the page's row or its children have the value already: in a fact, a table's heading or a list."""
    whole = f"{found.label}: {found.text}"
    if any(whole in fact.splitlines() for fact in page.facts.values()):
        return True
    return any(whole == each.heading or (each.finder == "list" and _is_in(found, each)) for each in page.tables)


def _is_in(found: FoundValue, records: RecordSet) -> bool:
    """A short list beside the main content may never be published, so its values must be fields too."""
    text, rows, is_main = found.text, records.rows, not records.secondary
    if section := found.label.rpartition(" / ")[0]:
        return len(rows) > 2 and found.label.removeprefix(f"{section} / ") in records.headers
    if found.label:
        return found.label == records.heading and rows[0][0] in text and (is_main or len(text) > PROSE_LENGTH)
    if is_main and any(row[-1] and text.endswith(row[-1]) for row in rows):
        return True
    is_rich = (is_main or len(rows) > 2) and (len(records.headers) > 2 or bool(records.made_columns))
    return is_rich and any(text in row or text.partition(" (")[0] == row[0] for row in rows)


def _without_repeats(samples: list[FieldSample], pages: Sequence[Page]) -> list[FieldSample]:
    """Leaves out each field that repeats the title or a fact, and each unlabelled one that repeats any other value."""
    stated = [{page.heading, *page.facts.values()} for page in pages]
    seen = [
        values.union(*(records.rows[0] for records in page.tables if records.layout == "vertical"))
        for page, values in zip(pages, stated, strict=True)
    ]
    kept = []
    for sample in sorted(samples, key=lambda sample: not sample.key.label):
        values = sample.values
        is_labelled = sample.key.label and not sample.key.part
        known = stated if is_labelled else seen
        is_listed = sum(_is_elsewhere(sample.found[page], pages[page]) for page in values) > len(values) / 2
        if not is_listed and sum(text in known[page] for page, text in values.items()) < 0.9 * len(values):
            kept.append(sample)
            for page, text in values.items():
                seen[page].add(text)
    return sorted(kept, key=samples.index)
