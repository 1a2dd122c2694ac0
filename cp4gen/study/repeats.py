"""Recipes against each other over repeated splits of the same cases."""

import dataclasses
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cp4gen._arrays import Ints, spaced
from cp4gen.calibration.ranks import conformal_threshold
from cp4gen.datasets.generators import generator_of
from cp4gen.evaluation.compare import MEASURES, ORACLE, Comparison
from cp4gen.evaluation.evenness import spread_groups, worst_coverage
from cp4gen.evaluation.oracle import Oracle, ScoredOracle
from cp4gen.evaluation.scored_split import ScoredSplit
from cp4gen.forecasts import outcomes_of
from cp4gen.methods import METHODS
from cp4gen.study.choosing import Progress, chosen_k, method_at
from cp4gen.study.fits import Fits, Parts
from cp4gen.study.recipe import Recipe
from cp4gen.study.splitting import Splitting
from cp4gen.study.store import is_kept, kept
from cp4gen.tuning.search import LEAST_CASES

TUNED, EVEN = "Tuned", "Even"
REPEATS, _MANY_MEMBERS = 10, 200
# A quick study compares large data on a sample of its cases: at most this many, fewer where a case is large.
_MOST_CASES, _LEAST_CASES, _MOST_VALUES = 3000, 300, 600_000
# It averages volumes over this many test cases a split, or fewer where members are many.
_MEASURED, _MEASURED_VALUES = 400, 40_000


class _Run(NamedTuple):
    scored: ScoredSplit | ScoredOracle
    seconds_a_case: float = math.nan


def every_method(parts: Parts, recipe: Recipe, tuned_for: float) -> dict[str, Recipe]:
    """The recipe with each method that this data and split allow, by title. One is its own, evened."""
    even = {EVEN: recipe.replace(k=None if recipe.tuned_for else recipe.k, even=True)}
    recipe = recipe.replace(even=False)
    tuned = {TUNED: recipe.replace(k=None, tuned_for=tuned_for)} if len(parts.tuning) >= LEAST_CASES else {}
    return (
        tuned
        | even
        | {
            spec.title: recipe.replace(method=name, fitter="kmeans", tuned_for=None)
            for name, spec in METHODS.items()
            if parts.data.ensembles.shape[1] >= spec.least_members
        }
    )


def usual_repeats(parts: Parts) -> int:
    """Time has only one order, and some rivals cost the square of the members."""
    if parts.splitting.order:
        return 1
    return REPEATS if parts.data.ensembles.shape[1] <= _MANY_MEMBERS else REPEATS // 2


def compare(
    fits: Fits,
    recipes: Mapping[str, Recipe],
    alpha: float,
    repeats: int,
    generator: str | None,
    progress: Progress,
) -> Comparison:
    entries: dict[str, Recipe | str] = {name: _essence(recipe) for name, recipe in recipes.items()}
    if generator and _has_oracle(fits):
        entries[ORACLE] = generator
    rows = {name: list[dict[str, float]]() for name in entries}
    for number in range(repeats):
        for name, entry in entries.items():
            if progress and not is_kept(_run, fits, entry, number):
                progress(number / repeats)
            rows[name].append(_row(fits, entry, number, alpha))
    sizes = [len(cases) for cases in positions(fits, 0)]
    return Comparison.of(rows, max(sizes[1:]) / sum(sizes))


def oracle_volume(fits: Fits, generator: str | None, alpha: float) -> float | None:
    """The mean volume of the true density's level sets, calibrated on the study's own split."""
    return _row(fits, generator, 0, alpha)["volume"] if generator and _has_oracle(fits) else None


def _has_oracle(fits: Fits) -> bool:
    return fits.parts.space.limits is None and not any(fits.parts.space.transforms)


@kept
def positions(fits: Fits, number: int) -> tuple[Ints, ...]:
    return _splitting(fits, number).positions(fits.parts.observed)


def _essence(recipe: Recipe) -> Recipe:
    """Without the settings that the method ignores, so that changing those refits nothing."""
    used = ["k", "tuned_for", "using", "even"]
    if recipe.tuned_for is None:
        used = ["method", "scale", "corrected", "even", *METHODS[recipe.method].parameters]
        used += ["alpha"] if "k" in used and recipe.k is None else []
    return Recipe(**{name: getattr(recipe, name) for name in used})


def _splitting(fits: Fits, number: int) -> Splitting:
    """Split 0 is the study's own, and the others follow its seed."""
    n, members, d = fits.parts.observed.ensembles.shape
    room = np.clip(_MOST_VALUES // (members * d), _LEAST_CASES, _MOST_CASES) if fits.quick else n
    splitting = fits.parts.splitting
    return dataclasses.replace(splitting, seed=splitting.seed + number, kept=min(1.0, float(room / n)))


@kept
def _row(fits: Fits, entry: Recipe | str, number: int, alpha: float) -> dict[str, float]:
    scored, seconds = _run(fits, entry, number)
    covered = scored.test_scores <= conformal_threshold(scored.calibration_scores, alpha)
    measured = scored.measure(alpha) | {"worst_coverage": worst_coverage(covered, _groups(fits, number))}
    return {name: measured.get(name, math.nan) for name in MEASURES} | {"seconds": seconds}


@kept
def _groups(fits: Fits, number: int) -> Ints:
    test = fits.parts.space.working(fits.parts.observed[positions(fits, number)[2]])
    return spread_groups(test.ensembles, test.scale())


@kept
def _run(fits: Fits, entry: Recipe | str, number: int) -> _Run:
    parts, splitting = fits.parts, _splitting(fits, number)
    if isinstance(entry, str):
        used = (parts.observed[cases] for cases in positions(fits, number)[1:])
        truth = generator_of(entry).truth
        return _Run(
            ScoredOracle(
                *(Oracle.of(truth, each.features["x"].to_numpy(), outcomes_of(each)) for each in used)
            )
        )
    if splitting != parts.splitting:  # only the study's own fits are worth their memory
        fits = Fits(Parts.of(parts.data, splitting, parts.space), {}, fits.quick)
    method, (n, members, d) = method_at(fits, entry, chosen_k(fits, entry)), fits.parts.test.ensembles.shape
    first, second = fits.fit(method, "calibration"), fits.fit(method, "test")
    most = int(np.clip(_MEASURED_VALUES // (members * d), 25, _MEASURED)) if fits.quick else n
    scored = ScoredSplit(first.scores, second.scores, second.nested[spaced(n, most)], d)
    return _Run(scored, (first.seconds + second.seconds) / (len(first.scores) + n))
