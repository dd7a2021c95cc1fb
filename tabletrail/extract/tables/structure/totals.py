"""Which rows are totals: by their arithmetic first, then by their words and their style."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tabletrail.extract.html.cell import ALL_LINK, TFOOT, Cell
from tabletrail.extract.tables.structure import traits, words
from tabletrail.extract.tables.structure.sums import Sum, TableFigures
from tabletrail.extract.tables.structure.trait_grid import TraitGrid

Wording = Literal["only", "phrase", "name", "vague", ""]
"""How a label speaks of a total: "Total", "Total exports", "Total Gutter Care" or a link, "All ships", or not."""

_MOST_ROWS_SUMMED_UNASKED = 400
_LONGEST_LABEL = 80
_DIGIT = re.compile(r"\d")
_MARKS = TFOOT | traits.EMPHASIS
# The less a label says, the less likely a sum must be to match by chance.
_LEAST_BITS: dict[Wording, float] = {"only": 0, "phrase": 5, "name": 8, "vague": 8, "": 8}


class Candidate(NamedTuple):
    row: int
    wording: Wording
    sum: Sum | None
    styled: bool
    """Whether it is set as totals are: in a footer, with emphasis, or with a label that is wide or missing."""
    footer: bool
    unlabelled: bool
    greatest: bool
    last: bool

    def is_sure(self) -> bool:
        if self.sum:
            return bool(self.wording) or self.footer or (self.styled and (self.last or self.unlabelled))
        if self.footer and self.unlabelled:
            return True
        if self.wording == "only":
            return self.styled or (self.greatest and self.last)
        return bool(self.wording) and (self.footer or (self.wording == "phrase" and self.styled and self.last))

    def is_possible(self, *, statistical: bool) -> bool:
        if self.sum or self.footer:
            return True
        if statistical and self.wording:
            return self.wording != "name" or self.greatest
        return self.styled and (self.wording == "phrase" or (self.wording == "vague" and self.last))

    def features(self) -> list[str]:
        found = [
            f"total {self.wording} sum={bool(self.sum)}",
            f"total {self.wording} styled={self.styled} greatest={self.greatest}",
        ]
        if self.sum:
            found += ["sum", f"sum leads={self.sum.leads} whole={self.sum.whole}", f"sum of={min(self.sum.parts, 4)}"]
        return found


def candidates(table: TraitGrid, rows: Sequence[int], *, statistical: bool) -> Iterator[Candidate]:
    """Those of the rows that may be totals. In a statistical table, any row with a label may be one."""
    if len(rows) < 2:
        return
    labels, marked = set(), {rows[-1]}
    for r in rows:
        for cell in table.cells[r][:2]:
            if len(cell.text) <= _LONGEST_LABEL:
                labels.add(cell.text)
            if cell.flags & _MARKS or cell.colspan > 1:
                marked.add(r)
    worded = rows if words.any_may_name_a_total(labels) else ()
    wordings = {r: wording for r in worded if (wording := _wording(table.cells[r]))}
    if ends_in_average := words.ENDS_IN_AVERAGE.search(table.cells[rows[-1]][0].text.lower()):
        wordings.setdefault(rows[-1], "name")
    styled = {r for r in marked if _is_styled(table, r, r == rows[-1])}
    # A subtotal may have no label, only figures under a rule.
    bare = {r for r in rows if table.cells[r][0].column and _is_only_figures(table, r)}
    styled |= bare if 3 * len(bare) < len(rows) else set()
    unasked = statistical and len(rows) <= _MOST_ROWS_SUMMED_UNASKED
    suspects = wordings.keys() | styled
    if not (unasked or wordings.get(rows[-1]) == "only" or any(_has_digits(table.cells[r]) for r in suspects)):
        return
    numbers = TableFigures(table, rows)
    labelled = {r for r in rows if traits.kind(table.cells[r][0].text) & traits.TEXT} if unasked else ()
    sums = numbers.sums(suspects, labelled)
    for r in sorted(suspects | sums.keys()):
        wording, found = wordings.get(r, ""), sums.get(r)
        first = table.cells[r][0]
        if found and not _is_proof(found, wording, first):
            found = None
        if r in numbers.figures:
            if not found and words.AVERAGE.match(first.text) and r >= rows[-2]:
                found = numbers.mean(r, suspects)
            elif not found and r == rows[-1] and ends_in_average:
                found = numbers.mean(r, suspects, in_most_columns=True)  # It may be a name, as the Dow Jones's is.
            footer = bool(first.flags & TFOOT)
            yield Candidate(
                r, wording, found, r in styled, footer, first.column > 0, numbers.is_greatest(r), r == rows[-1]
            )
        elif wording == "only" and r == rows[-1]:
            yield Candidate(r, wording, None, r in styled, footer=False, unlabelled=False, greatest=False, last=True)


def _has_digits(cells: list[Cell]) -> bool:
    """Past the first column, where `TableFigures` looks."""
    return any(cell.column and _DIGIT.search(cell.text) for cell in cells)


def _is_proof(found: Sum, wording: Wording, label: Cell) -> bool:
    if found.parts == 1:
        return wording == "only"
    says_total = words.is_only_total(label.text) or label.flags & TFOOT
    return bool(says_total) or found.bits >= _LEAST_BITS[wording]


def _wording(cells: list[Cell]) -> Wording:
    for cell in cells[:2]:
        text = cell.text
        if len(text) > _LONGEST_LABEL or (text[-1].isdigit() and text[0].isdigit()):
            continue
        if (start := words.find_total(text)) >= 0:
            if cell.flags & ALL_LINK and not cell.flags & traits.EMPHASIS:
                return "name"
            if words.is_only_total(text):
                return "only"
            return "name" if not start and text.istitle() and text.count(" ") > 1 else "phrase"
        if cell is cells[0] and words.SUMMARY.match(text):
            return "name" if text.istitle() and text.count(" ") > 1 else "vague"
    return ""


def _is_styled(table: TraitGrid, r: int, is_last: bool) -> bool:
    first = table.cells[r][0]
    if first.flags & TFOOT or first.colspan > 1:
        return True
    if is_last and first.column and not table.is_tied(r) and table.traits(r)[0] & (traits.FIGURES | traits.MEASURE):
        return first.column > table.first_column
    return table.stands_out(r)


def _is_only_figures(table: TraitGrid, r: int) -> bool:
    is_unlabelled = table.cells[r][0].column > table.first_column and not table.is_tied(r)
    return is_unlabelled and all(found & (traits.FIGURES | traits.MARK) for found in table.traits(r))
