"""Split conformal prediction: one threshold, read off the sorted calibration scores."""

import dataclasses
import os
import warnings

from numpy.typing import ArrayLike

from cp4gen._arrays import Floats, as_share
from cp4gen._saving import dumps, saved_as, write_atomically
from cp4gen.calibration.predictor import (
    Guarantee,
    calibration_cases,
    check_parts,
    check_reachable,
    check_scored,
    scores_of,
    sets_for,
)
from cp4gen.calibration.ranks import cases_needed, conformal_threshold
from cp4gen.errors import CP4GenWarning
from cp4gen.forecasts import Forecasts
from cp4gen.schema import Schema
from cp4gen.sets import Method, PredictionSets


@dataclasses.dataclass(frozen=True)
class SplitConformal:
    """Calibrates any method so that a new outcome is in its set with probability at least 1 − alpha.

    >>> import numpy as np
    >>> from cp4gen import PCP
    >>> predictor = SplitConformal(PCP(), alpha=0.1).conformalize(np.zeros((19, 1)), np.arange(1, 20))
    >>> predictor.predict_set([[100]]).intervals()
    [array([[ 82., 118.]])]
    """

    method: Method
    alpha: float = 0.1

    def __post_init__(self) -> None:
        check_parts(self.method)
        vars(self).update(alpha=as_share(self.alpha, "alpha"))

    def conformalize(
        self, ensembles: Forecasts | ArrayLike, observations: ArrayLike | None = None
    ) -> "SplitPredictor":
        """Calibrate on arrays, or on a `Forecasts`, whose output names and log scale are then recorded."""
        members, outcomes, schema = calibration_cases(ensembles, observations)
        warn_if_too_few(len(members), self.alpha)
        scores = scores_of(self.method, members, outcomes)
        check_reachable(scores, self.alpha)
        return SplitPredictor(self.method, self.alpha, scores, schema)


@saved_as("split")
@dataclasses.dataclass(frozen=True, eq=False)
class SplitPredictor:
    """A method with its calibration scores, in the order of their cases."""

    method: Method
    alpha: float
    scores: Floats = dataclasses.field(repr=False)
    schema: Schema

    def __post_init__(self) -> None:
        check_scored(self.method, self.alpha, self.scores, self.schema)

    @property
    def threshold(self) -> float:
        return conformal_threshold(self.scores, self.alpha)

    @property
    def guarantee(self) -> Guarantee:
        return Guarantee(
            f"A new case's outcome is in its set with probability at least {100 * (1 - self.alpha):.6g}%, "
            "on average over cases and calibrations.",
            len(self.scores),
        )

    def predict_set(self, ensembles: Forecasts | ArrayLike) -> PredictionSets:
        """One set for each case. A `Forecasts` is matched to the calibration by its outputs' names."""
        return sets_for(self.method, self.schema, ensembles, self.threshold)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, dumps(self))


def warn_if_too_few(n: int, alpha: float) -> None:
    if n < cases_needed(alpha):
        warnings.warn(
            f"With {n} calibration cases every set is the whole space: alpha = {alpha:g} needs "
            f"{cases_needed(alpha)} cases or more. Add cases or raise alpha.",
            CP4GenWarning,
            stacklevel=3,
        )
