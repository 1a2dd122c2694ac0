"""The wide layout: a row for each case, a column for each member of each output."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cp4gen.errors import InputError
from cp4gen.formats import names
from cp4gen.formats.families import Family, matching, named_families, numbered_families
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


def read_wide(table: Table, layout: Layout, second: Table | None, *, seek_outcome: bool) -> Cases:
    """`second` is a table of outcomes. Without it, `seek_outcome` says whether they are in this table."""
    stated = [find(name, table.names) for name in listed(layout.outcome)] if seek_outcome else []
    if not table.headed and seek_outcome and layout.outcome is None and layout.members is None:
        stated = _first_column(table)
    free = [name for name in table.names if name not in stated]
    if layout.members is None:
        families = _guessed(
            table, free, stated, others_are_members=not seek_outcome or layout.outcome is not None
        )
    else:
        families = _stated(layout.members, free)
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
    if has_members.any() and not has_members.all():
        # Before the other columns are typed, as a footer would turn numbers and dates into text.
        table.notes.append(
            f"Left out {(~has_members).sum():,} of the rows, as they hold no members; the first is {table.where(int(has_members.argmin()))}."
        )
        table, ensembles = table.rows(has_members), ensembles[has_members]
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


def guess_outcomes(table: Table, stems: list[str], free: list[str]) -> list[str]:
    """One column for each output, or none where no column could be an outcome."""
    numeric = [name for name in free if name in table.numeric or names.only(name, names.OUTCOME)]
    found = [names.outcomes_for(stem, numeric, alone=len(stems) == 1) for stem in stems]
    if all(len(columns) == 1 for columns in found) and len({columns[0] for columns in found}) == len(stems):
        return [columns[0] for columns in found]
    possible = [name for columns in found for name in columns] or [
        name
        for name in numeric
        if not names.describes_case(name)
        and not names.has(name, names.SUMMARY)
        and table.column(name).dtype.kind == "f"
    ]
    if possible:
        each = f" of each of {some(stems)}" if len(stems) > 1 else ""
        raise AmbiguousError(
            f"It is not evident which column is the outcome{each}; candidates are {some(dict.fromkeys(possible))}. "
            "Name it with `outcome`, or say that there is none with outcome=[].",
            "outcome",
        )
    return []


def _first_column(table: Table) -> list[str]:
    numeric = table.numeric
    if len(numeric) < 2 or _unlike(table, numeric[:3], numeric[-1]):
        raise AmbiguousError(
            "The file has no header, and its first columns are unlike the rest. Add a header, or name "
            "`outcome` and `members`; the columns are called column 1, column 2 and so on.",
            "members",
        )
    table.notes.append(
        f"The file has no header, so {numeric[0]} was taken as the outcome; `outcome` changes that."
    )
    return numeric[:1]


def _guessed(table: Table, free: list[str], outcomes: list[str], *, others_are_members: bool) -> list[Family]:
    numeric = (
        [name for name in free if name in set(table.numeric)]
        if len(free) < 500
        else sorted(set(free) & set(table.numeric), key={name: j for j, name in enumerate(free)}.__getitem__)
    )
    if not table.headed:
        return [Family("", {name: name for name in numeric})]
    # A member column full of words must be refused by name, not passed over.
    families = [f for f in numbered_families(free) if f.worded or set(f.columns.values()) <= set(numeric)]
    families = [f for f in families if not set(f.columns.values()).isdisjoint(numeric) or len(f.columns) > 2]
    taken = {column for family in families for column in family.columns.values()}
    rest = [name for name in [*outcomes, *numeric] if name not in taken]
    said = [
        f
        for f in families
        if f.worded or (f.stem and names.outcomes_for(f.stem, rest, alone=False, loose=False))
    ]
    inputs = names.INPUT - {"x"} if any(names.has(name, names.OUTCOME) for name in rest) else names.INPUT
    families = said or [
        f
        for f in families
        if not f.stem or not (names.only(f.stem, inputs | names.QUANTILE) or names.describes_case(f.stem))
    ]
    if families:
        most = max(len(family.columns) for family in families)
        families = [f for f in families if len(f.columns) > most / 2 and (said or len(f.columns) == most)]
        for family in families:
            for name in numeric:
                if names.has(name, names.CONTROL) and names.key(
                    names.without(name, names.CONTROL | names.MEMBER)
                ) == names.key(family.stem):
                    family.columns["control"] = name
        return families
    if families := named_families([*outcomes, *numeric]):
        return families
    outcome = outcomes or [
        name for name in numeric if names.has(name, names.OUTCOME) and not names.describes_case(name)
    ]
    named = [
        name
        for name in numeric
        if name not in outcome and not names.describes_case(name) and not names.has(name, names.SUMMARY)
    ]
    named = [name for name in named if not name.startswith("column ") and not names.has(name, names.QUANTILE)]
    if (
        named
        and (len(outcome) == 1 or (others_are_members and not outcome))
        and not _unlike(table, named, [*outcome, *named][0])
    ):
        return [Family("", {name: name for name in named})]
    raise AmbiguousError(
        f"It is not evident which columns are members; the numeric ones are: {some(numeric) or 'none'}. Name them "
        'with `members`, as in members="temp_*". Quantiles are not members, and a table of inputs and '
        "targets needs a generator such as the forest.",
        "members",
    )


def _unlike(table: Table, columns: list[str], reference: str) -> bool:
    """Whether any column is too far from the reference, or too flat, to be a forecast of the same quantity."""
    values = table.numbers([reference, *columns], strict=False)
    values = values[np.isfinite(values).all(axis=1)]
    if len(values) < 5:
        return False
    centre, spread = np.median(values, axis=0), values.std(axis=0)
    return bool(
        ((np.abs(centre - centre[0]) > 2 * spread[0]) | (spread < spread[0] / 20)).any() and spread[0]
    )


def _stated(members: Names | Mapping[str, Names], columns: list[str]) -> list[Family]:
    if isinstance(members, Mapping):
        return [
            replace(_one_output(listed(given), columns), stem=str(output))
            for output, given in members.items()
        ]
    given = listed(members)
    if given and all(_is_pattern(item, columns) for item in given):
        return [_one_output([pattern], columns) for pattern in given]
    return [_one_output(given, columns)]


def _is_pattern(item: str, columns: list[str]) -> bool:
    return ("*" in item or "#" in item) and item not in columns


def _one_output(given: list[str], columns: list[str]) -> Family:
    if not given:
        raise InputError("`members` names no column. Name at least one for each output.")
    parts = []
    for item in given:
        if not _is_pattern(item, columns):
            parts.append(Family("", {item: find(item, columns)}))
            continue
        # `temp_*` also fits temp_obs, which as a member would make every set look perfect.
        parts.append(matching(item, [name for name in columns if not names.has(name, names.OUTCOME)]))
        if not parts[-1].columns:
            raise InputError(f"No column fits {item}. Choose from: {some(columns, 12)}.")
    if len(parts) == 1:
        return parts[0]
    return Family("", {column: column for part in parts for column in part.columns.values()})


def _ensembles(table: Table, families: list[Family]) -> np.ndarray:
    """Members pair up across outputs by their number, or by their order where the numbers have none in common."""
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
