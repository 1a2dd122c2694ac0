"""Which columns of a long table hold the values, and which tell members and outputs apart."""

import numpy as np
import pandas as pd

from cp4gen._arrays import Ints
from cp4gen.formats import names
from cp4gen.formats.families import numbered_families
from cp4gen.formats.grid import has_fractions
from cp4gen.formats.layout import (
    AmbiguousError,
    some,
)
from cp4gen.formats.table import Table

QUANTILE_COLUMNS = "quantile", "quantilelevel"


def is_long(table: Table) -> bool:
    if table.called("outputtype"):
        return True
    if any(family.worded and len(family.columns) > 1 for family in numbered_families(table.numeric)):
        return False
    ids = member_ids(table)
    usual = _usual_values(table.numeric)
    if (usual and (ids or table.called(*QUANTILE_COLUMNS))) or (
        ids and table.text(ids[0]).duplicated().any()
    ):
        return True
    # One case alone repeats no member id, and some files have no such column. Both repeat their keys.
    keys = [name for name in table.names if name not in table.numeric or names.describes_case(name)]
    keys = [name for name in keys if name not in ids]
    if not keys or not (ids or usual):
        return False
    beside = [name for name in table.names if names.has(name, names.OUTCOME) and name not in keys]
    repeats = pd.DataFrame({name: table.text(name) for name in keys + beside}).duplicated(keep=False)
    return bool(repeats.mean() > 0.9)


def member_ids(table: Table) -> list[str]:
    ids = table.called("outputtypeid") or [name for name in table.names if names.only(name, names.MEMBER_ID)]
    ids = [name for name in ids if not has_fractions(table.numbers([name], strict=False))]
    # Beside a sample's number, a run or a scenario is part of what names the case.
    sure = [name for name in ids if not names.only(name, frozenset({"run", "scenario", "number"}))]
    models = _usual_values(table.numeric) and not table.called(*QUANTILE_COLUMNS)
    return sure or ids or (table.called("model") if models else [])


def value_columns(table: Table, free: list[str], ids: list[str]) -> list[str]:
    """The column of a usual name, or else the numeric ones that differ between a case's members."""
    found = _usual_values(free)
    evident = len(found) == 1
    if not found:
        numeric = [name for name in free if name in table.numeric and not names.describes_case(name)]
        case = groups(table.columns([name for name in free if name not in numeric]))
        numeric = [name for name in numeric if not names.has(name, names.OUTCOME)]
        distinct = pd.DataFrame(table.numbers(numeric, strict=False)).groupby(case).nunique().max()
        found = [
            name
            for name, count in zip(numeric, distinct, strict=True)
            if count > 1 or names.outcomes_for(name, free, alone=False, loose=False)
        ] or numeric
        # If members repeat, one of these columns is a key and not a value.
        repeats = pd.DataFrame({"": case} | {name: table.text(name) for name in ids}).duplicated().any()
        evident = len(found) == 1 or (bool(found) and not (ids and repeats))
    if not evident:
        raise AmbiguousError(
            f"It is not evident which columns hold the members' values; candidates are: "
            f"{some(found) or 'none'}. Name them with `members`.",
            "members",
        )
    return found


def groups(columns: pd.DataFrame, *, sort: bool = False) -> Ints:
    """A number for each distinct row, in order of appearance unless sorted."""
    if columns.columns.empty:
        return np.zeros(len(columns), dtype=np.int64)
    return np.asarray(columns.groupby(list(columns), sort=sort, dropna=False).ngroup(), dtype=np.int64)


def output_column(columns: pd.DataFrame, member: Ints, *, hub: bool) -> list[str]:
    for name in map(str, columns):
        called = (hub and names.key(name) == "horizon") or names.only(name, names.OUTPUT_ID)
        # Outputs are joint only where one member runs through them.
        if called and columns[name].groupby(member).nunique().max() > 1:
            return [name]
    return []


def _usual_values(columns: list[str]) -> list[str]:
    return [name for name in columns if names.only(name, names.FORECAST | {"y"}) and names.key(name) != "y"]
