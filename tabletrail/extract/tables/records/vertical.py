"""Records from a table whose keys run down the page."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from tabletrail.extract.html.cell import Cell
from tabletrail.extract.tables.grid import CellGrid
from tabletrail.extract.tables.records.columns import amount, columns, padded
from tabletrail.extract.tables.records.draft import CellColumn, TableRecords, distinct, joined, own, row_text
from tabletrail.extract.tables.records.groups import title_as_group
from tabletrail.extract.tables.records.headers import LEVEL, labels, undecorated
from tabletrail.extract.tables.structure import Structure

_BULLETS = ("•", "·", "- ", "– ")
_SEPARATORS = frozenset((":", "：", "="))


class _Pair(Struct):
    key: str
    values: list[Cell]
    group: Cell | None
    """The group row that it is under."""
    dependent: bool = False
    """The key is bulleted, as "• Total" is under "Area", and means nothing without its group."""


def pairs(grid: CellGrid, structure: Structure) -> TableRecords:
    """One record from keys and values, or several if the keys come round again."""
    draft = TableRecords([])
    key_slots = set(structure.header_cells)
    found: list[_Pair] = []
    group, seen = None, []
    for r, (label, row) in enumerate(zip(structure.row_labels, grid.rows, strict=True)):
        if label == "G":
            seen.append(group := joined(own(row, r), " "))
        elif label in "DA":
            for keys, values in _runs(row, r, key_slots):
                _add(found, keys, values, group, draft)
        else:
            _set_aside(draft, label, row, r)
    used = {id(pair.group) for pair in found}
    draft.notes += [label.text for label in seen if label.text and id(label) not in used]
    records = _records(found)
    fields: dict[str, dict[int, Cell]] = {}
    for number, record in enumerate(records):
        for key, values in _fields(record).items():
            fields.setdefault(key, {})[number] = joined(distinct(values), "\n")
    groups = {n: pair.group for n, record in enumerate(records) if (pair := record[0]).group}
    if len(records) > 1 and groups:
        if 0 not in groups and (title := title_as_group(draft, grid, structure, next(iter(groups.values())))):
            groups[0] = title
        draft.columns.append(CellColumn("", padded(groups, len(records)), "group"))
    draft.columns += [CellColumn(key, padded(cells, len(records))) for key, cells in fields.items()]
    return draft


def _set_aside(draft: TableRecords, label: str, row: Sequence[Cell], r: int) -> None:
    if text := row_text(row, r):
        if label == "T" and not draft.title:
            draft.title = text
        elif label != "H":
            draft.notes.append(text)


def _runs(row: Sequence[Cell], r: int, key_slots: set[tuple[int, int]]) -> Iterator[tuple[list[Cell], list[Cell]]]:
    """Each run of keys in a row, with the values that follow it."""
    keys: list[Cell] = []
    cells: list[Cell] = []
    for c, cell in enumerate(row):
        cells.append(cell)
        is_key = (r, c) in key_slots
        if c + 1 < len(row) and ((r, c + 1) in key_slots) == is_key:
            continue
        if is_key:
            keys = labels(cells)
        else:
            values = distinct(cells)
            if values and values[0].text in _SEPARATORS and values[0] is not cells[-1]:
                del values[0]
            yield keys, amount(values)
            keys = []
        cells = []
    if keys:
        yield keys, []


def _add(found: list[_Pair], keys: list[Cell], values: list[Cell], group: Cell | None, draft: TableRecords) -> None:
    if keys:
        found.append(_Pair(_key(keys), values, group, keys[0].text.startswith(_BULLETS)))
    elif not values:
        return
    elif group and group.text and not (found and found[-1].group is group):
        found.append(_Pair(undecorated(group.text), values, group))
    elif found and (values[0].column > 0 or (group and found[-1].key == undecorated(group.text))):
        found[-1].values += values
    else:
        draft.notes += [value.text for value in values if value.text]


def _key(cells: Sequence[Cell]) -> str:
    return LEVEL.join([undecorated(cell.text) for cell in cells if cell.text not in _SEPARATORS])


def _records(found: list[_Pair]) -> list[list[_Pair]]:
    """The pairs, cut before each return of the first key if the parts then have much the same keys."""
    parts: list[list[_Pair]] = []
    for pair in found:
        if not parts or (pair.key == found[0].key and parts[-1][-1].key != pair.key):
            parts.append([])
        parts[-1].append(pair)
    if len(parts) < 2:
        return parts
    keys = [{pair.key for pair in part} for part in parts]
    alike = all(len(other & keys[0]) >= max(2, 0.6 * max(len(other), len(keys[0]))) for other in keys[1:])
    return parts if alike else [found]


def _fields(record: list[_Pair]) -> dict[str, list[Cell]]:
    """The values of each key. A key that several groups use is told apart by its group."""
    last_group = {pair.key: pair.group for pair in record}
    shared = {pair.key for pair in record if pair.group is not last_group[pair.key]}
    fields: dict[str, list[Cell]] = {}
    for pair in record:
        key = _within(pair.group, pair.key) if pair.dependent or pair.key in shared else pair.key
        fields.setdefault(key, []).extend(pair.values)
    return fields


def _within(group: Cell | None, key: str) -> str:
    return undecorated(group.text) + LEVEL + key if group and group.text else key


def transposed(grid: CellGrid, structure: Structure) -> TableRecords:
    """A record from each column after the keys."""
    draft = TableRecords([])
    width = max(structure.key_columns, 1)
    keys: list[tuple[str, Cell | None]] = []
    body: list[Sequence[Cell]] = []
    seen: set[tuple[str, ...]] = set()
    group = None
    for r, (label, row) in enumerate(zip(structure.row_labels, grid.rows, strict=True)):
        if label == "G":
            group = joined(own(row, r), " ")
        elif label in "TN":
            _set_aside(draft, label, row, r)
        elif own(row, r) and not (label == "H" and tuple(cell.text for cell in row) in seen):
            seen.add(tuple(cell.text for cell in row))
            keys.append((_key(labels(row[:width])), group))
            body.append(row[width:])
    found = columns([], body) if body and body[0] else []
    entities = [c.cells for c in found if any(cell.text and cell.text not in _SEPARATORS for cell in c.cells)]
    uses = Counter(key for key, _ in keys)
    for (key, group), cells in zip(keys, zip(*entities, strict=True), strict=False):
        if key or distinct(cells):
            draft.columns.append(CellColumn(_within(group, key) if uses[key] > 1 else key, cells))
    return draft
