"""What the table classifiers see: the make-up of the top row, the left column and the rest, and the table's setting."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise
from operator import eq, lt

from tabletrail.extract.html.cell import ABSENT, ALT_TEXT, CONTROL, IMAGE, LINK, NESTED, Cell
from tabletrail.extract.tables.elements import TableElement, ancestors
from tabletrail.extract.tables.structure import markup, screen, traits, words
from tabletrail.extract.tables.structure.trait_grid import TraitGrid

_MOST_COLUMNS = 10
_ANCESTORS = 4
_HOLDINGS = LINK | CONTROL | NESTED | ALT_TEXT
_LONGEST_PATTERN = 40
_FIGURES = re.compile(r"-?\d(?:[\d.,' ]*\d)?")
_STYLE = traits.EMPHASIS | traits.COLON | traits.BITS["background"] | traits.BITS["all_link"]
_ZONES = ("top", "left", "rest", "lone")
_CONTRASTED = (
    "th",
    "bold",
    "background",
    "centred",
    "all_link",
    "colon",
    "digits",
    "words",
    "label_2",
    "label_3",
    "label_4",
)
_CONTRASTS = [list(traits.BITS).index(name) for name in _CONTRASTED]
_SHAPE = """
    rows width full_rows lone_share usual_cells usual_share first_cells leading_lone blank_rows blank_slots corner
    controls images nesting mean_length longest left_length rest_length top_length link_share links_a_cell distinct
    left_distinct down_kind across_kind down_style across_style down_look across_look down_length across_length
    down_pattern across_pattern odd_labels even_labels alternation corner_label best_left_label second_label
    left_patterns second_patterns second_usual last_usual second_numeric top_like_next top_patterns in_order
"""
_SETTING = """
    depth tables levels in_form in_landmark caption summary border full_width presentation furniture_name data_name
"""
_COLUMNS = "steady_columns column_kinds figure_columns word_columns linked_rows control_rows most_links"
_MARKUP = "marked_header marked_keys in_side_box"
NAMES = [
    *_SHAPE.split(),
    *_SETTING.split(),
    *(f"{zone}_{name}" for zone in _ZONES for name in traits.BITS),
    *(f"{zone}_over_rest_{name}" for zone in _ZONES[:2] for name in _CONTRASTED),
    *(f"left_over_top_{name}" for name in _CONTRASTED),
    *_COLUMNS.split(),
    *_MARKUP.split(),
]
"""Trees know a feature by its place here, so new ones go at the end."""

_Seen = tuple[Cell, int, str]
"""A cell, its traits and its pattern."""


def describe(table: TraitGrid, headers: list[int]) -> list[float]:
    """A value for each of NAMES. `headers` are the rows that the markup calls so."""
    full = [r for r in table.sample if len(table.cells[r]) > 1]
    lines = {r: _line(table, r) for r in full or table.sample}
    records = list(lines.values())[1 if len(full) > 2 else 0 :]
    rows = [table.traits(r)[:_MOST_COLUMNS] for r in full]
    body = rows[1:] or rows
    top = traits.shares(rows[0][1:] if rows else ())
    left = traits.shares([row[0] for row in body])
    rest = traits.shares([found for row in body for found in row[1:]])
    lone = traits.shares([table.traits(r)[0] for r in table.sample if len(table.cells[r]) == 1])
    return [
        *_size(table, full),
        *_texts(table, full),
        *_likeness(records),
        *_labels(rows),
        *_patterns(table, full, [[pattern for _, _, pattern in lines[r]] for r in full]),
        *_setting(table),
        *top,
        *left,
        *rest,
        *lone,
        *[a[at] - b[at] for a, b in ((top, rest), (left, rest), (left, top)) for at in _CONTRASTS],
        *_columns(records),
        bool(headers),
        markup.is_keyed(table),
        _is_in_side_box(table.element),
    ]


def _line(table: TraitGrid, r: int) -> list[_Seen]:
    cells = table.cells[r][:_MOST_COLUMNS]
    return [(cell, found, _pattern(cell.text, found)) for cell, found in zip(cells, table.traits(r), strict=False)]


def favours_transposing(features: Sequence[float]) -> bool:
    """Whether keys are marked down the left, or values are more alike along the rows than down the columns."""
    of = dict(zip(NAMES, features, strict=True))
    is_marked = max(of["left_th"], of["left_colon"], of["left_over_rest_bold"], of["left_key_class"]) > 0.8
    # Rows that open with "M4", "M5", "M6" are things, whatever their values.
    is_mixed = of["across_pattern"] > of["down_pattern"] >= 0 and of["left_patterns"] < 1
    return is_mixed or (is_marked and of["left_all_link"] < 0.5)


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else -1.0


def _size(table: TraitGrid, full: list[int]) -> list[float]:
    rows = table.grid.rows
    sizes = [len(table.cells[r]) for r in table.sample]
    usual = max(sizes, key=sizes.count)
    slots = [cell for row in rows[: table.sample[:12][-1] + 2][:24] for cell in row[:_MOST_COLUMNS]]
    held = [cell.flags for cell in slots if cell.flags & (CONTROL | IMAGE | NESTED)]
    return [
        len(table.filled),
        table.width,
        len(table.full),
        1 - len(table.full) / len(table.filled),
        usual,
        sizes.count(usual) / len(sizes),
        len(table.cells[full[0]]) - usual if full else 0,
        table.sample.index(full[0]) if full else -1,
        1 - len(table.filled) / len(rows),
        _mean([not cell.text and not cell.flags & ABSENT for cell in slots]),
        table.cells[full[0]][0].column - table.cells[full[-1]][0].column if full else 0,
        *[len([found for found in held if found & flag]) / len(slots) for flag in (CONTROL, IMAGE, NESTED)],
    ]


def _texts(table: TraitGrid, full: list[int]) -> list[float]:
    cells = [cell for r in table.sample for cell in table.cells[r][:_MOST_COLUMNS]]
    lengths = [len(cell.text) for cell in cells]
    links = [len(text) for cell in cells for _, text in cell.links]
    left = [table.cells[r][0].text for r in full]
    return [
        _mean(lengths),
        max(lengths),
        _mean([len(text) for text in left]),
        _mean([len(cell.text) for r in full[1:] or full for cell in table.cells[r][1:_MOST_COLUMNS]]),
        _mean([len(cell.text) for cell in table.cells[full[0]]]) if full else -1,
        sum(links) / sum(lengths),
        len(links) / len(cells),
        len({cell.text for cell in cells}) / len(cells),
        len(set(left)) / len(left) if left else -1,
    ]


def _likeness(lines: list[list[_Seen]]) -> list[float]:
    """How alike neighbours are down the columns and across the rows. Records vary least along their attributes."""
    down = [pair for above, below in pairwise(lines) for pair in zip(above, below, strict=False)]
    across = [pair for line in lines for pair in pairwise(line[1:] if len(line) > 2 else line)]
    return [value for pair in zip(_agreement(down), _agreement(across), strict=True) for value in pair]


def _agreement(pairs: list[tuple[_Seen, _Seen]]) -> list[float]:
    if not pairs:
        return [-1.0] * 5
    kind = style = look = pattern = 0
    length = 0.0
    for (a, a_traits, a_pattern), (b, b_traits, b_pattern) in pairs:
        differences = a_traits ^ b_traits
        if not differences & traits.KINDS or (a_traits & traits.FIGURES and b_traits & traits.FIGURES):
            kind += 1
        if not differences & _STYLE:
            style += 1
        if a.look == b.look:
            look += 1
        if a_pattern == b_pattern:
            pattern += 1
        ratio = len(a.text) / len(b.text)
        length += ratio if ratio < 1 else 1 / ratio
    return [total / len(pairs) for total in (kind, style, look, length, pattern)]


def _pattern(text: str, found: int) -> str:
    """What the values of one attribute share: the units around their figures, or that they are words."""
    if found & traits.DIGITS and len(text) <= _LONGEST_PATTERN:
        return _FIGURES.sub("0", text)
    return "" if found & traits.MARK else "words"


def _patterns(table: TraitGrid, full: list[int], rows: list[list[str]]) -> list[float]:
    """The values of a listing's column have one pattern, and those beside keys have many."""
    if not full:
        return [-1.0] * 8
    body = rows[1:] or rows
    left, second, last = [row[0] for row in body], [row[1] for row in body], [row[-1] for row in body]
    usual_left = max(left, key=left.count)
    texts = [cell.text for r in full for cell in table.cells[r][:_MOST_COLUMNS]]
    return [
        left.count(usual_left) / len(body) * (usual_left != "words"),
        len(set(second)),
        max(map(second.count, second)) / len(body),
        max(map(last.count, last)) / len(body),
        _mean([bool(table.traits(r)[1] & traits.NUMERIC) for r in full]),
        _mean(list(map(eq, rows[0], body[0]))),
        len(set(rows[0][1:])) / (len(rows[0]) - 1) * (rows[0][-1] != "words"),
        _mean(list(map(lt, texts, texts[1:]))),
    ]


def _labels(rows: list[tuple[int, ...]]) -> list[float]:
    """Keys and values take turns along the rows of a form."""
    odd = [traits.label_level(found) for row in rows for found in row[2::2]]
    even = _mean([traits.label_level(found) for row in rows for found in row[1::2]])
    left = [traits.label_level(row[0]) for row in rows]
    first, left = _mean(left + odd), left or [-1]
    second = traits.label_level(rows[0][1]) if rows else -1
    return [_mean(odd), even, first - even, left[0], _mean(sorted(left)[-3:]), second]


def _columns(lines: list[list[_Seen]]) -> list[float]:
    """A relation's columns each keep to one kind of value, and differ from each other. A menu's are all alike."""
    columns: dict[int, list[tuple[int, int]]] = {}
    linked_rows = control_rows = most_links = 0
    for line in lines:
        holdings = 0
        for cell, found, _ in line:
            columns.setdefault(cell.column, []).append((traits.family(found), found & _HOLDINGS))
            holdings |= found
            if len(cell.links) > most_links:
                most_links = len(cell.links)
        linked_rows += bool(holdings & LINK)
        control_rows += bool(holdings & CONTROL)
    steady = []
    for cells in columns.values():
        usual = max(cells, key=cells.count)
        if len(cells) > 1 and 4 * cells.count(usual) >= 3 * len(lines):
            steady.append(usual)
    return [
        len(steady) / len(columns),
        len(set(steady)),
        sum(family != traits.TEXT and family != traits.MARK and not held for family, held in steady),
        sum(family == traits.TEXT and not held for family, held in steady),
        linked_rows / len(lines),
        control_rows / len(lines),
        most_links,
    ]


def _setting(table: TraitGrid) -> list[float]:
    if (element := table.element) is None:
        return [0.0] * len(_SETTING.split())
    get = element.attributes.get
    names = screen.names(element)
    return [
        element.depth,
        element.tables,
        element.levels,
        element.landmark == "form",
        element.landmark not in ("", "form"),
        bool(getattr(table.grid, "caption", "")),
        bool(get("summary")),
        {None: 0, "0": -1}.get(get("border"), 1),
        get("width") == "100%",
        get("role") in ("presentation", "none"),
        bool(words.FURNITURE_NAME.search(names)),
        bool(words.DATA_NAME.search(names)),
    ]


def _is_in_side_box(element: TableElement | None) -> bool:
    for node in islice(ancestors(element.node), _ANCESTORS) if element else ():
        if (tag := node.tag) == "body":
            break
        get = node.attributes.get
        if words.SIDE_NAME.search(f"{tag} {get('class', '')} {get('id', '')}".lower()):
            return True
    return False
