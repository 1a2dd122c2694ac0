"""NetCDF 3 and 4, with groups such as ArviZ writes."""

import io
from typing import Any

from cp4gen.formats.layout import Layout
from cp4gen.formats.limits import check_values

# Of an ArviZ file only these are read: the posterior is often far larger, and is not a forecast.
ARVIZ = "posterior_predictive", "observed_data", "constant_data", "predictions", "predictions_constant_data"


class Groups(dict[str, Any]):
    """xarray datasets by the name of their group, which is "" for the root."""


def load(content: bytes, layout: Layout) -> Groups:
    import xarray as xr

    options: dict[str, Any] = {"create_default_indexes": False, "decode_timedelta": False}
    if content.startswith(b"CDF"):  # version 3, which has no groups
        opened = {"/": xr.open_dataset(io.BytesIO(content), engine="scipy", **options)}
    else:
        opened = xr.open_groups(io.BytesIO(content), engine="h5netcdf", phony_dims="sort", **options)
    try:
        groups = {path.strip("/"): group for path, group in opened.items() if group.variables}
        if {"posterior_predictive", "predictions"} & set(groups):
            groups = {name: group for name, group in groups.items() if name in ARVIZ}
        check_values(sum(array.size for group in groups.values() for array in group.variables.values()))
        return Groups({name: _indexed(group.load()) for name, group in groups.items()})
    finally:
        for group in opened.values():
            group.close()


def _indexed(group: Any) -> Any:
    return group.assign_coords({name: group[name].variable for name in group.dims if name in group.coords})
