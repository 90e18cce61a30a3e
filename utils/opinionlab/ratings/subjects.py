"""The subject model of ITU-T P.910: rating = quality ψ + the observer's bias + their inconsistency v × noise."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from opinionlab.arrays import Array
from opinionlab.errors import ConvergenceError, InputError, listing
from opinionlab.pairwise.laplacian import Laplacian
from opinionlab.pairwise.pairs import Design
from opinionlab.pairwise.scale import intervals_from
from opinionlab.ratings.data import Ratings, mean_by
from opinionlab.ratings.means import on_one_scale
from opinionlab.ratings.reading import RatingSource
from opinionlab.results import Result, best_first

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROUNDS = 2_000
_PLAIN_ROUNDS = 80


@dataclass(frozen=True, eq=False, repr=False)
class SubjectModel(Result):
    scores: pd.Series
    bias: pd.Series
    inconsistency: pd.Series
    floored: tuple[object, ...]
    """The observers whose inconsistency is the floor's, because their own came out implausibly small."""
    panels: int
    """How many groups of observers share no item. Each group's biases are taken to average zero."""
    ratings: Ratings

    @cached_property
    def standard_errors(self) -> pd.Series:
        """1/√(Σ 1/v²), enlarged because the weights and the biases were estimated from these same ratings."""
        item, observer = self.ratings.item, self.ratings.observer
        n, weight = np.bincount(observer), 1 / (self.inconsistency.to_numpy() ** 2 + 1e-12)[observer]
        total = np.bincount(item, weight)
        share = weight / total[item]
        # An observer's residuals are too small by what their own bias and their pull on the scores absorbed.
        freedom = ((n - 1) * (1 - mean_by(observer, share))).clip(1)[observer]
        inflation = np.bincount(item, share * (n[observer] + 1 + 4 * (1 - share)) / freedom)
        return pd.Series(np.sqrt(inflation / total), self.scores.index, name="standard_error")

    @property
    def p910_standard_errors(self) -> pd.Series:
        """As P.910's demonstration has them: the spread of an item's residuals over √n."""
        item = self.ratings.item
        residual = self.ratings.value - self.scores.to_numpy()[item] - self.bias.to_numpy()[self.ratings.observer]
        variance = mean_by(item, (residual - mean_by(item, residual)[item]) ** 2)
        return pd.Series(np.sqrt(variance / np.bincount(item)), self.scores.index, name="standard_error")

    @property
    def intervals(self) -> pd.DataFrame:
        """95% intervals, for the scale on which this panel's biases average zero."""
        return intervals_from(self.scores, self.standard_errors)

    @property
    def observers(self) -> pd.DataFrame:
        return pd.concat([self.bias, self.inconsistency], axis=1).assign(ratings=np.bincount(self.ratings.observer))

    @property
    def table(self) -> pd.DataFrame:
        return best_first(pd.concat([self.scores, self.intervals], axis=1), "score")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from opinionlab.ratings import plots

        return plots.scores(self.table, "Quality, with 95% interval", ax)

    def plot_observers(self, ax: "Axes | None" = None) -> "Axes":
        """Each observer's bias against their inconsistency."""
        from opinionlab.ratings import plots

        return plots.observers(self.observers, ax)

    def _heading(self) -> str:
        return "Quality under the subject model, with 95% intervals"

    def _notes(self) -> list[str]:
        notes = [f"The inconsistency of {listing(self.floored)} is held at its floor."] * bool(self.floored)
        apart = f"The observers form {self.panels} panels that share no item; each is taken to be unbiased on average."
        return notes + [apart] * (self.panels > 1)


def subject_model(rated: RatingSource, floor: bool = True) -> SubjectModel:
    """Estimate quality, bias and inconsistency together, weighting each observer by 1/v².

    Left alone, an observer with few ratings, or one of a small panel, can reach v = 0 and take all the
    weight. The `floor` prevents that, and does not bind in studies of the usual size.
    """
    rated = on_one_scale(rated)
    n, panel_size = np.bincount(rated.observer), np.bincount(rated.item)
    if n.max() < 2 or panel_size.max() < 2:
        raise InputError("The subject model needs observers who rate several items, and items with several ratings.")
    # Working from the MOS keeps the numbers small; psi is the correction to it.
    mos = np.bincount(rated.item, rated.value) / panel_size
    x = rated.value - mos[rated.item]
    seen, X = _by_item_and_observer(rated, np.ones(len(x))), _by_item_and_observer(rated, x)
    total, squares = np.bincount(rated.observer, x), np.bincount(rated.observer, x * x)
    unit = np.sqrt(squares.sum() / len(x)) or 1.0
    seen_by, X_by = seen.T, X.T

    def bias_and_variance(psi: Array) -> tuple[Array, Array]:
        bias = (total - seen_by @ psi) / n
        return bias, np.maximum((squares - 2 * (X_by @ psi) + seen_by @ psi**2) / n - bias**2, 0)

    psi = np.zeros(len(mos))
    bias, variance = bias_and_variance(psi)
    typical = np.median((variance * n)[n > 1] / (n[n > 1] - 1)) or unit**2 * bool(variance.any())
    least = floor * typical * np.maximum((6 / (n + 3)) ** 2, seen_by @ (2 / panel_size) / n).clip(max=1)
    links = _Links(rated)
    for round_ in range(MOST_ROUNDS):
        weight = 1 / (np.maximum(variance, least) + 1e-8 * unit**2)
        if round_ < _PLAIN_ROUNDS:
            step = (X @ weight - seen @ (weight * bias)) / (seen @ weight) - psi
        else:
            step = links.joint_step(weight[rated.observer], x - psi[rated.item] - bias[rated.observer])
        psi += step
        bias, variance = bias_and_variance(psi)
        if np.abs(step).max() < 1e-9 * unit:
            break
    else:
        raise ConvergenceError("The subject model did not converge. Keep floor=True, or collect more ratings each.")

    panel = _panels(seen)
    shift = mean_by(panel[len(mos) :], bias)[panel]
    return SubjectModel(
        pd.Series(mos + psi + shift[: len(mos)], rated.items, name="score", copy=False),
        pd.Series(bias - shift[len(mos) :], rated.observers, name="bias", copy=False),
        pd.Series(np.sqrt(np.maximum(variance, least)), rated.observers, name="inconsistency", copy=False),
        tuple(rated.observers[variance < least]) if (variance < least).any() else (),
        int(panel.max()) + 1,
        rated,
    )


def _by_item_and_observer(rated: Ratings, values: Array) -> Any:
    """The sums of `values` as a matrix, dense if most of it is filled."""
    items, observers = len(rated.items), len(rated.observers)
    if items * observers > 3 * len(values):
        return sparse.coo_array((values, (rated.item, rated.observer)), shape=(items, observers)).tocsr()
    return np.bincount(rated.item * observers + rated.observer, values, items * observers).reshape(items, observers)


def _panels(seen: Any) -> Array:
    """The connected group of each item, and then of each observer."""
    items, nodes = seen.shape[0], sum(seen.shape)
    if not sparse.issparse(seen) and seen.all(axis=0).any():  # An observer who rated every item links everyone.
        return np.zeros(nodes, dtype=int)
    seen = sparse.csr_array(seen)
    starts = np.pad(seen.indptr, (0, nodes - items), "edge")
    links = sparse.csr_array((seen.data, items + seen.indices, starts), shape=(nodes, nodes))
    return csgraph.connected_components(links, directed=False)[1]


@dataclass(frozen=True)
class _Links:
    """Items and observers as the nodes of a graph whose edges are ratings, as pairs are in a comparison."""

    rated: Ratings

    @cached_property
    def _graph(self) -> tuple[Laplacian, Array]:
        items = len(self.rated.items)
        design, edge = Design.of(items + len(self.rated.observers), self.rated.item, items + self.rated.observer)
        return Laplacian(design), edge

    def joint_step(self, weight: Array, residual: Array) -> Array:
        """Solve for scores and biases at once. Taking turns is slow where observers overlap little."""
        laplacian, edge = self._graph
        weights, pull = np.bincount(edge, weight), laplacian.design.net(np.bincount(edge, weight * residual))
        return laplacian.solve(weights, pull, 1e-10 * laplacian.design.total(weights))[: len(self.rated.items)]
