"""Field study 16, the detector study: its figures, widgets, exercises and questions."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from opinionlab import detection, theme
from opinionlab.arrays import Array
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore, slider

SET_SIZES, SUBSETS = range(10, 91, 20), 200
DAMAGES = {"boxes shifted": "shifted", "objects forgotten": "forgotten", "wrong class": "mislabelled"}
PERCENTAGES, REPEATS = range(0, 21, 5), 20

# Experiments on the test set


def subset_scores(boxes: detection.Boxes, size: int) -> Array:
    """VOC's mAP on each of many random sets of `size` different images."""
    rng, truth, found = np.random.default_rng(size), boxes.truth_frame, boxes.prediction_frame
    subsets = (rng.choice(boxes.images, size, replace=False).tolist() for _ in range(SUBSETS))
    parts = (detection.read(truth[truth.image.isin(s)], found[found.image.isin(s)], images=s) for s in subsets)
    return np.array([detection.voc(part).mean_ap for part in parts])


def damaged(truth: pd.DataFrame, kind: str, share: float, rng: np.random.Generator) -> pd.DataFrame:
    """The labels as a careless simulated annotator would leave them."""
    if kind == "shifted":
        across, down = share * rng.normal(size=(2, len(truth)))
        return truth.assign(x=truth.x + across * truth.width, y=truth.y + down * truth.height)
    chosen = rng.random(len(truth)) < share
    if kind == "forgotten":
        return truth[~chosen]
    label, classes = pd.factorize(truth.label)
    # A step of 1 to K − 1 round the list lands on any class but the right one.
    step = rng.integers(1, len(classes), len(truth))
    return truth.assign(label=classes[(label + chosen * step) % len(classes)])


def damaged_scores(boxes: detection.Boxes, kind: str, percent: int) -> Array:
    """COCO's mAP by repeat, by detector (the study's, then a perfect one) and by IoU threshold."""
    truth, found, images, scores = boxes.truth_frame, boxes.prediction_frame, list(boxes.images), []
    for seed in range(REPEATS):
        rng = np.random.default_rng(seed)
        perfect = truth.assign(score=rng.random(len(truth)))
        labels = damaged(truth, kind, percent / 100, rng)
        both = (detection.read(labels, predictions, images=images) for predictions in (found, perfect))
        scores.append([detection.coco(each).per_threshold.mean() for each in both])
    return np.array(scores)


# Widgets


def explore_set_size(boxes: detection.Boxes) -> Interactive:
    scores = {size: subset_scores(boxes, size) for size in SET_SIZES}
    return explore(
        partial(_draw_set_size, scores=scores, whole=detection.voc(boxes).mean_ap),
        description=f"VOC's mAP on {SUBSETS} random subsets of the images. Two lines mark their mean and the "
        "mAP of all 100 images.",
        size=(7.6, 2.8),
        images=slider("Images", SET_SIZES[0], SET_SIZES[-1], 50, SET_SIZES.step),
    )


def _draw_set_size(ax: Any, images: int, scores: Mapping[int, Array], whole: float) -> str:
    own = scores[images]
    counts, edges = np.histogram(own, np.linspace(0.3, 1, 29))
    ax.stairs(100 * counts / len(own), edges, fill=True, color=theme.SKY, alpha=0.6)
    ax.axvline(whole, **theme.line(theme.RIVAL))
    ax.text(whole - 0.007, 64, "all 100 images", ha="right")
    ax.text(max(own.mean(), whole) + 0.007, 64, "mean of the subsets")
    ax.axvline(own.mean(), **theme.line(theme.MODEL))
    theme.label(ax, "mAP of the subset", "Subsets (%)", f"Subsets of {images} images", xlim=(0.3, 1), ylim=(0, 70))
    return f"On {images} images mAP averages {own.mean():.2f}, with a standard deviation of {own.std():.2f}."


def explore_labels(boxes: detection.Boxes) -> Interactive:
    kinds = list(DAMAGES.values())
    clean = damaged_scores(boxes, kinds[0], 0).mean(axis=0)
    curves = {
        (kind, percent): damaged_scores(boxes, kind, percent).mean(axis=0) if percent else clean
        for kind in kinds
        for percent in PERCENTAGES
    }
    return explore(
        partial(_draw_labels, curves=curves),
        panels=2,
        description=f"mAP at each IoU threshold under COCO's rules, averaged over {REPEATS} simulated annotators. "
        "Circles: against damaged labels. Dashed: against the labels as published.",
        kind=choice("Damage", DAMAGES),
        percent=slider("Amount (%)", 0, PERCENTAGES[-1], 5, PERCENTAGES.step),
    )


def _draw_labels(axes: Any, kind: str, percent: int, curves: Mapping[tuple[str, int], Array]) -> str:
    thresholds, now = np.linspace(0.5, 0.95, 10), curves[kind, percent]
    for ax, name, clean, curve in zip(axes, ["Our detector", "A perfect detector"], curves[kind, 0], now, strict=True):
        ax.plot(thresholds, clean, **theme.line(theme.TRUTH))
        ax.plot(thresholds, curve, **theme.MODEL)
        theme.label(ax, "IoU threshold", "mAP", name, xlim=(0.48, 0.97), ylim=(-0.03, 1.05))
    ours, perfect = (f"AP50 {curve[0]:.2f} and AP {curve.mean():.2f}" for curve in now)
    return f"Our detector gets {ours}; a perfect one gets {perfect}."


# Figures


def plot_thresholds(by_threshold: pd.Series) -> None:
    ax, mean = theme.axes(height=2.8), by_threshold.mean()
    ax.plot(by_threshold.index, by_threshold, **theme.MODEL)
    ax.axhline(mean, color=theme.GREY, linewidth=1.2, zorder=1)
    ax.text(0.5, mean - 0.02, f"COCO's AP, the mean of the ten: {mean:.2f}", va="top")
    theme.label(ax, "IoU threshold", "mAP", ylim=(-0.02, 0.7), xticks=by_threshold.index)
    describe(
        f"mAP falls from {by_threshold[0.5]:.2f} at IoU 0.5 to {by_threshold[0.7]:.2f} at 0.7, and then more "
        f"steeply to {by_threshold[0.95]:.2f} at 0.95."
    )


def plot_classes(classes: pd.DataFrame) -> None:
    table = classes.sort_values("estimate", ascending=False)
    ax = theme.axes(height=4.8)
    names = [f"{name} ({count})" for name, count in table.images.items()]
    ax.axvline(table.estimate.mean(), color=theme.GREY, linewidth=1.2, zorder=1)
    theme.dot_plot(ax, names, table.estimate.to_numpy(), table.low, table.high)
    theme.label(ax, "AP under VOC's rules, with 95% interval", "Class (images that hold it)", xlim=(-0.02, 1.02))
    describe(
        f"AP runs from {table.estimate.iloc[0]:.2f} for {table.index[0]} to {table.estimate.iloc[-1]:.2f} for "
        f"{table.index[-1]}, and most intervals are very wide. The upright line is the mean over classes."
    )


def plot_hit_rates(predictions: pd.DataFrame) -> None:
    axes = plt.subplots(1, 2, figsize=(7.2, 2.8), sharey=True)[1]
    hit, rates = predictions.outcome == "hit", {}
    for ax, column in zip(axes, ["score", "side"], strict=True):
        rates[column] = 100 * hit.groupby(pd.qcut(predictions[column], 5, labels=False)).mean()
        ax.axhline(100 * hit.mean(), **theme.line(theme.BASELINE))
        ax.plot(range(1, 6), rates[column], **theme.MODEL)
    theme.label(axes[0], "Fifths, from lowest score to highest", "Hits (%)", "By score", xticks=range(1, 6))
    theme.label(axes[1], "Fifths, from smallest box to largest", "", "By size", xticks=range(1, 6), ylim=(-4, 104))
    describe(
        f"In every fifth by score, {rates['score'].min():.0f}% to {rates['score'].max():.0f}% of predictions are "
        f"hits. By size, the share rises from {rates['side'].iloc[0]:.0f}% to {rates['side'].iloc[-1]:.0f}%. "
        "The dotted line is the share among all predictions."
    )


# Exercises


def _best_ap(ious: Array, objects: int, thresholds: Array) -> float:
    return float((ious[:, None] >= thresholds).sum(axis=0).mean() / objects)


def _ious_and_thresholds(rng: np.random.Generator) -> tuple[Array, int, Array]:
    ious = np.sort(rng.integers(50, 100, rng.integers(3, 7)))[::-1] / 100
    return ious, len(ious) + int(rng.integers(4)), np.array([0.5, 0.7, 0.9])


best_ap = Exercise(
    "16",
    "best_ap",
    reference=_best_ap,
    inputs=_ious_and_thresholds,
    examples=[(np.array([0.9, 0.6]), 4, np.array([0.5, 0.75])), (np.array([0.75]), 1, np.array([0.5, 0.75]))],
    hints=[
        "Fix one threshold. Where in the ranking do the hits lie, and what is the precision at each of them?",
        "Every hit comes before every failure, so the curve is a rectangle of height 1. How wide is it?",
        "At a threshold `tau`, AP is `np.sum(ious >= tau) / objects`. Take the mean over the thresholds.",
    ],
    mistakes=[
        Mistake(
            lambda ious, objects, thresholds: _best_ap(ious, len(ious), thresholds),
            "You divided by the number of predictions. An object with no prediction still counts against recall.",
        ),
        Mistake(
            lambda ious, objects, thresholds: _best_ap(ious, objects, thresholds + 1e-9),
            "An IoU equal to the threshold passes it. Use `>=`.",
        ),
        Mistake(
            lambda ious, objects, thresholds: np.mean(
                [(ious >= tau).mean() * (ious >= tau).sum() / objects for tau in thresholds]
            ),
            "You used the precision at the end of the list. The failures come last, after all the area is earned.",
        ),
    ],
)


def _in_order(values: Array, hit: Array, tie: float = 0.5) -> float:
    lead = values[hit][:, None] - values[~hit]
    return float(np.mean((lead > 0) + tie * (lead == 0)))


def _values_and_hits(rng: np.random.Generator) -> tuple[Array, Array]:
    size = int(rng.integers(6, 10))
    return rng.integers(1, 7, size) / 10, rng.permutation(size) < rng.integers(2, size - 1)


in_order = Exercise(
    "16",
    "in_order",
    reference=_in_order,
    inputs=_values_and_hits,
    examples=[
        (np.array([0.9, 0.8, 0.7, 0.6]), np.array([True, False, True, False])),
        (np.array([0.5, 0.5, 0.2]), np.array([True, False, False])),
    ],
    may_not_call=["roc_auc_score"],
    hints=[
        "With 3 hits and 4 false predictions there are 12 pairs. Two hits never make a pair.",
        "`values[hit][:, None] - values[~hit]` holds the hit's lead in every pair.",
        "Add the share of positive leads to half the share of zero leads.",
    ],
    mistakes=[
        Mistake(partial(_in_order, tie=0), "A tie earned nothing. It is worth half a pair."),
        Mistake(partial(_in_order, tie=1), "A tie earned a whole pair. It is worth half."),
        Mistake(lambda values, hit: _in_order(-values, hit), "That is the share in which the false one is higher."),
        Mistake(
            lambda values, hit: _in_order(values, hit) * hit.sum() * (~hit).sum(),
            "That is a count. Divide it by the number of pairs.",
        ),
    ],
)


def _as_measured(hits: int, false: int, objects: int, forgotten: float) -> tuple[float, float]:
    return (1 - forgotten) * hits / (hits + false), hits / objects


def _counts_and_share(rng: np.random.Generator) -> tuple[int, int, int, float]:
    hits, false, missed = rng.integers(5, 90, 3).tolist()
    return hits, false, hits + missed, int(rng.integers(1, 10)) / 20


as_measured = Exercise(
    "16",
    "as_measured",
    reference=_as_measured,
    inputs=_counts_and_share,
    examples=[(80, 20, 160, 0.25), (50, 0, 50, 0.1), (30, 10, 40, 0.0)],
    hints=[
        "Follow one hit whose object is forgotten. The detector still draws the box. What is it now scored as?",
        "Of the three totals (hits, predictions and labelled objects), two shrink by the same factor.",
        "Hits and objects are both multiplied by `1 - forgotten`, and there are still `hits + false` predictions.",
    ],
    mistakes=[
        Mistake(
            lambda h, f, n, lost: ((1 - lost) * h / ((1 - lost) * h + f), h / n),
            "The predictions that lost their objects have not vanished. They now count as false.",
        ),
        Mistake(
            lambda h, f, n, lost: ((1 - lost) * h / (h + f), (1 - lost) * h / n),
            "A forgotten object cannot be missed, so it leaves the denominator of recall too.",
        ),
        Mistake(
            lambda h, f, n, lost: (h / (h + f), h / ((1 - lost) * n)),
            "The annotator forgets at random, so some of the forgotten objects had been hit.",
        ),
        Mistake(lambda *counts: _as_measured(*counts)[::-1], "Return precision first, and then recall."),
    ],
)

# Questions

perfect_cats = Question(
    "The interval for cats runs from 1 to 1. What does that tell you?",
    "This sample holds no mistake about a cat for the bootstrap to redraw.",
    "All five cats were found and nothing else was called a cat, so every resample with a cat in it is perfect. The "
    "bootstrap cannot invent a failure that it has not seen.",
    {
        "The detector almost never misses a cat.": "One that missed a quarter of all cats, independently, would "
        "still find five out of five nearly a quarter of the time.",
        "We need more resamples.": "A million resamples would reuse the same four photographs, and all be perfect.",
    },
)

adding_gains = Question(
    "Repairing background errors alone gains 0.11, and repairing misses alone gains 0.08. Why might repairing both "
    "not gain exactly their sum?",
    "Each repair changes how much the other is worth.",
    "AP is an area. Deleting false predictions makes the curve taller, and removing misses makes it wider. Doing both "
    "also fills the corner that neither reaches alone.",
    {
        "Some errors are counted under both kinds.": "Every error has one kind. A background error is a prediction, "
        "and a miss is an object.",
        "The gains have sampling error.": "They do, but on these fixed images each gain is exact, and they still "
        "need not add up.",
    },
)
