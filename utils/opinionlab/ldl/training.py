"""Training a network by its gradient, and stopping when held-out rows stop improving."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from scipy.special import entr

from opinionlab.arrays import Array
from opinionlab.errors import InputError, require_count
from opinionlab.ldl.base import Features, Learner, held_out, require_positive
from opinionlab.ldl.distributions import log_softmax, softmax

Weights = list[Array]


def adam(rate: float) -> Callable[[Array], Array]:
    """From one array's gradient to its step, scaled by the running size of its past gradients."""
    mean: Any = 0.0
    square: Any = 0.0
    steps = 0

    def step(gradient: Array) -> Array:
        nonlocal mean, square, steps
        mean, square, steps = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient * gradient, steps + 1
        return mean / (np.sqrt(square) + 1e-12) * (-rate * (1 - 0.99**steps) ** 0.5 / (1 - 0.9**steps))

    return step


def rprop(rate: float) -> Callable[[Array], Array]:
    """Each weight has a step size, which grows by 1.2 while its gradient keeps its sign and halves when it turns."""
    size: Any = np.float32(rate)
    before: Any = 0

    def step(gradient: Array) -> Array:
        nonlocal size, before
        sign = np.sign(gradient)
        turned, kept = sign * before < 0, sign * before > 0
        size = np.minimum(size * (1 + np.float32(0.2) * kept - np.float32(0.5) * turned), 50)
        before = sign * ~turned
        return -size * before

    return step


def plain_descent(rate: float) -> Callable[[Array], Array]:
    return lambda gradient: -rate * gradient


_OPTIMISERS = {"adam": adam, "rprop": rprop, "sgd": plain_descent}
# A new network is nearly linear. Where no straight line helps, it needs about this many steps to start bending.
_LEAST_STEPS = {"adam": 300, "rprop": 80, "sgd": 300}


class Patience:
    """Keeps the best of a sequence of states by their validation loss, and says when to give up."""

    def __init__(self, patience: int) -> None:
        self.losses: list[float] = []
        self.best, self._patience = 0, patience

    def improved(self, loss: float) -> bool:
        self.losses.append(loss)
        if len(self.losses) == 1 or loss < self.losses[self.best] * (1 - 1e-3):
            self.best = len(self.losses) - 1
        return self.best == len(self.losses) - 1

    @property
    def is_spent(self) -> bool:
        return len(self.losses) - 1 - self.best >= self._patience


def mean_kl(D: Array, scores: Array) -> float:
    return float(-(entr(D) + D * log_softmax(scores)).sum() / len(D))


class Network(Learner):
    """A subclass gives its starting weights, its scores, and the gradient of its loss.

    A `validation` share of the rows is held out. Training stops after `patience` epochs with no gain on them, though
    not within its first 300 steps (80 for Rprop), and keeps the best weights. With `validation=0` it runs all
    `max_iter` epochs. `validation_losses_` has the record.
    """

    hidden: int
    optimiser: str
    rate: float
    batch_size: int | None
    max_iter: int
    validation: float
    patience: int
    random_state: int | None

    def _start(self, X: Features, D: Array, rng: np.random.Generator) -> Weights:
        raise NotImplementedError

    def scores(self, weights: Weights, X: Features) -> Array:
        """What goes into the softmax."""
        raise NotImplementedError

    def loss_and_gradient(self, weights: Weights, X: Features, D: Array) -> tuple[float, Weights]:
        """Summed over the rows."""
        raise NotImplementedError

    def _fit(self, X: Features, D: Array) -> None:
        require_count("hidden", self.hidden, most=10_000)
        require_count("max_iter", self.max_iter)
        require_positive(rate=self.rate, patience=self.patience, batch_size=self.batch_size or 1)
        if self.optimiser not in _OPTIMISERS or not 0 <= self.validation < 1:
            raise InputError("optimiser is 'adam', 'rprop' or 'sgd', and validation a share from 0 to below 1.")
        rng = np.random.default_rng(self.random_state)
        train, spare = held_out(len(D), self.validation, rng)
        # Single precision halves the time, and gradient steps are far coarser than it.
        weights = [array.astype(np.float32) for array in self._start(X[train], D[train], rng)]
        X, D = X.astype(np.float32), D.astype(np.float32)
        piece = min(self.batch_size or len(train), max(1, 250_000 // self._cells_per_row()))
        batches = [
            [(X[rows], D[rows]) for rows in np.array_split(batch, -(-len(batch) // piece))]
            for batch in np.array_split(train, -(-len(train) // (self.batch_size or len(train))))
        ]
        checks = [(X[rows], D[rows]) for rows in np.array_split(spare, -(-len(spare) // piece))]
        steps, watch = [_OPTIMISERS[self.optimiser](self.rate) for _ in weights], Patience(self.patience)

        for self.n_iter_ in range(self.max_iter + 1):  # noqa: B020
            loss = (
                sum(mean_kl(d, self.scores(weights, x)) * len(d) for x, d in checks) / len(spare)
                if self.validation
                else 0
            )
            if watch.improved(loss) or not self.validation:
                self.weights_ = [array.astype(float) for array in weights]
            had_its_chance = self.n_iter_ * len(batches) >= _LEAST_STEPS[self.optimiser]
            if (self.validation and watch.is_spent and had_its_chance) or self.n_iter_ == self.max_iter:
                break
            for k in rng.permutation(len(batches)):
                rows = sum(len(d) for _, d in batches[k])
                gradients = zip(*(self.loss_and_gradient(weights, *part)[1] for part in batches[k]), strict=True)
                for array, step, parts in zip(weights, steps, gradients, strict=True):
                    array += step(reduce(np.add, parts) / rows)
        self.validation_losses_ = watch.losses if self.validation else []
        if not all(np.isfinite(array).all() for array in self.weights_):
            raise InputError("Training diverged. Lower the rate, or keep scale=True.")

    def _predict(self, X: Features) -> Array:
        return softmax(self.scores(self.weights_, X))

    def _cells_per_row(self) -> int:
        return self.hidden * self.n_labels_
