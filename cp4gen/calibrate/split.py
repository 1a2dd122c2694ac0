"""Split conformal prediction: one threshold, read off the sorted calibration scores."""

from typing import Literal

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.calibrate.guarantee import Basis, Guarantee, percent
from cp4gen.calibrate.predictor import CoveragePredictor
from cp4gen.calibrate.procedure import Procedure, as_scores, too_few
from cp4gen.calibrate.ranks import conformal_threshold, group_weights, p_values, weighted_thresholds
from cp4gen.core.arrays import Floats, as_floats, frozen
from cp4gen.core.errors import InputError, warn
from cp4gen.core.forecasts import Forecasts, as_cases
from cp4gen.core.saving import saved_as
from cp4gen.core.splitting import numbered


@attrs.frozen
class SplitConformal(Procedure):
    """Calibrates any method so that a new outcome is in its set with probability at least 1 − alpha.

    The `method` is any `Method`, such as `CP4Gen(k=3)` or `PCP()`.

    Examples
    --------
    >>> import numpy as np
    >>> from cp4gen import PCP
    >>> predictor = SplitConformal(PCP(), alpha=0.1).conformalize(np.zeros((19, 1)), np.arange(1, 20))
    >>> predictor.predict_set([[100]]).intervals()
    [array([[ 82., 118.]])]
    """

    def conformalize(
        self,
        ensembles: Forecasts | ArrayLike,
        observations: ArrayLike | None = None,
        *,
        groups: str | Literal[False] | None = None,
        weights: str | ArrayLike | None = None,
    ) -> "SplitPredictor":
        """Score the calibration cases. Fewer than 1/alpha − 1 give the whole space, with a warning.

        Parameters
        ----------
        ensembles : Forecasts or array of shape (n, M, d)
            Cases that played no part in choosing the method. A `Forecasts` has its outputs' names recorded.
        observations : array of shape (n, d), optional
            By default those of the `Forecasts`. Every case needs one.
        groups : str or False, optional
            A column whose groups each count once, so that the guarantee holds for a new group. By default
            that which the data declares. False counts every case as independent.
        weights : array of shape (n,) or str, optional
            For covariate shift: how much likelier each case's inputs are among new cases than here, up to a
            factor. New cases need theirs too, so name a column that both have, or give `predict_set` an
            array.
        """
        cases = as_cases(ensembles, observations)
        scored, basis = self._scored(cases, named=isinstance(ensembles, Forecasts)), Basis.of(cases)
        basis = attrs.evolve(basis, groups=groups or basis.groups)
        found = weighed(SplitPredictor(*scored, basis=basis), cases, groups is not False, weights)
        counted = found.basis.counted_groups
        warn(too_few(counted or len(cases), self.alpha, basis.groups if counted else None))
        return found


@saved_as("split")
@attrs.frozen(eq=False, slots=False)
class SplitPredictor(CoveragePredictor):
    """A calibrated method: what `SplitConformal.conformalize` and `Study.predictor` return.

    It keeps the calibration `scores` (n,), in the order of their cases, and their `weights` (n,) where the
    cases are grouped or were given some.

    Examples
    --------
    >>> from cp4gen import PCP
    >>> predictor = SplitConformal(PCP(), alpha=0.25).conformalize([[0], [0], [0]], [2, -3, 1])
    >>> predictor.scores, predictor.threshold
    (array([2., 3., 1.]), 3.0)
    """

    scores: Floats = attrs.field(converter=as_scores, repr=False)
    weights: Floats | None = attrs.field(default=None, repr=False)

    def __attrs_post_init__(self) -> None:
        if self.weights is not None:
            _as_weights(self.weights, len(self.scores))

    @property
    def threshold(self) -> float:
        """The ⌈(n + 1)(1 − alpha)⌉-th smallest of the n scores, or inf where there are too few.

        With `weights`, it is that of a new case whose own weight is 1.
        """
        return conformal_threshold(self.scores, self.alpha, self.weights)

    @property
    def guarantee(self) -> Guarantee:
        """What is guaranteed, from how many calibration cases, and assuming what."""
        target = percent(1 - self.alpha)
        claim = (
            f"A new case's outcome is in its set with probability at least {target}, on average over cases"
        )
        return self.basis.guarantee(f"{claim} and calibrations.", target, len(self.scores))

    def _rule(self, cases: Forecasts, features: ArrayLike | None) -> Floats | float:
        return self._weighted_rule(cases, None) if self.basis.weights else self.threshold

    def _weighted_rule(self, cases: Forecasts, weights: ArrayLike | None) -> Floats:
        own = self._own_weights(cases, weights)
        assert self.weights is not None
        return weighted_thresholds(self.scores, self.alpha, self.weights, own)

    def _p_values(self, cases: Forecasts, scores: Floats, weights: ArrayLike | None) -> Floats:
        plain = weights is None and not self.basis.weights
        return p_values(
            self.scores, scores, self.weights, 1.0 if plain else self._own_weights(cases, weights)
        )

    def _own_weights(self, cases: Forecasts, weights: ArrayLike | None) -> Floats:
        if weights is None and isinstance(column := self.basis.weights, str):
            weights = cases.column(column)
        if weights is None or not self.basis.weights:
            raise InputError(
                "Weights go in pairs: give them to both conformalize and predict_set, or to neither."
            )
        return _as_weights(weights, len(cases))


def weighed(
    predictor: SplitPredictor, cases: Forecasts, by_group: bool, shift: str | ArrayLike | None
) -> SplitPredictor:
    """With its calibration `cases` weighted so that each group counts once, and for a covariate shift."""
    basis, weights = predictor.basis, np.ones(len(cases))
    if by_group and basis.groups:
        groups = numbered(cases.column(basis.groups))
        basis, weights = attrs.evolve(basis, counted_groups=len(set(groups))), group_weights(groups)
    if shift is not None:
        weights = weights * _as_weights(cases.column(shift) if isinstance(shift, str) else shift, len(cases))
        if not weights.any():
            raise InputError("Every weight is 0, so no calibration case is like the new ones.")
        basis = attrs.evolve(basis, weights=shift if isinstance(shift, str) else True)
    return attrs.evolve(
        predictor, basis=basis, weights=frozen(weights) if basis.counted_groups or basis.weights else None
    )


def _as_weights(weights: ArrayLike, n: int) -> Floats:
    values = as_floats(weights, "weights")
    if values.shape != (n,) or not (np.isfinite(values) & (values >= 0)).all():
        raise InputError(f"Give one finite weight of 0 or more for each of the {n:,} cases.")
    return values
