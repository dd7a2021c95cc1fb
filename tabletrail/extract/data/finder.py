"""Finds the records in nested data: the arrays in an envelope, or one object that is itself a record."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tabletrail.extract.data.flatten import Path, record_sets
from tabletrail.extract.data.strings import Linker
from tabletrail.extract.data.tree import Object, Value, as_records, is_scalar
from tabletrail.extract.model import Finder, RecordSet, add_record_sets
from tabletrail.extract.names import PAGE_KEY

_ASIDE = re.compile(
    r"_*(?:facets?\w*|aggregations|filters?|\w*menus?(?:items)?|nav(?:igation|bar|items|links)?|breadcrumbs?|links"
    r"|footer|header|headers|columns|cols|fields|errors|warnings|meta|metadata|pagination|paging|pager|config|settings"
    r"|i18n|related\w*|suggestions|sort\w*|schema|options)",
    re.IGNORECASE,
)
"""Keys under which an API describes its answer."""

FURNITURE = re.compile(rf"{_ASIDE.pattern}|_*(?:messages|translations|locales|languages|routes)", re.IGNORECASE)
"""Those, and the keys under which a page keeps its furniture. An answer with no other array has its records there."""
_ABOUT_THE_ANSWER = re.compile(
    r".*(?:count|total|page|offset|limit|cursor|token|next|prev|version|took|elapsed).*|pages|size|start|end|rows|draw"
    r"|status|success|ok|error|message|code|query|type|kind|object|self|first|last|has_?more|records\w+|timestamp",
    re.IGNORECASE,
)
_PAGING = re.compile(rf"^next|page(?!s$)|offset|cursor|^(?:{PAGE_KEY})$", re.IGNORECASE)
_FEWEST_VALUES = 3
"""An object that states this many things of its own is a record, and not only an envelope."""
_LEAST_SHARE = 0.2
"""An array with less than this share of the heaviest one's text is secondary."""
_WEIGHED = 50


@dataclass
class CandidateArray:
    path: Path
    records: list[Object]

    @cached_property
    def weight(self) -> float:
        """About how many characters of varying text its records hold."""
        sample = self.records[:_WEIGHED]
        distinct = {text for record in sample for text in texts(record)}
        return sum(min(len(text), 80) for text in distinct) * len(self.records) / len(sample)


def find_records(root: Value, finder: Finder, link: Linker) -> list[RecordSet]:
    aside = _aside_in(root)
    found = candidates(root, aside)
    if isinstance(root, dict) and not (found and not found[0].path):
        path, record = _unwrapped(root, aside)
        if _is_a_record(record, aside, has_arrays=bool(found)):
            sets = record_sets([record], path, finder, link)
            if sets and sets[0].selector == ".".join(("$", *path)):
                sets[0].layout = "vertical"
            return sets
    sets = []
    for rank, candidate in enumerate(found):
        own = record_sets(candidate.records, candidate.path, finder, link)
        for each in own:
            each.secondary = rank > 0 and candidate.weight < _LEAST_SHARE * found[0].weight
        add_record_sets(sets, own)
    return sets


def candidates(root: Value, aside: re.Pattern[str] | None = None) -> list[CandidateArray]:
    """The outermost arrays of records, the heaviest first. None is under a key that matches `aside`."""
    found = list(_arrays(root, (), None, aside or _aside_in(root)))
    return sorted(found, key=lambda candidate: -candidate.weight) if len(found) > 1 else found


def texts(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts(inner)


def _aside_in(answer: Value) -> re.Pattern[str]:
    return FURNITURE if _holds_array(answer) else _ASIDE


def _holds_array(value: Value) -> bool:
    """An empty one counts, since that is how an answer says that it found nothing."""
    if not isinstance(value, dict):
        return isinstance(value, list)
    return bool(as_records(value)) or any(
        _holds_array(inner) for key, inner in value.items() if not FURNITURE.fullmatch(key)
    )


def _arrays(value: Value, path: Path, around: Object | None, aside: re.Pattern[str]) -> Iterator[CandidateArray]:
    if records := as_records(value, around):
        yield CandidateArray(path, records)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if not is_scalar(inner) and not aside.fullmatch(key):
                yield from _arrays(inner, (*path, key), value, aside)
    elif isinstance(value, list):
        for inner in value:
            yield from _arrays(inner, path, None, aside)


def _unwrapped(root: Object, aside: re.Pattern[str]) -> tuple[Path, Object]:
    """The object inside envelopes such as {"status": "ok", "data": {...}}, without what only describes the answer."""
    path: Path = ()
    while True:
        content = {key: value for key, value in root.items() if not _is_envelope(key, value, aside)}
        if len(content) != 1 or not isinstance(inner := next(iter(content.values())), dict):
            return path, {key: value for key, value in root.items() if is_scalar(value) or key in content}
        path, root = (*path, *content), inner


def _is_envelope(key: str, value: Value, aside: re.Pattern[str]) -> bool:
    if is_scalar(value):
        return _ABOUT_THE_ANSWER.fullmatch(key) is not None
    return key != "fields" and aside.fullmatch(key) is not None


def _is_a_record(record: Object, aside: re.Pattern[str], *, has_arrays: bool) -> bool:
    own = [key for key, value in record.items() if value and not _is_envelope(key, value, aside)]
    if has_arrays:
        return sum(is_scalar(record[key]) for key in own) >= _FEWEST_VALUES and not _is_paged(record)
    return bool(own)


def _is_paged(record: Object) -> bool:
    return any(_PAGING.search(key) for key in record if "home" not in key)
