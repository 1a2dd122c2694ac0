"""The layout of named dimensions (NetCDF, ArviZ): some count the members, and the rest the cases."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from cp4gen._arrays import Floats, as_floats
from cp4gen.errors import InputError, Message, question
from cp4gen.files.choosing import find, some
from cp4gen.files.limits import check_shape
from cp4gen.files.netcdf import Groups
from cp4gen.layouts import names
from cp4gen.layouts.coordinates import as_columns, described, is_member, level_names, schema_of
from cp4gen.layouts.gridded_outcomes import at_coordinates, outcome_variables, table_of
from cp4gen.layouts.join import Outcomes, joined_outcomes
from cp4gen.layouts.layout import Cases, Layout, kept_outputs, listed, one_each
from cp4gen.layouts.long_columns import surest
from cp4gen.layouts.units import check_units

_NOT_FORECASTS = "posterior/", "prior", "sample_stats/", "log_likelihood/", "warmup_", "unconstrained_"


def variables_of(groups: Groups) -> dict[str, Any]:
    """Every variable by its path, such as observed_data/y."""
    return {
        f"{path}/{name}".lstrip("/"): array for path, group in groups.items() for name, array in group.items()
    }


def outcomes_of(groups: Groups, layout: Layout, file: str, notes: list[str]) -> Outcomes:
    """A dataset's outcomes for forecasts that are in a table."""
    variables = variables_of(groups)
    chosen = [find(name, variables, "variable") for name in listed(layout.outcome)]
    numeric = [name for name, array in variables.items() if array.dims and array.dtype.kind in "biuf"]
    if not (chosen := chosen or [name for name in numeric if not name.endswith(("_bnds", "_bounds"))]):
        raise InputError(f"{file} has no variable of numbers. Give a file with the outcomes.")
    return table_of(
        {name: variables[name] for name in chosen}, described(variables[chosen[0]]), layout, file, notes
    )


def read_dimensions(
    groups: Groups,
    layout: Layout,
    second: Groups | Outcomes | None,
    notes: list[str],
    *,
    seek_outcome: bool,
    outcome_file: str,
) -> Cases:
    """`second` has the outcomes. Without it, `seek_outcome` says whether they are in this file."""
    variables = variables_of(groups)
    members, ids = _members(variables, layout, notes)
    first = variables[members[0]]
    rest = [str(dim) for dim in first.dims if dim not in ids]
    axis = [find(name, rest, "dimension") for name in listed(layout.output_id)]
    if layout.output_id is None:
        axis = [dim for dim in rest if names.only(dim, names.OUTPUT_ID)]
    case_dims = [dim for dim in rest if dim not in axis]
    template = first.isel(dict.fromkeys(ids, 0), drop=True).transpose(*case_dims, *axis)
    n, count = (math.prod(first.sizes[dim] for dim in part) for part in (case_dims, ids))

    stems = [names.without(name.split("/")[-1], names.FORECAST | names.MEMBER) for name in members]
    levels = [""]
    for dim in axis:
        levels = [f"{level} {name}".strip() for level in levels for name in level_names(first, dim)]
    outputs = [
        f"{(stem or name) if len(members) > 1 else ''} {level}".strip() or stem or "y"
        for stem, name in zip(stems, members, strict=True)
        for level in levels
    ]
    kept = kept_outputs(outputs, layout)
    check_shape(n, count, len(kept))
    blocks = [
        as_floats(variables[name].transpose(*case_dims, *ids, *axis).values, "ensembles") for name in members
    ]
    ensembles = np.concatenate([block.reshape(n, count, len(levels)) for block in blocks], axis=2)

    # ArviZ keeps what goes with out-of-sample predictions apart from the training data.
    apart = (
        ("observed_data/", "constant_data/") if members[0].startswith("predictions/") else ("predictions",)
    )
    beside = {
        name: array.isel(dict.fromkeys(set(ids) & set(array.dims), 0), drop=True)
        if _is_repeated(array, ids)
        else array
        for name, array in variables.items()
        if name not in members
    }
    others = {name: array for name, array in beside.items() if not ("/" in name and name.startswith(apart))}
    observations: Floats | None = None
    outcome: list[str] = []
    on: dict[str, str] = {}
    if isinstance(second, Outcomes):
        ours = as_columns(described(template), template.sizes, layout.dayfirst, notes)
        of_row = np.tile(levels, n) if axis and len(members) == 1 else None
        cases = np.repeat(np.arange(n), len(levels))
        values, outcome, on = joined_outcomes(
            ours, second, stems, layout, of_row, cases=cases, schema=schema_of(template)
        )
        check_units(
            (
                (str(variables[m].attrs.get("units", "")), unit)
                for m, name in zip(members, outcome, strict=False)
                for unit in second.units_of(name)
            ),
            notes,
        )
        observations = values.reshape(n, len(levels), -1).transpose(0, 2, 1).reshape(n, -1)
    elif second is not None or seek_outcome:
        known = beside if second is None else variables_of(second)
        outcome = [find(name, known, "variable") for name in listed(layout.outcome)]
        if layout.outcome is None:
            possible = {
                name: array
                for name, array in (others if second is None else known).items()
                if not set(ids) & {dim for dim in array.dims if array.sizes[dim] > 1}
            }
            outcome = outcome_variables(members, stems, possible, required=second is not None)
        one_each(outcome, members)
        parts = []
        for member, name in zip(members, outcome, strict=False):
            check_units(
                [(str(variables[member].attrs.get("units", "")), str(known[name].attrs.get("units", "")))],
                notes,
            )
            values, on = at_coordinates(
                known[name], template, layout, outcome_file, notes, beside=second is None
            )
            parts.append(values.reshape(n, -1))
        observations = np.hstack(parts) if parts else None

    case = template.isel(dict.fromkeys(axis, 0), drop=True)
    others = {name: array for name, array in others.items() if second is not None or name not in outcome}
    extras = {
        name: array
        for name, array in others.items()
        if array.dims and all(case.sizes.get(dim) == size for dim, size in array.sizes.items())
    }
    if left_out := [name for name in beside if name not in extras and name not in outcome]:
        notes.append(f"Left out the variables {some(left_out)}.")
    columns = described(case) | {name.split("/")[-1]: array for name, array in extras.items()}
    return Cases(
        ensembles[:, :, kept],
        None if observations is None else observations[:, kept],
        [outputs[j] for j in kept],
        replace(layout, members=members, member_id=ids, output_id=axis, outcome=outcome, on=on or None),
        as_columns(columns, case.sizes, layout.dayfirst, notes),
    )


def _members(variables: dict[str, Any], layout: Layout, notes: list[str]) -> tuple[list[str], list[str]]:
    """The variables of the values, and the dimensions that count their members."""
    dims = {str(dim): array for array in variables.values() for dim in array.dims}
    ids = [find(name, dims, "dimension") for name in listed(layout.member_id)]
    ids = ids or [dim for dim, array in dims.items() if is_member(dim, array)]
    ids = ids or surest([dim for dim in dims if names.only(dim, names.MEMBER_ID)])
    members = [find(name, variables, "variable") for name in listed(layout.members)] or _forecasts(
        variables, ids
    )
    among = [str(dim) for dim in variables[members[0]].dims] if members else list(dims)
    if quantiles := [dim for dim in among if names.only(dim, names.QUANTILE) and dim not in ids]:
        raise InputError(
            f"Along {quantiles[0]} are quantiles, which are not members. Give a file of samples."
        )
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
        notes.append(
            Message.of(cause, "Read the predictions", "members", {"predictions": new}) if new else cause
        )
    return members, ids


def _forecasts(variables: dict[str, Any], ids: list[str]) -> list[str]:
    found = [
        name for name, array in variables.items() if set(ids) & set(array.dims) and array.dtype.kind in "biuf"
    ]
    if found and all(name.startswith(_NOT_FORECASTS) for name in found):
        raise InputError(
            "The file has no posterior_predictive group. Sample the posterior predictive and save it again."
        )
    found = [name for name in found if name.startswith("posterior_predictive/")] or found
    # A variable with the member dimensions alone, such as a weight, is not a forecast. Nor is an outcome
    # or a place that a conversion has repeated for each member.
    found = [name for name in found if set(variables[name].dims) - set(ids)] or found
    repeated = [
        n
        for n in found
        if names.has(n, names.OUTCOME | names.PLACE_OR_TIME) and _is_repeated(variables[n], ids)
    ]
    return [name for name in found if name not in repeated] or found


def _is_repeated(array: Any, ids: list[str]) -> bool:
    first = array.isel({dim: [0] for dim in ids if dim in array.dims}).values
    return (
        array.dtype.kind in "biuf"
        and first.size < array.size
        and bool(((array.values == first) | np.isnan(array.values)).all())
    )
