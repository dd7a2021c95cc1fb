"""Takes a field's values out of a node's text."""

import re
from functools import lru_cache
from typing import Annotated

from msgspec import Meta, Struct

Span = tuple[int, int]
Mark = Annotated[str, Meta(max_length=80)]

NUMBER, WORD = "0", "a"
# No quantifier gives anything back, so a shape from a stranger's model cannot make a search run long.
_TOKENS = {NUMBER: r"(?:(?<![\w.,])[-−])?+(?<!\d)(?<!\d[.,])\d++(?:[.,]\d++)*+", WORD: r"(?<![^\W\d_])[^\W\d_]++"}
_TOKEN = re.compile(f"({_TOKENS[NUMBER]})|{_TOKENS[WORD]}")


class Cut(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The steps apply in this order. With none, the value is the whole text."""

    after: Mark = ""
    """The value begins after this text, and there is none without it."""
    until: Mark = ""
    """It ends before this, or with the text."""
    from_end: Annotated[int, Meta(ge=0, le=9)] = 0
    """Which `until` it is, counting from the end; 0 for the first."""
    separators: Annotated[tuple[Mark, ...], Meta(max_length=8)] = ()
    shape: Mark = ""
    """Values look like this, with 0 for a number and a for a word."""
    piece: int | None = None
    """Which of several values to keep; negative from the end."""
    after_optional: bool = False

    @property
    def divides(self) -> bool:
        return bool(self.separators or self.shape) and self.piece is None

    def spans(self, text: str) -> list[Span]:
        start, end = 0, len(text)
        if self.after:
            if (found := text.find(self.after)) >= 0 and not (self.after_optional and found):
                start = found + len(self.after)
            elif not self.after_optional:
                return []
        start = _trimmed(text, start, end)[0]
        if self.until:
            rest = text[start:]
            end = start + len((rest.rsplit(self.until, self.from_end) if self.from_end else rest.split(self.until))[0])
        spans = self._pieces(text, start, end)
        if self.piece is not None:
            return spans[self.piece :][:1] if -len(spans) <= self.piece else []
        return spans

    def values(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.spans(text)]

    def _pieces(self, text: str, start: int, end: int) -> list[Span]:
        if self.shape:
            return [match.span() for match in _pattern(self.shape).finditer(text, start, end)]
        spans = []
        for match in _splitter(self.separators).finditer(text, start, end) if self.separators else ():
            spans.append(_trimmed(text, start, match.start()))
            start = match.end()
        spans.append(_trimmed(text, start, end))
        return [(start, end) for start, end in spans if start < end]


def shape_of(value: str) -> str:
    return _TOKEN.sub(lambda match: NUMBER if match[1] else WORD, " ".join(value.split()))


@lru_cache(maxsize=256)
def _pattern(shape: str) -> re.Pattern[str]:
    return re.compile("".join(r"\s" if sign == " " else _TOKENS.get(sign) or re.escape(sign) for sign in shape))


@lru_cache(maxsize=256)
def _splitter(separators: tuple[str, ...]) -> re.Pattern[str]:
    # A comma between digits is part of a number.
    marks = (r"(?<!\d),|,(?!\d)" if mark == "," else re.escape(mark) for mark in separators if mark)
    return re.compile("|".join(marks) or "(?!)")


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())
