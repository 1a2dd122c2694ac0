"""Outcomes from a second table, joined on the columns that name a case."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cp4gen._arrays import Floats
from cp4gen.formats import names
from cp4gen.formats.dates import spelled_as_dates
from cp4gen.formats.grid import has_fractions
from cp4gen.formats.layout import AmbiguousError, Layout, find, listed, one_each, some
from cp4gen.formats.table import Table


def joined_outcomes(
    cases: pd.DataFrame, table: Table, stems: list[str], layout: Layout, outputs: np.ndarray | None = None
) -> tuple[Floats, list[str], dict[str, str]]:
    """(rows of `cases`, stems), with the outcome columns and the keys that were used.

    `outputs` is each row's output, where the forecasts are long and have a column of outputs.
    """
    table = _current(table)
    shared = {names.key(str(name)) for name in cases}
    free = [name for name in table.numeric if names.key(name) not in shared or not table.headed]
    outcome = [find(name, table.names) for name in listed(layout.outcome)]
    wanted = stems if outputs is None else list(dict.fromkeys(outputs))
    # The outcomes may be long where the forecasts are wide, and the other way round.
    axis = [
        name
        for name in table.names
        if len(stems) > 1 and {stem.casefold() for stem in stems} <= set(table.text(name).str.casefold())
    ][:1]
    if not outcome:
        outcome = (_guessed(wanted, free) if outputs is not None else []) or _guessed(
            [""] if axis else stems, free
        )
    if not outcome:
        raise AmbiguousError(
            f"It is not evident which column of the outcome file holds the outcomes; "
            f"its numeric columns are: {some(free) or 'none'}. Name it with `outcome`.",
            "outcome",
        )
    by_output = outputs is not None and len(outcome) == len(wanted) > 1
    one_each(outcome, wanted if by_output else [""] if axis and len(outcome) == 1 else stems)
    theirs = table.columns([name for name in table.names if name not in (*outcome, *axis)])
    on = _keys(cases, theirs, layout) if table.headed or layout.on is not None else {}
    values = table.numbers(outcome)
    if axis and len(outcome) == 1:
        values = np.where(
            table.text(axis[0]).str.casefold().to_numpy()[:, None] == [stem.casefold() for stem in stems],
            values,
            np.nan,
        )
    if on:
        values = _looked_up(cases, theirs, on, values, table)
    elif len(table) == len(cases):
        table.notes.append("The two files share no column, so outcomes were matched to cases in their order.")
    else:
        raise AmbiguousError(
            f"The outcome file has {len(table):,} rows for {len(cases):,}, and no column in common. "
            'Pair the columns with `on`, as in on={"valid_time": "date"}.',
            "on",
        )
    if by_output:
        values = values[np.arange(len(values)), pd.factorize(np.asarray(outputs))[0]][:, None]
    return values, outcome, on


def _current(table: Table) -> Table:
    """A hub's outcome file repeats each outcome for every kind of forecast, and for every revision."""
    for name in table.names:
        if names.key(name) == "outputtype":
            table = table.rows(~table.text(name).str.lower().isin(["pmf", "cdf"]).to_numpy())
        if names.key(name) == "asof" and (dates := table.column(name)).nunique() > 1:
            table.notes.append(f"Used the latest revision of the outcomes: {name} {dates.max()}.")
            table = table.rows((dates == dates.max()).to_numpy())
    return table


def _guessed(stems: list[str], columns: list[str]) -> list[str]:
    found = [names.outcomes_for(stem, columns, alone=len(stems) == 1) for stem in stems]
    if all(len(options) == 1 for options in found) and len({options[0] for options in found}) == len(stems):
        return [options[0] for options in found]
    if any(found):
        return []
    usual = [name for name in columns if names.key(name) == "value"]
    rest = usual or [name for name in columns if not names.describes_case(name)]
    return rest if len(rest) == len(stems) and (len(rest) == 1 or rest[0].startswith("column ")) else []


def _keys(ours: pd.DataFrame, theirs: pd.DataFrame, layout: Layout) -> dict[str, str]:
    mine, other = [str(name) for name in ours], [str(name) for name in theirs]
    if layout.on is not None:
        pairs = layout.on if isinstance(layout.on, Mapping) else {name: name for name in listed(layout.on)}
        return {find(left, mine): find(right, other) for left, right in pairs.items()}
    on = {left: right for left in mine for right in other if names.key(left) == names.key(right)}
    # Coordinates are rounded differently from file to file, so they count only where nothing else does.
    exact = {
        left: right
        for left, right in on.items()
        if ours[left].dtype.kind != "f" or not has_fractions(ours[left].to_numpy())
    }
    dates, their_dates = _date_columns(ours), _date_columns(theirs)
    if dates and their_dates and not set(their_dates) & set(on.values()):
        left, right = (
            [name for name in part if names.has(name, names.VALID)] or part
            for part in (dates, [name for name in their_dates if names.key(name) != "asof"] or their_dates)
        )
        if (
            len(left) > 1
            or len(right) > 1
            or names.has(left[0], {"reference", "origin", "issue", "init", "forecast"})
        ):
            raise AmbiguousError(
                f"It is not evident that the outcomes' {some(right)} is the forecasts' {some(left)}. "
                f'Pair the columns with `on`, as in on={{"{left[0]}": "{right[0]}"}}.',
                "on",
            )
        on[left[0]] = exact[left[0]] = right[0]
    return exact if exact and not theirs.duplicated(list(exact.values())).any() else on


def _date_columns(table: pd.DataFrame) -> list[str]:
    texts = {str(name): column for name, column in table.items() if column.dtype.kind != "f"}
    return [
        name for name, text in texts.items() if spelled_as_dates(text[text != ""].drop_duplicates(), name)
    ]


def _comparable(column: "pd.Series[Any]") -> "pd.Series[str]":
    """Keys as they are meant: 02 is the 2 that a spreadsheet made of it, and a date is its midnight."""
    text = column.astype("str").fillna("").str.casefold().str.replace(r"^0*(\d+)(?:\.0)?$", r"\1", regex=True)
    return text.str.replace(
        r"^(\d{4}-\d\d-\d\d)(?:t00:00(?::00)?|(t\d\d:\d\d)(?::00)?)z?$", r"\1\2", regex=True
    )


def _looked_up(
    ours: pd.DataFrame, theirs: pd.DataFrame, on: dict[str, str], values: Floats, table: Table
) -> Floats:
    left = pd.MultiIndex.from_arrays([_comparable(ours[name]) for name in on])
    right = pd.MultiIndex.from_arrays([_comparable(theirs[name]) for name in on.values()])
    needed = right.isin(left)
    pairs = some(left if left == right else f"{left} = {right}" for left, right in on.items())
    if not needed.any():
        raise AmbiguousError(
            f"No outcome matches a case on {pairs}: the forecasts have {some(ours[list(on)].iloc[0])}, the "
            f"outcomes have {some(theirs[list(on.values())].iloc[0])}. Pair the columns with `on`, or settle "
            "dates such as 01/02/2025 with `dayfirst`.",
            "on",
        )
    grouped = pd.DataFrame(values[needed], index=right[needed]).groupby(level=list(range(len(on))))
    if (clash := (grouped.nunique() > 1).any(axis=1)).any():
        raise AmbiguousError(
            f"The outcome file has different outcomes for {pairs} {clash.idxmax()}. "
            "Keep one, or name all the columns that identify a case with `on`.",
            "on",
        )
    table.notes.append(
        f"Joined the outcomes on {pairs}; {needed.sum():,} of {len(right):,} rows match a case."
    )
    return grouped.first().reindex(left if len(on) > 1 else left.get_level_values(0)).to_numpy(np.float64)
