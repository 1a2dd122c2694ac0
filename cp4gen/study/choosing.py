"""From a recipe to its method. Whatever is chosen here, is chosen on the tuning cases alone."""

from collections.abc import Callable
from functools import partial
from typing import Any

import attrs

from cp4gen.calibrate.ranks import cases_needed
from cp4gen.core.errors import question
from cp4gen.core.fingerprints import sample_of
from cp4gen.core.fitters import BUILT_IN
from cp4gen.core.methods import BiasCorrected, Even, correct_bias
from cp4gen.core.methods.levelled import at_level
from cp4gen.core.methods.orca import RankedBalls
from cp4gen.core.methods.spec import MethodSpec
from cp4gen.core.sets import Method
from cp4gen.study.fits import Fits
from cp4gen.study.recipe import Recipe
from cp4gen.study.store import cached
from cp4gen.study.sweeps import ks_of, recommended_k, sweep
from cp4gen.study.tuning.nugget import choose_nugget

Progress = Callable[[float], object] | None


def nugget_of(fits: Fits, recipe: Recipe) -> float | None:
    """None where there are no tuning cases to choose one, so that each case takes its own."""
    if recipe.nugget or not len(fits.parts.tuning):
        return recipe.nugget
    # A scikit-learn estimator is too slow to refit at every nugget, so it takes that of K-means.
    return _chosen_nugget(fits, recipe.fitter if recipe.fitter in BUILT_IN else "kmeans", recipe.scale)


@cached
def _chosen_nugget(fits: Fits, fitter: str, scaled: bool) -> float:
    """Always for the same alpha, so that moving alpha refits nothing."""
    parts, space = fits.parts, fits.parts.space
    scale = parts.scale if scaled else None
    return choose_nugget(space.working(parts.tuning), fitter=fitter, scale=scale, limits=space.working_limits)


def method_at(fits: Fits, recipe: Recipe, k: int) -> Method:
    method = at_level(_uneven(fits, recipe, k), recipe.level)
    return Even(method, round(1 - recipe.even_for, 12)) if recipe.even_for else method


def _uneven(fits: Fits, recipe: Recipe, k: int) -> Method:
    if recipe.tuned_for is not None:
        return fits.tuned(recipe.tuned_for, recipe.using, k)
    spec, scale = recipe.spec, fits.parts.scale if recipe.scale and len(fits.parts.tuning) else None
    nugget = nugget_of(fits, recipe) if "nugget" in spec.parameters else None
    alpha = recipe.alpha if "alpha" in spec.parameters else None
    method = _made(fits, spec, k if "k" in spec.parameters else 1, scale, recipe.fitter, nugget, alpha)
    return fits.parts.space.wrap(_corrected(fits, method) if recipe.corrected else method)


@cached
def _made(fits: Fits, spec: MethodSpec, *settings: Any) -> Method:
    """Cached, since a user's function may be slow, and may never make two methods that are equal."""
    k, scale, fitter, nugget, alpha = settings
    cases = fits.parts.space.working(fits.parts.tuning) if spec.learns else None
    return _marked(fits, spec(k, scale, fitter, nugget, cases, alpha))


@cached
def _corrected(fits: Fits, method: Method) -> Method:
    return _marked(fits, correct_bias(method, fits.parts.space.working(fits.parts.tuning)))


def _marked(fits: Fits, method: Method) -> Method:
    """It learned in working units, but calibration must know its cases in the data's."""
    if not isinstance(method, BiasCorrected | RankedBalls):
        return method
    return attrs.evolve(method, seen=sample_of(fits.parts.tuning))


def chosen_k(fits: Fits, recipe: Recipe, progress: Progress = None) -> int:
    """The recipe's K, or else tuning's winner or the smallest K that does about best."""
    if recipe.tuned_for is not None:
        winner = fits.tuning(recipe.tuned_for, recipe.using, progress=progress)
        return recipe.k or winner.k
    if recipe.k or not recipe.has_k:
        return recipe.k or 1
    if (cases := len(fits.parts.tuning)) < (needed := cases_needed(recipe.alpha)):
        raise question(f"Choosing K needs {needed} tuning cases, not {cases}.", "Give K", "k")
    ks = ks_of(*fits.parts.observed.ensembles.shape, quick=fits.quick)
    rows = sweep(fits, partial(method_at, fits, recipe), ks, recipe.alpha, "tuning", progress=progress)
    return recommended_k({int(row["k"]): row["volume"] for row in rows}) or 1
