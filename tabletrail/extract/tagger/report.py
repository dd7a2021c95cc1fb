"""What learning is given, and what it reports."""

from typing import NamedTuple

from msgspec import Struct

from tabletrail.extract.tagger.model import Tagger


class Example(NamedTuple):
    text: str
    within: int = 0
    """The `mem_id` of the element that it is known to be in."""
    wrapper: int = 0
    """That of an element around it that may be there only to carry markup, and missing from other pages."""


class Missing(Struct, frozen=True):
    """An example that is not in its page."""

    source: str
    field: str
    value: str


class FieldReport(Struct):
    name: str
    pages: int
    """The example pages on which it was found. With none, it is not in the tagger."""
    confidence: float | None = None
    """F1 on example pages that were held out in turn; None with fewer than two."""
    repeated: bool = False
    optional: bool = False


class Learnt(Struct):
    tagger: Tagger
    fields: list[FieldReport]
    missing: list[Missing]
