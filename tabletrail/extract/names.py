"""PostgreSQL names made from headers: readable, in the header's own script, and usable without quotes."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache
from itertools import count, pairwise

PAGE_KEY = "page|pagina|seite|strona|stranica|stranka|sayfa|sida|sivu|oldal|halaman|trang"
"""The words that programmers use for a page's number, and for little else."""

MAX_BYTES = 63
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
"""These tell apart columns that would have one name."""

# Categories R and T of pg_get_keywords(), up to PostgreSQL 18.
_RESERVED = """
    all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate collation
    column concurrently constraint create cross current_catalog current_date current_role current_schema current_time
    current_timestamp current_user default deferrable desc distinct do else end except false fetch for foreign freeze
    from full grant group having ilike in initially inner intersect into is isnull join lateral leading left like limit
    localtime localtimestamp natural not notnull null offset on only or order outer overlaps placing primary references
    returning right select session_user similar some symmetric system_user table tablesample then to trailing true
    union unique user using variadic verbose when where window with
"""
_SYSTEM_COLUMNS = "cmax cmin ctid tableoid xmax xmin"
_UNUSABLE = frozenset(f"{_RESERVED} {_SYSTEM_COLUMNS}".split())

_SPELLED = [
    (r"\+/[-−]|±", " plus minus "),
    (r"(?<=[^\W\d])\+\+", " plus plus "),
    (r"(?<=\d)\+(?!\w)|^\+$", " plus "),
    (r"^[-−]$", " minus "),
    (r"\b([CF])#", r"\1 sharp "),
    (r"°(?=[CF]\b)", " "),
    (r"\b[Nn][°º]|[#№]", " number "),
    (r"\bUS\$", " usd "),
    (r"(?<=[^\W\d])['’ʼ](?=s\b)", ""),
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (r"(?<![^\W\d])([^\W\d])\.(?=[^\W\d](?:\.|$))", r"\1"),  # U.S.A.
    (r"(?:<=|≤) ?(?=\d)", " up to "),
    (r"(?:>=|≥) ?(?=\d)", " from "),
    (r"< ?(?=\d)", " under "),
    (r"> ?(?=\d)", " over "),
]
_SPELLED_SIGN = re.compile(r"[+±#°º№$'’ʼ,.<>≤≥]|^[-−]$")
"""Each of those patterns needs one of these."""
_SIGNS = str.maketrans(
    {
        **{sign: f" {word} " for sign, word in [("%", "percent"), ("‰", "permille"), ("&", "and"), ("$", "dollars")]},
        **{sign: f" {word} " for sign, word in [("€", "eur"), ("£", "pounds"), ("¥", "yen"), ("₹", "inr")]},
        "İ": "I",  # Its lower case gains a combining dot that nobody types.
        "™": " ",
    }
)
# An acronym's plural (URLs) and a unit's prefix (kWh, pH) are not word breaks.
_CAMEL_BREAK = re.compile(r"A(?:(?<=aaA)|(?<=AaA)(?=[aA])|(?<=AA)(?=aa)|(?<=AAA)(?=a\b)|(?<=[aA0]0A)(?=a))")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_PLAIN_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]+|[A-Z]+|[0-9]+)(?: |\Z))*")
_ACRONYM_PLURAL = re.compile(r"(?<=[A-Z]{2})s\b")
# Far more than 63 bytes' worth; it bounds the work on a header that is a whole paragraph.
_MAX_TEXT = 400


def identifier(text: str, fallback: str) -> str:
    """A lower snake_case name for `text`, or for `fallback` if it holds no letter or digit.

    A name cannot begin with a digit or be a reserved word, hence `year_2019`, `n_1st_place` and `order_`.
    """
    return _identifier(text.strip()[:_MAX_TEXT], fallback)


def column_key(header_or_name: str) -> str:
    """The same for a column's header and for its name in SQL, since a site file may give either."""
    return identifier(header_or_name, header_or_name)


def suffixed(name: str, suffix: str) -> str:
    """`name_suffix`, with `name` shortened if need be. The suffix may be given with its underscore."""
    ending = "_" + _cut(suffix.lstrip("_"), MAX_BYTES - 5)
    return _usable(_cut(name.rstrip("_"), MAX_BYTES - len(ending.encode())) + ending)


def unique(name: str, taken: Container[str]) -> str:
    """`name`, or else the first of `name_2`, `name_3` and so on that is not taken."""
    if name not in taken:
        return name
    return next(other for number in count(2) if (other := suffixed(name, str(number))) not in taken)


@lru_cache(maxsize=4096)
def _identifier(text: str, fallback: str) -> str:
    name = _snake_case(text) or _snake_case(fallback) or "unnamed"
    if name[0].isdigit():
        name = f"year_{name}" if re.match(r"(?:19|20)\d\d(?:_\d+)?$", name) else f"n_{name}"
    return _usable(_cut(name, MAX_BYTES))


@lru_cache(maxsize=4096)
def _snake_case(text: str) -> str:
    if _PLAIN_WORDS.fullmatch(text):
        return "_".join(text.lower().split())
    for pattern, words in _SPELLED if _SPELLED_SIGN.search(text) else ():
        text = re.sub(pattern, words, text)
    # Signs are spelled on both sides of NFKC, which takes ™ apart and turns ％ into %.
    text = unicodedata.normalize("NFKC", text.translate(_SIGNS)).translate(_SIGNS)
    if any(map(str.isupper, text[1:])):
        text = _split_camel_case(_ACRONYM_PLURAL.sub("S", text))
    return "_".join(_words(unicodedata.normalize("NFC", text.lower())))


def _split_camel_case(text: str) -> str:
    cases = "".join(map(_case, text))
    breaks = [0, *(match.start() for match in _CAMEL_BREAK.finditer(cases)), len(text)]
    return " ".join(text[start:stop] for start, stop in pairwise(breaks))


@lru_cache(maxsize=4096)
def _case(char: str) -> str:
    return "A" if char.isupper() else "a" if char.islower() else "0" if char.isdigit() else " "


def _words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text)
    kept = [" "]
    for char in text:
        category = unicodedata.category(char)
        if category == "Nd":
            kept.append(str(unicodedata.decimal(char)))
        elif category == "Cf" or "\ufe00" <= char <= "\ufe0f":
            continue  # Soft hyphens, joiners and variation selectors are invisible, and break no word.
        elif category[0] == "L" or (category in ("Mn", "Mc") and kept[-1] != " "):
            kept.append(char)
        else:
            kept.append(" ")
    return "".join(kept).split()


def _cut(name: str, limit: int) -> str:
    """At most `limit` bytes of `name`, ending at a word unless that would lose more than half."""
    if len(name.encode()) <= limit:
        return name
    head = name.encode()[:limit].decode(errors="ignore")
    if name[len(head)] != "_" and head.rfind("_") >= len(head) / 2:
        head = head[: head.rfind("_")]
    return head.rstrip("_")


def _usable(name: str) -> str:
    return f"{name}_" if name in _UNUSABLE else name
