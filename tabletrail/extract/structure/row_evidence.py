"""The labels that each row of a listing may take.

A record that is taken for anything else is lost, so a row is a record unless something shows otherwise. The CRF only
chooses among the labels that the evidence leaves open.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from tabletrail.extract.cell import ALL_LINK, BACKGROUND, CONTROL, LINK, NESTED, TFOOT, TH, Cell
from tabletrail.extract.structure import markup, traits, words
from tabletrail.extract.structure.sheet import Sheet
from tabletrail.extract.structure.totals import Ledger, Sum
from tabletrail.extract.structure.traits import EMPHASIS

_MOST_HEADER_ROWS = 8
_MOST_ROWS_SUMMED_UNASKED = 400
_LONGEST_TOTAL_LABEL = 80
_BITS_IF_STYLED = 6


@dataclass(slots=True)
class Evidence:
    choices: dict[int, str] = field(default_factory=dict)
    """For each filled row, the labels that it may take."""
    clues: dict[int, list[str]] = field(default_factory=dict)
    """What was found out about a row, as features for the CRF."""
    sums: dict[int, Sum] = field(default_factory=dict)
    top_only: set[int] = field(default_factory=set)
    """Rows that can be headers only if no record comes before them."""


def gather(sheet: Sheet, headers: list[int], continuations: Collection[int]) -> Evidence:
    """`headers` are the rows that the markup calls so."""
    evidence = Evidence()
    choices = evidence.choices
    first = headers[0] if headers else (sheet.full or sheet.filled)[0]
    heads = [_texts(sheet.cells[r]) for r in headers or [first]]
    for r in sheet.filled:
        cells = sheet.cells[r]
        if r in continuations:
            choices[r] = "D"
        elif r < first:
            choices[r] = _above_header(sheet, r, bool(headers))
        elif headers and r <= headers[-1]:
            choices[r] = "H" if r == first else _lower_header(sheet, r)
        elif (
            r > first and len(cells) > 1 and any(cells[-1].text == head[-1] and _texts(cells) == head for head in heads)
        ):
            choices[r] = "H" if headers else "HD"
            evidence.clues[r] = ["repeats"]
            evidence.clues[first] = ["repeated"]
        elif len(cells) == 1 and sheet.width > 1:
            choices[r] = _lone(sheet, r, bool(headers))
        else:
            choices[r] = _full(sheet, r, bool(headers))
    if not headers:
        _open_top(sheet, first, evidence)
    _weigh_totals(sheet, bool(headers), continuations, evidence)
    return evidence


def _texts(cells: list[Cell]) -> list[str]:
    return [cell.text for cell in cells]


def _above_header(sheet: Sheet, r: int, marked: bool) -> str:
    if sheet.cells[r][0].flags & (CONTROL | NESTED):
        return "N"
    if marked:
        return "TN" if sheet.cells[r][0].column == 0 else "THN"
    return "THGN" if sheet.is_numeric or sheet.is_banner(r) or _stands_out(sheet, r) else "THGND"


def _lower_header(sheet: Sheet, r: int) -> str:
    """A marked row under the first may be a row of filters, or a total or a record set in <th>."""
    cells = sheet.cells[r]
    if any(cell.flags & CONTROL for cell in cells) and not cells[0].flags & TH:
        return "N"
    return "HD" if not sheet.is_tied(r) and _has_figures(sheet, r) and cells[0].column == 0 else "H"


def _has_figures(sheet: Sheet, r: int) -> bool:
    return any(found & traits.FIGURES for found in sheet.traits(r)[1:])


def _stands_out(sheet: Sheet, r: int) -> bool:
    """Whether the row has an emphasis that its columns usually lack."""
    cells = sheet.cells[r]
    return any(cell.flags & EMPHASIS and cell.flags & EMPHASIS & ~sheet.usual.get(cell.column, 0) for cell in cells[:2])


def _lone(sheet: Sheet, r: int, marked: bool) -> str:
    cell = sheet.cells[r][0]
    if sheet.grid.rows[r][0].row < r:
        return "D" if marked else "HD"
    if cell.flags & TFOOT or (cell.flags & (CONTROL | NESTED) and cell.colspan > 1):
        return "N"
    if sheet.is_banner(r):
        return "N" if words.NOTE.match(cell.text) and not cell.flags & EMPHASIS else "TGN"
    usual = sheet.usual.get(cell.column, 0)
    if cell.flags & usual & LINK and not _stands_out(sheet, r):
        return "D"
    if _stands_out(sheet, r) or cell.text[-1] in ":：" or cell.colspan > 1:
        return "GND" if marked else "TGND"
    if words.NOTE.match(cell.text):
        return "ND"
    if marked:
        return "D"
    return (
        "THGND"
        if sheet.is_numeric
        else "GND"
        if cell.flags & BACKGROUND & ~usual or r > (sheet.full or [r])[-1]
        else "D"
    )


def _full(sheet: Sheet, r: int, marked: bool) -> str:
    cells = sheet.cells[r]
    last = cells[-1]
    if last.flags & ALL_LINK and _is_pager(sheet, r):
        return "N"
    if last.flags & TFOOT:
        return "HND" if markup.is_header_row(cells) else "ND"
    if last.flags & TH and sheet.width > 1 and markup.is_header_row(cells):
        return "D" if _has_figures(sheet, r) or sheet.usual.get(last.column, 0) & TH else "HGD"
    if marked:
        return "D"
    if sheet.is_numeric and not any(found & (traits.FIGURES | traits.MARK) for found in sheet.traits(r)[1:]):
        return "THGND"
    return "ND" if words.NOTE.match(cells[0].text) or all(found & traits.MARK for found in sheet.traits(r)) else "D"


def _is_pager(sheet: Sheet, r: int) -> bool:
    if r != sheet.filled[-1] or not words.STEP.fullmatch(sheet.cells[r][-1].text):
        return False
    return all(found & (traits.STEP | traits.INTEGER | traits.MARK) for found in sheet.traits(r))


def _open_top(sheet: Sheet, first: int, evidence: Evidence) -> None:
    """Without markup, any of the first rows may be a header."""
    start = sheet.filled.index(first)
    for r in sheet.filled[start : start + _MOST_HEADER_ROWS]:
        if "H" not in evidence.choices[r]:
            evidence.choices[r] += "H"
            evidence.top_only.add(r)
    if 2 * len(sheet.cells[first]) <= len(sheet.usual) and "T" not in evidence.choices[first]:
        evidence.choices[first] += "T"


def _weigh_totals(sheet: Sheet, marked: bool, continuations: Collection[int], evidence: Evidence) -> None:
    rows = [r for r in sheet.full if "D" in evidence.choices[r] and r not in continuations]
    names = {r: name for r in rows if (name := _total_name(sheet.cells[r]))}
    styled = {r for r in rows if _may_be_styled(sheet.cells[r]) and _is_styled(sheet, r)}
    unasked = not marked and len(rows) <= _MOST_ROWS_SUMMED_UNASKED and sheet.is_numeric
    if not (names or styled or unasked):
        return
    ledger = Ledger(sheet, rows)
    unnamed = {r for r in rows if sheet.traits(r)[0] & traits.TEXT} if unasked else set()
    evidence.sums = ledger.sums(names.keys() | styled, unnamed)
    for r in names.keys() | styled | evidence.sums.keys():
        name, found = names.get(r, ""), evidence.sums.get(r)
        if r not in ledger.figures:
            if name == "only" and r in styled:
                evidence.choices[r] += "A"
            continue
        greatest = ledger.is_greatest(r)
        footer = bool(sheet.cells[r][0].flags & TFOOT)
        if found and not name and (found.parts < 2 or found.bits < _BITS_IF_STYLED):
            found = None
            del evidence.sums[r]
        if _is_surely_total(name, found, r in styled, greatest, footer) and len(rows) > 1:
            evidence.choices[r] = "A"
        elif found or footer or (name and (r in styled or greatest or (unasked and name != "title"))):
            evidence.choices[r] += "A"
        evidence.clues.setdefault(r, []).extend(_total_clues(name, found, r in styled, greatest))


def _is_surely_total(name: str, found: Sum | None, styled: bool, greatest: bool, footer: bool) -> bool:
    if name == "only":
        return bool(found) or styled or greatest
    if not found:
        return footer and bool(name)
    return footer or (bool(name) and found.parts > 1 and found.bits >= _BITS_IF_STYLED)


def _total_name(cells: list[Cell]) -> str:
    """How the row's label speaks of a total: `only` that, as a `phrase`, in a `title` such as a firm's, or `vaguely`."""
    for cell in cells[:2]:
        text = cell.text
        if cell.flags & ALL_LINK or len(text) > _LONGEST_TOTAL_LABEL or (text[-1].isdigit() and text[0].isdigit()):
            continue
        if words.TOTAL.search(text):
            return "only" if words.ONLY_TOTAL.fullmatch(text) else "title" if text.istitle() else "phrase"
        if cell is cells[0] and words.SUMMARY.match(text):
            return "title" if text.istitle() and " " in text else "vaguely"
    return ""


def _may_be_styled(cells: list[Cell]) -> bool:
    return bool((cells[0].flags | cells[-1].flags) & (EMPHASIS | TFOOT) or cells[0].column or cells[0].colspan > 1)


def _is_styled(sheet: Sheet, r: int) -> bool:
    """Whether the row is set as totals are: in a footer, with emphasis, or with a label that is wide or missing."""
    first = sheet.cells[r][0]
    unlabelled = first.column > 0 and not sheet.is_tied(r) and bool(sheet.traits(r)[0] & traits.FIGURES)
    return (
        bool(first.flags & TFOOT) or first.colspan > 1 or (unlabelled and r == sheet.full[-1]) or _stands_out(sheet, r)
    )


def _total_clues(name: str, found: Sum | None, styled: bool, greatest: bool) -> list[str]:
    clues = [f"total name={name} sum={bool(found)}", f"total name={name} styled={styled} greatest={greatest}"]
    if found:
        clues += [f"sum leads={found.leads} whole={found.whole}", f"sum parts={min(found.parts, 4)}", "sum"]
    return clues
