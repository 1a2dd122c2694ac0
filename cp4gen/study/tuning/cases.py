"""Which cases tune, in what order, and which of them validate."""

import math

import numpy as np

from cp4gen.core.arrays import Bools
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts, outcomes_of, time_order

# The later dated cases are cut into this many runs, and each validates what the cases before it taught.
_RUNS = 4
# The later half validates where it has this many cases; otherwise up to four fifths do.
_ENOUGH_VALIDATION = 500
# A case is wild if it reaches this many times as far from the median as all but 2% of the cases do.
_WILD = 50
# On fewer times than this, each a lead after the last, a spell such as an epidemic's rise passes for a bias.
_LASTING = 10


def without_wild(cases: Forecasts) -> Forecasts:
    """The cases but for those with a value, such as a fill value of 1e20, that would rule every average."""
    values = np.concatenate([cases.ensembles, outcomes_of(cases)[:, None]], axis=1)
    reaches = np.fmax.reduce(np.abs(values - np.median(values[:, -1], axis=0, keepdims=True)), axis=1)
    wild: Bools = np.zeros(len(cases), dtype=bool)
    for reach in reaches.T:
        if reach.any():
            wild |= reach > _WILD * np.quantile(reach[reach > 0], 0.98, method="lower")
    return cases[~wild] if wild.any() and np.count_nonzero(~wild) > 1 else cases


def in_time_order(cases: Forecasts, time: str | bool | None) -> tuple[Forecasts, tuple[int, ...]]:
    """The cases from earliest to latest, and where each run of them ends; no cuts where there is no time."""
    if not isinstance(time, str | bool | None):
        raise InputError(f"time is a column's name, True, False or None, not {time!r}.")
    if not time:
        return cases, ()
    n, cases = len(cases), cases[time_order(cases, time)]
    times = np.arange(n) if time is True else cases.column(time).to_numpy()
    gaps = np.flatnonzero(times[1:] != times[:-1]) + 1
    # At least half of the cases are to validate, or a few late ones would choose for all.
    if not gaps.size or gaps[0] > 0.6 * n or n < 10:
        return cases, ()
    starts = np.linspace(np.clip(n - _ENOUGH_VALIDATION, n / 5, n / 2), n, _RUNS, endpoint=False)
    cuts = {int(gaps[np.abs(gaps - start).argmin()]) for start in starts}
    return cases, (*sorted(cuts), n)


def evidence_in(validation: Forecasts, time: str | bool | None) -> float:
    """Cases of one date share much of their luck, so they count as between one case and all of them."""
    times = validation.column(time).nunique() if isinstance(time, str) else len(validation)
    return math.sqrt(times * len(validation))


def is_brief(cases: Forecasts, time: str | bool | None) -> bool:
    """Whether the cases span too few times to tell a bias that lasts from one that will pass."""
    if not isinstance(time, str):
        return False
    return bool(cases.column(time).nunique() < _LASTING * max(cases.lead.steps(cases.column(time)), 1))
