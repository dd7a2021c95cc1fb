"""How much a text reads like a header or a key: logistic regression over hashed words, so no text is stored."""

import re
from array import array
from zlib import crc32

SIZE = 1 << 16
SCALE = 16
"""A stored weight is a signed byte: the log-odds times this."""

_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W\d\u2e80-\ud7ff]+|\d+|[%#№]")
_ASCII_WORD = re.compile(r"[a-z_]+|[0-9]+|[%#]")
_MOST_WORDS = 8
_COUNTS = [crc32(b"%d words" % count) % SIZE for count in range(_MOST_WORDS + 1)]
_START = crc32(b"< ")


def buckets(text: str) -> list[int]:
    """The places of a text's weights. Chinese and Japanese characters count as words, so pairs are counted too."""
    words = (_ASCII_WORD if text.isascii() else _WORD).findall(text.lower())[:_MOST_WORDS]
    places = [_COUNTS[len(words)]]
    # A pair is hashed as "first second", by carrying on from the hash of "first ".
    opening = _START
    for word in words:
        term = b"0" if word.isdigit() else word.encode()
        alone = crc32(term)
        places += alone % SIZE, crc32(term, opening) % SIZE
        opening = crc32(b" ", alone)
    places.append(crc32(b">", opening) % SIZE)
    return places


class Lexicon:
    def __init__(self, weights: bytes) -> None:
        self.weights = array("b", weights)

    def log_odds(self, text: str) -> float:
        weights = self.weights
        return sum([weights[place] for place in buckets(text)]) / SCALE
