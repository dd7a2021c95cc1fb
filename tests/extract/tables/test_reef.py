import numpy as np
import pytest
from sklearn import metrics

from tabletrail.extract.tables.structure.reef import Fitness, Reef, two_means
from tests.extract.tables.support import HEADER, SHIPS, structure

ROWS, COLUMNS = np.divmod(np.arange(36), 6)
START = (ROWS == 0) | (COLUMNS == 0)
SHAPES = np.array([ROWS == 0, COLUMNS == 0, START])
WORTH = np.ones(3, np.float32)


def points(seed):
    """Two features that mark the top row, among 38 that split the cells at random."""
    noise = np.random.default_rng(seed).random((36, 38)) < 0.5
    return np.column_stack([noise, ROWS == 0, ROWS == 0]).astype(np.float32)


def test_the_scores_are_those_of_scikit_learn():
    cells = np.random.default_rng(0).random((36, 9)).astype(np.float32)
    masks = np.random.default_rng(1).random((5, 9)) < 0.7
    health = Fitness(cells, START, SHAPES, WORTH)
    for mask, members, scores in zip(masks, health.split(masks), health(masks), strict=True):
        seen = cells[:, mask], members
        expected = (
            metrics.silhouette_score(*seen),
            -metrics.davies_bouldin_score(*seen),
            metrics.calinski_harabasz_score(*seen),
        )
        assert scores[:3] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_reef_finds_headers_that_plain_k_means_misses(seed):
    cells = points(seed)
    assert (two_means(cells, np.ones((1, 40), bool), START)[0] != (ROWS == 0)).any()
    assert (Reef(Fitness(cells, START, SHAPES, WORTH), 40, 0).best_split() == (ROWS == 0)).all()


def test_forcing_the_reef_gives_layouts_and_repeats_itself():
    listing = structure(HEADER, *SHIPS, force_reef=True)
    assert (listing.layout, listing.row_labels) == ("horizontal", "HDDDD")
    assert "reef" in listing.reasons[0]
    assert listing == structure(HEADER, *SHIPS, force_reef=True)
    pairs = structure("#Name|Petrel", "#Port|Saltby", "#Length|23.4", "#Crew|5", force_reef=True)
    assert (pairs.layout, pairs.header_cells) == ("vertical", ((0, 0), (1, 0), (2, 0), (3, 0)))


@pytest.mark.parametrize("rows", [["#a|b"], ["#a|#a", "b|b"], ["#Ship", "Petrel"], ["#a|#b", "c|", "|d"]])
def test_forcing_the_reef_on_a_tiny_table_keeps_it(rows):
    assert "D" in structure(*rows, force_reef=True).row_labels
