"""How each split's tuning cases make a method."""

import dataclasses
from typing import Any

from cp4gen.forecasts import Forecasts
from cp4gen.methods import correct_bias
from cp4gen.sets import Method
from cp4gen.tuning.search import tune


@dataclasses.dataclass(frozen=True)
class Adjusted:
    """A method that takes its scale and its bias correction, if any, from each split's tuning cases."""

    method: Any
    scaled: bool = False
    corrected: bool = False

    def build(self, tuning: Forecasts) -> Method:
        method: Method = dataclasses.replace(self.method, scale=tuning.scale() if self.scaled else None)
        return correct_bias(method, tuning) if self.corrected else method


@dataclasses.dataclass(frozen=True)
class TunedFor:
    """The method that each split's tuning cases choose for this alpha."""

    alpha: float

    def build(self, tuning: Forecasts) -> Method:
        return tune(tuning, self.alpha).method


Entrant = Adjusted | TunedFor
