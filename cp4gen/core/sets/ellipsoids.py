"""Unions of ellipsoids: the one representation that CP4Gen, PCP and most rivals share."""

import dataclasses
import math
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Bools, Floats, Index, Ints, as_points, as_thresholds, frozen
from cp4gen.core.kernels.intervals import merge_intervals
from cp4gen.core.kernels.overlap import count_regions
from cp4gen.core.kernels.scoring import lowest_score
from cp4gen.core.parallel import map_cases
from cp4gen.core.sets import volume as measure
from cp4gen.core.sets.ends import exact_ends, merged
from cp4gen.core.sets.limits import allowed, clipped, everything, limited, remains
from cp4gen.core.sets.protocols import NestedSets, Volumes
from cp4gen.core.sets.thresholded import PredictionSets
from cp4gen.core.words import counted

GAUSSIAN, DISTANCE = math.inf, 0.0


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Ellipsoids(NestedSets):
    """Nested sets with the score min over k of offsets[k] + ρ(m), m being the Mahalanobis distance.

    `fit` returns them for `CP4Gen`, `PCP`, `HDPCP`, `CP2PCP` and `Mahalanobis`.

    Attributes
    ----------
    centres : array of shape (n, K, d)
    factors : array of shape (n, K, d, d)
        Lower-triangular roots of the shape matrices. Either leading axis may be 1 where they are shared.
    offsets : array of shape (n, K)
        +inf in an unused slot.
    tail : float
        Picks ρ: inf (GAUSSIAN) is m²/2, 0 (DISTANCE) is m, and any other number is Student's t with that
        many degrees of freedom.
    assignments : array of shape (n, M), or None
        Each member's slot, or −1, where the method has one.

    Examples
    --------
    >>> from cp4gen import CP4Gen
    >>> nested = CP4Gen(k=1, nugget=1e-6).fit([[1, 2, 3]])
    >>> nested.centres, nested.shapes.round(3)
    (array([[[2.]]]), array([[[[1.]]]]))
    """

    centres: Floats
    factors: Floats
    offsets: Floats
    tail: float = GAUSSIAN
    assignments: np.ndarray | None = None
    limits: Floats | None = None

    def __post_init__(self) -> None:
        for array in (self.centres, self.factors, self.offsets):
            frozen(array)

    @property
    def shapes(self) -> Floats:
        """(n, K, d, d): the shape matrices, which for Gaussians are the covariances."""
        square = self.factors @ self.factors.swapaxes(-1, -2)
        return np.broadcast_to(square, self.offsets.shape + square.shape[2:])

    @property
    def weights(self) -> Floats:
        """(n, K): each Gaussian's share of its mixture, and 0 in an unused slot."""
        roots = np.diagonal(self.factors, axis1=-2, axis2=-1) * math.sqrt(2 * math.pi)
        return np.asarray(np.exp(np.log(roots).sum(axis=-1) - self.offsets))

    def score_grid(self, points: Floats) -> Floats:
        """Every case's score of many points."""
        _, slots, d = self.centres.shape
        points = as_points(points, self, d)
        seconds = 1e-9 * points.shape[1] * slots * (2 + d * d)
        arrays = self.centres, self.factors, self.offsets, points
        return limited(map_cases(partial(_score, float(self.tail)), arrays, seconds)[0], points, self.limits)

    def at(self, threshold: ArrayLike) -> "EllipsoidUnions":
        """The sets {y : score(y) ≤ threshold}."""
        return EllipsoidUnions(self, as_thresholds(threshold, len(self)))

    @property
    def _own_factors(self) -> Floats:
        """(n, K, d, d), even where they are shared."""
        return np.broadcast_to(self.factors, self.offsets.shape + self.factors.shape[2:])

    def _take(self, cases: Index) -> "Ellipsoids":
        factors = self.factors if len(self.factors) == 1 else self.factors[cases]
        assignments = None if self.assignments is None else self.assignments[cases]
        centres, offsets = self.centres[cases], self.offsets[cases]
        return Ellipsoids(centres, factors, offsets, self.tail, assignments, self.limits)

    @property
    def _shape(self) -> tuple[int, ...]:
        return self.centres.shape

    @property
    def _size(self) -> str:
        return ", ".join(map(counted, self._shape, ["case", "slot", "output"]))


class EllipsoidUnions(PredictionSets):
    """Prediction sets. Piece k of a case is {y : (y − centre)ᵀ shape⁻¹ (y − centre) ≤ radius²}.

    `predict_set` and `at` return them for every method whose fit is `Ellipsoids`.

    Examples
    --------
    >>> from cp4gen import PCP
    >>> sets = PCP().fit([[[0, 0], [1, 0], [5, 5]]]).at(1)
    >>> sets.radii, sets.complexity(), sets.regions()
    (array([[1., 1., 1.]]), array([3]), array([2]))
    """

    nested: Ellipsoids

    @property
    def centres(self) -> Floats:
        """(n, K, d): each piece's centre."""
        return self.nested.centres

    @property
    def shapes(self) -> Floats:
        """(n, K, d, d): each piece's shape matrix."""
        return self.nested.shapes

    @cached_property
    def radii(self) -> Floats:
        """(n, K): NaN for an empty piece, or one that lies beyond the limits; inf for the whole space."""
        tail, d, limits = self.nested.tail, self.centres.shape[2], self.nested.limits
        with np.errstate(invalid="ignore", over="ignore"):
            room = self.thresholds[:, None] - self.nested.offsets
            if tail == DISTANCE:
                radii = np.where(room >= 0, room, np.nan)
            else:
                room *= 2
                radii = np.sqrt(room if tail == GAUSSIAN else tail * np.expm1(room / (tail + d)))
        if limits is not None and (doubtful := np.isfinite(radii) & ~allowed(self.centres, limits)).any():
            radii[doubtful] += 0 * self._remains(radii, doubtful, limits)[:, 0, 0]
        return frozen(radii)

    def complexity(self) -> Ints:
        """(n,): the number of distinct non-empty pieces. The whole space is one piece."""
        return np.where(self._unbounded, 1, np.count_nonzero(self.radii >= 0, axis=1))

    def regions(self) -> Ints:
        """(n,): how many separate parts each set has; 0 if it is empty. Pieces that meet are one part.

        A piece that lies wholly beyond the limits does not count. The others are joined wherever they meet,
        so with several outputs, two that meet only beyond the limits still count as one part.
        """
        _, slots, d = self.centres.shape
        if d == 1:
            return np.where(self._unbounded, 1, self._line[0])
        centres, factors, _, radii, _ = self._pieces
        (parts,) = map_cases(_count, (centres, factors, radii), 2e-8 * slots * d * d)
        return np.where(self._unbounded, 1, parts)

    def rough_volume(self, tolerance: float = measure.MEAN_TOLERANCE) -> Volumes:
        """Cheaper volumes, for when only their mean or median matters.

        They are exact in 1-d. Above, they are sampled until their mean is within about `tolerance` of itself.
        """
        if self.dimensions == 1:
            return self._measure(tolerance)
        return self._with_unbounded(measure.rough_volume(self._pieces, tolerance))

    def bounds(self) -> Floats:
        """(n, d, 2): each output's lowest and highest value in the set; NaN for an empty set."""
        low, high = np.moveaxis(self._ends(outermost=True), -1, 0)
        if (limits := self.nested.limits) is not None:
            cut = np.isfinite(self.radii) & ~(allowed(low, limits) & allowed(high, limits))
            low[cut], high[cut] = np.moveaxis(self._remains(self.radii, cut, limits), -1, 0)
        return clipped(np.stack([np.fmin.reduce(low, axis=1), np.fmax.reduce(high, axis=1)], axis=-1), limits)

    def _intervals(self) -> list[Floats]:
        rows, counts = merged(clipped(self._ends(outermost=False), self.nested.limits)[:, :, 0])
        return np.split(rows, np.cumsum(counts)[:-1]) if len(self) else []

    @cached_property
    def _line(self) -> tuple[Ints, Floats]:
        """For one output: each set's number of intervals and their length, which a sweep asks for in turn."""
        centres, factors, _, radii, limits = self._pieces
        ends, counts, lengths = merge_intervals(centres[:, :, 0], radii * factors[:, :, 0, 0])
        if limits is not None:
            used = np.arange(ends.shape[1]) < counts[:, None]
            ends = np.clip(np.where(used[..., None], ends, 0), *limits[0])
            lengths = np.cumsum(ends[..., 1] - ends[..., 0], axis=1)[:, -1]
        return counts, lengths

    def _ends(self, *, outermost: bool) -> Floats:
        """(n, K, d, 2): each piece's range. Those that can end a set, or an interval, are exact."""
        nested, sides = self.nested, np.array([-1.0, 1.0])
        widths = np.broadcast_to(np.linalg.norm(nested.factors, axis=-1), self.centres.shape)
        reach = (self.radii[:, :, None] * widths)[..., None]
        ends = self.centres[..., None] + reach * sides
        if self.centres.shape[2] > 1 and nested.tail not in (GAUSSIAN, DISTANCE):
            return np.asarray(ends)  # this score depends on the number of outputs, so one alone has no end
        chosen = np.isfinite(ends)
        if outermost:
            with np.errstate(invalid="ignore"):
                gaps = np.fmax.reduce(ends * sides, axis=1, keepdims=True) - ends * sides
                chosen &= gaps <= 1e-9 * (np.abs(ends) + reach)
        case, slot, output, side = np.nonzero(chosen)
        centres, factors = self.centres[case, slot, output], widths[case, slot, output]
        offsets, thresholds = nested.offsets[case, slot], self.thresholds[case]

        def holds(which: Ints, points: Floats) -> Bools:
            piece = centres[which, None, None], factors[which, None, None, None], offsets[which, None]
            scores = lowest_score(*piece, float(nested.tail), points[:, None, None])
            return np.asarray(scores[:, 0] <= thresholds[which])

        ends[chosen] = exact_ends(ends[chosen], sides[side], holds, centres)
        return np.asarray(ends)

    @cached_property
    def _unbounded(self) -> Bools:
        if self.nested.tail in (GAUSSIAN, DISTANCE):
            return np.asarray(self.thresholds == np.inf)
        return np.asarray((self.radii == np.inf).any(axis=1))

    @property
    def _pieces(self) -> measure.Pieces:
        nested, whole = self.nested, self._unbounded
        radii = np.where(whole[:, None], np.nan, self.radii) if whole.any() else self.radii
        return measure.Pieces(nested.centres, nested.factors, nested.offsets, radii, nested.limits)

    def _measure(self, tolerance: float) -> Volumes:
        if self.dimensions == 1:
            return self._with_unbounded(Volumes(self._line[1], np.zeros(len(self))))
        return self._with_unbounded(measure.precise_volume(self._pieces, tolerance))

    def _with_unbounded(self, volumes: Volumes) -> Volumes:
        whole = np.diff(everything(self.dimensions, self.nested.limits)).prod()
        return Volumes(np.where(self._unbounded, whole, volumes.values), volumes.errors)

    def _remains(self, radii: Floats, chosen: Bools, limits: Floats) -> Floats:
        axes = self.nested._own_factors[chosen] * radii[chosen][:, None, None]
        return remains(self.centres[chosen], axes, limits).bounds


def triangular(rows: Floats) -> Floats:
    """An ellipsoid's projection has the chosen rows of its factor; QR makes them triangular again."""
    lower = np.linalg.qr(rows.mT)[1].mT
    return np.asarray(lower * np.sign(np.diagonal(lower, axis1=-2, axis2=-1))[..., None, :])


def _count(centres: Floats, factors: Floats, radii: Floats) -> tuple[Ints]:
    return (count_regions(centres, factors, radii),)


def _score(tail: float, centres: Floats, factors: Floats, offsets: Floats, points: Floats) -> tuple[Floats]:
    return (lowest_score(centres, factors, offsets, tail, points),)
