"""Putting predictions in order, and finding the objects that each one overlaps."""

from typing import NamedTuple

import numpy as np

from opinionlab.arrays import Array, stable_order
from opinionlab.detection.data import Boxes
from opinionlab.detection.overlap import paired_iou
from opinionlab.errors import InputError

_PAIRS_AT_ONCE = 30_000  # Few enough to stay in the processor's cache.


def place_in_run(keys: Array) -> Array:
    """0, 1, 2, … within each run of equal keys."""
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    return np.arange(len(keys)) - starts.repeat(np.diff(starts, append=len(keys)))


class Ranking(NamedTuple):
    order: Array
    """The predictions by class and then falling score. Ties go by image, then by their place in the file."""
    grouped: Array
    """The predictions by image and class, each group's best first."""
    rank: Array
    """Each prediction's place in its group."""


def rank(boxes: Boxes, ties_by_image: bool = True) -> Ranking:
    found = boxes.predictions
    rising = np.argsort(found.score)
    scores = found.score[rising]
    level = np.empty(len(found), dtype=int)
    level[rising] = len(found) - np.cumsum(np.append(True, scores[1:] != scores[:-1]))[: len(found)]
    order = stable_order((found.label * len(found) + level) * len(boxes.images) + found.image * ties_by_image)
    # Within a class the images are then sorted stably, so each group keeps its best first.
    keys = (found.image * len(boxes.classes) + found.label)[order]
    regrouped = stable_order(keys)
    grouped, place = order[regrouped], np.empty(len(found), dtype=int)
    place[grouped] = place_in_run(keys[regrouped])
    return Ranking(order, grouped, place)


class Pairs(NamedTuple):
    prediction: Array
    truth: Array
    iou: Array


def uses_masks(boxes: Boxes, masks: bool | None) -> bool:
    masks = boxes.prefers_masks if masks is None else masks
    kinds = {type(side.masks) for side in (boxes.truth, boxes.predictions) if len(side)}
    if masks and (type(None) in kinds or len(kinds) > 1):
        raise InputError("Scoring masks needs a mask for every object and every prediction, from one kind of source.")
    return masks


def overlaps(boxes: Boxes, grouped: Array, least: float, masks: bool, pixel: int = 0, any_class: bool = False) -> Pairs:
    """Every pair, of one image and one class, with an IoU of at least `least`, among the `grouped` predictions."""
    truth, found = boxes.truth, boxes.predictions
    truth_key, found_key = (side.image * len(boxes.classes) + side.label * (not any_class) for side in (truth, found))
    keys, objects = found_key[grouped], stable_order(truth_key)
    first, last = (np.searchsorted(keys, truth_key[objects], side) for side in ("left", "right"))
    truth_box, found_box = (side.masks.box if masks and side.masks else side.box for side in (truth, found))

    parts, counts = [Pairs(np.empty(0, int), np.empty(0, int), np.empty(0))], last - first
    cuts = np.flatnonzero(np.diff(counts.cumsum() // _PAIRS_AT_ONCE)) + 1
    for own, start, count in zip(*(np.split(values, cuts) for values in (objects, first, counts)), strict=True):
        prediction = grouped[np.arange(count.sum()) + (start - count.cumsum() + count).repeat(count)]
        a, b, crowd = (
            found_box.take(prediction, axis=0).T,
            truth_box[own].T.repeat(count, axis=1),
            truth.crowd[own].repeat(count),
        )
        values, other = paired_iou(a, b, crowd, pixel), own.repeat(count)
        if masks and (touching := np.flatnonzero(values > 0)).size:
            values[touching] = found.masks.iou(prediction[touching], truth.masks, other[touching], crowd[touching])  # type: ignore[union-attr, arg-type]
        kept = np.flatnonzero(values >= least)
        parts.append(Pairs(prediction[kept], other[kept], values[kept]))
    return Pairs(*map(np.concatenate, zip(*parts, strict=True)))
