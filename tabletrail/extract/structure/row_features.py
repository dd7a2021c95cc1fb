"""What the CRF sees of a row: the make-up of its cells, and its likeness to its neighbours and its columns."""

from functools import lru_cache, partial

from tabletrail.extract import cell as flags
from tabletrail.extract.structure import traits, words
from tabletrail.extract.structure.row_evidence import Evidence
from tabletrail.extract.structure.sheet import Sheet

_MOST_CELLS = 12
_NAMES = list(traits.BITS)
# How many rows on each side of an open choice the CRF is shown. Settled records further off tell it nothing.
_CONTEXT = 2


def shown(sheet: Sheet, evidence: Evidence) -> list[int]:
    """The places in `sheet.filled` of the rows that the CRF labels. Long runs of plain records are left out."""
    last = len(sheet.filled) - 1
    open_places = [at for at, r in enumerate(sheet.filled) if evidence.choices[r] != "D"]
    near = {at + step for at in (0, *open_places, last) for step in range(-_CONTEXT, _CONTEXT + 1)}
    return sorted(at for at in near if 0 <= at <= last)


def describe(sheet: Sheet, evidence: Evidence, places: list[int]) -> list[list[str]]:
    rows = sheet.filled
    outlines = {
        at: _outline(sheet, rows[at])
        for at in {near for at in places for near in (at - 1, at, at + 1)}
        if 0 <= at < len(rows)
    }
    is_record = partial(_is_record, sheet, evidence)
    first, last = next(filter(is_record, sheet.full), rows[0]), next(filter(is_record, reversed(sheet.full)), rows[-1])
    described = []
    for at in places:
        r = rows[at]
        zone = "above" if r < first else "below" if r > last else "among"
        outline, above, below = outlines[at], outlines.get(at - 1, "start"), outlines.get(at + 1, "end")
        described.append([
            f"may={evidence.choices[r]}",
            *_make_up(sheet.traits(r)[:_MOST_CELLS]),
            *_position(sheet, at, zone, outline),
            f"{outline} above={above}",
            f"{outline} below={below}",
            f"above={above}",
            f"below={below}",
            *(_lone(sheet, at, zone) if len(sheet.cells[r]) == 1 else _full(sheet, at)),
            *evidence.clues.get(r, ()),
        ])  # fmt: skip
    return described


def _grade(share: float) -> str:
    return "none" if not share else "few" if share < 0.5 else "most" if share < 1 else "all"


def _family(found: int) -> int:
    """Kinds that one column mixes freely."""
    return 0 if found & (traits.FIGURES | traits.MARK) else 1 if found & traits.NUMERIC else 2


def _is_record(sheet: Sheet, evidence: Evidence, r: int) -> bool:
    """Whether the row cannot be a header, or has figures where its columns do."""
    if "H" not in evidence.choices[r]:
        return True
    usual = (sheet.usual.get(cell.column, traits.WORDS) for cell in sheet.cells[r])
    figures = sum(_family(found) == _family(column) == 0 for found, column in zip(sheet.traits(r), usual, strict=True))
    return sheet.is_numeric and 2 * figures >= len(sheet.cells[r])


def _outline(sheet: Sheet, r: int) -> str:
    cells, found = sheet.cells[r], sheet.traits(r)
    indented = cells[0].column > min(sheet.usual, default=0)
    if len(cells) == 1:
        return "inner" if indented else "lone"
    families = [_family(each) for each in found[1:_MOST_CELLS]]
    return ("figures", "dates", "texts")[max((0, 1, 2), key=families.count)] + "_unlabelled" * indented


@lru_cache(maxsize=4096)
def _make_up(row: tuple[int, ...]) -> tuple[str, ...]:
    first = [name for name, bit in traits.BITS.items() if row[0] & bit]
    if len(row) == 1:
        return tuple(f"lone {name}" for name in first)
    rest = [f"rest {name}={_grade(share)}" for name, share in zip(_NAMES, traits.shares(row[1:]), strict=True) if share]
    return (*(f"first {name}" for name in first), *rest, f"label={_label_level(row)}")


def _label_level(row: tuple[int, ...]) -> int:
    return round(2 * sum(map(traits.label_level, row)) / len(row))


def _position(sheet: Sheet, at: int, zone: str, outline: str) -> list[str]:
    rows = sheet.filled
    r = rows[at]
    gap_above = at > 0 and rows[at - 1] < r - 1
    gap_below = at + 1 < len(rows) and rows[at + 1] > r + 1
    found = [
        f"{outline} {zone} numeric={sheet.is_numeric}",
        f"{outline} at={min(at, 4)}",
        f"{outline} from_end={min(len(rows) - 1 - at, 2)}",
        f"{outline} {zone} gaps={gap_above},{gap_below}",
    ]
    return [*found, f"tied {zone}"] if sheet.is_tied(r) else found


def _lone(sheet: Sheet, at: int, zone: str) -> list[str]:
    r = sheet.filled[at]
    cell, found = sheet.cells[r][0], sheet.traits(r)[0]
    extra = found & traits.STYLE & ~sheet.usual.get(cell.column, 0)
    clues = {
        "note": words.NOTE.match(cell.text),
        "title": words.TITLE.match(cell.text),
        "banner": sheet.is_banner(r),
        "stands_out": extra & traits.EMPHASIS,
        "restyled": extra,
        "colon": found & traits.COLON,
        "bracketed": found & traits.BRACKETED,
        "link": found & flags.LINK,
        "one_column": not sheet.full,
        "opens_with_digit": cell.text[0].isdigit(),
        f"kind={traits.rank(found)}": True,
        f"like_column={traits.rank(found) == traits.rank(sheet.usual.get(cell.column, 0))}": True,
    }
    return [f"lone {zone} {name}" for name, holds in clues.items() if holds]


def _full(sheet: Sheet, at: int) -> list[str]:
    r = sheet.filled[at]
    cells, row = sheet.cells[r][:_MOST_CELLS], sheet.traits(r)[:_MOST_CELLS]
    usual = tuple(sheet.usual.get(cell.column, 0) for cell in cells)
    place = "top" if r == sheet.full[0] else "later"
    found = [f"{place} {feature}" for feature in _contrast(row, usual)]
    found.append(f"{place} fill={_grade(min(len(sheet.cells[r]) / max(len(sheet.usual), 1), 1))}")
    if words.NOTE.match(cells[0].text) or words.TITLE.match(cells[0].text):
        found.append(f"{place} note")
    if at + 1 < len(sheet.filled):
        below = sheet.grid.rows[sheet.filled[at + 1]]
        found.append(
            f"{place} look_below={_grade(sum(cell.look != below[cell.column].look for cell in cells) / len(cells))}"
        )
        if any(cell.colspan > 1 and below[cell.column].colspan < cell.colspan for cell in cells):
            found.append(f"{place} splits_below")
        if any(cell.text == below[cell.column].text and cell is not below[cell.column] for cell in cells):
            found.append(f"{place} value_below")
        if below[cells[0].column].indent > cells[0].indent:
            found.append("indents_below")
    return found


@lru_cache(maxsize=4096)
def _contrast(row: tuple[int, ...], usual: tuple[int, ...]) -> tuple[str, ...]:
    """How the row differs from what its columns usually hold."""
    pairs = list(zip(row, usual, strict=True))
    numeric = [found for found, column in pairs if column & traits.NUMERIC]
    differences = {
        "kind": sum(_family(found) != _family(column) for found, column in pairs),
        "emphasis": sum(bool(found & ~column & traits.EMPHASIS) for found, column in pairs),
        "style": sum(bool((found ^ column) & traits.STYLE) for found, column in pairs),
        "shorter": sum(bool(found & traits.WORDS and column & traits.TEXT & ~traits.WORDS) for found, column in pairs),
        "unlinked": sum(bool(column & ~found & flags.LINK) for found, column in pairs),
        "digitless": sum(bool(column & ~found & traits.DIGITS) for found, column in pairs),
    }
    over_numbers = _grade(sum(bool(found & traits.TEXT) for found in numeric) / len(numeric)) if numeric else "no"
    return (
        *(f"differs {name}={_grade(count / len(row))}" for name, count in differences.items()),
        f"text_over_numbers={over_numbers}",
        f"label={_label_level(row)}",
        f"label_over_usual={max(-2, _label_level(row) - _label_level(usual))}",
    )
