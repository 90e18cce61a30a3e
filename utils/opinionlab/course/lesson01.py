"""Lesson 01, votes to a scale: its figures, widgets, exercises and questions."""

from functools import partial
from itertools import combinations
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr, ndtri
from scipy.stats import binom, norm

from opinionlab import datasets, pairwise, theme
from opinionlab.arrays import Array
from opinionlab.course.shared import plot_recovery as plot_recovery
from opinionlab.datasets.offline import PHOTOGRAPHS
from opinionlab.datasets.stimuli import VERSIONS
from opinionlab.notebook import (
    Exercise,
    Experiment,
    Interactive,
    Mistake,
    Question,
    Trial,
    close,
    close_up_to_shift,
    describe,
    explore,
    slider,
)

S = pairwise.SIGMA_DIFFERENCE

# Widgets


def photograph_experiment() -> Experiment:
    rng, trials = np.random.default_rng(1), []
    pairs = [list(pair) for pair in combinations(VERSIONS, 2)]
    sides = rng.choice([1, -1], len(pairs))
    for round_, photograph in enumerate(PHOTOGRAPHS):
        pictures = datasets.distorted_photographs(photograph)
        for k in rng.permutation(len(pairs)):
            # Each pair swaps sides for the second photograph, so a favourite side cancels out.
            left, right = pairs[k][:: sides[k] * (-1) ** round_]
            record = {"photograph": photograph, "left": left, "right": right}
            trials.append(Trial([pictures[left], pictures[right]], record))
    return Experiment(
        "Which picture has the better quality?",
        trials,
        {"Left is better": "left", "Right is better": "right"},
        "winner",
        _draw_own_result,
        "my_comparisons.csv",
        "Two copies of a photograph, side by side. After the last pair, your counts and your scale take their place.",
    )


def _draw_own_result(axes: Any, answers: pd.DataFrame) -> str:
    votes = pairwise.read(answers)
    scores = pairwise.thurstone(votes, anchor="original").scores.sort_values(ascending=False)
    counts = votes.matrix.loc[scores.index, scores.index].to_numpy(dtype=float, copy=True)
    changed = int((counts == 1).sum()) // 2
    np.fill_diagonal(counts, np.nan)
    theme.heat_map(axes[0], counts, scores.index, scores.index, "g")
    theme.label(axes[0], "Loser", "Winner", "Your counts")
    theme.dot_plot(axes[1], scores.index, scores.to_numpy())
    theme.label(axes[1], "Score (JOD, original at 0)", title="Your scale")
    return f"On {changed} of the 15 pairs, you chose differently for the cat and for the coffee."


def explore_two_looks() -> Interactive:
    return explore(
        _draw_two_looks,
        panels=2,
        description="Left: how the looks at items A and B are spread. Right: the spread of their difference; "
        "A wins in the hatched area, where the difference is above zero.",
        gap=slider("True gap", 0.0, 4.0, 1.0, 0.1),
        sigma=slider("Noise of one look, σ", 0.4, 2.0, 1.0, 0.1),
    )


def _bell(x: Array, mean: float, sd: float) -> Array:
    return np.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))


def _draw_two_looks(axes: Any, gap: float, sigma: float) -> str:
    looks, difference = axes
    x, s = np.linspace(-6, 10, 321), np.sqrt(2) * sigma
    for name, mean, role, side in [("B ", 0, theme.RIVAL, "right"), (" A", gap, theme.MODEL, "left")]:
        looks.plot(x, _bell(x, mean, sigma), **theme.line(role))
        looks.text(mean, _bell(np.zeros(1), 0, sigma)[0] + 0.03, name, color=role["color"], ha=side)
    theme.label(looks, "Quality as seen in one look", "Density", "One look at each", xlim=(-5, 8), ylim=(0, 1.15))
    density, wins = _bell(x, gap, s), ndtr(gap / s)
    difference.plot(x, density, color=theme.INK)
    difference.fill_between(x, density, where=x >= 0, facecolor=theme.SKY, edgecolor=theme.BLUE, hatch="//", lw=0)
    difference.axvline(0, color=theme.GREY, linewidth=1)
    theme.label(difference, "Look at A − look at B", "", f"A wins {wins:.1%}", xlim=(-6, 10), ylim=(0, 0.75))
    difference.set_xticks(range(-4, 10, 2))
    return f"A gap of {gap:.1f} with noise {sigma:.1f}: A is chosen {wins:.1%} of the time."


def explore_one_pair() -> Interactive:
    return explore(
        _draw_one_pair,
        description="Each stem is a distance that the votes on one pair could give, and its height is how likely "
        "that is. The dashed line is the true gap. The bars at the two edges are unanimous results.",
        gap=slider("True gap (JOD)", 0.0, 4.0, 2.5, 0.1),
        votes=slider("Votes on the pair", 2, 100, 10),
    )


def _draw_one_pair(ax: Any, gap: float, votes: int) -> str:
    wins = np.arange(votes + 1)
    chance = 100 * binom.pmf(wins, votes, pairwise.jod_to_probability(gap))
    distance = pairwise.probability_to_jod(wins[1:-1] / votes)
    ax.vlines(distance, 0, chance[1:-1], color=theme.BLUE)
    ax.plot(distance, chance[1:-1], **theme.points(theme.MODEL), markersize=4)
    ax.vlines([-5, 5], 0, chance[[0, -1]], color=theme.RED, linewidth=14)
    ax.axvline(gap, **theme.line(theme.TRUTH), linewidth=1.2)
    ax.set_xticks([-5, *range(-3, 5), 5], ["−∞", *(f"{k}".replace("-", "−") for k in range(-3, 5)), "+∞"])
    unanimous = chance[0] + chance[-1]
    title = f"Unanimous in {unanimous:.0f}% of experiments"
    theme.label(ax, "Distance from the votes (JOD)", "Chance (%)", title, xlim=(-5.4, 5.4), ylim=(0, 100))
    return (
        f"With {votes} votes on a gap of {gap:.1f} JOD, the distance is infinite {unanimous:.0f}% of the time, "
        f"and the largest finite one is {distance[-1]:.1f} JOD."
    )


# Figures


def plot_two_laws() -> None:
    whole, tail = plt.subplots(1, 2)[1]
    d = np.linspace(0, 5, 200)
    for name, upset, role in [
        ("Thurstone", norm.sf(d / S), theme.MODEL),
        ("Bradley-Terry", expit(-d * np.log(3)), theme.RIVAL),
    ]:
        whole.plot(d, 100 * (1 - upset), **theme.line(role), label=name)
        tail.semilogy(d, 1 / upset, **theme.line(role))
    gap = "Gap (units in which 1 is 75%)"
    theme.label(whole, gap, "The better item wins (%)", "Almost the same curve")
    theme.label(tail, gap, "Votes per upset", "Until you count the upsets")
    tail.set_yticks([2, 10, 100, 1000], ["2", "10", "100", "1,000"])
    whole.legend(loc="lower right")
    describe("The two laws' chances of winning nearly coincide, but at wide gaps Thurstone's upsets are far rarer.")


# Exercises


def _count_matrix(winners: Array, losers: Array, n_items: int) -> Array:
    return np.bincount(winners * n_items + losers, minlength=n_items**2).reshape(n_items, n_items)


def _counted_once(winners: Array, losers: Array, n_items: int) -> Array:
    return _count_matrix(winners, losers, n_items).clip(max=1)


def _both_ways(winners: Array, losers: Array, n_items: int) -> Array:
    return _count_matrix(winners, losers, n_items) + _count_matrix(losers, winners, n_items)


def _some_votes(rng: np.random.Generator) -> tuple[Array, Array, int]:
    n_items = int(rng.integers(3, 6))
    winners = rng.integers(n_items, size=14)
    return winners, (winners + rng.integers(1, n_items, size=14)) % n_items, n_items


count_matrix = Exercise(
    "01",
    "count_matrix",
    reference=_count_matrix,
    inputs=_some_votes,
    examples=[(np.array([0, 0, 2, 0]), np.array([1, 1, 0, 2]), 3), (np.array([1]), np.array([0]), 4)],
    hints=[
        "Start from a table of zeros with `n_items` rows and columns. Each vote changes exactly one cell.",
        "`zip(winners, losers)` walks through the votes. The winner picks the row and the loser the column.",
        "Make `C = np.zeros((n_items, n_items), dtype=int)`, add 1 to `C[w, l]` inside the loop, and return `C`.",
    ],
    mistakes=[
        Mistake(
            lambda won, lost, n: _count_matrix(lost, won, n), "Your matrix is transposed. The winner picks the row."
        ),
        Mistake(
            _counted_once,
            "A repeated vote was counted only once. `C[winners, losers] += 1` does that, because numpy writes to "
            "each cell once however often it is named; so does `= 1`. Use a loop with `+= 1`, or `np.add.at`.",
        ),
        Mistake(_both_ways, "Each vote landed in two cells, which records who met but not who won."),
        Mistake(
            lambda won, lost, n: _count_matrix(won, lost, max(*won, *lost) + 1),
            "An item with no votes lost its row and column. Take the size from `n_items`, not from the votes.",
        ),
    ],
)


def _distance(wins: Any, losses: Any) -> Any:
    return S * ndtri(wins / (wins + losses))


distance = Exercise(
    "01",
    "distance",
    reference=_distance,
    inputs=lambda rng: (rng.integers(1, 40, 3), rng.integers(1, 40, 3)),
    examples=[(75, 25), (6, 14)],
    same=partial(close, tolerance=1e-3),
    hints=[
        "The model says $p = \\Phi(d / s)$. You know $p$ from the votes, so undo the two steps in reverse order.",
        "$p$ is the wins as a share of all the pair's votes. `norm.ppf` undoes `norm.cdf`.",
        "Apply `norm.ppf` to `wins / (wins + losses)`, which gives $d / s$. Then multiply by `s`.",
    ],
    mistakes=[
        Mistake(
            lambda won, lost: _distance(won, lost) / S,
            "That is $d / s$, in standard deviations. Multiply by `s` for JOD.",
        ),
        Mistake(
            lambda won, lost: _distance(won, lost) / S**2, "You divided by `s`. From $p = \\Phi(d / s)$, it multiplies."
        ),
        Mistake(
            lambda won, lost: _distance(won, lost) / np.sqrt(2),
            "You scaled by the noise of one look, $\\sigma$. A vote is a difference of two looks, whose noise is `s`.",
        ),
        Mistake(
            lambda won, lost: _distance(won, lost) * 1.48 / S, "The method is right, but 1.48 is too rough. Use `s`."
        ),
        Mistake(lambda won, lost: _distance(lost, won), "The sign is reversed. An item that wins most votes is ahead."),
        Mistake(
            lambda won, lost: S * ndtri(won / lost), "`wins / losses` is the odds. A share divides by all the votes."
        ),
        Mistake(
            lambda won, lost: S * ndtr(won / (won + lost)),
            "`norm.cdf` goes from distance to probability. You need its inverse, `norm.ppf`.",
        ),
    ],
)


def _distances(C: Array) -> Array:
    return _distance(C + np.eye(len(C)), C.T + np.eye(len(C)))


def _scale_from_counts(C: Array) -> Array:
    return _distances(C).mean(axis=1)


def _full_counts(rng: np.random.Generator) -> tuple[Array]:
    size = int(rng.integers(3, 6))
    return (rng.integers(1, 25, (size, size)) * (1 - np.eye(size, dtype=int)),)


scale_from_counts = Exercise(
    "01",
    "scale_from_counts",
    reference=_scale_from_counts,
    inputs=_full_counts,
    examples=[(np.array([[0, 75, 91], [25, 0, 75], [9, 25, 0]]),)],
    same=partial(close_up_to_shift, tolerance=1e-3),
    hints=[
        "First make the whole table of distances. If `C` holds each pair's wins, which matrix holds its losses?",
        "`distance(C, C.T)` is the table, except that its diagonal is 0/0. How far is an item from itself?",
        "Call `np.fill_diagonal(D, 0)` on the table `D`, then take the mean of each row with `axis=1`.",
    ],
    mistakes=[
        Mistake(
            lambda C: _distance(C, C.T).mean(axis=1),
            "The diagonal is 0/0, and its NaN spreads to every mean. An item's distance from itself is 0.",
        ),
        Mistake(
            lambda C: np.nanmean(_distance(C, C.T), axis=1),
            "Your scale is too wide: you averaged over the other $N - 1$ items. The derivation divides "
            "by $N$, counting the item's zero distance from itself.",
        ),
        Mistake(lambda C: -_scale_from_counts(C), "The scale is upside down. Average along the rows, not the columns."),
        Mistake(lambda C: _distances(C).sum(axis=1), "You summed each row. The score is the row's mean."),
        Mistake(
            lambda C: _distance(C.sum(axis=1), C.sum(axis=0)),
            "You turned each item's overall win rate into a distance. Convert each pair first, and average afterwards.",
        ),
    ],
)


def _thurstone_chain(p_ab: Any, p_bc: Any) -> Any:
    return ndtr(ndtri(p_ab) + ndtri(p_bc))


bradley_terry_chain = Exercise(
    "01",
    "bradley_terry_chain",
    reference=lambda p_ab, p_bc: expit(logit(p_ab) + logit(p_bc)),
    inputs=lambda rng: tuple(rng.integers(5, 96, 2) / 100),
    examples=[(0.75, 0.75), (0.8, 0.5)],
    hints=[
        "Gaps add along a chain: $\\theta_A - \\theta_C = (\\theta_A - \\theta_B) + (\\theta_B - \\theta_C)$.",
        "A gap is the logarithm of the odds, $p / (1 - p)$. So when gaps add, what do odds do?",
        "Multiply the two odds, then go back to a probability with `odds / (1 + odds)`.",
    ],
    mistakes=[
        Mistake(
            lambda a, b: a * b,
            "That is the chance that A beats B and B beats C in two separate votes. A's lead over C is larger "
            "than either gap, so work with the gaps.",
        ),
        Mistake(_thurstone_chain, "That is Thurstone's answer. Here a gap is the logarithm of the odds."),
        Mistake(lambda a, b: a / (1 - a) * b / (1 - b), "Those are the right odds. Now turn them into a probability."),
        Mistake(lambda a, b: logit(a) + logit(b), "That is the right gap. Now turn it into a probability."),
        Mistake(
            lambda a, b: 1 - 1 / (1 + a / (1 - a) + b / (1 - b)),
            "You added the odds. It is their logarithms that add.",
        ),
    ],
)

# Questions

two_steps = Question(
    "A beats B in 75% of votes, and B beats C in 75%. Under Case V, how often does A beat C?",
    "About 91%",
    "Each step is 1 JOD and distances add, so A is 2 JOD ahead: $\\Phi(2 / 1.4826) = 0.91$. Nobody compared A "
    "with C, so this is a prediction, and the data could prove it wrong.",
    {
        "100%": "That adds the two 25-point leads. Distances add, percentages do not: a third step would give 125%.",
        "About 56%": "That is $0.75 \\times 0.75$, the chance of two separate wins. A should beat C more easily "
        "than it beats B, not less.",
        "75%": "That would put B and C in the same place, yet B beats C three times in four.",
    },
)

sharper_observers = Question(
    "You repeat the experiment with the same pictures on a much better screen, where every flaw is easier to see. "
    "What happens to the distances in JOD?",
    "They grow.",
    "Votes reveal only the gap divided by the noise, and the JOD fixes the noise at one value. Less noise shows "
    "up as more distance. So a JOD scale belongs to its viewing conditions and its observers, as well as its items.",
    {
        "They stay the same, because the pictures have not changed.": "The unit is defined by how often people "
        "agree, and on a better screen they agree more often.",
        "They shrink, because there is less noise.": "Less noise moves each share of wins away from 50%, and "
        "shares further from 50% are longer distances.",
    },
)

ten_to_nothing = Question(
    "Ten observers out of ten prefer A to B. What do these votes say about the gap?",
    "It is probably more than about 1 JOD, and they set no upper limit.",
    "At 1 JOD, ten wins in a row have a chance of $0.75^{10}$, under 6%. But 4 JOD and 40 JOD both make them "
    "nearly certain. To measure a wide gap, put items in between and add up the short steps.",
    {
        "It is infinite.": "The formula says so, but a gap of 2.5 JOD gives this result more often than not.",
        "Nothing, so the pair should be left out.": "They are strong evidence that A is ahead. Dropping unanimous "
        "pairs throws away the widest gaps, and so shrinks the scale.",
        "It is exactly 4 JOD, the end of the scale.": "The scale has no end. Any gap wider than about 3 JOD would "
        "usually give the same ten votes.",
    },
)
