"""A quick, steady reading of a candidate's mean volume, from the few cases of a tuning split."""

import math
from typing import NamedTuple

import numpy as np

from cp4gen._arrays import Floats
from cp4gen.sets import Ellipsoids
from cp4gen.sets.volume import _sample

# Volume varies far less between cases than the threshold does between samples, so this many will do.
_MEASURED_CASES = 256
# The coverages that are averaged lie within this many standard errors of the target.
_WINDOW = 4.0
_STEPS = np.linspace(-1, 1, 41)


class Reading(NamedTuple):
    """Mean volume and pieces, and the standard error that the threshold gives the volume's logarithm."""

    volume: float
    complexity: float
    noise: float


class Gauge:
    """Reads nested sets against the outcomes (n, d), at coverages around 1 − alpha."""

    def __init__(self, outcomes: Floats, alpha: float) -> None:
        n, self._outcomes = len(outcomes), outcomes
        error = 1 / math.sqrt(n * alpha * (1 - alpha))  # of the coverage's logit
        reach = min(1.0, _WINDOW * error)
        self._places = (n + 1) / (1 + alpha / (1 - alpha) * np.exp(-reach * _STEPS)) - 1
        self._error_share = error / reach

    def read(self, nested: Ellipsoids) -> Reading:
        n, d = self._outcomes.shape
        scores = np.sort(nested.score(self._outcomes))
        # One order statistic is too noisy to choose by. Many are averaged, as radii to be fair to every tail.
        room = np.interp(self._places, np.arange(n), scores) - scores[0]
        power = nested.tail + d
        radii = np.sqrt(room if power == math.inf else np.expm1(np.minimum(2 * room / power, 200)))
        radius = radii.mean()
        threshold = scores[0] + (radius**2 if power == math.inf else power / 2 * math.log1p(radius**2))
        noise = d * self._error_share * (radii[-1] - radii[0]) / (radii[-1] + radii[0]) if radius else 0.0
        sets = nested[:: 1 if d == 1 else -(-n // _MEASURED_CASES)].at(threshold)
        if d == 1 or sets._unbounded.any():
            volumes = sets.rough_volume().values
        else:
            volumes = _sample(sets._pieces, np.ones(len(sets), dtype=np.int64), 0)[0]
        return Reading(float(volumes.mean()), float(sets.complexity().mean()), float(noise))
