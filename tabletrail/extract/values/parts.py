"""Finds the inner structure that the cells of a text column share, so that each part can be a typed column.

A part's key is stable from page to page. It is a label with its colon (`Date:`), a place among a number of unlabelled
pieces (`2/3`), DATE for the one date within other words, or COUNT for the number in "11 sessions".
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice

from tabletrail.extract.names import identifier, suffixed
from tabletrail.extract.values.decision import decide
from tabletrail.extract.values.evidence import Evidence

DATE, COUNT = "date", "count"
_SAMPLE = 60
"""So many of a column's first cells show its structure."""

_GLANCE = 5
_LONGEST_CELL = 600
_MOST_PIECES = 4
_MOST_LABELS = 20
_LABEL = re.compile(r"([^\W\d_](?:[^\W\d_]|[ .'/#-]){0,30}?) ?(?::(?!//)|：)\s*(.*)")
# A label that begins a new piece within a line follows a number or a separator, so that it is clear where it starts.
_NEW_LABEL = r"(?=[A-Z][a-z]+(?: [A-Za-z]+){0,2}: )"
_BETWEEN_PIECES = re.compile(rf"\n| [|·•] |, {_NEW_LABEL}|; {_NEW_LABEL}| (?<=\d ){_NEW_LABEL}")
_BRACKETED = re.compile(r"([^()]*\d[^()]*?) ?\(([^()]*\d[^()]*)\)")
_NUMBERED = re.compile(r"(\d{1,5})(?:[:.)]| [-–]) ([^\W\d].*)")
_COUNTED = re.compile(r"\(?(\d[\d,.]*) ([^\W\d]{3})[^\W\d]*\)?")
_ORDINALS = ("first", "second", "third", "fourth")
_KINDS = {
    **dict.fromkeys(("bigint", "numeric"), "number"),
    **dict.fromkeys(("date", "timestamp", "timestamptz"), "date"),
    "time": "time",
    "interval": "duration",
}
_DAY, _MONTH = r"\d\d?(?:st|nd|rd|th|er|\.)?", r"[^\W\d_]{3,10}\.?"
_DATE = re.compile(
    rf"(?<![\w/.-])(?:\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?/\d\d?/\d\d|\d{{4}}[-/]\d\d?[-/]\d\d?"
    rf"|{_MONTH} {_DAY},? \d{{4}}"
    rf"|{_DAY} (?:de |of )?{_MONTH},? (?:de )?\d{{4}})(?![\d/]|-\d)"
)
_YEAR = re.compile(r"\d(?:\d{3}|/\d\d)")
_NUMBER = re.compile(r"\d+")
# A dividing mark, or a digit that opens a numbered line, a bracket, a year or a date. One class first makes it quick.
_HAS_STRUCTURE = re.compile(r"[\n:：|·•\d](?:(?<!\d)|(?<=^.)\d*(?:\.| [-–]) |\D{0,8}\)|\d{3}|/\d\d?/)")
_RANGE_BEFORE = re.compile(r"(?:\d(?:st|nd|rd|th|\.)? ?(?:[-–&]|to|and|bis)|before|after|until|circa|c\.) ?$")


def shared_parts(cells: Iterable[str]) -> list[str]:
    """The keys of the parts that deserve a column, in the order in which cells have them."""
    sample = list(islice(filter(None, cells), _SAMPLE))
    if len(sample) > 2 and _are_counts(sample):
        return [COUNT]
    glance = list(filter(_HAS_STRUCTURE.search, sample[:_GLANCE])) if len(sample) > 1 else []
    has_pieces, has_date = any(map(_pieces, glance)), any(map(_only_date, glance))
    if not (has_pieces or has_date):
        return []
    structured = glance + list(filter(_HAS_STRUCTURE.search, sample[_GLANCE:]))
    if 2 * len(structured) <= len(sample):
        return []
    types = _shared_pieces(structured, len(sample)) if has_pieces else {}
    keys = list(types)
    if has_date and not any(kind.startswith(("date", "timestamp")) for kind in types.values()):
        dates = list(filter(None, map(_only_date, structured)))
        if 5 * len(dates) >= 4 * len(sample) and dates != structured and _type(dates) == "date":
            keys.append(DATE)
    return keys if keys and _type(sample) == "text" else []


def _shared_pieces(cells: list[str], total: int) -> dict[str, str]:
    """The key and the type of each piece that enough of a column's `total` cells have."""
    pieces = list(map(_pieces, cells))
    counts = Counter(chain.from_iterable(pieces))
    labels = [key for key, count in counts.items() if key[-1] == ":" and count > 1 and 2 * count >= total]
    places = [key for key, count in counts.items() if key[-1] != ":" and 5 * count >= 4 * total]
    types = {key: _type([each.get(key, "") for each in pieces]) for key in labels + places}
    # Lines of plain text, such as those of an address, and one label that says nothing new, are best left together.
    if all(types[key] == "text" for key in places):
        places = []
    if len(labels) == 1 and not places and types[labels[0]] == "text":
        labels = []
    return {key: types[key] for key in counts if key in labels[:_MOST_LABELS] or key in places}


def part_cells(key: str, cells: Sequence[str]) -> list[str]:
    """One part of each cell; empty where a cell lacks it."""
    if key == COUNT:
        return [found[1] if (found := _COUNTED.fullmatch(cell)) else "" for cell in cells]
    return list(map(_only_date, cells)) if key == DATE else [_pieces(cell).get(key, "") for cell in cells]


def part_names(column: str, keys: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    """A part is named by its label, or by its kind of value. Parts of one kind are named by their order."""
    sample = list(islice(filter(None, cells), _SAMPLE))
    kinds = {key: _kind(key, part_cells(key, sample)) for key in keys}
    uses = Counter(kinds.values())
    for key, kind in kinds.items():
        if uses[kind] > 1 and key[0].isdigit():
            kinds[key] = _ORDINALS[int(key[0]) - 1]
    return {key: suffixed(column, "value" if kind == column else kind) for key, kind in kinds.items()}


def _kind(key: str, cells: list[str]) -> str:
    if not key[0].isdigit():
        return identifier(key, "part")
    if all(cell.endswith("%") for cell in cells if cell):
        return "percent"
    return _KINDS.get(_type(cells), "name")


def part_header(header: str, key: str) -> str:
    """What a part's type is judged by. The column's own header speaks only of its first piece."""
    if key == COUNT:
        return key
    return key[:-1] if key[-1] == ":" else header if key.startswith("1/") or key == DATE else ""


def _are_counts(cells: list[str]) -> bool:
    """Whether the cells count one thing, in the singular or the plural. "12 Monkeys" and "21 Grams" do not."""
    if not _COUNTED.fullmatch(cells[0]):
        return False
    found = [each for each in map(_COUNTED.fullmatch, cells) if each]
    is_one_thing = len({each[2] for each in found}) == 1 < len({each[1] for each in found})
    return is_one_thing and 5 * len(found) >= 4 * len(cells) and _type(cells) == "text" and found[0][2].islower()


@lru_cache(maxsize=1024)  # A cell is asked for each of its parts in turn.
def _pieces(cell: str) -> dict[str, str]:
    if len(cell) > _LONGEST_CELL:
        return {}
    labelled: dict[str, str] = {}
    plain: list[str] = []
    waiting = ""
    for piece in _BETWEEN_PIECES.split(cell):
        if (":" in piece or "：" in piece) and (match := _LABEL.fullmatch(piece)):
            key = f"{match[1]}:"
            labelled[key] = f"{labelled[key]}\n{match[2]}" if key in labelled else match[2]
            waiting = "" if match[2] else key
        elif waiting:
            labelled[waiting], waiting = labelled[waiting] + piece, ""
        elif match := (piece.endswith(")") and _BRACKETED.fullmatch(piece)) or _NUMBERED.fullmatch(piece):
            plain += match.groups()
        else:
            plain.append(piece)
    if len(plain) > _MOST_PIECES or len(plain) + len(labelled) == 1:
        return labelled
    return {f"{place}/{len(plain)}": piece for place, piece in enumerate(plain, 1)} | labelled


def _only_date(cell: str) -> str:
    """Nothing if there are several, or if the date only ends a range or bounds one."""
    found = list(_DATE.finditer(cell)) if len(cell) <= _LONGEST_CELL and _YEAR.search(cell) else []
    if len(found) == 2 and _numbers(found[0][0]) == _numbers(found[1][0]):
        found = [each for each in found if each[0][:4].isdigit()]  # One day, written for people and for machines.
    return found[0][0] if len(found) == 1 and not _RANGE_BEFORE.search(cell, 0, found[0].start()) else ""


def _numbers(text: str) -> list[int]:
    return sorted(map(int, _NUMBER.findall(text)))


def _type(cells: list[str]) -> str:
    """Cells that only wait for a locale or a century count as dates or numbers, whatever their page says."""
    kind = decide(Evidence.enough_of(cells))
    if kind.ambiguous:
        return "date" if any(map(_DATE.match, cells)) else "numeric"
    return kind.sql
