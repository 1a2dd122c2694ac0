"""A study's calibration and test cases in some order, and whether that order matters."""

import dataclasses

import numpy as np
import pandas as pd

from cp4gen._arrays import Bools, Ints
from cp4gen.evaluation import diagnostics
from cp4gen.evaluation.diagnostics.cumulative import Differences
from cp4gen.evaluation.diagnostics.exchangeability import Exchangeability
from cp4gen.evaluation.diagnostics.strata import periods
from cp4gen.forecasts import time_order
from cp4gen.methods.cp4gen import NUGGET
from cp4gen.study.choosing import method_at
from cp4gen.study.fits import Fits
from cp4gen.study.recipe import Recipe
from cp4gen.study.store import kept

LEVEL = 0.01
# A column's name, True for the order in the file, or False for calibration before test.
Order = str | bool
_PERIODS = 12
# Two fixed scores share the level, so that the verdict is one of the data and not of K or alpha.
_SCORES = {"distance to the members": "pcp", "one Gaussian's score": "cp4gen"}


@dataclasses.dataclass(frozen=True, eq=False)
class Drift:
    """What `Study.drift` found.

    Attributes
    ----------
    checks : dict of Exchangeability
        A bet against exchangeability for each of two fixed scores. Together they err at most 1% of the time.
    differences : Differences
        The running sum of covered less expected, over the test cases in order.
    periods : DataFrame
        `coverage_by` consecutive periods of the test cases.

    Examples
    --------
    >>> from cp4gen import Study, generate
    >>> drift = Study(generate("moons", cases=200)).drift(order=True)
    >>> drift.fired, int(drift.periods.cases.sum())
    (False, 80)
    """

    checks: dict[str, Exchangeability]
    differences: Differences
    periods: pd.DataFrame = dataclasses.field(repr=False)

    @property
    def fired(self) -> bool:
        """Whether either bet shows that the order matters."""
        return any(check.fired for check in self.checks.values())


def drift_of(fits: Fits, order: Order, scaled: bool, covered: Bools, alpha: float) -> Drift:
    n, cases = len(fits.parts.calibration), _sequence(fits, order)
    return Drift(
        checks(fits, order, scaled),
        diagnostics.coverage_differences(covered[cases[cases >= n] - n], alpha, n),
        diagnostics.coverage_by(covered, _periods(fits, order), alpha, n),
    )


@kept
def checks(fits: Fits, order: Order, scaled: bool) -> dict[str, Exchangeability]:
    found = {}
    for title, name in _SCORES.items():
        method = method_at(fits, Recipe(method=name, nugget=NUGGET, scale=scaled), 1)
        scores = np.concatenate([fits.fit(method, "calibration").scores, fits.fit(method, "test").scores])
        found[title] = diagnostics.check_exchangeability(scores[_sequence(fits, order)], LEVEL / len(_SCORES))
    return found


@kept
def _sequence(fits: Fits, order: Order) -> Ints:
    """Places among the calibration cases followed by the test cases. Whatever ties is shuffled."""
    parts = fits.parts
    positions = np.concatenate(parts.positions[1:])
    shuffled = np.random.default_rng(0).permutation(len(positions))
    if isinstance(order, str):
        return shuffled[time_order(parts.observed[positions[shuffled]], order)]
    keys = positions[shuffled] if order else shuffled >= len(parts.calibration)
    return shuffled[np.argsort(keys, kind="stable")]


@kept
def _periods(fits: Fits, order: Order) -> "pd.Categorical[str]":
    if isinstance(order, str):
        found = periods(fits.parts.test, order, _PERIODS)
        days = {name: name.split("T")[0] for name in found.categories}
        return found.rename_categories(days) if len(set(days.values())) == len(days) else found
    cases = _sequence(fits, order)
    cases = cases[cases >= len(fits.parts.calibration)]
    runs = np.array_split(np.arange(len(cases)), min(_PERIODS, max(len(cases) // 20, 1)))
    codes = np.repeat(np.arange(len(runs)), [len(run) for run in runs])[np.argsort(cases)]
    return pd.Categorical.from_codes(codes, pd.Index([f"{run[0] + 1}–{run[-1] + 1}" for run in runs]))
