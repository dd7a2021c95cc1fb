"""What the CRF sees of a row: the make-up of its cells, and its likeness to its neighbours and its columns."""

from functools import lru_cache, partial

from tabletrail.extract.html import cell as flags
from tabletrail.extract.tables.structure import traits, words
from tabletrail.extract.tables.structure.row_evidence import RowEvidence
from tabletrail.extract.tables.structure.trait_grid import TraitGrid

_MOST_CELLS = 12
_NAMES = list(traits.BITS)
_DIFFERENCES = ("kind", "emphasis", "style", "shorter", "unlinked", "digitless")
# How many rows on each side of an open choice the CRF is shown. Settled records further off tell it nothing.
_CONTEXT = 2


def shown(table: TraitGrid, evidence: RowEvidence) -> list[int]:
    """The places in `table.filled` of the rows that the CRF labels. Long runs of plain records are left out."""
    last = len(table.filled) - 1
    open_places = [at for at, r in enumerate(table.filled) if evidence.choices[r] != "D"]
    near = {at + step for at in (0, *open_places, last) for step in range(-_CONTEXT, _CONTEXT + 1)}
    return sorted(at for at in near if 0 <= at <= last)


def describe(table: TraitGrid, evidence: RowEvidence, places: list[int]) -> list[list[str]]:
    rows = table.filled
    outlines = {
        at: _outline(table, rows[at])
        for at in {near for at in places for near in (at - 1, at, at + 1)}
        if 0 <= at < len(rows)
    }
    is_record = partial(_is_record, table, evidence)
    first, last = next(filter(is_record, table.full), rows[0]), next(filter(is_record, reversed(table.full)), rows[-1])
    described = []
    for at in places:
        r = rows[at]
        zone = "above" if r < first else "below" if r > last else "among"
        outline, above, below = outlines[at], outlines.get(at - 1, "start"), outlines.get(at + 1, "end")
        described.append([
            f"may={evidence.choices[r]}",
            *_make_up(table.traits(r)[:_MOST_CELLS]),
            *_position(table, at, zone, outline),
            f"{outline} above={above}",
            f"{outline} below={below}",
            f"above={above}",
            f"below={below}",
            *(_lone(table, at, zone) if len(table.cells[r]) == 1 else _full(table, at)),
            *evidence.clues.get(r, ()),
        ])  # fmt: skip
    return described


def _grade(share: float) -> str:
    return "none" if not share else "few" if share < 0.5 else "most" if share < 1 else "all"


def _family(found: int) -> int:
    """Kinds that one column mixes freely."""
    return 0 if found & (traits.FIGURES | traits.MARK) else 1 if found & traits.NUMERIC else 2


def _is_record(table: TraitGrid, evidence: RowEvidence, r: int) -> bool:
    """Whether the row cannot be a header, or has figures where its columns do."""
    if "H" not in evidence.choices[r]:
        return True
    usual = (table.usual.get(cell.column, traits.WORDS) for cell in table.cells[r])
    figures = sum(_family(found) == _family(column) == 0 for found, column in zip(table.traits(r), usual, strict=True))
    return table.is_numeric and 2 * figures >= len(table.cells[r])


def _outline(table: TraitGrid, r: int) -> str:
    cells = table.cells[r]
    indented = cells[0].column > table.first_column
    if len(cells) == 1:
        return "inner" if indented else "lone"
    return _commonest_family(table.traits(r)[1:_MOST_CELLS]) + "_unlabelled" * indented


@lru_cache(maxsize=4096)
def _commonest_family(cells: tuple[int, ...]) -> str:
    families = list(map(_family, cells))
    return ("figures", "dates", "texts")[max((0, 1, 2), key=families.count)]


@lru_cache(maxsize=4096)
def _make_up(row: tuple[int, ...]) -> tuple[str, ...]:
    if len(row) == 1:
        return _named("lone", row[0])
    rest = [f"rest {name}={_grade(share)}" for name, share in zip(_NAMES, traits.shares(row[1:]), strict=True) if share]
    return (*_named("first", row[0]), *rest, f"label={_label_level(row)}")


@lru_cache(maxsize=4096)
def _named(place: str, found: int) -> tuple[str, ...]:
    return tuple([f"{place} {name}" for name, bit in traits.BITS.items() if found & bit])


def _label_level(row: tuple[int, ...]) -> int:
    return round(2 * sum(map(traits.label_level, row)) / len(row))


def _position(table: TraitGrid, at: int, zone: str, outline: str) -> list[str]:
    rows = table.filled
    r = rows[at]
    gap_above = at > 0 and rows[at - 1] < r - 1
    gap_below = at + 1 < len(rows) and rows[at + 1] > r + 1
    found = [
        f"{outline} {zone} numeric={table.is_numeric}",
        f"{outline} at={min(at, 4)}",
        f"{outline} from_end={min(len(rows) - 1 - at, 2)}",
        f"{outline} {zone} gaps={gap_above},{gap_below}",
    ]
    return [*found, f"tied {zone}"] if table.is_tied(r) else found


def _lone(table: TraitGrid, at: int, zone: str) -> list[str]:
    r = table.filled[at]
    cell, found = table.cells[r][0], table.traits(r)[0]
    extra = found & traits.STYLE & ~table.usual.get(cell.column, 0)
    clues = {
        "note": words.NOTE.match(cell.text),
        "title": words.TITLE.match(cell.text),
        "banner": table.is_one_wide_cell(r),
        "stands_out": extra & traits.EMPHASIS,
        "restyled": extra,
        "colon": found & traits.COLON,
        "bracketed": found & traits.BRACKETED,
        "link": found & flags.LINK,
        "one_column": not table.full,
        "opens_with_digit": cell.text[0].isdigit(),
        f"kind={traits.rank(found)}": True,
        f"like_column={traits.rank(found) == traits.rank(table.usual.get(cell.column, 0))}": True,
    }
    return [f"lone {zone} {name}" for name, holds in clues.items() if holds]


def _full(table: TraitGrid, at: int) -> list[str]:
    r = table.filled[at]
    cells, row = table.cells[r][:_MOST_CELLS], table.traits(r)[:_MOST_CELLS]
    usual = table.usual
    place = "top" if r == table.full[0] else "later"
    found = list(_contrast(place, row, tuple([usual.get(cell.column, 0) for cell in cells])))
    found.append(f"{place} fill={_grade(len(table.cells[r]) / (len(usual) or 1))}")
    if words.NOTE.match(cells[0].text) or words.TITLE.match(cells[0].text):
        found.append(f"{place} note")
    if at + 1 < len(table.filled):
        found += _against_row_below(place, cells, table.grid.rows[table.filled[at + 1]])
    return found


def _against_row_below(place: str, cells: list[flags.Cell], below: list[flags.Cell]) -> list[str]:
    other_looks, splits, repeats = 0, False, False
    for cell in cells:
        under = below[cell.column]
        other_looks += cell.look != under.look
        splits = splits or under.colspan < cell.colspan
        repeats = repeats or (cell.text == under.text and cell is not under)
    found = [f"{place} look_below={_grade(other_looks / len(cells))}"]
    if splits:
        found.append(f"{place} splits_below")
    if repeats:
        found.append(f"{place} value_below")
    if below[cells[0].column].indent > cells[0].indent:
        found.append("indents_below")
    return found


@lru_cache(maxsize=4096)
def _contrast(place: str, row: tuple[int, ...], usual: tuple[int, ...]) -> tuple[str, ...]:
    """How the row differs from what its columns usually hold."""
    *counts, numeric, text_over_numeric = map(sum, zip(*map(_differences, row, usual), strict=True))
    level = _label_level(row)
    return (
        *[f"{place} differs {name}={_grade(counts[at] / len(row))}" for at, name in enumerate(_DIFFERENCES)],
        f"{place} text_over_numbers={_grade(text_over_numeric / numeric) if numeric else 'no'}",
        f"{place} label={level}",
        f"{place} label_over_usual={max(-2, level - _label_level(usual))}",
    )


@lru_cache(maxsize=4096)
def _differences(found: int, column: int) -> tuple[bool, ...]:
    """Each of _DIFFERENCES; then whether the column is numeric, and whether the cell is text in such a column."""
    return (
        _family(found) != _family(column),
        bool(found & ~column & traits.EMPHASIS),
        bool((found ^ column) & traits.STYLE),
        bool(found & traits.WORDS and column & traits.TEXT & ~traits.WORDS),
        bool(column & ~found & flags.LINK),
        bool(column & ~found & traits.DIGITS),
        bool(column & traits.NUMERIC),
        bool(column & traits.NUMERIC and found & traits.TEXT),
    )
