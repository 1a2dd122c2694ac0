"""One ellipsoid, shaped like the members."""

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Scale, as_scale
from cp4gen.core.methods.cp4gen import NUGGET, CP4Gen
from cp4gen.core.saving import saved_as
from cp4gen.core.sets.ellipsoids import DISTANCE, Ellipsoids


@saved_as("mahalanobis")
@attrs.frozen
class Mahalanobis:
    """One ellipsoid: the score is the distance under the members' mean and covariance.

    Unlike CP4Gen at K = 1 it has no log-determinant, so every case gets the same radius. `scale` is as for
    `PCP`, but only the nugget, CP4Gen's published one, is measured in it.

    Examples
    --------
    >>> Mahalanobis().fit([[-1, 0, 1]]).score([3]).round(3)
    array([3.])
    """

    scale: Scale = attrs.field(default=None, converter=as_scale)
    name = "Mahalanobis"

    def fit(self, ensembles: ArrayLike) -> Ellipsoids:
        """Take each case's mean and covariance."""
        gaussians = CP4Gen(1, nugget=NUGGET, scale=self.scale).fit(ensembles)
        return Ellipsoids(gaussians.centres, gaussians.factors, np.zeros_like(gaussians.offsets), DISTANCE)
