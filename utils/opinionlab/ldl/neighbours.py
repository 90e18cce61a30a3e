"""AA-kNN: the mean distribution of the nearest neighbours."""

from typing import Any, ClassVar

import numpy as np

from opinionlab.arrays import Array
from opinionlab.errors import require_count
from opinionlab.ldl.base import Features, Learner
from opinionlab.ldl.kernels import squared_distances, squared_lengths


class AAKNN(Learner):
    """Of neighbours that tie for the last places, those later in the training set are taken."""

    PUBLISHED: ClassVar[dict[str, Any]] = {"k": 4}

    def __init__(self, k: int = 5, scale: bool = True) -> None:
        self.k, self.scale = k, scale

    def _fit(self, X: Features, D: Array) -> None:
        require_count("k, which cannot exceed the number of training rows,", self.k, most=len(D))
        # Far from the origin, the difference of two large squares would drown the distances.
        self._origin = X.mean(axis=0) if isinstance(X, np.ndarray) else 0
        self._X, self._D = X - self._origin, D
        self._tie = 1e-11 * squared_lengths(self._X).mean()

    def _predict(self, X: Features) -> Array:
        squared = squared_distances(X - self._origin, self._X)
        last = np.partition(squared, self.k - 1, axis=1)[:, self.k - 1]
        row, neighbour = np.divmod(np.flatnonzero(squared <= last[:, None] + self._tie), len(self._D))
        tied = squared[row, neighbour] >= last[row] - self._tie
        order = np.lexsort((-neighbour, tied, row))
        chosen = order[np.searchsorted(row, np.arange(len(last)))[:, None] + np.arange(self.k)]
        return self._D[neighbour[chosen]].mean(axis=1)

    def _cells_per_row(self) -> int:
        return 8 * len(self._D) + self.k * self.n_labels_
