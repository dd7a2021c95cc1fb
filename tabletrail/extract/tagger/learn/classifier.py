"""Trains one field's classifier, and finds its path: from none, extended while pages held out are tagged better."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import LogisticRegression

from tabletrail.extract.tagger.features import LEFT, PARENT, RIGHT, STEPS, Features
from tabletrail.extract.tagger.finding import hits, list_mates
from tabletrail.extract.tagger.learn.alignment import Alignment
from tabletrail.extract.tagger.learn.cutting import best_cut
from tabletrail.extract.tagger.learn.matching import folded
from tabletrail.extract.tagger.learn.rivals import bystanders, replacements, telling_label
from tabletrail.extract.tagger.model import MAX_STEPS, TaggerField
from tabletrail.extract.tagger.nodes import Node

# Examples are few, so many features fit them. The classifier leans on those with larger values: a label says what a
# value is, while its position changes as soon as a page leaves out an earlier field.
_SCALES = {
    **dict.fromkeys(("after", "label", "landmark", "stem"), 1.25),
    **dict.fromkeys(("index", "final", "ordinal", "place", "depth", "until", "before"), 0.5),
    **dict.fromkeys(("tokens", "texts", "first", "last", "shape", "figures", "in", "style", "has"), 0.5),
}
_EXTENSIONS = (*STEPS, PARENT + LEFT, PARENT + RIGHT)
_FOLDS = 6
_LEAST_WEIGHT = 0.002
_WORTHWHILE_LOSS = 0.1
_MOST_RIVALS_A_PAGE = 600
_PAGES_WITH_STAND_INS = 4
_CERTAIN = 50.0


class Score(NamedTuple):
    f1: float
    loss: float
    """The mean log-loss of each page's worst node of either class. It tells apart paths that make no mistake."""

    def beats(self, other: "Score") -> bool:
        return self.f1 > other.f1 or (self.f1 == other.f1 and self.loss < other.loss - _WORTHWHILE_LOSS)


def train(name: str, alignment: Alignment) -> TaggerField:
    trainer = _Trainer(name, alignment)
    if sum(map(bool, alignment.values())) < 2:
        return trainer.field("")
    path, score = "", trainer.validate("")
    while score.f1 < 1 or score.loss > _WORTHWHILE_LOSS:
        scores = {path + steps: trainer.validate(path + steps) for steps in _EXTENSIONS if _is_new(path + steps)}
        best = max(scores, key=lambda longer: (scores[longer].f1, -scores[longer].loss), default="")
        if not best or not scores[best].beats(score):
            break
        path, score = best, scores[best]
    return replace(trainer.field(path), confidence=round(score.f1, 3))


def _is_new(path: str) -> bool:
    return len(path) <= MAX_STEPS and LEFT + RIGHT not in path and RIGHT + LEFT not in path


class _Row(NamedTuple):
    page: int
    features: Features
    node: Node
    is_meant: bool | None
    """None if it is not learnt from."""


def _rows(page: int, features: Features, meant: set[Node], holding: set[Node], cues: set[str]) -> Iterator[_Row]:
    candidates = features.candidates(cues)
    for place, node in enumerate(candidates):
        is_taught = node in meant or (node not in holding and place < _MOST_RIVALS_A_PAGE)
        yield _Row(page, features, node, node in meant if is_taught else None)
    yield from (
        _Row(page, features, node, False) for node in bystanders(features.nodes, {*candidates, *meant, *holding})
    )
    if meant and page < _PAGES_WITH_STAND_INS:
        yield from (_Row(page, lacking, node, False) for lacking, node in replacements(features, meant, cues))


class _Trainer:
    """Holds a row for each candidate of each page, and for the counter-examples made from it."""

    def __init__(self, name: str, alignment: Alignment) -> None:
        self._alignment = alignment
        self._samples = list(alignment)
        meant = [{each.node for each in alignment[sample]} for sample in self._samples]
        self._cues = [
            {cue for node in nodes for cue in sample.features.cues(node)}
            for sample, nodes in zip(self._samples, meant, strict=True)
        ]
        cues = set().union(*self._cues)
        # Another occurrence of a value is no mistake, so it teaches nothing.
        holding = [{each.node for each in sample.occurrences if each.is_whole} for sample in self._samples]
        self._rows = [
            row
            for page, sample in enumerate(self._samples)
            for row in _rows(page, sample.features, meant[page], holding[page], cues)
        ]
        self._pages = np.array([row.page for row in self._rows])
        self._meant = np.array([row.is_meant is True for row in self._rows])
        self._taught = np.array([row.is_meant is not None for row in self._rows])
        self._blocks: dict[str, tuple[list[str], Any]] = {}
        self._untrained = TaggerField(
            name=name,
            cues=sorted(cues),
            label=telling_label([(s.features, nodes) for s, nodes in zip(self._samples, meant, strict=True) if nodes]),
            bias=0,
            weights={},
            cut=best_cut([each for found in alignment.values() for each in found]),
            repeated=any(len(nodes) > 1 for nodes in meant),
            optional=not all(meant),
            lists=all(
                mate in nodes or mate in held
                for sample, nodes, held in zip(self._samples, meant, holding, strict=True)
                for node in nodes
                for mate in list_mates(sample.features.nodes, node)
            ),
        )

    def field(self, path: str) -> TaggerField:
        coefficients, bias = self._fit(self._matrix(path), self._taught)
        weights: dict[str, dict[str, float]] = {}
        remaining = iter(coefficients.tolist())
        for steps in _prefixes(path):
            scaled = {feature: next(remaining) * _scale(feature) for feature in self._block(steps)[0]}
            weights[steps] = {key: round(weight, 4) for key, weight in scaled.items() if abs(weight) >= _LEAST_WEIGHT}
        return replace(self._untrained, bias=round(bias, 4), weights=weights)

    def validate(self, path: str) -> Score:
        matrix, count = self._matrix(path), len(self._samples)
        right = total = 0
        losses = []
        for fold in range(min(count, _FOLDS)):
            coefficients, bias = self._fit(matrix, self._taught & (self._pages % _FOLDS != fold))
            odds = matrix @ coefficients + bias
            cues = set().union(*(each for page, each in enumerate(self._cues) if page % _FOLDS != fold))
            for page in range(fold, count, _FOLDS):
                sample, rows = self._samples[page], np.flatnonzero(self._pages == page)
                known = set(sample.features.candidates(cues, self._untrained.label))
                scored = {node: odds[row] for row in rows if (node := self._rows[row].node) in known}
                got = {folded(hit.value) for hit in hits(self._untrained, sample.features.nodes, scored)}
                wanted = {each.value for each in self._alignment[sample]}
                right += 2 * len(got & wanted)
                total += len(got) + len(wanted)
                losses.append(self._loss(odds, rows))
        return Score(right / total, float(np.mean(losses)))

    def _loss(self, odds: Any, rows: Any) -> float:
        meant, wrong = rows[self._meant[rows]], rows[self._taught[rows] & ~self._meant[rows]]
        return float(
            np.logaddexp(0, -odds[meant].min(initial=_CERTAIN)) + np.logaddexp(0, odds[wrong].max(initial=-_CERTAIN))
        )

    def _fit(self, matrix: Any, rows: Any) -> tuple[Any, float]:
        labels = self._meant[rows]
        if labels.all() or not labels.any():
            return np.zeros(matrix.shape[1]), _CERTAIN if labels.any() else -_CERTAIN
        model = LogisticRegression(solver="liblinear", class_weight="balanced", intercept_scaling=3, random_state=0)
        model.fit(matrix[np.flatnonzero(rows)], labels)
        return model.coef_[0], float(model.intercept_[0])

    def _matrix(self, path: str) -> Any:
        return hstack([self._block(steps)[1] for steps in _prefixes(path)], format="csr")

    def _block(self, steps: str) -> tuple[list[str], Any]:
        """The features found at the end of these steps, and their values. One that a single page has is an accident."""
        if steps not in self._blocks:
            rows = [row.features.at(row.node, steps) for row in self._rows]
            on_pages = {
                (page, feature) for page, row in zip(self._pages.tolist(), rows, strict=True) for feature in row
            }
            least = min(2, len(set(self._pages[self._meant])))
            names = sorted(name for name, pages in Counter(name for _, name in on_pages).items() if pages >= least)
            columns = {name: column for column, name in enumerate(names)}
            kept = [sorted(columns[name] for name in row if name in columns) for row in rows]
            indices = np.array([column for row in kept for column in row], dtype=np.int32)
            starts = np.cumsum([0, *map(len, kept)], dtype=np.int32)
            data = np.array([_scale(name) for name in names])[indices]
            self._blocks[steps] = names, csr_matrix((data, indices, starts), shape=(len(rows), len(names)))
        return self._blocks[steps]


def _prefixes(path: str) -> list[str]:
    return [path[:length] for length in range(len(path) + 1)]


def _scale(feature: str) -> float:
    return _SCALES.get(feature.partition("=")[0], 1.0)
