"""A box: each output's central interval, widened or narrowed alike."""

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import as_ensembles, complete_members, units_of
from cp4gen.core.methods.levelled import Levelled
from cp4gen.core.methods.members import quantile
from cp4gen.core.saving import saved_as
from cp4gen.core.sets.boxes import Boxes


@saved_as("box")
@attrs.frozen
class Box(Levelled):
    """The score is how far the worst output lies outside the members' central interval.

    That interval spans the share `level` of the members: by default 0.9, or 1 − alpha in a comparison.
    A box is widened or narrowed in units of the `scale`, which is as for `PCP`.

    Examples
    --------
    >>> Box(level=0.5).fit([[0, 1, 2, 3, 4]]).at(0.5).intervals()
    [array([[0.5, 3.5]])]
    """

    name = "Box"

    def fit(self, ensembles: ArrayLike) -> Boxes:
        """Take each case's central interval of every output."""
        members = as_ensembles(ensembles)
        complete = complete_members(members)
        values, counts = np.where(complete[:, :, None], members, np.inf), complete.sum(axis=1)
        low, high = (quantile(values, counts, (1 + side * self._share) / 2) for side in (-1, 1))
        return Boxes(low, high, units_of(self.scale, members.shape[2]))
