"""C-PCP (Dheur and others): PCP's distance, read as a rank among the case's own members' distances."""

import math

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, Scale, as_ensembles, as_scale, units_of
from cp4gen.core.errors import InputError
from cp4gen.core.methods.cp4gen import NUGGET
from cp4gen.core.methods.members import members_of, unrepeated
from cp4gen.core.saving import saved_as
from cp4gen.core.sets import NestedSets
from cp4gen.core.sets.ellipsoids import DISTANCE, Ellipsoids
from cp4gen.core.sets.rescored import Rescored


@saved_as("c-pcp")
@attrs.frozen
class CPCP:
    """Half the members are centres. The score is the share of the others that are nearer one than y is.

    The published score is a step function, so with few members it often gives the whole space. This one
    agrees with it at the steps, is linear between them, and goes on rising past the last.

    It needs 2 members a case. `scale` is as for `PCP`.

    Examples
    --------
    >>> CPCP().fit([[0, 2], [0, 20]]).at(1).volume().round(6)
    array([ 4., 40.])
    """

    scale: Scale = attrs.field(default=None, converter=as_scale)
    name = "C-PCP"

    def fit(self, ensembles: ArrayLike) -> NestedSets:
        """Centre balls on half of each case's members, and rank the others' distances. M is 2 or more."""
        members, counts, _ = members_of(as_ensembles(ensembles))
        _, size, d = members.shape
        if size < 2:
            raise InputError("C-PCP needs at least 2 members a case. Add members, or use PCP.")
        order, half = _shuffled(members, counts), size // 2
        centre = order.argsort(axis=1) < (counts - counts // 2)[:, None]
        kept = np.argsort(~centre, axis=1, kind="stable")[:, : size - half]
        centres = np.take_along_axis(members, kept[..., None], axis=1)
        offsets = np.take_along_axis(unrepeated(members, centre), kept, axis=1)
        offsets[~np.take_along_axis(centre, kept, axis=1)] = np.inf
        balls = Ellipsoids(centres, np.diag(units_of(self.scale, d))[None, None], offsets, DISTANCE)
        others = np.take_along_axis(order, np.maximum(counts[:, None] - 1 - np.arange(half), 0), axis=1)
        gaps = balls.score_grid(np.take_along_axis(members, others[..., None], axis=1))
        steps, ranks = np.maximum(counts // 2, 1), np.arange(1, half + 1)
        gaps = np.sort(np.where(ranks <= steps[:, None], gaps, np.inf), axis=1)
        # Equal distances are moved apart, so that the score has no jump.
        gaps = np.maximum(gaps * (1 + 1e-9 * ranks), math.sqrt(NUGGET) * ranks / steps[:, None])
        return Rescored(balls, _ranks, _radii, (np.insert(gaps, 0, 0, axis=1), steps[:, None]))


def _ranks(distances: Floats, knots: Floats, steps: np.ndarray) -> Floats:
    """A distance of knots[j] scores j / steps, and one beyond the last in proportion.

    `knots` (n, J + 1) rise from 0, and are inf after a case's number of `steps` (n, 1).
    """
    passed = np.zeros(distances.shape, dtype=np.int64)
    for knot in knots.T[1:]:
        passed += knot[:, None] <= distances
    step, low, high = _span(passed, knots, steps)
    return np.where(distances > high, distances / high, (step + (distances - low) / (high - low)) / steps)


def _radii(shares: Floats, knots: Floats, steps: np.ndarray) -> Floats:
    places = shares.clip(0, 1) * steps
    step, low, high = _span(places.astype(int), knots, steps)
    radii = np.where((shares < 0) | (shares > 1), shares * high, low + (places - step) * (high - low))
    return radii * (1 + 1e-14)


def _span(step: np.ndarray, knots: Floats, steps: np.ndarray) -> tuple[np.ndarray, Floats, Floats]:
    step = np.minimum(step, steps - 1)
    return step, np.take_along_axis(knots, step, 1), np.take_along_axis(knots, step + 1, 1)


def _shuffled(members: Floats, counts: np.ndarray) -> np.ndarray:
    """(n, M): the real members in an order that looks random, but follows from their values alone.

    The halves stand for two independent samples, which alternate sorted members would not.
    """
    places = np.arange(members.shape[1], dtype=np.uint64)
    keys = np.tile(places, (len(members), 1))
    for bits in np.moveaxis((members + 0.0).view(np.uint64), 2, 0):
        for word in bits, places:
            keys = (keys ^ word) * np.uint64(0x9E3779B97F4A7C15)
            keys ^= keys >> np.uint64(29)
    return np.lexsort((keys, places >= counts[:, None].astype(np.uint64)), axis=1)
