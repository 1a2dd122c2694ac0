"""Class sets: one output cut into classes, with the members' shares as their probabilities."""

import dataclasses
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.calibrate.guarantee import Basis
from cp4gen.calibrate.procedure import too_few
from cp4gen.calibrate.ranks import conformal_threshold, group_weights
from cp4gen.core.arrays import Bools, Floats, Ints, as_floats, as_share, complete_members
from cp4gen.core.errors import InputError, warn
from cp4gen.core.forecasts import Forecasts, has_outcome, outcomes_of, output_index
from cp4gen.core.schema import Schema
from cp4gen.core.splitting import numbered


@dataclasses.dataclass(frozen=True, eq=False)
class ClassSets:
    """What `class_sets` returns. Classes are numbered from 0, lowest first.

    Attributes
    ----------
    shares : array of shape (n, classes)
        The share of each case's members in each class.
    included : array of bool, shape (n, classes)
        Whether the case's set holds the class.
    outcomes : array of int, shape (n,)
        Each case's class, or −1 where it is unknown.

    Examples
    --------
    >>> from cp4gen import generate
    >>> new = Forecasts([[-1, 1, 2, 3]], [2])
    >>> sets = class_sets(generate("moons", cases=100), new, "y", edges=[0])
    >>> sets.shares, sets.outcomes, sets.covered
    (array([[0.25, 0.75]]), array([1]), array([ True]))
    """

    shares: Floats
    included: Bools
    outcomes: Ints

    @property
    def covered(self) -> Bools:
        """(n,): whether the set holds the outcome's class; False where there is no outcome."""
        return np.asarray(self.included[np.arange(len(self.outcomes)), self.outcomes] & (self.outcomes >= 0))


def class_sets(
    calibration: Forecasts,
    new: Forecasts,
    output: str,
    edges: ArrayLike,
    alpha: float = 0.1,
    groups: str | Literal[False] | None = None,
) -> ClassSets:
    """Sets of classes that hold a new case's class with probability at least 1 − alpha.

    The `output` of this name is cut at ascending `edges` into classes, each closed above. A set holds every
    class with a large enough share of the members (the least ambiguous set-valued classifier). The
    `calibration` cases and `groups` are as for `SplitConformal.conformalize`. The `new` cases need no
    outcomes.

    Examples
    --------
    >>> from cp4gen import generate
    >>> calibration, test = generate("moons").split(0.5, 0.5)
    >>> sets = class_sets(calibration, test, "y", edges=[-0.3, 0.3])
    >>> sets.included.shape, float(sets.covered.mean().round(1))
    ((500, 3), 0.9)
    """
    column = output_index(calibration, output)
    cuts, alpha = as_floats(edges, "edges"), as_share(alpha, "alpha")
    if cuts.ndim != 1 or not cuts.size or not np.isfinite(cuts).all() or (np.diff(cuts) <= 0).any():
        raise InputError("Give one or more edges between classes, all different and in ascending order.")
    new = Schema.of(calibration).align(new)
    shares, truth = _shares(new, column, cuts), np.full(len(new), -1)
    if new.observations is not None:
        truth = np.where(has_outcome(new), np.searchsorted(cuts, new.observations[:, column]), -1)
    known = np.searchsorted(cuts, outcomes_of(calibration)[:, column])
    scores = 1 - _shares(calibration, column, cuts)[np.arange(len(known)), known]
    groups = groups if groups is not None else Basis.of(calibration).groups
    numbers = numbered(calibration.column(groups)) if groups else np.arange(len(known))
    warn(too_few(len(set(numbers)), alpha, groups or None))
    threshold = conformal_threshold(scores, alpha, group_weights(numbers))
    return ClassSets(shares, 1 - shares <= threshold, truth)


def _shares(data: Forecasts, column: int, cuts: Floats) -> Floats:
    complete = complete_members(data.ensembles)
    classes = np.where(complete, np.searchsorted(cuts, data.ensembles[:, :, column]), -1)
    counts = np.stack([(classes == index).sum(axis=1) for index in range(len(cuts) + 1)], axis=1)
    return np.asarray(counts / complete.sum(axis=1, keepdims=True))
