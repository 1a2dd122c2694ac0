"""From a command's file and flags to its study. A flag that is not typed takes the recipe's value."""

from pathlib import Path
from typing import Any

import attrs
import click

from cp4gen.cli.options import FILE, keywords_of, together, typed
from cp4gen.cli.terminal import say, warn
from cp4gen.core.errors import InputError
from cp4gen.core.fitters import FITTERS
from cp4gen.core.forecasts import Forecasts
from cp4gen.io.layouts import read
from cp4gen.study.evaluation.data_checks import SEVERE, Finding, findings
from cp4gen.study.recipe import Recipe
from cp4gen.study.study import Study

_USUAL = Recipe()
recipe_options = together(
    click.option("--recipe", type=FILE, help="Settings saved by the dashboard. Flags override them."),
    click.option(
        "--alpha", type=float, help=f"The share of outcomes that sets may miss. By default {_USUAL.alpha}."
    ),
    click.option("--fitter", metavar="NAME", help=f"{' or '.join(FITTERS)}. By default {_USUAL.fitter}."),
    click.option(
        "--nugget", type=float, help="By default the tuning cases choose. The published one is 1e-6."
    ),
    click.option(
        "--log-scale", is_flag=True, default=None, help="Work on log(1 + value), as counts often need."
    ),
    click.option(
        "--scale/--no-scale", default=None, help="Measure each output in its spread, as by default."
    ),
    click.option("--even", is_flag=True, help="Cover wide ensembles as often as narrow ones."),
    click.option(
        "--shares",
        type=(float, float),
        metavar="TUNING TEST",
        help=f"The shares that tune and test; the rest calibrate. By default {_USUAL.tuning} {_USUAL.test}.",
    ),
    click.option("--shuffle", is_flag=True, help="Split at random, even where cases have dates or groups."),
    click.option("--seed", type=int, help="The seed of a random split."),
    click.option("--order", metavar="COLUMN", help="Split in the order of this column of dates or numbers."),
    click.option(
        "--gap", type=int, help="The times left out between parts. By default those that the lead spans."
    ),
    click.option("--groups", metavar="COLUMN", help="Keep cases with the same value here in one part."),
    click.option("--pooled", is_flag=True, default=None, help="Count a group's cases as independent."),
    click.option("--by-eye", is_flag=True, default=None, help="K was picked from a sweep's volumes."),
    click.option("--weights", metavar="COLUMN", help="Each case's weight, for covariate shift."),
)


def study_of(file: Path, options: dict[str, Any], *, tuned: bool = False) -> Study:
    """Options that are no setting of a recipe are keywords of `read`."""
    given = typed(options)
    recipe = Recipe.load(saved) if (saved := given.pop("recipe", None)) else _USUAL
    settings = {
        name: given.pop(name) for name in attrs.fields_dict(Recipe) if name in given and name != "test"
    }
    settings |= dict(zip(("tuning", "test"), given.pop("shares", ()), strict=False))
    if given.pop("shuffle"):
        settings = {"order": False, "groups": None} | settings
    if "method" in settings:
        settings = {"fitter": _USUAL.fitter, "tuned_for": None} | settings
    if given.pop("even"):
        settings["even_for"] = settings.get("alpha", recipe.alpha)
    recipe, data = recipe.replace(**settings), read(file, **{**recipe.reading, **keywords_of(given)})
    say(*data.notes)
    if not len(data.observed()):
        raise InputError("No case has an outcome. Name its column with --outcome, or give --observations.")
    study = Study(data, recipe.tuned() if tuned else recipe)
    _warn_of(study.findings, data)
    if (
        (recipe.tuning and len(study.tuning) < 2)
        or not len(study.calibration)
        or (recipe.test and not len(study.test))
    ):
        raise InputError(
            f"There are {len(study.observed)} cases with an outcome, too few to split. Give more."
        )
    say(study.split_in_words)
    return study


def warn_of_new_cases(data: Forecasts) -> None:
    _warn_of([found for found in findings(data) if found.kind in SEVERE], data)


def warn_of_drift(study: Study) -> None:
    if study.drifts:
        where = f"drift along {study.time}" if study.time else "shift between the calibration and test cases"
        warn(f"the errors {where}, so a static threshold's guarantee may not hold for new cases.")


def _warn_of(found: list[Finding], data: Forecasts) -> None:
    for each in found:
        remedy = " Pass --log-scale." if each.kind == "magnitude" else ""
        if each.code is not None:
            remedy = f" Pass --missing {each.code!r}.".replace(".0.", ".")
        elif each.kind == "flat" and len(each.outputs) < len(data.outputs):
            remedy = " Keep the others with --outputs."
        warn(f"{', '.join(each.outputs)}: {each.message}{remedy}")
