"""Reduces a batch of cells to shapes, with operations on the whole batch.

A shape is a cell with the digits 1 to 9 turned into 9: `$1,204.50` is `$9,909.90`. A column has few shapes, so each is
parsed once; and as a shape is as long as its cell, positions found in the one hold in the other.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

MAX_LENGTH = 80
"""No longer cell is a number or a date, so no pattern ever sees one."""

_MASK = bytes.maketrans(b"12345678", b"99999999")
_PLAIN = {
    **dict.fromkeys("\xa0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000", " "),
    **dict.fromkeys("\xad\u061c\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069", ""),
    **dict.fromkeys("\ufe0e\ufe0f\ufeff", ""),
    **dict.fromkeys("‐‑‒–−﹣－", "-"),
    **dict.fromkeys("’ʼ٬", "'"),
    **dict(zip("，．％＋（）／：＄￥￡٪،", ",.%+()/:$¥£%,", strict=True)),
}
_UNUSUAL = re.compile(f"[{''.join(_PLAIN)}\\d]")
_ASCII = bytes(range(128))
_SCORE = re.compile(r"(?m)^(\d{1,3}(?:[.,]\d\d?)?)(?:[ \t]?/[ \t]?| (?:out of|von|sur) )(5|6|10|20|100)(?: stars)?$")
_LOWERED = str.maketrans("01256", "₀₁₂₅₆")
_POWER_OF_TEN = r"(?<=[0-9]) ?(?:[×x] ?10\^([-+]?[0-9]{1,3})|× ?10(⁻?[⁰¹²³⁴-⁹]{1,3}))"


def lines(cells: Sequence[str]) -> str:
    """The cells, one a line, with ASCII digits, signs and spaces, and without invisible marks.

    A line break within a cell becomes a tab. Unlike a space, that never groups digits.
    """
    text = "\n".join(cells)
    if text.count("\n") >= len(cells):
        text = "\n".join([cell.replace("\n", "\t") for cell in cells])
    if not text.isascii():
        beyond_ascii = text.encode(errors="ignore").translate(None, _ASCII).decode()
        for char in set(_UNUSUAL.findall(beyond_ascii)):
            text = text.replace(char, _PLAIN[char] if char in _PLAIN else str(unicodedata.decimal(char)))
    if "\t" in text or (" " in text and (text[0] == " " or text[-1] == " " or " \n" in text or "\n " in text)):
        text = "\n".join([line.strip(" \t") for line in text.split("\n")])
    # The mask would lose the digits of a power of ten, of a unit, and of the most that a score can be.
    if "×" in text or "^" in text:
        text = re.sub(_POWER_OF_TEN, _exponent, text)
    if "/" in text or " out of " in text or " von " in text or " sur " in text:
        text = _SCORE.sub(lambda score: f"{score[1]}/{score[2].translate(_LOWERED)}", text)
    if "m" in text:
        text = (text + "\n").replace("m2\n", "m²\n").replace("m3\n", "m³\n")[:-1]
    return text


def _exponent(match: re.Match[str]) -> str:
    power = unicodedata.normalize("NFKC", match[1] or match[2]).replace("−", "-")
    return f"e{int(power):+}"


def mask(text: str) -> str:
    # Several times faster than str.translate once the text is not ASCII.
    return text.encode(errors="surrogatepass").translate(_MASK).decode(errors="surrogatepass")


class Memo(dict[str, T]):
    """A function of a shape or a short cell, remembered. Unlike lru_cache, it never holds on to a long cell."""

    _SIZE = 20_000

    def __init__(self, function: Callable[[str], T], too_long: T) -> None:
        self._function = function
        self._too_long = too_long

    def __missing__(self, key: str) -> T:
        if len(key) > MAX_LENGTH:
            return self._too_long
        if len(self) >= self._SIZE:
            self.clear()
        self[key] = result = self._function(key)
        return result
