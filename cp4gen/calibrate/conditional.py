"""Conditional conformal prediction (Gibbs, Cherian and Candès): a threshold for each case."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import instance_of, optional
from numpy.typing import ArrayLike

from cp4gen.calibrate.feature_map import FeatureMap
from cp4gen.calibrate.guarantee import Basis, Guarantee, percent
from cp4gen.calibrate.predictor import CoveragePredictor
from cp4gen.calibrate.procedure import Procedure, as_scores
from cp4gen.calibrate.quantile_program import conditional_thresholds
from cp4gen.calibrate.ranks import cases_needed, conformal_threshold, p_values
from cp4gen.calibrate.split import SplitPredictor
from cp4gen.core.arrays import Bools, Floats, as_floats, frozen
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts, as_cases
from cp4gen.core.saving import saved_as
from cp4gen.core.words import counted


@attrs.frozen
class ConditionalConformal(Procedure):
    """Calibrates any method so that coverage holds within groups, or along features, and not only overall.

    The `method` and `alpha` are as for `SplitConformal`.

    Examples
    --------
    >>> from cp4gen import PCP
    >>> stormy = np.arange(38) >= 19
    >>> outcomes = np.tile(np.arange(1, 20), 2) * np.where(stormy, 10, 1)
    >>> predictor = ConditionalConformal(PCP(), 0.1).conformalize(np.zeros((38, 1)), outcomes, stormy)
    >>> predictor.predict_set([[0], [0]], [False, True]).intervals()
    [array([[-18.,  18.]]), array([[-180.,  180.]])]
    """

    def conformalize(
        self,
        ensembles: Forecasts | ArrayLike,
        observations: ArrayLike | None = None,
        features: FeatureMap | ArrayLike | None = None,
    ) -> "ConditionalPredictor":
        """Score the calibration cases, as `SplitConformal` does, and keep their `features`.

        An array (n, p) is the matrix Φ, to which a constant is added. A predictor calibrated with a
        `FeatureMap` finds new cases' features in their `Forecasts`.
        """
        cases = as_cases(ensembles, observations)
        split = SplitPredictor(
            *self._scored(cases, named=isinstance(ensembles, Forecasts)), basis=Basis.of(cases)
        )
        return conditional(split, cases, features)


@saved_as("conditional")
@attrs.frozen(eq=False, slots=False)
class ConditionalPredictor(CoveragePredictor):
    """A threshold for each case: what `ConditionalConformal.conformalize` and `Study.conditional` return.

    Attributes
    ----------
    scores, features : arrays of shape (n,) and (n, p)
        The calibration cases' scores, and their features as given or as `FeatureMap.read` gives them.
    feature_map : FeatureMap or None
        None after a calibration on a matrix.
    pooled : bool
        Whether groups with too few cases for a finite threshold share one, which unseen groups also get.

    Examples
    --------
    >>> from cp4gen import PCP, generate
    >>> data, halves = generate("moons", cases=100), FeatureMap("bins", "x", knots=[0])
    >>> predictor = ConditionalConformal(PCP()).conformalize(data[:80], features=halves)
    >>> len(predictor.predict_set(data[80:])), len(set(predictor.thresholds(data[80:])))
    (20, 2)
    """

    scores: Floats = attrs.field(converter=as_scores, repr=False)
    features: Floats = attrs.field(repr=False)
    feature_map: FeatureMap | None = attrs.field(validator=optional(instance_of(FeatureMap)))
    pooled: bool = attrs.field(default=False, validator=instance_of(bool))

    def __attrs_post_init__(self) -> None:
        _as_features(self.features, len(self.scores))

    @property
    def guarantee(self) -> Guarantee:
        """What is guaranteed and where, from how many calibration cases, and assuming what."""
        recipe = self.feature_map
        names = "the features" if recipe is None else ", ".join(recipe.columns)
        where = {
            "groups": f"within each group of {names}",
            "bins": f"within each bin of {names}",
            "spline": f"overall and around each of the spline's knots in {names}",
            "linear": f"overall and with cases weighted by any non-negative linear function of {names}",
        }["linear" if recipe is None else recipe.kind]
        if self.pooled and any(0 < size <= cases_needed(self.alpha) for size in self.group_sizes.values()):
            where += (
                f" that has {cases_needed(self.alpha)} or more calibration cases, and over the rest together"
            )
        target = percent(1 - self.alpha)
        claim = f"A new case's outcome is in its set with probability at least {target}, {where}"
        return self.basis.guarantee(
            f"{claim}, on average over calibrations.", f"{target} {where}", len(self.scores)
        )

    @property
    def group_sizes(self) -> dict[str, int]:
        """Each group's or bin's number of calibration cases. It is empty where there are no groups."""
        if not (groups := self.feature_map and self.feature_map.groups):
            return {}
        sizes = np.bincount(self.features[:, 0].astype(int), minlength=len(groups))
        return dict(zip(groups, sizes.tolist(), strict=True))

    def reasons(self, ensembles: Forecasts | ArrayLike, features: ArrayLike | None = None) -> list[str]:
        """For each case that `predict_set` would take, why its set is the whole space, or "" if it is not."""
        cases = self.schema.align(ensembles)
        rows, whole = self._features_of(cases, features), self._rule(cases, features) == np.inf
        return [self._reason(row) if unbounded else "" for row, unbounded in zip(rows, whole, strict=True)]

    def _features_of(self, data: Forecasts, features: ArrayLike | None) -> Floats:
        if self.feature_map is not None:
            if features is not None:
                raise InputError("This predictor reads its own features. Give it a Forecasts alone.")
            features = self.feature_map.read(data)
        rows = _as_features(features, len(data))
        if len(self.scores) and rows.shape[1] != self.features.shape[1]:
            raise InputError(
                f"The calibration has {self.features.shape[1]} features, but these cases have "
                f"{rows.shape[1]}. Give the same features, in the same order."
            )
        return rows

    def _rule(self, cases: Forecasts, features: ArrayLike | None) -> Floats:
        rows = self._features_of(cases, features)
        if self.feature_map is None or self.feature_map.groups is None:
            return conditional_thresholds(self.scores, self.features, rows, self.alpha)
        found = np.empty(len(rows))
        for chosen, peers in self._peers(rows[:, 0]):
            found[chosen] = conformal_threshold(peers, self.alpha)
        return found

    def _peers(self, groups: Floats) -> Iterator[tuple[Bools, Floats]]:
        """New cases that share a threshold, with the calibration scores that set it.

        With a new case counted, its group is small if it has at most `cases_needed`. The pool takes every
        group of that size, so that it treats all its cases alike and its guarantee is exact.
        """
        known = self.features[:, 0]
        names, place, sizes = np.unique(known, return_inverse=True, return_counts=True)
        least = cases_needed(self.alpha) if self.pooled else 0
        for name in np.intersect1d(alone := names[sizes >= least], groups):
            yield groups == name, self.scores[known == name]
        yield ~np.isin(groups, alone), self.scores[sizes[place] <= least]

    def _p_values(self, cases: Forecasts, scores: Floats, weights: ArrayLike | None) -> Floats:
        if weights is not None or self.feature_map is None or self.feature_map.groups is None:
            return super()._p_values(cases, scores, weights)
        groups, found = self.feature_map.read(cases)[:, 0], np.empty(len(cases))
        for chosen, peers in self._peers(groups):
            found[chosen] = p_values(peers, scores[chosen])
        return found

    def _reason(self, row: Floats) -> str:
        needed = f"alpha = {self.alpha:g} needs {cases_needed(self.alpha)}"
        if self.feature_map is None or (groups := self.feature_map.groups) is None:
            return (
                f"Too few calibration cases have features like this case's: {needed} or more near it. "
                "Use fewer features, add cases or raise alpha."
            )
        column, count = self.feature_map.columns[0], np.count_nonzero(self.features[:, 0] == row[0])
        group = f"The group {groups[int(row[0])]} of {column}" if row[0] >= 0 else f"This case's {column}"
        pool = " The small groups have too few even together." if self.pooled else ""
        return (
            f"{group} has {counted(int(count), 'calibration case')}, and {needed}.{pool} "
            "Add cases or raise alpha."
        )


def conditional(
    split: SplitPredictor, cases: Forecasts, features: FeatureMap | ArrayLike | None
) -> ConditionalPredictor:
    """From split conformal's scores of the same cases."""
    recipe = features.with_levels(cases) if isinstance(features, FeatureMap) else None
    matrix = frozen(_as_features(recipe.read(cases) if recipe else features, len(cases)).copy())
    # A threshold for each declared group is about new cases of the same groups, which are exchangeable within
    # it.
    within = recipe is not None and recipe.kind == "groups" and recipe.columns[0] == split.basis.groups
    basis = attrs.evolve(
        split.basis, groups=None if within else split.basis.groups, counted_groups=0, weights=False
    )
    return ConditionalPredictor(
        split.method, split.schema, split.alpha, split.scores, matrix, recipe, pooled=True, basis=basis
    )


def _as_features(features: Any, n: int) -> Floats:
    if features is None:
        raise InputError(
            "Conditional conformal needs each case's features. Give the matrix, or calibrate with a "
            "FeatureMap so that the predictor can read them from the data."
        )
    matrix = as_floats(features, "features")
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    if matrix.ndim != 2 or len(matrix) != n or not matrix.shape[1]:
        raise InputError(f"The features have shape {matrix.shape}. Give a row for each of the {n} cases.")
    if not np.isfinite(matrix).all():
        case = np.argwhere(~np.isfinite(matrix))[0, 0]
        raise InputError(f"Case {case + 1:,} has a missing or infinite feature. Fill it in.")
    return matrix
