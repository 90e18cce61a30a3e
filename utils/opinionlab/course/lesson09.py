"""Lesson 09, votes and agreement: its figures, widgets, exercises and questions."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import binom

from opinionlab import crowd, theme
from opinionlab.arrays import Array
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, describe, explore, slider

# Widgets


def chance_vote_is_right(workers: Any, accuracy: float, misleading: float = 0.0) -> Any:
    """For two classes and equally good workers, with half credit for a tie."""
    follows_look = binom.sf(workers // 2, workers, accuracy) + binom.pmf(workers / 2, workers, accuracy) / 2
    return (1 - misleading) * follows_look + misleading * (1 - follows_look)


def explore_jury() -> Interactive:
    return explore(
        _draw_jury,
        description="How often the majority is right, against the number of workers who vote. "
        "The dotted line is one worker alone.",
        accuracy=slider("Accuracy, p", 0.3, 0.95, 0.7, 0.05),
        misleading=slider("Misleading items, h", 0.0, 0.4, 0.0, 0.05),
    )


def _draw_jury(ax: Any, accuracy: float, misleading: float) -> str:
    workers = np.arange(1, 26)
    right = 100 * chance_vote_is_right(workers, accuracy, misleading)
    ax.axhline(right[0], **theme.line(theme.BASELINE))
    ax.plot(workers, right, **theme.MODEL, markersize=4)
    title = f"One worker {right[0]:.0f}%, twenty-five workers {right[-1]:.0f}%"
    theme.label(ax, "Workers on each item, m", "The vote is right (%)", title, xlim=(0, 26), ylim=(0, 103))
    return f"One worker is right {right[0]:.0f}% of the time, five {right[4]:.0f}%, and twenty-five {right[-1]:.0f}%."


def expected_agreement(accuracy: float, share: float) -> tuple[float, float]:
    """Observed and chance agreement in the long run, for two classes of which one has this share of the items."""
    labelled = share * accuracy + (1 - share) * (1 - accuracy)
    return accuracy**2 + (1 - accuracy) ** 2, labelled**2 + (1 - labelled) ** 2


def explore_rare_class() -> Interactive:
    return explore(
        _draw_rare_class,
        size=(7.6, 2.7),
        description="The upper bar is all pairs of labels: agreement expected by chance (grey), further agreement "
        "(hatched) and disagreement (white). The lower bar stretches the last two to full width.",
        spam=slider("Spam (% of messages)", 1, 50, 50),
        accuracy=slider("Accuracy, p", 0.5, 1.0, 0.9, 0.01),
    )


def _draw_rare_class(ax: Any, spam: int, accuracy: float) -> str:
    observed, chance = expected_agreement(accuracy, spam / 100)
    earned = max(observed - chance, 0)  # Rounding can leave a tiny negative.
    kappa = earned / (1 - chance)
    ax.barh([1, 0], 100, 0.45, facecolor="white", edgecolor=theme.GREY)
    ax.barh(1, 100 * chance, 0.45, facecolor=theme.PALE, edgecolor=theme.GREY)
    ax.barh(
        [1, 0], [100 * earned, 100 * kappa], 0.45, [100 * chance, 0], color=theme.SKY, edgecolor=theme.BLUE, hatch="//"
    )
    for upper, lower in [(chance, 0), (observed, kappa), (1, 1)]:
        ax.plot([100 * upper, 100 * lower], [0.775, 0.225], **theme.line(theme.BASELINE), linewidth=1)
    ax.text(2, 1, "agree by chance", va="center")
    ax.text(0, -0.3, "agree beyond chance", va="top")
    ax.text(100, -0.3, "disagree", va="top", ha="right")
    ax.set_yticks([1, 0], ["All pairs", "Not explained\nby chance"])
    title = f"Agreement {observed:.0%}, by chance {chance:.0%}, κ = {kappa:.2f}"
    theme.label(ax, "Share of the bar (%)", "", title, xlim=(-1, 101), ylim=(-0.55, 1.35))
    return f"With {spam}% spam and workers of accuracy {accuracy:.0%}, kappa is {kappa:.2f}."


def chance_of_right_order(questions: int, better: float, worse: float) -> float:
    """How often a gold test puts the better of two workers first, with half credit for a tie."""
    scores = np.arange(questions + 1)
    theirs = binom.pmf(scores, questions, worse)
    return float(binom.pmf(scores, questions, better) @ (theirs.cumsum() - theirs / 2))


def explore_gold() -> Interactive:
    return explore(
        _draw_gold,
        description="The scores that a gold test could give worker A, of accuracy 80% (circles), and a weaker "
        "worker B (squares). Where they overlap, the test can misplace them. Ties are drawn by lot.",
        questions=slider("Gold questions, g", 5, 200, 10, 5),
        weaker=slider("Accuracy of B", 0.5, 0.75, 0.5, 0.05),
    )


def _draw_gold(ax: Any, questions: int, weaker: float) -> str:
    scores = np.arange(questions + 1)
    for name, accuracy, role, side in [("B ", weaker, theme.RIVAL, "right"), (" A", 0.8, theme.MODEL, "left")]:
        chance = binom.pmf(scores, questions, accuracy)
        height = chance / chance.max()
        ax.fill_between(100 * scores / questions, height, color=role["color"], alpha=0.15, linewidth=0)
        ax.plot(100 * scores / questions, height, **role, markersize=4, linewidth=1)
        ax.text(100 * accuracy, 1.05, name, color=role["color"], ha=side)
    right = chance_of_right_order(questions, 0.8, weaker)
    title = f"A ranks above B in {right:.1%} of tests"
    theme.label(ax, "Score on the test (%)", "Chance, relative to the peak", title, xlim=(-2, 102), ylim=(0, 1.18))
    return f"{questions} questions put an 80% worker above a {weaker:.0%} worker {right:.1%} of the time."


# Experiments and figures


def grader(accuracy: float, near: bool) -> Array:
    """Each answer's chance (across) for five true grades (down). Errors go next door if `near`, else anywhere."""
    steps = np.abs(np.subtract.outer(range(5), range(5)))
    wrong = steps == 1 if near else steps > 0
    return accuracy * np.eye(5) + (1 - accuracy) * wrong / wrong.sum(axis=1, keepdims=True)


def gold_trials(workers: Sequence[float], runs: int = 200) -> pd.DataFrame:
    """The accuracy of three uses of a gold test on 300 further items, by number of questions and run."""
    rng, rows = np.random.default_rng(0), {}
    for run in range(runs):
        answers, truth = crowd.simulate(workers, items=380, rng=rng)
        labels, true = answers.label.reshape(len(truth), -1), truth.to_numpy()
        work, is_right = labels[80:], labels == true[:, None]
        for asked in (5, 10, 20, 40, 80):
            right = is_right[:asked].sum(axis=0)
            best = np.argsort(right + rng.random(len(workers)))[-5:]  # The fractions break ties by lot.
            beliefs = {
                "everyone votes": work.mean(axis=1),
                "best five vote": work[:, best].mean(axis=1),
                "weighted vote": _weighted_vote(work, right, asked).round(9),
            }
            rows[asked, run] = {
                name: _vote_accuracy(np.column_stack([1 - belief, belief]), true[80:])
                for name, belief in beliefs.items()
            }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["questions", "run"])


def plot_gold_trials(trials: Mapping[str, pd.DataFrame]) -> None:
    axes = plt.subplots(1, len(trials), sharey=True)[1]
    for ax, (title, runs) in zip(axes, trials.items(), strict=True):
        roles = [theme.BASELINE, theme.RIVAL, theme.MODEL]
        # Each is moved aside, so that no bar hides another.
        for name, role, aside in zip(runs, roles, [0.92, 1, 1.08], strict=True):
            scores = (100 * runs[name]).groupby("questions")
            asked = scores.mean().index
            ax.vlines(asked * aside, scores.quantile(0.1), scores.quantile(0.9), color=role["color"], linewidth=1)
            ax.semilogx(asked * aside, scores.mean(), **role, label=name)
        theme.label(ax, "Gold questions, g", "" if ax is not axes[0] else "Labels right (%)", title, ylim=(70, 100))
        ax.set_xticks(asked, map(str, asked))
        ax.minorticks_off()
    axes[0].legend(loc="lower right", handlelength=3.5)
    describe(
        "Mean accuracy, with bars that hold 80% of runs. Among unequal workers the weighted vote is best; "
        "among equal workers the plain vote is."
    )


def kappa_by_class(votes: pd.DataFrame) -> pd.DataFrame:
    """Kappa for each class against all the rest, with a 95% interval from resampling the items."""
    counts = votes.to_numpy()
    draws = np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))
    rows = []
    for given in counts.T:
        either = np.column_stack([given, counts.sum(axis=1) - given])
        # A resample in which nobody gave the class has no kappa.
        resampled = [_fleiss_kappa(either[draw]) for draw in draws if given[draw].any()]
        rows.append([_fleiss_kappa(either), *np.quantile(resampled, [0.025, 0.975])])
    return pd.DataFrame(rows, votes.columns, ["kappa", "low", "high"])


def plot_classes(votes: pd.DataFrame) -> None:
    kappas = kappa_by_class(votes).sort_values("kappa", ascending=False, kind="stable")
    pairs, names = _coincidences(votes[kappas.index].to_numpy()), kappas.index
    table, dots = plt.subplots(1, 2, figsize=(7.6, 3.8), width_ratios=[3, 2])[1]
    theme.heat_map(table, pairs / pairs.sum(axis=1, keepdims=True), names, names, ".0%")
    theme.label(table, "Second opinion", "First opinion", "What a colleague says")
    theme.dot_plot(dots, names, *kappas.to_numpy().T)
    theme.label(dots, "κ, with 95% interval", title="Each class against the rest", xlim=(0, 1), yticklabels=[])
    rivals = names[(pairs - np.diag(pairs.diagonal())).argmax(axis=1)]
    listed = "; ".join(
        f"{name} {kappa:.2f} ({rival})" for name, kappa, rival in zip(names, kappas.kappa, rivals, strict=True)
    )
    describe(f"Each class's kappa, with the commonest dissenting opinion: {listed}.")


# Exercises


def _leaders(votes: Array) -> Array:
    return votes == votes.max(axis=1, keepdims=True)


def _truth_leads(votes: Array, truth: Array) -> Array:
    return _leaders(votes)[np.arange(len(truth)), truth]


def _vote_accuracy(votes: Array, truth: Array) -> float:
    return float((_truth_leads(votes, truth) / _leaders(votes).sum(axis=1)).mean())


vote_accuracy = Exercise(
    "09",
    "vote_accuracy",
    reference=_vote_accuracy,
    inputs=lambda rng: (rng.multinomial(4, [1 / 3] * 3, size=6), rng.integers(3, size=6)),
    examples=[
        (np.array([[3, 1, 0], [2, 2, 0], [2, 2, 0]]), np.array([0, 1, 2])),
        (np.array([[1, 1, 1], [0, 2, 1]]), np.array([0, 1])),
    ],
    hints=[
        "Take one item. If three classes share the lead, what is the chance that the lot picks the true one? "
        "And if the true class is not among them?",
        "`votes == votes.max(axis=1, keepdims=True)` marks every leader. Its row sums count them.",
        "Divide each row of that table by its sum, pick out `[np.arange(len(truth)), truth]`, and take the mean.",
    ],
    mistakes=[
        Mistake(
            lambda votes, truth: (votes.argmax(axis=1) == truth).mean(),
            "`argmax` gives every tie to the first class. Find all the classes that share the lead.",
        ),
        Mistake(
            lambda votes, truth: _truth_leads(votes, truth).mean(),
            "A tie that includes the truth got full credit, but the lot picks only one of the leaders.",
        ),
        Mistake(
            lambda votes, truth: (_truth_leads(votes, truth) & (_leaders(votes).sum(axis=1) == 1)).mean(),
            "Every tie counted as wrong, but the lot sometimes picks the true class.",
        ),
        Mistake(
            lambda votes, truth: (_truth_leads(votes, truth) / _leaders(votes).sum(axis=1).clip(max=2)).mean(),
            "Half credit suits a tie between two classes. Three or more can share the lead.",
        ),
        Mistake(
            lambda votes, truth: (votes[np.arange(len(truth)), truth] / votes.sum(axis=1)).mean(),
            "That is the accuracy of a single worker. A vote won by 3 to 1 is wholly right, not three quarters right.",
        ),
    ],
)


def _observed(votes: Array) -> float:
    m = votes[0].sum()
    return float((votes * (votes - 1)).sum() / (len(votes) * m * (m - 1)))


def _by_chance(votes: Array) -> float:
    return float(((votes.sum(axis=0) / votes.sum()) ** 2).sum())


def _beyond(observed: float, chance: float) -> float:
    return (observed - chance) / (1 - chance)


def _fleiss_kappa(votes: Array) -> float:
    return _beyond(_observed(votes), _by_chance(votes))


def _full_votes(rng: np.random.Generator) -> tuple[Array]:
    workers, classes = int(rng.integers(3, 7)), int(rng.integers(2, 5))
    votes = rng.multinomial(workers, rng.dirichlet(np.ones(classes), size=5))
    votes[:2] = workers * np.eye(2, classes, dtype=int)  # Kappa needs two classes in use.
    return (votes,)


fleiss_kappa = Exercise(
    "09",
    "fleiss_kappa",
    reference=_fleiss_kappa,
    inputs=_full_votes,
    examples=[(np.array([[3, 0], [2, 1], [0, 3]]),), (np.array([[1, 1], [1, 1]]),)],
    may_not_call=["fleiss_kappa"],
    hints=[
        "You need three things from the table: $m$, which is any row's sum; $P_o$; and the shares $f_k$.",
        "`votes * (votes - 1)` counts the agreeing pairs in every cell. The shares come from the column sums.",
        "$P_o$ is the mean of that table's row sums, over `m * (m - 1)`. With `f = votes.sum(axis=0) / votes.sum()`, "
        "$P_e$ is `(f**2).sum()`.",
    ],
    mistakes=[
        Mistake(lambda votes: _observed(votes), "That is $P_o$, the raw agreement. Now allow for chance."),
        Mistake(
            lambda votes: _beyond(_observed(votes), 1 / votes.shape[1]),
            "You took all classes to be equally common. $P_e$ uses the shares in which the labels were really given.",
        ),
        Mistake(
            lambda votes: _beyond((votes**2).sum(axis=1).mean() / votes[0].sum() ** 2, _by_chance(votes)),
            "You let workers agree with themselves. Each of the $c$ voters for a class has $c - 1$ partners.",
        ),
        Mistake(
            lambda votes: _observed(votes) - _by_chance(votes),
            "That is the agreement above chance. Divide it by the most that it could have been.",
        ),
    ],
)


def _pairs(votes: Array, weight: Array) -> Array:
    return (votes.T * weight) @ votes - np.diag(weight @ votes)


def _pair_weights(votes: Array) -> Array:
    m = votes.sum(axis=1)
    return (m > 1) / (m - 1).clip(1)


def _coincidences(votes: Array) -> Array:
    return _pairs(votes, _pair_weights(votes))


coincidences = Exercise(
    "09",
    "coincidences",
    reference=_coincidences,
    inputs=lambda rng: (rng.multinomial(rng.integers(1, 6, size=5), [1 / 3] * 3),),
    examples=[(np.array([[2, 1]]),), (np.array([[3, 0, 1], [0, 1, 0], [0, 1, 1]]),)],
    hints=[
        "Do one item at a time. How many ordered pairs have $k$ first and $l$ second? Is it different when $k = l$?",
        "For a row `c`, `np.outer(c, c)` counts the pairs, but its diagonal also pairs each label with itself.",
        "Add up `(np.outer(c, c) - np.diag(c)) / (c.sum() - 1)` over the rows that have at least two labels.",
    ],
    mistakes=[
        Mistake(
            lambda votes: (votes.T * _pair_weights(votes)) @ votes,
            "The diagonal is too large: you paired each label with itself. A label has $c_{ik} - 1$ partners in "
            "its own class.",
        ),
        Mistake(
            lambda votes: _pairs(votes, np.ones(len(votes))),
            "Those are the plain counts of pairs. Each pair on item $i$ is worth $1 / (m_i - 1)$.",
        ),
        Mistake(
            lambda votes: _pairs(votes, 1 / (votes.sum(axis=1) - 1)),
            "An item with one label made you divide by zero. It has no pairs, so skip it.",
        ),
        Mistake(
            lambda votes: _pairs(votes, 1 / votes.sum(axis=1)),
            "You divided by $m_i$. A label is shared among its partners, and there are $m_i - 1$ of them.",
        ),
    ],
)


def _gold_weights(right: Array, asked: int) -> Array:
    return logit((right + 1) / (asked + 2))


def _weighted_vote(labels: Array, right: Array, asked: int) -> Array:
    return expit((2 * labels - 1) @ _gold_weights(right, asked))


weighted_vote = Exercise(
    "09",
    "weighted_vote",
    reference=_weighted_vote,
    inputs=lambda rng: (rng.integers(2, size=(3, 4)), rng.integers(11, size=4), 10),
    examples=[(np.array([[1, 0, 0], [1, 1, 0]]), np.array([8, 5, 5]), 8), (np.array([[1, 1]]), np.array([1, 6]), 10)],
    hints=[
        "There are three steps: an accuracy for each worker, the log odds for each item, and then a probability.",
        "`2 * labels - 1` turns the labels into +1 and −1, so one matrix product with the weights adds them up.",
        "Log odds $z$ mean odds of $e^z$ to 1, which is a probability of `1 / (1 + np.exp(-z))`.",
    ],
    mistakes=[
        Mistake(
            lambda labels, right, asked: expit((2 * labels - 1) @ logit(right / asked)),
            "A perfect score gave an infinite weight. Add one imaginary right answer and one wrong one.",
        ),
        Mistake(
            lambda labels, right, asked: expit(labels @ _gold_weights(right, asked)),
            "A label of 0 was ignored. It is evidence against class 1, so its weight is subtracted.",
        ),
        Mistake(
            lambda labels, right, asked: (2 * labels - 1) @ _gold_weights(right, asked),
            "Those are the right log odds. Now turn them into probabilities.",
        ),
        Mistake(
            lambda labels, right, asked: labels @ (right + 1) / (right + 1).sum(),
            "You weighted by accuracy, which gives a say to a worker who guesses. The weight is the log odds.",
        ),
        Mistake(
            lambda labels, right, asked: 1 - _weighted_vote(labels, right, asked),
            "That is the probability of class 0. Check the signs.",
        ),
    ],
)

# Questions

fourth_worker = Question(
    "Three independent workers, each 70% accurate on two classes, give a vote that is right 78.4% of the time. "
    "You pay for a fourth, just as good, and draw ties by lot. How often is the vote right now?",
    "Still 78.4%",
    "A fourth vote can only turn 2 to 1 into a tie. Spoiling a right majority has chance $3p^2(1-p) \\times (1-p)$, "
    "and rescuing a wrong one has chance $3p(1-p)^2 \\times p$. The two are equal, so buy odd numbers.",
    {
        "About 81%, halfway to the figure for five": "The fourth worker can never overturn a majority, only tie it. "
        "Compare how often that rescues a wrong vote with how often it spoils a right one.",
        "About 65%": "That is the chance that three or four are right. The lot also wins half of the ties.",
        "About 92%": "That is the chance that at least two are right. The lot loses half of the ties.",
    },
)

high_kappa = Question(
    "After you rewrite the guideline, kappa on the same items rises from 0.4 to 0.8. What have you learnt?",
    "The labels now depend less on who gave them.",
    "That is worth having, and it is all that agreement measures. A guideline that said 'any message with a link "
    "is spam' would give a kappa near 1, and many wrong labels.",
    {
        "The labels are now more accurate.": "They may be, but kappa never sees the truth. Think of the crowd with "
        "misleading items: it agreed more, and its vote was worse.",
        "Two workers now agree on 80% of the items.": "That would be $P_o$. Kappa is the share of the way from chance "
        "agreement to perfect agreement.",
    },
)

perfect_score = Question(
    "A hundred applicants take your ten gold questions. Most score 6, 7 or 8, and three score 10. "
    "What should you expect of those three?",
    "They may be no better than the rest.",
    "If all hundred were 70% accurate, each would score 10 with chance $0.7^{10} = 2.8\\%$: about three of them. "
    "Picking the top scores picks good luck too, so measure the chosen workers again on fresh questions.",
    {
        "They will be right nearly every time.": "Work out how many perfect scores a hundred workers of 70% "
        "accuracy would produce by luck.",
        "They have probably seen the answers.": "Gold does leak, but these scores are no evidence of it. "
        "A 70% worker scores 10 about once in 35 tries.",
    },
)
