"""A predictor applied to some cases, in the data's own units. Any predictor and any kind of set will do."""

import dataclasses
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cp4gen._arrays import Floats, as_outcomes
from cp4gen.calibration.predictor import Predictor
from cp4gen.errors import InputError
from cp4gen.forecasts import Forecasts, has_outcome
from cp4gen.sets import PredictionSets


@dataclasses.dataclass(frozen=True, eq=False)
class Prediction:
    """`data` is on the predictor's scale, with its outputs in the predictor's order."""

    predictor: Predictor
    data: Forecasts
    sets: PredictionSets

    def plain(self, values: Floats) -> Floats:
        """Back from the log scale, if the sets are on it."""
        with np.errstate(over="ignore"):
            return np.asarray(np.expm1(values)) if self.data.log_scale else values

    @cached_property
    def bounds(self) -> Floats:
        """(n, d, 2), in the data's own units."""
        return self._ranges(self.sets.bounds())

    @cached_property
    def intervals(self) -> list[Floats] | None:
        """Each case's intervals in the data's own units, where there is one output."""
        return [self._ranges(rows) for rows in self.sets.intervals()] if len(self.data.outputs) == 1 else None

    @cached_property
    def outcomes(self) -> Floats | None:
        """(n, d) in the data's own units, or None if no case has one."""
        if self.data.observations is None or not has_outcome(self.data).any():
            return None
        values = self.plain(self.data.observations)
        # There and back through the logarithm, 58 has become 57.99999999999999.
        return np.vectorize(lambda value: float(f"{value:.12g}"))(values) if self.data.log_scale else values

    @cached_property
    def covered(self) -> list[bool | None]:
        """Whether each case's set holds its outcome; None where that is not known."""
        if self.data.observations is None:
            return [None] * len(self.data)
        inside = self.sets.contains(np.nan_to_num(self.data.observations)).tolist()
        return [hit if known else None for hit, known in zip(inside, has_outcome(self.data), strict=True)]

    @cached_property
    def ellipsoids(self) -> tuple[Floats, Floats, Floats] | None:
        """Centres, shapes and radii on the sets' own scale, or None for other sets, such as boxes."""
        sets: Any = self.sets
        return (sets.centres, sets.shapes, sets.radii) if hasattr(sets, "radii") else None

    def holds(self, case: int, point: ArrayLike) -> bool:
        """Whether a case's set holds a point that is given in the data's own units."""
        y = as_outcomes(point, (1, len(self.data.outputs)))
        if self.data.log_scale and (y < 0).any():
            raise InputError("The sets are on the log scale, which has no negative values. Give 0 or more.")
        return bool(self.sets[case].contains(np.log1p(y) if self.data.log_scale else y)[0])

    def _ranges(self, ends: Floats) -> Floats:
        """Data on the log scale is never negative, so a range across 0 starts there."""
        ends = self.plain(ends)
        return np.where(ends[..., 1:] >= 0, np.maximum(ends, 0), ends) if self.data.log_scale else ends


def predict(predictor: Predictor, data: Forecasts) -> Prediction:
    """Refuses data whose outputs are not those of the calibration."""
    aligned = predictor.schema.align(data)
    return Prediction(predictor, aligned, predictor.predict_set(aligned))


def new_cases(data: Forecasts) -> Forecasts:
    """The cases without an outcome."""
    if has_outcome(data).all():
        raise InputError("Every case has an outcome, so none is new. Predict for all of them instead.")
    return data[~has_outcome(data)]
