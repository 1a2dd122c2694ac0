"""The outputs that a calibration was made for, to which new cases are matched."""

import dataclasses

from numpy.typing import ArrayLike

from cp4gen._arrays import Floats, as_count, as_ensembles
from cp4gen._saving import saved_as
from cp4gen.errors import InputError
from cp4gen.forecasts import Forecasts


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
