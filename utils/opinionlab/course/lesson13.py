"""Lesson 13, precision and recall: its figures, widgets, exercises and questions."""

import textwrap
from functools import cache
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from scipy.special import expit, logit

from opinionlab import precision_recall, theme
from opinionlab.arrays import Array, Seed
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore, slider
from opinionlab.notebook.canvas import Canvas
from opinionlab.notebook.explorer import Explorer

MENU = ["fries", "cola", "soup", "pie", "rice", "salad", "tea", "cake", "curry", "fish", "bread", "juice"]
SKLEARN_METRICS = [
    "average_precision_score",
    "classification_report",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "f1_score",
    "fbeta_score",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_curve",
]

# For each table: what it ordered, and how sure the waiter is of each dish on the menu.
TABLES = {
    1: (["fries", "cola", "soup"], [0.95, 0.70, 0.20, 0.60, 0.40, 0.30, 0.25, 0.05, 0.10, 0.05, 0.02, 0.08]),
    2: (["rice", "tea", "curry", "bread"], [0.30, 0.05, 0.10, 0.20, 0.85, 0.04, 0.45, 0.55, 0.90, 0.08, 0.15, 0.35]),
    3: (["salad", "fish"], [0.65, 0.10, 0.35, 0.05, 0.10, 0.50, 0.04, 0.20, 0.03, 0.90, 0.25, 0.06]),
}


def evening(tables: int, rng: Seed) -> tuple[Array, Array]:
    """For each table and dish: whether it was ordered, and the probability of that given what the waiter heard."""
    generator = np.random.default_rng(rng)
    ordered = generator.random((tables, len(MENU))) < 0.25
    heard = 2 * ordered + generator.normal(size=ordered.shape)
    # Bayes' rule for two unit normals, centred on 0 and 2.
    return ordered, expit(logit(0.25) + 2 * (heard - 1))


# Widgets


class _Waiter(Explorer):
    """A button for each dish. Moving to another table empties the tray and hides the order."""

    def __init__(self) -> None:
        dishes = {
            dish: widgets.ToggleButton(sure > 0.5, description=dish, layout={"width": "4.6em", "padding": "0"})
            for dish, sure in zip(MENU, TABLES[1][1], strict=True)
        }
        table, served = choice("Table", TABLES.keys()), widgets.Checkbox(True, description="Serve", indent=False)
        table.observe(self.guarded(self._start_table), "value")
        super().__init__(
            _draw_service,
            {"table": table, "served": served, **dishes},
            Canvas(2, (7.6, 3.1), (2, 3)),
            "Left: how sure you are that each dish was ordered; the dishes on your tray have a thick bar and a dot. "
            "Right: once you serve, the menu sorted into right, forgotten, extra and rightly left.",
        )
        tray = widgets.Box(list(dishes.values()), layout={"flex_flow": "row wrap"})
        self.view = widgets.VBox(
            [widgets.HBox([table, served], layout={"grid_gap": "0 1.5em"}), tray, self.image, self.words]
        )

    def _set(self, **values: Any) -> None:
        self._held = True
        for name, value in values.items():
            self.controls[name].value = value
        self._held = False

    def _start_table(self) -> None:
        self._set(served=False, **dict.fromkeys(MENU, False))

    def exercise(self) -> None:
        # Every corner would be thousands of trays; the empty and the full one are those that can break.
        start = {name: control.value for name, control in self.controls.items()}
        trays = [{"table": k, "served": True, **dict.fromkeys(MENU, full)} for k in TABLES for full in (False, True)]
        for values in [*trays, start]:
            self.controls["table"].value = values.pop("table")
            self._set(**values)
            self.guarded(self.redraw)()


def play_the_waiter() -> Interactive:
    return _Waiter()


def _draw_service(axes: Any, table: int, served: bool, **tray: bool) -> str:
    notes, outcome = axes
    order, sure = TABLES[table][0], 100 * np.array(TABLES[table][1])
    ordered, brought = np.isin(MENU, order), np.array([tray[dish] for dish in MENU])
    rows = theme.name_rows(notes, MENU)
    notes.hlines(rows, 0, sure, colors=np.where(brought, theme.BLUE, theme.GREY), linewidths=np.where(brought, 5, 2))
    notes.plot(sure[brought], rows[brought], **theme.points(theme.MODEL), markersize=9)
    theme.label(notes, "How sure you are (%)", title="What you heard", xlim=(0, 104))
    outcome.plot([1, 1, np.nan, 0, 2], [0, 2, np.nan, 1, 1], color=theme.PALE)
    outcome.set_xticks([0.5, 1.5], ["brought", "not brought"])
    outcome.set_yticks([1.5, 0.5], ["ordered", "not\nordered"])
    theme.label(
        outcome, title="What happened" if served else "Fill your tray, then tick Serve", xlim=(0, 2), ylim=(0, 2)
    )
    if not served:
        return f"Table {table} is waiting. Dishes on your tray: {brought.sum()}."
    for x, y, name, which, colour in [
        (0.5, 1.5, "RIGHT", ordered & brought, theme.BLUE),
        (1.5, 1.5, "FORGOTTEN", ordered & ~brought, theme.RED),
        (0.5, 0.5, "EXTRA", ~ordered & brought, theme.RED),
        (1.5, 0.5, "RIGHTLY LEFT", ~ordered & ~brought, theme.INK),
    ]:
        dishes = textwrap.fill(", ".join(np.array(MENU)[which]), 22)
        outcome.text(x, y, f"{name}: {which.sum()}\n{dishes}", ha="center", va="center", color=colour, fontsize=9)
    result = precision_recall.counts(ordered, brought)
    return f"Table {table}: {result.tp} right, {result.fp} extra, {result.fn} forgotten."


def explore_beta() -> Interactive:
    return explore(
        _draw_beta,
        size=(5.6, 3.4),
        description="Each waiter is a point. The curve through it joins all the pairs of recall and precision that "
        "have the same F-score; anything above and to the right of the curve scores more.",
        beta=slider("β", 0.2, 3.0, 1.0, 0.05),
    )


def _draw_beta(ax: Any, beta: float) -> str:
    scores = []
    for name, result, role, place in [
        ("generous", precision_recall.Counts(3, 4, 0), theme.MODEL, (1.03, 0.41)),
        ("forgetful", precision_recall.Counts(1, 0, 2), theme.RIVAL, (0.25, 1.05)),
    ]:
        score = result.f_score(beta)
        # From the recall at which this score needs perfect precision, to perfect recall.
        recall = np.geomspace(beta**2 / ((1 + beta**2) / score - 1), 1, 200)
        ax.plot(recall, 1 / ((1 + beta**2) / score - beta**2 / recall), **theme.line(role))
        ax.plot(result.recall, result.precision, **theme.points(role), markersize=9)
        ax.text(*place, name, color=role["color"])
        scores.append(score)
    leader = "generous" if scores[0] > scores[1] else "forgetful"
    ticks = np.linspace(0, 1, 6)
    title = f"The {leader} waiter leads"
    theme.label(ax, "Recall", "Precision", title, xlim=(0, 1.2), ylim=(0, 1.14), xticks=ticks, yticks=ticks)
    return f"With β = {beta:.2f}, the generous waiter scores {scores[0]:.2f} and the forgetful one {scores[1]:.2f}."


def explore_costs() -> Interactive:
    return explore(
        _draw_costs,
        panels=2,
        description="Left: the waiter's scores, with the tallest bars cut off. The shaded dishes are mistakes: "
        "forgotten to the left of the threshold, and extra to the right. Right: the cost of every threshold when an "
        "extra dish costs £1; the dot is yours.",
        threshold=slider("Threshold, t", 0.02, 0.98, 0.5, 0.02),
        price=slider("A forgotten dish costs (£)", 1, 12, 2),
    )


@cache
def _dishes_by_score() -> tuple[Array, Array, Array]:
    """Edges, and the ordered and other dishes per table between them."""
    ordered, sure = evening(20_000, 13)
    edges = np.linspace(0, 1, 51)
    wanted, unwanted = (np.histogram(sure[which], edges)[0] / len(sure) for which in (ordered, ~ordered))
    return edges, wanted, unwanted


def _draw_costs(axes: Any, threshold: float, price: int) -> str:
    scores, bill = axes
    edges, wanted, unwanted = _dishes_by_score()
    forgotten, extra = np.append(0, wanted.cumsum()), unwanted.sum() - np.append(0, unwanted.cumsum())
    cost, k = extra + price * forgotten, round(threshold * 50)
    for heights, start, stop, role in [(wanted, 0, k, theme.MODEL), (unwanted, k, 50, theme.RIVAL)]:
        x, y = np.repeat(edges, 2)[1:-1], np.repeat(heights, 2)
        scores.plot(x, y, **theme.line(role), linewidth=1.3)
        scores.fill_between(x[2 * start : 2 * stop], y[2 * start : 2 * stop], color=role["color"], alpha=0.4, lw=0)
    scores.axvline(threshold, color=theme.INK, linewidth=1.3)
    scores.text(0.15, 0.36, "not ordered", color=theme.RED)
    scores.text(0.95, 0.24, "ordered", color=theme.BLUE, ha="right")
    theme.label(scores, "Score", "Dishes per table", xlim=(0, 1), ylim=(0, 0.45))
    bill.plot(edges, cost, color=theme.INK)
    marker = "o" if cost[k] < 14.5 else "^"  # An arrow for a cost that is off the top.
    bill.plot(threshold, min(cost[k], 14.5), marker, color=theme.BLUE, markersize=9)
    theme.label(bill, "Threshold", "Cost per table (£)", f"£{cost[k]:.2f} a table", xlim=(0, 1), ylim=(0, 15))
    return (
        f"At a threshold of {threshold:.2f}, a table has {extra[k]:.2f} extra dishes and {forgotten[k]:.2f} forgotten "
        f"ones on average, which cost £{cost[k]:.2f}."
    )


# Figures


def plot_optimism(trials: pd.DataFrame, best: float) -> None:
    ax = theme.axes(height=3.0)
    means = trials.groupby("tables").mean()
    for column, name, role in [
        ("fresh", "cost on fresh tables", theme.MODEL),
        ("own", "cost on the tables that chose the threshold", theme.RIVAL),
    ]:
        ax.semilogx(means.index, means[column], **role, label=name)
    ax.axhline(best, **theme.line(theme.TRUTH), linewidth=1.2, label="the best threshold's true cost")
    ax.minorticks_off()
    ax.set_xticks(means.index, [str(tables) for tables in means.index])
    theme.label(ax, "Tables used to choose the threshold", "Mean cost per table (£)")
    ax.legend(loc="lower right")
    describe(
        "A tuned threshold looks cheaper than the best possible one on its own tables, and is dearer on fresh ones. "
        "The gap closes as the number of tables grows."
    )


# Exercises


def _share(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else np.nan


def _precision_and_recall(ordered: Array, brought: Array) -> tuple[float, float]:
    right = (ordered & brought).sum()
    return _share(right, brought.sum()), _share(right, ordered.sum())


def _flags(*values: int) -> Array:
    return np.array(values, dtype=bool)


precision_and_recall = Exercise(
    "13",
    "precision_and_recall",
    reference=_precision_and_recall,
    inputs=lambda rng: (rng.random(8) < 0.4, rng.random(8) < 0.5),
    examples=[
        (_flags(1, 1, 1, 0, 0), _flags(1, 0, 0, 1, 0)),
        (_flags(1, 1, 0), _flags(0, 0, 0)),
        (_flags(0, 0, 0), _flags(0, 1, 0)),
    ],
    may_not_call=SKLEARN_METRICS,
    hints=[
        "Both ratios have the same number on top. Which dishes does it count?",
        "`ordered & brought` is True for the right dishes, and `.sum()` counts the Trues in an array.",
        "Divide the right dishes by `brought.sum()` and by `ordered.sum()`, with `np.nan` where that sum is 0.",
    ],
    mistakes=[
        Mistake(
            lambda ordered, brought: _precision_and_recall(brought, ordered),
            "The two are swapped. Precision comes first, and divides by what was brought.",
        ),
        Mistake(
            lambda *both: tuple(np.nan_to_num(_precision_and_recall(*both))),
            "You return 0 for 0/0, which says that the waiter was always wrong. There was nothing to judge: use NaN.",
        ),
        Mistake(
            lambda *both: tuple(np.nan_to_num(_precision_and_recall(*both), nan=1)),
            "You return 1 for 0/0, which gives full marks for doing nothing. Use NaN.",
        ),
        Mistake(
            lambda a, b: (_share((a == b).sum(), b.sum()), _share((a == b).sum(), a.sum())),
            "`ordered == brought` also counts dishes rightly left in the kitchen. Count those ordered and brought.",
        ),
    ],
)


def _f_score(tp: int, fp: int, fn: int, beta: float) -> float:
    return (1 + beta**2) * tp / ((1 + beta**2) * tp + beta**2 * fn + fp)


f_score = Exercise(
    "13",
    "f_score",
    reference=_f_score,
    inputs=lambda rng: (*rng.integers(1, 20, 3).tolist(), float(rng.choice([0.5, 1, 2, 3]))),
    examples=[(3, 4, 0, 1.0), (1, 0, 2, 2.0), (0, 0, 3, 1.0), (0, 2, 3, 0.5)],
    may_not_call=SKLEARN_METRICS,
    hints=[
        "Write $1/P$ and $1/R$ in counts. They have the same denominator, so they are easy to add.",
        "$1/P + \\beta^2/R = \\big((\\mathrm{TP} + \\mathrm{FP}) + \\beta^2 (\\mathrm{TP} + \\mathrm{FN})\\big) "
        "/ \\mathrm{TP}$. Put that into the formula.",
        "The top is `(1 + beta**2) * tp`. The bottom is the same, plus `fp`, plus `beta**2 * fn`.",
    ],
    mistakes=[
        Mistake(
            lambda tp, fp, fn, beta: _f_score(tp, fn, fp, beta),
            "The weight is on the wrong mistake. A large β favours recall, so it makes forgotten dishes count more.",
        ),
        Mistake(lambda tp, fp, fn, beta: _f_score(tp, fp, fn, beta**0.5), "The weight is β squared, not β."),
        Mistake(lambda tp, fp, fn, beta: _f_score(tp, fp, fn, 1), "That is $F_1$, whatever `beta` is."),
        Mistake(
            lambda tp, fp, fn, beta: (1 + beta**2) / ((tp + fp) / tp + beta**2 * (tp + fn) / tp),
            "This is right until `tp` is 0, when it divides by zero. Simplify on paper until `tp` is on top.",
        ),
    ],
)


def _cheapest_threshold(truth: Array, scores: Array, cost_fp: float, cost_fn: float) -> float:
    return _cheapest_among(_candidates(scores), truth, scores, cost_fp, cost_fn)


def _candidates(scores: Array) -> Array:
    return np.append(np.inf, np.unique(scores)[::-1])


def _cheapest_among(
    candidates: Array, truth: Array, scores: Array, cost_fp: float, cost_fn: float, passes: Any = np.greater_equal
) -> float:
    called = passes(scores, candidates[:, None])
    return float(candidates[(cost_fp * (called & ~truth) + cost_fn * (~called & truth)).sum(axis=1).argmin()])


def _some_scores(rng: np.random.Generator) -> tuple[Array, Array, int, int]:
    scores = rng.integers(1, 10, 8) / 10
    return rng.random(8) < scores, scores, int(rng.integers(1, 4)), int(rng.integers(1, 6))


cheapest_threshold = Exercise(
    "13",
    "cheapest_threshold",
    reference=_cheapest_threshold,
    inputs=_some_scores,
    examples=[
        (_flags(1, 0, 1, 0), np.array([0.9, 0.6, 0.4, 0.1]), 1, 5),
        (_flags(1, 0, 1, 0), np.array([0.9, 0.6, 0.4, 0.1]), 1, 1),
        (_flags(0, 1, 0), np.array([0.8, 0.5, 0.2]), 3, 1),
        (_flags(1, 1, 0, 0), np.array([0.7, 0.3, 0.3, 0.3]), 1, 1),
    ],
    may_not_call=SKLEARN_METRICS,
    hints=[
        "List the candidates, work out the bill for each, and keep the cheapest. A loop is fine.",
        "With `called = scores >= t`, the extras are `called & ~truth` and the forgotten are `~called & truth`.",
        "`np.argmin` returns the first of equal values, so put `np.inf` first and then `np.unique(scores)[::-1]`.",
    ],
    mistakes=[
        Mistake(lambda y, s, fp, fn: _cheapest_threshold(y, s, fn, fp), "The two costs are swapped."),
        Mistake(
            lambda y, s, fp, fn: _cheapest_among(_candidates(s)[1:], y, s, fp, fn),
            "Sometimes bringing nothing is cheapest. Add `np.inf` to the candidates.",
        ),
        Mistake(
            lambda y, s, fp, fn: _cheapest_among(_candidates(s)[::-1], y, s, fp, fn),
            "Among equally cheap thresholds you return the lowest. Try them from the highest down.",
        ),
        Mistake(
            lambda y, s, fp, fn: _cheapest_among(_candidates(s), y, s, fp, fn, np.greater),
            "A score equal to the threshold is called positive. Use `>=`.",
        ),
        Mistake(
            lambda y, s, fp, fn: fp / (fp + fn),
            "That formula needs calibrated scores. Here, count the mistakes that each threshold makes.",
        ),
    ],
)

# Questions

rare_fraud = Question(
    "One card payment in a thousand is fraudulent. A detector is 99.5% accurate. What can you say about it?",
    "It makes five times as many mistakes as approving everything, and it may still be useful.",
    "Approving everything is 99.9% accurate. Yet this detector might catch every fraud, with five false alarms for "
    "each, and a bank could be glad of that. Accuracy does not say which mistakes were made.",
    {
        "It catches about 99.5% of frauds.": "That would be its recall. It could miss every fraud and still be "
        "99.5% accurate, since frauds are only 0.1% of the payments.",
        "When it raises an alarm, it is nearly always right.": "That would be its precision. At least four of its "
        "five mistakes per thousand are false alarms, and there is only one fraud to find.",
        "It is worse than approving everything.": "Only if a false alarm costs about as much as a fraud. "
        "Accuracy assumes so; a bank does not.",
    },
)

perfect_recall = Question(
    "A supplier promises that its filter has 100% recall for faulty parts. What has it promised?",
    "Nothing that rejecting every part would not achieve.",
    "Calling everything positive leaves no false negatives. Its precision is just the share of parts that are "
    "faulty. Ask for the precision at that recall, and for the prevalence.",
    {
        "Every part that it rejects is faulty.": "That is 100% precision. Recall divides by the faulty parts, "
        "not by the rejected ones.",
        "It makes no mistakes.": "It makes no false negatives. Recall does not count false positives at all.",
    },
)

dearer_mistakes = Question(
    "Prices double: an extra dish now costs £2 and a forgotten one £10, where they were £1 and £5. "
    "What should the waiter do with his threshold?",
    "Leave it where it is.",
    "$2/(2 + 10) = 1/(1 + 5)$. Every bill doubles, so the cheapest one stays the cheapest. You never need the two "
    "costs, only their ratio.",
    {
        "Lower it, because forgetting has gone up by more pounds.": "Both sides of the comparison doubled, so every "
        "dish that was worth bringing still is, and no other.",
        "Raise it, to be more careful.": "A higher threshold is careful about extras and careless about forgetting. "
        "No direction avoids both.",
    },
)
