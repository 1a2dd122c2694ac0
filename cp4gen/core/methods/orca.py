"""ORCA (Zheng and Zhu; also called PCP-VCR): PCP with a radius for each rank of density."""

import math

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, Scale, as_ensembles, as_scale, as_share, spaced, units_of
from cp4gen.core.errors import InputError
from cp4gen.core.fingerprints import sample_of
from cp4gen.core.forecasts import Forecasts, outcomes_of
from cp4gen.core.kernels.neighbours import neighbour_distances
from cp4gen.core.methods.hd_pcp import NEIGHBOURS
from cp4gen.core.methods.learned import Vector, checked, seen_field, tuples
from cp4gen.core.methods.members import members_of
from cp4gen.core.methods.space import Space
from cp4gen.core.parallel import map_cases
from cp4gen.core.saving import saved_as
from cp4gen.core.sets import Method
from cp4gen.core.sets.ellipsoids import DISTANCE, Ellipsoids

# The search costs the square of the cases.
_MOST_CASES = 1000


@saved_as("orca")
@attrs.frozen
class RankedBalls:
    """What `ORCA` returns. `radii` run from the densest member to the most isolated, and 0 is no ball."""

    radii: Vector
    scale: Scale = attrs.field(default=None, converter=as_scale)
    seen: tuple[int, ...] = seen_field()
    name = "ORCA"

    def __attrs_post_init__(self) -> None:
        checked(self, radii=(len(self.radii),))
        if not any(self.radii) or min(self.radii) < 0:
            raise InputError("The radii are not ones that cp4gen.ORCA learned. Learn them again.")

    def fit(self, ensembles: ArrayLike) -> Ellipsoids:
        """Centre each rank's ball on its member."""
        members, radii = as_ensembles(ensembles), np.array(self.radii)
        units, used = units_of(self.scale, members.shape[2]), np.argsort(-radii)[: np.count_nonzero(radii)]
        centres = _ranked(members, units, len(radii))[:, used]
        offsets = np.zeros(centres.shape[:2])
        for slot in range(1, len(used)):  # a ball inside a larger one on the same point is no piece
            offsets[(centres[:, :slot] == centres[:, slot, None]).all(axis=2).any(axis=1), slot] = np.inf
        return Ellipsoids(centres, radii[None, used, None, None] * np.diag(units), offsets, DISTANCE)


def ORCA(tuning: Forecasts, alpha: float = 0.1, scale: ArrayLike | None = None) -> Method:
    """Learn a radius for each rank of density. The score is the least distance to a member over its radius.

    Members are ranked by their mean distance to the 4 nearest others. The radii are chosen greedily to cover
    1 − alpha of the tuning cases with the least total volume of balls, so sparse ranks often get none.
    The method that is returned has them as `radii`, from the densest member's on.

    Parameters
    ----------
    tuning : Forecasts
        Cases that play no part in the calibration. Up to 1,000 of those with an outcome are used.
    alpha : float
        The miss rate for which the radii are chosen. The method can be calibrated at any other.
    scale
        As for `PCP`.

    Examples
    --------
    >>> members = np.tile([0, 1, 2, 3, 4, 50], (20, 1))
    >>> ORCA(Forecasts(members, np.full(20, 2.5))).radii
    (0.5, 0.0, 0.0, 0.0, 0.0, 0.0)
    """
    alpha, scale = as_share(alpha, "alpha"), as_scale(scale)
    if not isinstance(tuning, Forecasts) or not len(known := tuning.observed()):
        raise InputError("ORCA learns from tuning cases that have an outcome. Give some, as Forecasts.")
    cases = Space.of(known).working(known[spaced(len(known), _MOST_CASES)])
    n, size, d = cases.ensembles.shape
    units = units_of(scale, d)
    errors = _ranked(cases.ensembles, units, size) - outcomes_of(cases)[:, None]
    # An outcome that equals a member still needs a ball there.
    distances = np.maximum(np.linalg.norm(errors / units, axis=2), 1e-6 * (cases.scale() / units).min())
    needed = min(n, math.ceil((n + 1) * (1 - alpha)))
    radii = _pruned(_grown(distances, needed, d), distances, needed)
    return RankedBalls(tuples(radii), scale, sample_of(known))


def _ranked(ensembles: Floats, units: Floats, ranks: int) -> Floats:
    """(n, ranks, d): the members from densest to most isolated, stretched or thinned to that many."""

    def rank(ensembles: Floats) -> tuple[Floats]:
        members, counts, _ = members_of(ensembles)
        order = neighbour_distances(members, counts, units, NEIGHBOURS, 1).argsort(axis=1, kind="stable")
        chosen = np.take_along_axis(order, np.arange(ranks) * counts[:, None] // ranks, axis=1)
        return (np.take_along_axis(members, chosen[:, :, None], axis=1),)

    _, size, d = ensembles.shape
    return map_cases(rank, [ensembles], 3e-9 * size * size * d)[0]


def _grown(distances: Floats, needed: int, d: int) -> Floats:
    """Each step makes the jump in one radius that adds least volume for each case that it newly covers."""
    radii, spare = np.zeros(distances.shape[1]), len(distances) - needed
    left, unit = distances, np.median(distances)
    while (short := len(left) - spare) > 0:
        reaches = np.sort(left, axis=0)[:short]
        with np.errstate(over="ignore"):
            prices = ((reaches / unit) ** d - (radii / unit) ** d) / np.arange(1, short + 1)[:, None]
        jump, rank = np.unravel_index(prices.argmin(), prices.shape)
        radii[rank] = reaches[jump, rank]
        left = left[left[:, rank] > radii[rank]]
    return radii


def _pruned(radii: Floats, distances: Floats, needed: int) -> Floats:
    """From the largest on, each radius falls to what the others leave for it to cover."""
    covers = distances <= radii
    for rank in np.argsort(-radii)[: np.count_nonzero(radii)]:
        covers[:, rank] = False
        left = np.sort(distances[~covers.any(axis=1), rank])
        short = len(left) - (len(distances) - needed)
        radii[rank] = left[short - 1] if short > 0 else 0
        covers[:, rank] = distances[:, rank] <= radii[rank]
    return radii
