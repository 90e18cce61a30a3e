"""LDSVR: one support vector regression for all the labels' logits together.

With z = logit(d) and u_i = ‖z_i − f(x_i)‖, it minimises ½‖W‖² + C·Σ max(u_i/4 − ε, 0)², by reweighted least squares.
"""

from typing import Any, ClassVar, Literal

import numpy as np
from scipy import linalg
from scipy.special import expit, logit

from opinionlab.arrays import Array
from opinionlab.errors import require_count
from opinionlab.ldl import kernel_ridge
from opinionlab.ldl.base import Features, Learner, require_positive
from opinionlab.ldl.kernels import gaussian, mean_distance, squared_distances

Auto = float | Literal["auto"]
_DIRECT_UP_TO = 700


class LDSVR(Learner):
    """The kernel is Gaussian. "auto" takes `width` as the mean distance between rows, `epsilon` as a small share of
    the targets' spread, and `C` by the marginal likelihood of a sample of the training rows.

    Past `max_exact` rows the kernel is approximated through `landmarks` of them, so memory grows linearly.
    """

    PUBLISHED: ClassVar[dict[str, Any]] = {"C": 1.0, "epsilon": 0.1}

    def __init__(
        self,
        C: Auto = "auto",
        epsilon: Auto = "auto",
        width: Auto = "auto",
        max_iter: int = 50,
        tol: float = 1e-3,
        max_exact: int = 10_000,
        landmarks: int = 2_000,
        scale: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.C, self.epsilon, self.width, self.max_iter, self.tol = C, epsilon, width, max_iter, tol
        self.max_exact, self.landmarks, self.scale, self.random_state = max_exact, landmarks, scale, random_state

    def _fit(self, X: Features, D: Array) -> None:
        require_count("max_iter", self.max_iter)
        n, rng = len(D), np.random.default_rng(self.random_state)
        D = np.where(D > 0, D, 0.1 / D.shape[1])  # Zero has no logit.
        Z = logit((D / D.sum(axis=1, keepdims=True)).clip(1e-12, 1 - 1e-12))
        self._origin = X.mean(axis=0) if isinstance(X, np.ndarray) else 0
        X = X - self._origin

        sample = np.sort(rng.permutation(n)[: min(max(n // 7, 300), 1200)])
        squared = squared_distances(X[sample], X[sample])
        self.width_: Any = mean_distance(squared) if self.width == "auto" else self.width
        require_positive(width=self.width_)
        self.epsilon_: Any = 0.02 * np.sqrt(Z.var(axis=0).sum()) / 4 if self.epsilon == "auto" else self.epsilon
        self.C_: Any = 8 / _best_noise(gaussian(squared, self.width_), Z[sample]) if self.C == "auto" else self.C
        require_positive(C=self.C_)
        require_positive(zero_too=True, epsilon=self.epsilon_)

        if n > self.max_exact:
            self._X = X[rng.permutation(n)[: self.landmarks]]
            solve, onto_landmarks = kernel_ridge.through_landmarks(X, self._X, self.width_)
            self.dual_coef_ = onto_landmarks(self._reweighted(solve, Z))
        else:
            K = gaussian(squared_distances(X, X, np.float64 if n <= _DIRECT_UP_TO else np.float32), self.width_)
            solve = kernel_ridge.direct(K) if n <= _DIRECT_UP_TO else kernel_ridge.iterative(K, rng)
            self._X, self.dual_coef_ = X, self._reweighted(solve, Z)

    def _reweighted(self, solve: kernel_ridge.Solver, Z: Array) -> Array:
        def cost(beta: Array, K_beta: Array, b: Array) -> tuple[float, Array]:
            u = np.linalg.norm(Z - K_beta - b, axis=1)
            return (beta * K_beta).sum() / 2 + self.C_ * ((u / 4 - self.epsilon_).clip(0) ** 2).sum(), u

        state = [np.zeros_like(Z), np.zeros_like(Z), Z.mean(axis=0)]
        value, u = cost(*state)
        self.losses_ = [value]
        for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
            a = self.C_ * (u - 4 * self.epsilon_).clip(0) / (8 * u.clip(1e-300))
            if not a.any():
                break
            goal = solve(a, Z, state[0])
            for step in 0.5 ** np.arange(20):
                trial = [old + step * (new - old) for old, new in zip(state, goal, strict=True)]
                if (tried := cost(*trial))[0] < value:
                    state, (value, u) = trial, tried
                    break
            self.losses_.append(value)
            if self.losses_[-2] - value <= self.tol * value:
                break
        beta, _, self.intercept_ = state
        return beta

    def _predict(self, X: Features) -> Array:
        K = gaussian(squared_distances(X - self._origin, self._X), self.width_)
        return expit(K @ self.dual_coef_ + self.intercept_).clip(1e-300)

    def _cells_per_row(self) -> int:
        return 8 * self._X.shape[0]


def _best_noise(K: Array, Z: Array) -> float:
    """The ratio of noise to signal under which a Gaussian process finds these targets most probable."""
    values, vectors = linalg.eigh(
        K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean(), driver="evd", check_finite=False
    )
    power, noise = ((vectors[:, 1:].T @ (Z - Z.mean(axis=0))) ** 2).sum(axis=1), np.logspace(3, -5, 33)
    total = values[1:].clip(0) + noise[:, None]
    return noise[np.argmin(len(power) * np.log((power / total).sum(axis=1) + 1e-300) + np.log(total).sum(axis=1))]
