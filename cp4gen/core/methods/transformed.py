"""Any method, applied to the logs or square roots of some outputs."""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, for_each_output
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.methods.dr_cp import DRCP
from cp4gen.core.methods.wrapping import as_method, core_of, layers, with_core
from cp4gen.core.saving import saved_as
from cp4gen.core.sets import Method, NestedSets
from cp4gen.core.sets.fitting import ensembles_in, fit_cases, name_of
from cp4gen.core.sets.transforms import TRANSFORMS, TransformedFit, Transforms, to_working, units_name


def as_transforms(transform: object) -> Transforms:
    names = tuple(transform) if isinstance(transform, list | tuple | np.ndarray) else (transform,)
    if not names or not all(name is None or (isinstance(name, str) and name in TRANSFORMS) for name in names):
        raise InputError(f"A transform is {', '.join(map(repr, TRANSFORMS))} or None, not {transform!r}.")
    return tuple(name and str(name) for name in names)


@saved_as("transformed")
@attrs.frozen
class Transformed:
    """A method that works on transformed outputs, while you keep to the data's own units.

    Its sets' `contains`, `bounds` and `intervals` are in the data's units. Their volume is in the working
    units. On logs a set can reach down to −1; wrap the method in `Bounded` to stop it at 0.

    Parameters
    ----------
    method : Method
        It sees only transformed values, so its `scale` and bias are in working units too.
    transform : {"log1p", "sqrt", None}, or a sequence of them
        One for all outputs, or one for each. Members of a transformed output must be 0 or more.

    Examples
    --------
    >>> from cp4gen import PCP
    >>> sets = Transformed(PCP(), "sqrt").fit([[100]]).at(2)
    >>> sets.intervals(), sets.volume()
    ([array([[ 64., 144.]])], array([4.]))
    """

    method: Method = attrs.field(converter=as_method)
    transform: Transforms = attrs.field(converter=as_transforms)

    def __attrs_post_init__(self) -> None:
        if any(self.transform) and any(transforms_of(self.method)):
            raise InputError("The method is transformed already. Give one transform for each output instead.")

    @property
    def name(self) -> str:
        """The wrapped method's name, with the working units."""
        units = units_name(self.transform)
        return f"{name_of(self.method)}, in {units}" if units else name_of(self.method)

    def fit(self, ensembles: Forecasts | ArrayLike) -> NestedSets:
        """Fit the wrapped method to the transformed members. Give them in the data's units."""
        members = ensembles_in(ensembles)
        names = for_each_output(self.transform, members.shape[2], "transform")
        method = self.method
        if isinstance(core_of(method), DRCP):  # a density is not the same in other units
            method = with_core(method, transforms=names)
        nested = fit_cases(method, ensembles, transformed(members, names))
        return TransformedFit.of(nested, names) if any(names) else nested


def transforms_of(method: Method) -> Transforms:
    """Those that the method applies, or one that it wraps does; () for none."""
    found = (each.transform for each in layers(method) if isinstance(each, Transformed))
    return next(filter(any, found), ())


def transformed(values: Floats, names: Transforms, outputs: Sequence[str] = ()) -> Floats:
    """Members or outcomes in working units. A negative value is most often a code for a missing one."""
    if (negative := (values < 0) & np.array([bool(name) for name in names])).any():
        where = tuple(np.argwhere(negative)[0])
        output = outputs[where[-1]] if outputs else f"output {where[-1] + 1}"
        raise InputError(
            f"The {TRANSFORMS[str(names[where[-1]])].word} scale needs values of 0 or more, but {output} is "
            f"{values[where]:g} in case {where[0] + 1:,}. "
            "Use the plain scale, or mark that value as missing."
        )
    return to_working(values, names)
