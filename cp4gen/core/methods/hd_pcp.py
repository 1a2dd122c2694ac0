"""HD-PCP (Wang, Gao, Yin, Zhou and Blei): PCP without the most isolated members."""

from functools import partial

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, as_ensembles, units_of
from cp4gen.core.kernels.neighbours import neighbour_distances
from cp4gen.core.methods.levelled import Levelled
from cp4gen.core.methods.members import members_of, unrepeated
from cp4gen.core.parallel import map_cases
from cp4gen.core.saving import saved_as
from cp4gen.core.sets.ellipsoids import DISTANCE, Ellipsoids

NEIGHBOURS = 4


@saved_as("hd-pcp")
@attrs.frozen
class HDPCP(Levelled):
    """The score is the distance to the nearest of the densest members.

    The original ranks members by the model's density. An ensemble has none, so they are ranked by their
    mean distance to the 4 nearest members. The share `level` of them is kept: by default 0.9, or 1 − alpha
    in a comparison. `scale` is as for `PCP`.

    Examples
    --------
    >>> HDPCP(level=0.8).fit([[0, 1, 2, 3, 50]]).score([50])
    array([47.])
    """

    name = "HD-PCP"

    def fit(self, ensembles: ArrayLike) -> Ellipsoids:
        """Centre a ball on each of the densest members."""
        members = as_ensembles(ensembles)
        _, size, d = members.shape
        units = units_of(self.scale, d)
        centres, offsets = map_cases(partial(_densest, self._share, units), [members], 3e-9 * size * size * d)
        return Ellipsoids(centres, np.diag(units)[None, None], offsets, DISTANCE)


def _densest(level: float, units: Floats, ensembles: Floats) -> tuple[Floats, Floats]:
    members, counts, _ = members_of(ensembles)
    isolation = neighbour_distances(members, counts, units, NEIGHBOURS, 1)
    ranks = isolation.argsort(axis=1, kind="stable").argsort(axis=1)
    # The slack keeps a product such as 0.56 × 25 from rounding up past a whole number.
    return members, unrepeated(members, ranks < level * counts[:, None] * (1 - 1e-12))
