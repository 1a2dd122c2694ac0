"""The layout of samplers such as Stan: a row for each draw, and a column for each case or output."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from cp4gen.core import names
from cp4gen.core.axes import readings, roles_of, which_axes
from cp4gen.core.errors import InputError, question
from cp4gen.io.files.choosing import find, some
from cp4gen.io.files.frames import as_text
from cp4gen.io.files.limits import check_shape
from cp4gen.io.layouts.families import ColumnFamily, by_output, columns_of, keyword_of, stated_members
from cp4gen.io.layouts.join import each_row
from cp4gen.io.layouts.layout import Cases, Layout
from cp4gen.io.layouts.table import Table

# Stan writes y_rep.1 or, of a matrix, y_rep.1.2. R's packages and JAGS write y_rep[1] and y_rep[1,2].
_ELEMENT = re.compile(r"(.+?)([.\[])\d+((?:[.,] ?(\d+))?\]?)")
_PREDICTIVE = frozenset({"rep", "yrep", "pred", "ypred", "new", "ynew", "tilde", "sim", "ysim", "ppc"})


def draws_in(table: Table, layout: Layout, second: Table | None) -> str:
    """The axes, if rows are members. A sampler's own columns say so, as do outcomes that come in one row."""
    if layout.axes:
        return " ".join(roles) if (roles := roles_of(layout.axes, table.frame.shape))[0] == "member" else ""
    if layout.layout is not None or layout.member_id is not None or table.turned:
        return "member case" if layout.layout == "draws" else ""
    if _is_sampler(table):
        return "member case"
    if len(table) < 2 or not _in_one_row(values := _values(table), second):
        return ""
    options = readings(shape := (len(table), len(values)), shape[1:])
    if len(options) > 1 and shape[0] >= 10 * shape[1]:
        raise which_axes(f"The columns {some(values)} could be cases, or one case's outputs.", shape, options)
    return "member case"


def read_draws(table: Table, layout: Layout, second: Table | None) -> Cases:
    layout.refuse_unused(["member_id", "output_id"], "Each row is a member")
    for name in [name for name in table.names if name not in table.numeric and second is None]:
        if (observed := table.says(name, names.OUTCOME)).sum() == 1 < len(table):
            kinds = table.text(name).astype("str").str.rstrip("0123456789")
            members = (kinds == kinds[~observed].mode()[0]).to_numpy()
            table.notes.append(f"By {name}, one row is the outcome, and {members.sum():,} are members.")
            table, second = table.rows(members), table.rows(observed)
    stated = layout.members
    families = by_output(_guessed(table) if stated is None else stated_members(stated, table.names))
    used = replace(layout, layout="draws", members=keyword_of(families, table.names))
    if one := layout.axes == "member output":
        families = {name: ColumnFamily.of([name]) for name in columns_of(families.values())}
    outputs = [list(families)[j] for j in layout.kept(list(families))]
    columns = [columns_of([families[output]]) for output in outputs]
    if len(set(map(len, columns))) > 1:
        raise question(f"{some(outputs)} differ in their number of cases.", "Name each one's", "members")
    check_shape(len(columns[0]), len(table), len(outputs))
    table = table.rows_with_members(np.asarray(~np.isnan(table.numbers(columns[0])).all(axis=1)))
    ensembles, observations = np.dstack([table.numbers(part).T for part in columns]), None
    table.notes.append(
        f"Each row was read as a member, and each column as {'an output' if one else 'a case'}."
    )
    cases = pd.DataFrame({} if one else {"case": as_text(pd.Series(columns[0]))}, range(len(ensembles)))
    if second and _in_one_row(columns_of(families.values()), second):
        observations = np.hstack([second.numbers([find(n, second.names) for n in c]).T for c in columns])
    wanted = partial(each_row, cases, [names.without(output, _PREDICTIVE) for output in outputs])
    return Cases(ensembles, observations, outputs, used, cases, wanted=wanted)


def _is_sampler(table: Table) -> bool:
    elements = ".draw" in table.names and any(name.endswith("[1]") for name in table.names)
    return elements or "lp__" in map(str.lower, table.names)


def _values(table: Table) -> list[str]:
    measured = [name for name in table.numeric if not table.numbers_rows(name)]
    return [name for name in measured if not (names.only(name, names.MEMBER_ID) or name.endswith("__"))]


def _in_one_row(columns: list[str], outcomes: Table | None) -> bool:
    known = set(map(str.casefold, outcomes.names)) if outcomes and len(outcomes) == 1 else set()
    return len(columns) > 1 and all(name.casefold() in known for name in columns)


def _guessed(table: Table) -> list[ColumnFamily]:
    """The one variable that predicts, among a sampler's; every column of any other table."""
    variables: dict[str, dict[str, str]] = defaultdict(dict)
    for found in filter(None, map(_ELEMENT.fullmatch, values := _values(table))):
        variables[found[1]][f"{found[1]} {found[4] or ''}".strip()] = f"{found[1]}{found[2]}#{found[3]}"
    if not _is_sampler(table) and len(variables) <= 1 and values:
        return [ColumnFamily.of(values)]
    if not variables:
        raise InputError("The draws are of single parameters. Add predictions, as generated quantities.")
    said = [stem for stem in variables if names.has(stem, _PREDICTIVE | names.FORECAST - {"hat", "yhat"})]
    if len(said) != 1:
        cause = f"It is not evident which of {some(said or variables)} holds the predictions."
        raise question(
            cause, "Name it", "members", {stem: variables[stem] for stem in (said or [*variables])[:8]}
        )
    return stated_members(variables[said[0]], table.names)
