"""`read`: from files, through their format and layout, to `Forecasts`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cp4gen.core.arrays import as_outcomes
from cp4gen.core.codes import noted
from cp4gen.core.errors import naming, question
from cp4gen.core.forecasts import Forecasts
from cp4gen.io.files.netcdf import Groups, is_xarray
from cp4gen.io.files.numbers import as_numbers
from cp4gen.io.files.numpy_files import Arrays
from cp4gen.io.files.opening import Sources, each_file, name_of
from cp4gen.io.layouts.arrays import outcomes_in, read_arrays
from cp4gen.io.layouts.dimensions import outcomes_of, read_dimensions
from cp4gen.io.layouts.draws import draws_in, read_draws
from cp4gen.io.layouts.finishing import finished, stacked
from cp4gen.io.layouts.join import with_indexes, with_outcomes
from cp4gen.io.layouts.layout import Cases, Layout, Names, listed
from cp4gen.io.layouts.long import read_long
from cp4gen.io.layouts.long_columns import is_long
from cp4gen.io.layouts.sources import Opened, opened
from cp4gen.io.layouts.table import Table
from cp4gen.io.layouts.units import refuse_other_units
from cp4gen.io.layouts.wide import read_wide


@dataclass(frozen=True)
class Reading:
    """The data, and the keywords as they were guessed or given."""

    data: Forecasts
    layout: Layout


def read(
    path: Sources,
    observations: "Sources | None" = None,
    missing: Sequence[float | str] | float | str = (),
    *,
    test: "Sources | None" = None,
    test_observations: "Sources | None" = None,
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
    lead: str | int | None = None,
    axes: str | None = None,
    not_missing: Sequence[float] | float = (),
    clock: str | None = None,
    pairing: str | None = None,
    where: Mapping[str, str] | None = None,
    log_scale: bool = False,
) -> Forecasts:
    """Read ensembles or quantiles from text, xlsx, Parquet, NumPy, HDF5 or NetCDF files, or from memory.

    An evident layout needs no keywords. Each keyword overrides a guess. The result's `notes` say what was
    read and what was left out. A file that can be read in more than one way raises an `InputError`, whose
    `choices` hold the keywords of each reading.

    Parameters
    ----------
    path : path, (name, bytes), frame, array, xarray object, list of these, or folder
        The forecasts. Several files are joined end to end.
    observations : as `path`, optional
        The outcomes, if they are not with the forecasts. They are joined on the forecasts' valid time and
        on the other columns that both have.
    missing : number, text or list of them
        Codes that stand for no value, such as -99. An unmistakable one is found without it.
    test, test_observations : as `path`, optional
        Separate test files. The label `split` then says calibration or test.
    layout : {"wide", "long", "transposed", "draws", "quantiles"}, optional
        A row for each case; a row for each member of each case; wide on its side; a row for each
        member and a column for each case; or a long table's quantiles, where it also has samples.
    members : str, list or dict, optional
        Wide and draws: a pattern for each output (* is any text, # a number), a list of one output's
        columns, or a dict from outputs to either. Otherwise the columns, arrays or variables of the values.
    outcome : str or list, optional
        The outcome's column, array or variable for each output; [] for none.
    member_id, output_id : str or list, optional
        The columns or dimensions that tell members, and outputs, apart; [] for none.
    outputs : str or list, optional
        The outputs to keep, in order.
    on : str, list or dict, optional
        The columns to join the outcomes on, or a dict from the forecasts' columns to the outcomes'. A key
        such as "start + lead in days" adds a lead to a date.
    sheet : str, optional
        A workbook's sheet.
    decimal : {".", ","}, optional
        The decimal mark.
    dayfirst : bool, optional
        Whether 01/02/2025 is 1 February.
    lead : str or int, optional
        How far ahead the forecasts look: the unit of a lead that shows none, such as "days"; a duration,
        such as "14 days"; or a number of steps between forecasts.
    axes : str, optional
        What each axis of an array counts, such as "member case output", or a table's rows and columns.
    not_missing : number or list of them
        Real values that look like codes.
    clock : {"utc", "local"}, optional
        Whether times with an offset are converted to UTC, or keep their clock time.
    pairing : str, optional
        The outcomes "as read", "reversed", shifted as in "2 later", or reordered as in "outputs 2 1".
    where : dict, optional
        The labels of the cases to keep, such as {"scale": "natural"}; {} for all.
    log_scale : bool
        Ask whatever tunes or calibrates on this data to work on log(1 + value), with sets that stop at 0.
        The data and its sets keep their own units.

    Examples
    --------
    >>> read(("rain.csv", b"day,rain_obs,rain_m1,rain_m2\\n2025-01-31,0.4,0,1.5\\n"))
    Forecasts(1 case, 2 members, outputs ['rain'])
    >>> import pandas as pd
    >>> table = pd.DataFrame({"site": list("aabb"), "member": [1, 2, 1, 2], "flow": [1.5, 2.5, 7.0, 8.0]})
    >>> read(table, pd.DataFrame({"site": ["b", "a"], "flow": [7.5, 2.0]})).observations.ravel()
    array([2. , 7.5])
    """
    return read_with_layout(**locals()).data


def read_with_layout(
    path: Sources,
    observations: "Sources | None" = None,
    *,
    test: "Sources | None" = None,
    test_observations: "Sources | None" = None,
    log_scale: bool = False,
    **keywords: Any,
) -> Reading:
    """As `read`, and also says how the first file was understood."""
    layout = Layout.of(keywords)
    given = [source for source in (path, observations, test, test_observations) if source is not None]
    if layout.sheet and not _has_workbook(given):
        layout.refuse_unused(["sheet"], "No file is a workbook")
    reading = _read(path, observations, layout)
    data = reading.data
    if test is not None:
        # One table of outcomes often serves both files, as it is joined on keys.
        if test_observations is None and reading.layout.on:
            test_observations = observations
        later = _read(test, test_observations, layout).data
        with naming(name_of(test)):
            data = stacked(data, later)
    elif test_observations is not None:
        raise question("There are test outcomes but no test forecasts.", "Give those too", "test")
    told = _told(layout, joined=observations is not None, log_scale=log_scale)
    data._reading = data.reading | noted(told, data.reading.get("missing", []))  # `_with` would check again
    return replace(reading, data=data)


def _told(layout: Layout, **flags: bool) -> dict[str, Any]:
    """The keywords that were given, as JSON holds them, with the numbers that `missing` stands for."""
    told = vars(layout) | flags | {"codes": layout.codes, "not_missing": as_numbers(layout.not_missing)}
    told = json.loads(json.dumps(told, default=lambda value: getattr(value, "tolist", value.__str__)()))
    optional = "missing", "not_missing", "codes", *flags
    return {name: value for name, value in told.items() if value or not (value is None or name in optional)}


def _has_workbook(sources: Any) -> bool:
    return any(".xls" in name_of(file).lower() for _, file in each_file(sources))


def _read(path: Sources, observations: "Sources | None", layout: Layout) -> Reading:
    notes: list[str] = []
    name, second = name_of(path), None
    other = name if observations is None else name_of(observations)
    first = opened(path, layout, notes)
    if observations is not None:
        sheet = layout.sheet if layout.sheet and (other == name or not _has_workbook(path)) else None
        second = opened(observations, replace(layout, layout="wide", sheet=sheet), notes)
    with naming(name):
        cases = _cases(first, second, layout, notes, other)
        if not cases.layout.on:
            layout.refuse_unused(["on"], "There are no outcomes to join by their columns")
        data = finished(cases, notes, joined=second is not None)
        refuse_other_units(data, stale=is_xarray(path) or is_xarray(observations))
        return Reading(data, cases.layout)


def _cases(first: Opened, second: Opened | None, layout: Layout, notes: list[str], file: str) -> Cases:
    """`second`, from the `file` of that name, has the outcomes."""
    if isinstance(first, Groups) and isinstance(second, Groups | None):
        return read_dimensions(first, layout, second, file, notes)
    if isinstance(first, Table) and isinstance(second, Table):
        first, second = with_indexes(first, second)
    with naming(file):
        array = outcomes_in(second, listed(layout.outcome)) if isinstance(second, Arrays) else None
        second = outcomes_of(second, layout, file, notes) if isinstance(second, Groups) else second
    table = second if isinstance(second, Table) else None
    own = replace(layout, on=None, outcome=layout.outcome if second is None else [])
    if isinstance(first, Groups):
        cases = read_dimensions(first, own, None, file, notes)
    elif isinstance(first, Arrays):
        cases = read_arrays(first, own if array is None else replace(layout, on=None), array, notes)
    elif axes := draws_in(first, layout, table):
        cases = read_draws(first, replace(own, axes=axes), table)
    else:
        stated = layout.member_id is not None or layout.output_id is not None
        guessed = layout.layout in (None, "quantiles") and not first.turned and (stated or is_long(first))
        cases = (read_long if layout.layout == "long" or guessed else read_wide)(first, own)
    if array is not None and cases.observations is None:
        cases.observations = as_outcomes(array, cases.ensembles.shape, allow_missing=True)
    return with_outcomes(cases, table, layout) if table is not None and cases.observations is None else cases
