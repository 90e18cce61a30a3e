"""Lesson 21, label enhancement: its figures, widgets, exercises and questions."""

from collections.abc import Mapping
from functools import partial
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import expit

from opinionlab import ldl, theme
from opinionlab.arrays import Array
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, close, describe, explore, slider

PHRASES = ("lovely\npancakes", "pancakes\non Sunday", "Sunday\ntrains", "trains\nto Leeds", "Leeds\nstation")
SHARPNESS = {"flat": 0.4, "moderate": 1.5, "sharp": 8.0}
ON_THE_WAVE: dict[str, dict[str, Any]] = {
    "LP": {"method": "lp"},
    "FCM": {"method": "fcm", "clusters": 6},  # The default of 50 would leave two instances to a cluster.
    "KM": {"method": "km"},
    "ML": {"method": "ml"},
    "GLLE": {"method": "glle"},
}


def softened_ticks(Y: Any) -> Array:
    """The baseline that exercise 2 derives, for α = 0.5."""
    return _without_features(np.asarray(Y), 0.5)


def smoothed(A: Array, Y: Array, penalty: float) -> Array:
    """The scores of exercise 5, so that the lesson can go on without it."""
    return _pulled(_laplacian(A), Y, penalty)


def wave(truth: str = "moderate", rng: int = 0) -> tuple[Array, Array, Array]:
    """100 instances along one feature, their distributions over two labels, and one simulated vote on each."""
    random = np.random.default_rng(rng)
    # Uneven spacing, so that no two neighbours tie for nearest.
    x = (np.arange(100) + random.uniform(0.2, 0.8, 100)) / 10
    cheerful = expit(SHARPNESS[truth] * np.sin(2 * np.pi * x / 10))
    voted = random.random(100) < cheerful
    return x[:, None], np.column_stack([cheerful, 1 - cheerful]), np.column_stack([voted, ~voted]).astype(int)


def five_methods(truth: str, shuffled: bool, rng: int = 0) -> dict[str, Array]:
    """What the softened ticks and each method make of the wave."""
    X, _, Y = wave(truth, rng)
    features = np.random.default_rng(rng).permutation(X) if shuffled else X
    found = {name: ldl.enhance(features, Y, **settings) for name, settings in ON_THE_WAVE.items()}
    return {"Softened ticks": softened_ticks(Y)} | found


def _error(D: Array, P: Array | float) -> float:
    return float(np.abs(D - P).max(axis=1).mean())


def _draw_wave(ax: Any, X: Array, D: Array, Y: Array, P: Array, role: dict[str, Any] = theme.MODEL) -> None:
    """An estimate of the first degree, filled where the instance's own tick is that label and hollow elsewhere."""
    own = Y[:, 0] == 1
    look = theme.points(role) | {"markersize": 3.8, "markeredgewidth": 0.9}
    ax.plot(X[~own], P[~own, 0], **look, markerfacecolor="white")
    ax.plot(X[own], P[own, 0], **look)
    ax.plot(X, D[:, 0], **theme.line(theme.TRUTH), linewidth=1.4)


_WAVE_FRAME: dict[str, Any] = {"xlim": (-0.2, 10.2), "ylim": (-0.06, 1.06), "xticks": [0, 5, 10], "yticks": [0, 0.5, 1]}
_WAVE_KEY = "The dashed curve is the truth. Filled marks were ticked cheerful, and hollow ones neutral."

# Widgets


def explore_propagation() -> Interactive:
    return explore(
        _draw_propagation,
        description=f"The degree of cheerful that propagation gives to each of 100 instances. {_WAVE_KEY}",
        alpha=slider("Trust in neighbours, α", 0.0, 0.99, 0.7, 0.01),
        width=slider("Width, w", 0.1, 10.0, 0.4, 0.1),
    )


def _draw_propagation(ax: Any, alpha: float, width: float) -> str:
    X, D, Y = wave()
    P = _propagate(np.exp(-((X - X.T) ** 2) / (2 * width**2)) - np.eye(len(X)), Y, alpha)
    _draw_wave(ax, X, D, Y, P)
    theme.label(ax, "Feature, x", "Degree of cheerful", f"Error {_error(D, P):.2f}", **_WAVE_FRAME)
    return (
        f"With α = {alpha:.2f} and w = {width:.1f} the error is {_error(D, P):.2f}. "
        f"The uniform guess scores {_error(D, 0.5):.2f}."
    )


def explore_habits() -> Interactive:
    # The controls have only six settings, so all are worked out now and no move waits for five methods.
    answers = {setting: five_methods(*setting) for setting in product(SHARPNESS, (False, True))}
    return explore(
        partial(_draw_habits, answers=answers),
        panels=(2, 3),
        size=(7.6, 3.9),
        description=f"A baseline and five methods on the same ticks, each with its error. {_WAVE_KEY}",
        shuffled=choice("Features", {"true": False, "shuffled": True}),
        truth=choice("The truth is", list(SHARPNESS), "moderate"),
    )


def _draw_habits(axes: Any, shuffled: bool, truth: str, answers: Mapping[Any, dict[str, Array]]) -> str:
    X, D, Y = wave(truth)
    errors = {}
    for ax, (name, P) in zip(axes.flat, answers[truth, shuffled].items(), strict=True):
        errors[name] = _error(D, P)
        _draw_wave(ax, X, D, Y, P, theme.MODEL if name in ON_THE_WAVE else theme.BASELINE)
        ax.set_title(f"{name}: {errors[name]:.2f}")
        ax.set(xlim=_WAVE_FRAME["xlim"], ylim=_WAVE_FRAME["ylim"])
    for ax in axes[1]:
        ax.set_xlabel("Feature, x")
    for ax in axes[:, 0]:
        ax.set_ylabel("Degree of cheerful")
    listed = ", ".join(f"{name} {errors[name]:.2f}" for name in sorted(ON_THE_WAVE, key=errors.__getitem__))
    return f"Errors, from the best: {listed}. The uniform guess scores {_error(D, 0.5):.2f}."


# Figures


def plot_sentences(true: pd.DataFrame, recovered: Array | None = None) -> None:
    """A row of `true` for each sentence and a column for each rating, with an estimate of each if given."""
    axes = plt.subplots(1, len(true), figsize=(7.6, 2.6), sharey=True)[1]
    ratings = true.columns.to_numpy()
    for i, (ax, (sentence, degrees)) in enumerate(zip(axes, true.iterrows(), strict=True)):
        if recovered is not None:
            ax.bar(ratings, recovered[i], color=theme.BLUE, alpha=0.6, label="recovered")
        ax.plot(ratings, degrees, **theme.TRUTH, linewidth=1.2, label="20 raters")
        words = str(sentence).split()
        title = " ".join(words[: len(words) // 2]) + "\n" + " ".join(words[len(words) // 2 :])
        theme.label(ax, "Rating", "" if i else "Degree", title, xticks=ratings[::2], ylim=(-0.03, 1))
    if recovered is None:
        describe("The share of raters who chose each rating. All three peak at 0, with different shoulders.")
    else:
        axes[-1].legend(loc="upper right")
        describe("The recovered distributions, as bars, all give about half to 0, and miss the true shoulders.")


def plot_chain(rounds: Mapping[str, Array]) -> None:
    """The five linked phrases, drawn once for each round, with each one's score for cheerful."""
    ax = theme.axes(width=7.2, height=3.5)
    for row, scores in zip(theme.name_rows(ax, rounds), rounds.values(), strict=True):
        ax.plot([0, 4], [row, row], color=theme.GREY, zorder=1)
        shades = theme.SHADES(scores**0.7)  # The power keeps small scores visible.
        ax.scatter(range(5), [row] * 5, s=1150, c=shades, edgecolors=theme.INK, zorder=2)
        for place, score in enumerate(scores):
            text, ink = (f"{score:.3f}" if score % 1 else f"{score:.0f}"), ("white" if score > 0.8 else "black")
            ax.text(place, row, text, ha="center", va="center", color=ink, fontsize=9)
    ax.set_xticks(range(5), PHRASES)
    ax.set_xlim(-0.4, 4.4)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    describe("One tick for cheerful travels along a chain of five phrases, a link in each round, fading as it goes.")


def plot_stages(stages: Mapping[str, Array]) -> None:
    """Estimates for the wave, side by side."""
    X, D, Y = wave()
    axes = plt.subplots(1, len(stages), figsize=(7.6, 2.6), sharey=True)[1]
    for ax, (name, P) in zip(axes, stages.items(), strict=True):
        _draw_wave(ax, X, D, Y, P)
        side = "Score for cheerful" if ax is axes[0] else ""
        theme.label(ax, "Feature, x", side, f"{name}: {_error(D, P):.2f}", **_WAVE_FRAME)
    describe(f"GLLE in three stages, each with its error: ragged, then smooth, then flattened. {_WAVE_KEY}")


def plot_contest(runs: Mapping[str, list[pd.DataFrame]]) -> None:
    """For each kind of ticks, a table per run, with a row per guess and a column per kind of features."""
    axes = plt.subplots(1, 2, figsize=(7.6, 3.6), sharey=True)[1]
    looks = [("true", theme.MODEL, -0.14), ("shuffled", theme.RIVAL, 0.14), ("none", theme.BASELINE, 0)]
    for ax, (kind, tables) in zip(axes, runs.items(), strict=True):
        rows = theme.name_rows(ax, tables[0].index)
        for features, role, offset in looks:
            errors = np.array([table[features] for table in tables])
            ax.hlines(rows + offset, errors.min(axis=0), errors.max(axis=0), color=role["color"])
            name = "baseline" if features == "none" else f"{features} features"
            ax.plot(errors.mean(axis=0), rows + offset, **theme.points(role), markersize=4.5, label=name)
        ax.axvline(np.mean([table.loc["uniform", "none"] for table in tables]), **theme.line(theme.BASELINE))
        theme.label(ax, "Error (Chebyshev distance)", title=f"Ticks from {kind}", xlim=(0, 0.68))
    axes[0].legend(loc="upper right", handletextpad=0.1)
    describe(
        "Mean error, and its range over the runs, for three baselines and five methods. The dotted line is the uniform "
        "guess. GLLE with true features is best in both panels, and ML is the worst method."
    )


# Exercises


def _normalised(Z: Array) -> Array:
    return Z / Z.sum(axis=1, keepdims=True)


def _settled(S: Array, Y: Array, alpha: float) -> Array:
    return (1 - alpha) * np.linalg.solve(np.eye(len(S)) - alpha * S, Y)


def _propagate(A: Array, Y: Array, alpha: float) -> Array:
    return _normalised(_settled(_normalised(A), Y, alpha))


def _forgetting(A: Array, Y: Array, alpha: float) -> Array:
    """The limit when a round mixes in the latest scores where it should mix in the ticks."""
    return _normalised(np.tile(A.sum(axis=1) @ Y, (len(Y), 1)))


def _some_ticks(rng: np.random.Generator, rows: int) -> Array:
    return (rng.multinomial(2, [0.45, 0.35, 0.2], rows) > 0).astype(int)


def _some_graph(rng: np.random.Generator) -> tuple[Array, Array, float]:
    upper = np.triu(rng.integers(1, 10, (4, 4)) / 10, 1)
    return upper + upper.T, _some_ticks(rng, 4), int(rng.integers(2, 9)) / 10


_CHAIN = np.eye(5, k=1) + np.eye(5, k=-1), np.array([[1, 0], [0, 1], [0, 1], [0, 1], [0, 1]]), 0.5

propagate = Exercise(
    "21",
    "propagate",
    reference=_propagate,
    inputs=_some_graph,
    examples=[_CHAIN],
    same=partial(close, tolerance=1e-4),
    hints=[
        "Once the scores have settled, a round changes nothing: $Z = \\alpha S Z + (1 - \\alpha) Y$.",
        "Move both terms in $Z$ to the left. $(I - \\alpha S) Z = (1 - \\alpha) Y$ is a job for `np.linalg.solve`.",
        "$S$ is `A / A.sum(axis=1, keepdims=True)`. Solve for $Z$, then divide its rows by their sums in the same way.",
    ],
    mistakes=[
        Mistake(lambda A, Y, a: _settled(_normalised(A), Y, a), "That is $Z$. Now divide each row by its sum."),
        Mistake(
            lambda A, Y, a: _normalised(a * _normalised(A) @ Y + (1 - a) * Y),
            "That is one round. The neighbours change too, so find the $Z$ that a round leaves unchanged.",
        ),
        Mistake(
            lambda A, Y, a: _normalised(_settled(A / A.sum(axis=1), Y, a)),
            "You divided the columns of `A` by the totals. To divide the rows, sum with `keepdims=True`.",
        ),
        Mistake(
            lambda A, Y, a: _propagate(A, Y, 1 - a), "$\\alpha$ weighs the neighbours, not the instance's own ticks."
        ),
        Mistake(_forgetting, "Every row came out the same. Each round must mix in the original $Y$, not the last $Z$."),
    ],
)


def _without_features(Y: Array, alpha: float) -> Array:
    return _normalised((1 - alpha) * Y + alpha * Y.mean(axis=0))


without_features = Exercise(
    "21",
    "without_features",
    reference=_without_features,
    inputs=lambda rng: (_some_ticks(rng, 5), int(rng.integers(2, 9)) / 10),
    examples=[(np.array([[1, 0, 0], [1, 1, 0], [1, 0, 0], [0, 0, 1]]), 0.8)],
    same=partial(close, tolerance=1e-4),
    hints=[
        "If every entry of $S$ is $1/n$, every row of $SZ$ is the same thing: the mean row of $Z$.",
        "Average both sides of $Z = \\alpha S Z + (1 - \\alpha) Y$ over the rows. What must the mean row of $Z$ be?",
        "It equals the mean row of $Y$. So mix `Y.mean(axis=0)` with `Y`, and divide each row by its sum.",
    ],
    mistakes=[
        Mistake(lambda Y, a: (1 - a) * Y + a * Y.mean(axis=0), "That is $Z$. Now divide each row by its sum."),
        Mistake(lambda Y, a: _without_features(Y, 1 - a), "The weights are swapped: the mean row gets $\\alpha$."),
        Mistake(
            lambda Y, a: _without_features(_normalised(Y), a),
            "You divided by the row sums before mixing. Propagation mixes the raw ticks, and divides last.",
        ),
        Mistake(
            lambda Y, a: _normalised((1 - a) * Y + a / Y.shape[1]),
            "You mixed with the uniform distribution. The neighbours bring the mean of their ticks.",
        ),
        Mistake(
            lambda Y, a: _normalised((1 - a) * Y + a * Y.sum(axis=0)),
            "You added up everybody's ticks. Each entry of $S$ is $1/n$, so take their mean.",
        ),
    ],
)


def _routes(member: Array, shares: Array) -> Array:
    """Instances by clusters by labels."""
    return member[:, :, None] * shares


def _strongest(member: Array, shares: Array) -> Array:
    return _normalised(_routes(member, shares).max(axis=1))


def _election(member: Array, Y: Array) -> Array:
    return _strongest(member, _normalised(member.T @ Y))


def _some_clusters(rng: np.random.Generator) -> tuple[Array, Array]:
    first = rng.integers(1, 10, 5) / 10
    # The last row keeps every label in use.
    return np.column_stack([first, 1 - first]), np.vstack([_some_ticks(rng, 4), [1, 1, 1]])


election = Exercise(
    "21",
    "election",
    reference=_election,
    inputs=_some_clusters,
    examples=[(np.array([[0.8, 0.2], [0.7, 0.3], [0.5, 0.5]]), np.array([[1, 0], [1, 0], [0, 1]]))],
    same=partial(close, tolerance=1e-4),
    hints=[
        "Hold the elections first. Which matrix product adds up the memberships of those who ticked each label?",
        "`member.T @ Y` has a row for each cluster. Divide each row by its sum to get the shares.",
        "For label `j`, instance `i` scores `(member[i] * shares[:, j]).max()`. Then divide each row by its sum.",
    ],
    mistakes=[
        Mistake(
            lambda M, Y: _routes(M, _normalised(M.T @ Y)).max(axis=1),
            "Those are the scores. Now divide each row by its sum.",
        ),
        Mistake(lambda M, Y: M @ _normalised(M.T @ Y), "You added up the routes. Keep only the strongest."),
        Mistake(
            lambda M, Y: _strongest(M, M.T @ Y),
            "You used each cluster's votes, which favours large clusters. Turn them into shares first.",
        ),
        Mistake(
            lambda M, Y: _strongest(M, M.T @ Y / M.sum(axis=0)[:, None]),
            "With several ticks to an instance, your shares add up to more than 1. Divide by the cluster's total vote.",
        ),
        Mistake(
            lambda M, Y: _normalised(M.T @ Y)[M.argmax(axis=1)],
            "You asked only the nearest cluster. A label's strongest route may run through another.",
        ),
    ],
)


def _squared_to_centre(K: Array) -> Array:
    return np.diag(K) - 2 * K.mean(axis=1) + K.mean()


def _nearness(distances: Array) -> Array:
    return 1 - distances / distances.max()


def _typicality(K: Array) -> Array:
    return _nearness(np.sqrt(_squared_to_centre(K)))


def _some_kernel(rng: np.random.Generator) -> tuple[Array]:
    # Halves in a last coordinate keep every point off the centre, where rounding could make a square negative.
    points = np.column_stack([rng.integers(-3, 4, (4, 2)), [0.5, -0.5, 0.5, -0.5]])
    return (points @ points.T,)


typicality = Exercise(
    "21",
    "typicality",
    reference=_typicality,
    inputs=_some_kernel,
    examples=[(np.outer([1, 2, 6], [1, 2, 6]),)],
    same=partial(close, tolerance=1e-4),
    hints=[
        "Expand the square: $s_i^2 = \\phi_i \\cdot \\phi_i - 2\\,\\phi_i \\cdot \\bar\\phi + \\bar\\phi \\cdot "
        "\\bar\\phi$.",
        "A dot product with a mean is the mean of the dot products, so $\\phi_i \\cdot \\bar\\phi$ is the mean of row "
        "$i$ of $K$. And $\\bar\\phi \\cdot \\bar\\phi$?",
        "$s_i^2$ is the diagonal of `K`, minus twice its row means, plus the mean of the whole table. Take the root.",
    ],
    mistakes=[
        Mistake(lambda K: _nearness(_squared_to_centre(K)), "You used the squared distances. Take their roots first."),
        Mistake(lambda K: np.sqrt(_squared_to_centre(K)), "Those are the distances $s_i$. Now turn them into scores."),
        Mistake(lambda K: 1 - _typicality(K), "That is upside down: the furthest instance should score 0."),
        Mistake(
            lambda K: _nearness(np.sqrt(np.diag(K) - K.mean(axis=1) + K.mean())),
            "The cross term of a square comes twice.",
        ),
        Mistake(
            lambda K: _nearness(np.sqrt(np.diag(K) - 2 * K.mean(axis=1) + np.diag(K).mean())),
            "The centre's product with itself involves every pair of instances, not only the diagonal.",
        ),
    ],
)


def _laplacian(A: Array) -> Array:
    return np.diag(A.sum(axis=1)) - A


def _pulled(G: Array, Y: Array, penalty: float) -> Array:
    return np.linalg.solve(np.eye(len(G)) + penalty * G, Y)


smooth = Exercise(
    "21",
    "smooth",
    reference=smoothed,
    inputs=_some_graph,
    examples=[(np.array([[0.0, 1.0], [1.0, 0.0]]), np.eye(2), 1.0), _CHAIN],
    same=partial(close, tolerance=1e-4),
    may_not_call=["laplacian"],
    hints=[
        "Split the sum in two: $\\sum_k A_{ik}(z_i - z_k) = a_i z_i - \\sum_k A_{ik} z_k$. Which matrix does each?",
        "$G$ has the totals $a_i$ on its diagonal and $-A_{ik}$ elsewhere. The condition is $Z - Y + \\lambda GZ = 0$.",
        "`G = np.diag(A.sum(axis=1)) - A`. Then solve $(I + \\lambda G) Z = Y$.",
    ],
    mistakes=[
        Mistake(
            lambda A, Y, p: smoothed(A, Y, 2 * p),
            "Your penalty counts double. Each link is charged once, and the 2 from the squares cancels.",
        ),
        Mistake(
            lambda A, Y, p: _pulled(np.eye(len(A)) - _normalised(A), Y, p),
            "You divided by $a_i$, as propagation does. Here an instance with more links feels more pull.",
        ),
        Mistake(
            lambda A, Y, p: Y - p * _laplacian(A) @ Y,
            "You measured the pulls between the ticks. They act between the scores, so $Z$ is on both sides: solve.",
        ),
        Mistake(
            lambda A, Y, p: _normalised(smoothed(A, Y, p)), "Return the scores themselves, without dividing the rows."
        ),
    ],
)

# Questions

second_round = Question(
    'Play the second round by hand. What score for cheerful does "Sunday trains" have after it?',
    "1/16",
    "Its neighbours hold 1/4 and 0, whose mean is 1/8. It takes half of that, and half of its own tick, which is 0. "
    "It shares no word with the cheerful phrase, and has heard of it at second hand.",
    {
        "0": "It has no link to the cheerful phrase, but it listens to its neighbours' scores, not their ticks, and "
        "one of those is now 1/4.",
        "1/8": "That is the mean of its neighbours. They supply only half of the new score.",
        "1/4": "That is what its neighbour holds. Average over both neighbours, and then mix with its own tick.",
    },
)

shuffled_control = Question(
    "The raw ticks have an error of 0.40. A new method scores 0.20, and 0.22 with the rows of X shuffled. How much of "
    "its gain does it owe to the features?",
    "A tenth",
    "It gains 0.20 in all, and the shuffle takes away only 0.02. Shuffling keeps the ticks, their frequencies and the "
    "method's last step, so the other 0.18 never needed the features. They may hold more, which this method misses.",
    {
        "Nine tenths": "That is the part that survives the shuffle, when each instance has a stranger's features.",
        "Half": "It halves the error, but the question is how much of that improvement the shuffle takes away.",
        "All of it, and it is robust to noisy features": "Shuffled features are not noisy but unrelated to the "
        "instances. Whatever a method gains with them, it did not get from the true ones.",
    },
)

softmax_ceiling = Question(
    "KM's scores lie between 0 and 1, and then pass through a softmax. With the nine ratings of our sentences, what "
    "is the largest degree that it can give?",
    "About 0.25",
    "At best one score is 1 and eight are 0, which gives $e / (e + 8) = 0.25$. The last step has decided that the "
    "answer will be nearly flat, before any data arrive. The question about films has a true degree of 0.9.",
    {
        "1": "That would follow from dividing by the sum. A softmax turns a score of 0 into $e^0 = 1$, not nothing.",
        "About 0.73": "That is $e / (e + 1)$, the ceiling on the wave. Here eight other labels each contribute 1.",
        "1/9": "That is what equal scores give. A score of 1 earns $e$ times as much as a score of 0.",
    },
)

huge_penalty = Question(
    "Smooth the chain of five phrases, whose ticks for cheerful are 1, 0, 0, 0, 0, with an enormous $\\lambda$. "
    "What scores result?",
    "All five are 1/5.",
    "Any difference along a link is now ruinous, so the scores must be equal. Of all equal scores, the mean of the "
    "ticks has the least squared misfit. Smoothing moves a label about, and never changes its total.",
    {
        "All five are 0.": "A penalty on the size of the scores would do that. This one charges only for differences, "
        "so the common value is free to fit the ticks.",
        "All five are 1/2.": "Equal, yes, but the misfit still chooses the value, and four of the five ticks are 0.",
        "They stay at 1, 0, 0, 0, 0.": "That is $\\lambda = 0$, where roughness costs nothing.",
    },
)
