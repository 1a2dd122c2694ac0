"""Sets as tables: a row for each case, or for each piece."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.calibrate.prediction import Prediction
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts

ROWS = "piece", "case"


def sets_table(prediction: Prediction, rows: str = "piece") -> pd.DataFrame:
    """With rows="piece", a case's columns are repeated beside each of its ellipsoids, or intervals in 1-d.

    A case whose set is empty, or is a box and so is given by its bounds, keeps one row.
    """
    table = _cases(prediction)
    if rows == "piece" and (pieces := _pieces(prediction)) is not None:
        table = table.merge(pieces, on="case", how="left").astype({"piece": "Int64"})
    return described(prediction.data, table)


def described(data: Forecasts, table: pd.DataFrame) -> pd.DataFrame:
    """Rows that say their `case` from 0, with it counted from 1 and followed by its labels and features."""
    known, taken = pd.concat([data.labels, data.features], axis=1), set(table.columns)
    known.columns = pd.Index([_unused(str(name), taken) for name in known.columns])
    known = known.iloc[table["case"].to_numpy()].reset_index(drop=True)
    return pd.concat([table[["case"]] + 1, known, table.drop(columns="case")], axis=1)


def scale_name(transforms: Sequence[str | None]) -> str:
    """What every exported table says in its column `scale`: one name, or one for each output."""
    names = [name or "plain" for name in transforms]
    return names[0] if len(set(names)) == 1 else " ".join(names)


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_label"
    taken.add(name)
    return name


def _cases(prediction: Prediction) -> pd.DataFrame:
    data, sets = prediction.data, prediction.sets
    columns: dict[str, Any] = {"case": np.arange(len(data))}
    for j, name in enumerate(data.outputs):
        columns[f"{name}_low"], columns[f"{name}_high"] = prediction.bounds[:, j].T
    if prediction.outcomes is not None:
        columns |= {f"{name}_outcome": prediction.outcomes[:, j] for j, name in enumerate(data.outputs)}
        columns["covered"] = pd.array(prediction.covered, dtype="boolean")
        with suppress(InputError):  # only a static threshold has p-values
            columns["p_value"] = prediction.p_values
    columns |= {"pieces": sets.complexity(), "volume": sets.volume()}
    if len(data.outputs) > 2:
        columns["volume_error"] = sets.volume_error()
    if prediction.intervals is not None:
        columns["intervals"] = sets.interval_count()
    return pd.DataFrame(columns | {"scale": scale_name(prediction.transforms)})


def _pieces(prediction: Prediction) -> pd.DataFrame | None:
    if prediction.intervals is not None:
        case = np.repeat(np.arange(len(prediction.data)), [len(rows) for rows in prediction.intervals])
        ends = np.concatenate([np.empty((0, 2)), *prediction.intervals])
        columns = {"from": ends[:, 0], "to": ends[:, 1]}
    elif prediction.ellipsoids is not None:
        centres, shapes, radii = prediction.ellipsoids
        case, slot = np.nonzero(radii >= 0)
        names = prediction.data.outputs
        columns = {"radius": radii[case, slot]}
        columns |= {f"centre({name})": centres[case, slot, j] for j, name in enumerate(names)}
        for i, j in zip(*np.triu_indices(len(names)), strict=True):
            columns[f"shape({names[i]}; {names[j]})"] = shapes[case, slot, i, j]
    else:
        return None
    return pd.DataFrame({"case": case, "piece": pd.Series(case).groupby(case).cumcount() + 1} | columns)
