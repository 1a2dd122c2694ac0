"""Sets of any shape, of which only the score is known."""

import dataclasses
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Bools, Floats, Index, Ints, as_points, as_thresholds, complete_members
from cp4gen.core.errors import InputError
from cp4gen.core.sets.limits import allowed
from cp4gen.core.sets.protocols import NestedSets, Volumes
from cp4gen.core.sets.search import SetSearch
from cp4gen.core.sets.thresholded import PredictionSets

# A score that compares every point with every member makes arrays of about this many values.
_MOST_VALUES = 2**20


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class ScoreFunctions(NestedSets):
    """Nested sets with the score `function(members, points)`, which messages call `name`.

    Where there are `inputs` (n, p), the case's row of them is a third argument.
    """

    function: Callable[..., ArrayLike]
    name: str
    members: Floats
    inputs: np.ndarray | None = None
    limits: Floats | None = None

    def score_grid(self, points: Floats) -> Floats:
        points = as_points(points, self, self.members.shape[2])
        scores = np.empty((len(self), points.shape[1]))
        for case in range(len(self)):
            scores[case] = self._scores(case, self._complete(case), points[case % len(points)])
        return scores

    def at(self, threshold: ArrayLike) -> "LevelSets":
        return LevelSets(self, as_thresholds(threshold, len(self)))

    def search(self, case: int, threshold: float) -> SetSearch:
        members = self._complete(case)
        return SetSearch(partial(self._scores, case, members, lenient=True), threshold, members, self.limits)

    def _take(self, cases: Index) -> "ScoreFunctions":
        inputs = None if self.inputs is None else self.inputs[cases]
        return dataclasses.replace(self, members=self.members[cases], inputs=inputs)

    @property
    def _shape(self) -> tuple[int, ...]:
        return self.members.shape

    def _complete(self, case: int) -> Floats:
        return np.asarray(self.members[case][complete_members(self.members[case])])

    def _scores(self, case: int, members: Floats, points: Floats, lenient: bool = False) -> Floats:
        """A search strays far from the data, so where it is `lenient`, NaN only means outside."""
        scores, step = np.full(len(points), np.inf), max(1, _MOST_VALUES // members.size)
        wanted = np.arange(len(points))
        wanted = wanted if self.limits is None else wanted[allowed(points, self.limits)]
        inputs = () if self.inputs is None else (self.inputs[case].copy(),)
        for start in range(0, len(wanted), step):
            block = wanted[start : start + step]
            scores[block] = self._called(members.copy(), points[block], *inputs)
        if not lenient and np.isnan(scores).any():
            point = points[np.isnan(scores).argmax()].tolist()
            raise InputError(f"The score of {self.name} is NaN at {point}. Return a number, or inf.")
        return np.where(np.isnan(scores), np.inf, scores)

    def _called(self, members: Floats, points: Floats, *inputs: Any) -> Floats:
        shapes = f"members of shape {members.shape} and points of shape {points.shape}"
        try:
            scores = np.asarray(self.function(members, points, *inputs), dtype=np.float64)
        except Exception as error:
            raise InputError(f"{self.name} failed on {shapes}: {type(error).__name__}: {error}") from error
        # scipy's densities drop the axis of a lone point.
        if scores.shape != (len(points),) and not (scores.ndim == 0 and len(points) == 1):
            raise InputError(
                f"{self.name} gave scores of shape {scores.shape} for {shapes}. Return one for each point."
            )
        return scores


class LevelSets(PredictionSets):
    """Prediction sets whose membership is exact, and whose size and extent are found by a search."""

    nested: ScoreFunctions

    def is_empty(self) -> Bools:
        """(n,): whether the search found no point inside."""
        return np.array([each.is_empty for each in self._searches], dtype=bool)

    def regions(self) -> Ints:
        return np.array([each.regions for each in self._searches], dtype=np.int64)

    def bounds(self) -> Floats:
        return np.reshape([each.bounds for each in self._searches], (-1, self.dimensions, 2))

    def _intervals(self) -> list[Floats]:
        return [each.intervals.copy() for each in self._searches]

    def _measure(self, tolerance: float) -> Volumes:
        rows = np.array([each.volume(tolerance) for each in self._searches], dtype=float)
        return Volumes(*rows.reshape(-1, 2).T)

    @cached_property
    def _searches(self) -> list[SetSearch]:
        return [self.nested.search(case, threshold) for case, threshold in enumerate(self.thresholds)]


def is_searched(nested: NestedSets) -> bool:
    """Whether measuring these sets takes a search, and so far longer than for ellipsoids."""
    sets = nested[:0].at(0)
    return isinstance(getattr(sets, "working", sets), LevelSets)
