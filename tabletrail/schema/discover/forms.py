"""A record set's columns, and the keys by which they are matched with those of others."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from tabletrail.extract.model import Finder, RecordSet
from tabletrail.extract.names import ORDINALS

UNNAMED = "#"
EXAMPLES, EXAMPLE_LENGTH = 8, 80
BY_SELECTOR: tuple[Finder, ...] = ("list", "json", "feed")
"""The finders whose records are told apart by where they stand. The others' are told apart by their headers."""


@dataclass(frozen=True, eq=False)
class Form:
    """What the record sets with the same columns have in common. There is one object for each."""

    finder: Finder = "table"
    selector: str = ""
    name: str = ""
    vertical: bool = False
    headers: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    examples: tuple[tuple[str, ...], ...] = ()
    """The first cells of each column, from the first record set of this form."""
    places: tuple[int, ...] = ()

    @cached_property
    def figures(self) -> frozenset[str]:
        """The keys of the columns that hold mostly numbers or dates."""
        columns = zip(self.keys, self.examples, strict=True)
        return frozenset(key for key, cells in columns if 2 * sum(map(_is_figure, cells)) > sum(map(bool, cells)))

    @cached_property
    def subject(self) -> str:
        """The key of the first column of words, which usually says what each row is."""
        columns = zip(self.keys, self.examples, strict=True)
        return next((key for key, cells in columns if any(cells) and key not in self.figures and not is_made(key)), "")


NO_FORM = Form()


class Forms:
    """Hands out the one `Form` for each set of columns."""

    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], Form] = {}

    def of(self, records: RecordSet) -> Form:
        selector = records.selector if records.finder in BY_SELECTOR else ""
        vertical, made = records.layout == "vertical", records.made_columns
        same = (records.finder, selector, vertical, *made.items(), *records.headers, *records.places)
        if same not in self._known:
            headers = tuple(header or made.get(column, "") for column, header in enumerate(records.headers))
            columns = zip(*records.rows[:EXAMPLES], strict=True)
            examples = tuple(tuple(cell[:EXAMPLE_LENGTH] for cell in cells) for cells in columns)
            keys = _keys(records.headers, made)
            self._known[same] = Form(
                records.finder, selector, records.name, vertical, headers, keys, examples, tuple(records.places)
            )
        return self._known[same]


def with_common_headers(rows: Counter[Form]) -> dict[Form, Form]:
    """A list's columns are named page by page. Each place in its markup gets the header that most rows have there.

    `rows` counts those of each form. The result has only the forms that change.
    """
    uses: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    beside: dict[tuple[str, int], set[int]] = defaultdict(set)
    for form, count in rows.items():
        for place, header in zip(form.places, form.headers, strict=False):
            if place:
                uses[form.selector, place][header] += count
                beside[form.selector, place].update(form.places)
    common: dict[tuple[str, int], str] = {}
    for (selector, place), counts in sorted(uses.items(), key=lambda item: -item[1].total()):
        taken = {common.get((selector, other)) for other in beside[selector, place]}
        own = [header for header, _ in counts.most_common()]
        choices = chain(own, (f"{ordinal} {own[0].split()[-1]}" for ordinal in ORDINALS[1:]))
        common[selector, place] = next((header for header in choices if header not in taken), own[0])
    changed = {}
    for form in (form for form in rows if form.places):
        headers = [common.get((form.selector, p), own) for p, own in zip(form.places, form.headers, strict=True)]
        if tuple(headers) != form.headers:
            made = {column: "group" for column, key in enumerate(form.keys) if is_made(key)}
            changed[form] = replace(form, headers=tuple(headers), keys=_keys(headers, made))
    return changed


def header_key(header: str) -> str:
    return " ".join(header.casefold().split()).rstrip(":： ")


def is_unnamed(key: str) -> bool:
    return key.startswith(UNNAMED) and key[1:].isdigit()


def is_made(key: str) -> bool:
    """Whether it is a column that the page has no header for, such as the one made from group rows."""
    return key.startswith("<") and key.partition(UNNAMED)[0].endswith(">")


def _keys(headers: list[str], made: dict[int, str]) -> tuple[str, ...]:
    counts: Counter[str] = Counter()
    keys = []
    for column, header in enumerate(headers):
        key = f"<{made[column]}>" if column in made else header_key(header)
        counts[key] += 1
        keys.append(key if key and counts[key] == 1 else f"{key}{UNNAMED}{counts[key]}")
    return tuple(keys)


def _is_figure(text: str) -> bool:
    digits = sum(map(str.isdigit, text))
    return digits > 0 and sum(map(str.isalpha, text)) <= digits + 1
