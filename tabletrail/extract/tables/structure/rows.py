"""Labels the rows of a table: Title, Header, Group, Data, Aggregate or Note."""

from collections.abc import Collection

from tabletrail.extract.html.cell import ALL_LINK, ALT_TEXT, BACKGROUND, CONTROL, LINK, NESTED, Cell
from tabletrail.extract.tables.structure import automaton, row_features, words
from tabletrail.extract.tables.structure.crf import Crf
from tabletrail.extract.tables.structure.row_evidence import RowEvidence
from tabletrail.extract.tables.structure.trait_grid import TraitGrid
from tabletrail.extract.tables.structure.traits import DIGITS, EMPHASIS, WORDS

_LONGEST_HEADING = 120
# Features take kilobytes a row, so a very long table is shown to the CRF in parts.
_ROWS_AT_A_TIME = 1000
# The records that close a table have no bearing on the rows that are in doubt above them.
_ROWS_AFTER = 1


def of_listing(table: TraitGrid, evidence: RowEvidence, crf: Crf) -> str | None:
    """The likeliest labels that the evidence allows and the automaton accepts, if there are any."""
    labels = ["N"] * len(table.cells)
    for r, choices in evidence.choices.items():
        labels[r] = choices
    if len(settled := "".join(labels)) == len(labels):
        return settled if automaton.accepts(settled) else None
    last_open = max(at for at, r in enumerate(table.filled) if labels[r] != "D")
    places = [at for at in row_features.shown(table, evidence) if at <= last_open + _ROWS_AFTER]
    rows = [table.filled[at] for at in places]
    marginals: list[dict[str, float]] = []
    for start in range(0, len(places), _ROWS_AT_A_TIME):
        part = slice(start, start + _ROWS_AT_A_TIME)
        marginals += crf.marginals(
            row_features.describe(table, evidence, places[part]), [labels[r] for r in rows[part]]
        )
    while decoded := automaton.decode(marginals):
        late = [
            at for at in range(decoded.index("D"), len(rows)) if rows[at] in evidence.top_only and decoded[at] == "H"
        ]
        if not late:
            for r, label in zip(rows, decoded, strict=True):
                labels[r] = label
            return "".join(labels)
        for at in late:
            del marginals[at]["H"]
    return None


def relabelled(labels: str, rows: Collection[int], label: str) -> str:
    return "".join(label if r in rows else old for r, old in enumerate(labels)) if rows else labels


def without_toggle(table: TraitGrid, labels: str) -> str:
    """The only group row of a table is none if it opens other rows: it is a script's link, or plain and set apart."""
    if labels.count("G") != 1:
        return labels
    r = labels.index("G")
    cell = table.cells[r][0]
    is_scripted = _runs_a_script(cell) and not _runs_a_script(table.cells[labels.rindex("D")][0])
    return labels.replace("G", "N") if is_scripted or r in table.grid.possible_toggles else labels


def _runs_a_script(cell: Cell) -> bool:
    return bool(cell.flags & ALL_LINK) and all(href.startswith(("#", "javascript:")) for href, _ in cell.links)


def of_keyed(table: TraitGrid, keyed: Collection[int], headers: Collection[int]) -> str:
    """The rows of a vertical table: those with keys are data, and the others title it, head a section or remark."""
    labels = ["N"] * len(table.cells)
    first, last = min(keyed), max(keyed)
    for at, r in enumerate(table.filled):
        cell = table.cells[r][0]
        if r in headers:
            labels[r] = "H"
        elif r in keyed or (r > first and cell.column > table.cells[first][0].column and not cell.flags & CONTROL):
            # A value under a blank key goes on from the row above.
            labels[r] = "D"
        elif r < last and _is_heading(table, r):
            labels[r] = "G" if at else "T"
    return "".join(labels)


def _is_heading(table: TraitGrid, r: int) -> bool:
    cell = table.cells[r][0]
    if len(cell.text) > _LONGEST_HEADING or cell.flags & (ALT_TEXT | NESTED) or words.NOTE.match(cell.text):
        return False
    is_plain_heading = table.is_one_wide_cell(r) and table.traits(r)[0] & (WORDS | DIGITS | LINK) == WORDS
    return r == table.filled[0] or bool(cell.flags & (EMPHASIS | BACKGROUND)) or is_plain_heading
