"""The wide layout: a row for each case, a column for each member or quantile of each output."""

from dataclasses import replace
from functools import partial

import numpy as np

from cp4gen.core import names
from cp4gen.core.arrays import MAX_MAGNITUDE, MAX_OUTPUTS, Floats
from cp4gen.core.axes import varies_less
from cp4gen.core.errors import Choice, InputError, Message, question
from cp4gen.io.files.choosing import find, some
from cp4gen.io.files.limits import check_shape
from cp4gen.io.layouts import keys
from cp4gen.io.layouts.ambiguities import odd_members, sample_of, standing
from cp4gen.io.layouts.families import (
    Families,
    by_output,
    columns_of,
    keyword_of,
    numbered_families,
    stated_members,
)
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
    """Each output's members, and the outcomes' columns. Guesses are checked, and a doubt is a question."""
    guess_outcome, guessed = layout.outcome is None, layout.members is None and not quantiles
    outcomes = [find(name, table.names) for name in listed(layout.outcome)]
    if guessed and guess_outcome and not table.headed:
        outcomes = first_column(table)
    elif guessed and table.headed and layout.layout is None:
        _check_rows_are_cases(table)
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
        _other_runs(table, families, others, bare=not guess_outcome)
        _check_members(table, families, outcomes)
    if guess_outcome and outcomes and table.headed and not quantiles:
        _check_outcomes(table, families, outcomes)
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


def _check_members(table: Table, families: Families, outcomes: list[str]) -> None:
    """Members are alike. `outcomes` may be empty."""
    for family in families.values():
        columns = list(family.columns.values())
        values = sample_of(table, columns)
        if not (outcomes or family.says_member) and varies_less(values[:, :, None], 0):
            few = len(table.numeric) <= MAX_OUTPUTS
            one = [Choice("Each row is a member of one case", {"axes": "member output"})] if few else []
            stated = {"layout": "wide", "members": keyword_of(families, table.names)}
            draws = Choice("Each row is a member, and each column a case", {"layout": "draws"})
            choices = [*one, draws, Choice("Each row is a case", stated)]
            cause = f"The columns {some(columns)} differ too much to be members, so the rows may be."
            raise question(cause, "Say which way round it is", ("layout", "axes"), choices)
        if odd := [columns[j] for j in np.flatnonzero(odd_members(values))]:
            rest, whole = (keyword_of(families, table.names, without=each) for each in (odd, []))
            cause = f"{some(odd)} is constant or on another scale, unlike the other members."
            answers = {f"Leave out {some(odd, 3)}": rest, "Keep them all": whole}
            raise question(cause, "Say which columns are members", "members", answers)


def _check_outcomes(table: Table, families: Families, outcomes: list[str]) -> None:
    """An outcome that behaves like a member would make the sets look far better than they are."""
    for family, outcome in zip(families.values(), outcomes, strict=True):
        values = sample_of(table, columns := [outcome, *family.columns.values()])
        same = np.flatnonzero((values == values[:, :1]).all(axis=0))
        kept = Choice(f"{some(outcomes, 3)}: the outcome", {"outcome": outcomes})
        if len(values) >= 10 and len(set(values[:, 0])) > 3 and len(same) == 2 < len(columns):
            cause = f"{outcome} is the same as the member {columns[same[1]]} in every case."
            raise question(cause, "Say which", "outcome", [kept, Choice("It is no outcome", {"outcome": []})])
        lies = standing(values) if family.is_bare(outcome) else "apart"
        if lies == "central" or (family.says_member and lies != "apart"):
            keywords = {"members": keyword_of(families, table.names, extra=outcomes), "outcome": []}
            control = Choice(f"{some(outcomes, 3)}: the control run, a member", keywords)
            cause = f"{outcome} could be the outcome, or the control run beside {some(columns[1:], 3)}."
            raise question(cause, "Say which", "outcome", [kept, control])


def _other_runs(table: Table, families: Families, free: list[str], *, bare: bool) -> None:
    """Add a `bare` control run, as Open-Meteo's t beside t_member01, and offer a high-resolution one."""
    for family in [family for family in families.values() if bare and family.says_member]:
        for name in [name for name in free if family.is_bare(name)][:1]:
            family.columns["control"] = name
            table.notes.append(f"{name} was read as the control run, and so as a member.")
    runs = [name for name in free if names.has(name, names.DETERMINISTIC)]
    if runs := names.evident([names.outcomes_for(stem, runs, alone=False) or runs for stem in families]):
        offer = {f"{some(runs, 3)}: a member too": keyword_of(families, table.names, extra=runs)}
        table.notes.append(
            Message.of(f"{some(runs)} was not taken for a member.", "Make it one", "members", offer)
        )


def _check_rows_are_cases(table: Table) -> None:
    """Without numbered members, a table may be a long one whose member column has an unusual name."""
    if len(table.names) > 30 or any(family.worded for family in numbered_families(table.names)):
        return
    free = [name for name in table.names if not table.numbers_rows(name)]
    known = names.outcomes_for("", table.numeric, alone=True)
    measured = [name for name in table.measured if name not in known]
    # A year or a place counts members only if the outcome ignores it, or if a case would have but one.
    barred = names.LEAD | names.TIME if known or len(measured) < 2 else names.IDENTIFIER | names.PLACE_OR_TIME
    choices: list[Choice] = []
    for name in [n for n in free if n not in known and table.is_whole(n) and not names.has(n, barred)]:
        case = table.groups(rest := [other for other in free if other != name and other not in measured])
        cases, most = keys.count(case), min(len(table) / 2, 1.5 * len(table) / table.distinct([name]))
        values = [n for n in measured if n != name and keys.varies_within(table.values(n), case)]
        if values and 1 < cases <= most and table.distinct([*rest, name]) == len(table):
            choices.append(Choice(f"{name} counts the members", {"member_id": name}))
            apart = Choice("Each row is a case", {"layout": "wide", "members": values})
    if choices:
        cause = f"Rows repeat but for {some(c.keywords['member_id'] for c in choices)}, as members' rows do."
        raise question(cause, "Say what tells members apart", "member_id", [*choices, apart])
