"""The geometry of one case's set, and of many cases' intervals, ready to be drawn."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cp4gen.core.arrays import Bools, Floats, Ints, complete_members, spaced
from cp4gen.core.geometry.contours import Contour
from cp4gen.core.sets import Ellipsoids, EllipsoidUnions, NestedSets, PredictionSets
from cp4gen.core.sets.boxes import BoxSets
from cp4gen.core.sets.ellipsoids import DISTANCE, GAUSSIAN, triangular
from cp4gen.core.sets.limits import remains
from cp4gen.core.sets.transforms import Transforms, in_working_units, to_working
from cp4gen.core.sets.volume import outline_arcs

MOST_MEMBERS, MOST_PIECES, MOST_BANDS = 500, 200, 1500
_BOX_CORNERS = np.array([[0, 1, 1, 0, 0], [0, 0, 1, 1, 0]])


class Profile(NamedTuple):
    """In 1-d, the curves (pieces, points) that the threshold cuts at the height `cut`.

    They are densities, or scores where the cut would be too low to see or there is no density.
    """

    positions: Floats
    heights: Floats
    slots: Ints
    cut: float
    is_density: bool
    is_rescaled: bool = False

    @property
    def title(self) -> str:
        if not self.is_density:
            return "score"
        return "rescaled density" if self.is_rescaled else "density"


@dataclasses.dataclass(frozen=True, eq=False)
class Picture:
    """A set in some or all of its `dimensions`. Piece i is centres[i] + axes[i]·u for u in the unit ball.

    A set that is not made of ellipsoids has no pieces: it `is_box`, or has a `contour`. `clusters` is None
    where the method has none, and `intervals` is the 1-d set. All is in the working units that `transforms`
    lead to, and pieces stop at the `limits` (outputs, 2).
    """

    members: Floats
    clusters: Ints | None
    outcome: Floats | None
    covered: bool
    bounds: Floats
    centres: Floats
    axes: Floats
    slots: Ints
    is_box: bool
    intervals: Floats | None
    profile: Profile | None
    remarks: tuple[str, ...]
    transforms: Transforms
    limits: Floats | None
    dimensions: int
    contour: Contour | None = None

    def surfaces(self, sphere: Floats) -> Floats:
        """(pieces, outputs, points): each piece's surface within the limits, from points on a sphere."""
        points = self.centres[:, None] + sphere @ self.axes.swapaxes(1, 2)
        inner = _inner_points(self.centres, self.axes, self.limits)[:, None]
        return _held(points, inner, self.limits).swapaxes(1, 2)

    def piece_bounds(self) -> Floats:
        """(pieces, outputs, 2): each piece's ends within the limits. A box counts as one piece."""
        if not len(self.slots):
            return self.bounds[None][: int(not self.is_empty)]
        if self.limits is not None:
            return remains(self.centres, self.axes, self.limits).bounds
        return np.asarray(self.centres[..., None] + np.linalg.norm(self.axes, axis=2)[..., None] * [-1, 1])

    def projection(self, outputs: Sequence[int]) -> "Picture":
        """The picture of two of this one's outputs."""
        shown = list(outputs)
        return dataclasses.replace(
            self,
            members=self.members[:, shown],
            outcome=None if self.outcome is None else self.outcome[shown],
            bounds=self.bounds[shown],
            centres=self.centres[:, shown],
            axes=triangular(self.axes[:, shown]),
            contour=self.contour and self.contour.projection(shown),
            transforms=tuple(self.transforms[j] for j in shown),
            limits=None if self.limits is None else self.limits[shown],
        )

    @cached_property
    def outline(self) -> Floats:
        """In 2-d, the set's boundary, with NaN between strokes."""
        if self.is_box:
            return np.take_along_axis(self.bounds, _BOX_CORNERS, axis=1).T
        if self.contour is not None:
            return self.contour.outline()
        centres, axes, limits = self.centres, self.axes, self.limits
        visible = (axes[:, 0, 0] > 0) & (axes[:, 1, 1] > 0)
        arcs = outline_arcs(centres[None], axes[None], visible[None].astype(float))
        steps = np.ceil((arcs[:, 3] - arcs[:, 2]) * 12).astype(int) + 1
        arc = np.repeat(np.arange(len(arcs)), steps + 2)
        share = (np.arange(len(arc)) - (np.cumsum(steps + 2) - steps - 2)[arc]) / steps[arc]
        angles = np.where(share > 1, np.nan, arcs[arc, 2] + share * (arcs[arc, 3] - arcs[arc, 2]))
        piece = arcs[arc, 1].astype(int)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        points = centres[piece] + np.einsum("pij,pj->pi", axes[piece], circle)
        return _held(points, _inner_points(centres, axes, limits)[piece], limits)

    @property
    def outcomes(self) -> Floats:
        """The outcome as one row, or no row while it is unknown."""
        return self.members[:0] if self.outcome is None else self.outcome[None]

    @property
    def is_empty(self) -> bool:
        return bool(np.isnan(self.bounds).any())

    @property
    def is_whole(self) -> bool:
        return bool(np.isinf(self.bounds).any()) and self.contour is None


class Bands(NamedTuple):
    """Many cases' intervals as rows of (x, low, high), and their outcomes."""

    intervals: Floats
    x: Floats
    outcomes: Floats
    covered: Bools
    of: int


def picture_of(
    nested: NestedSets,
    threshold: float,
    members: Floats,
    outcome: Floats | None = None,
    outputs: Sequence[int] | None = None,
) -> Picture:
    """One case's set, or its exact projection on `outputs` (by default the first three)."""
    d = members.shape[1]
    shown = list(range(min(d, 3)) if outputs is None else outputs)
    nested, transforms = in_working_units(nested, d)
    members = to_working(members, transforms)
    outcome = None if outcome is None else to_working(outcome, transforms)
    limits = None if nested.limits is None else nested.limits[shown]
    sets, remarks = nested.at(threshold), []
    bounds = sets.bounds()[0, shown]
    centres, axes, slots = _pieces(sets, shown)
    contour = None
    scored = not isinstance(sets, EllipsoidUnions | BoxSets) and threshold < np.inf
    if scored and d > 1 and not np.isnan(bounds).any():
        contour = Contour.of(nested, threshold, members, shown)
        remarks += ["A search found this projection; it may lack a part"] if len(shown) < d or d > 3 else []
        remarks += ["The set is unbounded"] if np.isinf(bounds).any() else []
    is_box = not len(slots) and contour is None and bool(np.isfinite(bounds).all())
    if len(shown) == 3 and len(slots) > MOST_PIECES:
        remarks.append(f"{MOST_PIECES} of {len(slots):,} pieces drawn")
        drawn = spaced(len(slots), MOST_PIECES)
        centres, axes, slots = centres[drawn], axes[drawn], slots[drawn]
    kept = np.flatnonzero(complete_members(members))
    if len(kept) > MOST_MEMBERS:
        remarks.append(f"{MOST_MEMBERS} of {len(kept):,} members drawn")
        kept = kept[spaced(len(kept), MOST_MEMBERS)]
    assignments = getattr(nested, "assignments", None)
    known = outcome is not None and bool(np.isfinite(outcome).all())
    return Picture(
        members=members[kept][:, shown],
        clusters=None if assignments is None else assignments[0, kept],
        outcome=outcome[shown] if outcome is not None and known else None,
        covered=known and bool(sets.contains(np.reshape(np.asarray(outcome), (1, d)))[0]),
        bounds=bounds,
        centres=centres,
        axes=axes,
        slots=slots,
        is_box=is_box,
        intervals=sets.intervals()[0] if d == 1 else (bounds if len(shown) == 1 else None),
        profile=_profile(nested, threshold, members[kept, 0], bounds[0]) if d == 1 else None,
        remarks=tuple(remarks),
        transforms=tuple(transforms[j] for j in shown),
        limits=limits,
        dimensions=d,
        contour=contour,
    )


def bands_of(nested: NestedSets, threshold: float, x: Floats, outcomes: Floats) -> Bands:
    """The 1-d sets of the cases whose x is known, thinned evenly where there are many."""
    nested, transforms = in_working_units(nested, 1)
    outcomes, known = to_working(outcomes, transforms), np.flatnonzero(np.isfinite(x))
    cases = known[spaced(len(known), MOST_BANDS)]
    sets = nested[cases].at(threshold)
    intervals = sets.intervals()
    rows = np.concatenate([np.empty((0, 2)), *intervals])
    places = np.repeat(x[cases], [len(each) for each in intervals])
    covered = sets.contains(outcomes[cases])
    return Bands(np.column_stack([places, rows]), x[cases], outcomes[cases, 0], covered, len(x))


def _pieces(sets: PredictionSets, shown: list[int]) -> tuple[Floats, Floats, Ints]:
    if not isinstance(sets, EllipsoidUnions):
        return np.empty((0, len(shown))), np.empty((0, len(shown), len(shown))), np.empty(0, dtype=np.int64)
    slots = np.flatnonzero(np.isfinite(sets.radii[0]))
    roots = sets.nested._own_factors[0, slots][:, shown]
    return sets.centres[0, slots][:, shown], triangular(roots) * sets.radii[0, slots, None, None], slots


def _inner_points(centres: Floats, axes: Floats, limits: Floats | None) -> Floats:
    return centres if limits is None else remains(centres, axes, limits).inside


def _held(points: Floats, inner: Floats, limits: Floats | None) -> Floats:
    """A piece is convex, so its surface pulled straight towards an inner point is that of the cut piece."""
    if limits is None:
        return points
    kept = np.clip(points, *limits.T)
    shares = np.divide(kept - inner, points - inner, out=np.ones(points.shape), where=kept != points)
    return np.asarray(np.clip(inner + shares.min(axis=-1, keepdims=True) * (points - inner), *limits.T))


def _profile(nested: NestedSets, threshold: float, members: Floats, bounds: Floats) -> Profile:
    if not isinstance(nested, Ellipsoids) or nested.tail == DISTANCE:
        ends = np.concatenate([members, bounds[np.isfinite(bounds)]])
        grid = ends.min() + (np.ptp(ends) or 1) * np.linspace(-1, 2, 901)
        positions = np.union1d(grid, ends)
        positions = positions if nested.limits is None else np.clip(positions, *nested.limits[0])
        scores = nested.score_grid(positions[:, None])
        return Profile(positions[None], scores, np.array([0]), threshold, False)
    slots = np.flatnonzero(np.isfinite(nested.offsets[0]))
    slots = slots[spaced(len(slots), MOST_PIECES)]
    sigma = nested._own_factors[0, slots, 0, 0]
    centres, offsets = nested.centres[0, slots], nested.offsets[0, slots]
    radii = np.nan_to_num(nested.at(threshold).radii[0, slots], nan=0, posinf=0)
    reach = np.maximum(4.5 if nested.tail == GAUSSIAN else 9, 1.5 * radii) * sigma
    positions = centres + reach[:, None] * np.linspace(-1, 1, 81)
    positions = positions if nested.limits is None else np.clip(positions, *nested.limits[0])
    alone = Ellipsoids(centres[:, None], sigma[:, None, None, None], offsets[:, None], nested.tail)
    scores = alone.score_grid(positions[:, :, None])
    if threshold - np.median(offsets) < 7 or threshold == np.inf:
        cut, rescaled = float(np.exp(min(-threshold, 700))), abs(nested.weights.sum() - 1) > 0.01
        return Profile(positions, np.exp(-scores), slots, cut, True, bool(rescaled))
    return Profile(positions, scores, slots, threshold, False)
