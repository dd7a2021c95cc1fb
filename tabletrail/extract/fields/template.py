"""Learns from a template's pages which of their texts are fields, with no examples.

What is the same on all pages is chrome or a label, and what varies at a recurring place is a value. The idea is that of
RoadRunner (Crescenzi, Mecca and Merialdo 2001) and ExAlg (Arasu and Garcia-Molina 2003).
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from tabletrail.extract.fields.labels import PROSE_LENGTH, Labelled, Recurrence, labelled
from tabletrail.extract.fields.naming import common_prefix, field_name
from tabletrail.extract.fields.places import PROSE, Free, Place, Places
from tabletrail.extract.model import SEPARATOR, Line

MOST_FIELDS = 36
_LEAST_LABELLED, _LEAST_UNLABELLED = 0.15, 0.5
"""The share of pages that must have a field."""
_ABOUT_OTHERS = re.compile(
    r"\b(?:related|similar|recommended|also|more (?:from|like|by|in)|prev(?:ious)?$|next$|popular|latest|recent|share"
    r"|comments?$|sort|you are here|copyright|retrieved from)",
    re.IGNORECASE,
)


class FieldKey(NamedTuple):
    label: str = ""
    place: Place | None = None
    part: str = ""
    """The name of the element within the value, if it is only that."""


class Found(NamedTuple):
    text: str
    link: str
    position: int
    path: str
    label: str = ""
    is_marked: bool = False


@dataclass
class FieldSample:
    key: FieldKey
    found: dict[int, Found] = field(default_factory=dict)
    """By page."""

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


class _Chosen(NamedTuple):
    name: str
    is_a_link: bool
    prefix: str


class FieldTemplate:
    def __init__(self, pages: Sequence[Sequence[Line]], stated: Sequence[Collection[str]], taken: Collection[str]):
        """`stated` are the values that each page's row has already, and `taken` are their names.

        With a single page, only the values whose label has a colon are found.
        """
        self._recurrence = Recurrence(pages)
        claims = [self._claims(lines) for lines in pages]
        self._places = Places([(lines, free) for lines, (_, free) in zip(pages, claims, strict=True)], self._recurrence)
        samples: dict[FieldKey, FieldSample] = {}
        for number, (lines, (pairs, free)) in enumerate(zip(pages, claims, strict=True)):
            for key, found in self._values(lines, pairs, free):
                samples.setdefault(key, FieldSample(key)).found.setdefault(number, found)
        chosen = _without_repeats(_ranked([each for each in samples.values() if _is_a_field(each, len(pages))], pages), stated)
        self._fields: dict[FieldKey, _Chosen] = {}
        names = {name.casefold() for name in taken}
        for sample in sorted(chosen[:MOST_FIELDS], key=_position):
            prefix = "" if sample.key.label else common_prefix(sample.texts)
            first = next(iter(sample.found.values()))
            label = Counter(each.label for each in sample.found.values()).most_common(1)[0][0]
            name = field_name(
                label or prefix, sample.key.part, first.path, sample.texts, sample.key.place == PROSE, names
            )
            if name:
                names.add(name.casefold())
                self._fields[sample.key] = _Chosen(name, sample.is_a_link, prefix)

    def read(self, lines: Sequence[Line]) -> dict[str, str]:
        """A page's fields by name."""
        fields: dict[str, str] = {}
        for key, found in self._values(lines, *self._claims(lines)) if self._fields else ():
            if chosen := self._fields.get(key):
                fields.setdefault(chosen.name, found.link if chosen.is_a_link else found.text.removeprefix(chosen.prefix))
        return {name: text for name, text in fields.items() if text}

    def _claims(self, lines: Sequence[Line]) -> tuple[list[Labelled], Free]:
        """A label that no other page has is part of the text."""
        pairs = [pair for pair in labelled(lines, self._recurrence) if self._recurrence.knows(pair.label)]
        claimed = {at for pair in pairs for at in range(pair.start, pair.end)}
        return pairs, [(at, line) for at, line in enumerate(lines) if at not in claimed]

    def _values(self, lines: Sequence[Line], pairs: list[Labelled], free: Free) -> Iterator[tuple[FieldKey, Found]]:
        uses = Counter(pair.label for pair in pairs)
        for pair in pairs:
            # A label that a page has many times belongs to the entries of a list.
            if uses[pair.label] <= 2:
                found = _found(pair.values, pair.start)._replace(label=pair.label, is_marked=pair.is_marked)
                yield from _with_parts(FieldKey(_singular(pair.label)), found, pair.values)
        for place, group in self._places.values(lines, free):
            values = [line for _, line in group]
            yield from _with_parts(FieldKey(place=place), _found(values, group[0][0]), values)


def _found(values: list[Line], position: int) -> Found:
    are_sentences = any(len(line.text) >= PROSE_LENGTH for line in values)
    are_wrapped = all(line.shared == line.depth for line in values[1:])
    text = ("\n" if are_sentences or are_wrapped else SEPARATOR).join(line.text for line in values)
    return Found(text, values[0].link, position, values[0].path)


def _with_parts(key: FieldKey, found: Found, values: list[Line]) -> Iterator[tuple[FieldKey, Found]]:
    yield key, found
    for name, text in values[0].parts if len(values) == 1 else ():
        yield key._replace(part=name), found._replace(text=text, link="")


def _singular(label: str) -> str:
    """A template writes "Director" or "Directors" as the page needs."""
    return label.casefold().removesuffix("(s)").removesuffix("s")


def _is_a_field(sample: FieldSample, pages: int) -> bool:
    found = list(sample.found.values())
    if _ABOUT_OTHERS.search(found[0].label or (sample.key.place.after if sample.key.place else "")):
        return False
    if pages == 1:
        return found[0].is_marked and not sample.key.part
    least = _LEAST_LABELLED if sample.key.label else _LEAST_UNLABELLED
    if len(found) < max(2, least * pages):
        return False
    if sample.is_a_link:
        # Unlabelled, such a link is a tab or a button, whose address only repeats the page's.
        return bool(sample.key.label)
    return len(set(sample.texts)) > 1 or (found[0].is_marked and not sample.key.part and not found[0].link)


def _position(sample: FieldSample) -> float:
    return median(each.position for each in sample.found.values())


def _ranked(samples: list[FieldSample], pages: Sequence[Sequence[Line]]) -> list[FieldSample]:
    """The prose and the labelled fields first, and then the others by their distance from the page's title."""
    titles = [at for lines in pages for at, line in enumerate(lines) if "h1" in line.path]
    title = median(titles) if titles else 0

    def rank(sample: FieldSample) -> tuple[bool, float]:
        is_sure = sample.key.place == PROSE or (bool(sample.key.label) and len(set(sample.texts)) > 1)
        distance = abs(_position(sample) - title) + 20 * (1 - len(sample.found) / len(pages))
        return sample.key.place != PROSE, distance / 4 if is_sure else distance

    return sorted(samples, key=rank)


def _without_repeats(samples: list[FieldSample], stated: Sequence[Collection[str]]) -> list[FieldSample]:
    """Leaves out each unlabelled field that nearly always has a value which the page has given already."""
    seen = [set(values) for values in stated]
    kept = []
    for sample in sorted(samples, key=lambda sample: not sample.key.label):
        values = sample.values
        is_labelled = sample.key.label and not sample.key.part
        known = stated if is_labelled else seen
        if sum(text in known[page] for page, text in values.items()) < 0.9 * len(values):
            kept.append(sample)
            for page, text in values.items():
                seen[page].add(text)
    return sorted(kept, key=samples.index)
