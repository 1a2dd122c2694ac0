"""Class sets: one output cut into classes, with the members' shares as their probabilities."""

import dataclasses
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cp4gen._arrays import Bools, Floats, Ints, as_floats, as_share, complete_members
from cp4gen.errors import CP4GenWarning, InputError
from cp4gen.forecasts import Forecasts, has_outcome, outcomes_of, output_index
from cp4gen.schema import Schema


@dataclasses.dataclass(frozen=True, eq=False)
class ClassSets:
    """`shares` and `included` are (n, classes). `outcomes` is each case's class, or −1 where unknown."""

    shares: Floats
    included: Bools
    outcomes: Ints

    @property
    def covered(self) -> Bools:
        """(n,): whether the set holds the outcome's class; False where there is no outcome."""
        return np.asarray(self.included[np.arange(len(self.outcomes)), self.outcomes] & (self.outcomes >= 0))


def class_sets(
    calibration: Forecasts, new: Forecasts, output: str, edges: ArrayLike, alpha: float = 0.1
) -> ClassSets:
    """Sets of classes that hold a new case's class with probability at least 1 − alpha.

    `edges` cut `output` into classes, each closed above. The sets are those of MAPIE's
    `SplitConformalClassifier`: every class with a large enough share of the members.
    """
    from mapie.classification import SplitConformalClassifier

    column = output_index(calibration, output)
    cuts, alpha = as_floats(edges, "edges"), as_share(alpha, "alpha")
    if cuts.ndim != 1 or not cuts.size or not np.isfinite(cuts).all() or (np.diff(cuts) <= 0).any():
        raise InputError("Give one or more edges between classes, all different and in ascending order.")
    new = Schema.of(calibration).align(new)
    shares, truth = _shares(new, column, cuts), np.full(len(new), -1)
    if new.observations is not None:
        truth = np.where(has_outcome(new), np.searchsorted(cuts, new.observations[:, column]), -1)
    known = np.searchsorted(cuts, outcomes_of(calibration)[:, column])
    needed = max(1 / alpha, 1 / (1 - alpha))
    if len(known) < needed:
        warnings.warn(
            f"With {len(known)} calibration cases every set holds every class: alpha = {alpha:g} needs "
            f"{np.ceil(needed):.0f} cases or more. Add cases or change alpha.",
            CP4GenWarning,
            stacklevel=2,
        )
    if len(known) < needed or not len(new):
        return ClassSets(shares, np.ones(shares.shape, dtype=bool), truth)
    classifier = SplitConformalClassifier(_Shares(len(cuts) + 1), confidence_level=1 - alpha)
    with warnings.catch_warnings():
        # A class that no calibration case fell in does the guarantee no harm.
        warnings.filterwarnings("ignore", "WARNING: your conformalization dataset has less labels")
        classifier.conformalize(_shares(calibration, column, cuts), known)
    return ClassSets(shares, classifier.predict_set(shares)[1][:, :, 0], truth)


def _shares(data: Forecasts, column: int, cuts: Floats) -> Floats:
    complete = complete_members(data.ensembles)
    classes = np.where(complete, np.searchsorted(cuts, data.ensembles[:, :, column]), -1)
    counts = np.stack([(classes == index).sum(axis=1) for index in range(len(cuts) + 1)], axis=1)
    return np.asarray(counts / complete.sum(axis=1, keepdims=True))


class _Shares:
    """What MAPIE takes for a fitted classifier: its inputs are already the probabilities."""

    def __init__(self, classes: int) -> None:
        self.classes_, self.n_features_in_ = np.arange(classes), classes

    def fit(self, X: Any, y: Any) -> "_Shares":
        return self

    def predict_proba(self, X: Floats) -> Floats:
        return X

    def predict(self, X: Floats) -> Ints:
        return np.asarray(X.argmax(axis=1))
