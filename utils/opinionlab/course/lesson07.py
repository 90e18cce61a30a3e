"""Lesson 07, merging studies: its simulated studies, figures, widgets, exercises and questions."""

import warnings
from collections.abc import Hashable
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection

from opinionlab import pairwise, ratings, theme
from opinionlab.arrays import Array, Seed
from opinionlab.errors import ThinDataWarning
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore, slider

# Simulated studies


class Studies(NamedTuple):
    truth: pd.Series
    votes: pairwise.Votes
    rated: ratings.Ratings


def two_studies(rng: Seed) -> Studies:
    """The toy: A2 is never compared, B3 is never rated, and three pairs cross between the studies."""
    generator = np.random.default_rng(rng)
    in_a, in_b = ["A1", "A2", "A3", "A4"], ["B1", "B2", "B3", "B4", "B5"]
    truth = pd.Series([-0.3, 0.5, 1.1, 1.9, -1.9, -1.3, -0.7, 0.0, 0.7], in_a + in_b)
    panels: dict[Hashable, ratings.Ratings] = {
        "A": ratings.simulate(truth[in_a], 4, a=2.2, b=3.4, c=0.5, scale=(0, 10), rng=generator),
        "B": ratings.simulate(truth[in_b].drop("B3"), 5, a=2.0, b=6.7, c=0.6, scale=(0, 10), rng=generator),
    }
    links = [("A1", "B4"), ("A3", "B5"), ("A1", "B5")]
    pairs = [*combinations(["A1", "A3", "A4"], 2), *combinations(in_b, 2), *links]
    return Studies(truth, pairwise.simulate(truth.drop("A2"), 10, pairs, rng=generator), ratings.combine(panels))


def _stretched(truth: pd.Series, generator: np.random.Generator, width: float | None = None) -> ratings.Ratings:
    """Fifteen raters who centre these items on 5, and spread them over `width` points or at 1.5 points a JOD."""
    a = 1.5 if width is None else width / float(np.ptp(truth))
    return ratings.simulate(truth, 15, a=a, b=5 - a * truth.mean(), rng=generator)


def five_studies(rng: Seed) -> Studies:
    """Ten items each, and no links. Only study A has comparisons."""
    generator = np.random.default_rng(rng)
    parts = {
        study: pd.Series(centre + np.linspace(-reach, reach, 10), [f"{study}{k}" for k in range(10)])
        for study, centre, reach in zip("ABCDE", [0, -1.2, 1.2, -0.6, 0.6], [1.5, 1, 1, 2, 1.5], strict=True)
    }
    rated = ratings.combine({study: _stretched(part, generator, 6) for study, part in parts.items()})
    votes = pairwise.simulate(parts["A"], 20, [(f"A{k}", f"A{k + 3}") for k in range(7)], rng=generator)
    return Studies(pd.concat(parts.values()), votes, rated)


def random_links(rated: ratings.Ratings, count: int, rng: np.random.Generator) -> list[tuple[str, str]]:
    """Pairs of items from different studies, which are named by an item's first letter."""
    across = [(left, right) for left, right in combinations(rated.items, 2) if left[0] != right[0]]
    return [across[k] for k in rng.choice(len(across), count, replace=False)]


def extreme_items(rated: ratings.Ratings, each: int) -> list[str]:
    """From every study `each` items: its lowest MOS, its highest, its second lowest, and so on."""
    chosen: list[str] = []
    for _, own in rated.to_frame().groupby("study"):
        ranked = own.groupby("item").rating.mean().sort_values().index
        chosen += [ranked[k // 2 if k % 2 == 0 else -1 - k // 2] for k in range(each)]
    return chosen


FAULTS = ["fading", "noise", "blur", "blocking"]
_DAMAGE = np.array([1.0, 2.0, 3.5, 5.0])
"""JOD lost to a full dose of each fault."""


def pictures(count: int, rng: np.random.Generator, speciality: str | None = None) -> tuple[pd.DataFrame, pd.Series]:
    """Features and true scores. Each picture has one main fault, at random unless given, and traces of the rest."""
    main = rng.integers(4, size=count) if speciality is None else np.full(count, FAULTS.index(speciality))
    doses = rng.uniform(0, 0.1, (count, 4))
    doses[np.arange(count), main] = rng.uniform(0, 1, count)
    return pd.DataFrame(doses, columns=FAULTS), pd.Series(rng.normal(-doses @ _DAMAGE, 0.25))


def four_laboratories(rng: np.random.Generator, alike: bool = False) -> tuple[pd.DataFrame, Studies]:
    """Twenty pictures each. If `alike`, all draw on every fault and share one line; if not, each has its own."""
    features, truths = [], []
    panels: dict[Hashable, ratings.Ratings] = {}
    for fault in FAULTS:
        doses, truth = pictures(20, rng, None if alike else fault)
        doses.index = truth.index = pd.Index([f"{fault} {k}" for k in range(20)])
        features.append(doses)
        truths.append(truth)
        panels[fault] = ratings.simulate(truth, 15, a=1.5, b=8, rng=rng) if alike else _stretched(truth, rng, 6)
    truth, rated = pd.concat(truths), ratings.combine(panels)
    return pd.concat(features), Studies(truth, pairwise.simulate(truth[extreme_items(rated, 2)], 20, rng=rng), rated)


def error_after_shift(scores: Any, truth: Any) -> float:
    """Root-mean-square error, once the two origins agree."""
    return float(np.std(scores - truth))


def error_after_line(scores: Any, truth: Any) -> float:
    """Root-mean-square error after the best possible change of origin and unit, for scores that are not in JOD."""
    return float(np.std(truth) * np.sqrt(1 - np.corrcoef(scores, truth)[0, 1] ** 2))


# Widgets


def link_error(votes: int) -> float:
    """The standard error, in JOD, of the gap between two evenly matched items."""
    return float(pairwise.SIGMA_DIFFERENCE * np.sqrt(np.pi / (2 * votes)))


def explore_two_links() -> Interactive:
    return explore(
        _draw_two_links,
        description="Each thin line converts the new study's MOS to JOD, as one simulated experiment would. It passes "
        "through two linked items, whose dots sit on bars of two standard errors. The dashed line is the truth.",
        apart=slider("Linked items apart (points)", 0.5, 4.0, 1.0, 0.5),
        votes=slider("Votes on each link", 10, 100, 20, 10),
    )


def _draw_two_links(ax: Any, apart: float, votes: int) -> str:
    error, linked = link_error(votes), np.array([-apart, apart]) / 2
    placed = linked + error * np.random.default_rng(0).normal(size=(40, 2))
    level, slope = placed.mean(axis=1, keepdims=True), np.diff(placed) / apart
    ends = level + slope * np.array([-2, 2])
    ax.add_collection(LineCollection([[(1, low), (5, high)] for low, high in ends], color=theme.SKY, linewidth=1))
    ax.plot([1, 5], [-2, 2], **theme.line(theme.TRUTH))
    ax.vlines(3 + linked, linked - 2 * error, linked + 2 * error, color=theme.BLUE, linewidth=3, zorder=3)
    ax.plot(3 + linked, linked, **theme.points(theme.MODEL), markersize=8)
    at_top = error * np.sqrt(1 / 2 + 8 / apart**2)
    title = f"Standard error at MOS 5: {at_top:.2f} JOD"
    theme.label(ax, "MOS in the new study", "Score (JOD)", title, xlim=(0.9, 5.1), ylim=(-5, 5))
    return (
        f"Links {apart:.1f} points apart, with {votes} votes each: the standard error is "
        f"{error / np.sqrt(2):.2f} JOD at MOS 3 and {at_top:.2f} JOD at MOS 5."
    )


def kind_panel(kindness: float, compared: int, rng: Seed, voters: int = 30) -> Studies:
    """Twelve items rated from 1 to 5 with b = `kindness`; the worst `compared` of them also meet in every pair."""
    generator, truth = np.random.default_rng(rng), pd.Series(np.linspace(-2, 2, 12))
    rated = ratings.simulate(truth, 30, a=0.9, b=kindness, c=0.6, scale=(1, 5), rng=generator)
    return Studies(truth, pairwise.simulate(truth[:compared], voters, rng=generator), rated)


def explore_ceiling() -> Interactive:
    return explore(
        _draw_ceiling,
        panels=2,
        description="Left: mean ratings against the merged scale, with the fitted line, as an experimenter sees them. "
        "Right: the merged scale against the truth, which only a simulation can show. Hollow items were not compared.",
        kindness=slider("Kindness of the panel, b", 3.0, 5.0, 5.0, 0.25),
        compared=choice("Items compared", {"all twelve": 12, "the worst five": 5}),
    )


@cache
def _ceiling_fit(kindness: float, compared: int) -> tuple[pd.Series, ratings.Unified]:
    truth, votes, rated = kind_panel(kindness, compared, rng=0)
    with warnings.catch_warnings(action="ignore", category=ThinDataWarning):  # The title reports the misfit.
        return truth, ratings.unify(votes, rated)


def _draw_ceiling(axes: Any, kindness: float, compared: int) -> str:
    seen, hidden = axes
    truth, merged = _ceiling_fit(kindness, compared)
    q, mos = merged.scores.to_numpy(), merged.mean_ratings.rating.to_numpy()
    (a, b, _), ends = merged.studies.iloc[0], np.array([-2.6, 2.6])
    seen.plot(ends, a * ends + b, **theme.line(theme.MODEL), linewidth=1.2)
    hidden.plot(ends, ends, **theme.line(theme.TRUTH), linewidth=1.2)
    for ax, x, y in [(seen, q, mos), (hidden, truth.to_numpy(), q)]:
        ax.plot(x[:compared], y[:compared], **theme.points(theme.MODEL))
        ax.plot(x[compared:], y[compared:], **theme.points(theme.MODEL), markerfacecolor="white")
    misfit, error = merged.misfit.iloc[0], error_after_shift(q, truth)
    theme.label(seen, "Merged score (JOD)", "MOS", f"Misfit {misfit:.1f}", xlim=ends, ylim=(1, 5.6))
    theme.label(hidden, "True score (JOD)", "Merged score (JOD)", f"Error {error:.2f} JOD", xlim=ends, ylim=ends)
    return f"With b = {kindness:.2f} and {compared} items compared: misfit {misfit:.1f}, error {error:.2f} JOD."


# Figures


def plot_blocks(votes: pairwise.Votes, rated: ratings.Ratings) -> None:
    left, right = plt.subplots(1, 2, figsize=(7.6, 3.6))[1]
    items = sorted({*votes.items, *rated.items})
    given = rated.matrix.reindex(items)
    counts = votes.matrix.reindex(index=items, columns=items, fill_value=0).to_numpy()
    counts = np.where(counts + counts.T > 0, counts, np.nan)
    # The shade starts above zero so that only a gap is white.
    theme.heat_map(left, given.to_numpy(), items, range(1, 10), "g", shade=given.to_numpy() + 2)
    theme.heat_map(right, counts, items, items, "g", shade=counts + 2)
    theme.label(left, "Rater (1–4 in study A, 5–9 in study B)", "Item", "Ratings, from 0 to 10")
    theme.label(right, "Loser", "Winner", "Votes, ten on each pair")
    for ax in (left, right):
        ax.axhline(3.5, color=theme.INK, linewidth=1)
        ax.axvline(3.5, color=theme.INK, linewidth=1)
    describe(
        "Each table has a block for study A and a block for study B. Row B3 has no ratings and row A2 has no votes. "
        "Only the votes on A1 against B4, A1 against B5 and A3 against B5 lie outside the blocks."
    )


def plot_four_scales(truth: pd.Series, mos: pd.Series, compared: pd.Series, merged: pd.Series) -> None:
    axes = plt.subplots(1, 4, figsize=(7.6, 3.2))[1]
    panels = [
        ("Truth", truth, theme.TRUTH),
        ("MOS", mos, theme.BASELINE),
        ("Comparisons alone", compared, theme.RIVAL),
        ("Merged", merged, theme.MODEL),
    ]
    order = truth.sort_values(ascending=False).index
    for ax, (title, scores, role) in zip(axes, panels, strict=True):
        rows, in_jod = theme.name_rows(ax, order), title != "MOS"
        if in_jod:
            ax.plot(truth[order], rows, **theme.line(theme.TRUTH), linewidth=1)
        ax.plot(scores.reindex(order), rows, **theme.points(role))
        for row in rows[~order.isin(scores.index)]:
            ax.text(0.04, row, "no score", transform=ax.get_yaxis_transform(), va="center", fontsize=9)
        theme.label(ax, "JOD" if in_jod else "Rating points", title=title, xlim=(-3, 3) if in_jod else (0, 10))
    describe(
        "Four scales, with the items in their true order and the truth as a dashed line. MOS zigzags between the "
        "studies and lacks B3. Comparisons alone lack A2. The merged scale has all nine items."
    )


def _error_rows(ax: Any, errors: pd.DataFrame, roles: list[dict[str, Any]]) -> None:
    """A row for each column of errors: its median, on a bar that holds the middle 80%."""
    low, middle, high = errors.quantile([0.1, 0.5, 0.9]).to_numpy()
    for row, role in zip(theme.name_rows(ax, errors.columns), roles, strict=True):
        ax.hlines(row, low[row], high[row], color=role["color"])
        ax.plot(middle[row], row, **theme.points(role))
        ax.text(middle[row], row - 0.17, f"{middle[row]:.2f}", ha="center", fontsize=9)
    ax.set_ylim(top=-0.7)


def plot_toy_errors(errors: pd.DataFrame) -> None:
    ax = theme.axes(height=2.2)
    _error_rows(ax, errors, [theme.BASELINE, theme.RIVAL, theme.MODEL])
    theme.label(ax, "Error (JOD): median and middle 80%", xlim=(0, 1))
    medians = ", ".join(f"{name} {value:.2f}" for name, value in errors.median().items())
    describe(f"Median errors in JOD over {len(errors)} simulations: {medians}.")


def plot_links(trials: pd.DataFrame) -> None:
    refusals, errors = plt.subplots(1, 2)[1]
    roles = [theme.BASELINE, theme.MODEL, theme.THIRD]
    for (plan, own), role in zip(trials.groupby("plan", sort=False), roles, strict=True):
        refused = own.error.isna().groupby(own.judgements).mean()
        # A ring leaves room for the marks of the curve that coincides with it.
        look = {**role, "markersize": 11, "markerfacecolor": "none"} if role is theme.MODEL else role
        refusals.plot(100 * refused, **look, label=plan)
        errors.plot(own.groupby("judgements").error.median().where(refused < 0.5), **look)
    spent = "Judgements spent on linking"
    shared: dict[str, Any] = {"xlim": (40, 840), "xticks": [80, 160, 320, 480, 800]}
    theme.label(refusals, spent, "Fits refused (%)", "Can the studies be placed?", ylim=(-5, 105), **shared)
    theme.label(errors, spent, "Median error (JOD)", "How well, if most fits succeed?", ylim=(0, 0.7), **shared)
    refusals.legend(loc="upper right", handlelength=3.5)
    describe(
        "With 80 judgements, every plan is refused. From 160 on, only random pairs are refused, and the other two "
        "curves coincide at zero. By 800 judgements all three errors are close together."
    )


def plot_metrics(specialised: pd.DataFrame, alike: pd.DataFrame) -> None:
    axes = plt.subplots(1, 2, sharey=True, figsize=(7.6, 3.4))[1]
    roles = [theme.FOURTH, theme.THIRD, theme.BASELINE, theme.RIVAL, theme.MODEL, theme.TRUTH]
    for ax, errors, title in zip(
        axes, [specialised, alike], ["Laboratories with a fault each", "Laboratories all alike"], strict=True
    ):
        _error_rows(ax, errors, roles)
        theme.label(ax, "Error on new pictures (JOD)", title=title, xlim=(0, 1.4), xticks=[0, 0.4, 0.8, 1.2])
    describe(
        "Medians and the middle 80% of simulations, by training scores. One study and pooled MOS do badly when each "
        "laboratory has its own fault, and the links alone when all are alike. The merged scale does well in both."
    )


# Exercises


def _line(compared: Array, mos: Array) -> Array:
    both = ~np.isnan(compared + mos)
    return np.polyfit(compared[both], mos[both], 1)


def _read_off(compared: Array, mos: Array) -> Array:
    a, b = _line(compared, mos)
    return (mos - b) / a


def _filled(compared: Array, guesses: Array) -> Array:
    return np.where(np.isnan(compared), guesses, compared)


def _study_with_gaps(rng: np.random.Generator) -> tuple[Array, Array]:
    compared = (np.linspace(-2, 2, 6) + rng.uniform(-0.3, 0.3, 6)).round(1)
    mos = (rng.uniform(1.3, 2) * compared + 5 + rng.uniform(-0.8, 0.8, 6)).round(1)
    gaps = rng.permutation(6)
    compared[gaps[:2]], mos[gaps[2]] = np.nan, np.nan
    return compared, mos


fill_gaps = Exercise(
    "07",
    "fill_gaps",
    reference=lambda compared, mos: _filled(compared, _read_off(compared, mos)),
    inputs=_study_with_gaps,
    examples=[(np.array([0.0, np.nan, 2.0, 0.7]), np.array([3.0, 6.0, 7.0, np.nan]))],
    hints=[
        "Only an item with both a score and a MOS can say anything about the line. `np.isnan` finds the others.",
        "`a, b = np.polyfit(x, y, 1)` fits $y = a x + b$. Here the score is $x$. Then solve $m = a q + b$ for $q$.",
        "Fit on `both = ~np.isnan(compared + mos)`. Return `np.where(np.isnan(compared), (mos - b) / a, compared)`.",
    ],
    mistakes=[
        Mistake(_read_off, "You read every item off the line. Those that have a score from comparisons keep it."),
        Mistake(
            lambda q, m: _filled(q, np.polyval(_line(q, m), m)),
            "The line turns a score into a rating. You have a rating, so run it backwards.",
        ),
        Mistake(
            lambda q, m: _filled(q, np.polyval(_line(m, q), m)),
            "You fitted scores to ratings, which gives a slightly different line. The model has the rating as $y$.",
        ),
        Mistake(
            lambda q, m: _filled(q, m / _line(q, m)[0] - _line(q, m)[1]),
            "Subtract $b$ before you divide by $a$: $b$ is in rating points.",
        ),
    ],
)


def _tilt(linked: Array, mos: float) -> float:
    return float((mos - linked.mean()) ** 2 / (len(linked) * linked.var()))


placement_error = Exercise(
    "07",
    "placement_error",
    reference=lambda linked, mos, e: e * np.sqrt(1 / len(linked) + _tilt(linked, mos)),
    inputs=lambda rng: (
        rng.choice(np.arange(2, 10) / 2, rng.integers(2, 5), replace=False),
        float(rng.choice([1.1, 2.2, 4.9])),
        int(rng.integers(2, 9)) / 10,
    ),
    examples=[(np.array([2.0, 4.0]), 5.0, 0.4), (np.array([1.0, 2.0, 3.0]), 2.0, 0.3)],
    hints=[
        "For independent $q_i$ of variance $e^2$, the variance of $\\sum_i w_i q_i$ is $e^2 \\sum_i w_i^2$.",
        "The weights are $w_i = 1/N + (m - \\bar m)(m_i - \\bar m)/D$. You may square and add them as they stand.",
        "With `x = linked - linked.mean()`, take `w = 1 / len(x) + (mos - linked.mean()) * x / (x @ x)`, "
        "and return `e * np.sqrt(w @ w)`.",
    ],
    mistakes=[
        Mistake(lambda m_i, m, e: e**2 * (1 / len(m_i) + _tilt(m_i, m)), "That is the variance. Take its square root."),
        Mistake(
            lambda m_i, m, e: e / np.sqrt(len(m_i)),
            "That is the error of the level alone. Away from the linked items' mean, the slope's error counts too.",
        ),
        Mistake(
            lambda m_i, m, e: e * np.sqrt(_tilt(m_i, m)), "That is the slope's part alone. The level is uncertain too."
        ),
        Mistake(
            lambda m_i, m, e: e * (np.sqrt(1 / len(m_i)) + np.sqrt(_tilt(m_i, m))),
            "You added two standard errors. It is their squares that add.",
        ),
        Mistake(
            lambda m_i, m, e: e * np.sqrt(1 / len(m_i) + len(m_i) * _tilt(m_i, m)),
            "$D$ is the sum of the squared deviations, not their mean.",
        ),
    ],
)


def _misfit(q: Array, M: Array, spent: int = 2, ddof: int = 1) -> float:
    mos = M.mean(axis=1)
    off_line = mos - np.polyval(np.polyfit(q, mos, 1), q)
    return float(off_line @ off_line / (len(q) - spent) / (M.var(axis=1, ddof=ddof).mean() / M.shape[1]))


def _small_panel(rng: np.random.Generator) -> tuple[Array, Array]:
    size = int(rng.integers(4, 6))
    return np.sort(rng.uniform(-2, 2, size)).round(2), rng.integers(1, 6, (size, 3)).astype(float)


misfit = Exercise(
    "07",
    "misfit",
    reference=_misfit,
    inputs=_small_panel,
    examples=[(np.arange(4.0), np.array([[1.0, 2.0], [3.0, 4.0], [4.0, 5.0], [5.0, 5.0]]))],
    hints=[
        "You need two estimates of the variance of a MOS: one from the line, and one from within the rows of `M`.",
        "Fit the row means on `q` with `np.polyfit`. Sum the squared residuals, and divide by $N - 2$.",
        "Divide that by `M.var(axis=1, ddof=1).mean() / n`, where `n = M.shape[1]` is the number of raters.",
    ],
    mistakes=[
        Mistake(
            lambda q, M: _misfit(q, M) / M.shape[1],
            "You compared the means' scatter with the noise of one rating. A mean of $n$ has $1/n$ of that variance.",
        ),
        Mistake(lambda q, M: _misfit(q, M, spent=0), "The line was fitted to these same means, so divide by $N - 2$."),
        Mistake(lambda q, M: _misfit(q, M, ddof=0), "`np.var` divides by $n$ unless you pass `ddof=1`."),
        Mistake(lambda q, M: np.sqrt(_misfit(q, M)), "That is a ratio of standard deviations. Return the variances'."),
    ],
)


def _train_metric(features: Array, scores: Array, new_features: Array) -> Array:
    centre = features.mean(axis=0)
    return (new_features - centre) @ np.linalg.lstsq(features - centre, scores)[0] + scores.mean()


train_metric = Exercise(
    "07",
    "train_metric",
    reference=_train_metric,
    inputs=lambda rng: (rng.random((5, 2)).round(2), rng.normal(2, 1, 5).round(1), rng.random((3, 2)).round(2)),
    examples=[(np.array([[0.0], [1.0], [2.0]]), np.array([3.0, 2.0, 1.0]), np.array([[0.5], [4.0]]))],
    hints=[
        "`np.linalg.lstsq(X, y)[0]` gives the weights $w$ that bring `X @ w` nearest to `y`. It has no intercept.",
        "An intercept is the weight of a feature that is always 1. The new pictures need that feature too.",
        "Fit on `np.column_stack([features, np.ones(len(features))])`, then return `new_features @ w[:-1] + w[-1]`.",
    ],
    mistakes=[
        Mistake(
            lambda X, y, new: new @ np.linalg.lstsq(X, y)[0],
            "There is no intercept, so a picture with no faults must score 0. But the scale's zero is arbitrary.",
        ),
        Mistake(lambda X, y, new: _train_metric(X, y, X), "Those predict the training pictures. Use `new_features`."),
        Mistake(
            lambda X, y, new: _train_metric(X, y, new) - _train_metric(X, y, 0 * new),
            "You fitted the intercept, but left it out of the predictions.",
        ),
    ],
)

# Questions

without_links = Question(
    "Suppose that the three links were lost, and each study made up for it with a million more votes and ratings "
    "of its own. What could you then say about A2 against B3?",
    "Nothing at all.",
    "Add any constant to all of A's scores, and lower A's $b$ to match. No vote and no rating changes its probability, "
    "so no amount of such data can choose the constant.",
    {
        "The gap, almost exactly, since both studies are in JOD.": "They would share a unit, but each would have "
        "its own zero.",
        "Which is better, though not by how much.": "Even the sign depends on where A's block lies relative to B's.",
        "The gap, because both used ratings from 0 to 10.": "The same labels do not make the same line. That is why "
        "each study has its own $a$ and $b$.",
    },
)

one_shared_item = Question(
    "A new study has ratings only. It includes one picture whose place on your scale is known exactly. "
    "What does that fix?",
    "One point on the study's line, but not its slope.",
    "An item rated one point higher could be 0.1 JOD better or 3 JOD better. A second placed item, of different "
    "quality, is needed to say which.",
    {
        "The whole line, if enough people rated that picture.": "More raters pin down the same point more tightly. "
        "The line can still turn about it.",
        "The slope, but not the level.": "A slope is a difference of ratings over a difference of scores, and one "
        "item has no differences.",
        "Nothing, because only comparisons can link studies.": "A shared item is a link, and an exact one: it is "
        "0 JOD from itself.",
    },
)

quiet_misfit = Question(
    "A colleague linked a study of 100 items through its best item and its worst, and compared no others. The "
    "misfit is well under 1. What does that say about the straight line?",
    "Almost nothing: the data had no way to contradict it.",
    "Two points always lie on a line, and the other 98 scores were read off that line. To test it, link some items "
    "in the middle too.",
    {
        "It is confirmed, since 100 items lie on it.": "The scores of 98 of them came from the line itself.",
        "It is safe, since nothing is extrapolated.": "Links at the ends guard against a wrong slope. The curve "
        "between them can still bow.",
        "It is wrong, since the misfit should be 1.": "A bend raises the misfit. A low one is no evidence of a bend.",
    },
)
