"""Readable names for relations and keys, from the site's captions, headings, headers and URLs."""

import re
from collections import Counter

from tabletrail.base.wording import singular
from tabletrail.extract.names import identifier, suffixed, unique
from tabletrail.graph import url_patterns
from tabletrail.schema.discover.parts import Shape, is_unnamed

MOST_WORDS = 4
SAMPLE = 200
CLUTTER = re.compile(
    r"""^\s*(?:\w+\.?\s+)?(?:[A-Z]\.)?\d+(?:[.\-–]\d+)*[.:)]\s+  # Table 53.1.
    | ^\s*\d+(?:\.\d+)+\s+
    | [\s,:–—-]*\(?\b[Pp]age\s+\d+(?:\s*(?:of|/)\s*\d+)?\)?
    | \s*(?:\(\d[\d,. ]*\)|:\s*\d[\d,. ]*%?)\s*$  # a count of rows, or a score""",
    re.VERBOSE,
)
FILLER = re.compile(
    r"^(?:(?:a|the|all|our)\s+)*(?:(?:full\s+|complete\s+)?(?:list|table|index)\s+of\s+(?:the\s+|all\s+)?)?"
    r"|\s+(?:index|overview|quick\s+reference)$",
    re.IGNORECASE,
)
ID_SUFFIX = re.compile(r"(?<=.)_(?:id|no|code|name|key)$")


def words(text: str, most: int = MOST_WORDS) -> str:
    """A name from a text's first words, or nothing if it has no letters."""
    if not any(character.isalpha() for character in text):
        return ""
    return identifier(" ".join(text.split()[:most]), "")


def own_name(shape: Shape) -> str:
    """What the site calls a shape's tables, if it calls them anything."""
    kept = [part for part in shape.parts if part.position is not None and part.kept] or shape.parts
    first = kept[0]
    is_start = first.stop.depth == 0 and not first.target.fragment
    parts = [part for part in kept if part.stop.first is part.stop and not (is_start and part.stop.depth)] or kept
    if not is_start:  # Each page has one voice, however many tables it holds.
        parts = list({part.target: part for part in reversed(parts)}.values())[::-1]
    captions = [part.caption for part in parts]
    headings = [part.heading for part in parts]
    pages = [part.stop.page.heading for part in parts]
    if is_start:
        sizes: Counter[Shape] = Counter()
        for part in first.target.parts:
            sizes[part.shape] += part.size
        candidates = (
            [captions, pages, headings] if len(sizes) == 1 else [captions, [] if headings == pages else headings]
        )
        if sizes[shape] == max(sizes.values()):  # The page is named after its main table.
            candidates += [pages, [url_patterns.last_word(first.stop.url)]]
    else:  # A page's own heading names the thing that the page is about, not its tables.
        candidates = [
            [text if text not in page else "" for text, page in zip(texts, pages, strict=True)]
            for texts in (captions, headings)
        ]
    return next(filter(None, map(_shared_name, filter(None, candidates))), "")


def _shared_name(texts: list[str]) -> str:
    """A name from the words that most of these texts share: "pg_am Columns" and "pg_class Columns" give `columns`."""
    phrases = [FILLER.sub("", CLUTTER.sub("", text)).split() for text in texts[:SAMPLE]]
    counts = Counter(word for phrase in phrases for word in set(phrase))
    shared = {word for word, count in counts.items() if 2 * count > len(phrases)}
    typical = max(phrases, key=lambda phrase: len(shared.intersection(phrase)))
    name = [word for word in typical if word in shared][:MOST_WORDS]
    # Little words that tied in what was left out: "Voyages of".
    while len(name) < len(typical) and name and len(name[-1]) <= 3 and name[-1].islower():
        name.pop()
    return words(" ".join(name))


def first_headers(shape: Shape, count: int = 2) -> str:
    headers = [header for key, header in shape.headers().items() if not is_unnamed(key) and not key.startswith("<")]
    return words(" ".join(headers[:count]), 3) or "rows"


def stem(header: str) -> str:
    """The thing that a link column's header names: `artist` for "ArtistId"."""
    return ID_SUFFIX.sub("", words(header, 3)).rstrip("_")


def noun(shape: Shape) -> str:
    """What one row of a relation is. Only English plurals are undone."""
    header = words(shape.headers().get(shape.own_link, ""))
    if ID_SUFFIX.search(header) and not re.match("(first|last|full|given|family|file|user)_", header):
        return ID_SUFFIX.sub("", header)
    name = shape.given.rstrip("_")
    return singular(name) if shape.parts[0].stop.page.language.lower()[:2] in ("", "en") else name


def name_relation(shape: Shape, parent: Shape | None, taken: set[str]) -> str:
    """A name that no other relation has. `parent` is the relation whose rows its pages describe."""
    first = shape.parts[0]
    own = own_name(shape) if shape.kind == "table" else ""
    owner = noun(parent) if parent and parent.given else ""
    if stem(shape.called):
        thing, folder = stem(shape.called), words(url_patterns.last_word(first.stop.url.rstrip("/").rpartition("/")[0]))
        is_plural = folder in (f"{thing}s", f"{thing}es", f"{thing[:-1]}ies")
        choices = [folder * is_plural, thing, own, f"{thing}_details"]
    elif first.target.entity == (first, 0) and first.stop.depth and not owner:
        pages = _shared_name([part.stop.page.heading for part in shape.parts])
        choices = [own, pages, url_patterns.last_word(first.stop.url.rpartition("/")[0]), "pages"]
    elif own:
        details = f"{own}_details" if shape.one_a_page else ""
        choices = [details] if own.rstrip("_") == owner else [own, details, owner and f"{owner}_{own}"]
        choices.append(f"{own}_{first_headers(shape)}")
    elif owner and shape.one_a_page:
        choices = [f"{owner}_details", f"{owner}_{first_headers(shape)}"]
    else:
        header = words(next(iter(shape.headers().values()), ""))
        choices = [stem(header) * header.endswith("_id"), f"{owner}_{first_headers(shape, 1)}"]
        choices.append(f"{owner}_{first_headers(shape)}")
    return first_free(choices, taken)


def first_free(choices: list[str], taken: set[str]) -> str:
    # PostgreSQL's own pg_ tables come first on every search path, and would hide a relation of the same name.
    names = [re.sub("^pg_", "pg", name) for name in map(words, choices) if name] or ["rows"]
    return next((name for name in names if name not in taken), None) or unique(names[0], taken)


def key_name(thing: str, avoid: set[str]) -> str:
    """`thing_id`, unless the site has a column of that name: joining that to an `_id` would give wrong rows."""
    name = suffixed(thing, "id")
    return suffixed(thing, "ref") if name in avoid else name
