"""What every layout ends with: the checks, missing-value codes, quantiles, incomplete cases and notes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.core import names
from cp4gen.core.arrays import Ints, complete_members, spaced
from cp4gen.core.axes import USUAL
from cp4gen.core.codes import cleared, in_both_precisions, noted
from cp4gen.core.errors import InputError, as_message, question
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.pairings import AS_READ, centres_of, check_pairing, repaired
from cp4gen.core.quantiles import MEMBERS, members_from, origin
from cp4gen.core.schema import Schema
from cp4gen.core.times import date_columns, steps_of
from cp4gen.core.words import counted
from cp4gen.io.files.choosing import find, some
from cp4gen.io.files.frames import as_text, levels, rebuilt, spread, text_columns
from cp4gen.io.files.limits import check_text, check_values
from cp4gen.io.files.numbers import as_numbers
from cp4gen.io.layouts import keys
from cp4gen.io.layouts.layout import Cases, listed
from cp4gen.io.layouts.leads import lead_of

_QUANTITY = names.OUTPUT_ID | names.UNITS | {"scale", "transform", "transformation", "measure", "metric"}


def written_out(columns: pd.DataFrame) -> pd.DataFrame:
    """Categories as plain text, with the empty text for a gap."""
    texts = text_columns(columns)
    sizes = {name: int(spread(columns[name], levels(columns[name]).str.len(), 0).sum()) for name in texts}
    check_text(sum(sizes.values()), max(sizes, key=sizes.__getitem__, default=""))
    plain = {
        name: levels(columns[name]).array.take(columns[name].array.codes, allow_fill=True, fill_value="")
        for name in texts
    }
    return rebuilt(columns, plain)


def finished(cases: Cases, notes: list[str], *, joined: bool) -> Forecasts:
    """`joined` says that the outcomes came from another file."""
    declared = {name: as_text(c) for name, c in cases.columns.items() if names.declares_split(str(name))}
    cases = _of_one_quantity(replace(cases, columns=rebuilt(cases.columns, declared)))
    told = as_numbers(cases.layout.missing), as_numbers(cases.layout.not_missing)
    cases.ensembles, cases.observations, found, notes[:0] = cleared(
        cases.ensembles, cases.observations, *told
    )
    reading, codes = noted({}, found), in_both_precisions([*told[0], *found])
    if cases.levels is not None:
        check_values(len(cases.ensembles), MEMBERS, len(cases.outputs))
        made, reading["quantiles"] = members_from(cases.ensembles, cases.levels)
        cases = replace(cases, ensembles=made)
        notes.insert(0, origin(reading, len(cases.outputs)))
    cases = _paired_right(cases, notes, joined=joined)
    # One quick scan passes data without gaps.
    gaps = np.isnan(cases.ensembles.max(initial=0))
    complete = complete_members(cases.ensembles) if gaps else np.ones((len(cases.ensembles), 1), bool)
    usable = complete.any(axis=1) & (cases.ensembles.size > 0)
    if not usable.any():
        cause = f"No case has a member with a value for every output ({some(cases.outputs)})."
        raise question(cause, "Check the members, or keep fewer outputs", "outputs")
    if not usable.all():
        lost, first = counted((~usable).sum(), "case"), usable.argmin() + 1
        notes.append(f"Left out {lost} in which no member has every output; the first is case {first:,}.")
        cases, complete = cases.rows(np.flatnonzero(usable)), complete[usable]
    if not complete.all():
        short, fewest = counted((~complete.all(axis=1)).sum(), "case"), complete.sum(axis=1).min()
        notes.append(
            f"Members are missing or incomplete in {short}; each uses those it has, at least {fewest:,}."
        )
    ensembles, observations, columns = cases.ensembles, cases.observations, written_out(cases.columns)
    columns = columns.mask(columns.isin(codes)) if codes else columns
    unknown = len(ensembles) if observations is None else np.isnan(observations).any(axis=1).sum()
    if unknown:
        notes.append(f"Kept {counted(unknown, 'case')} without an outcome, to be predicted.")
    numeric = [name for name in columns if columns[name].dtype.kind == "f"]
    if numeric:
        notes.append(f"Kept as features, and not as members: {some(numeric)}.")
    n, members, _ = ensembles.shape
    outcome = f", with outcomes from {some(listed(cases.layout.outcome))}" if cases.layout.outcome else ""
    summary = f"Read {counted(n, 'case')} of {counted(members, 'member')} for {some(cases.outputs)}{outcome}."
    return Forecasts(
        ensembles,
        observations,
        outputs=cases.outputs,
        labels=columns.drop(columns=numeric),
        features=columns[numeric],
        lead=lead_of(cases, columns.drop(columns=numeric), columns),
        notes=list(dict.fromkeys([summary, *notes])),
        reading=reading,
        axes=USUAL,
        copy=False,
    )


def stacked(calibration: Forecasts, test: Forecasts) -> Forecasts:
    """Both files' cases, told apart by the label `split`."""
    if sorted(map(str.casefold, test.outputs)) != sorted(map(str.casefold, calibration.outputs)):
        cause = f"The test file has the outputs {some(test.outputs)}, not {some(calibration.outputs)}."
        raise InputError(f"{cause} Give both files the same outputs.")
    parts = {"calibration": calibration, "test": Schema.of(calibration).in_own_outputs(test)}
    sizes, n = {part.ensembles.shape[1] for part in parts.values()}, len(calibration)
    check_values(*(shape := (n + len(test), max(sizes), len(test.outputs))))
    ensembles, observations = np.full(shape, np.nan), np.full(shape[::2], np.nan)
    notes: list[str] = []
    tables, text = [], list(dict.fromkeys([*calibration.labels, *test.labels, "split"]))
    for (name, part), rows in zip(parts.items(), (slice(n), slice(n, None)), strict=True):
        ensembles[rows, : part.ensembles.shape[1]] = part.ensembles
        observations[rows] = np.nan if part.observations is None else part.observations
        notes += [as_message(note).after(f"{name.title()} file: ") for note in part.notes]
        # A column can be numbers in one file and text in the other, as locations 10 and US are.
        features = part.features.apply(lambda c: c.map("{:.15g}".format) if c.name in text else c)
        tables.append(pd.concat([part.labels, features], axis=1).assign(split=name))
    if len(sizes) > 1:
        notes.append("The two files differ in their number of members, so the guarantee may not carry over.")
    columns, one, other = pd.concat(tables, ignore_index=True), calibration.lead, test.lead
    return calibration._with(
        ensembles=ensembles,
        observations=observations,
        labels=columns[text].fillna(""),
        features=columns.drop(columns=text),
        lead=one._replace(hours=max(one.hours, other.hours), horizon=max(one.horizon, other.horizon)),
        notes=notes,
        reading=noted(calibration.reading, test.reading.get("missing", [])),
    )


def _of_one_quantity(cases: Cases) -> Cases:
    """The cases that `where` keeps. Without it, ask if a label shows that quantities would be pooled."""
    columns, where = cases.columns, cases.layout.where
    if isinstance(where, Mapping) and where:
        keep = np.ones(len(columns), bool)
        for name, value in where.items():
            column = as_text(columns[find(name, map(str, columns))])
            code = keys.coded(column)  # which is the same in any letter case
            keep &= code == code[np.argmax(column == find(str(value), levels(column), name))]
        return cases.rows(np.flatnonzero(keep))
    for name in text_columns(columns) if where is None else ():
        said = names.only(name, _QUANTITY)
        group = keys.groups_of(columns, [name] if said or name == "file" else [])
        values = columns[name].iloc[keys.first_rows(group)].dropna().tolist()
        if len(values) > 1 and (said or _differ(cases, group)):
            choices: dict[str, object] = {f"Only {value}": {name: value} for value in values[:7]}
            cause = f"By {name}, the cases seem to be of different quantities: {some(values)}."
            raise question(cause, "Keep one, or pool them,", "where", choices | {"Pool them": {}})
    return cases


def _paired_right(cases: Cases, notes: list[str], *, joined: bool) -> Cases:
    """The outcomes as `pairing` says. Without it, ask if another pairing explains them far better."""
    columns, pairing = cases.columns, cases.layout.pairing

    def timeline() -> tuple[Ints, Ints]:
        dates = date_columns(columns[text_columns(columns)])
        step: Ints = steps_of(columns[dates[0]].astype("str")) if dates else np.zeros(len(columns), np.int64)
        apart = [n for n in map(str, columns) if names.has(n, names.PLACE | names.LEAD) and n not in dates]
        series = keys.groups_of(columns, apart)
        # Cases that nothing tells apart keep their order: within a date as series, or else as steps.
        turn: Any = pd.Series(step).groupby([series, step]).cumcount().to_numpy(np.int64)
        return (keys.groups([series, turn], len(step)), step) if dates else (series, turn)

    if cases.observations is None or pairing == AS_READ:
        return cases
    if pairing is None:
        check_pairing(cases.ensembles, cases.observations, cases.outputs, timeline, joined=joined)
        return cases
    notes.append(f"The outcomes were paired anew: {pairing}.")
    return replace(cases, observations=repaired(cases.observations, pairing, timeline))


def _differ(cases: Cases, file: Ints) -> bool:
    """Whether two files' usual values do not even overlap, or differ threefold in their range."""
    rows = spaced(len(file), 2000)
    centres = pd.Series(centres_of(cases.ensembles[rows])[:, 0]).groupby(file[rows])
    low, high = (centres.quantile(level)[centres.count() >= 10] for level in (0.25, 0.75))
    return bool(low.max() > high.min() or (high - low).max() > 3 * (high - low).min())
