"""`read`: from files, through their format and layout, to `Forecasts`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.errors import InputError
from cp4gen.forecasts import Forecasts
from cp4gen.formats import files
from cp4gen.formats.arrays import fitted_outcomes, outcomes_in, read_arrays
from cp4gen.formats.dimensions import read_dimensions, variables_of
from cp4gen.formats.files import Source
from cp4gen.formats.finishing import codes_of, finished, stacked
from cp4gen.formats.grid import Cells
from cp4gen.formats.join import joined_outcomes
from cp4gen.formats.layout import AmbiguousError, Cases, Layout, Names, listed
from cp4gen.formats.long import read_long
from cp4gen.formats.long_columns import is_long
from cp4gen.formats.netcdf import Groups
from cp4gen.formats.numpy_files import Arrays
from cp4gen.formats.table import Table, table_of
from cp4gen.formats.wide import read_wide


@dataclass(frozen=True)
class Reading:
    """The data, and the keywords as they were guessed or given."""

    data: Forecasts
    layout: Layout


@dataclass(frozen=True)
class Contents:
    """What a file holds, whatever its layout: what the keywords can name, and a first look."""

    kind: str  # table, arrays or dimensions
    names: list[str]
    numeric: list[str]
    dimensions: list[str]
    preview: pd.DataFrame


def read(
    path: Source,
    observations: Source | None = None,
    missing: Sequence[float | str] | float | str = (),
    *,
    test: Source | None = None,
    test_observations: Source | None = None,
    layout: str | None = None,
    members: Names | Mapping[str, Names] | None = None,
    outcome: Names | None = None,
    member_id: Names | None = None,
    output_id: Names | None = None,
    outputs: Names | None = None,
    on: Names | Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    log_scale: bool = False,
) -> Forecasts:
    """Read ensembles from delimited text, xlsx, Parquet, .npy, .npz or NetCDF.

    A file is a path or (name, bytes). Keywords override the guessed layout, and the result's `notes` say
    what was read and what was left out.

    observations: a second file, with the outcomes.
    missing: codes that stand for no value, such as -99.
    test, test_observations: separate test files; the label `split` then says calibration or test.
    layout: "wide", "long" or "transposed".
    members: wide, a pattern for each output (* is any text, # a number), a list of one output's columns, or
        a dict from outputs to either; otherwise the columns, arrays or variables that hold the values.
    outcome: the outcome's column, array or variable for each output; [] for none.
    member_id, output_id: the columns or dimensions that tell members, and outputs, apart; [] for none.
    outputs: the outputs to keep.
    on: the columns to join the outcomes on, or a dict from the forecasts' columns to the outcomes'.
    sheet, decimal, dayfirst: a workbook's sheet; "." or ","; whether 01/02/2025 is 1 February.
    log_scale: take log(1 + value) of members and outcomes.

    >>> read(("rain.csv", b"day,rain_obs,rain_m1,rain_m2\\n2025-01-31,0.4,0,1.5\\n"))
    Forecasts(1 cases, 2 members, outputs ['rain'])
    """
    return read_with_layout(**locals()).data


def read_with_layout(
    path: Source,
    observations: Source | None = None,
    *,
    test: Source | None = None,
    test_observations: Source | None = None,
    log_scale: bool = False,
    **keywords: Any,
) -> Reading:
    """As `read`, and also says how the first file was understood."""
    layout = _layout(keywords)
    reading = _read(path, observations, layout)
    data = reading.data
    if test is not None:
        # One table of outcomes often serves both files, as it is joined on keys.
        shared = observations if reading.layout.on else None
        later = _read(test, test_observations or shared, layout).data
        with _naming(test):
            data = stacked(data, later)
    elif test_observations is not None:
        raise InputError("There are test outcomes but no test forecasts. Give `test` too.")
    return replace(reading, data=data.log1p() if log_scale else data)


def read_to_predict(path: Source, **keywords: Any) -> Forecasts:
    """As `read`, but sets need no outcomes, so one that is not evident is not asked for."""
    try:
        return read(path, **keywords)
    except AmbiguousError as error:
        if error.keyword != "outcome" or keywords.get("observations"):
            raise
        keywords["outcome"] = []
        return read(path, **keywords)


def read_table(path: Source, **keywords: Any) -> pd.DataFrame:
    """A plain table of numeric and text columns. Takes `missing`, `sheet`, `decimal` and `dayfirst`."""
    layout = replace(_layout(keywords), layout="wide")
    with _naming(path):
        table = _opened(path, layout, [])
        if not isinstance(table, Table):
            raise InputError("The file is not a table. Give delimited text, xlsx or Parquet.")
        columns = table.columns(table.names)
    return columns.mask(columns.isin(codes_of(layout)))


def contents(path: Source, **keywords: Any) -> Contents:
    """Open a file without looking for members, so that a person can say where they are."""
    with _naming(path):
        opened = _opened(path, _layout(keywords), [])
    if isinstance(opened, Table):
        top = opened.rows(slice(8))
        preview = pd.DataFrame({name: top.text(name) for name in top.names[:60]})
        return Contents("table", opened.names, opened.numeric, [], preview)
    arrays = opened if isinstance(opened, Arrays) else variables_of(opened)
    numeric = [name for name, array in arrays.items() if array.dtype.kind in "biuf"]
    dimensions = list(
        dict.fromkeys(str(dim) for array in arrays.values() for dim in getattr(array, "dims", ()))
    )
    shapes = [str(dict(getattr(array, "sizes", {})) or array.shape) for array in arrays.values()]
    preview = pd.DataFrame({"name": list(arrays), "shape": shapes})
    return Contents(
        "arrays" if isinstance(opened, Arrays) else "dimensions", list(arrays), numeric, dimensions, preview
    )


def _layout(keywords: dict[str, Any]) -> Layout:
    if unknown := set(keywords) - {field.name for field in fields(Layout)}:
        raise InputError(f"`{min(unknown)}` is not a keyword of read.")
    missing = keywords.get("missing")
    codes = () if missing is None else (missing,) if np.isscalar(missing) else tuple(missing)
    return replace(Layout(**keywords), missing=codes)


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    """Start each refusal with the name of the file, as up to four are read together."""
    name = files.name_of(source)
    try:
        yield
    except InputError as error:
        error.args = (f"{name}: {error}",)
        raise


def _opened(source: Source, layout: Layout, notes: list[str]) -> Table | Arrays | Groups:
    loaded = files.load(source, layout)
    return table_of(loaded, layout, notes) if isinstance(loaded, Cells) else loaded


def _read(path: Source, observations: Source | None, layout: Layout) -> Reading:
    notes: list[str] = []
    with _naming(path):
        first = _opened(path, layout, notes)
    second = None
    if observations is not None:
        with _naming(observations):
            same_book = files.name_of(observations) == files.name_of(path)
            second = _opened(
                observations, replace(layout, layout="wide", sheet=layout.sheet if same_book else None), notes
            )
    with _naming(path):
        cases = _cases(first, second, layout, notes)
        return Reading(finished(cases, notes), cases.layout)


def _cases(
    first: Table | Arrays | Groups, second: Table | Arrays | Groups | None, layout: Layout, notes: list[str]
) -> Cases:
    if isinstance(second, Groups) and not isinstance(first, Groups):
        raise InputError(
            "Outcomes in NetCDF need forecasts in NetCDF. Give the outcomes as a table or an array."
        )
    array = outcomes_in(second, listed(layout.outcome)) if isinstance(second, Arrays) else None
    alone = second is None
    if isinstance(first, Table):
        stated_long = layout.member_id is not None or layout.output_id is not None
        long = layout.layout == "long" or (
            layout.layout is None and not first.turned and (stated_long or is_long(first))
        )
        cases = (read_long if long else read_wide)(
            first, layout, second if isinstance(second, Table) else None, seek_outcome=alone
        )
    elif isinstance(first, Arrays):
        cases = read_arrays(
            first, replace(layout, outcome=[]) if isinstance(second, Table) else layout, array, notes
        )
    else:
        cases = read_dimensions(
            first, layout, second if isinstance(second, Groups) else None, notes, seek_outcome=alone
        )
    if cases.observations is None and array is not None:
        cases.observations = fitted_outcomes(array, cases.ensembles.shape, notes)
    elif cases.observations is None and isinstance(second, Table):
        cases.observations, outcome, on = joined_outcomes(cases.columns, second, cases.outputs, layout)
        cases.layout = replace(cases.layout, outcome=outcome, on=on)
    return cases
