"""The weighted kernel ridge regression inside each round of LDSVR, solved for few, many and very many rows."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from opinionlab.arrays import Array
from opinionlab.ldl.base import Features
from opinionlab.ldl.kernels import gaussian, squared_distances

_STEERING_ROWS = 150

Solver = Callable[[Array, Array, Array], list[Array]]
"""From the rows' weights a, the targets and a first guess at β: the fitted values, b, β and Kβ of a weighted ridge."""


def direct(K: Array) -> Solver:
    def solve(a: Array, Z: Array, _: Array) -> list[Array]:
        # Multiplying through by √a lets a row inside the tube, with a = 0, drop out by itself.
        root = np.sqrt(a)[:, None]
        factor = linalg.cho_factor(root * K * root.T + np.eye(len(a)), overwrite_a=True, check_finite=False)
        both = root * linalg.cho_solve(factor, root * np.column_stack([Z, np.ones(len(a))]), check_finite=False)
        b = both[:, :-1].sum(axis=0) / both[:, -1].sum()
        beta = both[:, :-1] - np.outer(both[:, -1], b)
        return [fitted := K @ beta, b, beta, fitted]

    return solve


def iterative(K: Array, rng: np.random.Generator) -> Solver:
    """Conjugate gradients for all the labels at once, among the β that sum to zero.

    Each step is steered by the answer for a rough kernel made from a few rows, which saves most of the steps.
    """
    landmarks = rng.permutation(len(K))[:_STEERING_ROWS]
    rough = K[landmarks].T @ _whitening(K[np.ix_(landmarks, landmarks)].astype(float), 1e-3).astype(K.dtype)

    def times_K(beta: Array) -> Array:
        return (beta.T.astype(K.dtype) @ K).T

    def solve(a: Array, Z: Array, beta: Array) -> list[Array]:
        weight, inverse = a[:, None], np.divide(1, a, out=np.zeros_like(a), where=a > 0)[:, None]
        steer = _ridge_residuals(rough.astype(float), a)
        beta = beta * (weight > 0)
        beta -= weight * beta.sum(axis=0) / a.sum()
        fitted = times_K(beta).astype(float) if beta.any() else np.zeros_like(beta)
        direction, before = np.zeros_like(beta), np.ones(Z.shape[1])
        enough = 1e-5 * (a @ (Z - Z.mean(axis=0)) ** 2).sum()
        for _ in range(300):
            residual = Z - fitted - inverse * beta
            residual -= (b := a @ residual / a.sum())
            if (a @ residual**2).sum() <= enough:
                break
            steered = weight * steer(residual)
            size = (steered * residual).sum(axis=0) + 1e-300
            direction, before = steered + size / before * direction, size
            pushed = times_K(direction)
            step = size / ((direction * (pushed + inverse * direction)).sum(axis=0) + 1e-300)
            beta, fitted = beta + step * direction, fitted + step * pushed
        return [fitted, b, beta, fitted]

    return solve


def _ridge_residuals(features: Array, a: Array) -> Callable[[Array], Array]:
    """What a ridge regression on `features`, with weights `a` and a free intercept, leaves of any targets."""
    centred = features - a @ features / a.sum()
    weighted = centred.T * a
    inverse = linalg.inv(weighted @ centred + np.eye(len(weighted)))
    return lambda targets: targets - centred @ (inverse @ (weighted @ targets))


def _whitening(inner: Array, least: float) -> Array:
    """Turns a row's kernel values at some landmarks into features whose products approximate the kernel (Nyström)."""
    values, vectors = linalg.eigh(inner, driver="evd")
    return vectors[:, values > least] / np.sqrt(values[values > least])


def through_landmarks(X: Features, landmarks: Features, width: float) -> Solver:
    """Only the landmarks get a β. Their kernel's main directions then serve as ordinary features."""
    inner = gaussian(squared_distances(landmarks, landmarks), width)
    whiten = _whitening(inner, 1e-6)
    blocks = [slice(start, start + 4096) for start in range(0, X.shape[0], 4096)]
    features = [(gaussian(squared_distances(X[rows], landmarks), width) @ whiten).astype(np.float32) for rows in blocks]

    def solve(a: Array, Z: Array, _: Array) -> list[Array]:
        gram, right = np.diag(np.append(np.ones(whiten.shape[1]), 0)), 0
        for rows, block in zip(blocks, features, strict=True):
            root = np.sqrt(a[rows, None])
            rooted = np.hstack([block * root, root])
            gram, right = gram + rooted.T @ rooted, right + rooted.T @ (root * Z[rows])
        W = linalg.cho_solve(linalg.cho_factor(gram), right)
        beta = whiten @ W[:-1]
        return [np.vstack([block @ W[:-1] for block in features]), W[-1], beta, inner @ beta]

    return solve
