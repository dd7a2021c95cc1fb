"""Measures what is made of labelled tables against their labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import mean
from time import process_time

from msgspec import Struct

from tabletrail.extract.tables import boxes
from tabletrail.extract.tables.structure import Structure
from tabletrail.extract.tables.structure.automaton import LABELS
from tabletrail.extract.tables.structure.trained import Models
from tabletrail.training.examples import LabelledTable
from tabletrail.training.methods import DEFAULT, Method, methods

Tally = Counter[tuple[object, object]]
"""Counts of (true, found)."""


class Scores(Struct):
    """Of one source. None where it has no such labels. A data table that is rejected is wrong in every respect."""

    method: str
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
    example: LabelledTable
    found: Structure
    seconds: float


Trial = tuple[Models, Sequence[LabelledTable]]
"""Models, and tables that they were not trained on."""


def cross_validation(examples: Sequence[LabelledTable], folds: int, report: Callable[[str], None]) -> Iterator[Trial]:
    from tabletrail.training import training

    for held_out in range(folds):
        report(f"Training fold {held_out + 1} of {folds}")
        models = training.train([example for example in examples if example.fold(folds) != held_out])
        yield models, [example for example in examples if example.fold(folds) == held_out]


def measure(trials: Iterable[Trial], *, compare: bool = False) -> list[Scores]:
    """The scores on each source, of the default method or of all."""
    outcomes: dict[tuple[str, str], list[Outcome]] = {}
    for models, examples in trials:
        for name, method in methods(models).items():
            for example in examples if compare or name == DEFAULT else ():
                outcomes.setdefault((name, example.source), []).append(run(example, method))
    return [_scores(*key, outcomes[key]) for key in sorted(outcomes, key=lambda key: key[1])]


def run(example: LabelledTable, method: Method) -> Outcome:
    started = process_time()
    reason = boxes.why_layout(example.grid.element) if example.in_page else ""
    found = Structure(reason) if reason else method(example.grid)
    return Outcome(example, Structure(found.rejected) if found.rejected else found, process_time() - started)


def _scores(method: str, source: str, outcomes: list[Outcome]) -> Scores:
    verdicts: Tally = Counter((each.example.data, not each.found.rejected) for each in outcomes)
    rows = [row_pairs(each) for each in outcomes if each.example.rows]
    labels = Counter(pair for pairs in rows for pair in pairs)
    return Scores(
        method=method,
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


def f1_of(pairs: Tally, label: object) -> float:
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
