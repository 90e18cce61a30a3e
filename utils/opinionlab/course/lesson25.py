"""Field study 25, four applications of label distributions: its figures, widgets, exercises and questions."""

from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import stdtrit

from opinionlab import theme
from opinionlab.arrays import Array, Seed
from opinionlab.course.shared import in_words
from opinionlab.ldl import spread, virtual
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore, slider

STARS = np.arange(1, 6)
_CLOSEST = ("single label", "multi-label", "ridge regression")

# Intervals


def gain(rival: Array, ours: Array, groups: Array | None = None) -> pd.Series:
    """How much lower our mean loss is than the rival's, with a 95% t interval over rows, or over `groups` of them."""
    gains = np.asarray(rival - ours)
    groups = np.arange(len(gains)) if groups is None else groups
    reach = stdtrit(len(np.unique(groups)) - 1, 0.975) * _grouped_error(gains, groups)
    return pd.Series({"gain": gains.mean(), "low": gains.mean() - reach, "high": gains.mean() + reach})


def gains(losses: pd.DataFrame, ours: str, groups: Array | None = None) -> dict[str, pd.Series]:
    """The gain of the column `ours` over each of the others."""
    return {rival: gain(losses[rival].to_numpy(), losses[ours].to_numpy(), groups) for rival in losses if rival != ours}


def correlation_gains(forecasts: pd.DataFrame, ours: str, truth: Array) -> dict[str, pd.Series]:
    """How much better the column `ours` correlates with `truth` than each of the others does."""
    rivals = forecasts.columns.drop(ours)
    return {rival: _correlation_gain(forecasts[rival], forecasts[ours], truth) for rival in rivals}


def _correlation_gain(rival: Array, ours: Array, truth: Array, rng: Seed = 0) -> pd.Series:
    """How much better we correlate with `truth` than the rival does, with a 95% interval from resampling the rows."""
    columns, generator = np.array([truth, ours, rival]), np.random.default_rng(rng)

    def lead(sample: Array) -> float:
        _, with_ours, with_rival = np.corrcoef(sample)[0]
        return with_ours - with_rival

    leads = [lead(generator.choice(columns, len(truth), axis=1)) for _ in range(1000)]
    low, high = np.quantile(leads, [0.025, 0.975])
    return pd.Series({"gain": lead(columns), "low": low, "high": high})


def gain_table(columns: dict[str, dict[str, pd.Series]], digits: int) -> pd.DataFrame:
    """For display: a row for each rival, with each gain beside its interval."""
    cells = {
        name: {rival: in_words(result, digits, "") for rival, result in found.items()}
        for name, found in columns.items()
    }
    return pd.DataFrame(cells).rename_axis(columns="gain (95% interval) over")


def percent_wrong(decisions: dict[str, Array], shown: Array) -> pd.DataFrame:
    """Each face's percentage of wrong decisions, with a column for each method."""
    return pd.DataFrame({name: 100 * (yes != shown).mean(axis=1) for name, yes in decisions.items()})


def table(numbers: pd.DataFrame, digits: int) -> pd.DataFrame:
    """For display: so many decimals, and a blank where there is no figure."""
    return numbers.map(lambda number: "" if np.isnan(number) else f"{number:z.{digits}f}")


# Figures


def plot_thresholds(faces: dict[float, pd.DataFrame]) -> None:
    errors = pd.DataFrame({t: wrong.mean() for t, wrong in faces.items()}).T
    ax = theme.axes(width=7.2, height=3.1)
    for name, role in zip(errors, [theme.BASELINE, theme.MODEL, theme.RIVAL, theme.THIRD], strict=True):
        ax.plot(errors[name], **role, label=name)
    theme.label(ax, "Threshold t (score from 0 to 4)", "Wrong decisions (%)", ylim=(0, 47), xticks=errors.index)
    ax.legend(loc="upper right")
    lead = errors["virtual label"] - errors["multi-label"]
    describe(
        "Error against the threshold for presence. The virtual label stays below the mean distribution, and "
        f"{lead.min():.0f} to {lead.max():.0f} points above the multi-label classifiers."
    )


def plot_wheel(by_setting: pd.DataFrame, shuffled: Array, real: float) -> None:
    grid, control = plt.subplots(1, 2, figsize=(7.4, 3.1), width_ratios=[3, 2])[1]
    for strength, role in zip(by_setting, [theme.MODEL, theme.RIVAL, theme.THIRD], strict=True):
        grid.plot(by_setting[strength], **role, label=f"strength {strength:g}" if strength else "no wheel")
    grid.set_xscale("log", base=2)
    grid.set_xticks(by_setting.index, [f"{penalty:g}" for penalty in by_setting.index])
    theme.label(grid, "Penalty", "KL divergence", "The wheel at each penalty")
    grid.legend(loc="upper left")
    control.plot(np.linspace(0.8, 1.2, len(shuffled)), shuffled, **theme.points(theme.BASELINE))
    control.plot(0, real, **theme.points(theme.RIVAL))
    control.axhline(by_setting[0].min(), **theme.line(theme.MODEL))
    control.text(-0.45, by_setting[0].min() + 0.0001, "no wheel", color=theme.BLUE)
    control.set_xticks([0, 1], ["real wheel", "shuffled"])
    theme.label(control, "", "KL divergence", "Penalty 0.5, strength 0.5", xlim=(-0.5, 1.5))
    describe(
        "Left: the lowest divergence is reached with no wheel. Right, on a finer scale: "
        f"{(shuffled < real).sum()} of {len(shuffled)} shuffled wheels beat the real one."
    )


def plot_findings(findings: dict[str, dict[str, pd.Series]]) -> None:
    figure, axes = plt.subplots(2, 2, figsize=(7.6, 4.2))
    figure.set_layout_engine("constrained", hspace=0.1, wspace=0.06)
    for ax, (title, found), digits in zip(axes.flat, findings.items(), (1, 2, 2, 1), strict=True):
        rows = pd.DataFrame({rival: found[rival] for rival in _CLOSEST if rival in found}).T
        ax.axvline(0, **theme.line(theme.BASELINE))
        names = [f"{rival}\n{in_words(result, digits, '')}" for rival, result in rows.iterrows()]
        theme.dot_plot(ax, rows.index, rows.gain, rows.low, rows.high)
        ax.set_yticks(range(len(rows)), names, fontsize=9)
        application, unit = title.split(": ")
        theme.label(ax, f"Gain ({unit})", title=application)
        ax.locator_params(axis="x", nbins=4)
    describe(
        "The distribution's gain over each named rival, with 95% intervals. To the right of the dotted line the "
        "distribution is better. Each panel has its own unit."
    )


# Widgets


def explore_films(D: Array, forecasts: pd.DataFrame) -> Interactive:
    return explore(
        partial(_draw_films, D=D, forecasts=forecasts, truth=spread.divisiveness(D)),
        panels=2,
        description="Left: middling films, in the order of their forecasts, with the two ends picked out. Right: the "
        "real ratings of the films at each end, averaged.",
        method=choice("Forecast by", list(forecasts)),
        percent=slider("Films at each end (%)", 5, 50, 10, 5),
    )


def _draw_films(axes: Any, method: str, percent: int, D: Array, forecasts: pd.DataFrame, truth: Array) -> str:
    cloud, ratings = axes
    order, count = np.argsort(forecasts[method].to_numpy(), kind="stable"), len(D) * percent // 100
    place = 100 * np.argsort(order) / len(D)
    dull, divisive = order[:count], order[-count:]
    cloud.plot(place[order[count:-count]], truth[order[count:-count]], ".", ms=2, color=theme.GREY, alpha=0.5)
    cloud.vlines([percent, 100 - percent], 0.38, 0.9, color=theme.INK, linewidth=1)
    for films, name, role, height in [(dull, "dull", theme.MODEL, 53), (divisive, "divisive", theme.RIVAL, 49)]:
        cloud.plot(place[films], truth[films], ".", ms=2, color=role["color"])
        ratings.plot(STARS, 100 * D[films].mean(axis=0), **role)
        ratings.plot(0.9, height, **theme.points(role))
        ratings.text(1.05, height, f"forecast {name}", color=role["color"], va="center")
    theme.label(cloud, "Forecast (percentile)", "Real divisiveness", xlim=(0, 100), ylim=(0.38, 0.9))
    theme.label(ratings, "Stars", "Real ratings (%)", xlim=(0.7, 5.3), ylim=(0, 55), xticks=STARS)
    low, high = (D[films][:, [0, -1]].sum(axis=1).mean() for films in (dull, divisive))
    return f"One or five stars: {high:.0%} of ratings for the films forecast divisive, {low:.0%} for the dull."


def explore_ages(errors: pd.Series, regression: float, baseline: float) -> Interactive:
    penalties = errors.index.unique("penalty")
    return explore(
        partial(_draw_ages, errors=errors.unstack("rule"), regression=regression, baseline=baseline),
        description="Error in age against the width of the Gaussian label, answering with the mode or the median. "
        "The level lines are ridge regression and the mean distribution's median.",
        penalty=choice("Penalty", {f"{penalty:g}": penalty for penalty in penalties}, penalties[1]),
    )


def _draw_ages(ax: Any, penalty: float, errors: pd.DataFrame, regression: float, baseline: float) -> str:
    curves = errors.loc[penalty]
    places = np.arange(len(curves))
    for level, name, role in [
        (regression, "ridge regression", theme.THIRD),
        (baseline, "mean distribution", theme.BASELINE),
    ]:
        ax.axhline(level, **theme.line(role))
        ax.text(-0.25, level - 0.4, name, color=role["color"])
    for rule, role in [("mode", theme.MODEL), ("median", theme.RIVAL)]:
        ax.plot(places, curves[rule], **role)
        ax.text(places[-1] + 0.08, curves[rule].iloc[-1] - 0.3, rule, color=role["color"])
    ax.set_xticks(places, [f"{width}" if width else "0 (single label)" for width in curves.index])
    theme.label(ax, "Width w (years)", "Mean absolute error (years)", xlim=(-0.3, len(curves) - 0.5), ylim=(4, 10))
    return f"The mode errs by {curves['mode'][0]:.1f} years with single labels, and {curves['mode'][4]:.1f} at width 4."


# Exercises


def _mistakes(P: Array, scores: Array, threshold: float) -> Array:
    return virtual.present(P) != (scores > threshold)


def _wrong_share(P: Array, scores: Array, threshold: float) -> Array:
    return _mistakes(P, scores, threshold).mean(axis=1)


def _faces(rng: np.random.Generator) -> tuple[Array, Array, float]:
    faces, emotions = int(rng.integers(2, 5)), int(rng.integers(3, 6))
    scores = rng.integers(0, 9, (faces, emotions)) / 2
    return rng.dirichlet(np.full(emotions + 1, 3), faces), scores, float(rng.integers(1, 4))


wrong_share = Exercise(
    "25",
    "wrong_share",
    reference=_wrong_share,
    inputs=_faces,
    examples=[(np.array([[0.5, 0.2, 0.3], [0.1, 0.5, 0.4]]), np.array([[3.0, 2.0], [2.5, 3.0]]), 2.0)],
    hints=[
        "Make two tables of true and false, a row per face and a column per real emotion: predicted, and actual.",
        "Degrees and scores have different units. A degree is compared with its row's last degree, `P[:, -1:]`.",
        "Compare `P[:, :-1] > P[:, -1:]` with `scores > threshold`, and average the disagreements along each row.",
    ],
    mistakes=[
        Mistake(lambda P, s, t: _mistakes(P, s, t).mean(), "Keep a share for each face: the intervals need them."),
        Mistake(lambda P, s, t: 1 - _wrong_share(P, s, t), "That is the share of decisions that are right."),
        Mistake(lambda P, s, t: _mistakes(P, s, t).sum(axis=1), "That is a count. Divide by the number of emotions."),
        Mistake(
            lambda P, s, t: ((P[:, :-1] > t) != (s > t)).mean(axis=1),
            "The threshold is a score, not a degree. In a prediction, the virtual label stands for it.",
        ),
        Mistake(
            lambda P, s, t: (virtual.present(P) != (s >= t)).mean(axis=1),
            "A score that only equals the threshold counts as absent.",
        ),
    ],
)


def _number_runs(ages: Array, slack: float) -> Array:
    numbers, start = np.zeros(len(ages), dtype=int), 0
    for row, age in enumerate(ages):
        if age < ages[start : row + 1].max() - slack:
            start = row
            numbers[row:] += 1
    return numbers


def _albums(rng: np.random.Generator) -> tuple[Array, int]:
    albums = [np.sort(rng.integers(0, 15, rng.integers(3, 5))) for _ in range(3)]
    return np.concatenate([album + rng.integers(0, 4, len(album)) for album in albums]), int(rng.integers(0, 4))


number_runs = Exercise(
    "25",
    "number_runs",
    reference=_number_runs,
    inputs=_albums,
    examples=[(np.array([3, 8, 8, 20, 1, 5, 4]), 0), (np.array([2, 10, 8, 6, 7, 12]), 2)],
    hints=[
        "Go through the rows in order. Besides the run's number, what must you remember about the run so far?",
        "Keep the greatest age of the current run. What should it become when a new run starts?",
        "If `age < oldest - slack`, add 1 to the run and set `oldest = age`. Otherwise `oldest = max(oldest, age)`.",
    ],
    mistakes=[
        Mistake(lambda ages, slack: _number_runs(ages, slack) + 1, "Number the runs from 0."),
        Mistake(
            lambda ages, slack: np.append(0, np.cumsum(np.diff(ages) < -slack)),
            "You compared each age with the one before. Several small falls can add up to more than the slack.",
        ),
        Mistake(
            lambda ages, slack: np.cumsum(ages < np.maximum.accumulate(ages) - slack),
            "You kept the greatest age of all the rows so far. A new run must forget the one before it.",
        ),
        Mistake(
            lambda ages, slack: _number_runs(ages, slack - 0.5),
            "A fall of exactly `slack` years is forgiven. Only a larger one starts a new run.",
        ),
    ],
)


def _grouped_error(gains: Array, groups: Array, *, centred: bool = True, corrected: bool = True) -> float:
    totals = np.bincount(groups, gains - centred * gains.mean())
    return float(np.sqrt(len(totals) / (len(totals) - corrected) * (totals**2).sum()) / len(gains))


def _gains_in_groups(rng: np.random.Generator) -> tuple[Array, Array]:
    size = int(rng.integers(3, 5))
    groups = rng.permutation(np.repeat(np.arange(size), rng.integers(1, 4, size)))
    return (rng.normal(1, 2, size)[groups] + rng.normal(size=len(groups))).round(1), groups


grouped_error = Exercise(
    "25",
    "grouped_error",
    reference=_grouped_error,
    inputs=_gains_in_groups,
    examples=[(np.array([1.0, 1.0, 3.0, 3.0]), np.array([0, 0, 1, 1]))],
    hints=[
        "Subtract the overall mean first. Then you need one total for each group.",
        "`np.bincount(groups, weights)` adds up the weights within each group.",
        "With `T` for the `m` totals, return `np.sqrt(m / (m - 1) * (T**2).sum()) / len(gains)`.",
    ],
    mistakes=[
        Mistake(
            lambda gains, groups: gains.std(ddof=1) / np.sqrt(len(gains)),
            "That treats every row as independent. Add within each group before you square.",
        ),
        Mistake(partial(_grouped_error, centred=False), "Subtract the overall mean gain before taking the totals."),
        Mistake(partial(_grouped_error, corrected=False), "The factor $m / (m - 1)$ is missing."),
        Mistake(lambda gains, groups: _grouped_error(gains, groups) ** 2, "That is the variance. Take its root."),
    ],
)

# Questions

shuffled_wheel = Question(
    "Suppose that at some fixed penalty the wheel lowers the divergence. Which further result would best show that "
    "the model gained from knowing which emotions are related?",
    "The gain disappears when the emotions are put on the wheel in a random order.",
    "Shuffling keeps the form and size of the penalty, and destroys only the knowledge. A gain that survives it "
    "comes from the way the weights are shrunk, and owes nothing to Plutchik.",
    {
        "The gain has a very small p-value.": "That shows that the two penalties differ, but not why. The wheel also "
        "changes how hard the weights are shrunk, which could help by itself.",
        "The model with the wheel beats the mean distribution.": "So does the model without it. That comparison "
        "credits the wheel with everything that the words contribute.",
    },
)

shared_faces = Question(
    "Suppose that photographs of one person fall in both the training and the test folds. What does the test error "
    "then estimate?",
    "The error on new photographs of people whom the model has already met.",
    "That is a real task, but it is not the one of judging a stranger. The model can learn how old this particular "
    "person looks for their age, and which years their album covers.",
    {
        "The error on strangers, since no photograph is used twice.": "The photographs differ, but they share a "
        "face. Whatever the model learns about that face is of no use on a stranger.",
        "Nothing but the training error.": "The test photographs are still unseen, so this is a held-out error. The "
        "question is what has been held out.",
    },
)
