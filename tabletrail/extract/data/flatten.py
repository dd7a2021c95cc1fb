"""Turns nested records into record sets: objects become columns, and arrays become child record sets."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from tabletrail.errors import PageError
from tabletrail.extract.data.strings import Linker, are_plain, read_string
from tabletrail.extract.data.tree import JsonNumber, Object, Value, as_object, as_records, has_id_keys, is_scalar
from tabletrail.extract.model import MAX_CELLS, Finder, Link, RecordSet
from tabletrail.extract.values.machine import unambiguous

Path = tuple[str, ...]

_WRAPPERS = frozenset(
    "S N BOOL M L SS value _value #text $t rendered node edges nodes attributes fields properties _source data "
    "Cells results items".split()
)
"""Keys that only wrap a value, in common APIs. They are left out of names."""
_DATA_TYPE_KEYS = frozenset(("data_type", "dataType", "datatype", "valueType"))
_PLUMBING = re.compile(r"__typename|__metadata|__type|_ObjectType_|@odata\..*|@context")


@dataclass
class Nested:
    """The records that are found at one path, each with its row among the records around it."""

    records: list[Object] = field(default_factory=list)
    parent_rows: list[int] = field(default_factory=list)


def record_sets(records: list[Object], path: Path, finder: Finder, link: Linker) -> list[RecordSet]:
    """The records' own set, and then their descendants'. Each `parent` is a position in the result."""
    found: list[RecordSet] = []
    pending: list[tuple[Path, Nested, int | None]] = [(path, Nested(records), None)]
    for own_path, nested, parent in pending:
        columns, children = _split(nested.records)
        if len(columns) * len(nested.records) > MAX_CELLS:
            raise PageError(f"its records have more than the limit of {MAX_CELLS:,} cells")
        if columns:
            found.append(_record_set(columns, len(nested.records), own_path, finder, link))
            if parent is not None:
                found[-1].parent, found[-1].parent_rows = parent, nested.parent_rows
        for key, child in children.items():
            if not columns and parent is not None:  # Records that only wrap others pass their parent on.
                child.parent_rows = [nested.parent_rows[row] for row in child.parent_rows]
            pending.append(((*own_path, *key), child, len(found) - 1 if columns else parent))
    return found


def name_of(path: Path) -> str:
    return next((key for key in reversed(path) if key not in _WRAPPERS and not key.isdigit()), "")


def _split(records: list[Object]) -> tuple[dict[Path, dict[int, Value]], dict[Path, Nested]]:
    """The values at each path by row, and the records inside these records."""
    if _are_flat(records):
        return {(key,): {n: each[key] for n, each in enumerate(records)} for key in records[0]}, {}
    columns: dict[Path, dict[int, Value]] = {}
    children: dict[Path, Nested] = {}
    for row, record in enumerate(records):
        for path, leaf in _leaves(record, ()):
            if isinstance(leaf, Nested):
                child = children.setdefault(path, Nested())
                child.records += leaf.records
                child.parent_rows += [row] * len(leaf.records)
            else:
                columns.setdefault(path, {})[row] = leaf
    return columns, children


def _are_flat(records: list[Object]) -> bool:
    """Whether they are a table as they stand, with one value under each of the same keys."""
    if not records or any(each.keys() != records[0].keys() for each in records):
        return False
    kinds = set(map(type, chain.from_iterable(map(dict.values, records))))
    return kinds <= {str, JsonNumber, bool} and not any(map(_PLUMBING.fullmatch, records[0]))


def _leaves(record: Object, prefix: Path) -> Iterator[tuple[Path, "Value | Nested"]]:
    for key, value in record.items():
        if value is None or (key[:1] in "_@" and _PLUMBING.fullmatch(key)):
            continue
        path = (*prefix, key)
        if isinstance(value, str | bool):
            yield path, value
        elif isinstance(value, list) and key == "coordinates":
            yield path, _as_json(value)
        elif isinstance(value, list) and key in _WRAPPERS and (pairs := as_object(value)):
            yield from _leaves(pairs, path)
        elif isinstance(value, dict) and _is_typed_value(value):
            yield from _leaves({key: value["value"]}, prefix)
        elif (isinstance(value, list) or has_id_keys(value)) and (records := as_records(value, record)):
            yield path, Nested(records)
        elif isinstance(value, dict):
            yield from _leaves(value, path)
        elif items := [item for item in value if item is not None]:
            name = name_of(path) or key
            yield path, Nested([item if isinstance(item, dict) else {name: _as_cell(item)} for item in items])


def _is_typed_value(value: Object) -> bool:
    """Whether an object is only a value and the name of its data type."""
    return len(value) == 2 and "value" in value and not _DATA_TYPE_KEYS.isdisjoint(value)


def _as_cell(value: Value) -> Value:
    return value if is_scalar(value) else _as_json(value)


def _as_json(value: Value) -> str:
    """An array whose positions carry the meaning, such as a shape's coordinates, stays one value."""
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_as_json(key)}: {_as_json(inner)}' for key, inner in value.items())}}}"
    return value if isinstance(value, JsonNumber) else json.dumps(value, ensure_ascii=False)


def _record_set(
    columns: dict[Path, dict[int, Value]], size: int, path: Path, finder: Finder, link: Linker
) -> RecordSet:
    links: list[Link] = []
    texts = [_texts(values, size, position, link, links) for position, values in enumerate(columns.values())]
    return RecordSet(
        index=None,
        layout="horizontal",
        headers=_headers(list(columns)),
        rows=list(map(list, zip(*texts, strict=True))),
        links=sorted(links, key=lambda each: each.row),
        finder=finder,
        selector=".".join(("$", *path)),
        name=name_of(path),
    )


def _texts(values: dict[int, Value], size: int, column: int, link: Linker, links: list[Link]) -> list[str]:
    cells, kinds = list(map(str, values.values())), set(map(type, values.values()))
    is_plain = are_plain(cells) if kinds == {str} else kinds == {JsonNumber} and "".join(cells).isdecimal()
    if is_plain and len(cells) == size:
        return cells
    texts = [""] * size
    for row, value in values.items():
        if isinstance(value, JsonNumber):
            texts[row] = value
        elif isinstance(value, str):
            texts[row], targets = read_string(value, link)
            links += [Link(row, column, url, text) for url, text in targets]
        else:
            texts[row] = "true" if value else "false"
    return unambiguous(texts) if JsonNumber in kinds else texts


def _headers(paths: list[Path]) -> list[str]:
    """A wrapper's key is kept only where two columns would have one header without it."""
    short = [" ".join(key for key in path if key not in _WRAPPERS) or path[-1] for path in paths]
    uses = Counter(short)
    headers = [name if uses[name] == 1 else " ".join(path) for name, path in zip(short, paths, strict=True)]
    return ["" if re.fullmatch(r"#\d+", header) else header for header in headers]
