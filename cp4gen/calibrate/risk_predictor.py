"""A method at the threshold that risk control certified."""

import math

import attrs
from attrs.validators import ge, gt, in_, instance_of, lt
from numpy.typing import ArrayLike

from cp4gen.calibrate.guarantee import Basis, Guarantee, percent
from cp4gen.calibrate.predictor import Predictor
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.saving import saved_as

PROCEDURES = ("crc", "rcps", "ltt")


def certified(basis: Basis, claim: str, procedure: str, delta: float, cases: int) -> Guarantee:
    """A claim about a mean, with the sense in which the procedure makes it."""
    if procedure == "crc":
        return basis.guarantee(f"The {claim}, on average over calibrations.", f"that the {claim}", cases)
    sentence = f"In at least {percent(1 - delta)} of calibrations, the {claim}."
    return basis.guarantee(sentence, f"that the {claim}", cases, independent=True)


@saved_as("risk")
@attrs.frozen(eq=False, slots=False)
class RiskPredictor(Predictor):
    """A method at the smallest certified `threshold`: what `RiskControl.predictor` returns.

    It keeps the name of the `loss`, the number of calibration `cases`, and the settings of `control_risk`.

    Examples
    --------
    >>> from cp4gen import PCP, control_risk, set_losses
    >>> data, grid = Forecasts([[0]] * 19, range(1, 20)), range(20)
    >>> losses = set_losses(PCP().fit(data.ensembles), data.observations, grid, "miscoverage")
    >>> predictor = control_risk(losses, grid, 0.1, "crc").predictor(PCP(), data)
    >>> predictor.predict_set([[100]]).intervals()
    [array([[ 82., 118.]])]
    """

    threshold: float = attrs.field(validator=ge(-math.inf))
    loss: str = attrs.field(validator=instance_of(str))
    target_risk: float = attrs.field(validator=[gt(0), lt(1)])
    procedure: str = attrs.field(validator=in_(PROCEDURES))
    delta: float = attrs.field(validator=[gt(0), lt(1)])
    cases: int = attrs.field(validator=[instance_of(int), gt(0)])

    @property
    def guarantee(self) -> Guarantee:
        """What is guaranteed of the mean loss, from how many calibration cases, and assuming what."""
        claim = f"mean {self.loss} of new cases is at most {self.target_risk:g}"
        return certified(self.basis, claim, self.procedure, self.delta, self.cases)

    def _rule(self, cases: Forecasts, features: ArrayLike | None) -> float:
        return self.threshold
