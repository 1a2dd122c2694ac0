"""Boxes with sides along the outputs."""

import dataclasses

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Bools, Floats, Index, Ints, as_points, as_thresholds, frozen
from cp4gen.core.sets.ends import exact_ends
from cp4gen.core.sets.limits import clipped, limited
from cp4gen.core.sets.protocols import NestedSets, Volumes
from cp4gen.core.sets.thresholded import PredictionSets


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Boxes(NestedSets):
    """What `Box.fit` returns: nested sets with the score max over outputs of max(low − y, y − high) / unit.

    `low` and `high` (n, d) are the ends of the members' central intervals, and `units` is (d,).

    Examples
    --------
    >>> from cp4gen import Box
    >>> nested = Box(level=0.5).fit([[0, 1, 2, 3, 4]])
    >>> nested.low, nested.high, nested.score([5])
    (array([[1.]]), array([[3.]]), array([2.]))
    """

    low: Floats
    high: Floats
    units: Floats
    limits: Floats | None = None

    def __post_init__(self) -> None:
        for array in (self.low, self.high, self.units):
            frozen(array)

    def score_grid(self, points: Floats) -> Floats:
        """Every case's score of many points."""
        points = as_points(points, self, len(self.units))
        outside = np.maximum(self.low[:, None] - points, points - self.high[:, None])
        return limited((outside / self.units).max(axis=2), points, self.limits)

    def at(self, threshold: ArrayLike) -> "BoxSets":
        """The sets {y : score(y) ≤ threshold}."""
        return BoxSets(self, as_thresholds(threshold, len(self)))

    def _take(self, cases: Index) -> "Boxes":
        return Boxes(self.low[cases], self.high[cases], self.units, self.limits)

    @property
    def _shape(self) -> tuple[int, ...]:
        return self.low.shape


class BoxSets(PredictionSets):
    """Prediction sets that fill their `bounds()`: what `predict_set` and `at` return for `Box`.

    A negative threshold narrows a box, and can empty it.

    Examples
    --------
    >>> from cp4gen import Box
    >>> Box(level=0.5).fit([[0, 1, 2, 3, 4]] * 2).at([1, -2]).volume()
    array([4., 0.])
    """

    nested: Boxes

    def regions(self) -> Ints:
        """(n,): 1, or 0 for an empty box."""
        return np.asarray((self._sides() >= 0).all(axis=1), dtype=np.int64)

    def bounds(self) -> Floats:
        """(n, d, 2): each output's lowest and highest value in the set; NaN for an empty set."""
        nested, margin = self.nested, self.thresholds[:, None] * self.nested.units
        edges = np.stack([nested.low, nested.high], -1)
        ends = np.stack([nested.low - margin, nested.high + margin], -1)
        case, output, side = np.indices(ends.shape).reshape(3, -1)
        sides = 2.0 * side - 1

        def holds(which: Ints, points: Floats) -> Bools:
            beyond = sides[which] * (points - edges.ravel()[which])
            return np.asarray(beyond / nested.units[output[which]] <= self.thresholds[case[which]])

        ends = exact_ends(ends.ravel(), sides, holds, -sides * np.inf).reshape(ends.shape)
        return np.where(self.regions()[:, None, None], clipped(ends, self.nested.limits), np.nan)

    def _intervals(self) -> list[Floats]:
        return [ends[:count] for ends, count in zip(self.bounds(), self.regions(), strict=True)]

    def _measure(self, tolerance: float) -> Volumes:
        with np.errstate(over="ignore"):
            return Volumes(np.maximum(self._sides(), 0).prod(axis=1), np.zeros(len(self)))

    def _sides(self) -> Floats:
        nested, margin = self.nested, self.thresholds[:, None] * self.nested.units
        if nested.limits is None:
            return nested.high - nested.low + 2 * margin
        lower, upper = nested.limits.T
        return np.asarray(np.minimum(nested.high + margin, upper) - np.maximum(nested.low - margin, lower))
