"""How much average precision would change with other test items."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from opinionlab.arrays import Array, Seed
from opinionlab.errors import require_count, require_share
from opinionlab.precision_recall.areas import NAMES, Method, area_from_counts, require_method
from opinionlab.precision_recall.inputs import ranking
from opinionlab.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Statistic = Callable[[Array], Array]
"""From a stack of weights, which say how often each unit was drawn, to a value for each."""


@dataclass(frozen=True, eq=False, repr=False)
class Interval(Result):
    """One estimate, or two and their difference. `estimate`, `low` and `high` belong to the last."""

    estimates: pd.Series
    samples: pd.DataFrame
    level: float
    name: str

    @property
    def centred(self) -> pd.DataFrame:
        """The resamples, moved so that their mean is the estimate.

        AP runs high on small sets, and a resample, with its repeats, is a smaller set still. Plain percentiles
        would count that bias twice. The interval is for the mean AP of test sets of this size.
        """
        lowest = np.where(self.samples.columns == "difference", -1, 0)
        return (self.samples - self.samples.mean() + self.estimates).clip(lowest, 1, axis=1)

    @property
    def table(self) -> pd.DataFrame:
        tails = self.centred.quantile([(1 - self.level) / 2, (1 + self.level) / 2]).set_axis(["low", "high"])
        return pd.concat([self.estimates.rename("estimate"), tails.T], axis=1)

    @property
    def estimate(self) -> float:
        return float(self.estimates.iloc[-1])

    @property
    def low(self) -> float:
        return float(self.table.low.iloc[-1])

    @property
    def high(self) -> float:
        return float(self.table.high.iloc[-1])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from opinionlab.precision_recall import plots

        return plots.resamples(self, ax)

    def _heading(self) -> str:
        return f"{self.name}, with {self.level:.0%} intervals from {len(self.samples):,} resamples"


def resample(
    statistics: Mapping[str, Statistic], units: int, cells: int, name: str, resamples: int, rng: Seed, level: float
) -> Interval:
    """Redraw the units, the same way for every statistic. `cells` is the memory that one resample needs."""
    require_count("resamples", resamples, least=2, most=100_000)
    require_share("level", level)
    generator, batch = np.random.default_rng(rng), max(1, 200_000 // max(cells, units))

    def evaluate(weights: Array) -> pd.DataFrame:
        values = pd.DataFrame({label: statistic(weights) for label, statistic in statistics.items()})
        return values.assign(difference=values.iloc[:, 0] - values.iloc[:, 1]) if len(statistics) == 2 else values

    def draw(count: int) -> Array:
        return np.array([np.bincount(row, minlength=units) for row in generator.integers(units, size=(count, units))])

    samples = [evaluate(draw(min(batch, resamples - done))) for done in range(0, resamples, batch)]
    return Interval(
        evaluate(np.ones((1, units), int)).iloc[0], pd.concat(samples, ignore_index=True).dropna(), level, name
    )


def _weighted_ap(truth: Any, scores: Any, method: Method, positive: Hashable | None) -> Statistic:
    require_method(method)
    flags, scores = ranking(truth, scores, positive)
    order = np.argsort(scores)[::-1]
    falling, found = scores[order], np.flatnonzero(flags[order])
    # Each positive's point counts everything that ties with it.
    last, last_found = (len(own) - 1 - np.searchsorted(own[::-1], falling[found]) for own in (falling, falling[found]))

    def statistic(weights: Array) -> Array:
        # `take` walks along each resample in turn, where indexing would jump between them at every item.
        ranked = weights.take(order, axis=1)
        tp = ranked.take(found, axis=1).cumsum(axis=1).take(last_found, axis=1)
        return area_from_counts(tp, ranked.cumsum(axis=1).take(last, axis=1), tp[:, -1], method)

    return statistic


def bootstrap(
    truth: Any,
    scores: Any,
    method: Method = "step",
    resamples: int = 1000,
    rng: Seed = None,
    *,
    level: float = 0.95,
    positive: Hashable | None = None,
) -> Interval:
    """Average precision with an interval, from redrawing the items. It needs some 30 positives to be trusted."""
    statistics = {"AP": _weighted_ap(truth, scores, method, positive)}
    return resample(statistics, len(scores), len(scores), f"Average precision ({NAMES[method]})", resamples, rng, level)


def compare(
    truth: Any,
    first: Any,
    second: Any,
    method: Method = "step",
    resamples: int = 1000,
    rng: Seed = None,
    *,
    level: float = 0.95,
    positive: Hashable | None = None,
) -> Interval:
    """The first model's AP minus the second's. Both meet the same resamples, so luck that they share cancels."""
    statistics = {name: _weighted_ap(truth, s, method, positive) for name, s in [("first", first), ("second", second)]}
    return resample(statistics, len(first), len(first), f"Average precision ({NAMES[method]})", resamples, rng, level)
