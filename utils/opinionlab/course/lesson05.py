"""Lesson 05, opinion scores: its figures, widgets, exercises and questions."""

import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from PIL import ImageOps
from scipy.special import ndtri, stdtrit
from scipy.stats import binom

from opinionlab import datasets, pairwise, ratings, theme
from opinionlab.arrays import Array
from opinionlab.datasets.offline import PHOTOGRAPHS
from opinionlab.datasets.stimuli import VERSIONS
from opinionlab.errors import ThinDataWarning
from opinionlab.notebook import (
    Exercise,
    Experiment,
    Interactive,
    Mistake,
    Question,
    Trial,
    choice,
    close,
    describe,
    explore,
    slider,
)

WORDS = ("Bad", "Poor", "Fair", "Good", "Excellent")
TRUTH = np.linspace(1.5, 4.5, 30)
RATERS = 20
METHODS = {"MOS": theme.BASELINE, "screened MOS": theme.RIVAL, "subject model": theme.MODEL}
_PANELS_DRAWN, _MOST_RATERS = 50, 40

# Tables and simulated panels


def five_raters() -> pd.DataFrame:
    """The made-up table that opens the lesson."""
    columns = {
        "Ana": [5, 5, 4, 4, 4, 3],
        "Ben": [4, 3, 2, 2, 2, 1],
        "Cyrus": [5, 4, 4, 3, 3, 2],
        "Dee": [4, 4, 3, 4, 3, 2],
        "Eve": [2, 5, 1, 4, 1, 5],
    }
    return pd.DataFrame(columns, index=list(VERSIONS))


def simulate_panel(careless: int = 0, habit: str = "random", rng: int = 0) -> Array:
    """Items by raters. The first `careless` raters press buttons at "random", or always press "fair"."""
    generator = np.random.default_rng(rng)
    bias, inconsistency = generator.normal(0, 0.4, RATERS), generator.uniform(0.4, 0.8, RATERS)
    panel = ratings.simulate(TRUTH, RATERS, bias=bias, inconsistency=inconsistency, scale=(1, 5), rng=generator)
    M = panel.matrix.to_numpy(copy=True)
    presses = {"random": generator.integers(1, 6, M.shape), "fair": np.full(M.shape, 3)}[habit]
    M[:, :careless] = presses[:, :careless]
    return M


# Widgets


def rating_experiment() -> Experiment:
    rng, trials = np.random.default_rng(5), []
    for photograph in PHOTOGRAPHS:
        pictures = datasets.distorted_photographs(photograph)
        for k in rng.permutation(len(VERSIONS)):
            # A neutral surround, wide enough for five buttons beneath it.
            framed = ImageOps.expand(pictures[VERSIONS[k]], (120, 12), "#808080")
            trials.append(Trial([framed], {"photograph": photograph, "item": VERSIONS[k]}))
    return Experiment(
        "How good is the quality of this picture?",
        trials,
        {f"{points} {word}": points for points, word in enumerate(WORDS, 1)},
        "rating",
        _draw_own_ratings,
        "my_ratings.csv",
        "One copy of a photograph at a time. After the last, your ratings take its place.",
    )


def _own_scale() -> pd.Series | None:
    """The learner's scale from lesson 01, if that experiment was finished in this folder."""
    file = Path("my_comparisons.csv")
    try:
        answers = pd.read_csv(file)
        if len(answers) < len(VERSIONS) * (len(VERSIONS) - 1):
            return None
        with warnings.catch_warnings(action="ignore", category=ThinDataWarning):
            return pairwise.thurstone(answers, anchor="original").scores[list(VERSIONS)]
    except (OSError, ValueError, KeyError):
        return None


def _draw_own_ratings(axes: Any, answers: pd.DataFrame) -> str:
    given = answers.pivot(index="item", columns="photograph", values="rating")
    given = given.loc[given.mean(axis=1).sort_values(ascending=False, kind="stable").index]
    rows = theme.name_rows(axes[0], given.index)
    for photograph, role, offset in zip(PHOTOGRAPHS, theme.SERIES, (-0.12, 0.12), strict=False):
        axes[0].plot(given[photograph], rows + offset, **theme.points(role))
    theme.label(axes[0], "Rating", title="Your ratings (● cat, ■ coffee)", xlim=(0.6, 5.4), xticks=range(1, 6))
    if (scale := _own_scale()) is None:
        axes[1].bar(WORDS, np.bincount(answers.rating, minlength=6)[1:], color=theme.BLUE)
        theme.label(axes[1], "", "Times pressed", "Your use of the buttons", yticks=range(0, 13, 2))
    else:
        theme.dot_plot(axes[1], given.index, scale[given.index].to_numpy())
        theme.label(axes[1], "Score (JOD, original at 0)", title="Your comparisons in lesson 01")
    changed = (given.nunique(axis=1) > 1).sum()
    return f"Your mean rating is {answers.rating.mean():.1f}. On {changed} of the 6 versions, your two ratings differ."


def explore_intervals() -> Interactive:
    return explore(
        _draw_intervals,
        description="Each upright bar is one simulated panel's 95% interval, and the dashed line is the true mean. "
        "A square marks a panel whose interval misses it.",
        mean=slider("True mean rating", 1.1, 4.9, 3.2, 0.1),
        raters=slider("Raters", 3, _MOST_RATERS, 8),
    )


@cache
def _luck() -> Array:
    return np.random.default_rng(2).random((2000, _MOST_RATERS))


def simulated_intervals(mean: float, raters: int) -> tuple[Array, Array]:
    """The intervals of 2,000 panels. A rating is 1 plus a binomial count, which has exactly this mean."""
    steps = binom.cdf(np.arange(4), 4, (mean - 1) / 4)
    return _mos_interval(1.0 + np.searchsorted(steps, _luck()[:, :raters]))


def _draw_intervals(ax: Any, mean: float, raters: int) -> str:
    low, high = simulated_intervals(mean, raters)
    covers = (low <= mean + 1e-9) & (mean - 1e-9 <= high)
    for wanted, role in [(True, theme.MODEL), (False, theme.RIVAL)]:
        shown = np.flatnonzero(covers[:_PANELS_DRAWN] == wanted)
        ax.vlines(shown + 1, low[shown], high[shown], color=role["color"], linewidth=1.2)
        ax.plot(shown + 1, (low + high)[shown] / 2, **theme.points(role), markersize=3 if wanted else 6)
    ax.axhline(mean, **theme.line(theme.TRUTH), linewidth=1.2)
    title = f"{covers.mean():.0%} of 2,000 intervals contain the true mean"
    theme.label(ax, "The first 50 panels", "MOS", title, xlim=(0, 51), ylim=(0.4, 5.6), yticks=range(1, 6))
    return (
        f"With {raters} raters and a true mean of {mean:.1f}, the average interval is "
        f"±{(high - low).mean() / 2:.2f}, and {covers.mean():.0%} of intervals contain the truth."
    )


def explore_careless() -> Interactive:
    return explore(
        _draw_careless,
        panels=2,
        widths=(3, 2),
        description="Left: each rater's share of the weight in the subject model. The careless are in the shaded "
        "band, and an open square marks anyone whom screening rejects. Right: the error of each method's scores.",
        careless=slider("Careless raters", 0, 10, 4),
        habit=choice("They press", {"any button at random": "random", "Fair every time": "fair"}),
    )


def _draw_careless(axes: Any, careless: int, habit: str) -> str:
    rated = ratings.read(simulate_panel(careless, habit, rng=1))
    screening, model = ratings.screen(rated), ratings.subject_model(rated)
    weight = model.inconsistency.to_numpy() ** -2
    share, rejected = 100 * weight / weight.sum(), np.flatnonzero(screening.observers.rejected)
    axes[0].axvspan(-0.5, careless - 0.5, color=theme.PALE, linewidth=0)
    axes[0].vlines(np.arange(RATERS), 0, share, color=theme.BLUE, linewidth=7)
    axes[0].plot(rejected, share[rejected] + 2.5, **theme.points(theme.RIVAL), fillstyle="none", mew=1.5)
    title = f"The careless hold {share[:careless].sum():.0f}% of the weight"
    theme.label(axes[0], "Rater", "Weight (%)", title, xlim=(-0.6, 19.6), ylim=(0, 32), xticks=[0, 5, 10, 15])
    errors = [np.std(fit.scores.to_numpy() - TRUTH) for fit in (ratings.mos(rated), ratings.mos(screening.kept), model)]
    for row, error, role in zip(theme.name_rows(axes[1], METHODS), errors, METHODS.values(), strict=True):
        axes[1].plot([0, error], [row, row], **role, markevery=[1])
    theme.label(axes[1], "Error (rating points)", xlim=(0, 1))
    caught = (rejected < careless).sum()
    return (
        f"Screening rejects {caught} careless and {len(rejected) - caught} attentive raters. The error is "
        f"{errors[0]:.2f} for the MOS, {errors[1]:.2f} after screening, and {errors[2]:.2f} for the subject model."
    )


# Figures


def plot_contest(errors: dict[str, pd.DataFrame]) -> None:
    ax = theme.axes(width=7.2, height=3.6)
    rows = theme.name_rows(ax, errors)
    for offset, (method, role) in zip((-0.22, 0, 0.22), METHODS.items(), strict=True):
        low, middle, high = np.transpose([table[method].quantile([0.05, 0.5, 0.95]) for table in errors.values()])
        ax.hlines(rows + offset, low, high, color=role["color"])
        ax.plot(middle, rows + offset, **theme.points(role), label=method)
    ax.hlines(rows[1:] - 0.5, 0, 1, color=theme.PALE, linewidth=1)
    theme.label(ax, "Error (rating points): median, and 90% of panels", xlim=(0, 1))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    describe(
        "The methods tie on attentive raters. The subject model is best against random presses and against "
        "four raters who always press Fair, and by far the worst against eight."
    )


def plot_listeners(listeners: ratings.Ratings) -> None:
    systems, people = plt.subplots(1, 2, figsize=(7.6, 4.0))[1]
    ratings.mos(listeners).plot(systems)
    theme.label(systems, "MOS, with 95% interval", title="The systems", xlim=(1, 5.1))
    observers = ratings.subject_model(listeners).observers
    rejected = observers.index.isin(ratings.screen(listeners).rejected)
    looks = [("kept", ~rejected, theme.MODEL, "none"), ("rejected by screening", rejected, theme.RIVAL, "full")]
    for name, group, role, fill in looks:
        bias, inconsistency = observers.bias[group], observers.inconsistency[group]
        people.plot(bias, inconsistency, **theme.points(role), fillstyle=fill, label=name)
    theme.label(people, "Bias (rating points)", "Inconsistency (rating points)", "The listeners", ylim=(0, 1.5))
    people.legend(loc="lower right")
    describe(
        "One system is near 5 and most lie between 2 and 3. The listeners form one cloud, with nobody far from it."
    )


# Exercises


def _mos_interval(
    M: Array, *, ddof: int = 1, root: bool = True, gaps: bool = True, multiplier: Callable[[Array], Any] | None = None
) -> tuple[Array, Array]:
    """The right answer by default; each keyword switches on one mistake."""
    n = (~np.isnan(M)).sum(axis=1) if gaps else np.full(len(M), M.shape[1])
    sizes, which = np.unique(n, return_inverse=True)
    t = stdtrit(sizes - 1, 0.975)[which] if multiplier is None else multiplier(n)
    reach = t * np.nanstd(M, axis=1, ddof=ddof) / (np.sqrt(n) if root else 1)
    return np.nanmean(M, axis=1) - reach, np.nanmean(M, axis=1) + reach


def _table_with_gaps(rng: np.random.Generator, items: int = 5, raters: int = 4) -> Array:
    M = (rng.uniform(2, 4, (items, 1)) + rng.uniform(-1, 1, (items, raters))).round(1)
    M[rng.choice(items, 2, replace=False), rng.choice(raters, 2, replace=False)] = np.nan
    return M


def _scores_for(rng: np.random.Generator) -> tuple[Array, Array]:
    return _table_with_gaps(rng), rng.uniform(2, 4, 5).round(2)


mos_interval = Exercise(
    "05",
    "mos_interval",
    reference=_mos_interval,
    inputs=lambda rng: (_table_with_gaps(rng, items=3, raters=5),),
    examples=[(np.array([[3.0, 4, 5, 4], [1, 2, 3, np.nan]]),)],
    hints=[
        "You need three numbers for each row: its mean, its standard deviation, and how many ratings it really has.",
        "`np.nanmean` and `np.nanstd` skip blanks, and `(~np.isnan(M)).sum(axis=1)` counts what is left. "
        "A 95% interval leaves 2.5% in each tail.",
        "With `n` for the counts, the reach on each side is "
        "`student.ppf(0.975, n - 1) * np.nanstd(M, axis=1, ddof=1) / np.sqrt(n)`.",
    ],
    mistakes=[
        Mistake(partial(_mos_interval, ddof=0), "numpy divides the squared deviations by $n$ unless you say `ddof=1`."),
        Mistake(
            partial(_mos_interval, root=False),
            "That is the spread of single ratings. Their mean is steadier, by a factor of $\\sqrt{n}$.",
        ),
        Mistake(partial(_mos_interval, gaps=False), "You counted the blanks as ratings. Each item has its own $n$."),
        Mistake(
            partial(_mos_interval, multiplier=lambda n: 1.96),
            "1.96 is for a known standard deviation. Yours is estimated from a few ratings, so use `student.ppf`.",
        ),
        Mistake(
            partial(_mos_interval, multiplier=lambda n: ndtri(0.975)),
            "The normal quantile is too small for so few ratings. Use `student.ppf`.",
        ),
        Mistake(
            partial(_mos_interval, multiplier=lambda n: stdtrit(n - 1, 0.95)),
            "That leaves 5% in each tail, which makes a 90% interval.",
        ),
        Mistake(
            partial(_mos_interval, multiplier=lambda n: stdtrit(n, 0.975)),
            "There are $n - 1$ degrees of freedom, because one went on the mean.",
        ),
    ],
)


def _describe_raters(M: Array, psi: Array) -> tuple[Array, Array]:
    return np.nanmean(M - psi[:, None], axis=0), np.nanstd(M - psi[:, None], axis=0)


def _with_spread(spread: Callable[[Array, Array], Array]) -> Callable[[Array, Array], tuple[Array, Array]]:
    return lambda M, psi: (_describe_raters(M, psi)[0], spread(M, M - psi[:, None]))


describe_raters = Exercise(
    "05",
    "describe_raters",
    reference=_describe_raters,
    inputs=_scores_for,
    examples=[(np.array([[5.0, 2], [4, 4], [3, np.nan]]), np.array([4.0, 3, 2]))],
    hints=[
        "Make the table of each rating minus its item's score. Everything about one rater is in one column of it.",
        "`M - psi[:, None]` subtracts a score from each row. Which two summaries of a column do the formulas describe?",
        "Return `np.nanmean` and `np.nanstd` of that table, both with `axis=0`. `nanstd` removes the bias for you.",
    ],
    mistakes=[
        Mistake(
            _with_spread(lambda M, offsets: np.nanvar(offsets, axis=0)),
            "Your second array is $v^2$. Take its square root.",
        ),
        Mistake(
            _with_spread(lambda M, offsets: np.sqrt(np.nanmean(offsets**2, axis=0))),
            "The bias is still in your residuals, so a steadily harsh rater looks erratic. Subtract it first.",
        ),
        Mistake(
            _with_spread(lambda M, offsets: np.nanstd(M, axis=0)),
            "That is the spread of the ratings, much of which is real differences between items. Use the residuals.",
        ),
        Mistake(
            _with_spread(lambda M, offsets: np.nanstd(offsets, axis=0, ddof=1)),
            "Maximum likelihood divides by the number of ratings, not by one fewer.",
        ),
        Mistake(
            lambda M, psi: (np.nanmean(M, axis=0) - psi.mean(), _describe_raters(M, psi)[1]),
            "Compare a rater with the scores of the items that they rated, not with the mean of all the scores.",
        ),
        Mistake(
            lambda M, psi: _describe_raters(-M, -psi), "The bias has the wrong sign. A kind rater's should be positive."
        ),
    ],
)


def _rescore(M: Array, b: Array, v: Array) -> Array:
    return np.nansum((M - b) / v**2, axis=1) / (~np.isnan(M) / v**2).sum(axis=1)


rescore = Exercise(
    "05",
    "rescore",
    reference=_rescore,
    inputs=lambda rng: (_table_with_gaps(rng), rng.uniform(-1, 1, 4).round(1), rng.uniform(0.3, 1.5, 4).round(2)),
    examples=[(np.array([[5.0, 2], [np.nan, 3]]), np.array([1.0, -1]), np.array([0.5, 1]))],
    hints=[
        "Both sums in the formula run over the raters who rated that item, so each row has its own total weight.",
        "Make a table of weights as large as `M`, holding $1/v_k^2$ where there is a rating and 0 in the blanks.",
        "With `w = ~np.isnan(M) / v**2`, divide `np.nansum(w * (M - b), axis=1)` by `w.sum(axis=1)`.",
    ],
    mistakes=[
        Mistake(
            lambda M, b, v: np.nansum((M - b) / v**2, axis=1) / (v**-2).sum(),
            "A rater who skipped an item is still in its denominator, as though they had rated it 0.",
        ),
        Mistake(lambda M, b, v: _rescore(M, b, np.sqrt(v)), "You weighted by $1/v$. The weight is $1/v^2$."),
        Mistake(lambda M, b, v: _rescore(M, b, 1 / v), "Your weights favour the erratic. Divide by $v^2$."),
        Mistake(lambda M, b, v: _rescore(M, 0 * b, v), "Take each rater's bias off their ratings before averaging."),
        Mistake(lambda M, b, v: _rescore(M, -b, v), "You added the bias. A kind rater's ratings must come down."),
        Mistake(
            lambda M, b, v: ((M - b) / v**2).sum(axis=1) / (v**-2).sum(),
            "A blank has turned its whole row into NaN. Leave it out of both sums.",
        ),
    ],
)


def _alternate(M: Array, rounds: int, shift: int = 1) -> Array:
    psi = np.nanmean(M, axis=1)
    for _ in range(rounds):
        psi = _rescore(M, *_describe_raters(M, psi))
    return psi + shift * _describe_raters(M, psi)[0].mean()


def _shifted_by_stale_biases(M: Array, rounds: int) -> Array:
    b, v = _describe_raters(M, _alternate(M, rounds - 1, shift=0))
    return _rescore(M, b, v) + b.mean()


alternate = Exercise(
    "05",
    "alternate",
    reference=_alternate,
    inputs=lambda rng: (_table_with_gaps(rng, items=7), int(rng.integers(2, 4))),
    hints=[
        "Each round hands the latest scores to `describe_raters`, and its two results to `rescore`.",
        "After the loop, find the biases that go with the final scores. If they average 0.1, they must all fall by "
        "0.1. What must the scores do so that every $\\psi_i + b_k$ stays the same?",
        "Start with `psi = np.nanmean(M, axis=1)`. Repeat `psi = rescore(M, *describe_raters(M, psi))`. "
        "Then add the mean of `describe_raters(M, psi)[0]` to `psi`.",
    ],
    same=partial(close, tolerance=1e-5),
    mistakes=[
        Mistake(
            partial(_alternate, shift=0),
            "The spacing is right, but the biases that go with these scores do not average zero. Move the origin.",
        ),
        Mistake(
            partial(_alternate, shift=-1),
            "You moved the origin the wrong way. What is taken from the biases must be added to the scores.",
        ),
        Mistake(
            _shifted_by_stale_biases,
            "Very nearly. You shifted by the biases from before the last `rescore`. Describe the raters once more, "
            "from the final scores.",
        ),
        Mistake(
            lambda M, rounds: _alternate(M, 1),
            "That is the result of one round. Each round must describe the raters afresh, from the latest scores.",
        ),
    ],
)

# Questions

two_fours = Question(
    "One study gives its best video codec a MOS of 4.2. Another, with other videos and other raters, gives its best "
    "3.8. Both intervals are ±0.1. Which codec is better?",
    "These numbers cannot say.",
    "Raters stretch the five words over the range that they are shown, so the same codec scores higher in poor "
    "company. The intervals allow for drawing other raters into the same study, and for nothing else.",
    {
        "The first, since the intervals do not overlap.": "That would be good evidence within one study. Neither "
        "interval knows that Good may have meant something else in the other room.",
        "The first, but only by 0.4 JOD.": "A rating point is not a JOD. Nothing ties it to a share of votes, and "
        "its size changes from study to study.",
    },
)

split_sessions = Question(
    "To save time, half of your raters see only the better items and half see only the worse. You turn each "
    "rater's ratings into z-scores and average them. What happens?",
    "The better and the worse items come out about equally good.",
    "Every rater's z-scores average zero, so both halves of the items average zero. A rater who saw good items "
    "cannot be told from a kind one. No correction can separate the two unless the groups share some items.",
    {
        "The biases go, and the gap between the halves stays.": "A rater's mean holds their bias and also the "
        "quality of what they saw. Subtracting it removes both.",
        "The gap between the halves is exaggerated.": "Gaps within each half are stretched. But work out the mean "
        "z-score of each half.",
    },
)

harsh_but_steady = Question(
    "A rater is always exactly one point below the rest of the panel. How do the two methods treat them?",
    "Screening keeps them, and the subject model gives them a very large weight.",
    "Any far ratings are all on one side, so their imbalance spares them. The model puts the whole point into "
    "their bias, which leaves almost no residual. Harshness costs nothing once it is known.",
    {
        "Screening rejects them, and the subject model gives them little weight.": "Both methods look for "
        "unpredictability, and this is the most predictable rater on the panel.",
        "Screening keeps them, and the subject model gives them little weight.": "The weight depends on the "
        "residuals after the bias is removed. How large are those?",
        "Screening rejects them, and the subject model gives them a very large weight.": "Screening needs far "
        "ratings on both sides of the panel. Here $P = 0$, so the imbalance is 1 if anything is far at all.",
    },
)
