"""What a decision asks of the sets that have no closed form, in the data's units."""

import dataclasses
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from cp4gen.core.arrays import Floats, Ints
from cp4gen.core.errors import InputError
from cp4gen.core.sets.branching import Cells, Goal, maximise
from cp4gen.core.sets.ellipsoids import EllipsoidUnions
from cp4gen.core.sets.level_sets import LevelSets
from cp4gen.core.sets.limits import clipped
from cp4gen.core.sets.transforms import Transforms, to_data

CORNERS = 128
# A search stops a little short, so this share of the set's width an output is added to what it finds.
_MARGIN, _MOST_SEARCHED = 0.002, 3


@dataclasses.dataclass(frozen=True)
class Pieces:
    """Bounded unions of ellipsoids, seen through the `transforms` and on the outputs `shown`."""

    sets: EllipsoidUnions
    transforms: Transforms
    shown: list[int]

    def extremes(self, cases: Ints, w: Floats) -> tuple[Floats, Floats]:
        """For w and then −w: the support (2, q), and the points (2, q, d) that nearly reach it."""
        aims, both = self._spread(np.vstack([w, -w])), np.tile(cases, 2)
        noise = 1e-6 * np.abs(aims * to_data(self._sides[both, :, 1], self.transforms)).sum(axis=1)
        most, points = maximise(
            self._cells(both), Goal(aims, self.transforms), lambda best: best + np.roll(best, len(w)) + noise
        )
        return most.reshape(2, -1), points[:, self.shown].reshape(2, *w.shape)

    def distance(self, cases: Ints, points: Floats) -> Floats:
        widths = np.diff(to_data(self._sides, self.transforms, 1))[cases][:, self.shown, 0]
        goal = Goal(self._spread(points), self.transforms, self._spread(np.ones(len(self.shown))))
        width = widths.max(axis=1)
        return -maximise(self._cells(cases), goal, lambda best: np.minimum(width, width / 10 - 10 * best))[0]

    def outline(self, case: int) -> tuple[Any, float]:
        """In working units: polygons round the pieces. They need no margin."""
        import shapely

        _, centres, axes, low, high = cells = self._cells(np.array([case]))
        roots = np.linalg.qr(axes[:, self.shown].mT)[1].mT
        rims = list(centres[:, None, self.shown] + _circle(CORNERS) @ roots.mT / np.cos(np.pi / CORNERS))
        cut = high - low < 2 * (1 - 1e-6) * np.linalg.norm(axes, axis=2)
        for piece in np.flatnonzero(np.delete(cut, self.shown, axis=1).any(axis=1)):
            rims[piece] = self._cut_rim(cells.take(np.full(2 * CORNERS, piece)), roots[piece])
        return shapely.union_all([shapely.LineString(rim).convex_hull for rim in rims if len(rim)]), 0

    def _cut_rim(self, cells: Cells, root: Floats) -> Floats:
        """A limit on a hidden output takes a bite from the projection, so supports fence that in."""
        from scipy.spatial import HalfspaceIntersection

        ways, centre = _circle(2 * CORNERS), cells.centres[0]
        moved = Cells(
            np.arange(len(ways)), 0 * cells.centres, cells.axes, cells.low - centre, cells.high - centre
        )
        goal = Goal(self._spread(ways @ np.linalg.inv(root)), (None,) * len(centre))
        most = maximise(moved, goal, lambda best: (best + np.roll(best, CORNERS)) / 2 + 1e-3)[0]
        if np.isinf(most).any():
            return ways[:0]
        inner = 2 * most @ ways / len(ways)  # Steiner's point, which is in any convex set
        fences = np.column_stack([ways, -np.maximum(most, ways @ inner + 1e-6)])
        return np.asarray(centre[self.shown] + HalfspaceIntersection(fences, inner).intersections @ root.T)

    @cached_property
    def _sides(self) -> Floats:
        return self.sets.bounds()

    def _spread(self, values: Floats) -> Floats:
        """From the outputs shown to all of them, with 0 for the hidden ones."""
        return np.asarray(values @ np.eye(len(self.transforms))[self.shown])

    def _cells(self, cases: Ints) -> Cells:
        sets, nested = self.sets, self.sets.nested
        queries, slots = np.nonzero(np.isfinite(sets.radii[cases]))
        at = cases[queries], slots
        centres = sets.centres[at]
        axes = nested._own_factors[at] * np.maximum(sets.radii[at], 1e-9)[:, None, None]
        reach = np.linalg.norm(axes, axis=2)
        ends = clipped(np.stack([centres - reach, centres + reach], -1), nested.limits)
        low, high = np.moveaxis(ends, -1, 0)
        return Cells(queries, centres, axes, low, np.maximum(high, low + 1e-9 * reach + 1e-14 * np.abs(low)))


@dataclasses.dataclass(frozen=True)
class Searched:
    """Sets from a score. The answers are safe as far as the search has found every part of them."""

    sets: LevelSets
    transforms: Transforms
    shown: list[int]

    def extremes(self, cases: Ints, w: Floats) -> tuple[Floats, Floats]:
        aims = np.vstack([w, -w])
        most, points = self._climbed(np.tile(cases, 2), lambda which, y: (y * aims[which, None]).sum(axis=2))
        most = most.reshape(2, -1)
        return most + _MARGIN * len(self.transforms) * most.sum(axis=0), points.reshape(2, *w.shape)

    def distance(self, cases: Ints, points: Floats) -> Floats:
        found = -self._climbed(cases, lambda which, y: -np.linalg.norm(y - points[which, None], axis=2))[0]
        widths = np.diff(to_data(self.sets.bounds(), self.transforms, 1))[cases][:, self.shown, 0]
        return np.asarray(np.maximum(found - _MARGIN * len(self.transforms) * widths.max(axis=1), 0))

    def outline(self, case: int) -> tuple[Any, float]:
        """In working units: the score's contour, and the margin that makes up for the grid's steps."""
        import shapely

        from cp4gen.core.geometry.contours import Contour

        nested = self.sets.nested[case]
        contour = Contour.of(nested, self.sets.thresholds[case], nested.members[0], self.shown)
        if contour is None:
            return shapely.MultiPoint(self.sets._searches[case].found[:, self.shown]).convex_hull, 0
        lines = 600 if len(self.transforms) == 2 else 170
        rings = dataclasses.replace(contour, count=lines).polygons()
        parts = [shapely.Polygon(rim, holes) for rim, *holes in rings if len(rim) > 3]
        return shapely.union_all(shapely.make_valid(parts)), 1 / lines

    def _climbed(self, cases: Ints, gain: Callable[[Ints, Floats], Floats]) -> tuple[Floats, Floats]:
        if len(self.transforms) > _MOST_SEARCHED:
            raise InputError(
                f"Above {_MOST_SEARCHED} outputs, a search cannot bound a set from a score to 1%."
            )
        most, points = np.empty(len(cases)), np.empty((len(cases), len(self.shown)))

        def seen(z: Floats) -> Floats:
            return to_data(z, self.transforms)[..., self.shown]

        for case in np.unique(cases):
            own = np.flatnonzero(cases == case)
            for which in np.array_split(own, -(-len(own) // 256)):
                most[which], tips = self.sets._searches[case].climb(lambda z, at=which: gain(at, seen(z)))
                points[which] = seen(tips)
        return most, points


def _circle(count: int) -> Floats:
    turn = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([np.cos(turn), np.sin(turn)])
