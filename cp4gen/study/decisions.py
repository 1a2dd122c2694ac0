"""A decision taken on each test case: what it costs, how often it fails, and the work to solve it."""

import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from cp4gen.calibrate.prediction import Prediction
from cp4gen.core.arrays import Floats, Ints, spaced
from cp4gen.core.decisions.routes import Route, route_round
from cp4gen.core.forecasts import outcomes_of
from cp4gen.core.geometry.earth import km_a_degree
from cp4gen.core.outputs import are_degrees, places_in, track_of
from cp4gen.core.sets import NestedSets, PredictionSets
from cp4gen.core.sets.fitting import fit_cases
from cp4gen.core.sets.transforms import in_working_units
from cp4gen.io.export.tables import described
from cp4gen.study.aspect import Aspect
from cp4gen.study.store import cached_call
from cp4gen.study.sweeps import k_grid

if TYPE_CHECKING:
    from cp4gen.study.study import Study

# How many test cases are decided, where that takes a formula and where it takes a search.
_QUICK_CASES, _SLOW_CASES, _KS = 2000, 60, 7


class Total(NamedTuple):
    """Bound the sum of the outputs with these weights. It fails if the outcome's sum is out of range."""

    weights: tuple[float, ...]


class Trip(NamedTuple):
    """Keep `margin` clear of the set at each of the `places`. It fails if the outcome comes that close.

    `ends` are the start and the end, as (x, y, x, y). They are measured from the members' mean in units of
    the case's reach, so that one trip suits every case.
    """

    places: tuple[tuple[int, int], ...]
    margin: float
    ends: tuple[float, ...] = (-1.3, 0.0, 1.3, 0.0)


class Ground(NamedTuple):
    """One case's mean place, the length of a unit of each of its two outputs, and how far its sets reach."""

    origin: Floats
    units: Floats
    reach: float
    in_km: bool

    def points(self, trip: Trip) -> Floats:
        return np.asarray(self.origin + np.reshape(trip.ends, (2, 2)) * self.reach / self.units)


class Decisions(Aspect):
    def trip(self, outputs: Sequence[int]) -> Trip | None:
        """The usual one in a picture of these outputs, if that is a plane in the data's own units."""
        study, names = self.study, [self.study.data.outputs[j] for j in outputs]
        track = track_of(names, study.data.lead) if len(outputs) == study.dimensions else None
        is_fan = len(outputs) == study.dimensions and study.data.lead.fan(names)
        if not (track or len(outputs) == 2) or is_fan or any(study.transforms[j] for j in outputs):
            return None
        trip = Trip(tuple(track.places) if track else ((outputs[0], outputs[1]),), 0)
        reaches = [each.reach for each in self.grounds(trip, spaced(len(study.test), _SLOW_CASES))]
        return trip._replace(margin=float(f"{np.median(reaches) / 20:.1g}"))

    def grounds(self, trip: Trip, cases: Iterable[int]) -> list[Ground]:
        """They are the same for every K, α and rival."""
        plain = self.study.replace(method="cp4gen", k=1, alpha=0.1, tuned_for=None, even_for=None)
        return cached_call(plain.store, _grounds, plain, trip.places, tuple(map(int, cases)))

    def routes(self, trip: Trip, cases: Ints, grounds: Sequence[Ground]) -> list[Route]:
        """Those of some test cases, each on its own ground."""
        import shapely

        sets = self.study.nested()[cases].at(self.study.threshold)
        shapes = zip(*(sets.project(place).to_shapely() for place in trip.places), strict=True)
        joined = [None if None in each else shapely.union_all(each) for each in shapes]
        return [
            route_round(shape, ground.points(trip), trip.margin, ground.units)
            for shape, ground in zip(joined, grounds, strict=True)
        ]

    def range(self, total: Total, case: int) -> Floats:
        """(2,): one case's guaranteed range."""
        return total_ranges(self.study.case_fit(case), self.study.threshold, total.weights).ravel()

    def outcome(self, total: Total, case: int) -> float:
        """NaN until it is known."""
        known = self.study.case(case).observations
        return np.nan if known is None else float(known[0] @ total.weights)

    def rivals(self) -> list["Study"]:
        """CP4Gen at a few Ks, and last PCP."""
        ks = sorted({*k_grid(self.study.members, _KS), self.study.k})
        return [*(self.study.replace(k=k) for k in ks), self.study.pcp]

    def table(self, decision: Total | Trip, rivals: Sequence["Study"] | None = None) -> pd.DataFrame:
        """A row for each of the `rivals`, on the same test `cases`.

        `cost` is the range's mean width, or the mean detour as a share of the straight line, where all the
        rivals have a plan. `failed` and `blocked` are shares of the cases, and `work` is CPU ms a case.
        """
        rivals = rivals or self.rivals()
        found = [cached_call(each.store, _decided, each, decision) for each in rivals]
        costs, failed, work = (np.array(column) for column in zip(*found, strict=True))
        planned = np.isfinite(costs)
        shared = planned[planned.any(axis=1)].all(axis=0)
        cost = costs[:, shared].mean(axis=1) if shared.any() else np.nan
        ks = [each.k if each.recipe.has_k else np.nan for each in rivals]
        shares = {"failed": failed.mean(axis=1), "blocked": 1 - planned.mean(axis=1)}
        return pd.DataFrame({"k": ks, "cost": cost, **shares, "work": work, "cases": costs.shape[1]})


def total_ranges(nested: NestedSets, thresholds: float | Floats, weights: Sequence[float]) -> Floats:
    """(n, 2): each set's lowest and highest weighted sum; NaN if it is empty.

    A transformed output is never negative, so such sets are cut at 0.
    """
    if any(transforms := in_working_units(nested, len(weights))[1]):
        nested = nested.within(np.array([[0 if name else -np.inf, np.inf] for name in transforms]))
    sets: PredictionSets = nested.at(thresholds)
    ends = np.column_stack([-sets.support(-np.array(weights)), sets.support(weights)])
    return np.where(ends[:, 1:] == -np.inf, np.nan, ends)


def totals_table(prediction: Prediction, outputs: Sequence[int]) -> pd.DataFrame:
    """Each case's guaranteed range for the sum of these outputs, with its outcome where that is known."""
    data, summed = prediction.data, list(outputs)
    weights = [float(j in summed) for j in range(len(data.outputs))]
    low, high = total_ranges(prediction.nested, prediction.thresholds, weights).T
    name = " + ".join(data.outputs[j] for j in summed)
    table = pd.DataFrame({"case": range(len(data)), "total_of": name, "total_low": low, "total_high": high})
    if prediction.outcomes is not None:
        table["total_outcome"] = prediction.outcomes[:, summed].sum(axis=1)
    return described(data, table)


def _grounds(study: "Study", places: tuple[tuple[int, int], ...], cases: tuple[int, ...]) -> list[Ground]:
    """A case reaches as far as its members do, and its sets with K = 1, K = 3 and PCP."""
    found, pairs, first = [], np.array(places), list(places[0])
    rivals = study, study.replace(k=min(3, study.members)), study.pcp
    is_place = places_in([study.data.outputs[j] for j in first]) == [(0, 1)]
    some = study.data[study.numbering[list(cases)]]
    bounds = [fit_cases(each.method, some).at(each.threshold).bounds().mT for each in rivals]
    for members, ends in zip(some.ensembles, np.concatenate(bounds, axis=1), strict=True):
        points = members[:, pairs].reshape(-1, 2)
        origin, in_km = np.nanmean(points, axis=0), is_place and are_degrees(points)
        units = km_a_degree(origin[1]) if in_km else 1 / np.array(study.scale or [1.0] * len(ends.T))[first]
        far = np.abs(np.vstack([points, *ends[:, pairs]]) - origin) * units
        found.append(Ground(origin, units, float(far[np.isfinite(far)].max()) or 1.0, in_km))
    return found


def _decided(study: "Study", decision: Total | Trip) -> tuple[Floats, Floats, float]:
    """Each case's cost, and whether it failed; and the milliseconds that a case took."""
    import shapely

    nested, threshold, outcomes = study.nested(), study.threshold, outcomes_of(study.test)
    is_quick = isinstance(decision, Total) and nested.limits is None
    cases = spaced(len(outcomes), _QUICK_CASES if is_quick else _SLOW_CASES)
    if isinstance(decision, Total):
        nested, start = nested[cases], time.thread_time()
        low, high = total_ranges(nested, threshold, decision.weights).T
        work, totals = time.thread_time() - start, outcomes[cases] @ decision.weights
        held = (low <= totals) & (totals <= high)
        return np.nan_to_num(high - low, posinf=np.inf), ~held, 1e3 * work / len(cases)
    decisions, (costs, failed) = Decisions(study), np.zeros((2, len(cases)))
    grounds = decisions.grounds(decision, cases)
    decisions.routes(decision, cases[:1], grounds[:1])  # so that no import is timed
    start = time.thread_time()
    routes = decisions.routes(decision, cases, grounds)
    work = time.thread_time() - start
    for i, (route, ground) in enumerate(zip(routes, grounds, strict=True)):
        straight = np.linalg.norm(np.diff(ground.points(decision), axis=0) * ground.units)
        costs[i] = max(route.length / straight - 1, 0) if straight else route.length
        seen = shapely.MultiPoint(outcomes[cases[i]][np.array(decision.places)] * ground.units)
        failed[i] = shapely.LineString(route.path * ground.units).distance(seen) <= decision.margin
    return costs, failed, 1e3 * work / len(cases)
