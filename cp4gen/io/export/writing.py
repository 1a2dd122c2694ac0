"""Sets to a file, as the dashboard and `cp4gen predict` write them."""

import os

from cp4gen.calibrate.prediction import Prediction
from cp4gen.calibrate.predictor import Predictor
from cp4gen.core.errors import InputError, warn
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.saving import write_atomically
from cp4gen.io.export.document import sets_json
from cp4gen.io.export.geojson import sets_geojson
from cp4gen.io.export.spreadsheet import csv_text
from cp4gen.io.export.tables import ROWS, sets_table


def write_sets(
    path: str | os.PathLike[str], predictor: Predictor, cases: Forecasts, rows: str = "piece"
) -> None:
    """Write the cases' sets, with their labels and with bounds in the data's own units.

    The file is CSV, unless its name ends in .json or, for the outlines of 2-d sets, in .geojson. A CSV has a
    row for each piece, or with rows="case" each case's bounds alone. The cases need the calibration's
    outputs, but no outcomes.

    Examples
    --------
    >>> import cp4gen, pathlib, tempfile
    >>> study = cp4gen.Study(cp4gen.generate("moons", cases=100))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_sets(path := pathlib.Path(folder, "bounds.csv"), study.predictor, study.test, rows="case")
    ...     path.read_text().split(",")[:4]
    ['case', 'x', 'y_low', 'y_high']
    """
    if rows not in ROWS:
        raise InputError(f"rows must be {' or '.join(map(repr, ROWS))}, not {rows!r}.")
    prediction = predictor.predict(cases)
    for warning in prediction.warnings:
        warn(warning)
    write_atomically(path, sets_text(prediction, os.fspath(path), rows))


def sets_text(prediction: Prediction, name: str, rows: str = "piece") -> str:
    if name.lower().endswith(".geojson"):
        return sets_geojson(prediction)
    return sets_json(prediction) if name.lower().endswith(".json") else csv_text(sets_table(prediction, rows))
