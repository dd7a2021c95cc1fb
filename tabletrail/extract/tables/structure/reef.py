"""Coral-reef search for the features on which 2-means best splits a table's cells.

After Jiménez, Roldán and Corchuelo, "A coral-reef approach to extract information from HTML tables". A coral is a mask
over the features. Every brood of larvae is clustered and scored at once, as arrays.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Masks = NDArray[np.bool_]

PLACES = 100
GENERATIONS = 30
_FILLED_AT_FIRST = 0.5
_BUDDING = 0.1
_SPAWNING = 0.7
_MUTATION = 0.05
_ATTEMPTS = 3
_PERISHING = 0.1
_PATIENCE = 5
"""Generations in a row with the same best split, after which more are not worth their time."""
_MOST_ITERATIONS = 10
_TINY = np.float32(1e-6)


def two_means(points: Floats, masks: Masks, start: Masks) -> Masks:
    """For each mask, which points end in the cluster that began as `start`."""
    members = np.tile(start, (len(masks), 1))
    for _ in range(_MOST_ITERATIONS):
        inner, outer = _centres(points, members), _centres(points, ~members)
        normal = (inner - outer) * masks
        moved = normal @ points.T > (normal * (inner + outer)).sum(axis=1, keepdims=True) / 2
        if (moved == members).all():
            break
        members = moved
    return members


def _centres(points: Floats, members: Masks) -> Floats:
    weights = members.astype(np.float32)
    centres: Floats = weights @ points / np.maximum(weights.sum(axis=1, keepdims=True), 1)
    return centres


class Fitness:
    """Scores masks; higher is better in every score.

    The paper's three scores reward any clean split, such as text from figures. The fourth is a prior on position: how
    nearly the split is one of the `shapes` that headers take, times the `worth` of that shape.
    """

    def __init__(self, points: Floats, start: Masks, shapes: Masks, worth: Floats) -> None:
        self._points, self._start = points, start
        self._shapes, self._worth = shapes.astype(np.float32), worth
        self._gaps = np.square(points[:, None] - points[None]).reshape(-1, points.shape[1]).T

    def split(self, masks: Masks) -> Masks:
        return two_means(self._points, masks, self._start)

    def __call__(self, masks: Masks) -> Floats:
        members = self.split(masks)
        sides = np.stack([members, ~members], axis=1).astype(np.float32)
        weights = masks.astype(np.float32)
        sizes = sides.sum(axis=2)
        centres = sides @ self._points / np.maximum(sizes, 1)[..., None]
        scatter = (np.square(self._points - sides.transpose(0, 2, 1) @ centres) @ weights[..., None])[..., 0]
        apart = (np.square(centres[:, 0] - centres[:, 1]) * weights).sum(axis=1)
        spread = (sides @ np.sqrt(scatter)[..., None])[..., 0] / np.maximum(sizes, 1)
        davies_bouldin = spread.sum(axis=1) / (np.sqrt(apart) + _TINY)
        count = len(self._points)
        calinski_harabasz = sizes.prod(axis=1) / count * apart * (count - 2) / (scatter.sum(axis=1) + _TINY)
        scores = np.stack(
            [
                self._silhouette(weights, sides),
                -davies_bouldin,
                calinski_harabasz,
                self._prior(sides[:, 0], sizes, centres),
            ],
            1,
        )
        return np.where(sizes.min(axis=1, keepdims=True) > 0, scores, -np.inf).astype(np.float32)

    def _silhouette(self, weights: Floats, sides: Floats) -> Floats:
        count = len(self._points)
        totals = sides @ np.sqrt(weights @ self._gaps).reshape(-1, count, count)
        size = (sides * sides.sum(axis=2, keepdims=True)).sum(axis=1)
        own = (totals * sides).sum(axis=1) / np.maximum(size - 1, 1)
        other = (totals * (1 - sides)).sum(axis=1) / np.maximum(count - size, 1)
        mean: Floats = ((size > 1) * (other - own) / (np.maximum(own, other) + _TINY)).mean(axis=1)
        return mean

    def _prior(self, members: Floats, sizes: Floats, centres: Floats) -> Floats:
        overlap = 2 * members @ self._shapes.T / (sizes[:, :1] + self._shapes.sum(axis=1))
        # Some mask fits almost any shape, so the split must also hold up on the features that the mask leaves out.
        explained = sizes.prod(axis=1) * np.square(centres[:, 0] - centres[:, 1]).sum(axis=1)
        prior: Floats = (overlap**4 * self._worth).max(axis=1) * explained
        return prior


class Reef:
    def __init__(self, health: Fitness, features: int, seed: int) -> None:
        self._health = health
        self._random = np.random.default_rng(seed)
        # Sparse and dense masks alike, since a single feature may be all that marks the headers.
        self._corals = self._random.random((PLACES, features)) < self._random.uniform(0.05, 0.6, (PLACES, 1))
        self._alive = self._random.permutation(PLACES) < PLACES * _FILLED_AT_FIRST
        self._scores = np.full((PLACES, 4), -np.inf, np.float32)
        self._scores[self._alive] = health(self._corals[self._alive])

    def best_split(self) -> Masks:
        split, unchanged = self._split(), 0
        for _ in range(GENERATIONS):
            self._settle(self._larvae())
            self._alive[self._ranked()[::-1][: int(self._alive.sum() * _PERISHING)]] = False
            last, split = split, self._split()
            unchanged = unchanged + 1 if (split == last).all() else 0
            if unchanged == _PATIENCE:
                break
        return split

    def _split(self) -> Masks:
        split: Masks = self._health.split(self._corals[self._ranked()[:1]])[0]
        return split

    def _ranked(self) -> NDArray[np.intp]:
        """The places of the living corals, best first: by the prior on position, then by the paper's scores."""
        places = np.flatnonzero(self._alive)
        return places[np.lexsort(-self._scores[places][:, (2, 1, 0, 3)].T)]

    def _larvae(self) -> Masks:
        ranked = self._ranked()
        buds = self._corals[ranked[: max(1, int(len(ranked) * _BUDDING))]]
        parents = self._corals[self._random.permutation(ranked)]
        pairs = int(len(parents) * _SPAWNING) // 2
        cuts = np.sort(self._random.integers(0, parents.shape[1] + 1, (2, pairs, 1)), axis=0)
        genes = np.arange(parents.shape[1])
        spawn = np.where((cuts[0] <= genes) & (genes < cuts[1]), parents[:pairs], parents[pairs : 2 * pairs])
        brood = parents[2 * pairs :]
        return np.concatenate([buds, spawn, brood ^ (self._random.random(brood.shape) < _MUTATION)])

    def _settle(self, larvae: Masks) -> None:
        """Each larva takes the first place that it tries that is free, or whose coral it beats."""
        scores = self._health(larvae)
        for _ in range(_ATTEMPTS):
            places = self._random.permutation(PLACES)[: len(larvae)]
            settles = ~self._alive[places] | self._beats(scores, self._scores[places])
            won = places[settles]
            self._corals[won], self._scores[won], self._alive[won] = larvae[settles], scores[settles], True
            larvae, scores = larvae[~settles], scores[~settles]

    def _beats(self, ours: Floats, theirs: Floats) -> Masks:
        """Lexicase selection: each duel takes the scores in an order of its own, and the first that differs decides."""
        first = (self._random.random(ours.shape) + (ours == theirs)).argmin(axis=1)
        beats: Masks = (ours > theirs)[np.arange(len(ours)), first]
        return beats
