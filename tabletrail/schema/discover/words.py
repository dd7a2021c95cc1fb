"""Makes names of a site's own words: its captions, headers and URLs."""

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from tabletrail.base.wording import singular
from tabletrail.extract.lists.words import FIELD_WORDS, RECORD_WORDS
from tabletrail.extract.names import identifier, unique

MOST_WORDS = 4
LONGEST = 40
SAMPLE = 200
CLUTTER = re.compile(
    r"""^\s*(?:\w+\.?\s+)?(?:[A-Z]\.)?\d+(?:[.\-–]\d+)*[.:)]\s+  # Table 53.1.
    | ^\s*\d+(?:\.\d+)+\s+
    | [\s,:–—-]*\(?\b[Pp]age\s+\d+(?:\s*(?:of|/)\s*\d+)?\)?
    | \s*\([^()]*\)\s*$ | \s*:\s*\d[\d,. ]*%?\s*$  # an aside, a count of rows, or a score
    | \s*[:–—-]\s+[A-Z]\s*$  # the letter of one page of an index
    | (?<!\S)\d[\d,./–-]*(?!\S)  # a year or a count""",
    re.VERBOSE,
)
FILLER = re.compile(
    r"^\s*(?:(?:a|the|all|our|your|my|browse|latest|recent)\s+)*"
    r"(?:(?:full\s+|complete\s+)?(?:list|table|index|directory)\s+of\s+(?:the\s+|all\s+)?)?"
    r"|\s+(?:found|index|overview|list|listing|table|quick\s+reference)\s*$",
    re.IGNORECASE,
)
SENTENCE = re.compile(r"[!?]\W*$|\b(?:but|not|we|you|is|are|here|(?:that|it|what|there)['’]s)\b(?!\.)", re.IGNORECASE)
SCRIPT = re.compile(r"^(?:view|show|display)(?=[a-z]{4})")
ID_SUFFIX = re.compile(r"(?<=.)_(?:id|no|code|name|key|title)$")
PLURALS = (("(?<=[^aeiou])y$", "ies"), ("(?<=ss|ch|sh)$|(?<=x)$", "es"), ("(?<=[a-hj-rt-z])$", "s"))
"""A name that ends in i is far more often another language's plural than an English noun."""
UNCOUNTED = ("series", "species", "news", "data", "staff", "cargo")
_EMPTY_WORDS = """
    a about all api array asp aspx bin block box card cards cgi column container content data default detail details
    display docs edit element entries entry expand field get grid home htm html id index info item items json label
    link links list listing main name node nodes object objects page pages php record records row rows search show table
    text title untitled url value view web welcome wiki www
"""
SAYS_NOTHING = frozenset(_EMPTY_WORDS.split())
"""Words that could name any relation."""
_INTERNATIONAL = frozenset(
    "album area article date director document email event film genre hotel job name news position post region "
    "restaurant score sku status tag team total type user version video".split()
)
_ENGLISH = (FIELD_WORDS | RECORD_WORDS | {"and", "from", "of", "the", "with"}) - _INTERNATIONAL


def words(text: str, most: int = MOST_WORDS) -> str:
    """A name from a text's first words, or nothing if it has no letters."""
    if not any(character.isalpha() for character in text):
        return ""
    return identifier(" ".join(text.split()[:most]), "")


def telling(name: str) -> str:
    """The name, or nothing if its words could name anything."""
    return "" if all(word in SAYS_NOTHING or word.isdigit() for word in name.strip("_").split("_")) else name


def shared_phrase(texts: list[str]) -> list[str]:
    """The words that most of these texts share: "pg_am Columns" and "pg_class Columns" give "Columns"."""
    phrases = [FILLER.sub("", CLUTTER.sub(" ", text)).split() for text in texts[:SAMPLE]]
    phrases = [[word for word in phrase if any(map(str.isalpha, word))] for phrase in phrases]
    counts = Counter(word for phrase in phrases for word in set(phrase))
    shared = {word for word, count in counts.items() if 2 * count > len(phrases)}
    typical = max(phrases, key=lambda phrase: len(shared.intersection(phrase)), default=[])
    phrase = [word for word in typical if word in shared]
    return phrase if phrase == typical else _trimmed(phrase)


def phrase_name(phrase: list[str]) -> str:
    """A heading that speaks to the reader, as "But that's not all!" does, names nothing."""
    if SENTENCE.search(" ".join(phrase)):
        return ""
    first = phrase if len(phrase) <= MOST_WORDS else _trimmed(phrase[:MOST_WORDS])
    return telling(words(" ".join(first)))


def _trimmed(phrase: list[str]) -> list[str]:
    """Without the little words that tied in what was left out: "Voyages of"."""
    kept = [place for place, word in enumerate(phrase) if len(word) > 3 or not word.islower()]
    return phrase[kept[0] : kept[-1] + 1] if kept else []


def url_word(urls: list[str]) -> str:
    """What most of these URLs call their pages, just before they differ: `teams` for /2021/teams/leeds."""
    paths = [_segments(url) for url in urls[:: -(-len(urls) // SAMPLE) or 1]]
    for place in reversed(range(min(map(len, paths), default=0))):
        [(word, count)] = Counter(path[place] for path in paths).most_common(1)
        if "." in urlsplit(urls[0]).path.split("/")[place]:  # A script, such as viewforum.php or mgWardDetails.aspx.
            word = "_".join(each for each in SCRIPT.sub("", word).split("_") if len(each) > 2 and telling(each))
        if 5 * count >= 4 * len(paths) and len(word) > 2 and word.count("_") < 2 and telling(word):
            return word
    return ""


def _segments(url: str) -> list[str]:
    parts = urlsplit(url)
    segments = [re.sub(r"\.\w{2,5}$", "", unquote(segment)) for segment in parts.path.split("/")]
    return [words(re.sub(r"(?<![^\W\d])\d+|\d+(?![^\W\d])", " ", segment)) for segment in segments]


def stem(header: str) -> str:
    """The thing that a link column's header names: `artist` for "ArtistId"."""
    return ID_SUFFIX.sub("", words(header, 3)).rstrip("_")


def has_english_words(texts: Iterable[str]) -> bool:
    return any(word in _ENGLISH for text in texts for word in singular(words(text, 12)).split("_"))


def plural(name: str) -> str:
    """Of an English name."""
    for pattern, ending in (
        PLURALS if name.isascii() and name == singular(name) and not name.endswith(UNCOUNTED) else ()
    ):
        if re.search(pattern, name):
            return re.sub(pattern, ending, name)
    return name


def is_plural(name: str) -> bool:
    return name.endswith(UNCOUNTED) or any(word != singular(word) for word in name.split("_"))


def first_free(choices: list[str], taken: set[str]) -> str:
    # PostgreSQL's own pg_ tables come first on every search path, and would hide a relation of the same name.
    names = [re.sub("^pg_", "pg", name) for name in map(words, choices) if name] or ["records"]
    # A `team` beside `teams` would be easy to mistake for it.
    names.sort(key=lambda name: (len(name) > LONGEST, singular(name) in taken or plural(name) in taken))
    return next((name for name in names if name not in taken), None) or unique(names[0], taken)
