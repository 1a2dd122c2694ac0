"""Boxes with sides along the outputs."""

import dataclasses

import numpy as np
from numpy.typing import ArrayLike

from cp4gen._arrays import (
    Floats,
    Index,
    Ints,
    as_outcomes,
    as_points,
    as_thresholds,
    case_index,
    check_one_output,
    frozen,
)
from cp4gen.sets.limits import clipped, limited, tightest
from cp4gen.sets.protocols import Volumes
from cp4gen.sets.thresholded import Thresholded


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Boxes:
    """Nested sets with the score max over outputs of max(low − y, y − high) / unit.

    `low` and `high` are (n, d), and `units` is (d,).
    """

    low: Floats
    high: Floats
    units: Floats
    limits: Floats | None = None

    def __post_init__(self) -> None:
        for array in (self.low, self.high, self.units):
            frozen(array)

    def __len__(self) -> int:
        return len(self.low)

    def __repr__(self) -> str:
        return "Boxes({} cases, {} outputs)".format(*self.low.shape)

    def __getitem__(self, index: Index) -> "Boxes":
        cases = case_index(index, len(self))
        return Boxes(self.low[cases], self.high[cases], self.units, self.limits)

    def score(self, y: ArrayLike) -> Floats:
        return self.score_grid(as_outcomes(y, self.low.shape)[:, None])[:, 0]

    def score_grid(self, points: Floats) -> Floats:
        points = as_points(points, self, len(self.units))
        outside = np.maximum(self.low[:, None] - points, points - self.high[:, None])
        return limited((outside / self.units).max(axis=2), points, self.limits)

    def within(self, limits: Floats | None) -> "Boxes":
        return dataclasses.replace(self, limits=tightest(self.limits, limits))

    def at(self, threshold: ArrayLike) -> "BoxSets":
        return BoxSets(self, as_thresholds(threshold, len(self)))


class BoxSets(Thresholded[Boxes]):
    """Prediction sets that fill their `bounds()`. A negative threshold narrows a box, and can empty it."""

    def __repr__(self) -> str:
        return "BoxSets({} cases, {} outputs)".format(*self.nested.low.shape)

    def volume(self) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(np.maximum(self._sides(), 0).prod(axis=1))

    def volume_error(self) -> Floats:
        return np.zeros(len(self))

    def rough_volume(self) -> Volumes:
        return Volumes(self.volume(), self.volume_error())

    def complexity(self) -> Ints:
        return np.asarray((self._sides() >= 0).all(axis=1), dtype=np.int64)

    def regions(self) -> Ints:
        """(n,): 1, or 0 for an empty box."""
        return self.complexity()

    def bounds(self) -> Floats:
        margin = self.thresholds[:, None] * self.nested.units
        ends = np.stack([self.nested.low - margin, self.nested.high + margin], axis=-1)
        return np.where(self.complexity()[:, None, None], clipped(ends, self.nested.limits), np.nan)

    def intervals(self) -> list[Floats]:
        return [ends[:count] for ends, count in zip(self.bounds(), self.interval_count(), strict=True)]

    def interval_count(self) -> Ints:
        check_one_output(len(self.nested.units))
        return self.complexity()

    def _sides(self) -> Floats:
        nested, margin = self.nested, self.thresholds[:, None] * self.nested.units
        if nested.limits is None:
            return nested.high - nested.low + 2 * margin
        lower, upper = nested.limits.T
        return np.asarray(np.minimum(nested.high + margin, upper) - np.maximum(nested.low - margin, lower))
