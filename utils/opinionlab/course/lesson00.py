"""Notebook 00, start here: its widget, exercise and question, and the map of the course."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from opinionlab import pairwise, theme
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, describe, explore, slider

Tally = Sequence[tuple[str, str, float]]
"""Rows of winner, loser, and how many times."""

# The widget has its own copy, so that the text about it stays true when the reader edits the notebook's votes.
VOTES: Tally = [
    ("ginger", "shortbread", 14),
    ("shortbread", "ginger", 6),
    ("shortbread", "oat", 16),
    ("oat", "shortbread", 4),
    ("lemon", "oat", 15),
    ("oat", "lemon", 5),
]
PLANS = {
    "lemon against oat": [("lemon", "oat")],
    "the same three pairs": [("ginger", "shortbread"), ("shortbread", "oat"), ("lemon", "oat")],
    "ginger against lemon": [("ginger", "lemon")],
}

# Widget


def _scale(votes: Tally) -> pairwise.Scale:
    return pairwise.thurstone(pd.DataFrame(votes, columns=["winner", "loser", "count"]), anchor="lemon")


@cache
def _first_scale() -> pairwise.Scale:
    return _scale(VOTES)


@cache
def ginger_lead(plan: str, extra: int) -> tuple[float, float, float]:
    """Ginger's lead over lemon and its 95% interval, if `extra` new votes split as the first scale expects."""
    votes, each = list(VOTES), extra / len(PLANS[plan])
    for first, second in PLANS[plan]:
        share = _first_scale().probability(first, second)
        votes += [(first, second, each * share), (second, first, each * (1 - share))]
    scale = _scale(votes)
    low, high = scale.intervals.loc["ginger"]
    return scale.scores["ginger"], low, high


def explore_more_tasters() -> Interactive:
    return explore(
        _draw_more_tasters,
        size=(7.6, 2.4),
        description="Each bar is the 95% interval for ginger's lead over lemon, under one plan for the extra votes.",
        extra=slider("Extra votes", 0, 300, 30, 6),
    )


def _draw_more_tasters(ax: Axes, extra: int) -> str:
    lead, low, high = np.transpose([ginger_lead(plan, extra) for plan in PLANS])
    theme.dot_plot(ax, PLANS, lead, low, high)
    ax.axvline(0, **theme.line(theme.BASELINE))
    title = f"After {extra} extra votes"
    theme.label(ax, "Ginger's lead over lemon (JOD), with 95% interval", "Spent on", title, xlim=(-1, 3))
    clear = [plan for plan, end in zip(PLANS, low, strict=True) if end > 0]
    return f"Plans whose bar is clear of zero after {extra} extra votes: {'; '.join(clear) or 'none'}."


# The map. Each sketch draws in a unit square, and its numbers are only illustrations.


def _chip(ax: Axes, x: float, y: float, text: str, colour: str, filled: bool = False, size: float = 9) -> None:
    box = {"boxstyle": "round,pad=0.4", "facecolor": colour if filled else "white", "edgecolor": colour}
    ax.text(x, y, text, ha="center", va="center", color="white" if filled else colour, fontsize=size, bbox=box)


def _sketch_comparisons(given: Axes, made: Axes) -> None:
    _chip(given, 0.3, 0.5, " A ✓", theme.BLUE, filled=True, size=14)
    given.text(0.52, 0.5, "or", ha="center", va="center")
    _chip(given, 0.72, 0.5, " B ", theme.GREY, size=14)
    places = {"D": 0.1, "B": 0.45, "C": 0.57, "A": 0.9}
    made.hlines(0.35, 0.02, 0.98, color=theme.GREY, linewidth=1)
    made.plot(list(places.values()), [0.35] * len(places), **theme.points(theme.MODEL))
    for name, x in places.items():
        made.text(x, 0.52, name, ha="center")


def _sketch_ratings(given: Axes, made: Axes) -> None:
    for name, y, stars, score in [("A", 0.8, 4, 0.76), ("B", 0.5, 2, 0.36), ("C", 0.2, 3, 0.5)]:
        given.text(0.28, y, name, va="center")
        given.text(0.38, y, "★" * stars + "☆" * (5 - stars), va="center", color=theme.BLUE, fontsize=13)
        made.text(0.1, y, name, va="center")
        made.hlines(y, score - 0.12, score + 0.12, color=theme.BLUE)
        made.plot(score, y, **theme.points(theme.MODEL))


def _sketch_crowds(given: Axes, made: Axes) -> None:
    judges = [("Ada", "cat", 0.55), ("Ben", "fox", 0.15), ("Cy", "cat", 0.4)]
    _chip(made, 0.17, 0.5, "cat", theme.BLUE, filled=True, size=12)
    for k, (judge, label, trust) in enumerate(judges):
        given.text(0.25 + 0.25 * k, 0.72, judge, ha="center", fontsize=9)
        _chip(given, 0.25 + 0.25 * k, 0.38, label, theme.BLUE if label == "cat" else theme.RED)
        made.text(0.48, 0.8 - 0.3 * k, judge, ha="right", va="center", fontsize=9)
        made.barh(0.8 - 0.3 * k, 0.8 * trust, 0.18, left=0.51, color=theme.BLUE)


def _sketch_detections(given: Axes, made: Axes) -> None:
    for corner, role in [((0.32, 0.25), theme.TRUTH), ((0.4, 0.08), theme.MODEL)]:
        given.add_patch(Rectangle(corner, 0.28, 0.65, fill=False, color=role["color"], ls=role["linestyle"], lw=1.5))
    given.text(0.3, 0.75, "truth", ha="right", va="center", fontsize=9)
    given.text(0.7, 0.2, "found", va="center", color=theme.BLUE, fontsize=9)
    recall, precision = [0.3, 0.48, 0.62, 0.76, 0.86], [0.92, 0.92, 0.76, 0.62, 0.42]
    made.fill_between(recall, 0.25, precision, step="pre", color=theme.SKY, alpha=0.4, linewidth=0)
    made.step(recall, precision, **theme.line(theme.MODEL))
    made.plot([0.3, 0.3, 0.92], [0.98, 0.25, 0.25], color=theme.GREY, linewidth=1)
    made.text(0.28, 0.62, "precision", ha="right", va="center", fontsize=9)
    made.text(0.6, 0.19, "recall", ha="center", va="top", fontsize=9)


def _sketch_distributions(given: Axes, made: Axes) -> None:
    labels, x = ["joy", "surprise", "fear"], np.array([0.24, 0.5, 0.76])
    given.bar(x, [0.65, 0.35, 0.1], 0.14, bottom=0.27, color=theme.GREY)
    made.bar(x, [0.15, 0.55, 0.4], 0.14, bottom=0.27, color=theme.BLUE)
    for ax in (given, made):
        for place, label in zip(x, labels, strict=True):
            ax.text(place, 0.21, label, ha="center", va="top", fontsize=9)


class Part(NamedTuple):
    name: str
    judgement: str
    result: str
    sketch: Callable[[Axes, Axes], None]


PARTS = [
    Part("Comparisons", "A choice between two", "A scale with distances", _sketch_comparisons),
    Part("Ratings", "A rating", "Scores corrected for who rated", _sketch_ratings),
    Part("Crowds", "A label from several judges", "One label, and whom to trust", _sketch_crowds),
    Part("Precision\nand recall", "A detection against ground truth", "A curve, and its area", _sketch_detections),
    Part("Label\ndistributions", "A distribution over labels", "A prediction for a new item", _sketch_distributions),
]


def plot_map() -> None:
    figure = plt.figure(figsize=(7.6, 1.15 * len(PARTS)), layout="constrained")
    rows = figure.subfigures(len(PARTS), squeeze=False)[:, 0]
    for number, (part, row) in enumerate(zip(PARTS, rows, strict=True), start=1):
        row.set_facecolor("#F3F3F3" if number % 2 else "white")
        name, given, arrow, made = panels = row.subplots(1, 4, width_ratios=[1.1, 2.3, 0.4, 2.3])
        for ax in panels:
            ax.set(xlim=(0, 1), ylim=(0, 1))
            ax.set_axis_off()
        name.text(0.08, 0.65, f"Part {number}\n{part.name}", va="center", weight="bold")
        given.set_title(part.judgement, loc="center")
        arrow.annotate("", (1, 0.5), (0, 0.5), arrowprops={"arrowstyle": "-|>", "color": theme.INK, "linewidth": 1.5})
        made.set_title(part.result, loc="center")
        part.sketch(given, made)
    describe(" ".join(f"{part.judgement} becomes {part.result.lower()}." for part in PARTS))


# Exercise


def _wins(item: str, votes: Tally) -> float:
    return sum(count for winner, _, count in votes if winner == item)


def _losses(item: str, votes: Tally) -> float:
    return sum(count for _, loser, count in votes if loser == item)


def _win_rate(item: str, votes: Tally) -> float:
    return _wins(item, votes) / (_wins(item, votes) + _losses(item, votes))


def _some_votes(rng: np.random.Generator) -> tuple[Any, ...]:
    pairs = [(first, second) for first in "ABC" for second in "ABC" if first != second]
    return "ABC"[rng.integers(3)], [(*pairs[k], int(rng.integers(1, 10))) for k in rng.permutation(6)[:5]]


win_rate = Exercise(
    "00",
    "win_rate",
    reference=_win_rate,
    inputs=_some_votes,
    examples=[("A", [("A", "B", 3), ("B", "A", 1), ("B", "C", 6)])],
    hints=[
        "Keep two totals: the votes that `item` won and the votes that it lost. Some rows add to neither.",
        "Loop with `for winner, loser, count in votes:`, and compare `winner` and `loser` with `item`.",
        "Add `count` to `wins` if `winner == item`, and to `losses` if `loser == item`. Divide `wins` by their sum.",
    ],
    mistakes=[
        Mistake(
            lambda item, votes: _wins(item, votes) / sum(count for *_, count in votes),
            "You divided by all the votes. Count only those in which this item took part.",
        ),
        Mistake(
            lambda item, votes: _win_rate(item, [(winner, loser, 1) for winner, loser, _ in votes]),
            "You counted rows. Each row stands for `count` votes.",
        ),
        Mistake(_wins, "That is the number of wins. Divide it by the number of votes in which the item took part."),
        Mistake(
            lambda item, votes: _wins(item, votes) / _losses(item, votes),
            "You divided the wins by the losses. A share divides by wins and losses together.",
        ),
        Mistake(lambda item, votes: 100 * _win_rate(item, votes), "That is a percentage. Return a share, from 0 to 1."),
        Mistake(lambda item, votes: 1 - _win_rate(item, votes), "That is the share lost. The winner comes first."),
    ],
)

# Question

weak_opponent = Question(
    "The baker wants lemon's win rate to look as good as possible on a poster, without changing any recipe. "
    "Which new tastings should the baker arrange?",
    "Lemon against a burnt biscuit",
    "Lemon would win nearly every vote, and its win rate would climb towards 100%. On the scale, the burnt biscuit "
    "would land far below the rest, and the distance from lemon to ginger would hardly move.",
    {
        "Lemon against ginger": "That is the honest test, but the scale expects lemon to lose most of those votes.",
        "Lemon against oat, many more times": "Lemon wins about 75% of those, so its win rate would stay near 75%.",
        "None, because a win rate depends only on the biscuit": "Shortbread won 30% of its votes against ginger and "
        "80% against oat. Its win rate depends on which of them it meets more often.",
    },
)
