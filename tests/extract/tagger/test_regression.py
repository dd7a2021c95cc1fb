import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from tabletrail.extract.tagger.learn.regression import CERTAIN, fit


@pytest.mark.parametrize("rows", [12, 3000])
def test_each_subset_is_fitted_as_liblinear_would_fit_it(rows):
    random = np.random.default_rng(0)
    labels = np.arange(rows) < 4
    matrix = csr_matrix(random.random((rows, 40)) < 0.2 + 0.5 * labels[:, None], dtype=float)
    subsets = np.arange(rows)[:, None] % 3 != np.arange(3)
    weights, biases = fit(matrix, labels, subsets)
    for at, subset in enumerate(subsets.T):
        peer = LogisticRegression(solver="liblinear", class_weight="balanced", intercept_scaling=3, tol=1e-8)
        peer.fit(matrix[subset], labels[subset])
        assert [*weights[:, at], biases[at]] == pytest.approx([*peer.coef_[0], *peer.intercept_], abs=0.01)


def test_a_subset_of_one_class_is_certain_of_it():
    labels = np.array([True, False])
    weights, biases = fit(csr_matrix(np.eye(2)), labels, np.array([[True, False, False], [False, True, False]]))
    assert not weights.any()
    assert list(biases) == [CERTAIN, -CERTAIN, -CERTAIN]
