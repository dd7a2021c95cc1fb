"""How much a text reads like a header or a key: logistic regression over hashed words, so no text is stored."""

import re
from array import array
from zlib import crc32

SIZE = 1 << 16
SCALE = 16
"""A stored weight is a signed byte: the log-odds times this."""

_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W\d\u2e80-\ud7ff]+|\d+|[%#№]")
_MOST_WORDS = 8


def buckets(text: str) -> list[int]:
    """The places of a text's weights. Chinese and Japanese characters count as words, so pairs are counted too."""
    words = ["0" if word.isdigit() else word for word in _WORD.findall(text.lower())[:_MOST_WORDS]]
    terms = [f"{len(words)} words", *words, *map(" ".join, zip(["<", *words], [*words, ">"], strict=True))]
    return [crc32(term.encode(errors="replace")) % SIZE for term in terms]


class Lexicon:
    def __init__(self, weights: bytes) -> None:
        self.weights = array("b", weights)

    def log_odds(self, text: str) -> float:
        return sum(map(self.weights.__getitem__, buckets(text))) / SCALE
