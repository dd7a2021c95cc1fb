"""Gradient-boosted trees as plain data. scikit-learn trains them, but takes a second to import."""

from collections.abc import Sequence
from math import exp
from typing import Any

from msgspec import Struct

# Later trees only refine a verdict this sure (92%), and most tables reach it within the first few.
_DECISIVE = 2.5
_CLEAR, _SURE = 1.5, 3.0


class Trees(Struct):
    features: list[str]
    """The names of the inputs, in order."""
    bias: float
    trees: list[Any]
    """A leaf is its log-odds. A split is [feature, threshold, node if not above it, node if above]."""

    def probability(self, inputs: Sequence[float]) -> float:
        return 1 / (1 + exp(-self._log_odds(inputs, _DECISIVE)))

    def says_yes(self, inputs: Sequence[float]) -> bool:
        """Whether the answer is likelier yes than no, which shows sooner than how likely it is."""
        return self._log_odds(inputs, _CLEAR) > 0

    def is_sure(self, inputs: Sequence[float]) -> bool:
        """Whether the answer is yes by a wider margin than `probability` looks for."""
        return self._log_odds(inputs, _SURE) >= _SURE

    def _log_odds(self, inputs: Sequence[float], enough: float) -> float:
        odds = self.bias
        for node in self.trees:
            while type(node) is list:
                node = node[3] if inputs[node[0]] > node[1] else node[2]
            odds += node
            if not -enough < odds < enough:
                break
        return odds
