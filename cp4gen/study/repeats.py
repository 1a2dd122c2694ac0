"""Recipes against each other over repeated splits of the same cases."""

import dataclasses
import math
from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.core.arrays import Ints, spaced
from cp4gen.core.fitters import FITTERS
from cp4gen.core.forecasts import outcomes_of
from cp4gen.core.methods import METHODS
from cp4gen.core.methods.levelled import at_level, level_for
from cp4gen.core.methods.transformed import transforms_of
from cp4gen.core.parallel import run_all, workers
from cp4gen.core.sets import Method
from cp4gen.core.sets.level_sets import is_searched
from cp4gen.core.sets.transforms import units_name
from cp4gen.io.datasets.generators import generator_of
from cp4gen.study.choosing import Progress, chosen_k, method_at, nugget_of
from cp4gen.study.diagnostics import slab
from cp4gen.study.diagnostics.strata import share_interval
from cp4gen.study.evaluation.clusters import design_effect
from cp4gen.study.evaluation.compare import MEASURES, ORACLE
from cp4gen.study.evaluation.evenness import spread_groups, worst_coverage
from cp4gen.study.evaluation.noise import VolumeNoise
from cp4gen.study.evaluation.oracle import Oracle, ScoredOracle
from cp4gen.study.evaluation.scored_split import ScoredSplit
from cp4gen.study.fits import Fits
from cp4gen.study.parts import Parts
from cp4gen.study.recipe import Recipe
from cp4gen.study.store import BoundedStore, Store, cached, is_cached
from cp4gen.study.tuning.search import LEAST_CASES

TUNED, EVEN = "Tuned", "Even"
REPEATS, _MANY_MEMBERS = 10, 200
# Where chance did not pick the test cases, sets that miss over this many times alpha fall short.
_MOST_MISSED = 1.5
# A quick study compares large data on a sample of its cases: at most this many, fewer where a case is large.
_MOST_CASES, _LEAST_CASES, _MOST_VALUES = 3000, 300, 600_000
# It averages volumes over this many test cases a split, or fewer where members are many.
_MEASURED, _MEASURED_VALUES = 400, 40_000
_SEARCHED = 100  # for sets that must be searched for
_SCRATCH_BYTES = 50 * 2**20


@dataclasses.dataclass(frozen=True)
class Split:
    """One of a study's repeated splits. Number 0 is the study's own, and the others follow its seed.

    Its `cached` results are kept with the study's, but only the own split's fits are worth their memory.
    """

    whole: Fits
    number: int = 0

    @property
    def store(self) -> Store | None:
        return self.whole.store

    @property
    def key(self) -> Hashable:
        return self.whole.key, self.number

    @cached_property
    def fits(self) -> Fits:
        parts, quick = self.whole.parts, self.whole.quick
        n, members, d = parts.observed.ensembles.shape
        room = np.clip(_MOST_VALUES // (members * d), _LEAST_CASES, _MOST_CASES) if quick else n
        if not self.number and room >= n:
            return self.whole
        splitting = parts.splitting._replace(seed=parts.splitting.seed + self.number)
        sampled = Parts.of(parts.data, splitting, parts.shares, parts.space, min(1.0, float(room / n)))
        return Fits(dataclasses.replace(sampled, pooled=parts.pooled), BoundedStore(_SCRATCH_BYTES), quick)

    @cached
    def sizes(self) -> list[int]:
        """How many cases tune, calibrate and test."""
        return [len(cases) for cases in self.fits.parts.positions]


def every_method(parts: Parts, recipe: Recipe, tuned_for: float) -> dict[str, Recipe]:
    """The recipe with each method that this data and split allow, by title. One is its own, evened."""
    even = recipe.replace(k=None if recipe.tuned_for else recipe.k, even_for=recipe.even_for or tuned_for)
    plain = recipe.replace(method="cp4gen", tuned_for=None, even_for=None)
    found = {TUNED: plain.replace(k=None, tuned_for=tuned_for)} if len(parts.tuning) >= LEAST_CASES else {}
    found |= {f"CP4Gen {fitter.title}": plain.replace(fitter=name) for name, fitter in FITTERS.items()}
    members = parts.data.ensembles.shape[1]
    for name, spec in METHODS.items():
        allowed = members >= spec.least_members and (len(parts.tuning) or not spec.learns)
        if name != "cp4gen" and allowed:
            found[spec.title] = plain.replace(method=name)
    return found | {EVEN: even}


def count_of(parts: Parts, wanted: int | None = None) -> int:
    """Time has only one order, a file only one split, and some rivals cost the square of the members."""
    usual = REPEATS if parts.data.ensembles.shape[1] <= _MANY_MEMBERS else REPEATS // 2
    return (wanted or usual) if parts.is_dealt else 1


def measured(
    fits: Fits,
    recipes: Mapping[str, Recipe],
    alpha: float,
    repeats: int,
    generator: str | None,
    progress: Progress,
) -> dict[str, pd.DataFrame]:
    """For each name, a row for each split."""
    entries: dict[str, Recipe | str] = {name: cache_key(recipe, alpha) for name, recipe in recipes.items()}
    if generator and has_oracle(fits):
        entries[ORACLE] = generator
    # A split that is at hand needs no worker, and shows no progress.
    jobs = [(fits, n, list(entries.values()), alpha) for n in range(repeats)]
    splits = {
        n: _rows(*jobs[n])
        for n in range(repeats)
        if all(is_cached(_row, Split(fits, n), entry, alpha) for entry in entries.values())
    }
    while wave := [n for n in range(repeats) if n not in splits][: workers()]:
        if progress:
            progress(len(splits) / repeats)
        splits |= zip(wave, run_all(_rows, [jobs[n] for n in wave], math.inf), strict=True)
    return {name: pd.DataFrame(splits[n][i] for n in range(repeats)) for i, name in enumerate(entries)}


def has_oracle(fits: Fits) -> bool:
    return fits.parts.space.limits is None and not any(fits.parts.space.transforms)


def cache_key(recipe: Recipe, alpha: float) -> Recipe:
    """Without the settings that the method ignores, so that changing those refits nothing."""
    used = ["k", "tuned_for", "using", "even_for"]
    if recipe.tuned_for is None:
        used = ["method", "scale", "corrected", "even_for", "level"]
        used += [name for name in ("k", "fitter", "nugget", "alpha") if name in recipe.spec.parameters]
        used += ["alpha"] if "k" in used and recipe.k is None else []
    recipe = recipe.replace(alpha=alpha)
    return Recipe(**{name: getattr(recipe, name) for name in used})


def _rows(fits: Fits, number: int, entries: list[Recipe | str], alpha: float) -> list[dict[str, Any]]:
    split = Split(fits, number)  # made here, so that its fits go when it is done
    return [_row(split, entry, alpha) for entry in entries]


@cached
def _row(split: Split, entry: Recipe | str, alpha: float) -> dict[str, Any]:
    """Of a recipe, or of the oracle of the generator with this name."""
    scored, settings = oracle(split, entry) if isinstance(entry, str) else _run(split, entry, alpha)
    covered, slabs = scored.test_scores <= scored.threshold(alpha), _slabs(split)
    found = scored.measure(alpha) | {
        "worst_coverage": worst_coverage(covered, _groups(split)),
        "slab_coverage": slabs.coverage(covered) if slabs else math.nan,
    }
    # Few dates that drift would excuse almost any coverage as chance.
    least = max(found.get("coverage_low", 0), 0 if split.whole.parts.is_dealt else 1 - _MOST_MISSED * alpha)
    clusters = scored.clusters if isinstance(scored, ScoredSplit) else None
    effect = design_effect(covered, clusters.test) if clusters else 1
    # The threshold's luck adds to that of the test cases.
    effect *= 1 + len(covered) / max(len(scored.calibration_scores), 1)
    low, high = map(float, share_interval(covered.sum() / effect, len(covered) / effect))
    row = {name: found.get(name, math.nan) for name in MEASURES} | settings
    return row | {"coverage_low": low, "coverage_high": high, "least_coverage": least}


@cached
def noise(split: Split, recipe: Recipe, alpha: float) -> VolumeNoise:
    return VolumeNoise.of(_run(split, cache_key(recipe, alpha), alpha)[0], alpha)


@cached
def _groups(split: Split) -> Ints:
    test = split.fits.parts.space.working(split.fits.parts.test)
    return spread_groups(test.ensembles, test.scale())


@cached
def _slabs(split: Split) -> slab.Slabs | None:
    ranks = slab.ranked_features(split.fits.parts.test).to_numpy(float)
    varied = np.ptp(ranks, axis=0) > 0
    return slab.Slabs.of(ranks[:, varied]) if len(ranks) >= slab.LEAST_CASES and varied.any() else None


@cached
def oracle(split: Split, generator: str) -> tuple[ScoredOracle, dict[str, Any]]:
    used, truth = (split.fits.parts.calibration, split.fits.parts.test), generator_of(generator).truth
    oracles = (Oracle.of(truth, each.features["x"].to_numpy(), outcomes_of(each)) for each in used)
    return ScoredOracle(*oracles), {"k": math.nan, "nugget": math.nan, "units": "", "seconds": math.nan}


def _run(split: Split, recipe: Recipe, alpha: float) -> tuple[ScoredSplit, dict[str, Any]]:
    method, settings = _method(split, recipe)
    scored, seconds = _scored(split, at_level(method, level_for(alpha)))
    return scored, settings | {"seconds": seconds}


@cached
def _method(split: Split, recipe: Recipe) -> tuple[Method, dict[str, Any]]:
    method = method_at(split.fits, recipe, k := chosen_k(split.fits, recipe))
    has_nugget = not recipe.tuned_for and "nugget" in recipe.spec.parameters
    return method, {
        "k": k if recipe.has_k else math.nan,
        "nugget": (has_nugget and nugget_of(split.fits, recipe)) or math.nan,
        "units": units_name(transforms_of(method)) or units_name(split.fits.parts.space.transforms),
    }


@cached
def _scored(split: Split, method: Method) -> tuple[ScoredSplit, float]:
    """With the seconds that a case took."""
    fits = split.fits
    n, members, d = fits.parts.test.ensembles.shape
    first, second = fits.fit(method, "calibration"), fits.fit(method, "test")
    most = int(np.clip(_MEASURED_VALUES // (members * d), 25, _MEASURED))
    most = min(most, _SEARCHED) if is_searched(second.nested) else most
    cases = spaced(n, most if fits.quick else n)
    clusters, dealt = fits.parts.clusters, fits.parts.is_dealt
    scored = ScoredSplit(first.scores, second.scores, second.nested[cases], d, clusters, cases, dealt)
    return scored, (first.seconds + second.seconds) / (len(first.scores) + n)
