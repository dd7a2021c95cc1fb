"""Works out a table's structure, given its layout."""

from collections.abc import Sequence

from msgspec.structs import replace

from tabletrail.extract.html.cell import Cell
from tabletrail.extract.tables.structure import automaton, continuations, matrix, roles, row_evidence, rows
from tabletrail.extract.tables.structure.crf import Crf
from tabletrail.extract.tables.structure.model import Split, Structure
from tabletrail.extract.tables.structure.trait_grid import TraitGrid
from tabletrail.extract.tables.structure.trees import Trees

_MOST_SUMS_EXPLAINED = 20


def listing(
    table: TraitGrid,
    marked: list[int],
    crf: Crf,
    cell_model: Trees | None = None,
    *,
    is_matrix: bool | None = None,
    is_headed: bool = True,
) -> Structure:
    """A table with headers on top, or none. `marked` are the rows already known to be headers.

    `is_matrix` is found out unless it is given. Without `is_headed`, no row is taken for a header.
    """
    continued = continuations.details(table, marked)
    evidence = row_evidence.RowEvidence(table, marked, continued)
    if not is_headed:
        evidence.choices = {r: choices.replace("H", "") or "D" for r, choices in evidence.choices.items()}
    labels = rows.of_listing(table, evidence, crf)
    if labels is None:
        labels = "".join("H" if r in marked else "N" for r in range(len(table.cells)))
        return Structure("it has no records", row_labels=labels)
    starts, rests = continuations.wrapped(table, labels)
    continued |= continuations.further_lines(table, labels) or rests
    labels = rows.without_toggle(table, rows.relabelled(labels, continued | starts, "D"))
    body = [r for r in table.filled if labels[r] in "GDA"]
    if cell_model and not marked and roles.is_irregular(table, body):
        keys = roles.likely(table, [r for r in range(labels.index("D")) if labels[r] == "H"], body, cell_model)
    else:
        keys = roles.plain_row_headers(table, body)
    sums = sorted((r, found.parts) for r, found in evidence.sums.items() if labels[r] == "A")
    reasons = [f"row {r + 1} follows by arithmetic from {parts} rows" for r, parts in sums[:_MOST_SUMS_EXPLAINED]]
    if continued:
        reasons.append("some of its records run over several rows")
    if is_matrix is None:
        as_matrix = "" if continued else matrix.reason(table, labels)
    else:
        as_matrix = "it is a matrix on the site's other pages" if is_matrix else ""
    if as_matrix:
        reasons.append(as_matrix)
        keys = [table.cells[r][0] for r in body if table.cells[r][0].column == 0]
    headers = [cell for r in table.filled if labels[r] == "H" for cell in table.cells[r]]
    key_slots = roles.slots(keys)
    return Structure(
        layout="matrix" if as_matrix else "horizontal",
        row_labels=labels,
        header_cells=roles.merged(roles.slots(headers) + key_slots),
        key_columns=roles.key_columns(table, body, key_slots),
        continuations=tuple(sorted(continued)),
        simple=automaton.is_simple(labels) and not continued and not as_matrix,
        reasons=tuple(reasons),
    )


def vertical(
    table: TraitGrid, keys: list[Cell], headers: Sequence[int] = (), *, transposed: bool | None = None
) -> Structure:
    """A table with these keys beside its values, perhaps under header rows that say no more than that."""
    key_slots = roles.slots(keys)
    columns = roles.key_columns(table, table.full, key_slots)
    if transposed is None:
        transposed = roles.is_transposed(table, keys, columns)
    names = roles.column_names(table, columns) if transposed else [cell for r in headers for cell in table.cells[r]]
    labels = rows.of_keyed(table, {r for r, _ in key_slots}.union(table.full), headers)
    headings = [table.cells[r][0] for r in table.filled if labels[r] in "TG"]
    return Structure(
        layout="vertical",
        row_labels=labels,
        header_cells=roles.merged(key_slots + roles.slots(names + headings)),
        key_columns=columns or 1,
        transposed=transposed,
        simple=automaton.is_simple(labels),
        reasons=("each column after the keys is a record",) if transposed else (),
    )


def of_split(table: TraitGrid, split: Split, crf: Crf) -> Structure:
    """A table whose headers were found by clustering."""
    if not split.vertical:
        found = listing(table, split.header_rows, crf)
        keys = [cell for r in split.header_rows for cell in table.cells[r]]
        keys += [cell for r in table.filled for cell in table.cells[r] if cell.column in split.key_columns]
        return replace(found, header_cells=roles.slots(keys)) if split.header_rows else found
    columns = split.key_columns or [table.cells[table.full[0]][0].column]
    return vertical(table, [cell for r in table.full for cell in table.cells[r] if cell.column in columns])
