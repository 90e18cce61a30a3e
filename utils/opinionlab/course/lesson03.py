"""Lesson 03, uncertainty and design: its figures, widgets, exercises and questions."""

import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from scipy.stats import binom

from opinionlab import pairwise, theme
from opinionlab.arrays import Array
from opinionlab.errors import ThinDataWarning
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, close, describe, explore, slider

S = pairwise.SIGMA_DIFFERENCE
Z = float(ndtri(0.975))

# Simulations


def _evenly_spread(span: float) -> pd.Series:
    return pd.Series(np.linspace(span / 2, -span / 2, 10), index=list("ABCDEFGHIJ"))


def _widening(taste: float) -> float:
    """Taste adds noise to a difference. Gaps widened by this factor keep their size in JOD."""
    return float(np.sqrt(1 + 2 * (taste / S) ** 2))


def expecting_thin_data() -> AbstractContextManager[None]:
    """Among hundreds of small simulated panels a few need the prior, and a warning for each would be noise."""
    return warnings.catch_warnings(action="ignore", category=ThinDataWarning)


def true_scores() -> pd.Series:
    """The encoders' qualities in JOD, kept out of the notebook so that its question stays open."""
    return _evenly_spread(3)


def hire(observers: int, taste: float = 0.7, **options: Any) -> pairwise.Votes:
    """A simulated panel's votes on every pair of encoders. An endless panel would give `true_scores`, at any taste."""
    return pairwise.simulate(true_scores() * _widening(taste), observers, taste=taste, **options)


def encoder_panel() -> pairwise.Votes:
    """The opening panel, picked from many because its verdict on A and B is a close call."""
    return hire(30, rng=25)


def counts_by_observer(votes: pairwise.Votes) -> Array:
    """One count matrix for each observer, stacked along the first axis."""
    everyone = range(len(votes.observers))
    return np.array([votes.reweighted(votes.count * (votes.observer == k)).matrix for k in everyone])


def contest(active_experiment: Callable[[pd.Series, int], Any], runs: int = 80) -> pd.DataFrame:
    """Each run's mean squared errors, for active and random pairs."""
    rows = []
    with expecting_thin_data():
        for span in (3, 6, 12):
            truth = _evenly_spread(span)
            for seed in range(runs):
                at_random = pairwise.simulate(truth, observers=6, pairs=45, rng=seed)
                for design, votes in [("active", active_experiment(truth, seed)), ("random", at_random)]:
                    error = (pairwise.thurstone(votes).scores[truth.index] - truth).to_numpy()
                    rows.append((span, design, np.mean(error**2), np.mean(np.diff(error) ** 2)))
    return pd.DataFrame(rows, columns=["span", "design", "scores", "gaps"])


# Widgets

_PANELS, _PANELS_SHOWN, _OBSERVERS, _MOST_REPEATS, _GAP = 1000, 25, 30, 20, 0.5


def explore_resampling() -> Interactive:
    return explore(
        _draw_resampling,
        panels=2,
        description=f"95% intervals for one gap from {_PANELS_SHOWN} simulated panels of {_OBSERVERS} observers, made "
        "by resampling votes (left) or observers (right). Arrowheads mark those that miss the dashed true gap. "
        f"The titles count {_PANELS:,} panels.",
        taste=slider("Taste (JOD)", 0.0, 1.5, 0.7, 0.1),
        repeats=slider("Votes by each observer", 1, _MOST_REPEATS, 15),
    )


@cache
def _fixed_draws() -> tuple[Array, Array, Array]:
    """Each observer's leaning, the noise of each vote, and each resample's weights on the observers."""
    rng = np.random.default_rng(0)
    leaning = rng.normal(0, np.sqrt(2), (_PANELS, _OBSERVERS))
    noise = rng.normal(0, S, (_MOST_REPEATS, _PANELS, _OBSERVERS))
    weights = rng.multinomial(_OBSERVERS, np.full(_OBSERVERS, 1 / _OBSERVERS), 399).T / _OBSERVERS
    return leaning, noise, weights


def one_pair_intervals(taste: float, repeats: int) -> list[Array]:
    """Every panel's low and high limits in JOD, from resampling votes and then from resampling observers."""
    leaning, noise, weights = _fixed_draws()
    shares = (_GAP * _widening(taste) + taste * leaning + noise[:repeats] > 0).mean(axis=0)
    votes = _OBSERVERS * repeats
    # Resampling the votes on one pair is a binomial draw, so its percentiles need no simulation.
    wins, which = np.unique(np.rint(votes * shares.mean(axis=1)), return_inverse=True)
    by_votes = binom.ppf([[0.025], [0.975]], votes, wins / votes)[:, which] / votes
    by_observers = np.sort(shares @ weights)[:, [9, -10]].T
    return [pairwise.probability_to_jod(limits.clip(0.001, 0.999)) for limits in (by_votes, by_observers)]


def _draw_resampling(axes: Any, taste: float, repeats: int) -> str:
    covered, rows = [], np.arange(_PANELS_SHOWN)
    methods = zip(("Votes", "Observers"), (theme.GREY, theme.BLUE), one_pair_intervals(taste, repeats), strict=True)
    for ax, (name, colour, (low, high)) in zip(axes, methods, strict=True):
        hit = (low <= _GAP) & (high >= _GAP)
        covered.append(hit.mean())
        missed = rows[~hit[rows]]
        ax.hlines(rows, low[rows], high[rows], color=colour)
        ax.plot(np.full(len(missed), -1.35), missed, ">", color=theme.RED)
        ax.axvline(_GAP, **theme.line(theme.TRUTH), linewidth=1.2)
        title = f"{name} resampled: {hit.mean():.0%} hold the truth"
        theme.label(
            ax, "Gap (JOD)", "", title, xlim=(-1.5, 2.6), ylim=(-1, _PANELS_SHOWN), xticks=range(-1, 3), yticks=[]
        )
    return (
        f"With taste {taste:.1f} and {_OBSERVERS * repeats} votes, the interval holds the truth {covered[0]:.0%} of "
        f"the time when votes are resampled, and {covered[1]:.0%} when observers are."
    )


def explore_overlap() -> Interactive:
    return explore(
        _draw_overlap,
        panels=2,
        size=(7.6, 2.4),
        description="Left: 95% intervals for two scores, each with a standard error of 0.15 JOD, and any overlap "
        "shaded. Right: the 95% interval for their difference, with a line at zero.",
        gap=slider("Measured gap (JOD)", 0.0, 1.0, 0.5, 0.01),
        correlation=slider("Correlation, γ", -0.9, 0.9, 0.0, 0.1),
    )


def _draw_overlap(axes: Any, gap: float, correlation: float) -> str:
    scores, difference = axes
    error = 0.15
    reach, error_of_gap = Z * error, error * np.sqrt(2 - 2 * correlation)
    centres, overlap = np.array([gap, 0]), gap < 2 * reach
    if overlap:
        scores.axvspan(gap - reach, reach, color=theme.PALE, linewidth=0)
    theme.dot_plot(scores, ["A", "B"], centres, centres - reach, centres + reach)
    verdict = "The bars overlap" if overlap else "The bars are apart"
    theme.label(scores, "Score (JOD)", "", verdict, xlim=(-0.4, 1.4), xticks=[0, 0.5, 1])
    p = 2 * ndtr(-gap / error_of_gap)
    p_text = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    theme.dot_plot(difference, ["A − B"], [gap], [gap - Z * error_of_gap], [gap + Z * error_of_gap])
    difference.axvline(0, color=theme.GREY, linewidth=1)
    theme.label(difference, "Difference (JOD)", "", p_text, xlim=(-0.7, 1.7), xticks=[-0.5, 0, 0.5, 1, 1.5])
    return f"{verdict}. The difference is {gap:.2f} ± {Z * error_of_gap:.2f} JOD, and {p_text}."


def explore_power(pilot_error: float) -> Interactive:
    return explore(
        partial(_draw_power, pilot_error=pilot_error),
        description="The spread of the gap that a new study would measure, around the dashed true gap. "
        "In the hatched area the study finds A significantly better.",
        gap=slider("True gap (JOD)", 0.1, 0.8, 0.4, 0.05),
        observers=slider("Observers", 10, 200, 30, 5),
    )


def _draw_power(ax: Any, gap: float, observers: int, pilot_error: float) -> str:
    error = pilot_error * np.sqrt(_OBSERVERS / observers)
    x, margin = np.linspace(-0.6, 1.6, 441), gap / error - Z
    density = np.exp(-(((x - gap) / error) ** 2) / 2) / (error * np.sqrt(2 * np.pi))
    power = ndtr(margin)
    reported = gap + error * np.exp(-(margin**2) / 2) / np.sqrt(2 * np.pi) / power  # The hatched area's mean.
    ax.plot(x, density, color=theme.INK)
    ax.fill_between(x, density, where=x >= Z * error, facecolor=theme.SKY, edgecolor=theme.BLUE, hatch="//", lw=0)
    ax.axvline(gap, **theme.line(theme.TRUTH), linewidth=1.2)
    title = f"Found in {power:.0%} of studies"
    theme.label(ax, "Measured gap, A − B (JOD)", "Density", title, xlim=(-0.6, 1.6), ylim=(0, 5.3))
    return (
        f"With {observers} observers the interval is ±{Z * error:.2f} JOD. A true gap of {gap:.2f} is found by "
        f"{power:.0%} of studies, and those report {reported:.2f} on average."
    )


# Figures


def plot_coverage(coverage: pd.DataFrame) -> None:
    ax = theme.axes(height=3.7)
    rows = theme.name_rows(ax, [f"{observers} observers, taste {taste:g}" for observers, taste in coverage.index])
    roles = [theme.BASELINE, theme.RIVAL, theme.MODEL]
    for name, role, shift in zip(coverage, roles, (-0.27, 0, 0.27), strict=True):
        ax.plot(100 * coverage[name], rows + shift, **theme.points(role), label=name)
        for share, row in zip(coverage[name], rows, strict=True):
            ax.text(100 * share - 0.5, row + shift, f"{share:.0%}", ha="right", va="center", fontsize=9)
    ax.hlines(rows[1:] - 0.5, 75, 100, color=theme.PALE, linewidth=0.8)
    ax.axvline(95, color=theme.GREY, linewidth=1, zorder=0)
    theme.label(ax, "Coverage (%), with a line at the promised 95", xlim=(75, 100))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    describe(
        "Plain percentiles fall far short of 95% with five observers, and the model's bars fall short when tastes "
        "differ. Stretched percentiles stay above 90% in all four cases."
    )


def plot_anchors(votes: pairwise.Votes) -> None:
    axes = plt.subplots(1, 3, sharey=True)[1]
    for ax, anchor in zip(axes, (None, "B", "J"), strict=True):
        table = pairwise.bootstrap(votes, rng=0, anchor=anchor).table
        theme.dot_plot(ax, table.index, table.score, table.low, table.high)
        ax.axvline(0, color=theme.GREY, linewidth=1, zorder=0)
        middle = table.score.mean()
        title = "Mean at 0" if anchor is None else f"{anchor} at 0"
        theme.label(ax, "Score (JOD)", "", title, xlim=(middle - 2.4, middle + 2.4))
    describe("The same votes with three origins. An anchor has no bar, and every other item's bar grows.")


def plot_contest(results: pd.DataFrame) -> None:
    axes = plt.subplots(1, 2, sharey=True)[1]
    for ax, column, title in zip(axes, ("scores", "gaps"), ("The scores", "Gaps between neighbours"), strict=True):
        for design, role, shift in [("random", theme.BASELINE, -0.08), ("active", theme.MODEL, 0.08)]:
            squares = results[results.design == design].groupby("span")[column]
            rms = np.sqrt(squares.mean())
            # A square root halves a relative error.
            ax.errorbar(rms.index + shift, rms, Z * squares.sem() / (2 * rms), **role, label=f"{design} pairs")
        theme.label(ax, "Length of the true scale (JOD)", "", title, xticks=[3, 6, 12], ylim=(0, 0.8))
    axes[0].set_ylabel("Root-mean-square error (JOD)")
    axes[0].legend(loc="lower right")
    describe("Errors after 270 votes, with 95% intervals. Active pairs gain nothing at 3 JOD, and win clearly at 12.")


# Exercises


def _fit(C: Array) -> Array:
    return pairwise.thurstone(C).scores.to_numpy()


def _resampled_scores(stack: Array, draws: Array) -> Array:
    return np.array([_fit(stack[drawn].sum(axis=0)) for drawn in draws])


def _small_panel(rng: np.random.Generator) -> tuple[Array, Array]:
    observers = int(rng.integers(3, 5))
    stack = rng.integers(1, 8, (observers, 3, 3)) * (1 - np.eye(3, dtype=int))
    return stack, rng.integers(observers, size=(5, observers))


resampled_scores = Exercise(
    "03",
    "resampled_scores",
    reference=_resampled_scores,
    inputs=_small_panel,
    examples=[(np.array([[[0, 9], [1, 0]], [[0, 4], [6, 0]]]), np.array([[0, 0], [0, 1], [1, 1]]))],
    same=partial(close, tolerance=1e-4),
    may_call=[pairwise.thurstone, pairwise.read],
    hints=[
        "Each row of `draws` is a whole new panel. What single count matrix would that panel have produced?",
        "For one row `drawn`, `stack[drawn]` holds its observers' matrices, repeats included. Add them up.",
        "Collect `pairwise.thurstone(stack[drawn].sum(axis=0)).scores` for each row, and make the list an array.",
    ],
    mistakes=[
        Mistake(
            lambda stack, draws: np.array([_fit(stack[np.unique(drawn)].sum(axis=0)) for drawn in draws]),
            "An observer who was drawn twice must count twice, or the new panel is smaller than the real one.",
        ),
        Mistake(
            lambda stack, draws: np.array([_fit(stack[drawn].mean(axis=0)) for drawn in draws]),
            "You averaged the matrices. That leaves one observer's worth of votes, so the prior pulls too hard. "
            "Add them.",
        ),
        Mistake(
            lambda stack, draws: np.array([_fit(C) for C in stack])[draws].mean(axis=1),
            "You scaled each observer alone and averaged. Repeat what was done to the real panel: pool, then scale.",
        ),
        Mistake(
            lambda stack, draws: np.array([_fit(stack.sum(axis=0)) for _ in draws]),
            "Every row is the original panel's scale. Use the row of `draws` to pick the observers.",
        ),
        Mistake(lambda stack, draws: _resampled_scores(stack, draws).T, "Put resamples in rows and items in columns."),
    ],
)


def _two_tails(gap: float, error: float) -> float:
    return float(2 * ndtr(-abs(gap) / error))


def _error_of_gap(samples: Array, i: int, j: int) -> float:
    return float(np.std(samples[:, i] - samples[:, j], ddof=1))


def _p_value(scores: Array, samples: Array, i: int, j: int) -> float:
    return _two_tails(scores[i] - scores[j], _error_of_gap(samples, i, j))


def _correlated_samples(rng: np.random.Generator) -> tuple[Array, Array, int, int]:
    scores = rng.permutation([-0.2, 0.0, 0.2]) + rng.normal(0, 0.03, 3).round(2)
    # A shared error, so that the covariance matters; and enough rows for either divisor of a variance to pass.
    samples = scores + rng.normal(0, 0.15, (1000, 3)) + rng.normal(0, 0.2, (1000, 1)) + rng.normal(0, 0.03, 3)
    i, j = rng.permutation(3)[:2].tolist()
    return scores, samples, i, j


p_value = Exercise(
    "03",
    "p_value",
    reference=_p_value,
    inputs=_correlated_samples,
    examples=[(np.array([0.0, 0.2]), np.tile([[0.3, 0.4], [-0.3, 0.0]], (500, 1)), 0, 1)],
    same=partial(close, tolerance=5e-4),
    hints=[
        "Every resample has its own value of the gap. You need the spread of those values.",
        "The standard error is the standard deviation of `samples[:, i] - samples[:, j]`, covariance included.",
        "Divide the gap in `scores` by that error to get `z`. The two tails together are `2 * norm.sf(abs(z))`.",
    ],
    mistakes=[
        Mistake(
            lambda q, samples, i, j: _two_tails(q[i] - q[j], np.hypot(*samples[:, [i, j]].std(axis=0))),
            "You added the two variances and left out the covariance. Subtract the columns, then take the spread.",
        ),
        Mistake(
            lambda q, samples, i, j: _p_value(q, samples, i, j) / 2,
            "That is one tail. A gap as large in the other direction would be as surprising, so double it.",
        ),
        Mistake(
            lambda q, samples, i, j: 2 * ndtr((q[j] - q[i]) / _error_of_gap(samples, i, j)),
            "When `j` is the better item, your probability exceeds 1. Use the size of the gap, without its sign.",
        ),
        Mistake(
            lambda q, samples, i, j: _two_tails(q[i] - q[j], _error_of_gap(samples, i, j) / np.sqrt(len(samples))),
            "Do not divide by the root of the number of resamples. Their spread is already the standard error, and "
            "more computing cannot make an experiment more precise.",
        ),
        Mistake(
            lambda q, samples, i, j: _p_value(samples.mean(axis=0), samples, i, j),
            "Take the gap from `scores`, the real panel's result. The resamples supply only its standard error.",
        ),
    ],
)


def _under_own_limit(p: Array, alpha: float) -> Array:
    """In order of size, whether each p-value is under the limit for its place."""
    return np.sort(p) < alpha / np.arange(len(p), 0, -1)


def _holm_in_order(p: Array, alpha: float) -> Array:
    return np.logical_and.accumulate(_under_own_limit(p, alpha))


def _ranks(p: Array) -> Array:
    return np.argsort(np.argsort(p))


def _holm(p: Array, alpha: float) -> Array:
    return _holm_in_order(p, alpha)[_ranks(p)]


holm = Exercise(
    "03",
    "holm",
    reference=_holm,
    inputs=lambda rng: (rng.uniform(0.03, 0.25, rng.integers(3, 7)) ** 2, float(rng.choice([0.05, 0.1]))),
    examples=[
        (np.array([0.04, 0.001, 0.03, 0.015]), 0.05),
        (np.array([0.02, 0.3, 0.01]), 0.05),
        (np.array([0.04, 0.01]), 0.05),
        (np.array([0.5, 0.2]), 0.05),
    ],
    may_not_call=["multipletests"],
    hints=[
        "`np.argsort(p)` gives the positions of the p-values from smallest to largest. Walk through them.",
        "After `done` tests have passed, `len(p) - done` remain, and that is what divides `alpha`.",
        "Start with an array of False. Set each position to True as it passes, and `break` at the first that fails.",
    ],
    mistakes=[
        Mistake(lambda p, alpha: p < alpha / len(p), "That is Bonferroni's rule. Holm's limit relaxes at each step."),
        Mistake(
            lambda p, alpha: _under_own_limit(p, alpha)[_ranks(p)],
            "You carried on after a failure. Once one p-value misses its limit, all the larger ones fail too.",
        ),
        Mistake(_holm_in_order, "Your verdicts are in sorted order. Put each back where its p-value came from."),
        Mistake(
            lambda p, alpha: _holm_in_order(p, alpha)[np.argsort(p)],
            "Indexing by the sorting order does not undo the sort. Assign instead: `result[order] = verdicts`.",
        ),
    ],
)


def _unrounded(pilot_observers: int, pilot_error: float, gap: float, power: float, z: float = Z) -> float:
    return float(pilot_observers * ((z + ndtri(power)) * pilot_error / gap) ** 2)


def _observers_needed(pilot_observers: int, pilot_error: float, gap: float, power: float) -> int:
    return int(np.ceil(_unrounded(pilot_observers, pilot_error, gap, power)))


def _a_pilot(rng: np.random.Generator) -> tuple[int, float, float, float]:
    while True:
        error, gap = (rng.integers(15, 40, 2) / 100).tolist()
        pilot = int(rng.integers(10, 31)), error, gap, float(rng.choice([0.7, 0.8, 0.9]))
        if 0.1 < _unrounded(*pilot) % 1 < 0.9:  # So that 1.96 rounds to the same count as the exact value.
            return pilot


observers_needed = Exercise(
    "03",
    "observers_needed",
    reference=_observers_needed,
    inputs=_a_pilot,
    examples=[(10, 0.5, 0.5, 0.5), (20, 0.2, 0.3, 0.9)],
    hints=[
        "First find the standard error that gives the wanted power. Then find the panel that gives that error.",
        "Undo $\\Phi$ with `norm.ppf`: the gap must be `1.96 + norm.ppf(power)` standard errors.",
        "The panel grows by the square of `pilot_error / wanted_error`. Round up with `np.ceil`.",
    ],
    mistakes=[
        Mistake(
            lambda k, error, gap, power: _observers_needed(k, error, gap, 0.5),
            "That panel's interval just reaches the gap, which finds it half the time. Bring in `power`.",
        ),
        Mistake(
            lambda k, error, gap, power: np.ceil(k * (Z + ndtri(power)) * error / gap),
            "The error falls with the square root of the panel's size, so the ratio of errors must be squared.",
        ),
        Mistake(
            lambda *pilot: np.ceil(_unrounded(*pilot, z=ndtri(0.95))),  # type: ignore[misc]
            "You used 1.64, the limit of a one-tailed test. Ours has two tails, and its limit is 1.96.",
        ),
        Mistake(_unrounded, "Right, but observers come in whole numbers. Round up."),
        Mistake(lambda *pilot: int(_unrounded(*pilot)), "Rounding down falls just short of the power. Round up."),
        Mistake(lambda *pilot: round(_unrounded(*pilot)), "The nearest whole number can fall short. Always round up."),
    ],
)

# Questions

more_resamples = Question(
    "Your intervals are too wide to be useful, so you raise the number of resamples from 1,000 to 100,000. "
    "What happens to them?",
    "They keep about the same width, and change less from run to run.",
    "Resamples measure the spread that a panel of this size has. More of them measure it more exactly, but only "
    "more data can shrink it.",
    {
        "They become ten times narrower.": "That would take a hundred times the observers. Resampling adds no votes.",
        "They become much wider, because more extreme panels turn up.": "The most extreme resample does move "
        "outwards, but the interval ends at the 2.5th and 97.5th percentiles, which settle down.",
    },
)

not_significant = Question(
    "Two encoders differ by 0.2 JOD, with a 95% interval from −0.2 to 0.6 and p = 0.33. What may you report?",
    "Anything from a small loss to a gain of 0.6 JOD is consistent with the votes.",
    "The interval says what has been ruled out. To claim that two items are as good as each other, you need an "
    "interval that excludes every gap large enough to matter.",
    {
        "The two encoders are equally good.": "A gap of 0.4 JOD fits these votes as well as a gap of 0 does.",
        "There is a 33% chance that they are equally good.": "The p-value assumes that they are equal, and gives "
        "the chance of a measured gap this large. It is not the chance that the assumption is true.",
    },
)

flagged_observer = Question(
    "One observer is flagged. Her votes are consistent with one another, but she loves the sharpened look that "
    "most people dislike. The study is meant to describe the general public. What should you do?",
    "Keep her, and report whether the conclusion changes without her.",
    "She did the task, and the public contains people like her. A flag says that someone is unusual; removal "
    "needs a reason to think that their votes do not measure what you asked.",
    {
        "Remove her, because her score is above 1.5.": "That limit also catches honest observers. Removing those "
        "who disagree stretches the scale and makes the public look more united than it is.",
        "Remove her if that makes the result significant.": "Then you have two tries at significance, and the "
        "p-value no longer means what it says. Fix the rule before seeing the result.",
    },
)
