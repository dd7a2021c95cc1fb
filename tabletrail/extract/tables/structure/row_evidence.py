"""The labels that each row of a listing may take.

A record that is taken for anything else is lost, so a row is a record unless something shows otherwise. The CRF only
chooses among the labels that the evidence leaves open.
"""

from collections.abc import Collection
from functools import cached_property

from tabletrail.extract.html.cell import ALL_LINK, BACKGROUND, CONTROL, LINK, NESTED, TFOOT, TH, THEAD, Cell
from tabletrail.extract.tables.structure import markup, totals, traits, words
from tabletrail.extract.tables.structure.sums import Sum
from tabletrail.extract.tables.structure.trait_grid import TraitGrid

_MARKS_OF_NO_RECORD = ALL_LINK | TH | TFOOT
_RULE_CHARACTERS = "-=_.·*~–—―─═ "
_MOST_HEADER_ROWS = 8
_LABEL_LEVEL_OF_A_HEADER = 2


class RowEvidence:
    def __init__(self, table: TraitGrid, headers: list[int], continuations: Collection[int] = ()) -> None:
        """`headers` are the rows that the markup calls so."""
        self._table, self._headers = table, headers
        self._top = top = headers[0] if headers else (table.full or table.filled)[0]
        self._heads = [_texts(table.cells[r]) for r in headers or [top]]
        self._last_header = headers[-1] if headers else len(table.cells)
        self._head_ends = {head[-1] for head in self._heads}
        # An author who marks the header would mark groups and notes too. Bare figures give only their shapes.
        self._statistical = not headers and table.is_numeric and not table.stands_out(top)

        self.clues: dict[int, list[str]] = {}
        """What was found out about a row, as features for the CRF."""
        self.sums: dict[int, Sum] = {}
        self.top_only: set[int] = set()
        """Rows that can be headers only if no record comes before them."""
        self.choices = {r: "D" if r in continuations else self._choices(r) for r in table.filled}
        """For each filled row, the labels that it may take."""
        if not headers:
            self._open_top()
        self._weigh_totals([r for r, choices in self.choices.items() if "D" in choices and r not in continuations])

    def _choices(self, r: int) -> str:
        cells = self._table.cells[r]
        last = cells[-1]
        if last.text[-1] in _RULE_CHARACTERS and not any(cell.text.strip(_RULE_CHARACTERS) for cell in cells):
            # Dashes beside a cell from above are that record's missing values.
            return "D" if self._table.is_tied(r) or any(cell.links for cell in self._table.grid.rows[r]) else "N"
        # Nearly every row of a marked table is settled here.
        is_plain = len(cells) > 1 and not (last.flags & _MARKS_OF_NO_RECORD or cells[0].column)
        if is_plain and r > self._last_header and last.text not in self._head_ends:
            return "D"
        if r < self._top:
            return self._above_top(r)
        if self._headers and r <= self._headers[-1]:
            return "H" if r == self._top else self._marked_again(r)
        if len(cells) == 1:
            return self._lone(r) if self._table.width > 1 else "D"
        if r > self._top and last.text in self._head_ends and _texts(cells) in self._heads:
            self.clues[r], self.clues[self._top] = ["repeats"], ["repeated"]
            return "H" if self._headers else "HD"
        return self._full(r)

    def _above_top(self, r: int) -> str:
        table = self._table
        cell = table.cells[r][0]
        if cell.flags & (CONTROL | NESTED):
            return "N"
        if self._headers:
            return "THN" if cell.column else "TN"
        return "THGN" if table.is_numeric or table.is_one_wide_cell(r) or table.stands_out(r) else "THGND"

    def _marked_again(self, r: int) -> str:
        """A marked row under the first may be a row of filters, or a total or a record set in <th>."""
        cells = self._table.cells[r]
        if any(cell.flags & CONTROL for cell in cells) and not cells[0].flags & TH:
            return "N"
        return "HD" if not self._table.is_tied(r) and self._has_figures(r) and not cells[0].column else "H"

    def _has_figures(self, r: int) -> bool:
        return any(found & traits.FIGURES for found in self._table.traits(r)[1:])

    def _lone(self, r: int) -> str:
        table = self._table
        cell = table.cells[r][0]
        if table.grid.rows[r][0].row < r:
            return "D" if self._headers else "HD"
        if (cell.colspan > 1 or cell.flags & ALL_LINK) and words.is_toggle(cell.text):
            return "N"
        if table.is_one_wide_cell(r):
            is_note = cell.flags & (TFOOT | CONTROL | NESTED) or words.NOTE.match(cell.text)
            return "N" if is_note and not cell.flags & traits.EMPHASIS else "TGN"
        if cell.flags & TFOOT:
            return "A" if table.traits(r)[0] & traits.DIGITS and cell.column else "N"
        if self._headers and cell.column > table.first_column and cell.colspan == 1:
            return "H" if self._gives_units(r) else "D"
        if table.stands_out(r) or cell.text[-1] in ":：" or cell.colspan > 1:
            return "GND" if self._headers else "THGND"
        usual = table.usual.get(cell.column, 0)
        if cell.flags & usual & LINK:
            return "D"
        if words.NOTE.match(cell.text):
            return "ND"
        if self._statistical:
            return "THGND"
        below = table.grid.rows[min(r + 1, len(table.cells) - 1)][cell.column]
        if table.is_numeric and (below.indent > cell.indent or self._is_statement):
            return "GD"
        if self._headers:
            return "D"
        return "GND" if cell.flags & BACKGROUND & ~usual or r > (table.full or [r])[-1] else "D"

    @cached_property
    def _is_statement(self) -> bool:
        """Whether totals stand among the rows, as they do after each section of a financial statement."""
        return any(words.find_total(self._table.cells[r][0].text) >= 0 for r in self._table.full[1:-1])

    def _full(self, r: int) -> str:
        table = self._table
        cells = table.cells[r]
        last = cells[-1]
        if last.flags & ALL_LINK and self._is_pager(r):
            return "N"
        if last.flags & TH and markup.is_header_row(cells):
            return (
                "D"
                if self._has_figures(r) or markup.is_record(table, r) or table.usual.get(last.column, 0) & TH
                else "HGD"
            )
        if last.flags & TFOOT and len(cells) < len(table.usual):
            return "ND"
        if self._headers:
            return "H" if cells[0].column and self._gives_units(r) else "D"
        values = map(table.traits_of, reversed(cells[1:]))
        is_linked = cells[0].flags & table.usual.get(cells[0].column, 0) & LINK
        if self._statistical and not is_linked and not any(found & (traits.FIGURES | traits.MARK) for found in values):
            return "THGND"
        return "ND" if words.NOTE.match(cells[0].text) else "D"

    def _gives_units(self, r: int) -> bool:
        """Whether the row, just under the header, has only such cells as "(m)" over figures."""
        table = self._table
        return r == self._headers[-1] + 1 and all(
            cell.column and words.UNIT.fullmatch(cell.text) and table.usual.get(cell.column, 0) & traits.FIGURES
            for cell in table.cells[r]
        )

    def _is_pager(self, r: int) -> bool:
        table = self._table
        if r != table.filled[-1] or not words.STEP.fullmatch(table.cells[r][-1].text):
            return False
        return all(found & (traits.STEP | traits.INTEGER | traits.MARK) for found in table.traits(r))

    def _open_top(self) -> None:
        """Without markup, any of the first rows may be a header, if it differs from the records."""
        table, top = self._table, self._top
        start = table.filled.index(top)
        for r in table.filled[start : start + _MOST_HEADER_ROWS]:
            if "H" not in self.choices[r] and (r in self.clues or self._differs(r)):
                self.choices[r] += "H"
                self.top_only.add(r)
        if 2 * len(table.cells[top]) <= len(table.usual) and "T" not in self.choices[top]:
            self.choices[top] += "T"

    def _differs(self, r: int) -> bool:
        """Whether the row's style, spans, words or kinds of value set it apart from its columns."""
        table = self._table
        if markup.is_record(table, r) or markup.opens_a_section(table, r):
            return False
        cells, row = table.cells[r], table.traits(r)
        pairs = [(found, table.usual.get(cell.column, 0)) for cell, found in zip(cells, row, strict=True)]
        if row[0] & THEAD or any(found & ~usual & (traits.EMPHASIS | BACKGROUND) for found, usual in pairs):
            return True
        if any(found & usual & LINK for found, usual in pairs):
            return False
        if self._statistical or table.is_tied(r) or any(found & (traits.WIDE | traits.TALL) for found in row):
            return True
        if any(found & (traits.PROSE | traits.ESSAY) for found in row):
            return False
        are_short = all(found & (traits.WORDS | traits.YEAR | traits.DATE) for found in row)
        return (
            any((found ^ usual) & traits.STYLE for found, usual in pairs)
            or any(found & traits.TEXT and usual & traits.NUMERIC for found, usual in pairs)
            or (are_short and any((found ^ usual) & traits.KINDS for found, usual in pairs))
            or sum(map(traits.label_level, row)) >= _LABEL_LEVEL_OF_A_HEADER * len(row)
            or cells[0].column > table.first_column
            or self._has_own_look(r)
        )

    def _has_own_look(self, r: int) -> bool:
        """Two rows are compared, since records often take turns in two colours."""
        table = self._table
        others = [table.grid.rows[other] for other in table.full[-2:]]
        return all(cell.look != row[cell.column].look for cell in table.cells[r] for row in others)

    def _weigh_totals(self, rows: list[int]) -> None:
        table = self._table
        rows = [r for r in rows if len(table.cells[r]) > 1 or (r == rows[-1] and table.cells[r][0].column)]
        found = list(totals.candidates(table, rows, statistical=self._statistical))
        has_records = sum(candidate.is_sure() for candidate in found) < len(rows)
        for candidate in found:
            r = candidate.row
            if candidate.is_sure() and has_records:
                self.choices[r] = "A"
            elif candidate.is_possible(statistical=self._statistical):
                self.choices[r] += "A"
            self.clues.setdefault(r, []).extend(candidate.features())
            if candidate.sum:
                self.sums[r] = candidate.sum


def _texts(cells: list[Cell]) -> list[str]:
    return [cell.text for cell in cells]
