"""Finds records that are written over two rows."""

from itertools import pairwise

from tabletrail.extract.html.cell import TFOOT
from tabletrail.extract.tables.structure import words
from tabletrail.extract.tables.structure.sheet import TraitGrid
from tabletrail.extract.tables.structure.traits import EMPHASIS


def find(sheet: TraitGrid, headers: list[int]) -> set[int]:
    """The rows that carry on the record above them."""
    if len(headers) == 2 and (mirrored := _mirrored(sheet, headers)):
        return mirrored
    if len(sheet.full) == len(sheet.filled):
        return set()
    first = next((r for r in sheet.full if r not in headers), None)
    if first is None:
        return set()
    body = [r for r in sheet.filled if r >= first]
    details = {r for above, r in pairwise(body) if len(sheet.cells[above]) > 1 and _is_detail(sheet, r)}
    records = sum(len(sheet.cells[r]) > 1 for r in body)
    opens_group = any(_is_detail(sheet, r) for r in sheet.filled if max(headers, default=-1) < r < first)
    # An unmarked table has its header among the rows counted as records, and a group row would follow it.
    ends_alike = headers or body[-1] in details
    if (
        len(details) > 1
        and 3 * len(details) >= 2 * records
        and ends_alike
        and not (opens_group and body[-1] not in details)
    ):
        return details
    # A cell that spans down beside a detail ties it to its record, unless that cell opens the row.
    return {r for r in details if sheet.is_tied(r) and sheet.grid.rows[r][0].row == r}


def _is_detail(sheet: TraitGrid, r: int) -> bool:
    cell = sheet.cells[r][0]
    is_plain = not cell.flags & (EMPHASIS | TFOOT) and not words.NOTE.match(cell.text)
    return len(sheet.cells[r]) == 1 and cell.colspan > 1 and is_plain


def _mirrored(sheet: TraitGrid, headers: list[int]) -> set[int]:
    """The second of each pair of rows, where every pair has the spans of a two-row header."""
    rows = sheet.grid.rows
    upper, lower = (_spans(sheet, r) for r in headers)
    body = [r for r in range(headers[1] + 1, len(rows)) if not rows[r][0].flags & TFOOT]
    if upper == lower or not body or len(body) % 2:
        return set()
    if all(_spans(sheet, r) == (lower if at % 2 else upper) for at, r in enumerate(body)):
        return {r for r in body[1::2] if sheet.cells[r]}
    return set()


def _spans(sheet: TraitGrid, r: int) -> list[tuple[int, bool]]:
    return [(cell.column, cell.row == r) for cell in sheet.grid.rows[r]]
