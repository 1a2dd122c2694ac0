"""cp4gen predict"""

import re
from pathlib import Path
from typing import Any

import click

from cp4gen.calibrate.online import OnlinePredictor
from cp4gen.calibrate.predictor import Predictor
from cp4gen.cli import terminal
from cp4gen.cli.options import DATA, FILE, keywords_of, reading_options
from cp4gen.cli.studies import warn_of_new_cases
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts, has_outcome
from cp4gen.core.words import counted
from cp4gen.io.export.spreadsheet import csv_text
from cp4gen.io.export.tables import ROWS, sets_table
from cp4gen.io.export.writing import sets_text
from cp4gen.io.layouts import read_new_cases
from cp4gen.io.saved import load
from cp4gen.study.bands import levels_table
from cp4gen.study.shift import shift_warning

levels_option = click.option(
    "--levels", metavar="LIST", help="Give nested bounds at these coverages instead, such as 50,80,95."
)
any_members_option = click.option(
    "--any-members", is_flag=True, help="Take fewer members than the calibration's, without a guarantee."
)


@click.command()
@click.argument("calibration", type=FILE)
@click.argument("file", type=DATA)
@click.option("-o", "--output", type=FILE, help="Write CSV here, or JSON if the name ends in .json.")
@click.option(
    "--rows",
    type=click.Choice(ROWS),
    help="A row for each piece (the default with -o) or for each case (the default without).",
)
@click.option("--new", is_flag=True, help="Only the cases without an outcome.")
@levels_option
@any_members_option
@reading_options
def predict(
    calibration: Path,
    file: Path,
    output: Path | None,
    rows: str | None,
    new: bool,
    levels: str | None,
    any_members: bool,
    **reading: Any,
) -> None:
    """Make sets for the cases in FILE from a saved CALIBRATION.

    FILE needs the calibration's outputs but no outcomes. The calibration brings its transforms and limits,
    its missing-value codes, and what you said of its own file.

    \b
      cp4gen predict cal.json tomorrow.csv -o sets.csv
    """
    terminal.check_target(output, calibration, file, *reading.values())
    predictor = load(calibration).any_members() if any_members else load(calibration)
    data = read_new_cases(file, predictor.schema, **keywords_of(reading)).data
    terminal.say(*data.notes)
    if isinstance(predictor, OnlinePredictor) and predictor.record.time in (*data.labels, *data.features):
        predictor = predictor.update(data, far_dates=True)
    else:
        terminal.warn(shift_warning(predictor, data))
    if new and not len(data := data[~has_outcome(data)]):
        raise InputError("Every case has an outcome, so none is new. Predict for all of them instead.")
    warn_of_new_cases(data)
    terminal.say(f"{predictor.method.name}. {predictor.guarantee}")
    give_sets(predictor, data, output, rows, levels)


def give_sets(
    predictor: Predictor, data: Forecasts, output: Path | None, rows: str | None, levels: str | None
) -> None:
    if levels is not None:
        table = levels_table(predictor, data, _shares(levels))
        terminal.show(table) if output is None else terminal.write(output, csv_text(table))
        return
    with terminal.progress("Measuring the sets") as advance:
        result = predictor.predict(data)
        advance(0.3)
        result.sets.volume()
        advance(1)
    for warning in result.warnings:
        terminal.warn(warning)
    if known := [hit for hit in result.covered if hit is not None]:
        terminal.say(f"The sets hold {sum(known):,} of the {counted(len(known), 'outcome')} given.")
    if output is None:
        terminal.show(sets_table(result, rows or "case"))
    else:
        terminal.write(output, sets_text(result, output.name, rows or "piece"))


def _shares(levels: str) -> list[float]:
    if not re.fullmatch(r"[1-9]\d?(\.\d+)?(,[1-9]\d?(\.\d+)?)*", listed := levels.replace(" ", "")):
        raise InputError(f"--levels must list percentages from 1 to 99, such as 50,80,95, not {levels}.")
    return [round(float(percent) / 100, 12) for percent in listed.split(",")]
