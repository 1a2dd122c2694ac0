"""Support, distance, clearance, outline and projection of any sets: by a closed form where there is one."""

import dataclasses
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Bools, Floats, Ints, as_thresholds
from cp4gen.core.errors import InputError
from cp4gen.core.kernels.nearest import nearest
from cp4gen.core.sets.boxes import Boxes, BoxSets
from cp4gen.core.sets.ellipsoids import DISTANCE, Ellipsoids, EllipsoidUnions, triangular
from cp4gen.core.sets.level_sets import LevelSets, ScoreFunctions
from cp4gen.core.sets.limits import MOST_EXACT_OUTPUTS
from cp4gen.core.sets.protocols import NestedSets
from cp4gen.core.sets.solids import Pieces, Searched
from cp4gen.core.sets.transforms import TransformedFit, TransformedSets, in_working_units, to_data, to_working


class Operations:
    """On the outputs `shown` of the sets, by default all. Each query names its case, in `cases` (q,)."""

    def __init__(self, sets: Any, shown: list[int] | None = None) -> None:
        working: Any = sets.working if isinstance(sets, TransformedSets) else sets
        if not issubclass(type(working), EllipsoidUnions | BoxSets | LevelSets):
            raise InputError(f"Decisions need ellipsoids, boxes or sets from a score, not {working!r}.")
        self.sets, d = sets, sets.dimensions
        self.shown = shown = list(range(d)) if shown is None else shown
        transforms = sets.nested.transforms if working is not sets else (None,) * d
        if isinstance(working, ProjectedSets):
            working, seen = working.source
            transforms = tuple(
                transforms[seen.index(j)] if j in seen else None for j in range(working.dimensions)
            )
            shown = [seen[j] for j in shown]
        self.working, self.transforms = working, [transforms[j] for j in shown]
        self.solid = (
            Pieces(working, transforms, shown)
            if isinstance(working, EllipsoidUnions)
            else Searched(working, transforms, shown)
        )
        self.is_plain = isinstance(sets, EllipsoidUnions) and sets.nested.limits is None and len(shown) == d

    @cached_property
    def bounds(self) -> Floats:
        return np.asarray(self._all_bounds[:, self.shown])

    @cached_property
    def _all_bounds(self) -> Floats:
        return np.asarray(self.sets.bounds())

    @cached_property
    def filled(self) -> Bools:
        """(n,): the sets that are taken to fill their bounds: boxes, empty ones and those without end."""
        whole = isinstance(self.working, BoxSets) | (self.working.thresholds == np.inf)
        return np.asarray(whole | ~np.isfinite(self._all_bounds).all(axis=(1, 2)))

    def support(self, cases: Ints, w: Floats) -> Floats:
        """(2, q): that of w, and that of −w."""
        with np.errstate(invalid="ignore"):
            if self.is_plain:
                sets = self.sets[cases] if len(cases) != len(self.sets) else self.sets
                spreads = np.einsum("nkij,ni->nkj", sets.nested.factors, w)
                spreads = np.sqrt(np.einsum("nkj,nkj->nk", spreads, spreads))
                reach = np.where((spreads == 0) & (sets.radii == np.inf), 0, spreads * sets.radii)
                middles = np.einsum("nkd,nd->nk", sets.centres, w)
                return np.asarray(np.fmax.reduce([reach + middles, reach - middles], axis=2, initial=-np.inf))
            terms = np.where(w[..., None] == 0, 0, w[..., None] * self.bounds[cases])
        found = np.array([terms.max(axis=2).sum(axis=1), -terms.min(axis=2).sum(axis=1)])
        found[:, np.isnan(self.bounds[cases, 0, 0])] = -np.inf
        # `bounds` answers for a single output, where it is exact.
        exact = len(self.solid.transforms) <= (MOST_EXACT_OUTPUTS if isinstance(self.solid, Pieces) else 1)
        if len(hard := np.flatnonzero(~self.filled[cases] & (np.count_nonzero(w, axis=1) > exact))):
            found[:, hard] = self.solid.extremes(cases[hard], w[hard])[0]
        return found

    def distance(self, cases: Ints, points: Floats) -> Floats:
        if self.is_plain:
            return nearest(self.sets.centres, self.sets.nested.factors, self.sets.radii, cases, points)
        if self.working.dimensions == 1:
            rows = self.sets.intervals()
            gaps = (_to_box(rows[case][:, None], y) for case, y in zip(cases, points, strict=True))
            return np.array([each.min(initial=np.inf) for each in gaps])
        found = _to_box(self.bounds[cases], points)
        if len(hard := np.flatnonzero(~self.filled[cases])):
            found[hard] = np.maximum(self.solid.distance(cases[hard], points[hard]), 0)
        return found

    def clearance(self, path: Floats) -> Floats:
        """The set is outside a ball round each point tried. Stretches are halved until the balls hug them."""
        n, count = len(self.sets), len(path)
        cases, corners = np.arange(n).repeat(count), np.tile(path, (n, 1))
        gaps = self.distance(cases, corners)
        least, first = gaps.reshape(n, count).min(axis=1), np.flatnonzero((np.arange(n * count) + 1) % count)
        first = first[np.isfinite(gaps[first])]
        sides = np.nan_to_num(np.diff(self.bounds)[..., 0], posinf=0).max(axis=1)
        widths, safe = np.maximum(sides, 1e-3 * np.ptp(path, axis=0).max()), least.copy()
        cases, a, b = cases[first], corners[first], corners[first + 1]
        at_a, at_b = gaps[first], gaps[first + 1]
        while len(cases):
            square = np.square(b - a).sum(axis=1)
            share = np.clip(0.5 + (at_a**2 - at_b**2) / np.maximum(2 * square, 1e-200), 0, 1)
            # Stewart's theorem, at the point of the stretch that the balls shield least.
            floor = np.sqrt(np.maximum((1 - share) * (at_a**2 - share * square) + share * at_b**2, 0))
            done = floor >= (least - np.clip(least / 2, 1e-5 * widths, 1e-3 * widths))[cases]
            np.minimum.at(safe, cases[done], floor[done])
            cases, a, b, at_a, at_b = (each[~done] for each in (cases, a, b, at_a, at_b))
            at_middle = self.distance(cases, middle := (a + b) / 2)
            np.minimum.at(least, cases, at_middle)
            cases, a, b = np.tile(cases, 2), np.vstack([a, middle]), np.vstack([middle, b])
            at_a, at_b = np.append(at_a, at_middle), np.append(at_middle, at_b)
        return np.asarray(np.minimum(safe, least))

    def outline(self, case: int) -> Any:
        """A MultiPolygon round one 2-d set, or None if that has no end."""
        import shapely

        bounds = self.bounds[case]
        if not np.isfinite(bounds).all():
            return shapely.MultiPolygon() if np.isnan(bounds).any() else None
        # All is done in the unit square, so that neither output's unit matters.
        low = bounds[:, 0]
        sides = np.maximum(np.ptp(bounds, axis=1), 1e-9 * np.abs(bounds).max(axis=1) + 1e-30)
        shape = shapely.box(0, 0, 1, 1)
        if not self.filled[case]:
            shape, margin = self.solid.outline(case)
            if any(self.transforms):
                start = np.array(shape.bounds[:2])
                span = np.ptp(np.reshape(shape.bounds, (2, 2)), axis=0) + 1e-30
                shape = shapely.segmentize(shapely.transform(shape, lambda z: (z - start) / span), 0.01)
                floor = [0 if name == "sqrt" else -np.inf for name in self.transforms]
                shape = shapely.transform(
                    shape, lambda z: to_data(np.maximum(start + z * span, floor), self.transforms)
                )
                margin += 1e-3
            shape = shapely.make_valid(shapely.transform(shape, lambda y: (y - low) / sides))
            shape = shape.buffer(margin + 1e-9, join_style="mitre", mitre_limit=1.5)
            shape = shape if isinstance(self.solid, Searched) else shape.intersection(shapely.box(0, 0, 1, 1))
        parts = shapely.get_parts(shapely.make_valid(shapely.transform(shape, lambda y: low + y * sides)))
        return shapely.MultiPolygon([each for each in shapely.get_parts(parts) if each.area > 0])


def capped_distance(nested: NestedSets, threshold: float, outcomes: Floats, units: Floats) -> Floats:
    """In `units` of the working units, and 1 at most. Ellipsoids count as whole, and other sets as boxes."""
    nested, transforms = in_working_units(nested, len(units))
    sets, y = nested.at(threshold), to_working(outcomes, transforms) / units
    if not isinstance(sets, EllipsoidUnions):
        return np.minimum(_to_box(sets.bounds() / units[:, None], y), 1)
    pieces = sets.centres / units, sets.nested.factors / units[:, None], sets.radii
    return np.minimum(nearest(*pieces, np.arange(len(y)), y), 1)


def _to_box(bounds: Floats, points: Floats) -> Floats:
    """From points (…, d) to boxes (…, d, 2); inf to an empty one."""
    gaps = np.maximum(np.maximum(bounds[..., 0] - points, points - bounds[..., 1]), 0)
    return np.asarray(np.fmin(np.linalg.norm(gaps, axis=-1), np.inf))


@dataclasses.dataclass(frozen=True)
class _Distance:
    """A score: the distance to the projection of one of the `whole` sets, whose number is the input."""

    whole: Operations

    def __call__(self, _: Floats, points: Floats, case: Ints) -> Floats:
        return self.whole.distance(case.repeat(len(points)), points)


class _Projections(ScoreFunctions):
    def at(self, threshold: ArrayLike) -> LevelSets:
        thresholds = as_thresholds(threshold, len(self))
        return (LevelSets if thresholds.any() or self.limits is not None else ProjectedSets)(self, thresholds)


class ProjectedSets(LevelSets):
    """Projections that have no closed form: those of sets from a score, or cut on a hidden output."""

    @cached_property
    def source(self) -> tuple[EllipsoidUnions | LevelSets, list[int]]:
        """The whole sets, and the outputs shown."""
        score, cases = self.nested.function, self.nested.inputs
        assert isinstance(score, _Distance) and cases is not None
        return score.whole.sets[cases[:, 0]], score.whole.shown

    def bounds(self) -> Floats:
        return self.source[0].bounds()[:, self.source[1]]


def projected(sets: Any, shown: list[int]) -> Any:
    """Sets of the same kind where there are such. Others are known by their distance."""
    if isinstance(sets, ProjectedSets):
        sets, shown = sets.source[0], [sets.source[1][j] for j in shown]
    nested = sets.nested
    limits: Any = None if nested.limits is None else nested.limits[shown]
    if isinstance(sets, TransformedSets):
        working = projected(sets.working, shown)
        transforms = tuple(nested.transforms[j] for j in shown)
        return TransformedFit(working.nested, transforms, limits).at(working.thresholds)
    if isinstance(sets, BoxSets):
        boxes = Boxes(nested.low[:, shown], nested.high[:, shown], nested.units[shown], limits)
        return boxes.at(np.where(sets.complexity(), sets.thresholds, -np.inf))
    if isinstance(sets, EllipsoidUnions) and not _is_bitten(sets, shown):
        lower = triangular(nested.factors[:, :, shown])
        offsets = np.where(np.isnan(sets.radii), np.inf, -np.nan_to_num(sets.radii, posinf=0))
        pieces = Ellipsoids(sets.centres[..., shown], lower, offsets, DISTANCE, nested.assignments, limits)
        return pieces.at(np.where(np.isinf(sets.radii).any(axis=1), np.inf, 0))
    starts = sets.centres if isinstance(sets, EllipsoidUnions) else nested.members
    starts = np.concatenate([starts, np.nan_to_num(sets.bounds().mT, posinf=0, neginf=0)], axis=1)
    score = _Distance(Operations(sets, shown))
    return _Projections(score, "a projection", starts[..., shown], np.arange(len(sets))[:, None]).at(0)


def _is_bitten(sets: EllipsoidUnions, shown: list[int]) -> bool:
    """Whether the limit of a hidden output cuts any piece."""
    if (limits := sets.nested.limits) is None:
        return False
    radii = np.where(sets.radii == np.inf, np.nan, sets.radii)
    reach = radii[..., None] * np.linalg.norm(sets.nested.factors, axis=-1)
    cut = (sets.centres - reach < limits[:, 0]) | (sets.centres + reach > limits[:, 1])
    return bool(np.delete(cut, shown, axis=2).any())
