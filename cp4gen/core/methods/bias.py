"""Bias correction, which any method can take: shift the members by an affine function of their mean."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats
from cp4gen.core.errors import InputError
from cp4gen.core.fingerprints import sample_of
from cp4gen.core.forecasts import Forecasts, outcomes_of
from cp4gen.core.methods.cp4gen import NUGGET, CP4Gen
from cp4gen.core.methods.learned import (
    Matrix,
    Vector,
    check_outputs,
    checked,
    robust_weights,
    seen_field,
    tuples,
)
from cp4gen.core.methods.members import members_of
from cp4gen.core.methods.regression import Regression, Term
from cp4gen.core.methods.space import Space
from cp4gen.core.methods.wrapping import as_method
from cp4gen.core.saving import saved_as
from cp4gen.core.sets import Ellipsoids, Method, NestedSets
from cp4gen.core.sets.fitting import ensembles_in, fit_cases, name_of

# A bias is also fitted about this many clusters, and the two fits are compared by volume at these coverages.
_PIECES, _COVERAGES, _COMPARED_CASES = 5, (0.8, 0.9), 100


@saved_as("bias")
@attrs.frozen
class Bias:
    """A case whose members have the mean m is shifted by `intercept` + (m − `origin`) · `slopes`.

    `limits` holds each output's lowest shift and then its highest, where the line is not followed for ever.
    """

    origin: Vector
    intercept: Vector
    slopes: Matrix
    limits: Matrix | None = None

    def __attrs_post_init__(self) -> None:
        d = len(self.origin)
        checked(self, origin=(d,), intercept=(d,), slopes=(d, d))
        if self.limits is not None:
            checked(self, limits=(2, d))

    def shifts(self, means: Floats) -> Floats:
        """(n, d), term by term: a matrix product would round a case differently alone and in a batch."""
        check_outputs(len(self.origin), means.shape[1])
        terms = zip((means - self.origin).T, self.slopes, strict=True)
        shifts = sum((np.outer(away, slope) for away, slope in terms), np.array(self.intercept))
        return shifts if self.limits is None else np.clip(shifts, self.limits[0], self.limits[1])


class Correction(NamedTuple):
    """A bias and each output's terms; and each case's shift and remaining error, as fitted without it."""

    bias: Bias
    terms: list[dict[Term, Floats]]
    shifts: Floats
    errors: Floats


@saved_as("bias-corrected")
@attrs.frozen
class BiasCorrected:
    """A `method` applied to shifted members: what `correct_bias` returns.

    `bias.shifts(means)` gives each case's shift from its members' mean. `seen` holds one-way fingerprints
    of some tuning cases, by which calibration refuses the same cases.

    Examples
    --------
    >>> from cp4gen import PCP, generate
    >>> correct_bias(PCP(), generate("gaussian", cases=100, bias=2)).name
    'PCP, bias-corrected'
    """

    method: Method = attrs.field(converter=as_method)
    bias: Bias = attrs.field(validator=attrs.validators.instance_of(Bias))
    seen: tuple[int, ...] = seen_field()

    @property
    def name(self) -> str:
        """The wrapped method's name, saying that it is corrected."""
        return f"{name_of(self.method)}, bias-corrected"

    def fit(self, ensembles: Forecasts | ArrayLike) -> NestedSets:
        """Shift each case's members, and fit the wrapped method to them."""
        members = ensembles_in(ensembles)
        shifts = self.bias.shifts(members_of(members).means)
        return fit_cases(self.method, ensembles, members + shifts[:, None])


def correct_bias(method: Method, tuning: Forecasts) -> BiasCorrected:
    """The method with the bias that the tuning cases show.

    Each case's members are shifted by an affine function of their mean, or by as much of one as helps.
    Tuning cases without an outcome are left out. Never give it the calibration cases.

    Examples
    --------
    >>> from cp4gen import PCP
    >>> members = np.random.default_rng(0).normal(size=(50, 10))
    >>> corrected = correct_bias(PCP(), Forecasts(members, members.mean(axis=1) + 5))
    >>> corrected.fit([[0]]).centres.round(2)
    array([[[5.]]])
    """
    if not isinstance(tuning, Forecasts) or not len(cases := tuning.observed()):
        raise InputError("Bias is learned from tuning cases that have an outcome. Give some, as Forecasts.")
    cases = Space.of(cases).working(cases)
    members, outcomes, scale = cases.ensembles, outcomes_of(cases), cases.scale()
    means = members_of(members).means

    def volume(fit: Correction) -> float:
        nested = fit_cases(method, cases, members + fit.shifts[:, None])
        thresholds = np.quantile(nested.score(outcomes), _COVERAGES)
        return sum(float(nested[:_COMPARED_CASES].at(q).rough_volume().values.mean()) for q in thresholds)

    # Errors about the mean are mostly noise where there are several modes; those about a piece are not.
    pieces = (CP4Gen(k, nugget=NUGGET, scale=scale).fit(members) for k in (1, _PIECES))
    fits = [correction_about(each, means, outcomes, scale) for each in pieces]
    return BiasCorrected(method, min(fits, key=volume).bias, sample_of(tuning))


def correction_about(
    pieces: Ellipsoids,
    means: Floats,
    outcomes: Floats,
    scale: Floats,
    terms: Sequence[Term] = (),
    cuts: Sequence[int] = (),
) -> Correction:
    """`learn_correction` on each outcome's error about its nearest piece, which the shift can change."""
    shifts = np.zeros_like(means)
    for _ in range(min(2, pieces.centres.shape[1])):
        errors = nearest_errors(pieces.centres + shifts[:, None], pieces.offsets, outcomes, scale)
        found = learn_correction(means, errors + shifts, terms, cuts)
        shifts = found.shifts
    return found


def nearest_errors(centres: Floats, offsets: Floats, outcomes: Floats, scale: Floats) -> Floats:
    """(n, d): each outcome less the nearest centre in use."""
    errors = outcomes[:, None] - centres
    squares = np.where(offsets < np.inf, (errors / scale) ** 2 @ np.ones(len(scale)), np.inf)
    return np.asarray(errors[np.arange(len(errors)), squares.argmin(axis=1)])


def learn_correction(means: Floats, errors: Floats, terms: Sequence[Term], cuts: Sequence[int]) -> Correction:
    """Regress the outcomes' errors (n, d) on the members' means and the terms, with outliers weighted down.

    Each output gets no shift, a constant, a slope on its own mean or slopes on all of them, and those of
    the terms, that best predict left-out cases. `cuts` are as `Regression` takes them.
    """
    n, d = means.shape
    origin, span = means.mean(axis=0), means.std(axis=0)
    span = np.where(span > 1e-12 * np.abs(origin), span, np.inf)
    design = np.column_stack([np.ones(n), (means - origin) / span])
    fitted, left = np.zeros((d + 1, d)), errors - np.median(errors, axis=0)
    for _ in range(2):
        weights, fits = robust_weights(left), []
        for j in range(d):
            choices = [[], [0], [0, j + 1], list(range(d + 1))][: 3 + (d > 1)]
            fits.append(Regression(design, errors[:, j], weights, cuts).best(choices, terms))
            fitted[:, j], left[:, j] = fits[j].coefficients, fits[j].left_out
    bias = Bias(tuples(origin), tuples(fitted[0]), tuples(fitted[1:] / span[:, None]))
    return Correction(bias, [fit.terms for fit in fits], errors - left, left)
