"""Any method, with its sets cut to the values that can occur."""

import math
from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, as_floats, for_each_output, frozen
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.methods.wrapping import as_method
from cp4gen.core.saving import saved_as
from cp4gen.core.sets import Method, NestedSets
from cp4gen.core.sets.fitting import ensembles_in, fit_cases, name_of

Limit = float | Sequence[float | None] | Floats | None


def as_lower(limit: Limit) -> tuple[float, ...]:
    return _as_limit(limit, -math.inf)


def as_upper(limit: Limit) -> tuple[float, ...]:
    return _as_limit(limit, math.inf)


@saved_as("bounded")
@attrs.frozen
class Bounded:
    """A method whose sets stop at physical limits, such as no rain below 0.

    Outcomes within the limits keep their scores, so coverage is unchanged while the sets shrink. Volume,
    bounds and intervals are those of the cut set. An outcome beyond the limits is never covered.

    Parameters
    ----------
    method : Method
        Wrap a `Transformed` method to give the limits in the data's units.
    lower, upper : number or sequence of numbers, optional
        One for all outputs, or one for each. None leaves that side open. The limits are part of the set.

    Examples
    --------
    >>> from cp4gen import PCP
    >>> sets = Bounded(PCP(), lower=0).fit([[1]]).at(3)
    >>> sets.intervals(), sets.volume()
    ([array([[0., 4.]])], array([4.]))
    """

    method: Method = attrs.field(converter=as_method)
    lower: tuple[float, ...] = attrs.field(default=None, converter=as_lower)
    upper: tuple[float, ...] = attrs.field(default=None, converter=as_upper)

    def __attrs_post_init__(self) -> None:
        limits_of(self.lower, self.upper, max(len(self.lower), len(self.upper)))

    @property
    def name(self) -> str:
        """The wrapped method's name, saying that it has limits."""
        return f"{name_of(self.method)}, within limits"

    def fit(self, ensembles: Forecasts | ArrayLike) -> NestedSets:
        """Fit the wrapped method, and cut its sets to the limits. Members may lie beyond them."""
        limits = limits_of(self.lower, self.upper, ensembles_in(ensembles).shape[2])
        return fit_cases(self.method, ensembles).within(limits)


def _as_limit(limit: Limit, open_end: float) -> tuple[float, ...]:
    given = np.atleast_1d(np.array(limit, dtype=object))
    values = as_floats([open_end if each is None else each for each in given], "limits")
    if values.ndim != 1 or not values.size or np.isnan(values).any():
        raise InputError(f"A limit is a number or None, for all outputs or for each, not {limit!r}.")
    return tuple(values.tolist())


def limits_of(lower: tuple[float, ...], upper: tuple[float, ...], d: int) -> Floats | None:
    """(d, 2), or None where every side is open."""
    lower, upper = for_each_output(lower, d, "lower limit"), for_each_output(upper, d, "upper limit")
    limits = np.column_stack([lower, upper])
    for low, high in limits[limits[:, 0] >= limits[:, 1]]:
        raise InputError(f"A lower limit must be below its upper limit, but {low:g} is not below {high:g}.")
    return frozen(limits) if np.isfinite(limits).any() else None
