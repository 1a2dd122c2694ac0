"""The long layout: a row for each member, as hubverse and scoringutils write it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cp4gen._arrays import Floats, Ints
from cp4gen.errors import InputError
from cp4gen.formats import names
from cp4gen.formats.join import joined_outcomes
from cp4gen.formats.layout import (
    AmbiguousError,
    Cases,
    Layout,
    find,
    kept_outputs,
    listed,
    one_each,
    some,
)
from cp4gen.formats.limits import check_shape
from cp4gen.formats.long_columns import QUANTILE_COLUMNS, groups, member_ids, output_column, value_columns
from cp4gen.formats.table import Table
from cp4gen.formats.wide_columns import guess_outcomes


def read_long(table: Table, layout: Layout, second: Table | None, *, seek_outcome: bool) -> Cases:
    """`second` is a table of outcomes. Without it, `seek_outcome` says whether they are in this table."""
    hub = table.called("outputtype")
    table = _samples(table, hub[0]) if hub else table
    ids, axis, values, outcome = _roles(table, layout, hub, seek_outcome)
    has_value = np.asarray(~np.isnan(table.numbers(values)).all(axis=1))
    if not has_value.any():
        raise InputError(f"Column {some(values)} holds no numbers. Name the members' values with `members`.")
    table = table.rows_with_members(has_value)
    columns = table.columns([name for name in table.names if name not in (*hub, *ids, *values, *outcome)])
    member = groups(pd.DataFrame({name: table.text(name).str.casefold() for name in ids}, columns.index))
    if layout.output_id is None and len(values) == 1:
        axis = output_column(columns, member, hub=bool(hub))
    level, outputs = _outputs(columns, axis, values)
    case = _cases(columns, axis)
    if not ids:
        member = np.asarray(pd.Series(case).groupby([case, level]).cumcount(), np.int64)

    forecast, known = table.numbers(values), table.numbers(outcome) if outcome else None
    used = replace(layout, layout="long", members=values, member_id=ids, output_id=axis, outcome=outcome)
    rows = np.ones(len(table), bool)
    if second is not None:
        of_row = np.array(outputs)[level] if axis and len(values) == 1 else None
        known, outcome, on = joined_outcomes(columns, second, _stems(values), layout, of_row)
        used = replace(used, outcome=outcome, on=on)
    elif len(ids) == 1 and known is None:
        # Some files give the outcome as one more member, called obs.
        rows = ~table.text(ids[0]).str.lower().isin(names.OUTCOME).to_numpy()
        known = None if rows.all() else np.where(rows[:, None], np.nan, forecast)

    kept = kept_outputs(outputs, layout)
    slot = np.full(len(outputs), -1)
    slot[kept] = np.arange(len(kept))
    output = slot[level[:, None] * len(values) + np.arange(len(values))]
    shape = case.max() + 1, len(kept)
    ensembles = _ensembles(table.rows(rows), case[rows], member[rows], output[rows], forecast[rows], shape)
    observations = None if known is None else _outcomes(table, case, output, known, len(kept))
    described = _per_case(columns.drop(columns=axis), case, table.notes)
    return Cases(ensembles, observations, [outputs[j] for j in kept], used, described)


def _roles(table: Table, layout: Layout, hub: list[str], seek_outcome: bool) -> tuple[list[str], ...]:
    """The columns of member ids, of output ids, of values and of outcomes."""
    ids = [find(name, table.names) for name in listed(layout.member_id)]
    if layout.member_id is None and not (ids := member_ids(table)) and table.called(*QUANTILE_COLUMNS):
        raise InputError("The rows are quantiles, which are not members. Give a file of samples.")
    outcome = [find(name, table.names) for name in listed(layout.outcome)] if seek_outcome else []
    free = [name for name in table.names if name not in (*hub, *ids, *outcome)]
    axis = [find(name, free) for name in listed(layout.output_id)]
    values = [find(name, [n for n in free if n not in axis]) for name in listed(layout.members)]
    values = values or [name for name in value_columns(table, free, ids + axis) if name not in axis]
    if seek_outcome and layout.outcome is None:
        said = [name for name in free if names.has(name, names.OUTCOME | names.WEAK_OUTCOME)]
        outcome = guess_outcomes(table, _stems(values), [name for name in said if name not in values + axis])
    one_each(outcome, values)
    return ids, axis, values, outcome


def _stems(values: list[str]) -> list[str]:
    return [names.without(name, names.FORECAST | names.MEMBER) for name in values]


def _per_case(columns: pd.DataFrame, case: Ints, notes: list[str]) -> pd.DataFrame:
    varying = [name for name in columns if _folded(columns[[name]])[name].groupby(case).nunique().max() > 1]
    if varying:
        notes.append(f"Left out {some(varying)}, which differs between the outputs of a case.")
    return columns.drop(columns=varying).iloc[np.unique(case, return_index=True)[1]]


def _folded(columns: pd.DataFrame) -> pd.DataFrame:
    folded = {name: part if part.dtype.kind == "f" else part.str.lower() for name, part in columns.items()}
    return pd.DataFrame(folded, columns.index)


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


def _outputs(columns: pd.DataFrame, axis: list[str], values: list[str]) -> tuple[Ints, list[str]]:
    """Each row's level of the output columns, and the outputs' names: for each level, one for each value."""
    stems = [
        stem or ("y" if len(values) == 1 else name) for stem, name in zip(_stems(values), values, strict=True)
    ]
    if not axis:
        return np.zeros(len(columns), dtype=np.int64), stems
    numeric = all(columns[name].dtype.kind == "f" for name in axis)
    level = groups(_folded(columns[axis]), sort=numeric)
    levels = columns[axis].iloc[np.unique(level, return_index=True)[1]]
    titles = [
        " ".join(f"{name} {part:g}" if isinstance(part, float) else part for name, part in row.items())
        for row in levels.to_dict("records")
    ]
    return level, titles if len(values) == 1 else [f"{stem} {title}" for title in titles for stem in stems]


def _cases(columns: pd.DataFrame, axis: list[str]) -> Ints:
    """Each row's case. A column that follows from the others and the output has no say."""
    columns = _folded(columns)
    if not axis:
        return groups(columns)

    def lateness(name: str) -> tuple[bool, bool, int]:
        # The date that a horizon points to follows from the date of issue, not the other way round.
        valid = names.has(name, names.VALID) and names.has(name, names.TIME)
        return valid, columns[name].dtype.kind == "f", columns[name].nunique()

    keys: list[str] = []
    count = groups(columns[axis]).max()
    for name in sorted((str(name) for name in columns if name not in axis), key=lateness):
        if (finer := groups(columns[[*axis, *keys, name]]).max()) > count:
            keys, count = [*keys, name], finer
    return groups(columns[keys])


def _ensembles(
    table: Table, case: Ints, member: Ints, output: Ints, values: Floats, shape: tuple[int, int]
) -> Floats:
    slot = pd.Series(member).groupby(case).rank(method="dense").to_numpy(np.int64) - 1
    check_shape(shape[0], int(slot.max()) + 1, shape[1])
    if slot.max() == 0 and len(case) > shape[1]:
        table.notes.append(
            "Each case has one member. If not, add the columns that differ between members to `member_id`."
        )
    row, column = np.nonzero(output >= 0)
    ensembles = np.full((shape[0], slot.max() + 1, shape[1]), np.nan)
    place = np.ravel_multi_index((case[row], slot[row], output[row, column]), ensembles.shape)
    if (again := pd.Series(place).duplicated().to_numpy()).any():
        first, second = map(table.where, row[place == place[again][0]][:2])
        raise AmbiguousError(
            f"The same member of the same case is in {first} and in {second}. "
            "Remove one, or name the columns that tell members apart with `member_id`.",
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
            f"The outcome in {table.where(row[differs.argmax()])} differs from another of its case. "
            "Give each case one outcome, or add a column that tells the cases apart."
        )
    return observations
