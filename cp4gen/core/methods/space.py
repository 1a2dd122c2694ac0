"""Each output's transform and limits together, for the work that fits many methods to the same cases."""

import dataclasses
from collections.abc import Sequence
from functools import partial

import numpy as np

from cp4gen.core.arrays import Floats, for_each_output
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.methods.bounded import Bounded, Limit, as_lower, as_upper, limits_of
from cp4gen.core.methods.transformed import Transformed, as_transforms, transformed, transforms_of
from cp4gen.core.sets import Method, NestedSets
from cp4gen.core.sets.limits import everything, tightest
from cp4gen.core.sets.transforms import TransformedFit, Transforms, to_working


@dataclasses.dataclass(frozen=True)
class Space:
    """Methods are chosen and fitted on `working(data)`; `wrap` then gives them the data's units."""

    transforms: Transforms
    lower: tuple[float, ...]
    upper: tuple[float, ...]

    @classmethod
    def of(
        cls,
        data: Forecasts,
        transform: str | Sequence[str | None] | None = None,
        lower: Limit = None,
        upper: Limit = None,
    ) -> "Space":
        """Without a `transform`, data that was read with `log_scale` gets logs, and sets that stop at 0."""
        if transform is None and data.reading.get("log_scale"):
            transform, lower = "log1p", [max(each, 0) for each in as_lower(lower)]
        d = len(data.outputs)
        return cls(
            for_each_output(as_transforms(transform), d, "transform"),
            for_each_output(as_lower(lower), d, "lower limit"),
            for_each_output(as_upper(upper), d, "upper limit"),
        )

    @property
    def limits(self) -> Floats | None:
        return limits_of(self.lower, self.upper, len(self.lower))

    @property
    def working_limits(self) -> Floats | None:
        limits = self.limits
        if "sqrt" in self.transforms:
            limits = tightest(limits, everything(len(self.lower)))
        return None if limits is None else to_working(limits, self.transforms, 0)

    def wrap(self, method: Method) -> Method:
        method = Transformed(method, self.transforms) if any(self.transforms) else method
        return method if self.limits is None else Bounded(method, self.lower, self.upper)

    def wrap_fit(self, nested: NestedSets) -> NestedSets:
        """What `wrap(method).fit` gives, from the method's fit of the working members."""
        nested = TransformedFit.of(nested, self.transforms) if any(self.transforms) else nested
        return nested if (limits := self.limits) is None else nested.within(limits)

    def working(self, data: Forecasts) -> Forecasts:
        """The cases in working units. Refuses data that the transforms or the limits rule out."""
        outcomes, working = data.observations, data
        # The transforms speak first: they imply a limit of 0, which the user never set.
        if any(self.transforms):
            convert = partial(transformed, names=self.transforms, outputs=data.outputs)
            working = data._with(
                reading={name: value for name, value in data.reading.items() if name != "log_scale"},
                ensembles=convert(data.ensembles),
                observations=None if outcomes is None else convert(outcomes),
            )
        if outcomes is not None and (limits := self.limits) is not None:
            for case, j in np.argwhere((outcomes < limits[:, 0]) | (outcomes > limits[:, 1])):
                side = int(outcomes[case, j] > limits[j, 1])
                raise InputError(
                    f"The outcome of {data.outputs[j]} is {outcomes[case, j]:g} in case {case + 1:,}, "
                    f"beyond its {('lower', 'upper')[side]} limit of {limits[j, side]:g}. "
                    "Correct that limit, or mark the value as missing."
                )
        return working


def as_asked(method: Method, data: Forecasts) -> Method:
    """The method on the log scale, if the data asks for that and the method has no transform of its own."""
    return method if transforms_of(method) else Space.of(data).wrap(method)
