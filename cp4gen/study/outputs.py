"""Each output on its own, as forecasters publish and score them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cp4gen.core.arrays import complete_members
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts, has_outcome
from cp4gen.core.splitting import numbered
from cp4gen.study.evaluation.intervals import interval_table
from cp4gen.study.recipe import Recipe
from cp4gen.study.store import cached_call

if TYPE_CHECKING:
    from cp4gen.study.study import Study


def alone(study: "Study", j: int) -> "Study":
    """The study of one output, on the same split."""
    if study.dimensions == 1:
        return study
    space, k = study.space, None if study.recipe.tuned_for else study.k
    recipe = study.recipe.replace(
        k=k, transform=space.transforms[j], lower=space.lower[j], upper=space.upper[j]
    )
    return study.following(recipe, cached_call(study.store, one_output, study.data, j))


def against_ensemble(study: "Study", methods: Mapping[str, Recipe] | None = None) -> pd.DataFrame:
    """Each output, calibrated alone, beside the members' own central interval, on the test cases.

    `methods` are recipes by name, each with the study's split; by default the study's own. There is a row for
    each `output` and `method`, with the `coverage`, mean `width` and mean `interval_score`. `margin` is half
    a 95% interval for that score less the raw ensemble's.

    Examples
    --------
    >>> import cp4gen
    >>> table = against_ensemble(cp4gen.Study(cp4gen.generate("gaussian", spread=0.5), cp4gen.Recipe(k=1)))
    >>> table["coverage"].round(1).tolist()
    [0.6, 0.9, 0.5, 0.9]
    """
    bounds = {}
    for name, recipe in (methods or {study.method.name: study.recipe}).items():
        if (each := study.following(recipe)).parts.key != study.parts.key:
            raise InputError(f"The recipe of {name} has another split, transform or limit than the study's.")
        outputs = (alone(each.replace(alpha=study.alpha), j) for j in range(study.dimensions))
        bounds[name] = np.concatenate([one.sets.bounds() for one in outputs], axis=1)
    groups = study.splitting.groups or study.splitting.order
    draws = numbered(study.test.column(groups)) if isinstance(groups, str) else None
    return interval_table(study.test, bounds, study.alpha, draws)


def one_output(data: Forecasts, j: int) -> Forecasts:
    members = np.where(complete_members(data.ensembles), data.ensembles[:, :, j], np.nan)
    known = has_outcome(data)[:, None]
    outcomes = None if data.observations is None else np.where(known, data.observations[:, [j]], np.nan)
    return data._with(ensembles=members[..., None], observations=outcomes, outputs=[data.outputs[j]])
