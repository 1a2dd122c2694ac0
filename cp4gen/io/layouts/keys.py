"""Rows that agree in some columns, found on whole numbers and so in time proportional to the rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.core.arrays import Ints
from cp4gen.core.splitting import numbered
from cp4gen.io.files.frames import is_text, levels, spread
from cp4gen.io.files.numbers import has_fractions, in_ascii


def coded(column: "pd.Series[Any]") -> Ints:
    """A number from 0 for each distinct value, whatever its letter case. Not every number need be used."""
    if is_text(column):
        folded, distinct = in_ascii(levels(column)).str.lower().factorize()
        if len(distinct) == len(folded) and not column.hasnans:
            return np.asarray(column.cat.codes, np.int64)
        return np.asarray(spread(column, folded, len(distinct)), np.int64)
    values, rows = column.to_numpy(), len(column)
    if values.dtype.kind == "f" and rows > 10_000 and not has_fractions(values[:100]):
        with np.errstate(invalid="ignore"):
            whole = values.astype(np.int64)
        values = whole if (whole == values).all() else values
    if values.dtype.kind == "i" and rows and int(values.max()) - (low := int(values.min())) < rows:
        return values.astype(np.int64, copy=False) - low  # three times as quick as hashing
    return numbered(values)


def groups(keys: Iterable[Ints], rows: int) -> Ints:
    """A number from 0 for each distinct combination of codes, in order of appearance."""
    joint, size = None, 1
    for key in keys:
        count = int(key.max(initial=0)) + 1
        if joint is not None and size * count > 2**62:
            joint = numbered(joint)
            size = int(joint.max()) + 1
        if count > 1:
            joint, size = key if joint is None else joint * count + key, size * count
    if joint is None:
        return np.zeros(rows, np.int64)
    if size > 2 * rows:
        return numbered(joint)
    number = np.empty(size, np.int64)
    number[np.argsort(first_rows(joint, size), kind="stable")] = np.arange(size)
    return number[joint]


def count(group: Ints) -> int:
    return int(group.max(initial=-1)) + 1


def first_rows(group: Ints, size: int | None = None) -> Ints:
    """Each group's first row; past the last row for a number that is not used."""
    first = np.full(count(group) if size is None else size, len(group))
    np.minimum.at(first, group, np.arange(len(group)))
    return first


def varies_within(values: Any, group: Ints) -> bool:
    """Whether any group holds two different values. A gap differs from nothing."""
    known = ~np.isnan(values) if values.dtype.kind == "f" else slice(None)
    one = np.empty(count(group), values.dtype)
    one[group[known]] = values[known]
    return bool((one[group[known]] != values[known]).any())


def ranks_within(member: Ints, case: Ints) -> Ints:
    """Each member's position among those of its case."""
    n, ids = count(case), count(member)
    if n * ids > 4 * len(case):  # each case has ids of its own
        return pd.Series(member).groupby(case).rank(method="dense").to_numpy(np.int64) - 1
    present, place = np.zeros(n * ids, bool), case * ids + member
    present[place] = True
    return member if present.all() else (present.reshape(n, ids).cumsum(axis=1).ravel() - 1)[place]


def groups_of(frame: pd.DataFrame, columns: Iterable[str]) -> Ints:
    return groups((coded(frame[name]) for name in columns), len(frame))


def varying(frame: pd.DataFrame, columns: Iterable[str], group: Ints) -> list[str]:
    """The columns that differ within any group."""
    return [name for name in columns if varies_within(coded(frame[name]), group)]
