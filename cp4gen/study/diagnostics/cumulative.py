"""Cumulative differences between what happened and its stated chance, with MAPIE's three tests."""

import dataclasses
import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen.calibrate.events import exceedances
from cp4gen.calibrate.ranks import conformal_rank
from cp4gen.core.arrays import Bools, Floats, as_count, as_share, complete_members
from cp4gen.core.forecasts import Forecasts, output_index
from cp4gen.study.diagnostics.inputs import as_clusters, as_verdicts
from cp4gen.study.evaluation.clusters import design_effect

TESTS = ("Kolmogorov–Smirnov", "Kuiper", "Spiegelhalter")
# Brownian motion stays within this many of its final standard deviations 95% of the time.
_REACH = 2.2414
_SWAPS, _MOST_POINTS = 199, 400


@dataclasses.dataclass(frozen=True, eq=False)
class Differences:
    """What `coverage_differences` and `exceedance_differences` return.

    Shares of few members are rough chances even if the model is right, and the three tests see that too.
    So for shares, `curve` also has the difference that a `perfect` ensemble of this size would give on
    average.

    Attributes
    ----------
    curve : DataFrame
        A row for each case: its stated `chance`, and the running `difference` over n.
    limit : float
        A right curve stays within ±limit 95% of the time or more.
    p_values : dict of float
        Two-sided, by test.
    perfect_p_value : float or None
        For shares, a test of the gap between `difference` and `perfect`.

    Examples
    --------
    >>> found = coverage_differences([False] * 20 + [True] * 80, alpha=0.1, calibration_cases=999)
    >>> list(found.p_values), bool(found.curve.difference.min() < -found.limit)
    (['Kolmogorov–Smirnov', 'Kuiper', 'Spiegelhalter'], True)
    """

    curve: pd.DataFrame = dataclasses.field(repr=False)
    limit: float
    p_values: dict[str, float]
    perfect_p_value: float | None = None


def coverage_differences(
    covered: ArrayLike, alpha: float, calibration_cases: int, *, clusters: ArrayLike | None = None
) -> Differences:
    """The running sum of covered less expected: a falling stretch is one of misses.

    `covered` (n,) holds the test cases' verdicts in some order, such as time. The rest is as for
    `coverage_by`. The tests allow for the luck of the one threshold.

    Examples
    --------
    >>> late_misses = np.arange(200) < 160
    >>> coverage_differences(late_misses, alpha=0.1, calibration_cases=400).p_values["Kuiper"] < 0.01
    True
    """
    verdicts = as_verdicts(covered)
    n, m = as_count(calibration_cases, "The number of calibration cases"), len(verdicts)
    level = conformal_rank(n, as_share(alpha, "alpha")) / (n + 1)
    # MAPIE sorts by chance, so a slight ramp keeps the order.
    ramp = np.linspace(-1, 1, m) * min(1e-7 * m, (1 - level) / 1000, level / 1000)
    # All test cases share one threshold and its luck. Without this, the tests would fire far too often.
    inflation = 1 + m / n
    if clusters is not None:
        inflation *= design_effect(verdicts, as_clusters(clusters, m))
    return _differences(verdicts, level + ramp * (m > 1), math.sqrt(inflation))


def exceedance_differences(data: Forecasts, output: str, level: float) -> Differences:
    """The running sum of events less the members' share, from low shares to high.

    An event is an outcome above the `level` in the `output` of this name, so every case needs an outcome. A
    rise means too few members above the level. `perfect_p_value` is the test that is fair to few members.

    Examples
    --------
    >>> from cp4gen import generate
    >>> biased = generate("gaussian", cases=200, bias=1)
    >>> exceedance_differences(biased, "y1", level=0).perfect_p_value
    0.005
    """
    column = output_index(data, output)
    chances, events = exceedances(data, level)
    chances, events = chances[:, column], as_verdicts(events[:, column])
    found = _differences(events, chances, 1)
    perfect, p_value = _against_perfect(events, chances, complete_members(data.ensembles).sum(axis=1))
    return Differences(found.curve.assign(perfect=perfect), found.limit, found.p_values, p_value)


def _against_perfect(events: Bools, chances: Floats, members: np.ndarray) -> tuple[Floats, float]:
    """An exact permutation test: in a perfect ensemble, any member could as well have been the outcome."""
    from mapie.metrics.calibration import cumulative_differences

    n, random, above = len(events), np.random.default_rng(0), np.rint(chances * members) + events
    kept = np.unique(np.linspace(0, n - 1, _MOST_POINTS).astype(int))
    draws = [events, *(random.random(n) < above / (members + 1) for _ in range(_SWAPS))]
    curves = np.array([cumulative_differences(each * 1.0, (above - each) / members)[kept] for each in draws])
    gaps = np.abs(curves - curves.mean(axis=0)).max(axis=1)
    return np.interp(np.arange(n), kept, curves[1:].mean(axis=0)), float(np.mean(gaps >= gaps[0]))


def _differences(events: Bools, chances: Floats, widening: float) -> Differences:
    from mapie.metrics import calibration as mapie

    happened = events.astype(float)
    running = mapie.cumulative_differences(happened, chances)
    running[np.abs(running) < 1e-7] = 0  # MAPIE's jitter, which would count against chances of exactly 1
    unit = mapie.length_scale(chances) * widening
    with np.errstate(divide="ignore", invalid="ignore"):
        reach, span = np.abs(running).max() / np.float64(unit), np.ptp(running) / np.float64(unit)
        z = mapie.spiegelhalter_statistic(happened, chances) / widening
    # Chances of only 0 and 1 leave no room for luck: NaN is then a perfect record, and inf a fault.
    reach, span, z = np.clip(np.nan_to_num([reach, span, abs(z)]), 1e-3, 50)
    found = 1 - mapie.kolmogorov_smirnov_cdf(reach), 1 - mapie.kuiper_cdf(span), math.erfc(z / math.sqrt(2))
    curve = pd.DataFrame({"chance": np.sort(chances), "difference": running})
    return Differences(curve, _REACH * unit, dict(zip(TESTS, np.clip(found, 0, 1).tolist(), strict=True)))
