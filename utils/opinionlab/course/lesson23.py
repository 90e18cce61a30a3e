"""Lesson 23, labels from people: its simulations, figures, widgets, exercises and questions."""

from collections.abc import Callable
from functools import cache, partial
from inspect import signature
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.patches import Circle, Ellipse
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression

from opinionlab import theme
from opinionlab.arrays import Array
from opinionlab.course.shared import in_words, mean_gain
from opinionlab.ldl import rankers, related, spread, virtual
from opinionlab.ldl.distributions import softmax
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore, slider

STARS = np.arange(1, 6)
THRESHOLD = 1.5
SCENERY = ["sky", "cloud", "sun", "water", "mountain", "snow", "plant", "building"]
SENTENCES = ["Checking out Scala", "@anonymous Haha, I'm unemployed. Joke's on you!"]

# The score


def _marks(truth: Array, guess: Array) -> tuple[Array, Array]:
    """For each ordered pair along the last axis: whether it is truly in that order, and how wrong the guess is."""
    settled = truth[..., :, None] > truth[..., None, :] + 1e-9  # Rounding error must not break a tie.
    return settled, 50 * (1 - np.sign(guess[..., :, None] - guess[..., None, :]))


def wrong_pairs(truth: Array, guess: Array) -> float:
    """The percentage of unequal pairs that the guess puts in the wrong order. A tie in the guess counts half."""
    settled, marks = _marks(truth, guess)
    return float(marks[settled].mean())


def wrong_pairs_in_words(truth: Array, guess: Array) -> str:
    """The same, with an interval from resampling the items."""
    settled, marks = _marks(truth, guess)
    copies = np.random.default_rng(0).multinomial(len(truth), np.full(len(truth), 1 / len(truth)), 1000)
    resampled = (copies @ (marks * settled) * copies).sum(axis=1) / (copies @ (1.0 * settled) * copies).sum(axis=1)
    low, high = np.percentile(resampled, [2.5, 97.5])
    return f"{wrong_pairs(truth, guess):.0f}% of pairs wrong (95% interval {low:.0f} to {high:.0f})"


# Simulations


class World(NamedTuple):
    """One simulated study."""

    X: Array
    said: Any
    """What the judges said about each row of X."""
    new: Array
    """The features of the instances to be predicted."""
    truth: Array
    baseline: Array
    """The mean distribution's answers for those instances."""
    wrong: Callable[[Array], float]
    """The percentage of either-or questions that a method's answers get wrong."""


def _stars(quality: Array, rift: Array) -> Array:
    """Two equal camps, whose opinions centre `rift` above and below `quality`, round to whole stars."""
    edges = np.array([-np.inf, 1.5, 2.5, 3.5, 4.5, np.inf])
    return np.diff(ndtr((edges - quality - rift) / 0.7) + ndtr((edges - quality + rift) / 0.7)) / 2


def films(seed: int, known: int = 60) -> World:
    """Six facts and 200 viewers' stars for each film. A method forecasts the divisiveness of new three-star films."""
    rng, n = np.random.default_rng(seed), 1100
    X = rng.normal(size=(n, 6))
    quality = 3.1 + 0.5 * X[:, 0] + 0.3 * X[:, 1] + rng.normal(0, 0.35, n)
    rift = 2 * ndtr(0.8 * X[:, 2] + 0.5 * X[:, 3] - 0.4 + rng.normal(0, 0.5, n))
    D = rng.multinomial(200, _stars(quality[:, None], rift[:, None])) / 200
    new = (np.arange(n) >= max(known, 300)) & (np.abs(D @ STARS - 3) < 0.2501)
    wrong = partial(wrong_pairs, spread.divisiveness(D[new]))
    return World(X[:known], D[:known], X[new], D[new], np.zeros(new.sum()), wrong)


def faces(seed: int) -> World:
    """Twelve measurements and six mean scores for 60 faces. A method says which emotions new faces show."""
    rng, n = np.random.default_rng(seed), 600
    blend = rng.dirichlet(np.full(6, 0.6), n)
    felt = rng.uniform(0.5, 4, (n, 1)) * blend / blend.max(axis=1, keepdims=True)
    X = felt @ rng.normal(size=(6, 12)) + rng.normal(size=(n, 12))
    scores = (0.4 + 0.9 * felt + rng.normal(0, 0.15, felt.shape)).clip(0, 4)
    baseline = virtual.present(virtual.add(scores[:60], THRESHOLD).mean(axis=0))
    shown = scores[60:] > THRESHOLD
    return World(X[:60], scores[:60], X[60:], scores[60:], baseline, lambda said: 100 * float(np.mean(said != shown)))


def _rank(prominence: Array, noise: float, panel: int, rng: np.random.Generator) -> list[list[str]]:
    # A ranker's first draw is a threshold, shared by all the labels.
    draws = noise * rng.normal(size=(panel, len(SCENERY) + 1))
    seen = prominence + draws[:, 1:] - draws[:, :1] / 2
    return [[SCENERY[j] for j in np.argsort(-row) if row[j] > 0] for row in seen]


def scenes(seed: int) -> World:
    """Sixteen features and five rankings for 60 scenes. A method orders new scenes' labels and the virtual one."""
    rng, n = np.random.default_rng(seed), 360
    prominence = rng.normal(-0.3, 1, (n, len(SCENERY)))
    X = prominence @ rng.normal(size=(len(SCENERY), 16)) + rng.normal(size=(n, 16))
    rankings = [_rank(row, 0.8, 5, rng) for row in prominence[:60]]
    # Irrelevant labels tie below the virtual one, so that no question is asked about their order.
    truth = np.column_stack([np.where(prominence > 0, prominence, -1), np.zeros(n)])[60:]
    baseline = np.tile(rankers.merge(rankings, SCENERY).mean(), (len(truth), 1))
    return World(X[:60], rankings, X[60:], truth, baseline, partial(wrong_pairs, truth))


def _words(seed: int, on_wheel: bool) -> tuple[Array, Array, Array]:
    rng, words = np.random.default_rng(seed), 120
    angles = np.arange(8) * np.pi / 4 - rng.uniform(0, 2 * np.pi, (words, 1))
    theta = 0.5 * np.cos(angles) + rng.normal(0, 0.12, (words, 8))
    if not on_wheel:
        theta = np.random.default_rng([seed, 1]).permuted(theta, axis=1)
    X = (rng.random((650, words)).argsort(axis=1) < 5).astype(float)
    return X, rng.multinomial(12, softmax(X @ theta)) / 12, theta


def headlines(seed: int, on_wheel: bool = True) -> World:
    """Five words and twelve readers' votes for 150 headlines. A method orders the emotions of new headlines."""
    X, D, _ = _words(seed, on_wheel)
    baseline = np.tile(D[:150].mean(axis=0), (len(D) - 150, 1))
    return World(X[:150], D[:150], X[150:], D[150:], baseline, partial(wrong_pairs, D[150:]))


def shuffled_headlines(seed: int) -> World:
    """The same, with each word's true weights shuffled, so that the wheel is false."""
    return headlines(seed, on_wheel=False)


# Contests


def chance_of_each(X: Array, tags: Array, new: Array, C: float) -> Array:
    """The chance that each tag applies, from a logistic regression of its own. A larger C is a weaker penalty."""
    chances = np.tile(tags.mean(axis=0), (len(new), 1))
    for j in np.flatnonzero(tags.any(axis=0) & ~tags.all(axis=0)):
        model = LogisticRegression(C=C, solver="newton-cholesky").fit(X, tags[:, j])
        chances[:, j] = model.predict_proba(new)[:, 1]
    return chances


def listed(rankings: list[list[list[str]]]) -> Array:
    """The share of each scene's rankers who listed each label."""
    return np.array([[np.mean([name in one for one in panel]) for name in SCENERY] for panel in rankings])


def majority(rankings: list[list[list[str]]]) -> Array:
    """True where more than half of a scene's rankers listed the label."""
    return listed(rankings) > 0.5


def contest(simulate: Callable[[int], World], *methods: Callable[[Array, Any, Array], Any]) -> pd.DataFrame:
    """Wrong answers (%), with a row for each of twelve worlds and a column for the baseline and for each method."""
    spelt = {"multi_label": "multi-label", "regress": "regression"}
    names = [spelt.get(method.__name__, method.__name__.replace("_", " ")) for method in methods]
    rows = []
    for world in map(simulate, range(12)):
        answers = [world.baseline, *(method(world.X, world.said, world.new) for method in methods)]
        rows.append([world.wrong(np.asarray(answer)) for answer in answers])
    return pd.DataFrame(rows, columns=["mean distribution", *names])


def lost_to_tuning(simulate: Callable[[int], World], *methods: Callable[..., Any]) -> float:
    """The most that any method gains, in twelve fresh worlds, from a third or three times its last default."""
    worlds, losses = [simulate(seed) for seed in range(100, 112)], []
    for method in methods:
        setting = list(signature(method).parameters.values())[-1].default
        wrong = [
            np.mean([world.wrong(np.asarray(method(world.X, world.said, world.new, value))) for world in worlds])
            for value in (setting, setting / 3, setting * 3)
        ]
        losses.append(wrong[0] - min(wrong))
    return float(max(losses))


def gain(errors: pd.DataFrame, rival: str | None = None, method: str | None = None) -> pd.Series:
    """A method's lead in points, with a 95% interval from the paired worlds: by default the second's over the first."""
    without, with_it = errors[rival or errors.columns[1]], errors[method or errors.columns[2]]
    figures = [without.mean(), with_it.mean(), *mean_gain(without - with_it)]
    return pd.Series(figures, ["wrong without (%)", "wrong with (%)", "gain", "low", "high"])


def gain_in_words(errors: pd.DataFrame) -> str:
    return in_words(gain(errors).iloc[2:], 1, unit=" points")


# Widgets

EMOTIONS = ["surprised", "afraid", "happy"]
GASP = np.array([3.0, 2.4, 0.6])


def _face(ax: Any, intensity: float, title: str) -> None:
    """A cartoon whose eyes, brows and mouth open with the intensity."""
    ax.add_artist(Circle((0, 0), 1, facecolor="#FBEFD5", edgecolor=theme.INK, linewidth=1.5))
    along = np.linspace(0, 1, 9)
    for side in (-1, 1):
        ax.add_artist(Ellipse((0.36 * side, 0.15), 0.34, 0.14 + 0.28 * intensity, fc="white", ec=theme.INK))
        ax.add_artist(Circle((0.36 * side, 0.15), 0.07, color=theme.INK))
        brow = 0.33 + intensity * (0.32 - 0.16 * along) + 0.05 * np.sin(np.pi * along)
        ax.plot(side * (0.16 + 0.42 * along), brow, color=theme.INK)
    ax.add_artist(Ellipse((0, -0.48), 0.44, 0.02 + 0.52 * intensity**1.5, color=theme.INK))
    ax.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), aspect="equal", title=title)
    ax.set_axis_off()


def _bars(ax: Any, degrees: Array, names: list[str], title: str, top: float) -> list[str]:
    """Solid bars above the virtual label, hollow ones below it. Returns the former's names, strongest first."""
    rows, above = theme.name_rows(ax, names), degrees[:-1] > degrees[-1]
    ax.barh(rows, degrees[:-1], color=np.where(above, theme.BLUE, "white"), edgecolor=theme.BLUE)
    ax.axvline(degrees[-1], color=theme.INK, linewidth=2)
    theme.label(ax, "Description degree", title=title, xlim=(0, top))
    return [names[j] for j in virtual.ranking(degrees)[0]]


def explore_face() -> Interactive:
    return explore(
        _draw_face,
        panels=3,
        widths=(4, 4, 5),
        size=(7.6, 2.5),
        description="A cartoon face, its three scores divided by their sum, and the same with a virtual label, "
        "whose degree is the upright line. Solid bars pass the line.",
        intensity=slider("Intensity of the expression", 0.1, 1.0, 1.0, 0.05),
        threshold=slider("Threshold, t", 0.5, 3.0, THRESHOLD, 0.1),
    )


def _draw_face(axes: Any, intensity: float, threshold: float) -> str:
    scores = (intensity * GASP).round(12)
    _face(axes[0], intensity, "")
    axes[1].barh(theme.name_rows(axes[1], EMOTIONS), scores / scores.sum(), color=theme.GREY)
    theme.label(axes[1], "Description degree", title="Scores alone", xlim=(0, 0.9))
    degrees = virtual.add(scores, threshold)[0]
    found = _bars(axes[2], degrees, EMOTIONS, "With a virtual label", 0.9)
    return f"The virtual label's degree is {degrees[-1]:.2f}. Present: {', '.join(found) or 'nothing'}."


SCENE = np.array([1.5, 0.4, -1.2, 1.0, 0.7, -0.4, -0.7, -1.6])


def scene_rankings(panel: int, noise: float, seed: int = 0) -> list[list[str]]:
    return _rank(SCENE, noise, panel, np.random.default_rng(seed))


def explore_rankers() -> Interactive:
    return explore(
        _draw_rankers,
        panels=2,
        description="One simulated scene, whose true ranking is sky, water, mountain, cloud. Left: the points that "
        "each ranker gives, darker for more. Right: the merged distribution; the upright line is the virtual label.",
        panel=slider("Rankers", 1, 40, 5),
        noise=slider("Rankers' noise", 0.0, 2.0, 0.8, 0.1),
    )


def _draw_rankers(axes: Any, panel: int, noise: float) -> str:
    rankings = scene_rankings(panel, noise)
    given = np.array([rankers.points(one, SCENERY) for one in rankings]).T
    cells = np.linspace(0, 1, panel + 1), np.arange(len(SCENERY) + 1) - 0.5
    axes[0].pcolormesh(*cells, given, cmap=theme.SHADES, vmin=0, vmax=3)
    theme.name_rows(axes[0], SCENERY)
    theme.label(axes[0], "A column for each ranker", title="What they said", xlim=(0, 1), xticks=[])
    found = _bars(axes[1], virtual.add(given.mean(axis=1).round(12), 1)[0], SCENERY, "Merged", 0.4)
    return f"Different rankings: {len(set(map(tuple, rankings)))} of {panel}. Merged: {', '.join(found) or 'nothing'}."


STRENGTHS = np.linspace(0, 1, 5)
WORD = 0  # The word whose weights are drawn.


@cache
def wheel_path(on_wheel: bool) -> tuple[Array, Array, Array]:
    """At each strength, the wrong answers and one word's weights; and that word's true weights."""
    world, truth = headlines(0, on_wheel), _words(0, on_wheel)[2][WORD]
    models = [related.RelatedMaxEnt(related.wheel(), s, penalty=1).fit(world.X, world.said) for s in STRENGTHS]
    weights = np.array([model.coef_[WORD] - model.coef_[WORD].mean() for model in models])
    return np.array([world.wrong(model.predict(world.new)) for model in models]), weights, truth - truth.mean()


def explore_wheel() -> Interactive:
    for on_wheel in (True, False):  # Fitting now keeps the controls quick.
        wheel_path(on_wheel)
    return explore(
        _draw_wheel,
        panels=2,
        widths=(3, 2),
        description="Left: one simulated word's true weights (crosses) and fitted weights (dots), in the wheel's "
        "order. Right: wrong answers about new headlines at each strength; the level line is without the wheel.",
        strength=slider("Strength", 0.0, 1.0, 1.0, 0.25),
        on_wheel=choice("The words", {"follow the wheel": True, "ignore the wheel": False}),
    )


def _draw_wheel(axes: Any, strength: float, on_wheel: bool) -> str:
    (wrong, weights, truth), k = wheel_path(on_wheel), round(4 * strength)
    rows = theme.name_rows(axes[0], related.WHEEL)
    axes[0].plot(truth, rows, **theme.TRUTH, linewidth=1.2)
    axes[0].plot(weights[k], rows, **theme.MODEL)
    theme.label(axes[0], "Weight", title="One word", xlim=(-1, 1), xticks=[-1, 0, 1])
    axes[1].axhline(wrong[0], **theme.line(theme.RIVAL))
    axes[1].plot(STRENGTHS, wrong, **theme.line(theme.MODEL))
    axes[1].plot(strength, wrong[k], **theme.points(theme.MODEL))
    theme.label(axes[1], "Strength", "Wrong answers (%)", "All the words", xlim=(-0.05, 1.05), ylim=(27, 35))
    return f"At strength {strength:.2f}, {wrong[k]:.1f}% of answers are wrong, against {wrong[0]:.1f}% at 0."


# Figures


def plot_contest(errors: pd.DataFrame, question: str) -> None:
    """Every contest has the same axis: the baseline at the top, then the rival, our model and any others."""
    ax = theme.axes(height=0.9 + 0.36 * errors.shape[1])
    roles = [theme.BASELINE, theme.RIVAL, theme.MODEL, *[theme.THIRD] * (errors.shape[1] - 3)]
    for row, (_, worlds), role in zip(theme.name_rows(ax, errors.columns), errors.items(), roles, strict=True):
        ax.plot(worlds, row + np.linspace(-0.22, 0.22, len(worlds)), **theme.points(role), markersize=4)
        ax.text(worlds.max() + 1.2, row, f"mean {worlds.mean():.1f}", va="center")
    theme.label(ax, "Wrong answers (%), a mark for each simulated world", title=question, xlim=(0, 64))
    means = "; ".join(f"{name} {value:.1f}%" for name, value in errors.mean().items())
    describe(f"Wrong on average: {means}. Our model's gain over the rival is {gain_in_words(errors)}.")


def _histogram(ax: Any, ratings: Array, actual: Array, predicted: Array, judges: str) -> None:
    ax.bar(ratings, predicted, color=theme.SKY, edgecolor=theme.BLUE, label="predicted")
    ax.plot(ratings, actual, **theme.points(theme.TRUTH), markersize=7, markeredgewidth=1.6, label=judges)


def plot_films(D: Array, P: Array) -> None:
    """Forecast against actual divisiveness, and the two films forecast to be least and most divisive."""
    everything, *examples = plt.subplots(1, 3, figsize=(7.6, 2.8), width_ratios=(3, 2, 2))[1]
    forecast, actual = spread.divisiveness(P), spread.divisiveness(D)
    everything.plot(forecast, actual, ".", color=theme.SKY, markersize=5)
    theme.label(everything, "Forecast divisiveness", "Actual divisiveness", "New three-star films")
    everything.set(xlim=(0.1, 1.05), ylim=(0.1, 1.05))
    for ax, name, film in zip(examples, "AB", (forecast.argmin(), forecast.argmax()), strict=True):
        everything.plot(forecast[film], actual[film], **theme.points(theme.MODEL))
        offset = (-13, -3) if name == "A" else (6, -3)
        everything.annotate(name, (forecast[film], actual[film]), offset, textcoords="offset points")
        _histogram(ax, STARS, D[film], P[film], "viewers")
        theme.label(ax, "Stars", "Share", f"Film {name}", ylim=(0, 0.8), xticks=STARS)
    examples[1].legend(loc="upper center")
    describe("Films forecast to be divisive tend to be so. A, forecast lowest, has one peak, and B, highest, has two.")


def plot_sentences(rated: pd.DataFrame, P: Array) -> None:
    """The raters and the model on the two sentences that the reader judged. `P` has a row for each row of `rated`."""
    panels, words = plt.subplots(1, 2, figsize=(7.6, 2.6), sharey=True)[1], []
    for ax, text in zip(panels, SENTENCES, strict=True):
        actual, predicted = rated.loc[text].to_numpy(), P[rated.index.get_loc(text)]
        _histogram(ax, np.arange(-4, 5), actual, predicted, "raters")
        theme.label(ax, "Rating", title=f"“{text.removeprefix('@anonymous ')}”", ylim=(0, 0.9), xticks=range(-4, 5))
        words.append("{:.2f} for the raters and {:.2f} predicted".format(*spread.divisiveness([actual, predicted])))
    panels[0].set_ylabel("Share")
    panels[1].legend(loc="upper left")
    describe(f"Divisiveness of the first sentence: {words[0]}. Of the second: {words[1]}.")


def plot_two_faces() -> None:
    left, right = plt.subplots(1, 2, figsize=(4, 2))[1]
    _face(left, 1, "At Moon Opera")
    _face(right, 1 / 3, "At Tea for Three")
    describe("Two cartoon faces. One gasps, with wide eyes and raised brows. The other shows a flicker of the same.")


def plot_landscape() -> None:
    ax, x = theme.axes(width=5.2, height=2.6), np.linspace(0, 10, 60)
    ax.fill_between(x, 0, 5, color="#BFE0F5", linewidth=0)
    ax.add_artist(Circle((7.75, 4.2), 0.22, color="#F5C542"))
    for centre, width in [((6.6, 3.9), 1.7), ((7.3, 4.05), 1.3), ((8.0, 3.85), 1.6), ((1.2, 4.3), 1.4)]:
        ax.add_artist(Ellipse(centre, width, 0.5, color="white"))
    ax.fill([0, 0, 1.3, 2, 3.4, 4.9, 5.5, 6.8], [1.6, 2, 2.8, 2.4, 3.9, 2.3, 2.6, 1.6], color="#7C7F8A", linewidth=0)
    ax.fill([2.93, 3.4, 3.87, 3.6, 3.4, 3.2], [3.4, 3.9, 3.4, 3.5, 3.3, 3.5], color="white", linewidth=0)
    ax.fill_between(x, 0, 1.6, color="#3D85B8", linewidth=0)
    for start, height in [(1, 0.5), (2.8, 1.1), (4.4, 0.4), (6, 0.9)]:
        ax.plot(start + x / 9, height + 0.03 * np.sin(2 * x), color="#BFE0F5", linewidth=1.2)
    ax.fill([8, 8.6, 10, 10], [1.5, 1.7, 1.75, 1.4], color="#B59B6A", linewidth=0)
    for trunk in (9.3, 9.7):
        ax.fill([trunk - 0.2, trunk, trunk + 0.2], [1.7, 2.45, 1.7], color="#2E6B45", linewidth=0)
    ax.fill([8.65, 8.65, 8.8, 8.95, 8.95], [1.68, 1.88, 2.02, 1.88, 1.68], color="#9C3D2E", linewidth=0)
    ax.set(xlim=(0, 10), ylim=(0, 5), aspect="equal")
    ax.set_axis_off()
    describe(
        "A drawing of a lake under a wide sky, with a snow-capped mountain. Clouds almost hide the sun, and a hut "
        "and two trees stand on the far shore."
    )


def plot_wheel() -> None:
    ax, angles = theme.axes(width=4.4, height=2.9), np.arange(8) * np.pi / 4
    ax.add_artist(Circle((0, 0), 1, fill=False, edgecolor=theme.GREY, linewidth=1.5))
    for name, x, y in zip(related.WHEEL, np.sin(angles), np.cos(angles), strict=True):
        ax.plot([0, x], [0, y], color=theme.GREY, linewidth=1)
        ax.plot(x, y, **theme.points(theme.MODEL))
        text = name if name == "joy" else f"{name}, {y:z.1f}".replace("-", "−")
        side = ["right", "center", "left"][int(np.sign(x.round(6))) + 1]
        ax.text(1.12 * x, 1.18 * y, text, ha=side, va="center")
    ax.set(xlim=(-2.2, 2.2), ylim=(-1.35, 1.35), aspect="equal")
    ax.set_axis_off()
    describe(f"The wheel, with each emotion's relation to joy. Clockwise: {', '.join(related.WHEEL)}.")


# Exercises


def _gap(d: Array, power: int = 1) -> float:
    steps = np.arange(len(d))
    return float(d @ np.abs(steps[:, None] - steps) ** power @ d)


divisiveness = Exercise(
    "23",
    "divisiveness",
    reference=lambda d: 2 * _gap(d) / (len(d) - 1),
    inputs=lambda rng: (rng.dirichlet(np.ones(rng.integers(4, 10))),),
    examples=[
        (np.array([0, 0.125, 0.75, 0.125, 0]),),
        (np.array([0.5, 0, 0, 0, 0.5]),),
        (np.array([0.1, 0.2, 0.3, 0.4]),),
    ],
    hints=[
        "The two viewers are independent. What is the chance that the first gives rating $j$ and the second $l$?",
        "Add $d_j d_l |j - l|$ over all $j$ and $l$. Then work out that sum for an even split between the two ends.",
        "Half of that split's pairs are $c - 1$ apart and the rest agree, so divide by `(len(d) - 1) / 2`.",
    ],
    mistakes=[
        Mistake(_gap, "That is the mean gap in stars. Divide by the gap of an even split between the ends."),
        Mistake(
            lambda d: _gap(d) / (len(d) - 1),
            "You have half the answer. Count both orders of each pair, and remember that even in an evenly split "
            "audience half of the pairs agree.",
        ),
        Mistake(lambda d: _gap(d) / 2, "That is right for five stars only. The largest mean gap depends on `len(d)`."),
        Mistake(lambda d: 2 * _gap(d, 2) / (len(d) - 1) ** 2, "You squared the gaps. Take their absolute values."),
    ],
)


def _raw_scores(P: Array, threshold: float) -> Array:
    return threshold * P[:, :-1] / P[:, -1:]


raw_scores = Exercise(
    "23",
    "raw_scores",
    reference=_raw_scores,
    inputs=lambda rng: (rng.dirichlet(np.full(rng.integers(3, 6), 3), 2), rng.choice([0.5, 1.5, 2.0])),
    examples=[(np.array([[0.4, 0.32, 0.08, 0.2], [0.1, 0.1, 0.05, 0.75]]), 1.5)],
    hints=[
        "Every entry of a row was divided by the same unknown total. For which entry do you know the numerator?",
        "The last entry is $t$ over the total, so the total is $t$ over the last entry.",
        "Multiply `P[:, :-1]` by `threshold / P[:, -1:]`. The second colon keeps a column, so that rows line up.",
    ],
    mistakes=[
        Mistake(lambda P, t: _raw_scores(P, 1), "Those are multiples of the threshold. Put them in the raw unit."),
        Mistake(lambda P, t: t * P / P[:, -1:], "The scores are right. Leave out the virtual label's column."),
        Mistake(lambda P, t: t * P[:, :-1], "Each row had its own total, which the virtual degree reveals."),
    ],
)


def _points(m: int) -> Array:
    return np.linspace(3, 1, m + 2)[1:-1]


points = Exercise(
    "23",
    "points",
    reference=_points,
    inputs=lambda rng: (int(rng.integers(2, 10)),),
    examples=[(3,), (1,), (2,)],
    hints=[
        "Try a list of three. The middle label must earn the average, 2. How many steps above the virtual label is it?",
        "The labels stand 1, 2, …, $m$ steps above the virtual label. Find the average of those heights, in steps.",
        "On average they stand $(m + 1)/2$ steps up, and that must come to 1 point. So a step is `2 / (m + 1)`.",
    ],
    mistakes=[
        Mistake(lambda m: _points(m)[::-1], "The right points, in the wrong order. First place earns the most."),
        Mistake(
            lambda m: np.linspace(3, 1, m),
            "The last label ties with the virtual one, although the ranker listed it. It should be one step above.",
        ),
        Mistake(
            lambda m: np.linspace(3, 1, m + 1)[:-1],
            "The steps are equal, but the points average more than 2. First place need not earn 3.",
        ),
        Mistake(
            lambda m: np.arange(m + 1, 1, -1),
            "Steps of 1 give a long list a louder voice. Choose the step so that the points average 2.",
        ),
        Mistake(lambda m: np.append(_points(m), 1), "The points are right. Leave out the virtual label's."),
    ],
)


def _tension(theta: Array, omega: Array) -> float:
    return float((np.abs(omega) * (theta[:, None] - np.sign(omega) * theta) ** 2).sum() / 2)


_THREE = np.array([[0.0, 1, -1], [1, 0, -1], [-1, -1, 0]])

tension = Exercise(
    "23",
    "tension",
    reference=_tension,
    inputs=lambda rng: (rng.normal(size=6).round(1), related.wheel(rng.permutation(related.WHEEL)[:6]).to_numpy()),
    examples=[(np.array([1.0, -1, 1]), _THREE), (np.array([1.0, 1, -1]), _THREE), (np.array([1.0, 0, 0]), _THREE)],
    hints=[
        "The difference of two weights is zero when they are equal. What is zero when they are equal and opposite?",
        "Square the difference for a positive relation and the sum for a negative one. No charge may be negative.",
        "Over `j < l`, add `abs(omega[j, l]) * (theta[j] - np.sign(omega[j, l]) * theta[l]) ** 2`.",
    ],
    mistakes=[
        Mistake(lambda theta, omega: 2 * _tension(theta, omega), "You counted each pair twice, as j, l and as l, j."),
        Mistake(
            lambda theta, omega: (omega * (theta[:, None] - theta) ** 2).sum() / 2,
            "That is the first attempt, which pays opposites for moving apart. They need a square of their own.",
        ),
        Mistake(
            lambda theta, omega: _tension(theta, np.abs(omega)),
            "That draws opposites together, as if they were neighbours. Their weights should cancel.",
        ),
        Mistake(
            lambda theta, omega: _tension(theta, omega.clip(min=0)),
            "Opposites go free, so a word could raise both joy and sadness at no charge.",
        ),
        Mistake(
            lambda theta, omega: (omega * (theta[:, None] - np.sign(omega) * theta) ** 2).sum() / 2,
            "The squares are right, but a negative relation turns its charge into a payment. Use the relation's size.",
        ),
    ],
)

# Questions

unsure_model = Question(
    "A studio's next film will be loved by everyone or hated by everyone, and nothing in its features says which. "
    "What will a well-trained model predict?",
    "Half on one star and half on five, just like Moon Opera.",
    "Training matches the average of the films that look alike, and half of those were loved. The forecast has "
    "divisiveness 1, although this film will divide nobody.",
    {
        "Everything on three stars.": "That is what a model of the mean would say. Ours learns the share of each "
        "rating, and no such film has ever been given a three.",
        "Everything on one end, since the audience will be unanimous.": "Half the time it would be the wrong end, "
        "and training punishes a zero without limit when that rating then occurs.",
    },
)

lower_threshold = Question(
    "A model was trained with the virtual label at 1.5. A colleague now wants every emotion that would score above "
    "0.75. What can you do without training again?",
    "Keep the labels whose degree exceeds half the virtual label's.",
    "The ratio of a degree to the virtual one estimates the raw score over 1.5, and 0.75 is half of 1.5.",
    {
        "Keep the labels whose degree exceeds 0.75.": "That mixes units. The 0.75 is a raw score, and degrees sum "
        "to 1, so at most one could pass.",
        "Nothing, because the raw scores were lost.": "Without the virtual label they would be. With it, one entry "
        "of each row has a known raw score, which gives the scale of the others.",
    },
)

faint_praise = Question(
    "Three of five rankers list snow, each in the last of four places. The other two leave it out. Does snow pass "
    "the virtual label?",
    "No, although a majority listed it.",
    "Last of four earns 1.4 points, so snow's mean is 3 × 1.4 / 5 = 0.84. Three rankers thought it barely relevant "
    "and two thought it irrelevant. A vote on tags would have lost the word “barely”.",
    {
        "Yes, because a majority listed it.": "That holds for a label in middling places, which earn 2. Work out "
        "what the last of four earns.",
        "Yes, because even last place earns more than the virtual label.": "From those three rankers it does. The "
        "mean also counts two zeros.",
    },
)

more_headlines = Question(
    "You collect a thousand times as many headlines, with the same vocabulary, λ and strength. What does the wheel "
    "do for you now?",
    "Almost nothing, whether it is right or wrong.",
    "The loss has a term for every headline and the penalty does not grow, so the data outvote it. Knowledge of the "
    "labels is worth most when examples are few.",
    {
        "More, because the relations are estimated better.": "The relations are never estimated. We fixed them.",
        "The same, because the strength has not changed.": "The penalty is the same, but it competes with a sum "
        "over a thousand times as many rows.",
    },
)
