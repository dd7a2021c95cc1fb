"""Works out a table's structure, given its layout."""

from collections.abc import Sequence

from msgspec.structs import replace

from tabletrail.extract.html.cell import Cell
from tabletrail.extract.tables.structure import automaton, continuations, matrix, roles, row_evidence, rows
from tabletrail.extract.tables.structure.crf import Crf
from tabletrail.extract.tables.structure.model import Split, Structure
from tabletrail.extract.tables.structure.sheet import TraitGrid
from tabletrail.extract.tables.structure.trees import Trees

_MOST_SUMS_EXPLAINED = 20


def listing(sheet: TraitGrid, marked: list[int], crf: Crf, cell_model: Trees | None = None) -> Structure:
    """A table with headers on top, or none. `marked` are the rows already known to be headers."""
    continued = continuations.details(sheet, marked)
    evidence = row_evidence.RowEvidence(sheet, marked, continued)
    labels = rows.of_listing(sheet, evidence, crf)
    if labels is None:
        labels = "".join("H" if r in marked else "N" for r in range(len(sheet.cells)))
        return Structure("it has no records", row_labels=labels)
    starts, rests = continuations.wrapped(sheet, labels)
    continued |= continuations.further_lines(sheet, labels) or rests
    labels = rows.without_toggle(sheet, rows.relabelled(labels, continued | starts, "D"))
    body = [r for r in sheet.filled if labels[r] in "GDA"]
    if cell_model and not marked and roles.is_irregular(sheet, body):
        keys = roles.likely(sheet, [r for r in range(labels.index("D")) if labels[r] == "H"], body, cell_model)
    else:
        keys = roles.plain_row_headers(sheet, body)
    sums = sorted((r, found.parts) for r, found in evidence.sums.items() if labels[r] == "A")
    reasons = [f"row {r + 1} follows by arithmetic from {parts} rows" for r, parts in sums[:_MOST_SUMS_EXPLAINED]]
    if continued:
        reasons.append("some of its records run over several rows")
    as_matrix = "" if continued else matrix.reason(sheet, labels)
    if as_matrix:
        reasons.append(as_matrix)
        keys = [sheet.cells[r][0] for r in body if sheet.cells[r][0].column == 0]
    headers = [cell for r in sheet.filled if labels[r] == "H" for cell in sheet.cells[r]]
    key_slots = roles.slots(keys)
    return Structure(
        layout="matrix" if as_matrix else "horizontal",
        row_labels=labels,
        header_cells=roles.merged(roles.slots(headers) + key_slots),
        key_columns=roles.key_columns(sheet, body, key_slots),
        continuations=tuple(sorted(continued)),
        simple=automaton.is_simple(labels) and not continued and not as_matrix,
        reasons=tuple(reasons),
    )


def vertical(sheet: TraitGrid, keys: list[Cell], headers: Sequence[int] = ()) -> Structure:
    """A table with these keys beside its values, perhaps under header rows that say no more than that."""
    key_slots = roles.slots(keys)
    columns = roles.key_columns(sheet, sheet.full, key_slots)
    transposed = roles.is_transposed(sheet, keys, columns)
    names = roles.column_names(sheet, columns) if transposed else [cell for r in headers for cell in sheet.cells[r]]
    labels = rows.of_keyed(sheet, {r for r, _ in key_slots}.union(sheet.full), headers)
    return Structure(
        layout="vertical",
        row_labels=labels,
        header_cells=roles.merged(key_slots + roles.slots(names)),
        key_columns=columns or 1,
        transposed=transposed,
        simple=automaton.is_simple(labels),
        reasons=("each column after the keys is a record",) if transposed else (),
    )


def of_split(sheet: TraitGrid, split: Split, crf: Crf) -> Structure:
    """A table whose headers were found by clustering."""
    if not split.vertical:
        found = listing(sheet, split.header_rows, crf)
        keys = [cell for r in split.header_rows for cell in sheet.cells[r]]
        keys += [cell for r in sheet.filled for cell in sheet.cells[r] if cell.column in split.key_columns]
        return replace(found, header_cells=roles.slots(keys)) if split.header_rows else found
    columns = split.key_columns or [sheet.cells[sheet.full[0]][0].column]
    return vertical(sheet, [cell for r in sheet.full for cell in sheet.cells[r] if cell.column in columns])
