"""Learns from a template's pages which of their texts are fields, with no examples.

What is the same on all pages is chrome or a label, and what varies at a recurring place is a value. The idea is that of
RoadRunner (Crescenzi, Mecca and Merialdo 2001) and ExAlg (Arasu and Garcia-Molina 2003).
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tabletrail.extract.fields.choice import FieldKey, FieldSample, FoundValue, choose
from tabletrail.extract.fields.label_names import LabelNames
from tabletrail.extract.fields.labels import PROSE_LENGTH, Labelled, Recurrence, labelled
from tabletrail.extract.fields.naming import common_prefix, field_name
from tabletrail.extract.fields.places import PROSE, Free, Places
from tabletrail.extract.lists.words import singular_label
from tabletrail.extract.model import SEPARATOR, Line, Page


class _Chosen(NamedTuple):
    name: str
    is_a_link: bool
    prefix: str


class FieldTemplate:
    def __init__(self, sample: Sequence[Page]) -> None:
        """Each page has its lines and record sets. With one page, only values whose label has a colon are found."""
        pages = [page.lines for page in sample]
        self._recurrence = Recurrence(pages)
        claims = [self._claims(lines) for lines in pages]
        unlabelled = [(lines, free) for lines, (_, free) in zip(pages, claims, strict=True)]
        self._places = Places(unlabelled, self._recurrence) if len(pages) > 1 else None
        self._labels = LabelNames([(lines, pairs) for lines, (pairs, _) in zip(pages, claims, strict=True)])
        samples: dict[FieldKey, FieldSample] = {}
        for number, (lines, (pairs, free)) in enumerate(zip(pages, claims, strict=True)):
            for key, found in self._values(lines, pairs, free):
                samples.setdefault(key, FieldSample(key)).found.setdefault(number, found)
        self._fields: dict[FieldKey, _Chosen] = {}
        names = {name.casefold() for page in sample for name in page.facts}
        for each in choose(samples.values(), sample):
            prefix = "" if each.key.label else common_prefix(each.texts)
            [(label, _)] = Counter(found.label for found in each.found.values()).most_common(1)
            is_prose = each.key.place == PROSE
            if name := field_name(label or prefix, each.key.part, each.path, each.texts, is_prose, names):
                names.add(name.casefold())
                self._fields[each.key] = _Chosen(name, each.is_a_link, prefix)
        if not any(key.place for key in self._fields):
            self._places = None

    @property
    def has_fields(self) -> bool:
        return bool(self._fields)

    def read(self, lines: Sequence[Line]) -> dict[str, str]:
        """A page's fields by name."""
        fields: dict[str, str] = {}
        for key, found in self._values(lines, *self._claims(lines)) if self._fields else ():
            if chosen := self._fields.get(key):
                fields.setdefault(
                    chosen.name, found.link if chosen.is_a_link else found.text.removeprefix(chosen.prefix)
                )
        return {name: text for name, text in fields.items() if text}

    def _claims(self, lines: Sequence[Line]) -> tuple[list[Labelled], Free]:
        pairs = list(labelled(lines, self._recurrence))
        claimed = {at for pair in pairs for at in range(pair.start, pair.end)}
        return pairs, [(at, line) for at, line in enumerate(lines) if at not in claimed]

    def _values(
        self, lines: Sequence[Line], pairs: list[Labelled], free: Free
    ) -> Iterator[tuple[FieldKey, FoundValue]]:
        for pair in self._labels.of_the_subject(lines, pairs):
            found = _found(pair.values, pair.start)._replace(label=pair.label, is_marked=pair.is_marked)
            yield from _with_parts(FieldKey(singular_label(pair.label)), found, pair.values)
        for place, group in self._places.values(lines, free) if self._places else ():
            values = [line for _, line in group]
            yield from _with_parts(FieldKey(place=place), _found(values, group[0][0]), values)


def _found(values: list[Line], position: int) -> FoundValue:
    are_sentences = any(len(line.text) >= PROSE_LENGTH for line in values)
    are_wrapped = all(line.shared == line.depth for line in values[1:])
    text = ("\n" if are_sentences or are_wrapped else SEPARATOR).join(line.text for line in values)
    return FoundValue(text, values[0].link, position, values[0].path)


def _with_parts(key: FieldKey, found: FoundValue, values: list[Line]) -> Iterator[tuple[FieldKey, FoundValue]]:
    yield key, found
    for name, text in values[0].parts if len(values) == 1 else ():
        yield key._replace(part=name), found._replace(text=text, link="")
