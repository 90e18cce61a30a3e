"""The one matcher, for VOC and COCO, boxes and masks.

Best score first, each prediction takes the free ordinary object that it overlaps most, or failing that an
ignored one. COCO repeats this for 40 settings of threshold and size. Each setting is one bit of a 64-bit
number here, so that all are matched at once; and all images and classes take each turn together.
"""

import numpy as np

from opinionlab.arrays import Array, stable_order
from opinionlab.detection.pairing import Pairs, place_in_run


def by_preference(pairs: Pairs, later_first: bool) -> Pairs:
    """Each prediction's pairs together, highest IoU first. Equal IoUs go to the later object, or the earlier."""
    order = stable_order(pairs.prediction)
    same = np.diff(pairs.prediction[order]) == 0
    # Most predictions have a single candidate, and need no slow sort.
    several = np.flatnonzero(np.append(same, False) | np.append(False, same)) if len(order) else order
    rows = order[several]
    order[several] = rows[
        np.lexsort((pairs.truth[rows] * (-1 if later_first else 1), -pairs.iou[rows], pairs.prediction[rows]))
    ]
    return Pairs(*(column[order] for column in pairs))


def assign(pairs: Pairs, rank: Array, allowed: Array, ignored: Array, reusable: Array) -> Array:
    """For each pair, the settings in which it is a match.

    `pairs` are in order of preference, and `rank` is each prediction's turn. By pair, `allowed` has the settings
    whose threshold it passes. By object, `ignored` has those in which it does not count, and a `reusable` object
    may be taken any number of times.
    """
    choice, is_ignored = place_in_run(pairs.prediction), ignored[pairs.truth]
    choices = int(choice.max(initial=0)) + 1
    # Every pair is tried twice: where its object is ordinary, and after all those, where it is ignored.
    bits: Array = np.concatenate([allowed & ~is_ignored, allowed & is_ignored])
    turn = rank[pairs.prediction] * 2 * choices + choice
    turn, tries = np.concatenate([turn, turn + choices]), np.flatnonzero(bits)
    tries = tries[stable_order(turn[tries])]
    pair, bits = tries % max(len(allowed), 1), bits[tries]
    prediction, truth = pairs.prediction[pair], pairs.truth[pair]
    uses_up = np.where(reusable, np.uint64(0), ~np.uint64(0))[truth]

    claimed, matched = np.zeros(len(ignored), np.uint64), np.zeros(len(rank), np.uint64)
    edges = [0, *(np.flatnonzero(np.diff(turn[tries])) + 1).tolist(), len(tries)]
    for now in map(slice, edges, edges[1:]):
        p, t = prediction[now], truth[now]
        bits[now] &= ~(claimed[t] | matched[p])
        matched[p] |= bits[now]
        claimed[t] |= bits[now] & uses_up[now]
    result = np.zeros(len(allowed), np.uint64)
    np.add.at(result, pair, bits)  # A pair's two tries share no bit.
    return result
