"""NetCDF 3 and 4 and xarray's objects, decoded by the CF conventions."""

import io
import warnings
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from cp4gen.core.words import counted
from cp4gen.io.files.limits import check_values
from cp4gen.io.files.numbers import Spelling
from cp4gen.io.files.numpy_files import Arrays

# Of an ArviZ file only these are read: the posterior is often far larger, and is not a forecast.
ARVIZ = "posterior_predictive", "observed_data", "constant_data", "predictions", "predictions_constant_data"
# What netcdf.h puts where nothing was written. Bytes have no value to spare, and are left alone.
_FILL = {"i2": -32767, "i4": -2147483647, "u2": 65535, "u4": 4294967295, "i8": -9223372036854775806}
_UNDECODED: dict[str, Any] = {"decode_times": False, "decode_timedelta": False}
_FLOAT_FILL = 9.969209968386869e36


class Groups(dict[str, Any]):
    """xarray datasets by the name of their group, which is "" for the root."""

    notes: Sequence[str] = ()


def load(content: bytes, spelling: Spelling) -> Groups | Arrays:
    import xarray as xr

    options: dict[str, Any] = _UNDECODED | {"create_default_indexes": False}
    with warnings.catch_warnings(action="ignore", category=xr.SerializationWarning):
        if content.startswith(b"CDF"):  # version 3, which has no groups
            opened = {"/": xr.open_dataset(io.BytesIO(content), engine="scipy", **options)}
        else:
            opened = xr.open_groups(io.BytesIO(content), engine="h5netcdf", phony_dims="sort", **options)
    try:
        groups = _decoded(opened)
        variables = {
            f"{path}/{name}".lstrip("/"): v for path, g in groups.items() for name, v in g.variables.items()
        }
        plain = all(str(dim).startswith("phony_dim") for v in variables.values() for dim in v.dims)  # HDF5
        return Arrays({name: v.values for name, v in variables.items()}) if plain else groups
    finally:
        for group in opened.values():
            group.close()


def is_xarray(source: object) -> bool:
    """Without importing xarray, which is slow to start."""
    return any(kind.__module__.startswith("xarray.") for kind in type(source).__mro__)


def from_xarray(data: Any) -> Groups:
    import xarray as xr

    if isinstance(data, xr.DataArray):
        data = data.to_dataset(name="y" if data.name is None else data.name)
    groups = data.to_dict() if isinstance(data, xr.DataTree) else {"": data}
    for path, group in groups.items():
        zoned = {name: c for name, c in group.coords.items() if getattr(c.dtype, "tz", None)}
        as_text = {
            name: (c.dims, [str(time) for time in c.to_index()] if c.dims else str(c.data))
            for name, c in zoned.items()
        }
        groups[path] = xr.decode_cf(group.assign_coords(as_text), **_UNDECODED)
    return _decoded(groups)


def _decoded(opened: Mapping[str, Any]) -> Groups:
    groups = {path.strip("/"): group for path, group in opened.items() if group.variables}
    for (above, parent), path in product(groups.items(), list(groups)):
        if f"{path}/".startswith(f"{above}/".lstrip("/")):  # a group sees the coordinates of those above it
            sizes, own = groups[path].sizes.items(), groups[path].variables
            seen = {
                n: c.variable for n, c in parent.coords.items() if c.sizes.items() <= sizes and n not in own
            }
            groups[path] = groups[path].assign_coords(seen)
    if {"posterior_predictive", "predictions"} & set(groups):
        groups = {name: group for name, group in groups.items() if name in ARVIZ}
    check_values(sum(array.size for group in groups.values() for array in group.variables.values()))
    result, notes = Groups(), list[str]()
    for path, group in groups.items():
        group = group.compute()
        variables = {name: _variable(str(name), v, notes) for name, v in group.variables.items()}
        coords = {name: variables.pop(name) for name in group.coords}
        result[path] = type(group)(variables, coords, group.attrs)
    result.notes = notes
    return result


def _variable(name: str, variable: Any, notes: list[str]) -> Any:
    import xarray as xr

    variable = variable.to_base_variable()
    if variable.dtype.kind not in "fiu":
        return variable
    if variable.dims != (name,) and (invalid := _invalid(variable)).any():
        notes.append(
            f"Read {counted(invalid.sum(), 'value')} of {name} as missing: unwritten or out of range."
        )
        variable = variable.copy(data=np.where(invalid, np.nan, variable.values))
    if " since " not in str(variable.attrs.get("units", "")):
        return variable
    try:
        # xarray warns when it needs cftime, as for the calendar 360_day or the year 1.
        with warnings.catch_warnings(action="ignore"):
            return xr.coders.CFDatetimeCoder().decode(variable, name).load()
    except (ValueError, OverflowError):
        notes.append(f"{name} stays in numbers, as its unit is not a fixed time: {variable.attrs['units']}.")
        return variable


def _invalid(variable: Any) -> Any:
    """xarray applies `_FillValue` and `missing_value`, but not the default fill value or the valid range."""
    attrs, encoding, values = variable.attrs, variable.encoding, variable.values
    stored = np.dtype(encoding.get("dtype", values.dtype))
    scale, offset = encoding.get("scale_factor", 1), encoding.get("add_offset", 0)
    # The conventions state both in the stored type, before scaling.
    packed = (
        np.rint((values - offset) / scale) if stored.kind in "iu" and (scale, offset) != (1, 0) else values
    )
    invalid = np.asarray(np.abs(values) >= _FLOAT_FILL * (1 - 1e-6)) & np.isfinite(values)
    if encoding.get("_FillValue") is None and "_Unsigned" not in encoding and stored.str[1:] in _FILL:
        invalid |= packed == _FILL[stored.str[1:]]
    outside, both = np.zeros(values.shape, bool), np.ravel(attrs.get("valid_range", []))
    low, high = both if len(both) == 2 else (attrs.get("valid_min"), attrs.get("valid_max"))
    for limit, beyond in (low, np.less), (high, np.greater):
        if (limit := np.asarray(limit)).dtype.kind in "fiu" and limit.size == 1:
            if limit.dtype.kind == "i" and str(encoding.get("_Unsigned")).lower() == "true":
                limit = limit.astype(f"u{stored.itemsize}")
            outside |= beyond(values if limit.dtype.kind == "f" else packed, limit.item())
    # xarray keeps the range through arithmetic, which drops the encoding. Flags are a few distinct values.
    distinct = len(np.unique(values[outside]))
    stale = distinct > (5 if "dtype" in encoding else 1) and outside.mean() > 0.01 * ("dtype" in encoding)
    return invalid | (outside & (not stale))
