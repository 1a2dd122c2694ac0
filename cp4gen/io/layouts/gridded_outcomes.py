"""Outcomes in a dataset: the variables that hold them, and their values at the forecasts' coordinates."""

import re
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.core import names
from cp4gen.core.arrays import Floats, as_floats
from cp4gen.core.errors import InputError, question
from cp4gen.core.words import counted
from cp4gen.io.files.choosing import some
from cp4gen.io.layouts.coordinates import as_columns, conventions_of, described
from cp4gen.io.layouts.join import with_outcomes
from cp4gen.io.layouts.layout import Cases, Layout, which_outcome
from cp4gen.io.layouts.table import Table

# What ArviZ, xarray and HDF5 call a dimension without a name.
_UNNAMED = re.compile(r"(?:.*_|phony_)?dim_\d+")


def measured(variables: dict[str, Any]) -> list[str]:
    """The variables that could be outcomes."""
    numeric = [name for name, array in variables.items() if array.dims and array.dtype.kind in "biuf"]
    return [name for name in numeric if not name.endswith(("_bnds", "_bounds"))]


def outcome_variables(
    members: list[str], stems: list[str], known: dict[str, Any], *, required: bool
) -> list[str]:
    numeric = [name for name in measured(known) if "constant_data/" not in name and not names.is_run(name)]
    found = [
        [name for name in numeric if name.split("/")[-1] == member.split("/")[-1]]
        or names.outcomes_for(stem, numeric, alone=len(members) == 1)
        or [name for name in numeric if name.startswith("observed_data/") and len(members) == 1]
        or (numeric if required and len(members) == 1 else [])
        for member, stem in zip(members, stems, strict=True)
    ]
    if all(len(options) == 1 for options in found):
        return [options[0] for options in found]
    if required or any(found):
        what = f"variable is the outcome of {some(members)}"
        raise which_outcome(what, numeric, one=len(members) == 1, optional=not required)
    return []


def at_coordinates(
    outcome: Any, template: Any, layout: Layout, file: str, notes: list[str], *, beside: bool
) -> tuple[Floats, Any]:
    """The outcome at each point of the template, with NaN where it has none, and the keys that were used.

    `beside` says that both are in one file.
    """
    single = [d for d, size in outcome.sizes.items() if size == 1 and outcome[d].dtype.kind in "iuf"]
    outcome = _renamed(outcome.squeeze([d for d in single if d not in template.dims], drop=True), template)
    same = set(outcome.dims) == set(template.dims) and all(
        outcome[d].variable.equals(template[d].variable) for d in outcome.dims
    )
    if layout.on is None and same and (beside or not template.coords):
        return as_floats(outcome.variable.transpose(*template.dims).values, "outcomes"), None
    ours, theirs = described(template), described(outcome)
    for dim in map(str, outcome.dims):
        if any(dim in coord.dims and name in template.coords for name, coord in outcome.coords.items()):
            if dim not in outcome.coords:
                del theirs[dim]  # a station's name says more than its position
        elif dim in ours:
            if template.sizes.get(dim, size := outcome.sizes[dim]) != size:
                raise InputError(
                    f"The outcome {outcome.name} has {counted(size, 'value')} along {dim}, and the forecasts "
                    f"have {template.sizes[dim]:,}. Give both one size, or coordinates."
                )
            ours[dim], theirs[dim] = (a.drop_vars(dim, errors="ignore")[dim] for a in (template, outcome))
    second = table_of({str(outcome.name): outcome}, theirs, layout, file, notes)
    columns = as_columns(ours, template.sizes, layout, notes)
    empty = np.empty((len(columns), 0, 1))
    points = Cases(empty, None, [""], layout, columns, conventions=conventions_of(template))
    found = with_outcomes(points, second, Layout(on=layout.on, outcome=str(outcome.name)))
    return np.asarray(found.observations), found.layout.on


def table_of(
    variables: dict[str, Any], coordinates: dict[str, Any], layout: Layout, file: str, notes: list[str]
) -> Table:
    """Variables on one grid as a table, so that they are joined as any other outcomes are."""
    first = next(iter(variables.values()))
    if any(set(array.dims) != set(first.dims) for array in variables.values()):
        raise question(f"The outcomes {some(variables)} differ in their dimensions.", "Choose", "outcome")
    # A single number, such as the height of a station, describes the file and not a case.
    coordinates = {name: c for name, c in coordinates.items() if c.dims or c.dtype.kind in "MOU"}
    frame = as_columns(coordinates, first.sizes, layout, notes)
    for name, array in variables.items():
        frame[name] = as_floats(array.transpose(*first.dims).values, "outcomes").ravel()
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    units = {name: unit_of(array) for name, array in variables.items()}
    return Table(frame, file, layout, notes, outcomes=units)


def unit_of(array: Any) -> str:
    return str(array.attrs.get("units", ""))


def _renamed(outcome: Any, template: Any) -> Any:
    """Dimensions that only count, such as y_dim_0, pair up by their order if their sizes agree."""
    theirs, ours = (
        [d for d in a.dims if d not in b.dims or _UNNAMED.fullmatch(str(d))]
        for a, b in ((outcome, template), (template, outcome))
    )
    sizes = [outcome.sizes[dim] for dim in theirs], [template.sizes[dim] for dim in ours]
    bare = [
        all(_UNNAMED.fullmatch(str(d)) or not any(d in c.dims for c in a.coords.values()) for d in dims)
        for a, dims in ((outcome, theirs), (template, ours))
    ]
    if theirs == ours or sizes[0] != sizes[1] or not any(bare):
        return outcome
    outcome = outcome.drop_vars(theirs, errors="ignore").rename(dict(zip(theirs, ours, strict=True)))
    return outcome.assign_coords({dim: template[dim] for dim in ours if dim in template.coords})
