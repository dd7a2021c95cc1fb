"""The linear-chain CRF that gives each row a probability for each label."""

from collections.abc import Sequence
from threading import Lock

from pycrfsuite import Tagger


class Crf:
    def __init__(self, model: bytes) -> None:
        # The tagger reads these bytes in place, so they must live as long as it does.
        self.model = model
        self._tagger = Tagger()
        self._tagger.open_inmemory(model)
        self._labels = frozenset(self._tagger.labels())
        self._lock = Lock()

    def marginals(self, rows: Sequence[Sequence[str]], choices: Sequence[str]) -> list[dict[str, float]]:
        """For each row, given as its features, the probability of each label that it may take."""
        marginal = self._tagger.marginal
        with self._lock:
            self._tagger.set(rows)
            return [
                {label: marginal(label, at) if label in self._labels else 0.0 for label in allowed}
                for at, allowed in enumerate(choices)
            ]
