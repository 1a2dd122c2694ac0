"""The layout of named dimensions (NetCDF, ArviZ): some count the members, and the rest the cases."""

import math
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from cp4gen.core import names
from cp4gen.core.arrays import as_floats
from cp4gen.core.errors import InputError, Message, question
from cp4gen.core.quantiles import levels_in
from cp4gen.io.files.choosing import find, some
from cp4gen.io.files.limits import check_shape
from cp4gen.io.files.netcdf import Groups
from cp4gen.io.layouts.coordinates import as_columns, conventions_of, described, level_names
from cp4gen.io.layouts.gridded_outcomes import at_coordinates, measured, outcome_variables, table_of, unit_of
from cp4gen.io.layouts.layout import Cases, Layout, Wanted, listed, one_each, slots_of
from cp4gen.io.layouts.long_columns import surest
from cp4gen.io.layouts.table import Table
from cp4gen.io.layouts.units import check_units

_NOT_FORECASTS = "posterior/", "prior", "sample_stats/", "log_likelihood/", "warmup_", "unconstrained_"


def variables_of(groups: Groups) -> dict[str, Any]:
    """Every variable by its path, such as observed_data/y."""
    return {
        f"{path}/{name}".lstrip("/"): array for path, group in groups.items() for name, array in group.items()
    }


def outcomes_of(groups: Groups, layout: Layout, file: str, notes: list[str]) -> Table:
    """A dataset's outcomes for forecasts that are in a table."""
    variables = variables_of(groups)
    chosen = [find(name, variables, "variable") for name in listed(layout.outcome)]
    if not (chosen := chosen or measured(variables)):
        raise InputError(f"{file} has no variable of numbers. Give a file with the outcomes.")
    return table_of(
        {name: variables[name] for name in chosen}, described(variables[chosen[0]]), layout, file, notes
    )


def read_dimensions(
    groups: Groups, layout: Layout, second: Groups | None, file: str, notes: list[str]
) -> Cases:
    """`second` has the outcomes, if they are in another dataset. `file` is the one that has them."""
    layout.refuse_unused(["axes"], "The dimensions have names")
    variables = variables_of(groups)
    members, ids = _members(variables, layout, notes)
    rest = [str(dim) for dim in variables[members[0]].dims if dim not in ids]
    axis = [find(name, rest, "dimension") for name in listed(layout.output_id)]
    if layout.output_id is None:
        axis = [dim for dim in rest if names.only(dim, names.OUTPUT_ID)]
    dims, first = [dim for dim in rest if dim not in axis], variables[members[0]]
    # One member of one variable: the points at which outcomes are wanted, with the outputs last.
    template = first.isel(dict.fromkeys(ids, 0), drop=True).transpose(*dims, *axis)
    stems = [names.without(name.split("/")[-1], names.FORECAST | names.MEMBER) for name in members]
    levels = [" ".join(parts) for parts in product(*(level_names(template, dim) for dim in axis))]
    outputs = [
        f"{(stem or name) if len(members) > 1 else ''} {level}".strip() or stem or "y"
        for (stem, name), level in product(zip(stems, members, strict=True), levels)
    ]
    kept, units = layout.kept(outputs), [unit_of(variables[name]) for name in members]
    n, size = (math.prod(first.sizes[dim] for dim in part) for part in (dims, ids))
    check_shape(n, size, len(kept))
    blocks = (as_floats(variables[v].transpose(*dims, *ids, *axis).values, "ensembles") for v in members)
    ensembles = np.dstack([block.reshape(n, size, -1) for block in blocks])[:, :, kept]

    beside = {
        name: array.isel(dict.fromkeys(ids, 0), True, "ignore") if _is_repeated(array, ids) else array
        for name, array in variables.items()
        if name not in members
    }
    # ArviZ keeps what goes with out-of-sample predictions apart from the training data.
    apart = ("observed_data/", "constant_data/") if members[0].startswith("predictions/") else "predictions"
    own = {name: array for name, array in beside.items() if not ("/" in name and name.startswith(apart))}
    known = variables_of(second) if second is not None else own if layout.outcome is None else beside
    outcome = [find(name, known, "variable") for name in listed(layout.outcome)]
    if layout.outcome is None:
        single = {name: a for name, a in known.items() if all(a.sizes.get(dim, 1) == 1 for dim in ids)}
        outcome = outcome_variables(members, stems, single, required=second is not None)
    one_each(outcome, members)
    check_units(zip(units, (unit_of(known[name]) for name in outcome), strict=False), notes)
    found = [at_coordinates(known[n], template, layout, file, notes, beside=not second) for n in outcome]

    case, used = template.isel(dict.fromkeys(axis, 0), drop=True), outcome if second is None else []
    extras = {k: v for k, v in own.items() if v.dims and v.sizes.items() <= case.sizes.items()}
    extras = {name: array for name, array in extras.items() if name not in used}
    if left_out := [name for name in beside if name not in (*extras, *used)]:
        notes.append(f"Left out the variables {some(left_out)}.")
    columns = described(case) | {name.split("/")[-1]: array for name, array in extras.items()}

    def wanted() -> Wanted:
        keys = as_columns(described(template), template.sizes, layout, notes)
        slot = np.tile(slots_of(kept, outputs).reshape(len(members), -1).T, (n, 1))
        level = np.tile(levels, n) if axis and len(members) == 1 else None
        return Wanted(keys, stems, np.repeat(np.arange(n), len(levels)), slot, level)

    labels = list(map(str, first[ids[0]].values)) if ids[0] in first.coords else []
    quantiles = levels_in(labels, stated=True) if (levelled := names.has(ids[0], names.QUANTILE)) else None
    if levelled and quantiles is None:
        raise InputError(f"{ids[0]} does not state its levels. Give it a coordinate between 0 and 1.")
    on = found[-1][1] if found else None
    y = np.hstack([values.reshape(n, -1) for values, _ in found])[:, kept] if found else None
    layout = replace(layout, members=members, member_id=ids, output_id=axis, outcome=outcome, on=on)
    table, stated = as_columns(columns, case.sizes, layout, notes), conventions_of(template)
    return Cases(ensembles, y, [outputs[j] for j in kept], layout, table, units, wanted, stated, quantiles)


def _members(variables: dict[str, Any], layout: Layout, notes: list[str]) -> tuple[list[str], list[str]]:
    """The variables of the values, and the dimensions that count their members."""
    dims = {str(dim): array for array in variables.values() for dim in array.dims}
    ids = [find(name, dims, "dimension") for name in listed(layout.member_id)]
    ids = ids or [dim for dim, a in dims.items() if a[dim].attrs.get("standard_name") == "realization"]
    ids = ids or surest([dim for dim in dims if names.only(dim, names.MEMBER_ID)])
    ids = ids or [dim for dim in dims if names.only(dim, names.QUANTILE)]
    members = [find(name, variables, "variable") for name in listed(layout.members)]
    members = members or _forecasts(variables, ids)
    among = [str(dim) for dim in variables[members[0]].dims] if members else list(dims)
    if not members or not (ids := [dim for dim in ids if dim in among]):
        cause = f"It is not evident which dimension counts the members: {some(among) or 'none'}."
        raise question(cause, "Name it", "member_id", {dim: dim for dim in among[:8]})
    if any(dict(variables[name].sizes) != dict(variables[members[0]].sizes) for name in members):
        cause = f"The variables {some(members)} differ in their dimensions."
        raise question(cause, "Choose among them", "members", {name: name for name in members[:8]})
    if members[0].startswith("posterior_predictive/"):
        cause = (
            "posterior_predictive is in-sample: the model was fitted to these outcomes, so sets calibrated "
            "on them can be too small for new cases."
        )
        new = [name for name in variables if name.startswith("predictions/")]
        notes.append(Message.of(cause, "Read others", "members", {"predictions": new}) if new else cause)
    return members, ids


def _forecasts(variables: dict[str, Any], ids: list[str]) -> list[str]:
    found = [name for name, v in variables.items() if set(ids) & set(v.dims) and v.dtype.kind in "biuf"]
    if found and all(name.startswith(_NOT_FORECASTS) for name in found):
        raise InputError(
            "The file has no posterior_predictive group. Sample the posterior predictive and save it again."
        )
    found = [name for name in found if name.startswith("posterior_predictive/")] or found
    # A variable with the member dimensions alone, such as a weight, is not a forecast. Nor is an outcome
    # or a place that a conversion has repeated for each member.
    found = [name for name in found if set(variables[name].dims) - set(ids)] or found
    said = [n for n in found if names.has(n, names.OUTCOME | names.PLACE_OR_TIME) or names.declares_split(n)]
    return [name for name in found if not (name in said and _is_repeated(variables[name], ids))] or found


def _is_repeated(array: Any, ids: list[str]) -> bool:
    first = array.isel({dim: [0] for dim in ids if dim in array.dims}).values
    return first.size < array.size and bool(((array.values == first) | array.isnull().values).all())
