"""Lesson 17, label distributions: its figures, widgets, exercises and questions."""

from functools import cache
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.special import rel_entr, softmax

from opinionlab import datasets, ldl, theme
from opinionlab.arrays import Array
from opinionlab.ldl.catalogue import MeasureClusters
from opinionlab.ldl.measures import SIMILARITIES, SIX
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore, slider

LABELS = ["negative", "neutral", "positive"]
SENTENCES = {
    "A": "@anonymous Thank you - hopefully this one won't time out on me.",
    "B": "@anonymous what time is a good time to call tomorrow?",
    "C": "Details on our Halloween Party this year! http://url_removed",
    "D": "Work again.  Ugh, does it ever stop?",
}
CORNERS = np.array([[0, 0], [0.5, np.sqrt(3) / 2], [1, 0]])
NAMES = {name: "KL" if name == "kl" else name.capitalize() for name in SIX}

# Data


def _three_counts(counts: Array, ratings: Array) -> Array:
    return counts @ (np.sign(ratings)[:, None] == [-1, 0, 1])


def sentiment_counts() -> pd.DataFrame:
    """How many raters put each sentence below zero, at zero and above zero."""
    rated = datasets.rated_sentences()
    return pd.DataFrame(_three_counts(rated.to_numpy(), rated.columns.to_numpy()), rated.index, LABELS)


def two_panels(counts: pd.DataFrame, rng: int) -> tuple[Array, Array]:
    """For each sentence that has enough ratings, the counts of two sets of 20 that share none."""
    generator, pool = np.random.default_rng(rng), counts[counts.sum(axis=1) >= 40].to_numpy()
    first = np.array([generator.multivariate_hypergeometric(row, 20) for row in pool])
    return first, np.array([generator.multivariate_hypergeometric(row, 20) for row in pool - first])


def experiments(design: str, rng: int) -> pd.DataFrame:
    """Thirty simulated experiments, a row each, scored by all 41 measures. The design is "pairs" or "data sets"."""
    generator, rows = np.random.default_rng(rng), []
    for _ in range(30):
        if design == "pairs":
            true, predicted = generator.dirichlet(np.ones(5), (2, 1))
        else:
            true = generator.dirichlet(np.full(generator.integers(2, 19), generator.uniform(1, 10)), 100)
            noise = generator.normal(0, generator.uniform(0.1, 1), true.shape)
            predicted = softmax(np.log(true) + noise, axis=1)
        rows.append(ldl.all_measures(true, predicted))
    return pd.DataFrame(rows)


# Figures


def _triangle(ax: Any) -> None:
    ax.plot(*CORNERS[[0, 1, 2, 0]].T, color=theme.GREY, linewidth=1)
    for name, x, y in zip(LABELS, [0, 0.5, 1], [-0.09, 0.9, -0.09], strict=True):
        ax.text(x, y, name, ha="center")
    ax.set(xlim=(-0.15, 1.15), ylim=(-0.12, 0.98), aspect="equal", xticks=[], yticks=[])
    ax.spines[:].set_visible(False)


def plot_four_sentences(rated: pd.DataFrame) -> None:
    axes = plt.subplots(2, 2, figsize=(7.6, 4), sharex=True, sharey=True)[1]
    for ax, (letter, text) in zip(axes.flat, SENTENCES.items(), strict=True):
        counts = rated.loc[text]
        ax.bar(counts.index, counts, color=theme.BLUE)
        words = " ".join(text.replace("@anonymous", "").replace("http://url_removed", "").split())
        ax.set_title(fill(f"{letter}: “{words}”", 48), fontsize=9)
        mean = f"{np.average(counts.index, weights=counts):.2f}".replace("-", "−")
        ax.text(4.4, 17, f"mean {mean}", ha="right")
        ax.set(xticks=counts.index, yticks=[0, 10, 20], ylim=(0, 20))
    for ax in axes[1]:
        ax.set_xlabel("Rating")
    for ax in axes[:, 0]:
        ax.set_ylabel("Raters")
    describe(
        "Four histograms of 20 ratings. A, a guarded thank-you, splits to both sides of zero. B, a plain question, "
        "piles up at zero. C, a party notice, is neutral or positive. D, a complaint about work, is all negative."
    )


def plot_simplex(D: pd.DataFrame) -> None:
    ax = theme.axes(width=5.4, height=4.4)
    _triangle(ax)
    places, copies = np.unique(D.to_numpy().round(6), axis=0, return_counts=True)
    x, y = (places @ CORNERS).T
    ax.scatter(x, y, s=1.5 * copies, color=theme.BLUE, alpha=0.45, linewidths=0)
    for letter, text in SENTENCES.items():
        x, y = D.loc[text].to_numpy() @ CORNERS
        ax.plot(x, y, **theme.points(theme.RIVAL))
        ax.text(x + 0.025, y + 0.025, letter, weight="bold", bbox={"color": "white", "alpha": 0.8, "pad": 1})
    ax.plot(*(D.mean().to_numpy() @ CORNERS), **theme.points(theme.BASELINE), ms=10, label="mean distribution")
    ax.legend(loc="upper right")
    describe("A disc's area counts the sentences at that point. Most lie on the two upper edges or at a corner.")


def plot_tree(tree: MeasureClusters) -> None:
    ax = tree.plot()
    for name in ax.get_yticklabels():
        name.set_fontweight("bold" if name.get_text() in SIX else "normal")
    describe(
        "A tree of the 41 measures, with the usual six in bold. Cut at the dotted line, 0.1, it leaves Chebyshev, "
        "cosine and intersection in one cluster, Clark and Canberra in another, and KL alone."
    )


# Widgets


def explore_panel() -> Interactive:
    return explore(
        _draw_panel,
        panels=2,
        widths=[4, 3],
        description="Left: the true distribution (cross) and what 300 simulated panels found; squares are panels "
        "with a degree of zero. Right: how far those panels are from the truth.",
        raters=slider("Raters", 5, 200, 20, 5),
        negative=slider("True degree of negative", 0.01, 0.3, 0.05, 0.01),
    )


def _draw_panel(axes: Any, raters: int, negative: float) -> str:
    truth = np.array([negative, (1 - negative) / 2, (1 - negative) / 2])
    # Every setting reuses the same draws, so that a larger panel is the smaller one with more people in it.
    draws = np.random.default_rng(0).random((300, 200))[:, :raters]
    found = np.diff([(draws < edge).mean(axis=1) for edge in [0, *truth.cumsum()[:2], 1]], axis=0).T
    has_zero, errors = (found == 0).any(axis=1), np.abs(found - truth).max(axis=1)
    _triangle(axes[0])
    for rows, role, size in [(~has_zero, theme.MODEL, 3), (has_zero, theme.RIVAL, 5)]:
        axes[0].plot(*(found[rows] @ CORNERS).T, **theme.points(role), markersize=size, alpha=0.6)
    axes[0].plot(*(truth @ CORNERS), **theme.points(theme.TRUTH), markersize=9, markeredgewidth=2)
    heights, edges = np.histogram(errors.round(9), np.linspace(0, 0.7, 15))
    axes[1].stairs(heights / 3, edges, fill=True, color=theme.BLUE)
    title = f"{has_zero.mean():.0%} of panels have a zero"
    axes[0].set_title(title)
    theme.label(axes[1], "Largest error in a degree", "Panels (%)", xlim=(0, 0.7), ylim=(0, 100))
    return f"With {raters} raters the largest error averages {errors.mean():.2f}, and {title}."


@cache
def _grid() -> tuple[Array, Array]:
    """Which pixels of a picture of the triangle lie inside it, and the distribution at each of those."""
    x, y = np.meshgrid(np.linspace(0, 1, 170), np.linspace(0, 1, 150))
    P = np.stack([1 - x - y / 2, y, x - y / 2], axis=-1)
    inside = P.min(axis=-1) > 0
    return inside, P[inside]


def explore_measures() -> Interactive:
    return explore(
        _draw_measures,
        size=(6.4, 3.6),
        description="The cross is the truth. Each band holds a fifth of all possible predictions, from those that "
        "the measure likes best (darkest) to worst. The dot and the square are two predictions.",
        measure=choice("Measure", {name: key for key, name in NAMES.items()}, "kl"),
        negative=slider("True degree of negative", 0.0, 0.3, 0.1, 0.02),
    )


def _draw_measures(ax: Any, measure: str, negative: float) -> str:
    truth = np.array([[negative, (1 - negative) / 2, (1 - negative) / 2]])
    inside, P = _grid()
    badness = SIX[measure](truth, P) * (-1 if measure in SIMILARITIES else 1)
    picture = np.full(inside.shape, np.nan)
    picture[inside] = 4 - np.searchsorted(np.quantile(badness, [0.2, 0.4, 0.6, 0.8]), badness)
    look = {"cmap": theme.SHADES, "vmin": 0, "vmax": 5.5, "interpolation": "nearest"}
    ax.imshow(picture, origin="lower", extent=(0, 1, 0, CORNERS[1, 1]), **look)
    _triangle(ax)
    rivals = np.array([[0.02, 0.49, 0.49], [0.0, 0.2, 0.8]])
    for place, role in zip([*truth, *rivals], [theme.TRUTH, theme.MODEL, theme.RIVAL], strict=True):
        edge: dict[str, Any] = {"markeredgewidth": 2} if role is theme.TRUTH else {"markeredgecolor": "white"}
        ax.plot(*(place @ CORNERS), **theme.points(role), markersize=9, **edge)
    dot, square = (f"{value:.2f}".replace("inf", "infinity") for value in SIX[measure](truth, rivals))
    return (
        f"{NAMES[measure]} ({'higher' if measure in SIMILARITIES else 'lower'} is better) gives {dot} to the dot, "
        f"(0.02, 0.49, 0.49), and {square} to the square, (0, 0.2, 0.8)."
    )


# Exercises


def _three_degrees(counts: Array, ratings: Array) -> Array:
    return _three_counts(counts, ratings) / counts.sum(axis=1, keepdims=True)


def _some_ratings(rng: np.random.Generator) -> tuple[Array, Array]:
    ratings = np.arange(-rng.integers(1, 4), rng.integers(2, 5))
    return rng.integers(1, 9, (3, len(ratings))), ratings


three_degrees = Exercise(
    "17",
    "three_degrees",
    reference=_three_degrees,
    inputs=_some_ratings,
    examples=[(np.array([[1, 2, 3, 4, 0], [0, 0, 1, 1, 2], [5, 5, 5, 5, 0]]), np.arange(-2, 3))],
    hints=[
        "`ratings < 0` is a mask that picks out the negative columns, however many there are.",
        "Sum each of the three groups of columns along `axis=1`, and join the sums with `np.column_stack`.",
        "Divide each row by its own total, `counts.sum(axis=1, keepdims=True)`.",
    ],
    mistakes=[
        Mistake(_three_counts, "Those are the right counts. Degrees are shares, so each row must sum to 1."),
        Mistake(lambda c, r: _three_counts(c, r) / 20, "Not every sentence had 20 raters. Use each row's own total."),
        Mistake(
            lambda c, r: _three_counts(c, r) / c.sum(axis=1),
            "You divided each column by one of the row totals. `keepdims=True` lines the totals up with the rows.",
        ),
        Mistake(lambda c, r: _three_counts(c, r) / c.sum(), "Your whole table sums to 1. Each row should."),
    ],
)


def _mean_kl(D: Array, P: Array) -> float:
    return float(rel_entr(D, P).sum(axis=1).mean())


def _some_rows(rng: np.random.Generator, rows: int) -> Array:
    return (rng.multinomial(17, rng.dirichlet(np.ones(3)), rows) + 1) / 20


mean_kl = Exercise(
    "17",
    "mean_kl",
    reference=_mean_kl,
    inputs=lambda rng: (_some_rows(rng, 2), _some_rows(rng, 2)),
    examples=[
        (np.array([[0.5, 0.5], [0.9, 0.1]]), np.array([[0.25, 0.75], [0.5, 0.5]])),
        (np.array([[0.0, 0.5, 0.5]]), np.array([[0.5, 0.25, 0.25]])),
        (np.array([[0.0, 1.0]]), np.array([[0.0, 1.0]])),
        (np.array([[0.1, 0.9]]), np.array([[0.0, 1.0]])),
    ],
    may_not_call=["entropy"],
    hints=[
        "Only cells with $d_{ij} > 0$ contribute. What does numpy make of `0 * np.log(0)`?",
        "`D[D > 0]` and `P[D > 0]` are those cells, as flat arrays. A zero left in `P` gives infinity by itself.",
        "Sum `d * np.log(d / p)` over those cells, and divide by the number of rows.",
    ],
    mistakes=[
        Mistake(
            lambda D, P: (D * np.log(D / P)).sum(axis=1).mean(),
            "A true degree of zero gave NaN, since numpy computes 0 × −∞. Leave those cells out.",
        ),
        Mistake(lambda D, P: _mean_kl(P, D), "The arguments are swapped. The true degrees do the weighting."),
        Mistake(lambda D, P: _mean_kl(D, P) * len(D), "That is the total. Divide by the number of rows."),
        Mistake(lambda D, P: _mean_kl(D, P) / D.shape[1], "Sum over the labels, and average only over the rows."),
        Mistake(
            lambda D, P: _mean_kl(D * (P > 0), P),
            "You also skipped cells where only the prediction is zero. Those must cost infinity.",
        ),
    ],
)


def _geometric_mean(D: Array) -> Array:
    return np.exp(np.log(D).mean(axis=0))


reversed_constant = Exercise(
    "17",
    "reversed_constant",
    reference=lambda D: _geometric_mean(D) / _geometric_mean(D).sum(),
    inputs=lambda rng: (_some_rows(rng, 4),),
    examples=[(np.array([[0.5, 0.5], [0.9, 0.1]]),)],
    hints=[
        "Write the mean loss as $\\sum_j p_j (\\ln p_j - a_j)$. What is $a_j$?",
        "With $g_j = e^{a_j}$ the loss is $\\sum_j p_j \\ln(p_j / g_j)$, which is nearly a KL divergence.",
        "`g = np.exp(np.log(D).mean(axis=0))` does not sum to 1. Dividing it by its sum only shifts the loss.",
    ],
    mistakes=[
        Mistake(
            lambda D: D.mean(axis=0),
            "That is best in the usual direction. Reversed, it is the logarithms of the degrees that get averaged.",
        ),
        Mistake(_geometric_mean, "The proportions are right, but a prediction must sum to 1."),
        Mistake(
            lambda D: D.prod(axis=0) / D.prod(axis=0).sum(),
            "You summed the logarithms. The loss is a mean over the rows, so take their mean.",
        ),
    ],
)


def _cluster_of(distances: Array, start: int, threshold: float) -> Array:
    groups = connected_components(distances <= threshold, directed=False)[1]
    return groups == groups[start]


def _on_a_line(places: Any) -> Array:
    return np.abs(np.subtract.outer(places, places)) / 100


cluster_of = Exercise(
    "17",
    "cluster_of",
    reference=_cluster_of,
    inputs=lambda rng: (_on_a_line(rng.choice(45, 6, replace=False)), int(rng.integers(6)), 0.105),
    examples=[
        (_on_a_line([0, 8, 16, 50]), 0, 0.1),
        (_on_a_line([24, 90, 8, 32, 0, 16]), 4, 0.1),
        (_on_a_line([0, 25, 75]), 1, 0.25),
    ],
    may_not_call=["connected_components", "linkage", "fcluster"],
    hints=[
        "Begin with a cluster that holds only `start`, and let it grow. When can you stop?",
        "If `inside` is the mask so far, `distances[inside]` holds the rows of the members.",
        "Repeat `inside = (distances[inside] <= threshold).any(axis=0)`, once for every measure.",
    ],
    mistakes=[
        Mistake(lambda d, s, t: d[s] <= t, "Those are the direct neighbours. Their neighbours belong too, and so on."),
        Mistake(lambda d, s, t: (d[d[s] <= t] <= t).any(axis=0), "You stopped after two steps. A chain can be longer."),
        Mistake(lambda d, s, t: _cluster_of(d, s, t - 1e-9), "A step exactly equal to the threshold counts: use `<=`."),
    ],
)

# Questions

which_ambiguity = Question(
    "A report of 40 pages is tagged both “finance” and “legal”. Each page has its own features, and nobody recorded "
    "which pages earned which tag. What kind of learning problem is this?",
    "Multi-instance multi-label",
    "The report is a bag of pages and carries a set of labels, so it is ambiguous on both sides.",
    {
        "Multi-label": "It would be, if the whole report had one row of features. Here it has 40.",
        "Multi-instance": "The pages do form a bag, but the bag has more than one label.",
        "Label distribution": "Nothing says how much of the report is finance and how much is legal.",
    },
)

more_raters = Question(
    "Sentence A has degrees (0.45, 0.10, 0.45). You hire 10,000 more raters of the same kind. What do you expect?",
    "The degrees settle near their present values, still split.",
    "More raters remove our uncertainty about the degrees. They do not remove the disagreement, which is the thing "
    "being measured.",
    {
        "One degree approaches 1, revealing the right label.": "That happens to the probability of a hidden right "
        "answer. A share of the raters has no reason to approach 1.",
        "Neutral takes over, because the two sides cancel.": "They cancel in the mean rating. In a histogram, a "
        "negative vote and a positive vote never add up to two neutral ones.",
    },
)

one_bad_row = Question(
    "Of 1,000 predictions, 999 are exact. The last is (0, 0.5, 0.5) where the truth is (0.05, 0.45, 0.5). "
    "What is the mean KL divergence?",
    "Infinite",
    "One term is $0.05 \\ln(0.05 / 0)$, and no number of perfect rows can average it away. An infinite score says "
    "that something was ruled out and then happened, and says nothing about the other rows.",
    {
        "About 0.00005": "That is the mean of the largest absolute error. KL looks at the ratio of 0.05 to 0.",
        "Zero, because $0 \\ln 0 = 0$": "That rule is for a zero in the truth. This zero is in the prediction.",
    },
)
