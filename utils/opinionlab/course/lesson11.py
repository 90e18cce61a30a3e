"""Lesson 11, the confusion spectrum: its figures, widgets, exercises and questions."""

from functools import cache, partial
from typing import Any, NamedTuple

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import gammaln
from scipy.stats import beta

from opinionlab import crowd, theme
from opinionlab.arrays import Array
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, choice, close, describe, explore, slider

# The simulated help desk

CLASSES = ["urgent", "soon", "routine"]
NAMES = ["Ann", "Bo", "Cy"]
SHARES = [0.05, 0.15, 0.80]
JUDGES = np.array(
    [
        [[0.80, 0.15, 0.05], [0.10, 0.80, 0.10], [0.05, 0.15, 0.80]],
        [[0.85, 0.10, 0.05], [0.25, 0.65, 0.10], [0.10, 0.25, 0.65]],  # Bo raises false alarms.
        [[0.55, 0.30, 0.15], [0.05, 0.60, 0.35], [0.05, 0.15, 0.80]],  # Cy plays things down.
    ]
)


def help_desk(items: int, rng: int) -> tuple[crowd.Answers, pd.Series]:
    """Three named judges' labels for this many messages, and each message's true class."""
    answers, truth = crowd.simulate(JUDGES, items, CLASSES, shares=SHARES, rng=rng)
    named = answers.to_frame().assign(worker=np.array(NAMES)[answers.worker])
    return crowd.read(named, classes=CLASSES), truth


# Simulated teams of twenty, for the spectrum

TEAMS = {"identical": np.inf, "somewhat different": 10.0, "very different": 2.0}
"""The strength of the Dirichlet distribution from which each kind of team is drawn."""
STRENGTHS = [0, 0.3, 1, 3, 10, 30, 100, 300, 1000]
_TYPICAL = np.array([[0.7, 0.2, 0.1], [0.15, 0.7, 0.15], [0.1, 0.2, 0.7]])
_TEAMS_OF_A_KIND = 10


def team(kind: str, seed: int) -> tuple[crowd.Answers, pd.Series, Array]:
    """Five labels on each of 120 items from twenty judges, the true classes, and the judges' true matrices."""
    rng, likeness = np.random.default_rng(seed), TEAMS[kind]
    theta = np.array(
        [[row if np.isinf(likeness) else rng.dirichlet(likeness * row) for row in _TYPICAL] for _ in range(20)]
    )
    return *crowd.simulate(theta, 120, 3, labels_each=5, rng=rng), theta


class Spectrum(NamedTuple):
    truth: Array
    """θ[team, j, k, l]."""
    fitted: Array
    """θ[strength, team, j, k, l]."""
    error: Array
    """The mean absolute error at each strength, in percentage points."""


@cache
def spectrum(kind: str) -> Spectrum:
    teams = [team(kind, seed) for seed in range(_TEAMS_OF_A_KIND)]
    fit = partial(crowd.hybrid_confusion, tol=1e-5, prior="shared")
    fitted = np.array([[fit(answers, strength=s).matrices for answers, _, _ in teams] for s in STRENGTHS])
    truth = np.array([theta for _, _, theta in teams])
    return Spectrum(truth, fitted, 100 * np.abs(fitted - truth).mean(axis=(1, 2, 3, 4)))


# The vote and Dawid-Skene look as they do in lesson 10, and field study 12 takes all five looks from here.
LOOKS = {
    "vote": theme.BASELINE,
    "Dawid-Skene": theme.MODEL,
    "Single": theme.THIRD,
    "Hybrid": theme.RIVAL,
    "aggregate": theme.FOURTH,
}

# Widgets


def explore_prior() -> Interactive:
    return explore(
        _draw_prior,
        description="Beliefs about a judge's chance of catching an urgent message: the prior (dotted), with a mean of "
        "70%, and the posterior (shaded), with a dot at its mean. The upright line is her record of one in five.",
        seen=slider("Urgent messages seen", 5, 100, 5, 5),
        strength=slider("Strength of the prior, s", 5, 60, 10, 5),
    )


def _draw_prior(ax: Any, seen: int, strength: int) -> str:
    chance, caught = np.linspace(0, 1, 201), seen // 5
    hits, misses = 0.7 * strength, 0.3 * strength
    posterior = beta.pdf(chance, hits + caught, misses + seen - caught)
    mean = (hits + caught) / (strength + seen)
    ax.plot(100 * chance, beta.pdf(chance, hits, misses), **theme.line(theme.BASELINE))
    ax.plot(100 * chance, posterior, **theme.line(theme.MODEL))
    ax.fill_between(100 * chance, posterior, color=theme.SKY, alpha=0.35, linewidth=0)
    ax.axvline(20, color=theme.INK, linewidth=1.2)
    ax.plot(100 * mean, 0, **theme.points(theme.MODEL), clip_on=False, zorder=3)
    ax.text(19, 11, "own record", ha="right")
    ax.text(70, beta.pdf(0.71, hits, misses) + 1, "prior", color=theme.GREY)
    title = f"Caught {caught} of {seen}: posterior mean {mean:.0%}"
    theme.label(ax, "Chance of catching an urgent message (%)", "Density", title, xlim=(0, 100), ylim=(0, 12))
    return f"After {caught} of {seen}, a prior of strength {strength} gives an estimate of {mean:.0%}."


def explore_spectrum() -> Interactive:
    for kind in TEAMS:
        spectrum(kind)  # Fit everything now, so that no move of a control has to wait.
    return explore(
        _draw_spectrum,
        panels=2,
        description="Left: the diagonal entries of one team's twenty matrices, fitted against true; perfect "
        "estimates would lie on the dashed line. Right: the error of all entries, averaged over ten teams.",
        strength=widgets.SelectionSlider(
            options=[(f"{s:g}", s) for s in STRENGTHS],
            value=10,
            description="Strength, s",
            layout={"width": "27em", "max_width": "100%"},
        ),
        kind=choice("The judges are", list(TEAMS), "somewhat different"),
    )


def _draw_spectrum(axes: Any, strength: float, kind: str) -> str:
    entries, curve = axes
    (truth, fitted, error), at = spectrum(kind), STRENGTHS.index(strength)
    true, estimated = (100 * np.einsum("jkk->jk", theta).ravel() for theta in (truth[0], fitted[at, 0]))
    entries.plot([0, 100], [0, 100], **theme.line(theme.TRUTH), linewidth=1.2)
    entries.plot(true, estimated, **theme.points(LOOKS["Hybrid"]), markersize=4, alpha=0.7)
    theme.label(entries, "True chance of a right answer (%)", "Fitted chance (%)", xlim=(-3, 103), ylim=(-3, 103))
    curve.plot(error, **theme.line(LOOKS["Hybrid"]))
    curve.plot(at, error[at], **theme.points(LOOKS["Hybrid"]), markersize=9)
    curve.set_xticks([0, 2, 4, 6, 8], ["0\nDawid-Skene", "1", "10", "100", "1,000\n≈ Single"])
    curve.set_yticks([0, 5, 10, 15, 20])
    theme.label(curve, "Strength, s", "Parameter error (points)", xlim=(-0.4, 8.6), ylim=(0, 20))
    return f"For {kind} judges, strength {strength:g} gives a parameter error of {error[at]:.1f} points."


# Figures


def plot_judges(matrices: Array, name: str) -> None:
    figure, panels = plt.subplots(1, 3, figsize=(7.4, 2.7), sharey=True)
    figure.suptitle(f"{name} (% of each row)", x=0.01, ha="left", fontsize=11)
    for ax, judge, theta in zip(panels, NAMES, matrices, strict=True):
        theme.heat_map(ax, 100 * theta, CLASSES, CLASSES, ".0f", top=100)
        ax.set_xticks(range(3), CLASSES, rotation=0, ha="center")
        theme.label(ax, "Answer", "Truth" if ax is panels[0] else "", judge)
    caught = ", ".join(f"{judge} {theta[0, 0]:.0%}" for judge, theta in zip(NAMES, matrices, strict=True))
    describe(f"{name}: three confusion matrices. Urgent messages called urgent: {caught}.")


def plot_contest(results: pd.DataFrame) -> None:
    """`results` has a row for each fit, with its `items`, `method`, `accuracy` and `error`."""
    labels, parameters = plt.subplots(1, 2, figsize=(7.6, 3.7))[1]
    sizes = sorted(set(results["items"]))
    for ax, column in [(labels, "accuracy"), (parameters, "error")]:
        for place, method in enumerate(results.method.unique()):
            by_size = (100 * results[results.method == method].set_index("items")[column]).groupby("items")
            mean, margin = by_size.mean(), 2 * by_size.sem()
            # A small step sideways keeps one method's bars off another's.
            beside, name = mean.index * 1.07 ** (place - 1.5), method if ax is labels else None
            ax.plot(beside, mean, **LOOKS[method], label=name)
            ax.vlines(beside, mean - margin, mean + margin, color=LOOKS[method]["color"], linewidth=1.2)
        ax.set_xscale("log")
        ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
        ax.minorticks_off()
    prior_alone = 100 * np.abs((1 + 3 * np.eye(3)) / 6 - JUDGES).mean()
    for ax, level, text, shift in [
        (labels, 100 * SHARES[2], "always “routine”", -1.3),
        (parameters, prior_alone, "the prior alone", 1.0),
    ]:
        ax.axhline(level, color=theme.GREY, linewidth=1.2, zorder=0)
        ax.text(sizes[-1], level + shift, text, ha="right", fontsize=9)
    theme.label(labels, "Messages", "Right labels (%)", "Label recovery")
    theme.label(parameters, "Messages", "Mean absolute error (points)", "Parameter error", ylim=(0, None))
    labels.figure.legend(loc="outside lower center", ncols=4)
    describe(
        "Means, with bars of two standard errors. Dawid-Skene starts below the vote and ends above it, level with "
        "Hybrid, which is never below it. Single's parameter error levels off while the other two keep falling."
    )


# Exercises


def _by_row(counts: Array) -> Array:
    return counts / counts.sum(axis=-1, keepdims=True)


def _shared_matrix(q: Array, votes: Array) -> Array:
    return _by_row(q.T @ votes)


def _some_items(rng: np.random.Generator) -> tuple[Array, Array]:
    classes = int(rng.integers(2, 4))
    q = (1 + rng.multinomial(10 - classes, np.full(classes, 1 / classes), 5)) / 10
    return q, rng.integers(1, 5, (5, classes))


shared_matrix = Exercise(
    "11",
    "shared_matrix",
    reference=_shared_matrix,
    inputs=_some_items,
    examples=[(np.array([[1, 0], [0.4, 0.6], [0, 1]]), np.array([[3, 0], [2, 1], [1, 4]]))],
    hints=[
        "Sum $N_{jkl} = \\sum_i q_{ik} n_{ijl}$ over the judges. Which factor depends on $j$, and what is its sum?",
        "The pooled count for truth $k$ and answer $l$ is the sum over items of `q[i, k] * votes[i, l]`.",
        "That table is `q.T @ votes`. Divide it by its `.sum(axis=1, keepdims=True)`.",
    ],
    mistakes=[
        Mistake(lambda q, votes: q.T @ votes, "Those are the pooled counts. Now make each row sum to 1."),
        Mistake(lambda q, votes: _shared_matrix(q, votes).T, "That is the transpose. The truth picks the row."),
        Mistake(
            lambda q, votes: q.T @ votes / (3 * q.sum(axis=0)[:, None]),
            "Not every item has three votes. Divide each row by its own total.",
        ),
        Mistake(lambda q, votes: _by_row(votes.T @ q), "Your rows are answers. The truth picks the row."),
        Mistake(
            lambda q, votes: q.T @ votes / (q.T @ votes).sum(axis=0),
            "Your columns sum to 1. It is each row, the answers given to one true class, that should.",
        ),
        Mistake(
            lambda q, votes: q.T @ votes / (q.T @ votes).sum(axis=1),
            "The row totals were spread along the wrong axis. Sum with `keepdims=True`.",
        ),
        Mistake(
            lambda q, votes: q.T @ votes / q.sum(axis=0)[:, None],
            "You divided by the number of items in each class. Each item has several answers, so divide by those.",
        ),
    ],
)


def _pulled_matrices(N: Array, M: Array, s: float) -> Array:
    return _by_row(N + s * M)


def _some_counts(rng: np.random.Generator) -> tuple[Array, Array, int]:
    M = (1 + rng.multinomial(7, np.full(3, 1 / 3), 3)) / 10
    return rng.integers(1, 9, (2, 3, 3)), M, int(rng.integers(2, 12))


_TWO_CLASSES = np.array([[0.7, 0.3], [0.2, 0.8]])

pulled_matrices = Exercise(
    "11",
    "pulled_matrices",
    reference=_pulled_matrices,
    inputs=_some_counts,
    examples=[(np.array([[[1, 4], [3, 27]]]), _TWO_CLASSES, 10), (np.array([[[0, 0], [2, 6]]]), _TWO_CLASSES, 4)],
    hints=[
        "Every judge gets the same imaginary answers. How many go to row $k$, and how are they shared out?",
        "The imaginary counts are `s * M`, and numpy will add that one table to every judge's.",
        "Divide `N + s * M` by its sum over the last axis, the answers, using `keepdims=True`.",
    ],
    mistakes=[
        Mistake(lambda N, M, s: N + s * M, "Those are the counts, real and imaginary. Make each row sum to 1."),
        Mistake(lambda N, M, s: _by_row(N + M), "You added one imaginary answer to each row. There should be `s`."),
        Mistake(lambda N, M, s: _by_row(N + s), "You added `s` to every cell. Share it out in the proportions of `M`."),
        Mistake(
            lambda N, M, s: (N + s * M) / (N + s * M).sum(axis=1, keepdims=True),
            "Axis 0 is the judge and axis 1 the truth. The probabilities sum to 1 over axis 2, the answer.",
        ),
        Mistake(
            lambda N, M, s: (N + s * M) / N.sum(axis=2, keepdims=True),
            "The imaginary answers belong in the denominator too.",
        ),
    ],
)


def _evidence(given: Array, prior: Array) -> float:
    after = prior + np.bincount(given, minlength=len(prior))
    return float(np.exp((gammaln(after) - gammaln(prior)).sum() + gammaln(prior.sum()) - gammaln(after.sum())))


def _counted_too_soon(given: Array, prior: Array) -> float:
    counts = prior + np.eye(len(prior))[given].cumsum(axis=0)
    return float(_by_row(counts)[np.arange(len(given)), given].prod())


def _close_in_ratio(expected: Any, got: Any) -> bool:
    return close(1.0, np.asarray(got, dtype=float) / expected)


evidence = Exercise(
    "11",
    "evidence",
    reference=_evidence,
    inputs=lambda rng: (rng.integers(3, size=4), rng.integers(1, 12, 3) / 2),
    examples=[(np.array([0, 0]), np.array([1.0, 1.0])), (np.array([2, 0, 2]), np.array([4.0, 1.0, 1.0]))],
    same=_close_in_ratio,
    hints=[
        "A sequence's chance is that of its first answer, times that of the second given the first, and so on.",
        "The chance of the next answer is the posterior mean: its count so far, imaginary and real, over the total.",
        "Copy `prior`. For each answer, multiply by `counts[answer] / counts.sum()`, and then add 1 to that count.",
    ],
    mistakes=[
        Mistake(
            lambda given, prior: _by_row(prior)[given].prod(),
            "You predicted every answer from the prior alone. Each answer teaches you something about the next.",
        ),
        Mistake(_counted_too_soon, "Each answer helped to predict itself. Take its chance first, and count it after."),
        Mistake(lambda given, prior: np.log(_evidence(given, prior)), "That is the logarithm. Return the probability."),
    ],
)


def _variances(chains: Array, ddof: int = 0) -> tuple[float, float]:
    return chains.var(axis=1, ddof=ddof).mean(), chains.mean(axis=1).var(ddof=ddof)


def _r_hat(chains: Array) -> float:
    within, between = _variances(chains)
    return float(np.sqrt(1 + between / within))


r_hat = Exercise(
    "11",
    "r_hat",
    reference=_r_hat,
    inputs=lambda rng: ((rng.random((3, 5)) / 2 + rng.random((3, 1)) / 2).round(2),),
    examples=[(np.array([[0.1, 0.3, 0.2], [0.7, 0.9, 0.5]]),)],
    hints=[
        "You need two variances: one of all the draws together, and one for a typical chain on its own.",
        "A chain is a row, so `chains.var(axis=1)` has one variance for each chain.",
        "Divide `chains.var()` by the mean of those, and take the square root.",
    ],
    mistakes=[
        Mistake(lambda chains: _r_hat(chains) ** 2, "That is the ratio of the variances. Take its square root."),
        Mistake(lambda chains: _r_hat(chains.T), "You took the columns for the chains. Each chain is a row."),
        Mistake(
            lambda chains: chains.std() / chains.std(axis=1).mean(),
            "You averaged the chains' standard deviations. Average their variances, and take the root last.",
        ),
        Mistake(lambda chains: 1 / _r_hat(chains), "The ratio is upside down: disagreement should make it large."),
        Mistake(
            lambda chains: np.sqrt(_r_hat(chains) ** 2 - 1),
            "You used the variance of the chains' means. Use the variance of all the draws together.",
        ),
        Mistake(
            lambda chains: np.sqrt(chains.var(ddof=1) / _variances(chains, ddof=1)[0]),
            "Nearly: here the variances are numpy's default ones, without `ddof=1`.",
        ),
    ],
)

# Questions

more_judges = Question(
    "A project buys 3,000 labels on five classes. It could have 10 judges give 300 each, or 100 judges give 30 each. "
    "How many labels are there for each free entry of Dawid-Skene's matrices?",
    "15 with ten judges, and 1.5 with a hundred",
    "Each judge brings $5 \\times 4 = 20$ free entries, so there are 200 or 2,000. Spreading the same work over more "
    "people adds unknowns without adding data.",
    {
        "150 either way": "That would be so if everyone shared one matrix. Here each judge brings a new one.",
        "12 with ten judges, and 1.2 with a hundred": "That counts all 25 entries. A row sums to 1, so its last "
        "entry is not free.",
    },
)

infinite_strength = Question(
    "Under the diagonal prior, what happens to the fitted matrices as $\\lambda$ grows without limit?",
    "Every judge is taken to be nearly perfect.",
    "The imaginary answers swamp the real ones, and nearly all of them are right, so each matrix tends to the "
    "identity. A strong prior pulls towards its own centre, whether or not the judges are there.",
    {
        "They all become SingleConfusion's matrix.": "They do become alike, but SingleConfusion's matrix is fitted to "
        "the data, and this prior's centre never looks at the data.",
        "They become Dawid-Skene's.": "That is the other end, where the prior adds nothing to the counts.",
    },
)

what_r_hat_shows = Question(
    "Four chains give $\\hat R = 1.00$, and one entry's 95% interval runs from 20% to 95%. What would narrow it?",
    "More labelled items from that row's class.",
    "The chains agree, so the width is a faithful report of how little the data say. Only more data, or a stronger "
    "assumption, can change it.",
    {
        "Ten times as many draws.": "More draws locate the two ends more exactly. They do not move them together.",
        "More chains.": "More chains are a better check on the sampler, but they all sample the same posterior.",
    },
)
