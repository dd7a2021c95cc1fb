"""Finds the rows whose figures are the sums of the rows beside them."""

import re
from collections.abc import Collection, Sequence
from math import log2, sqrt
from typing import NamedTuple

from tabletrail.extract.tables.structure.trait_grid import TraitGrid

_FIGURE = re.compile(r"([^\w]{0,4}|[A-Z]{1,3}\W{1,2})(\d(?:[\d.,' ]{0,22}\d)?)\D{0,8}")
_DECIMAL_MARK = re.compile(r"([.,])(?:\d\d?|\d{4,})$|^0([.,])", re.MULTILINE)
_MINUS = re.compile("[-−–(△▲]")
_MOST_COLUMNS = 8
_LEAD_COLUMNS = 3
_MOST_PARTS_UNNAMED = 80
_STEPS_A_ROW = 200

# Evidence is in bits: a sum that matches to one part in 2**n is worth n.
_BITS_IF_NAMED = 1.5
_BITS_IF_UNNAMED = 15

Figures = list[float | None]


class Sum(NamedTuple):
    parts: int
    """How many rows it adds up."""
    leads: bool
    """Whether it comes before them."""
    bits: float
    whole: bool
    """Whether it adds up every other row that is not itself a part."""


class TableFigures:
    """The figures in some of a table's rows."""

    def __init__(self, table: TraitGrid, rows: Sequence[int]) -> None:
        texts: dict[int, dict[int, str]] = {}
        for r in rows:
            for cell in table.cells[r]:
                if cell.column:
                    # A figure that spans a column of currency signs belongs with those to their right.
                    texts.setdefault(cell.column + cell.colspan - 1, {})[r] = cell.text
        parsed = (_parse(column) for _, column in sorted(texts.items())[: 3 * _MOST_COLUMNS])
        columns = [(values, unit) for values, unit in parsed if 3 * len(values) >= len(rows)][:_MOST_COLUMNS]
        self._units = [unit for _, unit in columns]
        self._signed = [min(values.values()) < 0 for values, _ in columns]
        self._peaks = [max(values.values()) for values, _ in columns]
        self.figures: dict[int, Figures] = {
            r: [values.get(r) for values, _ in columns] for r in rows if any(r in values for values, _ in columns)
        }
        self._steps = 0

    def is_greatest(self, r: int) -> bool:
        """Whether the row has the greatest figure in most columns, as a total must."""
        pairs = [(value, peak) for value, peak in zip(self.figures[r], self._peaks, strict=True) if value]
        return 2 * sum(value >= peak for value, peak in pairs) >= max(len(pairs), 1)

    def mean(self, r: int, others: Collection[int], *, in_most_columns: bool = False) -> Sum | None:
        """The proof, if the row has the mean of a column, leaving out the `others`."""
        rows = [figures for row, figures in self.figures.items() if row not in others]
        counts, tried = [], 0
        for column, target in enumerate(self.figures[r]):
            values = [value for figures in rows if (value := figures[column]) is not None]
            if target and len(set(values)) > 1:
                tried += 1
                if abs(sum(values) / len(values) - target) <= self._units[column] / 2 + 1e-9:
                    counts.append(len(values))
        if not counts or (in_most_columns and 2 * len(counts) <= tried):
            return None
        return Sum(counts[0], leads=False, bits=0, whole=True)

    def sums(self, named: Collection[int], unnamed: Collection[int]) -> dict[int, Sum]:
        """Which of these rows add up. Those that a word or a style names as totals need less proof."""
        found: dict[int, Sum] = {}
        for leads in (True, False):
            self._steps = _STEPS_A_ROW * len(self.figures)
            # A total takes the place of its parts, so that a grand total finds the subtotals.
            open_rows: list[int] = []
            order = sorted(self.figures, reverse=leads)
            for r in order:
                if r in named or r in unnamed:
                    parts, bits = self._match(r, open_rows, r in named)
                    if parts:
                        if r not in found or bits >= found[r].bits:
                            found[r] = Sum(parts, leads, bits, r == order[-1] and parts == len(open_rows))
                        del open_rows[-parts:]
                open_rows.append(r)
        return found

    def _match(self, r: int, others: list[int], named: bool) -> tuple[int, float]:
        """How many of the last of the other rows add up to this one, and the evidence."""
        best = 0, _BITS_IF_NAMED if named else _BITS_IF_UNNAMED
        leads = [(column, value) for column, value in enumerate(self.figures[r]) if value][:_LEAD_COLUMNS]
        for column, target in leads:
            total = 0.0
            for parts, other in enumerate(reversed(others), 1):
                self._steps -= 1
                total += self.figures[other][column] or 0
                slack = self._slack(column, parts)
                if abs(total - target) <= slack and (parts > 1 or named):
                    self._steps -= parts
                    best = max(best, (parts, self._bits(r, others[-parts:])), key=lambda match: (match[1], match[0]))
                overshot = total > target + slack and not self._signed[column]
                if overshot or self._steps < 0 or (parts >= _MOST_PARTS_UNNAMED and not named):
                    break
        return best

    def _bits(self, r: int, parts: list[int]) -> float:
        matched: dict[float, float] = {}
        missed = 0
        for column, target in enumerate(self.figures[r]):
            if not target:
                continue
            terms = [term for part in parts if (term := self.figures[part][column])]
            error = abs(sum(terms) - target)
            if error > self._slack(column, len(parts)):
                missed += 1
            elif len(terms) > 1 or len(parts) == 1:
                # Among several parts, one equal figure and some blanks prove nothing.
                matched[target] = max(0.0, log2(abs(target) / (2 * error + self._units[column])))
        # Rates and averages do not add up, so some columns may miss.
        return sum(matched.values()) - 2 * missed if matched and 2 * len(matched) >= missed else 0.0

    def _slack(self, column: int, parts: int) -> float:
        """What rounding each figure can cost."""
        return self._units[column] * (sqrt(parts) * 0.75 + 1e-6)


def _parse(column: dict[int, str]) -> tuple[dict[int, float], float]:
    """The figures of a column by row, and the unit that they are rounded to.

    Only sums matter here, so a mark that always has three digits after it may as well be a thousands separator.
    """
    matches = {r: match for r, text in column.items() if (match := _FIGURE.fullmatch(text))}
    found = _DECIMAL_MARK.search("\n".join([match[2] for match in matches.values()]))
    mark = found[1] or found[2] if found else "\0"
    values: dict[int, float] = {}
    places = 0
    for r, match in matches.items():
        whole, _, fraction = match[2].partition(mark)
        whole, fraction = _digits(whole), _digits(fraction)
        value = float(f"{whole}.{fraction}")
        values[r] = -value if match[1] and _MINUS.search(match[1]) else value
        if len(fraction) > places:
            places = len(fraction)
    return values, 10.0 ** -min(places, 3)


def _digits(text: str) -> str:
    return text if not text or text.isdecimal() else "".join(filter(str.isdecimal, text))
