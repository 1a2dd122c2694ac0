"""Intervals for each output as forecasters judge them, and the raw ensemble's own."""

import numpy as np
import pandas as pd

from cp4gen.core.arrays import Floats, complete_members
from cp4gen.core.forecasts import Forecasts, outcomes_of

RAW = "Raw ensemble"


def raw_intervals(cases: Forecasts, alpha: float) -> Floats:
    """(n, d, 2): the members' central 1 − alpha."""
    members, quantile = cases.ensembles, np.quantile
    if not (complete := complete_members(members)).all():
        members, quantile = np.where(complete[..., None], members, np.nan), np.nanquantile  # far slower
    return np.moveaxis(quantile(members, [alpha / 2, 1 - alpha / 2], axis=1), 0, -1)


def interval_scores(bounds: Floats, outcomes: Floats, alpha: float) -> Floats:
    """The width, plus 2 / alpha times the distance by which the outcome is missed. Lower is better.

    >>> interval_scores(np.array([[0.0, 2], [0, 2]]), np.array([1.0, 3]), 0.1)
    array([ 2., 22.])
    """
    low, high = bounds[..., 0], bounds[..., 1]
    missed_by = np.maximum(low - outcomes, 0) + np.maximum(outcomes - high, 0)
    return np.asarray(high - low + 2 / alpha * missed_by)


def interval_table(
    cases: Forecasts, bounds: dict[str, Floats], alpha: float, steps: np.ndarray | None = None
) -> pd.DataFrame:
    """A row for each `output` and `method`: the raw ensemble, and each of `bounds` (n, d, 2).

    It has the `coverage`, mean `width` and mean `interval_score`. `margin` is half a 95% interval for that
    score less the raw ensemble's; cases that share one of `steps` count as one draw. An empty set is
    scored as a point at the members' median.
    """
    outcomes, middle, raw = outcomes_of(cases), raw_intervals(cases, 1), raw_intervals(cases, alpha)
    draws = np.arange(len(cases)) if steps is None else np.unique(steps, return_inverse=True)[1]
    rows = []
    for j, output in enumerate(cases.outputs):
        y, baseline = outcomes[:, j], interval_scores(raw[:, j], outcomes[:, j], alpha)
        for name, each in ({RAW: raw} | bounds).items():
            covered = (each[:, j, 0] <= y) & (y <= each[:, j, 1])
            ends = np.where(np.isnan(each[:, j]), middle[:, j], each[:, j])
            scores = interval_scores(ends, y, alpha)
            with np.errstate(invalid="ignore"):
                gaps = np.bincount(draws, scores - baseline - np.mean(scores - baseline))
                margin = 1.96 * np.linalg.norm(gaps) / len(y) if len(gaps) > 1 else np.inf
            rows.append((output, name, covered.mean(), np.diff(ends).mean(), scores.mean(), margin))
    return pd.DataFrame(rows, columns=["output", "method", "coverage", "width", "interval_score", "margin"])


def raw_scores(table: pd.DataFrame) -> "pd.Series[float]":
    """For each row of an `interval_table`, the raw ensemble's interval score on that row's output."""
    return table["output"].map(table[table["method"] == RAW].set_index("output")["interval_score"])


def against_raw(table: pd.DataFrame, method: str) -> str:
    """In a sentence, whether the method's interval score beats the raw ensemble's, output by output."""
    raw, ours = (table[table["method"] == name].set_index("output") for name in (RAW, method))
    gap = ours["interval_score"] - raw["interval_score"]
    wins, losses = gap < -ours["margin"], (gap > ours["margin"]) | np.isinf(gap)
    verdicts = []
    for chosen, who in (
        (losses, "the raw ensemble wins"),
        (wins, f"{method} wins"),
        (~wins & ~losses, f"{method} and the raw ensemble are within noise"),
    ):
        if chosen.any():
            verdicts.append(who if chosen.all() else f"{who} on {', '.join(gap.index[chosen])}")
    return f"By interval score, {'; '.join(verdicts)}."


def rank_histogram(cases: Forecasts, output: int, most: int = 21) -> pd.DataFrame:
    """The `share` of outcomes at each `rank` among the members, and that `expected` of a perfect ensemble.

    Ties are shared out evenly. Ranks are joined into at most `most` bins, each named by its middle.
    """
    members = np.where(complete_members(cases.ensembles), cases.ensembles[:, :, output], np.nan)
    y, places = outcomes_of(cases)[:, output, None], members.shape[1] + 1
    # Each outcome is spread over the stretch of 0 to 1 that its possible ranks take up.
    count = np.isfinite(members).sum(axis=1) + 1
    low, high = (members < y).sum(axis=1) / count, ((members <= y).sum(axis=1) + 1) / count
    edges = np.linspace(0, 1, min(places, most) + 1)
    below = np.clip((edges[:, None] - low) / (high - low), 0, 1).mean(axis=1)
    ranks = (edges[1:] + edges[:-1]) / 2 * places + 0.5
    return pd.DataFrame({"rank": ranks, "share": np.diff(below), "expected": np.diff(edges)})
