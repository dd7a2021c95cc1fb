"""Gradient-boosted trees as plain data. scikit-learn trains them, but takes a second to import."""

from collections.abc import Sequence
from math import exp
from typing import Any

from msgspec import Struct

# Later trees only refine a verdict this sure (92%), and most tables reach it within the first few.
_DECISIVE = 2.5


class Trees(Struct):
    features: list[str]
    """The names of the inputs, in order."""
    bias: float
    trees: list[Any]
    """A leaf is its log-odds. A split is [feature, threshold, node if not above it, node if above]."""

    def probability(self, inputs: Sequence[float], decisive: float = _DECISIVE) -> float:
        """It stops at log-odds of `decisive`, either way."""
        odds = self.bias
        for node in self.trees:
            while type(node) is list:
                node = node[3] if inputs[node[0]] > node[1] else node[2]
            odds += node
            if not -decisive < odds < decisive:
                break
        return 1 / (1 + exp(-odds))
