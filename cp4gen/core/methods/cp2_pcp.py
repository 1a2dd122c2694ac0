"""CP2-PCP (Plassier and others): PCP whose balls are as wide as each case's own members suggest."""

import math
from functools import partial

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, as_ensembles, units_of
from cp4gen.core.errors import InputError
from cp4gen.core.kernels.neighbours import neighbour_distances
from cp4gen.core.methods.cp4gen import NUGGET
from cp4gen.core.methods.levelled import Levelled
from cp4gen.core.methods.members import members_of, quantile, unrepeated
from cp4gen.core.parallel import map_cases
from cp4gen.core.saving import saved_as
from cp4gen.core.sets.ellipsoids import DISTANCE, Ellipsoids


@saved_as("cp2-pcp")
@attrs.frozen
class CP2PCP(Levelled):
    """Alternate sorted members are centres, and the score is the distance to the nearest of them over τ.

    τ is the `level` quantile of that distance over the other members, and at least 0.001, the root of
    CP4Gen's published nugget. `level` is by default 0.9, or 1 − alpha in a comparison.
    `scale` is as for `PCP`.

    Examples
    --------
    >>> CP2PCP().fit([[0, 2, 10, 12]]).score([16])
    array([3.])
    """

    name = "CP2-PCP"

    def fit(self, ensembles: ArrayLike) -> Ellipsoids:
        """Centre balls on half of each case's members, and size them by the other half."""
        members = as_ensembles(ensembles)
        _, size, d = members.shape
        if size < 2:
            raise InputError("CP2-PCP needs at least 2 members a case. Add members, or use PCP.")
        halve = partial(_halve, self._share, units_of(self.scale, d))
        centres, factors, offsets = map_cases(halve, [members], 2e-9 * size * size * d)
        return Ellipsoids(centres, factors, offsets, DISTANCE)


def _halve(level: float, units: Floats, ensembles: Floats) -> tuple[Floats, Floats, Floats]:
    members, counts, _ = members_of(ensembles)
    gaps = neighbour_distances(members, counts, units, 1, 2)[:, 1::2, None]
    gaps[counts < 2] = 0  # missing values left one member, and nothing to measure with
    reach = np.maximum(quantile(gaps, np.maximum(counts // 2, 1), level), math.sqrt(NUGGET))
    centres = np.ascontiguousarray(members[:, ::2])
    real = 2 * np.arange(centres.shape[1]) < counts[:, None]
    return centres, reach[:, :, None, None] * np.diag(units), unrepeated(centres, real)
