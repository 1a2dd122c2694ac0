"""Tuning's candidates: from a few settings and the tuning cases to a method."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from cp4gen.core.arrays import Floats, Ints, spaced
from cp4gen.core.forecasts import Forecasts, outcomes_of
from cp4gen.core.methods.bias import nearest_errors
from cp4gen.core.methods.borrowing import Borrowing, Library, Pooled
from cp4gen.core.methods.cp4gen import NUGGET, CP4Gen
from cp4gen.core.methods.learned import robust_weights, tuples, weighted_scatter
from cp4gen.core.methods.members import members_of
from cp4gen.core.methods.shrinkage import REACH, Clusters, Shrinkage
from cp4gen.core.methods.tuned import Tuned, adjusted
from cp4gen.core.sets import Ellipsoids
from cp4gen.study.tuning.corrections import learn_adjustments
from cp4gen.study.tuning.library import analogues, learn_library

_Fit = TypeVar("_Fit")

# More cases than this barely change the choice, so an even sample of them stands in.
MOST_SAMPLED = 2500
MOST_BORROWED = 32
# Shapes are this share of the fitted covariance, as a Student-t's are narrower than its spread.
_NARROWING = 0.3
# The share of the average cluster's covariance that every piece gets, so that none is a needle.
_CUSHION = 0.03
_SCORING_STEPS, _MOST_GROWTH = 4, 1.5


class Settings(NamedTuple):
    """One candidate, as a row of `Tuning.table` describes it.

    With `shrinkage` 0 and nothing `borrowed` its pieces are plain CP4Gen's. `bias` is "none", or what the
    outcomes' errors were measured from: the members' "mean" or the nearest "piece". `using` is "none", or
    whether the columns correct the "bias" alone or the "spread" too. `residual` is the share of each shape
    that comes from the errors, not from the members.
    """

    k: int
    scaled: bool = True
    bias: str = "none"
    shrinkage: float = 0.0
    mix: float = 0.0
    residual: float = 0.0
    pull: float = 0.0
    tail: float = math.inf
    nugget: float = NUGGET
    borrowed: int = 0
    centred: bool = False
    using: str = "none"

    def family(self, members: int) -> str:
        if self.borrowed or self.shrinkage:
            return "borrowed" if self.borrowed else "shrunk"
        return "PCP" if self.k >= members else "plain"


class CandidateBuilder:
    """Builds candidates on the tuning cases, sharing all the work that it can.

    `cuts` are as `Regression` takes them. `validation` has the positions of the cases that `build` fits.
    """

    def __init__(
        self,
        cases: Forecasts,
        cuts: Sequence[int],
        using: tuple[str, ...],
        limits: Floats | None,
        brief: bool,
    ) -> None:
        self._sample = spaced(len(cases), MOST_SAMPLED)
        self._first = int(np.searchsorted(self._sample, cuts[0] if cuts else 0))
        self.validation = self._sample[self._first :]
        self._cuts, self._limits, self.scale = cuts, limits, cases.scale()
        self.adjustments = learn_adjustments(cases, cuts, using, self.scale, brief)
        self._ensembles, self._outcomes = cases.ensembles[self._sample], outcomes_of(cases)[self._sample]
        self._validating = self._ensembles[self._first :]
        self._members, self._all_members = members_of(self._ensembles), members_of(cases.ensembles)
        self._origin, span = self._all_members.means.mean(axis=0), self._all_members.means.std(axis=0)
        self._span = np.where(span > 1e-12 * np.abs(self._origin), span, self.scale)
        self._libraries: dict[bool, tuple[Library, Ints]] = {}
        self._fits: dict[tuple[Any, ...], Any] = {}

    def build(self, settings: Settings) -> tuple[Callable[..., Tuned], Ellipsoids]:
        """The method, short of its `trust`; and the validation cases' pieces.

        None of those cases has lent members, or taught a correction, to itself.
        """
        bias, effects, shifts, widths = self.adjustments[settings.bias, settings.using]
        rule = self._shrinkage(settings) if settings.shrinkage else None
        borrowing = self._borrowing(settings.borrowed, settings.centred) if settings.borrowed else None
        if borrowing:
            pooled = self._recent(self._pool, settings.k, settings.borrowed, settings.centred)
            pieces = pooled.sets(self.scale, settings.nugget)
        elif rule:
            pieces = self._recent(self._cluster, settings.k).shrunk(rule)[self._first :]
        else:
            pieces = CP4Gen(settings.k, nugget=settings.nugget, scale=self.scale).fit(self._validating)
        widths = None if widths is None else widths[self.validation]
        method = partial(Tuned, settings.k, self.scale, bias, rule, settings.nugget, borrowing, effects)
        return method, adjusted(pieces, shifts[self.validation], widths, self._limits)

    def forget_fits(self) -> None:
        self._fits = {}

    def _recent(self, fit: Callable[..., _Fit], *arguments: Any) -> _Fit:
        """Recent fits are all that the search returns to, and large ones are heavy."""
        key = fit.__name__, *arguments
        found = self._fits.get(key) or fit(*arguments)
        self._fits = dict([(old, value) for old, value in self._fits.items() if old != key][-7:]) | {
            key: found
        }
        return cast(_Fit, found)

    def _cluster(self, k: int) -> Clusters:
        return Clusters(
            CP4Gen(k, nugget=NUGGET, scale=self.scale).fit(self._ensembles), self._members, self.scale
        )

    def _library(self, centred: bool) -> tuple[Library, Ints]:
        """The library, and each validation case's analogues: not itself, nor one of its run or later."""
        library, kept = learn_library(self._all_members, self.scale, centred), analogues(self._all_members)
        ends = np.column_stack([self.validation, self.validation + 1])
        if cuts := self._cuts:
            ends[:, 0], ends[:, 1] = (
                np.take(cuts, np.searchsorted(cuts, self.validation, "right") - 1),
                cuts[-1],
            )
        return library, library.nearest(
            members_of(self._validating), MOST_BORROWED, np.searchsorted(kept, ends)
        )

    def _borrowing(self, cases: int, centred: bool) -> Borrowing:
        if centred not in self._libraries:
            self._libraries[centred] = self._library(centred)
        library = self._libraries[centred][0]
        return Borrowing(library, min(cases, len(library)))

    def _pool(self, k: int, cases: int, centred: bool) -> Pooled:
        borrowing = self._borrowing(cases, centred)
        return borrowing.fit(self._validating, k, self.scale, self._libraries[centred][1][:, :cases])

    def _shrinkage(self, settings: Settings) -> Shrinkage:
        sizes, lengths, _, pooled = self._recent(self._cluster, settings.k).spreads
        d, share = len(self.scale), settings.residual
        typical = lengths.sum(axis=(0, 1)) / max(sizes.sum() - np.count_nonzero(sizes), 1)
        own, shared, growth = 1.0, _CUSHION * settings.mix * pooled.mean(axis=0), np.zeros(d)
        if share:
            covariance, growth = self._recent(
                self._errors, settings.k, settings.bias, settings.using, settings.pull
            )
            ratio = np.mean(np.diagonal(pooled, axis1=1, axis2=2) / (np.diag(covariance) + 1e-12))
            own, shared = (1 - share) / float(np.clip(ratio, 1e-2, 1e2)), share * covariance
        learned = typical, _NARROWING * shared, self._origin, self._span, growth
        chosen = settings.shrinkage, settings.mix, _NARROWING * own, settings.pull, settings.tail
        return Shrinkage(*chosen, *map(tuples, learned))

    def _errors(self, k: int, bias: str, using: str, pull: float) -> tuple[Floats, Floats]:
        """The covariance of the outcomes' errors about their nearest piece, and how it follows the mean."""
        clusters, (_, _, shifts, widths) = self._recent(self._cluster, k), self.adjustments[bias, using]
        outcomes, offsets = self._outcomes - shifts[self._sample], clusters.gaussians.offsets
        misses = nearest_errors(clusters.centres(pull), offsets, outcomes, self.scale) / self.scale
        misses = misses if widths is None else misses / widths[self._sample]
        return _fit_errors(misses, np.clip((self._members.means - self._origin) / self._span, -REACH, REACH))


def _fit_errors(errors: Floats, place: Floats) -> tuple[Floats, Floats]:
    """A Student-t's shape for the errors (n, d), and the slopes of its log widths on `place` (n, d).

    This is Fisher scoring. Each slope is then damped to 0 unless it stands out from its standard error.
    """
    d = errors.shape[1]
    growth = np.zeros(d)
    for _ in range(_SCORING_STEPS):
        even = errors * np.exp(-place * growth)
        weights = robust_weights(even)
        shape = weighted_scatter(even, weights)
        shape += (1e-6 * np.trace(shape) + 1e-12) * np.eye(d)
        inverse = np.linalg.inv(shape)
        slopes = (place * (weights[:, None] * even * (even @ inverse) - 1)).sum(axis=0)
        doubt = np.linalg.inv(0.8 * (place.T @ place) * (np.eye(d) + shape * inverse) + np.eye(d))
        growth = np.clip(growth + np.clip(doubt @ slopes, -0.7, 0.7), -_MOST_GROWTH, _MOST_GROWTH)
    growth *= max(0, 1 - 2 * d / (growth @ np.linalg.solve(doubt, growth) + 1e-12))
    even = errors * np.exp(-place * growth)
    return weighted_scatter(even, robust_weights(even)), growth
