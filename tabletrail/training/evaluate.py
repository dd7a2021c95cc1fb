"""Measures what is made of labelled tables against their labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from statistics import mean
from time import process_time

from msgspec import Struct

from tabletrail.extract.grid import Grid
from tabletrail.extract.structure import Structure
from tabletrail.extract.structure.automaton import LABELS
from tabletrail.training.examples import Example


class Scores(Struct):
    """Of one source. None where it has no such labels. A data table that is rejected is wrong in every respect."""

    source: str
    tables: int
    data_f1: float | None
    layout: float | None
    """The share of data tables with the right layout."""
    rows_macro_f1: float | None
    """The mean F1 of the labels that occur, blank rows left out."""
    whole_tables: float | None
    """The share with every row right."""
    header_cells_f1: float | None
    """The mean over tables."""
    milliseconds: float
    """CPU time a table."""


class Outcome(Struct):
    example: Example
    found: Structure
    seconds: float


def run(examples: Iterable[Example], analyse: Callable[[Grid], Structure]) -> list[Outcome]:
    outcomes = []
    for example in examples:
        started = process_time()
        found = analyse(example.grid)
        outcomes.append(
            Outcome(example, Structure(found.rejected) if found.rejected else found, process_time() - started)
        )
    return outcomes


def scores(outcomes: Sequence[Outcome]) -> list[Scores]:
    sources = sorted({outcome.example.source for outcome in outcomes})
    return [_scores(source, [each for each in outcomes if each.example.source == source]) for source in sources]


def _scores(source: str, outcomes: list[Outcome]) -> Scores:
    verdicts = Counter((each.example.data, not each.found.rejected) for each in outcomes)
    rows = [row_pairs(each) for each in outcomes if each.example.rows]
    labels = Counter(pair for pairs in rows for pair in pairs)
    return Scores(
        source=source,
        tables=len(outcomes),
        data_f1=f1_of(verdicts, True),
        layout=_mean(
            [
                not each.found.rejected and each.found.layout == each.example.layout
                for each in outcomes
                if each.example.layout
            ]
        ),
        rows_macro_f1=_mean([f1_of(labels, label) for label in LABELS if any(true == label for true, _ in labels)]),
        whole_tables=_mean([all(true == found for true, found in pairs) for pairs in rows]),
        header_cells_f1=_mean([header_f1(each) for each in outcomes if each.example.headers]),
        milliseconds=1000 * mean(each.seconds for each in outcomes),
    )


def _mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None


def f1_of(pairs: Counter[tuple[object, object]], label: object) -> float:
    """From counts of (true, found)."""
    mentions = sum(count * pair.count(label) for pair, count in pairs.items())
    return 2 * pairs[label, label] / mentions if mentions else 1.0


def row_pairs(outcome: Outcome) -> list[tuple[object, object]]:
    example, found = outcome.example, outcome.found.row_labels
    if example.coarse:
        found = found.replace("G", "H").replace("A", "D")
    rows = zip(example.rows or "", found.ljust(len(example.grid.rows)), example.grid.rows, strict=True)
    return [(true, label) for true, label, cells in rows if any(cell.text for cell in cells)]


def header_f1(outcome: Outcome) -> float:
    example = outcome.example
    true, found = (set(side or ()) - example.unjudged for side in (example.headers, outcome.found.header_cells))
    return 2 * len(true & found) / (len(true) + len(found)) if true or found else 1.0
