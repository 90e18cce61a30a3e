"""Lesson 15, detection and mAP: its figures, widgets, exercises and questions."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Rectangle

from opinionlab import datasets, detection, theme
from opinionlab.arrays import Array
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore, slider
from opinionlab.precision_recall import Curve
from opinionlab.precision_recall.areas import area, envelope

# The opening scene, as corners. The true boxes enclose the annotators' outlines; the predictions are invented.
_CROP = np.s_[33:180, 290:410]
TRUE_BOXES = np.array([[13, 8, 36, 41], [53, 28, 74, 67], [72, 25, 98, 56], [78, 93, 107, 118], [74, 118, 97, 139]])
PREDICTED_BOXES = np.array(
    [[72, 86, 109, 121], [14, 9, 37, 43], [51, 23, 100, 69], [79, 94, 108, 119], [77, 120, 100, 142], [15, 90, 40, 117]]
)
SCORES = np.array([0.95, 0.9, 0.8, 0.7, 0.55, 0.3])
LETTERS = list("ABCDEF")
_LETTER_PLACES = [(67, 89), (42, 13), (105, 27), (114, 101), (105, 138), (45, 94)]

_HIT: dict[str, Any] = {"color": theme.GREEN, "linestyle": "-"}
_FALSE: dict[str, Any] = {"color": theme.RED, "linestyle": "-."}

# Drawing that several figures share


def _box(ax: Any, corners: Any, **look: Any) -> None:
    x1, y1, x2, y2 = corners
    ax.plot([x1, x2, x2, x1, x1], [y1, y1, y2, y2, y1], **look)


def _as_picture(ax: Any, shape: tuple[int, ...], title: str) -> None:
    theme.label(ax, title=title, xlim=(0, shape[1]), ylim=(shape[0], 0), aspect="equal")
    ax.set_axis_off()


def _draw_envelope(ax: Any, curve: Curve, title: str) -> None:
    edges = np.append(0, curve.recall)
    if len(curve.recall):
        ax.stairs(envelope(curve.precision), edges, fill=True, color=theme.SKY, alpha=0.4)
    ax.plot(curve.recall, curve.precision, **theme.points(theme.MODEL), markersize=min(5, 30 / len(edges) ** 0.6))
    theme.label(ax, "Recall", "Precision", title, xlim=(-0.03, 1), ylim=(-0.03, 1.1))
    ax.set_yticks([0, 0.5, 1])
    ax.set_xticks([0, 0.2, 0.4, 0.6, 0.8, 1])


def _edges(numbered: Array) -> Array:
    """The pixels at which one numbered region ends."""
    return (np.diff(numbered, axis=0, append=numbered[-1:]) != 0) | (
        np.diff(numbered, axis=1, append=numbered[:, -1:]) != 0
    )


# Widgets


def explore_overlap() -> Interactive:
    return explore(
        _draw_overlap,
        panels=2,
        widths=(1, 1.3),
        description="Left: the true box (dashed), the prediction (solid) and their intersection (hatched). "
        "Right: the IoU as the prediction slides sideways. The level line is the usual pass mark.",
        right=slider("Shift right (% of side)", -60, 60, 10),
        down=slider("Shift down (% of side)", -60, 60, 10),
        side=slider("Side of prediction (%)", 50, 160, 100),
    )


def _draw_overlap(axes: Any, right: int, down: int, side: int) -> str:
    scene, slide = axes
    true, guess = np.array([-50, -50, 50, 50]), np.array([right, down] * 2) + np.array([-1, -1, 1, 1]) * side / 2
    value = detection.iou(true, guess, "xyxy")
    start, end = np.maximum(true, guess)[:2], np.minimum(true, guess)[2:]
    width, height = (end - start).clip(0)
    scene.add_patch(Rectangle(start, width, height, facecolor=theme.SKY, edgecolor=theme.BLUE, hatch="//", lw=0))
    _box(scene, true, **theme.line(theme.TRUTH))
    _box(scene, guess, **theme.line(theme.MODEL))
    theme.label(scene, title=f"IoU {value:.2f}", xlim=(-142, 142), ylim=(142, -142), aspect="equal")
    scene.set_axis_off()
    shifts = np.arange(-60, 61)
    slid = detection.iou(true, guess + np.outer(shifts - right, [1, 0, 1, 0]), "xyxy")[0]
    slide.plot(shifts, slid, **theme.line(theme.MODEL))
    slide.plot(right, value, **theme.points(theme.MODEL), markersize=8)
    slide.axhline(0.5, color=theme.GREY, linewidth=1.2, zorder=1)
    theme.label(slide, "Shift right (% of the true side)", "IoU", xlim=(-62, 62), ylim=(0, 1.05))
    return f"The prediction covers {width * height / 100:.0f}% of the true box, and their IoU is {value:.2f}."


def explore_two_thresholds() -> Interactive:
    scene = detection.from_arrays([{"boxes": TRUE_BOXES}], [{"boxes": PREDICTED_BOXES, "scores": SCORES}])
    return explore(
        partial(_draw_two_thresholds, scene=scene),
        panels=2,
        widths=(1, 1.5),
        size=(7.6, 3.4),
        description="Left: the true boxes are shaded, hits have solid edges and false boxes broken ones. Right: a "
        "point for each box, with a ring on the last that is kept. The shaded area is the average precision.",
        iou=slider("IoU threshold, τ", 0.3, 0.9, 0.5, 0.05),
        confidence=slider("Confidence threshold, t", 0.0, 0.95, 0.5, 0.05),
    )


def _draw_two_thresholds(axes: Any, iou: float, confidence: float, scene: detection.Boxes) -> str:
    left, right = axes
    matches, confidence = detection.match(scene, iou), round(confidence, 2)
    curve, kept = matches.curve(), np.flatnonzero(confidence <= SCORES)
    for number, (x1, y1, x2, y2) in enumerate(TRUE_BOXES):
        left.add_patch(Rectangle((x1, y1), x2 - x1, y2 - y1, facecolor=theme.PALE, edgecolor=theme.GREY, lw=1))
        left.text((x1 + x2) / 2, (y1 + y2) / 2, str(number), ha="center", va="center")
    for k in kept:
        look = _HIT if matches.hit[k] else _FALSE
        _box(left, PREDICTED_BOXES[k], **look, linewidth=1.8)
        left.text(*_LETTER_PLACES[k], LETTERS[k], color=look["color"], ha="center", va="center")
    counts = curve.at(confidence)
    _as_picture(left, (147, 120), f"Hits {counts.tp}, false {counts.fp}, missed {counts.fn}")
    _draw_envelope(right, curve, f"Average precision {curve.average_precision('voc'):.2f}")
    right.plot(counts.recall, counts.precision, "o", markersize=13, markerfacecolor="none", color=theme.INK)
    hits = ", ".join(LETTERS[k] for k in kept if matches.hit[k]) or "none"
    return f"Hits: {hits}. Precision is {counts.precision:.2f} and recall is {counts.recall:.2f}."


def explore_detector(find_regions: Callable[..., Array], picture: Array, outlines: Array) -> Interactive:
    true_edges = _edges(outlines)
    palette = (255 * to_rgba_array(["white", theme.ORANGE, theme.GREEN, theme.INK, "#FFF1D0"])).astype(np.uint8)
    stripes = np.indices(picture.shape).sum(axis=0) % 8 < 4
    regions_at = cache(partial(find_regions, picture))

    def draw(axes: Any, brightness: int, peel: int, score: str) -> str:
        regions = regions_at(brightness, peel)
        sizes = np.bincount(regions.ravel())[1:]
        by_size = np.minimum(sizes / 400, 400 / sizes)
        scores = by_size if score == "size" else np.bincount(regions.ravel(), picture.ravel())[1:] / sizes
        boxes = detection.from_arrays([{"masks": outlines}], [{"masks": regions, "scores": scores}])
        matches = detection.match(boxes, rule="voc")
        kinds = np.append(0, 1 + matches.hit).astype(np.uint8)[regions]
        kinds[stripes & (kinds == 1)] = 4
        kinds[_edges(regions)], kinds[true_edges] = 0, 3
        axes[0].imshow(palette.take(kinds, axis=0), interpolation="nearest")
        found, curve = f"{matches.found.sum()} of {len(matches.found)}", matches.curve()
        ap, right = curve.average_precision("voc"), np.mean((regions > 0) == (outlines > 0))
        _as_picture(axes[0], outlines.shape, f"{found} nuclei found")
        _draw_envelope(axes[1], curve, f"AP {ap:.2f}")
        return (
            f"{len(sizes)} regions find {found} nuclei, with AP {ap:.2f}. "
            f"{right:.1%} of pixels are rightly called nucleus or background."
        )

    return explore(
        draw,
        panels=2,
        widths=(2.4, 1),
        size=(7.6, 2.7),
        description="Left: the annotators' outlines over the regions, of which hits are solid and false ones "
        "striped. Right: the regions' precision and recall, at IoU 0.5.",
        brightness=slider("Brightness needed", 30, 60, 35, 5),
        peel=slider("Peel (pixels)", 0, 8, 0),
        score=choice("Score by", {"typical size": "size", "mean brightness": "brightness"}),
    )


# Figures


def plot_scene() -> None:
    picture = datasets.nuclei()[0][_CROP]
    truth, predictions = plt.subplots(1, 2, figsize=(6.4, 3.9))[1]
    for ax, title in [(truth, "Five nuclei, marked by people"), (predictions, "Six predictions, with scores")]:
        ax.imshow(picture, cmap="gray_r", vmin=20, vmax=130, extent=(0, 120, 147, 0), interpolation="nearest")
        _as_picture(ax, picture.shape, title)
    for k, corners in enumerate(TRUE_BOXES):
        _box(truth, corners, **theme.line(theme.TRUTH), linewidth=1.2)
        truth.text(*(corners[:2] + corners[2:]) / 2, str(k), ha="center", va="center", fontsize=12)
    for corners, (x, y), letter, score in zip(PREDICTED_BOXES, _LETTER_PLACES, LETTERS, SCORES, strict=True):
        _box(predictions, corners, **theme.line(theme.MODEL), linewidth=1.2)
        outwards = {"A": -2, "D": 6}.get(letter, 3)
        predictions.text(x + outwards, y, f"{letter}\n{score:.2f}", ha="center", va="center", fontsize=9)
    # D lies inside A, so its name needs a pointer.
    predictions.plot([108, 116], [100, 97], color=theme.INK, linewidth=1.2)
    describe(
        "A (loosely) and D (tightly) surround nucleus 3. B fits nucleus 0. C takes in both 1 and 2. "
        "E is a little off nucleus 4. F surrounds nothing."
    )


def plot_halves(picture: Array, outlines: Array) -> None:
    raw, drawn = plt.subplots(1, 2, figsize=(7.2, 3.8))[1]
    # Sixteen greys show the nuclei as well as 256, in a much smaller file.
    raw.imshow(picture, cmap=plt.get_cmap("gray_r", 16), vmin=20, vmax=150, interpolation="nearest")
    drawn.imshow(np.where(_edges(outlines), 1, 0.2 * (outlines > 0)), cmap="gray_r")
    for ax, title in [(raw, "The picture, in negative"), (drawn, "The annotators' outlines")]:
        ax.axhline(len(picture) / 2, color=theme.BLUE)
        _as_picture(ax, picture.shape, title)
    for name, y in [("tune", 128), ("test", 384)]:
        drawn.text(520, y, name, color=theme.BLUE)
    describe("125 nuclei of uneven brightness, many of them touching. A line divides the top half from the bottom.")


def in_patches(matches: detection.Matches, side: int = 86) -> detection.Boxes:
    """One picture's masks, with each square patch as an image of its own, so that patches can be redrawn.

    A mask goes whole to the patch that holds its centre, and a hit goes with its object, so no verdict changes.
    """
    truth, found = matches.boxes.truth, matches.boxes.predictions
    centres = np.vstack([objects.box[:, :2] + objects.box[:, 2:] / 2 for objects in (truth, found)])
    names, patch = np.unique(centres // side, axis=0, return_inverse=True)
    true_patch, found_patch = np.split(patch.ravel(), [len(truth)])
    found_patch = np.where(matches.hit, true_patch[matches.partner], found_patch)
    return replace(
        matches.boxes,
        truth=replace(truth, image=true_patch),
        predictions=replace(found, image=found_patch),
        images=pd.RangeIndex(len(names)),
    )


# Exercises


def _sides(a: Array, b: Array) -> Array:
    return np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])


def _area(box: Array) -> float:
    return float(np.prod(box[2:] - box[:2]))


def _shared(a: Array, b: Array) -> float:
    return float(_sides(a, b).clip(0).prod())


def _over_union(shared: float, a: Array, b: Array) -> float:
    return shared / (_area(a) + _area(b) - shared)


def _two_boxes(rng: np.random.Generator) -> tuple[Array, Array]:
    first, second = (np.append(corner, corner + rng.integers(4, 12, 2)) for corner in rng.integers(0, 7, (2, 2)))
    return first, second


box_iou = Exercise(
    "15",
    "box_iou",
    reference=lambda a, b: detection.iou(a, b, "xyxy"),
    inputs=_two_boxes,
    examples=[
        (np.array([0, 0, 4, 4]), np.array([2, 1, 6, 5])),
        (np.array([0, 0, 10, 10]), np.array([2, 3, 5, 7])),
        (np.array([0, 0, 4, 4]), np.array([6, 1, 9, 3])),
        (np.array([0, 0, 4, 4]), np.array([6, 7, 10, 11])),
    ],
    hints=[
        "Take one axis at a time. Where do the intervals from 0 to 4 and from 2 to 6 overlap?",
        "The overlap runs from the larger of the two starts to the smaller of the two ends. What if that is backwards?",
        "The shared width is `max(0, min(a[2], b[2]) - max(a[0], b[0]))`. Multiply by the shared height, and "
        "divide by the two areas added together less that product.",
    ],
    mistakes=[
        Mistake(
            lambda a, b: _over_union(_sides(a, b).prod(), a, b),
            "Boxes that do not meet give a negative width or height. Raise each to zero before you multiply.",
        ),
        Mistake(
            lambda a, b: _over_union(max(_sides(a, b).prod(), 0), a, b),
            "When the boxes are apart on both axes, two negative sides make a positive area. Clip each side.",
        ),
        Mistake(
            lambda a, b: _shared(a, b) / (_area(a) + _area(b)),
            "Adding the two areas counts the intersection twice. Subtract it once.",
        ),
        Mistake(
            lambda a, b: _shared(a, b) / np.prod(np.maximum(a[2:], b[2:]) - np.minimum(a[:2], b[:2])),
            "You divided by the smallest box around both, which includes corners that neither covers.",
        ),
        Mistake(
            lambda a, b: detection.iou(a, b, "xyxy", inclusive=True),
            "You added 1 to each side, as Pascal VOC does. Here a box from 0 to 4 is 4 wide.",
        ),
        Mistake(lambda a, b: detection.iou(a, b), "The last two numbers are a corner, not a width and height."),
    ],
)


def _greedy(overlaps: Array, scores: Array, threshold: float, second_choice: bool = True) -> Array:
    partner = np.full(len(scores), -1)
    for p in np.argsort(-scores):
        choices = [k for k in np.argsort(-overlaps[p]) if overlaps[p, k] >= threshold]
        partner[p] = next((k for k in choices[: None if second_choice else 1] if k not in partner), -1)
    return partner


def _first_that_passes(overlaps: Array, scores: Array, threshold: float) -> Array:
    return _greedy((overlaps >= threshold) * (2 - np.arange(overlaps.shape[1]) / 100), scores, threshold)


def _some_overlaps(rng: np.random.Generator) -> tuple[Array, Array, float]:
    predictions, objects = rng.integers(3, 6), rng.integers(2, 5)
    overlaps = rng.choice(95, (predictions, objects), replace=False) / 100
    return overlaps, rng.choice(100, predictions, replace=False) / 100, float(rng.choice([0.3, 0.5, 0.75]))


greedy_match = Exercise(
    "15",
    "greedy_match",
    reference=lambda overlaps, scores, threshold: _greedy(overlaps, scores, threshold),
    inputs=_some_overlaps,
    examples=[
        (np.array([[0.9, 0.0], [0.6, 0.1], [0.0, 0.3]]), np.array([0.4, 0.8, 0.7]), 0.5),
        (np.array([[0.8, 0.4], [0.7, 0.6]]), np.array([0.9, 0.5]), 0.5),
        (np.array([[0.55, 0.7, 0.0], [0.0, 0.1, 0.5]]), np.array([0.9, 0.5]), 0.5),
        (np.empty((2, 0)), np.array([0.9, 0.5]), 0.5),
    ],
    hints=[
        "Start every prediction at −1, and visit the rows in the order `np.argsort(-scores)`.",
        "Keep a record of the objects that are taken. Rule those out first, and only then look for the best.",
        "For row `p`, list the columns that are free and have `overlaps[p, k] >= threshold`. If there are any, "
        "store the one of highest overlap in `partner[p]`.",
    ],
    mistakes=[
        Mistake(
            lambda o, s, t: _greedy(o, -np.arange(len(s)), t),
            "You went through the predictions as they were listed. The highest score chooses first.",
        ),
        Mistake(lambda o, s, t: _greedy(o, -s, t), "The lowest score chose first. `np.argsort` sorts upwards."),
        Mistake(
            lambda o, s, t: np.array([_greedy(row[None], s[:1], t)[0] for row in o]),
            "One object was given to several predictions. Once it is taken, it is out of the game.",
        ),
        Mistake(
            partial(_greedy, second_choice=False),
            "When its best object was taken, your prediction gave up. That is Pascal VOC's rule. Under COCO's it "
            "takes the best of those that are still free.",
        ),
        Mistake(_first_that_passes, "You took the first free object that passes. Take the one of highest IoU."),
        Mistake(lambda o, s, t: _greedy(o, s, t + 1e-9), "An IoU exactly at the threshold passes. Use `>=`."),
        Mistake(
            lambda o, s, t: _greedy(o, s, t)[np.argsort(-s)],
            "The matches are right, but listed by score. Return them in the order of the rows.",
        ),
        Mistake(
            lambda o, s, t: o.argmax(axis=1) * 0 + _greedy(o, s, t),
            "Only the image with no objects fails: an empty row has no largest entry. Every answer there is −1.",
        ),
    ],
)


def _class_ap(hit: Array, scores: Array, n_objects: int, method: Any = "voc") -> float:
    tp = hit[np.argsort(-scores)].cumsum()
    return float(area(tp / np.arange(1, len(tp) + 1), tp / max(n_objects, 1), method))


def _some_verdicts(rng: np.random.Generator) -> tuple[Array, Array, int]:
    hit = rng.permutation(np.arange(8) < rng.integers(2, 6))
    return hit, rng.choice(100, 8, replace=False) / 100, int(hit.sum() + rng.integers(0, 4))


class_ap = Exercise(
    "15",
    "class_ap",
    reference=lambda hit, scores, n_objects: _class_ap(hit, scores, n_objects),
    inputs=_some_verdicts,
    examples=[
        (np.array([True, False, True, True]), np.array([0.9, 0.8, 0.7, 0.6]), 5),
        (np.array([False, True, True]), np.array([0.2, 0.9, 0.5]), 4),
        (np.array([False, False]), np.array([0.9, 0.5]), 3),
    ],
    hints=[
        "Put `hit` in order of falling score. Its `cumsum` is then the number of hits among the first 1, 2, 3, …",
        "The envelope is a running maximum from the right: reverse, `np.maximum.accumulate`, and reverse back.",
        "Add up the envelope at the hits only, and divide by `n_objects`.",
    ],
    mistakes=[
        Mistake(
            lambda hit, s, n: _class_ap(hit, s, hit.sum()),
            "You divided by the number of hits, which forgets the objects that were missed.",
        ),
        Mistake(
            partial(_class_ap, method="step"),
            "That is the area under the raw steps. First raise each precision to the best at or after it.",
        ),
        Mistake(
            lambda hit, s, n: _class_ap(hit, -np.arange(len(s)), n), "The predictions are not sorted. Rank them first."
        ),
        Mistake(lambda hit, s, n: _class_ap(hit, -s, n), "Your ranking starts at the lowest score."),
    ],
)


def _stack(numbered: Array) -> Array:
    return numbered == np.arange(1, numbered.max() + 1)[:, None, None]


def _mask_overlaps(regions: Array, outlines: Array) -> Array:
    return detection.mask_iou(_stack(regions), _stack(outlines))


def _shared_pixels(regions: Array, outlines: Array) -> Array:
    return np.einsum("pyx,nyx->pn", 1 * _stack(regions), 1 * _stack(outlines))


def _without_background(regions: Array, outlines: Array) -> Array:
    shared = _shared_pixels(regions, outlines)
    return shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared)


def _two_numbered_pictures(rng: np.random.Generator) -> tuple[Array, Array]:
    regions, outlines = (rng.permutation(np.arange(20) % count).reshape(4, 5) for count in rng.integers(3, 6, 2))
    return regions, outlines


mask_overlaps = Exercise(
    "15",
    "mask_overlaps",
    reference=_mask_overlaps,
    inputs=_two_numbered_pictures,
    examples=[(np.array([[1, 1, 1, 1], [1, 1, 0, 0]]), np.array([[1, 1, 2, 2], [1, 0, 2, 0]]))],
    hints=[
        "`regions == 1` is the first region's mask. What do `&` and `|` give for two masks?",
        "Two loops will do. For speed, count in one pass how many pixels have each pair of numbers, 0 included.",
        "In that table of counts, a row's sum is a region's area and a column's is an object's. Form the IoUs, "
        "and only then drop row 0 and column 0.",
    ],
    mistakes=[
        Mistake(lambda r, o: _mask_overlaps(o, r), "Your table is transposed. The regions are the rows."),
        Mistake(lambda r, o: _mask_overlaps(r + 1, o + 1), "The background is not an object. Drop row 0 and column 0."),
        Mistake(
            _without_background,
            "You dropped the background before measuring the areas, so pixels that spill on to it went uncounted.",
        ),
        Mistake(
            lambda r, o: _shared_pixels(r, o) / _stack(o).sum(axis=(1, 2)),
            "That is the share of each object that is covered. Divide by the union.",
        ),
    ],
)

# Questions

second_choice = Question(
    "Two people stand close together. Box P (score 0.9) has IoU 0.6 with Ann and 0.55 with Bob. Box Q (score 0.8) "
    "has IoU 0.7 with Ann and 0.3 with Bob. How many hits does greedy matching give at a threshold of 0.5?",
    "One: P takes Ann, and Q is false.",
    "P chooses first and prefers Ann, which leaves Q nobody that it overlaps enough. Greedy matching does not "
    "always find the most pairs. That is the price of never letting a later box change an earlier verdict.",
    {
        "Two: P takes Bob, and Q takes Ann.": "That is the best pairing, but P would have to know about Q to "
        "choose it. P simply takes its own highest IoU.",
        "One: Q takes Ann, and P is false.": "Q fits Ann better, but turns go by score. And had Q gone first, P "
        "would have taken Bob.",
    },
)

rare_class = Question(
    "A test set has 990 cars and 10 prams. A detector's AP is 0.9 for cars, and it finds no pram. What is its mAP?",
    "0.45",
    "Each class has one vote, so this is the mean of 0.9 and 0. It follows that each pram matters 99 times as much "
    "as each car, and that a few rare objects can make mAP noisy.",
    {
        "0.89": "That weights each class by its objects. In mAP, every class counts equally.",
        "0.9": "A class is left out only if it has no true objects. One with objects and no hits scores 0.",
    },
)

extra_boxes = Question(
    "You add a thousand random boxes to a detector's output, all with lower scores than any that it had. "
    "What can happen to its AP?",
    "It stays the same or rises.",
    "The new boxes choose last, so every earlier verdict and precision stands. They can only extend the curve to "
    "the right, by a lucky hit. AP judges a ranking, and does not say that the whole list is fit to show to anyone.",
    {
        "It falls, because precision collapses.": "Precision does collapse at the end of the list, but AP adds up "
        "the envelope at the hits, and no term that was in the sum gets smaller.",
        "It falls if they land on objects that were already found.": "Such duplicates are false, but they come "
        "after the hits and take nothing from them.",
    },
)
