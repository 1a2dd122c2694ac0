"""Risk control of a study's sets: the threshold that keeps a mean loss under its target."""

import dataclasses
import math
from typing import Any, NamedTuple

import attrs
import numpy as np

from cp4gen.calibrate.losses import LOSSES, set_losses, threshold_grid
from cp4gen.calibrate.risk import RiskControl, control_risk
from cp4gen.calibrate.risk_predictor import PROCEDURES, RiskPredictor
from cp4gen.core.arrays import Floats
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import outcomes_of
from cp4gen.core.sets import Method
from cp4gen.study.aspect import Aspect
from cp4gen.study.fits import Fits
from cp4gen.study.store import cached


class Controlled(NamedTuple):
    """A procedure's `control`, and the test cases at its threshold, if it certifies one.

    They have these `losses`, whose mean is the `risk`, give or take a 95% `margin`, and a mean `volume`.
    """

    control: RiskControl
    losses: Floats
    risk: float = math.nan
    margin: float = math.nan
    volume: float = math.nan

    def bounded_by(self, bound: str) -> RiskControl:
        """The control with another of RCPS's bounds."""
        return dataclasses.replace(self.control, bound=bound)


class Risk(Aspect):
    @property
    def losses(self) -> list[str]:
        """Those on offer. The others need a set's extent at every threshold, too slow for a searched set."""
        return ["miscoverage"] if self.study.is_searched else list(LOSSES)

    def cap(self, spreads: float) -> tuple[float, ...]:
        """So many of each output's typical ensemble spread, in working units."""
        return tuple(spreads * unit for unit in self.study.parts.scale)

    def predictor(self, control: RiskControl, loss: str) -> RiskPredictor:
        """The study's method at a control's threshold. Its guarantee calls the loss `loss`."""
        study = self.study
        found = control.predictor(study.method, study.calibration, loss)
        return attrs.evolve(found, basis=control._basis(study.basis))

    def control(self, loss: str, target: float, spreads: float = 1, **settings: Any) -> dict[str, Controlled]:
        """By procedure. The distance loss reaches 1 at `cap(spreads)`. `settings` are `control_risk`'s."""
        cap = self.cap(spreads) if loss == "distance" else (1.0,) * self.study.dimensions
        return _controlled(self.study.fits, self.study.method, loss, cap, target, settings)


@cached
def _controlled(
    fits: Fits, method: Method, loss: str, cap: tuple[float, ...], target: float, settings: dict[str, Any]
) -> dict[str, Controlled]:
    (grid, known, new), found = _losses(fits, method, loss, cap), {}
    clusters = fits.parts.clusters
    for name in PROCEDURES:
        control = control_risk(
            known, grid, target, name, groups=clusters and clusters.calibration, **settings
        )
        if control.threshold is None or not control.certified.any():
            found[name] = Controlled(control, grid[:0])
            continue
        losses = new[:, control.certified][:, 0]
        volume = fits.sampled(method, "test").nested.at(control.threshold).rough_volume().values.mean()
        # The losses of one group, or one time, stray together.
        strays = np.bincount(clusters.test if clusters else np.arange(len(losses)), losses - losses.mean())
        margin = 1.96 * math.sqrt(strays @ strays) / len(losses)
        found[name] = Controlled(control, losses, losses.mean(), margin, volume)
    return found


@cached
def _losses(fits: Fits, method: Method, loss: str, cap: tuple[float, ...]) -> tuple[Floats, Floats, Floats]:
    """The candidate thresholds, and the calibration and test cases' losses at each."""
    if not len(fits.parts.tuning):
        raise InputError(
            "Risk control takes its candidate thresholds from the tuning cases, and there are none. Raise "
            "the share of Tuning cases."
        )
    grid = threshold_grid(fits.fit(method, "tuning").nested, fits.parts.tuning, loss)
    known, new = (
        set_losses(fits.fit(method, part).nested, outcomes_of(fits.parts[part]), grid, loss, cap)
        for part in ("calibration", "test")
    )
    return grid, known, new
