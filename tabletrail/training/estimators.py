"""Fits each kind of model with its library, and keeps only the numbers."""

from collections.abc import Sequence
from math import log
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn_crfsuite import CRF

from tabletrail.extract.tables.structure import lexicon
from tabletrail.extract.tables.structure.crf import Crf
from tabletrail.extract.tables.structure.lexicon import Lexicon
from tabletrail.extract.tables.structure.trees import Trees

Sample = tuple[Sequence[float], bool, float]
"""Features, answer and weight."""


def fit_lexicon(texts: Sequence[tuple[str, bool]]) -> Lexicon:
    places = [lexicon.buckets(text) for text, _ in texts]
    starts = np.cumsum([0, *map(len, places)])
    counts = csr_matrix((np.ones(starts[-1]), np.concatenate(places), starts), shape=(len(texts), lexicon.SIZE))
    # Every text has a term for its number of words, which serves as the intercept.
    model = LogisticRegression(C=1.0, fit_intercept=False, class_weight="balanced", solver="liblinear", random_state=0)
    model.fit(counts, [is_label for _, is_label in texts])
    return Lexicon(np.round(model.coef_[0] * lexicon.SCALE).clip(-127, 127).astype(np.int8).tobytes())


class BoostingStage(NamedTuple):
    """A run of boosted trees."""

    trees: int
    depth: int
    rate: float
    share: float
    """Of the features, that each split may choose from."""


def fit_trees(names: list[str], samples: Sequence[Sample], stages: Sequence[BoostingStage], seed: int) -> Trees:
    """Each stage goes on from the one before."""
    features, answers, weights = (np.array(column) for column in zip(*samples, strict=True))
    model = None
    for stage in stages:
        model = GradientBoostingClassifier(
            init=model,
            n_estimators=stage.trees,
            learning_rate=stage.rate,
            max_depth=stage.depth,
            min_samples_leaf=10,
            subsample=0.7,
            max_features=stage.share,
            random_state=seed,
        )
    assert model is not None
    return exported(model.fit(features, answers, sample_weight=weights), names)


def exported(model: GradientBoostingClassifier, names: list[str]) -> Trees:
    def node(tree: Any, at: int) -> Any:
        if tree.children_left[at] < 0:
            return round(float(tree.value[at, 0, 0]) * model.learning_rate, 4)
        children = node(tree, tree.children_left[at]), node(tree, tree.children_right[at])
        return [int(tree.feature[at]), round(float(tree.threshold[at]), 5), *children]

    if isinstance(model.init_, GradientBoostingClassifier):
        trees = exported(model.init_, names)
    else:
        no, yes = model.init_.class_prior_
        trees = Trees(names, round(log(yes / no), 4), [])
    trees.trees += [node(each.tree_, 0) for each in model.estimators_[:, 0]]
    return trees


def fit_crf(tables: Sequence[tuple[list[list[str]], str]]) -> Crf:
    """From each table's row features and labels."""
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "rows.crfsuite")
        model = CRF(c1=0.3, c2=1.0, max_iterations=120, all_possible_transitions=True, model_filename=str(path))
        model.fit([rows for rows, _ in tables], [list(labels) for _, labels in tables])
        return Crf(path.read_bytes())
