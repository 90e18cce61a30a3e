"""Lesson 06, the unified scale: its figures, widgets, exercises and questions."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_ndtr, ndtr

from opinionlab import pairwise, ratings, theme
from opinionlab.arrays import Array
from opinionlab.course.shared import plot_recovery as plot_recovery
from opinionlab.notebook import Exercise, Interactive, Mistake, Question, close, describe, explore, slider

S, SIGMA = pairwise.SIGMA_DIFFERENCE, pairwise.SIGMA_LOOK
Studies: TypeAlias = Sequence[tuple[Array, Array]]

# The two simulated laboratories

NAMES = ["Autumn", "Bridge", "City", "Dance", "Eagle", "Ferry", "Garden", "Harbour", "Island"]
TRUTH = pd.Series([3.0, 2.2, 1.4, 0.8, 0.2, -0.6, -1.4, -2.2, -3.4], NAMES)
LINES = pd.DataFrame({"a": [0.7, 0.4], "b": [2.0, 3.45], "c": [1.0, 1.5]}, ["studio", "mobile"])
CLIPS = {"studio": NAMES[:5], "mobile": ["City", *NAMES[5:]]}
PAIRS = list(zip(NAMES[:-2], NAMES[2:], strict=True))


def two_laboratories(rng: int = 12) -> tuple[pairwise.Votes, ratings.Ratings]:
    """Thirty votes on each of seven pairs, and each laboratory's 24 ratings of its five clips."""
    generator = np.random.default_rng(rng)
    panels = {
        name: ratings.simulate(TRUTH[CLIPS[name]], 24, a=a, b=b, c=c, rng=generator)
        for name, a, b, c in LINES.itertuples()
    }
    return pairwise.simulate(TRUTH, 30, PAIRS, rng=generator), ratings.combine(panels)


def mean_ratings(rated: ratings.Ratings) -> pd.DataFrame:
    """Studies by items, with NaN where a study did not rate an item."""
    return rated.to_frame().pivot_table("rating", "study", "item").loc[rated.studies]


def as_arrays(votes: pairwise.Votes, rated: ratings.Ratings) -> tuple[Array, Studies]:
    """The count matrix, and for each study every rating's item number and value."""
    number = votes.items.get_indexer(rated.items)[rated.item]
    rows = [rated.study == code for code in range(len(rated.studies))]
    return votes.matrix.to_numpy(copy=True), [(number[own], rated.value[own]) for own in rows]


# Widgets

MOST_RATERS = 200


@cache
def _mean_noise() -> Array:
    """By study, panel size and item. A larger panel keeps the raters of a smaller one."""
    noise = np.random.default_rng(0).normal(0, 0.7, (2, MOST_RATERS, 10))
    return noise.cumsum(axis=1) / np.arange(1, MOST_RATERS + 1)[:, None]


def pooled_studies(lead: float, raters: int) -> tuple[Array, Array, Array]:
    """Two studies' true scores and mean ratings, and which pairs across them the means put in the wrong order."""
    place = np.linspace(-1, 1, 10)
    place = np.array([place + 1 / 18, place - 1 / 18])  # Interleaved, so that no two items are equal.
    q = 2 * place + np.array([[lead], [-lead]]) / 2
    means = 3 + 1.4 * place + _mean_noise()[:, raters - 1]
    return q, means, (q[0][:, None] > q[1]) != (means[0][:, None] > means[1])


def explore_pooling() -> Interactive:
    return explore(
        _draw_pooling,
        description="Mean rating against true score for two simulated studies of ten items. Each panel spreads "
        "its own items over the whole scale. Lines join the pairs that pooling puts in the wrong order.",
        lead=slider("Lead of study 1's items (JOD)", 0.0, 4.0, 2.5, 0.5),
        raters=slider("Raters in each study", 5, MOST_RATERS, 20, 5),
    )


def _draw_pooling(ax: Any, lead: float, raters: int) -> str:
    q, means, wrong = pooled_studies(lead, raters)
    first, second = np.nonzero(wrong)
    gaps = np.full(len(first), np.nan)
    x, y = (np.column_stack([v[0, first], v[1, second], gaps]).ravel() for v in (q, means))
    ax.plot(x, y, color=theme.GREY, linewidth=0.9)
    for k, role in enumerate(theme.SERIES[:2]):
        ax.plot(q[k], means[k], **theme.points(role))
    ax.text(q[0, -1] + 0.15, 4.4, "study 1", color=theme.BLUE)
    ax.text(q[1, 0] - 0.15, 1.4, "study 2", color=theme.RED, ha="right")
    title = f"{wrong.sum()} of the 100 pairs across the studies are in the wrong order"
    theme.label(ax, "True score (JOD)", "Mean rating", title, xlim=(-5.3, 5.3), ylim=(0.7, 5.3))
    return f"With a lead of {lead:.1f} JOD and {raters} raters, pooling reverses {wrong.sum()} pairs in 100."


WIDTHS = np.arange(1, 91) / 10


def _stretched(width: float) -> Array:
    """The true scores, with the mobile laboratory's clips stretched about City to span this many JOD."""
    own = TRUTH.index.isin(CLIPS["mobile"])
    return np.where(own, TRUTH["City"] + (TRUTH - TRUTH["City"]) * width / (TRUTH["City"] - TRUTH["Island"]), TRUTH)


@cache
def _mobile_ratings() -> tuple[Array, Array]:
    return as_arrays(*two_laboratories())[1][0]


@cache
def _terms_by_width() -> Array:
    """For each width: the ratings' log-likelihood, the prior, and the average vote on Eagle against Garden."""
    e, g = TRUTH.index.get_indexer(pd.Index(["Eagle", "Garden"]))
    share, rows = ndtr((TRUTH["Eagle"] - TRUTH["Garden"]) / S), []
    for q in map(_stretched, WIDTHS):
        z = (q[e] - q[g]) / S
        vote = share * log_ndtr(z) + (1 - share) * log_ndtr(-z)
        rows.append([_ratings_term(q, [_mobile_ratings()]), _prior_term(q), vote])
    return np.array(rows).T


def evidence_by_width(votes: int) -> tuple[Array, Array]:
    """The log-likelihood and the log-posterior at each of WIDTHS, each measured from its own peak."""
    rated, prior, vote = _terms_by_width()
    likelihood = rated + votes * vote
    return likelihood - likelihood.max(), likelihood + prior - (likelihood + prior).max()


def explore_one_link() -> Interactive:
    return explore(
        _draw_one_link,
        panels=2,
        description="Left: the mobile laboratory's mean ratings, with its clips stretched about City, and their best "
        "line. Right: the log-likelihood and log-posterior of every width. The upright line is the width chosen.",
        width=slider("Width (JOD)", 0.4, 9.0, 4.8, 0.2),
        votes=slider("Eagle–Garden votes", 0, 60, 0),
    )


def _draw_one_link(axes: Any, width: float, votes: int) -> str:
    line, hill = axes
    q, (item, m) = _stretched(width), _mobile_ratings()
    a, b, c = _best_line(q, item, m)
    own = np.unique(item)
    line.plot(q[own], a * q[own] + b, **theme.line(theme.MODEL), linewidth=1.2)
    line.plot(q[own], [m[item == i].mean() for i in own], **theme.points(theme.MODEL))
    line.text(TRUTH["City"], 4.1, "City", ha="center")
    theme.label(line, "Score (JOD)", "Mean rating", f"a = {a:.2f}, c = {c:.2f}", xlim=(-8, 2.5), ylim=(1.5, 4.5))
    likelihood, posterior = evidence_by_width(votes)
    best = WIDTHS[posterior.argmax()]
    hill.plot(WIDTHS, likelihood, **theme.line(theme.MODEL))
    hill.plot(WIDTHS, posterior, **theme.line(theme.RIVAL))
    hill.axvline(width, ymax=0.85, color=theme.GREY, linewidth=1)
    for left, name, role in [(0.2, "likelihood", theme.MODEL), (4.8, "posterior", theme.RIVAL)]:  # A cheap legend.
        hill.plot([left, left + 1.1], [0.7, 0.7], **theme.line(role))
        hill.text(left + 1.3, 0.7, name, va="center")
    peak = "the narrowest" if best == WIDTHS[0] else f"{best:.1f} JOD"
    theme.label(hill, "Width (JOD)", "Log, from its peak", f"Best width: {peak}", xlim=(0, 9), ylim=(-5, 1.1))
    return f"At a width of {width:.1f} JOD, a = {a:.2f} and c = {c:.2f}. With {votes} votes the best width is {peak}."


RATING_SECONDS = 5


def explore_protocols() -> Interactive:
    return explore(
        _draw_protocols,
        description="Information about the scores from one minute of voting, by the gap within a pair, and from one "
        "minute of rating, at an assumed 5 seconds a rating. Votes do better in the hatched area.",
        c=slider("Noise of a rating, c", 1.0, 3.0, 2.0, 0.1),
        seconds=slider("Seconds per vote (assumed)", 4, 15, 10),
    )


def _draw_protocols(ax: Any, c: float, seconds: int) -> str:
    gaps = np.linspace(0, 5, 251)
    voting, rating = 60 / seconds * 2 * _vote_information(gaps), 60 / RATING_SECONDS / (c * SIGMA) ** 2
    ahead = voting > rating
    ax.plot(gaps, voting, **theme.line(theme.MODEL))
    ax.axhline(rating, **theme.line(theme.RIVAL))
    ax.fill_between(gaps, rating, voting, where=ahead, facecolor=theme.SKY, edgecolor=theme.BLUE, hatch="//", lw=0)
    ax.text(-0.06, voting[0], "votes", color=theme.BLUE, ha="right", va="center", backgroundcolor="white")
    ax.text(4.95, rating + 0.3, "ratings", color=theme.RED, ha="right")
    verdict = f"Votes win on gaps under {gaps[ahead].max():.1f} JOD" if ahead.any() else "Ratings win at every gap"
    theme.label(ax, "Gap within a pair (JOD)", "Information per minute (1/JOD²)", verdict, xlim=(-0.5, 5), ylim=(0, 12))
    return f"With c = {c:.1f} and {seconds} seconds a vote: {verdict[0].lower()}{verdict[1:]}."


# Figures


def name_clips(ax: Any, scores: pd.Series, rated: ratings.Ratings) -> None:
    """Write each clip's name beside its point on the library's plot of the lines."""
    for _, means in mean_ratings(rated).iterrows():
        for clip, mean in means.dropna().to_dict().items():
            ax.annotate(clip, (scores[clip], mean), (-5, 6), textcoords="offset points", ha="right")
    ax.margins(0.12, 0.1)
    describe("Each laboratory's mean ratings lie along its own line. Eagle is right of Ferry, though rated lower.")


# Exercises


def _log_density(residual: Array, sd: float) -> Array:
    return -np.log(sd * np.sqrt(2 * np.pi)) - residual**2 / (2 * sd**2)


def _rating_log_likelihood(q: Array, item: Array, m: Array, a: float, b: float, c: float) -> float:
    return _log_density(m - a * q[item] - b, abs(a) * c * SIGMA).sum()


def _some_ratings(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    q, item = rng.permutation(np.arange(-1.5, 2)) + rng.integers(-3, 4, 4) / 10, np.array([0, 0, 1, 3, 3, 3])
    return q, item, (3 + rng.choice([-0.7, 0.7]) * q[item] + rng.normal(0, 0.4, 6)).round(1)


_SMALL = np.array([0.0, 1.0, 2.0]), np.array([0, 0, 2, 2])

rating_log_likelihood = Exercise(
    "06",
    "rating_log_likelihood",
    reference=_rating_log_likelihood,
    inputs=lambda rng: (*_some_ratings(rng), *(rng.integers([3, 20, 5], [9, 40, 20]) / 10)),
    examples=[(*_SMALL, np.array([1.0, 3, 3, 4]), 0.5, 2.0, 1.5), (*_SMALL, np.array([4.0, 3, 3, 1]), -0.5, 3.0, 1.5)],
    same=partial(close, tolerance=1e-3),
    hints=[
        "`q[item]` gives every rating the score of its own item. What are that rating's mean and standard deviation?",
        "`norm.logpdf(m, mean, sd)` takes a standard deviation, which must be positive even when $a$ is not.",
        "The mean is `a * q[item] + b` and the standard deviation is `abs(a) * c * sigma`. Sum the log-densities.",
    ],
    mistakes=[
        Mistake(
            lambda q, i, m, a, b, c: _log_density(m - a * q[i] - b, a * c * SIGMA).sum(),
            "This fails when lower is better: a negative $a$ makes a negative standard deviation. Use `abs(a)`.",
        ),
        Mistake(
            lambda q, i, m, a, b, c: _rating_log_likelihood(q, i, m, a, b, c / abs(a)),
            "$c\\sigma$ is the noise in JOD. The ratings are in points, so the slope must convert it.",
        ),
        Mistake(
            lambda q, i, m, a, b, c: _rating_log_likelihood(q, i, m, a, b, c * np.sqrt(2)),
            "You used `s`, the noise of a difference of two looks. A rating is one look, so use `sigma`.",
        ),
        Mistake(
            lambda q, i, m, a, b, c: _log_density(m - a * q[i] - b, (a * c * SIGMA) ** 2).sum(),
            "You passed the variance where the standard deviation belongs.",
        ),
        Mistake(
            lambda q, i, m, a, b, c: -(((m - a * q[i] - b) / (a * c * SIGMA)) ** 2).sum() / 2,
            "Keep the logarithm in front of the square. Without it, infinite noise would explain the ratings best.",
        ),
    ],
)


def _best_line(q: Array, item: Array, m: Array) -> tuple[float, float, float]:
    x = q[item] - q[item].mean()
    a = x @ m / (x @ x)
    b = m.mean() - a * q[item].mean()
    return a, b, np.std(m - a * x) / (abs(a) * SIGMA)


def _with_c_times(factor: Any) -> Any:
    """`best_line` with c wrong by `factor(a, number of ratings)`."""

    def wrong(q: Array, item: Array, m: Array) -> tuple[float, float, float]:
        a, b, c = _best_line(q, item, m)
        return a, b, c * factor(a, len(m))

    return wrong


best_line = Exercise(
    "06",
    "best_line",
    reference=_best_line,
    inputs=_some_ratings,
    examples=[(*_SMALL, np.array([1.0, 2, 4, 5])), (*_SMALL, np.array([5.0, 4, 2, 1]))],
    same=partial(close, tolerance=1e-3),
    hints=[
        "Fit the line to all the ratings, each against its own item's score, and find the residuals.",
        "The derivative is $-n/(2V) + \\sum r^2/(2V^2)$. Where is it zero? Then solve $V = (a c \\sigma)^2$ for $c$.",
        "After `a, b = np.polyfit(q[item], m, 1)`, $V$ is the mean squared residual and "
        "$c = \\sqrt{V} / (|a| \\sigma)$.",
    ],
    mistakes=[
        Mistake(_with_c_times(lambda a, n: abs(a) * SIGMA), "That is the noise in rating points. Convert it to $c$."),
        Mistake(_with_c_times(lambda a, n: SIGMA), "That is the noise in JOD. $c$ measures it in units of `sigma`."),
        Mistake(_with_c_times(lambda a, n: abs(a)), "The residuals are in rating points. Divide by $|a|$ as well."),
        Mistake(_with_c_times(lambda a, n: np.sign(a)), "A negative slope made your $c$ negative. Use `abs(a)`."),
        Mistake(_with_c_times(lambda a, n: np.sqrt(n / (n - 1))), "The best $V$ has divisor $n$, not $n - 1$."),
    ],
)


def _votes_term(q: Array, C: Array) -> float:
    return (C * log_ndtr((q[:, None] - q) / S)).sum()


def _ratings_term(q: Array, studies: Studies) -> float:
    return sum(_rating_log_likelihood(q, item, m, *_best_line(q, item, m)) for item, m in studies)


def _prior_term(q: Array) -> float:
    return -q.var() / (2 * SIGMA**2)


def _log_posterior(q: Array, C: Array, studies: Studies) -> float:
    return _votes_term(q, C) + _ratings_term(q, studies) + _prior_term(q)


def _pooled(studies: Studies) -> tuple[Array, Array]:
    return np.concatenate([item for item, _ in studies]), np.concatenate([m for _, m in studies])


def _small_experiment(rng: np.random.Generator) -> tuple[Array, Studies]:
    q, wins = np.array([1.2, 0.4, -0.4, -1.2]), np.triu(rng.integers(13, 18, (4, 4)), 1)
    items = [np.repeat([0, 1, 2], 3), np.repeat([1, 2, 3], 3)]
    return wins + np.tril(20 - wins.T, -1), [
        (item, (b + q[item] + rng.normal(0, 0.3, 9)).round(1)) for b, item in zip((2.6, 3.2), items, strict=True)
    ]


log_posterior = Exercise(
    "06",
    "log_posterior",
    reference=_log_posterior,
    inputs=lambda rng: (np.array([4, 3, 2, 1]) + rng.integers(-4, 5, 4) / 10, *_small_experiment(rng)),
    same=partial(close, tolerance=1e-4),
    hints=[
        "There are three parts: the votes, a sum over the studies, and the prior. Compute each and add them.",
        "The votes' part is `(C * norm.logcdf((q[:, None] - q) / s)).sum()`. Each study needs its own `best_line`.",
        "For each `item, m` in `studies`, add `rating_log_likelihood(q, item, m, *best_line(q, item, m))`. "
        "Then subtract `((q - q.mean()) ** 2).sum() / (2 * len(q) * sigma**2)`.",
    ],
    mistakes=[
        Mistake(lambda q, C, st: _log_posterior(q, C, st) - _prior_term(q), "The prior is missing."),
        Mistake(lambda q, C, st: -_log_posterior(q, C, st), "The sign is reversed. Better scores should give more."),
        Mistake(
            lambda q, C, st: _log_posterior(q, C, [_pooled(st)]),
            "You fitted one line to all the ratings, which is pooling. Each study has its own.",
        ),
        Mistake(lambda q, C, st: _log_posterior(q, 2 * C, st), "Each vote counts twice. `C` already holds the losses."),
        Mistake(
            lambda q, C, st: _log_posterior(q, C, st) + (len(q) - 1) * _prior_term(q),
            "Your prior is too narrow. Its variance is $N\\sigma^2$, with $N$ the number of items.",
        ),
        Mistake(
            lambda q, C, st: _log_posterior(q, C, st) - q.mean() ** 2 / (2 * SIGMA**2),
            "Your prior pulls the scores towards zero. It should pull them towards their own mean.",
        ),
        Mistake(
            lambda q, C, st: _log_posterior(q * np.sqrt(2), C, st) - _prior_term(q),
            "A vote is a difference of two looks, so its gap is divided by `s`, not by `sigma`.",
        ),
    ],
)


def _pooled_means(studies: Studies) -> Array:
    item, m = _pooled(studies)
    return np.bincount(item, m) / np.bincount(item)


def _merge(C: Array, studies: Studies) -> Array:
    q = minimize(lambda q: -_log_posterior(q, C, studies), _pooled_means(studies)).x
    return q - q.mean()


def _from_equal_scores(C: Array, studies: Studies) -> Array:
    """Fails as `np.polyfit` does when every score is zero, without the lines that LAPACK prints."""
    raise np.linalg.LinAlgError


merge = Exercise(
    "06",
    "merge",
    reference=_merge,
    inputs=_small_experiment,
    same=partial(close, tolerance=5e-3),
    hints=[
        "`minimize` goes downhill, so hand it a function of `q` alone that is lowest where the posterior is highest.",
        "With all scores equal, no line can be fitted. The mean of each item's ratings, over all studies, is a start.",
        "Join the studies' arrays with `np.concatenate`; `np.bincount(item, m) / np.bincount(item)` is the start. "
        "Minimise `lambda q: -log_posterior(q, C, studies)`, take `.x`, and subtract its mean.",
    ],
    mistakes=[
        Mistake(
            lambda C, st: _merge(C, st) + _pooled_means(st).mean(),
            "The gaps are right, but the mean is still where it started. Move it to zero.",
        ),
        Mistake(
            lambda C, st: _pooled_means(st) - _pooled_means(st).mean(),
            "Those are the pooled means. Climb from them, and return the optimiser's `.x`.",
        ),
        Mistake(
            lambda C, st: np.zeros(len(C)),
            "The climb never left zero. With all scores equal no line can be fitted, so start from unequal scores.",
        ),
        Mistake(
            _from_equal_scores,
            "`np.polyfit` could not fit a line, as happens when all the scores are zero. Start from unequal scores.",
        ),
    ],
)


def _vote_information(gap: Any) -> Any:
    z = gap / S
    return np.exp(-(z**2)) / (2 * np.pi * S**2 * ndtr(z) * ndtr(-z))


def _break_even(gap: Any, vote_seconds: float, rating_seconds: float) -> Any:
    return np.sqrt(vote_seconds / (rating_seconds * 2 * _vote_information(gap))) / SIGMA


break_even = Exercise(
    "06",
    "break_even",
    reference=_break_even,
    inputs=lambda rng: (rng.integers(0, 40) / 10, int(rng.integers(8, 20)), int(rng.integers(3, 8))),
    examples=[(0.0, 5, 5), (2.0, 10, 5)],
    same=partial(close, tolerance=1e-3),
    hints=[
        "Write down each protocol's information per second. Remember how many items one vote informs.",
        "Set $2 I(d)$ over `vote_seconds` equal to $1 / (c^2 \\sigma^2)$ over `rating_seconds`, and solve for $c$.",
        "With `p = norm.cdf(gap / s)`, $I$ is `(norm.pdf(gap / s) / s) ** 2 / (p * (1 - p))`, and "
        "$c^2$ is `vote_seconds / (2 * I * sigma**2 * rating_seconds)`.",
    ],
    mistakes=[
        Mistake(lambda d, v, r: _break_even(d, v, r) * np.sqrt(2), "A vote informs two items, so it brings $2 I(d)$."),
        Mistake(lambda d, v, r: _break_even(d, v, r) ** 2, "That is $c^2$. Take the square root."),
        Mistake(
            lambda d, v, r: _break_even(d, r, v),
            "The times are swapped. The slower a vote is, the noisier a rating can afford to be.",
        ),
        Mistake(lambda d, v, r: _break_even(d, 1, 1), "That is per judgement. Divide each side by its seconds."),
        Mistake(lambda d, v, r: _break_even(d, v, r) * SIGMA, "That is $c\\sigma$, in JOD. Divide by `sigma`."),
    ],
)

# Questions

standardising = Question(
    "A colleague converts each study's ratings to z-scores, with mean 0 and standard deviation 1, and then pools "
    "them. What does that assume?",
    "That the two sets of items have about the same average quality and the same spread.",
    "Standardising gives each study's average item a score of 0, whatever its quality. It suits two panels that "
    "rated the same items, and here it would erase the very difference that we want to measure.",
    {
        "Nothing, because it removes each study's origin and unit.": "It does remove them, but it takes the new origin "
        "and unit from the items, and the items differ.",
        "That the ratings are normally distributed.": "Any numbers can be standardised. Ask what score the average "
        "item of each study gets.",
    },
)

hundred_points = Question(
    "The studio multiplies all its ratings by 20, to report them out of 100. What happens to its a, b and c?",
    "a and b are multiplied by 20, and c is unchanged.",
    "The noise in points, $|a| c \\sigma$, grows twenty times because $a$ does. That is why the model is written "
    "this way: $c$ can be compared between studies, whatever their scales.",
    {
        "All three are multiplied by 20.": "Then the noise in points, $|a| c \\sigma$, would grow 400 times.",
        "Only a is multiplied by 20.": "$b$ is a rating too, the one that an item at 0 JOD gets.",
        "c shrinks, because the scale is finer.": "Relabelling answers after they were given cannot make them "
        "more precise.",
    },
)

more_raters = Question(
    "City is the mobile laboratory's only link. Which of these would reveal how many JOD its clips span?",
    "Thirty votes on its own clips Garden and Island.",
    "That measures one of its gaps in JOD, which fixes its slope, and City fixes its position. The second "
    "piece of evidence need not cross to the other study.",
    {
        "A thousand more ratings of its five clips.": "They would sharpen the spacing in points, and every width "
        "would still explain them equally well.",
        "A thousand more votes on City against Autumn.": "They would pin the point about which the study stretches, "
        "and say nothing of the stretch.",
        "A wider prior.": "A gentler pull still squeezes the clips together when nothing opposes it.",
    },
)
