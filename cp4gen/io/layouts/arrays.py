"""The layout of plain arrays, with outcomes beside them or in a second file."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cp4gen.core import names
from cp4gen.core.arrays import MAX_OUTPUTS, as_floats
from cp4gen.core.axes import USUAL, arranged, described, evident_axes, readings, roles_of
from cp4gen.core.errors import InputError, Message, question
from cp4gen.io.files.choosing import find, some
from cp4gen.io.files.frames import as_text
from cp4gen.io.files.limits import check_shape
from cp4gen.io.files.numpy_files import Arrays
from cp4gen.io.layouts.layout import Cases, Layout, listed, which_outcome


def read_arrays(arrays: Arrays, layout: Layout, outcomes: NDArray[Any] | None, notes: list[str]) -> Cases:
    """`outcomes` are those of a second file."""
    layout.refuse_unused(["member_id", "output_id"], "Arrays have no named axes")
    if layout.layout == "long":
        raise question("Arrays are never long.", "Say what each axis counts", "axes")
    members = [find(name, arrays, "array") for name in listed(layout.members)] or [_members(arrays)]
    if len(shapes := {arrays[name].shape for name in members}) > 1:
        raise InputError(f"The members have shape {some(shapes)}. Give one array, or one for each output.")
    parts = [as_floats(arrays[name], "ensembles") for name in members]
    values = np.stack(parts, axis=-1) if parts[1:] else parts[0]
    rest, outcome = Arrays((n, a) for n, a in arrays.items() if n not in members), listed(layout.outcome)
    if outcomes is None:
        outcome = _outcome(rest, values.shape) if layout.outcome is None else outcome
        outcomes = outcomes_in(rest, outcome) if outcome else None
    axes = layout.axes and " ".join([layout.axes, *["output"] * (len(members) > 1)])
    if not axes and layout.layout in ("transposed", "draws"):
        axes = " ".join(["member", "case", "output"][: values.ndim])
    known = None if outcomes is None else as_floats(outcomes, "outcomes")
    axis = roles_of(axes, values.shape).index("member") if axes else 1
    # Some models save the outcome once for each member.
    if known is not None and known.ndim == values.ndim > 2 and known.shape[axis] > 1:
        first: Any = known.take(0, axis)
        if first.shape == values.shape[:axis] + values.shape[axis + 1 :]:
            notes.append(f"The outcomes have shape {known.shape}; the first of each case's was taken.")
            known = first
    many = layout.outputs and values.shape[2:] > (MAX_OUTPUTS,)  # of which some are chosen
    axes = axes or (USUAL if many else evident_axes(values, known))
    if not (layout.axes or axes.startswith("case member")):
        cause = f"The axes were read as {axes}: {described(axes, values.shape)}."
        notes.append(Message.of(cause, "Change that", "axes"))
    ensembles, observations = arranged(values, known, axes)
    n, size, d = ensembles.shape

    outputs = members if len(members) == d > 1 else ["y"] if d == 1 else [f"y{j + 1}" for j in range(d)]
    columns: dict[str, Any] = {}
    levels = None
    for name, array in rest.items():
        kind = array.dtype.kind
        if name in outcome:
            continue
        if array.shape == (size,) and kind == "f" and names.only(name, names.LEVELS) and array.max() <= 1:
            levels = array.astype(float).round(7)
        elif array.shape == (d,) and kind in "US" and names.has(name, names.OUTPUT_NAMES):
            outputs = array.astype(str).tolist()
        elif array.shape == (n,) and kind in "USMbiuf":
            text = kind in "USM" or (kind != "f" and names.has(name, names.IDENTIFIER))
            columns[name] = as_text(pd.Series(array.astype(str))) if text else array.astype(float)
        elif array.shape[:-1] == (n,) and kind in "biuf" and names.has(name, names.INPUT):
            columns |= {f"{name}{j + 1}": column.astype(float) for j, column in enumerate(array.T)}
        else:
            notes.append(f"Left out the array {name}, of shape {array.shape}.")
    if levels is None and names.has(members[0], names.QUANTILE - {"q"}):
        raise InputError(f"The array {members[0]} holds quantiles. Save their levels beside it, as levels.")
    kept = layout.kept(outputs)
    check_shape(n, size, len(kept))
    used = replace(layout, members=members, outcome=outcome, axes=" ".join(axes.split()[: parts[0].ndim]))
    known, table = None if observations is None else observations[:, kept], pd.DataFrame(columns, range(n))
    return Cases(ensembles[:, :, kept], known, [outputs[j] for j in kept], used, table, levels=levels)


def outcomes_in(arrays: Arrays, stated: list[str]) -> NDArray[Any]:
    """The outcomes of a file: the arrays stated, its only array, or the one of a usual name."""
    chosen = [find(name, arrays, "array") for name in stated] or (
        list(arrays) if len(arrays) == 1 else _outcome(arrays, ())
    )
    if not chosen or len({arrays[name].shape for name in chosen}) > 1:
        cause = f"It is not evident which of the arrays {some(arrays)} hold the outcomes."
        raise question(cause, "Name those, of one shape,", "outcome", {name: name for name in arrays})
    return arrays[chosen[0]] if len(chosen) == 1 else np.stack([arrays[name] for name in chosen], axis=-1)


def _members(arrays: Arrays) -> str:
    possible = [name for name, array in arrays.items() if array.ndim > 1 and array.dtype.kind in "biuf"]
    rest = [name for name in possible if not names.has(name, names.OUTCOME)]
    said = [name for name in rest if names.has(name, names.MEMBER | names.FORECAST)]
    rest = said or [name for name in rest if not names.has(name, names.INPUT)] or possible
    deepest = [name for name in rest if arrays[name].ndim == max(arrays[other].ndim for other in rest)]
    if len(deepest) == 1:
        return deepest[0]
    shapes = some(f"{name} {array.shape}" for name, array in arrays.items()) or "none"
    cause = f"It is not evident which array holds the members: {shapes}."
    raise question(cause, "Name it", "members", {name: name for name in deepest})


def _outcome(arrays: Arrays, shape: tuple[int, ...]) -> list[str]:
    """An array that could be the outcomes, along any axes, is never passed over in silence."""
    numeric = [name for name, array in arrays.items() if array.dtype.kind in "biuf" and array.ndim]
    said = names.outcomes_for("", numeric, alone=True)
    others = names.INPUT | names.LEVELS | names.IDENTIFIER | names.PLACE_OR_TIME
    fitting = [n for n in numeric if readings(shape, arrays[n].shape) and not names.has(n, others)]
    fitting = [name for name in fitting if not names.declares_split(name)]
    if len(said) == 1 or not (said or fitting):
        return said
    if not said and len(fitting) == 1 and fitting[0].startswith(("arr_", "theta")):
        return fitting
    raise which_outcome("array holds the outcomes", said or fitting)
