"""Tuning's candidates: from a few settings and the tuning cases to a method."""

import math
from typing import NamedTuple

import numpy as np

from cp4gen._arrays import Floats, units_of
from cp4gen.forecasts import Forecasts, outcomes_of
from cp4gen.methods.bias import Bias, bias_about, nearest_errors
from cp4gen.methods.cp4gen import CP4Gen, Series
from cp4gen.methods.learned import robust_weights, tuples, weighted_scatter
from cp4gen.methods.members import members_of
from cp4gen.methods.tuned import REACH, Clusters, Shrinkage, Tuned
from cp4gen.sets import Ellipsoids

# Shapes are this share of the fitted covariance, as a Student-t's are narrower than its spread.
_NARROWING = 0.3
# The share of the average cluster's covariance that every piece gets, so that none is a needle.
_CUSHION = 0.03


class Settings(NamedTuple):
    """One candidate. `shrinkage` 0 is plain CP4Gen, which ignores the settings after it.

    `bias` is "none", or what the outcomes' errors were measured from: the members' "mean" or the nearest
    "piece". `residual` is the share of each shape that comes from those errors, not from the members.
    """

    k: int
    scaled: bool = True
    bias: str = "none"
    shrinkage: float = 0.0
    mix: float = 0.0
    residual: float = 0.0
    pull: float = 0.0
    tail: float = math.inf


class _Errors(NamedTuple):
    """The outcomes' errors about their nearest piece: their covariance, and how it follows the mean."""

    covariance: Floats
    growth: Floats
    members_share: float


class CandidateBuilder:
    """Builds candidates on the tuning cases, sharing all the work that it can."""

    def __init__(self, cases: Forecasts, ks: list[int]) -> None:
        self._members = members_of(cases.ensembles)
        self._outcomes, self._means, self._scale = (
            outcomes_of(cases),
            self._members.means,
            cases.scale(),
        )
        self._series = {
            scaled: Series(CP4Gen(1, scale=self._scale if scaled else None), cases.ensembles, ks)
            for scaled in (True, False)
        }
        self._origin, span = self._means.mean(axis=0), self._means.std(axis=0)
        self._span = np.where(span > 1e-12 * np.abs(self._origin), span, self._scale)
        self._clusters: dict[tuple[int, bool], Clusters] = {}
        self._biases: dict[int, tuple[Bias | None, Floats | None]] = {}
        self._errors: dict[tuple[int, str, float], _Errors] = {}

    def build(self, settings: Settings) -> tuple[Tuned, Ellipsoids]:
        """The method, and its sets for the tuning cases."""
        clusters = self._clustered(settings.k, settings.scaled)
        bias, shifts = self.bias(settings)
        rule = self._shrinkage(settings) if settings.shrinkage else None
        method = Tuned(settings.k, tuples(self._scale) if settings.scaled else None, bias, rule)
        return method, clusters.sets(shifts, rule)

    def bias(self, settings: Settings) -> tuple[Bias | None, Floats | None]:
        """The bias, and each case's shift as fitted without it; None where there is nothing to shift."""
        if settings.bias == "none":
            return None, None
        k = settings.k if settings.bias == "piece" else 1
        if k not in self._biases:
            bias, shifts = bias_about(self._clustered(k).gaussians, self._means, self._outcomes, self._scale)
            self._biases[k] = (bias, shifts) if any(bias.intercept) or np.any(bias.slopes) else (None, None)
        return self._biases[k]

    def _clustered(self, k: int, scaled: bool = True) -> Clusters:
        if (k, scaled) not in self._clusters:
            # Recent fits are all that the search returns to, and large ones are heavy.
            self._clusters = dict(list(self._clusters.items())[-7:])
            units = units_of(self._scale if scaled else None, len(self._scale))
            self._clusters[k, scaled] = Clusters(self._series[scaled].fit(k), self._members, units)
        return self._clusters[k, scaled]

    def _shrinkage(self, settings: Settings) -> Shrinkage:
        sizes, lengths, _, pooled = self._clustered(settings.k).spreads
        d, share = len(self._scale), settings.residual
        typical = (
            lengths.reshape(-1, d).T @ np.ones(sizes.size) / max(sizes.sum() - np.count_nonzero(sizes), 1)
        )
        own, shared, growth = 1.0, _CUSHION * settings.mix * pooled.mean(axis=0), np.zeros(d)
        if share:
            errors = self._errors_of(settings)
            own, shared, growth = (1 - share) / errors.members_share, share * errors.covariance, errors.growth
        learned = typical, _NARROWING * shared, self._origin, self._span, growth
        chosen = settings.shrinkage, settings.mix, _NARROWING * own, settings.pull, settings.tail
        return Shrinkage(*chosen, *map(tuples, learned))

    def _errors_of(self, settings: Settings) -> _Errors:
        key = settings.k, settings.bias, settings.pull
        if key not in self._errors:
            clusters = self._clustered(settings.k)
            centres = clusters.centres(self.bias(settings)[1], settings.pull)
            misses = (
                nearest_errors(centres, clusters.gaussians.offsets, self._outcomes, self._scale) / self._scale
            )
            covariance = weighted_scatter(misses, robust_weights(misses))
            variances = np.diag(covariance) + 1e-12
            pooled = np.diagonal(clusters.spreads[3], axis1=1, axis2=2)
            ratios = (pooled / variances).mean(axis=1)
            place = np.clip((self._means - self._origin) / self._span, -REACH, REACH)
            growth = _growth(place, np.abs(misses) / np.sqrt(variances))
            self._errors[key] = _Errors(covariance, growth, float(np.clip(ratios.mean(), 1e-2, 1e2)))
        return self._errors[key]


def _growth(place: Floats, sizes: Floats) -> Floats:
    """(d,): the slope of each output's log error on its mean, damped to 0 unless it stands out."""
    # The 0.2 keeps errors near 0 from ruling the logarithm, and flattens the slope by about a third.
    logs = np.log(sizes + 0.2)
    products = place * (logs - logs.mean(axis=0))
    total = products.sum(axis=0)
    trust = np.maximum(0, 1 - 2 * (products**2).sum(axis=0) / (total**2 + 1e-300))
    return np.asarray(1.5 * trust * total / ((place**2).sum(axis=0) + 1e-9))
