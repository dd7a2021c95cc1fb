"""Names a field by its label, or else by its markup or by the kind of its values."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import NamedTuple

from tabletrail.extract.fields.labels import PROSE_LENGTH
from tabletrail.extract.lists.kinds import kind_of
from tabletrail.extract.lists.words import FIELD_WORDS, meanings

_STEP = re.compile(r"(\w+)(?:\.([^#@]*))?(?:#([^@]*))?(?:@(.*))?")
_LEADING_WORDS = re.compile(r"(?:[^\W\d]+\.? ){1,4}")
_BYLINE = re.compile(r"(?:\w+ )?(?:by|von|par|por|door) ", re.IGNORECASE)
_PREPOSITION = re.compile(r"(?:^| )(?:on|at|in|from|am|le|el)$", re.IGNORECASE)
_COUNTED = re.compile(r"\(?[\d.,]+ ([^\W\d]{3,20})\)?")
_WEBSITE = re.compile(r"(?:https?://|www\.)\S+")
_ADDRESS = re.compile(r"(?=.{15,120}$)[^,\n]*\d[^,\n]*[,\n].*\b\d{5}\b.*", re.DOTALL)
"""A street with its number, and then a postcode."""
_FIELD_WORDS = FIELD_WORDS - {"title"}
"""Every box on a page has a title, and the page's own is a column already."""
_BY_TAG = {
    **dict.fromkeys(("h2", "h3", "h4", "h5", "h6"), "subtitle"),
    **dict.fromkeys(("del", "s", "strike"), "old price"),
    "h1": "heading",
    "time": "date",
    "address": "address",
    "blockquote": "quote",
}
_ARTICLE_LENGTH = 1500


class _Step(NamedTuple):
    """An element in a line's path."""

    tag: str
    itemprop: str
    names: list[str]
    """What its class and its id may call its text."""


def common_prefix(texts: list[str]) -> str:
    """Words that all the values begin with, if they are a label: "Posted on " before a date, or "by " before a name."""
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(min(texts), max(texts), strict=False))
    words = _LEADING_WORDS.match("".join(character for character, _ in shared))
    if not words:
        return ""
    if byline := _BYLINE.match(words[0]):
        return byline[0]
    is_money = all(kind_of(text) == "price" for text in texts)
    return words[0] if not is_money and all(kind_of(text[words.end() :]) for text in texts) else ""


def field_name(label: str, part: str, path: str, texts: list[str], is_prose: bool, taken: Collection[str]) -> str:
    """The first of a field's possible names that is free; nothing if it has none that says anything."""
    if label := "author" if label.strip().lower() == "by" else _PREPOSITION.sub("", label.strip()):
        names = [f"{label} {part}"] if part else [label, f"{label} text"]
    elif is_prose:
        names = ["text"] if sum(map(len, texts)) > _ARTICLE_LENGTH * len(texts) else ["description", "text"]
    else:
        names = [part] if part else list(_names(path, texts))
    return next((name for name in names if name.casefold() not in taken and (label or name != "title")), "")


def is_named(path: str, texts: list[str]) -> bool:
    """Whether its markup or its kind says for certain what a value is."""
    return bool(_certain_names(_steps(path), texts))


def _steps(path: str) -> list[_Step]:
    """Innermost first."""
    found = (step.groups("") for each in reversed(path.split()) if (step := _STEP.fullmatch(each)))
    return [
        _Step(tag, itemprop, [" ".join(dict.fromkeys(words[-3:])) for words in meanings(f"{classes} {own_id}")])
        for tag, classes, own_id, itemprop in found
    ]


def _certain_names(steps: list[_Step], texts: list[str]) -> list[str]:
    kind = _commonest([kind_of(text) or _contact(text) for text in texts])
    kinds = [kind] if kind not in ("", "number", "code") else []
    stated = [step.itemprop for step in steps[:2] if step.itemprop]
    known = [name for step in steps[:2] for name in step.names if not _FIELD_WORDS.isdisjoint(name.split())]
    return stated + (kinds + known if kind in ("email", "phone", "website", "address") else known + kinds)


def _contact(text: str) -> str:
    return "website" if _WEBSITE.fullmatch(text) else "address" if _ADDRESS.fullmatch(text) else ""


def _names(path: str, texts: list[str]) -> Iterator[str]:
    """The best first."""
    steps = _steps(path)
    own = [
        *_certain_names(steps, texts),
        _commonest([found[1].lower() if (found := _COUNTED.fullmatch(text)) else "" for text in texts]),
        *(name for step in steps[:2] for name in step.names),
        *(_BY_TAG.get(step.tag, "") for step in steps[:2]),
        "summary" if sum(map(len, texts)) > PROSE_LENGTH * len(texts) else "",
    ]
    own = [name for name in own if name]
    around = [name for step in steps[1:] for name in step.names]
    yield from own
    yield from (f"{outer} {name}" for name in own[:1] for outer in around if name not in outer and outer not in name)
    yield from around
    base = (own or around or ["details"])[0]
    yield from (base, f"other {base}", f"further {base}")


def _commonest(names: list[str]) -> str:
    [(name, count)] = Counter(names).most_common(1)
    return name if count >= 0.7 * len(names) else ""
