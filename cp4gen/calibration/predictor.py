"""What every calibrated predictor shares: the outputs it was made for, its promise, and its file."""

import dataclasses
import os
import warnings
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from cp4gen._arrays import Floats, as_ensembles, as_outcomes, as_share, frozen
from cp4gen._saving import loads
from cp4gen._words import counted
from cp4gen.calibration.ranks import conformal_rank
from cp4gen.errors import CP4GenWarning, InputError
from cp4gen.forecasts import Forecasts, outcomes_of
from cp4gen.schema import Schema
from cp4gen.sets import Method, PredictionSets
from cp4gen.sets.thresholded import Thresholded

# Members fitted at once while calibrating, where only the scores are kept.
_BLOCK_VALUES = 2**23


@dataclasses.dataclass(frozen=True)
class Guarantee:
    """What is promised, from how many calibration cases, and assuming what."""

    promise: str
    cases: int
    assumption: str = "new cases are exchangeable with them, and no setting was chosen by looking at them"

    def __str__(self) -> str:
        return (
            f"{self.promise} This rests on {self.cases:,} calibration cases, and holds if {self.assumption}."
        )


@runtime_checkable
class Predictor(Protocol):
    """A frozen calibration, of any procedure, that can be saved."""

    @property
    def method(self) -> Method: ...

    @property
    def schema(self) -> Schema: ...

    @property
    def guarantee(self) -> Guarantee: ...

    def predict_set(self, ensembles: Any) -> PredictionSets:
        """Sets for a `Forecasts`, or for bare ensembles."""

    def save(self, path: str | os.PathLike[str]) -> None: ...


def calibration_cases(
    ensembles: Forecasts | ArrayLike, observations: ArrayLike | None
) -> tuple[Floats, Floats, Schema]:
    """Checked members and outcomes, from a `Forecasts` or from two arrays."""
    if isinstance(ensembles, Forecasts):
        data, members = ensembles, ensembles.ensembles
        outcomes = outcomes_of(data) if observations is None else as_outcomes(observations, members.shape)
        return members, outcomes, Schema.of(data)
    if observations is None:
        raise InputError("Calibration needs outcomes. Give observations beside the ensembles.")
    members = as_ensembles(ensembles)
    return members, as_outcomes(observations, members.shape), Schema(members.shape[2])


def scores_of(method: Method, members: Floats, outcomes: Floats) -> Floats:
    """(n,): each outcome's score under its own case's members."""
    step = max(1, _BLOCK_VALUES // (members.shape[1] * members.shape[2] ** 2))
    scores = np.empty(len(members))
    for start in range(0, len(members), step):
        block = slice(start, start + step)
        scores[block] = method.fit(members[block]).score(outcomes[block])
    return frozen(scores)


def sets_for(
    method: Method, schema: Schema, cases: Forecasts | ArrayLike, threshold: ArrayLike
) -> PredictionSets:
    """The cases' sets, which remember the schema so that `contains` can apply it to a `Forecasts`."""
    sets = method.fit(schema.ensembles_of(cases)).at(threshold)
    if not isinstance(sets, Thresholded):
        return sets
    rescaled = isinstance(cases, Forecasts) and cases.log_scale != schema.log_scale
    mistakable = cases.observations if isinstance(cases, Forecasts) and rescaled else None
    return dataclasses.replace(sets, schema=schema, mistakable=mistakable)


def check_reachable(scores: Floats, alpha: float) -> None:
    """An outcome beyond a method's limits scores inf, and no threshold can cover it."""
    if beyond := int(np.count_nonzero(scores == np.inf)):
        problem = (
            f"The limits, or the transform's range, rule out {counted(beyond, 'calibration outcome')}; the "
            f"first is that of case {scores.argmax()} (counting from 0). Correct the limits or the data."
        )
        if conformal_rank(len(scores), alpha) > len(scores) - beyond:
            raise InputError(problem)
        warnings.warn(f"{problem} They count as misses.", CP4GenWarning, stacklevel=3)


def load(path: str | os.PathLike[str]) -> Predictor:
    """Read a predictor that `save` wrote."""
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return load_bytes(content)


def load_bytes(content: bytes) -> Predictor:
    predictor = loads(content)
    if not isinstance(predictor, Predictor):
        raise InputError("The file holds no calibration. Use a file written by save().")
    return predictor


def check_parts(method: object, schema: object | None = None) -> None:
    """Refuse a procedure or predictor that was built from the wrong things."""
    if isinstance(method, type) or not callable(getattr(method, "fit", None)):
        raise InputError(f"{method!r} is not a method. Give one such as CP4Gen(k=3) or PCP().")
    if schema is not None and not isinstance(schema, Schema):
        raise InputError(f"{schema!r} does not describe a set of outputs")


def check_scored(method: Method, alpha: float, scores: Floats, schema: Schema) -> None:
    """Refuse a predictor that keeps its calibration scores, if a file gave it the wrong things."""
    check_parts(method, schema or "nothing")
    as_share(alpha, "alpha")
    if scores.ndim != 1 or np.isnan(scores).any():
        raise InputError("The scores must be one number for each calibration case")
