"""A column's cells, summed up."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat

from tabletrail.extract.values import dates, dotted
from tabletrail.extract.values.forms import FORMS, READINGS, TEXT, UNTOLD
from tabletrail.extract.values.model import CellForm
from tabletrail.extract.values.shapes import lines, mask
from tabletrail.extract.values.words import WORDS

_LETTERS = re.compile(r"[^\W\d]{2}")


class Evidence:
    """Counts a column's cells by form. Counts add up, so neither order nor batching can change the outcome."""

    __slots__ = ("dotted", "forms")

    def __init__(self) -> None:
        self.forms: Counter[CellForm] = Counter()
        self.dotted: Counter[str] | None = Counter()
        """The cells such as 8.30, whose digits tell whether they are decimals. None once there are too many."""

    @classmethod
    def enough_of(cls, cells: Sequence[str]) -> "Evidence":
        """Of a whole column, less its blanks. Once over a tenth of it is text, the rest cannot change its type."""
        evidence, filled = cls(), list(filter(None, cells))
        first = len(filled) // 10 + 2 if filled and _LETTERS.search(filled[0]) else len(filled)
        evidence.add(filled[:first])
        if evidence.forms.get(TEXT) != first:
            evidence.add(filled[first:])
        return evidence

    def add(self, cells: Sequence[str]) -> None:
        if not cells:
            return
        text = lines(cells)
        if iso := dates.read_iso(text):
            form, values = iso
            blanks = values.count("")
            self.forms[form] += len(values) - blanks
            if blanks:
                self.forms[WORDS[""]] += blanks
            return
        masked = mask(text)
        shapes = masked.split("\n")
        if "9" not in masked and "0" not in masked:
            # Names are all different, and would only flush the cache.
            self.forms.update(map(WORDS.get, shapes, repeat(TEXT)))
            return
        self.forms.update(map(FORMS.__getitem__, shapes))
        if "." in text and self.dotted is not None:
            self._add_dotted(dotted.CELL.findall(text))
        if self.forms.pop(UNTOLD, 0):
            pairs = zip(text.split("\n"), shapes, strict=True)
            self.forms.update([READINGS[cell].form for cell, shape in pairs if FORMS[shape] is UNTOLD])

    def merge(self, other: "Evidence") -> None:
        self.forms.update(other.forms)
        self._add_dotted(other.dotted)

    def _add_dotted(self, cells: Iterable[str] | None) -> None:
        if self.dotted is not None:
            self.dotted.update(cells)
            if cells is None or len(self.dotted) > dotted.MOST_CELLS:
                self.dotted = None
