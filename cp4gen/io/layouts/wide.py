"""The wide layout: a row for each case, a column for each member or quantile of each output."""

from dataclasses import replace
from functools import partial

import numpy as np

from cp4gen.core import names
from cp4gen.core.arrays import MAX_MAGNITUDE, Floats
from cp4gen.core.errors import InputError
from cp4gen.io.files.choosing import find, some
from cp4gen.io.files.limits import check_shape
from cp4gen.io.layouts import wide_checks
from cp4gen.io.layouts.families import Families, by_output, columns_of, keyword_of, stated_members
from cp4gen.io.layouts.join import each_row
from cp4gen.io.layouts.layout import Cases, Layout, listed, one_each
from cp4gen.io.layouts.table import Table
from cp4gen.io.layouts.units import check_units, unit_in
from cp4gen.io.layouts.wide_columns import first_column, guess_members, guess_outcomes, quantile_families


def read_wide(table: Table, layout: Layout) -> Cases:
    layout.refuse_unused(["member_id", "output_id"], "A wide table has a column for each member")
    quantiles = quantile_families(table, layout)
    families, stated = _roles(table, layout, quantiles)
    taken = {*columns_of(families.values()), *stated}
    free, kept = [name for name in table.names if name not in taken], layout.kept(list(families))
    outcome = [stated[j] for j in kept] if len(stated) == len(families) else stated
    families = dict(list(families.items())[j] for j in kept)
    one_each(outcome, outputs := list(families))

    ensembles, slots = _ensembles(table, families, levelled=bool(quantiles))
    if not -MAX_MAGNITUDE <= ensembles.min() <= ensembles.max() <= MAX_MAGNITUDE:  # as with any gap
        table.refuse_infinite(columns_of(families.values()))
        has_members = ~np.asarray(np.isnan(ensembles).all(axis=(1, 2)))
        if has_members.any() and not has_members.all():
            # Before the other columns are typed, as a footer would turn numbers and dates into text.
            table, ensembles = table.rows_with_members(has_members), ensembles[has_members]
    columns, observations = table.columns(free), table.numbers(outcome) if outcome else None
    table.refuse_infinite(outcome)
    members = keyword_of(families, table.names)
    used = replace(layout, layout="transposed" if table.turned else "wide", members=members, outcome=outcome)
    units = [unit_in(columns_of([family])[0]) for family in families.values()]
    check_units(zip(units, map(unit_in, outcome), strict=False), table.notes)
    wanted, levels = partial(each_row, columns, outputs), np.array(slots, float) if quantiles else None
    if table.source is not None and "file" not in columns and table.distinct(free) < len(table):
        columns = columns.assign(file=table.source.array)  # nothing else tells the files' cases apart
    return Cases(ensembles, observations, outputs, used, columns, units, wanted, levels=levels)


def _roles(table: Table, layout: Layout, quantiles: Families) -> tuple[Families, list[str]]:
    """Each output's members, and the outcomes' columns. Guesses are checked."""
    guess_outcome, guessed = layout.outcome is None, layout.members is None and not quantiles
    outcomes = [find(name, table.names) for name in listed(layout.outcome)]
    if guessed and guess_outcome and not table.headed:
        outcomes = first_column(table)
    elif guessed and table.headed and layout.layout is None:
        wide_checks.check_rows_are_cases(table)
    free = [name for name in table.names if name not in outcomes]
    if guessed:
        families = by_output(guess_members(table, outcomes, need_outcome=guess_outcome))
    else:
        families = quantiles or by_output(stated_members(layout.members or [], free))
    taken = set(columns_of(families.values()))
    # Beside its quantiles or bounds, these are a model's point forecast.
    if quantiles:
        taken |= {f.stem for f in quantiles.values() if names.has(columns_of([f])[0], names.ENDS)}
        taken |= {name for name in free if names.only(name, names.FORECAST)}
    free = [name for name in free if name not in taken]
    if guess_outcome and not outcomes:
        outcomes = guess_outcomes(table, [family.stem for family in families.values()], free)
    if guessed:
        others = [name for name in free if name in table.numeric and name not in outcomes]
        wide_checks.other_runs(table, families, others, bare=not guess_outcome)
        wide_checks.check_members(table, families, outcomes)
    if guess_outcome and outcomes and table.headed and not quantiles:
        wide_checks.check_outcomes(table, families, outcomes)
    return families, outcomes


def _ensembles(table: Table, families: Families, *, levelled: bool) -> tuple[Floats, list[str]]:
    """Members pair up across outputs by their number, or by their order if no number is shared."""
    columns = [family.columns for family in families.values()]
    if not levelled and not set.intersection(*map(set, columns)):
        if len(set(map(len, columns))) > 1:
            raise InputError(f"The outputs have {some(map(len, columns))} members. Give each the same ones.")
        columns = [dict(zip(columns[0], part.values(), strict=True)) for part in columns]
    slots = list(dict.fromkeys(member for part in columns for member in part))
    check_shape(len(table), len(slots), len(columns))
    values = table.numbers([output.get(slot) for slot in slots for output in columns])
    return values.reshape(len(table), len(slots), len(columns)), slots
