"""The shape of a set that is neither ellipsoids nor a box, from its score on a grid."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from cp4gen._arrays import Floats, spaced
from cp4gen.sets import NestedSets
from cp4gen.sets.level_sets import ScoreFunctions

_LINES, _TRIED, _THROUGH = {2: 160, 3: 30}, 12_000, {2: 40, 3: 0}


@dataclasses.dataclass(frozen=True, eq=False)
class Contour:
    """`heights` on the grid of `lines` are below 0 inside the set. `points` (P, outputs) lie all over it."""

    lines: list[Floats]
    heights: Floats
    points: Floats

    @classmethod
    def of(
        cls, nested: NestedSets, threshold: float, members: Floats, shown: Sequence[int]
    ) -> "Contour | None":
        """Of one case. Where only some outputs are `shown`, it is the shadow of points found in the set."""
        bounds, d = nested.at(threshold).bounds()[0], members.shape[1]
        members = members[np.isfinite(members).all(axis=1)]
        reach = 6 * np.where(np.ptp(members, axis=0) > 0, np.ptp(members, axis=0), 1)
        bounds = np.where(np.isinf(bounds), members.mean(axis=0)[:, None] + np.outer(reach, [-1, 1]), bounds)
        if not np.ptp(bounds, axis=1).all():
            return None
        held = members[nested.score_grid(members)[0] <= threshold]
        if len(shown) < d or d > 3:
            if isinstance(nested, ScoreFunctions):
                points = nested.search(0, threshold).points(_TRIED)
            else:
                tried = np.random.default_rng(0).uniform(bounds[:, 0], bounds[:, 1], (_TRIED, d))
                points = np.vstack([held, tried[nested.score_grid(tried)[0] <= threshold]])
            return cls.around(points.clip(*bounds.T)[:, list(shown)])
        lines = _lines(bounds[list(shown)], held[spaced(len(held), _THROUGH[d])][:, list(shown)])
        grid = _grid(lines)
        heights = nested.score_grid(grid.reshape(-1, d)[:, np.argsort(shown)])[0] - threshold
        # The ceiling stands in for inf, and closes the contour at the grid's edge.
        ceiling = float(np.abs(heights[np.isfinite(heights)]).max(initial=0)) or 1.0
        inner = heights.clip(-ceiling, ceiling).reshape(grid.shape[:-1])[(slice(1, -1),) * d]
        heights = np.pad(np.where(inner == 0, -1e-12 * ceiling, inner), 1, constant_values=ceiling)
        return cls(lines, heights, grid[heights < 0])

    @classmethod
    def around(cls, points: Floats) -> "Contour | None":
        """The shape that points fill: gaps as narrow as those between the points are closed."""
        from scipy import ndimage

        if points.shape[1] not in _LINES or not len(points) or not np.ptp(points, axis=0).all():
            return cls([], np.empty(0), points) if len(points) else None
        count, d, spare = _LINES[points.shape[1]] * 2 // 3, points.shape[1], 5
        low, step = points.min(axis=0), np.ptp(points, axis=0) / count
        vacant = np.ones((count + 1 + 2 * spare,) * d, dtype=bool)
        vacant[tuple(np.rint((points - low) / step).astype(int).T + spare)] = False
        grown = ndimage.distance_transform_edt(vacant) <= spare - 1
        heights = ndimage.gaussian_filter(spare - 1.2 - ndimage.distance_transform_edt(grown), 0.8)
        return cls(list(low[:, None] + np.outer(step, np.arange(len(vacant)) - spare)), heights, points)

    def shadow(self, outputs: Sequence[int]) -> "Contour | None":
        return Contour.around(self.points[:, list(outputs)])

    def polygons(self) -> list[list[Floats]]:
        """In 2-d, each region's closed rings: its rim anticlockwise, then any holes clockwise."""
        import contourpy

        if len(self.lines) != 2:
            return []
        grid = contourpy.contour_generator(
            self.lines[0], self.lines[1], self.heights.T, fill_type="OuterOffset"
        )
        regions, starts = grid.filled(-np.inf, 0)[:2]
        return [np.split(np.asarray(r), np.asarray(s)[1:-1]) for r, s in zip(regions, starts, strict=True)]

    def outline(self) -> Floats:
        """Every ring, with NaN between them."""
        gap = np.full((1, 2), np.nan)
        return np.vstack([gap[:0], *(part for rings in self.polygons() for r in rings for part in (r, gap))])


def _lines(bounds: Floats, through: Floats) -> list[Floats]:
    """Across the bounds, `through` some points so that a small part round one shows, and a hair outside."""
    low, high = bounds.T
    hair = 1e-3 * (high - low)
    lines = np.vstack([low - hair, np.linspace(low, high, _LINES[len(bounds)]), high + hair])
    return [np.unique(each) for each in np.vstack([lines, through.clip(low, high)]).T]


def _grid(lines: list[Floats]) -> Floats:
    return np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1)
