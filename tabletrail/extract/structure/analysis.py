"""Decides what a grid is: rules where its markup is plain, and models where it is not."""

from tabletrail.extract.cell import Cell
from tabletrail.extract.grid import Grid
from tabletrail.extract.structure import (
    automaton,
    continuations,
    markup,
    matrix,
    roles,
    row_evidence,
    rows,
    screen,
    table_features,
    trained,
)
from tabletrail.extract.structure.model import Structure
from tabletrail.extract.structure.sheet import Sheet
from tabletrail.extract.structure.trained import Models


def analyse(grid: Grid, *, force_reef: bool = False, models: Models | None = None) -> Structure:
    """`models` defaults to those that TABLETRAIL_MODELS names, else the shipped ones."""
    if reason := grid.refused or screen.rules_out(grid.element):
        return Structure(reason)
    models = models or trained.current()
    sheet = Sheet(grid, models.text_traits)
    if reason := screen.rejection(sheet):
        return Structure(reason)
    headers = markup.header_rows(sheet)
    if headers and markup.is_listing(sheet, headers):
        return _listing(sheet, headers, models, ["its markup gives it column headers"])
    if reason := screen.furniture(sheet):
        return Structure(reason)
    if not headers and markup.has_keys(sheet):
        return _vertical(sheet, roles.marked_keys(sheet), ["its markup gives each row a key"])
    return _classified(sheet, headers, models)


def _classified(sheet: Sheet, headers: list[int], models: Models) -> Structure:
    features = table_features.describe(sheet)
    data = 1.0 if headers else models.data.probability(features)
    if data < 0.5:
        return Structure(f"it looks like layout or navigation (the classifier gives data {data:.0%})")
    vertical = models.vertical.probability(features) if sheet.full else 0.0
    reasons = [f"the classifier gives data {data:.0%}, and headers down the side {vertical:.0%}"]
    if vertical > 0.5:
        odds = roles.judge(sheet, [], sheet.filled, True, models.cells)
        if keys := roles.likely_keys(sheet, odds):
            return _vertical(sheet, keys, reasons)
    return _listing(sheet, headers, models, reasons)


def _listing(sheet: Sheet, marked: list[int], models: Models, reasons: list[str]) -> Structure:
    continued = continuations.find(sheet, marked)
    evidence = row_evidence.gather(sheet, marked, continued)
    labels = rows.of_listing(sheet, evidence, models.rows)
    if labels is None:
        return Structure(
            "it has no records", row_labels="".join("H" if r in marked else "N" for r in range(len(sheet.cells)))
        )
    first = labels.index("D")
    body = [r for r in sheet.filled if labels[r] in "GDA"]
    if marked:
        keys = roles.marked_row_headers(sheet, body)
    else:
        headers = [r for r in range(first) if labels[r] == "H"]
        keys = roles.likely(sheet, body, roles.judge(sheet, headers, body, False, models.cells))
    cells = [cell for r in sheet.filled if labels[r] == "H" for cell in sheet.cells[r]]
    reasons += [
        f"row {r + 1} is the sum of {found.parts} rows"
        for r, found in sorted(evidence.sums.items())
        if labels[r] == "A"
    ]
    if continued:
        reasons.append("its records run over two rows")
    is_matrix = "" if continued else matrix.reason(sheet, labels)
    if is_matrix:
        reasons.append(is_matrix)
        keys += [sheet.cells[r][0] for r in body if sheet.cells[r][0].column == 0]
    return Structure(
        layout="matrix" if is_matrix else "horizontal",
        row_labels=labels,
        header_cells=tuple(sorted(set(roles.slots(cells + keys)))),
        key_columns=1 if is_matrix else roles.key_columns(sheet, body, keys),
        continuations=tuple(sorted(r for r in continued if labels[r] == "D")),
        simple=automaton.is_simple(labels) and not continued and not is_matrix,
        reasons=tuple(reasons),
    )


def _vertical(sheet: Sheet, keys: list[Cell], reasons: list[str]) -> Structure:
    columns = roles.key_columns(sheet, sheet.full, keys)
    transposed = roles.is_transposed(sheet, keys, columns)
    slots = roles.slots(keys)
    labels = rows.of_keyed(sheet, {r for r, _ in slots}.union(sheet.full))
    if transposed:
        reasons.append("each column after the keys is a record")
    return Structure(
        layout="vertical",
        row_labels=labels,
        header_cells=tuple(sorted(set(slots))),
        key_columns=columns or 1,
        transposed=transposed,
        simple=automaton.is_simple(labels),
        reasons=tuple(reasons),
    )
