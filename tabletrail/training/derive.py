"""Fills in the labels that a source lacks from those that it has, and from markup. For training only."""

from dataclasses import replace

from tabletrail.extract.tables.structure import markup, roles, row_evidence
from tabletrail.extract.tables.structure.trait_grid import TraitGrid
from tabletrail.extract.tables.structure.traits import EMPHASIS
from tabletrail.training.examples import LabelledTable


def completed(example: LabelledTable, table: TraitGrid) -> LabelledTable:
    if not example.data or not table.full:
        return example
    if example.headers is None:
        example = _from_markup(example, table)
    if example.rows is None and example.headers is not None and example.layout != "vertical":
        example = _from_header_cells(example, table)
    if example.rows:
        rows = _refined(example.rows, table) if example.coarse else example.rows
        # Some sources call a source line under the table a title.
        end = rows.rfind("D") + 1
        example = replace(
            example, rows=rows[:end] + rows[end:].replace("T", "N"), layout=example.layout or "horizontal"
        )
    return example


def _from_markup(example: LabelledTable, table: TraitGrid) -> LabelledTable:
    marked = markup.header_rows(table)
    if example.layout == "vertical":
        if not marked and markup.has_keys(table):
            return replace(example, headers=frozenset(roles.slots(roles.marked_keys(table))))
        return example
    if example.rows:
        marked = [r for r in table.filled if example.rows[r] == "H"]
    elif not marked or not markup.is_listing(table, marked):
        return example
    headers = frozenset(roles.slots(cell for r in marked for cell in table.cells[r]))
    # Whether a listing's first column holds row headers is a matter of taste, which <td> does not settle.
    firsts = frozenset((r, c) for r in table.filled if r not in marked for c in range(table.cells[r][0].column + 1))
    example = replace(example, headers=headers, unjudged=firsts, layout=example.layout or "horizontal")
    if example.rows:
        return example
    labels = ["N"] * len(table.cells)
    for r, choices in row_evidence.RowEvidence(table, marked).choices.items():
        is_heading = table.cells[r][0].flags & EMPHASIS and r < table.full[-1]
        lone = "T" if r < marked[0] else "G" if is_heading else "N"
        labels[r] = "H" if "H" in choices[0] else "D" if "D" in choices else choices if len(choices) == 1 else lone
    return replace(example, rows="".join(labels), coarse=True)


def _from_header_cells(example: LabelledTable, table: TraitGrid) -> LabelledTable:
    headers = example.headers or frozenset()
    labels = ["N"] * len(table.cells)
    for r in table.filled:
        cells = table.cells[r]
        marks = [(r, cell.column) in headers for cell in cells]
        if len(cells) > 1:
            labels[r] = "H" if 2 * sum(marks[1:]) > len(marks) - 1 else "D"
        elif cells[0].column and (marks[0] or r > table.full[0]):
            labels[r] = "H" if marks[0] else "D"
        elif marks[0] or (r, 0) in example.unjudged:
            labels[r] = "G" if "H" in labels else "T"
    rows = "".join(labels)
    if "D" not in rows:
        return example
    if "H" not in rows[: rows.index("D")]:
        return replace(example, layout=example.layout or "vertical")
    return replace(example, rows=rows, coarse=True)


def _refined(rows: str, table: TraitGrid) -> str:
    """Group rows told from headers by their shape, and totals from records by their arithmetic."""
    evidence = row_evidence.RowEvidence(table, markup.header_rows(table))
    labels = list(rows)
    margin = min(table.cells[r][0].column for r in table.full)
    for r in table.filled:
        cells = table.cells[r]
        if rows[r] == "H" and len(cells) == 1 and cells[0].column <= margin + ("D" in rows[:r]) and "H" in rows[:r]:
            labels[r] = "G"
        elif rows[r] == "D" and (evidence.choices[r] == "A" or r in evidence.sums):
            labels[r] = "A"
    return "".join(labels)
