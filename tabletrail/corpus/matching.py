"""What the words of a search ask for, and which cell of a table has them."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from tabletrail.errors import UsageError
from tabletrail.extract.model import RecordSet
from tabletrail.store.corpus.records import CellMatch, TablePart
from tabletrail.store.corpus.terms import SPACELESS, Stemmer, normalised, pair, terms, without_accents, words

_PHRASE_OR_WORD = re.compile(r'["“„«]([^"“”„«»]*)["”“»]|([^\s"“”„«»]+)')
_MOST_WORDS, _SHORTEST_PREFIX = 100, 2
_MOST_CELLS_TRIED, _SHOWN_CHARACTERS = 100, 200
_CELL_END = "\x1f"


class Requirement(NamedTuple):
    """A text meets it if it has any of these terms. One that ends in * is a prefix."""

    terms: tuple[str, ...]
    letters: str
    """What a text that meets it is likely to hold, which is quicker to look for."""

    def is_met(self, found: set[str]) -> bool:
        return any(
            any(each.startswith(term[:-1]) for each in found) if term.endswith("*") else term in found
            for term in self.terms
        )


def requirements(typed: str, stems: Stemmer) -> list[Requirement]:
    """Of words, prefixes such as popul*, and phrases in double quotes. Raises UsageError."""
    if len(words(typed)) > _MOST_WORDS:
        raise UsageError(f"a search can have at most {_MOST_WORDS} words.")
    found = [
        each
        for phrase, word in _PHRASE_OR_WORD.findall(" ".join(typed.split()))
        for each in (_of_phrase(phrase) if phrase else _of_word(word, stems))
    ]
    if not found:
        raise UsageError(f"{typed[:40]!r} has no letters or digits to search for.")
    return list(dict.fromkeys(found))


def _of_phrase(phrase: str) -> list[Requirement]:
    plain = list(map(without_accents, words(phrase)))
    pairs = [Requirement((pair(first, second),), second) for first, second in pairwise(plain)]
    return pairs or [Requirement((word,), word) for word in plain]


def _of_word(typed: str, stems: Stemmer) -> Iterator[Requirement]:
    """What is typed without a space can still be several words, as are km2, 2024-03-01 and 北京人口."""
    written = words(typed)
    plain = list(map(without_accents, written))
    if typed.endswith("*") and plain and not SPACELESS.match(plain[-1]):
        if len(prefix := plain.pop()) < _SHORTEST_PREFIX:
            raise UsageError(f"{typed[:40]!r} needs at least {_SHORTEST_PREFIX} characters before the *.")
        yield Requirement((f"{prefix}*",), prefix)
    for at, word in enumerate(plain):
        neighbours = list(pairwise(plain[max(at - 1, 0) : at + 2]))
        if word[0].isdigit():
            yield from (Requirement((term,), word) for term in [word, *(pair(*each) for each in neighbours)])
        elif SPACELESS.match(word):
            # A pair that spans two words need not be in the table, so each character needs only one of its two.
            pairs = tuple(pair(*each) for each in neighbours if all(map(SPACELESS.match, each)))
            yield Requirement(pairs or (word,), word)
        else:
            [stem] = stems([written[at]])
            yield Requirement(tuple({word, stem}), stem[: max(len(stem) - 1, 2)])  # "city" has the stem "citi".


def is_match(wanted: list[Requirement], text: str, stems: Stemmer) -> bool:
    found = terms(text, stems)
    return all(each.is_met(found) for each in wanted)


def best_cell(wanted: list[Requirement], table: RecordSet, parts: list[TablePart], stems: Stemmer) -> CellMatch | None:
    """The first cell that meets the most requirements."""
    grids = {"header": [table.headers], "cell": table.rows, "total": table.totals, "note": [[n] for n in table.notes]}
    best, most = None, 0
    for part in parts:
        for row, column in islice(_likely_cells(wanted, grids[part]), _MOST_CELLS_TRIED):
            found = terms((text := grids[part][row][column]), stems)
            if (met := sum(each.is_met(found) for each in wanted)) > most:
                best, most = CellMatch(part, row, column, table.headers[column], text[:_SHOWN_CHARACTERS]), met
            if most == len(wanted):
                return best
    return best


def _likely_cells(wanted: list[Requirement], rows: list[list[str]]) -> Iterator[tuple[int, int]]:
    """Those with the letters of every requirement come first. Cutting all cells into terms would take too long."""
    whole = _CELL_END.join(cell.replace(_CELL_END, "") for row in rows for cell in row)
    cells = without_accents(normalised(whole)).replace(" ", "").split(_CELL_END)
    holders = [{at for at, cell in enumerate(cells) if each.letters in cell} for each in wanted]
    places = [(r, c) for r, row in enumerate(rows) for c in range(len(row))] if any(holders) else []
    for at in sorted(set().union(*holders), key=lambda at: (-sum(at in each for each in holders), at)):
        yield places[at]
