"""A list that is folded to save space, so that the same columns stand side by side several times."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise

from tabletrail.extract.html.cell import Cell
from tabletrail.extract.tables.records.draft import CellColumn, TableRecords

# Twice the same columns under these headers are the two sides of one match.
_SIDES = re.compile(r"\b(?:scores?|goals|runs|sets|tore|buts|goles)\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d{1,9}")


def unfold(records: TableRecords, *, is_spaced: bool) -> None:
    """Put the parts under each other. `is_spaced` says that the table has empty columns that only part the others."""
    groups = [column for column in records.columns if column.role]
    columns = records.columns[len(groups) :]
    headers = [column.header for column in columns]
    if headers.count(headers[0] if headers else "") < 2 or not headers[0]:
        return
    size = headers.index(headers[0], 1)
    if size < 2 or headers != headers[:size] * (len(headers) // size):
        return
    parts = [columns[start : start + size] for start in range(0, len(columns), size)]
    keys = [part[0].cells for part in parts]
    rows = range(len(keys[0]))
    down, across = [(p, r) for p in range(len(parts)) for r in rows], [(p, r) for r in rows for p in range(len(parts))]
    is_across = _is_sorted([keys[p][r] for p, r in across])
    ends_early = not any(column.cells[-1].text for column in parts[-1])
    if len(parts) == 2 and not (ends_early or is_across or _is_sorted([*keys[0], *keys[1]])):
        texts = [cell.text for cell in chain(*keys) if cell.text]
        are_names = len(set(texts)) == len(texts) and any(text[0].isalpha() for text in texts)
        if any(map(_SIDES.search, headers)) or not (is_spaced or are_names):
            return
    slots = [
        (p, r)
        for p, r in (across if is_across else down)
        if any(column.cells[r].text or column.cells[r].links for column in parts[p])
    ]
    records.columns = [CellColumn("", [column.cells[r] for _, r in slots], column.role) for column in groups]
    records.columns += [CellColumn(headers[c], [parts[p][c].cells[r] for p, r in slots]) for c in range(size)]
    records.totals = [
        [*total[: len(groups)], *total[start : start + size]]
        for total in records.totals
        for start in range(len(groups), len(total), size)
        if any(total[start : start + size])
    ]
    records.record_of_row = {}


def _is_sorted(cells: Sequence[Cell]) -> bool:
    keys = [_NUMBER.sub(lambda number: number[0].zfill(9), cell.text.casefold()) for cell in cells if cell.text]
    return len(keys) > 3 and all(one < other for one, other in pairwise(keys))
