"""Logistic regression with balanced classes and an L2 penalty, fitted to several subsets of the rows at once.

A tagger needs about a hundred tiny fits. scikit-learn solves the same problem, but takes longer to import, and to check
each fit's input, than all of them take here. The method is Newton's, with conjugate gradients.
"""

from typing import Any

import numpy as np
from scipy.sparse import hstack

CERTAIN = 50.0
"""The log-odds that stand for no doubt."""
_BIAS_FEATURE = 3.0
"""The bias is learnt as a feature with this value in every row, so it is penalised less than the others."""
_TOLERANCE, _STEP_TOLERANCE = 1e-4, 0.1
_MOST_STEPS = 50


def fit(matrix: Any, labels: Any, subsets: Any) -> tuple[Any, Any]:
    """The weights and the biases, with a column for each column of `subsets`, which says what rows it learns from."""
    rows = hstack([matrix, np.full((len(labels), 1), _BIAS_FEATURE)], format="csr")
    columns, signs = rows.T.tocsr(), np.where(labels, 1.0, -1.0)[:, None]
    yes, no = subsets[labels].sum(0), subsets[~labels].sum(0)
    costs = subsets * (yes + no) / np.maximum(2 * np.where(signs > 0, yes, no), 1)

    def loss(weights: Any) -> Any:
        return _dot(weights, weights) / 2 + _dot(costs, np.logaddexp(0, -signs * (rows @ weights)))

    weights = np.zeros((rows.shape[1], subsets.shape[1]))
    enough = _TOLERANCE**2 * np.maximum(yes + no, 1)
    for _ in range(_MOST_STEPS):
        errors = np.exp(-np.logaddexp(0, signs * (rows @ weights)))
        slope = weights - columns @ (costs * signs * errors)
        if (_dot(slope, slope) < enough).all():
            break
        step, before = _newton_step(rows, columns, costs * errors * (1 - errors), slope), loss(weights)
        while (is_too_long := loss(weights + step) > before * (1 + 1e-9)).any():
            step[:, is_too_long] /= 2
        weights += step
    has_both = (yes > 0) & (no > 0)
    return weights[:-1] * has_both, np.where(has_both, weights[-1] * _BIAS_FEATURE, np.where(yes, CERTAIN, -CERTAIN))


def _newton_step(rows: Any, columns: Any, curvature: Any, slope: Any) -> Any:
    """Roughly solves (I + columns · curvature · rows) · step = -slope."""
    step, rest, direction = np.zeros_like(slope), -slope, -slope
    size = _dot(rest, rest) + 1e-30
    enough = _STEP_TOLERANCE**2 * size
    for _ in range(_MOST_STEPS):
        bent = direction + columns @ (curvature * (rows @ direction))
        length = size / (_dot(direction, bent) + 1e-30)
        step, rest = step + length * direction, rest - length * bent
        size, earlier = _dot(rest, rest) + 1e-30, size
        if (size < enough + 1e-20).all():
            break
        direction = rest + size / earlier * direction
    return step


def _dot(one: Any, other: Any) -> Any:
    """Column by column."""
    return np.einsum("ij,ij->j", one, other)
