"""Weighted least squares that keeps only the terms which help on left-out cases."""

import dataclasses
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cp4gen.core.arrays import Floats

# What each coefficient must gain in deviance, beyond paying for itself on left-out cases.
_PRICE = 3.0
# Groups' effects and the other coefficients are fitted in turn, this many times.
_ROUNDS = 4


@dataclasses.dataclass(frozen=True, eq=False)
class Term:
    """Regressors that are kept or dropped together: a design (n, p), or each case's group (n,), −1 for none.

    It is learned only from `least` cases or more. Of the terms with one `subject`, at most one is kept.
    """

    subject: object
    values: np.ndarray
    least: int = 0

    @property
    def grouped(self) -> bool:
        return self.values.ndim == 1


class Regressed(NamedTuple):
    """`coefficients` are the design's, and `left_out` is each case's residual when fitted without it."""

    deviance: float
    coefficients: Floats
    terms: dict[Term, Floats]
    left_out: Floats


@dataclasses.dataclass(frozen=True, eq=False)
class Regression:
    """The `target` (n,) on columns of the `design`, whose first is the constant, and on further terms.

    Without `cuts`, each case is left out alone. With them, the cases are in time order, and those
    between two cuts are predicted from all those before. The cases before the first cut validate nothing.
    """

    design: Floats
    target: Floats
    weights: Floats
    cuts: Sequence[int] = ()

    def best(self, choices: list[list[int]], terms: Sequence[Term]) -> Regressed:
        """The best choice of columns, with terms added one at a time for as long as one helps."""
        n = len(self.target)
        choices, terms = [c for c in choices if 4 * len(c) <= n], [term for term in terms if term.least <= n]
        kept: list[Term] = []
        while True:
            # Terms need the constant beside them, or a case with no group would get none of it.
            choices = [columns or [0] for columns in choices] if kept else choices
            fits = [self.fit(columns, kept) for columns in choices]
            best, columns = min(zip(fits, choices, strict=True), key=lambda pair: pair[0].deviance)
            wider = [[*kept, term] for term in terms if all(term.subject != k.subject for k in kept)]
            gains = [best.deviance - self.fit(columns or [0], each).deviance for each in wider]
            if max(gains, default=0) <= 0:
                return best
            kept = wider[int(np.argmax(gains))]

    def fit(self, columns: list[int], terms: list[Term]) -> Regressed:
        n = len(self.target)
        coefficients, found, fitted, leverage = self._solve(columns, terms, n)
        left = (self.target - fitted) / np.maximum(1 - leverage, 1e-6)
        for start, stop in pairwise(self.cuts):
            fitted = self._solve(columns, [term for term in terms if term.least <= start], start)[2]
            later = np.clip(fitted[start:stop], fitted[:start].min(), fitted[:start].max())
            left[start:stop] = self.target[start:stop] - later
        first = self.cuts[0] if self.cuts else 0
        size = len(columns) + sum(2 if term.grouped else term.values.shape[1] for term in terms)
        squares = self.weights[first:] @ left[first:] ** 2
        return Regressed((n - first) * math.log(squares + 1e-300) + _PRICE * size, coefficients, found, left)

    def _solve(
        self, columns: list[int], terms: list[Term], n: int
    ) -> tuple[Floats, dict[Term, Floats], Floats, Floats]:
        """From the first n cases: coefficients, terms' values, all cases' fits, and those n's leverages."""
        dense, groups = ([term for term in terms if term.grouped == kind] for kind in (False, True))
        used = np.hstack([self.design[:, columns], *(term.values for term in dense)])
        target, weights = self.target[:n], self.weights[:n]
        weighted = used[:n].T * weights
        ridge = np.where(np.arange(used.shape[1]) < len(columns), 1e-6, 1.0)
        solver = np.linalg.inv(weighted @ used[:n] + np.diag(ridge)) @ weighted
        effects, leverages = np.zeros((len(groups), len(used))), np.zeros((len(groups), n))
        found: dict[Term, Floats] = {}
        for _ in range(_ROUNDS if groups else 0):
            rest = target - used[:n] @ (solver @ (target - effects[:, :n].sum(axis=0)))
            for place, term in enumerate(groups):
                others = effects[:, :n].sum(axis=0) - effects[place, :n]
                values, leverages[place] = _shrunk_means(term.values, rest - others, weights)
                found[term], effects[place] = values[1:], values[term.values + 1]
        solved = solver @ (target - effects[:, :n].sum(axis=0))
        own, *parts = np.split(solved, np.cumsum([len(columns), *(t.values.shape[1] for t in dense)]))
        coefficients = np.zeros(self.design.shape[1])
        coefficients[columns] = own
        leverage = 1 - (1 - np.einsum("ij,ji->i", used[:n], solver)) * (1 - leverages).prod(axis=0)
        found.update(zip(dense, parts, strict=False))
        return coefficients, found, used @ solved + effects.sum(axis=0), leverage


def _shrunk_means(groups: np.ndarray, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each group's mean, after a 0 for no group, and each value's leverage.

    Means are shrunk towards 0 as random effects are, with the variances of a one-way analysis.
    """
    size, codes = groups.max() + 2, groups[: len(values)] + 1
    weights = np.where(codes > 0, weights, 0)
    masses, sums = np.bincount(codes, weights, size), np.bincount(codes, weights * values, size)
    means, seen = sums / (masses + 1e-300), np.count_nonzero(masses)
    spare = np.count_nonzero(codes) - seen
    within = weights @ (values - means[codes]) ** 2 / max(spare, 1)
    between = (sums @ means - seen * within) / (masses.sum() + 1e-300)
    if between <= 0 or not spare:
        return np.zeros(size), np.zeros(len(values))
    masses += within / between + 1e-9
    return sums / masses, weights / masses[codes]
