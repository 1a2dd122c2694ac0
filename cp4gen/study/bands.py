"""Intervals at several levels, as the table that a forecaster publishes."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cp4gen.calibrate.prediction import Prediction
from cp4gen.calibrate.predictor import Predictor
from cp4gen.core.arrays import Floats, Ints, as_floats, complete_members
from cp4gen.core.errors import InputError, warn
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.words import counted
from cp4gen.io.export.tables import described
from cp4gen.study.outputs import alone, one_output
from cp4gen.study.study import Study

LEVELS = 0.5, 0.8, 0.95


def levels_table(
    calibration: Study | Predictor, cases: Forecasts, levels: Sequence[float] = LEVELS, joint: bool = True
) -> pd.DataFrame:
    """Each case's nested intervals at several target coverages, in the data's own units.

    The `cases` need the calibration's outputs, but no outcomes. `joint` intervals are the joint sets' bounds,
    which hold all outputs at once. `joint=False`, which needs a `Study`, calibrates each output alone, so
    that its narrower interval holds that output.

    There is a row for each `case`, `output` and `level`, after the case's labels: `low`, `high`, whether it
    is `joint`, and any `outcome`. An interval spans its set's gaps, so it can cover more than its level.

    Examples
    --------
    >>> import cp4gen
    >>> study = cp4gen.Study(cp4gen.read_sample("seattle_2d"))
    >>> levels_table(study, study.test[0], joint=False)[["output", "level"]].values.tolist()[2:4]
    [['temp_max', 0.95], ['wind', 0.5]]
    """
    warn(unbounded(table := bands(calibration, cases, levels, joint)))
    return table


def bands(
    calibration: Study | Predictor, cases: Forecasts, levels: Sequence[float], joint: bool
) -> pd.DataFrame:
    data, bounds = level_bounds(calibration, cases, levels, joint)
    case, output, level = np.indices((*bounds.shape[1:3], len(bounds))).reshape(3, -1)
    table = pd.DataFrame({"case": case, "output": np.array(data.outputs)[output]})
    table["level"] = _as_levels(levels)[level]
    table[["low", "high"]], table["joint"] = bounds[level, case, output], joint
    if data.observations is not None:
        table["outcome"] = data.observations[case, output]
    return described(data, table)


def level_bounds(
    calibration: Study | Predictor, cases: Forecasts, levels: Sequence[float], joint: bool
) -> tuple[Forecasts, Floats]:
    """The cases with the calibration's outputs, and their bounds (levels, n, d, 2)."""
    predictor = calibration.for_new_cases if isinstance(calibration, Study) else calibration
    cases = predictor.schema.align(cases)
    if joint:
        return cases, _nested_bounds(predictor, cases, levels)
    if not isinstance(calibration, Study):
        raise InputError(
            "A saved calibration holds only the joint scores. Give a Study, to calibrate each output."
        )
    each = ((alone(calibration, j).for_new_cases, one_output(cases, j)) for j in range(len(cases.outputs)))
    return cases, np.concatenate([_nested_bounds(*pair, levels) for pair in each], axis=2)


def _nested_bounds(predictor: Predictor, cases: Forecasts, levels: Sequence[float]) -> Floats:
    """A threshold is raised to that of the level below if need be, so that the sets nest.

    An empty set is widened until it holds a member, which can only add to its coverage.
    """
    thresholds = [
        predictor.at(round(1 - level, 12)).thresholds(cases) for level in _as_levels(levels).tolist()
    ]
    prediction, rows = predictor.predict(cases), list[Floats]()
    above = np.full(len(cases), np.inf)
    for row in np.maximum.accumulate(thresholds)[::-1]:
        bounds = dataclasses.replace(prediction, thresholds=row).bounds
        if len(empty := np.flatnonzero(np.isnan(bounds).any(axis=(1, 2)))):
            row[empty] = np.fmin(_best_member(prediction, empty), above[empty])
            bounds = dataclasses.replace(prediction, thresholds=row).bounds
        rows.append(bounds)
        above = row
    return np.array(rows[::-1])


def _best_member(prediction: Prediction, cases: Ints) -> Floats:
    """The lowest threshold at which each of these cases' sets holds a member, with room for rounding."""
    members, nested = prediction.data.ensembles[cases], prediction.nested[cases]
    members = np.where(complete_members(members)[..., None], members, np.nanmedian(members, 1, keepdims=True))
    best = np.min([nested.score(each) for each in members.swapaxes(0, 1)], axis=0)
    return np.asarray(best + 1e-9 * (1 + np.abs(best)))


def unbounded(table: pd.DataFrame) -> str:
    """A sentence on how many cases of a `levels_table` have no finite band at each level, or ""."""
    lacking = table[~np.isfinite(table[["low", "high"]]).all(axis=1)].groupby("level")["case"].nunique()
    said = ", ".join(
        f"{counted(count, 'case')} at {100 * float(str(level)):g}%" for level, count in lacking.items()
    )
    return said and f"There is no finite band for {said}: too few earlier outcomes support that level."


def _as_levels(levels: Sequence[float]) -> Floats:
    shares = np.unique(as_floats(levels, "levels"))
    if not shares.size or not ((shares > 0) & (shares < 1)).all():
        raise InputError(f"Levels are shares between 0 and 1, such as {LEVELS}, not {levels!r}.")
    return shares
