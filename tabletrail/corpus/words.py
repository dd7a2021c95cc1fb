"""The words by which tables are found. They are made here, since PostgreSQL's depend on the database's locale."""

import re
import unicodedata

import regex

TITLE, HEADER, CELL, LAYOUT, TYPE = "t:", "h:", "", "l:", "y:"
"""What a stored word begins with, by where it is from."""

_LONGEST = 60
_ASCII_SEPARATORS = bytes(code if chr(code).isalnum() else 32 for code in range(128)).lower().ljust(256)
# Accents, and the vowel signs of Hebrew and Arabic, are mostly left out in typing. Other scripts' marks are letters.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u0652]+")
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
_UNSPACED = regex.compile(r"([\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+)")


def words(text: str) -> set[str]:
    """Without case or accents. Where words are not set apart, each character and each pair stands for one."""
    if text.isascii():
        found = set(text.encode().translate(_ASCII_SEPARATORS).decode().split())
    else:
        pieces = set(text.split())
        plain = [piece for piece in pieces if piece.isascii()]
        found = words(" ".join(plain)) | _non_ascii_words(" ".join(pieces.difference(plain)))
    return {word[:_LONGEST] for word in found} if found and max(map(len, found)) > _LONGEST else found


def _non_ascii_words(text: str) -> set[str]:
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    parts = _UNSPACED.split(unicodedata.normalize("NFC", bare))
    found = set(_WORD.findall(" ".join(parts[::2])))
    for run in parts[1::2]:
        found.update(run, map(str.__add__, run, run[1:]))
    return found
