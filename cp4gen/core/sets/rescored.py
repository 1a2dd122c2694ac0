"""Nested sets whose scores each case puts on a scale of its own."""

import dataclasses
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, Index, as_thresholds
from cp4gen.core.sets import NestedSets, PredictionSets


@dataclasses.dataclass(frozen=True, eq=False)
class Rescored(NestedSets):
    """`forward(scores, *rows)` rises with the `inner` scores (n, P), and `back` undoes it for thresholds.

    Each of `rows` has a row for each case. There and back, a score that ties with the threshold could round
    to just outside its set, so `back` rounds up.
    """

    inner: NestedSets
    forward: Callable[..., Floats]
    back: Callable[..., Floats]
    rows: tuple[np.ndarray, ...]

    @property
    def limits(self) -> Floats | None:  # type: ignore[override]
        return self.inner.limits

    def __len__(self) -> int:
        return len(self.inner)

    def score(self, y: ArrayLike) -> Floats:
        return self.forward(self.inner.score(y)[:, None], *self.rows)[:, 0]

    def score_grid(self, points: Floats) -> Floats:
        return self.forward(self.inner.score_grid(points), *self.rows)

    def within(self, limits: Floats | None) -> "Rescored":
        return dataclasses.replace(self, inner=self.inner.within(limits))

    def at(self, threshold: ArrayLike) -> PredictionSets:
        return self.inner.at(self.back(as_thresholds(threshold, len(self))[:, None], *self.rows)[:, 0])

    def _take(self, cases: Index) -> "Rescored":
        rows = tuple(each[cases] for each in self.rows)
        return dataclasses.replace(self, inner=self.inner[cases], rows=rows)

    @property
    def _shape(self) -> tuple[int, ...]:
        return self.inner._shape
