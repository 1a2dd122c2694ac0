"""The long layout: a row for each member, as hubverse and scoringutils write it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cp4gen._arrays import Floats, Ints
from cp4gen.errors import InputError
from cp4gen.formats import names
from cp4gen.formats.families import numbered_families
from cp4gen.formats.join import joined_outcomes
from cp4gen.formats.layout import (
    AmbiguousError,
    Cases,
    Layout,
    counted,
    find,
    kept_outputs,
    listed,
    one_each,
    some,
)
from cp4gen.formats.limits import check_shape
from cp4gen.formats.table import Table
from cp4gen.formats.wide import guess_outcomes


def is_long(table: Table) -> bool:
    if _named(table, "outputtype"):
        return True
    if any(family.worded and len(family.columns) > 1 for family in numbered_families(table.numeric)):
        return False
    ids = _member_ids(table)
    return bool(ids) and (bool(_usual_values(table.numeric)) or bool(table.text(ids[0]).duplicated().any()))


def read_long(table: Table, layout: Layout, second: Table | None, *, seek_outcome: bool) -> Cases:
    """`second` is a table of outcomes. Without it, `seek_outcome` says whether they are in this table."""
    hub = _named(table, "outputtype")
    if hub:
        table = _samples(table, hub[0])
    elif quantiles := _named(table, "quantile", "quantilelevel"):
        if layout.member_id is None and not _member_ids(table):
            raise InputError(f"The rows are quantiles ({quantiles[0]}), which are not members. Give samples.")
    ids = (
        _member_ids(table)
        if layout.member_id is None
        else [find(n, table.names) for n in listed(layout.member_id)]
    )
    outcome = [find(name, table.names) for name in listed(layout.outcome)] if seek_outcome else []
    free = [name for name in table.names if name not in (*hub, *ids, *outcome)]
    axis = [find(name, free) for name in listed(layout.output_id)]
    values = [find(name, free) for name in listed(layout.members)] or _value_columns(table, free, ids, axis)
    stems = [names.without(name, names.FORECAST | names.MEMBER) for name in values]
    free = [name for name in free if name not in values]
    if seek_outcome and layout.outcome is None:
        outcome = guess_outcomes(
            table, stems, [name for name in free if names.has(name, names.OUTCOME | names.WEAK_OUTCOME)]
        )
    one_each(outcome, values)

    empty = np.isnan(table.numbers(values)).all(axis=1)
    if empty.all():
        raise InputError(f"Column {some(values)} holds no numbers. Name the members' values with `members`.")
    if empty.any():
        table.notes.append(
            f"Left out {counted(empty.sum(), 'row')} without a member's value; the first is {table.where(int(empty.argmax()))}."
        )
        table = table.rows(~empty)
    columns = table.columns([name for name in free if name not in outcome])
    member = _groups(
        pd.DataFrame({name: table.text(name).str.casefold() for name in ids}, index=columns.index)
    )
    if layout.output_id is None and len(values) == 1:
        axis = _output_column(columns, member, hub=bool(hub))
    level, outputs = _outputs(
        columns,
        axis,
        [stem or name for stem, name in zip(stems, values, strict=True)]
        if len(values) > 1
        else [stems[0] or "y"],
    )
    case = _cases(columns, axis)

    forecast = table.numbers(values)
    known = table.numbers(outcome) if outcome else None
    used = replace(layout, layout="long", members=values, member_id=ids, output_id=axis, outcome=outcome)
    is_member = np.ones(len(table), bool)
    if second is not None:
        known, outcome, on = joined_outcomes(
            columns,
            second,
            stems,
            layout,
            outputs=np.array(outputs)[level] if axis and len(values) == 1 else None,
        )
        used = replace(used, outcome=outcome, on=on)
    elif len(ids) == 1 and known is None:
        # Some files give the outcome as one more member, called obs.
        is_member = ~table.text(ids[0]).str.lower().isin(names.OUTCOME).to_numpy()
        known = None if is_member.all() else np.where(is_member[:, None], np.nan, forecast)

    kept = kept_outputs(outputs, layout)
    slot = np.full(len(outputs), -1)
    slot[kept] = np.arange(len(kept))
    output = slot[level[:, None] * len(values) + np.arange(len(values))]
    if not ids:
        member = pd.Series(case).groupby([case, level]).cumcount().to_numpy()
    ensembles = _ensembles(
        table.rows(is_member),
        case[is_member],
        member[is_member],
        output[is_member],
        forecast[is_member],
        (case.max() + 1, len(kept)),
    )
    observations = None if known is None else _outcomes(table, case, output, known, len(kept))
    steady = [
        name
        for name in columns
        if name not in axis and _groups(columns[[name]].assign(**{"\0": case})).max() == case.max()
    ]
    if varying := [name for name in columns if name not in (*axis, *steady)]:
        table.notes.append(f"Left out {some(varying)}, which differs between the outputs of a case.")
    first = np.unique(case, return_index=True)[1]
    return Cases(ensembles, observations, [outputs[j] for j in kept], used, columns[steady].iloc[first])


def _named(table: Table, *keys: str) -> list[str]:
    return [name for name in table.names if names.key(name) in keys]


def _usual_values(columns: list[str]) -> list[str]:
    return [name for name in columns if names.only(name, names.FORECAST | {"y"}) and names.key(name) != "y"]


def _member_ids(table: Table) -> list[str]:
    ids = _named(table, "outputtypeid") or [name for name in table.names if names.only(name, names.MEMBER_ID)]
    ids = [name for name in ids if not (table.numbers([name], strict=False) % 1 > 0).any()]
    # Beside a sample's number, a run or a scenario is part of what names the case.
    sure = [
        name
        for name in ids
        if not names.has(name, {"run", "scenario", "number"}) or names.has(name, {"member", "sample"})
    ]
    return (
        sure
        or ids
        or (
            _named(table, "model")
            if _usual_values(table.numeric) and not _named(table, "quantile", "quantilelevel")
            else []
        )
    )


def _samples(table: Table, column: str) -> Table:
    kinds = table.text(column).str.lower()
    others = some(f"{count:,} {kind}" for kind, count in kinds[kinds != "sample"].value_counts().items())
    if not (kinds == "sample").any():
        raise InputError(
            f"No row has the {column} sample ({others}). Only samples are members; give a file with them."
        )
    if others:
        table.notes.append(f"Left out the rows that are not samples: {others}.")
    return table.rows((kinds == "sample").to_numpy())


def _groups(columns: pd.DataFrame) -> Ints:
    """A number for each distinct row, in order of appearance."""
    if columns.columns.empty:
        return np.zeros(len(columns), dtype=np.int64)
    return columns.groupby(list(columns), sort=False, dropna=False).ngroup().to_numpy()


def _value_columns(table: Table, free: list[str], ids: list[str], axis: list[str]) -> list[str]:
    """The columns of a usual name, or else the numeric ones that differ between a case's members."""
    if usual := _usual_values(free):
        if len(usual) == 1:
            return usual
    else:
        numeric = [
            name
            for name in free
            if name in table.numeric and name not in axis and not names.describes_case(name)
        ]
        keys = table.columns([name for name in free if name not in numeric])
        numeric = [name for name in numeric if not names.has(name, names.OUTCOME)]
        case = _groups(keys)
        repeats = pd.DataFrame({"": case} | {name: table.text(name) for name in ids}).duplicated().any()
        spread = pd.DataFrame(table.numbers(numeric, strict=False)).groupby(case).nunique().max()
        usual = [
            name
            for j, name in enumerate(numeric)
            if spread[j] > 1 or names.outcomes_for(name, free, alone=False, loose=False)
        ] or numeric
        if len(usual) == 1 or (usual and not (ids and repeats)):
            return usual
    raise AmbiguousError(
        f"It is not evident which columns hold the members' values; candidates are: {some(usual) or 'none'}. Name them with `members`.",
        "members",
    )


def _output_column(columns: pd.DataFrame, member: Ints, *, hub: bool) -> list[str]:
    for name in columns:
        if (names.key(str(name)) == "horizon" and hub) or names.only(str(name), names.OUTPUT_ID):
            # Outputs are joint only where one member runs through them.
            if columns[name].groupby(member).nunique().max() > 1:
                return [str(name)]
    return []


def _outputs(columns: pd.DataFrame, axis: list[str], values: list[str]) -> tuple[Ints, list[str]]:
    """Each row's level of the output columns, and the outputs' names: each level's, for each value column."""
    if not axis:
        return np.zeros(len(columns), dtype=np.int64), values
    numeric = all(columns[name].dtype.kind == "f" for name in axis)
    level = columns.groupby(axis, sort=numeric, dropna=False).ngroup().to_numpy()
    levels = columns[axis].iloc[np.unique(level, return_index=True)[1]]
    titles = [
        " ".join(
            f"{name} {part:g}" if isinstance(part, float) else str(part)
            for name, part in zip(axis, row, strict=True)
        )
        for row in levels.itertuples(index=False)
    ]
    return level, titles if len(values) == 1 else [f"{value} {title}" for title in titles for value in values]


def _cases(columns: pd.DataFrame, axis: list[str]) -> Ints:
    """Each row's case. A column that follows from the others and the output, as the date of a horizon does, has no say."""
    others = [str(name) for name in columns if name not in axis]
    if not axis:
        return _groups(columns)
    keys: list[str] = []
    count = _groups(columns[axis]).max()
    for name in sorted(
        others,
        key=lambda name: (
            names.has(name, names.VALID) and names.has(name, names.TIME),
            columns[name].dtype.kind == "f",
            columns[name].nunique(),
        ),
    ):
        if (finer := _groups(columns[[*axis, *keys, name]]).max()) > count:
            keys, count = [*keys, name], finer
    return _groups(columns[keys])


def _ensembles(
    table: Table, case: Ints, member: Ints, output: Ints, values: Floats, shape: tuple[int, int]
) -> Floats:
    slot = pd.Series(member).groupby(case).rank(method="dense").to_numpy(np.int64) - 1
    check_shape(shape[0], int(slot.max()) + 1, shape[1])
    if slot.max() == 0 and len(case) > shape[1]:
        table.notes.append(
            "Each case has one member. If that is wrong, add the column that differs between members to `member_id`."
        )
    row, column = np.nonzero(output >= 0)
    ensembles = np.full((shape[0], slot.max() + 1, shape[1]), np.nan)
    place = np.ravel_multi_index((case[row], slot[row], output[row, column]), ensembles.shape)
    if (again := pd.Series(place).duplicated().to_numpy()).any():
        raise AmbiguousError(
            f"The same member of the same case is in {table.where(row[(place == place[again][0]).argmax()])} and in "
            f"{table.where(row[again.argmax()])}. Remove one, or name the columns that tell members apart with `member_id`.",
            "member_id",
        )
    ensembles.flat[place] = values[row, column]
    return ensembles


def _outcomes(table: Table, case: Ints, output: Ints, known: Floats, d: int) -> Floats:
    row, column = np.nonzero((output >= 0) & ~np.isnan(known))
    observations = np.full((case.max() + 1, d), np.nan)
    place = case[row], output[row, column]
    observations[place] = known[row, column]
    if (differs := observations[place] != known[row, column]).any():
        raise InputError(
            f"The outcome in {table.where(row[differs.argmax()])} differs from that in another row of its case. "
            "Give each case one outcome, or add a column that tells the cases apart."
        )
    return observations
