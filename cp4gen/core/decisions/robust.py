"""A set's support as a CVXPY expression."""

from typing import Any

import numpy as np

from cp4gen.core.arrays import Floats
from cp4gen.core.decisions.routes import one_set
from cp4gen.core.errors import InputError
from cp4gen.core.sets import EllipsoidUnions, PredictionSets
from cp4gen.core.sets.operations import Operations

_MOST_OUTPUTS = 3


def worst_case(region: PredictionSets, w: Any) -> Any:
    """The largest w·y over one set, as a convex CVXPY expression. It needs the `cvxpy` extra.

    Ellipsoids give a cone each, and balls of one size give one between them. Ellipsoids that limits cut add
    variables of their own, so the expression is exact once it is minimised and has no value before. A
    transformed set, or one from a score, is replaced by a polytope round it, for up to 3 outputs.

    Parameters
    ----------
    region : PredictionSets
        One case's set, such as `sets[0]`. An empty or unbounded one is refused.
    w : cvxpy.Expression of shape (d,)
        Affine in the decision.

    Examples
    --------
    >>> import cvxpy as cp
    >>> from cp4gen import PCP
    >>> w = cp.Variable(2, nonneg=True)
    >>> cost = worst_case(PCP().fit([[[0, 2], [2, 0]]]).at(1), w)
    >>> print(f"{cp.Problem(cp.Minimize(cost), [cp.sum(w) == 1]).solve():.3f}")
    1.707
    """
    import cvxpy as cp

    operations = Operations(one_set(region))
    bounds = operations.bounds[0]
    if getattr(w, "shape", None) != (len(bounds),):
        raise InputError(f"w must be a CVXPY expression of shape ({len(bounds)},): a weight for each output.")
    if not np.isfinite(bounds).all():
        kind = "empty" if np.isnan(bounds).any() else "unbounded"
        raise InputError(f"The set is {kind}, so it has no worst case to plan for.")

    def on_box(weights: Any) -> Any:
        return weights @ bounds.mean(axis=1) + cp.abs(weights) @ np.ptp(bounds, axis=1) / 2

    if operations.filled[0] or len(bounds) == 1:
        return on_box(w)
    if not isinstance(region, EllipsoidUnions):
        return cp.max(_polytope(operations) @ w)
    slots = np.flatnonzero(region.radii[0] >= 0)
    factors = region.nested._own_factors[0, slots]
    centres, axes = region.centres[0, slots], factors * region.radii[0, slots, None, None]
    if (limits := region.nested.limits) is not None and (bounds == limits).any():
        # The support of an intersection is the least over all ways to share w between its two sets.
        shares = cp.Variable(centres.shape)
        each = [v @ c + cp.norm(v @ a) + on_box(w - v) for v, c, a in zip(shares, centres, axes, strict=True)]
        return cp.max(cp.hstack(each))
    if (axes == axes[0]).all():
        return cp.max(centres @ w) + cp.norm(w @ axes[0])
    reaches = cp.reshape(w @ np.hstack(list(axes)), centres.shape, order="C")
    return cp.max(centres @ w + cp.norm(reaches, axis=1))


def _polytope(operations: Operations) -> Floats:
    """Corners round the set. The hull of its points grows until each facet is near the set's support."""
    from scipy.spatial import ConvexHull, HalfspaceIntersection

    (bounds,), d = operations.bounds, operations.sets.dimensions
    if len(operations.solid.transforms) > _MOST_OUTPUTS:
        raise InputError(
            f"A transformed set, or one from a score, has no convex formula above {_MOST_OUTPUTS} outputs. "
            "Project it onto fewer, or use support() for fixed weights."
        )
    middle = bounds.mean(axis=1)
    sides = np.maximum(np.ptp(bounds, axis=1), 1e-9 * np.abs(bounds).max() + 1e-30)
    ways = np.vstack([np.eye(d), np.random.default_rng(0).normal(size=(8 * d, d))])
    fences, points = np.empty((0, d + 1)), np.empty((0, d))
    for _ in range(12):
        most, tips = operations.solid.extremes(np.zeros(len(ways), int), ways / sides)
        both, tips = np.vstack([ways, -ways]), ((tips - middle) / sides).reshape(-1, d)
        fences = np.vstack([fences, np.column_stack([both, both @ (middle / sides) - most.ravel() - 1e-6])])
        points = np.vstack([points, tips])
        corners = HalfspaceIntersection(fences, points.mean(axis=0), qhull_options="QJ").intersections
        # A facet of the inner hull is tried wherever the outer polytope stands too far above it.
        normals = ConvexHull(points, qhull_options="QJ").equations[:, :d]
        heights = normals @ points.T
        above = (normals @ corners.T).max(axis=1) - heights.max(axis=1)
        loose = above > 0.009 * np.ptp(heights, axis=1) + 1e-5
        if not loose.any():
            return np.asarray(middle + corners * sides)
        ways = np.unique(normals[loose].round(4), axis=0)
    raise InputError("No polytope was found within 1% of the set. Use support() for fixed weights.")
