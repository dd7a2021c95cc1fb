"""Compares a TOML document with the structure of the settings. msgspec alone would stop at the first mistake."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import inspect

Mistakes = list[tuple[str, str]]
"""Each a key and what is wrong with it."""

_LEFT_OUT = object()
_CONTROL = re.compile(r"[\x00-\x1f]")
# Names from other tools that are nothing like ours in spelling.
_SYNONYMS = {
    "url": "start",
    "urls": "start",
    "max_depth": "depth",
    "language": "locale",
    "tables": "relations",
    "rename": "name",
    "include": "allow",
    "exclude": "deny",
    "int": "bigint",
    "integer": "bigint",
    "decimal": "numeric",
    "float": "numeric",
    "number": "numeric",
    "str": "text",
    "string": "text",
    "varchar": "text",
    "datetime": "timestamp",
}


def check_shape(document: dict[str, Any], structure: type, mistakes: Mistakes) -> dict[str, Any]:
    """The document without the parts that do not fit, each of which is added to `mistakes`."""
    root = inspect.type_info(structure)
    fitting: dict[str, Any] = _Checker(root, mistakes).check(document, root, "")
    return {} if fitting is _LEFT_OUT else fitting


def key_of(parent: str, name: str) -> str:
    name = name if re.fullmatch(r"[\w-]+", name) else f'"{name}"'
    return f"{parent}.{name}" if parent else name


class _Checker:
    def __init__(self, root: inspect.Type, mistakes: Mistakes) -> None:
        self.places = list(_places(root, ""))
        self.mistakes = mistakes

    def check(self, value: Any, wanted: inspect.Type, key: str) -> Any:
        match wanted:
            case inspect.UnionType():  # Always "or None", which TOML says by leaving the key out.
                return self.check(value, wanted.types[0], key)
            case inspect.StructType() if isinstance(value, dict) and all(isinstance(name, str) for name in value):
                return self._section(value, wanted, key)
            case inspect.DictType() if isinstance(value, dict) and all(isinstance(name, str) for name in value):
                found = {name: self.check(item, wanted.value_type, key_of(key, name)) for name, item in value.items()}
                return {name: item for name, item in found.items() if item is not _LEFT_OUT}
            case inspect.ListType():  # One item needs no brackets.
                items = value if isinstance(value, list | tuple) else [value]
                checked = [self.check(item, wanted.item_type, key) for item in items]
                return [item for item in checked if item is not _LEFT_OUT]
            case inspect.LiteralType() if isinstance(value, str):
                value = value.strip().lower()
            case inspect.StrType() if isinstance(value, os.PathLike):
                value = os.fspath(value)
            case inspect.StrType() if type(value) is int and key.startswith("form.values"):  # A year, mostly.
                value = str(value)
        if problem := _problem(value, wanted):
            self.mistakes.append((key, problem))
            return _LEFT_OUT
        return value

    def _section(self, section: dict[str, Any], wanted: inspect.StructType, parent: str) -> Any:
        fields = {field.encode_name: field for field in wanted.fields}
        fitting = {}
        for name, value in section.items():
            key = key_of(parent, name)
            if name not in fields:
                self.mistakes.append((key, f"unknown key. {self._suggestion(name, fields)}"))
            elif (checked := self.check(value, fields[name].type, key)) is not _LEFT_OUT:
                fitting[name] = checked
        required = [name for name, field in fields.items() if field.required]
        self.mistakes += [(key_of(parent, name), "is missing.") for name in required if name not in section]
        return fitting if all(name in fitting for name in required) else _LEFT_OUT

    def _suggestion(self, name: str, known: Iterable[str]) -> str:
        homes = [place for place, field in self.places if field == name]
        if "" in homes or name == "version":
            return "It belongs at the top of the file, before any [section]."
        if not homes and (nearest := _nearest(name, known)):
            return f"Did you mean {nearest}?"
        if homes:
            return f"It belongs under {' or '.join(f'[{home}]' for home in homes)}."
        return f"The keys here are: {', '.join(known)}."


def _places(kind: inspect.Type, place: str) -> Iterator[tuple[str, str]]:
    """Every key that exists, after the section that holds it."""
    match kind:
        case inspect.StructType():
            for field in kind.fields:
                yield place, field.encode_name
                yield from _places(field.type, key_of(place, field.encode_name))
        case inspect.DictType():
            yield from _places(kind.value_type, f"{place}.NAME")
        case inspect.ListType():
            yield from _places(kind.item_type, f"[{place}]")


def _problem(value: Any, wanted: inspect.Type) -> str:
    """Never quotes the value, which may be a password."""
    unquote = ", without quotes" if isinstance(value, str) else ""
    match wanted:
        case inspect.StructType():
            return f"must be a section, with keys among: {', '.join(field.encode_name for field in wanted.fields)}."
        case inspect.DictType():
            return "must be a section of names and their values."
        case inspect.BoolType() if not isinstance(value, bool):
            return f"must be true or false{unquote}."
        case inspect.IntType() if type(value) is not int or value.bit_length() > 31:
            return f"must be a whole number{unquote or ' below two billion'}."
        case inspect.FloatType() if type(value) not in (int, float) or not abs(value) < 2**31:
            return f"must be a number{unquote or ' below two billion'}."
        case inspect.IntType() | inspect.FloatType() if wanted.ge is not None and value < wanted.ge:
            return f"must be at least {wanted.ge}."
        case inspect.LiteralType() if value not in wanted.values:
            choices = [str(choice) for choice in wanted.values]
            nearest = _nearest(str(value), choices)
            return f"must be one of {', '.join(choices)}." + (f" Did you mean {nearest}?" if nearest else "")
        case inspect.StrType() if not isinstance(value, str):
            return 'must be text in "quotes".'
        case inspect.StrType() if _CONTROL.search(value):
            return "holds a control character or line break. Put text with backslashes in 'single quotes'."
    return ""


def _nearest(word: str, known: Iterable[str]) -> str:
    word, choices = word.lower().replace("-", "_"), list(known)
    if _SYNONYMS.get(word) in choices:
        return _SYNONYMS[word]
    return next(iter(difflib.get_close_matches(word, choices, n=1)), "")
