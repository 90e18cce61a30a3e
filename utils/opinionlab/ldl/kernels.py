"""Distances between instances, and the Gaussian kernel made from them."""

from typing import Any

import numpy as np

from opinionlab.arrays import Array
from opinionlab.ldl.base import Features, dense

_ROWS_AT_ONCE = 256


def squared_lengths(X: Features) -> Array:
    return np.einsum("ik,ik->i", X, X) if isinstance(X, np.ndarray) else (X * X).sum(axis=1)


def squared_distances(A: Features, B: Features, dtype: Any = np.float64) -> Array:
    """Between every row of A and every row of B."""
    a, b = (np.asarray(squared_lengths(X), dtype) for X in (A, B))
    A, B, out = -2 * A.astype(dtype), B.astype(dtype, copy=False), np.empty((len(a), len(b)), dtype)
    for start in range(0, len(a), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        block = A[rows] @ B.T if isinstance(A, np.ndarray) else (B @ dense(A[rows]).T).T
        np.add(block, b, out=out[rows])
        out[rows] += a[rows, None]
    return np.maximum(out, 0, out=out)


def gaussian(squared: Array, width: float) -> Array:
    """exp(−distance² / 2·width²), in place."""
    squared *= -0.5 / width**2
    return np.exp(squared, out=squared)


def mean_distance(squared: Array) -> float:
    """Between different rows, from their square table of squared distances."""
    return float(np.sqrt(squared).sum() / max(squared.size - len(squared), 1)) or 1.0
