"""Field study 24, the label distribution benchmarks: its quoted figures, plots, widgets, exercises and questions."""

from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import ndtri, stdtrit
from scipy.stats import rankdata
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from opinionlab import ldl, theme
from opinionlab.arrays import Array
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, close, describe, explore, slider

_KL = "KL divergence (lower is better)"
_POWERS = np.arange(-2, 5.1, 0.5)
_MOST_NEIGHBOURS = 25


def quoted_table() -> pd.DataFrame:
    """Geng's (2016) results on s-JAFFE, as quoted in PyLDL's README."""
    rows = {
        "SA-BFGS": [0.107, 0.399, 0.820, 0.064, 0.940, 0.860],
        "AA-kNN": [0.114, 0.410, 0.843, 0.071, 0.934, 0.855],
        "SA-IIS": [0.117, 0.419, 0.875, 0.070, 0.934, 0.851],
        "PT-Bayes": [0.121, 0.430, 0.904, 0.074, 0.930, 0.846],
        "PT-SVM": [0.127, 0.457, 0.935, 0.086, 0.920, 0.839],
        "AA-BP": [0.130, 0.510, 1.05, 0.113, 0.908, 0.824],
    }
    return pd.DataFrame(rows, ["chebyshev", "clark", "canberra", "kl", "cosine", "intersection"]).T


def kl_table(kl: pd.DataFrame) -> pd.DataFrame:
    """For display: three decimals, words for a huge divergence, and a blank where there is no figure."""
    return kl.map(lambda value: f"{value:.3f}" if value < 10 else "over 10", na_action="ignore").fillna("")


def percent_of_baseline(comparison: ldl.Comparison) -> pd.DataFrame:
    """KL as a percentage of the mean distribution's, with a row for each algorithm and a column for each set."""
    kl = comparison.means.kl.unstack("data", sort=False)
    return 100 * kl.drop("mean") / kl.loc["mean"]


def _held_out_kl(model: Any, X: Array, D: Array, fold: Array) -> float:
    return float(ldl.score(D, cross_val_predict(model, X, D, cv=PredefinedSplit(fold))).kl)


def leads(kl: pd.DataFrame, name: str, person: Array) -> pd.DataFrame:
    """The KL that one algorithm saves against each column of `kl`, with a 95% interval over the people."""
    rows = [_gain(kl[rival].to_numpy(), kl[name].to_numpy(), person) for rival in kl]
    return pd.DataFrame(rows, kl.columns, [f"saved by {name}", "low", "high"])


# Widgets


def _mark_level(ax: Any, level: float, x: float, name: str, role: dict[str, Any]) -> None:
    ax.axhline(level, **theme.line(role))
    ax.text(x, level + 0.001, name, color=theme.INK, va="bottom")


def explore_penalty(X: Array, D: Array) -> Interactive:
    models = {str(power): ldl.SABFGS(penalty=10**power) for power in _POWERS}
    baseline, *kl = ldl.compare(models, (X, D), progress=False).means.kl
    return explore(
        partial(_draw_penalty, kl=np.array(kl), baseline=baseline, quoted=quoted_table().kl),
        description="Ten-fold KL of SA-BFGS on s-JAFFE, for penalties up to the present one. The shaded band runs "
        "from the best to the worst of the six quoted algorithms.",
        power=slider("log₁₀ of the penalty", -2.0, 5.0, 1.0, 0.5),
    )


def _draw_penalty(ax: Any, power: float, kl: Array, baseline: float, quoted: pd.Series) -> str:
    shown = int(np.abs(_POWERS - power).argmin()) + 1
    ax.axhspan(quoted.min(), quoted.max(), color=theme.PALE, alpha=0.8, linewidth=0)
    ax.text(2.6, quoted.max() - 0.002, "the six quoted algorithms", color=theme.INK, va="top")
    _mark_level(ax, baseline, -2.1, "mean distribution", theme.BASELINE)
    ax.plot(_POWERS[:shown], kl[:shown], **theme.MODEL)
    theme.label(ax, "log₁₀ of the penalty λ", _KL, xlim=(-2.2, 5.2), ylim=(0, 0.15))
    return f"With λ = {10**power:,.6g}, KL is {kl[shown - 1]:.3f}; the mean distribution scores {baseline:.3f}."


def explore_neighbours(X: Array, D: Array, shuffled: Array, person: Array) -> Interactive:
    sizes = range(1, _MOST_NEIGHBOURS + 1)
    kl = np.array([[_held_out_kl(ldl.AAKNN(k), X, D, fold) for fold in (shuffled, person)] for k in sizes])
    return explore(
        partial(_draw_neighbours, kl=kl, baseline=_held_out_kl(ldl.MeanDistribution(), X, D, person)),
        description="KL of AA-kNN on s-JAFFE with shuffled folds (circles) and with one person to a fold "
        "(squares), from 25 neighbours down to the present number.",
        k=slider("Neighbours k", 1, _MOST_NEIGHBOURS, 5),
    )


def _draw_neighbours(ax: Any, k: int, kl: Array, baseline: float) -> str:
    _mark_level(ax, baseline, 20, "mean distribution", theme.BASELINE)
    for values, role in zip(kl.T, (theme.MODEL, theme.RIVAL), strict=True):
        ax.plot(np.arange(k, len(kl) + 1), values[k - 1 :], **role)
    ax.text(20, 0.063, "new people", color=theme.RED)
    ax.text(20, 0.044, "shuffled folds", color=theme.BLUE)
    theme.label(ax, "Neighbours k", _KL, xlim=(0, _MOST_NEIGHBOURS + 1), ylim=(0, 0.12))
    return f"With k = {k}, KL is {kl[k - 1, 0]:.3f} on shuffled folds and {kl[k - 1, 1]:.3f} on new people."


# Figures


def plot_benchmarks(defaults: ldl.Comparison, published: ldl.Comparison) -> None:
    tuned = percent_of_baseline(defaults)
    untuned, edge = percent_of_baseline(published).reindex(tuned.index), 135
    figure, axes = plt.subplots(1, tuned.shape[1], figsize=(7.4, 3.5), sharey=True)
    for ax, name in zip(axes, tuned, strict=True):
        rows = theme.name_rows(ax, tuned.index)
        ax.grid(axis="y", color=theme.PALE)
        ax.axvline(100, **theme.line(theme.BASELINE), label="mean distribution")
        ax.plot(tuned[name], rows - 0.14, **theme.points(theme.MODEL), label="defaults")
        ax.plot(untuned[name], rows + 0.14, **theme.points(theme.THIRD), label="as published")
        for row in rows[untuned[name] > edge]:
            value = untuned[name].iloc[row]
            text = f"{value:.0f} →" if value < 1000 else ">1,000 →"
            ax.text(edge, row - 0.05, text, color=theme.GREEN, fontsize=9, ha="right", va="bottom")
        theme.label(ax, title=str(name).replace("SJAFFE", "s-JAFFE"), xlim=(50, edge), xticks=[50, 75, 100, 125])
    axes[1].set_xlabel("KL as a percentage of the mean distribution's (lower is better)")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    describe(
        "Seven algorithms on three sets. With the defaults, all beat the mean distribution on the faces, and none "
        "gains much on yeast. An arrow marks a score with the published settings that is off the scale."
    )


def plot_people(D: Array, starts: list[int]) -> None:
    ax = theme.axes(width=7.2, height=2.4)
    # A running mean shows the cycle without reproducing any face's ratings.
    ax.plot(pd.Series(D[:, 0]).rolling(5, center=True).mean(), **theme.line(theme.MODEL))
    ax.vlines(np.array(starts[1:]) - 0.5, 0, 0.45, color=theme.GREY, linestyle=":", linewidth=1)
    theme.label(ax, "Row of the file", "Degree of the first label", xlim=(0, len(D)), ylim=(0, 0.45))
    describe(
        "The first label's degree, averaged over five neighbouring rows, rises and falls ten times along the file. "
        "Dotted lines mark where we take a new person to begin."
    )


def plot_gains(shuffled: pd.DataFrame, strangers: pd.DataFrame, person: Array) -> None:
    """Each table has a KL for every face and algorithm, with the baseline's in the column "mean"."""
    ax = theme.axes(width=7.2, height=3.8)
    names = strangers.columns.drop("mean")
    rows = theme.name_rows(ax, names)
    ax.axvline(0, **theme.line(theme.BASELINE))
    for kl, name, role, shift in [
        (shuffled, "shuffled folds", theme.MODEL, -0.15),
        (strangers, "new people", theme.RIVAL, 0.15),
    ]:
        mean, low, high = np.transpose([_gain(kl["mean"].to_numpy(), kl[a].to_numpy(), person) for a in names])
        ax.hlines(rows + shift, low, high, color=role["color"])
        ax.plot(mean, rows + shift, **theme.points(role), label=name)
    theme.label(ax, "KL saved against the mean distribution (higher is better)", xlim=(-0.01, 0.05))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    describe(
        "Seven algorithms with default settings on s-JAFFE. Bars are approximate 95% intervals over the ten people, "
        "not corrected for multiple comparisons. Every algorithm saves less on people that it has not seen."
    )


# Exercises


def _mean_ranks(scores: Array, higher_is_better: Array, method: Any = "average") -> Array:
    return rankdata(np.where(higher_is_better, -scores, scores), method, axis=0).mean(axis=1)


def _league(rng: np.random.Generator) -> tuple[Array, Array]:
    measures = int(rng.integers(2, 5))
    return rng.integers(1, 6, (int(rng.integers(3, 6)), measures)) / 10, rng.random(measures) < 0.4


mean_ranks = Exercise(
    "24",
    "mean_ranks",
    reference=_mean_ranks,
    inputs=_league,
    examples=[(np.array([[0.1, 0.9], [0.2, 0.9], [0.3, 0.7]]), np.array([False, True]))],
    may_not_call=["rankdata"],
    hints=[
        "Negate the columns in which higher is better. Then lower is better everywhere.",
        "If b rivals beat you and e others equal you, your group fills places b + 1 to b + e + 1. What is their mean?",
        "`s[None] < s[:, None]` compares every rival with every algorithm. Sum it over axis 1 to get b, do the same "
        "with `==` (which also counts the algorithm itself), and average b + 1 + e/2 over the measures.",
    ],
    mistakes=[
        Mistake(
            lambda scores, higher: _mean_ranks(scores, higher & False),
            "You ranked every column from low to high. In a similarity, the highest score comes first.",
        ),
        Mistake(partial(_mean_ranks, method="ordinal"), "Sorting broke ties by row order. Equal scores share a rank."),
        Mistake(partial(_mean_ranks, method="min"), "A tie for first and second gives each 1.5, and you gave each 1."),
        Mistake(lambda scores, higher: _mean_ranks(scores, higher) - 1, "The best rank is 1, and yours start at 0."),
        Mistake(lambda scores, higher: _mean_ranks(scores, ~higher), "The order is reversed: rank 1 is the best."),
    ],
)


def _nearest_stranger(X: Array, person: Array, metric: Any = "euclidean") -> Array:
    return np.where(person[:, None] == person, np.inf, cdist(X, X, metric)).argmin(axis=1)


def _faces(rng: np.random.Generator) -> tuple[Array, Array]:
    person = rng.permutation(np.arange(int(rng.integers(6, 10))) % 3)
    return (rng.normal(size=(3, 2))[person] + rng.normal(0, 0.7, (len(person), 2))).round(3), person


nearest_stranger = Exercise(
    "24",
    "nearest_stranger",
    reference=_nearest_stranger,
    inputs=_faces,
    examples=[(np.array([[0.0], [1.0], [5.0], [7.0]]), np.array([0, 0, 1, 1]))],
    hints=[
        "Start from the n by n table of squared distances. Which of its cells must never be chosen?",
        "`person[:, None] == person` marks the forbidden cells. Give them a value that cannot be a row's smallest.",
        "Set those cells of `((X[:, None] - X) ** 2).sum(axis=2)` to `np.inf`, and take `argmin(axis=1)`.",
    ],
    mistakes=[
        Mistake(lambda X, person: np.arange(len(X)), "Every row found itself. Rule out all of its own person's rows."),
        Mistake(
            lambda X, person: _nearest_stranger(X, np.arange(len(X))),
            "You ruled out the row itself, but not the other pictures of the same person. That is the leak.",
        ),
        Mistake(
            lambda X, person: np.array([cdist([x], X[person != p]).argmin() for x, p in zip(X, person, strict=True)]),
            "Those are positions among the strangers only. Return row numbers of the whole of `X`.",
        ),
        Mistake(partial(_nearest_stranger, metric="cityblock"), "Square the differences before adding them."),
    ],
)


def _gain(old: Array, new: Array, person: Array, ddof: int = 1, student: bool = True) -> tuple[float, float, float]:
    gains = pd.Series(old - new).groupby(person).mean()
    reach = (stdtrit(len(gains) - 1, 0.975) if student else ndtri(0.975)) * gains.std(ddof=ddof) / np.sqrt(len(gains))
    return gains.mean(), gains.mean() - reach, gains.mean() + reach


def _errors(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    people = int(rng.integers(3, 6))
    person = rng.permutation(np.repeat(np.arange(people), rng.integers(1, 4, people)))
    return rng.uniform(0.3, 1, len(person)).round(2), rng.uniform(0, 0.7, len(person)).round(2), person


gain_over_people = Exercise(
    "24",
    "gain_over_people",
    reference=_gain,
    inputs=_errors,
    examples=[(np.array([0.5, 0.7, 0.4, 0.9]), np.array([0.4, 0.4, 0.3, 0.3]), np.array([0, 0, 1, 2]))],
    same=partial(close, tolerance=1e-3),
    may_not_call=["ttest_rel", "ttest_1samp"],
    hints=[
        "How many independent numbers do you have: one for each face, or one for each person?",
        "Subtract face by face, and then average within each person. The interval is for the mean of those averages.",
        "`np.bincount(person, old - new) / np.bincount(person)` gives the m gains. Go "
        "`student.ppf(0.975, m - 1) * gains.std(ddof=1) / np.sqrt(m)` to each side of their mean.",
    ],
    mistakes=[
        Mistake(
            lambda old, new, person: _gain(old, new, np.arange(len(old))),
            "You treated every face as independent. Average within each person first.",
        ),
        Mistake(lambda old, new, person: _gain(new, old, person), "A gain is the old error minus the new one."),
        Mistake(partial(_gain, ddof=0), "numpy's `std` divides by $m$. Pass `ddof=1` for $m - 1$."),
        Mistake(partial(_gain, student=False), "With so few people, Student's $t_{m-1}$ is well above 1.96."),
    ],
)

# Questions

rank_and_size = Question(
    "One algorithm has mean rank 1.0 and another 6.0. What does that say about the size of the gap between them?",
    "Nothing: it could lie in the fifth decimal place.",
    "A rank keeps the order and discards the distance. That lets us average over measures with different units, and "
    "it is why a table of ranks needs the scores and a baseline beside it.",
    {
        "The second makes about six times the error.": "Ranks are places in a queue. Move all the scores a hundred "
        "times closer together, and no rank changes.",
        "It must be real, since six measures agree.": "All six are computed from the same predictions of the same "
        "faces. A lucky split flatters them together.",
    },
)

more_shuffles = Question(
    "A colleague repeats shuffled ten-fold cross-validation 1,000 times, and the average KL settles to four decimal "
    "places. What has been pinned down?",
    "The score on these pictures of these people, free of the luck of the split.",
    "Reshuffling averages away one source of noise. It brings in no new person, and every repeat has the same leak.",
    {
        "The score to expect on a new person.": "In every repeat, each test face has other pictures of the same "
        "person in training. Averaging does not remove a bias that all the repeats share.",
        "The score on another ten people, shuffled in the same way.": "Other people may be easier or harder to read. "
        "No reshuffling of these ten can reveal by how much.",
    },
)
