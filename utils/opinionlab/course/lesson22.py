"""Lesson 22, labels from knowledge: its experiments, figures, widgets, exercises and questions."""

from functools import cache
from itertools import product
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation
from sklearn.linear_model import RidgeCV

from opinionlab import datasets, ldl, theme
from opinionlab.arrays import Array, Seed
from opinionlab.course.shared import in_words, mean_gain
from opinionlab.ldl import ordered, sequences
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore, slider


def interval(gains: pd.Series, digits: int = 2) -> str:
    return in_words(mean_gain(gains), digits)


# Age

RINGS = np.arange(1, 30)
AGE_WIDTHS, SIZES = (0, 1, 2, 4, 8, 16), (30, 100, 400)


@cache
def _abalone() -> tuple[Array, Array]:
    table = datasets.abalone()
    return table.drop(columns=["sex", "rings"]).to_numpy(), table["rings"].to_numpy()


def shells(size: int, rng: Seed) -> tuple[Array, Array, Array, Array]:
    """The measurements and rings of `size` random abalone to train on, and of 500 others to test on."""
    X, rings = _abalone()
    order = np.random.default_rng(rng).permutation(len(rings))
    return X[order[:size]], rings[order[:size]], X[order[-500:]], rings[order[-500:]]


def _age_learners() -> dict[str, Any]:
    return {
        "IIS": ldl.SAIIS(penalty=0.01, max_iter=50),
        "CPNN": ldl.CPNN.as_published(scale=True, hidden=12, max_iter=50),
        "mean distribution": ldl.MeanDistribution(),
    }


@cache
def age_study() -> pd.DataFrame:
    """Mean absolute errors: a row for each size, learner, rule and width, and a column for each of eight draws."""
    errors: dict[tuple[int, str, str, int], list[float]] = {}
    for size, seed in product(SIZES, range(8)):
        X, rings, X_test, truth = shells(size, seed)
        for (name, learner), width in product(_age_learners().items(), AGE_WIDTHS):
            P = learner.fit(X, ordered.gaussian(rings, RINGS, width)).predict(X_test)
            for rule in ("mode", "median"):
                error = np.abs(ordered.decode(P, RINGS, rule) - truth).mean()
                errors.setdefault((size, name, rule, width), []).append(error)
    return pd.DataFrame(errors).T.rename_axis(["size", "learner", "rule", "width"]).sort_index()


def thirty_shells(seeds: range) -> pd.DataFrame:
    """The mean absolute errors of IIS and its baselines, trained on 30 shells, with a row per draw."""
    rows = []
    for seed in seeds:
        X, rings, X_test, truth = shells(30, seed)
        labels = {
            "single label": ordered.gaussian(rings, RINGS, 0),
            "Gaussian": ordered.gaussian(rings, RINGS, 4),
            "triangle": ordered.triangular(rings, RINGS, 20),
        }
        P = {name: _age_learners()["IIS"].fit(X, D).predict(X_test) for name, D in labels.items()}
        guesses = {
            "mean distribution, median": ordered.decode(labels["single label"].mean(axis=0), RINGS, "median"),
            "single label, median": ordered.decode(P["single label"], RINGS, "median"),
            **{f"{name}, mode": ordered.decode(P[name], RINGS) for name in labels},
            "ridge regression": RidgeCV(np.logspace(-3, 1, 5)).fit(X, rings).predict(X_test),
        }
        rows.append({name: np.abs(guess - truth).mean() for name, guess in guesses.items()})
    return pd.DataFrame(rows)


def plot_counts(rings: Array) -> None:
    ax = theme.axes(height=2.3)
    counts = (rings[:, None] == RINGS).sum(axis=0)
    ax.bar(RINGS, counts, color=theme.GREY)
    gaps = RINGS[(counts == 0) & (rings.min() < RINGS) & (rings.max() > RINGS)]
    ax.plot(gaps, np.full(len(gaps), 0.3), "o", color=theme.RED, mfc="white", mew=1.5, label="gap with no example")
    theme.label(ax, "Rings", "Shells", xticks=range(1, 30, 2))
    ax.legend()
    describe(f"The ring counts of {len(rings)} shells. Within their range, {len(gaps)} counts have no example.")


def plot_sharing(rings: Array) -> None:
    one, total = plt.subplots(1, 2, figsize=(7.2, 3))[1]
    for ax, centres in [(one, np.array([11])), (total, rings)]:
        single, bell = (ordered.gaussian(centres, RINGS, width).sum(axis=0) for width in (0, 2))
        triangle = ordered.triangular(centres, RINGS, 10).sum(axis=0)
        ax.bar(RINGS, single, color=theme.PALE, edgecolor=theme.GREY, label="single label")
        ax.plot(RINGS, bell, **theme.line(theme.MODEL), label="Gaussian, width 2")
        ax.plot(RINGS, triangle, **theme.points(theme.RIVAL), ms=4, mfc="white", label="triangle, base 10")
    theme.label(one, "Rings", "Description degree", "One shell with 11 rings")
    theme.label(total, "Rings", "Total degree (shells)", f"All {len(rings)} shells")
    one.legend(loc="upper right", handlelength=1.2, borderaxespad=0)
    describe("The Gaussian and the triangle are nearly alike. Summed over the shells, both fill the gaps between bars.")


def explore_age() -> Interactive:
    age_study()
    return explore(
        _draw_age,
        panels=2,
        description="Error against the labels' width for two learners. The line is the mean of eight draws and the "
        "band their range. The dotted line is the baseline, the mean distribution of the single labels.",
        count=choice("Training shells", SIZES, 30),
        rule=choice("Answer with the", ["mode", "median"]),
    )


def _draw_age(axes: Any, count: int, rule: str) -> str:
    study, places, words = age_study(), np.arange(len(AGE_WIDTHS)), []
    for ax, name, role in zip(axes, ["IIS", "CPNN"], [theme.MODEL, theme.RIVAL], strict=True):
        errors = study.loc[count, name, rule]
        mean = errors.mean(axis=1)
        ax.fill_between(places, errors.min(axis=1), errors.max(axis=1), color=role["color"], alpha=0.25, lw=0)
        ax.plot(places, mean.to_numpy(), **role)
        ax.axhline(study.loc[count, "mean distribution", rule, 0].mean(), **theme.line(theme.BASELINE))
        ax.set_xticks(places, ["single", *map(str, AGE_WIDTHS[1:])])
        theme.label(ax, "Width (rings)", "", name, xlim=(-0.2, 5.2), ylim=(1.3, 4.4))
        if name == "IIS":  # The network's digits may differ between processors.
            words.append(f"IIS errs by {mean[0]:.2f} rings with single labels, and by {mean[4]:.2f} at width 4.")
    axes[0].set_ylabel("Mean absolute error (rings)")
    return f"With {count} shells and the {rule}, {words[0]}"


# Head pose

YAWS, PITCHES = np.arange(-60, 61, 15), np.arange(-30, 31, 15)
POSES = ordered.grid(YAWS, PITCHES)
# In centimetres to the right, up and forwards: the eyes, the nose, the mouth's corners, the chin and the ears.
_LANDMARKS = np.array(
    [
        [-3.2, 3, 7.5],
        [3.2, 3, 7.5],
        [0, 0, 11],
        [-2.5, -3.5, 8],
        [2.5, -3.5, 8],
        [0, -7.5, 7],
        [-7.5, 1, 0],
        [7.5, 1, 0],
    ]
)


class Heads(NamedTuple):
    X: Array
    """Where a camera sees the eight landmarks: 16 numbers."""
    labels: Array
    """The marker that each person was asked to face."""
    truth: Array
    """Where the head really pointed."""


def simulated_heads(count: int, slip: float, rng: Seed) -> Heads:
    """Each head has a shape of its own, and misses its marker by normal errors of `slip` degrees in each angle."""
    rng = np.random.default_rng(rng)
    labels = POSES[rng.integers(len(POSES), size=count)]
    truth = labels + slip * rng.normal(size=(count, 2))
    turns = Rotation.from_euler("YX", truth * [1, -1], degrees=True).as_matrix()
    shapes = _LANDMARKS + rng.normal(0, 0.5, (count, *_LANDMARKS.shape))
    seen = (shapes @ turns.transpose(0, 2, 1))[:, :, :2]
    return Heads((seen - seen.mean(axis=1, keepdims=True)).reshape(count, -1), labels, truth)


@cache
def _pose_trial(width: int, slip: int, seed: int) -> tuple[Heads, Array]:
    # The test heads stay the same, so that only the training labels' quality changes.
    train, test = simulated_heads(180, slip, seed), simulated_heads(400, 8, 1000 + seed)
    model = ldl.SABFGS(penalty=0.1, tol=1e-5).fit(train.X, ordered.gaussian(train.labels, POSES, width))
    return test, model.predict(test.X)


def pose_study(slips: tuple[int, ...] = (0, 8, 16)) -> pd.DataFrame:
    """Mean absolute errors in degrees: a row for each slip and each of eight draws, and a column per method."""
    rows = {}
    for slip, seed in product(slips, range(8)):
        train = simulated_heads(180, slip, seed)
        (test, single), (_, spread) = _pose_trial(0, slip, seed), _pose_trial(15, slip, seed)
        guesses = {
            "mean distribution, mean": train.labels.mean(axis=0),
            "single label, mode": ordered.decode(single, POSES),
            "width 15°, mode": ordered.decode(spread, POSES),
            "single label, mean": ordered.decode(single, POSES, "mean"),
            "width 15°, mean": ordered.decode(spread, POSES, "mean"),
            "ridge regression": RidgeCV().fit(train.X, train.labels).predict(test.X),
        }
        rows[slip, seed] = {name: np.abs(guess - test.truth).mean() for name, guess in guesses.items()}
    return pd.DataFrame(rows).T.rename_axis(["slip (°)", "draw"])


def explore_pose() -> Interactive:
    return explore(
        _draw_pose,
        panels=2,
        widths=[1, 1.8],
        description="Left: the landmarks of one simulated test head. Right: its predicted distribution (darker is "
        "more), with the true pose (cross), the mode (square) and the mean (triangle).",
        width=slider("Label width (°)", 0, 40, 15, 5),
        slip=slider("Slip in training (°)", 0, 16, 8, 4),
    )


def _draw_pose(axes: Any, width: int, slip: int) -> str:
    face, grid = axes
    test, P = _pose_trial(width, slip, 0)
    shown = np.abs(test.truth - [42, 17]).sum(axis=1).argmin()
    points = test.X[shown].reshape(-1, 2)
    face.plot(*points[[3, 4]].T, color=theme.GREY)
    face.plot(*points.T, "o", color=theme.GREY)
    for name, k, side in [
        ("eye", 0, -1),
        ("eye", 1, 1),
        ("nose", 2, 1),
        ("mouth", 4, 1),
        ("chin", 5, 1),
        ("ear", 6, 1),
    ]:
        face.text(points[k, 0] + 0.7 * side, points[k, 1], name, ha="left" if side > 0 else "right", va="center")
    face.text(points[7, 0] - 0.7, points[7, 1], "far ear", ha="right", va="center")
    theme.label(
        face, "Across (cm)", "Up (cm)", "What the camera sees", xlim=(-11, 9), ylim=(-10, 10), yticks=[-10, 0, 10]
    )
    table = P[shown].reshape(len(YAWS), len(PITCHES)).T
    extent = (-67.5, 67.5, -37.5, 37.5)
    # The shading stops short of full strength, so that the markers show on the darkest cell.
    look = {"cmap": theme.SHADES, "vmin": 0, "vmax": 1.6 * table.max(), "interpolation": "nearest"}
    grid.imshow(table, origin="lower", extent=extent, aspect="auto", **look)
    errors = {}
    for rule in ("mode", "mean"):
        role, size = (theme.RIVAL, 22) if rule == "mode" else (theme.THIRD, 11)
        guesses = ordered.decode(P, POSES, rule)
        errors[rule] = np.abs(guesses - test.truth).mean()
        grid.plot(*guesses[shown], **theme.points(role), markersize=size, mfc="white", mew=2)
    grid.plot(*test.truth[shown], **theme.points(theme.TRUTH), markersize=9, markeredgewidth=2)
    theme.label(grid, "Yaw (°)", "Pitch (°)", "What the model predicts", xticks=YAWS, yticks=PITCHES)
    return f"Over 400 test heads, the mode errs by {errors['mode']:.1f}° and the mean by {errors['mean']:.1f}°."


# Parsing

STEP, SHORTEST, LENGTHS = 5, 10, (10, 20, 40, 60)


class Session(NamedTuple):
    person: int
    signal: Array
    """A row per frame and a column per sensor."""
    units: Array


@cache
def sessions() -> tuple[Session, ...]:
    """Four for each person: a clip of 3 to 8 seconds from each of the seven exercises, joined in a fixed order."""
    rng, made = np.random.default_rng(0), []
    table = datasets.exercise_recordings()
    for number, (_, own) in enumerate(table.groupby("person")):
        takes = [
            [take.loc[:, "ax":"wz"].to_numpy() for _, take in exercise.groupby("recording")]
            for _, exercise in own.groupby("exercise")
        ]
        for _ in range(4):
            lengths, clips = rng.integers(30, 81, len(takes)), []
            for arms, length in zip(takes, lengths, strict=True):
                take = arms[rng.integers(len(arms))]
                start = rng.integers(len(take) - length)
                clips.append(take[start : start + length])
            made.append(Session(number, np.vstack(clips), np.repeat(np.arange(len(takes)), lengths)))
    return tuple(made)


@cache
def held_out_degrees(length: int, labels: str) -> list[Array]:
    """Each session's predicted degrees by frame, from a learner that never saw that person."""
    everyone, predicted = sessions(), []
    pieces = [each.signal[sequences.windows(len(each.units), length, STEP)] for each in everyone]
    X = [np.hstack([piece.mean(axis=1), piece.std(axis=1)]) for piece in pieces]
    D = [sequences.overlap_degrees(each.units, 7, length, STEP) for each in everyone]
    if labels == "single label":
        D = [np.eye(7)[d.argmax(axis=1)] for d in D]
    for person in sorted({each.person for each in everyone}):
        others = [k for k, each in enumerate(everyone) if each.person != person]
        model = ldl.MeanDistribution() if labels == "mean distribution" else ldl.AAKNN(k=10)
        model.fit(np.vstack([X[k] for k in others]), np.vstack([D[k] for k in others]))
        predicted += [
            sequences.frame_degrees(model.predict(x), len(each.units), length, STEP)
            for x, each in zip(X, everyone, strict=True)
            if each.person == person
        ]
    return predicted


@cache
def parsing_study(length: int) -> pd.DataFrame:
    """The percentage of frames given the right unit, with a row per person and a column per method."""
    rows = []
    for k, (person, _, units) in enumerate(sessions()):
        guesses = {
            "mean distribution": held_out_degrees(length, "mean distribution")[k].argmax(axis=1),
            "seven equal parts": np.arange(len(units)) * 7 // len(units),
        }
        for labels in ("single label", "overlap"):
            P = held_out_degrees(length, labels)[k]
            guesses[f"{labels}, frame by frame"] = P.argmax(axis=1)
            guesses[f"{labels}, parsed"] = sequences.parse(P, shortest=SHORTEST)
        rows.append({"person": person} | {name: 100 * (guess == units).mean() for name, guess in guesses.items()})
    return pd.DataFrame(rows).groupby("person").mean()


def plot_session(session: Session) -> None:
    signal, shares = plt.subplots(2, 1, sharex=True, figsize=(7.2, 3.6))[1]
    seconds = np.arange(len(session.units)) / 10
    signal.plot(seconds, session.signal[:, 0], color=theme.INK, linewidth=1)
    D = sequences.overlap_degrees(session.units, 7, 20)
    for unit, start, end in sequences.segments(session.units).to_numpy():
        signal.axvspan(start / 10, end / 10, color=theme.PALE, alpha=unit % 2, lw=0)
        shares.plot(seconds[: len(D)] + 1, D[:, unit], **theme.line(theme.SERIES[unit % 2]))
        shares.text((start + end) / 20, 1.06, f"unit {unit}", ha="center", fontsize=9)
    theme.label(signal, "", "Acceleration", "One of the six sensors")
    theme.label(
        shares,
        "Time (s)",
        "Degree",
        "The label of the two-second window centred on each moment",
        ylim=(0, 1.25),
        yticks=[0, 0.5, 1],
    )
    describe(
        "A signal in seven parts. At each join, one unit's degree falls in a straight line as the next one's rises."
    )


def explore_parse() -> Interactive:
    for length, labels in product(LENGTHS, ("overlap", "single label")):
        held_out_degrees(length, labels)
    return explore(
        _draw_parse,
        description="The shading is each unit's predicted degree. The dashed staircase is the truth, the solid one "
        "the parse, and the thick bars mark each frame's largest degree.",
        length=choice("Window", {f"{length / 10:.1f} seconds": length for length in LENGTHS}, 20),
        labels=choice("Trained on", ["overlap", "single label"]),
        person=slider("Person", 0, 9, 0),
    )


def _draw_parse(ax: Any, length: int, labels: str, person: int) -> str:
    units, P = sessions()[4 * person].units, held_out_degrees(length, labels)[4 * person]
    seconds, alone, parsed = np.arange(len(P)) / 10, P.argmax(axis=1), sequences.parse(P, shortest=SHORTEST)
    extent = (0, len(P) / 10, -0.5, 6.5)
    ax.imshow(
        P.T, cmap=theme.SHADES, vmin=0, vmax=2, origin="lower", extent=extent, aspect="auto", interpolation="nearest"
    )
    ax.plot(seconds, alone - 0.25, **theme.points(theme.RIVAL), markersize=2)
    ax.step(seconds, parsed, **theme.line(theme.MODEL))
    ax.step(seconds, units + 0.2, **theme.line(theme.TRUTH), linewidth=1.2)
    theme.label(ax, "Time (s)", "Unit", xlim=(0, 41), ylim=(-0.5, 6.5))
    return (
        f"Frame by frame: {len(sequences.segments(alone))} segments, {(alone == units).mean():.0%} of frames right. "
        f"Parsed: 7 segments, {(parsed == units).mean():.0%} right."
    )


# Exercises


def _bells(ages: Any, values: Array, width: float) -> Array:
    return np.exp(-((values - np.reshape(ages, (-1, 1))) ** 2) / (2 * width**2))


def _gaussian_labels(ages: Any, values: Array, width: float) -> Array:
    heights = _bells(ages, values, width)
    return heights / heights.sum(axis=1, keepdims=True)


gaussian_labels = Exercise(
    "22",
    "gaussian_labels",
    reference=_gaussian_labels,
    inputs=lambda rng: (rng.integers(1, 7, 3), np.arange(1, 7), float(rng.choice([0.8, 1.5, 2.5]))),
    examples=[(np.array([3, 1]), np.arange(1, 6), 2.0)],
    hints=[
        "First make a table of gaps, with a row per age and a column per value. $Z_i$ differs from row to row.",
        "`values - ages[:, None]` is that table. Square it, divide by `-2 * width**2`, and exponentiate.",
        "Divide the heights by `heights.sum(axis=1, keepdims=True)`.",
    ],
    mistakes=[
        Mistake(_bells, "Those are the heights. Each row still has to be divided by its own sum."),
        Mistake(
            lambda ages, values, width: _bells(ages, values, width) / (width * np.sqrt(2 * np.pi)),
            "That is the normal density, whose constant suits an endless line. Our labels stop, so divide by the sum.",
        ),
        Mistake(
            lambda ages, values, width: _gaussian_labels(ages, values, width / np.sqrt(2)),
            "Your bells are too narrow: the 2 in $2w^2$ is missing.",
        ),
        Mistake(
            lambda ages, values, width: _gaussian_labels(ages, values, np.sqrt(width)),
            "The width is a standard deviation, so it must be squared.",
        ),
    ],
)


def _median_answer(P: Array, values: Array) -> Array:
    return values[(P.cumsum(axis=1) < 0.5).sum(axis=1)]


def _some_predictions(rng: np.random.Generator) -> tuple[Array, Array]:
    # In 99ths, no running total is exactly a half.
    return rng.multinomial(99, rng.dirichlet(np.ones(5)), 3) / 99, np.sort(rng.choice(np.arange(5, 20), 5, False))


median_answer = Exercise(
    "22",
    "median_answer",
    reference=_median_answer,
    inputs=_some_predictions,
    examples=[(np.array([[0.4, 0.05, 0.25, 0.3], [0.1, 0.6, 0.1, 0.2]]), np.array([7, 8, 9, 12]))],
    hints=[
        "Walk along a row from the left, adding up the degrees. When should you stop?",
        "`P.cumsum(axis=1) >= 0.5` is true from the median onwards.",
        "`argmax(axis=1)` finds the first true column. Use it to index `values`.",
    ],
    mistakes=[
        Mistake(lambda P, values: values[P.argmax(axis=1)], "That is the mode. Use the running total of the degrees."),
        Mistake(lambda P, values: P @ values, "That is the mean, which suits squared error."),
        Mistake(lambda P, values: _median_answer(P, np.arange(len(values))), "Those are columns. Return their values."),
        Mistake(
            lambda P, values: np.median(P, axis=1),
            "That is the middle degree. You need the value that has half of the total degree on either side.",
        ),
    ],
)


def _pose_label(pose: Array, yaws: Array, pitches: Array, widths: Array) -> Array:
    return _gaussian_labels(pose[0], yaws, widths[0]).T * _gaussian_labels(pose[1], pitches, widths[1])


def _added_bells(pose: Array, yaws: Array, pitches: Array, widths: Array) -> Array:
    table = _bells(pose[0], yaws, widths[0]).T + _bells(pose[1], pitches, widths[1])
    return table / table.sum()


pose_label = Exercise(
    "22",
    "pose_label",
    reference=_pose_label,
    inputs=lambda rng: (rng.integers(-15, 16, 2), YAWS[2:6], PITCHES[1:4], rng.permutation([10, 15, 20])[:2]),
    examples=[(np.array([0, 15]), YAWS[2:6], PITCHES[1:4], np.array([20, 10]))],
    hints=[
        "The exponential of a sum is a product. What does each of the two factors depend on?",
        "Make one bell over `yaws` and another over `pitches`, each with its own centre and width.",
        "`np.outer(yaw_bell, pitch_bell)` is the table. Divide it by the sum of all its cells.",
    ],
    mistakes=[
        Mistake(lambda *given: _pose_label(*given).T, "Your table is transposed. Give each yaw a row."),
        Mistake(
            _added_bells, "You added the bells, which draws a cross. A pose must be near in both angles: multiply."
        ),
        Mistake(
            lambda *given: _pose_label(*given) / _pose_label(*given).sum(axis=1, keepdims=True),
            "Each of your rows sums to 1. The whole table is one head's distribution, so all of it must sum to 1.",
        ),
        Mistake(
            lambda pose, yaws, pitches, widths: _pose_label(pose, yaws, pitches, widths[[0, 0]]),
            "You used the yaw's width for both angles.",
        ),
    ],
)


def _shared(edges: Array, start: int, length: int) -> Array:
    return np.minimum(edges[1:], start + length) - np.maximum(edges[:-1], start)


window_degrees = Exercise(
    "22",
    "window_degrees",
    reference=lambda edges, start, length: _shared(edges, start, length).clip(0) / length,
    inputs=lambda rng: (np.cumsum([0, *rng.integers(4, 9, 4)]), int(rng.integers(8)), int(rng.integers(2, 10))),
    examples=[(np.array([0, 10, 30, 40]), 7, 4), (np.array([0, 10, 12, 40]), 8, 10)],
    hints=[
        "Two stretches share the frames from the later of their starts to the earlier of their ends.",
        "The units start at `edges[:-1]` and end at `edges[1:]`. Use `np.maximum` and `np.minimum`.",
        "A unit that misses the window gets a negative overlap. Clip it at 0, and divide by `length`.",
    ],
    mistakes=[
        Mistake(
            lambda edges, start, length: _shared(edges, start, length) / length,
            "A unit outside the window has a negative overlap. It should have 0.",
        ),
        Mistake(lambda *given: _shared(*given).clip(0), "Those are counts of frames. Turn them into shares."),
        Mistake(
            lambda edges, start, length: _shared(edges, start, length).clip(0) / np.diff(edges),
            "That is the share of each unit that the window covers. Divide by the window's length instead.",
        ),
    ],
)


def _table_of_bests(log_p: Array, anywhere: bool = False) -> Array:
    best = log_p[0] + (0 if anywhere else np.where(np.arange(log_p.shape[1]), -np.inf, 0))
    for row in log_p[1:]:
        best = row + np.maximum(best, np.append(-np.inf, best[:-1]))
    return best


best_score = Exercise(
    "22",
    "best_score",
    reference=lambda log_p: _table_of_bests(log_p)[-1],
    inputs=lambda rng: (-rng.integers(1, 9, (int(rng.integers(4, 8)), 3)).astype(float),),
    examples=[
        (-np.array([[1.0, 3], [4, 1], [1, 3], [5, 1]]),),
        (-np.array([[5.0, 1, 9], [2, 1, 4], [1, 3, 9], [1, 2, 7]]),),
    ],
    hints=[
        "Make a table $S$ of the same shape as `log_p`, filled with `-np.inf`, which stands for impossible.",
        "At frame 0, only unit 0 is possible. In later frames, unit 0 can be reached only from itself.",
        "Set `S[0, 0] = log_p[0, 0]`, fill the other rows in order, and return the last unit's entry in the last row.",
    ],
    mistakes=[
        Mistake(lambda log_p: log_p.max(axis=1).sum(), "You took each frame's best unit, which ignores the order."),
        Mistake(lambda log_p: _table_of_bests(log_p).max(), "Your parse may stop early. It must end in the last unit."),
        Mistake(
            lambda log_p: _table_of_bests(log_p, anywhere=True)[-1],
            "Your parse may start in any unit. At frame 0, all but unit 0 are impossible.",
        ),
    ],
)

# Questions

newborn = Question(
    "The labels run from 1 to 29 rings. A shell with 2 rings gets a Gaussian label of width 4. Where is that label's "
    "mean?",
    "Well above 2.",
    "The left half of the bell is cut off and its share goes to the rest, so the mean is about 4. Only the bells "
    "that fit inside the range are symmetric.",
    {
        "At 2, because a Gaussian is symmetric.": "It would be, if there were labels for 0, −1 and −2 rings.",
        "Below 2, because part of the degree is lost.": "None is lost: dividing by the sum hands it to the labels that "
        "exist, and most of those lie above 2.",
    },
)

finer_grid = Question(
    "True poses are spread evenly, the markers are 15° apart, and your model is perfect. What is the mean absolute "
    "error of its mode, in each angle?",
    "3.75°",
    "The mode must be a marker. The nearest one is anywhere from 0° to 7.5° away, which averages 3.75°. The mean of "
    "the distribution can fall between markers, so it has no such floor.",
    {
        "0°": "A perfect model picks the nearest marker, but the head seldom points exactly at it.",
        "7.5°": "That is the worst case, a head halfway between two markers.",
        "15°": "No pose within the grid is more than half a step from a marker.",
    },
)

half_and_half = Question(
    "A training window has degree 0.5 for unit 2 and 0.5 for unit 3. What does that say?",
    "Half of its frames belong to each unit.",
    "Nothing is uncertain here: both units are present, and the degrees say how much of the window each describes.",
    {
        "The annotator could not decide between the two.": "Every frame has one known unit. The window spans a join.",
        "Unit 2 comes first, and then unit 3.": "The same degrees would arise the other way round. Shares forget the "
        "order, which the parser has to supply.",
    },
)
