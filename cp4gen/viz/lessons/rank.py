"""The threshold by hand: why n + 1, what the plain quantile loses, and when no score will do."""

import numpy as np

from cp4gen.calibrate.ranks import cases_needed, conformal_rank, conformal_threshold
from cp4gen.core.arrays import Floats
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.marks import heading
from cp4gen.viz.figures.theme import percent
from cp4gen.viz.lessons.drawing import axis, dots, label, line, with_chart
from cp4gen.viz.lessons.lesson import Control, Lesson, Scene, Setup

GUESSES = "A lower one", "The second largest", "The largest", "None is large enough"
_SIZES, _REDRAWS = range(5, 40), 1500


def run(seed: int, n: int, alpha: float) -> Scene:
    setup = Setup("gaussian", seed, cases=4000, k=1, alpha=alpha)
    population = setup.all_scores()
    scores, rank = _clearest(population, n, alpha), conformal_rank(n, alpha)
    threshold, plain = conformal_threshold(scores, alpha), float(np.quantile(scores, 1 - alpha))
    ours, theirs = _mean_coverages(population, alpha, seed)
    here, blue = _SIZES.index(n), theme.method_colour("CP4Gen")

    ranks, top = np.arange(1, n + 2), scores[-1] + 0.18 * np.ptp(scores)
    floor = scores[0] - 0.08 * np.ptp(scores)
    base = [
        line(ranks[:-1, None], np.c_[[floor] * n, scores], theme.MUTED, width=1),
        dots(ranks[:-1], scores, blue, size=11),
        dots([n + 1], [top], theme.MUTED, size=11, symbol="circle-open"),
    ]
    notes = [heading(f"{n} calibration scores, sorted"), label(n + 1, top, "∞", yanchor="bottom", yshift=6)]
    step = 1 + n // 13  # more than 13 labels touch on a phone
    ticks = {"tickvals": ranks[::-step], "showgrid": False, "tickangle": 0}
    axes = {
        "xaxis": axis("rank", [0.3, n + 1.7], domain=[0, 0.58], **ticks),
        "yaxis": axis("score", [floor, top + 0.1 * np.ptp(scores)]),
    }
    cut = min(threshold, top)
    marks = [
        line([0, n + 2], [cut, cut], blue, width=2),
        line([0, n + 2], [plain, plain], theme.MISSED, width=2, dash="dash"),
        dots([rank], [cut], blue, size=22, symbol="circle-open"),
    ]
    words = [
        label(0.6, cut, f"threshold: rank {rank}", blue, xanchor="left", yanchor="bottom"),
        label(0.6, plain, "plain quantile", theme.MISSED, xanchor="left", yanchor="top"),
    ]
    target = line([4, 40], [1 - alpha] * 2, theme.INK, "target", 1.2)
    curves = [
        line(_SIZES, ours, blue, "by rank"),
        line(_SIZES, theirs, theme.MISSED, "plain quantile", dash="dash"),
        dots([n, n], [ours[here], theirs[here]], theme.INK, size=9),
    ]
    chart = axis("calibration cases n", [4, 40]), axis("", [0.8 - alpha, 1.01], tickformat=".0%")
    if rank > n:
        lesson = (
            f"A new score beats all {n} with chance 1 in {n + 1}, which is more than α. Only the whole space "
            f"keeps the guarantee, until there are {cases_needed(alpha)} cases."
        )
    else:
        lesson = (
            f"A new score is equally likely to take any of {n + 1} ranks, so rank {rank} covers "
            f"{rank}/{n + 1} = {percent(rank / (n + 1))}."
        )
    asking = theme.figure(base, annotations=notes, **axes)
    answered = theme.figure(base + marks, annotations=notes + words, **axes)
    cases = next(c for c in range(10, 120) if round(0.6 * c) - round(0.2 * c) == n)
    return Scene(
        with_chart(asking, 0.68, "Mean coverage", [target], *chart),
        with_chart(answered, 0.68, "Mean coverage", [target, *curves], *chart),
        GUESSES[max(0, rank - n + 2)],
        f"{lesson} The plain quantile covers only {percent(theirs[here])}, over {_REDRAWS:,} calibrations.",
        {
            "rank": rank,
            "threshold": threshold,
            "gap": (cut - plain) / (top - floor),
            "by_rank": ours[here],
            "plain": theirs[here],
        },
        Setup("gaussian", seed, cases=cases, k=1, alpha=alpha),
    )


def _clearest(population: Floats, n: int, alpha: float) -> Floats:
    """Of ten calibrations, the sorted scores of that in which the two rules' lines lie furthest apart."""
    rows = np.sort(population[: 10 * n].reshape(10, n))
    gaps = rows[:, min(conformal_rank(n, alpha), n) - 1] - np.quantile(rows, 1 - alpha, axis=1)
    return np.asarray(rows[np.argmax(gaps / np.ptp(rows, axis=1))])


def _mean_coverages(population: Floats, alpha: float, seed: int) -> tuple[list[float], list[float]]:
    """For each n, the share of the population under each rule's threshold, over many calibrations."""
    draws = np.random.default_rng(seed).choice(population, (_REDRAWS, _SIZES[-1]))
    ordered = np.sort(population)
    ours: list[float] = []
    theirs: list[float] = []
    for n in _SIZES:
        rows = np.sort(np.c_[draws[:, :n], np.full(_REDRAWS, np.inf)])
        plain = np.quantile(rows[:, :n], 1 - alpha, axis=1)
        for found, thresholds in (ours, rows[:, conformal_rank(n, alpha) - 1]), (theirs, plain):
            found.append(float(np.searchsorted(ordered, thresholds, side="right").mean() / len(ordered)))
    return ours, theirs


LESSON = Lesson(
    "The threshold by hand",
    "Where do we draw the line?",
    "Score some past cases and sort them. We want a threshold that a new case's score stays under "
    "with probability 1 − α. Then try 8 cases.",
    [
        Control("n", "Calibration cases n", _SIZES, 19),
        Control("alpha", "Miss rate α", [0.05, 0.1, 0.2, 0.3], 0.1),
    ],
    "Which score is the threshold?",
    GUESSES,
    run,
    r"q = s_{(r)}, \quad r = \lceil (n+1)(1-\alpha) \rceil, \qquad "
    r"P(s_{\text{new}} \le q) \ge \frac{r}{n+1} \ge 1-\alpha",
    """
predictor = cp4gen.SplitConformal(cp4gen.CP4Gen(k=1), 0.1).conformalize(cp4gen.generate("gaussian", 19))
print(sorted(predictor.scores)[18 - 1], predictor.threshold)
""",
)
