"""Losses on sets, for risk control. Each lies in [0, 1] and never rises as the set grows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.calibrate.risk import as_grid
from cp4gen.core.arrays import Floats, as_floats, as_outcomes
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts, outcomes_of
from cp4gen.core.sets import NestedSets
from cp4gen.core.sets.operations import capped_distance


class Loss(NamedTuple):
    title: str
    noun: str


LOSSES = {
    "miscoverage": Loss("Missed outcomes", "miscoverage"),
    "outputs": Loss("Outputs out of bounds", "share of outputs outside the set's bounds"),
    "distance": Loss("Distance to the set", "capped distance to the set"),
}


def set_losses(
    nested: NestedSets, observations: ArrayLike, thresholds: ArrayLike, loss: str, cap: ArrayLike = 1.0
) -> Floats:
    """(n, len(thresholds)): each case's loss at each threshold, for `control_risk`.

    Losses lie from 0 to 1, and never rise along a row. An empty set has loss 1.

    Parameters
    ----------
    nested : NestedSets
        A method's fit of the calibration cases.
    observations : array of shape (n, d)
        Their outcomes.
    thresholds : array
        The candidates, in ascending order.
    loss : {"miscoverage", "outputs", "distance"}
        "miscoverage" is 1 for an outcome outside its set. "outputs" is the share of outputs outside the set's
        per-output bounds. "distance" is the distance to the set, at most 1.
    cap : number or array of shape (d,)
        The unit of "distance": one for all outputs, or one for each.

    Examples
    --------
    >>> from cp4gen import PCP
    >>> set_losses(PCP().fit([[[0, 0]]]), [[3, 4]], [0, 3, 5], "distance", cap=4)
    array([[1. , 0.5, 0. ]])
    """
    if loss not in LOSSES:
        raise InputError(f"The loss must be one of {', '.join(map(repr, LOSSES))}, not {loss!r}.")
    grid = as_grid(thresholds)
    missed = nested.score(observations)[:, None] > grid
    losses = missed.astype(float)
    if loss == "miscoverage" or not len(nested):
        return losses
    d = np.size(observations) // len(nested)
    outcomes, units = as_outcomes(observations, (len(nested), d)), as_floats(cap, "cap")
    if units.shape not in ((), (d,)) or not ((units > 0) & np.isfinite(units)).all():
        raise InputError(f"The cap must be one positive number, or one for each of the {d} outputs.")
    for column, threshold in enumerate(grid):
        cases = np.flatnonzero(missed[:, column])
        if not len(cases):
            break
        if loss == "outputs":
            bounds, y = nested[cases].at(threshold).bounds(), outcomes[cases]
            losses[cases, column] = (~((bounds[..., 0] <= y) & (y <= bounds[..., 1]))).mean(axis=1)
        else:
            losses[cases, column] = capped_distance(
                nested[cases], threshold, outcomes[cases], np.broadcast_to(units, d)
            )
    # Rounding alone must not make a loss rise.
    return np.minimum.accumulate(losses, axis=1)


def threshold_grid(nested: NestedSets, tuning: Forecasts, loss: str) -> Floats:
    """Candidate thresholds: quantiles of the scores of the tuning cases' sets, and some beyond them."""
    scores = _finite(nested.score(outcomes_of(tuning)))
    if not len(scores):
        raise InputError("Candidate thresholds come from tuning cases, and there are none. Set some aside.")
    # Closer together where few cases are missed, which is where targets usually lie.
    grid = np.quantile(scores, 1 - np.linspace(1, 0, 76) ** 2)
    reach = grid[-1] - np.median(scores) or grid[-1] - grid[0]
    beyond = [grid[-1] + reach * np.array([0.25, 0.5, 1, 2])]
    if loss != "miscoverage":
        # Sets that hold no outcome at all may still be near them, so go down to the members' own scores.
        own = _finite(nested.score_grid(tuning.ensembles[:, :8]))
        beyond.append(np.linspace(np.quantile(np.append(own, grid[0]), 0.05), grid[0], 24))
    return np.unique(np.concatenate([grid, *beyond]))


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]
