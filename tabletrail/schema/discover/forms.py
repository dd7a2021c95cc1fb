"""A record set's columns, and the keys by which they are matched with those of others."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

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
    places: tuple[str, ...] = ()
    """For a list, each column's place in the markup, if it has one."""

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
        same = (records.finder, selector, vertical, *made.items(), *records.headers, *records.places.values())
        if same not in self._known:
            headers = tuple(header or made.get(column, "") for column, header in enumerate(records.headers))
            columns = zip(*records.rows[:EXAMPLES], strict=True)
            examples = tuple(tuple(cell[:EXAMPLE_LENGTH] for cell in cells) for cells in columns)
            keys = _keys(records.headers, made)
            places = tuple(records.places.get(header, "") for header in headers) if records.places else ()
            self._known[same] = Form(records.finder, selector, records.name, vertical, headers, keys, examples, places)
        return self._known[same]


def with_common_headers(rows: Counter[Form]) -> dict[Form, Form]:
    """A list's columns are named page by page, and these names are made to agree. `rows` counts those of each form."""
    lists: dict[str, dict[Form, int]] = defaultdict(dict)
    for form, count in rows.items():
        if form.places:
            lists[form.selector][form] = count
    changed = {}
    for forms in (forms for forms in lists.values() if len(forms) > 1):
        common = _headers_by_place(forms)
        for form in forms:
            headers = [common.get(place, own) for place, own in zip(form.places, form.headers, strict=True)]
            made = {column: "group" for column, key in enumerate(form.keys) if is_made(key)}
            changed[form] = replace(form, headers=tuple(headers), keys=_keys(headers, made))
    return changed


def _headers_by_place(forms: dict[Form, int]) -> dict[str, str]:
    """The header that most rows have at each place, unless a place beside it has that.

    Places that no page has together may be one field with two kinds of markup, if their header says what it is.
    """
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    beside: dict[str, set[str]] = defaultdict(set)
    for form, count in forms.items():
        for place, header in zip(form.places, form.headers, strict=True):
            uses[place][header] += count
            beside[place].update(form.places)
    common: dict[str, str] = {}
    vague: dict[str, str] = {}
    for place in sorted(filter(None, uses), key=lambda place: -uses[place].total()):
        taken, path = {common.get(other) for other in beside[place]}, place.partition(" ")[0]
        own = [header for header, _ in uses[place].most_common()]
        choices = (*own, *(f"{ordinal} {own[0].split()[-1]}" for ordinal in ORDINALS[1:]))
        common[place] = next((each for each in choices if each not in taken and vague.get(each, path) == path), own[0])
        if common[place].endswith("details"):
            vague.setdefault(common[place], path)
    return common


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
