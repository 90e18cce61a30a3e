"""Lesson 10, Dawid and Skene's model: its figures, widgets, exercises and questions."""

from dataclasses import replace
from functools import cache, reduce
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import logsumexp

from opinionlab import crowd, theme
from opinionlab.arrays import Array
from opinionlab.crowd.consensus import normalised
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, describe, explore, slider

CLASSES = ["no", "yes"]
SHARES = np.array([0.6, 0.4])
ROUNDS = 15


def _worker(false_alarm: float, hit: float) -> Array:
    return np.array([[1 - false_alarm, false_alarm], [1 - hit, hit]])


PANEL = {
    "careful": _worker(0.15, 0.85),
    "hasty": _worker(0.25, 0.75),
    "cautious": _worker(0.02, 0.45),
    "spammer": _worker(0.2, 0.2),
    "backwards": _worker(0.8, 0.2),
}


def simulate_panel(rng: int) -> tuple[crowd.Answers, pd.Series]:
    """The five invented workers' answers on 300 items, and the truth."""
    answers, truth = crowd.simulate(list(PANEL.values()), 300, CLASSES, shares=SHARES, rng=rng)
    return replace(answers, workers=pd.Index(list(PANEL))), truth


def dense_counts(answers: crowd.Answers) -> Array:
    """n[i, j, l], as an ordinary array."""
    return answers.counts.toarray().reshape(len(answers.items), len(answers.workers), len(answers.classes))


def _joint(n: Array, rho: Array, theta: Array) -> Array:
    """a[i, k]: the probability that item i has class k and gets the answers that it got."""
    return rho * (theta ** n[:, :, None, :]).prod(axis=(1, 3))


def _rate_square(ax: Any, title: str) -> None:
    ax.plot([0, 1], [0, 1], color=theme.GREY, linewidth=1)
    ticks, limits = [0, 0.5, 1], (-0.05, 1.05)
    theme.label(ax, "False-alarm rate", "Hit rate", title, xlim=limits, ylim=limits, xticks=ticks, yticks=ticks)


# Widgets


def team_accuracy(matrices: list[Array]) -> tuple[float, float]:
    """The exact accuracies of the vote and of the E step, from every pattern of answers that could occur."""
    patterns = np.array(list(product([0, 1], repeat=len(matrices))))
    joint = _joint(np.eye(2)[patterns], SHARES, np.array(matrices))
    votes_yes = (np.sign(patterns.mean(axis=1) - 0.5) + 1) / 2  # A tie is drawn by lot.
    return float(joint[:, 0] @ (1 - votes_yes) + joint[:, 1] @ votes_yes), float(joint.max(axis=1).sum())


def with_newcomer(false_alarm: float, hit: float) -> tuple[float, float]:
    return team_accuracy([_worker(0.3, 0.7)] * 4 + [_worker(false_alarm, hit)])


def explore_newcomer() -> Interactive:
    return explore(
        _draw_newcomer,
        panels=2,
        widths=(1, 1.5),
        description="Left: the newcomer's two rates. Right: how often the newcomer alone, the vote of all five and "
        "the E step are right. The short upright marks show the last two without the newcomer.",
        hit=slider("Hit rate", 0.0, 1.0, 0.45, 0.05),
        false_alarm=slider("False-alarm rate", 0.0, 1.0, 0.0, 0.05),
    )


def _draw_newcomer(axes: Any, hit: float, false_alarm: float) -> str:
    square, bars = axes
    _rate_square(square, "The newcomer")
    square.plot(false_alarm, hit, **theme.points(theme.THIRD), markersize=10)
    alone = SHARES @ np.diag(_worker(false_alarm, hit))
    vote, weighed = with_newcomer(false_alarm, hit)
    before = 100 * np.array(team_accuracy([_worker(0.3, 0.7)] * 4))
    rows = theme.name_rows(bars, ["newcomer alone", "vote", "E step"])
    colours = [role["color"] for role in (theme.THIRD, theme.BASELINE, theme.MODEL)]
    bars.barh(rows, 100 * np.array([alone, vote, weighed]), 0.5, color=colours)
    bars.vlines(before, rows[1:] - 0.36, rows[1:] + 0.36, color=theme.INK)
    title = f"The E step gains {abs(100 * weighed - before[1]):.1f} points"
    theme.label(bars, "Items labelled rightly (%)", "", title, xlim=(0, 100))
    return (
        f"The newcomer is right on {alone:.0%} of items. The vote goes from {before[0]:.1f}% to {vote:.1%}, "
        f"and the E step from {before[1]:.1f}% to {weighed:.1%}."
    )


def em_history(answers: crowd.Answers, start: str) -> tuple[list[Array], list[crowd.Fit]]:
    """q at the start and after each round, and the fit after each round."""
    votes = normalised(answers.votes_array())
    at_random = normalised(np.random.default_rng(0).exponential(size=votes.shape))
    q = {"votes": votes, "even": np.full(votes.shape, 0.5), "random": at_random}[start]
    fits = [crowd.dawid_skene(answers, max_iter=t, tol=0, start=q, align=False) for t in range(1, ROUNDS + 1)]
    return [q, *(fit.posterior.to_numpy() for fit in fits)], fits


def explore_em(answers: crowd.Answers, truth: pd.Series) -> Interactive:
    is_yes = (truth == "yes").to_numpy()
    heights = 1 - is_yes + np.random.default_rng(99).uniform(-0.35, 0.35, len(truth))
    true_rates = np.array(list(PANEL.values()))[:, :, 1]
    history = cache(lambda start: em_history(answers, start))

    def draw(axes: Any, step: int, start: str) -> str:
        workers, items, climb = axes
        qs, fits = history(start)
        m_steps, e_steps = (step + 1) // 2, step // 2
        q = qs[e_steps][:, 1]
        _rate_square(workers, "M step: workers moved" if step % 2 else "Workers")
        workers.plot(*true_rates.T, **theme.points(theme.TRUTH), zorder=3)
        if m_steps:
            trails = np.array([fit.matrices[:, :, 1] for fit in fits[:m_steps]])
            workers.plot(trails[:, :, 0], trails[:, :, 1], color=theme.SKY, linewidth=1.2)
            workers.plot(*trails[-1].T, **theme.points(theme.MODEL))
        items.plot(q, heights, **theme.points(theme.MODEL), markersize=2.5)
        items.axvline(0.5, color=theme.GREY, linewidth=1)
        theme.name_rows(items, ["yes", "no"])
        title = "E step: items moved" if step and not step % 2 else "Items"
        theme.label(items, "Probability of yes, q", "Truth", title, xlim=(-0.05, 1.05), xticks=[0, 0.5, 1])
        so_far = fits[-1].objective[:m_steps]
        climb.plot(np.arange(1, m_steps + 1), so_far, **theme.MODEL, markersize=3)
        theme.label(climb, "Round", "Log-likelihood", xlim=(0, ROUNDS + 1), ylim=(-925, -835))
        right = np.where(np.isclose(q, 0.5), 0.5, (q > 0.5) == is_yes).mean()
        if not step:
            return f"At the start, {right:.0%} of items are on the correct side of 0.5."
        return (
            f"Round {m_steps}, after the {'M' if step % 2 else 'E'} step: {right:.0%} of items are on the correct "
            f"side of 0.5, and the log-likelihood is {so_far[-1]:.1f}."
        )

    return explore(
        draw,
        panels=3,
        widths=(1.15, 1.15, 0.8),
        description="Left: each worker's estimated rates (dots, with trails) and true rates (crosses). Middle: each "
        "item's probability of yes, in two bands by its hidden truth. Right: the log-likelihood so far.",
        step=slider("Steps taken", 0, 2 * ROUNDS, 8),
        start=choice("Start", {"vote shares": "votes", "50:50 for every item": "even", "random": "random"}),
    )


# Figures


def plot_panel() -> None:
    axes = plt.subplots(1, len(PANEL), figsize=(7.6, 1.9), sharey=True)[1]
    for ax, (name, matrix) in zip(axes, PANEL.items(), strict=True):
        theme.heat_map(ax, matrix, CLASSES, CLASSES, ".2f", top=1)
        theme.label(ax, "Answer", "Truth" if ax is axes[0] else "", name)
    rates = "; ".join(f"{name} {matrix[1, 1]:.2f} and {matrix[0, 1]:.2f}" for name, matrix in PANEL.items())
    describe(f"Five confusion matrices. Hit and false-alarm rates: {rates}.")


def plot_recovery(runs: list[tuple[crowd.Fit, pd.Series]]) -> None:
    square, scores = plt.subplots(1, 2, figsize=(7.6, 3.2), width_ratios=(1.1, 1))[1]
    _rate_square(square, "Estimates (dots) and truth (crosses)")
    rates = np.concatenate([fit.matrices[:, :, 1] for fit, _ in runs])
    square.plot(*rates.T, **theme.points(theme.MODEL), markersize=2.5, alpha=0.45)
    nudges = [(0.1, 0.06), (0.14, -0.02), (0.08, 0), (0.11, -0.08), (-0.13, 0.19)]
    for (name, matrix), nudge in zip(PANEL.items(), nudges, strict=True):
        square.plot(*matrix[:, 1], **theme.points(theme.TRUTH), markersize=8, markeredgewidth=2)
        square.annotate(name, matrix[:, 1] + nudge, fontsize=9)
    table = accuracies(runs)
    low, middle, high = 100 * table.quantile([0.025, 0.5, 0.975]).to_numpy()
    for row, role in zip(
        theme.name_rows(scores, table.columns), [theme.BASELINE, theme.RIVAL, theme.MODEL, theme.TRUTH], strict=True
    ):
        scores.hlines(row, low[row], high[row], color=role["color"])
        scores.plot(middle[row], row, **theme.points(role))
    theme.label(scores, "Items labelled rightly (%)", "", "Median, and 95% of crowds", xlim=(60, 100))
    medians = ", ".join(f"{name} {value:.1f}%" for name, value in zip(table.columns, middle, strict=True))
    describe(f"In {len(runs)} simulated crowds the estimates surround the truth. Median accuracy: {medians}.")


def accuracies(runs: list[tuple[crowd.Fit, pd.Series]]) -> pd.DataFrame:
    rows = []
    for fit, truth in runs:
        n, is_yes = dense_counts(fit.answers), (truth == "yes").to_numpy()
        informed = _joint(n, SHARES, np.array(list(PANEL.values()))).argmax(axis=1)
        vote = crowd.majority_vote(fit.answers).accuracy(truth)
        rows.append([vote, (n[:, 0, 1] == is_yes).mean(), fit.accuracy(truth), (informed == is_yes).mean()])
    return pd.DataFrame(rows, columns=["majority vote", "best worker", "Dawid-Skene", "true matrices"])


def plot_summits(from_random: list[crowd.Fit], from_votes: crowd.Fit, truth: pd.Series) -> None:
    ax = theme.axes(width=7.2)
    for name, fits, role, size in [
        ("EM from random starts", from_random, theme.RIVAL, 4),
        ("EM from the vote shares", [from_votes], theme.MODEL, 9),
    ]:
        right = [100 * fit.accuracy(truth) for fit in fits]
        ax.plot([fit.log_likelihood for fit in fits], right, **theme.points(role), markersize=size, label=name)
    vote = crowd.majority_vote(from_votes.answers).accuracy(truth)
    ax.axhline(100 * vote, **theme.line(theme.BASELINE), label="majority vote")
    theme.label(ax, "Log-likelihood where EM stopped", "Items labelled rightly (%)", ylim=(20, 100))
    ax.legend(loc="upper center", ncols=3)
    highest = max(from_random, key=lambda fit: fit.log_likelihood)
    describe(
        f"The starts end in many different places. Accuracy is {highest.accuracy(truth):.0%} on the highest summit, "
        f"{from_votes.accuracy(truth):.0%} from the vote shares, and {vote:.0%} for the vote itself."
    )


def expected_yes_counts(fit: crowd.Fit) -> Array:
    """How many items should get 0, 1, 2, … yeses. Convolving adds up independent answers."""
    by_class = [reduce(np.convolve, fit.matrices[:, k]) for k in range(2)]
    return len(fit.posterior) * fit.class_shares.to_numpy() @ np.array(by_class)


def plot_pathologists(fit: crowd.Fit) -> None:
    rates, check = plt.subplots(1, 2, figsize=(7.6, 3.2))[1]
    rows = theme.name_rows(rates, fit.answers.workers)
    for k, name, role in [(0, "false alarms", theme.RIVAL), (1, "hits", theme.MODEL)]:
        rates.plot(fit.matrices[:, k, 1], rows, **theme.points(role), label=name)
    rates.hlines(rows, *fit.matrices[:, :, 1].T, color=theme.GREY, linewidth=1, zorder=0)
    theme.label(rates, "Estimated rate", "Pathologist", "What the model says", ylim=(6.5, -1.5))
    rates.legend(loc="upper center", ncols=2)
    seen, expected = np.bincount(fit.answers.votes["yes"]), expected_yes_counts(fit)
    check.bar(range(len(seen)), seen, color=theme.PALE, edgecolor=theme.GREY, label="observed")
    check.plot(expected, **theme.points(theme.MODEL), label="expected by the model")
    theme.label(check, "Yeses on a slide", "Slides", "Whether it fits", xticks=range(len(seen)), ylim=(0, 40))
    check.legend(loc="upper right")
    describe(
        "Left: C, D and F raise no false alarms but have the fewest hits. Right: slides with 0 to 7 yeses number "
        f"{', '.join(map(str, seen))}; the model expects {', '.join(f'{count:.0f}' for count in expected)}."
    )


# Exercises


def _some_counts(rng: np.random.Generator) -> Array:
    """Five items and two workers, with a gap and a repeat. Everyone uses every label, so no estimate is zero."""
    classes = int(rng.integers(2, 4))
    n = np.eye(classes, dtype=int)[np.array([rng.permutation(4) % classes for _ in range(2)]).T]
    n = np.concatenate([n, np.zeros_like(n[:1])])
    n[-1, 0, rng.integers(classes)] = 2
    return n


def _some_model(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    n = _some_counts(rng)
    classes = n.shape[2]
    return n, _tenths(rng, classes, ()), _tenths(rng, classes, (2, classes))


def _tenths(rng: np.random.Generator, classes: int, shape: tuple[int, ...]) -> Array:
    """Probabilities that are short to print, and never zero."""
    return (1 + rng.multinomial(10 - classes, rng.dirichlet(np.ones(classes), shape))) / 10


_BY_HAND = (np.array([[[0, 1], [1, 0], [1, 0]]]), SHARES, np.array([_worker(0.02, 0.45), *[_worker(0.3, 0.7)] * 2]))


def _e_step(n: Array, rho: Array, theta: Array) -> Array:
    return normalised(_joint(n, rho, theta))


e_step = Exercise(
    "10",
    "e_step",
    reference=_e_step,
    inputs=_some_model,
    examples=[_BY_HAND],
    hints=[
        "Do one item and one class first: start from `rho[k]`, and multiply in one factor for each answer given.",
        "`theta[:, k, :]` and `n[i]` have the same shape, workers by labels. Raise one to the power of the other.",
        "Fill a table with `a[i, k] = rho[k] * np.prod(theta[:, k, :] ** n[i])`, then divide each row by its sum, "
        "using `keepdims=True`.",
    ],
    mistakes=[
        Mistake(_joint, "Those are the $a_{ik}$. Divide each row by its sum, so that the classes share a total of 1."),
        Mistake(
            lambda n, rho, theta: _e_step(n, np.ones(len(rho)), theta),
            "You left out `rho`, so a rare class starts level with a common one.",
        ),
        Mistake(
            lambda n, rho, theta: _e_step(n, rho, theta.transpose(0, 2, 1)),
            "You read the matrices sideways. In `theta[j, k, l]` the truth `k` comes before the answer `l`.",
        ),
        Mistake(
            lambda n, rho, theta: _e_step(n.clip(max=1), rho, theta),
            "A repeated answer counted only once. Use the count in `n` as a power.",
        ),
        Mistake(
            lambda n, rho, theta: normalised(rho * np.einsum("ijl,jkl->ik", n, theta)),
            "You added the answers' probabilities. For all of them to happen, they multiply.",
        ),
    ],
)


def _expected_counts(n: Array, q: Array) -> Array:
    return np.einsum("ik,ijl->jkl", q, n)


def _m_step(n: Array, q: Array) -> tuple[Array, Array]:
    return q.mean(axis=0), normalised(_expected_counts(n, q))


def _some_beliefs(rng: np.random.Generator) -> tuple[Array, Array]:
    n = _some_counts(rng)
    return n, _tenths(rng, n.shape[2], (len(n),))


m_step = Exercise(
    "10",
    "m_step",
    reference=_m_step,
    inputs=_some_beliefs,
    examples=[(np.array([[[1, 0]], [[0, 1]], [[0, 1]]]), np.array([[0.9, 0.1], [0.6, 0.4], [0.2, 0.8]]))],
    hints=[
        "Build `N` first, with shape (workers, classes, labels). Each item adds to every row, in proportion to `q`.",
        "For one worker, `q.T @ n[:, j, :]` adds up over the items and leaves classes by labels.",
        "Stack those tables into `N`, and divide by `N.sum(axis=2, keepdims=True)`. `rho` is `q`'s mean row.",
    ],
    mistakes=[
        Mistake(
            lambda n, q: (q.mean(axis=0), _expected_counts(n, q)), "Your `theta` is still $N$. Rows must sum to 1."
        ),
        Mistake(
            lambda n, q: (q.mean(axis=0), _expected_counts(n, q) / _expected_counts(n, q).sum(axis=1, keepdims=True)),
            "Your columns sum to 1, which gives the truth given the answer. Divide along the answers, the last axis.",
        ),
        Mistake(
            lambda n, q: (q.mean(axis=0), _expected_counts(n, q) / q.sum(axis=0)[:, None]),
            "You divided by the number of items in the class, but a worker may skip an item or answer it twice. "
            "Divide by that worker's own row total.",
        ),
        Mistake(lambda n, q: _m_step(n, q)[::-1], "Both are right, but in the wrong order. Return `rho, theta`."),
        Mistake(lambda n, q: (q.sum(axis=0), _m_step(n, q)[1]), "Your `rho` counts items. Make it a share of them."),
        Mistake(
            lambda n, q: (q.mean(axis=0), _m_step(n, q)[1].transpose(0, 2, 1)),
            "Each matrix is transposed. The truth picks the row, and the answer the column.",
        ),
    ],
)


def _log_joint(n: Array, rho: Array, theta: Array) -> Array:
    return np.log(rho) + np.einsum("ijl,jkl->ik", n, np.log(theta))


def _log_likelihood(n: Array, rho: Array, theta: Array) -> float:
    return float(logsumexp(_log_joint(n, rho, theta), axis=1).sum())


def _underflowing(n: Array, rho: Array, theta: Array) -> float:
    with np.errstate(divide="ignore"):
        return float(np.log(_joint(n, rho, theta).sum(axis=1)).sum())


log_likelihood = Exercise(
    "10",
    "log_likelihood",
    reference=_log_likelihood,
    inputs=_some_model,
    examples=[_BY_HAND, (1000 * _BY_HAND[0], *_BY_HAND[1:])],
    hints=[
        "Never form $a_{ik}$ itself. Its logarithm is a sum, of moderate size: build a table of those.",
        "If $u$ is the largest $\\ln a_{ik}$ of an item, then $\\sum_k a_{ik} = e^u \\sum_k e^{\\ln a_{ik} - u}$.",
        "With `top = log_a.max(axis=1, keepdims=True)`, an item contributes its `top` plus the logarithm of its "
        "row's sum in `np.exp(log_a - top)`. Add up over the items.",
    ],
    mistakes=[
        Mistake(
            _underflowing,
            "The formula is right, but with many answers every $a_{ik}$ rounds to zero. Work with their logarithms, "
            "and take out the largest before calling `np.exp`.",
        ),
        Mistake(
            lambda *model: _log_joint(*model).sum(),
            "You added logarithms over the classes, as if each item had to be in all of them at once.",
        ),
        Mistake(
            lambda *model: _log_joint(*model).max(axis=1).sum(),
            "You kept only each item's best class. The other classes could have produced its answers too.",
        ),
        Mistake(
            lambda *model: logsumexp(_log_joint(*model)),
            "You added the items' probabilities. They multiply, so it is their logarithms that add.",
        ),
        Mistake(
            lambda *model: _log_likelihood(*model) - _log_joint(*model).max(axis=1).sum(),
            "You took out each item's largest term, and did not add its logarithm back.",
        ),
    ],
)


def _em_from(q: Array, n: Array, rounds: int) -> Array:
    for _ in range(rounds):
        q = _e_step(n, *_m_step(n, q))
    return q


def _em(n: Array, rounds: int) -> Array:
    return _em_from(normalised(n.sum(axis=1)), n, rounds)


def _some_run(rng: np.random.Generator) -> tuple[Array, int]:
    # Everyone gives both labels on the two disputed items, so no estimate is zero and logarithms are safe.
    labels = [[0, 0, 1], [1, 1, 0], [0, 0, 0], [1, 1, 1], *rng.integers(2, size=(2, 3))]
    n = np.eye(2, dtype=int)[np.array(labels)]
    n[0, 0] *= 2
    return n, int(rng.integers(2, 5))


em = Exercise(
    "10",
    "em",
    reference=_em,
    inputs=_some_run,
    hints=[
        "The first `q` comes from `n` alone: add over the workers, then make each item's row sum to 1.",
        "You begin with a `q` and no matrices. Which of your two steps can run on that?",
        "Repeat `rounds` times: `rho, theta = m_step(n, q)`, and then `q = e_step(n, rho, theta)`.",
    ],
    mistakes=[
        Mistake(lambda n, rounds: _em(n, 1), "Every round gave the same result. Feed each new `q` into the next."),
        Mistake(lambda n, rounds: _em(n, rounds - 1), "You ran one round too few. The start is not a round."),
        Mistake(lambda n, rounds: _em(n, rounds + 1), "You ran one round too many."),
        Mistake(
            lambda n, rounds: _em_from(n.sum(axis=1) / n.shape[1], n, rounds),
            "Your first `q` divides by the number of workers. Items can have different numbers of answers, so "
            "divide each row by its own total.",
        ),
        Mistake(
            lambda n, rounds: _em_from(np.eye(n.shape[2])[n.sum(axis=1).argmax(axis=1)], n, rounds),
            "You started from the vote's winner. Start from the shares, which keep the doubt.",
        ),
    ],
)

# Questions

rows_and_columns = Question(
    "A worker has a hit rate of 0.9 and a false-alarm rate of 0.1. They say yes to an item. How probable is it that "
    "they are right?",
    "There is not enough information to say.",
    "It depends on how common yes is. Among 1,000 items of which 10 are truly yes, they raise about 9 hits and 99 "
    "false alarms, so only one yes in twelve is right. The matrix runs from truth to answer, and to go back we "
    "need each class's share of the items.",
    {
        "90%": "That is the chance of a yes given the truth. It equals the chance of the truth given a yes only "
        "if the two classes are equally common.",
        "80%": "That is the hit rate minus the false-alarm rate. The two are shares of different sets of items, "
        "so try counting the items in each set.",
    },
)

whom_to_keep = Question(
    "You let the spammer go, and must also lose either the hasty worker or the backwards one. You will go on using "
    "Dawid-Skene. Whom do you keep?",
    "The backwards worker.",
    "Read in reverse, those answers are right four times in five. Each moves the odds by a factor of "
    "$0.8/0.2 = 4$, and each of the hasty worker's by only $0.75/0.25 = 3$.",
    {
        "The hasty worker, who is far more accurate.": "That would be the right choice for a vote. The E step "
        "does not take an answer at face value: work out the factor by which each one moves the odds.",
        "It makes no difference, since the model corrects for both.": "The model can undo a regular error, but "
        "not a random one. Whose answers are more predictable from the truth?",
    },
)

misled_majority = Question(
    "In a two-class task, four of five workers have the buttons the wrong way round, but are otherwise good. What "
    "does Dawid-Skene report, with `align=True`?",
    "Confident labels that are nearly all wrong, and one backwards worker.",
    "Four backwards workers and one sound one give the same answers as four sound workers and one backwards one "
    "would on the opposite truth. Alignment sides with the majority. Only outside knowledge can tell the two "
    "apart: twenty items of known class, passed as `gold=`, nearly always put the names right.",
    {
        "The right labels, and four backwards workers.": "That fit exists, but its mirror image has exactly the "
        "same likelihood. Which of them agrees more with the workers?",
        "Probabilities near 0.5, since the workers conflict.": "The conflict is perfectly regular, so the items "
        "fall cleanly into two groups. The only doubt is over the groups' names, and $q$ does not express it.",
    },
)
