"""Field study 12, the relevance study: its figures, widgets, exercises and questions."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import entr

from opinionlab import crowd, theme
from opinionlab.arrays import Array, Seed
from opinionlab.course.lesson11 import LOOKS
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore

_HOLLOW = {"markerfacecolor": "white"}
_KINDS = {"unclear": theme.BASELINE, "sound": theme.MODEL, "biased": theme.THIRD, "spammer": theme.RIVAL}
_PLANS = {"vote": LOOKS["vote"], "evenly": LOOKS["aggregate"] | _HOLLOW, "by gain": LOOKS["aggregate"]}
_PLAN_NAMES = {"vote": "vote, evenly", "evenly": "aggregate, evenly", "by gain": "aggregate, by gain"}
_ACCURACY = "Agreement with gold (%)"

# Replaying the study


def places_in_queue(answers: crowd.Answers, rng: Seed) -> Array:
    """Shuffle each item's labels, and number them 0, 1, 2, … in the order in which they would arrive."""
    order = np.random.default_rng(rng).permutation(len(answers.item))
    items = pd.Series(answers.item[order], order)
    return items.groupby(items).cumcount().sort_index().to_numpy()


def resample_items(answers: crowd.Answers, truth: pd.Series, rng: Seed) -> tuple[crowd.Answers, pd.Series]:
    """Draw items with replacement, each with its labels and its truth. An item drawn twice gets two names."""
    drawn = pd.Series(np.random.default_rng(rng).choice(answers.items, len(answers.items)), name="original")
    rows = drawn.rename_axis("item").reset_index().merge(answers.to_frame().rename(columns={"item": "original"}))
    return crowd.read(rows[["item", "worker", "label"]], classes=list(answers.classes)), drawn.map(truth).dropna()


# Widgets


def explore_splits(scores: pd.DataFrame) -> Interactive:
    """`scores` has a row for each (size, seed), and a column for each (model, way) and for ("vote", "alone")."""
    studies = {size: 100 * part for size, part in scores.groupby(level=0)}
    return explore(
        partial(_draw_splits, studies=studies),
        size=(7.6, 3.9),
        description="Each mark is one split, and each upright tick a mean. Hollow marks: fitted to the test items "
        "alone. Filled marks below them: learnt on the training items first. The dotted line is the vote's mean.",
        items=choice("Items in the study", list(studies), scores.index.unique(0).max()),
    )


def _draw_splits(ax: Any, items: int, studies: Mapping[Any, pd.DataFrame]) -> str:
    scores = studies[items]
    models, vote = scores.columns.unique(0), scores["vote", "alone"].mean()
    # Small test sets give few distinct scores, so the marks are fanned out to keep them apart.
    fan = np.linspace(-0.1, 0.1, len(scores))
    for way, fill, shift in [("alone", _HOLLOW, -0.2), ("learnt", {}, 0.2)]:
        own = scores.xs(way, axis=1, level=1)
        rows = models.get_indexer(own.columns) + shift
        for row, name, values in zip(rows, own.columns, own.to_numpy().T, strict=True):
            ax.plot(values, row + fan, **theme.points(LOOKS[name.split(",")[0]]), **fill, markersize=4)
        ax.vlines(own.mean(), rows - 0.19, rows + 0.19, color=theme.INK, linewidth=2.2, zorder=3)
    ax.text(12, 1 - 0.2, "hollow: alone", va="center")
    ax.text(12, 1 + 0.24, "filled: learnt first", va="center")
    ax.axvline(vote, **theme.line(theme.BASELINE), zorder=1)
    theme.name_rows(ax, models)
    theme.label(ax, _ACCURACY, title=f"{items - items // 3:,} items to train, {items // 3} to test", xlim=(10, 102))
    alone, learnt = scores["aggregate"].mean()
    return (
        f"With {items:,} items the vote averages {vote:.0f}%, and aggregate {alone:.0f}% alone or {learnt:.0f}% learnt."
    )


# Figures


def plot_budget(replays: pd.DataFrame) -> None:
    """`replays` has a row for each (seed, budget), and the columns "vote", "evenly" and "by gain"."""
    by_budget, ax = (100 * replays).groupby(level=1), theme.axes()
    mean, low, high = by_budget.mean(), by_budget.min(), by_budget.max()
    for plan, role in _PLANS.items():
        ax.fill_between(mean.index, low[plan], high[plan], color=role["color"], alpha=0.15, linewidth=0)
        ax.plot(mean[plan], **role)
        ax.text(5.08, mean[plan].iloc[-1], _PLAN_NAMES[plan], va="center")
    theme.label(ax, "Labels per item, on average", _ACCURACY, xlim=(1.9, 6.1), ylim=(40, 90), xticks=[2, 3, 4, 5])
    vote, evenly, by_gain = mean.loc[4, list(_PLANS)]
    describe(
        f"Lines are means, and bands cover all the replays. With four labels an item, the vote gets {vote:.0f}%; "
        f"aggregate gets {evenly:.0f}% spending evenly and {by_gain:.0f}% spending by gain."
    )


def plot_judges(judges: pd.DataFrame) -> None:
    """`judges` is `Fit.workers` with two more columns, each judge's agreement with the `vote` and with `gold`."""
    figure, axes = plt.subplots(1, 2, figsize=(7.6, 3.4), sharey=True)
    titles = {"vote": "Agreement with the vote", "accuracy": "The model's estimate"}
    for ax, (column, title) in zip(axes, titles.items(), strict=True):
        ax.plot([0, 100], [0, 100], **theme.line(theme.TRUTH), linewidth=1.2)
        for kind, role in _KINDS.items():
            own = judges[judges.kind == kind]
            face = "none" if kind in ("unclear", "sound") else role["color"]
            look = {"edgecolors": role["color"], "facecolors": face, "marker": role["marker"], "alpha": 0.85}
            ax.scatter(100 * own.gold, 100 * own[column], 8 + 2 * np.sqrt(own.labels), **look, label=kind)
        theme.label(ax, _ACCURACY, title=title, xlim=(0, 90), ylim=(0, 90))
    axes[0].set_ylabel("Accuracy, estimated without gold (%)")
    figure.legend(*axes[1].get_legend_handles_labels(), loc="outside right center")
    vote, model = 100 * judges[["vote", "accuracy"]].sub(judges.gold, axis=0).abs().mean()
    describe(
        f"The {len(judges)} busiest judges; larger marks gave more labels. On the dashed "
        f"line an estimate equals gold. The average miss is {vote:.0f} points on the left and {model:.0f} on the right."
    )


def plot_confusions(matrices: Mapping[str, pd.DataFrame]) -> None:
    axes = plt.subplots(1, len(matrices), figsize=(7.6, 2.8))[1]
    for ax, (title, matrix) in zip(axes, matrices.items(), strict=True):
        theme.heat_map(ax, 100 * matrix.to_numpy(), matrix.index, matrix.columns, ".0f", top=100)
        theme.label(ax, "Answer", "Grade of the item" if ax is axes[0] else "", title)
    describe(
        "Percentages of each row. The regulars' errors hug the diagonal; the visitors' pile up in the last column."
    )


def plot_leads(finding: pd.DataFrame) -> None:
    """`finding` has a row for each (yardstick, model), and the columns `lead`, `low` and `high`."""
    ax, names = theme.axes(width=7.2, height=2.3), [f"{model} against {stick}" for stick, model in finding.index]
    ax.axvline(0, **theme.line(theme.BASELINE))
    places, models = theme.name_rows(ax, names), finding.index.get_level_values("model")
    for row, model, (lead, low, high) in zip(places, models, finding.to_numpy(), strict=True):
        ax.hlines(row, low, high, color=LOOKS[model]["color"])
        ax.plot(lead, row, **theme.points(LOOKS[model]), markersize=7)
    theme.label(ax, "Lead over the vote (points), with 95% interval")
    rows = zip(names, finding.to_numpy(), strict=True)
    describe("; ".join(f"{name}: {lead:.1f} ({low:.1f} to {high:.1f})" for name, (lead, low, high) in rows) + ".")


# Exercises


def _posterior(rho: Array, matrices: Array, judges: Array, labels: Array) -> Array:
    scores = rho * matrices[judges, :, labels].prod(axis=0)
    return scores / scores.sum()


def _with_stranger(theta: Array, workload: Array | None) -> Array:
    return np.concatenate([theta, np.average(theta, axis=0, weights=workload)[None]])


def _predict_item(rho: Array, theta: Array, workload: Array, judges: Array, labels: Array) -> Array:
    return _posterior(rho, _with_stranger(theta, workload), judges, labels)


def _new_item(rng: np.random.Generator) -> tuple[Array, ...]:
    grades = int(rng.integers(2, 4))
    tenths = 1 + rng.multinomial(10 - grades, np.ones(grades) / grades, size=3 * grades + 1)
    judges = rng.permutation([-1, *rng.permutation(3)[:2]])
    theta = tenths[1:].reshape(3, grades, grades) / 10
    return tenths[0] / 10, theta, rng.integers(1, 50, 3), judges, rng.integers(grades, size=3)


_TWO_JUDGES = np.array([0.8, 0.2]), np.array([[[0.9, 0.1], [0.3, 0.7]], [[0.5, 0.5], [0.1, 0.9]]]), np.array([30, 10])

predict_item = Exercise(
    "12",
    "predict_item",
    reference=_predict_item,
    inputs=_new_item,
    examples=[
        (*_TWO_JUDGES, np.array([0]), np.array([1])),
        (*_TWO_JUDGES, np.array([-1]), np.array([1])),
        (*_TWO_JUDGES, np.array([-1, 1, -1]), np.array([0, 1, 1])),
    ],
    hints=[
        "Start from `rho`. Each label multiplies it by a column of a matrix: that answer's chance under each grade.",
        "To numpy, `theta[-1]` is the last known judge. A stranger needs a matrix of their own, the average of the "
        "known ones weighted by `workload`.",
        "With `stranger = np.average(theta, axis=0, weights=workload)`, multiply by `matrix[:, label]` for each "
        "label, and divide by the sum.",
    ],
    mistakes=[
        Mistake(
            lambda rho, theta, workload, judges, labels: _posterior(rho, theta, judges, labels),
            "The stranger was given `theta[-1]`, which is the last known judge's matrix.",
        ),
        Mistake(
            lambda rho, theta, workload, judges, labels: _posterior(rho, _with_stranger(theta, None), judges, labels),
            "Your stranger is the plain mean of the judges. Weight each by their `workload`.",
        ),
        Mistake(
            lambda rho, theta, _, judges, labels: _posterior(rho, theta, judges[judges >= 0], labels[judges >= 0]),
            "You ignored the stranger's label. It is evidence too, of typical strength.",
        ),
        Mistake(
            lambda rho, *rest: _predict_item(np.ones(len(rho)), *rest),
            "The grades are not equally common. Start from `rho`.",
        ),
        Mistake(
            lambda rho, theta, *rest: _predict_item(rho, theta.swapaxes(1, 2), *rest),
            "You took a row of each matrix. The answer is known and the grade is not, so you need a column.",
        ),
    ],
)


def _count_overruled(votes: Array, gold: Array, agreed: Array) -> tuple[int, int]:
    return int(agreed.sum()), int((agreed & (votes.argmax(axis=1) != gold)).sum())


def _has_one_winner(votes: Array) -> Array:
    return (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1


def _overruled(votes: Array, gold: Array) -> tuple[int, int]:
    return _count_overruled(votes, gold, _has_one_winner(votes) & (votes.max(axis=1) >= 2))


def _votes_and_gold(rng: np.random.Generator) -> tuple[Array, Array]:
    return rng.multinomial(rng.integers(1, 6, 6), [0.25] * 4), rng.integers(4, size=6)


overruled = Exercise(
    "12",
    "overruled",
    reference=_overruled,
    inputs=_votes_and_gold,
    examples=[
        (np.array([[3, 0, 0], [0, 2, 1], [1, 0, 2]]), np.array([0, 2, 2])),
        (np.array([[2, 2, 0], [0, 1, 0], [1, 1, 1], [2, 1, 1]]), np.array([1, 0, 2, 1])),
    ],
    hints=[
        "Make a mask of the items that have a verdict. Two things can spoil one: too few votes, and a tie.",
        "Sort each row. The last entry must be at least 2, and larger than the one before it.",
        "With that mask as `agreed`, return `agreed.sum()` and `(agreed & (votes.argmax(axis=1) != gold)).sum()`.",
    ],
    mistakes=[
        Mistake(
            lambda votes, gold: _count_overruled(votes, gold, votes.max(axis=1) >= 2),
            "A tie, such as two votes against two, is no verdict, although `argmax` picks a side.",
        ),
        Mistake(
            lambda votes, gold: _count_overruled(votes, gold, _has_one_winner(votes)),
            "A lone vote is not an agreement. The winner needs at least two.",
        ),
        Mistake(
            lambda votes, gold: (_overruled(votes, gold)[0], int((votes.argmax(axis=1) != gold).sum())),
            "Count gold's disagreements only among the items that have a verdict.",
        ),
        Mistake(
            lambda votes, gold: (_overruled(votes, gold)[0], int(np.subtract(*_overruled(votes, gold)))),
            "Your second number counts the verdicts that gold confirms. Count those that it contradicts.",
        ),
    ],
)


def _bits(chances: Array) -> Array:
    return entr(chances).sum(axis=-1) / np.log(2)


def _gain(q: Array, theta: Array) -> float:
    return float(_bits(q @ theta) - q @ _bits(theta))


def _belief_and_judge(rng: np.random.Generator) -> tuple[Array, Array]:
    grades = int(rng.integers(2, 5))
    rows = (1 + rng.multinomial(20 - grades, rng.dirichlet(np.ones(grades), grades + 1))) / 20
    return rows[0], rows[1:]


def _afterwards(q: Array, theta: Array) -> Array:
    """The entropy of the grade after each possible answer."""
    return _bits((q[:, None] * theta / (q @ theta)).T)


gain = Exercise(
    "12",
    "gain",
    reference=_gain,
    inputs=_belief_and_judge,
    examples=[
        (np.array([0.5, 0.5]), np.array([[0.9, 0.1], [0.1, 0.9]])),
        (np.array([0.5, 0.5]), np.array([[0.2, 0.8], [0.2, 0.8]])),
        (np.array([0.7, 0.3]), np.array([[0.6, 0.4], [0.1, 0.9]])),
    ],
    hints=[
        "Write a small function for the entropy of one distribution. You need it before the answer, and after each.",
        "`q[:, None] * theta` holds the chance of every grade and answer together. Its column sums are the chances "
        "of the answers, and a column divided by its sum is the posterior after that answer.",
        "With `chance = q @ theta`, subtract from the entropy of `q` the sum over `l` of `chance[l]` times the "
        "entropy of `q * theta[:, l] / chance[l]`.",
    ],
    mistakes=[
        Mistake(lambda q, theta: _gain(q, theta) * np.log(2), "That is in natural units. For bits, use `np.log2`."),
        Mistake(
            lambda q, theta: _bits(q) - _gain(q, theta),
            "That is the doubt expected to remain. Subtract it from the doubt that you have now.",
        ),
        Mistake(
            lambda q, theta: _bits(q) - _afterwards(q, theta).mean(),
            "The answers are not equally likely. Weight each by its chance, `q @ theta`.",
        ),
        Mistake(lambda q, theta: -_gain(q, theta), "The sign is wrong. Entropy has a minus in front of its sum."),
        Mistake(lambda q, theta: _bits(q), "That is all of the doubt, which only a perfect judge would remove."),
    ],
)

# Questions

one_veto = Question(
    "In training, a judge met three items of grade 2 and never answered 4 to them, so maximum likelihood set that "
    "entry of their matrix to 0. On a test item they answer 4, while five reliable judges answer 2. With the "
    "parameters frozen, what is the posterior probability of grade 2?",
    "Zero.",
    "The posterior is a product, and one factor is 0. Three observations have become a veto that no amount of other "
    "evidence can lift.",
    {
        "High, since five judges outvote one.": "Labels are multiplied, not counted. Write down the factor that the "
        "sixth judge contributes to grade 2.",
        "High, since the model knows how little it saw of that judge.": "A prior would know. Maximum likelihood keeps "
        "only the shares, and 0 out of 3 looks exactly like 0 out of 3,000.",
    },
)

more_splits = Question(
    "You repeat the 2:1 split 10,000 times, and the standard error of the mean accuracy over splits falls below 0.02 "
    "points. What do you now know to that precision?",
    "The average score over splits of this one file.",
    "Every split reuses the same items and judges. More splits remove the luck of the split, but the luck of which "
    "items were collected stays as it was.",
    {
        "The accuracy to expect on new items from these judges.": "No split contains an item from outside the file. "
        "If its items happen to be easy, all 10,000 splits share that luck.",
        "Nothing, because the test sets overlap.": "They do overlap, but each is an independent draw from the possible "
        "splits of this file, so their mean does settle on something.",
    },
)
