"""Field study 04, the tone-mapping study: its figures, widgets, exercises and questions."""

from collections.abc import Hashable, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtrit, xlogy
from scipy.stats import chi2

from opinionlab import pairwise, theme
from opinionlab.arrays import Array, Seed
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, close, describe, explore, slider

CAMERA, LEADER = "tmo_camera", "irawan05"
RESAMPLES = 10_000
MOST_REMOVED = 8
_AXIS = "Lead over the camera (JOD), with 95% interval"

# The study's design


def follows_quicksort(C: Array) -> bool:
    """Could quicksort, with some choice of pivots, have asked exactly the questions in this block?"""
    if len(C) < 2:
        return True
    for pivot in range(len(C)):
        above, below = np.flatnonzero(C[:, pivot]), np.flatnonzero(C[pivot])
        met_all = len(above) + len(below) == len(C) - 1
        kept_apart = not (C + C.T)[np.ix_(above, below)].any()
        if met_all and kept_apart and all(follows_quicksort(C[np.ix_(side, side)]) for side in (above, below)):
            return True
    return False


def simulate_sorting(scores: pd.Series, blocks: int, rng: Seed = None) -> Array:
    """The count matrix from simulated Case V observers, with quicksort choosing each block's pairs."""
    generator, q = np.random.default_rng(rng), scores.to_numpy()
    chance = pairwise.jod_to_probability(q[:, None] - q)
    C = np.zeros(chance.shape, dtype=int)
    unsorted = [generator.permutation(len(q)).tolist() for _ in range(blocks)]
    while unsorted:
        pivot, *others = unsorted.pop()
        above: list[int] = []
        below: list[int] = []
        for item in others:
            won = generator.random() < chance[item, pivot]
            (above if won else below).append(item)
            C[(item, pivot) if won else (pivot, item)] += 1
        unsorted += [side for side in (above, below) if len(side) > 1]
    return C


# Widgets


def _against_camera(votes: pairwise.Votes) -> pairwise.Bootstrap:
    return pairwise.bootstrap(votes, resamples=RESAMPLES, rng=0, anchor=CAMERA)


def _draw_leads(ax: Any, table: pd.DataFrame, pooled: pd.Series) -> None:
    """One analysis as dots on bars, under the scores from all the votes, in their fixed order."""
    table = table.loc[pooled.index]
    ax.axvline(0, color=theme.GREY, linewidth=1, zorder=0)
    theme.dot_plot(ax, pooled.index, table.score.to_numpy(), table.low, table.high)
    ax.plot(pooled, np.arange(len(pooled)) - 0.3, **theme.points(theme.BASELINE))


def _lead_in_words(table: pd.DataFrame) -> str:
    score, low, high = table.loc[LEADER]
    return f"{LEADER} − camera = {score:.1f} JOD ({low:z.1f} to {high:z.1f})"


def explore_removal(votes: pairwise.Votes) -> Interactive:
    suspects = pairwise.outliers(votes).table.index
    fits = [_against_camera(votes.without(suspects[:removed])) for removed in range(MOST_REMOVED + 1)]
    p_holm = np.array([fit.differences().pairs.p_holm[LEADER, CAMERA] for fit in fits])
    return explore(
        partial(_draw_removal, tables=[fit.table for fit in fits], p_holm=p_holm),
        panels=2,
        widths=[3, 2],
        description="Left: the scale without the least typical observers; grey triangles mark the scores with "
        f"everyone in. Right: Holm's p for {LEADER} against the camera, up to the present setting; the dotted line "
        "is 0.05.",
        removed=slider("Observers removed", 0, MOST_REMOVED, 2),
    )


def _draw_removal(axes: Any, removed: int, tables: Sequence[pd.DataFrame], p_holm: Array) -> str:
    scale, test = axes
    table = tables[removed]
    _draw_leads(scale, table, tables[0].score)
    theme.label(scale, _AXIS, xlim=(-2.8, 1.8))
    test.axhline(0.05, **theme.line(theme.BASELINE))
    test.plot(p_holm[: removed + 1], **theme.MODEL)
    title = f"Holm's p = {p_holm[removed]:.2f}"
    theme.label(test, "Observers removed", "Holm's p", title, xlim=(-0.4, MOST_REMOVED + 0.4), ylim=(0, 0.2))
    test.set_yticks([0, 0.05, 0.1, 0.15, 0.2])
    return f"With {removed} removed, {_lead_in_words(table)}, and the scale spans {np.ptp(table.score):.1f} JOD."


def explore_scenes(votes: pairwise.Votes) -> Interactive:
    tables: dict[tuple[Hashable, str], pd.DataFrame] = {}
    for scene, part in votes.by_group().items():
        elsewhere = votes.group != votes.groups.get_loc(scene)
        tables[scene, "only"] = _against_camera(part).table
        tables[scene, "all but"] = _against_camera(votes.reweighted(votes.count * elsewhere)).table
    pooled = pairwise.thurstone(votes, anchor=CAMERA).table.score
    return explore(
        partial(_draw_scenes, tables=tables, pooled=pooled),
        description="Dots and bars: the scale from the chosen scenes. Triangles: the pooled scale.",
        use=choice("Use", ["only", "all but"]),
        scene=choice("the scene", sorted(votes.groups), "corridor"),
    )


def _draw_scenes(
    ax: Any, use: str, scene: str, tables: dict[tuple[Hashable, str], pd.DataFrame], pooled: pd.Series
) -> str:
    table = tables[scene, use]
    _draw_leads(ax, table, pooled)
    theme.label(ax, _AXIS, title=f"{use.capitalize()} {scene}: {table.index[0]} comes first", xlim=(-5.2, 5))
    return f"Using {use} {scene}, {_lead_in_words(table)}."


# Figures


def _sunlit_room() -> Array:
    """The luminance, in cd/m², of a drawn room: 1 to 30 indoors, and 1,500 to 10,000 through the window."""
    y, x = np.mgrid[0:1:240j, 0:1.3:312j]
    outside = np.where(y > 0.45 + 0.05 * np.sin(11 * x), 1500.0, 4500.0)
    outside[np.hypot(x - 1.07, y - 0.24) < 0.06] = 10_000
    room = np.where(y > 0.82, 5.0, 12.0)
    for left, right, top, bottom, luminance in [
        (0.14, 0.46, 0.16, 0.42, 2),  # A picture, and then a table.
        (0.17, 0.43, 0.19, 0.39, 30),
        (0.08, 0.56, 0.62, 0.67, 1),
        (0.12, 0.16, 0.67, 0.92, 1),
        (0.48, 0.52, 0.67, 0.92, 1),
    ]:
        room[(left < x) & (x < right) & (top < y) & (y < bottom)] = luminance
    window = (abs(x - 0.94) < 0.26) & (abs(y - 0.36) < 0.25) & (abs(x - 0.94) > 0.01)
    return np.where(window, outside, room)


def plot_tone_mapping() -> None:
    room = _sunlit_room()
    # The power 1/2.2 encodes light as the pixel values that a screen expects.
    renderings = {
        "Exposed for the room": (room / 30).clip(max=1) ** (1 / 2.2),
        "Exposed for the window": (room / room.max()) ** (1 / 2.2),
        "Compressed by a logarithm": np.log1p(room) / np.log1p(room.max()),
    }
    axes = plt.subplots(1, 3, figsize=(7.2, 2.15))[1]
    for ax, (title, pixels) in zip(axes, renderings.items(), strict=True):
        ax.imshow(pixels, cmap="gray", vmin=0, vmax=1, interpolation="nearest")
        ax.set(title=title, xticks=[], yticks=[])
    describe(
        "A drawn room, not one of the study's scenes. The first rendering loses the view, the second loses the "
        "furniture, and the third keeps both at the price of contrast."
    )


def plot_deviances(simulated: Sequence[float], fit: pairwise.GoodnessOfFit) -> None:
    ax, x = theme.axes(height=2.6), np.linspace(0, 45, 200)
    edges = np.arange(0, 46, 1.5).tolist()
    ax.hist(simulated, edges, density=True, color=theme.PALE, edgecolor=theme.GREY, label="simulated studies")
    ax.plot(x, chi2.pdf(x, fit.df), **theme.line(theme.MODEL), label=f"χ², {fit.df} degrees of freedom")
    ax.axvline(fit.deviance, **theme.line(theme.RIVAL), label="the real study")
    theme.label(ax, "Deviance", "Density", xlim=(0, 45))
    ax.legend(loc="upper right")
    as_bad = np.mean(np.array(simulated) >= fit.deviance)
    describe(f"Of {len(simulated)} simulated studies in which the model is true, {as_bad:.0%} fit as badly or worse.")


# Exercises


def _circles(C: Array) -> int:
    return int(np.trace(C @ C @ C)) // 3


def _one_block(rng: np.random.Generator) -> tuple[Array]:
    size = int(rng.integers(4, 7))
    asked, first_won = np.triu(rng.random((size, size)) < 0.9, 1), rng.random((size, size)) < 0.5
    return (((asked & first_won) | (asked & ~first_won).T).astype(int),)


_ROUND = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])

circles = Exercise(
    "04",
    "circles",
    reference=_circles,
    inputs=_one_block,
    examples=[
        (_ROUND,),
        (_ROUND.T,),
        (np.array([[0, 1, 1], [0, 0, 1], [0, 0, 0]]),),
        (np.array([[0, 1, 0], [0, 0, 1], [0, 0, 0]]),),
    ],
    hints=[
        "The product `C[i, j] * C[j, k] * C[k, i]` is 1 exactly when i, j and k form a circle in that direction.",
        "Add that product over every i, j and k. From how many starting points do you meet the same circle?",
        "The sum over all i, j and k is `np.trace(C @ C @ C)`, and it counts each circle three times.",
    ],
    mistakes=[
        Mistake(lambda C: 3 * _circles(C), "Each circle was counted three times, once from each of its items."),
        Mistake(
            lambda C: _circles(C) / 2,
            "Three items have six orders, but a circle runs one way, so only three of them follow it.",
        ),
        Mistake(
            lambda C: sum(C[i, j] * C[j, k] * C[k, i] for i, j, k in combinations(range(len(C)), 3)),
            "With i < j < k you found the circles that run from i to j to k, and missed those that run the other way.",
        ),
        Mistake(
            lambda C: _circles(C + C.T) // 2,
            "You counted every trio whose three pairs were compared. In a circle, each item wins once.",
        ),
    ],
)


def _terms(C: Array, q: Array) -> Array:
    expected = (C + C.T) * ndtr((q[:, None] - q) / pairwise.SIGMA_DIFFERENCE)
    return 2 * (xlogy(C, C) - xlogy(C, expected))


def _deviance(C: Array, q: Array) -> float:
    return float(_terms(C, q).sum())


def _counts_and_scores(rng: np.random.Generator) -> tuple[Array, Array]:
    size = int(rng.integers(3, 5))
    return rng.integers(0, 12, (size, size)) * (1 - np.eye(size, dtype=int)), rng.normal(size=size).round(1)


deviance = Exercise(
    "04",
    "deviance",
    reference=_deviance,
    inputs=_counts_and_scores,
    examples=[
        (np.array([[0, 6], [4, 0]]), np.array([1.0, 0.0])),
        (np.array([[0, 5, 0], [0, 0, 3], [0, 4, 0]]), np.array([1.0, 0.0, -0.5])),
    ],
    same=partial(close, tolerance=1e-3),
    may_call=[pairwise.jod_to_probability],
    hints=[
        "Build the whole table of expected wins first. `q[:, None] - q` holds every gap, and `C + C.T` every total.",
        "A cell with no wins adds nothing, but numpy makes NaN of it. The mask `C > 0` picks the cells that count.",
        "With `E = (C + C.T) * pairwise.jod_to_probability(q[:, None] - q)`, add up `C * np.log(C / E)` over the "
        "masked cells, and double the sum.",
    ],
    mistakes=[
        Mistake(
            lambda C, q: np.nan,
            "A cell with no wins gave NaN, and the diagonal is always such a cell. Sum only where `C > 0`.",
        ),
        Mistake(lambda C, q: _deviance(C, q) / 2, "That is the log-likelihood lost. The deviance is twice as much."),
        Mistake(
            lambda C, q: np.triu(_terms(C, q)).sum(),
            "You summed above the diagonal only. Each pair has two terms, one for each side's wins.",
        ),
        Mistake(lambda C, q: _deviance(C, -q), "The gaps are reversed. Row i, column j needs `q[i] - q[j]`."),
        Mistake(
            lambda C, q: _deviance(C, q * pairwise.SIGMA_DIFFERENCE),
            "The scores are in JOD, so a gap must be divided by $s$ before it goes into $\\Phi$.",
        ),
    ],
)


def _interval(mean: float, error: float, scenes: int, *, student: bool = True) -> tuple[float, float, float]:
    reach = error * (stdtrit(scenes - 1, 0.975) if student else ndtri(0.975))
    return mean, mean - reach, mean + reach


def _lead_over_scenes(
    scores: Array, i: int, j: int, *, ddof: int = 1, student: bool = True, widen: float = 1
) -> tuple[float, float, float]:
    leads = scores[:, i] - scores[:, j]
    return _interval(leads.mean(), widen * leads.std(ddof=ddof) / np.sqrt(len(leads)), len(leads), student=student)


def _unpaired(scores: Array, i: int, j: int) -> tuple[float, float, float]:
    variance = scores[:, [i, j]].var(axis=0, ddof=1).sum()
    return _interval((scores[:, i] - scores[:, j]).mean(), np.sqrt(variance / len(scores)), len(scores))


def _scene_scores(rng: np.random.Generator) -> tuple[Array, int, int]:
    scenes = int(rng.integers(3, 7))
    i, j = rng.permutation(3)[:2].tolist()
    return (rng.normal(size=(scenes, 3)) + rng.normal(0, 3, (scenes, 1))).round(1), i, j


lead_over_scenes = Exercise(
    "04",
    "lead_over_scenes",
    reference=_lead_over_scenes,
    inputs=_scene_scores,
    examples=[(np.array([[1.0, 0.0], [7.0, 5.0], [1.0, -2.0]]), 0, 1)],
    same=partial(close, tolerance=1e-3),
    may_not_call=["ttest_rel", "ttest_1samp"],
    hints=[
        "Adding 100 to one row changes no vote, so it must not change your answer. What in a row survives that?",
        "Subtract column `j` from column `i`. That leaves one lead per scene, and the interval is for their mean.",
        "With `n` leads, go `student.ppf(0.975, n - 1) * leads.std(ddof=1) / np.sqrt(n)` to each side of their mean.",
    ],
    mistakes=[
        Mistake(
            _unpaired,
            "You took the spread of each column on its own, which depends on where each scene's zero happens to be. "
            "Subtract within each scene first.",
        ),
        Mistake(partial(_lead_over_scenes, ddof=0), "numpy's `std` divides by $n$. Pass `ddof=1` for $n - 1$."),
        Mistake(
            partial(_lead_over_scenes, student=False),
            "1.96 is for a known standard deviation. With so few scenes, Student's $t_{n-1}$ is much larger.",
        ),
        Mistake(
            lambda scores, i, j: _lead_over_scenes(scores, i, j, widen=np.sqrt(len(scores))),
            "That is the spread of single scenes. Their mean is steadier, by a factor of $\\sqrt{n}$.",
        ),
        Mistake(lambda scores, i, j: _lead_over_scenes(scores, j, i), "That is the lead of `j` over `i`."),
    ],
)

# Questions

no_circles = Question(
    "There is not one circle in the 90 blocks. Had the same pairs been fixed in advance, Case V observers would "
    "have made well over a hundred. What should you suspect first?",
    "Earlier answers decided which pairs were shown.",
    "If A has beaten B and B has beaten C, a program that saves time will not ask about A and C. The one question "
    "that could close the circle is never put. That would also explain why the blocks differ in length.",
    {
        "These observers are free of noise.": "They disagree with one another on every pair of operators, and "
        "some operators are very close. Eighteen flawless people is a far bolder guess than a feature of the software.",
        "The blocks are too short to hold a circle.": "Three answers can make one, and the blocks contain more than "
        "a thousand trios in which all three pairs were compared.",
    },
)

opposite_scenes = Question(
    "In one scene, three operators score 1, 0 and −1 JOD. In another they score −1, 0 and 1. You pool a great many "
    "votes, equally from both scenes, and test the fit of one scale. What do you expect?",
    "A good fit, with all three scores near zero.",
    "Every pair splits about 50 to 50 in the pooled counts, and three equal scores explain that perfectly. The test "
    "sees only the matrix that it is given, and pooling has already erased the disagreement.",
    {
        "A bad fit, because no one scale describes both scenes.": "None does, but the deviance never sees the scenes. "
        "Work out the pooled share of wins for any one pair.",
        "A bad fit, because the votes now run in a circle.": "A circle needs each operator to beat the next. Here "
        "a 75% share in one scene meets a 25% share in the other, and nobody beats anybody.",
    },
)
