"""The row orders that make a data table, and the likeliest labels in such an order.

"A Novel Approach to Data Extraction on Hyperlinked Webpages" accepts `T?HD+`, `T?H(D+A)+` and `T?H(GD+)+`. This
language holds those and what real tables add: several titles or header rows, no header, totals before their parts,
groups with totals, a header that returns, and notes anywhere.
"""

import re
from collections.abc import Mapping, Sequence
from math import log

LABELS = "THGDAN"

_START = "start"
_MOVES: dict[str, dict[str, str]] = {
    "start": {"T": "start", "N": "start", "H": "header", "G": "opening", "A": "opening", "D": "records"},
    "header": {"H": "header", "N": "header", "G": "opening", "A": "opening", "D": "records"},
    # Group rows and totals that come before the first record.
    "opening": {"G": "opening", "A": "opening", "N": "opening", "H": "header", "D": "records"},
    "records": {"D": "records", "A": "records", "N": "records", "G": "group", "T": "title", "H": "header again"},
    "group": {"G": "group", "N": "group", "H": "header again", "D": "records", "A": "records"},
    "title": {"T": "title", "N": "title", "H": "header again"},
    "header again": {"H": "header again", "N": "header again", "G": "group", "D": "records", "A": "records"},
}
# A long table often ends by repeating its header.
_ACCEPTING = ("records", "header again")
_RUN_OF_RECORDS = re.compile("DD+")
_SIMPLE = re.compile("T?H?D+")
_LEAST_PROBABILITY = 1e-12


def accepts(labels: str) -> bool:
    """Whether rows with these labels make a data table."""
    state = _START
    for label in _RUN_OF_RECORDS.sub("D", labels):
        if label not in _MOVES[state]:
            return False
        state = _MOVES[state][label]
    return state in _ACCEPTING


def is_simple(labels: str) -> bool:
    """Whether, notes apart, the rows are at most a title and one header row over records."""
    return _SIMPLE.fullmatch(labels.replace("N", "")) is not None


def decode(rows: Sequence[Mapping[str, float]]) -> str | None:
    """The accepted labelling with the greatest product of probabilities, or None if there is none.

    Each row gives the probability of each label that it may take.
    """
    likeliest = "".join(max(row, key=row.__getitem__) for row in rows)
    return likeliest if accepts(likeliest) else _viterbi(rows)


def _viterbi(rows: Sequence[Mapping[str, float]]) -> str | None:
    scores = {_START: 0.0}
    history: list[dict[str, tuple[str, str]]] = []
    for row in rows:
        reached: dict[str, float] = {}
        steps: dict[str, tuple[str, str]] = {}
        for label, probability in row.items():
            gain = log(max(probability, _LEAST_PROBABILITY))
            for state, score in scores.items():
                target = _MOVES[state].get(label)
                if target and (target not in reached or score + gain > reached[target]):
                    reached[target], steps[target] = score + gain, (state, label)
        scores = reached
        history.append(steps)
    ends = [state for state in _ACCEPTING if state in scores]
    if not ends:
        return None
    state, labels = max(ends, key=scores.__getitem__), []
    for steps in reversed(history):
        state, label = steps[state]
        labels.append(label)
    return "".join(reversed(labels))
