"""What the nugget does to a study's sets: volume over K and nugget, and a piece that it leaves flat."""

import math
import time
from typing import NamedTuple

import numpy as np
import pandas as pd

from cp4gen.core.arrays import Floats
from cp4gen.core.sets import EllipsoidUnions
from cp4gen.study.aspect import Aspect
from cp4gen.study.sweeps import Row, k_grid

# Powers of ten of the members' variance, in halves where the choice usually falls.
_POWERS = -6, -5, -4, -3, -2.5, -2, -1.5, -1, -0.5, 0
_KS = 18
# Sets count as swollen at this many times their volume under the chosen nugget.
_SWOLLEN = 1.5


class FlatPiece(NamedTuple):
    """A test `case` with a flat piece of so many `members`, at a `centre` in working units."""

    case: int
    members: int
    centre: Floats


class Nuggets(Aspect):
    @property
    def offered(self) -> list[float]:
        """Nuggets worth a look, with the chosen one. Without a scale they follow the members' spread."""
        study = self.study
        shift = 0 if study.recipe.scale else round(2 * float(np.log10(study.parts.scale).mean()))
        grid = {float(f"{3 if power % 1 else 1}e{math.floor(power) + shift}") for power in _POWERS}
        return sorted(filter(None, {*grid, study.replace(nugget=None).nugget}))

    def landscape(self, patience: float = math.inf) -> pd.DataFrame:
        """Untuned CP4Gen's mean volume over PCP's, by nugget (rows) and K (columns); NaN until fitted."""
        study = self.study
        ks, deadline = k_grid(study.members, _KS), time.monotonic() + patience
        table = pd.DataFrame(np.nan, sorted(filter(None, {*self.offered, study.nugget})), ks)
        for nugget in table.index:
            each = study.replace(nugget=nugget, tuned_for=None)
            if len(rows := each.sweep(ks, patience=deadline - time.monotonic())):
                table.loc[nugget, rows["k"].tolist()] = rows["volume"].to_numpy()
        return table / study.pcp.measure()["volume"]

    @staticmethod
    def swollen(small: list[Row], chosen: list[Row]) -> dict[int, float]:
        """From two sweeps, the Ks at which the smaller nugget swells the sets, each with the factor."""
        volumes = {row["k"]: row["volume"] for row in chosen if 0 < row["volume"] < math.inf}
        factors = {int(row["k"]): row["volume"] / volumes[row["k"]] for row in small if row["k"] in volumes}
        return {k: factor for k, factor in factors.items() if factor > _SWOLLEN}

    def flat_piece(self) -> FlatPiece | None:
        """The first case with a cluster of as many members as outputs, or else of fewer."""
        study = self.study
        sets = getattr(study.sets, "working", study.sets)[:200]
        if not isinstance(sets, EllipsoidUnions) or (clusters := sets.nested.assignments) is None:
            return None
        sizes = (clusters[:, :, None] == np.arange(sets.radii.shape[1])).sum(axis=1)
        flat = np.where((sizes <= study.dimensions) & np.isfinite(sets.radii), sizes, 0)
        case, slot = np.unravel_index(flat.argmax(), flat.shape)
        return FlatPiece(int(case), int(flat.max()), sets.centres[case, slot]) if flat.any() else None
