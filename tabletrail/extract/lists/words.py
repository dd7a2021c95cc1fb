"""The words in class names, and which of them say what a value is."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

_WORD = re.compile(r"[a-z]{4,}(?=title)|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_ICON = re.compile(r"\b(?:fa|bi|ti|mdi|icon|glyphicon|lucide|feather)-(?!solid|regular|light|small|left)([a-z]{3,})")

FIELD_WORDS = frozenset(
    "abstract address age amount answers area artist author availability brand byline categories category city "
    "comment comments company country county date deadline department description director discount district duration "
    "email employer excerpt genre headline language level likes location name number organization organizer party "
    "phone position price publisher quantity rank rating region replies reviews role salary score sku source "
    "speaker status stock subject subtitle summary tag tags team time title topic type user username venue version "
    "views votes website year".split()
)
"""A class with one of these names a value for certain."""

QUALIFIERS = frozenset(
    "count created due end first last max min new old original published sale start total updated was".split()
)
"""These tell one price or date from another."""

RECORD_WORDS = frozenset(
    "album answer article book business case comment company course discussion document episode event film hotel job "
    "meeting member message movie news offer opinion person place post product project property publication question "
    "recipe report restaurant review speaker story team thread topic user vacancy video".split()
)

_FILLERS = frozenset(
    "ajax block blocks body box card cell column container content contents data detail details el element entry "
    "field fields format formatted formatter grid group holder info inner item items js line link links list listing "
    "main meta node outer post row section single teaser text tile txt val value view widget wrap wrapper".split()
)
"""These say nothing of a value, but the rest of their class may."""

_PRESENTATION = frozenset(
    "absolute active align alt auto bg big black blue bold border bottom btn button center centered clear clearfix "
    "col collapse color colors cols css cursor danger dark default display even fa first fixed flex float fluid font "
    "full gap gray green grey half hidden hover icon img inline italic justify large last lead leading left lg light "
    "margin md media medium middle mobile muted normal nowrap odd offset orange pad padding primary pull red relative "
    "responsive right rounded secondary shadow size sm small space spacing span strong style success top tracking "
    "transition truncate underline unstyled upper uppercase visible warning white wide width xl xs yellow "
    "buttons columns external overlay separator trigger one two three four five six seven eight nine "
    "ten eleven twelve".split()
)
"""A class with one of these says how something looks."""

_LAYOUT = frozenset("align bg border btn col color flex font grid has is justify size span text views with".split())
"""A class that begins with one of these is a framework's, whatever follows."""

_OPTION_WORDS = frozenset("disabled enable enabled false has no none off show true with without yes".split())


@lru_cache(maxsize=4096)
def class_words(classes: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(classes))


@lru_cache(maxsize=4096)
def meanings(classes: str) -> tuple[tuple[str, ...], ...]:
    """The words of each class that may say what its element holds, those with a known field's word first."""
    found = []
    for name in classes.split():
        name = name.removeprefix("views-field").rpartition("--name-")[2]
        words = class_words(name.partition("--")[0].rpartition("__")[2])
        if not words or (words[0] in _LAYOUT and len(words) > 1 and words[1] not in ("count", "box")):
            continue
        telling = tuple(word for word in words if len(word) > 2 and word not in _FILLERS and not word.isdigit())
        if not FIELD_WORDS.isdisjoint(telling):
            found.append(tuple(word for word in telling if word not in _PRESENTATION or word in QUALIFIERS))
        elif telling and _PRESENTATION.isdisjoint(words) and all(map(_is_a_word, words)) and ":" not in name:
            found.append(telling)
    return tuple(sorted(found, key=FIELD_WORDS.isdisjoint))


def singular_label(label: str) -> str:
    """A template writes "Director" or "Directors" as the record needs."""
    return label.casefold().removesuffix("(s)").removesuffix("s")


def icon_of(node: LexborNode) -> str:
    """What the icon that opens an element shows: "bed" for `<i class="fa fa-bed">`."""
    first = next(node.iter(), None)
    found = _ICON.search(first.html or "") if first and first.tag in ("i", "span", "svg") else None
    return found[1] if found else ""


def is_option(words: tuple[str, ...]) -> bool:
    """Whether a class is a setting of its element, as `show-pagination-yes` is, and does not say what it is."""
    return len(words) > 1 and not _OPTION_WORDS.isdisjoint(words)


def _is_a_word(word: str) -> bool:
    """False for the digits and jumbled letters that build tools make up."""
    return word.isalpha() and (len(word) < 3 or any(vowel in word for vowel in "aeiouy"))
