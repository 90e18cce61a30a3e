"""Which comparisons across studies to collect next."""

import numpy as np
import pandas as pd

from opinionlab import pairwise
from opinionlab.arrays import Array, Seed
from opinionlab.errors import ConvergenceError, InputError
from opinionlab.pairwise.active import most_informative
from opinionlab.pairwise.reading import VoteSource
from opinionlab.pairwise.votes import require_dense
from opinionlab.ratings import placing, unified
from opinionlab.ratings.joint import Joint
from opinionlab.ratings.reading import RatingSource, read

_MOST_CANDIDATES = 200_000


def next_links(votes: VoteSource | None, rated: RatingSource, count: int = 1, *, rng: Seed = None) -> pd.DataFrame:
    """The `count` pairs, of items that share no study, whose votes would teach most; with `next_pairs`' `gain`.

    It also works before the studies can be placed, and with no votes at all.
    """
    rated, generator = read(rated), np.random.default_rng(rng)
    no_votes = pd.DataFrame(0, rated.items[:1], rated.items[:1])
    joint = Joint.of(pairwise.read(no_votes if votes is None else votes), rated, 1)
    size = len(joint.items)
    require_dense(size, "advice on links")
    placing.require_variation(joint)
    try:
        fit = unified.fit(joint, None)
        q, covariance = fit.scores.to_numpy(), fit.covariance.to_numpy()
    except (InputError, ConvergenceError):
        q, covariance = _guess(joint), joint.turned_round(joint.precision).covariance()

    few = size * (size - 1) // 2 <= _MOST_CANDIDATES
    i, j = np.triu_indices(size, 1) if few else generator.integers(size, size=(2, _MOST_CANDIDATES))
    member = joint.by_study_and_item(np.ones(len(joint.n))).T > 0
    across = ~(member[i] & member[j]).any(axis=1) & (i != j)
    if not across.any():
        raise InputError("Every two items already share a study. To choose among them, use pairwise.next_pairs.")
    left, right, gain = most_informative(q, covariance, i[across], j[across], count, generator)
    return pd.DataFrame({"left": joint.items[left], "right": joint.items[right], "gain": gain})


def _guess(joint: Joint) -> Array:
    """Until the studies are placed, take each to spread over a few JOD about one middle, so that like meets like."""
    start, y = joint.start(), joint.centred(joint.m)[1]
    sign = np.where(joint.total(start[joint.item] * y) < -1e-9, -1, 1)
    z = y * (sign / np.sqrt(joint.total(y * y) / joint.total(1)))[joint.study]
    studies = joint.by_item(np.ones(len(z)))
    return np.where(studies > 0, 1.5 * joint.by_item(z) / studies.clip(1), start)
