"""cp4gen calibrate"""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from cp4gen.calibrate import OnlinePredictor
from cp4gen.calibrate.prediction import empty_sets
from cp4gen.cli import terminal
from cp4gen.cli.options import DATA, FILE, reading_options
from cp4gen.cli.studies import recipe_options, study_of, warn_of_drift
from cp4gen.core.errors import InputError
from cp4gen.core.methods import METHODS
from cp4gen.core.saving import dumps, write_atomically
from cp4gen.io.export.tables import scale_name


@click.command()
@click.argument("file", type=DATA)
@click.option("-o", "--output", type=FILE, required=True, help="Where to save the calibration, as JSON.")
@click.option("--method", type=click.Choice(list(METHODS)), help="By default the method is tuned.")
@click.option("-k", "--k", type=int, help="CP4Gen's number of clusters. By default the tuning cases choose.")
@click.option("--tune", "search", is_flag=True, help="Tune, whichever method --recipe names.")
@click.option(
    "--using",
    multiple=True,
    metavar="COLUMN",
    help="Let tuning learn from this site, date or number. Repeat for more.",
)
@click.option(
    "--time", metavar="COLUMN", help="The column that dates the cases, if it is not the first of dates."
)
@click.option("--delay", type=int, help="The steps until outcomes arrive. By default from the lead times.")
@click.option("--warm-up", type=int, help="The steps after tuning that only calibrate.")
@click.option(
    "--online/--static", default=None, help="Whether the threshold follows the misses, as for dated cases."
)
@recipe_options
@reading_options
def calibrate(
    file: Path,
    output: Path,
    search: bool,
    time: str | None,
    delay: int | None,
    warm_up: int | None,
    **options: Any,
) -> None:
    """Calibrate on the cases in FILE that have an outcome, and save the result.

    Unless you choose a method, it is tuned. Dated cases get an online threshold, which `cp4gen update`
    keeps up to date.

    \b
      cp4gen calibrate history.csv -o cal.json
      cp4gen calibrate history.csv --recipe recipe.json -o cal.json
      cp4gen calibrate hub.csv --observations target.csv --log-scale -k 2 -o cal.json
    """
    terminal.check_target(output, file, *options.values())
    chosen = any(options[name] is not None for name in ("method", "k", "fitter", "nugget"))
    if search and chosen:
        raise InputError("--tune chooses the method itself. Leave out --method, -k, --fitter and --nugget.")
    replayed = delay is not None or warm_up is not None
    if time or replayed:
        options |= {"order": time or options["order"], "online": True}
    study = study_of(file, options, tuned=search or not (chosen or options["recipe"]))
    if options["using"] and study.recipe.tuned_for is None:
        raise InputError("Only tuning learns from the columns in --using. Leave the method to it.")
    if replayed and study.recipe.weights:
        raise InputError("Weighted calibration has no online threshold. Leave out --delay and --warm-up.")
    if chosen and options["k"] is None and not options["recipe"]:
        study = study.replace(k=None)
    with terminal.progress("Tuning") as study.progress:
        predictor = (
            study.replay(study.time, delay, warm_up, "steered")[0] if replayed else study.for_new_cases
        )
    row: dict[str, object] = {"method": predictor.method.name, "alpha": study.alpha}
    if isinstance(predictor, OnlinePredictor):
        row |= {"delay": predictor.delay, "warm_up": predictor.warm_up}
        for prefix, name in [("", "steered"), ("static_", "frozen")] * predictor.is_tested:
            table = study.backtest(None, delay, warm_up, name).table
            row |= {
                f"{prefix}coverage": table["covered"].mean(),
                f"{prefix}median_volume": table["volume"].median(),
            }
        terminal.warn(predictor.overdue())
    else:
        warn_of_drift(study)
        row |= {"cases": len(study.calibration), "threshold": predictor.threshold}
        if len(study.test):
            row |= {f"test_{name}": study.measure()[name] for name in ("coverage", "volume", "complexity")}
    terminal.say(predictor.holds)
    write_atomically(output, dumps(predictor))
    terminal.say(f"{predictor.guarantee} Wrote {output}.")
    if empty := empty_sets(study.nested("calibration").at(predictor.threshold)):
        remedy = "Lower --alpha." if study.recipe.even_for else "Pass --even."
        terminal.warn(f"among the calibration cases, {empty} {remedy}")
    terminal.show(pd.DataFrame([row | {"scale": scale_name(study.transforms)}]))
