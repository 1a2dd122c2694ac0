"""A study's calibration and test cases in some order, and whether that order matters."""

import dataclasses

import numpy as np
import pandas as pd

from cp4gen.core.arrays import Bools, Floats, Ints
from cp4gen.core.forecasts import time_order
from cp4gen.core.methods.cp4gen import NUGGET
from cp4gen.study import diagnostics
from cp4gen.study.choosing import method_at
from cp4gen.study.diagnostics.cumulative import Differences
from cp4gen.study.diagnostics.exchangeability import Exchangeability
from cp4gen.study.diagnostics.shift import Shift
from cp4gen.study.diagnostics.strata import periods
from cp4gen.study.fits import Fits
from cp4gen.study.recipe import Recipe
from cp4gen.study.store import cached

FALSE_ALARMS = 0.01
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
    shifts : dict of Shift
        The test cases against the calibration's, by the same scores and at the same level. A random split
        has none.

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
    shifts: dict[str, Shift]

    @property
    def fired(self) -> bool:
        """Whether a bet shows that the order matters, or the test cases are unlike the calibration's."""
        return any(check.fired for found in (self.checks, self.shifts) for check in found.values())

    @property
    def strays(self) -> bool:
        """Whether coverage strays from its target along the order, by any test of `differences`."""
        p_values = self.differences.p_values.values()
        return min(p_values) <= FALSE_ALARMS / len(p_values)


def drift_of(fits: Fits, order: Order, scaled: bool, covered: Bools, alpha: float) -> Drift:
    n, cases = len(fits.parts.calibration), _sequence(fits, order)
    tested, clusters = cases[cases >= n] - n, fits.parts.clusters
    groups, misses = (clusters.test, clusters.misses(alpha)) if clusters else (None, alpha)
    in_order = None if groups is None else groups[tested]
    differences = diagnostics.coverage_differences(covered[tested], misses, n, clusters=in_order)
    by_period = diagnostics.coverage_by(covered, _periods(fits, order), alpha, n, clusters=groups)
    return Drift(checks(fits, order, scaled), differences, by_period, shifts(fits, scaled))


@cached
def checks(fits: Fits, order: Order, scaled: bool) -> dict[str, Exchangeability]:
    found, sequence, clusters = {}, _sequence(fits, order), fits.parts.clusters
    for title, parts in _scores(fits, scaled).items():
        scores, places = np.concatenate(parts)[sequence], np.arange(len(sequence))
        if clusters is not None:
            # One bet for each run of a group's cases, which would otherwise win on their likeness alone.
            group = clusters.joined[sequence]
            if order is False:
                group = pd.factorize(group)[0]
                scores, group = scores[np.argsort(group, kind="stable")], np.sort(group)
            places = np.flatnonzero(np.diff(group, append=-1))
            scores = _middles(scores, np.searchsorted(places, np.arange(len(group))))
        check = diagnostics.check_exchangeability(scores, FALSE_ALARMS / len(_SCORES))
        found[title] = Exchangeability(check.path.assign(case=places[check.path["case"]]), check.level)
    return found


@cached
def shifts(fits: Fits, scaled: bool) -> dict[str, Shift]:
    found, clusters = {}, fits.parts.clusters
    for title, (known, new) in {} if fits.parts.splitting.is_random else _scores(fits, scaled).items():
        if clusters is not None:
            known, new = _middles(known, clusters.calibration), _middles(new, clusters.test)
        found[title] = diagnostics.check_shift(known, new, FALSE_ALARMS / len(_SCORES))
    return found


def _scores(fits: Fits, scaled: bool) -> dict[str, tuple[Floats, Floats]]:
    found = {}
    for title, name in _SCORES.items():
        method = method_at(fits, Recipe(method=name, nugget=NUGGET, scale=scaled), 1)
        found[title] = fits.fit(method, "calibration").scores, fits.fit(method, "test").scores
    return found


def _middles(scores: Floats, group: Ints) -> Floats:
    return np.asarray(pd.Series(scores).groupby(group).median())


@cached
def _sequence(fits: Fits, order: Order) -> Ints:
    """Places among the calibration cases followed by the test cases. Whatever ties is shuffled."""
    parts = fits.parts
    positions = np.concatenate(parts.positions[1:])
    shuffled = np.random.default_rng(0).permutation(len(positions))
    if isinstance(order, str):
        return shuffled[time_order(parts.observed[positions[shuffled]], order)]
    keys = positions[shuffled] if order else shuffled >= len(parts.calibration)
    return shuffled[np.argsort(keys, kind="stable")]


@cached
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
