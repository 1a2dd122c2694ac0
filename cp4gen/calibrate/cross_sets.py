"""The sets of CV+ and Jackknife+: the points that enough of the calibration cases vote for."""

import dataclasses
from collections.abc import Iterator
from functools import cached_property
from typing import NoReturn

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Bools, Floats, Index, Ints, as_outcomes, check_one_output
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts, outcomes_of
from cp4gen.core.sets import Ellipsoids, NestedSets, PredictionSets, Volumes
from cp4gen.core.sets.search import sampled_regions
from cp4gen.core.sets.transforms import in_working_units, to_data
from cp4gen.core.words import counted

_POINTS, _ROUGH_POINTS = 2**14, 2**10
_SETS_AT_ONCE, _POINTS_AT_ONCE = 2**15, 2**20


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class CrossSets:
    """What `CrossPredictor.predict_set` returns: the points that enough calibration cases vote for.

    Each fold has the `nested` fit of its generator's members, and its sorted calibration `scores`. A
    calibration case votes for y if y's score under its fold's fit is at most its own, and a set holds the
    points with `needed` votes or more. The sets have `len` and indexing. They are not unions of ellipsoids,
    so they have no `complexity`.

    Examples
    --------
    >>> from cp4gen import PCP, CrossConformal, ForestSampler
    >>> X = np.arange(60.0)[:, None]
    >>> predictor = CrossConformal(ForestSampler(trees=5), PCP(), cv=3).fit_conformalize(X, 2 * X)
    >>> sets = predictor.predict_set([[30]])
    >>> sets.needed, sets.votes(np.array([[0.0]])), sets.contains([0])
    (6, array([[0]]), array([False]))
    """

    nested: tuple[NestedSets, ...]
    scores: tuple[Floats, ...]
    needed: int
    dimensions: int

    def __len__(self) -> int:
        return len(self.nested[0])

    def __repr__(self) -> str:
        return (
            f"CrossSets({counted(len(self), 'case')}, {len(self.nested)} folds, "
            f"{counted(self.dimensions, 'output')})"
        )

    def __getitem__(self, index: Index) -> "CrossSets":
        return dataclasses.replace(self, nested=tuple(nested[index] for nested in self.nested))

    def votes(self, points: Floats) -> Ints:
        """(n, P): how many calibration cases vote for each of the points (P, d), or (n, P, d)."""
        folds = zip(self.nested, self.scores, strict=True)
        return np.asarray(
            sum(len(own) - np.searchsorted(own, sets.score_grid(points)) for sets, own in folds)
        )

    def contains(self, y: Forecasts | ArrayLike) -> Bools:
        """(n,): whether each case's set holds its outcome, whose outputs are in the calibration's order."""
        y = outcomes_of(y) if isinstance(y, Forecasts) else y
        return np.asarray(
            self.votes(as_outcomes(y, (len(self), self.dimensions))[:, None])[:, 0] >= self.needed
        )

    def volume(self) -> Floats:
        """(n,) volumes: exact for one output, and otherwise from evenly spread points in `bounds()`."""
        return self._volumes.values.copy()

    def volume_error(self) -> Floats:
        """(n,): the standard error that independent points would have, which overstates that of ours."""
        return self._volumes.errors.copy()

    def rough_volume(self) -> Volumes:
        """Volumes (n,) and their errors from fewer points, for when only their mean or median matters."""
        return self._measure(_ROUGH_POINTS)

    def bounds(self) -> Floats:
        """(n, d, 2): the classical CV+ interval of each output. It holds the set, and may be wider."""
        found = np.tile([-np.inf, np.inf], (len(self), self.dimensions, 1))
        for block, voters in self._voters():
            shape = len(block), -1, self.dimensions, 2
            outward = np.concatenate([sets.bounds().reshape(shape) for sets in voters], axis=1) * [-1, 1]
            outward[np.isnan(outward)] = -np.inf
            found[block] = np.partition(outward, -self.needed, axis=1)[:, -self.needed] * [-1, 1]
        found[(found[..., 0] > found[..., 1]).any(axis=1)] = np.nan
        return found

    def intervals(self) -> list[Floats]:
        """For one output: each case's disjoint intervals, as an array (count, 2) of ends in order."""
        check_one_output(self.dimensions)
        found = [np.array([[-np.inf, np.inf]]) for _ in range(len(self))]
        for block, voters in self._voters():
            folds = [(sets.intervals(), len(sets) // len(block)) for sets in voters]
            for at, case in enumerate(block):
                rows = [row for intervals, size in folds for row in intervals[at * size : (at + 1) * size]]
                found[case] = _overlap(np.concatenate(rows), self.needed)
        return found

    def regions(self) -> Ints:
        """(n,): the number of separate parts. Exact for one output; otherwise as sampled points show them."""
        if self.dimensions == 1:
            return np.array([len(rows) for rows in self.intervals()], dtype=np.int64)
        return np.array([self[case]._regions(*ends.T) for case, ends in enumerate(self.bounds())], np.int64)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        """Refused: a vote has no pieces to decide with."""
        raise InputError(
            "Cross-conformal sets are votes, and have no pieces to decide with. "
            "Use their bounds(), which hold them, or split conformal."
        )

    support = distance = clearance = project = to_shapely = _refuse

    def _regions(self, low: Floats, high: Floats) -> int:
        if not np.isfinite(high - low).all():
            return int(not np.isnan(low).any())
        from scipy.stats import qmc

        points = [low + (high - low) * qmc.Sobol(self.dimensions, rng=0).random(_POINTS)]
        # In many dimensions few of those points hit the set, but the pieces' centres do.
        for nested in self.nested:
            working, transforms = in_working_units(nested, self.dimensions)
            if isinstance(working, Ellipsoids):
                points.append(to_data(working.centres[0], transforms))
        return sampled_regions(lambda y: self.votes(y)[0] >= self.needed, np.concatenate(points))

    def _voters(self) -> Iterator[tuple[Ints, list[PredictionSets]]]:
        """Blocks of cases, each with the sets that every fold's calibration cases vote for."""
        if self.needed < 1:
            return
        step = max(1, _SETS_AT_ONCE // sum(map(len, self.scores)))
        for start in range(0, len(self), step):
            block = np.arange(start, min(start + step, len(self)))
            folds = zip(self.nested, self.scores, strict=True)
            yield block, [sets[block.repeat(len(own))].at(np.tile(own, len(block))) for sets, own in folds]

    @cached_property
    def _volumes(self) -> Volumes:
        return self._measure(_POINTS)

    def _measure(self, count: int) -> Volumes:
        if self.dimensions == 1:
            return Volumes(np.array([np.diff(rows).sum() for rows in self.intervals()]), np.zeros(len(self)))
        from scipy.stats import qmc

        unit, bounds = qmc.Sobol(self.dimensions, rng=0).random(count), self.bounds()
        widths = bounds[..., 1] - bounds[..., 0]
        boxes, shares = np.nan_to_num(widths.prod(axis=1), posinf=np.inf), np.ones(len(self))
        bounded, step = np.flatnonzero((boxes > 0) & (boxes < np.inf)), _POINTS_AT_ONCE // count
        for start in range(0, len(bounded), step):
            block = bounded[start : start + step]
            points = bounds[block, None, :, 0] + unit * widths[block, None]
            shares[block] = (self[block].votes(points) >= self.needed).mean(axis=1)
        # A set too thin for any point to hit still has an error: about one point's share of the box.
        errors = np.sqrt(np.maximum(shares, 1 / count) * (1 - shares) / count)
        return Volumes(boxes * shares, np.where(boxes < np.inf, boxes, 0) * errors)


def _overlap(intervals: Floats, needed: int) -> Floats:
    """Where at least `needed` of the closed intervals overlap."""
    ends = intervals.T.ravel()
    order = np.argsort(ends, kind="stable")  # at a shared point, openings come before closings
    opening = order < len(intervals)
    depth = np.cumsum(np.where(opening, 1, -1))
    return np.column_stack(
        [ends[order[opening & (depth == needed)]], ends[order[~opening & (depth == needed - 1)]]]
    )
