"""The ways to move and widen pieces that the tuning cases suggest, each with its effect on left-out cases."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from cp4gen.core.arrays import Floats
from cp4gen.core.forecasts import Forecasts, outcomes_of
from cp4gen.core.methods.bias import Bias, Correction, correction_about
from cp4gen.core.methods.cp4gen import NUGGET, CP4Gen
from cp4gen.core.methods.effects import Effects
from cp4gen.core.methods.learned import tuples
from cp4gen.core.methods.members import members_of
from cp4gen.study.tuning.columns import Readings

# Errors about the mean are mostly noise where there are several modes, so they are also measured from the
# nearest of this many clusters.
_PIECES = 6


class Adjustment(NamedTuple):
    """What a method keeps, and each tuning case's shift and widening (n, d) as learned without that case."""

    bias: Bias | None
    effects: Effects | None
    shifts: Floats
    widths: Floats | None


def learn_adjustments(
    cases: Forecasts, cuts: Sequence[int], using: tuple[str, ...], scale: Floats, brief: bool
) -> dict[tuple[str, str], Adjustment]:
    """The adjustments that the cases suggest, by the `bias` and `using` of `Settings`.

    `cuts` are as `Regression` takes them. A way that finds nothing new is left out, and so is a
    bias of its own where the record is `brief`.
    """
    readings, means = Readings(cases, using), members_of(cases.ensembles).means
    unused = Effects(using) if using else None
    found = {("none", "none"): Adjustment(None, unused, np.zeros_like(means), None)}
    for about, k in ("mean", 1), ("piece", _PIECES):
        pieces = CP4Gen(k, nugget=NUGGET, scale=scale).fit(cases.ensembles)
        fit = correction_about(pieces, means, outcomes_of(cases), scale, [], cuts)
        if not brief and (bias := _limited(fit, means)):
            found[about, "none"] = Adjustment(bias, unused, fit.shifts, None)
        if not readings.terms:
            continue
        fit = correction_about(pieces, means, outcomes_of(cases), scale, readings.terms, cuts)
        bias, shifts = _limited(fit, means), readings.effects(fit.terms)
        if shifts:
            found[about, "bias"] = Adjustment(bias, Effects(using, shifts), fit.shifts, None)
        spreads, widths = readings.spreads(fit.errors, cuts)
        if spreads:
            found[about, "spread"] = Adjustment(bias, Effects(using, shifts, spreads), fit.shifts, widths)
    return found


def _limited(fit: Correction, means: Floats) -> Bias | None:
    """Held to the shifts that it gave these cases: a line fitted to a few weeks says nothing far beyond."""
    shifts = fit.bias.shifts(means)
    limits = np.array([shifts.min(axis=0), shifts.max(axis=0)])
    return attrs.evolve(fit.bias, limits=tuples(limits)) if limits.any() else None
