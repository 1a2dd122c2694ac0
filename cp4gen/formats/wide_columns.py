"""Which columns of a wide table are members and outcomes: as guessed, or as stated."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cp4gen.errors import InputError
from cp4gen.formats import names
from cp4gen.formats.families import Family, matching, named_families, numbered_families
from cp4gen.formats.layout import (
    AmbiguousError,
    Names,
    find,
    listed,
    some,
)
from cp4gen.formats.table import Table


def guess_members(table: Table, free: list[str], outcomes: list[str], *, need_outcome: bool) -> list[Family]:
    """Numbered columns, or else those that share an outcome's stem, or else all that look like it."""
    is_numeric = set(table.numeric)
    numeric = [name for name in free if name in is_numeric]
    if not table.headed:
        return [Family("", {name: name for name in numeric})]
    if families := _numbered(free, numeric, outcomes) or named_families([*outcomes, *numeric]):
        return families
    measured = [name for name in numeric if not names.describes_case(name) and not name.startswith("column ")]
    outcome = outcomes or [name for name in measured if names.has(name, names.OUTCOME)]
    rest = [name for name in measured if not names.has(name, names.OUTCOME | names.SUMMARY | names.QUANTILE)]
    rest = [name for name in rest if not re.search(r"(?i)(?:^|[ _.-])p_?[0-9]", name)]
    anchored = len(outcome) == 1 or not (outcome or need_outcome)
    if rest and anchored and not _unlike(table, rest, [*outcome, *rest][0]):
        table.notes.append(f"The members were taken to be {some(rest)}; `members` changes that.")
        return [Family("", {name: name for name in rest})]
    raise AmbiguousError(
        f"It is not evident which columns are members; the numeric ones are: {some(numeric) or 'none'}. "
        'Name them with `members`, as in members="temp_*". Quantiles are not members, and a table of '
        "inputs and targets needs a generator such as the forest.",
        "members",
    )


def _numbered(free: list[str], numeric: list[str], outcomes: list[str]) -> list[Family]:
    # A column that is called a member counts even if it is full of words, so that it is refused by name.
    families = [f for f in numbered_families(free) if f.worded or set(f.columns.values()) <= set(numeric)]
    families = [f for f in families if not _percentiles(f)]
    taken = {column for family in families for column in family.columns.values()}
    rest = [name for name in [*outcomes, *numeric] if name not in taken]
    said = [
        f
        for f in families
        if f.worded or (f.stem and names.outcomes_for(f.stem, rest, alone=False, loose=False))
    ]
    # R calls unnamed columns X1, X2…, but beside a plain y those are inputs.
    inputs = names.INPUT - {"x"} if any(names.has(name, names.OUTCOME) for name in rest) else names.INPUT
    families = said or [
        f
        for f in families
        if not (names.only(f.stem, inputs | names.QUANTILE) or names.describes_case(f.stem))
    ]
    most = max((len(family.columns) for family in families), default=0)
    families = [f for f in families if len(f.columns) > most / 2 and (said or len(f.columns) == most)]
    controls = {
        names.key(names.without(name, names.CONTROL | names.MEMBER)): name
        for name in rest
        if names.has(name, names.CONTROL)
    }
    for family in families:
        if names.key(family.stem) in controls:
            family.columns["control"] = controls[names.key(family.stem)]
    return families


def _percentiles(family: Family) -> bool:
    """p10, p50 and p90, as against the perturbed members p1, p2 and p3."""
    lettered = re.search(r"(?i)(?:^|[ _.-])p_?#", family.pattern)
    return bool(lettered) and len(family.columns) > 1 and "2" not in family.columns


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
        each = f" of each of {some(stem or 'y' for stem in stems)}" if len(stems) > 1 else ""
        raise AmbiguousError(
            f"It is not evident which column is the outcome{each}; candidates are "
            f"{some(dict.fromkeys(possible))}. Name it with `outcome`, or give outcome=[] for none.",
            "outcome",
        )
    return []


def first_column(table: Table) -> list[str]:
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


def stated_members(members: Names | Mapping[str, Names], columns: list[str]) -> list[Family]:
    if isinstance(members, Mapping):
        return [
            replace(_one_output(listed(given), columns), stem=str(output))
            for output, given in members.items()
        ]
    given = listed(members)
    if given and all(_is_pattern(item, columns) for item in given):
        return [_one_output([pattern], columns) for pattern in given]
    return [_one_output(given, columns)]


def _unlike(table: Table, columns: list[str], reference: str) -> bool:
    """Whether any column is too far from the reference, or too flat, to be a forecast of it."""
    values = table.numbers([reference, *columns], strict=False)
    values = values[np.isfinite(values).all(axis=1)]
    if len(values) < 5:
        return False
    centre, spread = np.median(values, axis=0), values.std(axis=0)
    return bool(
        ((np.abs(centre - centre[0]) > 2 * spread[0]) | (spread < spread[0] / 20)).any() and spread[0]
    )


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
