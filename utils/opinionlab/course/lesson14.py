"""Lesson 14, average precision: its figures, widgets, exercises and questions."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from sklearn.datasets import load_digits

from opinionlab import precision_recall, theme
from opinionlab.arrays import Array
from opinionlab.course.lesson13 import SKLEARN_METRICS
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore, slider
from opinionlab.precision_recall import Curve
from opinionlab.precision_recall.areas import LEVELS, NAMES, Method, area, envelope

CARD_TRUTH = np.array([1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 0], dtype=bool)
CARD_SCORES = np.array([0.95, 0.85, 0.8, 0.7, 0.65, 0.55, 0.4, 0.4, 0.4, 0.3, 0.2, 0.1])
_SQUARE: dict[str, Any] = {"xlim": (-0.03, 1.03), "ylim": (0, 1.05)}


@cache
def _digits() -> tuple[Array, Array]:
    return load_digits(return_X_y=True)


def find_eights(block: int = 0) -> tuple[Array, Array, Array]:
    """Learn from the eights in one block of 100 digits. For all the others: is it an eight, and two models' scores."""
    images, digits = _digits()
    shown = np.arange(len(digits)) // 100 == block
    examples, pile = images[shown & (digits == 8)], images[~shown]
    to_average = np.linalg.norm(pile - examples.mean(axis=0), axis=1)
    to_nearest = np.linalg.norm(pile[:, None] - examples, axis=2).min(axis=1)
    return digits[~shown] == 8, -to_average, -to_nearest


def true_ap(lead: float, prevalence: float) -> float:
    """The AP of endless data, when scores are unit normals and the positives' mean is `lead` higher."""
    thresholds = np.linspace(lead + 7, -7, 4001)
    recall, rate = ndtr(lead - thresholds), ndtr(-thresholds)
    return float(area(_precision(recall, rate, prevalence), recall, "step"))


def _precision(recall: Any, rate: Any, prevalence: float) -> Any:
    return prevalence * recall / (prevalence * recall + (1 - prevalence) * rate)


# Widgets


def explore_threshold() -> Interactive:
    return explore(
        _draw_threshold,
        panels=2,
        widths=(2, 3),
        description="Left: twelve cards by score. Discs are eights, squares are not, and those on or above the line "
        "are filled. Right: the points so far, with the latest ringed. The hollow corner is only a convention.",
        threshold=slider("Threshold, t", 0.05, 1.0, 0.65, 0.05),
    )


def _draw_threshold(axes: Any, threshold: float) -> str:
    cards, plane = axes
    threshold, curve = round(threshold, 2), precision_recall.curve(CARD_TRUTH, CARD_SCORES)
    place, called = np.arange(1, 13), threshold <= CARD_SCORES
    for kind, role in [(CARD_TRUTH, theme.MODEL), (~CARD_TRUTH, theme.RIVAL)]:
        for which, face in [(kind & called, role["color"]), (kind & ~called, "white")]:
            cards.plot(place[which], CARD_SCORES[which], **theme.points(role), markersize=8, markerfacecolor=face)
    cards.axhline(threshold, color=theme.INK, linewidth=1.3, zorder=1)
    now, passed = curve.at(threshold), curve.thresholds >= threshold
    title = f"{now.tp} right, {now.fp} extra, {now.fn} missed"
    theme.label(cards, "Card", "Score", title, xlim=(0.3, 12.7), ylim=(0, 1.05), xticks=[1, 4, 8, 12])
    recall, precision = np.append(0, curve.recall[passed]), np.append(1, curve.precision[passed])
    plane.plot(recall, precision, color=theme.BLUE, drawstyle="steps-pre")
    plane.plot(recall[1:], precision[1:], **theme.points(theme.MODEL))
    plane.plot(0, 1, "o", color=theme.GREY, markerfacecolor="white")
    plane.plot(now.recall, now.precision, "o", color=theme.INK, markersize=12, markerfacecolor="none")
    theme.label(plane, "Recall", "Precision", "The curve so far", **_SQUARE)
    share = f"{now.tp}/{now.tp + now.fp} = {now.precision:.2f}" if called.any() else "0/0, which is undefined"
    return f"At a threshold of {threshold:.2f}, recall is {now.tp}/4 and precision is {share}."


@cache
def rankings() -> dict[str, Curve]:
    is_eight, _, new = find_eights()
    return {
        "twelve cards": precision_recall.curve(CARD_TRUTH, CARD_SCORES),
        "a slow start": precision_recall.curve([0, 0, 1, 1, 1, 1, 0, 0], np.arange(8, 0, -1)),
        "the new model": precision_recall.curve(is_eight, new),
    }


def explore_four_aps() -> Interactive:
    return explore(
        _draw_four_aps,
        panels=2,
        widths=(3, 2),
        description="Left: the curve, with the chosen rule's area shaded or its sampled heights marked. "
        "Right: what all four rules make of this one ranking.",
        ranking=choice("Ranking", rankings().keys()),
        method=choice("Rule", {name: method for method, name in NAMES.items()}, "voc"),
    )


def _draw_four_aps(axes: Any, ranking: str, method: Method) -> str:
    plane, results = axes
    curve = rankings()[ranking]
    height = curve.precision if method == "step" else envelope(curve.precision)
    recall = np.append(0, curve.recall)
    if method in LEVELS:
        sampled = height[np.searchsorted(curve.recall, LEVELS[method])]
        plane.vlines(LEVELS[method], 0, sampled, color=theme.SKY, linewidth=4 if method == "voc11" else 1.2)
    else:
        plane.fill_between(recall, np.append(height[0], height), step="pre", color=theme.SKY, alpha=0.5, lw=0)
    plane.plot(recall, np.append(curve.precision[0], curve.precision), color=theme.BLUE, drawstyle="steps-pre")
    theme.label(plane, "Recall", "Precision", **_SQUARE)
    methods: list[Any] = list(NAMES)
    values = [curve.average_precision(each) for each in methods]
    theme.dot_plot(results, NAMES.values(), values)
    results.plot(values[methods.index(method)], methods.index(method), "o", color=theme.INK, ms=12, mfc="none")
    theme.label(results, "AP", xlim=(0.5, 0.8))
    return "; ".join(f"{name} {value:.3f}" for name, value in zip(NAMES.values(), values, strict=True)) + "."


LEAD = float(ndtri(0.9) + ndtri(0.95))
"""The lead at which a recall of 90% comes with a false positive rate of 5%."""


def explore_prevalence() -> Interactive:
    return explore(
        _draw_prevalence,
        panels=2,
        description="One simulated model, as a ROC curve and as a precision-recall curve. The dots are the same "
        "threshold, and the dotted lines are guessing.",
        percent=slider("Prevalence, ρ (%)", 0.5, 50.0, 10.0, 0.5),
    )


def _draw_prevalence(axes: Any, percent: float) -> str:
    roc, plane = axes
    prevalence, thresholds = percent / 100, np.linspace(7, -4, 300)
    recall, rate = ndtr(LEAD - thresholds), ndtr(-thresholds)
    marked, ap, auc = _precision(0.9, 0.05, prevalence), true_ap(LEAD, prevalence), ndtr(LEAD / np.sqrt(2))
    for ax, x, y, point, guess in [
        (roc, rate, recall, (0.05, 0.9), [0, 1]),
        (plane, recall, _precision(recall, rate, prevalence), (0.9, marked), [prevalence, prevalence]),
    ]:
        ax.plot([0, 1], guess, **theme.line(theme.BASELINE))
        ax.plot(x, y, **theme.line(theme.MODEL))
        ax.plot(*point, **theme.points(theme.MODEL), markersize=9)
    theme.label(roc, "False positive rate, f", "Recall", f"ROC area {auc:.2f}", **_SQUARE)
    theme.label(plane, "Recall", "Precision", f"AP {ap:.2f}", **_SQUARE)
    return f"At a prevalence of {percent:.1f}%, the marked threshold has a precision of {marked:.0%}."


# Figures


def plot_curves(truth: Array, models: dict[str, Array], description: str) -> None:
    ax = theme.axes(height=3.6)
    for name, scores in models.items():
        precision_recall.curve(truth, scores).plot(ax, name)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    describe(description)


def plot_slide() -> None:
    is_eight, old, new = find_eights()
    plot_curves(
        is_eight,
        {"new": new, "old": old},
        "Two jagged curves start at the top left and fall to the bottom right. The new model's is mostly the higher.",
    )


def plot_between(recall: Array, precision: Array) -> None:
    """Simulated mixtures of the lesson's two thresholds, against the straight line between them."""
    ax, chance = theme.axes(height=3.2), np.linspace(0, 1, 300)
    tp, fp = 5 + 15 * chance, 180 * chance
    ax.plot([0.25, 1], [1, 0.1], **theme.RIVAL, label="the straight line")
    ax.plot(tp / 20, tp / (tp + fp), **theme.line(theme.TRUTH), label="the formula")
    ax.plot(recall, precision, **theme.points(theme.MODEL), markersize=3.5, alpha=0.8, label="tossing coins")
    theme.label(ax, "Recall", "Precision", **_SQUARE)
    ax.legend(loc="upper right")
    describe("Between two thresholds, the precision that can be had plunges at once, far below the straight line.")


def plot_blocks(gains: pd.Series, low: float, high: float) -> None:
    ax = theme.axes(height=2.8)
    ax.axhline(0, **theme.line(theme.BASELINE))
    ax.plot(gains.index, gains, **theme.points(theme.MODEL))
    ax.vlines(0, low, high, color=theme.BLUE)
    theme.label(ax, "Block that supplied the examples", "AP, new − old", xticks=gains.index[::2])
    describe("The first block, with its interval, is the slide's. The other blocks fall on both sides of zero.")


# Exercises


def _points_at(thresholds: Array, truth: Array, scores: Array, passes: Any = np.greater_equal) -> tuple[Array, Array]:
    called = passes(scores, thresholds[:, None])
    tp = (called & truth).sum(axis=1)
    return tp / called.sum(axis=1), tp / truth.sum()


def _curve_points(truth: Array, scores: Array) -> tuple[Array, Array]:
    return _points_at(np.unique(scores)[::-1], truth, scores)


def _card_by_card(truth: Array, scores: Array, order: Array) -> tuple[Array, Array]:
    tp = truth[order].cumsum()
    return tp / np.arange(1, len(scores) + 1), tp / truth.sum()


def _some_cards(rng: np.random.Generator) -> tuple[Array, Array]:
    return rng.permutation(7) < rng.integers(2, 5), rng.integers(1, 10, 7) / 10


_TIES = "You made a point for every item, which splits ties. Make one for each distinct score."

curve_points = Exercise(
    "14",
    "curve_points",
    reference=_curve_points,
    inputs=_some_cards,
    examples=[
        (np.array([True, False, True, False]), np.array([0.9, 0.7, 0.5, 0.2])),
        (np.array([True, True, False]), np.array([0.4, 0.8, 0.4])),
    ],
    may_not_call=SKLEARN_METRICS,
    hints=[
        "Start from the thresholds, not the items. `np.unique` gives the distinct scores, lowest first.",
        "For one threshold `t`, `truth[scores >= t]` holds the truth of everything called positive.",
        "Its mean is the precision, and its sum over `truth.sum()` is the recall. Loop over `np.unique(scores)[::-1]`.",
    ],
    mistakes=[
        # The default sort, as learners write it: on some processors it orders ties unlike the stable one.
        Mistake(lambda y, s: _card_by_card(y, s, np.argsort(-s)), _TIES),
        Mistake(
            lambda y, s: _card_by_card(y, s, np.argsort(s)[::-1]),
            _TIES + " Otherwise the sort decides who comes first.",
        ),
        Mistake(lambda y, s: _curve_points(y, s)[::-1], "Return the precisions first, then the recalls."),
        Mistake(lambda y, s: _points_at(np.unique(s), y, s), "The points are in reverse. Start at the highest score."),
        Mistake(
            lambda y, s: _points_at(np.unique(s)[::-1], y, s, np.greater),
            "A score equal to the threshold is called positive. Use `>=`.",
        ),
    ],
)


def _step_area(precision: Array, recall: Array) -> float:
    return float(area(precision, recall, "step"))


step_area = Exercise(
    "14",
    "step_area",
    reference=_step_area,
    inputs=lambda rng: _curve_points(*_some_cards(rng)),
    examples=[(np.array([1, 0.5, 0.4]), np.array([0.5, 0.5, 1])), (np.array([1, 0.6]), np.array([0.25, 1]))],
    may_not_call=SKLEARN_METRICS,
    hints=[
        "A point that brings in two eights counts twice, and one that brings in none not at all. What shows that?",
        "The rise in recall at a point is the share of all the eights that entered there. Recall starts from 0.",
        "`np.diff(recall, prepend=0)` gives the weights. Multiply by the precisions and add up.",
    ],
    mistakes=[
        Mistake(lambda p, r: p.mean(), "That averages over thresholds. AP averages over the positives."),
        Mistake(lambda p, r: (p[1:] * np.diff(r)).sum(), "The first point is missing. Its recall rose too, from 0."),
        Mistake(
            lambda p, r: p[np.diff(r, prepend=0) > 0].mean(),
            "Right without ties. But a point at which several positives enter must count once for each of them.",
        ),
        Mistake(
            lambda p, r: np.trapezoid(p, r),
            "That joins the points with straight lines. Each positive takes the precision of its own point.",
        ),
    ],
)


def _upper_envelope(precision: Array) -> Array:
    return envelope(precision)


upper_envelope = Exercise(
    "14",
    "upper_envelope",
    reference=_upper_envelope,
    inputs=lambda rng: (_curve_points(*_some_cards(rng))[0],),
    examples=[(np.array([1, 0.5, 0.33, 0.5, 0.6, 0.5]),)],
    hints=[
        "The last point has nothing after it, so it keeps its value. What about the one before it?",
        "Walk from the end to the start, remembering the best precision seen so far.",
        "`np.maximum.accumulate` keeps a running best from the start. Reverse the array before and after.",
    ],
    mistakes=[
        Mistake(np.maximum.accumulate, "That is the best at this point or an earlier one. Look at the later ones."),
        Mistake(np.minimum.accumulate, "That files the teeth down. The envelope fills the dips between them."),
        Mistake(lambda p: np.maximum.accumulate(p[::-1]), "The values are right but in reverse. Turn them back."),
        Mistake(
            lambda p: np.maximum(p, np.append(p[1:], 0)),
            "You looked only one point ahead. A dip can be several points long.",
        ),
    ],
)


def _precision_elsewhere(precision: float, old: float, new: float) -> float:
    right, wrong = precision * new / old, (1 - precision) * (1 - new) / (1 - old)
    return right / (right + wrong)


precision_elsewhere = Exercise(
    "14",
    "precision_elsewhere",
    reference=_precision_elsewhere,
    inputs=lambda rng: (int(rng.integers(20, 99)) / 100, *(rng.integers(1, 60, 2) / 100).tolist()),
    examples=[(0.9, 0.5, 0.1), (0.8, 0.2, 0.2)],
    hints=[
        "You need only the ratio of $R$ to $f$. Work out the odds, $P / (1 - P)$, from the formula.",
        "The odds are $\\frac{\\rho}{1 - \\rho} \\cdot \\frac{R}{f}$, and the second factor does not change.",
        "Divide the precision's odds by the odds of `old`, multiply by those of `new`, and return `odds / (1 + odds)`.",
    ],
    mistakes=[
        Mistake(
            lambda p, old, new: p * new / old,
            "The true positives scale like that, but they are part of the denominator too, and so are the false ones.",
        ),
        Mistake(lambda p, old, new: _precision_elsewhere(p, new, old), "The two prevalences are swapped."),
        Mistake(
            lambda p, old, new: p * new / old / (p * new / old + 1 - p),
            "You rescaled the positives only. The share of negatives changes too, from `1 - old` to `1 - new`.",
        ),
        Mistake(
            lambda p, old, new: p / (1 - p) * new / (1 - new) * (1 - old) / old,
            "Those are the right odds. Now turn them into a share.",
        ),
    ],
)

# Questions

moving_right = Question(
    "A colleague points at the right-hand end of a precision-recall curve and says: “So when the model is very "
    "confident, it is usually wrong.” What has gone astray?",
    "The right-hand end is the lowest threshold, not the highest.",
    "Moving right means accepting ever lower scores. The model's most confident answers are at the left. The "
    "threshold is on neither axis, so it is worth saying this aloud.",
    {
        "Nothing: precision is low there.": "It is, but the horizontal axis is recall, not confidence. Which "
        "threshold finds every positive?",
        "Precision at the right counts only the least confident items.": "Each point counts everything at or above "
        "its threshold, so the right-hand end includes the confident items as well.",
    },
)

rescaled = Question(
    "A model's scores lie between 0 and 1 but are overconfident. You replace each score by its square. "
    "What happens to the AP?",
    "Nothing.",
    "Squaring keeps the order, so the same sets of items pass, at different thresholds. Every point stays where it "
    "was. AP judges a ranking, and says nothing about whether the scores are good probabilities.",
    {
        "It rises, because the scores are more honest.": "No score enters the sum. Only the precisions and recalls "
        "do, and they depend on who is ahead of whom.",
        "It falls, because fewer items pass the threshold.": "Fewer pass any one threshold, but the curve tries "
        "them all.",
    },
)

two_papers = Question(
    "One team reports an AP of 0.90 on a test set that is half positives. Another reports 0.60 for the same task, "
    "on a set with 1% positives. Whose model is better?",
    "These numbers cannot say.",
    "AP belongs to a model and a test set together. In the widget, one unchanged model covers most of that range. "
    "Run both on the same items.",
    {
        "The first, by 0.30.": "The first test is far easier: guessing scores 0.5 there, and 0.01 on the other.",
        "The second, since 0.60 is 60 times its baseline and 0.90 is under twice.": "It may well be better, but "
        "that ratio cannot show it. On the first set even a perfect model reaches only twice the baseline.",
    },
)
