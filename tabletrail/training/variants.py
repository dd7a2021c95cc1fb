"""Plainer copies of labelled tables. Most labelled tables have <th>, and the models are needed where there is none."""

from dataclasses import replace
from random import Random

import msgspec

from tabletrail.extract.html.cell import BACKGROUND, BOLD, CENTRED, SCOPE_COLUMN, SCOPE_ROW, TH, THEAD, Cell
from tabletrail.training.examples import LabelledTable

_MARKS = TH | THEAD | SCOPE_ROW | SCOPE_COLUMN | BOLD | BACKGROUND | CENTRED
# Authors nearly always style a header row, and often leave keys plain or style them in a sheet that is not fetched.
_HEADER_STYLES = (0, BOLD, BOLD, BOLD, BACKGROUND, BOLD | BACKGROUND, BOLD | CENTRED)
_KEY_STYLES = (0, 0, 0, 0, BOLD, BACKGROUND)


def plainer(example: LabelledTable, random: Random) -> LabelledTable | None:
    """The table as an author without <th> would have written it, perhaps with fewer rows."""
    rows = example.grid.rows
    if not example.layout or not any(cell.flags & (TH | BOLD) for row in rows[:6] for cell in row):
        return None
    vertical = example.layout == "vertical"
    style = random.choice(_KEY_STYLES if vertical else _HEADER_STYLES)
    kept = {r: at for at, r in enumerate(_kept_rows(example, random))}
    copies: dict[int, Cell] = {}
    for r in kept:
        for cell in rows[r]:
            is_header = cell.flags & (TH | THEAD) or (cell.flags & BOLD and (vertical or not r))
            flags = cell.flags & ~_MARKS | style if is_header else cell.flags
            text = cell.text.rstrip(":： ") if vertical else cell.text
            copies[id(cell)] = msgspec.structs.replace(cell, text=text, flags=flags, look="", row=kept[cell.row])
    return replace(
        example,
        source=f"{example.source}, plainer",
        is_copy=True,
        grid=msgspec.structs.replace(example.grid, rows=[[copies[id(cell)] for cell in rows[r]] for r in kept]),
        rows=example.rows and "".join(example.rows[r] for r in kept),
        headers=example.headers and frozenset((kept[r], c) for r, c in example.headers if r in kept),
        unjudged=frozenset((kept[r], c) for r, c in example.unjudged if r in kept),
    )


def _kept_rows(example: LabelledTable, random: Random) -> list[int]:
    rows = example.grid.rows
    if any(cell.rowspan > 1 for row in rows for cell in row) or random.random() < 0.4:
        return list(range(len(rows)))
    if example.layout == "vertical":
        pairs = [r for r, row in enumerate(rows) if row[0] is not row[-1] and row[0].text and row[-1].text]
        start = random.randrange(max(len(pairs) - 3, 1))
        return pairs[start : start + random.randint(3, 10)] or list(range(len(rows)))
    first = (example.rows or "").find("D")
    return list(range(min(first + random.randint(1, 6), len(rows)) if first >= 0 else len(rows)))
