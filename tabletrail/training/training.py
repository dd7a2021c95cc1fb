"""Turns labelled tables into models."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import sqrt
from pathlib import Path
from random import Random

from tabletrail.extract.tables.structure import (
    cell_features,
    continuations,
    markup,
    roles,
    row_evidence,
    row_features,
    screen,
    table_features,
    traits,
)
from tabletrail.extract.tables.structure.crf import Crf
from tabletrail.extract.tables.structure.lexicon import SIZE, Lexicon
from tabletrail.extract.tables.structure.trained import Models, text_reader
from tabletrail.extract.tables.structure.trait_grid import TraitGrid
from tabletrail.extract.tables.structure.trees import Trees
from tabletrail.training import derive, estimators, generator, variants
from tabletrail.training.estimators import BoostingStage, Sample
from tabletrail.training.examples import LabelledTable

GENERATED = 6400
_ATTRIBUTE_NAMES = Path(__file__).with_name("attribute_names.txt")
_WEIGHT_OF_A_WRITTEN_NAME = 3
_LEXICON_FOLDS = 4
# Tables labelled in their pages are few, and are the only fair sample of what a crawl meets.
_WEIGHT_IN_PAGE = 5
# The classifier is never asked about a table whose markup settles its layout.
_WEIGHT_IF_SETTLED = 0.1
_COPIES_IN_PAGE = 2
_CELLS_A_TABLE = 14
# A few long steps settle most tables quickly. Many short ones make the other verdicts depend less on the seed.
_TABLE_STAGES = (
    BoostingStage(trees=14, depth=5, rate=0.3, share=0.15),
    BoostingStage(trees=220, depth=5, rate=0.05, share=0.04),
)
_CELL_STAGES = (BoostingStage(trees=50, depth=8, rate=0.22, share=0.08),)

Case = tuple[LabelledTable, TraitGrid]


def train(
    examples: Sequence[LabelledTable],
    *,
    seed: int = 0,
    generated: int = GENERATED,
    report: Callable[[str], None] = lambda _: None,
) -> Models:
    given = [*examples, *generator.generate(generated, seed)]
    report("Learning which words make headers")
    lexicon, cases = prepare(given, seed)
    report("Learning which tables hold data, and their layouts")
    data, vertical = fit_tables(cases, seed)
    report("Learning row labels")
    rows = fit_rows(cases)
    report("Learning cell roles")
    cells = fit_cells(cases, seed)
    return Models(lexicon, data, vertical, rows, cells, dict(Counter(example.source for example in given)))


def prepare(examples: Sequence[LabelledTable], seed: int) -> tuple[Lexicon, list[Case]]:
    """The lexicon, and each table with its labels completed, as seen through a lexicon that has not met it.

    The other models would trust the lexicon too far if they saw it only on the words that it was fitted to.
    """
    random = Random(seed)
    blind = text_reader(Lexicon(bytes(SIZE)))
    tables = (
        (example, TraitGrid(example.grid, blind)) for example in examples if not screen.rules_out(example.grid.element)
    )
    cases = [(derive.completed(example, table), table) for example, table in tables if not screen.rejection(table)]
    texts = [(case[0].fold(_LEXICON_FOLDS), text) for case in cases for text in _texts(*case)]
    written = [line.split("|") for line in _ATTRIBUTE_NAMES.read_text("utf-8").splitlines()[1:]]
    # No table's labels gave these, so every fold may know them.
    texts += [(-1, (name, True)) for names in written for name in names] * _WEIGHT_OF_A_WRITTEN_NAME**2
    lexicons = [
        estimators.fit_lexicon(_thinned([text for at, text in texts if at != held_out]))
        for held_out in range(_LEXICON_FOLDS)
    ]
    known, foreign = ([text_reader(kind(each.weights.tobytes())) for each in lexicons] for kind in (Lexicon, _Foreign))
    completed = [example for example, _ in cases]
    cases = [(example, TraitGrid(example.grid, known[example.fold(_LEXICON_FOLDS)])) for example in completed]
    for example in completed:
        for _ in range(_COPIES_IN_PAGE if example.in_page else example.source != generator.SOURCE):
            if copy := variants.plainer(example, random):
                cases.append((copy, TraitGrid(copy.grid, random.choice((known, foreign))[copy.fold(_LEXICON_FOLDS)])))
    return estimators.fit_lexicon(_thinned([text for _, text in texts])), [case for case in cases if case[1].filled]


class _Foreign(Lexicon):
    """Knows no word, as the lexicon does not in most languages."""

    def log_odds(self, text: str) -> float:
        return super().log_odds(text[::-1])


def _texts(example: LabelledTable, table: TraitGrid) -> Iterator[tuple[str, bool]]:
    """Short texts, and whether each names an attribute. The row headers of a listing name things, and are left out."""
    if example.headers is None:
        return
    for r in table.sample:
        names_attributes = example.layout == "vertical" or (example.rows is not None and example.rows[r] == "H")
        for cell, found in zip(table.cells[r][: roles.MOST_CELLS], table.traits(r), strict=False):
            is_header = (r, cell.column) in example.headers
            is_judged = names_attributes if is_header else len(table.cells[r]) > 1
            if is_judged and found & (traits.WORDS | traits.PHRASE | traits.CODE | traits.MEASURE):
                yield cell.text, is_header


def _thinned(texts: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """A text that comes n times counts as its square root, so that no one template rules."""
    return [text for text, count in Counter(texts).items() for _ in range(round(sqrt(count)))]


def _weights(cases: Sequence[Case]) -> list[float]:
    """A source counts as the square root of its size."""
    sizes = Counter(example.source for example, _ in cases)
    return [
        (_WEIGHT_IN_PAGE if example.in_page else 1) * sqrt(len(cases) / sizes[example.source]) for example, _ in cases
    ]


def fit_tables(cases: Sequence[Case], seed: int) -> tuple[Trees, Trees]:
    data: list[Sample] = []
    vertical: list[Sample] = []
    for (example, table), weight in zip(cases, _weights(cases), strict=True):
        headers = markup.header_rows(table)
        features = table_features.describe(table, headers)
        # Only data tables have copies, so they would teach that whatever is plain holds data.
        if not example.is_copy:
            data.append((features, example.data, weight))
        if example.layout and table.full:
            is_settled = markup.is_listing(table, headers) if headers else markup.has_keys(table)
            vertical.append(
                (features, example.layout == "vertical", weight * (_WEIGHT_IF_SETTLED if is_settled else 1))
            )
    fit = partial(estimators.fit_trees, table_features.NAMES, stages=_TABLE_STAGES, seed=seed)
    return fit(data), fit(vertical)


def fit_rows(cases: Sequence[Case]) -> Crf:
    tables = []
    for example, table in cases:
        if example.rows and example.layout != "vertical":
            marked = markup.header_rows(table)
            evidence = row_evidence.RowEvidence(table, marked, continuations.details(table, marked))
            places = row_features.shown(table, evidence)
            rows = [table.filled[at] for at in places]
            # The CRF's job is to choose among the labels that are open, so settled rows get their settled label.
            labels = "".join(choices if len(choices := evidence.choices[r]) == 1 else example.rows[r] for r in rows)
            if any(len(evidence.choices[r]) > 1 for r in rows):
                copies = _COPIES_IN_PAGE if example.in_page else 1
                tables += [(row_features.describe(table, evidence, places), labels)] * copies
    return estimators.fit_crf(tables)


def fit_cells(cases: Sequence[Case], seed: int) -> Trees:
    random = Random(seed)
    cases = [(example, table) for example, table in cases if example.headers and example.layout and table.full]
    samples: list[Sample] = []
    for (example, table), weight in zip(cases, _weights(cases), strict=True):
        vertical = example.layout == "vertical"
        labels = "D" * len(table.cells) if vertical else example.rows or ""
        if "D" not in labels or (not vertical and markup.header_rows(table)):
            continue
        headers = [r for r in range(labels.index("D")) if labels[r] == "H"]
        body = [r for r in table.filled if labels[r] in "GDA"]
        places = [
            (at, place, (r, table.cells[r][place].column))
            for at, r in enumerate(body[:_CELLS_A_TABLE])
            for place, found in enumerate(table.traits(r)[: roles.MOST_CELLS])
            if roles.may_label(found, place) and (r, table.cells[r][place].column) not in example.unjudged
        ]
        if places:
            describer = cell_features.Describer(table, headers, body, vertical)
            for at, place, slot in random.sample(places, min(len(places), _CELLS_A_TABLE)):
                samples.append((describer.describe(at, place), slot in (example.headers or ()), weight))
    return estimators.fit_trees(cell_features.NAMES, samples, _CELL_STAGES, seed)
