"""Finds the rows that carry on the record above them: details, further lines of fields, and wrapped text."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tabletrail.extract.html.cell import BACKGROUND, CENTRED, HIDDEN_ROW, LINK, NESTED, TFOOT, Cell
from tabletrail.extract.tables.structure import traits, words
from tabletrail.extract.tables.structure.trait_grid import TraitGrid
from tabletrail.extract.tables.structure.traits import EMPHASIS

_DETAIL_NAME = re.compile(r"child|detail|sub-?_?row|comment|descr|remark|expand(?:ed|-?_?row)", re.IGNORECASE)
_UNFINISHED = re.compile(r"(?:[,&/]|\w-|\b(?:and|or|of|to|for|from|in|on|by|with|the|und|et|de))$")
_MOST_LINES = 3
_WORDS_OF_A_DETAIL = 4


def details(table: TraitGrid, headers: list[int]) -> set[int]:
    """The rows under a record that say more of it, in fewer cells than it has."""
    if len(table.full) == len(table.filled) and not table.grid.has_spans:
        return set()
    first = next((r for r in table.full if r > max(headers, default=-1)), None)
    if first is None:
        return set()
    record_of: dict[int, int] = {}
    record: int | None = first
    for r in table.filled[table.filled.index(first) + 1 :]:
        if record is not None and _is_detail(table, r, record):
            record_of[r] = record
        else:
            record = r if len(table.cells[r]) > 1 else None
    if not record_of:
        return set()
    named = {r for r, record in record_of.items() if _is_named(table, r, record)}
    # A cell that spans down beside a detail ties it to its record, unless that cell opens the row.
    named |= {r for r in record_of if _is_wide(table, r) and table.is_tied(r) and table.grid.rows[r][0].row == r}
    last = table.filled[-1]
    # Groups open before the first record, so rows like one that stands there are groups too.
    openers = [table.cells[r][0] for r in table.filled[: table.filled.index(first)] if len(table.cells[r]) == 1]
    looks = {_look(table.cells[r][0]) for r in record_of}
    if last not in record_of and any(_look(cell) in looks for cell in openers):
        return named
    records = sum(r >= first and r not in record_of for r in table.full)
    having = len(set(record_of.values()))
    # An unmarked table has its header among the rows counted as records, and a group row would follow it.
    if having > 1 and 3 * having >= 2 * records and (headers or last in record_of):
        return {r for r in record_of if r in named or not _is_note(table, r)}
    # After the last record, such a row is more likely a note on them all.
    plain = {r for r, record in record_of.items() if headers and _is_set_as(table, r, record)}
    looks = {_look(table.cells[r][0]) for r in plain if r < table.full[-1]}
    return named | {r for r in record_of if _look(table.cells[r][0]) in looks and not _is_note(table, r)}


def _look(cell: Cell) -> tuple[int, int, int]:
    return cell.flags & traits.STYLE, cell.column, cell.colspan


def _is_wide(table: TraitGrid, r: int) -> bool:
    return len(table.cells[r]) == 1 and table.cells[r][0].colspan > 1


def _is_detail(table: TraitGrid, r: int, record: int) -> bool:
    cells = table.cells[r]
    if len(cells) >= len(table.cells[record]) or cells[0].flags & TFOOT:
        return False
    if cells[0].flags & EMPHASIS and not cells[0].flags & NESTED and (len(cells) == 1 or cells[-1].flags & EMPHASIS):
        return False
    if len(cells) == 1 and cells[0].column > table.cells[record][0].column:
        return True
    above = table.grid.rows[record]
    # One that opens as the record does is a record, with some cells merged.
    opens_otherwise = (
        cells[0].column > table.cells[record][0].column or cells[0].colspan > above[cells[0].column].colspan
    )
    return (
        opens_otherwise
        and any(cell.colspan > above[cell.column].colspan for cell in cells)
        and words.find_total(cells[0].text) < 0
    )


def _is_named(table: TraitGrid, r: int, record: int) -> bool:
    """Whether its class says that it holds details, or it is folded away, or it holds a table."""
    cell, above = table.cells[r][0], table.cells[record][0]
    if _is_wide(table, r) and cell.flags & ~above.flags & (HIDDEN_ROW | NESTED) and r != table.filled[-1]:
        return True
    return bool(_DETAIL_NAME.search(cell.look)) and not _DETAIL_NAME.search(above.look)


def _is_set_as(table: TraitGrid, r: int, record: int) -> bool:
    """Whether it is one wide cell with none of the style by which a group row stands out from the records."""
    cell, above = table.cells[r][0], table.cells[record][0]
    reads_as_detail = cell.indent > above.indent or cell.text.count(" ") >= _WORDS_OF_A_DETAIL
    styles = cell.flags & ~above.flags & (CENTRED if reads_as_detail else BACKGROUND | CENTRED)
    return _is_wide(table, r) and not styles and cell.text[-1] not in ":："


def _is_note(table: TraitGrid, r: int) -> bool:
    cell = table.cells[r][0]
    if cell.flags & LINK and any(words.STEP.fullmatch(text) for _, text in cell.links):
        return True
    return words.is_toggle(cell.text) or (r > table.full[-1] and bool(words.NOTE.match(cell.text)))


def further_lines(table: TraitGrid, labels: str) -> set[int]:
    """All but the first row of each record, where the header has as many rows as a record and names each."""
    start = labels.index("D")
    head = [r for r in range(start) if labels[r] == "H"]
    if not 1 < len(head) <= _MOST_LINES:
        return set()
    records = [r for r in table.filled if labels[r] == "D"]
    # A line whose fields are all empty is a blank row.
    with_blanks = range(start, records[-1] + 1 + (start - records[-1] - 1) % len(head))
    for body in (records, with_blanks):
        if len(body) % len(head) == 0 and body[-1] < len(labels):
            lines = [body[at :: len(head)] for at in range(len(head))]
            if _have_spans_of(table, head, lines) or _alternate(table, head, lines):
                return {r for line in lines[1:] for r in line if table.cells[r]}
    return set()


def _spans(table: TraitGrid, r: int) -> list[tuple[int, bool]]:
    return [(cell.column, cell.row == r) for cell in table.grid.rows[r]]


def _have_spans_of(table: TraitGrid, head: list[int], lines: Sequence[Sequence[int]]) -> bool:
    spans = [_spans(table, r) for r in head]
    return spans[0] != spans[1] and all(
        _spans(table, r) == own for own, line in zip(spans, lines, strict=True) for r in line
    )


def _alternate(table: TraitGrid, head: list[int], lines: Sequence[Sequence[int]]) -> bool:
    """Whether the lines differ in the kinds of their values, or the stripes of the table are a record high."""
    rows = table.grid.rows
    if len(lines[0]) < 2 or any(
        _spans(table, r) != _spans(table, line[0]) for r, line in zip(head, lines, strict=True)
    ):
        return False
    if any(2 * len(table.cells[r]) < len(table.cells[head[0]]) for r in head):
        return False
    looks = [[rows[r][0].look for r in line] for line in lines]
    if all(each == looks[0] for each in looks) and all(above != below for above, below in pairwise(looks[0])):
        return True
    for column in range(table.width):
        first, second = ([_family(rows[r][column].text) for r in line] for line in lines[:2])
        kinds = [[kind for kind in line if kind] for line in (first, second)]
        if min(map(len, kinds)) > 1 and set(kinds[0]).isdisjoint(kinds[1]):
            return True
    return False


def _family(text: str) -> int:
    """Zero for no value."""
    return traits.family(traits.kind(text)) & ~traits.MARK if text else 0


def wrapped(table: TraitGrid, labels: str) -> tuple[set[int], set[int]]:
    """Where a first cell's text runs over two rows: the rows that start it, and the rows that go on with it."""
    starts: set[int] = set()
    rests: set[int] = set()
    indented: set[int] = set()
    trailing: set[int] = set()
    if len(table.full) == len(table.filled) or len(table.full) < 2:
        return starts, rests
    rows, start = table.grid.rows, labels.rfind("H", 0, labels.index("D")) + 1
    for r in table.filled:
        cell = table.cells[r][0]
        if r < start or len(table.cells[r]) > 1 or cell.column > table.first_column or table.is_one_wide_cell(r):
            continue
        above = rows[r - 1][cell.column] if r and labels[r - 1] == "D" and table.cells[r - 1] else None
        below = rows[r + 1][cell.column] if labels[r + 1 : r + 2] == "D" and len(table.cells[r + 1]) > 1 else None
        is_heading = cell.text[-1] in ":：" or (below is not None and below.indent > cell.indent)
        if (
            above
            and above.text
            and not (is_heading or (labels[r] == "G" and cell.indent <= above.indent))
            and not words.NOTE.match(cell.text)
        ):
            if _UNFINISHED.search(above.text) or (r - 1 in rests and cell.indent == above.indent > 0):
                rests.add(r)
                continue
            if cell.indent > above.indent or (_is_lower_case(cell) and not _is_lower_case(above) and labels[r] == "D"):
                indented.add(r)
            trailing.add(r)
        if below and below.text and _UNFINISHED.search(cell.text) and (_is_lower_case(below) or is_heading):
            after = rows[r + 2][cell.column] if r + 2 < len(rows) else below
            # "Attributable to" heads several rows that are set alike.
            if after is below or (after.indent, _is_lower_case(after)) != (below.indent, _is_lower_case(below)):
                starts.add(r)
                rests.add(r + 1)
    # Only their number tells other lines from records that have no values.
    if len(trailing) > 2 and len(trailing) == sum(labels[r] == "D" for r in table.full):
        return starts, rests | trailing
    return starts, rests | indented if len(indented) > 1 and 3 * len(indented) >= len(table.full) else rests


def _is_lower_case(cell: Cell) -> bool:
    return cell.text[:1].islower() or cell.text[:1] == "("
