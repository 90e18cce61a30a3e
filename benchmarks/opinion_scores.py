"""The subject model beside sureal, and the cost of merging studies beside a Thurstone fit."""

import contextlib
import io
import warnings
from types import SimpleNamespace

import numpy as np
import pandas as pd
from sureal.dataset_reader import RawDatasetReader
from sureal.subjective_model import SubjectMLEModelProjectionSolver

from harness import duration, generator, header, one_thread, peak_megabytes, race, row, varied, versus
from opinionlab import pairwise, ratings


def for_sureal(frame: pd.DataFrame) -> SimpleNamespace:
    videos = [
        {"content_id": 0, "asset_id": k, "path": str(item), "os": dict(zip(rows.observer, rows.rating, strict=True))}
        for k, (item, rows) in enumerate(frame.groupby("item"))
    ]
    return SimpleNamespace(dis_videos=videos, ref_videos=[{"content_id": 0, "content_name": "all", "path": "none"}])


def subject_model(items: int, observers: int, each: int | None) -> None:
    """We start from a DataFrame of names; sureal is handed its own structure ready made."""
    rng = generator(items)
    people = {"bias": rng.normal(0, 0.3, observers), "inconsistency": rng.uniform(0.4, 1, observers)}
    rated = ratings.simulate(rng.uniform(1, 5, items), observers, **people, scale=(1, 5), items_each=each, rng=rng)
    frame = rated.to_frame().drop(columns="study")
    frame = frame.assign(item=frame["item"].map("clip {:06}".format), observer=frame.observer.map("person {}".format))
    dataset = for_sureal(frame)

    def theirs() -> list[float]:
        with contextlib.redirect_stdout(io.StringIO()):
            return SubjectMLEModelProjectionSolver(RawDatasetReader(dataset)).run_modeling()["quality_scores"]

    times, (ours, peer) = race(lambda: ratings.subject_model(frame).scores, theirs)
    versus(f"{items:,}, {observers:,}, {len(frame):,}", "sureal", times, f"{np.abs(ours - peer).max():.0e}")


def merging(items: int, votes: int, within_studies: bool) -> None:
    rng = generator(items)
    truth = pd.Series(rng.normal(0, 1.5, items), [f"clip {k}" for k in range(items)])
    lines = [(1, 3), (20, 50), (-0.5, 2), (2, 5)]
    parts = {k: ratings.simulate(truth.iloc[k::4], 30, a=a, b=b, rng=rng) for k, (a, b) in enumerate(lines)}
    rated = ratings.combine(parts).to_frame()
    left, right = rng.integers(items, size=(2, votes))
    if within_studies:  # All but one vote in a hundred.
        right[votes // 100 :] += (left % 4 - right % 4)[votes // 100 :]
    won = rng.normal(truth.to_numpy()[left] - truth.to_numpy()[right], pairwise.SIGMA_DIFFERENCE) > 0
    frame = pd.DataFrame(
        {"winner": truth.index[np.where(won, left, right)], "loser": truth.index[np.where(won, right, left)]}
    )
    times, _ = race(lambda: ratings.unify(frame, rated), lambda: pairwise.thurstone(frame))
    (with_intervals,), _ = race(lambda: ratings.unify(frame, rated).intervals, seconds=0)
    memory = [
        peak_megabytes(lambda: ratings.unify(frame, rated)),
        peak_megabytes(lambda: ratings.unify(frame, rated).intervals),
    ]
    case = f"{items:,}, {votes:,}, {'1%' if within_studies else '75%'}"
    row(
        case,
        *map(duration, times),
        f"{times[0] / times[1]:.1f}x",
        f"{memory[0]:.0f} MB",
        f"{duration(with_intervals)}, {memory[1]:.0f} MB",
    )


def main() -> None:
    warnings.simplefilter("ignore")
    header("subject model (items, observers, ratings)", "ours", "peer", "ratio", "largest difference")
    for items, observers, each in [(80, 26, None), (1_000, 100, None), (2_000, 500, 100), (5_000, 2_000, 60)]:
        subject_model(*varied(items, observers), each)
    header("unify (items, votes, across studies)", "time", "thurstone", "ratio", "peak", "with the scores' intervals")
    for quarter, votes, within_studies in [(10, 3_000, False), (1_000, 500_000, False), (1_000, 500_000, True)]:
        quarter, votes = varied(quarter, votes)
        merging(4 * quarter, votes, within_studies)


if __name__ == "__main__":
    with one_thread():
        main()
