"""Records from a table that has one in each row."""

import re
from collections.abc import Sequence

from msgspec import Struct, field

from tabletrail.extract.html.cell import HIDDEN_ROW, Cell
from tabletrail.extract.tables.grid import CellGrid
from tabletrail.extract.tables.records.columns import columns, drop_repeated_labels, padded, split_paragraphs
from tabletrail.extract.tables.records.draft import BLANK, CellColumn, TableRecords, distinct, joined, own, row_text
from tabletrail.extract.tables.records.folds import unfold
from tabletrail.extract.tables.records.groups import fill_down, group_columns, title_as_group
from tabletrail.extract.tables.records.headers import header, labels, undecorated
from tabletrail.extract.tables.structure import Structure, words

Row = Sequence[Cell]
# What a hidden row holds when it is only the pattern from which a script makes rows.
_PLACEHOLDER = re.compile(r"\{\{|\$\{|<%|\{%")
_WORDS_OF_A_REMARK = 9


class _Section(Struct):
    """The rows under one set of headers."""

    head: list[Row] = []
    records: list[Row] = []
    lines: dict[int, list[list[Cell]]] = {}
    """The further rows of those records that have any, each as the cells that start in it."""
    totals: list[Row] = []
    groups: dict[int, list[Cell]] = {}
    """The labels of the group rows just above a record, by its number."""
    draft: TableRecords = field(default_factory=lambda: TableRecords([]))

    def start_group(self, label: Cell) -> None:
        self.groups.setdefault(len(self.records), []).append(label)


def listings(grid: CellGrid, structure: Structure) -> list[TableRecords]:
    row_labels, continuations = structure.row_labels, set(structure.continuations)
    sections = [section := _Section()]
    for r, (label, row) in enumerate(zip(row_labels, grid.rows, strict=True)):
        if label == "D":
            _add_data(section, row, r, r in continuations)
        elif label != "H":
            _add_aside(section, label, row, r)
        elif section.records and _starts_again(section, row, r, row_labels):
            sections.append(section := _Section([row]))
        elif not section.records:
            section.head.append(row)
    first = sections[0]
    if first.groups and 0 not in first.groups:
        later = first.groups[min(first.groups)][-1]
        if title := title_as_group(first.draft, grid, structure, later):
            first.groups[0] = [title]
    return [_finish(section) for section in sections if section.records]


def _add_data(section: _Section, row: Row, r: int, continues: bool) -> None:
    if row[0].flags & HIDDEN_ROW and _PLACEHOLDER.search(row_text(row, r)):
        return
    if continues and section.records:
        section.lines.setdefault(len(section.records) - 1, []).append(own(row, r))
    elif (row[0].text and row[0].row == r) or any(cell.row == r and (cell.text or cell.links) for cell in row):
        section.records.append(row)
    else:
        return
    section.draft.record_of_row[r] = len(section.records) - 1


def _add_aside(section: _Section, label: str, row: Row, r: int) -> None:
    if not (cells := own(row, r)):
        return
    draft = section.draft
    if label == "G":
        has_figures = any(character.isdigit() for cell in cells[1:] for character in cell.text[:3])
        section.start_group(cells[0] if has_figures else joined(cells, " "))
        if has_figures:
            section.totals.append(row)
    elif label == "A":
        section.totals.append(row)
    elif label == "T" and not section.records:
        draft.title = f"{draft.title} {row_text(row, r)}".lstrip()
    else:
        draft.notes.append(row_text(row, r))


def _starts_again(section: _Section, row: Row, r: int, row_labels: str) -> bool:
    """Whether a header row among the records brings other columns. If not, it repeats the header or names a group."""
    texts = [undecorated(cell.text) for cell in row]
    known = [[undecorated(cell.text) for cell in line] for line in section.head]
    if texts in known or not any(texts):
        return False
    cells = own(row, r)
    twin = next((n for n, line in enumerate(known) if texts[1:] == line[1:] and any(line[1:])), None)
    if twin is not None and (first := section.head[twin][0]).text and not section.groups:
        # Then the first header row named a group too.
        section.groups[0] = [first]
        section.head = [[BLANK if cell is first else cell for cell in line] for line in section.head]
    if cells and (len(cells) == 1 < len(row) or twin is not None):
        if twin is None or texts[0]:
            section.start_group(cells[0])
        return False
    if row_labels.find("D", r) < 0:
        section.draft.notes.append(row_text(row, r))
        return False
    return True


def _finish(section: _Section) -> TableRecords:
    draft, count = section.draft, len(section.records)
    _set_notes_aside(section)
    further = _further_columns(section) if section.lines else []
    found = columns(section.head, section.records + section.totals)
    if len(found) == 1:
        found = split_paragraphs(found[0])
    totals = [[column.cells[r].text for column in found] for r in range(count, count + len(section.totals))]
    for column in found if totals else ():
        column.cells = column.cells[:count]
    drop_repeated_labels(found)
    groups = group_columns(section.groups, section.records) if section.groups else []
    draft.columns = groups + found + further
    draft.totals = [[""] * len(groups) + total + [""] * len(further) for total in totals]
    used = {id(cell) for column in groups for cell in column.cells}
    draft.notes += [label.text for run in section.groups.values() for label in run if id(label) not in used]
    unfold(draft, is_spaced=len(found) < len(section.records[0]))
    fill_down(draft.columns)
    return draft


def _set_notes_aside(section: _Section) -> None:
    """A remark above the header, such as "(in thousands)", is no level of every column's name."""
    while len(section.head) > 1:
        top, width = section.head[0], len(section.head[0])
        cells = [cell for cell in distinct(top) if cell is not section.head[1][cell.column]]
        is_over_all = len(cells) == 1 and cells[0].colspan == width
        if not cells or not (is_over_all or all(_is_remark(cell.text) for cell in cells)):
            return
        if len(cells) > 2 or not all(
            section.head[-1][cell.column + cell.colspan - 1].text or cell.colspan > 1 for cell in cells
        ):
            return
        section.draft.notes += [cell.text.replace("\n", " ") for cell in cells]
        del section.head[0]


def _is_remark(text: str) -> bool:
    is_sentence = text.count(" ") >= _WORDS_OF_A_REMARK or (text[-1] in ".!" and text.count(" ") > 2)
    return (
        is_sentence
        or (text[0] in "([（" and text[-1] in ")]）" and (" " in text or "：" in text))
        or bool(words.REMARK.match(text))
    )


def _further_columns(section: _Section) -> list[CellColumn]:
    """Columns for the second and later rows of records. Text that only wraps joins the cell above it instead."""
    heads = _take_further_heads(section)
    further: dict[tuple[int, int], dict[int, list[Cell]]] = {}
    for record, lines in section.lines.items():
        section.records[record] = row = list(section.records[record])
        wrapped: dict[int, list[Cell]] = {}
        for number, line in enumerate(lines):
            is_apart = bool(heads) or not _wraps(line, row)
            for cell in line:
                above = row[cell.column]
                if is_apart or (above.text and _is_figure(cell.text)):
                    place = min(number, max(len(heads), 1)), cell.column
                    further.setdefault(place, {}).setdefault(record, []).append(cell)
                else:
                    wrapped.setdefault(cell.column, [above]).append(cell)
        for column, cells in wrapped.items():
            row[column : column + cells[0].colspan] = [joined(distinct(cells), "\n")] * cells[0].colspan
    return [
        CellColumn(
            header(labels([heads[number][column]])) if number < len(heads) else "",
            padded({record: joined(parts, "\n") for record, parts in cells.items()}, len(section.records)),
        )
        for (number, column), cells in sorted(further.items())
    ]


def _wraps(line: list[Cell], record: Row) -> bool:
    """Whether a further row has the record's cells, and goes on with its name or in the middle of a sentence."""
    if not line or any(cell.colspan != record[cell.column].colspan for cell in line):
        return False
    return line[0].text[0].islower() or line[0].colspan > 1 or not any(cell.text for cell in record[: line[0].column])


def _is_figure(text: str) -> bool:
    return not any(character.isalpha() for character in text)


def _take_further_heads(section: _Section) -> list[Row]:
    """Remove and return the header rows after the first, if they are laid out like the records' further rows."""
    if len(section.head) < 2 or len(section.head) > 1 + max(map(len, section.lines.values())):
        return []
    first, second, *_ = section.head
    places = {(cell.column, cell.colspan) for cell in distinct(second) if first[cell.column] is not cell}
    lines = [lines[0] for lines in section.lines.values()]
    alike = sum(all((cell.column, cell.colspan) in places for cell in line) for line in lines)
    is_level_above = any(cell.colspan > section.records[0][cell.column].colspan for cell in first)
    is_wrapped = len(places) > 2 and all(len(line) == 1 and not line[0].column for line in lines)
    if 2 * alike < len(section.records) or is_level_above or is_wrapped:
        return []
    section.head, further = section.head[:1], section.head[1:]
    return further
