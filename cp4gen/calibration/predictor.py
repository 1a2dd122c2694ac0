"""What every calibrated predictor shares: the outputs it was made for, its promise, and its file."""

import dataclasses
import os
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from cp4gen._arrays import Floats, as_count, as_ensembles, as_outcomes, as_share, frozen
from cp4gen._saving import loads, saved_as
from cp4gen.errors import InputError
from cp4gen.forecasts import Forecasts, outcomes_of
from cp4gen.sets import Method, PredictionSets

# Members fitted at once while calibrating, where only the scores are kept.
_BLOCK_VALUES = 2**23


@saved_as("schema")
@dataclasses.dataclass(frozen=True)
class Schema:
    """The outputs that a predictor was calibrated on. `outputs` is None after bare arrays."""

    dimensions: int
    outputs: tuple[str, ...] | None = None
    log_scale: bool = False

    def __post_init__(self) -> None:
        as_count(self.dimensions, "The number of outputs")
        named = self.outputs is None or [type(name) for name in self.outputs] == [str] * self.dimensions
        if not named or not isinstance(self.log_scale, bool):
            raise InputError(f"{self} does not describe a set of outputs")

    @classmethod
    def of(cls, data: Forecasts) -> "Schema":
        return cls(len(data.outputs), data.outputs, data.log_scale)

    def align(self, data: Forecasts) -> Forecasts:
        """The data with its outputs in the calibration's order and on its scale."""
        self._check_dimensions(len(data.outputs))
        if self.outputs is not None and data.outputs != self.outputs:
            data = self._reordered(data, self.outputs)
        if data.log_scale and not self.log_scale and self.outputs is not None:
            raise InputError(
                "The data is on the log scale but the calibration is not. Use the plain scale, or "
                "calibrate again on the log scale."
            )
        return data.log1p() if self.log_scale else data

    def ensembles_of(self, cases: Forecasts | ArrayLike) -> Floats:
        """Members to fit. Bare arrays are taken to be on the calibration's scale already."""
        members = self.align(cases).ensembles if isinstance(cases, Forecasts) else as_ensembles(cases)
        self._check_dimensions(members.shape[2])
        return members

    def _check_dimensions(self, d: int) -> None:
        if d != self.dimensions:
            names = "" if self.outputs is None else f" ({', '.join(self.outputs)})"
            raise InputError(
                f"The calibration is for {self.dimensions} outputs{names}, but the data has {d}. "
                "Use data with the same outputs, or calibrate again."
            )

    @staticmethod
    def _reordered(data: Forecasts, wanted: tuple[str, ...]) -> Forecasts:
        # Names that differ only in letter case are the same output, unless case tells two apart.
        key = str.casefold if len({name.casefold() for name in wanted}) == len(wanted) else str
        places = {key(name): place for place, name in enumerate(data.outputs)}
        if set(places) != set(map(key, wanted)):
            raise InputError(
                f"The calibration is for the outputs {', '.join(wanted)}, but the data has "
                f"{', '.join(data.outputs)}. Use data with the same outputs, or calibrate again."
            )
        order = [places[key(name)] for name in wanted]
        outcomes = None if data.observations is None else data.observations[:, order]
        return data._with(ensembles=data.ensembles[:, :, order], observations=outcomes, outputs=wanted)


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
