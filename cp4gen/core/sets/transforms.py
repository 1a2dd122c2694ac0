"""Sets that were fitted in working units, such as logs, seen in the data's units."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Bools, Floats, Index, Ints, as_points, as_thresholds, frozen
from cp4gen.core.sets.ends import exact_ends
from cp4gen.core.sets.limits import allowed, clipped, tightest
from cp4gen.core.sets.protocols import NestedSets, Volumes
from cp4gen.core.sets.thresholded import PredictionSets
from cp4gen.core.sets.volume import TOLERANCE

# One name in TRANSFORMS, or None, for each output.
Transforms = tuple[str | None, ...]


class Transform(NamedTuple):
    """An increasing map of the values from `least` up. `word` names its units.

    `log_slope` is the log of the slope of `back`, by which a density changes.
    """

    forward: Callable[[Floats], Floats]
    back: Callable[[Floats], Floats]
    least: float
    word: str
    log_slope: Callable[[Floats], Floats]


TRANSFORMS = {
    "log1p": Transform(np.log1p, np.expm1, -1, "log", np.positive),
    "sqrt": Transform(np.sqrt, np.square, 0, "square-root", lambda roots: np.log(2 * roots)),
}


def to_working(values: Floats, transforms: Sequence[str | None], axis: int = -1) -> Floats:
    """Outputs lie along `axis`. A value below a transform's range is taken as its least."""
    return _mapped(values, transforms, axis, lambda each, part: each.forward(np.maximum(part, each.least)))


def to_data(values: Floats, transforms: Sequence[str | None], axis: int = -1) -> Floats:
    return _mapped(values, transforms, axis, lambda each, part: each.back(part))


def slopes(values: Floats, transforms: Sequence[str | None]) -> Floats:
    """Those of `to_data`, at values in working units."""
    bent = _mapped(values, transforms, -1, lambda each, part: np.exp(each.log_slope(part)))
    return np.where([bool(name) for name in transforms], bent, 1.0)


def units_name(transforms: Sequence[str | None]) -> str:
    """What working units are called, or "" where they are the data's own."""
    kinds = set(transforms)
    if not any(kinds):
        return ""
    return f"{TRANSFORMS[str(kinds.pop())].word if len(kinds) == 1 else 'transformed'} units"


def _mapped(
    values: Floats, names: Sequence[str | None], axis: int, apply: Callable[[Transform, Floats], Floats]
) -> Floats:
    if not any(names):
        return values
    mapped = np.array(values, dtype=np.float64)
    with np.errstate(divide="ignore", over="ignore"):
        for name, part in zip(names, np.moveaxis(mapped[None], axis % mapped.ndim + 1, 0), strict=True):
            if name:
                part[:] = apply(TRANSFORMS[name], part)
    return mapped


@dataclasses.dataclass(frozen=True, eq=False)
class TransformedFit(NestedSets):
    """Nested sets whose points are scored by `working` once transformed. `limits` are in the data's units."""

    working: NestedSets
    transforms: Transforms
    limits: Floats

    @classmethod
    def of(cls, working: NestedSets, transforms: Transforms) -> "TransformedFit":
        """A square root is never negative, so such sets are cut there."""
        limits = np.array([[TRANSFORMS[name].least if name else -np.inf, np.inf] for name in transforms])
        floors = to_working(limits, transforms, 0)
        working = working.within(floors) if np.isfinite(floors).any() else working
        return cls(working, transforms, frozen(limits))

    def score_grid(self, points: Floats) -> Floats:
        points = as_points(points, self, len(self.transforms))
        mapped = to_working(points, self.transforms)
        finite = np.asarray(np.isfinite(mapped).all(axis=-1))
        scores = self.working.score_grid(np.where(finite[..., None], mapped, 0))
        return np.where(finite & allowed(points, self.limits), scores, np.inf)

    def within(self, limits: Floats | None) -> "TransformedFit":
        if limits is None:
            return self
        working = self.working.within(to_working(limits, self.transforms, 0))
        return TransformedFit(working, self.transforms, np.asarray(tightest(self.limits, limits)))

    def at(self, threshold: ArrayLike) -> "TransformedSets":
        return TransformedSets(self, as_thresholds(threshold, len(self)))

    def _take(self, cases: Index) -> "TransformedFit":
        return dataclasses.replace(self, working=self.working[cases])

    @property
    def _shape(self) -> tuple[int, ...]:
        return len(self.working), len(self.transforms)


class TransformedSets(PredictionSets):
    """What `predict_set` and `at` return for a `Transformed` method.

    `contains`, `bounds` and `intervals` are in the data's units. Volumes are in the working units, and so
    are the pieces of `working`.

    Examples
    --------
    >>> from cp4gen import PCP, Transformed
    >>> sets = Transformed(PCP(), "sqrt").fit([[100]]).at(2)
    >>> sets.intervals(), sets.working.intervals()
    ([array([[ 64., 144.]])], [array([[ 8., 12.]])])
    """

    nested: TransformedFit

    def __repr__(self) -> str:
        return f"TransformedSets({self.working} in {units_name(self.nested.transforms) or 'plain units'})"

    @cached_property
    def working(self) -> PredictionSets:
        """The same sets in the working units."""
        return self.nested.working.at(self.thresholds)

    def complexity(self) -> Ints:
        """(n,): the number of distinct non-empty pieces, which a transform does not change."""
        return self.working.complexity()

    def regions(self) -> Ints:
        """(n,): the number of separate parts, which a transform does not change."""
        return self.working.regions()

    def bounds(self) -> Floats:
        """(n, d, 2): each output's lowest and highest value, in the data's units; NaN for an empty set."""
        return self._in_data_units(self.working.bounds())

    def _measure(self, tolerance: float) -> Volumes:
        if tolerance == np.inf:
            return self.working.rough_volume()
        asked = () if tolerance == TOLERANCE else (tolerance,)  # a user's own sets may take none
        return Volumes(self.working.volume(*asked), self.working.volume_error(*asked))

    def _intervals(self) -> list[Floats]:
        working = self.working.intervals()
        rows = self._in_data_units(np.concatenate([np.empty((0, 2)), *working])[:, None])[:, 0]
        return np.split(rows, np.cumsum([len(each) for each in working])[:-1]) if working else []

    def _in_data_units(self, ends: Floats) -> Floats:
        transforms, limits = self.nested.transforms, self.nested.limits
        # There and back through a transform, a limit of 58 would become 57.99999999999999.
        at_limit = ends == to_working(limits, transforms, 0)
        plain, sides = to_data(ends, transforms, -2), np.broadcast_to([-1.0, 1.0], ends.shape)
        for j, name in enumerate(transforms):
            free = ~at_limit[:, j] & (limits[j, 0] < plain[:, j]) & (plain[:, j] < limits[j, 1])
            if name is not None:
                ways = sides[:, j][free]
                holds = partial(_within, name, ends[:, j][free], ways)
                plain[:, j][free] = exact_ends(plain[:, j][free], ways, holds, -ways * np.inf)
        return np.where(at_limit, limits, clipped(plain, limits))


def _within(transform: str, ends: Floats, sides: Floats, which: Ints, points: Floats) -> Bools:
    working = to_working(points[:, None], [transform])[:, 0]
    return np.asarray(sides[which] * working <= sides[which] * ends[which])


def in_working_units(nested: NestedSets, d: int) -> tuple[NestedSets, Transforms]:
    """The sets as they were fitted, and the transforms that lead to their units."""
    return (
        (nested.working, nested.transforms) if isinstance(nested, TransformedFit) else (nested, (None,) * d)
    )
