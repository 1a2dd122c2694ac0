"""The wide layout: a row for each case, a column for each member of each output."""

from dataclasses import replace

import numpy as np

from cp4gen.errors import InputError
from cp4gen.formats.families import Family, matching
from cp4gen.formats.join import joined_outcomes
from cp4gen.formats.layout import (
    AmbiguousError,
    Cases,
    Layout,
    Names,
    find,
    kept_outputs,
    listed,
    one_each,
    some,
)
from cp4gen.formats.limits import check_shape
from cp4gen.formats.table import Table
from cp4gen.formats.wide_columns import first_column, guess_members, guess_outcomes, stated_members


def read_wide(table: Table, layout: Layout, second: Table | None, *, seek_outcome: bool) -> Cases:
    """`second` is a table of outcomes. Without it, `seek_outcome` says whether they are in this table."""
    stated = [find(name, table.names) for name in listed(layout.outcome)] if seek_outcome else []
    if not table.headed and seek_outcome and layout.outcome is None and layout.members is None:
        stated = first_column(table)
    free = [name for name in table.names if name not in stated]
    if layout.members is None:
        families = guess_members(table, free, stated, need_outcome=seek_outcome and layout.outcome is None)
    else:
        families = stated_members(layout.members, free)
    outputs = [
        family.stem or ("y" if len(families) == 1 else family.pattern or f"y{j + 1}")
        for j, family in enumerate(families)
    ]
    if len(set(outputs)) < len(outputs):
        raise AmbiguousError(
            f"The columns {some(family.pattern for family in families)} could be members of one output or of "
            "several. Name the members of each with `members`.",
            "members",
        )
    taken = {column for family in families for column in family.columns.values()}
    free = [name for name in free if name not in taken]
    if seek_outcome and layout.outcome is None and not stated:
        stated = guess_outcomes(table, [family.stem for family in families], free)
    kept = kept_outputs(outputs, layout)
    outcome = [stated[j] for j in kept] if len(stated) == len(outputs) else stated
    families, outputs = [families[j] for j in kept], [outputs[j] for j in kept]
    one_each(outcome, outputs)

    ensembles = _ensembles(table, families)
    has_members = ~np.isnan(ensembles).all(axis=(1, 2))
    if has_members.any():
        # Before the other columns are typed, as a footer would turn numbers and dates into text.
        table, ensembles = table.rows_with_members(has_members), ensembles[has_members]
    columns = table.columns([name for name in free if name not in stated])
    observations = table.numbers(outcome) if outcome else None
    used = replace(
        layout,
        layout="transposed" if table.turned else "wide",
        members={output: _shortest(family, table) for output, family in zip(outputs, families, strict=True)},
        outcome=outcome,
    )
    if second is not None:
        observations, outcome, on = joined_outcomes(columns, second, outputs, layout)
        used = replace(used, outcome=outcome, on=on)
    return Cases(ensembles, observations, outputs, used, columns)


def _ensembles(table: Table, families: list[Family]) -> np.ndarray:
    """Members pair up across outputs by their number, or by their order if no number is shared."""
    ids = [list(family.columns) for family in families]
    if not set.intersection(*map(set, ids)):
        if len(set(map(len, ids))) > 1:
            raise InputError(f"The outputs have {some(map(len, ids))} members. Give each the same members.")
        ids = [ids[0]] * len(ids)
    slots = {
        member: slot for slot, member in enumerate(dict.fromkeys(member for part in ids for member in part))
    }
    check_shape(len(table), len(slots), len(families))
    ensembles = np.full((len(table), len(slots), len(families)), np.nan)
    for j, family in enumerate(families):
        ensembles[:, [slots[member] for member in ids[j]], j] = table.numbers(list(family.columns.values()))
    return ensembles


def _shortest(family: Family, table: Table) -> Names:
    columns = list(family.columns.values())
    exact = family.pattern and list(matching(family.pattern, table.names).columns.values()) == columns
    return family.pattern if exact else columns
