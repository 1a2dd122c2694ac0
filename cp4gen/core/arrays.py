"""The boundary: whatever a caller passes becomes contiguous float64 here, or is refused."""

from collections.abc import Iterable, Sequence, Sized
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cp4gen.core.errors import InputError
from cp4gen.core.words import counted

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Index = int | np.integer[Any] | slice | Sequence[int] | NDArray[Any]
Scale = tuple[float, ...] | None
_Array = TypeVar("_Array", bound=NDArray[Any])
_Item = TypeVar("_Item")

MAX_OUTPUTS = 32
# Squared distances divided by the nugget must not overflow.
MAX_MAGNITUDE = 1e100


def frozen(array: _Array) -> _Array:
    """Make an array that we own read-only."""
    array.flags.writeable = False
    return array


def as_floats(values: ArrayLike, name: str) -> Floats:
    """Contiguous float64, without a copy where it already is. Masked entries become NaN."""
    try:
        if np.ma.isMaskedArray(values):
            values = np.ma.filled(np.ma.asarray(values, dtype=np.float64), np.nan)
        array = np.asarray(values)
        if array.dtype.kind not in "cmM":
            return np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        pass
    raise InputError(f"The {name} must be a rectangular array of real numbers. Write a missing value as NaN.")


def as_ensembles(values: ArrayLike) -> Floats:
    """(n, M, d), where every case has at least one member with all its outputs."""
    array = as_floats(values, "ensembles")
    if array.ndim not in (2, 3) or 0 in array.shape[1:]:
        raise InputError(
            f"The ensembles have shape {array.shape}. Give (cases, members, outputs), "
            "or (cases, members) for one output."
        )
    if array.ndim == 2:
        array = array[:, :, None]
    if array.shape[2] > MAX_OUTPUTS:
        raise InputError(
            f"The ensembles have shape {array.shape}, so {array.shape[2]} outputs; the limit is "
            f"{MAX_OUTPUTS}. Check that the axes are (cases, members, outputs), or keep fewer outputs."
        )
    # NaN fails the comparison too, so clean data is passed in two quick scans.
    if array.size and not -MAX_MAGNITUDE <= array.min() <= array.max() <= MAX_MAGNITUDE:
        _refuse_huge(array, "a member")
        memberless = ~complete_members(array).any(axis=1)
        _refuse(memberless, "has no member with all its outputs. Remove the case or fill in a member")
    return array


def complete_members(ensembles: Floats) -> Bools:
    """(n, M): the members that have every output. The others are left out of their case."""
    return np.asarray(~np.isnan(ensembles).any(axis=-1))


def member_counts(ensembles: Floats) -> Ints:
    """(n,): each case's complete members."""
    if not np.isnan(ensembles.max(initial=0)):
        return np.full(len(ensembles), ensembles.shape[1])
    return np.asarray(complete_members(ensembles).sum(axis=1))


def as_outcomes(values: ArrayLike, shape: tuple[int, ...], *, allow_missing: bool = False) -> Floats:
    """(n, d) to go with ensembles, or sets, whose shape starts with n and ends with d."""
    given = as_floats(values, "outcomes")
    n, d = shape[0], shape[-1]
    if given.shape != (n, d) and not (given.shape == (n * d,) and 1 in (n, d)):
        raise InputError(
            f"The outcomes have shape {given.shape}, but the cases have shape {shape}. "
            f"Give one outcome for each case and output: shape {(n, d)}."
        )
    array = given.reshape(n, d)
    if array.size and not -MAX_MAGNITUDE <= array.min() <= array.max() <= MAX_MAGNITUDE:
        _refuse_huge(array, "an outcome")
        if not allow_missing:
            unknown = np.isnan(array).any(axis=1)
            _refuse(unknown, "has no outcome (NaN). Keep the cases that have one with Forecasts.observed()")
    return array


def as_points(values: ArrayLike, sets: Sized, d: int) -> Floats:
    """(1 or n, P, d) from points for all of the sets' n cases, or for each of them."""
    points = np.asarray(values, dtype=np.float64)
    points = points[None] if points.ndim == 2 else points
    if points.ndim != 3 or points.shape[2] != d or len(points) not in (1, len(sets)):
        raise InputError(f"Points of shape {points.shape} do not fit {sets}. Give (points, outputs).")
    return points


def check_one_output(d: int) -> None:
    if d != 1:
        raise InputError("Only sets with one output are intervals. Use bounds() for each output's range.")


def as_thresholds(values: ArrayLike, n: int) -> Floats:
    """(n,) from one threshold, or from one for each case. Infinities are allowed."""
    array = as_floats(values, "thresholds")
    if array.shape not in ((), (n,)) or np.isnan(array).any():
        raise InputError(f"Give one threshold, or one for each of the {n} cases, and no NaN.")
    return frozen(np.full(n, array))


def as_scale(scale: ArrayLike | None) -> Scale:
    """One positive unit per output, as a tuple so that a method stays hashable."""
    if scale is None:
        return None
    units = np.atleast_1d(as_floats(scale, "scale"))
    if units.ndim != 1 or not units.size or not ((units > 0) & np.isfinite(units)).all():
        raise InputError("The scale must be one positive number for each output, as Forecasts.scale() gives.")
    return tuple(units.tolist())


def units_of(scale: ArrayLike | None, d: int) -> Floats:
    """(d,): a method's scale, or ones where it has none."""
    units = np.ones(d) if scale is None else np.array(scale, dtype=np.float64)
    if len(units) != d:
        raise InputError(
            f"The scale has {counted(len(units), 'unit')} but the data has {counted(d, 'output')}. "
            "Give one for each."
        )
    return units


def for_each_output(values: tuple[_Item, ...], d: int, name: str) -> tuple[_Item, ...]:
    """One value for each output, from one for all or one for each."""
    if len(values) not in (1, d):
        raise InputError(
            f"There are {len(values)} {name}s for {counted(d, 'output')}. Give one for all, or one for each."
        )
    return values * (d // len(values))


def as_count(value: object, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def as_share(value: object, name: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must be a number between 0 and 1, such as 0.1, not {value!r}.")
    # Through its text, so that float32 0.1 is 0.1 and gives the same rank.
    return float(str(value)) if isinstance(value, np.floating) else float(value)


def as_alpha(value: object) -> float:
    return as_share(value, "alpha")


def as_k(value: object) -> int:
    return as_count(value, "K")


def as_nugget(value: object) -> float | None:
    return None if value is None else as_positive(value, "The nugget")


def as_level(value: object) -> float | None:
    return None if value is None else as_share(value, "The level")


def as_columns(using: object) -> tuple[str, ...]:
    """The distinct names in one name, several or None."""
    names = list(using) if isinstance(using, Iterable) and not isinstance(using, str) else [using]
    if using is not None and not all(isinstance(name, str) for name in names):
        raise InputError(f"using names labels or features, like ['station', 'date'], not {using!r}.")
    return tuple(dict.fromkeys(str(name) for name in names if name is not None))


def as_positive(value: object, name: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise InputError(f"{name} must be a positive number, not {value!r}.")
    return float(value)


def case_index(index: Index, n: int) -> slice | NDArray[Any]:
    """An index that keeps the case axis, even for a single case."""
    return index if isinstance(index, slice) else np.atleast_1d(np.arange(n)[index])


def largest_usual(sizes: Floats, jump: float) -> float:
    """The size below the lowest `jump`-fold gap among the largest tenth of those above 0; inf without one."""
    ordered = np.sort(sizes[sizes > 0])
    top = ordered[-max(2, len(ordered) // 10 + 1) :]
    gaps = np.flatnonzero(top[1:] / jump > top[:-1])
    return float(top[gaps[0]]) if len(gaps) and len(ordered) > 2 else np.inf


def spaced(count: int, most: int) -> Ints:
    """All of `count` positions, or `most` of them evenly spaced."""
    return np.arange(count) if count <= most else np.arange(most) * count // most


def _refuse_huge(array: Floats, what: str) -> None:
    huge = (array > MAX_MAGNITUDE) | (array < -MAX_MAGNITUDE)
    problem = f"has {what} that is infinite or beyond ±{MAX_MAGNITUDE:g}. Correct it or remove the case"
    _refuse(huge.reshape(len(array), -1).any(axis=1), problem)


def _refuse(bad: Any, problem: str) -> None:
    cases = np.flatnonzero(bad)
    if cases.size:
        others = f" The same holds for {cases.size - 1:,} more." if cases.size > 1 else ""
        raise InputError(f"Case {cases[0] + 1:,} (counting from 1) {problem}.{others}")
