"""Names a field by its label, or else by its markup or by the kind of its values."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from os.path import commonprefix

from tabletrail.extract.fields.labels import PROSE_LENGTH
from tabletrail.extract.lists.kinds import kind_of
from tabletrail.extract.lists.words import FIELD_WORDS, meanings

_STEP = re.compile(r"(\w+)(?:\.([^#@]*))?(?:#([^@]*))?(?:@(.*))?")
_LEADING_WORDS = re.compile(r"(?:[^\W\d]+\.? ){1,4}")
_BYLINE = re.compile(r"(?:\w+ )?(?:by|von|par|por|door) ", re.IGNORECASE)
_PREPOSITION = re.compile(r"(?:^| )(?:on|at|in|from|am|le|el)$", re.IGNORECASE)
_COUNTED = re.compile(r"\(?[\d.,]+ ([^\W\d]{3,20})\)?")
_BY_TAG = {
    **dict.fromkeys(("h2", "h3", "h4", "h5", "h6"), "subtitle"),
    **dict.fromkeys(("del", "s", "strike"), "old price"),
    "h1": "heading",
    "time": "date",
    "address": "address",
    "blockquote": "quote",
}
_ARTICLE_LENGTH = 1500


def common_prefix(texts: list[str]) -> str:
    """Words that all the values begin with, if they are a label: "Posted on " before a date, or "by " before a name."""
    words = _LEADING_WORDS.match(commonprefix(texts))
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
    return next((name for name in names if name.casefold() not in taken), "")


def _names(path: str, texts: list[str]) -> Iterator[str]:
    """The best first."""
    steps = [found.groups("") for step in reversed(path.split()) if (found := _STEP.fullmatch(step))]
    named = [[" ".join(words[-3:]) for words in meanings(f"{classes} {own_id}")] for _, classes, own_id, _ in steps]
    kind = _commonest([kind_of(text) for text in texts])
    kind = "" if kind in ("number", "code") else kind
    own = [
        *(itemprop for *_, itemprop in steps[:2] if itemprop),
        *(name for names in named[:2] for name in names if not FIELD_WORDS.isdisjoint(name.split())),
        kind,
        _commonest([found[1].lower() if (found := _COUNTED.fullmatch(text)) else "" for text in texts]),
        *(name for names in named[:2] for name in names),
        *(_BY_TAG.get(tag, "") for tag, *_ in steps[:2]),
        "summary" if sum(map(len, texts)) > PROSE_LENGTH * len(texts) else "",
    ]
    own = [name for name in own if name]
    around = [name for names in named[1:] for name in names]
    yield from own
    yield from (f"{outer} {name}" for name in own[:1] for outer in around if name not in outer)
    yield from around
    base = (own or around or ["details"])[0]
    yield from (base, f"other {base}", f"further {base}")


def _commonest(names: list[str]) -> str:
    [(name, count)] = Counter(names).most_common(1)
    return name if count >= 0.7 * len(names) else ""
