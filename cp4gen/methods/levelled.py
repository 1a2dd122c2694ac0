"""The settings that HD-PCP, CP2-PCP and Box share."""

import dataclasses

from numpy.typing import ArrayLike

from cp4gen._arrays import as_scale, as_share


@dataclasses.dataclass(frozen=True, init=False)
class Levelled:
    """`level` is frozen with the method. Were it the calibration's 1 − alpha, the sets would not nest."""

    level: float
    scale: tuple[float, ...] | None

    def __init__(self, level: float = 0.9, scale: ArrayLike | None = None) -> None:
        vars(self).update(level=as_share(level, "The level"), scale=as_scale(scale))
