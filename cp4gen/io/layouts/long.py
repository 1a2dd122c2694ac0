"""The long layout: a row for each member, as hubverse and scoringutils write it.

A unit is the rows that differ only in their member: one case, or one output of it. Keys are typed, compared
and joined once for each unit.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from cp4gen.core import names
from cp4gen.core.arrays import Floats, Ints
from cp4gen.core.errors import InputError, question
from cp4gen.core.quantiles import levels_in, rise
from cp4gen.io.files.choosing import find, some
from cp4gen.io.files.frames import is_text, levels, spread, trimmed
from cp4gen.io.files.limits import check_shape
from cp4gen.io.layouts import dates, keys, standards
from cp4gen.io.layouts.join import placed
from cp4gen.io.layouts.layout import Cases, Layout, Wanted, listed, one_each, slots_of
from cp4gen.io.layouts.long_columns import member_ids, output_column, row_numbers, value_columns
from cp4gen.io.layouts.table import Table
from cp4gen.io.layouts.units import check_units, unit_in
from cp4gen.io.layouts.wide_columns import guess_outcomes


def read_long(table: Table, layout: Layout) -> Cases:
    hub = standards.is_hub(table)
    table, ids, levelled = standards.members_only(table)
    table, used = _roles(table, replace(layout, layout="quantiles" if levelled else "long"), ids)
    ids, axis, values, outcome = map(listed, (used.member_id, used.output_id, used.members, used.outcome))
    others = [name for name in table.names if name not in (*ids, *values, *outcome)]
    row_levels = _levels(table, ids, stated=levelled)
    if row_levels is None and (layout.member_id is None or ids):
        _check_keys(table, ids, others, outcome, stated=layout.member_id is not None or hub)
    unit = table.groups(others)
    columns = table.rows(keys.first_rows(unit)).columns(others)
    quantiles, member = (
        (None, _members(table, ids, unit)) if row_levels is None else pd.factorize(row_levels)[::-1]
    )
    if layout.output_id is None and len(values) == 1:
        axis = output_column(columns, member, unit, hub=hub)
    _check_blanks(table, axis, others, unit)
    level, outputs = _outputs(columns, axis, values)
    case = _cases(columns, axis)

    kept = layout.kept(outputs)
    output = slots_of(kept, outputs).reshape(-1, len(values))[level]  # of each unit and value
    forecast, known = table.numbers(values), table.numbers(outcome) if outcome else None
    table.refuse_infinite([*values, *outcome])
    # Outputs that were left as cases on request are pooled on request too.
    used = replace(
        used, output_id=axis, where={} if layout.output_id == [] and not layout.where else layout.where
    )
    rows: slice | Ints = slice(None)
    # Some files give the outcome as one more member, called obs.
    named = len(ids) == 1 and is_text(table.frame[ids[0]])
    if named and known is None and (observed := table.says(ids[0], names.OUTCOME)).any():
        rows, known = np.flatnonzero(~observed), np.where(observed[:, None], forecast, np.nan)
    units = [unit_in(name) for name in values]
    check_units(zip(units, map(unit_in, outcome), strict=False), table.notes)

    shape = keys.count(case), len(kept)
    observations = None if known is None else placed(_per_unit(table, unit, known), case, output, shape)
    own = case[unit[rows]]
    slot = keys.ranks_within(member[rows], own) if quantiles is None else member[rows]
    ensembles = _ensembles(table.rows(rows), own, slot, output[unit[rows]], forecast[rows], shape)
    quantiles = quantiles if levelled or (quantiles is not None and rise(ensembles)) else None
    described = _per_case(columns.drop(columns=axis), case, table.notes)
    of_unit = np.array(outputs, object)[level] if axis and len(values) == 1 else None
    wanted = partial(Wanted, columns, _stems(values), case, output, of_unit)
    outputs = [outputs[j] for j in kept]
    return Cases(ensembles, observations, outputs, used, described, units, wanted, levels=quantiles)


def _roles(table: Table, layout: Layout, ids: list[str]) -> tuple[Table, Layout]:
    """The table without what is of no member, and each column's part. `ids` are a standard's."""
    if layout.member_id is not None:
        known = table.names if table.source is None else [*table.names, "file"]
        ids = [find(name, known) for name in listed(layout.member_id)]
    elif not ids:
        ids = member_ids(table)
    outcome = [find(name, table.names) for name in listed(layout.outcome)]
    free = [name for name in table.names if name not in (*ids, *outcome)]
    axis = [find(name, free) for name in listed(layout.output_id)]
    values = [find(name, [n for n in free if n not in axis]) for name in listed(layout.members)]
    present = [name for name in ids if name in table.names]
    if numbering := row_numbers(table, present, [*outcome, *axis, *values, *listed(layout.on)]):
        table.notes.append(f"Left out {some(numbering)}, which only numbers the rows.")
        table, free = table.without(numbering), [name for name in free if name not in numbering]
    values = values or [name for name in value_columns(table, free, present + axis) if name not in axis]
    if layout.outcome is None:
        said = [name for name in free if names.has(name, names.OUTCOME | names.WEAK_OUTCOME)]
        outcome = guess_outcomes(table, _stems(values), [name for name in said if name not in values + axis])
    one_each(outcome, values)
    has_value = np.asarray(~np.isnan(table.numbers(values)).all(axis=1))
    if not has_value.any():
        raise question(f"Column {some(values)} holds no numbers.", "Name the members' values", "members")
    table = table.rows_with_members(has_value)
    table, ids = _with_files(table, ids, values + outcome, stated=layout.member_id is not None)
    return table, replace(layout, member_id=ids, output_id=axis, members=values, outcome=outcome)


def _levels(table: Table, ids: list[str], *, stated: bool) -> Floats | None:
    """Each row's level, if its one id names that as 0.1 and q10 do."""
    one = [name for name in ids if len(ids) == 1 and name in table.names]
    for name in [name for name in one if stated or name not in table.numeric or not table.is_whole(name)]:
        text = trimmed(table.text(name))
        if (found := levels_in(levels(text).tolist(), stated=stated)) is not None:
            return np.asarray(spread(text, found, 0))
    if stated:
        raise InputError(f"{some(ids) or 'A column'} must give each row's level: two or more, from 0 to 1.")
    return None


def _members(table: Table, ids: list[str], unit: Ints) -> Ints:
    """Each row's member. Without ids, a unit's members are in the order of its rows."""
    # A weight or a row number differs between a member's outputs too, so it counts only where it must.
    for count in range(1, len(ids)):
        if keys.count(keys.groups([unit, table.groups(ids[:count])], len(table))) == len(table):
            return table.groups(ids[:count])
    if not ids or ids == ["file"]:
        return np.asarray(pd.Series(unit).groupby(unit).cumcount(), np.int64)
    return table.groups(ids)


def _stems(values: list[str]) -> list[str]:
    return [names.without(name, names.FORECAST | names.MEMBER) for name in values]


def _per_case(columns: pd.DataFrame, case: Ints, notes: list[str]) -> pd.DataFrame:
    if keys.count(case) == len(case):
        return columns
    if varying := keys.varying(columns, map(str, columns), case):
        notes.append(f"Left out {some(varying)}, which differs between the outputs of a case.")
    return columns.drop(columns=varying).iloc[keys.first_rows(case)]


def _outputs(columns: pd.DataFrame, axis: list[str], values: list[str]) -> tuple[Ints, list[str]]:
    """Each unit's level of the output columns, and the outputs' names: for each level, one for each value."""
    stems = [stem or (name if values[1:] else "y") for stem, name in zip(_stems(values), values, strict=True)]
    if not axis:
        return np.zeros(len(columns), dtype=np.int64), stems
    level = keys.groups_of(columns, axis)
    if all(columns[name].dtype.kind == "f" for name in axis):
        level = np.asarray(columns.groupby(axis, dropna=False).ngroup(), np.int64)
    titles = [
        " ".join(f"{name} {part:g}" if isinstance(part, float) else part for name, part in row.items())
        for row in columns[axis].iloc[keys.first_rows(level)].to_dict("records")
    ]
    return level, titles if len(values) == 1 else [f"{stem} {title}" for title in titles for stem in stems]


def _cases(columns: pd.DataFrame, axis: list[str]) -> Ints:
    """Each unit's case. A column that follows from the others and the output has no say."""
    if not axis:
        return np.arange(len(columns))

    def lateness(name: str) -> tuple[bool, bool, int]:
        # The date that a horizon points to follows from the date of issue, not the other way round.
        valid = names.has(name, names.VALID) and names.has(name, names.TIME)
        return valid, columns[name].dtype.kind == "f", columns[name].nunique()

    needed: list[str] = []
    count = keys.count(keys.groups_of(columns, axis))
    for name in sorted((str(name) for name in columns if name not in axis), key=lateness):
        if (finer := keys.count(keys.groups_of(columns, [*axis, *needed, name]))) > count:
            needed, count = [*needed, name], finer
    return keys.groups_of(columns, needed)


def _ensembles(
    table: Table, case: Ints, slot: Ints, output: Ints, values: Floats, shape: tuple[int, int]
) -> Floats:
    members = keys.count(slot)
    check_shape(shape[0], members, shape[1])
    place = ((case * members + slot) * shape[1])[:, None] + output
    wanted = slice(None) if output.min(initial=0) >= 0 else output.ravel() >= 0
    places = place.ravel()[wanted]
    ensembles = np.full(shape[0] * members * shape[1], np.nan)
    filled = np.zeros(len(ensembles), bool)
    ensembles[places], filled[places] = values.ravel()[wanted], True
    if np.count_nonzero(filled) < len(places):
        again = places[pd.Series(places).duplicated().argmax()]
        first, second = map(table.where, np.nonzero((place == again) & (output >= 0))[0][:2])
        cause = f"The same member of the same case is in {first} and in {second}."
        raise question(cause, "Remove one, or name the columns that tell members apart", "member_id")
    return ensembles.reshape(shape[0], members, shape[1])


def _per_unit(table: Table, unit: Ints, known: Floats) -> Floats:
    outcomes = np.full((keys.count(unit), known.shape[1]), np.nan)
    for outcome, values in zip(outcomes.T, known.T, strict=True):
        given = ~np.isnan(values)
        rows = slice(None) if given.all() else given
        outcome[unit[rows]] = values[rows]
        if (differs := given & (outcome[unit] != values)).any():
            raise InputError(
                f"The outcome in {table.where(int(differs.argmax()))} differs from another of its case. "
                "Give each case one outcome, or add a column that tells the cases apart."
            )
    return outcomes


def _check_keys(table: Table, ids: list[str], others: list[str], outcome: list[str], *, stated: bool) -> None:
    """Ask where a column that differs between the members of a case has split it. `others` name the case."""
    units, members = table.distinct(others), table.distinct(ids)
    alone = units == len(table)
    if (ids and (members == 1 or units * members <= len(table))) or (not alone and (stated or not ids)):
        return
    suspects = [name for name in others if not (names.places_case(name) or dates.are_iso(table.column(name)))]
    suspects = [name for name in suspects if not names.only(name, names.OUTPUT_ID)]
    if not (alone or outcome):
        suspects = [name for name in suspects if table.column(name).dtype.kind == "f"]
    kept = others
    for name in sorted(suspects, key=lambda name: -table.distinct([name])):
        rest = [other for other in kept if other != name]
        case = table.groups(rest)
        same_outcome = not any(keys.varies_within(table.values(column), case) for column in outcome)
        if same_outcome and (table.distinct([*rest, *ids]) == len(table) if ids else bool(rest)):
            kept = rest
    case = table.groups(kept)
    splitting = [name for name in others if name not in kept and keys.varies_within(table.key(name), case)]
    splitting.sort(key=lambda name: table.distinct([name]))
    action = "Name all the columns that differ between members"
    if splitting:
        which = some(splitting, 3)
        harm = "Each case would have one member" if alone else "Cases would be split"
        choices = {f"{which}: differs between members": [*ids, *splitting]}
        choices[f"{which}: names the case"] = [] if alone else ids
        raise question(f"{harm}, because rows of one case differ in {which}.", action, "member_id", choices)
    if alone and ids and not stated:
        cause = f"Each case would have one member, although {some(ids)} has {members:,} values."
        raise question(cause, action, "member_id", {"Each row is a case": []})


def _check_blanks(table: Table, axis: list[str], others: list[str], unit: Ints) -> None:
    """A row that lacks its output or part of its key would become an output, or a case, of its own."""
    sizes = np.bincount(unit)
    stray = sizes < np.median(sizes) / 2
    for name in others if stray.any() else axis:
        blank = table.blank(name)
        if name in axis and name not in table.numeric:
            blank = table.frame[name].isna().to_numpy()  # NA may be an output's name
        blank = blank if name in axis else blank & stray[unit]
        if blank.any() and not table.blank(name).all():
            raise InputError(
                f"{name} is blank in {table.where(int(blank.argmax()))}. Fill it in, or remove the row."
            )


def _with_files(table: Table, ids: list[str], values: list[str], *, stated: bool) -> tuple[Table, list[str]]:
    """Rows of several files: where only the file tells them apart, it becomes a column. Gives the new ids."""
    if table.source is None or "file" in table.names:
        return table, ids
    rest = [name for name in table.names if name not in values]
    if not keys.varies_within(keys.coded(table.source), table.groups(rest)):
        return table, [name for name in ids if name != "file"]
    if not stated:
        cause = f"The files have rows for the same cases{' and members' if ids else ''}."
        choices = {"Each file has more members": [*ids, "file"], "Each file has other cases": ids}
        raise question(cause, "Remove a file that is there twice, or say which", "member_id", choices)
    return replace(table, frame=table.frame.assign(file=table.source.array)), ids
