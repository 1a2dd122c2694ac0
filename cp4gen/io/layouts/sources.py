"""One file or several, opened and joined end to end: a hub publishes a file a week."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from cp4gen.core import names
from cp4gen.core.errors import InputError, naming
from cp4gen.core.words import counted
from cp4gen.io.files import opening
from cp4gen.io.files.choosing import some
from cp4gen.io.files.frames import NO_ROWS, Typed, as_text, is_text, rebuilt, relabelled
from cp4gen.io.files.limits import check_values
from cp4gen.io.files.netcdf import Groups
from cp4gen.io.files.numpy_files import Arrays
from cp4gen.io.files.opening import Source, Sources
from cp4gen.io.files.sheet import Sheet
from cp4gen.io.layouts.dimensions import variables_of
from cp4gen.io.layouts.gridded_outcomes import unit_of
from cp4gen.io.layouts.layout import Layout
from cp4gen.io.layouts.standards import is_hub
from cp4gen.io.layouts.table import Table
from cp4gen.io.layouts.transposed import upright

Opened = Table | Arrays | Groups


def opened(sources: Sources, layout: Layout, notes: list[str]) -> Opened:
    files = opening.each_file(sources)
    if len(files) == 1:
        return _one(*files[0], layout, notes)
    parts: dict[str, Any] = {}
    said: list[str] = []
    values = 0
    for name, source in files:
        parts[name] = part = _one(name, source, layout, said)
        with naming(name):
            if type(part) is not type(parts[files[0][0]]):
                raise InputError(f"The file is of another kind than {files[0][0]}. Give files of one kind.")
            check_values(values := values + _size(part))
    said = list(dict.fromkeys(said))
    notes += [f"Joined {counted(len(files), 'file')} end to end: {some(parts, 3)}.", *said[:10]]
    if len(said) > 10:
        notes.append(f"The files had {counted(len(said) - 10, 'more note')} on what was left out.")
    if isinstance(part, Table):
        return replace(_tables(parts), name=opening.name_of(sources), notes=notes)
    return _arrays(parts) if isinstance(part, Arrays) else _datasets(parts)


def _one(name: str, source: Source, layout: Layout, notes: list[str]) -> Opened:
    with naming(name):
        loaded = opening.load(source, layout.spelling)
        if not isinstance(loaded, Sheet | Typed):
            notes += getattr(loaded, "notes", [])
            return loaded
        typed = upright(loaded, layout)
        notes += typed.notes
        frame = rebuilt(typed.frame, _keys_in(name, typed.frame))
        table = Table(frame, name, layout, notes, typed.headed, typed.turned, typed.epoch, index=typed.index)
        if not len(table):
            raise InputError(NO_ROWS)
        if not table.numeric:
            raise InputError("The file holds no numbers. Choose one with ensembles written as plain numbers.")
        return table


def _keys_in(path: str, frame: pd.DataFrame) -> dict[str, Any]:
    """Columns that only the path has, in folders such as as_of=2025-01-04."""
    found = [(key, unquote(value)) for key, value in re.findall(r"([^/=]+)=([^/]*)/", path)]
    return {key: pd.Categorical([value]).repeat(len(frame)) for key, value in found if key not in frame}


def _size(part: Opened) -> int:
    if isinstance(part, Table):
        return part.frame.size
    arrays = part.values() if isinstance(part, Arrays) else variables_of(part).values()
    return sum(array.size for array in arrays)


def _tables(parts: dict[str, Table]) -> Table:
    """Columns pair up by name. A file may have fewer members than another, or lack the outcomes."""

    def kinds(table: Table) -> set[str]:
        return {re.sub(r"\d+", "", names.key(n)) for n in table.names if not names.has(n, names.OUTCOME)}

    (name, first), spelled = next(iter(parts.items())), dict[str, str]()
    frames = []
    for other, table in parts.items():
        if odd := kinds(table) ^ kinds(first):
            raise InputError(
                f"{name} and {other} do not have the same columns: only one has {some(sorted(odd))}. Give "
                "files of one layout together, and a file of outcomes on its own."
            )
        # A workbook's day numbers mean nothing without its epoch.
        own = {} if table.epoch == first.epoch else {n: table.column(n).array for n in table.names}
        titles = [spelled.setdefault(title.casefold(), title) for title in table.names]
        titles = titles if len(set(titles)) == len(titles) else table.names
        frames.append(rebuilt(table.frame, own).set_axis(titles, axis=1))
    lengths = [len(frame) for frame in frames]
    columns = list(dict.fromkeys(title for frame in frames for title in frame))
    check_values(sum(lengths), len(columns))
    index = np.concatenate([frame.index for frame in frames])
    frame = pd.DataFrame({title: _column(str(title), frames) for title in columns}).set_axis(index)
    source = pd.Categorical.from_codes(
        np.repeat(np.arange(len(parts)), lengths), pd.Index(parts, dtype="str")
    )
    # A hub names the model only in the file's name: <round>-<team>-<model>.csv.
    models = pd.Index(parts).str.extract(r"\d{4}-\d\d-\d\d-([^/]+?)(?:\.\w+)+$", expand=False)
    if is_hub(first) and not first.called("modelid") and models.nunique() > 1 and not models.hasnans:
        frame["model_id"] = relabelled(pd.Series(source), models).array
    return replace(first, frame=frame, source=pd.Series(source, index), index=None)


def _column(title: str, frames: list[pd.DataFrame]) -> Any:
    """A column can be numbers in one file and text in another, as the locations 10 and US are."""
    parts = [frame[title] if title in frame else pd.Series(np.nan, frame.index) for frame in frames]
    if all(part.dtype.kind in "fiu" for part in parts):
        return np.concatenate(parts)
    return pd.api.types.union_categoricals([part if is_text(part) else as_text(part) for part in parts])


def _arrays(parts: dict[str, Arrays]) -> Arrays:
    name, first = next(iter(parts.items()))
    shapes = {file: {key: array.shape[1:] for key, array in arrays.items()} for file, arrays in parts.items()}
    if odd := [file for file in parts if shapes[file] != shapes[name]]:
        raise InputError(
            f"{name} and {odd[0]} differ in their arrays' names or shapes. Give files that differ only in "
            "their cases together, and a file of outcomes on its own."
        )
    if len(first) == 1 and len({names.has(file, names.OUTCOME) for file in parts}) > 1:
        raise InputError(f"Some of {some(parts)} are named as outcomes. Give a file of outcomes on its own.")
    by_case = [key for key in first if first[key].ndim and not names.has(key, names.OUTPUT_NAMES)]
    return Arrays(first | {key: np.concatenate([each[key] for each in parts.values()]) for key in by_case})


def _datasets(parts: dict[str, Groups]) -> Groups:
    first = next(iter(parts.values()))
    try:
        return Groups(
            {path: _group([groups[path] for groups in parts.values()], list(parts)) for path in first}
        )
    except (KeyError, ValueError) as error:
        raise InputError(
            f"The files {some(parts)} do not fit end to end. Give files with the same variables and units, "
            "different times, places or members, and a file of outcomes on its own."
        ) from error


def _group(sets: list[Any], files: list[str]) -> Any:
    """Joined along the coordinates in which the files differ: a time, a place or the member."""
    import xarray as xr

    first, how = sets[0], dict[str, Any](data_vars="all", coords="different", compat="equals", join="outer")
    kinds = {frozenset((name, array.dims, unit_of(array)) for name, array in each.items()) for each in sets}
    if len(kinds) > 1:
        raise ValueError("other variables")
    axes = [name for name, coord in first.coords.items() if coord.dims in ((), (name,))]
    differing = [n for n in axes if not all(each[n].variable.equals(first[n].variable) for each in sets)]
    # The valid time follows from the others.
    along = [name for name in differing if not names.has(name, names.VALID)] or differing
    if not along:
        return xr.merge(sets, compat="equals", join="exact")
    if scalars := [name for name in along if not first[name].dims][1:]:
        sets = [each.expand_dims([along[0], *scalars]) for each in sets]
        joined = xr.combine_by_coords(sets, combine_attrs="override", **how)
    else:
        joined = xr.concat(sets, along[0], **how)
    if joined.indexes[along[0]].is_unique:
        return joined
    # Runs that start on different days overlap in their valid times, and each forecast is a case.
    runs = {each[along[0]].values.tobytes() for each in sets}
    if len(runs) < len(sets) or first[along[0]].dtype.kind not in "MO" or scalars:
        raise ValueError("the same cases twice")
    return joined.assign_coords(run=(along[0], np.repeat(files, [each[along[0]].size for each in sets])))
