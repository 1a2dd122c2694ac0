"""Any method, with each case's score measured from the level that its own members reach."""

import dataclasses

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, as_share
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.methods.bias import BiasCorrected
from cp4gen.core.methods.bounded import Bounded
from cp4gen.core.methods.members import members_of, quantile
from cp4gen.core.methods.transformed import Transformed
from cp4gen.core.methods.tuned import Tuned
from cp4gen.core.methods.wrapping import as_method
from cp4gen.core.saving import saved_as
from cp4gen.core.sets import Ellipsoids, Method, NestedSets
from cp4gen.core.sets.boxes import Boxes
from cp4gen.core.sets.fitting import ensembles_in, fit_cases, name_of
from cp4gen.core.sets.rescored import Rescored

# Members are left out this many ways, each at the cost of one more fit.
FOLDS = 10


def _as_level(level: float) -> float:
    return as_share(level, "The level")


@saved_as("even")
@attrs.frozen
class Even:
    """A method that covers wide and narrow ensembles about equally often.

    One threshold on a density gives a wide ensemble a small set, or an empty one. This subtracts from each
    case's score the `level` quantile of its own members' scores, so that at threshold 0 a set holds about
    that share of them. Each member is scored by a fit that left it out, with every tenth of the others.

    The guarantee is unchanged, and is still an average over cases. Coverage is even only as far as the
    members' spread follows the errors, and the mean volume may rise or fall. Its sets have the wrapped
    method's pieces.

    Parameters
    ----------
    method : Method
        Any method. It is fitted up to 11 times; once if it is tuned and most of its members are borrowed.
    level : float
        Best near 1 − alpha. It is fixed with the method, so that sets still nest as alpha moves.

    Examples
    --------
    >>> from cp4gen import CP4Gen
    >>> narrow_and_wide = np.outer([1, 100], np.linspace(-1, 1, 21))
    >>> CP4Gen(1).fit(narrow_and_wide).at(2).volume().round(1)
    array([2.2, 0. ])
    >>> Even(CP4Gen(1)).fit(narrow_and_wide).at(0).volume().round(1)
    array([  1.9, 189.1])
    """

    method: Method = attrs.field(converter=as_method)
    level: float = attrs.field(default=0.9, converter=_as_level)

    @property
    def name(self) -> str:
        """The wrapped method's name, saying that it is evened."""
        return f"{name_of(self.method)}, even"

    def fit(self, ensembles: Forecasts | ArrayLike) -> NestedSets:
        """Fit the wrapped method, and take each case's own level off its score."""
        method = self.method
        if isinstance(method, BiasCorrected | Bounded | Transformed):
            # Members are to be scored as the method sees them: shifted, transformed, and not ruled out.
            return attrs.evolve(method, method=Even(method.method, self.level)).fit(ensembles)
        nested = fit_cases(method, ensembles)
        levels = self._levels(ensembles, nested)
        if isinstance(nested, Ellipsoids):
            return dataclasses.replace(nested, offsets=nested.offsets - levels[:, None])
        if isinstance(nested, Boxes):
            margins = np.outer(levels, nested.units)
            return dataclasses.replace(nested, low=nested.low - margins, high=nested.high + margins)
        return Rescored(nested, np.subtract, _raised, (levels[:, None],))

    def _levels(self, cases: Forecasts | ArrayLike, whole: NestedSets) -> Floats:
        members, counts, _ = members_of(ensembles_in(cases))
        places = np.arange(members.shape[1])
        real, scores = places < counts[:, None], np.empty(members.shape[:2])
        points = members + self.method.shifts(cases)[:, None] if isinstance(self.method, Tuned) else members
        # Among so many borrowed members, one has too little say in the fit to be worth ten more fits.
        if isinstance(self.method, Tuned) and self.method.borrowing and self.method.borrowing.cases > 5:
            scores = whole.score_grid(points)
        else:
            for fold in range(min(FOLDS, len(places))):
                # A lone member has no others to be scored by.
                kept = real & ((places % FOLDS != fold) | (counts == 1)[:, None])
                nested = fit_cases(self.method, cases, np.where(kept[:, :, None], members, np.nan))
                scores[:, fold::FOLDS] = nested.score_grid(points[:, fold::FOLDS])
        finite = real & np.isfinite(scores)
        scores[~finite], scores[~finite.any(axis=1), 0] = np.inf, 0
        return quantile(scores[:, :, None], np.maximum(finite.sum(axis=1), 1), self.level)[:, 0]


def _raised(thresholds: Floats, levels: Floats) -> Floats:
    slack = np.spacing(np.abs(np.nan_to_num(thresholds, posinf=0, neginf=0)) + np.abs(levels))
    return np.asarray(thresholds + levels + 2 * slack)
