"""Outcomes that come alone, joined to the forecasts that an online state keeps."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.calibrate.online import OnlinePredictor
from cp4gen.core import names
from cp4gen.core.arrays import Floats
from cp4gen.core.codes import cleared, noted
from cp4gen.core.errors import InputError, naming, question
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.lead import Lead, lead_in
from cp4gen.core.times import hours_of
from cp4gen.io.files.frames import as_text
from cp4gen.io.files.netcdf import Groups
from cp4gen.io.files.numbers import as_numbers
from cp4gen.io.files.opening import Sources, name_of
from cp4gen.io.layouts import dates
from cp4gen.io.layouts.dimensions import outcomes_of
from cp4gen.io.layouts.join import with_outcomes
from cp4gen.io.layouts.layout import Cases, Conventions, Layout, Wanted, listed
from cp4gen.io.layouts.sources import opened
from cp4gen.io.layouts.table import Table

# The keywords of `read` that can be about a file of outcomes.
KEYWORDS = "missing", "not_missing", "outcome", "on", "sheet", "decimal", "dayfirst", "clock"
_MONTH = 730.5  # hours


def read_outcomes(
    path: Sources, state: OnlinePredictor, cases: Forecasts | None = None, **keywords: Any
) -> Forecasts:
    """The forecasts that an online state keeps, with a file's outcomes: give them to its `update`.

    The file has outcomes by the date that they were observed, as in a hub's target data, or by the forecasts'
    date with a column for each output. Rows that match no kept forecast, and none of the further `cases`,
    are left out. The keywords are `missing`, `outcome`, `on`, `sheet`, `decimal` and `dayfirst`, as for
    `read`; by default, those that the calibration's own outcomes were read with.

    Examples
    --------
    >>> import cp4gen
    >>> days = pd.DataFrame({"date": ["2025-01-01", "2025-01-02"]})
    >>> forecasts = Forecasts([[1, 2], [3, 4]], [2, np.nan], labels=days)
    >>> state = cp4gen.OnlineConformal(cp4gen.PCP()).conformalize(forecasts)
    >>> state.update(read_outcomes(pd.DataFrame({"date": ["2025-01-02"], "obs": [7]}), state)).record.scores
    array([0., 3.])
    """
    told, kept, notes = state.schema.told, state.waiting(cases), list[str]()
    remembered = "dayfirst", "lead", "clock", *(("outcome", "on") if told.get("joined") else ())
    codes = list(dict.fromkeys([*told.get("missing", []), *Layout.of(keywords).missing]))
    layout = Layout.of({name: told.get(name) for name in remembered} | keywords | {"missing": codes})
    found, file = opened(path, replace(layout, layout="wide"), notes), name_of(path)
    with naming(file):
        if not isinstance(found, Table | Groups):
            raise InputError(
                "An array does not say which cases its outcomes are of. Give a table with dates."
            )
        table = found if isinstance(found, Table) else outcomes_of(found, layout, file, notes)
        columns = kept.features.assign(**{str(name): as_text(label) for name, label in kept.labels.items()})
        units = Conventions(units=dict(state.pending.units))
        plain = Cases(kept.ensembles, None, list(kept.outputs), layout, columns, conventions=units)
        try:
            outcomes = _joined(plain, table, state, notes)
        except InputError as error:
            # The file has no column for each output, so the outputs may be one quantity on several dates.
            if error.keyword != "outcome" or not (dated := _by_valid_time(plain, state, notes)):
                raise
            outcomes = _joined(dated, table, state, notes)
        real = [*told.get("not_missing", []), *as_numbers(layout.not_missing)]
        _, outcomes, seen, said = cleared(kept.ensembles, outcomes, layout.codes, real)
    return kept._with(observations=outcomes, notes=[*said, *notes], reading=noted({}, [*layout.codes, *seen]))


def _joined(cases: Cases, table: Table, state: OnlinePredictor, notes: list[str]) -> Floats | None:
    """Most forecasts, or all, may have no outcome yet, which `read` would take for a fault."""
    try:
        joined = with_outcomes(cases, table, cases.layout)
    except InputError as error:
        if error.cause.startswith("No outcome matches"):
            notes.append(f"Warning: {error.cause}")
            return None
        if not error.cause.startswith("Only"):
            raise
        joined = with_outcomes(cases, table, replace(cases.layout, **error.choices[0].keywords))
    if not any(state.record.time in left or names.has(left, names.TIME) for left in listed(joined.layout.on)):
        raise question(f"The outcomes have no column for {state.record.time}.", "Pair the columns", "on")
    return joined.observations


def _by_valid_time(cases: Cases, state: OnlinePredictor, notes: list[str]) -> Cases | None:
    """With a key for each output of each case. A horizon counts the record's shortest steps."""
    time, (n, _, d), units = state.record.time, cases.ensembles.shape, state.pending.units
    fan, times = Lead(units=units).fan(cases.outputs), hours_of(pd.Series(sorted(set(state.record.times))))
    if fan is None or fan.axis == "date" or len(times) < 2 or np.isnan(times).any():
        return None
    longest = lead_in(cases.outputs, pd.DataFrame(), (), dict(units)).hours
    hours = np.array(fan.times) * (longest / max(fan.times) if longest else np.diff(times).min())
    if ahead := dict(state.pending.ahead):
        hours = np.array([ahead[output] for output in cases.outputs])
    monthly = np.allclose([np.diff(times).min(), np.diff(np.sort(hours)).min()], _MONTH, rtol=0.085)
    monthly &= bool(np.any(np.diff(times) % 168))  # unlike every fourth week
    leads, unit = (
        (np.rint(hours / np.diff(np.sort(hours)).min()), "months") if monthly else (hours / 24, "days")
    )
    notes.append(f"Took {cases.outputs[leads.argmax()]} to be {leads.max():g} {unit} after {time}.")
    keys = cases.columns.iloc[np.arange(n).repeat(d)].reset_index(drop=True)
    valid = next((left for left in listed(cases.layout.on) if left not in keys), "valid_time")
    keys[valid] = dates.later(keys[time], pd.Series(np.tile(leads, n)), unit)
    slot, level = np.tile(np.arange(d), n)[:, None], np.tile(cases.outputs, n)
    return replace(cases, wanted=lambda: Wanted(keys, [fan.quantity], np.arange(n).repeat(d), slot, level))
