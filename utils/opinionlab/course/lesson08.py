"""Field study 08, the listening study: its figures, widgets, exercises and questions."""

import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from opinionlab import ThinDataWarning, pairwise, ratings, theme
from opinionlab.arrays import Array
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore, slider

DISPUTED, LOUDSPEAKERS, HEADPHONES = "S17", "crowdmos2_ls", "crowdmos2_hp"
MOST_COPIES = 8
_SCALE = "Score (derived JOD, mean zero)"

# Resampling


def answers_of(
    drawn: Iterable[Hashable], votes: pairwise.Votes, rated: ratings.Ratings
) -> tuple[pairwise.Votes, ratings.Ratings]:
    """The votes and ratings of these listeners, each counted as often as the listener was drawn."""
    times = Counter(drawn)
    as_voter, as_rater = (np.array([times[name] for name in data.observers.tolist()]) for data in (votes, rated))
    rows = np.repeat(np.arange(len(rated.value)), as_rater[rated.observer])
    columns = {column: getattr(rated, column)[rows] for column in ("value", "item", "observer", "study")}
    return votes.reweighted(votes.count * as_voter[votes.observer]), replace(rated, **columns)


# Widgets


def explore_panels(fit: ratings.Unified, rated: ratings.Ratings) -> Interactive:
    means = {name: ratings.mos(panel).table for name, panel in rated.by_study().items()}
    return explore(
        partial(_draw_panel, fit=fit, means=means),
        panels=2,
        description="Left: one panel's mean ratings against the merged scale, with its line. Right: their distances "
        f"from that line, with 95% intervals for the means. The square is {DISPUTED}.",
        panel=choice("Panel", list(means), LOUDSPEAKERS),
    )


def _draw_panel(axes: Any, panel: str, fit: ratings.Unified, means: Mapping[Any, pd.DataFrame]) -> str:
    left, right = axes
    q, (a, b, _) = fit.scores, fit.studies.loc[panel]
    table = means[panel].loc[q.index]
    off_line = table[["score", "low", "high"]].sub(a * q + b, axis=0)
    ends = np.array([-1.3, 2.6])
    left.plot(ends, a * ends + b, **theme.line(theme.MODEL), linewidth=1.2)
    right.axhline(0, **theme.line(theme.MODEL), linewidth=1.2)
    for shown, role in [(q.index != DISPUTED, theme.MODEL), (q.index == DISPUTED, theme.RIVAL)]:
        left.plot(q[shown], table.score[shown], **theme.points(role))
        right.vlines(q[shown], off_line.low[shown], off_line.high[shown], color=role["color"], linewidth=1)
        right.plot(q[shown], off_line.score[shown], **theme.points(role))
    left.text(q[DISPUTED] - 0.12, table.score[DISPUTED] + 0.1, DISPUTED, color=theme.RED, ha="right")
    theme.label(left, _SCALE, "Mean rating", panel, xlim=(-1.4, 2.7), ylim=(1.7, 5.2))
    title = f"Misfit {fit.misfit[panel]:.1f}"
    theme.label(right, _SCALE, "Rating minus line (points)", title, xlim=(-1.4, 2.7), ylim=(-1, 1))
    return f"In {panel}, {DISPUTED} lies {off_line.score[DISPUTED]:+.2f} points from the line."


def with_copies(votes: pairwise.Votes, rated: ratings.Ratings, weight: float, copies: int) -> ratings.Unified:
    """The merged scale, had each loudspeaker listener come `copies` times."""
    frame = rated.to_frame()
    frame = frame.loc[frame.index.repeat(np.where(frame.study == LOUDSPEAKERS, copies, 1))]
    with warnings.catch_warnings(action="ignore", category=ThinDataWarning):  # The widget shows the misfit itself.
        return ratings.unify(votes, frame, weight)


def explore_recruitment(votes: pairwise.Votes, rated: ratings.Ratings, weight: float) -> Interactive:
    fits = [with_copies(votes, rated, weight, copies) for copies in range(MOST_COPIES + 1)]
    return explore(
        partial(_draw_recruitment, tables=[fit.table for fit in fits], misfits=[fit.misfit for fit in fits]),
        panels=2,
        description=f"Left: the merged score of {DISPUTED} with the model's 95% interval, up to the present setting. "
        "Right: each rating panel's misfit; the dotted line is 1.",
        copies=slider("Copies", 0, MOST_COPIES, 2),
    )


def _draw_recruitment(axes: Any, copies: int, tables: Sequence[pd.DataFrame], misfits: Sequence[pd.Series]) -> str:
    left, right = axes
    score, low, high = np.array([table.loc[DISPUTED] for table in tables[: copies + 1]]).T
    left.axhline(0, color=theme.GREY, linewidth=1)
    left.text(-0.2, 0.03, "average system", fontsize=9)
    left.vlines(range(copies + 1), low, high, color=theme.BLUE)
    left.plot(score, **theme.points(theme.MODEL))
    limits = {"xlim": (-0.4, MOST_COPIES + 0.4), "ylim": (-0.7, 0.5)}
    theme.label(left, "Copies of the loudspeaker panel", f"{DISPUTED} (derived JOD)", "", **limits)
    misfit = misfits[copies].reindex(misfits[1].index).fillna(0)
    bars = right.barh(theme.name_rows(right, misfit.index), misfit, height=0.6, color=theme.BLUE)
    right.bar_label(bars, [f"{value:.1f}" if value else "" for value in misfit], padding=5)
    right.axvline(1, **theme.line(theme.BASELINE))
    theme.label(right, "Misfit", xlim=(0, 60))
    place = list(tables[copies].index).index(DISPUTED) + 1
    return f"{DISPUTED} scores {score[-1]:z.2f} ({low[-1]:z.2f} to {high[-1]:z.2f}), and ranks {place} of 18."


# Figures


def plot_error_ratios(ratios: pd.DataFrame) -> None:
    """A row of systems for each analysis."""
    ax = theme.axes(height=2.4)
    rows, others = theme.name_rows(ax, ratios.columns), ratios.drop(DISPUTED)
    ax.axvline(1, **theme.line(theme.BASELINE))
    spread = rows + np.linspace(-0.2, 0.2, len(others))[:, None]  # So that no dot hides another.
    ax.plot(others.to_numpy().ravel(), spread.ravel(), **theme.points(theme.MODEL), ms=4)
    ax.plot(ratios.loc[DISPUTED], rows, **theme.points(theme.RIVAL))
    for row, ratio in zip(rows, ratios.loc[DISPUTED], strict=True):
        ax.text(ratio + 0.04, row, DISPUTED, color=theme.RED, va="center")
    theme.label(ax, "Bootstrap's standard error ÷ model's", title="Above 1, the model is too sure", xlim=(0.5, 2.2))
    describe("Median ratios, from the top row down: " + ", ".join(f"{ratio:.2f}" for ratio in ratios.median()) + ".")


def plot_finding(table: pd.DataFrame, own: pd.DataFrame) -> None:
    """The merged scale, with the scores that two of the panels would give on their own."""
    ax = theme.axes(width=6.8, height=5.6)
    rows = theme.name_rows(ax, table.index)
    row = list(table.index).index(DISPUTED)
    ax.axhspan(row - 0.5, row + 0.5, color=theme.PALE, alpha=0.6, linewidth=0)
    for edge in rows[1:] - 0.5:  # Lanes, so that a stray mark can be traced to its system.
        ax.axhline(edge, color=theme.PALE, linewidth=1, zorder=0)
    ax.axvline(0, color=theme.GREY, linewidth=1, zorder=1)
    ax.hlines(rows, table.low, table.high, color=theme.BLUE)
    ax.plot(table.score, rows, **theme.points(theme.MODEL), ms=4, label="all five panels, with 95% interval")
    for name, panel, role, shift in [
        ("headphones", HEADPHONES, theme.THIRD, -0.22),
        ("loudspeakers", LOUDSPEAKERS, theme.FOURTH, 0.22),
    ]:
        scores = own.loc[table.index, panel]
        ax.plot(scores, rows + shift, **theme.points(role), mfc="white", mew=1.4, ms=5, label=f"{name} (crowdmos2)")
    theme.label(ax, _SCALE)
    ax.legend(loc="lower right", frameon=True, framealpha=1)
    describe(
        "Eighteen speech systems, from four panels' ratings and comparisons derived from a fifth's. Bars come from "
        "resampling listeners within panels, and are not corrected for multiple comparisons. Open marks are one "
        f"headphone panel and the loudspeaker panel, each read off its own line. They are furthest apart on {DISPUTED}."
    )


# Exercises


def _derived_counts(M: Array, *, tie: float = 0.5, diagonal: bool = False) -> Array:
    C = (M[:, None] > M).sum(axis=2) + tie * (M[:, None] == M).sum(axis=2)
    return C if diagonal else C * (1 - np.eye(len(M)))


def _small_panel(rng: np.random.Generator) -> tuple[Array]:
    M = rng.integers(1, 6, (3, int(rng.integers(4, 7)))).astype(float)
    M[rng.integers(3), rng.integers(M.shape[1])] = np.nan
    return (M,)


derived_counts = Exercise(
    "08",
    "derived_counts",
    reference=_derived_counts,
    inputs=_small_panel,
    examples=[(np.array([[5.0, 2.0, 3.0], [4.0, 1.0, 3.0]]),), (np.array([[4.0, np.nan], [2.0, 3.0], [2.0, 1.0]]),)],
    hints=[
        "For one pair, `M[i] > M[j]` marks the listeners who put i higher. Any such test with NaN in it is False.",
        "Count the listeners with `M[i] > M[j]`, and add half of those with `M[i] == M[j]`. What if i is j?",
        "`(M[:, None] > M).sum(axis=2)` holds every pair's wins. Do the same for ties, then use `np.fill_diagonal`.",
    ],
    mistakes=[
        Mistake(partial(_derived_counts, tie=0), "The ties were dropped. Each is half a win for both sides."),
        Mistake(partial(_derived_counts, tie=1), "A tie became a whole win for both sides. Give each a half."),
        Mistake(partial(_derived_counts, diagonal=True), "Every system tied with itself. Set the diagonal to zero."),
        Mistake(lambda M: _derived_counts(M).T, "That is the transpose. The row's system is the winner."),
        Mistake(
            lambda M: _derived_counts(np.nan_to_num(M)),
            "NaN was treated as a low rating. A listener who did not rate both systems gives no vote on that pair.",
        ),
    ],
)


def _shares(weights: Array) -> Array:
    return weights / weights.sum()


def _some_panels(rng: np.random.Generator) -> tuple[Array, Array]:
    size = int(rng.integers(2, 5))
    return rng.integers(5, 60, size), rng.uniform(0.3, 2, size).round(1)


say = Exercise(
    "08",
    "say",
    reference=lambda listeners, c: _shares(listeners / c**2),
    inputs=_some_panels,
    examples=[(np.array([10, 20]), np.array([1.0, 2.0]))],
    hints=[
        "Subtract $b$ from a rating and divide by $a$, and it becomes an estimate in JOD. What is its noise now?",
        "One converted rating has standard deviation $c\\sigma$. What is the variance of the mean of a whole panel?",
        "That variance is $c^2\\sigma^2$ over the number of listeners. Invert it, and divide by the sum over panels.",
    ],
    mistakes=[
        Mistake(lambda listeners, c: _shares(listeners / c), "$c$ is a standard deviation. Weights need variances."),
        Mistake(lambda listeners, c: listeners / c**2, "Those are the right weights. Now make them add up to 1."),
        Mistake(lambda listeners, c: _shares(1 / c**2), "That is one listener's say. A larger panel has more."),
        Mistake(
            lambda listeners, c: _shares(np.sqrt(listeners) / c),
            "You weighted by one over the standard error. The weight is one over its square.",
        ),
    ],
)


def _panel_gap(
    first: Array, second: Array, *, centre: bool = True, ddof: int = 1, power: int = 2
) -> tuple[Array, Array]:
    means, errors = [], []
    for M in (first, second):
        leads = M - centre * M.mean(axis=0)
        means.append(leads.mean(axis=1))
        errors.append(leads.std(axis=1, ddof=ddof) / np.sqrt(M.shape[1]))
    return means[0] - means[1], (errors[0] ** power + errors[1] ** power) ** (1 / power)


def _two_panels(rng: np.random.Generator) -> tuple[Array, Array]:
    return rng.integers(1, 6, (3, 4)).astype(float), rng.integers(1, 6, (3, int(rng.integers(5, 7)))).astype(float)


panel_gap = Exercise(
    "08",
    "panel_gap",
    reference=_panel_gap,
    inputs=_two_panels,
    examples=[(np.array([[5.0, 4.0], [3.0, 4.0]]), np.array([[1.0, 2.0, 2.0], [3.0, 2.0, 3.0]]))],
    hints=[
        "A listener is a column. Subtracting each column's mean removes that listener's bias.",
        "In each panel, a row's mean has variance `row.var(ddof=1) / len(row)`. The panels are independent.",
        "The gap is the difference of the two panels' row means. Add their two variances, then take the square root.",
    ],
    mistakes=[
        Mistake(
            partial(_panel_gap, centre=False),
            "A kinder panel would show a gap on every system. Subtract each listener's own mean first.",
        ),
        Mistake(partial(_panel_gap, ddof=0), "The gaps are right. For the errors, use the divisor $n - 1$: `ddof=1`."),
        Mistake(partial(_panel_gap, power=1), "You added the standard errors. It is the variances that add."),
        Mistake(lambda first, second: _panel_gap(second, first), "The sign is reversed. Take first minus second."),
    ],
)

# Questions

kinder_listener = Question(
    "One listener in the paid panel becomes kinder, and turns every 1 into a 2 and every 2 into a 3, leaving "
    "the other ratings alone. What happens to that listener's derived votes?",
    "Some wins become ties, and none is reversed.",
    "The old 2s now equal the 3s, so those pairs tie. Derived votes ignore any change of habit that keeps distinct "
    "ratings distinct and in order, but they do depend on how finely a listener uses the scale.",
    {
        "Nothing, because comparisons are free of bias.": "That holds if every rating moves by the same amount. "
        "Follow a pair that was rated 3 and 2.",
        "The poor systems now beat some of the better ones.": "No rating has overtaken another. The most that an old "
        "2 can do is to draw level with a 3.",
    },
)

another_unit = Question(
    "Suppose that `crowdmos2_hp` had supplied the votes instead, derived from each listener's mean ratings over as "
    "many as 18 sentences. What would happen to the merged scale?",
    "It would keep its shape and become much longer.",
    "Means of many ratings are seldom in the wrong order, so the votes would be more lopsided, and lopsided votes "
    "mean long distances. The scale comes out more than twice as long. A JOD belongs to a kind of judgement.",
    {
        "Nothing much, because a JOD is always 75%.": "It is always 75% of the votes, but these would be different "
        "votes. Which is steadier, one rating or the mean of many?",
        "It would shrink, because that panel has fewer listeners.": "The number of listeners sets the error bars. "
        "The length of the scale comes from the share of votes that the better system wins.",
    },
)
