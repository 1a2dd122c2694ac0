"""Outcomes from a second table, joined on the columns that name a case."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.core import names
from cp4gen.core.arrays import Bools, Floats, Ints
from cp4gen.core.errors import naming, question
from cp4gen.core.words import counted
from cp4gen.io.files.choosing import find, some
from cp4gen.io.files.frames import as_text, is_text, levels, rebuilt, spread
from cp4gen.io.layouts import dates, keys
from cp4gen.io.layouts.layout import Cases, Layout, Wanted, listed, one_each, which_outcome
from cp4gen.io.layouts.pairing import key_column, paired, shared_codes
from cp4gen.io.layouts.table import Table
from cp4gen.io.layouts.units import check_units, unit_in

_INDEX = "row number"


def with_outcomes(cases: Cases, table: Table, layout: Layout) -> Cases:
    """The cases with their outcomes, and with the outcomes' columns that declare a split, such as `storm`."""
    ours, stems, case, slot, level = (
        cases.wanted() if cases.wanted else each_row(cases.columns, cases.outputs)
    )
    for name in table.called("outputtype"):
        # A hub's oracle file has indicators, not outcomes, for these kinds of forecast.
        table = table.rows(~table.says(name, ["pmf", "cdf"]))
    wanted = stems if level is None else list(dict.fromkeys(level))
    # The outcomes may be long where the forecasts are wide, and the other way round.
    axis = [name for name in table.names if name not in ours and _lists(table, name, wanted)][:1]
    outcome = _columns(table, ours, [""] if axis else stems, [] if level is None else wanted, layout)
    by_level = level is not None and len(outcome) == len(wanted) > 1
    axis = axis if len(outcome) == 1 else []
    one_each(outcome, wanted if by_level else [""] if axis else stems)
    values = table.numbers(outcome)
    if axis:
        values = np.where(np.array([table.says(axis[0], [n.lower()]) for n in wanted]).T, values, np.nan)
        by_level = level is not None
    # Without names, only dates and words are evidently keys.
    unnamed = table.numeric if not table.headed and layout.on is None else []
    theirs = table.columns([n for n in table.names if n not in (*outcome, *axis, *table.outcomes, *unnamed)])
    if on := paired(ours, theirs, layout, cases.conventions):
        on = on if layout.on else _without_leads(on, theirs, values)
        mine = pd.DataFrame({left: key_column(ours, left, cases.conventions) for left in on})
        _check_clocks(mine, theirs, on, table.notes)
        values, rows = _looked_up(mine, theirs, on, values, table)
        table.rows(rows[rows >= 0]).refuse_infinite(outcome)
        if layout.on is None:
            _check_match(ours, mine, theirs, on, rows >= 0)
    elif len(table) == keys.count(case) and (by_level or len(table) == len(ours)):
        table.refuse_infinite(outcome)
        for side in (ours, theirs) if layout.on is None else ():
            for name in [name for name in map(str, side) if names.numbers_rows(name)]:
                if (pd.to_numeric(side[name].astype("str"), errors="coerce").diff() < 0).any():
                    cause = f"One file numbers its rows out of order, in {name}, and the other does not."
                    raise question(cause, "Number both, or confirm", "on", {"Pair them in their order": []})
        table.notes.append("The two files share no column, so outcomes were matched to cases in their order.")
        values, rows = values[case], case
    else:
        cause = f"The outcomes have {counted(len(table), 'row')} for {len(ours):,}, and no column in common."
        raise question(cause, "Pair the columns", "on")
    stated = [table.outcomes.get(name) or unit_in(name) for name in outcome]
    units = _units(ours[rows >= 0], cases.units), _units(theirs.iloc[rows[rows >= 0]], stated)
    check_units([*zip(cases.units, stated, strict=False), *zip(*units, strict=True)], table.notes)
    if by_level:
        values = values[np.arange(len(values)), pd.factorize(np.asarray(level))[0]][:, None]
    declared = {
        name: theirs[name].array.take(rows[keys.first_rows(case)], allow_fill=True)
        for name in map(str, theirs)
        if names.declares_split(name) and name not in (*ours, *cases.columns, *on.values())
    }
    return replace(
        cases,
        observations=placed(values, case, slot, cases.ensembles.shape[::2]),
        layout=replace(cases.layout, outcome=outcome, on=on or None),
        columns=cases.columns.drop(columns=_INDEX, errors="ignore").assign(**declared),
    )


def with_indexes(ours: Table, theirs: Table) -> tuple[Table, Table]:
    """Two frames' integer indexes as a column to join on, where they differ."""
    if ours.index is not None and theirs.index is not None and not ours.index.equals(theirs.index):
        ours, theirs = (replace(t, frame=rebuilt(t.frame, {_INDEX: t.index})) for t in (ours, theirs))
    return ours, theirs


def each_row(columns: pd.DataFrame, stems: list[str]) -> Wanted:
    """Where each row is a case and each stem an output."""
    return Wanted(columns, stems, np.arange(len(columns)), np.arange(len(stems))[None])


def placed(values: Floats, case: Ints, slot: Ints, shape: tuple[int, ...]) -> Floats:
    """Outcomes (n, d) from rows that each have a case, and columns that each have an output or −1."""
    observations, slot = np.full(shape, np.nan), np.broadcast_to(slot, values.shape)
    row, column = np.nonzero((slot >= 0) & ~np.isnan(values))
    observations[case[row], slot[row, column]] = values[row, column]
    return observations


def _lists(table: Table, name: str, outputs: list[str]) -> bool:
    """Whether a column's values are the outputs."""
    if not is_text(table.frame[name]) or (len(outputs) == 1 and not names.only(name, names.OUTPUT_ID)):
        return False
    return {output.lower() for output in outputs} <= set(levels(table.frame[name]).str.lower())


def _columns(
    table: Table, ours: pd.DataFrame, stems: list[str], outputs: list[str], layout: Layout
) -> list[str]:
    if stated := [find(name, table.names) for name in listed(layout.outcome)]:
        return stated
    # A column of the same name is a key, unless it is named for an output.
    said = {*map(names.key, stems), "obs", "observed", "observation"}
    shared = {names.key(str(name)) for name in ours} - said if table.headed else set()
    free = list(table.outcomes) or [name for name in table.numeric if names.key(name) not in shared]
    if found := (outputs and _guessed(outputs, free)) or _guessed(stems, free):
        return found
    with naming(table.name):
        raise which_outcome("column holds the outcomes", free, one=len(stems) == 1, optional=False)


def _guessed(stems: list[str], columns: list[str]) -> list[str]:
    found = [names.outcomes_for(stem, columns, alone=len(stems) == 1) for stem in stems]
    if any(found):
        return names.evident(found)
    usual = [name for name in columns if names.key(name) == "value"]
    rest = usual or [name for name in columns if not names.describes_case(name)]
    if len(rest) == len(stems) + 1 and names.numbers_rows(rest[0]) and not rest[1].startswith("column "):
        rest = rest[1:]
    return rest if len(rest) == len(stems) and (len(rest) == 1 or rest[0].startswith("column ")) else []


def _without_leads(on: dict[str, str], theirs: pd.DataFrame, values: Floats) -> dict[str, str]:
    """A hub's oracle file repeats a valid time's outcome for some horizons, and it holds for all."""
    rest = {left: right for left, right in on.items() if not names.has(right, names.LEAD)}
    if rest == on or not any(names.has(n, names.VALID) and dates.are_iso(theirs[n]) for n in rest.values()):
        return on
    revision = [name for name in map(str, theirs) if names.key(name) == "asof"]
    group = keys.groups_of(theirs, [*rest.values(), *revision])
    return on if any(keys.varies_within(column, group) for column in values.T) else rest


def _check_clocks(ours: pd.DataFrame, theirs: pd.DataFrame, on: dict[str, str], notes: list[str]) -> None:
    """Times that were converted to UTC may not be comparable with times that state no zone."""
    for left, right in on.items() if any(dates.CONVERTED in note for note in notes) else ():
        one, other = (np.any(levels(as_text(side)).str.endswith("Z")) for side in (ours[left], theirs[right]))
        if one != other:
            choices = {"Both are the same local time": "local", "Those without an offset are UTC": "utc"}
            cause = f"Of the two files' {_pairs({left: right})}, only one has an offset from UTC."
            raise question(cause, "Say which clock the other keeps", "clock", choices)


def _looked_up(
    ours: pd.DataFrame, theirs: pd.DataFrame, on: dict[str, str], values: Floats, table: Table
) -> tuple[Floats, Ints]:
    """The outcomes of each row of our keys, and its row of theirs, or −1."""
    both = keys.groups((shared_codes(ours[left], theirs[on[left]]) for left in on), len(ours) + len(theirs))
    left, right = both[: len(ours)], both[len(ours) :]
    # Groups are numbered in order of appearance, so the forecasts' come first.
    pairs, key = _pairs(on), theirs[list(on.values())]
    needed = np.flatnonzero((right < keys.count(left)) & key.notna().any(axis=1).to_numpy())
    if not len(needed):
        mine, other = some(ours.iloc[0]), some(key[:1].to_numpy().ravel())
        cause = f"No outcome matches a case on {pairs}: the forecasts have {mine}, the outcomes have {other}."
        raise question(cause, "Pair the columns, or settle dates such as 01/02/2025,", ("on", "dayfirst"))
    for name in [name for name in table.called("asof") if name in theirs and name not in on.values()]:
        revision = _in_order(theirs[name])[needed]
        # An output of a long table has revisions of its own.
        output = np.isnan(values[needed]).argmin(axis=1) * (np.isfinite(values).sum(axis=1).max() < 2)
        item = keys.groups([right[needed], output], len(needed))
        needed = needed[revision == pd.Series(revision).groupby(item).transform("max").to_numpy()]
        if revision.min() < revision.max():
            table.notes.append(f"Used the latest revision of each outcome, by {name}.")
    found, row_of = np.full((keys.count(left), values.shape[1]), np.nan), np.full(keys.count(left), -1)
    row_of[right[needed]] = needed
    for result, column in zip(found.T, values.T, strict=True):
        rows = needed[~np.isnan(column[needed])]
        result[right[rows]] = column[rows]
        if (clash := result[right[rows]] != column[rows]).any():
            row = rows[clash.argmax()]
            cause = (
                f"There are different outcomes for {pairs} {some(key.iloc[row])}, one in {table.where(row)}."
            )
            with naming(table.name):
                raise question(cause, "Keep one, or name all the columns that identify a case", "on")
    table.notes.append(
        f"Joined the outcomes on {pairs}; {len(needed):,} of {len(right):,} rows match a case."
    )
    return found[left], row_of[left]


def _in_order(column: "pd.Series[Any]") -> Floats:
    if not is_text(column):
        return column.fillna(-np.inf).to_numpy()
    if dates.spelled_as_dates(levels(column), "") and not dates.are_iso(column):
        cause = f"In the revision {levels(column)[0]}, the day or the month could come first."
        raise question(cause, "Say which", "dayfirst", dates.ORDERS)
    return np.asarray(spread(column, np.argsort(levels(column).argsort()), -1))


def _pairs(on: dict[str, str]) -> str:
    return some(left if left == right else f"{left} = {right}" for left, right in on.items())


def _check_match(
    ours: pd.DataFrame, mine: pd.DataFrame, theirs: pd.DataFrame, on: dict[str, str], matched: Bools
) -> None:
    """Ask about a guessed join that leaves out the place, or that matches so few rows as chance might."""
    key, places = keys.groups_of(mine, list(on)), names.PLACE | names.LATITUDE | names.LONGITUDE
    if varying := keys.varying(
        ours, [n for n in map(str, ours) if names.has(n, places) and n not in on], key
    ):
        cause = f"The outcomes have no column for the forecasts' {some(varying)}, so different places would "
        raise question(cause + "share an outcome.", "Pair the columns", "on", {"They do share it": on})
    # Rows later than the last outcome can have none yet.
    due = np.ones(len(mine), bool)
    for left in [left for left in on if dates.are_iso(mine[left]) and dates.are_iso(theirs[on[left]])][:1]:
        due = spread(mine[left], levels(mine[left]) <= levels(theirs[on[left]]).max(), True)
    if matched.mean() < 0.25 or matched[matched | due].mean() < 0.5:
        cause = f"Only {matched.sum():,} of {len(matched):,} forecasts find an outcome on {_pairs(on)}."
        why = "The files may spell their keys differently, or cover different times or places."
        raise question(f"{cause} {why}", "Confirm or change the columns", "on", {"Go on with those": on})


def _units(side: pd.DataFrame, stated: Sequence[str]) -> list[str]:
    """Each row's unit by a column of them, or else the one that names or attributes state."""
    for name in [name for name in side if names.only(str(name), names.UNITS)]:
        return as_text(side[name]).astype("str").fillna("").tolist()
    return [stated[0] if len(set(stated)) == 1 else ""] * len(side)
