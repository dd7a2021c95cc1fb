"""Readable names for relations and keys, from the site's captions, headings, headers and URLs."""

import re
from collections import Counter

from tabletrail.extract.names import identifier, suffixed, unique
from tabletrail.schema import urls
from tabletrail.schema.parts import Shape, is_unnamed

MOST_WORDS = 5
NUMBERING = re.compile(r"^\s*(?:\w+\.?\s+)?(?:[A-Z]\.)?\d+(?:[.\-–]\d+)*[.:)]\s+|^\s*\d+(?:\.\d+)+\s+")
FILLER = re.compile(
    r"^(?:(?:a|the|all|our|full|complete)\s+)*(?:(?:list|table|index)\s+of\s+(?:the\s+|all\s+)?)?", re.I
)
PAGE_COUNT = re.compile(r"[\s,:–—-]*\(?\bpage\s+\d+(?:\s*(?:of|/)\s*\d+)?\)?|\s*\(\d[\d,. ]*\)\s*$", re.I)
TITLE_BREAK = re.compile(r"\s+[|·•–—-]\s+|:\s")
ID_SUFFIX = re.compile(r"(?<=.)_(?:id|no|code|name|key)$")


def own_name(shape: Shape) -> str:
    """What the site calls a shape's tables, if it calls them anything."""
    parts = [part for part in shape.parts if part.position is not None and part.stop.head is part.stop] or shape.parts
    captions = [part.caption for part in parts]
    pages = [part.stop.page.heading for part in parts]
    if parts[0].stop.depth or parts[0].target.fragment:
        headings = [part.heading if part.heading != part.stop.page.heading else "" for part in parts]
        candidates = [captions, headings]
        if len({part.stop for part in parts}) > 1 or not shape.one_a_page:
            candidates.append(pages)
    else:
        alone = all(part.shape is shape for part in parts[0].target.parts)
        headings = [part.heading for part in parts]
        titles = [TITLE_BREAK.split(part.stop.page.title)[0] for part in parts]
        candidates = [captions, *([pages, headings] if alone else [headings, pages]), titles]
        candidates.append([urls.last_word(parts[0].stop.url)])
    return next(filter(None, map(_shared_name, candidates)), "")


def _shared_name(texts: list[str]) -> str:
    """A name from the words that most of these texts share: "pg_am Columns" and "pg_class Columns" give `columns`."""
    phrases = [FILLER.sub("", PAGE_COUNT.sub("", NUMBERING.sub("", text))).split() for text in texts[:200]]
    counts = Counter(word for phrase in phrases for word in set(phrase))
    typical = max(phrases, key=lambda phrase: sum(3 * counts[word] > 2 * len(phrases) for word in phrase))
    words = [word for word in typical if 3 * counts[word] > 2 * len(phrases)]
    if len(words) < len(typical):  # Little words that tied the varying part in: "Voyages of".
        while words and len(words[-1]) <= 3 and words[-1].islower():
            words.pop()
    if not any(character.isalpha() for word in words for character in word):
        return ""
    return identifier(" ".join(words[:MOST_WORDS]), "")


def first_headers(shape: Shape) -> str:
    headers = [header for key, header in shape.headers().items() if not is_unnamed(key) and not key.startswith("<")]
    return identifier(" ".join(" ".join(headers[:2]).split()[:3]), "rows")


def stem(header: str) -> str:
    """The thing that a link column's header names: `artist` for "ArtistId"."""
    return ID_SUFFIX.sub("", identifier(" ".join(header.split()[:MOST_WORDS]), "")).rstrip("_")


def noun(shape: Shape) -> str:
    """One row of a relation. Only English plurals are undone."""
    name = shape.given.rstrip("_")
    if not shape.parts[0].stop.page.language.lower().startswith("en") and shape.parts[0].stop.page.language:
        return name
    for plural, singular in (
        ("(?<=[^aeiou])ies", "y"),
        ("(?<=ss|ch|sh)es", ""),
        ("(?<=x)es", ""),
        ("(?<=..[^sui])s", ""),
    ):
        if not name.endswith(("series", "species", "news", "movies")) and re.search(f"{plural}$", name):
            return re.sub(f"{plural}$", singular, name)
    return name


def name_relation(shape: Shape, parent: Shape | None, taken: set[str]) -> str:
    """A name that no other relation has. `parent` is the relation whose rows its pages describe."""
    own = own_name(shape) if shape.kind == "table" else ""
    stands_for_pages = shape.parts[0].target.entity == (shape.parts[0], 0) and shape.parts[0].stop.depth > 0
    owner = noun(parent) if parent and parent.given else ""
    if shape.called and stem(shape.called):
        choices = [stem(shape.called), own]
    elif stands_for_pages and not owner:
        choices = [own, urls.last_word(shape.parts[0].stop.url.rpartition("/")[0]), "pages"]
    elif own:
        choices = [own, owner and f"{owner}_{own}", f"{own}_{first_headers(shape)}"]
    elif owner and shape.one_a_page:
        choices = [f"{owner}_details", f"{owner}_{first_headers(shape)}"]
    else:
        choices = [f"{owner}_{first_headers(shape)}"]
    return first_free(choices, taken)


def first_free(choices: list[str], taken: set[str]) -> str:
    names = [name for choice in choices if (name := identifier(choice, ""))] or ["rows"]
    return next((name for name in names if name not in taken), None) or unique(names[0], taken)


def key_name(thing: str, avoid: set[str]) -> str:
    """`thing_id`, unless the site has a column of that name: joining that to an `_id` would give wrong rows."""
    name = suffixed(thing, "id")
    return suffixed(thing, "ref") if name in avoid else name
