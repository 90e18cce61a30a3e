"""Lesson 18, adapted learners: its figures, widgets, exercises and questions."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.svm import SVC

from opinionlab import datasets, ldl, theme
from opinionlab.arrays import Array, Seed
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore, slider

LABELS = ["cold", "comfortable", "warm"]
CENTRES, SPREAD = np.array([18.0, 21.0, 24.0]), 2.0
GRID = np.linspace(14, 28, 141)
LEARNERS: dict[str, Any] = {"PT-Bayes": ldl.PTBayes, "PT-SVM": ldl.PTSVM, "AA-kNN": ldl.AAKNN, "AA-BP": ldl.AABP}
ROLES = [theme.MODEL, theme.THIRD, theme.RIVAL]

# Data


def true_degrees(temperature: Any) -> Array:
    """Bayes' rule for three equally common labels, each with a Gaussian over temperature."""
    return softmax(-((np.reshape(temperature, (-1, 1)) - CENTRES) ** 2) / (2 * SPREAD**2), axis=1)


def _sensor(temperature: Array, bend: float) -> Array:
    """A reading that always rises with temperature: in proportion at bend 0, and exponentially otherwise."""
    return np.expm1(bend * (temperature - 21) / SPREAD) if bend else temperature


def rooms(n: int, rng: Seed, bend: float = 0.0, irrelevant: int = 0, raters: int | None = 10) -> tuple[Array, Array]:
    """Simulated rooms: their features, and the shares of their raters' votes (with `raters=None`, the truth)."""
    generator = np.random.default_rng(rng)
    temperature = generator.normal(generator.choice(CENTRES, n), SPREAD)
    D = true_degrees(temperature)
    D = generator.multinomial(raters, D) / raters if raters else D
    return np.column_stack([_sensor(temperature, bend), generator.normal(size=(irrelevant, n)).T]), D


def _kl(D: Array, P: Array) -> float:
    # Without the smoothing, one predicted zero would hide everything else about a learner.
    return float(ldl.score(D, ldl.from_counts(P, smoothing=0.001)).kl)


def trial(learners: Mapping[str, Any], n: int = 200, **world: Any) -> pd.DataFrame:
    """The KL from the truth on 400 new rooms, for each learner and the baseline, in 20 simulated surveys."""
    rows = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        (X, D), (X_new, truth) = rooms(n, rng, **world), rooms(400, rng, **world, raters=None)
        everyone = {"mean distribution": ldl.MeanDistribution(), **learners}
        rows.append({name: _kl(truth, model.fit(X, D).predict(X_new)) for name, model in everyone.items()})
    return pd.DataFrame(rows)


def sentences() -> tuple[pd.Index, Array]:
    """Real texts, and the shares of their raters who found them negative, neutral and positive."""
    rated = datasets.rated_sentences()
    return rated.index, ldl.from_counts(rated.to_numpy() @ (np.sign(rated.columns.to_numpy())[:, None] == [-1, 0, 1]))


# Figures


def _curves(ax: Any, P: Array, title: str) -> None:
    ax.plot(GRID, true_degrees(GRID), **theme.line(theme.TRUTH), linewidth=1.1)
    for column, role, name, x in zip(P.T, ROLES, LABELS, [15.5, 21, 26.5], strict=True):
        # After the gap comes a sample of the line, which ties the curve to its name without colour.
        ax.plot([*GRID, np.nan, x - 1, x + 1], [*column, np.nan, 1.08, 1.08], **theme.line(role), linewidth=2.3)
        ax.text(x, 1.12, name, ha="center")
    theme.label(ax, "Temperature (°C)", "Degree", title, xlim=(14, 28), ylim=(-0.02, 1.22), yticks=[0, 0.5, 1])


def plot_margin() -> None:
    left, right = plt.subplots(1, 2, figsize=(7.6, 3.1))[1]
    X, D = rooms(1500, rng=0, raters=None)
    label = np.random.default_rng(1).multinomial(1, D).argmax(axis=1)
    svm = SVC().fit(X[label < 2], label[label < 2] == 0)
    t = np.linspace(15, 24, 91)
    truth = true_degrees(t)
    left.plot(t, np.log(truth[:, 0] / truth[:, 1]), **theme.line(theme.TRUTH), label="true log-odds")
    left.plot(t, svm.decision_function(t[:, None]), **theme.line(theme.MODEL), label="SVM's score")
    theme.label(left, "Temperature (°C)", "Score", "Cold against comfortable")
    left.legend()
    _curves(right, ldl.PTSVM().fit(*rooms(200, rng=0)).predict(GRID[:, None]), "PT-SVM, and the truth (thin)")
    describe(
        "Left: the true log-odds fall in a straight line, but the SVM's score steps from 1 to −1. Right: PT-SVM's "
        "predictions form plateaus where the true degrees keep changing."
    )


def plot_trials(trials: Mapping[str, pd.DataFrame]) -> None:
    axes = plt.subplots(2, 2, figsize=(7.6, 4.6), sharex=True, gridspec_kw={"hspace": 0.1})[1]
    for ax, (title, scores) in zip(axes.flat, trials.items(), strict=True):
        learners = scores.drop(columns="mean distribution")
        low, middle, high = learners.quantile([0.1, 0.5, 0.9]).to_numpy()
        theme.dot_plot(ax, learners.columns, middle, low, high)
        ax.axvline(scores["mean distribution"].median(), **theme.line(theme.BASELINE))
        theme.label(ax, title=title, xscale="log", xlim=(0.0007, 1))
        ax.set_xticks([0.001, 0.01, 0.1, 1], ["0.001", "0.01", "0.1", "1"])
    for ax in axes[1]:
        ax.set_xlabel("KL from the truth (lower is better)")
    describe("Each learner's median KL, with a bar over the middle 80% of surveys. The dotted line is the baseline.")


# Widgets


def explore_sensor() -> Interactive:
    for tenths in range(11):  # The network alone is too slow to train while a slider moves.
        _through_sensor("AA-BP", tenths / 10)
    return explore(
        _draw_sensor,
        panels=2,
        widths=[2, 3],
        description="Left: the readings of 200 simulated rooms. Right: the degrees predicted from the reading, "
        "drawn against the real temperature; the thin dashed curves are the truth.",
        learner=choice("Learner", list(LEARNERS)),
        bend=slider("Bend of the sensor", 0.0, 1.0, 0.5, 0.1),
    )


@cache
def _through_sensor(learner: str, bend: float) -> tuple[Array, Array, float]:
    (X, D), (X_new, truth) = rooms(200, 0, bend), rooms(400, 1, bend, raters=None)
    model = LEARNERS[learner]().fit(X, D)
    return X[:, 0], model.predict(_sensor(GRID, bend)[:, None]), _kl(truth, model.predict(X_new))


def _draw_sensor(axes: Any, learner: str, bend: float) -> str:
    readings, P, kl = _through_sensor(learner, round(bend, 1))
    heights, edges = np.histogram((readings - readings.min()) / np.ptp(readings), 20)
    axes[0].stairs(heights, edges, fill=True, color=theme.GREY)
    theme.label(axes[0], "Reading (lowest 0, highest 1)", "Rooms", xlim=(0, 1), ylim=(0, 170))
    _curves(axes[1], P, learner)
    return f"With a bend of {bend:.1f}, {learner} has a KL of {kl:.2g} on new rooms."


def explore_neighbours() -> Interactive:
    return explore(
        _draw_neighbours,
        description="AA-kNN's predictions from 200 simulated rooms; the thin dashed curves are the truth. The ticks "
        "at the bottom are the temperatures of the neighbours of one room at 22 °C.",
        k=slider("Neighbours, k", 1, 100, 5),
        irrelevant=slider("Irrelevant features", 0, 20, 0),
    )


def _draw_neighbours(ax: Any, k: int, irrelevant: int) -> str:
    (X, D), (X_new, truth) = rooms(200, 0, irrelevant=irrelevant), rooms(400, 1, irrelevant=irrelevant, raters=None)
    model = ldl.AAKNN(k).fit(X, D)
    along = np.column_stack([GRID, np.random.default_rng(2).normal(size=(irrelevant, len(GRID))).T])
    _curves(ax, model.predict(along), "")
    nearest = (((X - along[np.abs(GRID - 22).argmin()]) / X.std(axis=0)) ** 2).sum(axis=1).argsort()[:k]
    ax.plot(X[nearest, 0], np.full(k, 0.02), "|", color=theme.INK, markersize=10)
    return f"With k = {k} and {irrelevant} irrelevant features, KL is {_kl(truth, model.predict(X_new)):.3f}."


# Exercises


def _some_rows(rng: np.random.Generator, rows: int, labels: int = 3) -> Array:
    return (rng.multinomial(10 - labels, np.ones(labels) / labels, rows) + 1) / 10


def _label_gaussians(x: Array, D: Array, power: float = 1, pooled: bool = False) -> tuple[Array, Array, Array]:
    weights = D / D.sum(axis=0)
    means = x @ weights
    variances = (weights * (x[:, None] - (x.mean() if pooled else means)) ** 2).sum(axis=0)
    return D.mean(axis=0), means, variances**power


label_gaussians = Exercise(
    "18",
    "label_gaussians",
    reference=_label_gaussians,
    inputs=lambda rng: (rng.integers(15, 28, 4).astype(float), _some_rows(rng, 4)),
    examples=[(np.array([18.0, 20.0, 24.0]), np.array([[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]))],
    hints=[
        "For label $j$, room $i$ counts as $d_{ij}$ of an example. How many examples does the label have in all?",
        "`W = D / D.sum(axis=0)` has columns that sum to 1, so `x @ W` is every label's weighted mean.",
        "Weight `(x[:, None] - means) ** 2` by `W` and sum over the rooms. The priors are the column means of `D`.",
    ],
    mistakes=[
        Mistake(lambda x, D: _label_gaussians(x, D, power=0.5), "Those are standard deviations. Return variances."),
        Mistake(lambda x, D: _label_gaussians(x, D, pooled=True), "Take each label's variance about its own mean."),
        Mistake(
            lambda x, D: (D.sum(axis=0), *_label_gaussians(x, D)[1:]),
            "Your priors are total weights. Divide by the number of rooms, so that they sum to 1.",
        ),
    ],
)


def _pair_shares(p: Array) -> Array:
    return p[:, None] / (p[:, None] + p)


def _couple(s: Array) -> Array:
    return s[:, 0] / s[0] / (s[:, 0] / s[0]).sum()


couple = Exercise(
    "18",
    "couple",
    reference=_couple,
    inputs=lambda rng: (_pair_shares(rng.integers(1, 10, rng.integers(3, 5))),),
    examples=[(_pair_shares(np.array([0.6, 0.2, 0.2])),)],
    hints=[
        "$s_{jl}$ and $s_{lj}$ have the same denominator. What is their ratio?",
        "`s[:, 0] / s[0]` gives every degree as a multiple of the first one.",
        "Divide those multiples by their sum.",
    ],
    mistakes=[
        Mistake(lambda s: _couple(s.T), "The ratios are upside down. `s[j, l]` is the share that goes to `j`."),
        Mistake(lambda s: s[:, 0] / s[0], "The proportions are right. Now make them sum to 1."),
        Mistake(
            lambda s: s.sum(axis=1) / s.sum(),
            "Adding each label's shares gets the order right but flattens the degrees. Work with ratios.",
        ),
    ],
)


def _neighbour_mean(X: Array, D: Array, X_new: Array, k: int, order: int = 2, sign: int = 1) -> Array:
    distances = np.linalg.norm(X_new[:, None] - X, ord=order, axis=2)
    return D[(sign * distances).argsort(axis=1)[:, :k]].mean(axis=1)


neighbour_mean = Exercise(
    "18",
    "neighbour_mean",
    reference=_neighbour_mean,
    inputs=lambda rng: (rng.normal(size=(6, 2)), _some_rows(rng, 6), rng.normal(size=(2, 2)), int(rng.integers(1, 5))),
    examples=[
        (
            np.array([[2.0, 2.0], [3.0, 0.0], [0.0, 1.0], [5.0, 6.0]]),
            np.array([[0.8, 0.2], [0.1, 0.9], [0.4, 0.6], [0.0, 1.0]]),
            np.array([[0.0, 0.0]]),
            2,
        )
    ],
    hints=[
        "Make a table of distances, with a row for each new instance and a column for each training instance.",
        "`X_new[:, None] - X` holds all the differences. Square them, sum the last axis, and `argsort` each row.",
        "If `nearest` holds the first `k` columns of that, `D[nearest]` has three axes. Average the middle one.",
    ],
    mistakes=[
        Mistake(
            lambda X, D, new, k: _neighbour_mean(X, D, new, k) * k, "You summed the neighbours' rows. Average them."
        ),
        Mistake(
            lambda X, D, new, k: _neighbour_mean(X, D, new, k, sign=-1), "Those are the farthest. `argsort` starts low."
        ),
        Mistake(
            lambda X, D, new, k: _neighbour_mean(X, D, new, k, order=1), "Euclidean distance squares the differences."
        ),
        Mistake(
            lambda X, D, new, k: _neighbour_mean(X, np.eye(D.shape[1])[D.argmax(axis=1)], new, k),
            "You let each neighbour vote for its top label. Average their whole distributions.",
        ),
    ],
)


def _score_gradient(P: Array, D: Array) -> Array:
    return 2 * P * (P - D - (P * (P - D)).sum(axis=1, keepdims=True))


score_gradient = Exercise(
    "18",
    "score_gradient",
    reference=_score_gradient,
    inputs=lambda rng: (_some_rows(rng, 2), _some_rows(rng, 2)),
    examples=[(np.array([[0.8, 0.2]]), np.array([[0.5, 0.5]]))],
    hints=[
        "Changing $z_l$ moves every $p_j$, so the chain rule gives a sum over $j$ of $2 r_j$ times the derivative "
        "above, with $r = p - d$.",
        "The $[j = l]$ picks out one term, $2 r_l p_l$. In the rest, $p_l$ comes outside the sum.",
        "The result is $2 p_l (r_l - \\sum_j p_j r_j)$. Take that sum within each row, with `keepdims=True`.",
    ],
    mistakes=[
        Mistake(lambda P, D: 2 * (P - D), "That is the gradient in $p$. Carry it back through the softmax."),
        Mistake(lambda P, D: P - D, "That is the gradient of the cross-entropy. Here the loss is the squared error."),
        Mistake(
            lambda P, D: 2 * (P - D) * P * (1 - P),
            "You kept only the term $j = l$. Raising one score also lowers every other label's prediction.",
        ),
        Mistake(lambda P, D: _score_gradient(P, D) / 2, "A factor of 2 is missing, from differentiating the square."),
        Mistake(lambda P, D: -_score_gradient(P, D), "The sign is reversed. The error is $p - d$."),
    ],
)

# Questions

broken_up = Question(
    "In survey 1, a hundred rooms at 21 °C each split evenly between cold and warm. In survey 2, fifty such rooms "
    "are unanimously cold and fifty unanimously warm. What does a classifier see after the transformation?",
    "The same weights in both surveys",
    "Each has a total weight of 50 for cold and 50 for warm at 21 °C. Which votes shared a room is forgotten, so a "
    "prediction of half and half may mean that a room divides people, or that the features miss something.",
    {
        "Twice as much data in survey 1": "It has twice as many examples with any weight, but each weighs a half.",
        "Comfortable rooms in survey 1": "Labels are never averaged. Nobody chose comfortable, so it has no weight.",
    },
)

every_neighbour = Question(
    "What does AA-kNN predict when $k$ equals the number of training rooms?",
    "The mean distribution, for every room",
    "Every room then has the same neighbours. So $k$ is a dial that runs from copying one noisy panel to the baseline.",
    {
        "A third for each label": "Only if the three labels happen to be equally common in the training rooms.",
        "The truth, since it uses all the data": "It uses all the votes, but no longer uses the temperature.",
    },
)

confidently_wrong = Question(
    "For a room whose degrees are (0, 0, 1), AA-BP predicts (0.998, 0.001, 0.001). How hard does this room push "
    "on the scores?",
    "Hardly at all",
    "The softmax is nearly flat there: every derivative of $p$ is about 0.002 or less. The squared error is close "
    "to its maximum, and the network scarcely learns from it.",
    {
        "As hard as any room can": "The error is almost as large as it can be, but it reaches the scores only "
        "after being multiplied by the slope of the softmax.",
        "Almost infinitely hard": "You may be thinking of the size of KL near a zero. Squared error never exceeds 2.",
    },
)
