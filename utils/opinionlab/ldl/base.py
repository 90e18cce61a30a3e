"""What the estimators share: checking the input, scaling the features, and scikit-learn's interface."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from opinionlab.arrays import Array
from opinionlab.errors import InputError, listing
from opinionlab.ldl.distributions import as_distributions
from opinionlab.ldl.measures import scorer

Features = Any
"""A dense array, or a sparse one if nearly all the features are zero."""

_CELLS_AT_ONCE = 4_000_000


def dense(X: Features) -> Array:
    return X.toarray() if sparse.issparse(X) else X


def require_positive(zero_too: bool = False, **settings: Any) -> None:
    for name, value in settings.items():
        if isinstance(value, str) or not (0 <= value < np.inf and (zero_too or value > 0)):
            raise InputError(f"{name} must be a number {'from zero up' if zero_too else 'above zero'}, not {value!r}.")


def held_out(rows: int, share: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Rows to train on, and rows to validate on. With too few to spare, all the rows do both."""
    order, count = rng.permutation(rows), round(share * rows)
    return (order, order) if count < 2 or count > rows - 2 else (order[count:], order[:count])


class Learner(BaseEstimator):
    """A subclass defines `_fit` and `_predict` on clean, scaled features.

    With `scale`, each feature is standardised, except that columns of 0 and 1 keep their unit: dividing a rare
    category by its tiny spread would let it outweigh everything else.
    """

    PUBLISHED: ClassVar[dict[str, Any]] = {}
    scale: bool
    _centre: Array | float
    _spread: Array | float

    @classmethod
    def as_published(cls, **changes: Any) -> Self:
        """With the settings of the paper or its authors' code, as far as they are known, on unscaled features."""
        return cls(**{"scale": False, **cls.PUBLISHED, **changes})

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from features X and distributions y, with a row per instance."""
        X, D = self._features(X, reset=True), as_distributions(y)
        if X.shape[0] != len(D):
            raise InputError(f"X has {X.shape[0]:,} rows, but the distributions have {len(D):,}.")
        self._is_sparse = sparse.issparse(X) or (X.shape[1] > 100 and np.count_nonzero(X[:500]) < 0.05 * X[:500].size)
        X = _as_sparse(X) if self._is_sparse else X
        self._centre, self._spread = _centre_and_spread(X) if self.scale else (0.0, 1.0)
        if not getattr(self, "fit_intercept", True):  # Centring would bring an intercept back in.
            self._centre = 0.0
        self.n_labels_ = D.shape[1]
        self._fit(self._scaled(X), D)
        return self

    def predict(self, X: Any) -> Array:
        """A distribution for each row."""
        check_is_fitted(self)
        X = self._scaled(self._features(X, reset=False))
        step = max(1, _CELLS_AT_ONCE // self._cells_per_row())
        P = np.concatenate([self._predict(X[start : start + step]) for start in range(0, X.shape[0], step)])
        return P / P.sum(axis=1, keepdims=True)

    def score(self, X: Any, y: Any) -> float:
        """Minus the mean KL divergence, since scikit-learn takes higher to be better."""
        return scorer("kl")(self, X, y)

    def _fit(self, X: Features, D: Array) -> None:
        raise NotImplementedError

    def _predict(self, X: Features) -> Array:
        raise NotImplementedError

    def _cells_per_row(self) -> int:
        """The working memory that predicting one row takes."""
        return self.n_labels_

    def _features(self, X: Any, reset: bool) -> Features:
        # Converting what needs no conversion would take a third of a small fit's time.
        is_ready = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size > 0
        conversion = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": False}
        try:
            X = validate_data(self, X, reset=reset, skip_check_array=is_ready, **conversion)
        except ValueError as error:
            raise InputError(str(error)) from None
        if not np.isfinite(totals := X @ np.ones(X.shape[1])).all():
            raise InputError(f"Row {listing(np.flatnonzero(~np.isfinite(totals))[:50], 5)} of X holds NaN or infinity.")
        return X

    def _scaled(self, X: Features) -> Features:
        if not self._is_sparse:
            X = dense(X) - self._centre
            X /= self._spread
            return X
        X = _as_sparse(X)
        spread = np.broadcast_to(self._spread, X.shape[1])
        return sparse.csr_array((X.data / spread[X.indices], X.indices, X.indptr), shape=X.shape)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = tags.input_tags.sparse = True
        return tags


def _as_sparse(X: Features) -> sparse.csr_array:
    if sparse.issparse(X):
        return sparse.csr_array(X)
    rows, columns = np.divmod(np.flatnonzero(X != 0), X.shape[1])
    starts = np.searchsorted(rows, np.arange(len(X) + 1))
    return sparse.csr_array((X[rows, columns], columns.astype(np.int32), starts.astype(np.int32)), shape=X.shape)


def _centre_and_spread(X: Features) -> tuple[Array | float, Array]:
    if not sparse.issparse(X):
        deviations = X - (centre := X.mean(axis=0))
        spread = np.sqrt(np.einsum("ik,ik->k", deviations, deviations) / len(X))
        is_plain = ((X == 0) | (X == 1)).all(axis=0) | (spread <= 1e-12 * np.abs(centre))
        return centre, np.where(is_plain, 1, spread)
    # Centring would fill the zeros in. Dividing by the typical non-zero value leaves a column of 0 and 1 alone.
    present, squares = (np.bincount(X.indices, weights, X.shape[1]) for weights in (X.data != 0, X.data**2))
    return 0.0, np.sqrt(np.where(present > 0, squares, 1) / present.clip(1))


class MeanDistribution(Learner):
    """The baseline: the training set's mean distribution, whatever the features."""

    def __init__(self, scale: bool = False) -> None:
        self.scale = scale

    def _fit(self, X: Features, D: Array) -> None:
        self.mean_ = D.mean(axis=0)

    def _predict(self, X: Features) -> Array:
        return np.tile(self.mean_, (X.shape[0], 1))
