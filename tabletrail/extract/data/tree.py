"""Nested data, as JSON and XML are read, and the idioms by which it stands for an object or an array of records."""

import re
from collections import Counter
from typing import TypeAlias


class JsonNumber(str):
    """A number as it was written, so that it keeps every digit."""


Value: TypeAlias = "str | bool | list[Value] | dict[str, Value] | None"
Object: TypeAlias = dict[str, Value]

_NAME_KEYS = ("key", "Key", "name", "Name")
_VALUE_KEYS = ("value", "Value")
_PAIR_EXTRAS = frozenset(("type", "Type", "ValueType", "__metadata"))
_HEADER_KEYS = ("columns", "fields", "headers", "header", "cols", "columnHeaders")
_ID = re.compile(r"\d{2}|^\d+$")
_MANY_ENTRIES = 6
_VERY_MANY_ENTRIES = 40
_SAMPLE = 50


def as_object(value: Value) -> Object | None:
    """An object, also where it is written as an array of name and value pairs."""
    if isinstance(value, dict):
        return value
    if not isinstance(value, list) or len(value) < 2 or not isinstance(first := value[0], dict):
        return None
    name_key = next((key for key in _NAME_KEYS if key in first), None)
    value_key = next((key for key in _VALUE_KEYS if key in first), None)
    if not name_key or not value_key:
        return None
    pairs: Object = {}
    for pair in value:
        if not isinstance(pair, dict) or pair.keys() - _PAIR_EXTRAS != {name_key, value_key}:
            return None
        pairs[str(pair[name_key])] = pair[value_key]
    return pairs if len(pairs) == len(value) else None


def as_records(value: Value, beside: Object | None = None) -> list[Object] | None:
    """The records that a value stands for, if any. `beside` is the object around it, which may name its columns."""
    if isinstance(value, dict):
        return _keyed_records(value) or _columnar_records(value)
    if not isinstance(value, list) or not (items := [item for item in value if item is not None]):
        return None
    objects = [found for item in items if (found := as_object(item)) is not None]
    if len(objects) == len(items):
        return objects if _are_alike(objects) else None
    rows = [item for item in items if isinstance(item, list)]
    if len(rows) == len(items) and not any(isinstance(cell, list) for cell in rows[0]):
        return _positional_records(rows, beside or {})
    return None


def is_scalar(value: Value) -> bool:
    return not isinstance(value, list | dict)


def has_id_keys(entries: Object) -> bool:
    return all(map(_ID.search, entries))


def _are_alike(objects: list[Object]) -> bool:
    """Whether some key is in at least half of them, and in more than one."""
    sample = objects[:_SAMPLE]
    commonest = max(Counter(key for each in sample for key in each).values(), default=0)
    return commonest >= min(len(sample), max(2, len(sample) / 2))


def _keyed_records(entries: Object) -> list[Object] | None:
    """An object whose keys are data, such as ids or dates, and not the names of fields."""
    if len(entries) < 2:
        return None
    are_ids = has_id_keys(entries)
    objects = {key: value for key, value in entries.items() if isinstance(value, dict)}
    if len(objects) == len(entries) and (are_ids or len(entries) >= _MANY_ENTRIES):
        sample = list(objects.values())[:_SAMPLE]
        shared = set(sample[0]).intersection(*sample)
        if 2 * len(shared) >= max(map(len, sample)) and (are_ids or len(shared) > 1):
            name = "entry key" if any("key" in value for value in objects.values()) else "key"
            return [{name: key, **value} for key, value in objects.items()]
    if len(entries) >= _VERY_MANY_ENTRIES and all(isinstance(value, JsonNumber) for value in entries.values()):
        return [{"key": key, "value": value} for key, value in entries.items()]
    return None


def _columnar_records(entries: Object) -> list[Object] | None:
    """An object that holds an array for each column."""
    columns = []
    for value in entries.values():
        if not isinstance(value, list) or len(value) < _MANY_ENTRIES or not all(map(is_scalar, value)):
            return None
        columns.append(value)
    if len(columns) < 2 or len(set(map(len, columns))) > 1:
        return None
    return [dict(zip(entries, row, strict=True)) for row in zip(*columns, strict=True)]


def _positional_records(rows: list[list[Value]], beside: Object) -> list[Object] | None:
    """Rows as arrays. Columns that nothing names get their position after a "#"."""
    width = max(map(len, rows))
    names = next(filter(None, (_column_names(beside.get(key), width) for key in _HEADER_KEYS)), None)
    if names is None and len(rows) > 1 and (first := _column_names(rows[0], width)):
        has_figures_below = any(isinstance(cell, JsonNumber) or str(cell).isdigit() for cell in rows[1])
        if has_figures_below and not any(name[0].isdigit() or "<" in name for name in first):
            names, rows = first, rows[1:]
    keys = names or [f"#{position}" for position in range(width)]
    return [dict(zip(keys, row, strict=False)) for row in rows] if width > 1 else None


def _column_names(listed: Value, width: int) -> list[str] | None:
    if not isinstance(listed, list) or len(listed) != width:
        return None
    names = [
        next(filter(None, map(each.get, ("title", "label", "name", "id"))), "") if isinstance(each, dict) else each
        for each in listed
    ]
    texts = [name for name in names if type(name) is str and name]
    return texts if len(set(texts)) == width else None
