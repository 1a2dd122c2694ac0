"""A dataset's coordinates as columns, with what the CF conventions say of them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.core import names
from cp4gen.core.lead import UNITS
from cp4gen.io.files.frames import as_text, is_text, levels, relabelled
from cp4gen.io.layouts import dates
from cp4gen.io.layouts.layout import Conventions, Layout

_ROLES = {"forecast_reference_time": "start", "forecast_period": "lead"}


def conventions_of(array: Any) -> Conventions:
    standard = {str(name): str(coord.attrs.get("standard_name")) for name, coord in array.coords.items()}
    # Alone, `time` is also what people call the start. Beside a start, it is the valid time.
    known = _ROLES | ({"time": "valid"} if "forecast_reference_time" in standard.values() else {})
    roles = {name: known[role] for name, role in standard.items() if role in known}
    leads = [name for name in standard if roles.get(name) == "lead" or names.has(name, names.LEAD)]
    stated = {name: str(array[name].attrs.get("units")).lower() for name in leads}
    units = {name: UNITS[unit] for name, unit in stated.items() if unit in UNITS}
    firsts = [coord.values.flat[0] for coord in array.coords.values() if coord.dtype == object and coord.size]
    return Conventions(
        roles, units, next(filter(None, (getattr(first, "calendar", "") for first in firsts)), "")
    )


def described(array: Any) -> dict[str, Any]:
    """Every coordinate, and the position along a dimension that has none."""
    return {str(dim): array[dim] for dim in array.dims} | {str(name): c for name, c in array.coords.items()}


def as_columns(
    arrays: Mapping[str, Any], sizes: Mapping[str, int], layout: Layout, notes: list[str]
) -> pd.DataFrame:
    """A row for each point of the grid `sizes`. Values are typed before they are repeated."""
    columns = {}
    for name, array in arrays.items():
        position = array.variable.to_base_variable().copy(data=np.arange(array.size).reshape(array.shape))
        column = _column(name, array.values.ravel(), layout, notes)
        columns[name] = column.array.take(position.set_dims(dict(sizes)).values.ravel())
    return pd.DataFrame(columns, pd.RangeIndex(math.prod(sizes.values())))


def level_names(array: Any, dim: str) -> list[str]:
    column = _column(dim, array[dim].values, Layout(), [])
    numbered = array[dim].dtype.kind in "biufm"
    return [
        f"{dim} {value}" if numbered else str(value)
        for value in (column if is_text(column) else array[dim].values.tolist())
    ]


def _column(name: str, values: Any, layout: Layout, notes: list[str]) -> "pd.Series[Any]":
    kind = values.dtype.kind
    if kind in "biuf" and not (kind != "f" and names.has(name, names.IDENTIFIER)):
        return pd.Series(values, dtype=float)
    if kind == "S":
        values = np.strings.decode(values, errors="replace")
    if kind == "O" and len(values) and hasattr(values[0], "calendar"):
        text = pd.Index([time.isoformat() for time in values], dtype="str")
        for ending in (":00", "T00:00"):
            text = text.str.removesuffix(ending) if np.all(text.str.endswith(ending)) else text
        return as_text(pd.Series(text))
    column = as_text(pd.Series(values))
    if dates.spelled_as_dates(levels(column), name):
        return relabelled(column, dates.iso_dates(levels(column), name, layout, notes))
    return column
