"""The layout of named dimensions (NetCDF): some count the members, and the rest the cases."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cp4gen._arrays import Floats, as_floats
from cp4gen.errors import InputError
from cp4gen.formats import names
from cp4gen.formats.dates import iso_dates
from cp4gen.formats.layout import AmbiguousError, Cases, Layout, find, kept_outputs, listed, one_each, some
from cp4gen.formats.limits import check_shape
from cp4gen.formats.netcdf import Groups


def variables_of(groups: Groups) -> dict[str, Any]:
    """Every variable by its path, such as observed_data/y."""
    return {
        f"{path}/{name}".lstrip("/"): array for path, group in groups.items() for name, array in group.items()
    }


def read_dimensions(
    groups: Groups, layout: Layout, second: Groups | None, notes: list[str], *, seek_outcome: bool
) -> Cases:
    """`second` is a file of outcomes. Without it, `seek_outcome` says whether they are in this file."""
    variables = variables_of(groups)
    dims = list(dict.fromkeys(str(dim) for array in variables.values() for dim in array.dims))
    ids = [find(name, dims, "dimension") for name in listed(layout.member_id)] or [
        dim for dim in dims if names.only(dim, names.MEMBER_ID)
    ]
    members = [find(name, variables, "variable") for name in listed(layout.members)] or _members(
        variables, ids
    )
    if not members or not (ids := [dim for dim in ids if dim in variables[members[0]].dims]):
        raise AmbiguousError(
            f"It is not evident which dimension counts the members: {some(dims) or 'none'}. "
            "Name it with `member_id`.",
            "member_id",
        )
    first = variables[members[0]]
    if any(dict(variables[name].sizes) != dict(first.sizes) for name in members):
        raise AmbiguousError(
            f"The variables {some(members)} differ in their dimensions. Choose among them with `members`.",
            "members",
        )
    rest = [str(dim) for dim in first.dims if dim not in ids]
    axis = (
        [dim for dim in rest if names.only(dim, names.OUTPUT_ID)]
        if layout.output_id is None
        else [find(name, rest, "dimension") for name in listed(layout.output_id)]
    )
    case_dims = [dim for dim in rest if dim not in axis]
    template = first.isel(dict.fromkeys(ids, 0), drop=True).transpose(*case_dims, *axis)
    n, count = (math.prod(first.sizes[dim] for dim in part) for part in (case_dims, ids))

    stems = [names.without(name.split("/")[-1], names.FORECAST | names.MEMBER) for name in members]
    levels = [""]
    for dim in axis:
        levels = [
            f"{level} {value if isinstance(value, str) else f'{dim} {value}'}".strip()
            for level in levels
            for value in _decoded(first[dim].values).tolist()
        ]
    outputs = [
        f"{(stem or name) * (len(members) > 1)} {level}".strip() or stem or "y"
        for stem, name in zip(stems, members, strict=True)
        for level in levels
    ]
    kept = kept_outputs(outputs, layout)
    check_shape(n, count, len(kept))
    blocks = [
        as_floats(variables[name].transpose(*case_dims, *ids, *axis).values, "ensembles") for name in members
    ]
    ensembles = np.concatenate([block.reshape(n, count, len(levels)) for block in blocks], axis=2)

    known = (
        variables_of(second)
        if second is not None
        else {name: array for name, array in variables.items() if name not in members and seek_outcome}
    )
    if layout.outcome is None:
        outcome = _outcomes(
            members,
            stems,
            {name: array for name, array in known.items() if array.dims and set(array.dims) <= set(rest)},
            required=second is not None,
        )
    else:
        outcome = [find(name, known, "variable") for name in listed(layout.outcome) if known]
    one_each(outcome, members)
    observations = (
        np.hstack([_aligned(known[name], template).reshape(n, -1) for name in outcome])[:, kept]
        if outcome
        else None
    )

    cases = template.isel(dict.fromkeys(axis, 0), drop=True)
    others = {
        name: array
        for name, array in variables.items()
        if name not in members and (second is not None or name not in outcome)
    }
    extras = {
        name: array
        for name, array in others.items()
        if array.dims and all(cases.sizes.get(dim) == size for dim, size in array.sizes.items())
    }
    if left_out := [name for name in others if name not in extras]:
        notes.append(f"Left out the variables {some(left_out)}.")
    described = {dim: cases[dim] for dim in case_dims} | {
        str(name): array for name, array in cases.coords.items()
    }
    described |= {name.split("/")[-1]: array for name, array in extras.items()}
    columns = {
        name: _column(name, array.variable.set_dims(dict(cases.sizes)).values.ravel(), notes)
        for name, array in described.items()
    }
    used = replace(layout, members=members, member_id=ids, output_id=axis, outcome=outcome)
    return Cases(
        ensembles[:, :, kept],
        observations,
        [outputs[j] for j in kept],
        used,
        pd.DataFrame(columns, index=pd.RangeIndex(n)),
    )


def _members(variables: dict[str, Any], ids: list[str]) -> list[str]:
    found = [
        name for name, array in variables.items() if set(ids) & set(array.dims) and array.dtype.kind in "biuf"
    ]
    if found and all(
        name.startswith(("posterior/", "prior", "sample_stats/", "log_likelihood/")) for name in found
    ):
        raise InputError(
            "The file has no posterior_predictive group. Sample the posterior predictive and save it again."
        )
    found = [name for name in found if name.startswith("posterior_predictive/")] or found
    # A variable with the member dimensions alone, such as a weight, is not a forecast.
    return [name for name in found if set(variables[name].dims) - set(ids)] or found


def _outcomes(members: list[str], stems: list[str], known: dict[str, Any], *, required: bool) -> list[str]:
    numeric = [
        name for name, array in known.items() if array.dtype.kind in "biuf" and "constant_data/" not in name
    ]
    found = [
        [name for name in numeric if name.split("/")[-1] == member.split("/")[-1]]
        or names.outcomes_for(stem, numeric, alone=len(members) == 1)
        or numeric * (required and len(members) == 1)
        for member, stem in zip(members, stems, strict=True)
    ]
    if all(len(options) == 1 for options in found):
        return [options[0] for options in found]
    if required or any(found):
        raise AmbiguousError(
            f"It is not evident which variable is the outcome of {some(members)}; those that "
            f"fit are: {some(numeric) or 'none'}. Name it with `outcome`.",
            "outcome",
        )
    return []


def _aligned(outcome: Any, template: Any) -> Floats:
    """The outcome at each of the template's coordinates, and NaN where it has none."""
    try:
        aligned = outcome.reindex_like(template).variable.set_dims(dict(template.sizes))
    except ValueError as error:
        raise InputError(
            f"The outcome {outcome.name} has dimensions {dict(outcome.sizes)}, which do not match the "
            f"forecasts' {dict(template.sizes)}. Give both the same dimensions, with distinct coordinates."
        ) from error
    return as_floats(aligned.values, "outcomes")


def _decoded(values: np.ndarray) -> np.ndarray:
    return np.strings.decode(values, errors="replace") if values.dtype.kind == "S" else values


def _column(name: str, values: np.ndarray, notes: list[str]) -> "pd.Series[Any]":
    if values.dtype.kind in "biuf" and not (values.dtype.kind != "f" and names.has(name, names.IDENTIFIER)):
        return pd.Series(values, dtype=float)
    return iso_dates(pd.Series(_decoded(values)).astype("str").fillna(""), name, None, notes)
