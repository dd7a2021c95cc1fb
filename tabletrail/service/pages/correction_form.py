"""The form in which a site is corrected. Each field is named by its key in a site file, as `relations.ships.name`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from aiohttp import web
from multidict import MultiMapping

from tabletrail.config import sitefile
from tabletrail.config.corrections import Document, difference, merged
from tabletrail.errors import UsageError
from tabletrail.extract.names import identifier

_PREFIX = "set."
_LISTS = ("key", "merge", "unpivot", "columns", "patterns", "css")
_TYPED = ("depth", "max_pages", "delay", "render", "keep")
_REGEX_SYNTAX = re.compile(r"[\\*|^$\[{]|\.\+")


def corrected(old: Document, fields: MultiMapping[Any]) -> Document:
    """An empty field takes its correction back, and so does naming a key under `undo`. A `file` replaces them all."""
    if isinstance(file := fields.get("file"), web.FileField):
        with file.file as content:
            return sitefile.parse(content.read(), file.filename)
    document, before = old, flattened(old)
    for name in dict.fromkeys(name for name in fields if name.startswith(_PREFIX)):
        given = [text.strip() for text in fields.getall(name) if isinstance(text, str) and text.strip()]
        keys = name.removeprefix(_PREFIX).split(".")
        if keys[0] == "relations" and keys[-1] == "name":
            given = [identifier(text, "") if any(map(str.isalnum, text)) else text for text in given]
        if keys[-1] == "patterns":
            given = [text if text in before.get(".".join(keys), ()) else _as_pattern(text) for text in given]
        document = _with(document, keys, _value(keys[-1], given))
    for name in fields.getall("undo", ()):
        document = _with(document, str(name).split("."), None)
    return difference(document, {})


def _as_pattern(text: str) -> str:
    """A pasted address, or a part of one, matches itself. Any other text is a regular expression already."""
    return text if _REGEX_SYNTAX.search(text) else re.sub(r"[?+()]", r"\\\g<0>", text)


def _value(key: str, given: list[str]) -> object:
    if not given or key in _LISTS:
        return list(dict.fromkeys(given)) or None
    if key in _TYPED:
        with suppress(msgspec.DecodeError):  # The site file's check then says what is wrong with the text.
            return msgspec.json.decode(given[-1], type=int | float | bool)
        with suppress(ValueError):
            return float(given[-1])
    return given[-1]


def _with(document: Document, keys: list[str], value: object) -> Document:
    if len(keys) > len(("relations", "name", "columns", "name", "type")):
        raise UsageError(f"There is no setting {'.'.join(keys)[:200]}.")
    change: Any = value
    for key in reversed(keys):
        change = {key: change}
    return merged(document, change)


def flattened(document: Document) -> dict[str, Any]:
    """Each value by its dotted key."""
    return dict(_leaves(document, ""))


def _leaves(document: Document, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def in_force(document: Document) -> dict[str, str]:
    """The corrections that can be undone, each as a site file would write it."""
    shown = merged(document, {"name": None, "start": None})
    if "taggers" in shown:
        shown["taggers"] = [tagger.get("column") or tagger.get("pattern") for tagger in shown["taggers"]]
    return {key: json.dumps(value, ensure_ascii=False) for key, value in flattened(shown).items()}
