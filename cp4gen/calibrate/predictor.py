"""The one way to apply a calibration. Each procedure adds only its rule for the thresholds."""

import abc
import logging
import os
from typing import Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.calibrate.guarantee import Basis, Guarantee
from cp4gen.calibrate.prediction import Prediction
from cp4gen.calibrate.procedure import scores_of
from cp4gen.core.arrays import Floats, as_alpha
from cp4gen.core.errors import InputError, warn
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.methods.tuned import tuning_data_in
from cp4gen.core.methods.wrapping import as_method
from cp4gen.core.saving import dumps, write_atomically
from cp4gen.core.schema import Schema
from cp4gen.core.sets import Method, NestedSets, PredictionSets
from cp4gen.core.sets.fitting import fit_cases


@attrs.frozen(eq=False, slots=False)
class Predictor(abc.ABC):
    """A calibration of any procedure, which can be saved: what `conformalize` and `load` return.

    New cases are matched to the `outputs` and `members` of its `schema`. Its `basis` records how it was made,
    from which its `guarantee` follows.

    Examples
    --------
    >>> from cp4gen import PCP, SplitConformal, generate
    >>> isinstance(SplitConformal(PCP()).conformalize(generate("moons", cases=50)), Predictor)
    True
    """

    method: Method = attrs.field(converter=as_method)
    schema: Schema = attrs.field(validator=attrs.validators.instance_of(Schema))
    basis: Basis = attrs.field(default=Basis(), validator=attrs.validators.instance_of(Basis), kw_only=True)

    @property
    @abc.abstractmethod
    def guarantee(self) -> Guarantee:
        """What is guaranteed, from how many calibration cases, and assuming what."""

    @abc.abstractmethod
    def _rule(self, cases: Forecasts, features: ArrayLike | None) -> Floats | float:
        """One threshold, or one for each of these cases, which are matched to the schema already."""

    def _weighted_rule(self, cases: Forecasts, weights: ArrayLike) -> Floats:
        raise InputError("Only split conformal takes weights, and it must be calibrated with them too.")

    def _p_values(self, cases: Forecasts, scores: Floats, weights: ArrayLike | None) -> Floats:
        raise InputError("P-values need one static threshold for each group. Calibrate with split conformal.")

    def predict_set(
        self,
        ensembles: Forecasts | ArrayLike,
        features: ArrayLike | None = None,
        *,
        weights: ArrayLike | None = None,
    ) -> PredictionSets:
        """One set for each case, in the data's units.

        Parameters
        ----------
        ensembles : Forecasts or array of shape (n, M, d)
            A `Forecasts` is matched to the calibration by its outputs' names. Ensembles that are larger than
            the calibration's are thinned to its size. Smaller ones are refused, unless you ask `any_members`.
        features : array of shape (n, p), optional
            Only for conditional conformal that was calibrated on a matrix: its columns for these cases.
        weights : array of shape (n,), optional
            Only after a calibration on an array of weights: these cases' own, on the same scale.
        """
        prediction = self.predict(ensembles, features, weights=weights)
        for warning in prediction.warnings:
            warn(warning)
        return prediction.sets

    def predict(
        self,
        ensembles: Forecasts | ArrayLike,
        features: ArrayLike | None = None,
        nested: NestedSets | None = None,
        *,
        weights: ArrayLike | None = None,
    ) -> Prediction:
        """As `predict_set`, with the matched cases and any warnings. `nested` is their fit, if at hand."""
        cases = self.match(ensembles)
        nested = fit_cases(self.method, cases) if nested is None else nested
        return Prediction(self, cases, nested, self.thresholds(cases, features, weights=weights))

    def thresholds(
        self,
        ensembles: Forecasts | ArrayLike,
        features: ArrayLike | None = None,
        *,
        weights: ArrayLike | None = None,
    ) -> Floats:
        """(n,): the threshold that `predict_set` gives each case. inf makes its set the whole space."""
        cases = self.schema.align(ensembles)
        found = self._rule(cases, features) if weights is None else self._weighted_rule(cases, weights)
        return np.full(len(cases), found)

    def p_values(self, forecasts: Forecasts, *, weights: ArrayLike | None = None) -> Floats:
        """(n,): each outcome's conformal p-value, or NaN.

        It is in its set exactly when that exceeds alpha.
        """
        cases = self.match(forecasts)
        return self._p_values(cases, scores_of(self.method, cases), weights)

    def match(self, ensembles: Forecasts | ArrayLike) -> Forecasts:
        """The cases as the method is given them: with the calibration's outputs and number of members."""
        cases = self.schema.align(ensembles)
        return cases if self.basis.any_members else self.schema.with_own_members(cases)

    def any_members(self) -> Self:
        """The same calibration for ensembles of any size. Scores depend on that, so nothing is guaranteed."""
        return attrs.evolve(self, basis=attrs.evolve(self.basis, any_members=True))

    def at(self, alpha: float) -> Self:
        """The same calibration for another miss rate."""
        raise InputError("This calibration controls a risk, so it has one threshold and no levels.")

    @property
    def holds(self) -> str:
        """A sentence on the data that a saved file holds besides scores, or ""."""
        return tuning_data_in(self.method)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write versioned JSON, which `load` reads. An interrupted save leaves the old file whole.

        Where the file will hold tuning data, that is logged first.
        """
        if held := tuning_data_in(self.method):
            logging.getLogger("cp4gen").warning(held)
        write_atomically(path, dumps(self))


@attrs.frozen(eq=False, slots=False)
class CoveragePredictor(Predictor):
    """A calibration whose sets may miss the share `alpha` of outcomes."""

    alpha: float = attrs.field(converter=as_alpha)

    def at(self, alpha: float) -> Self:
        """The same calibration for another miss rate."""
        return attrs.evolve(self, alpha=alpha)
