"""cp4gen calibrate"""

import warnings
from pathlib import Path
from typing import Any

import click
import pandas as pd

from cp4gen._arrays import as_count, as_scale, as_share
from cp4gen.calibration.ranks import cases_needed
from cp4gen.calibration.split import SplitConformal
from cp4gen.cli import terminal
from cp4gen.cli.options import FILE, calibrating_options, read_file, reading_options, with_outcomes
from cp4gen.cli.parts import TUNING_SHARE, parts_of
from cp4gen.cli.sweep import MOST_KS
from cp4gen.errors import CP4GenWarning, InputError
from cp4gen.evaluation.sweep import k_grid, recommended_k, sweep_k
from cp4gen.export.tables import scale_name
from cp4gen.forecasts import Forecasts, outcomes_of
from cp4gen.methods import METHODS, CP4Gen
from cp4gen.tuning.search import tune


@click.command()
@click.argument("file", type=FILE)
@click.option("-o", "--output", type=FILE, required=True, help="Where to save the calibration, as JSON.")
@click.option("--method", "name", type=click.Choice(list(METHODS)), default="cp4gen", show_default=True)
@click.option(
    "-k",
    "--k",
    type=int,
    help=f"CP4Gen's number of clusters. By default chosen on {TUNING_SHARE:.0%} of the cases, set aside.",
)
@click.option(
    "--tune", "search", is_flag=True, help="Choose K, scale, shrinkage, tails and bias on those cases."
)
@calibrating_options
@reading_options
def calibrate(
    file: Path,
    output: Path,
    name: str,
    k: int | None,
    search: bool,
    alpha: float,
    scale: bool,
    **reading: Any,
) -> None:
    """Calibrate on the cases in FILE that have an outcome, and save the result.

    Cases labelled test in a column `split` are not used, and their coverage is reported.

    \b
      cp4gen calibrate history.csv -o cal.json
      cp4gen calibrate hub.csv --observations target.csv --log-scale -k 2 -o cal.json
    """
    how = {option: reading.pop(option) for option in ("seed", "order", "groups")}
    terminal.check_target(output, file, *reading.values())
    as_share(alpha, "alpha")
    if search and (k is not None or name != "cp4gen"):
        raise InputError("--tune chooses the method and K itself. Leave out --method and -k.")
    data = with_outcomes(read_file(file, reading))
    choose = k is None and isinstance(METHODS[name](1, None), CP4Gen)
    tuning, calibration, test = parts_of(data, tune=choose or scale, test=False, **how)
    method = METHODS[name](as_count(1 if k is None else k, "K"), as_scale(tuning.scale()) if scale else None)
    if search:
        with terminal.progress("Tuning") as advance:
            method = tune(tuning, alpha, progress=advance).method
    elif choose and isinstance(method, CP4Gen):
        method = METHODS[name](_best_k(method, tuning, alpha), method.scale)
    predictor = SplitConformal(method, alpha).conformalize(calibration)
    predictor.save(output)
    terminal.say(f"{predictor.guarantee} Wrote {output}.")
    row = {"method": method.name, "alpha": alpha, "cases": len(calibration), "threshold": predictor.threshold}
    if len(test):
        row["test_coverage"] = predictor.predict_set(test).contains(outcomes_of(test)).mean()
    terminal.show(pd.DataFrame([row | {"scale": scale_name(data)}]))


def _best_k(method: CP4Gen, tuning: Forecasts, alpha: float) -> int:
    if len(tuning) < cases_needed(alpha):
        raise InputError(
            f"Choosing K needs {cases_needed(alpha)} tuning cases, not {len(tuning)}. Give K with -k."
        )
    ks = k_grid(tuning.ensembles.shape[1], MOST_KS)
    # Calibrating repeats any warning that matters.
    with (
        terminal.progress("Choosing K") as advance,
        warnings.catch_warnings(action="ignore", category=CP4GenWarning),
    ):
        table = sweep_k(tuning, tuning, ks, alpha, method.fitter, scale=method.scale, progress=advance)
    k = recommended_k(dict(zip(table["k"], table["volume"], strict=True))) or 1
    terminal.say(f"Chose K = {k} on {len(tuning):,} tuning cases, which do not calibrate.")
    return k
