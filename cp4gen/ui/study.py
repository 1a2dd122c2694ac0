"""What every page works on: the data, its split, the method and alpha, with their fits kept."""

import dataclasses
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np

from cp4gen._arrays import Ints, spaced
from cp4gen.calibration.ranks import conformal_threshold
from cp4gen.calibration.split import SplitPredictor
from cp4gen.evaluation.diagnostics.strata import time_columns
from cp4gen.evaluation.scored_split import ScoredSplit
from cp4gen.forecasts import Forecasts
from cp4gen.geometry.pictures import Picture, picture_of
from cp4gen.methods import PCP, CP4Gen
from cp4gen.plots.theme import size_word
from cp4gen.schema import Schema
from cp4gen.sets import Method
from cp4gen.study.splitting import Splitting
from cp4gen.ui.cache import cached
from cp4gen.ui.dataset import Dataset

_Value = TypeVar("_Value")

# Volumes are averaged over at most this many cases, and fewer where a case is large.
_MOST_MEASURED, _MEASURED_VALUES = 2000, 600_000


@dataclasses.dataclass(frozen=True, eq=False)
class Parts:
    """`data` is on the scale in use, and `positions` say where the parts' cases are in `observed`."""

    data: Forecasts
    observed: Forecasts
    splitting: Splitting
    positions: tuple[Ints, Ints, Ints]
    tuning: Forecasts
    calibration: Forecasts
    test: Forecasts
    tuning_scale: tuple[float, ...]
    key: Hashable

    @classmethod
    def of(cls, data: Forecasts, log_scale: bool, splitting: Splitting) -> "Parts":
        key = data.digest, log_scale, splitting
        data = data.log1p() if log_scale else data
        observed = data.observed()
        positions = splitting.positions(observed)
        tuning, calibration, test = (observed[cases] for cases in positions)
        scale = tuple(tuning.scale().tolist())
        return cls(data, observed, splitting, positions, tuning, calibration, test, scale, key)


@dataclasses.dataclass(frozen=True, eq=False)
class Study:
    """`plain` is CP4Gen as the sidebar sets it. `method` is that, or the one tuned for `tuned_for`."""

    dataset: Dataset
    parts: Parts
    alpha: float
    plain: CP4Gen
    method: Method
    tuned_for: float | None = None

    @property
    def pcp(self) -> PCP:
        """PCP with the same scale."""
        return PCP(self.plain.scale)

    @property
    def members(self) -> int:
        return int(self.parts.data.ensembles.shape[1])

    @property
    def dimensions(self) -> int:
        return len(self.parts.data.outputs)

    @property
    def axis_names(self) -> list[str]:
        data = self.parts.data
        return [f"log(1 + {name})" if data.log_scale else name for name in data.outputs]

    @property
    def size_word(self) -> str:
        """Length, area or volume, saying so where it is in log units."""
        return size_word(self.dimensions) + " in log units" * self.parts.data.log_scale

    @property
    def can_calibrate(self) -> bool:
        return bool(len(self.parts.calibration) and len(self.parts.test))

    def cached(self, *key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Keep a result under this data and split. Add alpha or the method to the key if they matter."""
        return cached((self.parts.key, *key), compute)

    def time_columns(self) -> list[str]:
        return self.cached("time columns", compute=lambda: time_columns(self.parts.observed))

    def trial(self, method: Method | None = None) -> ScoredSplit:
        """The method's calibration and test scores, and every test case's nested sets: its only fit."""
        chosen, calibration, test = method or self.method, self.parts.calibration, self.parts.test
        return self.cached("trial", chosen, compute=lambda: ScoredSplit.of(chosen, calibration, test))

    def threshold(self, method: Method | None = None) -> float:
        return conformal_threshold(self.trial(method).calibration_scores, self.alpha)

    def predictor(self, method: Method | None = None) -> SplitPredictor:
        """What `SplitConformal(method, alpha).conformalize(calibration)` gives, from the kept scores."""
        schema = Schema.of(self.parts.data)
        return SplitPredictor(
            method or self.method, self.alpha, self.trial(method).calibration_scores, schema
        )

    def measured_cases(self, count: int | None = None) -> Ints:
        """Which test cases, or which of `count` cases, volume and complexity are averaged over."""
        count = len(self.parts.test) if count is None else count
        most = int(np.clip(_MEASURED_VALUES // (self.members * self.dimensions**2), 50, _MOST_MEASURED))
        return spaced(count, most)

    def thinned(self, trial: ScoredSplit) -> ScoredSplit:
        """The trial with only the measured cases' sets."""
        cases = self.measured_cases(len(trial.nested))
        return (
            trial
            if len(cases) == len(trial.nested)
            else dataclasses.replace(trial, nested=trial.nested[cases])
        )

    def measure(self, method: Method | None = None) -> dict[str, float]:
        """The headline figures at this alpha: `ScoredSplit.measure` over the measured cases."""
        chosen = method or self.method
        return self.cached(
            "row", chosen, self.alpha, compute=lambda: self.thinned(self.trial(chosen)).measure(self.alpha)
        )

    def picture(
        self, case: int, method: Method | None = None, outputs: Sequence[int] | None = None
    ) -> Picture:
        """One test case's set, to be drawn."""
        test, nested = self.parts.test, self.trial(method).nested[case]
        assert test.observations is not None
        return picture_of(
            nested, self.threshold(method), test.ensembles[case], test.observations[case], outputs
        )

    def units(self, outputs: Sequence[int]) -> list[float] | None:
        """The outputs' units for drawing, in which balls are round."""
        return None if self.plain.scale is None else [self.plain.scale[j] for j in outputs]
