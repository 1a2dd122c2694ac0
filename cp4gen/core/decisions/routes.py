"""The shortest way round a 2-d set."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, as_floats
from cp4gen.core.errors import InputError
from cp4gen.core.sets import PredictionSets

# The share of the set's width by which a route's corners stand off it.
_GAP = 0.002


class Route(NamedTuple):
    """What `shortest_route` returns: the corners of a `path` (P, 2) from start to end, and its `length`.

    Where no route exists, there are no corners and the length is inf.

    Examples
    --------
    >>> from cp4gen import PCP
    >>> shortest_route(PCP().fit([[[0, 0]]]).at(1), [0, 0], [5, 0]).length
    inf
    """

    path: Floats
    length: float


def shortest_route(
    region: PredictionSets, start: ArrayLike, end: ArrayLike, margin: float = 0.0, units: ArrayLike = (1, 1)
) -> Route:
    """The shortest path that keeps clear of one 2-d set. It may leave the limits of a `Bounded` set.

    There is none if the set is unbounded, or holds or encloses the start or the end.

    Parameters
    ----------
    region : PredictionSets
        One case's set, such as `sets[0]`.
    start, end : array of shape (2,)
        In the data's units.
    margin : float
        How far to keep from the set. The outcome then comes this close with probability α at most.
    units : array of shape (2,)
        The length of one unit of each output, such as the km in a degree, for `margin` and the length.

    Examples
    --------
    >>> from cp4gen import PCP
    >>> round(shortest_route(PCP().fit([[[0, 0]]]).at(1), [-2, 0], [2, 0]).length, 1)
    4.5
    """
    given = [as_floats(each, "start, end and units") for each in (start, end, units)]
    if any(each.shape != (2,) or not np.isfinite(each).all() for each in given) or (given[2] <= 0).any():
        raise InputError(
            "The start, the end and the units must each be two finite numbers, the units above 0."
        )
    if not 0 <= margin < np.inf:
        raise InputError(f"The margin must be a distance of 0 or more, not {margin!r}.")
    ends = one_set(region)._beside(np.array(given[:2]))
    return route_round(region.to_shapely()[0], ends, margin, given[2])


def route_round(shape: Any, ends: Floats, margin: float, scale: Floats) -> Route:
    """By Dijkstra's algorithm, among the corners of a shapely shape that see one another."""
    import shapely
    from scipy.sparse import coo_array, csgraph

    if shape is None:
        return Route(ends[:0], np.inf)
    shape = shapely.transform(shape, lambda y: y * scale)
    shape = shape.buffer(1.002 * margin) if margin else shape  # its arcs are chords, 0.12% short
    corners, before, after = _corners(shape)
    points = np.vstack([ends * scale, corners])
    # A shortest path only grazes a corner: both of the corner's neighbours lie on one side of it.
    steps = points[None] - corners[:, None]
    aside = _cross(steps, before[:, None]) * _cross(steps, after[:, None]) >= 0
    grazes = np.vstack([np.ones((2, len(points)), bool), aside])
    grazes[:, :2] = True
    a, b = np.nonzero(np.triu(grazes & grazes.T, 1))
    shapely.prepare(shape)
    free = ~shapely.intersects(shape, shapely.linestrings(np.stack([points[a], points[b]], axis=1)))
    lengths = np.linalg.norm(points[a] - points[b], axis=1)
    graph = coo_array((lengths[free], (a[free], b[free])), shape=grazes.shape).tocsr()
    (found,), (previous,) = csgraph.dijkstra(graph, directed=False, indices=[1], return_predecessors=True)
    if found[0] == np.inf:
        return Route(ends[:0], np.inf)
    visited = [0]
    while visited[-1] != 1:
        visited.append(previous[visited[-1]])
    return Route(np.vstack([ends[0], points[visited[1:-1]] / scale, ends[1]]), float(found[0]))


def one_set(region: PredictionSets) -> PredictionSets:
    if not isinstance(region, PredictionSets) or len(region) != 1:
        raise InputError(
            f"Give one case's set, such as sets[0], and not a cross-conformal one: got {region!r}."
        )
    return region


def _corners(shape: Any) -> tuple[Floats, Floats, Floats]:
    """The convex corners of a slightly larger shape, and the steps to the corners before and after them."""
    import shapely

    found = [np.empty((3, 0, 2))]
    if not shape.is_empty:
        low, sides = np.array(shape.bounds[:2]), np.ptp(np.reshape(shape.bounds, (2, 2)), axis=0)
        square = shapely.transform(shape, lambda y: (y - low) / sides)
        wider = square.buffer(_GAP, quad_segs=2).simplify(_GAP / 2)
        for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(wider))):
            at = low + shapely.get_coordinates(ring)[:-1] * sides
            before, after = np.roll(at, 1, axis=0) - at, np.roll(at, -1, axis=0) - at
            found.append(np.array([at, before, after])[:, _cross(after, before) > 0])
    corners, before, after = np.concatenate(found, axis=1)
    return corners, before, after


def _cross(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
